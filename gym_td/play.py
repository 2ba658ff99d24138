"""An episode from start to end: who acts, in which order, and what is reported."""

from gym_td import bots, maps
from gym_td.rules import advance, defend, defend_everywhere, earn, fire, no_move, sort_enemies, summon, survey
from gym_td.state import CALLER, Fail, Rules, State
from playfield.kernels import Array, fill, kernel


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


@kernel
def play(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    """`action` holds the attacker's wave and then the defender's move, each only if the caller plays that side."""
    params = rules.params
    clear_report(state, rules)
    wave, moves = action, action
    if params.attacker == CALLER:
        moves = action[len(state.wave) :]
    else:
        wave = state.wave
        bots.attack(state, rules, state.rng, params.attacker, wave)
    # Both sides choose on the same board, so the built-in defender does not see the new wave.
    move = moves[0] if params.defender == CALLER else bots.defense(state, rules, state.rng, params.defender)

    summon(state, rules, wave)
    if params.defender == CALLER and params.allow_multiple_actions:
        defend_everywhere(state, rules, moves)
    else:
        defend(state, rules, move)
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


@kernel
def clear_report(state: State, rules: Rules) -> None:
    fill(state.sent, len(rules.enemies))
    fill(state.send_fails, Fail.NONE.value)
    fill(state.done, 0)
    state.report.defender_move = no_move(rules)
    state.report.defender_fail = Fail.NONE.value


@kernel
def report_standing(state: State, rules: Rules) -> None:
    report, clock = state.report, state.clock
    report.attacker_won = clock.terminated
    report.defender_won = clock.steps >= rules.params.max_steps and not clock.terminated
    report.attacker_ready = clock.steps >= state.game.attacker_ready_at
    report.defender_ready = clock.steps >= state.game.defender_ready_at
