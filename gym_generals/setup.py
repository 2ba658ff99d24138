"""Builds this folder, which is both a package and a project. Every game has this same file."""

import sys
import tempfile
import tomllib
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).resolve().parent
settings = tomllib.loads((HERE / "pyproject.toml").read_text("utf-8"))
name, version = settings["project"]["name"], settings["project"]["version"]

# In a checkout the core is the folder beside this one. A source archive must not name a path.
sibling = HERE.parent / "playfield"
in_checkout = (sibling / "pyproject.toml").exists() and "sdist" not in sys.argv
core = f"playfield-core @ {sibling.as_uri()}" if in_checkout else f"playfield-core=={version}"
aliases = [path.stem for path in HERE.glob("alias/*.py")]

with tempfile.TemporaryDirectory() as fresh:  # Files left from an earlier build must not reach the wheel.
    setup(
        packages=[name, *(f"{name}.{inner}" for inner in find_packages())],
        py_modules=aliases,
        package_dir={name: ".", "": "alias"} if aliases else {name: "."},
        install_requires=[core, *settings["tool"]["playfield"]["dependencies"]],
        options={"build": {"build_base": fresh}},
    )
