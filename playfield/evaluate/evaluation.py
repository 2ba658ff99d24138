"""Score agents on the same seeds."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from playfield._engine.game import Game
from playfield._engine.registry import IDS
from playfield._util.map_params import MAP_PARAMETERS
from playfield.evaluate import notes, scores
from playfield.evaluate.jobs import Result
from playfield.evaluate.plan import EvaluationPlan
from playfield.learn.runs.games import game_of, unseen_maps
from playfield.players.checkpoints import Checkpoint
from playfield.players.names import entrants, player_for
from playfield.players.player import Player


class _Variant(NamedTuple):
    """The game of some rows of the table."""

    changes: Mapping[str, Any]  # to the plan's parameters
    names: Sequence[str]  # of those who play it
    where: str = ""  # what their rows add to the name
    unseen: Sequence[str] = ()  # those of whom it is known that they have never met this game's maps or starts

    def suffix(self, names: Sequence[str]) -> str:
        return self.where.replace("other", "unseen") if set(names) <= set(self.unseen) else self.where


def evaluate(plan: EvaluationPlan, names: Sequence[str]) -> dict[str, Any]:
    """The report that `playfield eval --json` prints."""
    groups = {name: entrants(name) for name in names}
    players = {name: player_for(name) for group in groups.values() for name in group}
    game = game_of(plan.env_id, plan.params) if plan.env_id in IDS else None
    report = _Report(plan.new_to(players.values()), game, players, groups)
    report.add(_Variant({}, list(players)))
    for variant in *_other_maps(plan, players), *_other_starts(game, players):
        report.add(variant)
    return report.as_json()


class _Report:
    def __init__(
        self, plan: EvaluationPlan, game: Game | None, players: dict[str, Player], groups: dict[str, list[str]]
    ) -> None:
        self._plan, self._players = plan, players
        self._groups = {name: runs for name, runs in groups.items() if len(runs) > 1}
        self._labels = scores.distinct({name: player.label for name, player in players.items()})
        self._game = game
        self._agents: list[scores.Row] = []
        self._over_runs: list[scores.Row] = []
        self._notes = notes.unknown_pasts(players.values())
        for name, player in players.items():
            self._notes += notes.on_training(plan, name, player.checkpoint) if player.checkpoint else ()
        for name, runs in self._groups.items():
            self._notes += notes.on_runs(name, [players[run] for run in runs])

    def add(self, variant: _Variant) -> None:
        """Play the variant, and give a row to each agent and to each folder of runs."""
        plan = self._plan
        if variant.changes:
            plan = dataclasses.replace(plan, params={**plan.params, **variant.changes}, replays=None)
        played = dict(zip(variant.names, plan.play([(self._players[name],) for name in variant.names]), strict=True))
        for name, episodes in played.items():
            player, suffix = self._players[name], variant.suffix([name])
            row = {"agent": player.name + suffix, "label": self._labels[name] + suffix, "trained_on": _origin(player)}
            row |= scores.of_agent(episodes, self._game)
            self._agents.append(row)
            self._notes += notes.on_open_ends(row, [episodes])
            if not variant.changes:
                self._mark_repetition(row, episodes)
        for name, runs in self._groups.items():
            if set(runs) <= played.keys():
                agent, results = name + variant.suffix(runs), [played[run] for run in runs]
                row = {"agent": agent, "label": f"mean of {len(runs)} in {agent}"} | scores.of_runs(results, self._game)
                self._over_runs.append(row)
                self._notes += notes.on_open_ends(row, results)

    def as_json(self) -> dict[str, Any]:
        return self._plan.heading() | {
            "opponents": list(self._game.opponent_names()) if self._game else [],
            "agents": self._agents,
            "over_runs": self._over_runs,
            "notes": self._notes,
        }

    def _mark_repetition(self, row: scores.Row, episodes: Sequence[Result]) -> None:
        """One game that is played again and again is a single sample. A game may know that its seeds are alike."""
        cause = getattr(self._game, "same_start", "")
        if cause and len(episodes) > 1 and len({(episode.total, episode.length) for episode in episodes}) == 1:
            for key in row.keys() & {"return", "length", *scores.RESULTS}:
                row[key] |= {"low": None, "high": None}
            finding = f"{row['label']} had the same result {len(episodes)} times"
            self._notes.append(f"{finding}, so it has no interval: {cause}")


def _other_maps(plan: EvaluationPlan, players: Mapping[str, Player]) -> Iterator[_Variant]:
    """Beside a pool of maps, those after it; beside a game without one, the pools that checkpoints learnt on."""
    checkpoints = {name: player.checkpoint for name, player in players.items() if player.checkpoint}
    if plan.params.keys() & set(MAP_PARAMETERS):
        if after := unseen_maps(plan.env_id, plan.params):
            game = game_of(plan.env_id, plan.params | after)
            unseen = [name for name, each in checkpoints.items() if each.seen and not each.seen.meets(game)]
            yield _Variant(after, list(players), " on other maps", unseen)
        return
    pools = {name: _pool(each) for name, each in checkpoints.items() if each.record["env_id"] == plan.env_id}
    for name, pool in pools.items():
        alike = [each for each in pools if pools[each] == pool]
        if name == alike[0] and (pool["maps"] or pool["num_maps"]):
            yield _Variant(pool, alike, " on its training maps")


def _other_starts(game: Game | None, players: Mapping[str, Player]) -> Iterator[_Variant]:
    """Beside a game whose seeds all draw from the same few starts, the one in which each has its own."""
    if game and (changes := game.unseen_starts()):
        records = {name: player.checkpoint.record for name, player in players.items() if player.checkpoint}
        unseen = [name for name, record in records.items() if _never_had(record, changes)]
        yield _Variant(changes, list(players), " on other starts", unseen)


def _never_had(record: Mapping[str, Any], parameters: Iterable[str]) -> bool:
    """Whether a run is known to have learnt without these. It does not record those of its `init` or `clone`."""
    return not (record.get("init") or record.get("clone") or any(map(record.get("all_params", {}).get, parameters)))


def _pool(checkpoint: Checkpoint) -> dict[str, Any]:
    """The user's own maps are there as text, so their folder is not needed."""
    return {key: checkpoint.record.get("all_params", {}).get(key) for key in MAP_PARAMETERS}


def _origin(player: Player) -> dict[str, Any] | None:
    record = player.checkpoint.record if player.checkpoint else None
    return record and {key: record[key] for key in ("env_id", "params", "seed", "steps_done")}
