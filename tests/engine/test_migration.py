"""The manual's game gains a field, and opens what its first version stored."""

import pickle
import re
import sys
from types import ModuleType

import pytest
from support import ROOT, assert_same, play

FIRST = re.search(r"```python\n(.*?)\nregister", (ROOT / "docs/new-game.md").read_text("utf-8"), re.DOTALL)[1]
CHANGES = {
    "    board: Record\n": "    caught: Array\n    board: Record\n",
    "Layout(State, ": "Layout(State, caught=Field(np.int64, (1,), since=2), ",
    "        board.row, board.col = 0,": "        state.caught[0] += 1\n        board.row, board.col = 0,",
    "    def text(": """    state_version = 2

    def migrate(self, old, state, version):
        state.caught[0] = old.clock.steps // (self.config.side - 1)

    def text(""",
}


@pytest.fixture
def install(monkeypatch, tmp_path):
    def version(number):
        source, module = FIRST, ModuleType(f"catch{number}")
        for old, new in CHANGES.items() if number == 2 else ():
            assert old in source
            source = source.replace(old, new)
        module.__file__ = str(tmp_path / f"catch{number}.py")
        (tmp_path / f"catch{number}.py").write_text(source, "utf-8")
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(compile(source, module.__file__, "exec"), vars(module))
        return module.CatchEnv(side=3)

    return version


def test_a_snapshot_and_a_pickle_of_version_1_open_in_version_2(install):
    old, new = install(1), install(2)
    observation, info = old.reset(seed=0)
    for _ in range(7):
        observation, *_ = old.step(1 + int(observation[1] > observation[2]) - int(observation[1] < observation[2]))
    snapshot, pickled = old.get_state(), pickle.dumps(old)
    future = play(old, 20, start=(observation, info))
    new.set_state(snapshot)
    for env in (new, pickle.loads(pickled.replace(b"catch1", b"catch2"))):
        assert env.batch.state().caught[0] == 3
        assert_same(play(env, 20, start=(env.observe(), info)), future)
    with pytest.raises(ValueError, match=r"format 1\.2 and this release reads 1\.1: upgrade"):
        old.set_state(new.get_state())
