"""Find a game's addresses: play it in a window, say what a number does, and save rules and a start state."""

import argparse
import contextlib
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from playfield.cli import check_writable, exit_status, replacing, unused, user_path
from playfield.render import Click, InteractiveWindow, Key
from pyboyenv import STAR_CATCH, render
from pyboyenv.controls import Joypad
from pyboyenv.envs import GameBoyEnv
from pyboyenv.rule_file import append_rule
from pyboyenv.rules import DONE, parse_rule
from pyboyenv.saving_internals import save
from pyboyenv.search import Search
from pyboyenv.snapshots import Saved, pack

_HELP = [
    "U: it went up     D: it went down     C: it changed     S: it is the same     digits, then Space: it is this now",
    "B: take the last answer back     N: look for another number     Tab or a click: choose a candidate",
    "R: reward each point that it gains     L: punish each drop     E: end the episode at the typed or present value",
    "K: keep this moment as a start state",
]


class Finder:
    """Each command returns what to tell the person, or raises ValueError or OSError to the same end."""

    def __init__(self, env: GameBoyEnv, folder: Path) -> None:
        self.env, self.folder = env, folder
        self.state = env.batch.state()
        self.joypad, self.search = Joypad(env.game, self.state), Search(env)
        self.typed, self.chosen = "", 0
        self.message = "Play until the number that you are after changes, pause with P, and say what it did."
        self.saved: dict[str, str] = {}  # the parameters of `make` that name what was saved
        answers = {"u": "increase", "d": "decrease", "c": "changed", "s": "same"}
        self._commands: dict[str, Callable[[], str]] = {
            **{key: partial(self._narrow, what) for key, what in answers.items()},
            "space": self._equals_typed,
            "b": self._undo,
            "n": self._restart,
            "r": partial(self._save_rule, "increase", 1, scaled=True),
            "l": partial(self._save_rule, "decrease", -1),
            "e": self._save_ending,
            "k": self._save_start,
        }

    def run(self, window: InteractiveWindow) -> None:
        while window.is_open:
            shown = tuple(self.search.candidates(render.ROWS))
            panel = render.candidates(shown, len(self.search), self.chosen, self.typed)
            window.show(np.hstack([render.picture(self.state), panel]), self.message, self.joypad.help() + _HELP)
            for event in window.events():
                if isinstance(event, Key):
                    (self._press if event.down else self.joypad.release)(event.name)
                elif isinstance(event, Click) and event.x > render.WIDTH:
                    row = render.row_at(event.y)
                    self.chosen = row if 0 <= row < min(len(self.search), render.ROWS) else self.chosen
            for _ in range(window.steps_due()):
                self.env.step(self.joypad.action())

    def _press(self, key: str) -> None:
        self.joypad.press(key)
        if key in tuple("0123456789"):
            self.typed = (self.typed + key)[:8]
        elif key == "backspace":
            self.typed = self.typed[:-1]
        elif key == "tab":
            self.chosen = (self.chosen + 1) % min(len(self.search), render.ROWS)
        elif key in self._commands:
            try:
                self.message = self._commands[key]()
            except (ValueError, OSError) as error:
                self.message = f"Not done: {error}"
            self.typed = ""

    def _narrow(self, what: str) -> str:
        left = self.search.narrow(what)
        self.chosen = 0
        return f"After {what!r}: {left:,} left."

    def _equals_typed(self) -> str:
        if not self.typed:
            raise ValueError("type the number first")
        return self._narrow(f"equals {self.typed}")

    def _undo(self) -> str:
        self.search.undo()
        self.chosen = 0
        return "Took the last answer back."

    def _restart(self) -> str:
        self.search, self.chosen = Search(self.env), 0
        return "A new search."

    def _save_ending(self) -> str:
        return self._save_rule(f"equals {self.typed or self.search.candidates()[self.chosen].now}", DONE)

    def _save_rule(self, type: str, value: float | str, **more: bool) -> str:
        rule = parse_rule({"type": type, "value": value, **self.search.candidates()[self.chosen].where, **more})
        append_rule(path := self.folder / "rules.toml", rule)
        self.saved["rules"] = str(path)
        return f"Saved the rule {rule.name!r} in {path.name}."

    def _save_start(self) -> str:
        (path,) = unused(self.folder / "start.state")
        console = self.state.console
        with replacing(path) as draft:
            draft.write_bytes(pack(console.rom, Saved(save(console, buttons_up=True))))
        self.saved["initial_state"] = str(path)
        return f"Saved {path.name}."


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m pyboyenv.finder", description=__doc__)
    parser.add_argument("game", nargs="?", default=str(STAR_CATCH), metavar="ROM", help="default: Star Catch")
    parser.add_argument("--out", required=True, type=user_path, metavar="FOLDER", help="for rules.toml and start.state")
    parser.add_argument("--state", metavar="FILE", help="begin at this state, not at power-on")
    arguments = parser.parse_args(argv)
    return exit_status(parser.prog, lambda: _run(arguments))


def _run(arguments: argparse.Namespace) -> None:
    finder = Finder(GameBoyEnv(game=arguments.game, initial_state=arguments.state), arguments.out)
    with contextlib.closing(InteractiveWindow("Address finder", 60)) as window, contextlib.suppress(KeyboardInterrupt):
        arguments.out.mkdir(parents=True, exist_ok=True)
        check_writable(arguments.out / "rules.toml")
        finder.run(window)
    params = {"game": arguments.game, "initial_state": arguments.state, **finder.saved}
    listed = ", ".join(f"{name}={value!r}" for name, value in params.items() if value)
    print(f"gymnasium.make('pyboyenv:Pyboy-v0', {listed})" if finder.saved else "Nothing was saved.")


if __name__ == "__main__":
    sys.exit(main())
