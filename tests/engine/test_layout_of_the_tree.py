"""Who may import whom, and the files that must stay equal."""

import ast
import tomllib

import pytest
from support import PACKAGES, ROOT

import playfield

TOOLS = {f"playfield.{path.parent.name}" for path in ROOT.glob("playfield/*/__init__.py")} - {"playfield.kernels"}
# Modules that no game needs for playing, and that are imported only when they are asked for.
USERS_OF_TOOLS = {ROOT / "gym_alttp_gridworld/experiment/show.py", ROOT / "gym_generals/trained.py"}


def imports(path, at_the_top=False):
    tree = ast.parse(path.read_text("utf-8"))
    for node in tree.body if at_the_top else ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def offenders(paths, banned, **how):
    paths = list(paths)
    assert paths
    found = ((path, name) for path in paths for name in imports(path, **how))
    return [(path, name) for path, name in found if any(f"{name}.".startswith(f"{each}.") for each in banned)]


def test_the_engine_imports_no_game_and_its_base_imports_no_tool():
    assert not offenders(ROOT.glob("playfield/**/*.py"), PACKAGES)
    base = [*ROOT.glob("playfield/[a-z]*.py"), *ROOT.glob("playfield/kernels/*.py")]
    assert not offenders(base, TOOLS, at_the_top=True)


@pytest.mark.parametrize("package", PACKAGES)
def test_a_game_imports_no_other_game_and_its_rules_import_no_api(package):
    assert not offenders(ROOT.glob(f"{package}/**/*.py"), set(PACKAGES) - {package})
    assert not offenders(set(ROOT.glob(f"{package}/**/*.py")) - USERS_OF_TOOLS, TOOLS, at_the_top=True)
    kernels = [path for path in ROOT.glob(f"{package}/**/*.py") if path.stem in ("rules", "state", "observe", "bots")]
    assert not offenders(kernels, {"gymnasium", "pettingzoo", "pygame", "playfield.render.canvas", *TOOLS})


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
