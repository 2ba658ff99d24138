"""The result of one seed on one task, and its file. `docs/formats.md` describes it."""

import dataclasses
import json
import math
import statistics
from pathlib import Path

from playfield._engine.offers import SuiteTask
from playfield._util.files import write_text

FORMAT, VERSION = "playfield-suite-run", 1
DONE, UNFINISHED = "done", "unfinished"  # Any other status says how the run failed.
FORMS = ("raw", "candidates", "simulator")  # what a method may read, from the least to the most
_MAX_BYTES = 2**22


@dataclasses.dataclass
class Run:
    suite: int
    budget: str
    trainer: str
    task: SuiteTask
    seed: int
    status: str = UNFINISHED
    error: str = "it was stopped, or has not begun: give suite run --resume"
    form: str = FORMS[0]
    steps_used: int = 0
    cpu_seconds: float = 0.0  # of training, without scoring
    returns: list[float] = dataclasses.field(default_factory=list)  # of the last player's episodes
    curve: list[tuple[int, float]] = dataclasses.field(default_factory=list)  # steps, and the mean return then
    versions: dict[str, str] = dataclasses.field(default_factory=dict)

    @property
    def file_name(self) -> str:
        return f"{self.task.name}-seed{self.seed}.json"

    @property
    def score(self) -> float:
        return self.task.score(statistics.fmean(self.returns))

    def save(self, folder: Path) -> None:
        stored = {"format": FORMAT, "version": VERSION, **dataclasses.asdict(self)}
        write_text(folder / self.file_name, json.dumps(stored) + "\n")


def runs_in(folder: Path) -> list[Run]:
    """In the order of their files' names. Hidden files are drafts, or a file manager's."""
    runs = [load(path) for path in sorted(folder.glob("[!.]*-seed*.json"))]
    if len({run.file_name for run in runs}) < len(runs):
        raise ValueError(f"{folder} holds a run twice, under two names: take the copy out")
    return runs


def load(path: Path) -> Run:
    try:
        with path.open(encoding="utf-8-sig") as file:
            stored = json.loads(file.read(_MAX_BYTES))
        kind, version = stored.pop("format"), stored.pop("version")
        if kind != FORMAT or version <= VERSION:
            run = Run(**stored | {"task": SuiteTask(**stored["task"])})
            if kind == FORMAT and _is_sound(run):
                return run
            raise ValueError
    except (ValueError, KeyError, TypeError, AttributeError, ArithmeticError, RecursionError):
        raise ValueError(f"{path} is damaged, or is no result of playfield suite") from None
    raise ValueError(f"{path} has format {version} and this release reads {VERSION}: upgrade Playfield")


def _is_sound(run: Run) -> bool:
    texts = run.budget, run.trainer, run.status, run.error, run.task.name
    numbers = [run.suite, run.seed, run.cpu_seconds, run.score if run.status == DONE else 0]
    numbers += [steps / run.task.steps + run.task.score(value) for steps, value in run.curve]
    return run.form in FORMS and all(isinstance(text, str) for text in texts) and all(map(math.isfinite, numbers))
