"""Gather what a game's `Story` and its players say about an episode, as the plain data that the page shows."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from playfield._engine.notes import Note
from playfield.render import Mark, Move, Participant, as_hex
from playfield.render.story import SERIES_COLORS
from playfield.replay.cast import Cast, Series, put
from playfield.replay.playback import Playback

_FALL_STEPS = 5  # the most that one fall of an estimate takes
_FALLS = ("fallen most", "fallen", "fallen")  # The greatest is often just the end, so two more are marked.
_LESSER_FALL = 1 / 3  # of the greatest, at least


class Narration:
    """Call `note` at the start and after each step, and then `data`."""

    def __init__(self, playback: Playback) -> None:
        self._playback, self._story = playback, playback.story
        self.cast = Cast(playback)
        self.marks: list[tuple[int, Mark]] = []
        self._moves: list[list[Move]] = [[]]
        self._lines: dict[str, dict[Any, Series]] = {}  # by chart
        self._notes: dict[int, dict[int, Note]] = {}  # by the step before the move, and by player
        self._weighed: dict[int, dict[int, Any]] = {}  # by the step of the move, and by player
        players = dict(enumerate(self.cast.by_seat))
        players |= zip(playback.game.parts_of(0), self.cast.by_seat, strict=False)  # if one seat plays several sides
        for step, seat, *note in playback.replay.notes:
            if seat in players:
                self._notes.setdefault(step, {})[players[seat]] = Note(*note)

    def note(self) -> None:
        batch, step = self._playback.batch, self._playback.step
        info = batch.infos.single()
        if step:
            told = list(self._story.tell(batch.actions.rows[0].tolist(), info))
            self.marks += [(step, each) for each in told if isinstance(each, Mark)]
            self._moves.append([each for each in told if isinstance(each, Move)])
            self.cast.note_rewards()
        for title, figure in self._story.figures(info).items():
            lines = self._lines.setdefault(title, {})
            for key, value in figure.items() if isinstance(figure, Mapping) else [("", figure)]:
                put(lines.setdefault(key, []), step, value)
        for player, note in self._notes.get(step, {}).items():
            options = [(*self._described(player, move), share) for move, share in note.options]
            self._weighed.setdefault(step + 1, {})[player] = {"text": note.text, "options": options}

    def data(self) -> dict[str, Any]:
        charts: list[dict[str, Any]]
        charts = [{"title": title, "lines": self._chart(lines)} for title, lines in self._lines.items()]
        if estimates := self._estimates():
            spans = []
            for player, values in estimates.items():
                for (start, end), fallen in zip(_falls(values), _FALLS, strict=False):
                    change = f"from {values[start]:.3g} at step {start} to {values[end]:.3g}"
                    words = f"{self.cast.names[player]}'s estimate has {fallen}: {change}"
                    self.marks.append((end, Mark(words, "estimates", (player,))))
                    spans.append((start, end, as_hex(self.cast.players[player].color)))
            self.marks.sort(key=lambda each: each[0])
            charts.insert(0, {"title": "Own estimate", "lines": self._chart(estimates), "spans": spans})
        return {"players": self.cast.data(), "moves": self._moves, "notes": self._weighed, "charts": charts}

    def _described(self, player: int, move: str | list[Any]) -> tuple[str, Any]:
        """No checksum covers a note, so its move may be none of this game."""
        try:
            described = Move(player, move) if isinstance(move, str) else self._story.describe(player, move)
        except (ValueError, TypeError, LookupError, OverflowError):
            described = Move(player, f"{move!s:.60}, which is no move of this game")
        return described.words, described.places

    def _estimates(self) -> dict[int, Series]:
        """An estimate holds until the player's next."""
        found: dict[int, Series] = {}
        for step in range(self._playback.length):
            for player, note in self._notes.get(step, {}).items():
                if note.value is not None:
                    values = found.setdefault(player, [])
                    values += values[-1:] * (step - len(values))
                    put(values, step, note.value)
        return found

    def _chart(self, lines: Mapping[Any, Series]) -> list[dict[str, Any]]:
        colors, chart = itertools.cycle(SERIES_COLORS), []
        for key, values in lines.items():
            if isinstance(key, str):
                key = Participant(key, next(colors))
            elif not isinstance(key, Participant):
                key = Participant(self.cast.names[key], self.cast.players[key].color)
            chart.append({"name": key.name, "color": as_hex(key.color), "values": values})
        return chart


def _falls(values: Series) -> Iterator[tuple[int, int]]:
    """The first and last step of each, the greatest first. None is longer than it needs to be, or touches another."""
    known, least = np.array(values, float), 0.0
    while gaps := range(1, min(_FALL_STEPS + 1, len(known))):
        drops = {gap: np.nan_to_num(known[:-gap] - known[gap:]) for gap in gaps}
        gap = gaps[int(np.argmax([each.max() for each in drops.values()]))]
        start = int(drops[gap].argmax())
        if drops[gap][start] <= least:
            return
        yield start, start + gap
        least = least or drops[gap][start] * _LESSER_FALL
        known[max(start - _FALL_STEPS, 0) : start + gap + _FALL_STEPS] = np.nan
