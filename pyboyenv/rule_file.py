"""Rules with the names that they use, from parameters or from a TOML file. `docs/game-boy.md` describes the format."""

import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from playfield.cli import replacing
from playfield.plugin import refused, unknown
from pyboyenv.addresses import Names, Value, built, lower_keys, read_symbols
from pyboyenv.rom import read_file
from pyboyenv.rules import DONE, Rule, parse_rule

FILE_VERSIONS = ("1", "2")  # The second only adds to the first.
MAX_RULES = MAX_VALUES = 1024
_LARGEST = 2**20
_KEYS = ("reward", "done", "values", "symbols", "version")


class RuleSet(NamedTuple):
    rules: tuple[Rule, ...]
    names: Names


def parse_values(name: str, given: Any, names: Names = Names()) -> tuple[Value, ...]:  # noqa: B008
    """Those of `names`, and then the given ones. Each may use the names before it."""
    if isinstance(given, tuple) and all(isinstance(each, Value) for each in given):
        return names.values + given
    if not (isinstance(given, Mapping) and len(given) + len(names.values) <= MAX_VALUES):
        raise refused(name, f"a table of at most {MAX_VALUES} names, each with an address or a table of keys", given)
    for key, entry in given.items():
        try:
            if key in (value.name for value in names.values):
                raise ValueError("the name is there twice")
            value = built(Value, names.resolve(entry) | {"name": key}, ["address"])
        except ValueError as error:
            raise ValueError(f"bad value {key!r:.80} in {name}: {error}") from None
        names = names._replace(values=(*names.values, value))
    return names.values


def parse_rules(name: str, given: Any, names: Names = Names()) -> tuple[Rule, ...]:  # noqa: B008
    if not (isinstance(given, list | tuple) and len(given) <= MAX_RULES):
        raise refused(name, f"a list of at most {MAX_RULES} rules, or the path of a rule file", given)
    return tuple(parse_rule(each, names) for each in given)


def rule_set(rules: Any, values: Any = (), symbols: str | None = None) -> RuleSet:
    """From the three parameters. A rule file's own symbols and values come first."""
    names = Names(symbols=read_symbols(symbols) if symbols else {})
    if isinstance(rules, str | os.PathLike):
        return _from_file(read_file(rules, "rule file", _LARGEST), rules, names, values)
    names = names._replace(values=parse_values("values", values, names))
    return RuleSet(parse_rules("rules", rules, names), names)


def _from_file(data: bytes, path: Any, names: Names = Names(), values: Any = ()) -> RuleSet:  # noqa: B008
    file = f"the rule file {path}"
    try:
        tables = lower_keys(tomllib.loads(data.decode("utf-8-sig")))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{file} is not TOML in UTF-8: {error}") from None
    if str(version := tables.pop("version", 1)) not in FILE_VERSIONS:
        raise ValueError(f"{file} has version {version!r}, and this release reads {' and '.join(FILE_VERSIONS)}")
    if "symbols" in tables:
        if not isinstance(symbols := tables.pop("symbols"), str):
            raise refused(f"symbols in {file}", "the path of a .sym file", symbols)
        beside = Path(os.path.expanduser(path)).parent / os.path.expanduser(symbols)
        names = Names(symbols=names.symbols or read_symbols(beside))
    names = names._replace(values=parse_values(f"[values] of {file}", tables.pop("values", {}), names))
    names = names._replace(values=parse_values("values", values, names))
    rules = []
    for kind, entries in tables.items():
        if kind not in ("reward", "done"):
            raise ValueError(f"{file} has an {unknown('table', kind, _KEYS)}")
        if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
            raise ValueError(f"{file} must begin each {kind} rule with the line [[{kind}]]")
        for count, entry in enumerate(entries, 1):
            where = f" ([[{kind}]] number {count} of {path})"
            rules.append(parse_rule({"value": DONE, **entry} if kind == "done" else entry, names, where))
            if (rules[-1].value == DONE) != (kind == "done"):
                raise ValueError(f"bad rule{where}: a reward rule has a number for its value, and a done rule none")
    return RuleSet(parse_rules(file, rules), names)


def append_rule(path: Path, rule: Rule) -> None:
    """Add a rule on one number to a file, or begin one. What the file holds, comments too, stays as it is."""
    before = read_file(path, "rule file", _LARGEST) if path.exists() else f"version = {FILE_VERSIONS[-1]}\n".encode()
    if rule in _from_file(before, path).rules:
        return
    lines = ["", "[[done]]" if rule.value == DONE else "[[reward]]"]
    for key, value in rule.plain().items():
        if (key, value) != ("value", DONE):
            lines.append(f"{key} = " + (f"0x{value:04X}" if key == "address" else json.dumps(value)))
    after = before.removesuffix(b"\n") + "\n".join(["", *lines, ""]).encode()
    _from_file(after, path)
    with replacing(path.resolve()) as draft:  # A link stays a link.
        draft.write_bytes(after)
