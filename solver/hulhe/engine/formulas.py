"""The arithmetic of lines, as plain Python over lists of rows.

Kernels unroll these formulas into vector code. Those with no comparison also run on lists of
NumPy arrays. *Odds* are the probabilities of a player's lines.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from hulhe.engine.treeplex import Chain
from hulhe.jit.simd import Row, Rows

#: Regrets smaller than this count as zero: decaying into denormals is slow on some CPUs.
_NEGLIGIBLE = 1e-25


def _sum(terms: Iterable[Any]) -> Any:
    """A sum taken in pairs, so that the additions do not all wait for each other."""
    return _in_pairs(list(terms) or [0.0], lambda a, b: a + b)


def _in_pairs(terms: list[Any], combine: Any) -> Any:
    while len(terms) > 1:
        terms = [*terms[2:], combine(terms[0], terms[1])]
    return terms[0]


def matched(chain: Chain, regrets: Rows, even: Rows, tremble: Rows) -> Rows:
    """Each move's probability by regret matching, mixed with a share `tremble` of `even` play."""
    positive = {move: one.larger(0.0) for move, one in zip(chain.moves, regrets, strict=True)}
    evenly = dict(zip(chain.moves, even, strict=True))
    chances = []
    for decision in chain.decisions:
        total = _sum(positive[move] for move in chain.choices(decision))
        scale = total.if_above(_NEGLIGIBLE, (1.0 - tremble[0]) * (1.0 / total), 0.0)
        spread = total.if_above(_NEGLIGIBLE, tremble[0], 1.0)
        chances += [positive[m] * scale + evenly[m] * spread for m in chain.choices(decision)]
    return chances


def unless_locked(chances: Rows, locked: Rows) -> Rows:
    """Each move's locked probability, or where that is negative, its own."""
    return [lock.if_above(-0.5, lock, own) for own, lock in zip(chances, locked, strict=True)]


def with_pins(chain: Chain, chances: Rows, pins: Rows) -> Rows:
    """Each move's pinned probability, plus its chance of what the pins at its decision leave."""
    pin = dict(zip(chain.moves, pins, strict=True))
    left = {one: 1.0 - _sum(pin[move] for move in chain.choices(one)) for one in chain.decisions}
    return [pin[m] + left[m[:-1]] * own for m, own in zip(chain.moves, chances, strict=True)]


def line_odds(chain: Chain, chances: Rows) -> Rows:
    """Odds, from each move's probability at its decision."""
    reach: dict[str, Any] = {}
    for move, chance in zip(chain.moves, chances, strict=True):
        reach[move] = chance * reach.get(move[:-2], 1.0)
    return [reach[line] for line in chain.lines]


def blended(chain: Chain, odds: Rows, weights: Rows, share: Rows) -> Rows:
    """Odds, mixed with a `share` of those that line `weights` give, where there are any."""
    mixed = {}
    for group in chain.groups:
        total = _sum(weights[i] for i in group)
        scale = total.if_above(_NEGLIGIBLE, share[0] * (1.0 / total), 0.0)
        kept = total.if_above(_NEGLIGIBLE, 1.0 - share[0], 1.0)
        mixed.update({i: odds[i] * kept + weights[i] * scale for i in group})
    return [mixed[i] for i in range(chain.line_count)]


def move_odds(chain: Chain, odds: Rows) -> dict[str, Any]:
    """The probability of playing each move: the sum over the lines through it."""
    reach = dict(zip(chain.lines, odds, strict=True))
    for move in reversed(chain.moves):
        if (decision := chain.next_decision(move)) is not None:
            reach[move] = _sum(reach[later] for later in chain.choices(decision))
    return reach


def by_move(chain: Chain, odds: Rows) -> Rows:
    """`move_odds`, in the order of the moves."""
    reach = move_odds(chain, odds)
    return [reach[move] for move in chain.moves]


def onward_odds(chain: Chain, odds: Rows) -> Rows:
    """The probability that a player's own moves allow each continuation."""
    reach = move_odds(chain, odds)
    return [reach[chain.last_move(end)] for end in chain.continuations]


def line_totals(chain: Chain, by_end: dict[str, Any]) -> Rows:
    """For each line, the sum of the values of the ends that it allows."""
    totals: dict[str, Any] = {}
    # An opening fold needs no move of the second player's. One of their groups carries it.
    unasked = 0.0 if chain.first else by_end.get("f", 0.0)
    for move in chain.moves:
        earlier = totals.get(move[:-2], unasked if move[0] == "c" else 0.0)
        ends = [value for end, value in by_end.items() if chain.last_move(end) == move]
        totals[move] = reduce(lambda a, b: a + b, ends, earlier)
    return [totals[line] for line in chain.lines]


def onward_totals(chain: Chain, values: Rows) -> Rows:
    """Line values from the value of each continuation."""
    return line_totals(chain, dict(zip(chain.continuations, values, strict=True)))


def payoffs(chain: Chain, rival_odds: Rows, pay: Rows) -> tuple[Rows, Rows]:
    """By line, against one rival hand: chips won through folds, and chips at stake in showdowns."""
    reach = move_odds(chain.rival, rival_odds)
    won = {
        end: chips * reach.get(chain.rival.last_move(end), 1.0)
        for end, chips in zip(chain.ends, pay, strict=True)
    }
    folds = {end: won[end] for end in chain.ends if end.endswith("f")}
    shown = {end: won[end] for end in chain.continuations if chain.showdown}
    return line_totals(chain, folds), line_totals(chain, shown)


def dot(left: Rows, right: Rows) -> Rows:
    """The sum of products, as two chains of fused multiply-adds."""
    products = [a * b for a, b in zip(left, right, strict=True)]
    return [sum(products[::2], 0.0) + sum(products[1::2], 0.0)]


def best_of_two_hands(
    chain: Chain, apart: Rows, folds: Rows, reach_a: Rows, card_a: Rows, reach_b: Rows, card_b: Rows
) -> tuple[Rows, Rows]:
    """The best values of two hands that share a card; `apart` is the sums without that card.

    Each line is used up before the next is begun, which keeps few registers in use.
    """
    with_folds = line_totals(chain, {end: 1.0 for end in chain.ends if end.endswith("f")})
    totals: list[Any] = [0.0, 0.0]
    for group in chain.groups:
        best: list[Any] = [None, None]
        for i in group:
            for n, (reach, card) in enumerate(((reach_a, card_a), (reach_b, card_b))):
                option = apart[i] - card[i] + (reach[0] * folds[i] if with_folds[i] else 0.0)
                best[n] = option if best[n] is None else option.larger(best[n])
        totals = [total + one for total, one in zip(totals, best, strict=True)]
    return [totals[0]], [totals[1]]


def best_odds(chain: Chain, options: Rows) -> Rows:
    """Odds that share each group's probability among its best lines."""
    odds = {}
    for group in chain.groups:
        top = _in_pairs([options[i] for i in group], Row.larger)
        chosen = {i: top.if_above(options[i], 0.0, 1.0) for i in group}
        share = 1.0 / _sum(chosen.values())
        odds.update({i: one * share for i, one in chosen.items()})
    return [odds[i] for i in range(chain.line_count)]


def best_chances(chain: Chain, options: Rows, legal: Rows, locked: Rows) -> Rows:
    """Each move's probability in a best reply that keeps to its locks."""
    return _best_reply(chain, options, legal, locked, unless_locked)


def best_pinned_chances(chain: Chain, options: Rows, legal: Rows, pins: Rows) -> Rows:
    """The same for one that keeps to its pins."""

    def played(best: Rows, own: Rows) -> Rows:
        return [pin + (1.0 - _sum(own)) * one for one, pin in zip(best, own, strict=True)]

    return _best_reply(chain, options, legal, pins, played)


def _best_reply(
    chain: Chain, options: Rows, legal: Rows, limits: Rows, keep_to: Callable[[Rows, Rows], Rows]
) -> Rows:
    value = dict(zip(chain.lines, options, strict=True))
    chance: dict[str, Any] = {}
    allowed, limit = (dict(zip(chain.moves, one, strict=True)) for one in (legal, limits))
    for decision in reversed(chain.decisions):
        moves = chain.choices(decision)
        scores = [allowed[move].if_above(0.0, value[move], -1e30) for move in moves]
        top = _in_pairs(scores, Row.larger)
        chosen = [top.if_above(score, 0.0, 1.0) for score in scores]
        share = 1.0 / _sum(chosen)
        played = keep_to([one * share for one in chosen], [limit[move] for move in moves])
        chance.update(zip(moves, played, strict=True))
        value[decision[:-1]] = _sum(chance[move] * value[move] for move in moves)
    return [chance[move] for move in chain.moves]


def instant_regrets(chain: Chain, chances: Rows, options: Rows) -> Rows:
    """Textbook regrets by move. Lines through a decision share their past, which cancels."""
    return regrets_when(chain, chances, chances, options)


def regrets_when(chain: Chain, chances: Rows, played: Rows, options: Rows) -> Rows:
    """The regrets of some `chances`, for a player whose later moves are really as `played`."""
    chance, real = (dict(zip(chain.moves, one, strict=True)) for one in (chances, played))
    value = dict(zip(chain.lines, options, strict=True))
    regrets = {}
    for decision in reversed(chain.decisions):
        moves = chain.choices(decision)
        expected = sum((chance[move] * value[move] for move in moves), 0.0)
        regrets.update({move: value[move] - expected for move in moves})
        if played is not chances:
            expected = sum((real[move] * value[move] for move in moves), 0.0)
        value[decision[:-1]] = expected
    return [regrets[move] for move in chain.moves]


def discounted(regrets: Rows, keep_positive: Rows, keep_negative: Rows) -> Rows:
    """Regrets scaled by one factor where positive and by another where negative."""
    factors = [one.if_above(0.0, keep_positive[0], keep_negative[0]) for one in regrets]
    return [
        (one * one).if_above(1e-36, one * factor, 0.0)
        for one, factor in zip(regrets, factors, strict=True)
    ]
