"""Learning the site's game and the competition's: by self-play, and from a folder of the site's replays."""

import json

import numpy as np
import pytest
from learning import needs
from site_support import own_game, write_gior
from support import assert_same

import playfield
from gym_generals.core.observe import ENEMY_CELLS, OWN_CELLS
from playfield.cli import main
from playfield.learn import checkpoints

pytestmark = needs("torch")
SITE, COMPETITION = "GeneralsIO-v0", "GeneralsCompetition-v0"
BRIEF = ["--steps", "512", "--learner", "n_envs=8", "--learner", "n_steps=16", "--learner", "batch_size=64"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("env_id", "params"), [(SITE, ["teams=(0,1,1,2)", "sides=(4,5)"]), (COMPETITION, ["grid='A.\\n.B'"])]
)
def test_self_play_trains_a_checkpoint_that_plays_all_three_games(env_id, params, tmp_path, capsys):
    settings = [word for each in params for word in ("--set", each)]
    assert main(["train", env_id, "--self-play", *settings, *BRIEF, "--out", str(tmp_path)]) == 0
    capsys.readouterr()
    for played in (SITE, COMPETITION, "gym-generals-v0"):
        assert (
            main(["eval", played, "--agent", str(tmp_path), "--episodes", "1", "--set", "max_steps=9", "--json"]) == 0
        )
        assert json.loads(capsys.readouterr().out)["agents"][0]["length"]["value"] == 9
    duel = ["train", "gym-generals-v0", "--init", str(tmp_path), "--set", f"npc={tmp_path}", "--steps", "0"]
    assert main([*duel, "--out", str(tmp_path / "duel")]) == 0
    assert_same(checkpoints.load(tmp_path / "duel").weights("player"), checkpoints.load(tmp_path).weights("player"))


@pytest.mark.slow
def test_trained_opponents_play_a_batch_as_they_play_its_games_alone():
    params = {"opponents": ["champion", "hunter", "champion"], "sides": 7}
    envs, env = playfield.make_vec(SITE, 3, **params), playfield.make(SITE, **params)
    envs.reset(seed=4)
    env.reset(seed=6)
    for _ in range(40):
        envs.step([env.empty_action()] * 3)
        if any(env.step(env.empty_action())[2:4]):
            break
    assert_same(envs.board(2), env.board())
    assert (env.board()["owner"] == 1).sum() > 1


@pytest.mark.slow
@needs("minari")
def test_a_folder_of_the_sites_replays_becomes_each_players_own_view_and_is_cloned(tmp_path, monkeypatch, capsys):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    games = own_game(sides=5), own_game(num_players=3, sides=6)
    for name, (fields, _, _) in zip("ab", games, strict=True):
        write_gior(tmp_path / f"{name}.gior", fields)
    write_gior(tmp_path / "c.gior", games[0][0], {21: [9]})
    assert main(["collect", SITE, "--replays", str(tmp_path), "--dataset", "site/ours-v0"]) == 0
    printed = capsys.readouterr()
    assert "5 episodes" in printed.out and "1 replays left out" in printed.out and "modifier 9" in printed.err

    (fields, boards, _), episode = games[0], minari.load_dataset("site/ours-v0")[1]
    own = episode.observations[:, OWN_CELLS, :5, :5]
    assert np.array_equal(own, [board["owner"] == 1 for board in boards])
    moves = {clock: source // 5 * 6 + source % 5 for seat, source, _, _, clock in fields[10] if seat == 1}
    assert {clock: move >> 3 for clock, move in enumerate(episode.actions.tolist()) if move < 6 * 6 * 8} == moves
    assert not episode.observations[0, ENEMY_CELLS].any()

    assert main(["train", SITE, "--clone", "site/ours-v0", *BRIEF, "--out", str(tmp_path / "run")]) == 0
    assert checkpoints.load(tmp_path / "run").record["clone"] == "site/ours-v0"
