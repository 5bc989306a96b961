"""Kernels that follow one private hand down the betting, against all of the opponent's.

A *line* is a way into a round, with the opponent's reach along it. The player's own probabilities
are single numbers, so every action that the hand never takes is skipped with all below it.
"""

from typing import Any, NamedTuple

import numpy as np

from hulhe.jit.decorators import inlined, kernel
from hulhe.jit.simd import put, rows, zeros
from hulhe.runtime.arrays import Array, Int
from hulhe.runtime.lanes import WIDTH


class RoundTree(NamedTuple):
    """One round for one seat. Nodes are its decisions, its ends, and one for illegal actions."""

    is_own: Array  #: [decision] whether the seat acts
    child: Array  #: [decision, action] nodes
    paid: Array  #: [node] chips that an end's loser has put in during the round
    fold_sign: Array  #: [node] 1 where the opponent folds, -1 where the seat does, else 0
    continuations: Array  #: the nodes that end the round with no fold


class Work(NamedTuple):
    """What one line leaves at each node. Opponent hands that act alike form a class."""

    reach: Array  #: float32 [node, class]
    holder: Array  #: [node] the row of `reach` that applies, since own actions do not change it
    own_prob: Array  #: [node]
    total: Array  #: [node] the sum of the opponent's reach
    lead: Array  #: [node] the same, signed by who would win a showdown


class Classes(NamedTuple):
    """The opponent's hands on complete boards, grouped by bucket and by result."""

    class_of: Array  #: uint16 [board, hand]; the number of classes for a blocked hand
    bucket: Array  #: int32 [board, class]
    sign: Array  #: float32 [board, class] 1 if the player wins, -1 if the opponent does
    counts: Array  #: [board]


@inlined
def _split(
    d: Int, tree: RoundTree, theirs: Array, scale: float, bucket: Array, sign: Array, work: Work
) -> None:
    """Share the reach at the opponent's decision `d` among its actions."""
    source, calls, raises = work.holder[d], tree.child[d, 1], tree.child[d, 2]
    folded = called = raised = call_lead = raise_lead = np.float32(0)
    for k in range(len(bucket)):
        reach, at = work.reach[source, k] * np.float32(scale), np.uint32(bucket[k])
        calling = reach * np.float32(theirs[d, at, 1])
        raising = reach * np.float32(theirs[d, at, 2])
        work.reach[calls, k], work.reach[raises, k] = calling, raising
        folded += reach * np.float32(theirs[d, at, 0])
        called, call_lead = called + calling, call_lead + calling * sign[k]
        raised, raise_lead = raised + raising, raise_lead + raising * sign[k]
    for a in range(3):
        work.own_prob[tree.child[d, a]] = work.own_prob[d]
        work.holder[tree.child[d, a]] = tree.child[d, a]
    work.total[tree.child[d, 0]] = folded
    work.total[calls], work.lead[calls] = called, call_lead
    work.total[raises], work.lead[raises] = raised, raise_lead


@inlined
def _follow(
    tree: RoundTree, own: Array, theirs: Array, scale: float, bucket: Array, sign: Array, work: Work
) -> None:
    """Fill `work` from its first row of reach, and [decision, ..., action] probabilities."""
    total = lead = np.float32(0)
    for k in range(len(bucket) if tree.is_own[0] else 0):
        total, lead = total + work.reach[0, k], lead + work.reach[0, k] * sign[k]
    work.own_prob.fill(0)
    work.own_prob[0], work.holder[0], work.total[0], work.lead[0] = 1, 0, total, lead
    for d in range(len(tree.is_own)):
        if work.own_prob[d] == 0 or (d > 0 and work.total[d] == 0):
            continue
        if not tree.is_own[d]:
            _split(d, tree, theirs, scale, bucket, sign, work)
            continue
        for a in range(3):
            child = tree.child[d, a]
            work.own_prob[child], work.holder[child] = work.own_prob[d] * own[d, a], work.holder[d]
            work.total[child], work.lead[child] = work.total[d], work.lead[d]


@inlined
def _winnings(tree: RoundTree, stake: float, showdown: bool, work: Work) -> float:
    chips = 0.0
    for end in range(len(tree.is_own), len(tree.paid) - 1):
        faced = tree.fold_sign[end] * work.total[end]
        if showdown and tree.fold_sign[end] == 0:
            faced = work.lead[end]
        chips += work.own_prob[end] * (stake + tree.paid[end]) * faced
    return chips


@kernel
def advance(
    tree: RoundTree,
    entries: Array,
    stakes: Array,
    reach: Array,
    own: Array,
    theirs: Array,
    scale: float,
    bucket: Array,
    work: Work,
    won: Array,
    onward_prob: Array,
    onward_reach: Array,
) -> None:
    """Play out a round before the last on one board, for each line.

    entries, stakes : [line]
    reach           : float32 [line, hand]
    own             : float64 [line, decision, action]
    theirs          : [entry, decision, bucket, action], to be multiplied by `scale`
    bucket          : int32 [hand]
    won             : float64 [line], filled with the counterfactual value of the folds
    onward_prob     : float64 [line, continuation], filled; 0 where either player never goes
    onward_reach    : float32 [line, continuation, hand], filled where `onward_prob` is not 0
    """
    for line in range(len(entries)):
        for hand in range(len(bucket)):
            work.reach[0, hand] = reach[line, hand]
        # There is no showdown, so any array of the right type does for the signs.
        _follow(tree, own[line], theirs[entries[line]], scale, bucket, reach[line], work)
        won[line] = _winnings(tree, stakes[line], False, work)
        for way in range(len(tree.continuations)):
            end = tree.continuations[way]
            onward_prob[line, way] = work.own_prob[end] if work.total[end] > 0 else 0.0
            for hand in range(len(bucket) if onward_prob[line, way] else 0):
                onward_reach[line, way, hand] = work.reach[work.holder[end], hand]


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


@kernel
def finish(
    tree: RoundTree,
    entries: Array,
    stakes: Array,
    reach: Array,
    own: Array,
    theirs: Array,
    scale: float,
    classes: Classes,
    boards: Array,
    weights: Array,
    height: Any,
    mass: Array,
    work: Work,
    won: Array,
) -> None:
    """Play out the last round on some boards, and add each line's weighted value to `won`.

    It differs from `advance` in these:
    reach           : float32 [block, hand, row, lane], with a static `height` of rows to a block
    own             : float64 [board, line, decision, action]
    boards, weights : [board] rows of `classes`, and probabilities
    mass            : float32 [class, row, lane] scratch
    """
    lanes = mass.shape[1] * WIDTH
    for i in range(len(boards)):
        count, class_of = classes.counts[boards[i]], classes.class_of[boards[i]]
        bucket, sign = classes.bucket[boards[i], :count], classes.sign[boards[i]]
        for block in range(len(reach)):
            for k in range(count + 1):
                put(mass, k, zeros(height))
            for hand in range(len(class_of)):
                k = class_of[hand]
                put(mass, k, rows(mass, k, height) + rows(reach, (block, hand), height))
            for line in range(block * lanes, min(len(entries), (block + 1) * lanes)):
                at, lane = divmod(line - block * lanes, WIDTH)
                for k in range(count):
                    work.reach[0, k] = mass[k, at, lane]
                _follow(tree, own[i, line], theirs[entries[line]], scale, bucket, sign, work)
                won[line] += weights[i] * _winnings(tree, stakes[line], True, work)
