"""Playfield's own PPO on the suite, with each game's settings: `playfield suite run examples.ppo:candidates ...`.

It is what `playfield train` runs, so it has each game's shaping, and its critic may see more than its player does.
"""

from collections.abc import Iterator

from playfield.learn import Settings, Trainer, training_for
from playfield.suite import Task

# By task and model, the learning rate as a multiple of the game's own.
TUNED = {("disk", "dense"): 3, ("civilization", "dense"): 1 / 3, ("civilization", "options"): 3}


def raw(task: Task, seed: int) -> Iterator[object]:
    return train(task, seed, "dense")


def candidates(task: Task, seed: int) -> Iterator[object]:
    model = "options" if task.name == "civilization" else "candidates"  # the one that reads flat="candidates"
    return train(task, seed, model if task.has_candidates else "dense")


def train(task: Task, seed: int, model: str) -> Iterator[object]:
    offer = training_for(task.env_id, model)
    rate = TUNED.get((task.name, model), 1) * Settings.build(offer.settings).learning_rate
    settings = Settings.build({**offer.settings, "learning_rate": rate})
    envs = task.make_vec(settings.n_envs, flat="bytes", autoreset_mode="Disabled", copy=False)
    trainer = Trainer(envs, offer, settings, seed)
    yield trainer.checkpoint(task.env_id, task.params)
    while task.steps_left >= settings.n_envs * settings.n_steps * settings.interval:
        trainer.advance(spent=task.steps_used / task.steps)
        yield trainer.checkpoint(task.env_id, task.params)
