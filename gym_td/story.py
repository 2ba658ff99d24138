"""An episode in words, figures and key events, for the replay page."""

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
        self._level = 0

    def players(self) -> list[Participant]:
        bot = "".join(self.game.opponent_names())
        sides = (ATTACKER, RED), (DEFENDER, BLUE)
        return [Participant(side, color, None if side in self.game.sides else bot) for side, color in sides]

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        state, slots = self.state, self.state.sent.size * (ATTACKER in self.game.sides)
        # Of a built-in player's move, only what took effect is told. A trained one's follows the caller's in the row.
        action = action[: sum(map(self.game.move_width, range(len(self.game.agents) or 1)))]
        yield self._attack(action[:slots] or state.sent.ravel().tolist())
        if moves := action[slots:]:
            yield self._defense(moves, Fail(state.report.defender_fail))
        else:
            yield self._defense([int(state.report.defender_move)], Fail.NONE)

        if any(leaked := state.leaked.tolist()):
            count = "an enemy leaks" if sum(leaked) == 1 else f"{sum(leaked)} enemies leak"
            leak = f"{count} ({self._listed(leaked)})"
            life = f": base life {state.game.base_life}" if self._config.base_LP else ""
            yield Mark(f"{leak}, and the base falls" if state.clock.terminated else leak + life)
        level = int(state.enemies["level"][: state.game.enemy_count].max(initial=0))
        if level > self._level:
            self._level = level
            yield Mark(f"the first enemy of level {level}")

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
        results = zip(roads, self.state.sent.tolist(), self.state.send_fails, strict=True)
        for road, (wanted, sent, fail) in enumerate(results):
            if any(counts := [sent.count(enemy) for enemy in range(nobody)]):
                parts.append(f"send {self._listed(counts)} down road {road}")
            if missing := sent.count(nobody) - wanted.count(nobody):
                why = "there is no such road" if fail == Fail.POSITION else _REFUSALS[fail]
                parts.append(f"{missing} not sent down road {road}: {why}")
                illegal = True
        return Move(_ATTACK, "; ".join(parts) or "wait", illegal)

    def _listed(self, counts: list[int]) -> str:
        return ", ".join(f"{count} {name}" for count, name in zip(counts, self._enemy_names, strict=True) if count)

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
