"""The competition's game as the engine sees it."""

from gym_generals.competition.config import Config
from gym_generals.competition.maps import generate
from gym_generals.competition.observe import flat_mask, mask, observe
from gym_generals.competition.rules import DEATHTOUCH, tick
from gym_generals.core.padded import PaddedGame
from gym_generals.core.play import RuleSet
from gym_generals.core.state import State


class Competition(PaddedGame):
    name = "Generals competition"
    config_class = Config
    rule_set = RuleSet(generate, tick, observe, mask, flat_mask)
    builds = True

    def why_won(self, state: State, seat: int) -> str:
        if state.players[1 - seat].departed:
            return "the enemy forfeited"
        return "reached the enemy's general" if state.clock.steps > DEATHTOUCH else "took the enemy's general"

    def why_lost(self, state: State, seat: int) -> str:
        return "forfeited" if state.players[seat].departed else "lost the general"


class CompetitionEverySeat(Competition):
    every_seat = True
