"""One table that plays like a coin, tossed before each hand, between two strategies."""

import numpy as np

from hulhe.game.betting import ACTIONS, Round
from hulhe.game.rules import Game
from hulhe.game.shuffling import shuffled_decks
from hulhe.runtime.arrays import Array
from hulhe.strategy.file import Contents
from hulhe.strategy.quantising import certainty, quantise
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
    """`other`, which is in `base`'s pooled buckets, plays a `share` of the hands.

    At each decision the two are weighted by how often their own moves lead there. Buckets that
    forget earlier ones know that only on average, so the result then differs a little from a coin.
    """
    game, tables = base.game, []
    entering = [_entering(strategy, other) for strategy in (base, other)]
    for r, rules in enumerate(game.betting.rounds):
        fine, coarse = base.contents.tables[r], other.contents.tables[r]
        mixed = np.empty_like(fine)
        for entry in range(len(fine)):
            own = fine[entry].reshape(*coarse.shape[1:3], -1, len(ACTIONS))
            own = own / np.float32(certainty(fine))
            theirs = coarse[entry, :, :, None] / np.float32(certainty(coarse))
            stays = _own_reach(rules, own, entering[0][r][:, entry, :, None])
            moves = _own_reach(rules, theirs, entering[1][r][:, entry, :, None])
            rows = np.empty_like(own)
            for d, decision in enumerate(rules.decisions):
                seat = rules.actor(decision)
                weight = share * moves[decision][seat]
                weight = weight / (weight + (1 - share) * stays[decision][seat] + _LEAST_REACH)
                rows[d] = own[d] + weight[..., None] * (theirs[d] - own[d])
            mixed[entry] = quantise(rows, min(32, 8 * fine.itemsize)).reshape(fine.shape[1:])
        tables.append(mixed)
    return Strategy(base.name, Contents(base.buckets, tables, provenance={"method": "mixed"}))


def _own_reach(rules: Round, action_probs: Array, entering: Array) -> dict[str, list[Array]]:
    """By history in a round and by seat, from [decision, ..., action] and [seat, ...] on entry."""
    reach = {"": list(entering)}
    for d, decision in enumerate(rules.decisions):
        for action in rules.actions(decision):
            after = reach[decision + action] = list(reach[decision])
            seat = rules.actor(decision)
            after[seat] = after[seat] * action_probs[d, ..., ACTIONS.index(action)]
    return reach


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
            table = strategy.contents.tables[r]
            action_probs = table[:, :, own[r].ravel()].swapaxes(0, 1) / np.float32(certainty(table))
            ends = _own_reach(rules, action_probs, reach)
            reach = np.stack([ends[end] for end in rules.continuations], axis=2)
            reach = reach.reshape(2, -1, _SAMPLED_HANDS)
    return by_round
