"""Someone else's program in a seat: `exec:COMMAND`. Its faults and its forfeit are judged as in the competition."""

import logging
import os
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any

from gym_generals.competition import protocol
from gym_generals.competition.process import BotProcess
from gym_generals.competition.supervisor import TOO_LARGE
from gym_generals.multiplayer.actions import GIVE_UP, five_integers
from gym_generals.multiplayer.state import State
from gym_generals.spaces import pass_move

FIRST_TURN, TURN = 10.0, 0.15  # seconds for an answer
MOST_FAULTS, MOST_BYTES = 50, 2 * 2**30
_NOT_STARTED = (126, 127)  # the shell's statuses for a command that it cannot run

_log = logging.getLogger("playfield")


class OutsideBot:
    """Plays one seat of one game. The process starts with the first turn, and `close` ends it."""

    def __init__(self, game: Any, seat: int, command: str) -> None:
        if os.name != "posix":
            raise ValueError("exec: agents need Linux or macOS")
        if game.players != 2 or game.config.flat:
            raise ValueError("the protocol of exec: agents is for two players, and goes without flat=True")
        self._game, self._seat, self._command = game, seat, command
        self._process: BotProcess | None = None
        self._sent = self._answered = 0  # frames; the bot's nth line is its answer to the nth
        self.faults: Counter[str] = Counter()
        self.forfeit: str | None = None  # the reason

    def act(self, observation: Mapping[str, Any], state: State) -> Any:
        """Of the `state` it takes the size of the map, which the observation has only with its padding."""
        action = None if self.forfeit else self._ask(observation, (int(state.map.height), int(state.map.width)))
        if self.forfeit:
            return GIVE_UP
        if action is None or not (self._game.builds or action in self._game.seat_action_space(False)):
            return five_integers(pass_move(self._game.shape), self._game.shape)
        return action

    def close(self) -> None:
        if self._process:
            process, self._process = self._process, None
            (process.kill if self.forfeit else process.close)()
            faults = ", ".join(f"{count} {kind}" for kind, count in self.faults.items())
            notes = [f"forfeits, as {self.forfeit}"] * bool(self.forfeit) + [f"answers: {faults}"] * bool(faults)
            if notes:
                _log.warning("exec:%.200s %s", self._command, "; ".join(notes))

    def _ask(self, observation: Mapping[str, Any], shape: tuple[int, int]) -> list[int] | None:
        if self._process is None:
            self._process = BotProcess(self._command, MOST_BYTES)
            self._process.send(protocol.greeting(self._seat, shape))
        process = self._process
        process.send(protocol.frame(observation["observation"], shape))
        deadline, line = time.monotonic() + (TURN if self._sent else FIRST_TURN), None
        self._sent += 1
        while self._answered < self._sent and (line := process.line(deadline)) is not None:
            self._answered += 1  # All but the last are late, and are thrown away.
        if process.status in _NOT_STARTED and not self._answered:
            raise ValueError(f"cannot start the agent exec:{self._command:.200}")
        action = None if line is None else protocol.read_action(line)
        if process.status is not None:
            too_large = process.status == TOO_LARGE
            self.forfeit = "it passed the memory limit" if too_large else f"it exited with status {process.status}"
        elif action is None:
            self.faults["late" if line is None else "malformed"] += 1
            if self.faults.total() >= MOST_FAULTS:
                self.forfeit = f"it has {MOST_FAULTS} faults"
        return action
