"""What holds from one process, and one release, to the next."""

import json

import pytest
from support import CASES, ONE_OF_EACH_PACKAGE, PACKAGES, ROOT, assert_same, digest, output_of, play

from playfield._util.files import replacing
from playfield.testing.plain_python import forge_snapshots


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_stored_playthrough_has_not_drifted(case, request):
    """A failure means that behaviour changed, which needs a new ID version."""
    path = ROOT / "tests" / "playthroughs" / f"{case.package}.json"
    stored = json.loads(path.read_text("utf-8")) if path.exists() else {}
    found = digest(play(case.make(max_steps=200), 300))
    if request.config.getoption("--record-playthroughs") and str(case) not in stored:
        stored[str(case)] = found
        with replacing(path) as draft:
            draft.write_text(json.dumps(stored, indent=2) + "\n", "utf-8")
    assert stored.get(str(case)) == found


@pytest.mark.slow
@pytest.mark.parametrize("package", PACKAGES)
def test_importing_a_game_imports_nothing_heavy_and_no_other_game(package):
    modules = set(output_of(f"import sys, {package}; print(*sys.modules)").split())
    assert modules & {"numba", "pygame", "gym", "torch", "scipy", "pyboy", *PACKAGES} == {package}


@pytest.mark.slow
@pytest.mark.parametrize("package", PACKAGES)
def test_plain_python_gives_the_compiled_results(package):
    chosen = f"[case for case in CASES if case.package == {package!r}]"
    code = f"from support import *\nfor case in {chosen}: print(digest(play(case.make(), 40)))"
    expected = [digest(play(case.make(), 40)) for case in CASES if case.package == package]
    assert output_of(code, NUMBA_DISABLE_JIT="1", PYTHONWARNINGS="error::RuntimeWarning").split() == expected


@pytest.mark.slow
@pytest.mark.parametrize("case", ONE_OF_EACH_PACKAGE, ids=str)
@pytest.mark.parametrize("context", ["spawn", "forkserver"])
def test_workers_in_new_processes_play_the_same_games(case, context):
    native = case.make_vec(2)
    workers = case.make_vec(2, vectorization_mode="async", vector_kwargs={"context": context})
    assert_same(workers.reset(seed=3), native.reset(seed=3))
    actions = native.action_space.sample()
    assert_same(workers.step(actions), native.step(actions))
    workers.close()


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_forged_snapshot_is_refused_or_playable(case):
    """With NUMBA_BOUNDSCHECK=1 this shows that `is_sound` lets nothing through that leaves an array."""
    forge_snapshots(case)
