"""Tower defense in words, for players who read. The replay page tells moves and leaks in the same words."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np

from gym_td.config import ENEMY_NAMES, Config
from gym_td.hard import HARD
from gym_td.rules import LEAST_DAMAGE, enemy_level, move_index
from gym_td.spaces import ATTACKER, DEFENDER, flat_defense, move_count
from gym_td.state import BASE, Fail, State
from playfield.text import Command, Moves, Unplayable, Words, labelled

REFUSALS = {
    Fail.MONEY: "not enough money",
    Fail.POSITION: "no such place is free",
    Fail.TOP_LEVEL: "it is at the top level",
    Fail.NO_TOWER: "there is no tower",
    Fail.TOO_SOON: "too soon after the last action",
}
WAVE_REFUSALS = REFUSALS | {Fail.POSITION: "there is no such road"}
_MOST_CROWDS = 12  # that are listed


def enemy_names(config: Config) -> list[str]:
    """The types have names in our own two sets of tables, and numbers in any other."""
    traits = ("enemy_LP", "enemy_speed", "enemy_defense")
    ours = any(all(getattr(config, name) == tables[name] for name in traits) for tables in (vars(Config), HARD))
    return list(ENEMY_NAMES) if ours else [f"type {i}" for i in range(config.enemy_types)]


def tower_names(config: Config) -> list[str]:
    kinds = config.tower_kind
    return [kind if kinds.count(kind) == 1 else f"type {i}" for i, kind in enumerate(kinds)]


def listed(config: Config, enemies: Sequence[int]) -> str:
    """Types of enemy in their order, without the empty slots."""
    names = enemy_names(config)
    runs = itertools.groupby(enemy for enemy in enemies if enemy < len(names))
    return ", ".join(f"{len(list(run))} {names[enemy]}" for enemy, run in runs)


def sending(config: Config, road: int, enemies: Sequence[int]) -> str:
    return f"send {listed(config, enemies)} down road {road}"


def operation(config: Config, move: int) -> tuple[str, tuple[int, int]]:
    """One of the defender's moves, and its cell."""
    verbs = [*(f"build {name} tower" for name in tower_names(config)), "upgrade the tower", "sell the tower"]
    verb, place = divmod(move, config.map_size**2)
    cell = divmod(place, config.map_size)
    return f"{verbs[verb]} at {cell}", cell


def leak(config: Config, state: State) -> str:
    """What reached the base in the last step, if anything did."""
    if not state.leaked.any():
        return ""
    enemies = np.repeat(range(config.enemy_types), state.leaked).tolist()
    count = "an enemy leaks" if len(enemies) == 1 else f"{len(enemies)} enemies leak"
    life = f": base life {state.game.base_life}" if config.base_LP else ""
    return f"{count} ({listed(config, enemies)})" + (", and the base falls" if state.clock.terminated else life)


class TowerWords(Words):
    config: Config

    def rules(self) -> str:
        config, sides = self.config, " and the ".join(self.game.sides).lower()
        enemies = _table(enemy_names(config), self.game.rules.enemies, ("cost", "life", "defense", "speed"))
        names = [f"{name} ({kind})" for name, kind in zip(tower_names(config), config.tower_kind, strict=True)]
        towers = _table(names, self.game.rules.towers, ("cost", "attack", "range", "splash", "interval"))
        upgrades = ", ".join(f"{share * config.max_steps:g}" for share in self.game.rules.upgrades) or "none"
        return f"""
Tower defense. You play the {sides}. The attacker buys enemies, which walk down the roads to the base. The defender
builds towers to kill them. An enemy that reaches the base leaks, and takes one of its {config.base_LP or "endless"} \
lives.
The attacker wins when none is left, and the defender if the base stands after {config.max_steps} steps.
The defender gets {config.reward_time:g} for a step, {config.reward_kill:g} for a kill and {-config.penalty_leak:g} \
for a leak. The attacker gets the negative.{" You get the defender's reward." * (len(self.game.sides) > 1)}
Each step the defender earns {config.defender_cost_rate:g} money, and the attacker from \
{config.attacker_cost_init_rate:g} at the start to {config.attacker_cost_final_rate:g} from half time on. Neither can \
hold more than {config.max_cost:g}.
Steps from one action to the next: {config.attacker_action_interval} for the attacker, \
{config.defender_action_interval} for the defender.
A tower stands off the roads, and more than {config.tower_distance} cells from every other (rows plus columns). Once in
its interval it hits the enemy nearest the base within its range (in rows and in columns). Arrows and bombs deal attack
minus defense, and at least {LEAST_DAMAGE:.0%} of the attack. Magic and frost ignore defense. A bomb also hits all \
within
its splash. Frost slows its target to {config.frozen_ratio:g} of its speed for {config.frozen_time} steps.
Towers, with a figure for each level. The first cost is that of building, and the others those of upgrading:
{towers}
Enemies, whose speed is in cells a step. The steps at which new ones rise a level: {upgrades}.
{enemies}
A cell is ROW,COL. On the board a digit starts that road, # is road, @ the base, T a tower, . free, and - too near a \
tower."""

    def commands(self) -> Iterator[Command]:
        config, types = self.config, self.config.tower_types
        if ATTACKER in self.game.sides:
            wave = f'send up to {config.max_cluster_length} enemies, listed as "{listed(config, [0, 0])}". '
            yield Command("send ... down [road] ROAD", wave + "Join two of these with + for one step", self._send)
            yield Command("send ... [to] road ROAD", "", self._send)
        if DEFENDER in self.game.sides:
            for number, name in enumerate(tower_names(config)):
                build = functools.partial(self._operate, number)
                yield Command(f"build {name} [tower] at ROW,COL", "build that tower", build)
            sale = f"get back {config.tower_destruct_return:.0%} of all that the tower has cost"
            yield Command("upgrade [tower] at ROW,COL", "raise its level", functools.partial(self._operate, types))
            yield Command("sell [tower] at ROW,COL", sale, functools.partial(self._operate, types + 1))
        for side in map(str.lower, self.game.sides):
            form = "save MONEY" if len(self.game.sides) == 1 else f"save MONEY as {side}"
            yield Command(form, "wait until you have that much", functools.partial(self._save, f"{side}_money"))
        yield from self.waiting()

    def view(self, state: State) -> str:
        game, track = state.game, state.track[: state.game.track_count]
        board = np.where(state.free, ".", "-")
        board[track["row"], track["col"]] = "#"
        board[track[BASE].row, track[BASE].col] = "@"
        for road, start in enumerate(state.starts[: game.road_count].tolist()):
            board[track[start].row, track[start].col] = str(road)
        names, towers = tower_names(self.config), []
        for row, col, kind, level in state.towers[["row", "col", "type", "level"]][: game.tower_count].tolist():
            board[row, col] = "T"
            towers.append(f"{names[kind]} at {row},{col}" + f" (level {level})" * bool(level))
        life = f"Base life {game.base_life}. " if self.config.base_LP else ""
        attacker, defender = (int(money * 10) / 10 for money in (game.attacker_money, game.defender_money))
        return f"""{life}Money: attacker {attacker}, defender {defender}.
{labelled(board.tolist())}
Towers: {"; ".join(towers) or "none"}.
Enemies, nearest the base first: {"; ".join(self._crowds(state)) or "none"}."""

    def describe(self, state: State, move: Sequence[int]) -> str:
        wave, operations = self._parts(move)
        parts = [sending(self.config, road, enemies) for road, enemies in enumerate(wave) if enemies]
        return " + ".join(parts + [operation(self.config, each)[0] for each in operations]) or "wait"

    def examples(self, state: State) -> list[str]:
        game, rules, found = state.game, self.game.rules, ["wait 20"]
        if ATTACKER in self.game.sides and state.clock.steps >= game.attacker_ready_at:
            cheap = np.flatnonzero(rules.enemies["cost"][:, enemy_level(state, rules)] <= game.attacker_money)
            found += [sending(self.config, 0, [enemy]) for enemy in cheap[:2].tolist()]
        if DEFENDER in self.game.sides and state.clock.steps >= game.defender_ready_at:
            free, base = np.argwhere(state.free), state.track[BASE]
            for row, col in free[np.abs(free - (base.row, base.col)).sum(1).argsort(kind="stable")[:1]]:
                cheap = np.flatnonzero(rules.towers["cost"][:, 0] <= game.defender_money)
                found += [operation(self.config, int(move_index(rules, kind, row, col)))[0] for kind in cheap[:2]]
        return found

    def idle(self, state: State) -> list[int]:
        return self._move([], [])

    def news(self, state: State) -> Iterator[str]:
        if leaked := leak(self.config, state):
            yield leaked
        if DEFENDER in self.game.sides and state.game.enemy_count:
            yield "enemies are coming"
        if DEFENDER not in self.game.sides and state.game.tower_count:
            yield f"the defender's towers now number {state.game.tower_count}"

    def refusal(self, state: State) -> str:
        if ATTACKER in self.game.sides and (fail := state.send_fails.max()):
            return f"not all were sent: {WAVE_REFUSALS[fail]}"
        return REFUSALS.get(state.report.defender_fail, "") if DEFENDER in self.game.sides else ""

    def joined(self, state: State, first: Sequence[int], second: Sequence[int]) -> list[int]:
        (wave, operations), (more, later) = self._parts(first), self._parts(second)
        return self._move([[*one, *other] for one, other in zip(wave, more, strict=True)], operations + later)

    def _send(self, state: State, words: list[str], road: int) -> Moves:
        names, text, enemies = enemy_names(self.config), " ".join(words) + " ", []
        while match := re.match(rf"(\d{{1,4}} )?({'|'.join(names)})s? ", text):
            enemies += [names.index(match[2])] * int(match[1] or 1)
            text = "" if len(enemies) > self.config.max_cluster_length else text[match.end() :]
        if text:
            raise Unplayable(f"list the enemies with their numbers, from among {', '.join(names)}")
        if road >= self.config.max_num_of_roads:
            raise Unplayable(WAVE_REFUSALS[Fail.POSITION])
        return [self._move([[]] * road + [enemies], [])]

    def _operate(self, verb: int, state: State, row: int, col: int) -> Moves:
        if max(row, col) >= self.config.map_size:
            raise Unplayable(f"{row},{col} is off the board")
        return [self._move([], [int(move_index(self.game.rules, verb, row, col))])]

    def _save(self, purse: str, state: State, money: int) -> Moves:
        if money > self.config.max_cost:
            raise Unplayable(f"nobody can hold more than {self.config.max_cost:g}")
        while state.game[purse] < money:
            yield self.idle(state)

    def _move(self, wave: list[list[int]], operations: list[int]) -> list[int]:
        """From the enemies for the first roads, and the defender's moves."""
        config, slots, move = self.config, self.config.max_cluster_length, []
        if any(len(enemies) > slots for enemies in wave):
            raise Unplayable(f"a road takes at most {slots} enemies in a step")
        if len(operations) > 1 and not config.allow_multiple_actions:
            raise Unplayable("the defender has one move in a step")
        for road in range(config.max_num_of_roads if ATTACKER in self.game.sides else 0):
            move += [*(wave[road] if road < len(wave) else ()), *[config.enemy_types] * slots][:slots]
        if DEFENDER in self.game.sides:
            defense = flat_defense(config, np.array(operations or [move_count(config)])).max(0)
            move += np.ravel(defense).tolist()
        return move

    def _parts(self, move: Sequence[int]) -> tuple[list[list[int]], list[int]]:
        """The reverse of `_move`."""
        config, slots = self.config, self.config.max_cluster_length
        end = config.max_num_of_roads * slots * (ATTACKER in self.game.sides)
        wave = [[each for each in move[at : at + slots] if each < config.enemy_types] for at in range(0, end, slots)]
        operations = np.flatnonzero(move[end:]).tolist() if config.allow_multiple_actions else move[end:]
        return wave, [each for each in operations if each != move_count(config)]

    def _crowds(self, state: State) -> Iterator[str]:
        lives: dict[tuple[int, int, int], list[float]] = {}
        for life, spot, kind, level in state.enemies[["life", "spot", "type", "level"]][
            : state.game.enemy_count
        ].tolist():
            share = life / self.config.enemy_LP[kind][level]
            lives.setdefault((state.track["left"].item(spot), spot, kind), []).append(share)
        crowds = sorted(lives.items())
        for (left, spot, kind), shares in crowds[:_MOST_CROWDS]:
            place = f"at {state.track[spot].row},{state.track[spot].col}, {left} to go"
            yield f"{listed(self.config, [kind] * len(shares))} {place}, life {sum(shares) / len(shares):.0%}"
        if rest := sum(len(shares) for _, shares in crowds[_MOST_CROWDS:]):
            yield f"and {rest} behind them"


def _table(names: list[str], stats: np.ndarray, columns: Sequence[str]) -> str:
    def figures(levels: np.ndarray) -> str:
        return ", ".join(f"{key} {'/'.join(f'{value:g}' for value in levels[key])}" for key in columns)

    return "\n".join(f"- {name}: {figures(levels)}" for name, levels in zip(names, stats, strict=True))
