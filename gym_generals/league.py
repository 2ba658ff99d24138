"""Train the three champions: `python -m gym_generals.league`. The same command goes on after an interruption."""

import argparse
import sys
from pathlib import Path
from typing import Any, NamedTuple

from gym_generals.bots import CHAMPION_FILE, COMPETITION_CHAMPION_FILE, SITE_CHAMPION_FILE, TACTICS_MODEL
from gym_generals.bots.candidates import TACTIC
from playfield import learn
from playfield.cli import exit_status
from playfield.plugin import number

_DUEL, _SITE, _COMPETITION = "gym-generals-v0", "GeneralsIO-v0", "GeneralsCompetition-v0"
_SHARPER = 3  # A champion's logits are multiplied by this. It then wins more, and still draws its way out of a loop.

_SHARED = {"model": TACTICS_MODEL, "self_play": True, "free_losses": 0}
_LARGE = _SHARED | {"n_envs": 256, "n_steps": 32, "batch_size": 1024, "gamma": 0.996, "gae_lambda": 0.94}
_LARGE |= {"learning_rate": 0.002, "final_rate": 0.6, "ent_coef": 0.003, "barrier_coef": 0.0007, "final_entropy": 0.7}
_LARGE |= {"shaping": 0.25, "shaping_until": 2, "pool_share": 0}
_LARGE |= {"opponents": ("hunter", "raider", "builder"), "opponent_share": 0.5}
_GROWING = _LARGE | {"learning_rate": 0.003, "ent_coef": 0.01, "shaping": 0.6, "shaping_until": None}
_GROWING |= {"opponents": "hunter", "opponent_share": 0.35}
_LAST = _LARGE | {"learning_rate": 0.0015, "final_rate": 0, "ent_coef": 0.002, "barrier_coef": 0.0003}
_LAST |= {"final_entropy": 0.1, "shaping": 0.15, "shaping_until": 0.9}
_POOL = {"pool_share": 0.2, "pool_size": 3, "pool_every": 100, "opponent_share": 0.55}
_CITIES = _LARGE | {"shaping": 0.15, "opponents": ("hunter", "raider"), "opponent_share": 0.8}
_HUNTER = _LAST | {"self_play": False, "opponents": ()}  # The game itself seats Hunter, which is quicker.

# Hints, which are added to the features' direct weights before a stage. Training is free to undo them.
_BUILD = {"is_build": 16}
_GUARD = {"is_build": 24, "safety": [[4, 8], [0, 6]], "beats_prey": 3}


class Stage(NamedTuple):
    name: str
    after: str | None  # the stage whose weights it begins from
    seconds: int  # of CPU time
    env_id: str
    params: dict[str, Any]
    settings: dict[str, Any]
    hints: dict[str, Any]


_LARGE_DUEL = {"npc": "hunter", "tie_break": "random", "grid_factory": {"grid_dims": (20, 20)}}
STAGES = (
    Stage("small", None, 60, _DUEL, {}, _SHARED | {"final_rate": 0.2, "final_entropy": 0.2}, {}),
    Stage("growth", "small", 540, _COMPETITION, {}, _GROWING, _BUILD),
    Stage("scripts", "growth", 910, _COMPETITION, {}, _LARGE, _BUILD),
    Stage("competition", "scripts", 800, _COMPETITION, {}, _LAST | _POOL, _GUARD),
    Stage("cities", "competition", 300, _SITE, {"sides": (10, 20), "max_steps": 500}, _CITIES, {}),
    Stage("duel", "cities", 240, _DUEL, _LARGE_DUEL, _HUNTER, {}),
    Stage("site", "duel", 150, _SITE, {"num_players": 8, "opponents": "hunter"}, _HUNTER | {"n_envs": 128}, {}),
)
SHIPPED = {"competition": COMPETITION_CHAMPION_FILE, "duel": CHAMPION_FILE, "site": SITE_CHAMPION_FILE}


def run(out: Path, scale: float) -> None:
    """Each stage gets `scale` times its seconds, and a folder in `out`. The champions are put beside the folders."""
    for stage in STAGES:
        start = None
        if stage.after:
            first, start = learn.checkpoints.load(out / stage.after), out / f"{stage.name}-start.npz"
            for feature, gain in stage.hints.items():
                first.arrays["body.bypass.weight"].view(TACTIC)[feature] += gain
            first.save(start)
        settings = stage.settings | {"cpu_seconds": scale * stage.seconds}
        done = learn.train(stage.env_id, out / stage.name, stage.params, settings, init=start)
        print(f"{out / stage.name}: {done.record['steps_done']:,} steps", flush=True)
        if stage.name in SHIPPED:
            ship(done, out / SHIPPED[stage.name].name)


def ship(trained: learn.checkpoints.Checkpoint, path: Path) -> None:
    for name in ("body.score.weight", "body.score.bias", "body.bypass.weight"):
        trained.arrays[name] *= _SHARPER
    trained.record["init"] = Path(trained.record["init"]).name  # without the folders of whoever trained it
    trained.save(path)


def main() -> None:
    shipped = sum(stage.seconds for stage in STAGES) / 60
    parser = argparse.ArgumentParser("python -m gym_generals.league", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/league"), help="the folder (default: %(default)s)")
    parser.add_argument("--minutes", type=float, default=shipped, help="of CPU time in all (default: %(default).0f)")
    given = parser.parse_args()
    run(given.out, number(0.01, 1e6)("--minutes", given.minutes) / shipped)


if __name__ == "__main__":
    sys.exit(exit_status("python -m gym_generals.league", main))
