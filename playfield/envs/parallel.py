"""One game as a PettingZoo parallel environment."""

from collections.abc import Mapping
from typing import Any

from gymnasium import Space
from pettingzoo import ParallelEnv

from playfield._engine.callers import one_caller
from playfield._engine.layout import Array
from playfield.envs.base import EverySeatEnvBase, OneGameEnvBase

ByAgent = dict[str, Any]  # a dict that is keyed by agent


class GameParallelEnv(EverySeatEnvBase, OneGameEnvBase, ParallelEnv[str, Any, Any]):
    """One game as a PettingZoo parallel environment, in which you play every seat."""

    mask_in_info_by_default = True

    def __init__(self, render_mode: str | None = None, copy: bool = True, **params: Any) -> None:
        self.agents: list[str] = []
        self.open_batch(params, render_mode, copy=copy)

    def bind(self) -> None:
        super().bind()
        observations: Any = self.game_observation_space()
        actions: Any = self.game.action_space
        self.possible_agents = list(self.game.agents)
        self.observation_spaces, self.action_spaces = dict(observations.spaces), dict(actions.spaces)

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    @one_caller
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[ByAgent, ByAgent]:
        buffers = self.reset_batch((seed,), options)
        self.agents = list(self.possible_agents)
        if self.render_mode == "human":
            self.draw("human")
        return self.observations_from(buffers), self.batch.infos.single()

    @one_caller
    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        batch, playing = self.batch, self.agents
        if not playing:
            batch.require_started()
            return {}, {}, {}, {}, {}
        if len(playing) < len(self.possible_agents) and isinstance(actions, Mapping):
            gone = {agent: action for agent, action in self.empty_action().items() if agent not in playing}
            actions = {**actions, **gone}
        batch.actions.read(actions)
        observations = self.observations_from(batch.step())
        if self.render_mode == "human":
            self.draw("human")
        infos, is_out = batch.infos.single(), batch.game.is_out
        ended, cut, state = batch.terminated[0], batch.truncated[0], batch.state()
        rewards, terminated, truncated, left = {}, {}, {}, []
        for seat, agent in enumerate(self.possible_agents):
            if agent in playing:
                rewards[agent], terminated[agent] = batch.rewards.item(seat), ended or bool(is_out(state, seat))
                truncated[agent] = cut and not terminated[agent]
                if not (cut or terminated[agent]):
                    left.append(agent)
            else:
                del infos[agent]
        if left != playing:
            self.agents = left
        return observations, rewards, terminated, truncated, infos

    def observe(self) -> ByAgent:
        """Each playing agent's observation of the game as it stands, as is needed after `set_state`."""
        return self.observations_from(self.batch.look())

    def state(self) -> Array:
        return super().state()[0]

    def observations_from(self, buffers: Any) -> ByAgent:
        """A hook: the playing agents' observations in the batch's buffers."""
        select, playing = self.batch.observations.select, self.agents
        return {agent: select(buffers, seat) for seat, agent in enumerate(self.possible_agents) if agent in playing}

    def on_restore(self) -> None:
        state = self.batch.state()
        over = state.clock.terminated or state.clock.truncated
        seats = enumerate(self.possible_agents)
        self.agents = [] if over else [agent for seat, agent in seats if not self.game.is_out(state, seat)]
