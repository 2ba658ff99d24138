import json
import runpy
import sys

from games import STEPS
from support import ROOT


def test_the_sample(sample):
    sample()


def test_the_example(game, monkeypatch, capsys):
    """[`masked_ppo.py`](../examples/masked_ppo.py), a loop in the manner of CleanRL"""
    sizes = f"--steps={STEPS} --num-envs=5 --horizon={STEPS // 5} --width=8 --epochs=1 --minibatches=2".split()
    monkeypatch.setattr(sys, "argv", ["masked_ppo.py", game.full_id, f"--params={json.dumps(game.params)}", *sizes])
    left = runpy.run_path(str(ROOT / "examples/masked_ppo.py"))
    assert f"{STEPS} steps, mean return" in capsys.readouterr().out
    assert all(weight.isfinite().all() for weight in left["weights"]) and left["actor"][-1].bias.any()
    for mask, actions in zip(left["masks"].split(left["choices"], 2), left["actions"].split(1, 2), strict=True):
        assert mask.gather(2, actions).all()
