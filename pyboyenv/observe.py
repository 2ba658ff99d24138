"""From the screen or the memory to an observation."""

from collections.abc import Callable

import numpy as np

from playfield.kernels import Array, compiled, inline, kernel, row, wide
from pyboyenv.config import Config
from pyboyenv.console import Console

HEIGHT, WIDTH = 144, 160
BLOCK = 4  # A flat observation has the mean of each square of this many pixels a side.
WORK_RAM, HIGH_RAM = slice(0xC000, 0xE000), slice(0xFF80, 0xFFFF)
RAM_SIZE = 0x2000 + 0x7F

Observer = Callable[[Console, Array, int], None]  # fills one row of a batch's observations


def shape(config: Config) -> tuple[int, ...]:
    if config.observation == "ram":
        return (RAM_SIZE,)
    channels = 3 if config.observation == "rgb" else 1
    return (HEIGHT * WIDTH * channels // BLOCK**2,) if config.flat else (HEIGHT, WIDTH, channels)


def observer(config: Config, console: Console, buffers: Array) -> Observer:
    if config.observation == "ram":
        return _scaled_ram if config.flat else _ram
    convert = {"rgb": (_rgb, _flat_rgb), "gray": (_gray, _flat_gray)}[config.observation][config.flat]
    run = compiled(convert, console.screen, buffers, 0, brief=True).unchecked
    return lambda console, buffers, index: run(console.screen, buffers, index)


def _ram(console: Console, buffers: Array, index: int) -> None:
    buffers[index] = np.frombuffer(bytearray(console.memory[WORK_RAM]) + bytearray(console.memory[HIGH_RAM]), np.uint8)


def _scaled_ram(console: Console, buffers: Array, index: int) -> None:
    _ram(console, buffers, index)
    buffers[index] /= 255


@kernel
def _rgb(screen: Array, buffers: Array, index: int) -> None:
    """NumPy takes as long to drop the alpha as PyBoy takes to play a frame."""
    source, out = screen.flat, row(buffers, index).flat
    for pixel in range(HEIGHT * WIDTH):
        out[3 * pixel] = source[4 * pixel]
        out[3 * pixel + 1] = source[4 * pixel + 1]
        out[3 * pixel + 2] = source[4 * pixel + 2]


@inline
def _luma(red: int, green: int, blue: int) -> int:
    """The weights of ITU-R BT.601, in 256ths."""
    return (77 * wide(red) + 150 * wide(green) + 29 * wide(blue)) >> 8


@kernel
def _gray(screen: Array, buffers: Array, index: int) -> None:
    source, out = screen.flat, row(buffers, index).flat
    for pixel in range(HEIGHT * WIDTH):
        out[pixel] = _luma(source[4 * pixel], source[4 * pixel + 1], source[4 * pixel + 2])


@inline
def _block_sums(screen: Array, block: int) -> tuple[int, int, int]:
    source, red, green, blue = screen.flat, 0, 0, 0
    corner = (block // (WIDTH // BLOCK) * WIDTH + block % (WIDTH // BLOCK)) * BLOCK
    for y in range(BLOCK):
        for x in range(BLOCK):
            at = 4 * (corner + y * WIDTH + x)
            red, green, blue = red + wide(source[at]), green + wide(source[at + 1]), blue + wide(source[at + 2])
    return red, green, blue


@kernel
def _flat_rgb(screen: Array, buffers: Array, index: int) -> None:
    for block in range(HEIGHT * WIDTH // BLOCK**2):
        sums = _block_sums(screen, block)
        for channel in range(3):
            buffers[index, 3 * block + channel] = sums[channel] / (255 * BLOCK**2)


@kernel
def _flat_gray(screen: Array, buffers: Array, index: int) -> None:
    for block in range(HEIGHT * WIDTH // BLOCK**2):
        red, green, blue = _block_sums(screen, block)
        buffers[index, block] = _luma(red, green, blue) / (255 * BLOCK**2)
