"""Gives each test the games and the parameters of its rows in the table, and refuses a row that has no test."""

import importlib.metadata

import pytest
from games import GAMES
from table import ROWS, SAMPLES


def pytest_addoption(parser):
    parser.addoption("--release", required=True, help="the library under test, as name==version")


def rows_of(config):
    library, version = config.getoption("--release").split("==")
    installed = importlib.metadata.version(library).partition("+")[0]
    assert installed == version, f"the table says {library} {version}, and the job has {installed}"
    return [row for row in ROWS if row.library == library]


def pytest_generate_tests(metafunc):
    """A test that takes a `game` has the text of its row as its docstring."""
    if "game" in metafunc.fixturenames:
        rows, entry = rows_of(metafunc.config), metafunc.function.__doc__
        tested = {test.__doc__ for name, test in vars(metafunc.module).items() if name.startswith("test_")}
        assert entry in [row.entry for row in rows], f"the table lacks the row {entry}"
        assert not (untested := {row.entry for row in rows} - tested), f"no test shows the rows {untested}"
        for_rows = [GAMES[row.games](row.params) for row in rows if row.entry == entry]
        assert all(for_rows), f"no game fits the row {entry}"
        metafunc.parametrize("game", [game for games in for_rows for game in games], ids=str)


@pytest.fixture
def sample(request, tmp_path, monkeypatch):
    """Runs the code in the library's section of the page."""
    code = SAMPLES[rows_of(request.config)[0].heading]
    assert code, "the section has no sample"
    monkeypatch.chdir(tmp_path)
    return lambda: exec(compile(code, "docs/libraries.md", "exec"), {"__name__": "__main__"})
