"""What a game can offer to the tools, in lists in its `tools` module. See `registry.offered`."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal

Run = Callable[[int], int]  # make this many calls, and return how many game steps they were


@dataclasses.dataclass(frozen=True)
class Demo:
    """In `DEMOS`: what `playfield demo` plays for `flag`, or with no argument if the flag is None."""

    flag: str | None
    help: str
    env_id: str
    params: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    agent: str = "random"


@dataclasses.dataclass(frozen=True)
class Scaling:
    """In `SCALING`: an ID for `playfield bench --scaling`: start-up, snapshots, threads, growth and memory."""

    env_id: str
    num_envs: int  # a batch large enough for two threads
    params: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    # Parameters for a board, and for one with ten times its cells.
    boards: tuple[Mapping[str, Any], Mapping[str, Any]] | None = None
    long_run: int = 10**7  # the steps over which memory must stay flat
    snapshot_limit: float | None = 5  # in steps
    player: str | None = None  # the script whose recorded actions are timed; by default they are drawn blindly


@dataclasses.dataclass(frozen=True)
class Benchmark:
    """In `BENCHMARKS`: a row of `playfield bench`. It times `make`, or `make_vec` if `num_envs` is given."""

    name: str
    env_id: str
    target: float | None = None  # the least speed that is good enough, as a multiple of `against`
    num_envs: int | None = None
    params: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    masks: bool = False  # fetch the action masks on every step
    against: str | None = None  # another row's name; by default the yardstick
    make: Callable[[], Any] | None = None  # builds an environment that has no Gymnasium ID
    workload: Callable[[], AbstractContextManager[Run]] | None = None  # replaces the whole timed loop
    learner: Mapping[str, Any] | None = None  # times `playfield train`'s decisions, with these settings, on one thread
    player: str | None = None  # the script whose recorded actions are timed; by default they are drawn blindly
    steps: int | None = None  # in that recording; by default 10,000, or 1,250 of a batch
    text: bool = False  # play that recording through `make_text`, with an answer for each step
    # Time this in `num_envs` forks of the position that `player` reaches in `steps` steps. It also plays them out.
    planning: Literal["fork", "reveal", "copy_games", "playout"] | None = None


@dataclasses.dataclass(frozen=True)
class Board:
    """Where the cells of a board lie in a game's flat observation and among its flat actions."""

    key: str | None  # the entry of a `Dict` observation that starts with the planes; None for a `Box`
    shape: tuple[int, int, int]  # planes, rows, columns
    moves: int = 0  # how many actions each cell has
    first_move: int = 0  # where they start in the mask
    by_cell: bool = False  # their order is (row, column, move), and not (move, row, column)
    planes_last: bool = False  # the observation's order is (row, column, plane)
    compass: bool = False  # each cell also learns what lies anywhere above, below, left and right of it
    screen: bool = False  # the cells are pixels, and it matters where on the screen a thing is


@dataclasses.dataclass(frozen=True)
class Column:
    """A figure of the game's own, for the learning curve. It has the mean over the episodes that an update ended."""

    name: str
    read: Callable[[Any], Any]  # (states) -> the figure after a step, by game and seat
    # What an episode counts for: the sum over its steps, or its last figure. "mean" is over the update's steps instead.
    kind: Literal["sum", "last", "mean"]


@dataclasses.dataclass(frozen=True)
class Training:
    """In `TRAINING`: how `playfield train` learns the IDs that match the shell pattern `env_ids`.

    Of several that match, the first is the default, and the setting `model` names another.
    """

    env_ids: str
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # see `playfield.players.settings`
    params: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # defaults for `train` and `eval` alike
    board: Callable[[Any], Board | None] | None = None  # of a `Game`; it selects a convolutional network
    progress: Callable[[Any, Any], Any] | None = None  # (game, states) -> shaping's potential by game, or (game, seat)
    check: Callable[[Any], None] | None = None  # raises ValueError for a `Game` in which nothing can be learnt
    name: str = "dense"
    encoder: Callable[[Any, int], Any] | str | None = None  # (game, seat) -> an `Encoder`, or its `module:Class`
    network: str | None = None  # `module:Class`, made as `Class(encoder, settings)`; by default one that fits
    forward: Callable[[Any, Any], Any] | None = None  # (weights, inputs) -> `network`'s logits, in NumPy
    self_play: Callable[..., Any] | None = None  # (num_envs, **params) -> a batch whose caller plays every seat
    eval_opponents: tuple[str, ...] = ()  # whom `--eval-every` scores against; by default the game's own opponent
    also_plays: tuple[str, ...] = ()  # the names of other games that `encoder` serves, and so its checkpoints too
    columns: Callable[[Any], Sequence[Column]] | None = None  # of a `Game`: what it adds to the learning curve


@dataclasses.dataclass(frozen=True)
class SuiteTask:
    """In `SUITE`: a task of `playfield suite`, which takes only those whose names it lists."""

    name: str
    tests: str  # what it asks of a learner, in a line
    env_id: str
    params: Mapping[str, Any]  # as JSON would give them back
    steps: int  # the budget `quick`
    script: str  # the best one
    random_return: float  # the mean returns that score 0 and 1, as measured on the episodes of a score
    script_return: float
    episodes: int = 200
    held_out: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # the parameters that differ in a score

    def score(self, mean_return: Any) -> Any:
        return (mean_return - self.random_return) / (self.script_return - self.random_return)


@dataclasses.dataclass(frozen=True)
class Contest:
    """In `CONTESTS`: the two-player game that `playfield tournament` plays for the IDs that match `env_ids`."""

    env_ids: str
    make: Callable[..., Any]  # (**params) -> a PettingZoo parallel environment; it gets the ID's parameters too
    # For a game with a protocol for other programs: the `module:name` of each of its two ends.
    outside: str | None = None  # (game, seat, command) -> an object with `act(observation, state)` and `close()`
    export: str | None = None  # (a scripted player's name or a checkpoint, path): write it as such a program
