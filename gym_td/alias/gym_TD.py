"""`gym_td` under its older spelling."""

from playfield.aliases import alias

alias(__name__, "gym_td")
