"""A game with every kind of opponent. Two players bid coins for a prize in each round."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from gymnasium import spaces

import playfield
from playfield.envs import Game, GameEnv, GameVectorEnv, Kernels, Outcome, Policy, metadata
from playfield.kernels import Array, Field, Layout, Record, filled, kernel, record
from playfield.players import against_opponents
from playfield.plugin import Params, flag, integer, param, register
from playfield.render import BLUE, ORANGE, Canvas


@dataclass(frozen=True)
class Config(Params):
    coins: int = param(12, integer(1, 100))
    max_steps: int = param(8, integer(1, 100))
    flat: bool = param(False, flag)


class State(NamedTuple):
    rng: Array
    clock: Record
    spent: Array


class Rules(NamedTuple):
    params: Record


@kernel
def start(state: State, rules: Rules, setup: Array) -> None:
    pass


@kernel
def play(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    first = min(action[0], rules.params.coins - state.spent[0])
    second = min(action[1], rules.params.coins - state.spent[1])
    state.spent[0] += first
    state.spent[1] += second
    rewards[0] = np.sign(first - second)
    rewards[1] = -rewards[0]
    state.clock.steps += 1


@kernel
def observe(state: State, rules: Rules, seat: int, out: Array) -> None:
    out[0] = state.spent[seat] / rules.params.coins
    out[1] = state.spent[1 - seat] / rules.params.coins


@kernel
def mask(state: State, rules: Rules, out: Array) -> None:
    for place in range(8):
        out[place] = state.spent[place // 4] + place % 4 <= rules.params.coins


@kernel
def is_sound(state: State, rules: Rules) -> bool:
    return 0 <= state.spent[0] <= rules.params.coins and 0 <= state.spent[1] <= rules.params.coins


class Auction(Game):
    name = "Auction"
    config_class = Config
    agents = ("left", "right")
    bots = ("miser",)
    kernels = Kernels(start, play, observe, is_sound, mask)
    layout = Layout(State, spent=Field(np.int64, (2,)))

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.rules = Rules(filled(record(coins=np.int64), coins=config.coins))
        self.observation_space = spaces.Dict(self.by_seat(lambda seat: spaces.Box(0, 1, (2,))))
        self.action_space = spaces.Dict(self.by_seat(lambda seat: spaces.Discrete(4)))

    def bot(self, name: str, seed: int) -> Policy:
        return lambda observation, state: self.by_seat(lambda seat: 1)

    def outcome(self, state: State, seat: int) -> Outcome:
        return Outcome(None, f"spent {state.spent[seat]} coins")

    def picture(self, state: State, player: int | None = None) -> Array:
        canvas = Canvas(200, 100)
        for seat, color in enumerate((BLUE, ORANGE)):
            canvas.rect(0, 50 * seat, 200 * (1 - state.spent[seat] / self.config.coins), 40, color)
        return canvas.pixels()

    def text(self, state: State) -> str:
        return f"spent: {state.spent.tolist()}\n"


class AuctionEnv(GameEnv):
    game_class = against_opponents(Auction)
    metadata = metadata(render_fps=2)


class AuctionVectorEnv(GameVectorEnv):
    game_class = AuctionEnv.game_class
    metadata = AuctionEnv.metadata


register("Auction-v0", f"{__name__}:AuctionEnv", f"{__name__}:AuctionVectorEnv")

if __name__ == "__main__":
    env = playfield.make("Auction-v0", opponents="miser")
    env.reset(seed=0)
    print(env.step(2))
