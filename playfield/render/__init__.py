"""Pictures, colours, windows, a person's controls and a replay's story. pygame is imported when it is first needed."""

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
from playfield.render.story import Figures, Grid, Mark, Move, Participant, Story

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
    "Figures",
    "Grid",
    "InteractiveWindow",
    "Key",
    "Mark",
    "Move",
    "OneKeyAStep",
    "Participant",
    "Story",
    "as_hex",
    "blend",
    "inside",
]
