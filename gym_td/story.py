"""An episode in words, figures and key events, for the replay page."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gym_td.render import enemy_names
from gym_td.spaces import ATTACKER, DEFENDER, move_count
from gym_td.state import Fail, State
from playfield.envs import Outcome
from playfield.render import BLUE, RED, Figures, Mark, Move, Participant, Story

_ATTACK, _DEFENSE = range(2)
_MOST_OPERATIONS = 4  # that are spelt out
_REFUSALS = {
    Fail.MONEY: "not enough money",
    Fail.POSITION: "no such place is free",
    Fail.TOP_LEVEL: "it is at the top level",
    Fail.NO_TOWER: "there is no tower",
    Fail.TOO_SOON: "too soon after the last action",
}


class TowerStory(Story):
    state: State

    def __init__(self, game: Any, state: State) -> None:
        super().__init__(game, state)
        self._config, self._enemy_names = game.config, enemy_names(game.config)
        self._life, self._level = int(state.game.base_life), 0

    def players(self) -> list[Participant]:
        bot = self._config.opponent or self.game.bots[self._config.difficulty]
        sides = (ATTACKER, RED), (DEFENDER, BLUE)
        return [Participant(side, color, None if side in self.game.sides else bot) for side, color in sides]

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        state, slots = self.state, self.state.sent.size * (ATTACKER in self.game.sides)
        # Of a built-in player's move, only what took effect is told. A trained one's follows the caller's in the row.
        action = action[: len(action) - self.game.opponent_columns]
        yield self._attack(action[:slots] or state.sent.ravel().tolist())
        if moves := action[slots:]:
            yield self._defense(moves, Fail(state.report.defender_fail))
        else:
            yield self._defense([int(state.report.defender_move)], Fail.NONE)

        life, level = int(state.game.base_life), int(state.enemies["level"][: state.game.enemy_count].max(initial=0))
        if lost := self._life - life:
            leak = "an enemy leaks" if lost == 1 else f"{lost} enemies leak"
            yield Mark(f"{leak}: base life {life}" if life else f"{leak}, and the base falls")
        if level > self._level:
            yield Mark(f"the first enemy of level {level}")
        self._life, self._level = life, max(level, self._level)

    def rewards(self, paid: Sequence[float]) -> dict[int, float]:
        defender = paid[-1] if DEFENDER in self.game.sides else -paid[0]
        return {_ATTACK: -defender, _DEFENSE: defender}

    def figures(self, info: Mapping[str, Any]) -> Figures:
        game = self.state.game
        return {
            **({"Base life": {_DEFENSE: game.base_life}} if self._config.base_LP else {}),
            "Money": {_ATTACK: game.attacker_money, _DEFENSE: game.defender_money},
            "Enemies and towers": {_ATTACK: game.enemy_count, _DEFENSE: game.tower_count},
        }

    def outcome(self, player: int) -> Outcome:
        fell, reason = bool(self.state.clock.terminated), self.game.outcome(self.state, 0).reason
        return Outcome("win" if fell == (player == _ATTACK) else "loss", reason)

    def _attack(self, wave: list[int]) -> Move:
        parts, nobody, illegal = [], self._config.enemy_types, False
        roads = np.reshape(wave, self.state.sent.shape).tolist()
        for road, (wanted, sent, fail) in enumerate(zip(roads, self.state.sent, self.state.send_fails, strict=True)):
            sent = Counter(sent[sent != nobody].tolist())
            if sent:
                enemies = ", ".join(f"{count} {self._enemy_names[enemy]}" for enemy, count in sorted(sent.items()))
                parts.append(f"send {enemies} down road {road}")
            if missing := len(wanted) - wanted.count(nobody) - sent.total():
                why = "there is no such road" if fail == Fail.POSITION else _REFUSALS[fail]
                parts.append(f"{missing} not sent down road {road}: {why}")
                illegal = True
        return Move(_ATTACK, "; ".join(parts) or "wait", illegal)

    def _defense(self, numbers: list[int], fail: Fail) -> Move:
        moves = np.flatnonzero(numbers).tolist() if len(numbers) > 1 else numbers
        parts = [self._operation(move) for move in moves[:_MOST_OPERATIONS] if move != move_count(self._config)]
        if len(moves) > _MOST_OPERATIONS:
            parts.append(f"and {len(moves) - _MOST_OPERATIONS:,} more")
        words = "; ".join(parts) or "wait"
        if fail == Fail.NONE:
            return Move(_DEFENSE, words)
        if len(moves) > 1:
            words += f". {np.count_nonzero(self.state.done)} took effect; the first failure"
        return Move(_DEFENSE, f"{words}: {_REFUSALS[fail]}", illegal=True)

    def _operation(self, move: int) -> str:
        size, kinds = self._config.map_size, self._config.tower_kind
        operation, (row, col) = move // size**2, divmod(move % size**2, size)
        verbs = [*(f"build {kind} tower" for kind in kinds), "upgrade the tower", "sell the tower"]
        return f"{verbs[operation]} at ({row}, {col})"
