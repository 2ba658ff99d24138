"""An episode from start to end: who acts, in which order, and what is reported."""

from gym_td import bots, experts, maps
from gym_td.rules import advance, defend, defend_everywhere, earn, fire, no_move, sort_enemies, summon, survey
from gym_td.state import CALLER, Fail, Rules, State
from playfield.kernels import Array, fill, inline, kernel


@kernel
def start(state: State, rules: Rules, setup: Array) -> None:
    game, params = state.game, rules.params
    if len(setup):
        maps.lay_roads(state, setup)
    else:
        maps.generate(state, params.map_size, params.max_num_of_roads)
    survey(state, rules)
    game.attacker_money, game.defender_money = params.attacker_init_cost, params.defender_init_cost
    game.base_life = params.base_LP


# There is a step for each way to fill the seats, so that no game compiles a player whom it cannot meet.


@kernel
def play_defender(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    bots.attack(state, rules, state.rng, rules.params.attacker, state.reply)
    play(state, rules, state.reply, action, rewards)


@kernel
def play_defender_against_expert(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    experts.attack(state, rules, state.rng, experts.ANY_TYPE, state.reply)
    play(state, rules, state.reply, action, rewards)


@kernel
def play_attacker(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    """Both sides choose on the same board, so the built-in defender does not see the new wave."""
    bots.defense(state, rules, state.rng, rules.params.defender, state.reply)
    play(state, rules, action, state.reply, rewards)


@kernel
def play_attacker_against_expert(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    experts.defense(state, rules, state.rng, experts.ANY_TYPE, state.reply)
    play(state, rules, action, state.reply, rewards)


@kernel
def play_both(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    """`action` holds the wave and then the defender's move. The wave of an outside opponent comes last."""
    slots = state.sent.size
    wave, moves = (0, slots) if rules.params.attacker == CALLER else (len(action) - slots, 0)
    play(state, rules, action[wave:], action[moves:], rewards)


@inline
def play(state: State, rules: Rules, wave: Array, moves: Array, rewards: Array) -> None:
    params = rules.params
    clear_report(state, rules)
    summon(state, rules, wave)
    if params.defender == CALLER and params.allow_multiple_actions:
        defend_everywhere(state, rules, moves)
    else:
        defend(state, rules, moves[0])
    state.clock.steps += 1
    sort_enemies(state)
    fire(state, rules)
    reward = params.reward_time + advance(state, rules)
    earn(state, rules)

    state.clock.terminated = params.base_LP > 0 and state.game.base_life == 0
    report_standing(state, rules)
    if len(rewards) == 2:
        rewards[0], rewards[1] = -reward, reward
    else:
        rewards[0] = reward if params.defender == CALLER else -reward


@kernel
def idle(state: State, rules: Rules) -> None:
    clear_report(state, rules)
    report_standing(state, rules)


@inline
def clear_report(state: State, rules: Rules) -> None:
    fill(state.sent, len(rules.enemies))
    fill(state.send_fails, Fail.NONE.value)
    fill(state.leaked, 0)
    fill(state.done, 0)
    state.report.defender_move = no_move(rules)
    state.report.defender_fail = Fail.NONE.value


@inline
def report_standing(state: State, rules: Rules) -> None:
    report, clock = state.report, state.clock
    report.attacker_won = clock.terminated
    report.defender_won = clock.steps >= rules.params.max_steps and not clock.terminated
    report.attacker_ready = clock.steps >= state.game.attacker_ready_at
    report.defender_ready = clock.steps >= state.game.defender_ready_at
