"""Another program as a player, `exec:COMMAND`, in a game that has a protocol for that."""

from collections import Counter
from typing import Any, Protocol

import gymnasium
import numpy as np
from gymnasium.envs.registration import load_env_creator

from playfield._engine.layout import Array
from playfield._engine.registry import IDS, offer_for, offered
from playfield._engine.seats import Seat, Seated
from playfield.players.player import Agent, Player, SeatedAgent, seat_in

EXEC = "exec:"


class Connection(Protocol):
    """One program in one game, made as `Class(game, seat, command)`. `Contest.outside` names the class."""

    faults: Counter[str]
    forfeit: str | None

    def act(self, observation: Any, state: Any) -> Any: ...
    def close(self) -> None: ...


class Program(Player):
    can_be_forked = False

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.command = name[len(EXEC) :].strip()
        if not self.command:
            raise ValueError(f'{EXEC} needs a command, as in "{EXEC}bash run.sh"')

    @property
    def label(self) -> str:
        protocols = (load_env_creator(each.outside) for each in offered("CONTESTS") if each.outside)
        shorten = next((each.short_name for each in protocols if hasattr(each, "short_name")), None)
        return shorten(self.command) if shorten else self.name

    def seated(self, seat: Seat, seed: int | None) -> "_SeatedProgram":
        return _SeatedProgram(self.command, seat)

    def agent(self, env: Any, seed: int, seat: int = 0) -> Agent:
        return _ProgramAgent(self.seated(seat_in(env, seat, self.name), seed))


class _SeatedProgram(Seated):
    """It has a process for each game, from its first move to the end of the episode."""

    def __init__(self, command: str, seat: Seat) -> None:
        super().__init__(seat, None)
        self._command, self._connect = command, _protocol_of(seat)
        self.connections = {0: self._connection()}  # One that does not fit is refused now.

    def moves(self, games: Array) -> Array:
        seat, moves = self.seat, []
        for game, observation in zip(games.tolist(), seat.observations(False, games), strict=True):
            if game not in self.connections:
                self.connections[game] = self._connection()
            moves.append(seat.move_of(self.connections[game].act(observation, seat.batch.state(game)), False))
        return np.stack(moves)

    def end(self, games: Array) -> None:
        for game in self.connections.keys() & games.tolist():
            self.connections.pop(game).close()

    begin = end

    def _connection(self) -> Connection:
        view, index = self.seat.view(False)
        return self._connect(view.game, index, self._command)


class _ProgramAgent(SeatedAgent):
    def __init__(self, seated: _SeatedProgram) -> None:
        super().__init__(seated)
        self._connection = seated.connections[0]

    def __call__(self, observation: Any, info: Any) -> Any:
        """A forfeit may be no action of the space, so the game is given the program's own answer where it can be."""
        seat = self.seated.seat
        if seat.is_native(False):
            return self._connection.act(observation, seat.batch.state())
        return super().__call__(observation, info)

    @property
    def faults(self) -> Counter[str]:
        return self._connection.faults

    @property
    def forfeit(self) -> str | None:
        return self._connection.forfeit


def connections_in(env: Any) -> dict[int, Connection]:
    """By seat, the programs among a single game's opponents. They last until the next reset."""
    seated = env.unwrapped.batch.seating.at(0)
    return {seat: each.connections[0] for seat, each in seated.items() if getattr(each, "connections", None)}


def _protocol_of(seat: Seat) -> Any:
    contests = {env_id: offer_for("CONTESTS", env_id) for env_id in IDS}
    having = {env_id: contest.outside for env_id, contest in contests.items() if contest and contest.outside}
    for env_id, protocol in having.items():
        env_class: Any = load_env_creator(str(gymnasium.spec(env_id).entry_point))
        if env_class.game_class.name == seat.game.name:
            return load_env_creator(protocol)
    raise ValueError(f"this game takes no {EXEC} agents; the installed ones that do: {', '.join(having) or 'none'}")
