"""Watch a replay in a window."""

import contextlib

from playfield.render.interactive import InteractiveWindow, Key, Seek
from playfield.replay.format import ReplayData
from playfield.replay.playback import Playback

_JUMPS = {"left": -1, "right": 1, "down": -25, "up": 25, "home": -(2**62), "end": 2**62}


def watch(replay: ReplayData) -> None:
    with (
        Playback(replay) as playback,
        contextlib.closing(InteractiveWindow(playback.game.name, playback.fps, ("left", "right"))) as window,
    ):
        players = playback.game.fogged_players
        player: int | None = None
        shown = None
        while window.is_open:
            target = playback.step + window.steps_due()
            for event in window.events():
                if isinstance(event, Seek):
                    target = round(event.share * playback.length)
                elif isinstance(event, Key) and event.down:
                    if event.name in _JUMPS:
                        window.paused, target = True, min(max(target + _JUMPS[event.name], 0), playback.length)
                    elif event.name == "space":
                        window.paused = not window.paused
                    elif event.name == "v" and players:
                        player = 0 if player is None else player + 1 if player + 1 < len(players) else None
            playback.seek(target)
            if shown != (playback.step, player):
                shown, picture = (playback.step, player), playback.picture(player)
            lines = [
                "Space: pause     Left, Right: one step     Down, Up: 25 steps     Home, End, or drag the bar: seek"
            ]
            if players:
                lines.append(f"V: the next player's view (now: {'everything' if player is None else players[player]})")
            window.show(picture, playback.caption(player), lines, progress=playback.step / max(playback.length, 1))
