"""Store a file of each kind, as the installed release writes it, with what each must give in any later release.

    python tests/released/corpus.py VERSION     # writes VERSION.zip beside this file

Run it outside the checkout, with the release and its `train` extra installed. It uses released names alone.
A Game Boy start state is in `tests/pyboyenv`, since a replay would store its absolute path.
"""

import contextlib
import hashlib
import json
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import gymnasium
import numpy as np

SMALL_ECO = {"map_size": [8, 8], "num_agents": 2, "max_cities": 2, "max_units_per_agent": 3}
GAMES = {
    "td": ("gym_td:TD-def-small-v0", {"difficulty": 2}),
    "td-flat": ("gym_td:TD-2p-small-v0", {"flat": True}),
    "td-vector": ("gym_td:TD-2p-small-v0", {"flat": "vector"}),
    "td-champion": ("gym_td:TD-def-small-v0", {"opponent": "champion"}),
    "generals": ("gym_generals:gym-generals-v0", {"npc": "hunter", "flat": True}),
    "generals-champion": ("gym_generals:gym-generals-v0", {"npc": "champion", "flat": True}),
    "site": ("gym_generals:GeneralsIO-v0", {"num_players": 3, "flat": True}),
    "competition": ("gym_generals:GeneralsCompetition-v0", {"flat": True}),
    "eco": ("eco_civ:EcoCiv-v0", {}),
    "eco-flat": ("eco_civ:EcoCiv-v0", {"flat": True, **SMALL_ECO}),
    "link": ("gym_alttp_gridworld:LinkToThePastEnv-v0", {}),
    "disk": ("gym_toys:DiskRaising-v0", {}),
    "distribution": ("gym_toys:DistributionLearning-v0", {"nclass": 4}),
    "game-boy": ("pyboyenv:Pyboy-v0", {"rules": "rules.toml", "frame_skip": 20, "observation": "ram"}),
}
RULES = 'version = 1\n[[reward]]\nlabel = "Moved"\naddress = 0xC004\ntype = "increase"\nvalue = 0.5\nscaled = true\n'
TRAINED, RUN = "gym_toys:DiskRaising-v0", "run/seed0"
MAPPO = "--steps=64 --num-envs=2 --rollout=8 --chunk=4 --hidden=4 --max-steps=8 --map-size 6 6 --episodes=2"


def outcome_of(env, actions):
    """A hash of what these actions give, and of the next episode's start."""
    values = [value for action in actions for value in env.step(action)[:4]] + [env.reset()[0]]
    arrays = [part for each in values for part in (each.values() if isinstance(each, dict) else [each])]
    return hashlib.sha256(b"".join(np.asarray(array, "<f4").tobytes() for array in arrays)).hexdigest()


def python(command):
    return subprocess.run([sys.executable, *command.split()], capture_output=True, text=True, check=True).stdout


def trained_actions():
    from playfield import agent_for

    env = gymnasium.make(TRAINED, flat=True)
    agent, (observation, info), actions = agent_for(env, RUN, 0), env.reset(seed=0), []
    for _ in range(30):
        actions.append(int(agent(observation, info)))
        observation, *_, info = env.step(actions[-1])
    return actions


def mappo_scores():
    lines = python("-m eco_civ.mappo evaluate mappo --episodes 4").splitlines()
    return next(line.split() for line in lines if line.startswith("mappo "))


def plain(action):
    return (
        {key: plain(part) for key, part in action.items()} if isinstance(action, dict) else np.asarray(action).tolist()
    )


def info_keys(env):
    """Each key of the next episode's `info`, with the keys inside it."""
    return {key: sorted(value) if isinstance(value, dict) else [] for key, value in env.reset()[1].items()}


def write_game(name, env_id, params):
    from playfield.replay import record

    with record(gymnasium.make(env_id, **params), f"{name}.replay") as env:
        env.reset(seed=1)
        env.action_space.seed(1)
        for _ in range(15):
            env.step(env.random_action())
    env = env.unwrapped
    Path(f"{name}.snapshot").write_bytes(env.get_state())
    Path(f"{name}.pickle").write_bytes(pickle.dumps(env))
    actions = [plain(env.action_space.sample()) for _ in range(30)]
    results = {"gives": outcome_of(env, actions), "info": info_keys(env)}
    return {"name": name, "id": env_id, "params": params, "actions": actions, **results}


def write_all():
    Path("rules.toml").write_text(RULES, "utf-8")
    python(f"-m playfield train {TRAINED} --out run --steps 2048 --learner n_envs=8 --learner width=8")
    python(f"-m eco_civ.mappo --out mappo {MAPPO}")
    for picture in Path().rglob("*.png"):
        picture.unlink()
    games = [write_game(name, *game) for name, game in GAMES.items()]
    expected = {"games": games, "trained": trained_actions(), "mappo": mappo_scores()}
    Path("expected.json").write_text(json.dumps(expected), "utf-8")


if __name__ == "__main__":
    target = Path(__file__).resolve().with_name(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_all()
        print(shutil.make_archive(str(target), "zip"))
