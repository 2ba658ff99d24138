"""Measure the room that the hard IDs leave: scripts, one-type scripts, blind policies and champions against level 4.

`python -m gym_td.probes` prints the table of docs/tower-defense.md.
"""

import argparse
import contextlib
import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from gym_td import bots, experts, hard, play, state
from gym_td.config import CHAMPION, ENEMY_NAMES, LEVELS, TOWER_KINDS, Config
from gym_td.experts import ANY_TYPE
from gym_td.rules import move_index
from gym_td.state import EXPERT, Rules, State
from playfield.envs import NO_SETUP, make_vec
from playfield.kernels import Array, below, compiled, fill, kernel, seeded

BLIND = -1
EACH_SLOT = -2  # in place of a type: the slots of a wave take the types in turn
ANY_ROAD = -1
TRIAL_SEEDS = 1_000_000  # the first of those on which a family's best member is picked. The table's is 0.


class Probe(NamedTuple):
    level: int = EXPERT  # or BLIND
    only: int = ANY_TYPE  # the one type that it uses; a blind player with none draws one for each move
    road: int = ANY_ROAD  # of a blind attacker
    saves: float = 0.0  # the share of `max_cost` up to which a blind player saves


LEVEL_4 = Probe()


@kernel
def duel(state: State, rules: Rules, attacker: Probe, defender: Probe, move: Array, rewards: Array) -> None:
    """Play a whole game that has been started, with no observations."""
    rng, wave = state.rng, state.reply
    while state.clock.steps < rules.params.max_steps and not state.clock.terminated:
        if attacker.level == BLIND:
            blind_attack(state, rules, attacker, wave)
        elif attacker.level == EXPERT:
            experts.attack(state, rules, rng, attacker.only, wave)
        else:
            bots.attack(state, rules, rng, attacker.level, wave)
        if defender.level == BLIND:
            size, wanted = rules.params.map_size, below(rng, len(rules.towers)) if defender.only < 0 else defender.only
            move[0] = move_index(rules, wanted, below(rng, size), below(rng, size))
        elif defender.level == EXPERT:
            experts.defense(state, rules, rng, defender.only, move)
        else:
            bots.defense(state, rules, rng, defender.level, move)
        play.play(state, rules, wave, move, rewards)


@kernel
def blind_attack(state: State, rules: Rules, probe: Probe, wave: Array) -> None:
    types, slots = len(rules.enemies), rules.params.max_cluster_length
    fill(wave, types)
    if state.game.attacker_money >= probe.saves * rules.params.max_cost:
        road = below(state.rng, state.game.road_count) if probe.road == ANY_ROAD else probe.road
        enemy = below(state.rng, types) if probe.only == ANY_TYPE else probe.only
        for slot in range(slots):
            wave[road * slots + slot] = slot % types if enemy == EACH_SLOT else enemy


def leaks(params: Mapping[str, Any], side: str, probe: Probe, seeds: range, other: Probe = LEVEL_4) -> Array:
    """For each seed, the lives that the base loses with the probe on this side, on the map of `reset(seed=seed)`."""
    config = Config.build(params)
    layout, rules = state.layout(config), state.rules(config)
    memory = layout.allocate(1)[0]
    game, lost = layout.first_state(memory), np.zeros(len(seeds), np.int64)
    players = (probe, other) if side == "attacker" else (other, probe)
    arguments = game, rules, *players, np.zeros(1, np.int64), np.zeros(2)
    start, finish = compiled(play.start, game, rules, NO_SETUP), compiled(duel, *arguments)
    for i, seed in enumerate(seeds):
        memory[:, layout.saved], game.rng[:] = 0, seeded(seed)
        start.unchecked(game, rules, NO_SETUP)
        finish.unchecked(*arguments)
        lost[i] = rules.params.base_LP - game.game.base_life
    return lost


def win_rate(params: Mapping[str, Any], side: str, probe: Probe, seeds: range) -> float:
    fell = leaks(params, side, probe, seeds) == params["base_LP"]
    return float(np.mean(fell == (side == "attacker")))


def champion_wins(side: str, seeds: range) -> float:
    """The same for the shipped champion, in a native batch."""
    env_id = "TD-atk-hard-v0" if side == "attacker" else "TD-def-hard-v0"
    with contextlib.closing(make_vec(env_id, len(seeds), flat=True, copy=False, autoreset_mode="Disabled")) as envs:
        envs.reset(seed=list(seeds))
        for _ in range(envs.game.max_steps or 0):
            fell = envs.step(envs.expert_actions(CHAMPION))[2]
    return float(np.mean(fell == (side == "attacker")))


def families(side: str) -> dict[str, list[Probe]]:
    """The probes of one side. A family scores what its best member does."""
    names = ENEMY_NAMES if side == "attacker" else TOWER_KINDS
    types, roads, savings = range(len(names)), (ANY_ROAD, 0, 1, 2), (0.0, 0.33, 0.67, 1.0)
    if side == "defender":
        roads, savings = roads[:1], savings[:1]  # type: ignore[assignment]
    fixed = (*types, EACH_SLOT) if side == "attacker" else types
    return {
        **{name: [Probe(level)] for level, name in enumerate(LEVELS)},
        **{f"level4, {name} only": [Probe(only=only)] for only, name in enumerate(names)},
        "blind, fixed types": [Probe(BLIND, *each) for each in itertools.product(fixed, roads, savings)],
        "blind, random types": [Probe(BLIND, ANY_TYPE, *each) for each in itertools.product(roads, savings)],
    }


def table(games: int) -> str:
    """A large family's best member is picked on an eighth as many other seeds."""
    lines, trial = ["| Side | Policy | Wins |", "|---|---|--:|"], range(TRIAL_SEEDS, TRIAL_SEEDS + games // 8 + 1)
    for side in ("defender", "attacker"):
        for name, probes in families(side).items():
            best = max(probes, key=lambda probe: len(probes) > 1 and win_rate(hard.HARD, side, probe, trial))
            label = name if len(probes) == 1 else f"{name}, the best of {len(probes)}"
            lines.append(f"| {side} | {label} | {win_rate(hard.HARD, side, best, range(games)):.1%} |")
        lines.append(f"| {side} | {CHAMPION} | {champion_wins(side, range(games)):.1%} |")
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m gym_td.probes", description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=400, help="for each policy (default: 400)")
    games = parser.parse_args().games
    if games < 1:
        parser.error("--games must be at least 1")
    print(table(games))
