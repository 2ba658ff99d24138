"""Someone else's program in a seat: `exec:COMMAND`. Its faults and its forfeit are judged as in the competition."""

import logging
import math
import os
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any

from gym_generals.competition import protocol, submission
from gym_generals.competition.process import BotProcess
from gym_generals.competition.supervisor import Ending
from gym_generals.core.actions import GIVE_UP, five_integers
from gym_generals.core.cells import pass_move
from gym_generals.core.state import State

FIRST_TURN, TURN = 10.0, 0.15  # seconds for an answer
MOST_FAULTS, MOST_BYTES = 50, 2 * 2**30

_log = logging.getLogger("playfield")


class OutsideBot:
    """Plays one seat of one game. The process starts with the first turn, and `close` ends it.

    `faults` and `forfeit` can be read afterwards. A bot that never answers is no player, so `act` raises ValueError.
    """

    short_name = staticmethod(submission.short_name)

    def __init__(self, game: Any, seat: int, command: str) -> None:
        if os.name != "posix":
            raise ValueError("exec: agents need Linux or macOS")
        if game.players != 2 or game.config.flat:
            raise ValueError("the protocol of exec: agents is for two players, and goes without flat=True")
        self._game, self._seat, self._command = game, seat, command
        self._process: BotProcess | None = None
        self._sent = self._answered = 0  # frames; the bot's nth line is its answer to the nth
        self._missed = 0  # the frames whose time ran out while the bot was starting
        self._has_played = False  # whether any answer was well formed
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
            if self.forfeit:
                process.kill()
            else:
                process.close()
            faults = ", ".join(f"{count} {kind}" for kind, count in self.faults.items())
            notes = [f"forfeits, as {self.forfeit}"] * bool(self.forfeit) + [f"answers: {faults}"] * bool(faults)
            if notes:
                _log.warning("exec:%.200s %s", self._command, "; ".join(notes))

    def _ask(self, observation: Mapping[str, Any], shape: tuple[int, int]) -> list[int] | None:
        frame = protocol.frame(observation["observation"], shape)
        self._sent += 1
        if self._process is None:
            self._process, first = self._start(protocol.greeting(self._seat, shape) + frame)
            action = self._take(first)
        else:
            self._process.send(frame)
            deadline, action = time.monotonic() + TURN, None
            while self._answered < self._sent and (line := self._process.line(deadline)) is not None:
                action = self._take(line)  # All but the last are late, and are thrown away.
        is_late = self._answered < self._sent or self._sent <= self._missed
        if self._process.has_ended:
            ending = self._process.kill()
            if not self._has_played:
                raise self._no_player(ending)
            self.forfeit = ending.reason
        elif is_late or action is None:
            self.faults["late" if is_late else "malformed"] += 1
            if self.faults.total() >= MOST_FAULTS:
                self.forfeit = f"it has {MOST_FAULTS} faults"
        return None if is_late else action

    def _start(self, opening: str) -> tuple[BotProcess, bytes]:
        """Wait for the first line for as long as the judge would, who passes for the bot until it forfeits."""
        endings = []
        for launch in submission.launches(self._command):
            process = BotProcess(launch, MOST_BYTES)
            process.send(opening)
            due = time.monotonic() + FIRST_TURN
            if (line := process.line(due + TURN * (MOST_FAULTS - 1))) is not None:
                self._missed = math.ceil((time.monotonic() - due) / TURN)
                return process, line
            endings.append(process.kill())
        raise self._no_player(endings[0])

    def _take(self, line: bytes) -> list[int] | None:
        action = protocol.read_action(line)
        self._answered += 1
        self._has_played |= action is not None
        return action

    def _no_player(self, ending: Ending) -> ValueError:
        reason = ending.reason or "it wrote no line in its time; each answer must end its line and be flushed"
        log = f". Its standard error ends:\n{ending.log}" if ending.log else ""
        return ValueError(f"the agent exec:{self._command:.200} never answered: {reason}{log}")
