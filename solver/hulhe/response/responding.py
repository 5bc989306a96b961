"""A best response as a strategy, for games that are small enough to store one."""

from functools import partial

import numpy as np

from hulhe.abstraction.buckets import Buckets, lossless_count
from hulhe.cards.symmetry import count_orbits, hand_orbits
from hulhe.engine.game_tree.deals import NO_CARDS, deal_from
from hulhe.engine.showdown import orbit_means, payoffs
from hulhe.game.betting import ACTIONS
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.round_walk import best_actions, reach_down, reach_onward, values_up
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers, default_threads
from hulhe.response.players import PlayerLike
from hulhe.runtime.arguments import as_progress
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.strategy.file import Contents
from hulhe.strategy.functions import tabulate
from hulhe.strategy.loading import load
from hulhe.strategy.quantising import scale
from hulhe.strategy.table import Strategy

_MOST_DECISIONS = 200_000_000


def best_response(
    strategy: PlayerLike,
    *,
    game: GameLike | None = None,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> Strategy:
    """The strategy that wins the most from another, in both seats and with no abstraction.

    What it wins, as a mean over the seats, is the other strategy's exploitability.

    Args:
        strategy: A strategy, its name or path, or a function such as `exploitability` takes.
        game: The game, for a fixed player or a function.
        threads: How many threads build buckets, or search. By default, one for each core.
        progress: Called with each `Progress` report.

    Returns:
        A strategy that never mixes its actions. It can be asked, saved and played like any other.

    Raises:
        HulheError: If the game is too large to store a response, as hold'em is.

    >>> best_response("always-call", game="kuhn").ask("As")["raise"]
    1.0
    """
    report = as_progress(progress)
    if callable(strategy):
        rules = load_game(getattr(strategy, "game", "holdem") if game is None else game)
        _require_small(rules, bool(getattr(strategy, "suit_symmetric", False)))
        with default_threads(threads):
            target = tabulate(strategy, rules)
    else:
        target = load(strategy, game)
        _require_small(target.game, target.buckets.symmetric)
    with Workers(threads) as workers:
        target.buckets.prepare(workers, report)
    responder = _Responder(target, report)
    for seat in (0, 1):
        responder.deal(seat, 0, NO_CARDS, np.ones((1, len(target.game.deck().hands))))
    notes = {"method": "best response", "responds_to": target.name}
    contents = Contents(responder.buckets, responder.tables, provenance=notes)
    return Strategy(f"response to {target.name}", contents)


def _require_small(game: Game, symmetric: bool) -> None:
    count = sum(
        lossless_count(game, r, symmetric) * game.betting.entry_count(r) * len(rules.decisions)
        for r, rules in enumerate(game.betting.rounds)
    )
    if count > _MOST_DECISIONS:
        raise HulheError(
            f"A best response in {game.name} has {count:,} decisions, too many to store. "
            "`hulhe counter STRATEGY --trust 1` solves for a response in buckets, "
            "`hulhe exploit --report` shows the true response's first round, and "
            "`hulhe ask --values --against STRATEGY` values any one decision."
        )


class _Responder:
    """Fills the tables of a response, board by board and for all of a round's entries at once."""

    def __init__(self, target: Strategy, progress: OnProgress) -> None:
        self._target, self._game, self._progress = target, target.game, progress
        game, self._symmetric = target.game, target.buckets.symmetric
        self.buckets = Buckets.lossless(game, self._symmetric)
        self.tables = [
            np.zeros((*table.shape[:2], count, len(ACTIONS)), np.uint8)
            for table, count in zip(target.contents.tables, self.buckets.counts, strict=True)
        ]
        self._stakes = [np.array(game.betting.stakes(r))[:, None] for r in range(game.rounds)]
        self._boards_done = 0
        self._boards = 2 * count_orbits(game.deck(self._symmetric), game.deals(game.rounds - 1))

    def deal(self, seat: int, round_: int, board: Array, reach: Array) -> Array:
        """[entry, hand] counterfactual values of entering a round, from the opponent's reach."""
        game, values = self._game, np.zeros_like(reach)
        for longer, weight in zip(*deal_from(game, round_, board, self._symmetric), strict=True):
            values += weight * self._play(seat, round_, longer, reach * game.deck().live(longer))
        deals = game.deals(round_ - 1) or (0,)
        return orbit_means(hand_orbits(game.deck(self._symmetric), board[None], deals)[0], values)

    def _play(self, seat: int, round_: int, board: Array, reach: Array) -> Array:
        game, rules = self._game, self._game.betting.rounds[round_]
        buckets = self._target.buckets.of(round_, board[None])[0]
        theirs = self._target.round_probs(round_, buckets=buckets).swapaxes(0, 1)
        reaches = reach_down(rules, 1 - seat, reach, theirs)
        at_ends = payoffs(game, round_, board, seat, self._stakes[round_], reaches)
        if round_ < game.rounds - 1:
            onward = self.deal(seat, round_ + 1, board, reach_onward(rules, reaches))
            by_end = onward.reshape(len(reach), -1, len(buckets)).swapaxes(0, 1)
            at_ends.update(zip(rules.continuations, by_end, strict=True))
        else:
            self._boards_done += 1
            self._progress(Progress("Storing the best response", self._boards_done / self._boards))
        live = game.deck().live(board)
        choose = partial(self._choose, round_, live, self.buckets.of(round_, board[None])[0, live])
        return values_up(rules, seat, at_ends, choose)[""]

    def _choose(self, round_: int, live: Array, rows: Array, decision: int, values: Array) -> Array:
        action_probs, table = best_actions(values), self.tables[round_]
        table[:, decision, rows] = action_probs[:, live] * scale(table)
        return action_probs
