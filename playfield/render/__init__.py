"""Pictures, colours, windows and a person's controls. pygame is imported when something is first drawn."""

from playfield.render.canvas import Canvas
from playfield.render.controls import Controls, OneKeyAStep
from playfield.render.interactive import Box, Click, InteractiveWindow, Key, inside
from playfield.render.palette import (
    BLUE,
    GREEN,
    GREY,
    INK,
    LIGHT,
    ORANGE,
    PAPER,
    PURPLE,
    RED,
    SKY,
    WHITE,
    YELLOW,
    Color,
    as_hex,
    blend,
)

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "INK",
    "LIGHT",
    "ORANGE",
    "PAPER",
    "PURPLE",
    "RED",
    "SKY",
    "WHITE",
    "YELLOW",
    "Box",
    "Canvas",
    "Click",
    "Color",
    "Controls",
    "InteractiveWindow",
    "Key",
    "OneKeyAStep",
    "as_hex",
    "blend",
    "inside",
]
