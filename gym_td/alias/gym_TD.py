"""`gym_td` under its older spelling."""

from playfield.plugin import alias

alias(__name__, "gym_td")
