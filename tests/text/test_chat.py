"""`chat:` players, against a server of our own on loopback."""

import gzip
import json
import os
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from learning import command, needs, report

import playfield
from playfield.players.names import is_code, without_code

pytestmark = needs("openai")
KEY, DISK = "sk-a-secret-of-this-test", "DiskRaising-v0"


def completion(content, finish="stop", **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"headers": dict(self.headers)})
        status, body = self.server.reply(request)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply = [], lambda request: completion("Resting. <action>wait 99</action>")
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def in_turn(server, *replies):
    remaining, later = iter(replies), server.reply
    server.reply = lambda request: next(remaining, None) or later(request)


@pytest.mark.slow
def test_a_model_is_told_what_the_text_environment_tells(server):
    in_turn(server, completion("wait 2"), completion("push 20"))
    found = report("eval", DISK, "chat:org/tiny:1b?temperature=0.5", episodes=1)
    env = playfield.make_text(DISK)
    told = [env.reset(seed=found["first_seed"])[0], env.step("wait 2")[0], env.step("push 20")[0]]
    last = server.requests[-1]
    assert [each["content"] for each in last["messages"]] == [env.rules, told[0], "wait 2", told[1], "push 20", told[2]]
    assert (last["model"], last["temperature"]) == ("org/tiny:1b", 0.5)
    assert not {"x-stainless-os", "x-stainless-arch"} & set(map(str.lower, last["headers"]))
    usage = {"requests": 3, "prompt_tokens": 30, "completion_tokens": 9, "unreadable": 0, "illegal": 1}
    assert found["usage"] == {"chat:org/tiny:1b?temperature=0.5": usage}
    assert not os.listdir()


def test_refused_empty_and_cut_off_replies_are_unreadable_and_a_rate_limit_is_waited_out(server):
    cut = completion("wait 4", "length"), completion("<action>wait 4", "length")
    in_turn(server, completion(None, refusal="I cannot."), (429, {}), (503, {}), completion(""), *cut)
    (usage,) = report("eval", DISK, "chat:m", episodes=1)["usage"].values()
    assert (usage["requests"], usage["unreadable"], len(server.requests)) == (5, 4, 7)
    assert "Step 4 of" in server.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize("reply", [(401, {"error": {"message": f"bad key {KEY}"}}), (429, {}), (200, {"choices": []})])
def test_a_failed_request_ends_the_run_and_shows_no_key(server, reply):
    server.reply = lambda request: reply
    error = command("eval", DISK, "--agent=chat:m", "--episodes=1", status=2)
    assert "chat:m" in error and KEY not in error and len(error.splitlines()) == 1


def test_episodes_are_played_at_once(server):
    together = threading.Barrier(3, timeout=60)
    server.reply = lambda request: (together.wait(), completion("wait 99"))[1]
    assert "3 requests, 30 prompt tokens" in command("eval", DISK, "--agent=chat:m", "--episodes=3", "--jobs=3")


@pytest.mark.parametrize("status", [2, 130])
@pytest.mark.posix
def test_a_stopped_evaluation_goes_on_without_paying_again(server, status):
    expected, paid, stopped = report("eval", DISK, "chat:m", episodes=4), server.reply, threading.Event()

    def stop(request):
        if status == 130:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            stopped.wait(60)
        return 400, {}

    server.reply = stop
    in_turn(server, paid(None), paid(None))
    assert "2 episodes are kept" in command("eval", DISK, "--agent=chat:m", "--episodes=4", "--jobs=1", status=status)
    stopped.set()
    server.requests, server.reply = [], paid
    assert report("eval", DISK, "chat:m", episodes=4, more=["--replays=games"]) == expected
    assert len(server.requests) == 2 and os.listdir() == ["games"]
    assert len(list(Path("games").glob("*.replay"))) == 4


def test_a_replay_keeps_the_answers_and_no_key(server):
    server.reply = lambda request: completion(f"I was sent {KEY}.\nwait 99")
    report("eval", DISK, "chat:m", episodes=1, more=["--replays=games"])
    (replay,) = Path("games").glob("*.replay")
    stored = gzip.decompress(replay.read_bytes()).decode()
    assert "I was sent [key]." in stored and KEY not in stored


@pytest.mark.parametrize(
    ("env_id", "answer", "seat", "effect"),
    [
        ("TD-def-small-v0", "save 8; send 1 runner down road 0", "You play the attacker", "1 runner at"),
        ("TD-atk-small-v0", "build arrow at 9,9; wait 99", "You play the defender", "arrow at 9,9"),
        ("gym-generals-v0", "wait 20", "You are b", "b: army 11, land 1"),
        ("EcoCiv-v0", "found with settler 0; wait 30", "You are player 3", "Step 20"),
    ],
)
def test_a_model_can_be_the_opponent(server, env_id, answer, seat, effect):
    server.reply = lambda request: completion(answer)
    with playfield.record(playfield.make_text(env_id, opponents="chat:m"), "game.replay") as env:
        env.reset(seed=0)
        while (result := env.step("wait 1"))[4]["game_steps"] < 20:
            pass
    asked = len(server.requests)
    assert effect in result[0] and asked <= 3
    assert seat in server.requests[-1]["messages"][0]["content"]
    playfield.Replay.load("game.replay").verify()
    assert len(server.requests) == asked


def test_a_name_from_a_file_calls_no_model(server):
    Path("chat:m").mkdir()
    assert is_code(" Chat:m") and without_code({"opponents": ["green", "chat:m"]}) == {}


@pytest.mark.parametrize(("name", "message"), [("chat: ", "name of a model"), ("chat:m?api_key=1", "OPENAI_API_KEY")])
def test_a_bad_name_is_refused(server, name, message):
    assert message in command("eval", DISK, f"--agent={name}", status=2)


def test_a_model_can_enter_a_tournament(server):
    found = report("tournament", "gym-generals-v0", "chat:m", "expander", episodes=1, max_steps=6)
    assert found["usage"]["chat:m"]["requests"] == 2
    assert sorted("You are a." in each["messages"][0]["content"] for each in server.requests) == [False, True]
