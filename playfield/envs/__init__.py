"""The Gymnasium, vector and PettingZoo classes, and the parts of the engine that a game extends."""

from playfield._engine.actions import ActionReader, action_in
from playfield._engine.batch import Batch
from playfield._engine.callers import one_caller
from playfield._engine.game import NO_SETUP, Game, Kernels, Outcome, Policy
from playfield._engine.infos import Infos
from playfield._engine.limits import MAX_BYTES
from playfield._engine.loop import Operation
from playfield._engine.masks import MaskLayout, sample_legal
from playfield._engine.outputs import ObservationBuffers
from playfield._engine.seats import plain_row
from playfield._engine.seeds import reseed
from playfield._engine.snapshots import SnapshotCodec
from playfield.envs.base import RENDER_MODES, EnvBase, OneGameEnvBase, metadata
from playfield.envs.making import make, make_vec
from playfield.envs.masked import mask_in_observation
from playfield.envs.parallel import ByAgent, GameParallelEnv
from playfield.envs.seats import SeatsAsRows
from playfield.envs.single import GameEnv
from playfield.envs.vector import GameVectorEnv

__all__ = [
    "MAX_BYTES",
    "NO_SETUP",
    "RENDER_MODES",
    "ActionReader",
    "Batch",
    "ByAgent",
    "EnvBase",
    "Game",
    "GameEnv",
    "GameParallelEnv",
    "GameVectorEnv",
    "Infos",
    "Kernels",
    "MaskLayout",
    "ObservationBuffers",
    "OneGameEnvBase",
    "Operation",
    "Outcome",
    "Policy",
    "SeatsAsRows",
    "SnapshotCodec",
    "action_in",
    "make",
    "make_vec",
    "mask_in_observation",
    "metadata",
    "one_caller",
    "plain_row",
    "reseed",
    "sample_legal",
]
