"""Score a run in progress against fixed opponents, on seeds that neither training nor `playfield eval` draws."""

import contextlib
from collections.abc import Iterator, Mapping

import numpy as np

from playfield._engine.offers import Training
from playfield.learn.players import CheckpointPlayer, NamedPlayer, play_out
from playfield.learn.runs.games import game_of, unseen_maps
from playfield.learn.runs.seeds import FIRST_VALIDATION
from playfield.learn.seats import SeatedBatch, batch_of
from playfield.players.checkpoints import Checkpoint
from playfield.players.flat import encoder_for
from playfield.players.settings import training_for

UNSEEN, OTHER = "unseen maps", "other maps"
Match = tuple[SeatedBatch, CheckpointPlayer, list[int], NamedPlayer | None]


def scores_of(checkpoint: Checkpoint) -> dict[str, float]:
    """Columns such as "wins against hunter". With a pool of maps, each has a twin for the maps outside it."""
    return {
        f"score: {figure}{label}": value
        for label, match in matches(checkpoint)
        for figure, value in play_out(*match, FIRST_VALIDATION).items()
    }


def matches(checkpoint: Checkpoint) -> Iterator[tuple[str, Match]]:
    """Each score's label and its players, ready to play. Going through them refuses an opponent that does not fit."""
    env_id, settings = checkpoint.record["env_id"], checkpoint.settings
    params, offer = checkpoint.params, training_for(env_id, settings.model)
    # A lone seat is scored in the game that it trains on, unless the user has named opponents.
    at_table = settings.self_play or bool(settings.opponents)
    names = settings.eval_opponents or (at_table and (offer.eval_opponents or settings.opponents or ("random",)))
    variants = {"": params}
    if unseen := unseen_maps(env_id, params):
        seen = checkpoint.seen  # With `--init` or `--clone`, it may have seen maps outside its pool.
        maps = UNSEEN if seen and not seen.meets(game_of(env_id, params | unseen)) else OTHER
        variants[f" on {maps}"] = params | unseen
    for where, chosen in variants.items():
        envs = batch_of(env_id, settings.eval_episodes, {"num_threads": 1, **chosen}, offer if names else None)
        with contextlib.closing(envs):
            seated = SeatedBatch(envs)
            for side, seats in _seats_by_side(checkpoint, offer, seated).items():
                for name in names or ("",):
                    others = [seat for seat in seated.seats if seats != [seat]]
                    own = CheckpointPlayer(checkpoint, seated, seats, FIRST_VALIDATION)
                    other = NamedPlayer(name, seated, others, FIRST_VALIDATION + 1) if name else None
                    against = name or " and ".join(dict.fromkeys(seated.game.opponent_names()))
                    label = f" as {side}" * (len(checkpoint.sides) > 1) + f" against {against}" * bool(against) + where
                    yield label, (seated, own, seats, other)


def _seats_by_side(checkpoint: Checkpoint, offer: Training, seated: SeatedBatch) -> dict[str, list[int]]:
    sides = [encoder_for(offer, seated.game, seat).side for seat in seated.seats]
    found = {side: [seat for seat in seated.seats if sides[seat] == side] for side in checkpoint.sides}
    if not all(found.values()):
        raise ValueError(f"no seat of {seated.game.name} is like the learner's, so it takes no eval_opponents")
    return found


def merit(scores: Mapping[str, float]) -> float:
    """What the best checkpoint is chosen by: the mean of the rates of wins, or else of the returns."""
    seen = {name: value for name, value in scores.items() if not name.endswith((UNSEEN, OTHER))}
    return float(np.mean([value for name, value in seen.items() if name.startswith("score: wins")] or [*seen.values()]))
