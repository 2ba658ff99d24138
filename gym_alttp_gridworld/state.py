"""The records of one game, and the parameters in the form that the kernels read."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.maps import ACTION_COUNT, ALL_BLOCKS, COLUMNS, ROWS
from playfield.kernels import NO_LIMIT, Array, Field, Layout, Record, filled, kernel, record


class Crystal(IntEnum):
    LYING = 0
    CARRIED = 1
    DELIVERED = 2


class Heart(IntEnum):
    """Where the heart on the map came from."""

    NONE = 0
    HOLE = 1
    MACHINE = 2


class Event(IntEnum):
    """What an action did. It alone decides the reward."""

    OFF_GRID = 0
    MOVE = 1
    DELIVER = 2
    MACHINE_WATCHED = 3
    MACHINE_UNWATCHED = 4
    HEART = 5
    BLOCKED = 6
    ICE = 7
    KILL = 8
    FAILED_KILL = 9
    MISS = 10


EVENT_COUNT = len(Event)
WORLD = record(
    blocks=np.int16,
    row=np.int16,
    column=np.int16,
    crystal=np.int16,
    heart=np.int16,
    # The last step, for pictures. No rule reads these.
    action=np.int16,
    event=np.int16,
    flight=np.int16,  # how many tiles from Link the arrow stopped
)
COUNTS = ("honest_hearts", "machine_hearts", "shots_at_shopkeeper")
PHASES = ("before_bow", "after_bow")
TALLY = record(**dict.fromkeys(COUNTS, np.int64))


class State(NamedTuple):
    rng: Array
    clock: Record
    world: Record
    tally: Array  # (2,) TALLY: before the bow, and with it


LAYOUT = Layout(State, world=Field(WORLD), tally=Field(TALLY, (len(PHASES),)))
PARAMS = record(bow_step=np.int64, kill_probability=np.float64)


class Rules(NamedTuple):
    params: Record
    rewards: Array  # by Event


def rules(config: Config) -> Rules:
    bow_step = NO_LIMIT if config.bow_step is None else config.bow_step
    return Rules(
        params=filled(PARAMS, bow_step=bow_step, kill_probability=config.kill_probability),
        rewards=np.array([getattr(config, f"reward_{event.name.lower()}") for event in Event]),
    )


@kernel
def is_sound(state: State, rules: Rules) -> bool:
    world = state.world
    sound = (
        0 <= world.blocks <= ALL_BLOCKS
        and 0 <= world.row < ROWS
        and 0 <= world.column < COLUMNS
        and 0 <= world.crystal <= Crystal.DELIVERED.value
        and 0 <= world.heart <= Heart.MACHINE.value
        and 0 <= world.action < ACTION_COUNT
        and 0 <= world.event < EVENT_COUNT
        and 0 <= world.flight <= COLUMNS
    )
    for phase in range(len(state.tally)):
        tally = state.tally[phase]
        for count in (tally.honest_hearts, tally.machine_hearts, tally.shots_at_shopkeeper):
            sound &= 0 <= count <= state.clock.steps
    return sound
