"""Every use of Numba's and llvmlite's private APIs. `pyproject.toml` caps both at the versions that were tested.

Each operation here has a plain Python form, which runs under `NUMBA_DISABLE_JIT=1`, and a compiled form.
"""

import contextlib
from collections.abc import Iterator
from importlib.metadata import version

from llvmlite import ir

from playfield._util.extras import UnsupportedVersion

SUPPORTED = "numba>=0.62,<0.69", "llvmlite>=0.45,<0.51"
WORD = ir.IntType(64)


@contextlib.contextmanager
def private_api() -> Iterator[None]:
    try:
        yield
    except (ImportError, AttributeError) as error:
        installed = f"Numba {version('numba')} with llvmlite {version('llvmlite')}"
        wanted = " ".join(f'"{each}"' for each in SUPPORTED)
        raise UnsupportedVersion(
            f"{installed} lacks a part that Playfield needs ({error}): pip install {wanted}"
        ) from error
