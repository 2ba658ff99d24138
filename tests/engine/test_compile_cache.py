"""The cache of machine code, tried on a copy of the engine and a tiny package."""

import shutil
import subprocess
import sys

import pytest
from support import ROOT, environment

RULES = """
from playfield.kernels import rng
from playfield._engine.compiler import compiled
from tiny.helper import bonus

def roll(stream):
    return rng.below(stream, 1) + bonus()

stream = rng.seeded(0)
print(compiled(roll, stream)(stream))
"""


@pytest.fixture
def project(tmp_path):
    shutil.copytree(ROOT / "playfield", tmp_path / "playfield", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny/rules.py").write_text(RULES)
    (tmp_path / "tiny/helper.py").write_text(
        "from playfield._engine.compiler import kernel\n@kernel\ndef bonus(): return 1"
    )
    return tmp_path


def start(project, **variables):
    env = environment(PYTHONPATH=str(project), PYTHONDONTWRITEBYTECODE="1", NUMBA_CACHE_DIR="", **variables)
    command = [sys.executable, "-c", "import tiny.rules"]
    return subprocess.Popen(command, cwd=project, env=env, stdout=subprocess.PIPE, text=True)


def printed(process):
    return process.communicate()[0].strip()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_an_edit_to_a_helper_in_the_game_or_the_engine_takes_effect(project):
    assert printed(start(project)) == "1"
    edit(project / "tiny/helper.py", "return 1", "return 2")
    assert printed(start(project)) == "2"
    edit(project / "playfield/kernels/rng.py", "wide(count)) >> 32", "0) + 40")
    assert printed(start(project)) == "42"


def test_eight_processes_fill_one_empty_cache_and_the_next_reads_it(project):
    assert [printed(process) for process in [start(project) for _ in range(8)]] == ["1"] * 8
    log = printed(start(project, NUMBA_DEBUG_CACHE="1"))
    assert "data loaded" in log and "data saved" not in log


def test_with_no_writable_folder_it_compiles_in_memory(project):
    (project / "tiny/__pycache__").write_text("a file where the folder would be stops root too")
    assert printed(start(project, HOME="/dev/null", XDG_CACHE_HOME="/dev/null")) == "1"
    assert not list(project.rglob("*.nbi"))
