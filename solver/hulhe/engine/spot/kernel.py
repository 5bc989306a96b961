"""The kernels for one spot. A spot has too few betting sequences to fill lanes, so hands do.

Only the sweep needs each hand's leaves side by side, and rows are transposed on the way in and out.
A *node* is a board and an entry. Its *stem* is the board before it and the same entry.
"""

from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hulhe.cards.deck import CARD_ENTRIES
from hulhe.engine import formulas
from hulhe.engine.spot import transposing
from hulhe.jit.decorators import helper, inlined, kernel
from hulhe.jit.simd import Rows, put, row, rows, rows_across, splat, unrolled, zeros
from hulhe.runtime.arrays import Array, Int

_matched = unrolled(formulas.matched)
_unless_locked = unrolled(formulas.unless_locked)
_best_probs = unrolled(formulas.best_probs)
_to_realization = unrolled(formulas.to_realization)
_by_sequence = unrolled(formulas.by_sequence)
_onward_reach = unrolled(formulas.onward_reach)
_onward_totals = unrolled(formulas.onward_totals)
_payoffs = unrolled(formulas.payoffs)
_instant_regrets = unrolled(formulas.instant_regrets)
_discounted = unrolled(formulas.discounted)
_dot = unrolled(formulas.dot)
_leaves_across = unrolled(transposing.leaves_across)
_hands_across = unrolled(transposing.hands_across)

#: What is kept of positive and of negative regrets, and the weight in the average.
Discounts: TypeAlias = tuple[float, float, float]

RANKED = np.dtype([("hand", "u2"), ("tie_end", "u2"), ("card_a", "u1"), ("card_b", "u1")], True)


class Mode(IntEnum):
    """How the side that is valued plays."""

    LEARN = 0  #: by its regrets, which are updated, as is the opponent's average
    FOLLOW = 1  #: by its table
    RESPOND = 2  #: best, within its locks


_LEARN, _, _RESPOND = map(int, Mode)


class Street(NamedTuple):
    """One round of a spot. Hands are cut into *groups* of WIDTH."""

    ranked: Array  #: [board, hand] `RANKED` records, weakest first after the blocked ones
    blocked: Array  #: [board] how many hands it blocks
    live: Array  #: [board, group, lane] 1 or 0
    ways: Array  #: [template's continuation] its number in this round, or -1
    way_count: int  #: the continuations that this round has
    siblings: int  #: boards under each earlier one
    chance: float  #: the probability of one of them, given two hands


class PlayerTables(NamedTuple):
    """One player in one round. A [group, sequence] axis is flat: a run of rows for each group."""

    table: Array  #: [node, [group, sequence], lane] regrets, or the average's weights
    locks: (
        Array  #: [lock, [group, sequence], lane] fixed probabilities, or -1; lock 0 fixes nothing
    )
    lock_of: Array  #: [entry]
    uniform: Array  #: [sequence, lane]
    legal: Array  #: [sequence, lane]
    pay: Array  #: [entry, end, lane]


class Sweep(NamedTuple):
    """One thread's working rows, with each hand's or card's leaves across the lanes."""

    lost: Array  #: [hand] chips against that opponent hand, were every showdown lost
    shown: Array  #: [hand] chips at stake against it in showdowns
    cf_values: Array  #: [hand] the value of each leaf
    sums: Array  #: [card]


@inlined
def _action_probs(treeplex: Any, player: PlayerTables, node: int, lock: int, group: int) -> Rows:
    sequences = treeplex.sequence_count
    table = rows(player.table, (node, group), sequences)
    action_probs = _matched(treeplex, table, rows(player.uniform, 0, sequences), splat(0))
    if lock:
        return _unless_locked(action_probs, rows(player.locks, (lock, group), sequences))
    return action_probs


@inlined
def _add_hands(count: Any, ranked: Array, source: Array, sums: Array, every: Rows) -> Rows:
    for i in range(len(ranked)):
        held = ranked[i]
        a, b, added = held.card_a, held.card_b, rows(source, held.hand, count)
        put(sums, a, rows(sums, a, count) + added)
        put(sums, b, rows(sums, b, count) + added)
        every = every + added
    return every


@helper
def _sweep(count: Any, showdown: bool, ranked: Array, start: Int, work: Sweep) -> None:
    """As in `sweeps`: a stake is gained once when it ties, and again when it is passed."""
    lost, shown, cf_values, sums = work
    for card in range(CARD_ENTRIES):
        put(sums, card, zeros(count))
    every = _add_hands(count, ranked[start:], lost, sums, zeros(count))
    while start < len(ranked):
        end = np.int64(ranked[start].tie_end)
        tied = ranked[start:end]
        if showdown:
            every = _add_hands(count, tied, shown, sums, every)
        for i in range(len(tied)):
            held = tied[i]
            others = every - rows(sums, held.card_a, count) - rows(sums, held.card_b, count)
            itself = rows(lost, held.hand, count) + rows(shown, held.hand, count)
            put(cf_values, held.hand, others + itself)
        if showdown:
            every = _add_hands(count, tied, shown, sums, every)
        start = end


@kernel
def sweep_board(count: Any, street: Street, board: int, work: Sweep) -> None:
    """Fill `work.cf_values` from `lost` and `shown`, which have `count` rows for each hand."""
    _sweep(count, True, street.ranked[board], street.blocked[board], work)


@inlined
def _find_children(street: Street, node: int, blank: int, children: Array) -> None:
    for j in range(len(street.ways)):
        children[j] = blank if street.ways[j] < 0 else node * street.way_count + street.ways[j]


@kernel
def pass_down(
    treeplex: Any,
    street: Street,
    player: PlayerTables,
    stems: tuple[int, int],
    reach: Array,
    onward: Array,
    children: Array,
    work: Sweep,
) -> None:
    """From a side's [stem, group, lane] reach, fill that of the next round's stems."""
    for stem in range(*stems):
        parent, entry = divmod(stem, len(player.lock_of))
        for board in range(parent * street.siblings, (parent + 1) * street.siblings):
            node = board * len(player.lock_of) + entry
            _find_children(street, node, len(onward) - 1, children)
            for g in range(reach.shape[1]):
                realization = _to_realization(
                    treeplex, _action_probs(treeplex, player, node, player.lock_of[entry], g)
                )
                here = row(reach, (stem, g)) * row(street.live, (board, g))
                put(work.sums, 0, here * _onward_reach(treeplex, realization))
                for j in range(len(children)):
                    put(onward, (children[j], g), row(work.sums, j))


@kernel
def pass_up(
    treeplex: Any,
    street: Street,
    own: PlayerTables,
    opponent: PlayerTables,
    stems: tuple[int, int],
    mode: int,
    discounts: Discounts,
    average: Array,
    reach: Array,
    value: Array,
    onward: Array,
    children: Array,
    work: Sweep,
) -> None:
    """Fill a side's [stem, group, lane] `value`, from the opponent's reach and later values."""
    sequences, entries = treeplex.sequence_count, len(own.lock_of)
    keep_positive, keep_negative, weight = (
        splat(discounts[0]),
        splat(discounts[1]),
        splat(discounts[2]),
    )
    for stem in range(*stems):
        parent, entry = divmod(stem, entries)
        lock, opponent_lock = own.lock_of[entry], opponent.lock_of[entry]
        for g in range(value.shape[1]):
            put(value, (stem, g), splat(0))
        for board in range(parent * street.siblings, (parent + 1) * street.siblings):
            node = board * entries + entry
            for g in range(value.shape[1]):
                realization = _to_realization(
                    treeplex.opponent,
                    _action_probs(treeplex.opponent, opponent, node, opponent_lock, g),
                )
                played = row(reach, (stem, g)) * row(street.live, (board, g)) * realization
                if mode == _LEARN:
                    before = rows(average, (node, g), treeplex.opponent.sequence_count)
                    put(
                        average,
                        (node, g),
                        before + weight * _by_sequence(treeplex.opponent, played),
                    )
                folds, shown = _payoffs(
                    treeplex, played, rows(own.pay, (entry, 0), treeplex.end_count)
                )
                put(work.lost, g, _leaves_across(folds - shown))
                put(work.shown, g, _leaves_across(shown))
            ranked, blocked = street.ranked[board], street.blocked[board]
            _sweep(treeplex.rows_a_hand, treeplex.showdown, ranked, blocked, work)
            _find_children(street, node, len(onward) - 1, children)
            for g in range(value.shape[1]):
                cf_values = _hands_across(treeplex, rows(work.cf_values, g, treeplex.rows_a_group))
                if not treeplex.showdown:
                    later = rows_across(onward, children, g, treeplex.continuation_count)
                    cf_values = cf_values + _onward_totals(treeplex, later)
                legal = rows(own.legal, 0, sequences)
                if mode == _RESPOND:
                    locked = rows(own.locks, (lock, g), sequences)
                    action_probs = _best_probs(treeplex, cf_values, legal, locked)
                else:
                    action_probs = _action_probs(treeplex, own, node, lock, g)
                if mode == _LEARN:
                    instant_regrets = legal * _instant_regrets(treeplex, action_probs, cf_values)
                    regrets = rows(own.table, (node, g), sequences) + instant_regrets
                    put(own.table, (node, g), _discounted(regrets, keep_positive, keep_negative))
                won = _dot(_to_realization(treeplex, action_probs), cf_values) * row(
                    street.live, (board, g)
                )
                put(value, (stem, g), row(value, (stem, g)) + splat(street.chance) * won)
