import re

import pytest
from learning import needs
from support import ROOT, run_python

BRIEFLY = {
    "masked_ppo.py": ("torch", ["--steps", 20480], r"20480 steps, mean return -?\d"),
    "tree_search.py": ("gymnasium", ["--episodes", 1], r"return 0\.9"),
    "stalker.py": ("gymnasium", ["--games", 3, "--opponent", "expander"], r"won 3 of 3"),
    "rllib_single.py": ("ray", ["--iterations", 1], r"4\d{3} steps, mean return -?\d"),
    "rllib_generals.py": ("ray", ["--iterations", 1], r"(?s)2\d{3} steps.*won \d+, lost \d+, drew \d+"),
}
BASELINES = ("ppo.py", "maskable_ppo.py", "dqn.py", "reference.py")  # tests/suite runs these.


def test_every_example_is_run():
    assert {path.name for path in ROOT.glob("examples/*.py")} == {*BRIEFLY, *BASELINES}


@pytest.mark.slow
@pytest.mark.parametrize("name", [pytest.param(name, marks=needs(module)) for name, (module, *_) in BRIEFLY.items()])
def test_an_example_runs(name):
    _, arguments, expected = BRIEFLY[name]
    result = run_python(ROOT / "examples" / name, *arguments)
    assert result.returncode == 0, result.stderr
    assert re.search(expected, result.stdout), result.stdout
