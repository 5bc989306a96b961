"""Turning any player of a small game into a table."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hulhe.abstraction.buckets import Buckets, lossless_count
from hulhe.cards.notation import format_cards
from hulhe.cards.symmetry import boards_of, canonical_keys
from hulhe.game.betting import ACTIONS
from hulhe.game.bot import Bot, View, reply_of, view_of
from hulhe.game.dealing import replay
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.strategy.file import Contents
from hulhe.strategy.functions import SECONDS_A_CALL
from hulhe.strategy.policy import Policy, board_counts, require_time, rough_time
from hulhe.strategy.table import Strategy

#: The most decisions that a table without buckets may have.
MOST_DECISIONS = 200_000_000

#: A bot's replies are dealt out to this many tables, whose spread gives the error.
_BATCHES = 10
#: A bot is asked about this many times in all, within these bounds for each decision of a batch.
_USUAL_CALLS, _FEWEST_A_BATCH, _MOST_A_BATCH = 1_000_000, 10, 1000
_MOST_SAMPLED_DECISIONS = 200_000


def decision_count(game: Game, symmetric: bool) -> int:
    """The information sets of both seats. With `symmetric`, suits' names do not count."""
    return sum(
        lossless_count(game, r, symmetric) * game.betting.entry_count(r) * len(rules.decisions)
        for r, rules in enumerate(game.betting.rounds)
    )


def as_table(policy: Policy, instead: str = "") -> Strategy:
    """A strategy that plays as a policy does. `instead` is the remedy if the game is too large."""
    if isinstance(policy, Strategy):
        return policy
    game, symmetric = policy.game, policy.suit_symmetric
    entries = (
        boards * game.betting.entry_count(r) for r, boards in enumerate(board_counts(policy))
    )
    seconds = sum(policy.seconds(r, count) for r, count in enumerate(entries))
    if (count := decision_count(game, symmetric)) > MOST_DECISIONS:
        raise HulheError(
            f"{policy.name} has no table, and {game.name} has {count:,} decisions, too many to "
            f"tabulate: asking about them would take {rough_time(seconds)}. {instead}".rstrip()
        )
    require_time(policy, seconds, "A table", instead)
    buckets = Buckets.lossless(game, symmetric)
    tables = _empty_tables(buckets)
    for r, board, hands, rows in _boards(buckets):
        answers, groups = policy.board_table(r, board)
        tables[r][:, :, rows] = answers[:, :, groups[hands]]
    return Strategy(policy.name, Contents(buckets, tables, provenance={"method": "tabulated"}))


class SampledStrategy(Strategy):
    """How often a bot took each action. It is the mean of some independent `batches`."""

    def __init__(self, batches: list[Strategy], samples: int) -> None:
        first, self.batches, self.samples = batches[0], batches, samples
        by_round = zip(*(batch.contents.tables for batch in batches), strict=True)
        tables = [np.mean(tables, axis=0, dtype=float).astype(np.float32) for tables in by_round]
        notes = {"method": "sampled", "samples": samples}
        super().__init__(first.name, replace(first.contents, tables=tables, provenance=notes))


def stated_table(bot: Bot, name: str, game: Game) -> Strategy | None:
    """The probabilities that a bot's `act` returns; None unless it always returns the same ones."""
    _require_small(name, game)
    buckets = Buckets.lossless(game, symmetric=False)
    tables = _empty_tables(buckets)
    for r, at, view in _views(buckets):
        replies = {reply_of(bot, name, view._replace(number=n)) for n in range(_BATCHES)}
        if len(replies) > 1 or isinstance(reply := replies.pop(), str):
            return None
        tables[r][at] = _probs(reply)
    return Strategy(name, Contents(buckets, tables, provenance={"method": "tabulated"}))


def sampled_table(bot: Bot, name: str, game: Game, progress: OnProgress) -> SampledStrategy:
    """Put every decision to a bot many times, and count what it does."""
    count, buckets = _require_small(name, game), Buckets.lossless(game, symmetric=False)
    each = min(max(_USUAL_CALLS // (count * _BATCHES), _FEWEST_A_BATCH), _MOST_A_BATCH)
    batches = [_empty_tables(buckets) for _ in range(_BATCHES)]
    for done, (r, at, view) in enumerate(_views(buckets)):
        progress(Progress(f"Sampling {name}", done / count))
        for b, tables in enumerate(batches):
            numbers = range(b * each, (b + 1) * each)
            seen = Counter(reply_of(bot, name, view._replace(number=n)) for n in numbers)
            tables[r][at] = np.average([*map(_probs, seen)], axis=0, weights=[*seen.values()])
    strategies = [Strategy(name, Contents(buckets, tables)) for tables in batches]
    return SampledStrategy(strategies, each * _BATCHES)


def _require_small(name: str, game: Game) -> int:
    """The number of decisions, if a bot can be asked about each many times."""
    if (count := decision_count(game, symmetric=False)) > _MOST_SAMPLED_DECISIONS:
        seconds = count * _BATCHES * _FEWEST_A_BATCH * SECONDS_A_CALL
        raise HulheError(
            f"{name} has no ask_board or ask, and sampling its act at the {count:,} decisions of "
            f"{game.name} would take {rough_time(seconds)}. Play it with `hulhe match`, whose "
            "--log records hands that `hulhe review` and `hulhe counter` can read."
        )
    return count


def _probs(reply: str | tuple[float, ...]) -> Array:
    if isinstance(reply, str):
        return np.asarray(np.eye(len(ACTIONS))[ACTIONS.index(reply[0])])
    return np.asarray(np.divide(reply, sum(reply)))


def _empty_tables(buckets: Buckets) -> list[Array]:
    betting = buckets.game.betting
    return [
        np.empty((betting.entry_count(r), len(rules.decisions), count, len(ACTIONS)), np.float32)
        for r, (rules, count) in enumerate(zip(betting.rounds, buckets.counts, strict=True))
    ]


def _boards(buckets: Buckets) -> Iterator[tuple[int, Array, Array, Array]]:
    """Each round and board, with the hands that it leaves possible and their lossless buckets."""
    game, deck = buckets.game, buckets.game.deck(buckets.symmetric)
    for r in range(game.rounds):
        for board in boards_of(canonical_keys(deck, game.deals(r)), game.board_size(r)):
            hands = np.flatnonzero(deck.live(board))
            yield r, board, hands, buckets.of(r, board[None])[0, hands]


def _views(buckets: Buckets) -> Iterator[tuple[int, tuple[int, int, int], View]]:
    """Each decision's round, its [entry, decision, bucket] index, and what a bot sees there."""
    game, names = buckets.game, buckets.game.deck().hand_names
    for r, board, hands, rows in _boards(buckets):
        for number, history in enumerate(game.betting.histories(r)):
            state = replay(game, history)[-1]
            entry, decision = divmod(number, len(game.betting.rounds[r].decisions))
            for hand, row in zip(hands.tolist(), rows.tolist(), strict=True):
                view = view_of(state, 0, state.seat, names[hand], format_cards(board))
                yield r, (entry, decision, row), view
