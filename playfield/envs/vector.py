"""A native batch: Gymnasium's `VectorEnv` over one batch."""

import sys
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from typing import Any, Self

import numpy as np
from gymnasium import Space
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array

from playfield._engine import limits
from playfield._engine.actions import row_of
from playfield._engine.callers import one_caller
from playfield._engine.game import Game
from playfield._engine.layout import Array
from playfield._engine.loop import Operation
from playfield._engine.scripts import expert_actions
from playfield._util.params import checked_seed, flag, integer, optional, refused, unknown
from playfield.envs import settings
from playfield.envs.base import EverySeatEnvBase, planning

_WHOLE_BATCH = ("close", "copy_games", "draw", "fork", "playout", "reset", "set_state", "step")  # `call` refuses them
Seeds = int | Sequence[int | None] | None


class GameVectorEnv(EverySeatEnvBase, VectorEnv[Any, Any, Any]):
    """`num_envs` games, stepped by one compiled call. It returns just what `SyncVectorEnv` would.

    Where the caller plays several seats, observations, actions, rewards and `info` are dicts keyed by agent.
    """

    frames: list[list[Any]] | None = None  # in a `_list` render mode: each game's, since the last `render`
    _is_exiting = staticmethod(sys.is_finalizing)

    def __init__(
        self,
        num_envs: int = 1,
        *,
        num_threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        copy: bool = True,
        render_mode: str | None = None,
        disable_env_checker: bool | None = None,
        **params: Any,
    ) -> None:
        """`disable_env_checker` is taken as `gymnasium.make` takes it. A batch has no checker to disable."""
        optional(flag)("disable_env_checker", disable_env_checker)
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        listed = isinstance(render_mode, str) and render_mode.endswith("_list") and render_mode != "human_list"
        self.open_batch(
            params,
            render_mode.removesuffix("_list") if render_mode and listed else render_mode,
            size=num_envs,
            copy=copy,
            num_threads=num_threads,
            autoreset=self.autoreset_mode == AutoresetMode.NEXT_STEP,
            max_episode_steps=None if max_episode_steps == -1 else max_episode_steps,  # as `gymnasium.make` reads -1
        )
        self.metadata["autoreset_mode"] = self.autoreset_mode
        if listed:
            self.render_mode, self.frames = render_mode, [[] for _ in range(self.num_envs)]
            self.metadata["render_modes"] = [*self.metadata["render_modes"], render_mode]

    @classmethod
    def over(cls, game: Game, num_envs: int, **batch_arguments: Any) -> Self:
        """A batch of a `Game` that has been made already, with autoreset disabled."""
        envs = cls.__new__(cls)
        envs.autoreset_mode, envs.render_mode = AutoresetMode.DISABLED, None
        envs.metadata = cls.metadata | {"autoreset_mode": envs.autoreset_mode}
        envs.attach(cls.batch_class(game, num_envs, **batch_arguments))
        return envs

    def bind(self) -> None:
        super().bind()
        self.num_envs, self.agents = self.batch.size, list(self.game.agents)
        self.single_observation_space = self.game_observation_space()
        self.single_action_space = self.batch.front.action_space

    def __getstate__(self) -> dict[str, Any]:
        stored = super().__getstate__()
        for name in ("observation_space", "action_space"):
            stored["attributes"].pop(name, None)
        return stored

    # A batched `Box` holds its bounds for every game, which is several times the size of the observations.
    @cached_property
    def observation_space(self) -> Space[Any]:  # type: ignore[override]
        return self._batched(self.single_observation_space)

    @cached_property
    def action_space(self) -> Space[Any]:  # type: ignore[override]
        return self._batched(self.single_action_space)

    @one_caller
    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        chosen = self._reset_mask(options)
        buffers = self.reset_batch(self._seeds(seed), options, chosen)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        if self.render_mode:
            self._show(np.ones(self.num_envs, np.bool_) if chosen is None else chosen, stepped=False)
        return self.batch.observations.of_all(buffers), self.batch.infos.batch(chosen)

    @one_caller
    def step(self, actions: Any) -> tuple[Any, Any, Array, Array, dict[str, Any]]:
        batch = self.batch
        (batch.candidates or batch.actions).read_batch(actions)
        starting = batch.operations == Operation.RESET if self.render_mode else None
        buffers = batch.step()
        by_seat = batch.rewards.T.copy()
        terminated, truncated = batch.io.terminated.copy(), batch.io.truncated.copy()
        final = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and (over := terminated | truncated).any():
            final = self._final(buffers, over)
            batch.restart(over, buffers)
            starting = None if starting is None else over
        if starting is not None:
            self._show(starting, stepped=True)
        # An array is slow to say that it has no more rows, so a strict `zip` would cost time.
        rewards = dict(zip(self.agents, by_seat, strict=False)) if self.agents else by_seat[0]
        return batch.observations.of_all(buffers), rewards, terminated, truncated, batch.infos.batch() | final

    def action_masks(self) -> Any:
        """Each game's action mask, along a first axis."""
        return self.batch.masks(slice(None))

    def random_action(self) -> Any:
        """For each game, an action drawn among the legal ones. `action_space.seed()` seeds the draws."""
        if not self.game.kernels.mask:
            return self.action_space.sample()
        space, rng = self.single_action_space, self.action_space.np_random
        actions = [self.batch.front.random_action(masks, rng) for masks in self.call("action_masks")]
        out: Any = create_empty_array(space, self.num_envs)
        return concatenate(space, actions, out)

    def expert_actions(self, name: str, seed: int = 0) -> Any:
        """What the scripted player of this name would do in each game. It leaves the games as they are."""
        return expert_actions(self.batch, name, seed)

    @one_caller
    def playout(self, player: Any, steps: int | None = None) -> Any:
        """Let a player go on in your place, for `steps` steps or to each game's end. Returns the summed rewards.

        Where you play several seats, give one player for all, or a dict by agent. It begins with an empty memory.
        """
        if self.autoreset_mode is not AutoresetMode.DISABLED:
            raise ValueError("playout needs a batch with autoreset disabled, such as fork() returns")
        return planning().playout(self.batch, player, steps)

    def copy_games(self, source: Any, target: Any) -> None:
        """Game `target[i]` becomes what game `source[i]` was, with its random stream and its opponents' memory."""
        self.batch.copy_games(source, target)

    def call(self, name: str, *arguments: Any, **named: Any) -> tuple[Any, ...]:
        """What each game, as a single environment, would give for this method or attribute."""
        games = range(self.num_envs)
        if name in ("empty_action", "game"):
            own = map(self.batch.game_at, games)
            return tuple(each if name == "game" else (self.batch.candidates or each).empty_action() for each in own)
        if name in self.game.arguments():
            return settings.values_of(self.batch, name)
        if name == "outcome":
            return tuple(self.outcome_at(game, *arguments, **named) for game in games)
        if name in _WHOLE_BATCH:
            raise ValueError(f"{name} works on the whole batch: call it on the batch itself")
        found = getattr(self, f"single_{name}" if name in ("observation_space", "action_space") else name)
        if not callable(found):
            return (found,) * self.num_envs
        rows = found(*arguments, **named)  # A batch's method answers with a row for each game, or not at all.
        return tuple(None if rows is None else row_of(rows, game) for game in games)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Change a parameter from each game's next reset on. A list or a tuple has a value for each game."""
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise refused(f"the values of {name}", f"one value, or a list of {self.num_envs}", values)
        self.set_params({game: {name: value} for game, value in enumerate(values)})

    def set_params(self, changes: Mapping[int, Mapping[str, Any]]) -> None:
        """Give some games, by index, new parameters from their next resets on: all, or none if one is refused."""
        names, index = self.game.arguments(), integer(0, self.num_envs - 1)
        for name in {name for params in changes.values() for name in params} - names.keys():
            settings.refuse_if_fixed(name)
            raise unknown("parameter", name, names)
        self.batch.change_params({index("a game's index", game): params for game, params in changes.items()})

    def observe(self) -> Any:
        """The observations of the games as they stand, as are needed after `set_state`."""
        return self.batch.observations.of_all(self.batch.look())

    def get_state(self) -> list[bytes]:
        """A snapshot of each game. A single environment can load any of them."""
        return [self.batch.save(i) for i in range(self.num_envs)]

    def set_state(self, state: Sequence[bytes], seed: Seeds = None) -> None:
        """Restore a snapshot into each game. `seed` redraws their futures, as it seeds them in `reset`."""
        if not (isinstance(state, list | tuple) and len(state) == self.num_envs):
            raise refused("state", f"a list of {self.num_envs} snapshots", state)
        self.batch.load(state, self._seeds(seed))

    def render(self) -> Any:
        """A frame for each game. The window of the `human` mode shows the first."""
        if self.render_mode is None or self.render_mode == "human":
            return super().render()
        if self.frames is not None:
            frames, self.frames = self.frames, [[] for _ in self.frames]
            return tuple(frames)
        return tuple(self.draw(self.render_mode, i) for i in range(self.num_envs))

    def close(self, **kwargs: Any) -> None:
        """Gymnasium 1.2 also calls this after refused parameters, and at exit, when modules may be gone already."""
        try:
            if hasattr(self, "window"):
                super().close()
            self.closed = True
        except (TypeError, AttributeError):
            if not self._is_exiting():
                raise

    def _batched(self, space: Space[Any]) -> Space[Any]:
        each = self.batch.bytes_for_each_game + limits.bytes_of_bounds(space)
        limits.require_room(self.num_envs, each, " with its batched space")
        return batch_space(space, self.num_envs)

    def _show(self, started: Array, stepped: bool) -> None:
        if self.render_mode == "human":
            self.draw("human")
        for game, frames in enumerate(self.frames or ()):
            if started[game]:
                frames.clear()
            if started[game] or stepped:
                frames.append(self.draw(str(self.render_mode).removesuffix("_list"), game))

    def _final(self, buffers: Any, over: Array) -> dict[str, Any]:
        last, select = np.full(self.num_envs, None, object), self.batch.observations.select
        for game in np.flatnonzero(over).tolist():
            seats = [select(buffers, row) for row in range(game, self.batch.rewards.size, self.num_envs)]
            last[game] = deepcopy(self.game.by_seat(seats.__getitem__))
        infos = self.batch.infos.batch(over)
        return {"final_obs": last, "_final_obs": over.copy(), "final_info": infos, "_final_info": over.copy()}

    def _seeds(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not (isinstance(seed, list | tuple | range) or (isinstance(seed, np.ndarray) and seed.ndim)):
            first = checked_seed(seed)
            return range(first, first + self.num_envs)
        if len(seed) != self.num_envs:
            raise refused("seed", f"an integer or a list of {self.num_envs}", seed)
        return list(seed)

    def _reset_mask(self, options: Any) -> Array | None:
        if not (isinstance(options, Mapping) and "reset_mask" in options):
            return None
        mask = np.asarray(options["reset_mask"])
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,) or not mask.any():
            raise refused("reset_mask", f"{self.num_envs} booleans, at least one of them True", options["reset_mask"])
        return mask


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    for known in AutoresetMode:
        if mode is known or str(mode).replace("_", "").lower() == known.value.lower():
            return known
    raise refused("autoreset_mode", f"one of {[known.value for known in AutoresetMode]}", mode)
