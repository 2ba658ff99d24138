"""The list of tasks, and the environments that a trainer gets."""

import copy
import dataclasses
import hashlib
import json
import pickle
import statistics

import numpy as np
import pytest
from learning import needs
from support import PACKAGES, assert_same

import playfield
from playfield.evaluate.jobs import Table
from playfield.learn.runs.games import game_of
from playfield.learn.runs.seeds import EVALUATION
from playfield.players import player_for
from playfield.plugin import IDS
from playfield.suite import Overspent, Task, tasks
from playfield.suite.task import VERSION, definition_of


def disk(steps=100, seed=0):
    return Task(dataclasses.replace(definition_of("disk", "quick"), steps=steps), seed)


def test_the_tasks_are_those_of_their_version():
    """A failure means that results of two releases could not be pooled, which needs a new version."""
    stored = json.dumps([dataclasses.asdict(task.definition) for task in tasks()])
    assert [task.definition for task in tasks()] == [type(tasks()[0].definition)(**each) for each in json.loads(stored)]
    assert (VERSION, hashlib.sha256(stored.encode()).hexdigest()[:12]) == (1, "de7785f2212f")


def test_every_package_has_a_task_and_every_action_is_discrete():
    assert {IDS[task.env_id] for task in tasks()} == set(PACKAGES)
    for task in tasks():
        game = game_of(task.env_id, task.params | {"flat": True})
        assert game.action_space.n > 1 and task.definition.script in game.bots


def test_a_pool_of_training_maps_has_none_of_the_scored_ones():
    task = definition_of("duel-maps", "quick")
    trained, scored = (game_of(task.env_id, task.params | more).config.map_numbers for more in ({}, task.held_out))
    assert trained.stop <= scored.start


@pytest.mark.parametrize("name", ["disk", "treachery"])
def test_the_best_script_scores_1(name):
    task = definition_of(name, "quick")
    with Table(task.env_id, task.params | {"flat": True}) as table:
        returns = [table.play((player_for(task.script),), seed, False).total for seed in EVALUATION[: task.episodes]]
    assert task.score(statistics.fmean(returns)) == pytest.approx(1, abs=0.01)


def test_all_of_a_runs_environments_and_their_copies_share_one_budget():
    task = disk(steps=10)
    env, envs = task.make(), task.make_vec(4)
    for _ in range(2):
        envs.step(envs.random_action())
    copy.deepcopy(env).step(0)
    before = envs.get_state()
    with pytest.raises(Overspent, match="9 of the budget's 10 steps are used, and 4 more"):
        envs.step(envs.random_action())
    assert envs.get_state() == before and task.steps_left == 1
    env.step(0)
    with pytest.raises(Overspent):
        env.step(0)


def test_no_seed_of_a_trainers_gives_a_scored_game_or_one_of_another_run():
    def start(env, seed):
        env.reset(seed=seed)
        return env.get_state()

    seed = EVALUATION.start
    own = start(disk().make(), seed)
    assert own == start(disk().make(), seed) == start(disk().make_vec(2), [None, seed])[1]
    assert own not in (start(playfield.make("DiskRaising-v0"), seed), start(disk(seed=1).make(), seed))


def test_games_without_a_seed_follow_from_the_runs_and_differ_from_each_other():
    first, again = ([task.make_vec(2).reset()[0] for _ in range(2)] for task in (disk(), disk()))
    assert_same(first, again)
    task = disk()
    assert len({state for _ in range(2) for state in task.make_vec(2).get_state()}) == 4


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lambda task: task.make_vec(2, max_steps=5), ValueError, "but not max_steps"),
        (lambda task: task.make().reset(options={"max_steps": 5}), ValueError, "takes no option 'max_steps'"),
        (lambda task: task.make_vec(2).set_attr, AttributeError, "parameters are fixed"),
        (lambda task: setattr(task.make(), "max_steps", 5), AttributeError, "parameters are fixed"),
        (lambda task: task.make().fork, AttributeError, "steps counted"),
        (lambda task: pickle.dumps(task.make()), TypeError, "in one process"),
    ],
)
def test_what_would_change_the_games_or_go_uncounted_is_refused(attempt, error, message):
    with pytest.raises(error, match=message):
        attempt(disk())


@needs("stable_baselines3")
def test_stable_baselines3s_batch_is_counted():
    task = disk()
    envs = task.make_vec_env(3)
    envs.reset()
    envs.step(np.zeros(3, np.int64))
    assert task.steps_used == 3


@needs("stable_baselines3")
def test_an_interval_waits_between_choices_and_counts_every_step():
    task, twin = disk(), disk()
    paced, plain = task.make_vec_env(2, interval=3), twin.make_vec(2, autoreset_mode="Disabled")
    assert_same(paced.reset(), plain.reset()[0])
    wait = np.array(plain.call("empty_action"))
    push = 1 - wait
    steps = [plain.step(action) for action in (push, wait, wait)]
    assert_same(paced.step(push)[0], steps[-1][0])
    assert task.steps_used == 6
