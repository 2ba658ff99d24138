"""From the screen or the memory to an observation."""

from typing import Any, NamedTuple

from playfield.kernels import Array, Record, inline, kernel, wide
from pyboyenv.config import Config
from pyboyenv.pyboy_internals import (
    HEIGHT,
    NO_BANK,
    SPRITES,
    WIDTH,
    display_control,
    line_registers,
    read_byte,
    screen_of,
    sprite,
    video_byte,
)
from pyboyenv.state import Observation, Rules, State

_WORK_RAM, _HIGH_RAM = 0x2000, 0x7F  # their sizes
ROWS, COLUMNS = HEIGHT // 8, WIDTH // 8
_TILES = 384  # in a bank of video memory
HIGHEST_TILE = 2 * _TILES
_TALL_SPRITES, _SPRITES_ON, _BACKGROUND_MAP, _WINDOW_ON, _WINDOW_MAP = 4, 2, 8, 32, 64  # bits of LCDC
_SECOND_BANK, _UPSIDE_DOWN = 8, 64  # bits of a sprite's attributes, and on the Color of a tile's


class WithValues(NamedTuple):
    screen: Array
    memory: Array


def frame_shape(config: Config) -> tuple[int, ...]:
    """Stacked frames lie side by side along the last axis."""
    screen = HEIGHT // config.block, WIDTH // config.block
    shapes = {"rgb": (*screen, 3), "gray": (*screen, 1), "ram": (_WORK_RAM + _HIGH_RAM,), "tiles": (ROWS, COLUMNS, 2)}
    return shapes[config.observation]


@kernel
def observe(state: State, rules: Rules, seat: int, out: Array) -> None:
    frames, channels, flat = state.frames, rules.settings.channels, out.reshape(out.size)
    if len(frames) == 1 or state.progress.frames_due:
        stack_frame(state, rules, flat)
    for age in range(len(frames) if len(frames) > 1 else 0):
        for cell in range(frames.shape[1] // channels):
            for channel in range(channels):
                flat[(cell * len(frames) + age) * channels + channel] = frames[age, cell * channels + channel]


@kernel
def observe_with_values(state: State, rules: Rules, seat: int, out: Any) -> None:
    observe(state, rules, seat, out.screen)
    for i in range(len(rules.observed)):
        high = rules.observed[i, 1]
        value = min(state.readings[rules.observed[i, 0]].now, high)
        if rules.settings.as_floats:
            out.memory[i] = value / high
        else:
            out.memory[i] = value


@kernel
def stack_frame(state: State, rules: Rules, spare: Array) -> None:
    """Draw into `spare`, and from there into as many of the stack's latest places as are due."""
    frames, due = state.frames, wide(state.progress.frames_due)
    _draw(state.machine.board, rules.settings, spare)
    for age in range(len(frames) if len(frames) > 1 else 0):
        source, target = frames[age + due] if age + due < len(frames) else spare, frames[age]
        for i in range(len(target)):
            target[i] = source[i]
    state.progress.frames_due = 0


@kernel
def _draw(board: int, settings: Record, out: Array) -> None:
    if settings.observation == Observation.RAM:
        for i in range(_WORK_RAM + _HIGH_RAM):
            address = 0xC000 + i if i < _WORK_RAM else 0xFF80 - _WORK_RAM + i
            out[i] = read_byte(board, NO_BANK, address) / settings.divisor
    elif settings.observation == Observation.TILES:
        _draw_tiles(board, settings.divisor, out)
    elif settings.as_floats or settings.block > 1:
        _draw_means(screen_of(board).pixels, settings, out)
    elif settings.observation == Observation.RGB:
        source = screen_of(board).rgba
        for pixel in range(HEIGHT * WIDTH):  # NumPy takes as long to drop the alpha as PyBoy takes to play a frame.
            out[3 * pixel] = source[4 * pixel]
            out[3 * pixel + 1] = source[4 * pixel + 1]
            out[3 * pixel + 2] = source[4 * pixel + 2]
    else:
        source = screen_of(board).rgba
        for pixel in range(HEIGHT * WIDTH):
            out[pixel] = _luma(source[4 * pixel], source[4 * pixel + 1], source[4 * pixel + 2])


@inline
def _luma(red: int, green: int, blue: int) -> int:
    """The weights of ITU-R BT.601, in 256ths."""
    return (77 * wide(red) + 150 * wide(green) + 29 * wide(blue)) >> 8


@kernel
def _draw_means(screen: Array, settings: Record, out: Array) -> None:
    block, divisor, rounding, cell = wide(settings.block), settings.divisor, settings.rounding, 0
    for top in range(0, HEIGHT, block):
        for left in range(0, WIDTH, block):
            red_and_blue = greens = 0  # 256 bytes add up within 16 bits, so two colours share a sum.
            for y in range(top, top + block):
                for pixel in screen[y * WIDTH + left : y * WIDTH + left + block]:
                    red_and_blue, greens = red_and_blue + (wide(pixel) & 0xFF00FF), greens + (wide(pixel) & 0xFF00)
            red, green, blue = red_and_blue & 0xFFFF, greens >> 8, red_and_blue >> 16
            if settings.observation == Observation.GRAY:
                out[cell] = _luma(red, green, blue) / divisor + rounding
            else:
                out[3 * cell], out[3 * cell + 1] = red / divisor + rounding, green / divisor + rounding
                out[3 * cell + 2] = blue / divisor + rounding
            cell += 1


@kernel
def _draw_tiles(board: int, divisor: float, out: Array) -> None:
    """At the middle of each cell, the tile of the background or the window; then 1 + the tile of a sprite."""
    control, color = display_control(board)
    for row in range(ROWS):
        y = 8 * row + 4
        scroll_x, scroll_y, window_x, window_y, unsigned = line_registers(board, y)
        for column in range(COLUMNS):
            x = 8 * column + 4
            if control & _WINDOW_ON and y >= window_y and x >= window_x - 7:
                at = _in_map(control & _WINDOW_MAP, x - window_x + 7, y - window_y)
            else:
                at = _in_map(control & _BACKGROUND_MAP, x + scroll_x, y + scroll_y)
            tile = video_byte(board, 0, at) if unsigned else (video_byte(board, 0, at) ^ 128) + 128
            tile += _TILES if color and video_byte(board, 1, at) & _SECOND_BANK else 0
            out[2 * (row * COLUMNS + column)], out[2 * (row * COLUMNS + column) + 1] = tile / divisor, 0
    halves = 2 if control & _TALL_SPRITES else 1
    for index in range(SPRITES - 1 if control & _SPRITES_ON else -1, -1, -1):  # The first in the table is on top.
        y, x, tile, attributes = sprite(board, index)
        tile = (tile & -halves) + (_TILES if color and attributes & _SECOND_BANK else 0)
        for half in range(halves):
            row, column = (y - 12) // 8 + half, (x - 4) // 8  # of its middle: the table counts from (16, 8)
            if 0 <= row < ROWS and 0 <= column < COLUMNS:
                part = halves - 1 - half if attributes & _UPSIDE_DOWN else half
                out[2 * (row * COLUMNS + column) + 1] = (1 + tile + part) / divisor


@inline
def _in_map(second: int, x: int, y: int) -> int:
    return (0x1C00 if second else 0x1800) + 32 * (y // 8 % 32) + x // 8 % 32
