"""The colours of every game and chart: those of Okabe and Ito, which colour-blind readers tell apart, and greys."""

Color = tuple[int, int, int]

BLUE, SKY, GREEN, YELLOW = (0, 114, 178), (86, 180, 233), (0, 158, 115), (240, 228, 66)
ORANGE, RED, PURPLE = (230, 159, 0), (213, 70, 0), (204, 121, 167)
WHITE, PAPER, LIGHT, GREY, INK = (255, 255, 255), (244, 244, 240), (214, 216, 218), (120, 124, 130), (24, 26, 30)


def blend(color: Color, other: Color, share: float) -> Color:
    """`color` with `share` of `other` mixed in."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(color, other, strict=True))
    return red, green, blue


def as_hex(color: Color) -> str:
    return "#" + bytes(color).hex()
