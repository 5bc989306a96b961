"""Kernels that follow one private hand down the betting, against all of the opponent's.

A *line* is a way into a round, with the opponent's reach along it. The player's own probabilities
are single numbers, so every line that the hand never takes is skipped with all below it.
"""

from typing import Any, NamedTuple

import numpy as np

from hulhe.jit.decorators import inlined, kernel
from hulhe.jit.simd import put, rows, splat, zeros
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH


class RoundTree(NamedTuple):
    """One round for one seat. Nodes are its decisions, its ends, and one for illegal actions."""

    is_own: Array  #: [decision] whether the seat acts
    child: Array  #: [decision, action] nodes
    paid: Array  #: [node] chips that an end's loser has put in during the round
    fold_sign: Array  #: [node] 1 where the opponent folds, -1 where the seat does, else 0
    sequence: Array  #: [node] the number of the opponent's latest sequence; 0 before it has acted
    continuations: Array  #: the nodes that end the round with no fold


class Lines(NamedTuple):
    """Ways into a round."""

    entries: Array
    stakes: Array  #: chips that each player has in the pot
    rows: Array  #: each line's row of `reach`
    reach: Array  #: float32 [row, opponent hand]


class Table(NamedTuple):
    """One round of a strategy, as it is stored."""

    stored: Array  #: [entry, decision, bucket, action]
    unit: float  #: the probability that a stored 1 stands for


class Classes(NamedTuple):
    """The opponent's hands on complete boards, grouped by bucket and by result."""

    class_of: Array  #: uint16 [board, hand]; the number of classes for a blocked hand
    bucket: Array  #: int32 [board, class]
    sign: Array  #: float32 [board, class] 1 if the player wins, -1 if the opponent does
    counts: Array  #: [board]


class Scratch(NamedTuple):
    """What `finish` works in. The first two hold a line in each lane."""

    reach: Array  #: [hand, row, lane]
    mass: Array  #: [class, row, lane]
    sums: Array  #: [2, row, lane] by sequence: the opponent's reach, and the same signed by result
    own_prob: Array  #: [node]


@inlined
def _own_probs(tree: RoundTree, own: Table, entry: int, bucket: int, out: Array) -> None:
    """Fill each node's product of the seat's own probabilities."""
    out[0] = 1
    for d in range(len(tree.is_own)):
        for a in range(3):
            taken = own.stored[entry, d, bucket, a] * own.unit if tree.is_own[d] else 1.0
            out[tree.child[d, a]] = out[d] * taken


@kernel
def advance(
    tree: RoundTree,
    lines: Lines,
    own: Table,
    own_bucket: int,
    theirs: Table,
    bucket: Array,
    live: Array,
    own_prob: Array,
    totals: Array,
    reach: Array,
    won: Array,
) -> None:
    """Play out a round before the last on one board, for each line.

    bucket, live : [hand], for the opponent
    own_prob     : float64 [line, node], filled
    totals       : float64 [line, sequence], filled with sums of `reach`, or 0 where it is not
    reach        : float32 [line, sequence, hand], filled wherever both players can go
    won          : float64 [line], filled with the counterfactual value of the folds
    """
    for line in range(len(lines.entries)):
        _own_probs(tree, own, lines.entries[line], own_bucket, own_prob[line])
        totals[line].fill(0)
        entering, total = lines.reach[lines.rows[line]], 0.0
        for hand in range(len(bucket)):
            reach[line, 0, hand] = entering[hand] if live[hand] else 0
            total += reach[line, 0, hand]
        totals[line, 0] = total
        for d in range(len(tree.is_own)):
            if tree.is_own[d] or own_prob[line, d] == 0 or totals[line, tree.sequence[d]] == 0:
                continue
            before, table = reach[line, tree.sequence[d]], theirs.stored[lines.entries[line], d]
            for a in range(3):
                if tree.child[d, a] == len(tree.paid) - 1:
                    continue
                sequence, total = tree.sequence[tree.child[d, a]], 0.0
                after = reach[line, sequence]
                for hand in range(len(bucket)):
                    taken = np.float32(table[np.uint32(bucket[hand]), a]) * np.float32(theirs.unit)
                    after[hand] = before[hand] * taken
                    total += after[hand]
                totals[line, sequence] = total
        won[line] = 0
        for end in range(len(tree.is_own), len(tree.paid) - 1):
            chips = tree.fold_sign[end] * (lines.stakes[line] + tree.paid[end])
            won[line] += own_prob[line, end] * chips * totals[line, tree.sequence[end]]


@kernel
def classify(strength: Array, bucket: Array, hand: int, known: Array, out: Classes) -> None:
    """Group [board, hand] hands against `hand`. `known` is [bucket, 3] scratch, all -1."""
    for b in range(len(strength)):
        count = 0
        for h in range(strength.shape[1]):
            if strength[b, h] < 0:
                continue
            result = 1 + (strength[b, hand] > strength[b, h]) - (strength[b, hand] < strength[b, h])
            if known[bucket[b, h], result] < 0:
                known[bucket[b, h], result] = count
                out.bucket[b, count], out.sign[b, count] = bucket[b, h], result - 1
                count += 1
            out.class_of[b, h] = known[bucket[b, h], result]
        for h in range(strength.shape[1]):
            if strength[b, h] < 0:
                out.class_of[b, h] = count
        for k in range(count):
            known[out.bucket[b, k], np.int64(out.sign[b, k]) + 1] = -1
        out.counts[b] = count


@inlined
def _last_round_value(tree: RoundTree, stake: float, work: Scratch) -> float:
    chips = 0.0
    for end in range(len(tree.is_own), len(tree.paid) - 1):
        at, lane = np.uint32(tree.sequence[end]) // WIDTH, np.uint32(tree.sequence[end]) % WIDTH
        sign = tree.fold_sign[end]
        faced = sign * work.sums[0, at, lane] if sign else work.sums[1, at, lane]
        chips += work.own_prob[end] * (stake + tree.paid[end]) * faced
    return chips


@kernel
def finish(
    tree: RoundTree,
    lines: Lines,
    own: Table,
    plans: Array,
    plan_rows: Any,
    classes: Classes,
    boards: Array,
    own_buckets: Array,
    weights: Array,
    line_rows: Any,
    work: Scratch,
    won: Array,
) -> None:
    """Play out the last round on some boards, and add each line's weighted value to `won`.

    plans                : float32 [entry, bucket, row, lane], the opponent's weights by sequence
    plan_rows, line_rows : static counts of the rows in `plans`, and in `work.reach`
    boards, own_buckets  : [board] rows of `classes`, and the hand's buckets
    weights              : [board] probabilities
    """
    hands, lanes = lines.reach.shape[1], work.reach.shape[1] * WIDTH
    for first in range(0, len(lines.entries), lanes):
        count = min(lanes, len(lines.entries) - first)
        for n in range(count):
            entering = lines.reach[lines.rows[first + n]]
            for hand in range(hands):
                work.reach[hand, n // WIDTH, n % WIDTH] = entering[hand]
        for i in range(len(boards)):
            class_of, sign = classes.class_of[boards[i]], classes.sign[boards[i]]
            bucket = classes.bucket[boards[i], : classes.counts[boards[i]]]
            for k in range(len(bucket) + 1):
                put(work.mass, k, zeros(line_rows))
            for hand in range(hands):
                k = class_of[hand]
                put(work.mass, k, rows(work.mass, k, line_rows) + rows(work.reach, hand, line_rows))
            for n in range(count):
                line, at, lane = first + n, n // WIDTH, n % WIDTH
                entry = lines.entries[line]
                total = lead = zeros(plan_rows)
                for k in range(len(bucket)):
                    plan = rows(plans, (entry, bucket[k]), plan_rows)
                    reached = plan * splat(work.mass[k, at, lane])
                    total, lead = total + reached, lead + reached * splat(sign[k])
                put(work.sums, 0, total)
                put(work.sums, 1, lead)
                _own_probs(tree, own, entry, own_buckets[i], work.own_prob)
                won[line] += weights[i] * _last_round_value(tree, lines.stakes[line], work)
