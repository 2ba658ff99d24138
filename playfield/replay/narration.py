"""Gather what a game's `Story` says about an episode, as the plain data that the page shows."""

import itertools
import math
import reprlib
from collections.abc import Mapping
from typing import Any

from playfield._util.params import Params
from playfield.render import Mark, as_hex
from playfield.render.story import SERIES_COLORS
from playfield.replay.checksum import as_json
from playfield.replay.lookup import spec_of
from playfield.replay.playback import Playback

_LONGEST_VALUE = 160  # characters of a parameter


class Narration:
    """Call `note` at the start, and after each step."""

    def __init__(self, playback: Playback) -> None:
        self._playback, self._story = playback, playback.story
        self.players = list(playback.story.players())
        self.marks: dict[int, str] = {}
        self._moves: list[list[tuple[int, str, bool]]] = [[]]
        self._rewards: dict[int, list[float | None]] = {}
        self._lines: dict[str, dict[Any, list[float | None]]] = {}  # by chart

    def note(self) -> None:
        batch, step = self._playback.batch, self._playback.step
        info = batch.infos.single()
        if step:
            told = list(self._story.tell(batch.actions.rows[0].tolist(), info))
            if marks := [each.words for each in told if isinstance(each, Mark)]:
                self.marks[step] = "; ".join(marks)
            moves = (each for each in told if not isinstance(each, Mark))
            self._moves.append([(int(move.player), move.words, bool(move.illegal)) for move in moves])
            for player, reward in self._story.rewards(batch.io.rewards[0].tolist()).items():
                _put(self._rewards.setdefault(player, []), step, reward)
        for title, figure in self._story.figures(info).items():
            for key, value in (figure if isinstance(figure, Mapping) else {"": figure}).items():
                _put(self._lines.setdefault(title, {}).setdefault(key, []), step, value)

    def data(self) -> dict[str, Any]:
        """Call this at the last step."""
        seats = zip(self.players, self._played_by(), strict=True)
        players = [
            {
                "name": player.name,
                "color": as_hex(player.color),
                "isBot": player.bot is not None,
                "playedBy": played_by,
                "ending": self._playback.ending(number),
                "rewards": self._rewards.get(number),
            }
            for number, (player, played_by) in enumerate(seats)
        ]
        charts = [{"title": title, "lines": self._chart(lines)} for title, lines in self._lines.items()]
        return {"facts": self._facts(), "players": players, "moves": self._moves, "charts": charts}

    def _played_by(self) -> list[str]:
        """A single recorded name stands for all of the caller's seats."""
        given = self._playback.replay.players
        names = itertools.chain(given, itertools.repeat(given[0] if len(given) == 1 else "not recorded"))
        return [next(names) if player.bot is None else f"{player.bot}, in the environment" for player in self.players]

    def _chart(self, lines: dict[Any, list[float | None]]) -> list[dict[str, Any]]:
        colors = itertools.cycle(SERIES_COLORS)
        keys = [(key, next(colors)) if isinstance(key, str) else self.players[key][:2] for key in lines]
        pairs = zip(keys, lines.values(), strict=True)
        return [{"name": name, "color": as_hex(color), "values": values} for (name, color), values in pairs]

    def _facts(self) -> list[tuple[str, str]]:
        replay = self._playback.replay
        of_the_id = as_json(spec_of(replay.api, replay.env_id).kwargs)
        changed = {
            name: value
            for name, value in self._story.parameters().items()
            if name not in of_the_id or of_the_id[name] != replay.params.get(name)
        }
        return [
            ("ID", replay.env_id),
            ("Seed", "none: the random stream went on" if replay.seed is None else str(replay.seed)),
            ("Changed parameters", _listed(changed) or "none"),
            *([("Options of the reset", _listed(replay.options))] if replay.options else []),
        ]


def _put(values: list[float | None], step: int, value: float) -> None:
    """JSON has no infinity. Like a step without a value, it leaves a gap."""
    values += [None] * (step - len(values))
    values.append(float(value) if math.isfinite(value) else None)


def _listed(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={_shown(value)}" for name, value in values.items())


def _shown(value: Any) -> str:
    if isinstance(value, Params):
        return f"({_listed(value.changed())})"
    shortener = reprlib.Repr()
    shortener.maxstring, shortener.maxlist, shortener.maxtuple = 60, 16, 16
    text = shortener.repr(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
