"""`playfield serve`, with OpenEnv's own client."""

import subprocess
import sys

import pytest
from learning import needs
from support import environment

import playfield

pytestmark = needs("openenv")


@pytest.fixture(scope="module")
def url():
    arguments = [sys.executable, "-m", "playfield", "serve", "DiskRaising-v0", "--port=0", "--sessions=2"]
    with subprocess.Popen(arguments, env=environment(), stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            yield address
        finally:
            server.terminate()


def client(url):
    from openenv.core.generic_client import GenericEnvClient

    return GenericEnvClient(base_url=url).sync()


def test_two_clients_play_their_own_games_and_a_third_is_refused(url):
    with client(url) as first, client(url) as second:
        pairs = [(first, playfield.make_text("DiskRaising-v0")), (second, playfield.make_text("DiskRaising-v0"))]
        for seed, (remote, local) in enumerate(pairs):
            seen = remote.reset(seed=seed).observation
            assert (seen["text"], seen["info"], seen["rules"]) == (*local.reset(seed=seed), local.rules)
        with pytest.raises(Exception, match=r"(?i)capacity|1000|1013"), client(url) as third:
            third.reset()
        for answer in ("wait 3", "what?", "wait 99"):
            for remote, local in pairs:
                found, (text, reward, terminated, *_) = remote.step({"answer": answer}), local.step(answer)
                assert (found.observation["text"], found.reward, found.done) == (text, reward, terminated)


@pytest.mark.slow
def test_a_client_sets_no_parameter_and_sends_no_large_message(url):
    import httpx
    from websockets.exceptions import ConnectionClosed

    with client(url) as remote:
        with pytest.raises(RuntimeError, match="only seed"):
            remote.reset(options={"max_steps": 3})
        remote.reset(seed=0)
        assert remote.step({"answer": "x" * 2**19}).observation["info"]["illegal_move"]
        with pytest.raises(ConnectionClosed):
            remote.step({"answer": "x" * 2**20})
    assert httpx.post(f"{url}/reset", json={"episode_id": "x" * 2**20}).status_code == 413
    assert httpx.post(f"{url}/reset", json={"seed": 0}).status_code == 200
