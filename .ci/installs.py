"""Install Playfield in each way that the README offers, into fresh environments, and play outside the checkout.

python .ci/installs.py [NAME ...]     NAME: a game's folder, "root", "wheels", "git", "old-gym" or "lowest"

It needs uv. "lowest" borrows PyTorch and Stable-Baselines3 from this environment, which needs the `train` extra.
"""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GAMES = sorted(path.parent.name for path in ROOT.glob("*/tools.py"))

CLASSIC = """
import re, {imports}
from playfield._engine.registry import IDS, import_games
def episode_length(env_id, **params):
    env = gym.make(env_id, **params)
    env.reset()
    steps, done = 0, False
    while not done:
        observation, _, *ends, _ = env.step(env.action_space.sample())
        steps, done = steps + 1, any(ends)
    assert len(ends) == (2 if gym.__version__ >= "0.26" else 1), env_id
    assert observation in env.observation_space, env_id
    return steps
assert episode_length("TD-def-small-v0") > 30
import_games()
for env_id in IDS:
    size = {{"map_size": 9}} if re.fullmatch("TD-[a-z2]+-v0", env_id) else {{}}
    assert episode_length(env_id, max_steps=40, **size) > 1, env_id
assert len(gym.make("TD-def-small-v0", four_value=True).reset()) == 45
"""

WITH_PYTORCH = ("torch", "stable-baselines3", "sb3-contrib", "ray")  # Another PyTorch is a download of gigabytes.
COMMANDS = """
import shlex, gym, minari
from playfield.cli import main
for command in (
    "demo gym-generals-v0 --set max_steps=6 --render none --record game.replay",
    *(f"replay game.replay --export game.{kind}" for kind in ("gif", "mp4", "html")),
    "tournament GeneralsCompetition-v0 --agent random --agent 'exec:yes 1 0 0 0 0' --set max_steps=3 --episodes 2",
    "collect DiskRaising-v0 --agent reference --episodes 2 --dataset toys/disk-v0",
    "train DiskRaising-v0 --clone toys/disk-v0 --steps 64 --learner n_envs=2 --learner n_steps=16 --out run",
    "eval DiskRaising-v0 --agent run --episodes 3",
):
    assert not main(shlex.split(command)), command
minari.load_dataset("toys/disk-v0").recover_environment().reset()
gym.make("DiskRaising-v0").reset()
"""


class Environment:
    """A new virtual environment with these arguments of `pip install` in it."""

    compiles = False  # Each new place would compile every game again, so most play as plain Python.

    def __init__(self, folder: Path, *arguments: object, with_uv: bool = False) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        subprocess.run([sys.executable, "-m", "venv", self.folder / "venv", *["--without-pip"] * with_uv], check=True)
        if with_uv:
            self.uv("install", *arguments)
        elif arguments:
            self.run("pip", "install", "--no-compile", *arguments)

    def run(self, program: str, *arguments: object) -> str:
        command = [str(self.folder / "venv" / "bin" / program), *map(str, arguments)]
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        variables["NUMBA_DISABLE_JIT"] = "0" if self.compiles else "1"
        variables["MINARI_DATASETS_PATH"] = str(self.folder / "datasets")
        result = subprocess.run(command, cwd=self.folder, env=variables, capture_output=True, text=True)
        if result.returncode:
            sys.exit(f"{command} failed:\n{result.stdout}{result.stderr}")
        return result.stdout

    def uv(self, command: str, *arguments: object) -> str:
        words = ["uv", "pip", command, "--python", str(self.folder / "venv"), *map(str, arguments)]
        return subprocess.check_output(words, text=True)

    def play(self, packages: list[str]) -> None:
        """Just these games are there, and each plays an episode."""
        listed = [line.split() for line in self.run("playfield", "demo", "--list").splitlines()]
        last_ids = {package: env_id for env_id, package in listed}
        assert sorted(last_ids) == packages, last_ids
        for env_id in last_ids.values():
            assert "outcome" in self.run("playfield", "demo", env_id, "--set", "max_steps=40", "--render", "none")

    def play_classic(self) -> None:
        for imports in ("gym, gym_td", "gym_TD, gym"):
            self.run("python", "-c", CLASSIC.format(imports=imports))


def own_needs(folder: str) -> set[str]:
    settings = tomllib.loads((ROOT / folder / "pyproject.toml").read_text("utf-8"))
    needs = settings["tool"].get("playfield", settings["project"])["dependencies"]
    return {need.split(">")[0].split("=")[0].lower() for need in needs}


def alone(game: str, folder: Path) -> None:
    """With uv, which is several times as quick. `old_gym` installs each game with pip."""
    environment = Environment(folder, "-q", ROOT / game, with_uv=True)
    environment.compiles = game in ("gym_toys", "eco_civ")  # The recorded games compile the others.
    environment.play([game])
    installed = {each["name"].lower() for each in json.loads(environment.uv("list", "-q", "--format=json"))}
    foreign = {"gym", "torch"}.union(*map(own_needs, GAMES)) - own_needs(game) - own_needs("playfield")
    assert not installed & foreign, installed & foreign


def root(folder: Path) -> None:
    """`setup.py install` runs `pip install` on its folder, so this tries both."""
    environment = Environment(folder)
    environment.run("python", ROOT / "setup.py", "install")
    environment.play(GAMES)
    environment.play_classic()


def wheels(folder: Path) -> None:
    for project in (ROOT, ROOT / "playfield", ROOT / "gym_td"):
        subprocess.run([sys.executable, "-m", "build", "-o", folder / "dist", project], check=True, capture_output=True)
    Environment(folder, *folder.glob("dist/playfield-[0-9]*.whl")).play(GAMES)
    Environment(folder, "--find-links", folder / "dist", *folder.glob("dist/gym_td-*.whl")).play(["gym_td"])


def git(folder: Path) -> None:
    """`lowest` installs the whole from a git URL."""
    Environment(folder, f"git+{ROOT.as_uri()}#subdirectory=gym_td").play(["gym_td"])


def old_gym(folder: Path) -> None:
    Environment(folder, *(ROOT / game for game in GAMES), "gym==0.26.2").play_classic()


def lowest(folder: Path) -> None:
    """The oldest release that we admit of each direct dependency, and a command that uses it."""
    projects = [tomllib.loads(path.read_text("utf-8"))["project"] for path in ROOT.glob("*/pyproject.toml")]
    extras = [needs for project in projects for needs in project.get("optional-dependencies", {}).values()]
    wanted = [need for needs in extras for need in needs if not need.startswith(WITH_PYTORCH)]
    environment = Environment(folder, "--no-deps", f"git+{ROOT.as_uri()}")
    environment.uv(
        "install", "-q", "--resolution", "lowest-direct", "--upgrade", "-r", ROOT / "requirements.txt", *wanted
    )
    (packages,) = environment.folder.glob("venv/lib/*/site-packages")
    (packages / "outer.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    environment.play(GAMES)
    environment.run("python", "-c", COMMANDS)
    environment.compiles = True  # Of all games, the Game Boy uses the most of Numba's private parts.
    environment.run("playfield", "demo", "Pyboy-v0", "--set", "max_steps=40", "--render", "none")


CHECKS: dict[str, Callable[[Path], None]] = {game: partial(alone, game) for game in GAMES}
CHECKS |= {"root": root, "wheels": wheels, "git": git, "old-gym": old_gym, "lowest": lowest}

if __name__ == "__main__":
    for name in sys.argv[1:] or CHECKS:
        with tempfile.TemporaryDirectory() as temporary:
            CHECKS[name](Path(temporary))
        print(f"{name}: installs and plays", flush=True)
