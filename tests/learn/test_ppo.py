"""The learner's parts, against cases worked by hand."""

import contextlib

import gymnasium
import numpy as np
import pytest
from learning import needs

from playfield.learn.seats import SeatedBatch, batch_of
from playfield.players.settings import Settings, training_for
from playfield.plugin import Column, Training

pytestmark = needs("torch")
GENERALS, LINK = "gym-generals-v0", "LinkToThePastEnv-v0"


@pytest.fixture
def trainer_for():
    from playfield.learn import Trainer

    with contextlib.ExitStack() as stack:

        def make(env_id, params=(), model=None, **chosen):
            settings, offer = Settings(**{"n_epochs": 1, "width": 8, **chosen}), training_for(env_id, model)
            envs = batch_of(env_id, settings.n_envs, dict(params), offer if settings.self_play else None)
            return Trainer(stack.enter_context(contextlib.closing(envs)), offer, settings, 0)

        yield make


def test_advantages_carry_within_an_episode_and_bootstrap_only_a_truncated_one(trainer_for):
    learner = trainer_for(LINK, n_envs=3, n_steps=3, gamma=0.5, gae_lambda=0.5, scaling="none").learners["player"]
    rollout = learner.rollout  # The games go on, terminate with the second step, and are truncated with it.
    rollout.rewards[:], rollout.values[:] = [[1], [2], [3]], [[4], [6], [2]]
    rollout.ended[1, 1:], rollout.cut[1, 2], rollout.final_values[1] = True, True, 20
    advantages, returns = learner._targets(np.float32([10, 10, 10]))
    # The last error is 3 + 5 - 2 = 6, the first 1 + 3 - 4 = 0, and the second 2 - 6 plus half of 2, 0 or 20.
    assert advantages.T.tolist() == [[-0.375, -1.5, 6], [-1, -4, 6], [1.5, 6, 6]]
    assert np.array_equal(returns, advantages + rollout.values)


def test_the_losses_are_clipped():
    import torch

    from playfield.learn.ppo.learner import policy_loss, value_loss

    for ratio, advantage, loss in (1.5, 2, -2.4), (1.5, -2, 3), (0.5, 2, -1), (0.5, -2, 1.6):
        assert policy_loss(torch.tensor([ratio]), torch.tensor([advantage]), 0.2).item() == pytest.approx(loss)
    values, old, returns = torch.tensor([[3.0], [1.0], [4.0]])
    assert [value_loss(values, old, returns, clip).item() for clip in (None, 1, 5)] == [1, 4, 1]


def test_masked_choices_are_never_drawn_and_have_no_entropy():
    import torch

    from playfield.players.networks.distributions import Choices

    logits = torch.tensor([[1.0, 3, 9, 1, 1, 2]]).log().expand(20_000, -1)  # a choice of two, and one of four
    choices = Choices(logits, torch.tensor([[1, 1, 0, 1, 1, 1]]).bool(), [2, 4])
    drawn = choices.sample(torch.Generator().manual_seed(0))
    shares = [column.bincount().div(len(column)).tolist() for column in drawn.T]
    assert shares == [pytest.approx([0.25, 0.75], abs=0.01), pytest.approx([0, 0.25, 0.25, 0.5], abs=0.01)]
    assert shares[1][0] == 0
    assert choices.log_prob(torch.tensor([[1, 3]]).expand(20_000, -1))[0].exp().item() == pytest.approx(0.75 * 0.5)
    assert choices.entropy()[0].item() == pytest.approx(np.log(4) - 0.75 * np.log(3) + 1.5 * np.log(2))


def test_memory_is_wiped_where_an_episode_begins():
    import torch

    from playfield.learn import unrolled

    fresh = torch.tensor([[False, True], [False, False], [True, False]])
    memories, last = unrolled(torch.add, torch.ones(3, 2, 1), torch.full((2, 1), 10.0), fresh)
    assert memories[..., 0].T.tolist() == [[11, 12, 1], [1, 2, 3]] and last.tolist() == [[1], [3]]


@pytest.mark.parametrize("memory", [0, 4])
def test_the_update_sees_what_the_rollout_saw(trainer_for, memory):
    """With no learning, any shift between inputs, memories, resets and choices would show as a divergence."""
    trainer = trainer_for(LINK, {"max_steps": 5}, n_envs=3, n_steps=12, chunk=4, memory=memory, learning_rate=0)
    for weights in trainer.learners["player"].network.parameters():
        weights.data.mul_(5)
    for _ in range(2):
        losses = trainer.advance().losses["player"]
        assert abs(losses["kl"]) < 1e-6 and losses["entropy"] < 2.06  # Even chances have 2.079.


def test_a_gru_learns_what_needs_memory(trainer_for):
    class Cue(gymnasium.Env):
        observation_space, action_space = gymnasium.spaces.Box(-1, 1, (1,)), gymnasium.spaces.Discrete(2)

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.cue, self.left = self.np_random.integers(2), 2
            return np.float32([2 * self.cue - 1]), {}

        def step(self, action):
            self.left -= 1
            return np.float32([0]), float(action == self.cue and not self.left), not self.left, False, {}

    gymnasium.register("Cue-v0", Cue, disable_env_checker=True)
    try:
        trainer = trainer_for("Cue-v0", n_envs=16, n_steps=4, chunk=4, memory=8, batch_size=32, learning_rate=0.02)
        reports = [trainer.advance() for _ in range(30)]
    finally:
        del gymnasium.registry["Cue-v0"]
    assert np.mean([episode.total for report in reports[-3:] for episode in report.episodes]) > 0.9


def test_first_episodes_are_staggered_and_not_counted(trainer_for):
    trainer = trainer_for(LINK, {"max_steps": 8}, n_envs=4, n_steps=16, bootstrap=False)
    report, rollout = trainer.advance(), trainer.learners["player"].rollout
    assert [(np.flatnonzero(game) + 1).tolist() for game in rollout.ended.T] == [[2, 10], [4, 12], [6, 14], [8, 16]]
    assert np.argwhere(rollout.cut).tolist() == [[1, 0], [3, 1], [5, 2]] and rollout.final_values[rollout.cut].all()
    assert np.array_equal(rollout.fresh[1:], rollout.ended[:-1]) and len(report.episodes) == 5


def test_an_interval_is_one_action_and_then_empty_ones(trainer_for):
    trainer = trainer_for("TD-def-small-v0", {"max_steps": 25}, "dense", n_envs=1, n_steps=3, interval=10)
    (episode,), rollout = trainer.advance().episodes, trainer.learners["player"].rollout
    plain = gymnasium.make("TD-def-small-v0")
    plain.reset(seed=0)
    actions = [plain.empty_action() if step % 10 else rollout.choices[step // 10].item() for step in range(25)]
    rewards = [plain.step(action)[1] for action in actions]
    assert rollout.rewards[:, 0] == pytest.approx([sum(rewards[i : i + 10]) for i in (0, 10, 20)])
    assert episode == ("player", pytest.approx(sum(rewards)), "win")


@pytest.mark.parametrize(("spent", "weight"), [(0, 50), (0.25, 25), (0.6, 0)])
def test_shaping_fades_and_reaches_the_learner_alone(trainer_for, spent, weight):
    chosen = {"n_envs": 2, "n_steps": 30, "shaping": 50, "shaping_until": 0.5, "self_play": True, "pool_share": 0}
    trainer = trainer_for(GENERALS, **chosen)
    trainer.advance(spent)
    lead = training_for(GENERALS).progress(trainer.seated.game, trainer.seated.batch.states)
    assert lead.any() and not trainer._returns.any()
    assert trainer.learners["player"].rollout.rewards.sum(0) == pytest.approx(weight * lead.T.ravel(), abs=1e-4)


@pytest.mark.parametrize(("spent", "cost"), [(0.2, 0), (0.3, 1)])
def test_a_loss_costs_nothing_in_the_first_part_of_the_budget(trainer_for, spent, cost):
    params = {"grid": "A..\n...\n..B", "opponents": "hunter"}
    trainer = trainer_for(GENERALS, params, n_envs=8, n_steps=80, stagger=False, free_losses=0.25)
    totals = [episode.total for episode in trainer.advance(spent).episodes]
    assert -1 in totals
    assert trainer.learners["player"].rollout.rewards.sum() == totals.count(1) - cost * totals.count(-1)


def test_clipped_rewards_reach_the_learner_alone(trainer_for):
    whole, clipped = (trainer_for(LINK, n_envs=8, n_steps=20, reward_clip=limit) for limit in (None, 0.5))
    whole.advance(), clipped.advance()
    rewards = whole.learners["player"].rollout.rewards
    assert rewards.min() <= -1 and np.array_equal(clipped.learners["player"].rollout.rewards, rewards.clip(-0.5, 0.5))
    assert np.array_equal(whole._returns, clipped._returns)


def test_a_games_own_columns_are_means_of_sums_of_last_figures_and_of_steps():
    from playfield.learn import Trainer

    def clock(states):
        return states.clock["steps"][:, None]

    offer = Training(LINK, columns=lambda game: [Column(kind, clock, kind) for kind in ("sum", "last", "mean")])
    with contextlib.closing(batch_of(LINK, 2, {"max_steps": 4})) as envs:
        trainer = Trainer(envs, offer, Settings(n_envs=2, n_steps=3, stagger=False), 0)
        found = [trainer.advance().columns["player"] for _ in range(2)]
    assert found == [{"mean": 2}, {"sum": 1 + 2 + 3 + 4, "last": 4, "mean": pytest.approx((4 + 1 + 2) / 3)}]


@pytest.mark.slow
def test_observations_are_written_only_once_someone_reads_them():
    with contextlib.closing(batch_of("EcoCiv-v0", 2, {"clock": True})) as envs:
        seated = SeatedBatch(envs)
        seated.reset(0)
        seated.step()
        assert not seated._observations["clock"].any()
        for _ in range(2):
            assert seated.observation(0)["clock"][0, 0] == np.float32(seated.steps[0] / 500)
            seated.step()


def test_a_seat_that_is_out_is_left_out_of_the_update(trainer_for):
    learner = trainer_for(LINK, n_envs=2, n_steps=4, batch_size=3, n_epochs=2).learners["player"]
    learner.rollout.playing[1:, 0] = False
    places = [part.flatten().tolist() for part in learner._minibatches()]
    assert [len(part) for part in places] == [3, 2, 3, 2]
    assert sorted(places[0] + places[1]) == sorted(places[2] + places[3]) == [0, 1, 3, 5, 7]


def test_the_pool_favours_and_keeps_the_members_that_win(trainer_for):
    pool = trainer_for(GENERALS, n_envs=4, self_play=True, pool_size=3).lineups.pool
    pool.add()
    pool.add()
    pool.scores[:, 0], members, drawn = [0.2, 0.9, 0.6], list(pool.members), []
    for _ in range(1000):
        pool.draw(3, "player")
        drawn.append(pool._member_of[3])
    assert np.bincount(drawn) / 1000 == pytest.approx(np.array([0.65, 0.02, 0.17]) / 0.84, abs=0.04)
    pool._member_of[3] = 2
    pool.note(3, "player", 1)
    pool.add()
    assert pool.scores[:, 0] == pytest.approx([0.2, 0.5, 0.608])
    assert [now is then for now, then in zip(pool.members, members, strict=True)] == [True, False, True]


@pytest.mark.parametrize("depth", [1, 2])
def test_the_scorer_in_numpy_is_the_one_in_pytorch(trainer_for, depth):
    from playfield.players.checkpoints import under
    from playfield.players.scorer import scores

    trainer = trainer_for(GENERALS, n_envs=4, n_steps=16, depth=depth, learning_rate=0.1, model="candidates")
    trainer.advance()
    network, encoded = trainer.learners["player"].network, trainer.seated.encoded(trainer.encoders[0])
    logits, weights = network.body(network.tensors(encoded))[0].detach().numpy(), under("body.", network.weights())
    mask = encoded["mask"]
    assert logits.std() > 0.1 and scores(weights, encoded)[mask] == pytest.approx(logits[mask], abs=1e-4)
    assert np.array_equal(
        scores(weights, {key: rows[2:3] for key, rows in encoded.items()}), scores(weights, encoded)[2:3]
    )


@pytest.mark.parametrize("options", [1, 2])
def test_games_with_few_candidates_are_scored_as_if_every_place_had_one(options):
    from playfield.players.scorer import scores

    rng, games, places = np.random.default_rng(0), 300, 10
    shapes = {"embed.weight": (8, 5), "context.weight": (8, 3), "context.bias": (8,), "score.weight": (options, 8)}
    shapes |= {"score.bias": (options,), "bypass.weight": (options, 5)}
    weights = {name: rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    inputs = {"candidates": rng.random((games, places, 5), np.float32), "overall": rng.random((games, 3), np.float32)}
    mask = np.arange(places * options) <= rng.integers(places * options, size=(games, 1))
    found = scores(weights, inputs | {"mask": mask})
    assert found[mask] == pytest.approx(scores(weights, inputs)[mask], abs=1e-5)
    for game in range(0, games, 7):
        alone = {key: rows[game : game + 1] for key, rows in (inputs | {"mask": mask}).items()}
        assert np.array_equal(scores(weights, alone)[0], found[game])


def test_the_barrier_lifts_a_choice_that_has_died_out_and_no_forbidden_one():
    import torch

    from playfield.players.networks.distributions import Choices

    logits = torch.tensor([[0.0, -40, 0]], requires_grad=True)
    Choices(logits, torch.tensor([[True, True, False]]), [3]).barrier().backward()
    assert logits.grad[0].tolist() == pytest.approx([-0.5, 0.5, 0])
