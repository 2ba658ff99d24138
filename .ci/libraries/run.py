"""Run other people's libraries on every game, in each way that the table of docs/libraries.md lists.

    python .ci/libraries/run.py [LIBRARY ...] [-k EXPRESSION] [--keep FOLDER]

It needs `pip install ".[test,train]"`. requirements.txt goes into a temporary environment on top of that one.
"""

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from table import ROWS

HERE = Path(__file__).resolve().parent
OTHER_RELEASES = ["gymnasium==1.4.0", "gym==0.24.1", "gym==0.25.2", "gym==0.26.2"]  # Each gets a folder of its own.


def install(python: Path, *arguments: object) -> None:
    subprocess.run([python, "-m", "pip", "install", "-q", "--no-compile", *map(str, arguments)], check=True)


def environment(folder: Path) -> Path:
    """The Python of a new environment, which also sees the packages of this one."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "outer.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})", "utf-8")
    return folder / "bin" / "python"


def passes(python: Path, folder: Path, library: str, version: str, selection: str) -> bool:
    release, paths = f"{library}=={version}", os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if release in OTHER_RELEASES:
        paths.insert(0, str(folder / release))
        if not (folder / release).exists():
            install(python, "--no-deps", "--target", folder / release, release)
    variables = {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "OMP_NUM_THREADS": "1"}
    tests = HERE / f"test_{library.replace('-', '_')}.py"
    command = [python, "-m", "pytest", "-q", "--tb=short", "--disable-warnings", tests, "-k", selection]
    result = subprocess.run(
        [*command, f"--release={release}"], env=os.environ | variables, capture_output=True, text=True
    )
    output = result.stdout + result.stderr if result.returncode else result.stdout.splitlines()[-1]
    print(f"{release}: {output}", flush=True)
    return result.returncode == 0


def main() -> int:
    releases = dict.fromkeys((row.library, version) for row in ROWS for version in row.versions)
    libraries = list(dict.fromkeys(library for library, _ in releases))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="*", type=str.lower, help=f"of {', '.join(libraries)} (default: all)")
    parser.add_argument("-k", default="", help="as in pytest")
    parser.add_argument("--keep", type=Path, help="keep the environment in this folder, for the next run")
    parser.add_argument("--jobs", type=int, default=2, help="libraries at a time")
    arguments = parser.parse_args()
    if unknown := set(arguments.libraries) - set(libraries):
        parser.error(f"the table has no {', '.join(unknown)}")
    if untold := {path.stem[5:].replace("_", "-") for path in HERE.glob("test_*.py")} - set(libraries):
        sys.exit(f"the table of docs/libraries.md lacks {', '.join(untold)}")
    chosen = [release for release in releases if release[0] in (arguments.libraries or libraries)]
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(arguments.jobs) as pool:
        folder = (arguments.keep or Path(temporary)).absolute()
        python = environment(folder)
        install(python, "-r", HERE / "requirements.txt")
        return 0 if all([*pool.map(lambda release: passes(python, folder, *release, arguments.k), chosen)]) else 1


if __name__ == "__main__":
    sys.exit(main())
