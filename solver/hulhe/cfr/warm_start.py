"""Starting a solver from a strategy, which may be in other buckets.

Each bucket first plays the mean of what the strategy does with its hands, weighted by their own
reach. Its regrets are then set in proportion to that play, so regret matching begins there, and
moves away as real regrets outgrow them. As in Brown and Sandholm (2016), a less exploitable start
counts for more iterations. They choose substitute regrets from a full walk of the game instead,
which the sampled methods cannot afford. The constants here were tuned on small games.
"""

from math import ceil, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hulhe.abstraction.buckets import Buckets
from hulhe.cards.symmetry import count_orbits
from hulhe.cfr.base import RowKind, State
from hulhe.cfr.rules import RegretRule, schedule
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.conversion import forced_table, realization_table
from hulhe.engine.game_tree.deals import NO_CARDS, deal_from
from hulhe.engine.game_tree.updates import LEAST_OWN_REACH
from hulhe.game.betting import ACTIONS, Round
from hulhe.game.shuffling import shuffled_decks
from hulhe.parallel.workers import slices
from hulhe.runtime.arrays import Array
from hulhe.strategy.table import Strategy

#: A round with more boards than this has its two bucketings compared on so many random ones.
_MOST_BOARDS = 4000
_HANDS_A_BATCH = 1_000_000
#: The least probability of an action when reach is worked out, so that every line has some.
_TREMBLE = 0.01
_TINY = 1e-30
_LEAST_MBB = 0.01
_MOST_WEIGHT = 2.0**60


class Inertia(NamedTuple):
    """How firmly a method holds to its start."""

    regret: float  #: a decision's starting regrets, in pots at its counterfactual reach
    average: float  #: the start's weight in the average, on the scale of the iterations' weights

    def for_regret_power(self, power: float) -> "Inertia":
        """A sampled method's, where iteration `t` weighs `t ** power` in the regrets, not `t`."""
        iterations = sqrt(2 * self.average)
        return self._replace(regret=self.regret * iterations ** (power - 1))


def _quality(mbb: float) -> float:
    """1 for a start that is exploitable for a big blind a hand, and more for a better one."""
    return sqrt(1000 / max(mbb, _LEAST_MBB))


def full_width_inertia(rule: RegretRule, mbb: float) -> Inertia:
    """The regrets are set high enough to outlast the rule's early discounts."""
    quality = _quality(mbb)
    kept, _, weights = schedule(rule, range(1, ceil(4 * quality) + 1))
    surviving = max(kept.prod(), 0.01)
    return Inertia(min(1.0, quality / 8) / surviving, min(weights.sum(), _MOST_WEIGHT))


def sampled_inertia(iterations_at_one: float, mbb: float) -> Inertia:
    """Under sampling, error falls as the root of the iterations, which have linear weights."""
    iterations = iterations_at_one * _quality(mbb) ** 2
    return Inertia(iterations**1.5 / 2, min(iterations**2 / 2, _MOST_WEIGHT))


class Units(NamedTuple):
    """What a solver's tables hold, in relation to the textbook's values."""

    regret: float  #: stored for each chip of counterfactual regret
    average: float  #: stored for each unit of a hand's probability
    average_rows: RowKind
    by_own_reach: bool = False  #: whether regrets count each hand by its reach of the round


class Projection(NamedTuple):
    """One round of a strategy, in the solver's buckets and betting."""

    probabilities: Array  #: [entry, decision, bucket, action]
    own_reach: Array  #: [entry, decision, bucket] the chance of the bucket and the actor's play
    pots: Array  #: [entry, decision] chips, times the chance that the opponent plays so
    shares: Array  #: [bucket] the chance of being dealt it


def project(start: Strategy, buckets: Buckets, blocks: Blocks) -> list[Projection]:
    """A strategy in a solver's buckets and betting, by round. Its buckets should be prepared."""
    entering, projections = np.ones((1, 2, 1), np.float32), []
    for r in range(start.game.rounds):
        projection, entering = _project(start, buckets, blocks, r, entering)
        projections.append(projection)
    return projections


def warm_start(
    state: State, projections: list[Projection], blocks: Blocks, inertia: Inertia, units: Units
) -> None:
    """Fill a new solver's tables."""
    for r, (rules, projection) in enumerate(zip(blocks.betting.rounds, projections, strict=True)):
        probabilities = projection.probabilities
        pots = inertia.regret * units.regret * projection.pots[..., None]
        weight = inertia.average * units.average * projection.own_reach
        for seat in (0, 1):
            first = next(i for i, at in enumerate(rules.decisions) if rules.actor(at) == seat)
            shares = projection.shares
            if units.by_own_reach:
                entering = projection.own_reach[:, first, None]
                shares = entering + LEAST_OWN_REACH * shares * entering.sum(axis=-1, keepdims=True)
            regrets = forced_table(blocks, r, seat, probabilities * (pots * shares)[..., None])
            for name in {"regret", "predicted"} & set(state):
                state[name][r, seat][:] = regrets
            if units.average_rows is RowKind.SEQUENCES:
                average = forced_table(blocks, r, seat, probabilities * weight[..., None])
            else:
                average = realization_table(blocks, r, seat, probabilities)
                average *= blocks.to_lanes(r, weight[:, first, :, None])
            state["average"][r, seat][:] = average


def _project(
    start: Strategy, buckets: Buckets, blocks: Blocks, round_: int, entering: Array
) -> tuple[Projection, Array]:
    """`entering` is [entry, seat, the start's last bucket] own reach. Also gives the next one."""
    rules, real = blocks.betting.rounds[round_], start.game.betting
    overlap, parents = _overlaps(start.buckets, buckets, round_)
    old_shares, stakes = overlap.sum(axis=0), blocks.betting.stakes(round_)
    shape = (len(stakes), len(rules.decisions), buckets.counts[round_])
    weights, pots = np.zeros((*shape, len(ACTIONS)), np.float32), np.zeros(shape[:2], np.float32)
    onward = []
    for entry, earlier in enumerate(blocks.betting.entries(round_)):
        reach = {"": (parents @ entering[entry].T).T}
        for index, decision in enumerate(rules.decisions):
            place, seat = real.locate(earlier + decision), rules.actor(decision)
            played = _within(
                rules, decision, start.contents.tables[round_][place.entry, place.decision]
            )
            weights[entry, index] = overlap @ (reach[decision][seat, :, None] * played)
            pot = 2 * stakes[entry] + sum(rules.paid(decision))
            pots[entry, index] = pot * (reach[decision][1 - seat] @ old_shares)
            for action in rules.actions(decision):
                reach[decision + action] = after = reach[decision].copy()
                after[seat] *= np.maximum(played[:, ACTIONS.index(action)], _TREMBLE)
        if round_ < blocks.last_round:
            onward += [reach[end] for end in rules.continuations]
    own_reach = weights.sum(axis=-1)
    for index, decision in enumerate(rules.decisions):  # a bucket that no board met calls
        passive = ACTIONS.index("c" if "c" in rules.actions(decision) else "r")
        weights[:, index, :, passive][own_reach[:, index] == 0] = 1
    weights /= weights.sum(axis=-1, keepdims=True)
    return Projection(weights, own_reach, pots, overlap.sum(axis=1)), np.array(onward)


def _within(rules: Round, decision: str, stored: Array) -> Array:
    """[bucket, action] probabilities, with those of actions that `rules` lack given to the call."""
    legal = rules.actions(decision)
    played = stored.astype(np.float32)
    played /= played.sum(axis=1, keepdims=True)
    for a, action in enumerate(ACTIONS):
        if action not in legal:
            played[:, ACTIONS.index("c" if "c" in legal else "r")] += played[:, a]
            played[:, a] = 0
    return played


def _overlaps(old: Buckets, new: Buckets, round_: int) -> tuple[Any, Any]:
    """Sparse chances: of each [new, old] pair of buckets, and of [old, old a round earlier]."""
    game, count = new.game, old.counts[round_]
    boards, chances = _boards(new, round_, old.symmetric and new.symmetric)
    overlap: Any = csr_array((new.counts[round_], count))
    parents: Any = csr_array((count, old.counts[round_ - 1] if round_ else 1))
    for part in slices(len(boards), _HANDS_A_BATCH // len(game.deck().hands)):
        live = game.deck().live(boards[part])
        chance, held = chances[part][np.nonzero(live)[0]], old.of(round_, boards[part])[live]
        before = np.zeros_like(held)
        if round_:
            before = old.of(round_ - 1, boards[part, : game.board_size(round_ - 1)])[live]
        overlap += csr_array((chance, (new.of(round_, boards[part])[live], held)), overlap.shape)
        parents += csr_array((chance, (held, before)), parents.shape)
    parents = csr_array(parents / np.maximum(parents.sum(axis=1), _TINY)[:, None])
    return csr_array(overlap / overlap.sum(), dtype=np.float32), parents.astype(np.float32)


def _boards(buckets: Buckets, round_: int, symmetric: bool) -> tuple[Array, Array]:
    """Boards and their weights: all of them where they are few, or where the round is lossless."""
    game = buckets.game
    is_many = count_orbits(game.deck(symmetric), game.deals(round_)) > _MOST_BOARDS
    if is_many and buckets.rounds[round_] is not None:
        orders = shuffled_decks(game, 0, np.arange(_MOST_BOARDS))
        return orders[:, : game.board_size(round_)], np.ones(_MOST_BOARDS)
    boards, chances = NO_CARDS[None], np.ones(1)
    for r in range(round_ + 1):
        dealt = [deal_from(game, r, board, symmetric) for board in boards]
        chances = np.concatenate(
            [p * shares for p, (_, shares) in zip(chances, dealt, strict=True)]
        )
        boards = np.concatenate([longer for longer, _ in dealt])
    return boards, chances
