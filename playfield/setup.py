"""Builds this folder, which is both the package `playfield` and the project `playfield-core`."""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent

# Python 3.12 has no setuptools in a new environment, and 3.11 an old one, so pip does the installing.
if sys.argv[1:2] in (["install"], ["develop"]):
    command = [sys.executable, "-m", "pip", "install", str(HERE)]
    sys.exit(subprocess.call(command) if sys.argv[1:] == ["install"] else f"Use pip: {shlex.join(command)}")

from setuptools import find_packages, setup

with tempfile.TemporaryDirectory() as fresh:  # Files left from an earlier build must not reach the wheel.
    setup(
        packages=["playfield", *(f"playfield.{inner}" for inner in find_packages())],
        package_dir={"playfield": "."},
        options={"build": {"build_base": fresh}},
    )
