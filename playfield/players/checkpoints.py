"""The checkpoint format: a NumPy `.npz` file of arrays and one JSON record. Opening it runs no code."""

import dataclasses
import json
import os
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import gymnasium
import numpy as np
from gymnasium.envs.registration import load_env_creator

from playfield._engine.layout import Array
from playfield._engine.registry import IDS, import_games, offered
from playfield._util.files import replacing
from playfield.players.seen import Seen
from playfield.players.settings import Settings

FORMAT, VERSION = "playfield-checkpoint", 3
FILE_NAME = "checkpoint.npz"
MAX_BYTES = 2**30
ANY_SIDE = "player"  # the side of a game whose seats are alike, and of every checkpoint of version 1
_REQUIRED = {"env_id": str, "game": str, "params": dict, "settings": dict, "seed": int, "steps_done": int}
_WITH_NETWORK = re.compile(r"(.+)@([\w.]+:[\w.]+)")


@dataclasses.dataclass(frozen=True, eq=False)
class Checkpoint:
    record: dict[str, Any]
    arrays: dict[str, Array]
    network: str | None = None  # the class that the user has named for it, and that may therefore be imported

    @property
    def settings(self) -> Settings:
        return Settings.build(self.record["settings"])

    @property
    def sides(self) -> list[str]:
        return self.record.get("sides", [ANY_SIDE])

    @property
    def params(self) -> dict[str, Any]:
        """The parameters that it was trained with. The user's own maps come as text, so they serve in any folder."""
        given, whole = self.record["params"], self.record.get("all_params", {})
        return given | {name: whole[name] for name in ("maps", "map") if name in given and whole.get(name)}

    @property
    def seen(self) -> Seen | None:
        """None if that is not known: before version 3, what a run had from `--init` or `--clone` was not noted."""
        record = self.record
        try:
            if record.get("seen"):
                return Seen.from_json(record["seen"])
            return None if record.get("init") or record.get("clone") else Seen.in_pool(self.params)
        except (KeyError, TypeError):
            raise ValueError("the checkpoint is damaged: its record does not say what it has seen") from None

    def weights(self, side: str) -> dict[str, Array]:
        """One side's arrays, or KeyError."""
        if side not in self.sides and not (len(self.sides) == 1 and ANY_SIDE in (side, *self.sides)):
            raise KeyError(side)
        return under(prefix_of(side, self.sides), self.arrays)

    def require_network(self) -> None:
        own = self.settings.network
        if own and own != self.network:
            raise ValueError(
                f"the checkpoint needs the network {own!r:.200}, which is imported only if you name it: "
                "write PATH@module:Class for the checkpoint, or give --network to train"
            )

    def save(self, path: Path) -> None:
        record = json.dumps({"format": FORMAT, "version": VERSION, **self.record})
        entries: dict[str, Any] = {"record": np.frombuffer(record.encode(), np.uint8), **self.arrays}
        with replacing(path) as draft:
            np.savez(draft, **entries)


def prefix_of(side: str, sides: Sequence[str]) -> str:
    """What the names of a side's arrays begin with."""
    return f"{side}/" if len(sides) > 1 else ""


def prefixed(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {prefix + name: array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def load(name: str | os.PathLike[str]) -> Checkpoint:
    """Read a checkpoint, or the one in a run's folder. `PATH@module:Class` names the user's own network for it."""
    location, network = _split(os.fspath(name))
    path, readers = Path(location).expanduser(), dict(offered("CHECKPOINT_READERS") if _is_foreign(location) else ())
    if path.is_dir():
        runs = runs_in(str(path))
        if len(runs) > 1:
            raise ValueError(f"{name} holds {len(runs)} runs: name one, such as {runs[0]}")
        path = next((path / each for each in readers if (path / each).is_file()), Path(runs[0], FILE_NAME))
    if not path.is_file():
        raise ValueError(f"there is no checkpoint at {path}")
    if reader := {Path(each).suffix: read for each, read in readers.items()}.get(path.suffix):
        return reader(path)
    with path.open("rb") as file:
        try:
            arrays = _arrays(file)
            record = json.loads(arrays.pop("record").tobytes())
            kind, version = record.pop("format"), record.pop("version")
        except Exception as error:  # zipfile, zlib, NumPy and json each have their own errors for a damaged file.
            raise ValueError(f"{path} is not a checkpoint of playfield train, or is damaged: {error}") from None
    if kind == FORMAT and version not in range(1, VERSION + 1):
        raise ValueError(f"{path} has format {version!r:.20} and this release reads {VERSION}: upgrade Playfield")
    checkpoint = Checkpoint(record, arrays, network)
    named = isinstance(checkpoint.sides, list) and all(isinstance(side, str) for side in checkpoint.sides)
    whole = all(isinstance(record.get(name), form) for name, form in _REQUIRED.items())
    if kind != FORMAT or not (named and whole and isinstance(record.get("all_params", {}), dict)):
        raise ValueError(f"{path} is damaged: its record is not that of a checkpoint")
    # The curve has NaN where an update had no figure.
    if not all(
        each.dtype.kind in "fiub" and (key == "curve" or np.isfinite(each).all()) for key, each in arrays.items()
    ):
        raise ValueError(f"{path} is damaged: its weights are not all finite numbers")
    Settings.build(record["settings"])
    if version < 3:
        record |= _params_of_today(record)
    return checkpoint


def _params_of_today(record: Mapping[str, Any]) -> dict[str, Any]:
    """Some defaults changed with version 3. An earlier checkpoint keeps the rules and the form that it learnt under."""
    if record["env_id"] not in IDS:
        import_games()
    if record["env_id"] not in IDS:
        return {}
    env_class: Any = load_env_creator(str(gymnasium.spec(record["env_id"]).entry_point))
    stored = (name for name in ("params", "all_params") if name in record)
    return {name: env_class.game_class.stored_params(record[name]) for name in stored}


def is_checkpoint(name: str) -> bool:
    """Whether a player's name is meant as the path of a checkpoint, or of a run's folder."""
    name = _split(name)[0]
    inside = (path for pattern in ("checkpoint.*", f"seed*/{FILE_NAME}") for path in Path(name).glob(pattern))
    return name.endswith((".npz", ".pt")) or "/" in name or os.sep in name or any(inside)


def runs_in(name: str) -> list[str]:
    """The seeds' folders, if `name` is a folder of runs; otherwise just `name`."""
    location, network = _split(name)
    found = [str(path.parent) for path in Path(location).expanduser().glob(f"seed*/{FILE_NAME}")]
    return [f"{run}@{network}" if network else run for run in sorted(found, key=lambda run: (len(run), run))] or [name]


def _split(name: str) -> tuple[str, str | None]:
    found = _WITH_NETWORK.fullmatch(name)
    return (found[1], found[2]) if found else (name, None)


def _is_foreign(location: str) -> bool:
    """Whether it may be in a game's own format, which the game's `CHECKPOINT_READERS` can convert."""
    return not (location.endswith(".npz") or Path(location, FILE_NAME).expanduser().is_file())


def _arrays(file: BinaryIO) -> dict[str, Array]:
    with zipfile.ZipFile(file) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES // 2**30} GiB")
        return {
            name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
            for name in archive.namelist()
        }
