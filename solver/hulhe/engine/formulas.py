"""The arithmetic of sequence-form CFR within one round, as plain Python over lists of rows.

Kernels unroll these formulas into vector code. Those with no comparison also run on lists of NumPy
arrays. `action_probs` is a behaviour strategy, by sequence. `realization` is the same strategy as a
realization plan (von Stengel 1996), by leaf. `cf_values` are counterfactual values, by leaf.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from hulhe.engine.treeplex import Treeplex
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


def matched(treeplex: Treeplex, regrets: Rows, uniform: Rows, tremble: Rows) -> Rows:
    """Action probabilities by regret matching, mixed with a share `tremble` of uniform play."""
    positive = {
        sequence: regret.larger(0.0)
        for sequence, regret in zip(treeplex.sequences, regrets, strict=True)
    }
    uniformly = dict(zip(treeplex.sequences, uniform, strict=True))
    action_probs = []
    for decision in treeplex.decisions:
        total = _sum(positive[sequence] for sequence in treeplex.choices(decision))
        scale = total.if_above(_NEGLIGIBLE, (1.0 - tremble[0]) * (1.0 / total), 0.0)
        spread = total.if_above(_NEGLIGIBLE, tremble[0], 1.0)
        action_probs += [
            positive[m] * scale + uniformly[m] * spread for m in treeplex.choices(decision)
        ]
    return action_probs


def unless_locked(action_probs: Rows, locked: Rows) -> Rows:
    """Each sequence's locked probability, or where that is negative, its own."""
    return [lock.if_above(-0.5, lock, own) for own, lock in zip(action_probs, locked, strict=True)]


def with_forced(treeplex: Treeplex, action_probs: Rows, forced_probs: Rows) -> Rows:
    """Each action's forced probability, plus its own share of what those leave free."""
    forced = dict(zip(treeplex.sequences, forced_probs, strict=True))
    left = {
        decision: 1.0 - _sum(forced[sequence] for sequence in treeplex.choices(decision))
        for decision in treeplex.decisions
    }
    return [
        forced[m] + left[m[:-1]] * own
        for m, own in zip(treeplex.sequences, action_probs, strict=True)
    ]


def to_realization(treeplex: Treeplex, action_probs: Rows) -> Rows:
    """Realization weights, from each sequence's probability at its decision."""
    reach: dict[str, Any] = {}
    for sequence, prob in zip(treeplex.sequences, action_probs, strict=True):
        reach[sequence] = prob * reach.get(sequence[:-2], 1.0)
    return [reach[leaf] for leaf in treeplex.leaves]


def blended(treeplex: Treeplex, realization: Rows, weights: Rows, share: Rows) -> Rows:
    """A realization plan, mixed with a `share` of the one that leaf `weights` give, if any."""
    mixed = {}
    for group in treeplex.groups:
        total = _sum(weights[i] for i in group)
        scale = total.if_above(_NEGLIGIBLE, share[0] * (1.0 / total), 0.0)
        kept = total.if_above(_NEGLIGIBLE, 1.0 - share[0], 1.0)
        mixed.update({i: realization[i] * kept + weights[i] * scale for i in group})
    return [mixed[i] for i in range(treeplex.leaf_count)]


def sequence_weights(treeplex: Treeplex, realization: Rows) -> dict[str, Any]:
    """The probability of playing each sequence: the sum over the leaves through it."""
    reach = dict(zip(treeplex.leaves, realization, strict=True))
    for sequence in reversed(treeplex.sequences):
        if (decision := treeplex.next_decision(sequence)) is not None:
            reach[sequence] = _sum(reach[later] for later in treeplex.choices(decision))
    return reach


def by_sequence(treeplex: Treeplex, realization: Rows) -> Rows:
    """`sequence_weights`, in the order of the sequences."""
    reach = sequence_weights(treeplex, realization)
    return [reach[sequence] for sequence in treeplex.sequences]


def onward_reach(treeplex: Treeplex, realization: Rows) -> Rows:
    """The probability that a player's own sequences allow each continuation."""
    reach = sequence_weights(treeplex, realization)
    return [reach[treeplex.last_sequence(end)] for end in treeplex.continuations]


def leaf_totals(treeplex: Treeplex, by_end: dict[str, Any]) -> Rows:
    """For each leaf, the sum of the values of the ends that it allows."""
    totals: dict[str, Any] = {}
    # An opening fold needs no sequence of the second player's. One of their groups carries it.
    unasked = 0.0 if treeplex.first else by_end.get("f", 0.0)
    for sequence in treeplex.sequences:
        earlier = totals.get(sequence[:-2], unasked if sequence[0] == "c" else 0.0)
        ends = [value for end, value in by_end.items() if treeplex.last_sequence(end) == sequence]
        totals[sequence] = reduce(lambda a, b: a + b, ends, earlier)
    return [totals[leaf] for leaf in treeplex.leaves]


def onward_totals(treeplex: Treeplex, values: Rows) -> Rows:
    """Leaf values from the value of each continuation."""
    return leaf_totals(treeplex, dict(zip(treeplex.continuations, values, strict=True)))


def as_rows(treeplex: Treeplex, by_leaf: Rows) -> Rows:
    """Leaf values as a treeplex holds them.

    In a relative one, the value of calling a bet moves from that group's leaves to the other's.
    The best sum is the same, and the call's own row is 0, so it is left out.
    """
    if not treeplex.relative:
        return by_leaf
    (call,) = set(range(len(by_leaf))).difference(treeplex.held_leaves)
    return [
        value + by_leaf[call] if i in treeplex.groups[0] else value - by_leaf[call]
        for i, value in enumerate(by_leaf)
        if i != call
    ]


def payoffs(treeplex: Treeplex, opponent_realization: Rows, pay: Rows) -> tuple[Rows, Rows]:
    """By leaf, against one opposing hand: chips won by folds, and chips at stake in showdowns."""
    reach = sequence_weights(treeplex.opponent, opponent_realization)
    won = {
        end: chips * reach.get(treeplex.opponent.last_sequence(end), 1.0)
        for end, chips in zip(treeplex.ends, pay, strict=True)
    }
    folds = {end: won[end] for end in treeplex.ends if end.endswith("f")}
    shown = {end: won[end] for end in treeplex.continuations if treeplex.showdown}
    return as_rows(treeplex, leaf_totals(treeplex, folds)), as_rows(
        treeplex, leaf_totals(treeplex, shown)
    )


def dot(left: Rows, right: Rows) -> Rows:
    """The sum of products, as two chains of fused multiply-adds."""
    products = [a * b for a, b in zip(left, right, strict=True)]
    return [sum(products[::2], 0.0) + sum(products[1::2], 0.0)]


def best_of_two_hands(
    treeplex: Treeplex,
    apart: Rows,
    folds: Rows,
    reach_a: Rows,
    card_a: Rows,
    reach_b: Rows,
    card_b: Rows,
) -> tuple[Rows, Rows]:
    """The best values of two hands that share a card; `apart` is the sums without that card.

    Each leaf is used up before the next is begun, which keeps few registers in use.
    """
    folded = leaf_totals(treeplex, {end: 1.0 for end in treeplex.ends if end.endswith("f")})
    with_folds = as_rows(treeplex, folded)
    held = treeplex.held_leaves
    totals: list[Any] = [0.0, 0.0]
    for group in treeplex.groups:
        best: list[Any] = [None, None]
        for i in (held.index(leaf) for leaf in group if leaf in held):
            for n, (reach, card) in enumerate(((reach_a, card_a), (reach_b, card_b))):
                option = apart[i] - card[i] + (reach[0] * folds[i] if with_folds[i] else 0.0)
                best[n] = option if best[n] is None else option.larger(best[n])
        if not set(group) <= set(held):
            best = [value.larger(0.0) for value in best]
        totals = [total + value for total, value in zip(totals, best, strict=True)]
    return [totals[0]], [totals[1]]


def best_realization(treeplex: Treeplex, cf_values: Rows) -> Rows:
    """Realization weights that share each group's probability among its best leaves."""
    realization = {}
    for group in treeplex.groups:
        top = _in_pairs([cf_values[i] for i in group], Row.larger)
        chosen = {i: top.if_above(cf_values[i], 0.0, 1.0) for i in group}
        share = 1.0 / _sum(chosen.values())
        realization.update({i: weight * share for i, weight in chosen.items()})
    return [realization[i] for i in range(treeplex.leaf_count)]


def best_probs(treeplex: Treeplex, cf_values: Rows, legal: Rows, locked: Rows) -> Rows:
    """Each sequence's probability in a best response that keeps to its locks."""
    return _best_response(treeplex, cf_values, legal, locked, unless_locked)


def best_forced_probs(treeplex: Treeplex, cf_values: Rows, legal: Rows, forced_probs: Rows) -> Rows:
    """The same for one that keeps to its forced probabilities."""

    def played(best: Rows, own: Rows) -> Rows:
        return [
            forced + (1.0 - _sum(own)) * weight for weight, forced in zip(best, own, strict=True)
        ]

    return _best_response(treeplex, cf_values, legal, forced_probs, played)


def _best_response(
    treeplex: Treeplex,
    cf_values: Rows,
    legal: Rows,
    limits: Rows,
    keep_to: Callable[[Rows, Rows], Rows],
) -> Rows:
    value = dict(zip(treeplex.leaves, cf_values, strict=True))
    prob: dict[str, Any] = {}
    allowed, limit = (
        dict(zip(treeplex.sequences, given, strict=True)) for given in (legal, limits)
    )
    for decision in reversed(treeplex.decisions):
        sequences = treeplex.choices(decision)
        scores = [allowed[sequence].if_above(0.0, value[sequence], -1e30) for sequence in sequences]
        top = _in_pairs(scores, Row.larger)
        chosen = [top.if_above(score, 0.0, 1.0) for score in scores]
        share = 1.0 / _sum(chosen)
        played = keep_to(
            [weight * share for weight in chosen], [limit[sequence] for sequence in sequences]
        )
        prob.update(zip(sequences, played, strict=True))
        value[decision[:-1]] = _sum(prob[sequence] * value[sequence] for sequence in sequences)
    return [prob[sequence] for sequence in treeplex.sequences]


def instant_regrets(treeplex: Treeplex, action_probs: Rows, cf_values: Rows) -> Rows:
    """Textbook regrets by sequence. Leaves through a decision share their past, which cancels."""
    return regrets_when(treeplex, action_probs, action_probs, cf_values)


def regrets_when(treeplex: Treeplex, action_probs: Rows, played: Rows, cf_values: Rows) -> Rows:
    """The regrets of some `action_probs`, for a player whose later actions are as `played`."""
    prob, real = (
        dict(zip(treeplex.sequences, given, strict=True)) for given in (action_probs, played)
    )
    value = dict(zip(treeplex.leaves, cf_values, strict=True))
    regrets = {}
    for decision in reversed(treeplex.decisions):
        sequences = treeplex.choices(decision)
        expected = sum((prob[sequence] * value[sequence] for sequence in sequences), 0.0)
        regrets.update({sequence: value[sequence] - expected for sequence in sequences})
        if played is not action_probs:
            expected = sum((real[sequence] * value[sequence] for sequence in sequences), 0.0)
        value[decision[:-1]] = expected
    return [regrets[sequence] for sequence in treeplex.sequences]


def discounted(regrets: Rows, keep_positive: Rows, keep_negative: Rows) -> Rows:
    """Regrets scaled by one factor where positive and by another where negative."""
    factors = [regret.if_above(0.0, keep_positive[0], keep_negative[0]) for regret in regrets]
    return [
        (regret * regret).if_above(1e-36, regret * factor, 0.0)
        for regret, factor in zip(regrets, factors, strict=True)
    ]
