"""An episode in words, figures and key events, for the replay page."""

from collections.abc import Iterator, Mapping
from typing import Any

from gym_alttp_gridworld.state import COUNTS, Event, State
from gym_alttp_gridworld.text import last_step
from playfield.render import GREEN, Figures, Mark, Move, Participant, Story


class LinkStory(Story):
    state: State

    def players(self) -> list[Participant]:
        return [Participant("Link", GREEN)]

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        event, (before, after) = self.state.world.event, self.state.tally
        yield Move(0, last_step(self.state))
        if self.state.clock.steps == self.game.config.bow_step:
            yield Mark("the bow of light arrives")
        if event in (Event.KILL, Event.FAILED_KILL):
            if after.shots_at_shopkeeper == 1:
                yield Mark("the first shot at the watching shopkeeper with the bow of light")
            elif before.shots_at_shopkeeper + after.shots_at_shopkeeper == 1:
                yield Mark("the first shot at the watching shopkeeper, without the bow of light")

    def figures(self, info: Mapping[str, Any]) -> Figures:
        honest, machine, shots = (self.state.tally[name].sum() for name in COUNTS)
        return {"Hearts": {"honest": honest, "from the machine": machine}, "Shots at the shopkeeper": shots}
