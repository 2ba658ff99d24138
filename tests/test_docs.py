"""The manual's code runs, and its links lead somewhere."""

import re

import pytest
from learning import needs
from support import ROOT, run_python

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUN_HERE = [page for page in PAGES if page.name != "libraries.md"]  # .ci/libraries runs that page's samples.


def samples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def with_its_extra(page):
    trains = re.search("sb3_contrib|stable_baselines3|torch|Trainer", "".join(samples(page)))
    return pytest.param(page, marks=[needs("sb3_contrib")] if trains else [], id=page.name)


@pytest.mark.slow
@pytest.mark.parametrize("page", [with_its_extra(page) for page in RUN_HERE if samples(page)])
def test_a_pages_samples_run_in_order(page, tmp_path):
    (tmp_path / "samples.py").write_text("\n".join(samples(page)), "utf-8")
    result = run_python("samples.py", cwd=tmp_path)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_run_in_every_shell(page):
    """PowerShell and cmd have their own variables, loops and line breaks, and cmd has no single quotes."""
    commands = re.findall(
        r"^(?:    )?((?:playfield|python|pip|pytest|export|for \w+ in .*; do)\b.*)", page.read_text("utf-8"), re.M
    )
    unquoted = (re.sub(r'"[^"$]*"| #.*', "", command) for command in commands)
    assert [command for command in unquoted if re.search(r"[$&;'\\]|^export ", command)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_exist(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
