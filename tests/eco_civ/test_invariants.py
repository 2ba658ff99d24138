"""What holds in every game, checked from the outside on lively random ones."""

import numpy as np
import pytest
from eco_scenes import LEFT, RIGHT, Scene
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy

import eco_civ
from eco_civ.config import BOTS
from eco_civ.moves import Act, decode
from eco_civ.state import Piece

SEEDS = st.integers(0, 2**32)
GAMES = st.fixed_dictionaries(
    {
        "map_size": st.sampled_from([(6, 11), (11, 7), (12, 12)]),
        "num_agents": st.integers(2, 6),
        "max_cities": st.integers(1, 3),
        "max_projects": st.integers(2, 6),
        "max_units_per_agent": st.integers(2, 5),
        "visibility_range": st.integers(0, 2),
        "max_steps": st.just(40),
    }
)


def positions(params, seed):
    """Yields (env, mover, action) before each turn. The players change their minds, so all things happen."""
    env, rng = eco_civ.env(**params), np.random.default_rng(seed)
    env.reset(seed=seed)
    bots = [env.game.bot(name, seed) for name in (*BOTS, "warlord")]
    for agent in env.agent_iter():
        action = None
        if not (env.terminations[agent] or env.truncations[agent]):
            env.action_space(agent).seed(int(rng.integers(2**32)))
            wild = rng.random() < 0.1
            action = (
                env.action_space(agent).sample() if wild else bots[rng.integers(len(bots))](None, env.batch.state())
            )
            yield env, env.possible_agents.index(agent), action
        env.step(action)


def world_map(env):
    (height, width), n = env.game.config.map_size, len(env.possible_agents)
    return env.state()[: height * width * (5 * n + 3)].reshape(height, width, -1)[..., : 4 * n + 3]


few = settings(max_examples=12)


@pytest.mark.slow
@few
@given(GAMES, SEEDS)
def test_a_tile_has_one_occupant_and_each_is_in_its_owners_rows(params, seed):
    n = params["num_agents"]
    for env, _, _ in positions(params, seed):
        expected = np.zeros((*params["map_size"], 3 * n))
        for seat, agent in enumerate(env.possible_agents):
            seen = env.observe(agent)
            for x, y, health, kind in seen["units"].astype(int):
                expected[y, x, 3 * seat + 1 + kind] += health > 0
            for x, y, health in seen["cities"][:, :3].astype(int):
                expected[y, x, 3 * seat] += health > 0
        assert expected.sum(2).max() == 1 and np.array_equal(world_map(env)[..., n : 4 * n], expected)
        env.set_state(env.get_state())


@pytest.mark.slow
@few
@given(GAMES, SEEDS)
def test_a_player_sees_just_what_its_pieces_and_territory_have_revealed(params, seed):
    revealed, reach = np.zeros((params["num_agents"], *params["map_size"]), bool), params["visibility_range"]
    counts, paid, last = np.zeros(revealed.shape), np.zeros(len(revealed)), None
    for env, mover, _ in positions(params, seed):
        world = world_map(env)
        for seat, agent in enumerate(env.possible_agents):
            seen = env.observe(agent)
            for x, y, health in np.vstack([seen["units"][:, :3], seen["cities"][:, :3]]).astype(int):
                revealed[seat, max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1] |= health > 0
            revealed[seat] |= world[..., seat] > 0
            assert np.array_equal(seen["map"], world * revealed[seat, ..., None])
        if last is not None:
            counts[last] += revealed[last]
            paid[last] += env.infos[f"player_{last}"]["reward_terms"]["entropy"]
            assert paid[last] == pytest.approx(0.4 * entropy(counts[last].ravel()))
        last = mover


@few
@given(GAMES, SEEDS)
def test_money_is_the_gdp_of_each_turn_less_the_purchases(params, seed):
    n, eco = params["num_agents"], (params["max_projects"] - 2) // 2
    money, last = np.zeros(n), None
    for env, mover, action in positions(params, seed):
        if last is not None:
            seat, kind = last
            info, world = env.infos[f"player_{seat}"], world_map(env)
            built = [int(city.built) for city in env.batch.state().cities[seat] if city.health]
            boosts = sum((12 if p < 2 + eco else 20) * (bits >> p & 1) for bits in built for p in range(2, 6))
            assert info["gdp"] == 2 * len(built) + boosts + (world[..., seat] * world[..., -3:].sum(2)).sum()
            money[seat] += info["gdp"] - {5: 40, 6: 60}.get(kind, 0) * (not info["illegal_move"])
        assert [env.observe(agent)["money"][0] for agent in env.possible_agents] == money.tolist()
        assert money.min() >= 0
        last = mover, action["action_type"]


@pytest.mark.slow
@few
@given(GAMES, SEEDS, st.sampled_from(BOTS))
def test_a_reward_is_the_sum_of_its_terms_and_the_terms_add_up_to_the_holdings(params, seed, bot):
    env = eco_civ.parallel_env(**params, gamma=0.3)
    env.reset(seed=seed)
    policy, for_gdp = env.game.bot(bot, seed), dict.fromkeys(env.agents, 0.0)
    while env.agents:
        _, rewards, _, _, infos = env.step(policy(None, env.batch.state()))
        for agent, info in infos.items():
            assert len(info["reward_terms"]) == 13 and rewards[agent] == pytest.approx(
                sum(info["reward_terms"].values())
            )
            for_gdp[agent] += info["reward_terms"]["gdp"]
            assert for_gdp[agent] == 50 * info["gdp"]
    for turns, _, _ in positions(params, seed):
        _, reward, _, _, info = turns.last(observe=False)
        assert reward == pytest.approx(sum(info["reward_terms"].values()))


@pytest.mark.slow
@few
@given(GAMES, SEEDS)
def test_the_mask_allows_just_the_actions_that_change_the_game(params, seed):
    sizes = params["max_units_per_agent"], params["max_cities"], params["max_projects"]
    for turn, (env, _, _) in enumerate(positions({**params, "flat": True}, seed)):
        if turn % 13 == seed % 13:
            before, mask, agent = env.get_state(), env.action_masks(), env.agent_selection

            def after(action, env=env, before=before, agent=agent):
                env.step(action)
                state, illegal = env.batch.state(), env.infos[agent]["illegal_move"]
                pieces = state.tiles.tobytes(), state.units.tobytes(), state.cities.tobytes()
                found = illegal, (pieces, state.players["money"].tolist())
                env.set_state(before)
                return found

            _, untouched = after(env.empty_action())
            for action, allowed in enumerate(mask):
                illegal, result = after(action)
                assert illegal == (not allowed)
                assert (result != untouched) == (allowed and decode(action, *sizes)[0] != Act.NO_OP)


@given(
    st.dictionaries(st.tuples(st.integers(2, 8), st.integers(2, 8)), st.integers(1, 3), max_size=12),
    st.lists(st.integers(2, 4), max_size=3),
)
def test_trading_a_city_back_and_forth_pays_neither_player(resources, projects):
    scene = Scene(resources=resources, beta=0, gamma=0, k_entropy=0).city(0, 5, 5).warrior(0, 4, 5).warrior(1, 6, 5)
    for project in projects:
        scene.turn(0, Act.ASSIGN_PROJECT, 0, project)
        scene.turns(5, 0)

    def trade():
        total = np.zeros(2)
        for seat, direction in ((1, LEFT), (0, RIGHT)):
            total += scene.turn(1 - seat, Act.ASSIGN_PROJECT, 0, 1)["projects_under_way"] * np.eye(2)[1 - seat]
            for _ in range(3):
                scene.turn(seat, Act.ATTACK_UNIT, 0, direction)
                total += list(scene.env.rewards.values())
            assert (scene.tile(5, 5).piece, scene.tile(5, 5).side) == (Piece.CITY, seat)
        return total.tolist()

    assert trade() == [0, 160]  # Once, the taker sees new land.
    assert trade() == [0, 0]
