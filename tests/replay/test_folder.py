"""The index of a folder, and the pages that it leads to."""

import os
import shutil

import pytest
from browser import PHONE, player, rows_of

import playfield
from playfield.cli import main
from playfield.replay import Replay, record, template, write_index

WHO = "<img src=x>  & ü"


def play_disk(path, agent, seed=0, steps=999, **params):
    with record(playfield.make("DiskRaising-v0", **params), path, agent) as env:
        observation, info = env.reset(seed=seed)
        act = playfield.agent_for(env, agent, 0) if agent == "reference" else lambda *_: 0
        while not env.outcome() and (steps := steps - 1) >= 0:
            observation, *_, info = env.step(act(observation, info))


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "games").mkdir()
    for seed, (name, agent) in enumerate([("a", "reference"), ("b #1?", WHO), ("index", WHO)]):
        play_disk(folder / name, agent, seed)
    play_disk(folder / "c", WHO, 3, steps=2)
    (folder / "cut.replay").write_bytes(b"cut")
    return folder


@pytest.fixture(scope="module")
def tournament(tmp_path_factory):
    folder, agents = tmp_path_factory.mktemp("tournament"), ["--agent=hunter", "--agent=random"]
    assert main(["tournament", "gym-generals-v0", *agents, "--episodes=2", "--replays", str(folder)]) == 0
    return folder


def links_in(index):
    return {each["file"]: each["link"] for each in template.data_in(index)["episodes"]}


def column(page, heading):
    headings = page.locator("#episodes th").all_text_contents()
    return [row[headings.index(heading)] for row in rows_of(page, "#episodes")]


@pytest.mark.slow
def test_a_tournament_has_standings_and_pairs_whose_numbers_lead_to_the_games(browser, tournament):
    with player(browser, tournament / "index.html", "#episodes td") as page:
        assert rows_of(page, ".standings") == [
            ["hunter", "4", "4", "0", "0", "100%", "1"],
            ["random", "4", "0", "0", "4", "0%", "-1"],
            ["hunter", "", "4–0–0"],  # noqa: RUF001
            ["random", "0–0–4", ""],  # noqa: RUF001
        ]
        assert column(page, "Result") == ["win"] * 4 and sorted(column(page, "Seat")) == list("AABB")
        page.locator(".standings a.loss").last.click()
        page.wait_for_selector("#episodes td.loss")
        assert [column(page, each) for each in ("Agent", "Against")] == [["random"] * 4, ["hunter"] * 4]
        assert column(page, "Steps") == sorted(column(page, "Steps"), key=int)  # The quickest loss is the worst.


@pytest.mark.slow
def test_both_ways_back_from_a_game_keep_the_filter_and_the_order(browser, tournament):
    with player(browser, tournament / "index.html", "#episodes td") as page:
        page.select_option("#agent", "random")
        for _ in range(2):
            page.click("#by-steps")
        listed, steps = rows_of(page, "#episodes"), column(page, "Steps")
        assert steps == sorted(steps, key=int, reverse=True)
        for back in (page.go_back, lambda: page.click("#index")):
            page.get_by_role("link", name="Watch").first.click()
            page.wait_for_selector("#play:enabled")
            page.keyboard.press("End")
            assert page.text_content("#position") == f"Step {steps[0]} of {steps[0]}"
            assert "hunter takes random's general" in page.text_content("#marks")
            assert page.title().startswith(("hunter v random in Generals, seed", "random v hunter in Generals, seed"))
            back()
            page.wait_for_selector("#episodes td")
            assert rows_of(page, "#episodes") == listed and page.input_value("#agent") == "random"


def test_the_list_has_the_worst_first_keeps_unlike_games_apart_and_fits_a_phone(browser, folder):
    for seed in (0, 1):
        play_disk(folder / f"short{seed}", "\u202eevil", seed, max_steps=1)
    shutil.copy(folder / "a.replay", folder / "the same again.replay")
    with player(browser, write_index(folder), "#episodes td", **PHONE) as page:
        assert page.text_content("#summary") == "6 of 6 games" and "cut.replay" in page.text_content("#faults")
        games = ["DiskRaising-v0", "DiskRaising-v0, max_steps=1"]
        assert page.locator(".standings > p").all_text_contents() == games
        assert "\u202e" not in page.inner_text("main") and WHO in page.inner_text("#episodes")
        assert page.evaluate("document.querySelector('#episodes').scrollWidth") <= 390
        assert page.evaluate("document.documentElement.scrollWidth") == 390 and page.locator("img").count() == 0
        page.select_option("#rules", label=games[0])
        assert column(page, "Result") == ["loss", "loss", "win", "unfinished"]
        page.locator("#episodes tbody tr").first.tap()
        page.wait_for_selector("#play:enabled")
        assert page.text_content("#ending").startswith("loss")


def test_a_page_is_drawn_once_wherever_the_folder_goes_and_again_if_its_replay_changes(folder):
    links = links_in(write_index(folder))
    assert links == {
        "a.replay": "a.html",
        "b #1?.replay": "b%20%231%3F.html",
        "c.replay": "c.html",
        "cut.replay": "",
        "index.replay": "index.2.html",
    }
    copy = shutil.copytree(folder, folder.with_name("copy"))
    for page in copy.glob("*.html"):
        os.utime(page, (0, 0))
    play_disk(copy / "c", WHO, 3, steps=3)
    assert links_in(write_index(copy)) == links
    assert {page.name for page in copy.glob("*.html") if page.stat().st_mtime} == {"c.html", "index.html"}
    assert template.data_in(copy / "c.html")["summary"]["steps"] == 3


def test_no_file_of_the_users_is_replaced(folder, capsys):
    Replay.load(folder / "a").export(folder / "c.html")
    for name in ("index.html", "a.html"):
        (folder / name).write_text("my notes on playfield-index")
    own = {path: path.read_bytes() for path in folder.iterdir()}
    for _ in range(2):
        assert main(["replay", str(folder)]) == 0
        assert capsys.readouterr().out == f"saved {folder / 'index.2.html'}\n"
    assert {path: path.read_bytes() for path in own} == own
    assert {"a.2.html", "c.2.html", "index.3.html"} < set(links_in(folder / "index.2.html").values())
    assert len(list(folder.iterdir())) == len(own) + 5


def test_a_limit_draws_the_worst_and_a_later_run_the_rest(folder):
    assert main(["replay", str(folder), "--pages", "2"]) == 0
    assert {file for file, link in links_in(folder / "index.html").items() if link} == {"b #1?.replay", "index.replay"}
    write_index(folder)
    assert sum(map(bool, links_in(write_index(folder, pages=0)).values())) == 4
