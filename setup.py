"""Builds the whole suite as one distribution, from the projects in its folders."""

import shlex
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent

# Python 3.12 has no setuptools in a new environment, and 3.11 an old one, so pip does the installing.
if sys.argv[1:2] in (["install"], ["develop"]):
    command = [sys.executable, "-m", "pip", "install", str(HERE)]
    sys.exit(subprocess.call(command) if sys.argv[1:] == ["install"] else f"Use pip: {shlex.join(command)}")

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

PARTS = {path.parent.name: tomllib.loads(path.read_text("utf-8")) for path in sorted(HERE.glob("*/pyproject.toml"))}
TEST_TOOLS = ["pytest>=8", "pytest-xdist", "hypothesis", "playwright", "setuptools>=77"]


class BuildWithoutSetupFiles(build_py):
    """A folder's own setup.py is not one of its modules."""

    def find_package_modules(self, package: str, package_dir: str) -> list[tuple[str, str, str]]:
        return [found for found in super().find_package_modules(package, package_dir) if found[1] != "setup"]


entry_points: dict[str, list[str]] = {}
extras = {"test": TEST_TOOLS, "docs": ["mkdocs>=1.6,<2", "mkdocs-material>=9.6", "mkdocstrings-python>=2"]}
package_data = {}
for part in PARTS.values():
    project = part["project"]
    for group, entries in {"console_scripts": project.get("scripts", {}), **project["entry-points"]}.items():
        entry_points.setdefault(group, []).extend(f"{name} = {target}" for name, target in entries.items())
    for extra, needs in project.get("optional-dependencies", {}).items():
        extras[extra] = sorted({*extras.get(extra, ()), *needs})
    package_data |= part["tool"]["setuptools"]["package-data"]

requirements = (HERE / "requirements.txt").read_text("utf-8").splitlines()

with tempfile.TemporaryDirectory() as fresh:  # Files left from an earlier build must not reach the wheel.
    setup(
        license="MIT",
        packages=find_packages(include=[pattern for name in PARTS for pattern in (name, f"{name}.*")]),
        py_modules=[path.stem for path in HERE.glob("*/alias/*.py")],
        package_data=package_data,
        include_package_data=False,
        install_requires=[line for line in requirements if line and not line.startswith("#")],
        extras_require=extras,
        entry_points=entry_points,
        cmdclass={"build_py": BuildWithoutSetupFiles},
        options={"build": {"build_base": fresh}},
    )
