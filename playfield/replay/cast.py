"""Who played an episode, under which parameters, and how it went for each."""

import math
import reprlib
import zlib
from collections.abc import Mapping
from typing import Any

from playfield._util.params import Params
from playfield.render import as_hex
from playfield.replay.checksum import as_json
from playfield.replay.lookup import spec_of
from playfield.replay.playback import Playback

_LONGEST_VALUE = 160  # characters of a parameter

Series = list[float | None]  # by step


class Cast:
    """Call `note_rewards` after each step, and the other methods after the last."""

    def __init__(self, playback: Playback) -> None:
        self._playback, replay = playback, playback.replay
        self.players = list(playback.story.players())
        callers = [number for number, player in enumerate(self.players) if player.bot is None]
        bots = {number: player.bot for number, player in enumerate(self.players) if player.bot is not None}
        self.by_seat = [*callers, *bots]  # the players' numbers
        given = replay.players * len(callers) if len(replay.players) == 1 else replay.players
        self._who = bots | dict(zip(callers, given, strict=False)) | dict(zip(bots, replay.opponents, strict=False))
        self.names = playback.story.names = [self._name(number) for number in range(len(self.players))]
        self._rewards: dict[int, Series] = {}

    def note_rewards(self) -> None:
        playback = self._playback
        for player, reward in playback.story.rewards(playback.batch.io.rewards[0].tolist()).items():
            put(self._rewards.setdefault(player, []), playback.step, reward)

    def data(self) -> list[dict[str, Any]]:
        return [
            {
                "name": self.names[number],
                "seat": player.name,
                "color": as_hex(player.color),
                "isBot": player.bot is not None,
                "playedBy": self._who.get(number),
                "ending": str(self._playback.outcome(number) or ""),
                "rewards": self._rewards.get(number),
            }
            for number, player in enumerate(self.players)
        ]

    def title(self) -> str:
        """The caller's seats come first."""
        names = list(dict.fromkeys(self._who.get(number, self.names[number]) for number in self.by_seat))
        against = " v ".join(names) if len(names) <= 4 else f"{names[0]} and {len(self.players) - 1} others"
        return f"{against} in {self._playback.game.name}" if self._who else self._playback.game.name

    def facts(self) -> dict[str, str]:
        replay = self._playback.replay
        return {
            "ID": replay.env_id,
            "Seed": "none: the random stream went on" if replay.seed is None else str(replay.seed),
            "Changed parameters": _listed(self._changed()) or "none",
            **({"Options of the reset": _listed(replay.options)} if replay.options else {}),
        }

    def summary(self) -> dict[str, Any]:
        """A row of a folder's index. Games with the same `rules` can be counted together."""
        replay, changed = self._playback.replay, self._changed()
        changed.pop("flat", None)
        return {
            "game": ", ".join(filter(None, [replay.env_id, _listed(changed)])),
            "rules": zlib.crc32(ascii([replay.env_id, changed]).encode()),
            "course": zlib.crc32(replay.checksums.encode()),
            "seed": "" if replay.seed is None else str(replay.seed),
            "steps": len(replay.actions),
            "seats": [self._score(number) for number in self.by_seat],
        }

    def _score(self, number: int) -> dict[str, Any]:
        player, outcome, rewards = self.players[number], self._playback.outcome(number), self._rewards.get(number)
        total = math.nan if rewards is None or None in rewards[1:] else sum(filter(None, rewards))
        return {
            "name": self._who.get(number, player.name),
            "seat": player.name if len(self.players) > 1 else "",
            "isBot": player.bot is not None,
            "result": outcome.result if outcome else "unfinished",
            "ending": outcome.reason if outcome else "",
            "total": total if math.isfinite(total) else None,
        }

    def _name(self, number: int) -> str:
        """Who played, and the seat too where that alone would not tell the players apart."""
        seat, who = self.players[number].name, self._who.get(number)
        alike = sum(each == who for each in self._who.values())
        if who is None or alike == len(self.players):
            return seat
        return who if alike == 1 else f"{who} ({seat})"

    def _changed(self) -> dict[str, Any]:
        replay = self._playback.replay
        of_the_id = as_json(spec_of(replay.api, replay.env_id).kwargs)
        return {
            name: value
            for name, value in self._playback.story.parameters().items()
            if name != "opponents" and (name not in of_the_id or of_the_id[name] != replay.params.get(name))
        }


def put(values: Series, step: int, value: float) -> None:
    """JSON has no infinity. Like a step without a value, it leaves a gap."""
    if len(values) < step:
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
