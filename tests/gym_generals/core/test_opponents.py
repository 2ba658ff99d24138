"""Opponents under the names and in the forms that generals has besides those of every game."""

import copy
import os
import shutil
import tracemalloc

import pytest

import playfield
from gym_generals import ChampionAgent, ExpanderAgent, RandomAgent
from gym_generals.bots import CHAMPION_FILE
from gym_generals.bots.scripts import SCRIPT_NAMED

DUEL, SITE, COMPETITION = "gym-generals-v0", "GeneralsIO-v0", "GeneralsCompetition-v0"


def armies_after(env, steps=30):
    for _ in range(steps):
        env.step(env.empty_action())
    return env.batch.state().army.tolist()


def started(env_id, **params):
    env = playfield.make(env_id, **params)
    env.reset(seed=0)
    return env


@pytest.mark.parametrize(
    ("env_id", "opponents", "scripts"),
    [
        (DUEL, "expander", {"expander"}),
        (DUEL, "champion", set()),
        (SITE, ["hunter", "champion", "random"], {"hunter", "random"}),
    ],
)
def test_a_step_holds_only_the_scripts_that_are_seated(env_id, opponents, scripts):
    play = playfield.make(env_id, opponents=opponents).game.kernels.play
    called = [cell.cell_contents for cell in play.__closure__]
    assert {name for name, script in SCRIPT_NAMED.items() if script in called} == scripts


def test_the_npc_of_a_batch_can_become_the_champion():
    envs, wanted = playfield.make_vec(DUEL, 2, npc="expander"), armies_after(started(DUEL, npc="champion"))
    envs.set_attr("npc", "champion")
    envs.reset(seed=0)
    for _ in range(30):
        envs.step({"pass": [1, 1], "cell": [(0, 0)] * 2, "direction": [0, 0], "split": [0, 0]})
    assert envs.batch.state().army.tolist() == wanted
    assert (envs.get_attr("opponents"), envs.get_attr("ids")[0]) == (("champion",) * 2, ("Agent", "Champion"))


@pytest.mark.slow
def test_a_built_in_agent_stands_for_its_name_on_the_site():
    by_class = started(SITE, opponents=[ExpanderAgent(), ChampionAgent()])
    assert armies_after(by_class) == armies_after(started(SITE, opponents=["expander", "champion"]))
    by_class.opponents = "expander"
    by_class.reset()
    assert by_class.game.opponent_names() == ("expander", "expander")
    with pytest.raises(ValueError, match="only the duel"):
        playfield.make(SITE, opponents=RandomAgent(idle_prob=0.5))


@pytest.mark.parametrize("env_id", [DUEL, SITE])
def test_a_copy_does_not_read_the_checkpoint_again(env_id, tmp_path):
    path = shutil.copy(CHAMPION_FILE, tmp_path / "player.npz")
    env = started(env_id, opponents=path)
    os.remove(path)
    assert armies_after(copy.deepcopy(env)) == armies_after(env)


@pytest.mark.skipif(os.name != "posix", reason="outside programs need Linux or macOS")
@pytest.mark.posix
def test_a_program_is_an_opponent_and_forfeits_when_it_exits():
    env = started(COMPETITION, grid="A....\n.#...\n....B", opponents="exec:echo 1 0 0 0 0")
    while not env.outcome():
        env.step(env.empty_action())
    env.close()
    assert str(env.outcome()) == "win: the enemy forfeited"


def test_the_memory_that_champions_need_does_not_grow_with_the_square_of_their_number():
    playfield.make(SITE, opponents="champion")  # Imports and compiling are not counted.
    tracemalloc.start()
    env = playfield.make(SITE, num_players=16, sides=64, opponents="champion")
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(env.game.opponent_names()) == 15 and size < 12e6
