import sys
from importlib.util import find_spec

_NEEDED = ("torch", "matplotlib", "tensorboard", "filelock", "loky")

if __name__ == "__main__":
    if missing := [name for name in _NEEDED if find_spec(name) is None]:
        sys.exit(f'MAPPO needs {", ".join(missing)}: in the checkout, run pip install "./eco_civ[train]" or ".[train]"')

    from eco_civ.mappo.cli import main

    sys.exit(main())
