"""The arrays of one game, and the parameters in the form that the kernels read."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from eco_civ.config import BOTS, CITY_GDP, TERMS, TERRITORY, CommonsConfig, Opposed, World
from playfield.kernels import Array, Field, Layout, Record, filled, record

NOBODY = -1  # in place of a seat
NONE = -1  # in place of a row, a project or an action


class Resource(IntEnum):
    NONE = 0
    ENERGY = 1
    MATERIAL = 2
    WATER = 3


class Piece(IntEnum):
    NONE = 0
    CITY = 1
    WARRIOR = 2
    SETTLER = 3


class Work(IntEnum):
    """What a project makes."""

    WARRIOR = 0
    SETTLER = 1
    ECO = 2
    DESTRUCTIVE = 3


class Term(IntEnum):
    """The reward terms: those of `config.TERMS`, in its order, and then those that only the commons has."""

    UNDER_WAY = 0
    FINISHED = 1
    REVEALED = 2
    TAKEN = 3
    CITIES_LOST = 4
    KILLED = 5
    UNITS_LOST = 6
    GDP = 7
    ENERGY = 8
    MATERIAL_AND_WATER = 9
    IMPACT = 10
    NO_EFFECT = 11
    ENTROPY = 12
    OUTPUT = 13
    HARM = 14
    TAX = 15
    TAX_SHARE = 16


class Pace(IntEnum):
    """What one step is."""

    SOLO = 0  # a round in which the caller plays seat 0
    ROUND = 1  # a round in which the caller plays every seat
    TURN = 2  # one seat's turn


f8, i8, i4, i2, i1, u1 = np.float64, np.int64, np.int32, np.int16, np.int8, np.uint8

GAME = record(turn=i8)  # the seat to move
# `scar` is the resource that was destroyed here. Bit s of `seen` says that seat s has revealed the tile. It lies in
# the territory of city `claim` of seat `owner`, and on it stands the `piece` in row `row` of seat `side`.
TILE = record(resource=u1, scar=u1, seen=u1, owner=i1, piece=u1, side=u1, claim=i2, row=i2)
UNIT = record(x=i2, y=i2, health=i2, piece=i2)
# Bit p of `built` says that eco or destructive project p is finished.
CITY = record(built=i8, x=i2, y=i2, health=i2, project=i2, turns_left=i2, energy=i2, material=i2, water=i2)
# The tiles that a player revealed in one turn, when it had played `since` turns. They all have the same count.
COHORT = record(since=i4, tiles=i4)
PLAYER = record(
    money=i8,
    gdp=i8,
    impact=i8,
    resources_destroyed=i8,
    eco_projects=i8,  # those that it finished itself
    destructive_projects=i8,
    turns=i8,
    unit_count=i8,
    city_count=i8,
    unit_rows=i8,  # no row from here on has been used yet
    city_rows=i8,
    cohort_count=i8,
    entropy=f8,
    eliminated=np.bool_,
    # For the AEC face alone:
    retired=np.bool_,  # it has taken its last step, with the action None
    was_illegal=np.bool_,  # its last action
    accrued=f8,  # its reward from the start of its last turn
)
# The seat that opens this round. In the commons, also the sum of the players' `income` and 1 - its Gini coefficient.
GROUP = record(first_seat=i8, group_income=f8, equality=f8)
LEDGER = record(income=f8, kind=i8, row=i8, option=i8)  # in the commons, all that it has been paid; its last action
REPORT = record(reward=f8, illegal=np.bool_)
# What a player did in a turn. `piece`, `x` and `y` are those of the unit in its `row`, before the turn.
DEED = record(kind=i8, row=i8, option=i8, piece=i2, x=i2, y=i2)
VIEWER = record(chosen=np.bool_, seat=i8)


class State(NamedTuple):
    """With n players on H by W tiles. A unit's or city's row is free while its health is 0."""

    rng: Array
    clock: Record
    game: Record
    players: Array  # (n,) PLAYER
    tiles: Array  # (H, W) TILE
    units: Array  # (n, max_units_per_agent) UNIT
    cities: Array  # (n, max_cities) CITY
    cohorts: Array  # (n, ·) COHORT: the first `cohort_count`, oldest first
    accrued: Array  # (n, terms): the terms of each player's `accrued`
    group: Record
    ledgers: Array  # (n,) LEDGER
    blows: Array  # (n, rows of units and then of cities, n): how often each seat has struck the piece, for forks
    # What the last step did, for `info`:
    reports: Array  # (n,) REPORT
    terms: Array  # (n, terms)
    masks: Array  # (1, actions) in a game of turns: the mask of the player to move; otherwise empty
    # For a replay's story. Scripted players may take turns of two rounds in one step, and the first in the reset.
    deeds: Array  # (n, 2) DEED: each player's last two turns, by the parity of the turn's number
    carried: Array  # (n,): the part of the step's reward that belongs to the next round
    # Working space:
    viewer: Record  # if `chosen`, the seat whose observation or mask the AEC face wants
    via: Array  # (H, W): the first move on a scripted player's way to each tile
    queue: Array  # (H·W,): the tiles that its search has reached


def action_count(config: World) -> int:
    return 9 * config.max_units_per_agent + (config.max_projects + 2) * config.max_cities + 1


def layout(config: World, pace: Pace) -> Layout:
    n, cells = config.num_agents, math.prod(config.map_size)
    terms = len(Term) if isinstance(config, CommonsConfig) else len(TERMS)
    return Layout(
        State,
        game=Field(GAME),
        players=Field(PLAYER, (n,)),
        tiles=Field(TILE, config.map_size),
        units=Field(UNIT, (n, config.max_units_per_agent)),
        cities=Field(CITY, (n, config.max_cities)),
        cohorts=Field(COHORT, (n, min(cells, config.max_steps)), capacity=True),
        accrued=Field(f8, (n, terms)),
        group=Field(GROUP, since=2),
        ledgers=Field(LEDGER, (n,), since=2),
        blows=Field(u1, (n, config.max_units_per_agent + config.max_cities, n), since=3),
        reports=Field(REPORT, (n,), scratch=True),
        terms=Field(f8, (n, terms), scratch=True),
        masks=Field(i1, (int(pace == Pace.TURN), action_count(config)), scratch=True),
        deeds=Field(DEED, (n, 2), scratch=True),
        carried=Field(f8, (n,), scratch=True),
        viewer=Field(VIEWER, scratch=True),
        via=Field(i4, config.map_size, scratch=True),
        queue=Field(i4, (cells,), scratch=True),
    )


PARAMS = record(
    pace=i8,
    flat_actions=np.bool_,
    commons=np.bool_,
    visibility_range=i8,
    max_steps=i8,
    top_gdp=i8,
    first_seat=i8,  # NOBODY if it is drawn
    harm=f8,
    tax=f8,
)
PROJECT = record(work=i8, turns=i8, gdp=i8, impact=i8)
_WORKS = {Work.WARRIOR: (3, 0, 0), Work.SETTLER: (5, 0, 0), Work.ECO: (5, 12, 1), Work.DESTRUCTIVE: (3, 20, 5)}
LONGEST_PROJECT = max(turns for turns, _, _ in _WORKS.values())
_X_LOG_X = np.array([x * math.log(max(x, 1)) for x in range(1024)])


class Rules(NamedTuple):
    params: Record
    projects: Array  # (max_projects,) PROJECT
    weights: Array  # (n, 13)
    bots: Array  # (n,): each seat's scripted player, as its place in `BOTS`, or NONE if it is played from outside
    x_log_x: Array  # x · ln x for small x, which spares the entropy its logarithms


def works(config: World) -> list[Work]:
    """What each project makes."""
    eco = (config.max_projects - 2) // 2
    return [Work.WARRIOR, Work.SETTLER, *[Work.ECO] * eco, *[Work.DESTRUCTIVE] * (config.max_projects - 2 - eco)]


def rules(config: World, pace: Pace) -> Rules:
    n, projects = config.num_agents, np.array([(work, *_WORKS[work]) for work in works(config)], PROJECT)
    bots = np.full(n, NONE, i8)
    if isinstance(config, Opposed):
        bots[1:] = [BOTS.index(name) if name in BOTS else NONE for name in np.atleast_1d(config.opponents)]
    derived = {
        "pace": pace,
        "flat_actions": config.flat,
        "commons": isinstance(config, CommonsConfig),
        "top_gdp": config.max_cities * (CITY_GDP + TERRITORY + projects["gdp"].sum()),
        "first_seat": NOBODY if config.first_seat == "random" else config.first_seat,
    }
    return Rules(
        params=filled(PARAMS, **{"harm": 0, "tax": 0, **vars(config), **derived}),
        projects=projects,
        weights=np.stack([np.full(n, getattr(config, weight, 0), f8) for weight in TERMS], 1),
        bots=bots,
        x_log_x=_X_LOG_X,
    )
