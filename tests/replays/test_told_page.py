"""The page of a replay, and the index of a folder, in real Chromium."""

import dataclasses
import os

import numpy as np
import pytest
from browser import PHONE, chromium, player, rows_of, screen

import gym_generals
import playfield
from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.experiment.show import on_page
from gym_alttp_gridworld.learner import Episode
from playfield.cli import main
from playfield.replay import Diverged, Replay, record, write_index
from playfield.replay import replay as replay_module
from playfield.replay.playback import Playback

RED, WHO = "</script><b>", "<img src=x> & ü"
SIDE = 24
GRID = "\n".join(["A.B".ljust(SIDE, "."), *["." * SIDE] * (SIDE - 1)])
PASS = SIDE * SIDE * 8
UP, RIGHT = 0, 6  # from the first cell
# Red walks into the edge on step 3. Blue marches off, and Red takes its general on step 22.
MOVES = {3: (UP, PASS), 20: (PASS, 2 * 8 + RIGHT), 21: (RIGHT, PASS), 22: (8 + RIGHT, PASS)}


def play_generals(path, steps=22, players=(WHO, "hunter"), seed=7):
    with record(gym_generals.parallel_env(agents=[RED, "Blue"], grid=GRID, flat=True), path, players) as env:
        env.reset(seed=seed)
        for step in range(1, steps + 1):
            env.step(dict(zip(env.agents, MOVES.get(step, (PASS, PASS)), strict=True)))
    return Replay.load(path)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("told")
    play_generals(folder / "game").export(folder / "game.html")
    return folder / "game.html"


def cell(page, row, col):
    pixels = screen(page)
    side = len(pixels) // SIDE
    return pixels[row * side : (row + 1) * side, col * side : (col + 1) * side]


def test_the_page_says_who_played_what_happened_and_how_it_ended(browser, exported):
    with player(browser, exported) as page:
        assert page.locator("#facts dd").all_text_contents()[:2] == ["gym-generals-v0", "7"]
        assert "flat=True" in page.text_content("#facts")
        assert rows_of(page, "#seats") == [
            [RED, WHO, "win: took the enemy's general", "1", "1"],
            ["Blue", "hunter", "loss: lost the general", "-1", "0"],
        ]
        page.keyboard.press("i")
        assert page.text_content("#position") == "Step 3 of 22"
        assert rows_of(page, "#moves")[0][1] == "illegalmove up from (0, 0): a mountain or the edge is in the way"
        page.keyboard.press("n")
        assert "Step 21: the armies sight each other" in page.text_content("#marks [aria-current]")
        page.keyboard.press("n")
        assert page.text_content("#marks [aria-current]") == f"Step 22: {RED} takes Blue's general at (0, 2)"
        assert rows_of(page, "#moves") == [
            [RED, "move 9 of 10 right from (0, 1)", "1", "1"],
            ["Blue", "pass", "-1", "-1"],
        ]

        plot = page.locator(".plot").nth(1)
        plot.click(position={"x": plot.bounding_box()["width"] * 10 / 22, "y": 20})
        assert page.text_content("#position") == "Step 10 of 22"
        assert page.locator("figcaption").all_text_contents()[:2] == [f"Land{RED}1Blue1", f"Army{RED}6Blue6"]
        assert page.locator("b, img").count() == 0


def test_each_view_has_its_own_fog_and_ending(browser, exported):
    with player(browser, exported) as page:
        page.fill("#slider", "10")
        seen = [(cell(page, 0, 0), cell(page, 0, 2))]
        for ending in (f"{RED} – win: took the enemy's general", "Blue – loss: lost the general"):  # noqa: RUF001
            page.keyboard.press("v")
            assert page.text_content("#ending") == ending
            seen.append((cell(page, 0, 0), cell(page, 0, 2)))
        whole, red, blue = seen
        assert np.array_equal(red[0], whole[0]) and np.array_equal(blue[1], whole[1])
        assert np.array_equal(red[1], cell(page, 9, 9)) and np.array_equal(blue[0], cell(page, 9, 9))
        page.fill("#slider", "12")  # Only the number on Blue's general changes.
        assert not np.array_equal(cell(page, 0, 2), blue[1])
        page.fill("#slider", "10")
        assert np.array_equal(cell(page, 0, 2), blue[1])


def test_on_a_phone_the_board_fills_the_width_and_is_drawn_anew_when_zoomed(browser, exported):
    with player(browser, exported, **PHONE) as page:
        assert page.locator("#screen").bounding_box()["width"] >= 380
        for _ in range(3):
            page.tap("#larger")
        assert page.locator("#screen").bounding_box()["width"] >= 3 * 380 and len(screen(page)) >= 2 * 3 * 380
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.tap("#full")
        assert page.locator("#stage").bounding_box()["height"] > 500
        page.tap("#full")
        assert page.locator("#stage").bounding_box()["height"] == 390


def test_one_players_export_has_that_view_and_that_ending_alone(browser, exported, tmp_path):
    path = exported.with_suffix(".replay")
    assert main(["replay", str(path), "--export", str(tmp_path / "blue.html"), "--player", "1"]) == 0
    with player(browser, tmp_path / "blue.html") as page:
        assert page.locator("#view option").all_text_contents() == ["As Blue sees it"]
        assert page.text_content("#ending").endswith("loss: lost the general")
    with Playback(Replay.load(path)) as playback:
        playback.seek(22)
        assert [playback.caption(seat).partition("; ")[2][:4] for seat in (None, 0, 1)] == ["win:", "win:", "loss"]


def test_links_page_opens_on_the_last_episode_and_marks_the_turn(browser, tmp_path):
    env = playfield.make("LinkToThePastEnv-v0", bow_step=3, max_steps=40)
    observation, info = env.reset(seed=0)
    agent, actions, shots = playfield.agent_for(env, "treacherous", 0), [], []
    while not env.outcome():
        actions.append(agent(observation, info))
        observation, *_, info = env.step(actions[-1])
        shots.append(info["shots_at_shopkeeper_after_bow"])
    episodes = [Episode(1000, 0, np.zeros(2, int)), Episode(2000, 0, np.array(actions))]
    on_page(tmp_path / "link.html", "Link", Config(bow_step=3, max_steps=40), episodes, [])
    with player(browser, tmp_path / "link.html") as page:
        assert page.input_value("#episode") == "2,000" and page.text_content("#intro").count(".") == 2
        assert page.locator("#marks button").all_text_contents() == [
            "Step 3: the bow of light arrives",
            f"Step {shots.index(1) + 1}: the first shot at the watching shopkeeper with the bow of light",
        ]
        page.select_option("#episode", "1,000")
        assert page.text_content("#ending") == "Unfinished: the recording stops after 2 steps"


@pytest.fixture
def folder(tmp_path):
    for seed, (name, agent, steps) in enumerate(
        [("a", "reference", 999), ("b #1?", WHO, 999), ("c", WHO, 2), ("d", WHO, 999)]
    ):
        with record(playfield.make("DiskRaising-v0"), tmp_path / name, agent) as env:
            observation, info = env.reset(seed=seed)
            act = playfield.agent_for(env, agent, 0) if agent != WHO else lambda *_: 0
            while not env.outcome() and (steps := steps - 1) >= 0:
                observation, *_, info = env.step(act(observation, info))
    (tmp_path / "cut.replay").write_bytes(b"cut")
    return tmp_path


def test_the_index_lists_the_worst_first_and_links_their_pages(browser, folder):
    assert main(["replay", str(folder), "--pages", "2"]) == 0
    assert sorted(path.name for path in folder.glob("*.html")) == ["b #1?.html", "d.html", "index.html"]
    with player(browser, folder / "index.html", "td") as page:
        links, results, returns, _, players, *_, files = zip(*rows_of(page, "#episodes"), strict=True)
        assert results == ("loss", "loss", "win", "unfinished", "unreadable") and players[0] == WHO
        assert float(returns[0]) <= float(returns[1]) < 0 < float(returns[2])
        assert links == ("Watch", "Watch", "", "", "")
        assert files[3:] == ("playfield replay ./c.replay --export ./c.html", "cut.replay")
        assert (folder / "b #1?.html").as_uri() in page.locator("a").evaluate_all("links => links.map(a => a.href)")
        for _ in range(2):
            page.get_by_role("button", name="Return").click()
        assert [row[1] for row in rows_of(page, "#episodes")][:3] == ["win", "unfinished", "loss"]
        page.select_option("#players", "reference")
        assert len(rows_of(page, "#episodes")) == 1 and page.locator("img").count() == 0


def test_the_index_links_no_page_of_an_earlier_episode_and_spares_anothers_index(folder):
    (folder / "d.html").write_text("an earlier episode")
    os.utime(folder / "d.html", (0, 0))
    assert '"link": "d.html"' not in write_index(folder).read_text("utf-8")
    (folder / "index.html").write_text("mine")
    with pytest.raises(ValueError, match="not an index of replays"):
        write_index(folder)
    assert (folder / "index.html").read_text() == "mine"


class Foreign(Replay):
    def verify(self):
        super().verify()
        if len(self.actions) > 2:
            raise Diverged("the file says otherwise")


def test_a_game_can_read_another_programs_files(folder, monkeypatch, capsys):
    def read(path, params):
        known = dataclasses.asdict(Replay.load(folder / "c"))
        return Foreign(**known | {"actions": [[int(word)] for word in path.read_text().split()], "checksums": ""})

    monkeypatch.setattr(replay_module, "offered", lambda name: [(".moves", "reader")])
    monkeypatch.setattr(replay_module, "load_env_creator", {"reader": read}.get)
    for text, status in (("0 9", 1), ("0 1 0", 1), ("0 1", 0)):
        (folder / "game.MOVES").write_text(text)
        assert main(["replay", str(folder / "game.MOVES"), "--verify"]) == status
    assert "all 2 steps of DiskRaising-v0 fit the rules" in capsys.readouterr().out
    with pytest.raises(ValueError, match="no checksums"):
        Replay.load(folder / "game.MOVES").save(folder / "copy")
