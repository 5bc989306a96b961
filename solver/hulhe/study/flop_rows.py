"""One flop's figures at a decision, from a strategy's own play."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.cards.deck import Deck, one_board
from hulhe.cards.symmetry import boards_of, canonical_keys
from hulhe.engine.showdown import compatible_reach, equities
from hulhe.game.betting import Place
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.storage.cache import load_cached, store_cached
from hulhe.strategy.file import Contents
from hulhe.strategy.policy import Policy, require_time
from hulhe.strategy.ranges import Reached, ranges_at
from hulhe.strategy.table import Strategy
from hulhe.study.flop_equities import flop_equities
from hulhe.values.evaluator import Evaluator

#: Up to this many, finding each flop's buckets and equity costs less than finding all flops'.
_FEW_FLOPS = 100


class Figures(NamedTuple):
    """Means over the deals that get to a decision, for the seat to act. NaN is not known."""

    fold: float
    call: float
    rise: float
    equity: float
    ev_chips: float
    reach: float  #: the probability of the betting so far, given the flop
    exploitability_chips: float = np.nan  #: of a solved flop


def played_flops(
    strategy: Policy,
    boards: Array,
    place: Place,
    with_values: bool,
    workers: Workers,
    progress: OnProgress,
) -> Iterator[Figures]:
    """Each flop's figures when both seats follow a strategy."""
    evaluator = Evaluator(strategy, strategy)
    if not with_values:
        strategy = strategy.table_through(1) or strategy
    elif not evaluator.can_value(1):
        raise evaluator.refusal(1)
    seconds = len(boards) * (strategy.seconds(1, 1) + with_values * evaluator.seconds(1))
    require_time(
        strategy, seconds, f"A report of {len(boards):,} flops", "Give fewer with --flops."
    )
    shares: list[float | None] = [None] * len(boards)
    if len(boards) > _FEW_FLOPS and strategy.suit_symmetric:
        progress(Progress("Finding every flop's buckets"))
        seats = [place.seat, 1 - place.seat]
        if isinstance(strategy, Strategy):
            strategy = _with_flop_buckets(strategy)

        def ranges_on(flop: list[int]) -> Array:
            return ranges_at(strategy, flop, place).ranges[seats]

        shares = flop_equities(strategy.game, boards, ranges_on, workers, progress).tolist()
    job = partial(_played, workers.share(strategy), place, with_values)
    return workers.spread(job, zip(boards, shares, strict=True))


def _with_flop_buckets(strategy: Strategy) -> Strategy:
    """The same play, with every flop's buckets at hand. The later rounds' would take far longer."""
    old = strategy.buckets
    if old.rounds[1] is None or 1 in old.tables:
        return strategy
    name, size = f"buckets/flops-{old.digest()}", strategy.game.board_size(1)
    if not (arrays := load_cached(name)):
        boards = boards_of(canonical_keys(strategy.game.deck(), (size,)), size)
        store_cached(name, arrays := {"groups": old.groups(1, boards)})
    buckets = Buckets(old.game, old.rounds, old.guides, old.symmetric)
    buckets.tables[1] = arrays["groups"]
    return Strategy(strategy.name, Contents(buckets, strategy.contents.tables))


def reach_of(deck: Deck, cards: list[int], reached: Reached) -> float:
    """The probability that self-play gets to a decision on a board; 0 if it is only assumed."""
    live = 1.0 * deck.live(one_board(cards))[0]
    pairs = reached.ranges[0] @ compatible_reach(deck, reached.ranges[1])
    return 0.0 if reached.assumed else float(pairs / (live @ compatible_reach(deck, live)))


def _played(
    shared: Callable[[], Policy],
    place: Place,
    with_values: bool,
    flop: tuple[Array, float | None],
) -> Figures:
    """The figures on a board, which comes with its equity if that is known already."""
    board, equity = flop
    strategy, cards = shared(), board.tolist()
    game, reached = strategy.game, ranges_at(strategy, cards, place)
    ranges = reached.ranges
    opponent = ranges[1 - place.seat]
    weights = ranges[place.seat] * compatible_reach(game.deck(), opponent)
    if not weights.any():
        return Figures(np.nan, np.nan, np.nan, np.nan, np.nan, reach=0.0)
    weights /= weights.sum()
    action_probs = strategy.hand_probs(board, [place])[0]
    if equity is None:
        by_hand = equities(game, 1, cards, opponent, strategy.suit_symmetric)
        equity = float(np.nansum(weights * by_hand))
    chips = np.nan
    if with_values:
        by_action = Evaluator(strategy, strategy).at(cards, place).chips
        chips = np.nansum(weights[:, None] * action_probs * by_action)
    fold, call, rise = (weights @ action_probs).tolist()
    return Figures(fold, call, rise, equity, float(chips), reach_of(game.deck(), cards, reached))
