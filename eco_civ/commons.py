"""What a player is paid in the commons, and how the group fares."""

from eco_civ.board import players_left
from eco_civ.state import Rules, State, Term
from playfield.kernels import inline, kernel


@kernel
def pay_income(state: State, rules: Rules, seat: int) -> None:
    """A player who is out still does harm, but pays no tax and gets no share of it."""
    player, terms, tax = state.players[seat], state.terms[seat], rules.params.tax
    damage, taxed = 0, 0
    for other in range(len(state.players)):
        damage += state.players[other].impact
        taxed += 0 if state.players[other].eliminated else state.players[other].impact
    harm, paid, share = rules.params.harm * damage, tax * player.impact, tax * taxed / players_left(state)
    terms[Term.OUTPUT.value] += player.gdp
    terms[Term.HARM.value] -= harm
    terms[Term.TAX.value] -= paid
    terms[Term.TAX_SHARE.value] += share
    state.ledgers[seat].income += (
        player.gdp - harm - paid + share - rules.weights[seat, Term.IMPACT.value] * player.impact
    )


@inline
def net_price(state: State, rules: Rules) -> float:
    """What a point of its own impact costs a player on each turn."""
    return rules.params.harm + rules.params.tax * (1 - 1 / players_left(state))


@kernel
def sum_up(state: State) -> None:
    """Incomes can be negative, so the Gini coefficient is taken relative to their absolute values."""
    n, total, size, gaps = len(state.players), 0.0, 0.0, 0.0
    for seat in range(n):
        income = state.ledgers[seat].income
        total, size = total + income, size + abs(income)
        for other in range(seat):
            gaps += abs(income - state.ledgers[other].income)
    state.group.group_income, state.group.equality = total, 1 - gaps / (n * size) if size > 0 else 1.0
