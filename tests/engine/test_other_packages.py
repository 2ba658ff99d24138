"""The manual's game as somebody else's package, built and installed beside ours, with two careless neighbours."""

import json
import os
import re

import pytest
from desktop import running
from learning import TINY, needs
from support import PLAYFIELD, ROOT, environment, run_python

from playfield.replay import Replay

PAGE = (ROOT / "docs/new-game.md").read_text("utf-8")
GAME, TOOLS = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
(PROJECT,) = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
FILES = {
    "pyproject.toml": PROJECT.replace('catch = "catch"', 'catch = "lab.catch"\nbroken = "lab.broken"'),
    "lab/__init__.py": "",
    "lab/catch/__init__.py": GAME.replace('"catch:', '"lab.catch:'),
    "lab/catch/tools.py": TOOLS + 'DEMOS += [Demo("--seed", "100% clashing", "Catch-v0")]',
    "lab/broken.py": "raise RuntimeError('no licence file')",
}
WARNINGS = [
    "warning: Playfield skips lab.broken, which cannot be imported (RuntimeError: no licence file)",
    "warning: Playfield skips the demo flag --seed of Catch-v0 (argument --seed: conflicting option string: --seed)",
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    for name, text in FILES.items():
        (folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "source" / name).write_text(text, "utf-8")
    offline = "--no-deps", "--no-index", "--no-build-isolation"
    built = run_python("-m", "pip", "install", *offline, "--target", folder / "site", folder / "source")
    assert built.returncode == 0, built.stderr
    return f"{environment()['PYTHONPATH']}{os.pathsep}{folder / 'site'}"


@pytest.fixture
def playfield(site, tmp_path):
    def run(*arguments):
        done = run_python(*PLAYFIELD, *arguments, cwd=tmp_path, PYTHONPATH=site)
        assert done.returncode == 0, done.stderr
        assert [line for line in done.stderr.splitlines() if "skips" in line] == WARNINGS
        return done.stdout

    return run


@pytest.mark.slow
def test_it_gets_demo_replay_and_bench(playfield, tmp_path):
    assert re.fullmatch(r"[\d.]+\n", playfield("--version"))
    assert "a ball fell" in playfield("demo", "--catch", "--seed", 0, "--render", "none", "--record", "game.replay")
    playfield("replay", "game.replay", "--export", "game.html")
    assert "Catch-v0" in (tmp_path / "game.html").read_text("utf-8")
    assert playfield("bench", "Catch", "--rounds", 1, "--seconds", 0.01).count("Catch-v0") == 2


@pytest.mark.slow
@needs("torch")
def test_it_gets_train_and_eval(playfield):
    playfield("train", "Catch-v0", "--out", "run", "--steps", 32, *TINY)
    report = playfield("eval", "Catch-v0", "--agent", "run/seed0", "--episodes", 3, "--json")
    assert "run/seed0" in json.dumps(json.loads(report))


@pytest.mark.slow
def test_it_gets_play(site, tmp_path):
    with running(*PLAYFIELD, "play", "Catch-v0", "--record", tmp_path / "game", PYTHONPATH=site) as program:
        program.keys("Left", "Right", "space")
        program.quit()
    assert Replay.load(tmp_path / "game").actions == [[0], [2], [1]]


def check(folder, game):
    (folder / "catch.py").write_text(game, "utf-8")
    code = "from playfield.testing import check_game; print(*check_game('catch:Catch-v0'))"
    return run_python("-c", code, cwd=folder)


@pytest.mark.slow
def test_check_game_passes_the_manuals_game(tmp_path):
    done = check(tmp_path, GAME)
    assert done.returncode == 0 and "the_native_batch_equals_sync" in done.stdout.split(), done.stderr


@pytest.mark.slow
def test_check_game_names_each_broken_promise(tmp_path):
    outside = GAME.replace("board.paddle / last\n", "board.paddle\n")
    failed = check(tmp_path, outside.replace("row < side - 1 and", "row and")).stderr
    assert "- observations lie in their space: AssertionError" in failed
    assert "- a seed fixes everything" not in failed
