"""Builds this folder, which is both the package `playfield` and the project `playfield-core`."""

import tempfile

from setuptools import find_packages, setup

with tempfile.TemporaryDirectory() as fresh:  # Files left from an earlier build must not reach the wheel.
    setup(
        packages=["playfield", *(f"playfield.{inner}" for inner in find_packages())],
        package_dir={"playfield": "."},
        options={"build": {"build_base": fresh}},
    )
