"""`gym_generals` under the name `generals`."""

from playfield.plugin import alias

alias(__name__, "gym_generals")
