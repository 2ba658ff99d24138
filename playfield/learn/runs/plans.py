"""What a training run will do, settled and checked before any work starts."""

import dataclasses
import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from playfield._engine.registry import IDS
from playfield._util.params import integer
from playfield.learn.runs.folders import BEST_FILE, RESUME_FILE, require_free, require_unused
from playfield.learn.runs.games import as_json, differences, unseen_maps
from playfield.players import checkpoints
from playfield.players.checkpoints import Checkpoint
from playfield.players.names import is_code, without_code
from playfield.players.settings import OF_THE_NETWORK, Settings, training_for

_OF_THE_SCORE = ("eval_opponents", "eval_episodes", "opponents", "self_play", "greedy", "interval")


@dataclasses.dataclass(frozen=True)
class Request:
    """What the user asks for. `params` and `settings` go over the game's own, or over those of a resumed run."""

    env_id: str
    params: Mapping[str, Any]
    settings: Mapping[str, Any]
    init: str | None = None  # the checkpoint whose weights it begins from
    clone: str | None = None  # the games that it begins by imitating


@dataclasses.dataclass(frozen=True)
class Plan:
    env_id: str
    params: dict[str, Any]
    settings: Settings
    seed: int
    folder: Path
    init: str | None = None
    clone: str | None = None
    resumed: Checkpoint | None = None
    best: Checkpoint | None = None  # the best so far, if it has to be scored again
    seeds: tuple[int, ...] = ()  # all those of its command, which a bare `--resume` goes on with

    @functools.cached_property
    def is_scored(self) -> bool:
        return bool(self.settings.eval_every or unseen_maps(self.env_id, self.params))

    def changes(self, names: Sequence[str]) -> bool:
        """Whether it resumes a run that had another value for one of these settings."""
        before = self.resumed.settings if self.resumed else self.settings
        return any(getattr(before, name) != getattr(self.settings, name) for name in names)

    @property
    def keeps_scores(self) -> bool:
        """Whether the scores so far can be compared with those to come."""
        return self.is_scored and not self.changes(_OF_THE_SCORE)

    @property
    def owes_score(self) -> bool:
        """Whether it resumes a run that was stopped while it was scored, or that has ended without this score."""
        record = self.resumed.record if self.resumed else {}
        if not (self.is_scored and record.get("steps_done")):
            return False
        return bool(record.get("score_due")) or (self._is_spent and not (self.keeps_scores and "scores" in record))

    @property
    def is_done(self) -> bool:
        return self._is_spent and not self.owes_score

    @property
    def _is_spent(self) -> bool:
        record = self.resumed.record if self.resumed else None
        return record is not None and self.settings.share_spent(record["steps_done"], record["cpu_seconds"]) == 1


def plans_in(out: Path, request: Request, seeds: Sequence[int], resume: bool) -> list[Plan]:
    """A plan for each seed's folder in `out`. With no `seeds`, those of the runs that are resumed, or else seed 0."""
    found = [path for path in sorted(out.glob(f"seed*/{RESUME_FILE}")) if re.fullmatch(r"seed\d+", path.parent.name)]
    if resume and not found:
        raise ValueError(f"{out} holds no seed's folder to resume: give the first command's --out, or no --resume")
    begun = {int(path.parent.name.removeprefix("seed")): path for path in found if resume}
    origins = dict(begun)  # A seed whose turn had not come is trained as the others of its command were.
    for path in begun.values():
        origins = dict.fromkeys(checkpoints.load(path).record.get("command_seeds", ()), path) | origins
    seeds = tuple(dict.fromkeys(seeds or sorted(origins) or [0]))
    plans = []
    for seed in seeds:
        like = checkpoints.load(origins.get(seed, found[0])) if resume and seed not in begun else None
        plans.append(dataclasses.replace(plan(request, seed, out / f"seed{seed}", resume, like), seeds=seeds))
    return plans


def plan(request: Request, seed: int, folder: Path, resume: bool = False, like: Checkpoint | None = None) -> Plan:
    """With `resume`, it goes on with the folder's run if there is one. A new run takes the choices of `like`."""
    seed = integer(0, 2**32 - 1)("seed", seed)
    request = _checked(request)
    require_unused(folder)
    if not any((folder / name).exists() for name in (RESUME_FILE, checkpoints.FILE_NAME)):
        chosen = _plan_like(like, request, seed, folder) if like else _new_plan(request, seed, folder)
    elif resume:
        chosen = _resumed_plan(request, seed, folder)
    else:
        raise ValueError(f"{folder} holds a run already: add --resume to go on with it, or choose another --out")
    require_free(folder, chosen.resumed, chosen.settings.keep > 0)
    return chosen


def _checked(request: Request) -> Request:
    params, settings = as_json(request.params), request.settings
    if params.get("flat", True) not in (True, "bytes"):
        raise ValueError("flat cannot be changed: the learner needs the spaces of flat=True")
    for name in params.keys() & {"num_envs", "autoreset_mode"}:
        raise ValueError(f"the learner chooses {name}: for the number of games, give --learner n_envs=N")
    if "steps" in settings:
        settings = {"cpu_seconds": None, **settings}
    return dataclasses.replace(request, params=params, settings=settings)


def _new_plan(request: Request, seed: int, folder: Path) -> Plan:
    settings = request.settings
    inherited: dict[str, Any] = {}
    if request.init:
        first = checkpoints.load(request.init)
        dataclasses.replace(first, network=settings.get("network") or first.network).require_network()
        inherited = {name: getattr(first.settings, name) for name in OF_THE_NETWORK}
    # The user's own network reads the documented flat observation, unless it asks for another model's inputs.
    model = (inherited | dict(settings)).get("model") or ("dense" if settings.get("network") else None)
    offer = training_for(request.env_id, model)
    chosen = Settings.build({**offer.settings, **inherited, **settings, "model": offer.name})
    if request.init:
        _require_same_network(f"cannot begin from {request.init}", first.settings, chosen)
    flat = {"flat": True} if request.env_id in IDS else {}
    params = as_json({**flat, **offer.params, **request.params})
    return Plan(request.env_id, params, chosen, seed, folder, request.init, request.clone)


def _resumed_plan(request: Request, seed: int, folder: Path) -> Plan:
    saved = checkpoints.load(folder / RESUME_FILE)
    for name in ("init", "clone"):
        if getattr(request, name) not in (None, saved.record.get(name)):
            raise ValueError(f"cannot resume {folder} with another --{name}: that begins a run, so give another --out")
    chosen = dataclasses.replace(_plan_like(saved, request, seed, folder), resumed=saved)
    if "best" in saved.record and chosen.is_scored and not chosen.keeps_scores and (folder / BEST_FILE).exists():
        return dataclasses.replace(chosen, best=checkpoints.load(folder / BEST_FILE))
    return chosen


def _plan_like(saved: Checkpoint, request: Request, seed: int, folder: Path) -> Plan:
    record = saved.record
    if record["env_id"] != request.env_id:
        raise ValueError(f"cannot resume {folder} on another game: it ran {record['env_id']}")
    _require_named_again(folder, saved, request)
    if other := differences(record, request.env_id, saved.params | dict(request.params)):
        raise ValueError(f"cannot resume {folder} on another game: it differs in {', '.join(other)}; see its run.json")
    chosen = Settings.build({**record["settings"], **request.settings})
    _require_same_network(f"cannot resume {folder}", saved.settings, chosen)
    init, clone = request.init or record.get("init"), request.clone or record.get("clone")
    return Plan(request.env_id, saved.params, chosen, seed, folder, init, clone)


def _require_named_again(folder: Path, saved: Checkpoint, request: Request) -> None:
    """A file that is opened must not choose what is imported or started."""
    params, settings = saved.params, saved.settings
    code = {name: params[name] for name in params.keys() - without_code(params).keys()}
    missing = {name: value for name, value in code.items() if request.params.get(name) != value}
    for name in {"network", "opponents", "eval_opponents"} - request.settings.keys():
        if (value := getattr(settings, name)) and (name == "network" or any(map(is_code, value))):
            missing[name] = value
    for name, value in missing.items():
        raise ValueError(f"{folder} ran code of yours, which is imported only if you name it again: {name}={value}")


def _require_same_network(refusal: str, before: Settings, chosen: Settings) -> None:
    for name in OF_THE_NETWORK:
        if getattr(chosen, name) != getattr(before, name):
            raise ValueError(f"{refusal} with another {name}: its network has {getattr(before, name)}")
