"""The HTML player, in real Chromium."""

import numpy as np
import pytest
from browser import player, screen

from playfield.replay.page import PageEpisode, write_page

HOSTILE = "</script><b>bold</b> <!-- &amp; {{data}} \\u003c ü \u2028 <img src=x onerror=alert(1)>"


def moving_square(count, height=45, width=61):
    """Frames whose size is no multiple of a tile's, some of them repeated, all in one reused buffer."""
    background = np.random.default_rng(0).integers(256, size=(height, width, 3), dtype=np.uint8)
    frame = background.copy()
    for step in range(count):
        frame[:] = background
        frame[-9:, step // 2 % width :][:, :9] = (255, step // 2 % 256, 0)
        yield frame


@pytest.fixture
def page(browser, tmp_path):
    episodes = [
        PageEpisode("long", moving_square(400), [f"caption {i}" for i in range(300)], {100: "a mark", 7: "early"}),
        PageEpisode("short", moving_square(5, 16, 24)),
    ]
    write_page(tmp_path / "page.html", "A title", episodes, fps=20, notes=["wide " * 200])
    with player(browser, tmp_path / "page.html") as page:
        yield page


def step_of(page):
    return int(page.input_value("#slider"))


def test_the_slider_shows_each_frame_exactly_in_any_order(page):
    frames = [frame.copy() for frame in moving_square(400)]
    assert np.array_equal(screen(page), frames[0])
    for step in (1, 2, 399, 120, 121, 119, 0, 300):
        page.fill("#slider", str(step))
        assert np.array_equal(screen(page), frames[step])
        assert page.text_content("#position") == f"Step {step} of 399"
        assert page.text_content("#caption") == (f"caption {step}" if step < 300 else "")


def test_play_runs_and_pause_stops(page):
    page.click("#play")
    page.wait_for_selector("#position:not(:text-is('Step 0 of 399'))")
    page.get_by_role("button", name="Pause").click()
    stopped = step_of(page)
    page.wait_for_timeout(300)
    assert step_of(page) == stopped > 0


def test_play_stops_at_the_end_and_then_starts_over(page):
    page.fill("#slider", "397")
    page.click("#play")
    page.wait_for_selector("#position:text-is('Step 399 of 399')")
    page.get_by_role("button", name="Play").click()
    assert step_of(page) < 399


@pytest.mark.slow
def test_buttons_and_keys_step_within_the_episode(page):
    for button, step in [("#back", 0), ("#forward", 1), ("#forward", 2), ("#back", 1)]:
        page.click(button)
        assert step_of(page) == step
    page.focus("#slider")
    for key, step in [("ArrowRight", 2), ("End", 399), ("ArrowRight", 399), ("ArrowLeft", 398), ("Home", 0)]:
        page.keyboard.press(key)
        assert step_of(page) == step
    page.keyboard.press("Space")
    assert page.text_content("#play") == "Pause"


@pytest.mark.slow
def test_after_a_click_the_keys_still_belong_to_the_player(page):
    page.click("#forward")
    page.keyboard.press("Space")
    assert page.text_content("#play") == "Pause"
    page.keyboard.press("Home")
    page.click("#episode")
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.id") == "episode"
    page.keyboard.press("ArrowRight")
    assert page.text_content("#position") == "Step 1 of 399"


def test_what_is_reached_by_keyboard_keeps_its_own_keys(page):
    page.click("#back")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert (step_of(page), page.text_content("#play")) == (1, "Play")
    page.get_by_role("button", name="a mark").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    page.wait_for_selector("#notes pre:focus")
    page.wait_for_function("() => document.activeElement.scrollLeft > 0")
    assert step_of(page) == 1


def test_a_mark_stands_at_its_step_and_leads_there(page):
    assert page.locator("#marks button").all_text_contents() == ["Step 7: early", "Step 100: a mark"]
    tick, track = page.locator("#ticks span").last.bounding_box(), page.locator("#ticks").bounding_box()
    assert (tick["x"] + tick["width"] / 2 - track["x"]) / track["width"] == pytest.approx(100 / 399, abs=0.002)
    page.get_by_role("button", name="a mark").click()
    assert step_of(page) == 100
    assert page.text_content("#marks [aria-current=true]") == "Step 100: a mark"
    for key, step in [("p", 7), ("p", 0), ("N", 7), ("n", 100), ("n", 399)]:
        page.keyboard.press(key)
        assert step_of(page) == step


@pytest.mark.slow
def test_another_episode_has_its_own_size_length_and_marks(page):
    page.fill("#slider", "50")
    page.select_option("#episode", label="short")
    assert page.text_content("#position") == "Step 0 of 4"
    assert np.array_equal(screen(page), next(moving_square(1, 16, 24)))
    assert page.locator("#marks button, #ticks span").count() == 0


@pytest.mark.slow
def test_the_address_keeps_the_episode_and_the_step_and_a_wrong_one_does_no_harm(page):
    page.select_option("#episode", label="short")
    for _ in range(30):  # more changes than are written at once
        page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    page.wait_for_url("**#episode=2&step=3")
    page.reload()
    page.wait_for_selector("#position:text-is('Step 3 of 4')")
    page.evaluate("location.hash = 'episode=x&step=9999&view=-2&kind=none'")
    page.wait_for_selector("#position:text-is('Step 399 of 399')")


def test_text_stays_text(browser, tmp_path):
    episode = PageEpisode(HOSTILE, moving_square(1), [HOSTILE], {0: HOSTILE})
    write_page(tmp_path / "page.html", HOSTILE, [episode], 10, notes=[HOSTILE], intro=HOSTILE)
    with player(browser, tmp_path / "page.html") as page:
        for place in ("#title", "#intro", "#episode option", "#caption", "#notes pre"):
            assert page.text_content(place) == HOSTILE
        assert page.text_content("#marks button") == f"Step 0: {HOSTILE}"
        assert page.title() == HOSTILE
        assert page.locator("b, img").count() == 0


def test_the_frames_generator_may_fill_captions_and_marks(browser, tmp_path):
    captions, marks = [], {}

    def frames():
        yield from moving_square(3)
        captions.append("first")
        marks[np.int64(2)] = "last"

    write_page(tmp_path / "page.html", "", [PageEpisode("", frames(), captions, marks)], 10, moving_square(1))
    with player(browser, tmp_path / "page.html") as page:
        assert (page.text_content("#caption"), page.text_content("#marks")) == ("first", "Step 2: last")
        assert page.locator("#notes img").evaluate("image => image.naturalWidth") == 61


def test_what_does_not_change_is_stored_once(tmp_path):
    sizes = []
    for count, copies in ((1, 1), (200, 3)):
        episodes = (PageEpisode("", moving_square(count, 300, 400)) for _ in range(copies))
        write_page(tmp_path / "page.html", "", episodes, 10)
        sizes.append((tmp_path / "page.html").stat().st_size)
    assert sizes[1] < 1.2 * sizes[0]


BLACK = np.zeros((4, 4, 3), np.uint8)


@pytest.mark.parametrize(
    ("episodes", "fps", "message"),
    [
        ([], 10, "no episode"),
        ([PageEpisode("a", [])], 10, "no frame"),
        ([PageEpisode("a", [BLACK / 255])], 10, "must be uint8"),
        ([PageEpisode("a", [BLACK, BLACK[:2]])], 10, "frame 1 of 'a' has the size"),
        ([PageEpisode("a", [BLACK], ["one", "two"])], 10, "2 captions for 1 frames"),
        ([PageEpisode("a", [BLACK], marks={1: "late"})], 10, "a mark's step"),
        ([PageEpisode("a", [BLACK])], 0, "fps"),
    ],
)
def test_bad_input_is_refused_and_the_old_page_stays(tmp_path, episodes, fps, message):
    path = tmp_path / "page.html"
    path.write_text("old")
    with pytest.raises(ValueError, match=message):
        write_page(path, "", episodes, fps)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
