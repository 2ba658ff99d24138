"""Players for any Gymnasium environment, ours or not."""

import copy
import dataclasses
import inspect
import random
import sys
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import load_env_creator

from playfield._engine.masks import sample_legal
from playfield._engine.registry import IDS, offer_for
from playfield._engine.seeds import reseed
from playfield._util.params import unknown
from playfield.players.checkpoints import Checkpoint, is_checkpoint, load, runs_in
from playfield.players.flat import ForeignGame
from playfield.players.importing import imported
from playfield.players.trained import TrainedPolicy, misfit

Agent = Callable[[Any, Mapping[str, Any]], Any]  # (observation, info) -> action
EXEC = "exec:"


class Seat:
    """The caller's place in a Gymnasium environment: all that a player may ask of it."""

    index = 0

    def __init__(self, env: Any) -> None:
        self.env = env
        self.game = env.unwrapped.game if _is_ours(env) else None

    def spaces(self) -> tuple[Any, Any]:
        return self.env.observation_space, self.env.action_space

    def mask(self) -> Any:
        masked = self.game.kernels.mask if self.game else hasattr(self.env.unwrapped, "action_masks")
        return self.env.unwrapped.action_masks() if masked else None

    def random(self, seed: int) -> Agent:
        return random_agent(self.env, seed)

    def bot(self, name: str, seed: int) -> Agent:
        bare = self.env.unwrapped
        policy = bare.game.bot(name, seed)
        return lambda observation, info: policy(observation, bare.batch.state())


@dataclasses.dataclass(frozen=True)
class Player:
    """What a name stands for: a built-in player, unless it has a checkpoint, a function or a command."""

    name: str
    checkpoint: Checkpoint | None = None
    function: Any = None
    command: str | None = None

    @classmethod
    def named(cls, name: str) -> "Player":
        """`name` must come from the user, and never from a file: it may start a program."""
        name = name.strip()
        if is_command(name):
            if not name[len(EXEC) :].strip():
                raise ValueError(f'{EXEC} needs a command, as in "{EXEC}bash run.sh"')
            return cls(name, command=name[len(EXEC) :].strip())
        if is_checkpoint(name):
            return cls(name, checkpoint=load(name))
        return cls(name, function=_imported(name)) if ":" in name else cls(name)

    @property
    def flat(self) -> bool:
        """Whether it needs the spaces of `flat=True`."""
        return bool(self.checkpoint) or getattr(self.function, "flat", False) is True

    def agent(self, seat: Seat, seed: int) -> Agent:
        """The player for one episode."""
        if self.command:
            return _OutsideAgent(self.command, seat)
        if self.checkpoint:
            return _trained_agent(self.name, self.checkpoint, seat, seed)
        if self.function:
            return _called_agent(self.name, self.function, seat, seed)
        known = {name.lower(): name for name in (*(seat.game.bots if seat.game else ()), "random")}
        if self.name.lower() not in known:
            raise unknown("agent", self.name, known.values())
        return seat.random(seed) if self.name.lower() == "random" else seat.bot(known[self.name.lower()], seed)


def is_command(name: str) -> bool:
    return name.lstrip().lower().startswith(EXEC)


def entrants(name: str) -> list[str]:
    """The names that one stands for: those of its runs, if it is a folder of several."""
    return [name] if is_command(name) else runs_in(name)


def agent_for(env: gymnasium.Env[Any, Any], name: str, seed: int) -> Agent:
    """The player called `name`: "random", a scripted one, a checkpoint, `module:callable` or `exec:COMMAND`."""
    return Player.named(name).agent(Seat(env), seed)


def params_for(env_id: str, name: str) -> dict[str, Any]:
    """The parameters that the player called `name` wants: for a checkpoint, those that it was trained with."""
    player = Player.named(name)
    if player.checkpoint and player.checkpoint.record["env_id"] == env_id:
        return player.checkpoint.record["params"]
    return {"flat": True} if player.flat else {}


def random_agent(env: gymnasium.Env[Any, Any], seed: int) -> Agent:
    """Draws among the legal actions where the environment has a mask, and among all actions otherwise."""
    rng, space = np.random.default_rng(seed), env.action_space
    space.seed(seed)
    bare: Any = env.unwrapped

    def act(observation: Any, info: Mapping[str, Any]) -> Any:
        if _is_ours(env):
            return bare.game.random_action(bare.action_masks(), rng) if bare.game.kernels.mask else space.sample()
        if hasattr(bare, "action_masks"):
            return sample_legal(space, bare.action_masks(), rng)
        for source in (observation, info):
            if isinstance(source, Mapping) and "action_mask" in source:
                return sample_legal(space, source["action_mask"], rng)
        return space.sample()

    return act


class _OutsideAgent:
    """Another program, for one episode. `Episode.play` closes it."""

    def __init__(self, command: str, seat: Seat) -> None:
        self._env = seat.env.unwrapped
        spec = getattr(self._env, "spec", None)
        contest = offer_for("CONTESTS", spec.id if spec else self._env.metadata.get("name", ""))
        if not (contest and contest.outside):
            having = ", ".join(env_id for env_id in IDS if getattr(offer_for("CONTESTS", env_id), "outside", None))
            raise ValueError(f"this game takes no {EXEC} agents; the installed ones that do: {having or 'none'}")
        connect: Any = load_env_creator(contest.outside)
        self._bot = connect(seat.game, seat.index, command)
        self.close = self._bot.close

    def __call__(self, observation: Any, info: Mapping[str, Any]) -> Any:
        return self._bot.act(observation, self._env.batch.state())


def _trained_agent(name: str, checkpoint: Checkpoint, seat: Seat, seed: int) -> Agent:
    try:
        if seat.game and not seat.game.config.flat:
            raise misfit(checkpoint)
        game = seat.game or ForeignGame(seat.env.spec.id if seat.env.spec else "", *seat.spaces())
        policy = TrainedPolicy(checkpoint, game, seat.index)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    rng, encoder, bare = np.random.default_rng(seed), policy.encoder, seat.env.unwrapped

    def act(observation: Any, info: Mapping[str, Any]) -> Any:
        if seat.game:
            action = policy.act(bare.batch, _batch_of_one(observation), rng=rng)[0]
        else:
            action = policy.choose(encoder.encode(None, _batch_of_one(observation)), rng)[0]
        return action if np.ndim(action) else int(action)

    return act


def _batch_of_one(observation: Any) -> Any:
    if isinstance(observation, dict):
        return {key: _batch_of_one(inner) for key, inner in observation.items()}
    return np.asarray(observation)[None]


def _imported(name: str) -> Any:
    found = imported(name, "agent")
    if not callable(getattr(found, "act", found)):
        raise ValueError(f"the agent {name} is not callable, and has no act method")
    return found


def _called_agent(name: str, function: Any, seat: Seat, seed: int) -> Agent:
    """Each episode gets its own object and seeds the global generators, so it depends on no episode before it."""
    rng = np.random.default_rng(seed)
    random.seed(seed)
    np.random.seed(np.random.SeedSequence(seed).generate_state(4))
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed % 2**63)
    try:
        function = function() if inspect.isclass(function) else copy.deepcopy(function)
        flat = getattr(function, "flat", False) is True
        reseed(function, rng)
        if hasattr(function, "reset"):
            function.reset()
        function = getattr(function, "act", function)
        signature = inspect.signature(function)
        wanted = [extra for extra in ("info", "mask", "rng") if extra in signature.parameters]
        signature.bind(None, **dict.fromkeys(wanted))
    except TypeError as error:
        raise ValueError(f"the agent {name} must take an observation, and may take info, mask, rng: {error}") from None

    def act(observation: Any, info: Mapping[str, Any]) -> Any:
        extras = {"info": info, "mask": seat.mask() if "mask" in wanted else None, "rng": rng}
        if flat:
            observation = {"observation": observation, "action_mask": seat.mask()}
        try:
            return function(observation, **{extra: extras[extra] for extra in wanted})
        except (ValueError, OSError) as error:  # A command would take these for bad input, and print no traceback.
            raise RuntimeError(f"the agent {name} failed") from error

    return act


def _is_ours(env: gymnasium.Env[Any, Any]) -> bool:
    return hasattr(env.unwrapped, "game_class")
