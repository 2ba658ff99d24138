"""The site's replay files. These are made from games between our own bots."""

import contextlib
import functools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from site_support import compress, own_game, write_gior
from support import assert_same

from gym_generals import Replay, SiteReplay
from gym_generals.generals_io import gior
from gym_generals.generals_io.replays import shared_params
from playfield.cli import main
from playfield.learn.imitation.demonstrations import replays_in

duel = functools.cache(own_game)
# A corridor of five cells with a general at each end. Player 1 leaves at clock 60.
CORRIDOR = [18, "id", 5, 1, ["a", "b"], [], [], [], [0, 4], [], [[0, 0, 1, 0, 10]], [[1, 60]]]


@pytest.mark.slow
@pytest.mark.parametrize(
    "params",
    [{}, {"version": 5, "num_players": 3}, {"teams": (1, 2, 2, 1), "leapfrog": True}, {"torus": True, "sides": 7}],
    ids=str,
)
def test_a_game_of_our_own_gives_its_boards_and_winners_in_any_order(params, tmp_path):
    fields, boards, winners = own_game(**params)
    replay = SiteReplay.load(write_gior(tmp_path / "game.gior", fields))
    replay.verify()
    assert (replay.winners, replay.turns) == (winners, len(boards) - 1) and winners
    for clock in (replay.turns, 0, 51, 50, *range(replay.turns)):
        assert_same(replay.board(clock), boards[clock])
    replay.board(9)["army"][:] = 0
    assert_same(replay.board(9), boards[9])
    with pytest.raises(ValueError, match="clock must be"):
        replay.board(replay.turns + 1)


def test_a_custom_map_has_its_armies_swamps_deserts_and_lookouts(tmp_path):
    changes = {3: 2, 4: ["a", None, "c"], 8: [0, None, 4], 11: [[2, 60]], 14: [1], 15: [2], 16: [5], 23: [6], 24: [1]}
    moves = [[0, 0, 1, 0, 10], [0, 0, 5, 0, 14], [0, 1, 6, 0, 20]]
    replay = SiteReplay.load(write_gior(tmp_path / "game.gior", CORRIDOR, changes | {10: moves, 40: "unknown"}))
    assert replay.board(15)["army"].tolist() == [[1, 3, 0, 0, 8], [2, 0, 0, 0, 0]]
    assert replay.board(50)["army"].tolist() == [[20, 3, 0, 0, 27], [0, 0, 0, 0, 0]]
    assert replay.board(50)["owner"].tolist() == [[0, 0, -1, -1, 2], [-1] * 5]
    assert (replay.winners, replay.names) == ([0], ["a", "player_1", "c"])
    with pytest.raises(ValueError, match="the move of player 0 at clock 20 is illegal"):
        replay.verify()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({0: 4}, "version 4"),
        ({0: 19}, "version 19"),
        *(({21: [1, modifier]}, f"modifier {modifier},") for modifier in (5, 9, 10, 11)),
        ({28: [2]}, "tunnels"),
        ({34: [2]}, "strongholds"),
        ({2: 10**6}, "its width"),
        ({8: [0, 0]}, "each once"),
        ({9: [4]}, "generals lies on other terrain"),
        ({6: [2]}, "1 cities and 0 city armies"),
        ({10: [[0, 0, 1, 0, 10]] * 2}, "two moves"),
        ({10: [[0, 0, 1, 0, 10**9]]}, "each of its moves"),
        ({11: [[2, 5]]}, "departures"),
        ({12: [1]}, "teams"),
        ({19: [5]}, "its lights"),
        ({20: [-1]}, "speed"),
    ],
)
def test_a_file_that_cannot_be_played_rightly_is_refused_by_name(changes, cause, tmp_path):
    with pytest.raises(ValueError, match=f"game.gior cannot be played: .*{cause}"):
        SiteReplay.load(write_gior(tmp_path / "game.gior", CORRIDOR, changes))


def test_a_small_file_cannot_unpack_to_a_large_one():
    bits = [0, 0, *[1] * 8]  # one unit; then each piece is the last and one more
    for size in range(4, 20_000):
        bits += [size >> place & 1 for place in range(size.bit_length())]
    with pytest.raises(ValueError, match="unpacks to more than"):
        gior.decompress(np.packbits(bits).tobytes())


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 7) | st.sampled_from([10**30, 0.5, float("nan"), "", "A.B", {}]),
    lambda inner: st.lists(inner, max_size=5),
    max_leaves=8,
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from([i for i, _ in gior._FIELDS.values()]), _JSON, min_size=1, max_size=2))
def test_any_value_in_any_field_is_played_or_refused(tmp_path_factory, changes):
    path = write_gior(tmp_path_factory.getbasetemp() / "fuzzed.gior", CORRIDOR, changes)
    try:
        replay = SiteReplay.load(path)
    except ValueError as error:
        assert "fuzzed.gior cannot be played" in str(error)
    else:
        assert replay.board(replay.turns)["owner"].max() < len(replay.names)


def test_damaged_bytes_are_played_or_refused_and_a_cut_file_is_always_refused(tmp_path):
    data, rng, path = compress(json.dumps(CORRIDOR)), np.random.default_rng(0), tmp_path / "game.gior"
    for end in range(len(data) - 1):
        with pytest.raises(ValueError, match="cut short"):
            gior.decompress(data[:end])
    for _ in range(300):
        damaged = bytearray(data)
        damaged[rng.integers(len(data))] ^= 1 << rng.integers(8)
        path.write_bytes(damaged)
        with contextlib.suppress(ValueError):
            SiteReplay.load(path)


def test_the_replay_command_verifies_and_exports_a_file_whose_names_stay_text(tmp_path, capsys):
    fields, names = duel()[0], ["</script><b>x", "\N{CROWN} \x1b[2J"]
    path = write_gior(tmp_path / "game.GIOR", fields, {4: names})
    assert SiteReplay.load(path).names == names
    assert main(["replay", str(path), "--verify"]) == 0
    assert main(["replay", str(path), "--export", str(tmp_path / "game.html")]) == 0
    assert "<b>x" not in (tmp_path / "game.html").read_text("utf-8")
    write_gior(path, fields, {10: fields[10][:-1]})
    assert main(["replay", str(path), "--verify"]) == 1
    assert "its last entry leads to clock" in capsys.readouterr().err


@pytest.mark.parametrize(("speed", "clock"), [(1, 2000), (2, 4000)])
def test_a_game_that_the_site_ended_for_standing_still_verifies(speed, clock, tmp_path):
    changes = {10: [], 11: [[0, clock]], 19: [2], 20: [speed, 0.5]}
    path = write_gior(tmp_path / "game.gior", CORRIDOR, changes)
    replay = SiteReplay.load(path)
    replay.verify()
    assert (replay.winners, replay.turns) == ([1], clock + 1)
    assert Replay.load(path).params["grid"]["lights"] == (2,)


CORRIDOR_AS_JSON = {
    "version": 18,
    "mapWidth": 5,
    "mapHeight": 1,
    "usernames": ["a", "\N{CROWN}"],
    "generals": [0, 4],
    "cities": [2],
    "cityArmies": [40],
    "moves": [{"index": 0, "start": 0, "end": 1, "is50": True, "turn": 10}],
    "afks": [{"index": 1, "turn": 60}],
    "teams": None,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_json_form_is_played(encoding, tmp_path):
    path = tmp_path / "game.GIOReplay"
    path.write_text(json.dumps(CORRIDOR_AS_JSON, indent=2, ensure_ascii=False), encoding, newline="\r\n")
    replay = SiteReplay.load(path)
    assert (replay.winners, replay.turns, replay.names) == ([0], 61, ["a", "\N{CROWN}"])
    assert replay.board(11)["army"].tolist() == [[3, 3, 40, 0, 6]]
    assert main(["replay", str(path), "--verify"]) == 0


@pytest.mark.slow
def test_a_folder_gives_both_forms_one_space_and_leaves_out_a_file_with_an_illegal_move(tmp_path):
    (tmp_path / "a.gioreplay").write_text(json.dumps(CORRIDOR_AS_JSON))
    write_gior(tmp_path / "b.gior", CORRIDOR, {3: 2})
    write_gior(tmp_path / "c.gior", CORRIDOR, {10: [[0, 2, 1, 0, 10]]})
    refusals = []
    read = {path.name: replay.params["pad_to"] for path, replay in replays_in(tmp_path, {}, refusals)}
    assert read == {"a.gioreplay": (2, 5), "b.gior": (2, 5)}
    assert len(refusals) == 1 and "player 0 at clock 10 is illegal" in refusals[0]


def test_files_of_different_sizes_are_padded_to_one_space(tmp_path):
    paths = [write_gior(tmp_path / f"{i}.gior", fields) for i, fields in enumerate([duel()[0], CORRIDOR, [3]])]
    params = shared_params(paths)
    assert params == {"pad_to": list(duel()[1][0]["army"].shape)}
    padded = SiteReplay.load(paths[1], **params)
    assert_same(padded.board(61), SiteReplay.load(paths[1]).board(61))
    Replay.load(paths[1], params).verify()
    with pytest.raises(ValueError, match="takes no version"):
        Replay.load(paths[1], {"version": 5})
