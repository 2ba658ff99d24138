"""What rules are written with: the compiler, the state's layout and random numbers."""

from playfield._engine.compiler import CompiledFunction, Kernel, compiled, inline, kernel
from playfield._engine.layout import NO_LIMIT, Array, Field, Layout, Record, filled, record
from playfield._engine.loop import do_nothing
from playfield._engine.numba_internals.instructions import fill, wide
from playfield._engine.numba_internals.views import row, viewed
from playfield._engine.seeds import seeded
from playfield.kernels.rng import below, bits, uniform

__all__ = [
    "NO_LIMIT",
    "Array",
    "CompiledFunction",
    "Field",
    "Kernel",
    "Layout",
    "Record",
    "below",
    "bits",
    "compiled",
    "do_nothing",
    "fill",
    "filled",
    "inline",
    "kernel",
    "record",
    "row",
    "seeded",
    "uniform",
    "viewed",
    "wide",
]
