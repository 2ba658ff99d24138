"""The names of what the two models read: each candidate's features, the overall ones, and each candidate's move."""

from typing import NamedTuple

import numpy as np

from playfield.kernels import Array, record

CANDIDATES = 21  # the first is the pass
NO_MOVE = -1  # a place that no candidate fills

# The goals of the distance fields. PREY is the enemy general or, until that is found, where it may be.
FIELDS = 8
HOME, LARGEST, THREAT, FREE_LAND, UNEXPLORED, CITIES, ENEMY_LAND, PREY = range(FIELDS)
# For each field: whether the move nears the goal, how near it ends, and the army that would arrive by going on.
NEARS, NEARNESS, ARRIVING = range(3)

_OF_A_MOVE = """is_pass sends_some sends_many sends_a_host share_sent from_largest from_general from_city
    exposes_general to_own collects to_general takes enemies_met takes_enemy_land takes_general takes_city fails_at_city
    goes_on turns_back fog_ahead room_ahead margin_ahead enemy_behind
    defends_in_time defence_urgency strikes_first strike_urgency"""
_OF_THE_GAME = """land army land_lead army_lead share_of_round end_of_round surplus first_round age
    home_army largest_army threat_army hidden_army spare_army home_deficit threat_nearness front_nearness
    prey_found prey_army prey_nearness prey_haul cities explored gathered"""
CANDIDATE = record(ways=(np.float32, (FIELDS, 3)), **dict.fromkeys(_OF_A_MOVE.split(), np.float32))
OVERALL = record(**dict.fromkeys(_OF_THE_GAME.split(), np.float32))

SHAPES = {"candidates": (CANDIDATES, CANDIDATE.itemsize // 4), "overall": (OVERALL.itemsize // 4,)}
OVERALL_AT = CANDIDATES * CANDIDATE.itemsize // 4
MOVES_AT = OVERALL_AT + OVERALL.itemsize // 4
ROW_SIZE = MOVES_AT + CANDIDATES


def unpacked(rows: Array) -> dict[str, Array]:
    moves = rows[:, MOVES_AT:].astype(np.int64)
    candidates = rows[:, :OVERALL_AT].reshape(len(rows), *SHAPES["candidates"])
    return {"candidates": candidates, "overall": rows[:, OVERALL_AT:MOVES_AT], "moves": moves, "mask": moves != NO_MOVE}


# The model `tactics` has all of those features, and these. Its candidates are fewer, but chosen with the fields' help.
TACTICS, LISTED = 24, 15  # of them, the first are listed as in `candidates`, and the others are proposed
WHOLE, HALF = range(2)  # a candidate's two moves

_OF_A_TACTIC = """is_build surcharge affords_castle half_guards half_takes blocks_threat beats_threat home_in_time
    seen reveals reveals_hideouts run run_to_spare time_to_spare land_rate raid_rate beats_prey beats_hidden"""
_OF_THE_CAMPAIGN = """builds deathtouch_near deathtouch odd_tick opening_clock opening_army opening_slack second_round
    enemy_land enemy_army army_margin land_margin enemy_cities exposure threat_margin threat_steps front_steps race
    hideouts spear_army spear_margin spear_from_home marching_army more_enemies strongest_lead
    home_found rescue reserves"""
TACTIC = record(
    ways=CANDIDATE["ways"],
    safety=(np.float32, (2, 2)),  # against the threat in sight and the hidden army: the margin, finely and coarsely
    proposed=(np.float32, (FIELDS,)),  # whether the move begins the best march to the field's goal
    **dict.fromkeys(f"{_OF_A_MOVE} {_OF_A_TACTIC}".split(), np.float32),
)
CAMPAIGN = record(
    marches=(np.float32, (FIELDS, 2)),  # of the best march to each goal: how near it begins, and what it brings
    **dict.fromkeys(f"{_OF_THE_GAME} {_OF_THE_CAMPAIGN}".split(), np.float32),
)
TACTIC_SHAPES = {"candidates": (TACTICS, TACTIC.itemsize // 4), "overall": (CAMPAIGN.itemsize // 4,)}
RUNS, CASTLES, CHARTS = range(FIELDS, FIELDS + 3)  # the rows of `Sheet.charts` after the fields, and all


class Sheet(NamedTuple):
    """What `tactics` writes on, with a row for each game. `charts` is working space."""

    candidates: Array
    overall: Array
    moves: Array
    charts: Array


def blank_sheet(games: int, cells: int) -> Sheet:
    sizes = TACTICS * TACTIC.itemsize // 4, CAMPAIGN.itemsize // 4
    candidates, overall = (np.empty((games, size), np.float32) for size in sizes)
    charts = np.empty((games, CHARTS, cells + 1), np.int32)
    return Sheet(candidates, overall, np.empty((games, 2 * TACTICS), np.int64), charts)


def read_off(sheet: Sheet) -> dict[str, Array]:
    candidates = sheet.candidates.reshape(-1, *TACTIC_SHAPES["candidates"])
    return {"candidates": candidates, "overall": sheet.overall, "moves": sheet.moves, "mask": sheet.moves != NO_MOVE}
