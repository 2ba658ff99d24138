"""The files that must stay equal."""

import tomllib

import pytest
from support import PACKAGES, ROOT

import playfield
from playfield._engine.numba_internals import SUPPORTED


@pytest.mark.parametrize("package", PACKAGES)
def test_a_games_project_files_match_the_others(package):
    folder = ROOT / package
    assert (folder / "setup.py").read_bytes() == (ROOT / "gym_td/setup.py").read_bytes()
    assert (folder / "LICENSE").read_bytes() == (ROOT / "LICENSE").read_bytes()
    assert all(alias.read_bytes() == (ROOT / alias.name).read_bytes() for alias in folder.glob("alias/*.py"))


def test_the_root_has_every_parts_version_and_dependencies():
    required = set((ROOT / "requirements.txt").read_text("utf-8").splitlines())
    for path in [ROOT / "pyproject.toml", *ROOT.glob("*/pyproject.toml")]:
        settings = tomllib.loads(path.read_text("utf-8"))
        assert settings["project"]["version"] == playfield.__version__
        assert set(settings["tool"].get("playfield", settings["project"]).get("dependencies", ())) <= required
    assert set(SUPPORTED) <= required


def test_the_citation_names_this_version():
    assert f"\nversion: {playfield.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
