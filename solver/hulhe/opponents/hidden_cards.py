"""Hand strengths for the decisions whose cards a history never shows.

Cards that reach a showdown are stronger than the rest, so a network that learnt from them alone
would overrate every hand. All cards were equally likely to be dealt, and the ones that are missing
from showdowns must be those that left earlier. Expectation maximisation finds how often each band
of strength takes each action, and each hidden hand is then drawn from those that explain its play.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hulhe.cards.notation import parse_cards
from hulhe.cards.ranking import strengths
from hulhe.game.catalog import GAMES
from hulhe.histories.record import Hand
from hulhe.opponents.board_strength import DECK, board_strength, sampled_shares
from hulhe.opponents.evidence import Evidence, candidates_for
from hulhe.opponents.examples import Examples
from hulhe.opponents.features import columns
from hulhe.parallel.workers import slices
from hulhe.runtime.arrays import Array

#: The hand strengths at which one band gives way to the next.
_BANDS = (0.15, 0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 0.95)
#: Play is taken to be alike by round, bets to call, the player's last action, and band.
_CELLS = (4, 3, 5, len(_BANDS) + 1)
#: Added to the count of each action in each cell.
_SMOOTHING = 0.1
_PASSES = 30
_HANDS_A_BATCH = 4_000
_BOARD_SIZES = GAMES["holdem"].board_sizes


class _Batch(NamedTuple):
    decisions: Array  #: their places among the examples
    evidence: Evidence
    strengths: Array  #: [decision, candidate]


def with_hidden_strengths(hands: list[Hand], examples: Examples, seed: int) -> Examples:
    """The examples, with a strength for every decision on a known board."""
    rounds, seats = examples.rows[:, columns(("round", "seat"))].astype(int).T
    is_missing = np.isnan(examples.strengths) & (rounds > 0)
    if not is_missing.any():
        return examples
    rng, order = np.random.default_rng(seed), np.lexsort((seats, examples.hands))
    changes = np.diff(examples.hands[order]) != 0
    trails = np.split(order, 1 + np.flatnonzero(changes | (np.diff(seats[order]) != 0)))
    by_is_shown: dict[bool, list[Array]] = {False: [], True: []}
    for trail in trails:
        hand = hands[int(examples.hands[trail[0]])]
        if len(hand.board) >= 2 * _BOARD_SIZES[rounds[trail[-1]]]:
            by_is_shown[bool(hand.hands[seats[trail[0]]])].append(trail)
    batches = [
        _weigh(hands, examples, alike[part], rng)
        for alike in by_is_shown.values()
        for part in slices(len(alike), _HANDS_A_BATCH)
    ]
    log_probs, drawn = _fit([batch.evidence for batch in batches]), np.full(len(rounds), np.nan)
    for decisions, evidence, by_candidate in batches:
        bounds = evidence.weights(log_probs).cumsum(axis=1)
        picks = (bounds < rng.random((len(bounds), 1)) * bounds[:, -1:]).sum(axis=1)
        drawn[decisions] = by_candidate[np.arange(len(decisions)), evidence.by_decision(picks)]
    return replace(examples, strengths=np.where(is_missing, drawn, examples.strengths))


def _fit(evidence: list[Evidence]) -> Array:
    """The log probability of each cell's actions."""
    log_probs = np.zeros(3 * np.prod(_CELLS), np.float32)
    smoothing = np.full(len(log_probs), _SMOOTHING)
    for _ in range(_PASSES):
        counts = sum((some.counts(log_probs) for some in evidence), smoothing).reshape(-1, 3)
        log_probs[:] = np.log(counts / counts.sum(axis=1, keepdims=True)).ravel()
    return log_probs


def _weigh(
    hands: list[Hand], examples: Examples, trails: list[Array], rng: np.random.Generator
) -> _Batch:
    """Each of `trails` is one player's decisions in one hand."""
    decisions, lengths = np.concatenate(trails), np.array([len(trail) for trail in trails])
    names = ("round", "seat", "one_bet", "more_bets", "latest")
    rounds, seats, one, more, latest = examples.rows[decisions][:, columns(names)].astype(int).T
    starts, trail_of = lengths.cumsum() - lengths, np.repeat(np.arange(len(trails)), lengths)
    numbers = examples.hands[decisions].astype(int)
    own = [hands[number] for number in numbers[starts]]
    held = [parse_cards(hand.hands[seat]) for hand, seat in zip(own, seats[starts], strict=True)]
    seen = [parse_cards(hand.board + "".join(hand.hands)) for hand in own]
    candidates, barred = candidates_for(held, seen, DECK, rng)
    shares = board_strength("").strength[candidates[trail_of]].astype(np.float32)
    for r in np.unique(rounds[rounds > 0]):
        (at,) = np.nonzero(rounds == r)
        dealt, board_of = np.unique(numbers[at], return_inverse=True)
        boards = np.array([parse_cards(hands[number].board)[: _BOARD_SIZES[r]] for number in dealt])
        by_board = sampled_shares(strengths(DECK, boards))
        shares[at] = by_board[board_of[:, None], candidates[trail_of[at]]]
    contexts = (rounds[:, None], (one + 2 * more)[:, None], latest[:, None])
    cells = np.ravel_multi_index((*contexts, np.digitize(shares, _BANDS)), _CELLS)
    played = (3 * cells + examples.choices[decisions, None]).astype(np.int32)
    return _Batch(decisions, Evidence(played, starts, barred), shares)
