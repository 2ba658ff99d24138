"""A short visit in Firefox and in WebKit. Neither needs a driver: a script in the page reports to the test."""

import contextlib
import glob
import http.server
import json
import os
import shutil
import signal
import subprocess
from urllib.parse import unquote

import pytest
from desktop import x_server

import playfield
from playfield.replay import Note, write_index

# The index follows its first link. The game's page then seeks, reloads itself, and reports what it shows.
VISIT = """<script>
const report = found => location.assign(`ADDRESS/?${encodeURIComponent(JSON.stringify(found))}`);
onerror = report;
const shown = id => document.getElementById(id).textContent;
const timer = setInterval(() => {
  if (byId("player")?.disabled) return shown("caption").includes("cannot") && report(shown("caption"));
  clearInterval(timer);
  if (document.getElementById("episodes")) return document.querySelector("#episodes a").click();
  if (!location.hash.includes("step")) {
    for (const id of ["forward", "forward"]) document.getElementById(id).click();
    return location.reload();
  }
  const screen = document.getElementById("screen"), side = screen.width / 6, mark = document.querySelector(".made");
  report([shown("position"), document.querySelector("#moves td").textContent,
    document.querySelector(".note b").textContent,
    [...screen.getContext("2d").getImageData(2.5 * side, 0.4 * side, 1, 1).data],
    Math.round(mark.getBoundingClientRect().width / screen.clientWidth * 6)]);
}, 50);
</script>"""


class Listener(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith("/?"):
            self.server.report = json.loads(unquote(self.path[2:]))
        self.send_response(204)
        self.end_headers()


def firefox(folder, port):
    """The test's own server is its proxy, so that its calls home go nowhere."""
    proxy = {"type": 1, "http": "127.0.0.1", "ssl": "127.0.0.1", "http_port": port, "ssl_port": port}
    choices = {f"network.proxy.{name}": value for name, value in (proxy | {"failover_direct": False}).items()}
    choices |= {"network.dns.disabled": True, "network.proxy.allow_bypass": False}
    (folder / "user.js").write_text("".join(f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in choices.items()))
    return [shutil.which("firefox-esr") or shutil.which("firefox"), "--headless", "--no-remote", "--profile", folder]


def webkit(folder, port):
    return [next(iter(glob.glob("/usr/lib/*/webkit2gtk-*/MiniBrowser")), None)]


@pytest.mark.slow
@pytest.mark.parametrize("command_of", [firefox, webkit])
def test_the_index_leads_to_a_game_that_draws_seeks_and_keeps_its_place(command_of, tmp_path):
    with playfield.record(playfield.make("LinkToThePastEnv-v0"), tmp_path / "game") as env:
        env.reset(seed=0)
        for action in (2, 1):
            env.annotate(Note(action, [(action, 0.75)]))
            env.step(action)
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(http.server.HTTPServer(("127.0.0.1", 0), Listener))
        server.report, server.timeout, Listener.timeout = None, 0.5, 1
        (home := tmp_path / "home").mkdir()
        if (command := command_of(home, server.server_port))[0] is None:
            pytest.skip(f"{command_of.__name__} is not installed")
        index = write_index(tmp_path)
        for page in (index, tmp_path / "game.html"):
            script = VISIT.replace("ADDRESS", f"http://127.0.0.1:{server.server_port}")
            page.write_text(page.read_text("utf-8") + script, "utf-8")
        variables = {"PATH": os.environ["PATH"], "HOME": str(home), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        variables |= {"DISPLAY": stack.enter_context(x_server())} if command_of is webkit else {}
        process = stack.enter_context(subprocess.Popen([*command, index.as_uri()], env=variables, process_group=0))
        stack.callback(os.killpg, process.pid, signal.SIGKILL)
        for _ in range(240):
            if server.report is None:
                server.handle_request()
    assert server.report == ["Step 2 of 2", "move right: he walks", "75%", [24, 26, 30, 255], 2]
