"""These start a real Ray, on loopback and without its dashboard or usage statistics."""

import json
import os
import sys

import pytest
from learning import needs, report, trained
from support import assert_same, output_of

from playfield.learn import checkpoints, local_ray

pytestmark = [needs("ray"), needs("torch")]
GENERALS = "gym-generals-v0"
SMALL = {"grid_factory": {"grid_dims": (5, 5)}, "max_steps": 60}
DOOMED = """
import os, pathlib, signal

def act(observation, rng):
    mark = pathlib.Path({mark!r})
    if os.getpid() != {driver} and observation[0] > 0.2 and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return rng.choice([2, 2, 0])
"""


@pytest.mark.slow
def test_the_flag_starts_a_ray_whose_results_and_replays_are_the_local_ones(tmp_path):
    import ray

    run = trained(tmp_path, GENERALS)
    found = [
        report("eval", GENERALS, run, "hunter", episodes=12, more=["--replays", tmp_path / name, *flags], **SMALL)
        for name, flags in {"here": [], "there": ["--ray"]}.items()
    ]
    assert found[0] == found[1]
    here, there = (
        {path.name: path.read_bytes() for path in (tmp_path / name).glob("*.replay")} for name in ("here", "there")
    )
    assert here == there and len(here) == 24
    assert not ray.is_initialized()


@pytest.mark.slow
def test_a_killed_worker_changes_no_result(tmp_path, monkeypatch):
    mark = tmp_path / "killed"
    (tmp_path / "doomed.py").write_text(DOOMED.format(mark=str(mark), driver=os.getpid()), "utf-8")
    with local_ray(num_cpus=2):
        monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])  # The workers cannot import it.
        expected = report("eval", "DiskRaising-v0", "doomed:act", episodes=25)
        assert not mark.exists()
        assert report("eval", "DiskRaising-v0", "doomed:act", episodes=25, more=["--ray"]) == expected
    assert mark.exists()


@pytest.mark.slow
def test_seeds_trained_on_ray_are_those_trained_here_and_a_running_ray_is_left_running(tmp_path):
    import ray

    with local_ray(num_cpus=1):
        with local_ray():
            pass
        assert ray.is_initialized()
        there = trained(tmp_path / "there", "DiskRaising-v0", "--ray", "--seed", 0, 1)
        assert ray.is_initialized()
    assert_same(checkpoints.load(there).arrays, checkpoints.load(trained(tmp_path, "DiskRaising-v0")).arrays)
    assert len((tmp_path / "there/seed1/curve.csv").read_text().splitlines()) == 3


@pytest.mark.slow
def test_a_tournament_joins_a_running_cluster_by_its_address():
    import ray

    agents = "random", "expander"
    with local_ray(num_cpus=2):
        address = ray.get_runtime_context().gcs_address
        assert address.startswith("127.0.0.1:")
        assert "dashboard" not in ray._private.worker._global_node.all_processes
        arguments = ["tournament", GENERALS, *(f"--agent={agent}" for agent in agents), "--episodes=11", "--json"]
        code = f"import gym_generals, playfield.cli as c; c.main({[*arguments, '--ray', address]})"
        found = json.loads(output_of(code))
        assert len(ray._private.state.jobs()) == 2
    assert found == report("tournament", GENERALS, *agents, episodes=11)
