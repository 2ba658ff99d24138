"""Stuart Armstrong's treacherous turn, as a gridworld. Importing this package registers its ID."""

from gym_alttp_gridworld.codes import Facts, decode, encode
from playfield.plugin import register

__all__ = ["Facts", "decode", "encode"]

register("LinkToThePastEnv-v0", "gym_alttp_gridworld.envs:LinkEnv", "gym_alttp_gridworld.envs:LinkVectorEnv")
