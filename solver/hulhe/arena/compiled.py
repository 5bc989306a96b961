"""Table against table, with no Python between a deal and its result."""

from itertools import cycle

import numpy as np

from hulhe.arena.played import MatchJob, Played
from hulhe.cards.ranking import dealt_strengths
from hulhe.game.dealing import NOBODY
from hulhe.game.rng import roll
from hulhe.game.tree import tree_of
from hulhe.jit.decorators import kernel
from hulhe.runtime.arrays import Array
from hulhe.strategy.table import Strategy


@kernel
def _act(
    nodes: Array,
    round_: int,
    table: Array,
    buckets: Array,
    seats: Array,
    key: int,
    first: int,
    at: Array,
    acted: Array,
    waiting: Array,
) -> int:
    """Take one action in each of the `waiting` hands where it is this player's turn.

    Those that are still in this round move to the front of `waiting`, and are counted. Hands do
    not wait for each other, so their misses in the [row, bucket, action] table overlap.
    """
    kept = 0
    for i in range(len(waiting)):
        hand = waiting[i]
        node = nodes[at[hand]]
        if node.seat == seats[hand]:
            weights = table[node.row, buckets[hand]]
            fold, call, rise = float(weights[0]), float(weights[1]), float(weights[2])
            draw = roll(key, first + hand, acted[hand]) * (fold + call + rise)
            stays = node.call if (draw < fold + call) | (rise == 0) else node.rise
            at[hand] = node.fold if draw < fold else stays
            acted[hand] += 1
    for i in range(len(waiting)):
        node, waiting[kept] = nodes[at[waiting[i]]], waiting[i]
        kept += (node.round == round_) & (node.seat != NOBODY)
    return kept


def play_tables(strategies: list[Strategy], match_job: MatchJob) -> Played:
    """The strategies' buckets must have been prepared."""
    game, key, first = strategies[0].game, match_job.choice_key, match_job.numbers.start
    tree, (holes, boards, seats) = tree_of(game), match_job.deal(game)
    hands, every = game.deck().hand_indices(holes), np.arange(len(holes))
    own = [np.ascontiguousarray(column) for column in seats.T]
    buckets = [
        strategy.buckets.along(boards, hands[every, seat, None])
        for strategy, seat in zip(strategies, own, strict=True)
    ]
    at, acted = np.zeros(len(holes), np.int64), np.zeros(len(holes), np.int64)
    for r in range(game.rounds):
        tables = [strategy.contents.tables[r] for strategy in strategies]
        players = [
            (table.reshape(-1, *table.shape[2:]), rows[r].ravel(), seat)
            for table, rows, seat in zip(tables, buckets, own, strict=True)
        ]
        waiting, turns = np.flatnonzero(tree.nodes["seat"].take(at) != NOBODY), cycle(players)
        while len(waiting):
            waiting = waiting[: _act(tree.nodes, r, *next(turns), key, first, at, acted, waiting)]
    winnings = tree.winnings(at, dealt_strengths(boards, holes, game.three_card))
    return Played(holes, boards, seats, tree.histories.take(at), winnings)
