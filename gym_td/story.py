"""An episode in words, figures and key events, for the replay page."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gym_td import render, words
from gym_td.render import Contents
from gym_td.spaces import ATTACKER, DEFENDER, move_count
from gym_td.state import Fail, State
from playfield.envs import Outcome
from playfield.render import BLUE, GREY, RED, Canvas, Figures, Grid, Mark, Move, Participant, Story

_ATTACK, _DEFENSE = range(2)
_ENEMIES, _TOWERS = Participant("enemies", RED), Participant("towers", BLUE)
_MOST_OPERATIONS = 4  # that are spelt out


class TowerStory(Story):
    state: State
    cell_size = 64

    def __init__(self, game: Any, state: State) -> None:
        super().__init__(game, state)
        self._config, self._enemy_names = game.config, words.enemy_names(game.config)
        self._level = 0
        self._entrances = state.track[["row", "col"]][state.starts[: state.game.road_count]].tolist()

    def players(self) -> list[Participant]:
        bot = "".join(self.game.opponent_names())
        sides = (ATTACKER, RED), (DEFENDER, BLUE)
        return [Participant(side, color, None if side in self.game.sides else bot) for side, color in sides]

    def parameters(self) -> dict[str, Any]:
        return {name: value for name, value in super().parameters().items() if name not in ("difficulty", "opponent")}

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        state, slots = self.state, self.state.sent.size * (ATTACKER in self.game.sides)
        # Of a built-in player's move, only what took effect is told. A trained one's follows the caller's in the row.
        action = action[: sum(map(self.game.move_width, range(len(self.game.agents) or 1)))]
        sent = state.sent.tolist()
        yield self._attack(np.reshape(action[:slots], state.sent.shape).tolist() if slots else sent, sent)
        if moves := action[slots:]:
            yield self._defense(moves, Fail(state.report.defender_fail))
        else:
            yield self._defense([int(state.report.defender_move)], Fail.NONE)

        if leak := words.leak(self._config, state):
            yield Mark(leak, "leaks")
        level = int(state.enemies["level"][: state.game.enemy_count].max(initial=0))
        if level > self._level:
            self._level = level
            yield Mark(f"the first enemy of level {level}", "levels")

    def describe(self, player: int, move: list[Any]) -> Move:
        if player == _DEFENSE:
            return self._defense(move, Fail.NONE)
        slots = self.state.sent.size
        wave = np.reshape(move[:slots], self.state.sent.shape).tolist()
        parts = [self._attack(wave, wave), *([self._defense(move[slots:], Fail.NONE)] if move[slots:] else [])]
        return Move(
            player, "; ".join(part.words for part in parts), places=[at for part in parts for at in part.places]
        )

    def rewards(self, paid: Sequence[float]) -> dict[int, float]:
        defender = paid[-1] if DEFENDER in self.game.sides else -paid[0]
        return {_ATTACK: -defender, _DEFENSE: defender}

    def figures(self, info: Mapping[str, Any]) -> Figures:
        game = self.state.game
        return {
            **({"Base life": game.base_life} if self._config.base_LP else {}),
            "Money": {_ATTACK: game.attacker_money, _DEFENSE: game.defender_money},
            "On the board": {_ENEMIES: game.enemy_count, _TOWERS: game.tower_count},
        }

    def outcome(self, player: int) -> Outcome:
        fell, reason = bool(self.state.clock.terminated), self.game.outcome(self.state, 0).reason
        return Outcome("win" if fell == (player == _ATTACK) else "loss", reason)

    def grid(self, player: int | None) -> Grid:
        """A look is a ground, or a ground and its contents."""
        looks = render.grounds(self.state).astype(object)
        for place, here in render.contents(self.state, self._config).items():
            looks[place] = looks[place], here
        return Grid(looks)

    def draw_cell(self, canvas: Canvas, look: int | tuple[int, Contents]) -> None:
        ground, here = look if isinstance(look, tuple) else (look, Contents())
        canvas.rect(0, 0, self.cell_size, self.cell_size, [*render.GROUNDS.values()][ground])
        canvas.rect(0, 0, self.cell_size, self.cell_size, GREY, outline=0.3)
        render.draw_contents(canvas, 0, 0, self.cell_size, self._config, here)

    def legend(self) -> dict[str, Hashable]:
        looks: dict[str, Hashable] = {words: ground for ground, words in enumerate(render.GROUNDS)}
        looks["base"] = render.HOME, Contents(1)
        for tower, kind in enumerate(self._config.tower_kind):
            looks.setdefault(f"{kind} tower", (render.FREE, Contents(tower=(tower, 0))))
        for enemy, name in enumerate(self._enemy_names):
            looks[name] = render.ROAD, Contents(crowds=((enemy, 1, (1, 1, 1)),))
        crowd = Contents(crowds=((0, 3, (1, 0.6, 0.3)),))
        return looks | {"3 enemies: their highest, mean and lowest life": (render.ROAD, crowd)}

    def _attack(self, wave: list[list[int]], summoned: list[list[int]]) -> Move:
        """Both have a row for each road."""
        parts, nobody, illegal, cells = [], self._config.enemy_types, False, []
        for road, (wanted, sent) in enumerate(zip(wave, summoned, strict=True)):
            if sent.count(nobody) < len(sent):
                parts.append(words.sending(self._config, road, sorted(sent)))
                cells.append(self._entrances[road])
            if missing := sent.count(nobody) - wanted.count(nobody):
                why = words.WAVE_REFUSALS[self.state.send_fails[road]]
                parts.append(f"{missing} not sent down road {road}: {why}")
                illegal = True
        return Move(_ATTACK, "; ".join(parts) or "wait", illegal, [(cell,) for cell in cells])

    def _defense(self, numbers: list[int], fail: Fail) -> Move:
        moves = np.flatnonzero(numbers).tolist() if len(numbers) > 1 else numbers
        idle = move_count(self._config)
        shown = [words.operation(self._config, move) for move in moves[:_MOST_OPERATIONS] if move != idle]
        parts, cells = [part for part, _ in shown], [(cell,) for _, cell in shown]
        if len(moves) > _MOST_OPERATIONS:
            parts.append(f"and {len(moves) - _MOST_OPERATIONS:,} more")
        told = "; ".join(parts) or "wait"
        if fail == Fail.NONE:
            return Move(_DEFENSE, told, False, cells)
        if len(moves) > 1:
            told += f". {np.count_nonzero(self.state.done)} took effect; the first failure"
        return Move(_DEFENSE, f"{told}: {words.REFUSALS[fail]}", True, cells)
