"""The colours of every game and chart: those of Okabe and Ito, which colour-blind readers tell apart, and greys."""

Color = tuple[int, int, int]  # red, green and blue, from 0 to 255

BLUE = (0, 114, 178)
SKY = (86, 180, 233)
GREEN = (0, 158, 115)
YELLOW = (240, 228, 66)
ORANGE = (230, 159, 0)
RED = (213, 70, 0)
PURPLE = (204, 121, 167)
WHITE = (255, 255, 255)
PAPER = (244, 244, 240)
LIGHT = (214, 216, 218)
GREY = (120, 124, 130)
INK = (24, 26, 30)


def blend(color: Color, other: Color, share: float) -> Color:
    """`color` with `share` of `other` mixed in."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(color, other, strict=True))
    return red, green, blue


def as_hex(color: Color) -> str:
    """The colour as `#rrggbb`."""
    return "#" + bytes(color).hex()
