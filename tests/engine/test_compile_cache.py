"""The cache of machine code, tried on a copy of the engine and a tiny package."""

import shutil
import subprocess
import sys

import pytest
from support import ROOT, environment

RULES = """
from playfield.kernels import compiled, rng
from tiny.parts.helper import bonus

def roll(stream):
    return rng.below(stream, 1) + bonus()

stream = rng.seeded(0)
print(compiled(roll, stream)(stream))
"""
HELPER = "from playfield.kernels import kernel\n@kernel\ndef bonus(): return 1"
AT_A_TERMINAL = "import sys; sys.stderr = sys.stdout; sys.stdout.isatty = lambda: True"


@pytest.fixture
def project(tmp_path):
    shutil.copytree(ROOT / "playfield", tmp_path / "playfield", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "tiny/parts").mkdir(parents=True)
    (tmp_path / "tiny/rules.py").write_text(RULES)
    (tmp_path / "tiny/parts/helper.py").write_text(HELPER)
    return tmp_path


def start(project, first="", **variables):
    env = environment(PYTHONPATH=str(project), PYTHONDONTWRITEBYTECODE="1", NUMBA_CACHE_DIR="", **variables)
    env["NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING"] = "1"  # or Numba resets a terminal's colours when it ends
    command = [sys.executable, "-c", f"{first}\nimport tiny.rules"]
    return subprocess.Popen(command, cwd=project, env=env, stdout=subprocess.PIPE, text=True)


def printed(process):
    return process.communicate()[0].strip()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.slow
def test_an_edit_to_a_helper_in_a_games_subfolder_or_the_engine_takes_effect(project):
    assert printed(start(project)) == "1"
    edit(project / "tiny/parts/helper.py", "return 1", "return 2")
    assert printed(start(project)) == "2"
    edit(project / "playfield/kernels/rng.py", "wide(count)) >> 32", "0) + 40")
    assert printed(start(project)) == "42"


@pytest.mark.slow
def test_four_processes_fill_one_empty_cache_and_the_next_reads_it(project):
    assert [printed(process) for process in [start(project) for _ in range(4)]] == ["1"] * 4
    assert printed(start(project, AT_A_TERMINAL)) == "1"


@pytest.mark.slow
def test_a_cut_or_damaged_file_is_compiled_again(project):
    assert printed(start(project)) == "1"
    (file,) = project.glob("tiny/**/*.nbc")
    whole = file.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:999] + bytes(64) + whole[1063:]):
        file.write_bytes(damaged)
        assert printed(start(project, AT_A_TERMINAL)).splitlines() == ["Compiling tiny; later runs start at once.", "1"]
        assert file.read_bytes() != damaged


@pytest.mark.posix
def test_a_full_disk_leaves_no_file_and_the_game_runs(project):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert printed(start(project, full)) == "1"
    assert not list(project.glob("tiny/__pycache__/*"))


def test_a_numba_that_lacks_a_private_part_is_refused_with_the_remedy(project):
    lacking = "import sys, numba.np.arrayobj as part; del part.store_item; sys.stderr = sys.stdout"
    last = printed(start(project, lacking)).splitlines()[-1]
    assert "lacks a part that Playfield needs" in last and 'pip install "numba>=' in last


@pytest.mark.posix
def test_with_no_writable_folder_it_compiles_in_memory(project):
    (project / "tiny/__pycache__").write_text("a file where the folder would be stops root too")
    assert printed(start(project, HOME="/dev/null", XDG_CACHE_HOME="/dev/null")) == "1"
    assert not list(project.rglob("*.nbc"))
