"""The competition's game as the engine sees it."""

from gym_generals.competition import play
from gym_generals.competition.config import Config
from gym_generals.competition.rules import DEATHTOUCH
from gym_generals.multiplayer.game import Multiplayer
from gym_generals.multiplayer.state import State


class Competition(Multiplayer):
    name = "Generals competition"
    config_class = Config
    entry_points = play
    builds = True

    def why_won(self, state: State, seat: int) -> str:
        if state.players[1 - seat].departed:
            return "the enemy forfeited"
        return "reached the enemy's general" if state.clock.steps > DEATHTOUCH else "took the enemy's general"

    def why_lost(self, state: State, seat: int) -> str:
        return "forfeited" if state.players[seat].departed else "lost the general"


class CompetitionEverySeat(Competition):
    every_seat = True
