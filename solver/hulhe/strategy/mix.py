"""Averaging strategies: two into one table, or one into fewer buckets."""

import numpy as np

from hulhe.game.betting import ACTIONS
from hulhe.game.rng import shuffled_decks
from hulhe.game.round_walk import reach_down, reach_onward
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array
from hulhe.strategy.file import Contents
from hulhe.strategy.rounding import quantise
from hulhe.strategy.table import Strategy

_SAMPLED_HANDS = 20_000
#: Where neither strategy goes, the first one's play is kept.
_LEAST_REACH = 1e-7


def random_deals(game: Game, count: int) -> tuple[Array, Array]:
    """Always the same [deal, card] whole boards, and a [deal, 1] hand beside each."""
    orders, size = shuffled_decks(game, 0, np.arange(count)), sum(game.board_cards)
    holes = orders[:, None, size : size + game.hole_cards]
    return orders[:, :size], game.deck().hand_indices(holes)


def mix(base: Strategy, other: Strategy, share: float) -> Strategy:
    """A table that plays `other` in a `share` of the hands, and `base` in the rest.

    `other` must be in the buckets of `pool(base)`.

    At each decision the two are weighted by how often their own moves lead there. Buckets that
    forget earlier ones know that only on average, so the result then differs a little from a coin.
    """
    game, tables = base.game, []
    entering = [_entering(strategy, other) for strategy in (base, other)]
    for r, rules in enumerate(game.betting.rounds):
        fine = base.contents.tables[r]
        mixed = np.empty_like(fine)
        for entry in range(len(fine)):
            theirs = other.round_probs(r, entry, dtype=np.float32)[:, :, None]
            own = base.round_probs(r, entry, dtype=np.float32)
            own = own.reshape(*theirs.shape[:2], -1, len(ACTIONS))
            rows = np.empty_like(own)
            for seat in (0, 1):
                stays = reach_down(rules, seat, entering[0][r][seat, entry, :, None], own)
                moves = reach_down(rules, seat, entering[1][r][seat, entry, :, None], theirs)
                for d in np.flatnonzero(rules.decides(seat)):
                    decision = rules.decisions[d]
                    weight = share * moves[decision]
                    weight = weight / (weight + (1 - share) * stays[decision] + _LEAST_REACH)
                    rows[d] = own[d] + weight[..., None] * (theirs[d] - own[d])
            mixed[entry] = quantise(rows, min(32, 8 * fine.itemsize)).reshape(fine.shape[1:])
        tables.append(mixed)
    return Strategy(base.name, Contents(base.buckets, tables, provenance={"method": "mixed"}))


def _entering(strategy: Strategy, pooled: Strategy) -> list[Array]:
    """By round, the mean own reach of [seat, entry, pooled bucket], over sampled hands."""
    game, deals = strategy.game, random_deals(strategy.game, _SAMPLED_HANDS)
    own, groups = strategy.buckets.along(*deals), pooled.buckets.along(*deals)
    reach, by_round = np.ones((2, 1, _SAMPLED_HANDS), np.float32), []
    for r, rules in enumerate(game.betting.rounds):
        group, count = groups[r].ravel(), pooled.buckets.counts[r]
        sums = [np.bincount(group, row, count) for row in reach.reshape(-1, _SAMPLED_HANDS)]
        means = np.array(sums) / np.bincount(group, minlength=count).clip(1)
        by_round.append(means.reshape(2, -1, count).astype(np.float32))
        if r < game.rounds - 1:
            played = strategy.round_probs(r, buckets=own[r].ravel(), dtype=np.float32)
            by_seat = [reach_down(rules, s, reach[s], played.swapaxes(0, 1)) for s in (0, 1)]
            reach = np.array([reach_onward(rules, one) for one in by_seat])
    return by_round


def pool(strategy: Strategy) -> Strategy:
    """In `Buckets.pooled`, where each bucket plays as the mean of those that it merges."""
    buckets, tables = strategy.buckets.pooled(), []
    for r, count in enumerate(buckets.counts):
        entries = range(strategy.game.betting.entry_count(r))
        by_entry = (strategy.round_probs(r, entry, dtype=np.float32) for entry in entries)
        merged = (rows.reshape(len(rows), count, -1, len(ACTIONS)) for rows in by_entry)
        tables.append(np.array([_mean(rows) for rows in merged]))
    return Strategy(strategy.name, Contents(buckets, tables))


def _mean(rows: Array) -> Array:
    """[decision, bucket, action] from [decision, bucket, merged bucket, action]."""
    return np.asarray(np.full(rows.shape[2], 1 / rows.shape[2], np.float32) @ rows)
