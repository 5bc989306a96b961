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
from hulhe.cfr.rules import RegretRule, schedule
from hulhe.cfr.tables import RowKind, State
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.conversion import forced_table, realization_table
from hulhe.engine.game_tree.deals import NO_CARDS, deal_from
from hulhe.engine.game_tree.updates import LEAST_OWN_REACH
from hulhe.game.betting import ACTIONS, Betting, Round
from hulhe.game.rng import shuffled_decks
from hulhe.game.round_walk import reach_down
from hulhe.parallel.workers import slices
from hulhe.runtime.arrays import Array
from hulhe.strategy.table import Strategy

#: A round with more boards than this has its two bucketings compared on so many random ones.
_MOST_BOARDS = 4000
_HANDS_A_BATCH = 1_000_000
#: The least probability of an action when reach is worked out, so that every line has some.
_LEAST_ACTION_PROB = 0.01
#: An adversary goes everywhere, so each of its actions is taken to have this probability.
_ADVERSARY_ACTION_PROB = 0.55
_TINY = 1e-30
_LEAST_MBB = 0.01
_MOST_WEIGHT = 2.0**60


class StartWeight(NamedTuple):
    """How firmly a method holds to its start."""

    regret: float  #: a decision's starting regrets, in pots at its counterfactual reach
    average: float  #: the start's weight in the average, on the scale of the iterations' weights

    def for_regret_power(self, power: float) -> "StartWeight":
        """A sampled method's, where iteration `t` weighs `t ** power` in the regrets, not `t`."""
        iterations = sqrt(2 * self.average)
        return self._replace(regret=self.regret * iterations ** (power - 1))


def _quality(mbb: float) -> float:
    """1 for a start that is exploitable for a big blind a hand, and more for a better one."""
    return sqrt(1000 / max(mbb, _LEAST_MBB))


def full_width_weight(rule: RegretRule, mbb: float) -> StartWeight:
    """The regrets are set high enough to outlast the rule's early discounts."""
    quality = _quality(mbb)
    kept, _, weights = schedule(rule, range(1, ceil(4 * quality) + 1))
    surviving = max(kept.prod(), 0.01)
    return StartWeight(min(1.0, quality / 8) / surviving, min(weights.sum(), _MOST_WEIGHT))


def sampled_weight(iterations_at_one: float, mbb: float) -> StartWeight:
    """Under sampling, error falls as the root of the iterations, which have linear weights."""
    iterations = iterations_at_one * _quality(mbb) ** 2
    return StartWeight(iterations**1.5 / 2, min(iterations**2 / 2, _MOST_WEIGHT))


def weight_after(iterations: int) -> StartWeight:
    """For going on from a sampled run of so many iterations, whose checkpoint is gone."""
    return StartWeight(iterations**1.5 / 2, iterations**2 / 2)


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


def adversary_pots(betting: Betting, round_: int) -> Array:
    """[entry, decision] chips in the pot, times the chance that an adversary plays that way."""
    rules = betting.rounds[round_]
    pots = np.empty((betting.entry_count(round_), len(rules.decisions)), np.float32)
    entries = zip(betting.entries(round_), betting.stakes(round_), strict=True)
    for entry, (earlier, stake) in enumerate(entries):
        for index, decision in enumerate(rules.decisions):
            rounds = zip(betting.rounds, (earlier + decision).split("/"), strict=False)
            actors = [at.actor(actions[:i]) for at, actions in rounds for i in range(len(actions))]
            chance = _ADVERSARY_ACTION_PROB ** actors.count(1 - rules.actor(decision))
            pots[entry, index] = chance * (2 * stake + sum(rules.paid(decision)))
    return pots


def warm_start(
    state: State,
    seat: int,
    projections: list[Projection],
    blocks: Blocks,
    weights: StartWeight,
    units: Units,
) -> None:
    """Fill one seat's tables in a new solver."""
    for r, (rules, projection) in enumerate(zip(blocks.betting.rounds, projections, strict=True)):
        probabilities, shares = projection.probabilities, projection.shares
        pots = weights.regret * units.regret * projection.pots[..., None]
        weight = weights.average * units.average * projection.own_reach
        first, count = int(np.argmax(rules.decides(seat))), len(shares)
        if units.by_own_reach:
            entering = projection.own_reach[:, first, None]
            shares = entering + LEAST_OWN_REACH * shares * entering.sum(axis=-1, keepdims=True)
        regrets = forced_table(blocks, r, seat, probabilities * (pots * shares)[..., None])
        for name in {"regret", "predicted"} & set(state):
            state[name][r, seat][:, :count] = regrets
        if units.average_rows is RowKind.SEQUENCES:
            average = forced_table(blocks, r, seat, probabilities * weight[..., None])
        else:
            average = realization_table(blocks, r, seat, probabilities)
            average *= blocks.to_lanes(r, weight[:, first, :, None])
        state["average"][r, seat][:, :count] = average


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
        played = [
            _within(rules, decision, start.action_probs(real.locate(earlier + decision)))
            for decision in rules.decisions
        ]
        floored, arriving = np.maximum(played, _LEAST_ACTION_PROB), (parents @ entering[entry].T).T
        reach = [reach_down(rules, seat, arriving[seat], floored) for seat in (0, 1)]
        for index, decision in enumerate(rules.decisions):
            seat = rules.actor(decision)
            weights[entry, index] = overlap @ (reach[seat][decision][:, None] * played[index])
            pot = 2 * stakes[entry] + sum(rules.paid(decision))
            pots[entry, index] = pot * (reach[1 - seat][decision] @ old_shares)
        if round_ < blocks.last_round:
            onward += [[own[end] for own in reach] for end in rules.continuations]
    own_reach = weights.sum(axis=-1)
    for index, decision in enumerate(rules.decisions):  # a bucket that no board met calls
        passive = ACTIONS.index("c" if "c" in rules.actions(decision) else "r")
        weights[:, index, :, passive][own_reach[:, index] == 0] = 1
    weights /= weights.sum(axis=-1, keepdims=True)
    return Projection(weights, own_reach, pots, overlap.sum(axis=1)), np.array(onward)


def _within(rules: Round, decision: str, action_probs: Array) -> Array:
    """[bucket, action] probabilities, with those of actions that `rules` lack given to the call."""
    legal, played = rules.actions(decision), action_probs.astype(np.float32)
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
