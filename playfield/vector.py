"""The native vector face: Gymnasium's `VectorEnv` over one batch."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array

from playfield.face import Face
from playfield.layout import Array
from playfield.params import checked_seed, one_of, refused

Seeds = int | Sequence[int | None] | None


class GameVectorEnv(Face, VectorEnv[Any, Any, Any]):
    """`num_envs` games, stepped by one compiled call. It returns just what `SyncVectorEnv` would.

    Where the caller plays several seats, observations, actions, rewards and `info` are dicts keyed by agent.
    """

    def __init__(
        self,
        num_envs: int = 1,
        *,
        num_threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        copy: bool = True,
        render_mode: str | None = None,
        **params: Any,
    ) -> None:
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self._open(
            params,
            render_mode,
            size=num_envs,
            copy=copy,
            num_threads=num_threads,
            autoreset=self.autoreset_mode == AutoresetMode.NEXT_STEP,
            max_episode_steps=None if max_episode_steps == -1 else max_episode_steps,  # as `gymnasium.make` reads -1
        )
        self.metadata["autoreset_mode"] = self.autoreset_mode
        self.num_envs = self.batch.size
        self.agents = list(self.game.agents)
        self.single_observation_space = self.game.observation_space
        self.single_action_space = self.game.action_space

    # A batched `Box` holds its bounds for every game, which is several times the size of the observations.
    @cached_property
    def observation_space(self) -> Space[Any]:  # type: ignore[override]
        return batch_space(self.single_observation_space, self.num_envs)

    @cached_property
    def action_space(self) -> Space[Any]:  # type: ignore[override]
        return batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        chosen = self._reset_mask(options)
        buffers = self.batch.reset(self._seeds(seed), options, chosen)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        if self.render_mode == "human":
            self.draw("human")
        return self._observations(buffers), self.batch.infos.batch(chosen)

    def step(self, actions: Any) -> tuple[Any, Any, Array, Array, dict[str, Any]]:
        batch = self.batch
        batch.actions.read_batch(actions)
        buffers = batch.step()
        by_seat = batch.desk.rewards.T.copy()
        terminated, truncated = batch.desk.terminated.copy(), batch.desk.truncated.copy()
        final = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and (over := terminated | truncated).any():
            final = self._final(buffers, over)
            batch.restart(over, buffers)
        if self.render_mode == "human":
            self.draw("human")
        rewards = dict(zip(self.agents, by_seat, strict=True)) if self.agents else by_seat[0]
        return self._observations(buffers), rewards, terminated, truncated, batch.infos.batch() | final

    def action_masks(self) -> Any:
        """Each game's action mask, along a first axis."""
        return self.batch.masks(slice(None))

    def random_action(self) -> Any:
        """For each game, an action drawn among the legal ones. `action_space.seed()` seeds the draws."""
        if not self.game.kernels.mask:
            return self.action_space.sample()
        space, rng = self.single_action_space, self.action_space.np_random
        actions = [self.game.random_action(masks, rng) for masks in self.call("action_masks")]
        out: Any = create_empty_array(space, self.num_envs)
        return concatenate(space, actions, out)

    def call(self, name: str) -> tuple[Any, ...]:
        """Each game's `action_masks` or `render`, as the `call` of Gymnasium's own batches gives them."""
        if one_of("action_masks", "render")("name", name) == "render":
            return self.render() or (None,) * self.num_envs
        masks = self.action_masks()
        if isinstance(masks, dict):
            return tuple(dict(zip(masks, each, strict=True)) for each in zip(*masks.values(), strict=True))
        return tuple(masks)

    def observe(self) -> Any:
        """The observations of the games as they stand, as are needed after `set_state`."""
        return self._observations(self.batch.look())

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
        return tuple(self.draw(self.render_mode, i) for i in range(self.num_envs))

    def close(self, **kwargs: Any) -> None:
        if hasattr(self, "window"):  # Gymnasium 1.2 also closes an environment whose parameters were refused.
            super().close()
        self.closed = True

    def _observations(self, buffers: Any, game: int | None = None) -> Any:
        """The observations of all games, or of one. In the buffers, each seat's rows follow the last seat's."""
        count, select = self.num_envs, self.batch.observations.select
        if not self.agents:
            return select(buffers, slice(None) if game is None else game)
        seats = [
            select(buffers, slice(first, first + count) if game is None else first + game)
            for first in range(0, count * len(self.agents), count)
        ]
        return dict(zip(self.agents, seats, strict=True))

    def _final(self, buffers: Any, over: Array) -> dict[str, Any]:
        last = np.full(self.num_envs, None, object)
        for game in np.flatnonzero(over).tolist():
            last[game] = deepcopy(self._observations(buffers, game))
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
