"""How Builder grows: it gathers army on one cell, to build a castle there or to take the city next to it."""

from gym_generals.bots.maneuvers import gather, spare_army, trace_enemy
from gym_generals.bots.routes import SCENT
from gym_generals.bots.view import NOWHERE, View, no_move
from gym_generals.competition.rules import CROWDING, PRICE
from gym_generals.core.cells import CITY, FAR, NEUTRAL, OWN, TERRAIN, apart
from playfield.kernels import inline, kernel, wide

SAFE = 7  # steps from the enemy's land
RESERVE = 1.3  # It begins only with this many times the price, since some army lies too far away to be fetched.


@kernel
def invest(view: View, kept: int) -> int:
    """A city is left to `take_city`, once enough army stands beside it."""
    spare = spare_army(view) - (0 if kept == NOWHERE else wide(view.army[kept]))
    site, price = _best_site(view)
    if site == NOWHERE:
        return NOWHERE
    if view.builds and view.army[site] >= price:
        return no_move(view) + 1 + site
    return gather(view, site, kept, FAR) if spare >= RESERVE * price else NOWHERE


@kernel
def _best_site(view: View) -> tuple[int, int]:
    """An own plain and its price. It is cheap, far from the enemy, and above all has much of the price already."""
    trace_enemy(view, 0, SAFE)
    towns = 0
    for cell in range(len(view.known) - 1):
        if view.known[cell] & OWN and view.known[cell] & TERRAIN:
            view.moves[towns] = cell
            towns += 1
    best, best_price, best_score = NOWHERE, 0, -FAR
    for cell in range(len(view.known) - 1):
        if view.known[cell] & (OWN | TERRAIN) == OWN:
            price = _castle_price(view, cell, towns) if view.builds else _city_price(view, cell)
            score = 2 * min(view.army[cell], price) + min(view.work[SCENT, cell], SAFE) - price
            if price < FAR and score > best_score:
                best, best_price, best_score = cell, price, score
    return best, best_price


@inline
def _castle_price(view: View, cell: int, towns: int) -> int:
    """The player's `towns` are listed in `view.moves`."""
    price = PRICE
    for i in range(towns):
        price += max(0, CROWDING - 2 * apart(wide(view.moves[i]), cell, view.width))
    return price


@inline
def _city_price(view: View, cell: int) -> int:
    """The army that a cell needs to take a neutral city beside it, or FAR if there is none."""
    price = FAR
    for direction in range(4):
        near = view.neighbours[cell, direction]
        if view.known[near] & (CITY | NEUTRAL) == CITY | NEUTRAL:
            price = min(price, wide(view.army[near]) + 2)
    return price
