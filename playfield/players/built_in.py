"""A game's own players, by name, and `random`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from playfield._engine.masks import sample_legal
from playfield._engine.scripts import RANDOM, built_in, spelt_by
from playfield._engine.seats import Seat, Seated
from playfield._util.params import unknown
from playfield.players.player import Agent, Player, is_ours


class BuiltIn(Player):
    def __eq__(self, other: object) -> bool:
        return isinstance(other, BuiltIn) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    def seated(self, seat: Seat, seed: int | None) -> Seated:
        return built_in(spelt_by(seat.game, self.name, "agent" if seat.is_callers else "opponent"), seat, seed)

    def agent(self, env: Any, seed: int, seat: int = 0) -> Agent:
        if self.name.lower() == RANDOM:
            return random_agent(env, seed, seat)
        if not is_ours(env):
            raise unknown("agent", self.name, [RANDOM])
        bare, game = env.unwrapped, env.unwrapped.game
        name = spelt_by(game, self.name, "agent")
        if game.agents or game.opponent_names() or game.parts_of(seat) or game.script(name, seat):
            return super().agent(env, seed, seat)
        policy = game.bot(name, seed)
        return lambda observation, info: policy(observation, bare.batch.state())


def random_agent(env: Any, seed: int, seat: int = 0) -> Agent:
    """Draws among the legal actions where the environment has a mask, and among all actions otherwise."""
    rng, bare, ours = np.random.default_rng(seed), env.unwrapped, is_ours(env)
    space = bare.game.seat_space(seat) if ours and bare.game.agents else env.action_space
    space.seed(seed)

    def act(observation: Any, info: Mapping[str, Any]) -> Any:
        if ours:
            game = bare.game
            return (
                game.of_seat(seat, bare.batch.front.random_action(bare.action_masks(), rng))
                if game.kernels.mask
                else space.sample()
            )
        if hasattr(bare, "action_masks"):
            return sample_legal(space, bare.action_masks(), rng)
        for source in (observation, info):
            if isinstance(source, Mapping) and "action_mask" in source:
                return sample_legal(space, source["action_mask"], rng)
        return space.sample()

    return act
