"""The games that each phrase in the table's last column stands for. They come from the registries."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import gymnasium
import pettingzoo
from gymnasium import spaces
from gymnasium.envs.registration import load_env_creator
from support import CASES, SHORT

import playfield
from playfield.plugin import IDS

STEPS = 200


class Game(NamedTuple):
    """An ID with a row's parameters. Its episodes are short, so that several end."""

    api: str  # "gymnasium", "parallel" or "aec"
    env_id: str
    params: dict[str, Any]

    def __str__(self) -> str:
        return f"{self.api}-{self.env_id}"

    @property
    def full_id(self) -> str:
        return f"{IDS[self.env_id]}:{self.env_id}"

    def make(self, **more: Any) -> Any:
        make = gymnasium.make if self.api == "gymnasium" else partial(pettingzoo.make, self.api)
        return make(self.env_id, **self.params | more)

    def make_aec(self) -> Any:
        return self.make() if self.api == "aec" else pettingzoo.utils.parallel_to_aec(self.make())

    def make_self_play(self, num_envs: int) -> Any:
        """What the game's `self_play_env` returns: the batch class of the same `Game`, in the same module."""
        spec = pettingzoo.spec(self.api, self.env_id)
        parallel = load_env_creator(spec.entry_point)
        classes = (each for each in vars(sys.modules[parallel.__module__]).values() if isinstance(each, type))
        batches = (each for each in classes if issubclass(each, playfield.GameVectorEnv))
        (batch,) = (each for each in batches if getattr(each, "game_class", None) is parallel.game_class)
        return batch(num_envs, **spec.kwargs | self.params)

    def make_vec(self, num_envs: int, **more: Any) -> Any:
        return gymnasium.make_vec(self.env_id, num_envs, **self.params | more)


def _game(api: str, env_id: str, params: dict[str, Any]) -> Game:
    return Game(api, env_id, {"max_steps": SHORT, **params})


def _ids(params: dict[str, Any]) -> list[Game]:
    cases = CASES[: len(IDS)]  # with the parameters that an ID cannot do without
    return [_game("gymnasium", id_, own | params) for id_, own in cases]


def _forms(apis: tuple[str, ...], params: dict[str, Any]) -> list[Game]:
    specs = ((api, spec) for api in apis for spec in getattr(pettingzoo, f"{api}_registry").values())
    ours = ((api, spec) for api, spec in specs if str(spec.entry_point).partition(".")[0] in _PACKAGES)
    return [_game(api, spec.id, params) for api, spec in ours]


def _seats_share_a_discrete_space(env: Any) -> bool:
    first, *others = map(env.action_space, env.possible_agents)
    return isinstance(first, spaces.Discrete) and all(space == first for space in others)


def _where(games: Callable[[Any], list[Game]], fits: Callable[[Any], Any]) -> Callable[[Any], list[Game]]:
    return lambda params: [game for game in games(params) if fits(game.make())]


_PACKAGES = {package.partition(".")[0] for package in IDS.values()}
_parallel, _pettingzoo = partial(_forms, ("parallel",)), partial(_forms, ("parallel", "aec"))
GAMES: dict[str, Callable[[dict[str, Any]], list[Game]]] = {
    "every ID": _ids,
    "IDs with masks": _where(_ids, lambda env: env.game.kernels.mask),
    "IDs with discrete actions": _where(_ids, lambda env: not isinstance(env.action_space, spaces.Box)),
    "every Parallel game": _parallel,
    "every AEC game": partial(_forms, ("aec",)),
    "every Parallel and AEC game": _pettingzoo,
    "other Parallel and AEC games": _where(_pettingzoo, lambda env: not _seats_share_a_discrete_space(env)),
    "Parallel games with like seats": _where(_parallel, _seats_share_a_discrete_space),
    "Parallel and AEC games with like seats": _where(_pettingzoo, _seats_share_a_discrete_space),
}
