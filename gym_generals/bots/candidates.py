"""The names of what `features` writes. A row holds each candidate's features, the overall ones, and each one's move."""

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
