"""What a replay keeps of its players: their names, and what they thought."""

import numpy as np
import pytest
from learning import needs, trained

import playfield
from playfield.players import checkpoints
from playfield.players.trained import TrainedPolicy
from playfield.replay import Note, Replay
from playfield.replay.narration import Narration
from playfield.replay.playback import Playback


def played(env, name, steps):
    observation, info = env.reset(seed=0)
    agent, actions = playfield.agent_for(env, name, 0), []
    for _ in range(steps):
        actions.append(agent(observation, info))
        observation, *_, info = env.step(actions[-1])
    return actions


def told(path):
    with Playback(Replay.load(path)) as playback:
        narration = Narration(playback)
        for _ in playback.each_step():
            narration.note()
        return narration.data()


def test_a_champion_in_either_seat_is_named_and_noted_and_plays_as_it_does_unrecorded(tmp_path):
    def make():
        return playfield.make("gym-generals-v0", opponents="champion", flat=True)

    with playfield.record(make(), tmp_path / "game", "mine") as env:
        assert played(env, "champion", 40) == played(make(), "champion", 40)
    replay, data = Replay.load(tmp_path / "game"), told(tmp_path / "game")
    assert replay.opponents == ["champion"]
    assert [note[:2] for note in replay.notes] == [[step, seat] for step in range(40) for seat in (0, 1)]
    assert [line["name"] for line in data["charts"][0]["lines"]] == ["mine", "champion"]
    for seat in (0, 1):
        weighed = [data["notes"][step][seat]["options"] for step in range(1, 41)]
        assert weighed[0] == [("pass", [], 1)]  # No army can move yet.
        assert all(0 < sum(share for *_, share in options) <= 1.001 for options in weighed)
        made = [moves[seat].words for moves in data["moves"][1:]]
        assert (
            sum(words in [option[0] for option in options] for words, options in zip(made, weighed, strict=True)) > 30
        )


def test_a_seat_that_plays_both_sides_has_notes_for_each(tmp_path):
    with playfield.record(playfield.make("TD-2p-small-v0"), tmp_path / "game") as env:
        played(env, "champion", 21)
    notes = told(tmp_path / "game")["notes"]
    assert {step: sorted(each) for step, each in notes.items()} == {1: [0, 1], 11: [0], 21: [0, 1]}
    assert all(words.startswith(("wait", "build")) for words, *_ in notes[1][1]["options"])


def test_the_users_own_code_can_annotate_from_any_seat(tmp_path):
    def talker(observation, annotate):
        annotate(Note(text="I pass."))
        return env.empty_action()

    with playfield.record(playfield.make("gym-generals-v0", opponents=talker), tmp_path / "game") as env:
        played(env, talker, 1)
    replay = Replay.load(tmp_path / "game")
    assert (replay.opponents, replay.notes) == (["talker"], [[0, seat, None, [], "I pass."] for seat in (0, 1)])


@needs("torch")
def test_the_estimate_is_the_critics_in_units_of_reward_with_the_progress_made(tmp_path):
    import torch

    from playfield.learn.runs.folders import playable
    from playfield.players.networks.actor_critic import ActorCritic
    from playfield.players.settings import training_for

    with playfield.record(playfield.make("gym-generals-v0", flat=True), tmp_path / "game") as env:
        own = checkpoints.load(env.game.champion_file(0))
        record = own.record | {"settings": own.record["settings"] | {"shaping": 0.3, "shaping_until": None}}
        checkpoint = checkpoints.Checkpoint(record, own.arrays | {"reward_scale": np.array([0, 4.0, 1])})
        checkpoint = playable(checkpoint)  # as in best.npz
        played(env, "hunter", 30)
        encoder, offer = (
            TrainedPolicy(checkpoint, env.game).encoder,
            training_for("gym-generals-v0", own.settings.model),
        )
        network = ActorCritic(offer, encoder, checkpoint.settings)
        network.load_weights(own.arrays)
        with torch.no_grad():
            _, value = network.body(network.tensors(encoder.encode(env.batch, None) | encoder.for_critic(env.batch)))
        lead = offer.progress(env.game, env.batch.states)[0, 0]
        env.step(playfield.agent_for(env, checkpoint, 0)(None, {}))
    assert lead and Replay.load(tmp_path / "game").notes[0][2] == pytest.approx(2 * value.item() + 0.3 * lead, rel=1e-3)


@needs("torch")
@pytest.mark.parametrize("memory", [0, 4])
def test_a_dense_or_recurrent_network_notes_its_estimate_and_its_chances(tmp_path, memory):
    run = trained(tmp_path, "DiskRaising-v0", f"--learner=memory={memory}", "--learner=greedy=True")
    with playfield.record(playfield.make("DiskRaising-v0", flat=True), tmp_path / "game") as env:
        actions = played(env, run, 5)
    assert actions == played(playfield.make("DiskRaising-v0", flat=True), run, 5)
    notes = Replay.load(tmp_path / "game").notes
    assert [options[0][0] for *_, options, _ in notes] == [[action] for action in actions]
    assert notes[0][3] == [[[0], 1]] and len(notes[1][3]) == 2  # The budget pays for nothing, and then for one lift.
    assert len({value for _, _, value, *_ in notes}) > 1 and told(tmp_path / "game")["charts"][0]["lines"]
