"""What a position is worth to `search`, where a playout stops before the game is over."""

import numpy as np

from gym_generals.core.custom_map import Terrain
from gym_generals.core.fog import ENEMYS, TEAMMATES
from playfield.envs import Batch
from playfield.kernels import Array

LAND, ARMY, CITIES, FOUND = 2, 3, 2, 1  # in the logarithm of the odds of a win


def prospects(batch: Batch, seat: int) -> Array:
    """From -1 to 1, by game: the lead of the seat's team over the average of the others. A finished game has 0."""
    states, rules = batch.states, batch.game.rules
    whose, players, found_by = rules.whose[seat], states.players, states.news["found_by"]
    holders = whose[states.owner] * (states.terrain == Terrain.CITY)
    friends, enemies, rivals = whose[:-1] >= TEAMMATES, whose[:-1] == ENEMYS, len(set(rules.teams.tolist())) - 1

    def strength(share: Array, cities: Array) -> Array:
        land, army = players["land"] @ share, players["army"] @ share
        return LAND * np.log(land + 10) + ARMY * np.log(army + 10) + CITIES * np.log(cities + 2)

    lead = strength(friends, (holders >= TEAMMATES).sum(1))
    lead -= strength(enemies / rivals, (holders == ENEMYS).sum(1) / rivals)
    lead += FOUND * (found_by >> seat & 1) @ enemies / rivals
    lead -= FOUND * (found_by[:, seat, None] >> np.arange(len(enemies)) & 1) @ enemies / rivals
    return np.tanh(lead / 2) * ~states.clock["terminated"]
