"""What the model `tactics` sees. Like `features`, it is made from one player's knowledge, and also runs uncompiled.

Each field proposes the first move of the best march to its goal: that is how it
gathers, defends, intercepts and strikes from any cell. It can also send half of a stack, and build a castle.
"""

from gym_generals.bots.candidates import (
    CAMPAIGN,
    CASTLES,
    ENEMY_LAND,
    FIELDS,
    FREE_LAND,
    HALF,
    HOME,
    LISTED,
    NEARNESS,
    NEARS,
    NO_MOVE,
    PREY,
    RUNS,
    TACTIC,
    TACTICS,
    THREAT,
    WHOLE,
    Sheet,
)
from gym_generals.bots.charts import Scene, chart, is_hideout
from gym_generals.bots.features import (
    add_field,
    add_generals,
    add_local,
    add_totals,
    count_of,
    list_moves,
    logarithm,
    nearness,
    squashed,
    target_of,
)
from gym_generals.bots.fields import (
    STACKS,
    UNREACHED,
    haul_from,
    step_towards,
    steps_from,
)
from gym_generals.bots.opening import keep_best_openings
from gym_generals.bots.view import NOWHERE, Sight, Table
from gym_generals.competition.rules import CROWDING, DEATHTOUCH, PRICE
from gym_generals.core.cells import CITY, ENEMY, GENERAL, OWN, ROUND, apart
from playfield.kernels import Array, Record, fill, inline, kernel, row, viewed, wide

# For each field, the most army that is of use at its goal. With a low one, the nearest stack that suffices is the best.
_OF_USE = (9999, 9999, 2, 4, 6, 3, 9999, 20)
_WARNING = 2  # ticks for which an attacker is in sight before it enters the player's land
_MOST_BEHIND = 10  # A castle may leave the player's army this far behind the enemy's.
_LEAST_SPLIT = 12  # A smaller stack is split only off a general or a city.


@kernel
def survey(sight: Sight, table: Table, sheet: Sheet) -> None:
    fill(sheet.candidates, 0)
    fill(sheet.overall, 0)
    fill(sheet.moves, NO_MOVE)
    candidates, overall, moves = viewed(sheet.candidates, TACTIC), viewed(sheet.overall, CAMPAIGN)[0], sheet.moves
    moves[0], candidates[0].is_pass = (len(sight.known) - 1) * 8, 1
    if not table.enemies:
        return
    count = list_moves(sight, moves[:LISTED])
    scene = chart(sight, table, sheet.charts, overall)
    count = _propose(sight, scene, sheet, count)
    if table.builds:
        _propose_castle(sight, table, scene, sheet, count)
    for i in range(count - 1, 0, -1):  # The moves were listed one to a place, and now get two.
        move, moves[i] = moves[i], NO_MOVE
        army = sight.army[move >> 3]
        splits = army >= (4 if sight.known[move >> 3] & (GENERAL | CITY) else _LEAST_SPLIT)
        moves[2 * i + WHOLE], moves[2 * i + HALF] = move, move + 1 if splits else NO_MOVE
        for field in range(FIELDS):
            add_field(sight, row(sheet.charts, field), move, field, scene.threat, candidates[i])
        add_local(sight, move, scene.largest, scene.threat.force, candidates[i])
        _add_fighting(sight, table, scene, sheet.charts, move, candidates[i])
        _add_growth(sight, table, sheet.charts, move, candidates[i])
    _add_safety(sight, scene, sheet, 0, scene.threat.force, scene.threat.steps)
    _add_safety(sight, scene, sheet, 1, 2 * scene.hidden // 3 - 2 * scene.front, scene.front + _WARNING)
    _add_campaign(sight, table, scene, sheet.charts, overall)
    if sight.tick < ROUND and scene.front == UNREACHED and sight.total <= 1 + sight.tick // 2:
        keep_best_openings(sight, sheet.charts, scene.home, moves)


@kernel
def _propose(sight: Sight, scene: Scene, sheet: Sheet, count: int) -> int:
    """For each goal, the march that brings the most army for each move. A defence has to be in time."""
    candidates, overall = viewed(sheet.candidates, TACTIC), viewed(sheet.overall, CAMPAIGN)[0]
    for field in range(FIELDS):
        distance, best, best_rate = row(sheet.charts, field), NOWHERE, 0.0
        reach = scene.threat.steps if field == HOME and scene.threat.deficit > 0 else UNREACHED - 1
        for i in range(scene.stacks):
            cell = wide(sight.work[STACKS, i])
            steps = steps_from(distance, cell)
            rate = min(haul_from(distance, cell), _OF_USE[field]) / (steps + 2) * int(0 < steps <= reach)
            if rate > best_rate:
                best, best_rate = cell, rate
        if best != NOWHERE:
            move, place = step_towards(sight, distance, best), 1
            while place < count and sheet.moves[place] != move:
                place += 1
            sheet.moves[place], count = move, max(count, place + 1)
            candidates[place].proposed[field] = 1
            overall.marches[field, 0] = nearness(steps_from(distance, best))
            overall.marches[field, 1] = squashed(haul_from(distance, best), 15)
    return count


@kernel
def _propose_castle(sight: Sight, table: Table, scene: Scene, sheet: Sheet, place: int) -> None:
    """On the cheapest cell that can pay, behind the front. A learner that may build at any time soon never does."""
    site, least = NOWHERE, sight.total - sight.enemy_total + _MOST_BEHIND
    for i in range(scene.stacks if scene.threat.deficit <= 0 else 0):
        cell = wide(sight.work[STACKS, i])
        if sight.army[cell] >= PRICE and not sight.known[cell] & (GENERAL | CITY):
            price = _price(table, sheet.charts, cell)
            if price <= sight.army[cell] and price < least and steps_from(row(sheet.charts, ENEMY_LAND), cell) > 2:
                site, least = cell, price
    if site == NOWHERE:
        return
    out, left = viewed(sheet.candidates, TACTIC)[place], wide(sight.army[site]) - least
    sheet.moves[2 * place] = sheet.moves[0] + 1 + site
    out.is_build, out.surcharge, out.affords_castle = 1, (least - PRICE) / CROWDING, squashed(left, 10)
    out.from_largest, out.exposes_general = site == scene.largest, squashed(scene.threat.force, 5)
    for field in range(FIELDS):
        out.ways[field, NEARNESS] = nearness(steps_from(row(sheet.charts, field), site))


@inline
def _price(table: Table, charts: Array, cell: int) -> int:
    price = PRICE
    for i in range(1, charts[CASTLES, 0] + 1):
        price += max(0, CROWDING - 2 * apart(wide(charts[CASTLES, i]), cell, table.width))
    return price


@kernel
def _add_fighting(sight: Sight, table: Table, scene: Scene, charts: Array, move: int, out: Record) -> None:
    source, target, threat = move >> 3, target_of(sight, move), scene.threat
    army, met, own = wide(sight.army[source]), wide(sight.army[target]), sight.known[target] & OWN != 0
    home_steps, to_prey = steps_from(row(charts, HOME), target), row(charts, PREY)
    out.half_takes = (not own) and army // 2 > met
    out.half_guards = squashed(army // 2 - threat.force, 5) * (source == scene.home)
    out.home_in_time = squashed(min(threat.steps, scene.front, 20) - min(home_steps, 40), 3)
    if threat.force > 0:
        out.blocks_threat = nearness(max(steps_from(row(charts, THREAT), target) + home_steps - threat.steps, 0))
        out.beats_threat = squashed(army - 1 + (met if own else 0) - wide(sight.army[threat.cell]), 8)
    if out.ways[PREY, NEARS] > 0:
        arriving = army - 1 + haul_from(to_prey, target) - steps_from(to_prey, target) // 2
        out.beats_prey = squashed(arriving, 3) * (scene.prey != NOWHERE)
        out.beats_hidden = squashed(arriving - scene.hidden // 2, 20)
    if scene.touch and target == scene.prey:
        out.takes = out.takes_enemy_land = out.takes_general = 1
    watchers = unexplored = hideouts = 0
    for middle in (wide(sight.neighbours[target, 0]), target, wide(sight.neighbours[target, 1])):
        for near in (wide(sight.neighbours[middle, 2]), middle, wide(sight.neighbours[middle, 3])):
            watchers += int(sight.known[near] & ENEMY != 0)
            unexplored += int(sight.known[near] == 0)
            hideouts += int(is_hideout(sight, table, near))
    out.seen, out.reveals, out.reveals_hideouts = watchers > 0, unexplored / 3, hideouts / 2 * (scene.prey == NOWHERE)


@kernel
def _add_safety(sight: Sight, scene: Scene, sheet: Sheet, kind: int, force: int, time: int) -> None:
    """After each candidate, by how much the general and one march home would hold a `force` that arrives in `time`."""
    if force <= 0:
        return
    from_home, best, most, second = row(sheet.charts, HOME), NOWHERE, 0, 0
    for i in range(scene.stacks):
        cell = wide(sight.work[STACKS, i])
        haul = haul_from(from_home, cell) * int(0 < steps_from(from_home, cell) < time)
        second = max(second, min(most, haul))
        if haul > most:
            best, most = cell, haul
    for i in range(TACTICS):
        move, relief, garrison = sheet.moves[2 * i], most, wide(sight.army[scene.home])
        if move == NO_MOVE:
            continue
        source = move >> 3 if move <= sheet.moves[0] else move - sheet.moves[0] - 1
        if source == best:
            relief = second
        if move < sheet.moves[0]:
            target, sent = target_of(sight, move), wide(sight.army[source]) - 1
            garrison -= sent * int(source == scene.home)
            if target == scene.threat.cell:
                relief += sent
            elif steps_from(from_home, target) < time:
                away = steps_from(from_home, target) > steps_from(from_home, source) > 0  # Its way back is `source`.
                relief = max(relief, haul_from(from_home, source) if away else sent + haul_from(from_home, target))
        margin = (0 if scene.touch else garrison + time // 2) + relief - force
        viewed(sheet.candidates, TACTIC)[i].safety[kind, 0] = squashed(margin, 4)
        viewed(sheet.candidates, TACTIC)[i].safety[kind, 1] = squashed(margin, 25)


@kernel
def _add_growth(sight: Sight, table: Table, charts: Array, move: int, out: Record) -> None:
    """What the stack can take before the land grows, and whether it could pay for a castle."""
    target, sent = target_of(sight, move), wide(sight.army[move >> 3]) - 1
    ticks, run = ROUND - sight.tick % ROUND, wide(charts[RUNS, target])
    to_land, to_enemy = steps_from(row(charts, FREE_LAND), target), steps_from(row(charts, ENEMY_LAND), target)
    out.run, out.run_to_spare = squashed(run, 4), squashed(run - sent, 2) * (run > 0)
    out.time_to_spare = squashed(ticks - min(to_land, ROUND) - sent, 2)
    taken, raided = max(min(sent, ticks - to_land), 0), max(min(sent // 2, ticks - to_enemy), 0)
    out.land_rate, out.raid_rate = taken / max(taken + to_land, 1), raided / max(raided + to_enemy, 1)
    gathered = sent + wide(sight.army[target]) * int(sight.known[target] & OWN != 0)
    if table.builds and 2 * gathered > PRICE and not sight.known[target] & (GENERAL | CITY):
        price = _price(table, charts, target)
        out.surcharge, out.affords_castle = (price - PRICE) / CROWDING, squashed(gathered - price, 10)


@kernel
def _add_campaign(sight: Sight, table: Table, scene: Scene, charts: Array, out: Record) -> None:
    garrison, spear, to_prey = wide(sight.army[scene.home]), wide(sight.army[scene.spear]), row(charts, PREY)
    add_totals(sight, scene.largest, out)
    add_generals(sight, scene.home, scene.threat, scene.prey, out)
    out.front_nearness = nearness(scene.front)
    out.prey_nearness = nearness(steps_from(to_prey, scene.largest))
    out.prey_haul = squashed(haul_from(to_prey, scene.largest), 20)
    out.builds = table.builds
    out.deathtouch_near = min(max(sight.tick - DEATHTOUCH + 200, 0) / 200, 1) * table.builds
    out.deathtouch = scene.touch
    out.odd_tick = sight.tick % 2
    out.second_round = sight.tick // ROUND == 1
    if sight.tick < ROUND:
        out.opening_clock = squashed(sight.tick - 22, 3)
        out.opening_army = garrison / 8
        out.opening_slack = squashed(ROUND - sight.tick - 2 * garrison, 3)
    out.enemy_land = logarithm(sight.enemy_land)
    out.enemy_army = logarithm(sight.enemy_total)
    out.army_margin = squashed(sight.total - sight.enemy_total, 30)
    out.land_margin = squashed(sight.land - sight.enemy_land, 10)
    out.enemy_cities = squashed(count_of(sight, ENEMY | CITY), 3)
    out.exposure = squashed(scene.hidden - 2 * min(scene.front, 20) - garrison, 25)
    out.threat_margin = squashed(scene.threat.deficit, 25) * (scene.threat.force > 0)
    out.threat_steps = min(scene.threat.steps, 20) / 10
    out.front_steps = min(scene.front, 20) / 10
    out.race = squashed(min(scene.threat.steps, 30) - min(steps_from(to_prey, scene.spear), 30), 3)
    out.spear_army = logarithm(spear)
    out.spear_margin = squashed(spear - scene.hidden, 25)
    out.spear_from_home = min(steps_from(row(charts, HOME), scene.spear), 30) / 15
    out.marching_army = logarithm(sight.army[target_of(sight, sight.last_move)])
    rescue = reserves = 0
    for i in range(scene.stacks):
        cell = wide(sight.work[STACKS, i])
        if 0 < steps_from(row(charts, HOME), cell) <= min(scene.threat.steps, scene.front + _WARNING):
            rescue = max(rescue, haul_from(row(charts, HOME), cell))
            reserves += wide(sight.army[cell]) - 1
    danger = scene.threat.deficit if scene.threat.deficit > 0 else scene.hidden // 2 - garrison
    out.rescue, out.reserves = squashed(rescue - danger, 10), squashed(reserves - danger, 30)
    out.home_found = table.found
    out.more_enemies = squashed(table.enemies - 1, 1)
    out.strongest_lead = squashed(table.strongest - sight.enemy_total, 50)
