"""One flop's figures at a decision, from solving the flop by itself."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from hulhe.books.flop import FlopJob, FlopSolver, SolvedFlop, Solving, line_ranges
from hulhe.cards.deck import Deck
from hulhe.cards.notation import format_cards
from hulhe.engine.showdown import compatible_reach, equities, payoffs
from hulhe.game.betting import ACTION_NAMES, ACTIONS, Place
from hulhe.game.round_walk import reach_down, values_up
from hulhe.parallel.workers import Workers
from hulhe.players.spots import resolve
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, silent
from hulhe.storage.cache import cached_map, digest
from hulhe.strategy.policy import Policy
from hulhe.strategy.ranges import actions_before, ranges_at
from hulhe.strategy.table import Strategy
from hulhe.study.flop_rows import Figures, reach_of

#: Part of the cache key: raise it whenever a solved flop's figures would come out differently.
_RESULT_VERSION = "2"
#: Where a book's jobs cannot be used, a flop is solved to this percentage of the pot.
TARGET_PERCENT = 0.5


def solved_flops(
    strategy: Policy,
    boards: Array,
    place: Place,
    target: float | None,
    workers: Workers,
    progress: OnProgress,
) -> Iterator[Figures]:
    """Each flop's figures once it is solved to `target` percent of the pot, or as for a book.

    A flop is cached as soon as it is solved, with all of its decisions, so a stopped run goes on
    and another history of the same first round costs nothing.
    """
    betting = strategy.game.betting
    entry = betting.entries(1)[place.entry]
    start, strategy = betting.locate(entry), strategy.table_through(0) or strategy
    if target is None and isinstance(strategy, Strategy) and strategy.game.rounds > 2:
        results = _as_for_a_book(strategy, boards, place.entry, workers, progress)
    else:
        results = _to_target(strategy, boards, entry, target or TARGET_PERCENT, workers, progress)
    for board, figures in zip(boards, results, strict=True):
        by_decision = [Figures(*row) for row in figures.tolist()]
        cards = board.tolist()
        reach = reach_of(strategy.game.deck(), cards, ranges_at(strategy, cards, start))
        for _, at, action in actions_before(betting, place):
            if at.round == 1 and reach:
                reach *= by_decision[at.decision][action]
        yield by_decision[place.decision]._replace(reach=reach)


def _as_for_a_book(
    strategy: Strategy, boards: Array, entry: int, workers: Workers, progress: OnProgress
) -> Iterator[Array]:
    """Each flop's [decision, figure] figures, by the jobs that build a book."""
    strategy.prepare_on(workers, progress)
    ranges = line_ranges(strategy, [], [entry])
    jobs = [FlopJob(board, ranges) for board in boards]
    results = Solving(FlopSolver(strategy, [entry]), workers).results(jobs)
    return map(partial(_book_figures, strategy, entry), jobs, results)


def _book_figures(strategy: Strategy, entry: int, job: FlopJob, solved: SolvedFlop) -> Array:
    game, rules = strategy.game, strategy.game.betting.rounds[1]
    played, ranges = solved.action_probs[0][:, solved.rows], job.ranges[:, 0]
    ranges = ranges * game.deck().live(job.board)
    reach = [reach_down(rules, seat, ranges[seat], played) for seat in (0, 1)]
    figures = np.full((len(rules.decisions), len(Figures._fields)), np.nan)
    for seat in (0, 1):
        theirs = reach[1 - seat]
        at_ends = payoffs(game, 1, job.board, seat, np.array(game.betting.stakes(1)[entry]), theirs)
        for end, unit in zip(rules.continuations, solved.onward[seat, 0].T, strict=True):
            at_ends[end] = unit[solved.rows] * theirs[end].sum()
        values = values_up(rules, seat, at_ends, played)
        for index in np.flatnonzero(rules.decides(seat)):
            at = rules.decisions[index]
            weights = reach[seat][at] * compatible_reach(game.deck(), theirs[at])
            equity = equities(game, 1, job.board.tolist(), theirs[at], strategy.suit_symmetric)
            sums = (
                *weights @ played[index],
                np.nansum(weights * equity),
                reach[seat][at] @ values[at],
            )
            figures[index, : len(sums)] = np.array(sums) / weights.sum()
    return figures


def _to_target(
    strategy: Policy,
    boards: Array,
    entry: str,
    target: float,
    workers: Workers,
    progress: OnProgress,
) -> Iterator[Array]:
    """The same, by solving each flop in full as a spot."""
    ranges = ranges_at(strategy, [], strategy.game.betting.locate(entry)).ranges
    play = strategy.digest or digest(repr(strategy.game), ranges)
    folder = f"solved-flops/{digest(_RESULT_VERSION, play, entry, repr(target))}"
    names = [f"{folder}/flop-{format_cards(board)}" for board in boards]
    solve = partial(_solved, workers.share(strategy), entry, target)

    def solve_all(to_do: Sequence[Array]) -> Iterator[dict[str, Array]]:
        if workers.cluster:
            return workers.spread(partial(solve, 1, silent), to_do)
        # All the threads share one flop, so that memory holds only one.
        return map(partial(solve, workers.threads, progress), to_do)

    return (arrays["figures"] for arrays, _ in cached_map(solve_all, list(boards), names))


def _solved(
    shared: Callable[[], Policy],
    entry: str,
    target: float,
    threads: int,
    progress: OnProgress,
    board: Array,
) -> dict[str, Array]:
    """The [decision, figure] figures of all of a flop's decisions."""
    strategy, shown = shared(), format_cards(board)
    solution = resolve(
        strategy, board=shown, history=entry, target=target, threads=threads, progress=progress
    )
    if solution.stopped_by == "interrupt":  # what it has so far must not be kept as solved
        raise KeyboardInterrupt
    decisions = strategy.game.betting.rounds[1].decisions
    solved = {decision: solution.decision(shown, entry + decision) for decision in decisions}
    gap = solution.exploitability_chips
    rows = [[*_means(strategy.game.deck(), solved, at), np.nan, gap] for at in decisions]
    return {"figures": np.array(rows)}


def _means(deck: Deck, solved: dict[str, dict[str, Any]], decision: str) -> list[float]:
    """The frequencies, the equity and the EV at one of a solution's decisions."""
    frequencies = solved[decision]["frequencies"]
    if not frequencies:
        return [np.nan] * 5

    def by_hand(at: str, figure: Callable[[dict[str, Any]], float | None]) -> Array:
        hands = solved[at]["hands"]
        return np.array([(figure(hands[n]) or 0) if n in hands else 0 for n in deck.hand_names])

    if decision:
        action = ACTION_NAMES[ACTIONS.index(decision[-1])]
        opponent = by_hand(decision[:-1], lambda hand: hand["weight"] * hand["strategy"][action])
    else:  # the opponent has not acted yet, and has the same range after a check
        opponent = by_hand("c", itemgetter("weight"))
    weights = by_hand(decision, itemgetter("weight")) * compatible_reach(deck, opponent)
    means = [by_hand(decision, itemgetter(key)) @ weights for key in ("equity", "ev_chips")]
    return [*(frequencies[name] for name in ACTION_NAMES), *(means / weights.sum())]
