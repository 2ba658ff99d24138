"""Lists of rules, and the TOML files that hold them. `docs/game-boy.md` describes the format."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

from playfield.cli import replacing
from playfield.plugin import refused, unknown
from pyboyenv.rom import read_file
from pyboyenv.rules import DONE, Rule, lower_keys, parse_rule

FILE_VERSION = 1
MAX_RULES = 1024
_LARGEST = 2**20


def parse_rules(name: str, given: Any) -> tuple[Rule, ...]:
    if isinstance(given, str | os.PathLike):
        return read_rules(given)
    if not (isinstance(given, list | tuple) and len(given) <= MAX_RULES):
        raise refused(name, f"a list of at most {MAX_RULES} rules, or the path of a rule file", given)
    return tuple(map(parse_rule, given))


def read_rules(path: str | os.PathLike[str]) -> tuple[Rule, ...]:
    return _rules_in(read_file(path, "rule file", _LARGEST), path)


def _rules_in(data: bytes, path: str | os.PathLike[str]) -> tuple[Rule, ...]:
    try:
        tables = lower_keys(tomllib.loads(data.decode("utf-8-sig")))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the rule file {path} is not TOML in UTF-8: {error}") from None
    if str(version := tables.pop("version", FILE_VERSION)) != str(FILE_VERSION):
        raise ValueError(f"the rule file {path} has version {version!r}, and this release reads {FILE_VERSION}")
    rules = []
    for kind, entries in tables.items():
        if kind not in ("reward", "done"):
            raise ValueError(f"the rule file {path} has an {unknown('table', kind, ('reward', 'done', 'version'))}")
        if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
            raise ValueError(f"the rule file {path} must begin each {kind} rule with the line [[{kind}]]")
        for count, entry in enumerate(entries, 1):
            where = f" ([[{kind}]] number {count} of {path})"
            rules.append(parse_rule({"value": DONE, **entry} if kind == "done" else entry, where))
            if (rules[-1].value == DONE) != (kind == "done"):
                raise ValueError(f"bad rule{where}: a reward rule has a number for its value, and a done rule none")
    return parse_rules(f"the rule file {path}", rules)


def append_rule(path: Path, rule: Rule) -> None:
    """Add a rule to a file, or begin one. What the file holds, comments too, stays as it is."""
    before = read_file(path, "rule file", _LARGEST) if path.exists() else f"version = {FILE_VERSION}\n".encode()
    if rule in _rules_in(before, path):
        return
    lines = ["", "[[done]]" if rule.value == DONE else "[[reward]]"]
    for key, value in rule.changed().items():
        if (key, value) != ("value", DONE):
            lines.append(f"{key} = " + (f"0x{value:04X}" if key == "address" else json.dumps(value)))
    after = before.removesuffix(b"\n") + "\n".join(["", *lines, ""]).encode()
    _rules_in(after, path)
    with replacing(path) as draft:
        draft.write_bytes(after)
