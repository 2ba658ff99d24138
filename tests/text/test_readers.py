"""The text is enough: small players that read nothing else do as well as a simple script, in few answers."""

import re
from functools import partial

import numpy as np
import pytest

import playfield
from playfield.evaluate.episode import Episode

SEEDS = range(4)


def numbers(pattern, text):
    return [float(each) for each in re.search(pattern, text).groups()]


def board(text):
    return np.array([line.split()[2:] for line in text.splitlines() if line.startswith("row ")])


def disk(text):
    height, budget = map(int, numbers(r"Height (\d+). Budget (\d+)", text))
    return f"wait {max(10 - budget, 0)}; push 20" if height > 10 - budget else f"wait {max(3 - budget, 0)}; push 4"


def distribution(text):
    rarest_first = np.argsort([float(q) for q in re.findall(r"Q = (\S+)", text)])
    return "; ".join(f"pick {number}" for number in [*rarest_first] * 2)


def defender(text):
    """Builds where a tower reaches most road, and of such cells on the one nearest the base."""
    cells = board(text)
    free, roads = np.argwhere(cells == "."), np.argwhere(cells == "#")
    if not len(free):
        plain = re.findall(r"at (\d+,\d+)[;.]\s", text)
        return f"save 23; upgrade {plain[0]}" if plain else "wait 1000"
    covered = (np.abs(free[:, None] - roads).max(2) <= 3).sum(1)
    row, col = free[np.argmax(covered - np.abs(free - np.argwhere(cells == "@")).sum(1) / 2)]
    kind, cost = [("arrow", 10), ("arrow", 10), ("bomb", 23), ("magic", 17)][np.count_nonzero(cells == "T") % 4]
    return f"save {cost}; build {kind} at {row},{col}"


def attacker(text):
    return "save 100; send 3 giants down road 0"


def general(text):
    """Marches its largest armies to the nearest cells that are not its own, and the largest at a general it knows."""
    cells, marches = board(text), []
    armies = re.findall(r"(\d+) at (\d+),(\d+)", text.partition("largest armies")[2])
    target = np.argwhere(np.char.startswith(cells, "*") & ~np.char.startswith(cells, "*a"))
    wanted = np.argwhere(np.isin(cells, [".", "?"]) | np.char.startswith(cells, "b"))
    step = int(numbers(r"Step (\d+)", text)[0])
    for army, row, col in np.array(armies[:3], int).reshape(-1, 3):
        goals = target if len(target) else wanted
        distances = np.abs(goals - (row, col)).sum(1)
        near = np.argsort(np.abs(distances - army), kind="stable")
        to_row, to_col = goals[near[step % min(len(near), 5)]]
        marches.append(f"move {row},{col} to {to_row},{to_col}")
    return "; ".join([*marches, "wait 8"])


def civilisation(text, projects):
    """Founds one city after another, and builds these projects in each."""
    cells, money = board(text), numbers(r"Money (\d+)", text)[0]
    if "could not be played" in text:
        return "wait 30"
    idle = re.findall(r"City (\d+) [^:]*: idle(.*)", text)
    if work := [f"start {each} in city {city}" for city, done in idle for each in projects if each not in done]:
        return work[0]
    if settler := re.search(r"settler (\d+) at (\d+),(\d+)", text):
        sites = np.argwhere(np.isin(cells, [".", "?", "e", "m", "w"]))
        distances = np.abs(sites - np.array(settler.groups()[1:], int)).sum(1)
        row, col = sites[np.argmin(distances)]
        return f"move settler {settler[1]} to {row},{col}; " * ("City" in text) + f"found with settler {settler[1]}"
    cities = re.findall(r"City (\d+)", text)
    if not 0 < len(cities) < 10:
        return "wait 500"
    saving = (59 - money) // numbers(r"GDP (\d+)", text)[0] + 1
    return f"buy settler in city {cities[-1]}" if money >= 60 else f"wait {saving:.0f}"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("env_id", "params", "reader", "script", "slack"),
    [
        ("DiskRaising-v0", {}, disk, "reference", 0.02),
        ("DistributionLearning-v0", {}, distribution, "reference", 400),
        ("TD-def-small-v0", {}, defender, "level1", 0),
        ("TD-atk-small-v0", {}, attacker, "level1", 0),
        ("gym-generals-v0", {}, general, "expander", 0),
        ("GeneralsIO-v0", {"max_steps": 1200}, general, "expander", 0),
        ("GeneralsCompetition-v0", {}, general, "expander", 0),
        ("EcoCiv-v0", {"opponents": "green"}, partial(civilisation, projects="34"), "green", 0),
        ("EcoCivCommons-v0", {"opponents": "green"}, partial(civilisation, projects="2"), "green", 0),
    ],
)
def test_a_reader_plays_as_well_as_a_script(env_id, params, reader, script, slack):
    text, bare = playfield.make_text(env_id, **params), playfield.make(env_id, **params)
    read, scripted, seen = [], [], []

    def answer(observation, info):
        seen.append(observation)
        return f"<action>{reader(observation)}</action>"

    for seed in SEEDS:
        read.append(Episode(text, seed))
        read[-1].play([answer])
        scripted.append(Episode(bare, seed))
        scripted[-1].play([playfield.agent_for(bare, script, seed)])
    assert np.mean([each.total for each in read]) >= np.mean([each.total for each in scripted]) - slack
    assert np.mean([each.length for each in read]) <= 100
    # A tokenizer gives about one token to each digit, word and sign.
    assert max(len(re.findall(r"[A-Za-z]+|\S", each)) for each in seen) <= 1500
