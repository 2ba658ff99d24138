"""The PettingZoo AEC classes: a step is one player's turn."""

from collections.abc import Callable
from typing import Any

from gymnasium import Space
from pettingzoo import AECEnv

from eco_civ.envs import CommonsEnvBase, WorldEnvBase
from eco_civ.game import CommonsTurns, EcoCiv, Turns
from playfield.envs import Infos, OneGameEnvBase, Outcome, metadata, one_caller
from playfield.plugin import refused, unknown


class _TurnView:
    """Views into the state, and what has been read from it since the last turn."""

    def __init__(self, game: EcoCiv, states: Any) -> None:
        self.states, self.players, self.mask = states, states.players[0], states.masks[0, 0]
        self.turn, self.rewards = states.game["turn"].data, states.reports["reward"][0].data
        self.accrued, self.eliminated = self.players["accrued"].data, self.players["eliminated"].data
        self.readers = [Infos(game.report(states, seat), 1).single for seat in range(len(self.players))]
        self.forget()

    def forget(self) -> None:
        self.infos: dict[str, dict[str, Any]] = {}  # those that have been asked for
        self.unread: Any = None  # the buffers that the last turn filled for the next player
        self.stepped = False  # if so, `mask` is the next player's


class TurnEnv(WorldEnvBase, OneGameEnvBase, AECEnv[str, Any, Any]):
    agent_selection: str
    rewards: dict[str, float]
    _cumulative_rewards: dict[str, float]
    mask_in_info_by_default = True

    def __init__(self, render_mode: str | None = None, *, copy: bool = True, **params: Any) -> None:
        self.agents: list[str] = []
        self.open_batch(params, render_mode, copy=copy)

    def bind(self) -> None:
        game = self.batch.game
        self.possible_agents = agents = list(game.config.agents)
        self.observation_spaces = {agent: self.observed_space(game.seat_observation_space()) for agent in agents}
        self.action_spaces = {agent: game.seat_action_space() for agent in agents}
        self._seats = {agent: seat for seat, agent in enumerate(agents)}
        self._view = _TurnView(game, self.batch.states)

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    @one_caller
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.reset_batch((seed,), options)
        self.on_restore()
        if self.render_mode == "human":
            self.draw("human")

    @one_caller
    def step(self, action: Any) -> None:
        batch = self.batch
        if not self.agents:
            return batch.require_started()
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            return self._retire(mover, action)
        batch.actions.read(action)
        view = self._view
        view.unread, view.infos, view.stepped = batch.step(), {}, True
        rewards, owed, seats = self.rewards, self._cumulative_rewards, self._seats
        for agent in self.agents:
            seat = seats[agent]
            rewards[agent], owed[agent] = view.rewards[seat], view.accrued[seat]
        self.__dict__["agent_selection"] = self.possible_agents[view.turn[0]]  # past the check for parameters
        if view.eliminated.tolist().count(False) < len(self.agents) or batch.truncated[0]:
            self._note_endings()
        if batch.game.reward_fn:
            self.rewards = self._own_rewards()
            self._cumulative_rewards = dict(self.rewards)
        if self.render_mode == "human":
            self.draw("human")

    def observe(self, agent: str) -> Any:
        if self._view.unread is not None and self._seats.get(agent) == self._view.turn[0]:
            buffers, self._view.unread = self._view.unread, None
        else:
            self._view.unread = None
            buffers = self._as_seen_by(agent, self.batch.look)
        return self.batch.observations.select(buffers, 0)

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self.batch.require_started()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            self.batch.require_started()
        agent = self.agent_selection
        observation, reward = self.observe(agent) if observe else None, self._cumulative_rewards[agent]
        return observation, reward, self.terminations[agent], self.truncations[agent], self._info(agent)

    @property
    def infos(self) -> dict[str, dict[str, Any]]:
        """Each agent's `reward_terms` add up to the reward that `last` gives it."""
        return {agent: self._info(agent) for agent in self.agents}

    def action_masks(self, agent: str | None = None) -> Any:
        """1 for each action that would be legal now for `agent`, by default the selected one."""
        self.batch.require_started()
        return self._as_seen_by(self.agent_selection if agent is None else agent, super().action_masks)

    def random_action(self) -> Any:
        """A legal action for the selected agent. Seeding its action space seeds the draws."""
        return self.game.random_action(self.action_masks(), self.action_space(self.agent_selection).np_random)

    def outcome(self, seat: int | str = 0) -> Outcome | None:
        """How the game ended for an agent, named or numbered, or None while it goes on."""
        number = self._seats.get(seat, seat) if isinstance(seat, str) else seat
        if number not in self._seats.values():
            raise refused("seat", f"one of {self.possible_agents} or its number", seat)
        state = self.batch.state()
        return self.game.outcome(state, int(number)) if state.clock.terminated or state.clock.truncated else None

    def _as_seen_by(self, agent: str, look: Callable[[], Any]) -> Any:
        """What `look` returns while the kernels that observe take the view of this agent."""
        if agent not in self._seats:
            raise unknown("agent", agent, self._seats)
        viewer = self.batch.states.viewer
        viewer["seat"], viewer["chosen"] = self._seats[agent], True
        try:
            return look()
        finally:
            viewer["chosen"] = False

    def _own_rewards(self) -> dict[str, float]:
        """`reward_fn` pays for an agent's action when that agent is next to move, or when its game is over."""
        state, rewards = self.batch.state(), dict.fromkeys(self.agents, 0.0)
        for agent in self.agents:
            seat = self._seats[agent]
            due = self.terminations[agent] or self.truncations[agent] or seat == state.game.turn
            if due and state.players[seat].turns:
                rewards[agent] = self.batch.game.own_reward(state, seat, self.observe(agent), self._info(agent))
        return rewards

    def _info(self, agent: str) -> dict[str, Any]:
        view = self._view
        if agent not in view.infos:
            seat, batch = self._seats[agent], self.batch
            info = view.infos[agent] = view.readers[seat]()
            if batch.game.map_source:
                info["map"] = batch.infos.single()["map"]
            if batch.settings["mask_in_info"]:
                at_hand = view.stepped and seat == view.turn[0]
                info["action_mask"] = view.mask.copy() if at_hand else self.action_masks(agent)
        return view.infos[agent]

    def _retire(self, agent: str, action: Any) -> None:
        if action is not None:
            raise ValueError(f"the game is over for {agent}, so its action must be None")
        self._view.players["retired"][self._seats[agent]] = True
        self._list_agents(self._cumulative_rewards)

    def on_restore(self) -> None:
        self._list_agents(dict(zip(self._seats, self.batch.state().players["accrued"].tolist(), strict=True)))
        if self.batch.game.reward_fn:
            self._cumulative_rewards = self._own_rewards()

    def _list_agents(self, owed: dict[str, float]) -> None:
        if self._view.states is not self.batch.states:
            self._view = _TurnView(self.batch.game, self.batch.states)
        self._view.forget()
        self.agents = [agent for agent, seat in self._seats.items() if not self._view.players[seat].retired]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = {agent: owed[agent] for agent in self.agents}
        self._note_endings()

    def _note_endings(self) -> None:
        """An agent for which the game is over is selected first, to hear of it."""
        clock = self.batch.state().clock
        self.terminations = {a: bool(clock.terminated or self._view.eliminated[self._seats[a]]) for a in self.agents}
        self.truncations = {a: bool(clock.truncated) and not self.terminations[a] for a in self.agents}
        ended = (agent for agent in self.agents if self.terminations[agent] or self.truncations[agent])
        self.agent_selection = next(ended, self.possible_agents[self._view.turn[0]])


class Civilization(TurnEnv):
    """Two to six players on `map_size` (height, width) tiles. `max_steps` counts rounds.

    The other keywords are the reward weights and the rest of the game's parameters.
    """

    game_class = Turns
    metadata = metadata(render_fps=60, name="EcoCiv-v0", is_parallelizable=False)

    def __init__(
        self,
        map_size: tuple[int, int] = (15, 30),
        num_agents: int = 4,
        max_cities: int = 10,
        max_projects: int = 5,
        max_units_per_agent: int = 50,
        visibility_range: int = 1,
        render_mode: str | None = None,
        max_steps: int = 500,
        *,
        copy: bool = True,
        **weights: Any,
    ) -> None:
        sizes = {"max_cities": max_cities, "max_projects": max_projects, "max_units_per_agent": max_units_per_agent}
        world = {"map_size": map_size, "num_agents": num_agents, "visibility_range": visibility_range}
        super().__init__(render_mode, copy=copy, max_steps=max_steps, **world, **sizes, **weights)


class CommonsTurnEnv(CommonsEnvBase, TurnEnv):
    game_class = CommonsTurns
    metadata = Civilization.metadata | {"name": "EcoCivCommons-v0"}
