"""One game as a Gymnasium environment."""

from threading import get_ident
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from playfield._engine.callers import IN_USE, one_caller
from playfield._util.params import checked_seed
from playfield.envs.base import OneGameEnvBase
from playfield.envs.gymnasium_internals import SpecWithStepLimit
from playfield.envs.specs import plain_params


class GameEnv(OneGameEnvBase, gymnasium.Env[Any, Any]):
    """One game as a Gymnasium environment, as `make` returns it. With `copy=False` it reuses its observation."""

    _seeded_by: Any = None

    def __init__(self, render_mode: str | None = None, copy: bool = True, **params: Any) -> None:
        self.open_batch(params, render_mode, copy=copy)

    def bind(self) -> None:
        super().bind()
        self.observation_space, self.action_space = self.game_observation_space(), self.batch.front.action_space

    @property
    def spec(self) -> EnvSpec | None:  # type: ignore[override]
        spec = vars(self).get("spec")
        return spec and SpecWithStepLimit.over(spec, self.game.max_steps)

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        if spec:
            spec.kwargs = plain_params(spec.kwargs)
        vars(self)["spec"] = spec.plain() if isinstance(spec, SpecWithStepLimit) else spec

    @one_caller
    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        batch = self.batch
        seed = None if seed is None else checked_seed(seed)
        buffers = self.reset_batch((self.next_seed() if seed is None else seed,), options)
        super().reset(seed=seed)
        self.on_restore()
        if self.render_mode == "human":
            self.draw("human")
        return batch.observations.select(buffers, 0), batch.infos.single()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        batch, me = self.batch, get_ident()  # `one_caller`, written out: its call would add a tenth to a toy's step.
        before = batch.caller
        if before and before != me:
            raise RuntimeError(IN_USE)
        batch.caller = me
        try:
            (batch.candidates or batch.actions).read(action)
            observation = batch.observations.select(batch.step(), 0)
            if self.render_mode == "human":
                self.draw("human")
            return observation, batch.rewards.item(0), batch.terminated[0], batch.truncated[0], batch.infos.single()
        finally:
            batch.caller = before

    def observe(self) -> Any:
        """The observation of the game as it stands, as is needed after `set_state`."""
        return self.batch.observations.select(self.batch.look(), 0)

    def next_seed(self) -> int | None:
        """The first episode, and the one after `np_random` has been replaced, follow from that generator.

        A game's default seed goes before it.
        """
        if self.game.map_source and self.game.map_source.seed is not None:
            return super().next_seed()
        goes_on = self.batch.started and self._np_random is self._seeded_by
        return None if goes_on else int(self.np_random.integers(2**63))

    def on_restore(self) -> None:
        vars(self)["_seeded_by"] = self._np_random
