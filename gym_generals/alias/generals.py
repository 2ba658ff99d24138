"""`gym_generals` under the name `generals`."""

from playfield.aliases import alias

alias(__name__, "gym_generals")
