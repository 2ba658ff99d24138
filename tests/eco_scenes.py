"""Positions of the eco civilization game, set up piece by piece."""

import eco_civ
from eco_civ import board
from eco_civ.actions import as_dict
from eco_civ.moves import Act
from eco_civ.state import NOBODY, NONE, Piece

UP, RIGHT, DOWN, LEFT = range(4)
WARRIOR_PROJECT, SETTLER_PROJECT, ECO, DESTRUCTIVE, OTHER_DESTRUCTIVE = range(5)


class Scene:
    """An empty, fogged map of 12 by 12 tiles in an AEC game. Places are (x, y)."""

    def __init__(self, num_agents=2, resources=None, make=eco_civ.Civilization, **params):
        self.env = make((12, 12), num_agents, **{"first_seat": 0} | params)
        self.env.reset(seed=0)
        self.state, self.rules = self.env.batch.state(), self.env.game.rules
        for part in (self.state.players, self.state.units, self.state.tiles, self.state.cohorts):
            part.view("u1").fill(0)
        self.state.tiles["owner"], self.state.tiles["claim"] = NOBODY, NONE
        for (x, y), resource in (resources or {}).items():
            self.tile(x, y).resource = resource

    def warrior(self, seat, x, y):
        board.add_unit(self.state, self.rules, seat, Piece.WARRIOR, y, x)
        return self

    def settler(self, seat, x, y):
        board.add_unit(self.state, self.rules, seat, Piece.SETTLER, y, x)
        return self

    def city(self, seat, x, y):
        board.add_city(self.state, self.rules, seat, y, x, 0, NOBODY, NONE)
        return self

    def tile(self, x, y):
        return self.state.tiles[y, x]

    def player(self, seat):
        return self.state.players[seat]

    def sees(self, seat):
        return self.env.observe(f"player_{seat}")

    def turn(self, seat, kind=Act.NO_OP, row=0, option=0):
        """Others pass until it is the seat's turn. Returns the turn's terms, and `illegal` says how it went."""
        self.env.set_state(self.env.get_state())  # This refuses a position that the rules could not reach.
        while self.env.agent_selection != f"player_{seat}":
            self.env.step(None if self.env.last(observe=False)[2] else self.env.empty_action())
        self.env.step(as_dict(kind, row, option))
        self.illegal = self.env.infos[f"player_{seat}"]["illegal_move"]
        return self.terms(seat)

    def turns(self, count, *action):
        return [self.turn(*action) for _ in range(count)][-1]

    def terms(self, seat):
        """Those that are not 0, but for the two small ones that every turn has."""
        terms = self.env.infos[f"player_{seat}"]["reward_terms"]
        return {name: value for name, value in terms.items() if value and name not in ("entropy", "impact")}
