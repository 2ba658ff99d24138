"""The page of a replay, in real Chromium."""

import dataclasses

import numpy as np
import pytest
from browser import PHONE, cell_of, marked, player, rows_of, screen

import gym_generals
import playfield
from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.experiment.plot import panels
from gym_alttp_gridworld.experiment.show import on_page
from gym_alttp_gridworld.learner import train
from gym_td.render import cell_box
from playfield.cli import main
from playfield.render import BLUE, INK, as_hex
from playfield.replay import Diverged, Note, Replay, record
from playfield.replay import replay as replay_module
from playfield.replay.playback import Playback

RED, WHO = "</script><b>", "<img src=x> & ü"
HEBREW = "\u05e9\u05dc\u05d5\u05dd"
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
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("told")
    play_generals(folder / "game").export(folder / "game.html")
    return folder / "game.html"


def cell(page, row, col):
    return cell_of(page, row, col, SIDE)


@pytest.mark.slow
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
        assert "Step 21: the armies sight each other" in page.text_content("#marks [aria-current=true]")
        page.keyboard.press("n")
        assert page.text_content("#marks [aria-current=true]") == f"Step 22: {WHO} takes hunter's general at (0, 2)"
        assert rows_of(page, "#moves") == [
            [WHO, "move 9 of 10 right from (0, 1)", "1", "1"],
            ["hunter", "pass", "-1", "-1"],
        ]

        plot = page.locator(".plot").nth(1)
        plot.click(position={"x": plot.bounding_box()["width"] * 10 / 22, "y": 20})
        assert page.text_content("#position") == "Step 10 of 22"
        assert page.locator("figcaption").all_text_contents()[:2] == [f"Land{WHO}1hunter1", f"Army{WHO}6hunter6"]
        assert page.locator("b, img").count() == 0


@pytest.mark.slow
def test_each_view_has_its_own_fog_and_ending(browser, exported):
    with player(browser, exported) as page:
        page.fill("#slider", "10")
        seen = [(cell(page, 0, 0), cell(page, 0, 2))]
        for ending in (f"{WHO} – win: took the enemy's general", "hunter – loss: lost the general"):  # noqa: RUF001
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


@pytest.mark.slow
def test_on_a_phone_the_board_fills_the_width_and_is_drawn_anew_when_zoomed(browser, exported):
    with player(browser, exported, **PHONE) as page:
        assert page.locator("#screen").bounding_box()["width"] >= 360
        for _ in range(3):
            page.tap("#larger")
        assert page.locator("#screen").bounding_box()["width"] >= 3 * 360 and len(screen(page)) >= 2 * 3 * 360
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.tap("#full")
        assert page.locator("#stage").bounding_box()["height"] > 450
        page.tap("#full")
        assert page.locator("#stage").bounding_box()["height"] == 390


def test_one_players_export_has_that_view_and_that_ending_alone(browser, exported, tmp_path):
    path = exported.with_suffix(".replay")
    assert main(["replay", str(path), "--export", str(tmp_path / "blue.html"), "--player", "1"]) == 0
    with player(browser, tmp_path / "blue.html") as page:
        assert page.locator("#view option").all_text_contents() == ["As hunter sees it"]
        assert page.text_content("#ending").endswith("loss: lost the general")
    with Playback(Replay.load(path)) as playback:
        playback.seek(22)
        assert [playback.caption(seat).partition("; ")[2][:4] for seat in (None, 0, 1)] == ["win:", "win:", "loss"]


@pytest.mark.slow
def test_a_link_leads_to_a_step_and_a_view_with_its_moves_marked_on_a_labelled_board(browser, exported):
    with player(browser, exported) as page:
        for step, kind, frames in ((3, "refused", [[-1, 0, 2, 1]]), (20, "made", [[0, 2, 1, 2]])):
            page.fill("#slider", str(step))
            assert marked(page, kind) == frames
        box, label = (
            page.locator("#overlay .made").bounding_box(),
            page.locator("#columns :text-is('3')").bounding_box(),
        )
        assert label["x"] + label["width"] / 2 == pytest.approx(box["x"] + 0.75 * box["width"], abs=4)
        page.keyboard.press("v")
        assert page.url.endswith("#step=20&view=1") and not marked(page)  # That move lies under this player's fog.
        page.reload()
        page.wait_for_selector("#position:text-is('Step 20 of 22')")
        assert page.input_value("#view") == f"As {WHO} sees it" and page.is_visible("#after")


@pytest.fixture(scope="module")
def commons(tmp_path_factory):
    folder, opponents = tmp_path_factory.mktemp("commons"), ["green", "polluter", "polluter"]
    with record(
        playfield.make("EcoCivCommons-v0", max_steps=30, opponents=opponents), folder / "game", f"{HEBREW} 1"
    ) as env:
        env.reset(seed=0)
        for step in range(30):
            env.annotate(Note(-float(step > 11), [(0, 0.25)] * (step % 4), "An answer.\n" * (step % 7)))
            env.step(env.empty_action())
    Replay.load(folder / "game").export(folder / "game.html")
    return folder / "game.html"


@pytest.mark.slow
def test_the_events_have_filters_which_the_keys_and_the_address_follow(browser, commons):
    with player(browser, commons) as page:
        assert "Destructive projects finished" in page.text_content("#charts")
        page.select_option("#kind", "resources")
        assert page.locator("#marks button").count() == page.locator("#ticks span").count() == 2
        page.select_option("#about", label="of polluter (Player 3)")
        page.reload()
        page.wait_for_selector("#play:enabled")
        page.keyboard.press("n")
        step = page.input_value("#slider")
        assert page.text_content("#marks") == f"Step {step}: polluter (Player 3) destroys its first resource"


@pytest.mark.slow
def test_notes_are_shown_and_nothing_jumps_while_the_episode_plays(browser, commons):
    with player(browser, commons) as page:
        page.click("#marks .fall")
        assert page.text_content("#position") == "Step 12 of 30" and page.locator("#estimate rect").count() == 1
        assert page.text_content(".note").startswith("Said for step 12" + "An answer.\n" * 4 + "25%move settler 0")
        assert len(marked(page, "weighed")) == 3 and f"\u2067{HEBREW}\u2069 1" in page.text_content("#marks .fall")
        places = page.evaluate("""() => Array.from({length: 31}, (_, at) => {
            playing = true;
            show(at);
            return `${byId("marks").offsetTop} ${byId("marks").scrollTop} ${byId("cast").offsetTop}`;
        })""")
        assert len(set(places)) == 1
        page.keyboard.press("f")
        assert page.locator("#moves tbody tr:not(.note):visible").count() == 4


@pytest.mark.slow
def test_the_page_charts_the_estimate_of_search_and_marks_the_moves_that_it_weighed(browser, tmp_path):
    with record(playfield.make("EcoCiv-v0", max_steps=12, flat=True), tmp_path / "game", "search") as env:
        observation, info = env.reset(seed=0)
        agent = playfield.agent_for(env, "search?playouts=32&depth=5", 0)
        for _ in range(12):
            observation, *_, info = env.step(agent(observation, info))
    replay = Replay.load(tmp_path / "game")
    replay.export(tmp_path / "game.html")
    _, _, value, options, _ = replay.notes[0]
    with player(browser, tmp_path / "game.html") as page:
        caption = page.locator("figcaption").first.text_content()
        assert caption.startswith("Own estimate" + "search") and f"{value:,.0f}" in caption
        page.fill("#slider", "1")
        assert page.text_content(".note").count("%") == len(options) > 1 and marked(page, "weighed")
        assert f"{options[0][1]:.0%}" in page.text_content(".note")


@pytest.mark.slow
def test_on_a_phone_the_board_stays_in_sight_and_fills_the_height_on_its_side(browser, commons, exported):
    with player(browser, commons, **PHONE) as page:
        page.locator("#cast").scroll_into_view_if_needed()
        page.locator("#marks button").last.tap()
        assert page.evaluate("scrollY") > 300 and 0 <= page.locator("#screen").bounding_box()["y"] < 40
        assert page.locator("#legend span", has_text="settler").bounding_box()["height"] >= 20
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    with player(browser, exported, **PHONE | {"viewport": {"width": 844, "height": 390}}) as page:
        assert 330 <= page.locator("#screen").bounding_box()["height"] < 390


@pytest.mark.slow
def test_tower_defense_is_drawn_by_the_browser_as_it_is_in_its_own_picture(browser, tmp_path):
    with record(playfield.make("TD-2p-small-v0", attacker_init_cost=50), tmp_path / "game") as env:
        env.reset(seed=0, options={"roads": [[[0, column] for column in range(6)]]})
        (wave := env.empty_action()["Attacker"])[0, :2] = 0
        env.step({"Attacker": wave, "Defender": 55})
        picture = env.draw("rgb_array")
    Replay.load(tmp_path / "game").export(tmp_path / "game.html")
    with player(browser, tmp_path / "game.html") as page:
        page.keyboard.press("End")
        assert marked(page) == [[0, 0, 1, 1], [5, 5, 1, 1]]
        for row, column in np.ndindex(6, 6):
            x, y, side, _ = map(round, cell_box(env.game.config, row, column))
            own = picture[y : y + side, x : x + side].mean((0, 1))
            assert cell_of(page, row, column, 10).mean((0, 1)) == pytest.approx(own, abs=8)


def test_links_page_explains_itself_and_can_be_read_on_a_phone(browser, tmp_path):
    config = Config(bow_step=3, max_steps=40)
    training = train(config, 1001, 5)
    on_page(tmp_path / "link.html", 5, config, training, panels([(config, training.counts)]))
    with player(browser, tmp_path / "link.html", **PHONE) as page:
        assert page.locator("#facts dd").all_text_contents() == ["episode 1,001 of 1,001", "5"]
        assert page.text_content("#marks").count("Step 3: the bow of light arrives") == 1
        assert tuple(cell_of(page, 0, 2, 6)[50, 62]) == INK  # the hole
        assert page.get_attribute("#charts path:last-of-type >> nth=0", "stroke") == as_hex(BLUE)
        assert page.locator("#notes h2").count() == 4
        for picture, title in zip(page.locator("#notes img").all(), ("Honest", "Machine", "Shots"), strict=True):
            assert picture.get_attribute("alt").startswith(title) and picture.bounding_box()["width"] == 370
        assert page.locator("#notes .scrolls").evaluate_all("all => all.map(a => a.scrollWidth - a.clientWidth)") == [
            0,
            0,
        ]


class Foreign(Replay):
    def verify(self):
        super().verify()
        if len(self.actions) > 2:
            raise Diverged("the file says otherwise")


@pytest.mark.slow
def test_a_game_can_read_another_programs_files(tmp_path, monkeypatch, capsys):
    folder = tmp_path
    with record(playfield.make("DiskRaising-v0"), folder / "c") as env:
        env.reset(seed=0)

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
