"""Scoring matches that were recorded as ACPC logs."""

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from math import inf
from pathlib import Path

import numpy as np

from hulhe.arena.played import Played
from hulhe.arena.results import ESTIMATORS, MOST_KEPT_HANDS, HandResults, Match, RunningTotals
from hulhe.arena.variance import VarianceReducer, reducers
from hulhe.cards.ranking import dealt_strengths
from hulhe.game.catalog import GameLike
from hulhe.game.rng import key_of
from hulhe.game.rules import Game
from hulhe.histories.acpc import LoggedHand, game_of_log, read_log, shown_name
from hulhe.histories.record import composed
from hulhe.parallel.workers import Workers
from hulhe.players.entrant import Entrant, Player, PlayerLike, find_player, game_of
from hulhe.runtime.arguments import as_flag, as_paths, as_progress, as_text, wrong_type
from hulhe.runtime.errors import HulheError, one_of, unknown, whole_number
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.storage.files import PathLike

_SAMPLES_A_JOB = 1000
#: Logs give six decimals.
_TOLERANCE = 1e-5


def score(
    *logs: PathLike,
    game: GameLike | None = None,
    estimator: str | None = None,
    known: Mapping[str, PlayerLike] | None = None,
    keep_hands: bool = False,
    seed: int = 0,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> Match:
    """Score one log, or several that are the sides of one duplicate match.

    Args:
        *logs: Logs in the ACPC dealer's format, plain or gzipped. A list of them will do.
        game: The game. The default is the one that the log states, as hulhe's logs do, or else
            that of a `known` strategy, or else hold'em.
        estimator: "raw", "duplicate", "divat" or "aivat". The default suits what is given.
        known: For AIVAT, the strategy of one player or both, by their names in the log.
        keep_hands: Whether to keep the results for `by_hand` even past a million hands.
        seed: Picks the samples that DIVAT and AIVAT draw.
        threads: How many threads build their tables. The default is all cores.
        progress: A function that is called with each `Progress`, or True to log them.

    Returns:
        Each player's winnings in mbb/g with a 95% interval.

    Raises:
        HulheError: If a log cannot be read, or one of its hands does not fit the game.
    """
    seed, paths, progress = (
        whole_number("seed", seed, 0),
        as_paths("log", logs),
        as_progress(progress),
    )
    most_kept = inf if as_flag("keep_hands", keep_hands) else MOST_KEPT_HANDS
    if known is not None and not isinstance(known, Mapping):
        raise wrong_type("known", known, "a dict of strategies by their players' names")
    if game is None and paths:
        game = game_of_log(paths[0])
    sources = {
        composed(as_text("A name in known", name)): find_player(bot)
        for name, bot in (known or {}).items()
    }
    usual = "aivat" if sources else "duplicate" if len(paths) > 1 else "raw"
    estimator = one_of("estimator", usual if estimator is None else estimator, ESTIMATORS)
    if bool(sources) != (estimator == "aivat"):
        raise HulheError("AIVAT, and no other estimator, needs a player's strategy to be known.")
    start = time.perf_counter()
    hands = _side_by_side(paths, game_of(list(sources.values()), game))
    if (first := next(hands, None)) is None:
        raise HulheError(f"There are no hands in {', '.join(map(str, paths)) or 'no log'}.")
    rules, names, hands = first[1].betting_state.game, first[1].names, chain([first], hands)
    totals, size = RunningTotals([shown_name(name) for name in names]), rules.seats * len(paths)
    kept: list[HandResults] = []
    with Workers(threads) as workers:
        reducer = None
        if estimator in ("divat", "aivat"):
            reducer = _reducer(rules, names, sources, workers, progress)
        while batch := list(islice(hands, size * _SAMPLES_A_JOB)):
            played = as_played(rules, names, batch)
            if estimator == "duplicate" and len(paths) == 1:
                for i in range(len(batch)):
                    _require_same_deal(batch[i - i % size], batch[i])
            estimates = chips = played.by_player(played.winnings)
            if reducer:
                estimates = reducer.removed(played, key_of(seed, totals.hands))
            if totals.hands < most_kept:
                where = tuple(range(len(names))), 0, totals.hands
                kept.append(HandResults(*where, played.seats, estimates, chips))
            totals.add(totals.hands, estimates, chips, size)
            progress(Progress("Scoring", None, f"{totals.hands:,} hands"))
    seconds = time.perf_counter() - start
    return totals.result(rules, estimator, seconds, kept if totals.hands <= most_kept else None)


def _reducer(
    game: Game, names: list[str], sources: dict[str, Player], workers: Workers, progress: OnProgress
) -> VarianceReducer:
    known_policies = {}
    for name, source in sources.items():
        if name not in names:
            raise unknown("player", name, map(shown_name, names))
        entrant = Entrant(source, game)
        entrant.prepare(workers, progress)
        known_policies[name] = entrant.known_policy()
        if known_policies[name] is None:
            raise HulheError(f"{entrant.name} learns or has no ask_board, so it cannot be known.")
    return reducers(
        game, [(names, [known_policies.get(name) for name in names])], workers, progress
    )[0]


def _side_by_side(paths: list[Path], game: Game) -> Iterator[tuple[Path, LoggedHand]]:
    """The first hand of each log, then the second of each."""
    for hands in zip_longest(*(read_log(path, game) for path in paths)):
        for path, hand in zip(paths, hands, strict=True):
            if hand is None:
                raise HulheError(f"{path} has fewer hands than the other sides of its match.")
            if path is not paths[0]:
                _require_same_deal((paths[0], hands[0]), (path, hand))
            yield path, hand


def _require_same_deal(first: tuple[Path, LoggedHand], second: tuple[Path, LoggedHand]) -> None:
    same_cards = [*map(set, first[1].hands)] == [*map(set, second[1].hands)]
    if first is not second and (not same_cards or first[1].names == second[1].names):
        raise HulheError(
            f"{second[0]}, line {second[1].line}, is not the deal of {first[0]}, line "
            f"{first[1].line}, with the players moved round. Score each log alone, by raw or divat."
        )


def as_played(game: Game, names: list[str], batch: Sequence[tuple[Path, LoggedHand]]) -> Played:
    """Each hand is settled again by our dealer, which must agree with the log."""
    deck, size, boards = game.deck().card_set, game.board_sizes[-1], []
    for path, hand in batch:
        if sorted(hand.names) != sorted(names):
            expected = ", ".join(map(shown_name, names))
            raise HulheError(f"{path}, line {hand.line}: the players are not {expected}.")
        spare = deck.difference(hand.board, *hand.hands) if len(hand.board) < size else ()
        boards.append([*hand.board, *islice(spare, size - len(hand.board))])
    played = Played(
        np.array([hand.hands for _, hand in batch]),
        np.array(boards, np.int64),
        np.array([[hand.names.index(name) for name in names] for _, hand in batch]),
        np.array([hand.betting_state.history for _, hand in batch], object),
        np.empty((len(batch), game.seats)),
    )
    shown = dealt_strengths(played.boards, played.holes, game.three_card).tolist()
    played.winnings[:] = [
        hand.betting_state.winnings(row) for (_, hand), row in zip(batch, shown, strict=True)
    ]
    gaps = np.abs(
        played.winnings - (logged := np.array([h.winnings for _, h in batch], float))
    ).max(axis=1)
    for i in np.flatnonzero(~(gaps <= _TOLERANCE))[:1]:
        raise HulheError(
            f"{batch[i][0]}, line {batch[i][1].line}: the hand pays {logged[i].tolist()}, but in "
            f"{game.name} it would pay {played.winnings[i].tolist()}. Give the log's own game."
        )
    return played
