"""Names that scripts written for the original package import."""

import gymnasium
import pytest
from generals.agents import Agent

import generals
from generals import Action, AgentFactory, Observation


def test_a_script_with_the_agent_factory_and_the_two_types():
    class Idle(Agent):
        def act(self, observation: Observation) -> Action:
            return {"pass": 1, "cell": (0, 0), "direction": 0, "split": 0}

    npc = AgentFactory.make_agent("expander", id="Them")
    assert generals.agents.AgentFactory is AgentFactory
    assert (type(npc), npc.id) == (generals.ExpanderAgent, "Them")
    assert type(AgentFactory.make_agent(" Random")) is generals.RandomAgent
    env = gymnasium.make("gym-generals-v0", npc=npc)
    observation, _ = env.reset(seed=0)
    for _ in range(20):
        observation, *_ = env.step(Idle().act(observation))
    assert observation["observation"]["opponent_land_count"] > 1
    with pytest.raises(ValueError, match="did you mean 'expander'"):
        AgentFactory.make_agent("expand")
