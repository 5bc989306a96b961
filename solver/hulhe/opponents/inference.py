"""A player's strategy, inferred from hands in most of which their cards were never shown.

Counting only showdowns would make every player look strong, and never fold. So hidden cards are
filled in by expectation maximisation: each hand that the player could have held counts as far as
it explains their actions. Where hands are few, the estimate leans on a prior strategy, tilted by
what the player does in ever more similar places.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.stats import rankdata

from hulhe.abstraction.buckets import Buckets
from hulhe.cards.notation import parse_cards
from hulhe.engine.game_tree.deals import strength_on
from hulhe.game.betting import ACTIONS
from hulhe.game.dealing import replay
from hulhe.game.rng import shuffled_decks
from hulhe.game.rules import Game
from hulhe.game.tree import tree_of
from hulhe.opponents.evidence import Evidence, candidates_for
from hulhe.opponents.observed_hands import ObservedHand
from hulhe.parallel.workers import slices
from hulhe.runtime.arrays import Array
from hulhe.strategy.file import Contents
from hulhe.strategy.table import Strategy

_PASSES = 30
_HANDS_A_BATCH = 20_000
#: An action's tilt is its count over its expected count, with this many added to both.
_SHRINKAGE = 2.0
#: The percentiles of showdown strength at which one band of buckets gives way to the next.
_BANDS = (0.3, 0.45, 0.6, 0.75, 0.88)
_BOARDS_FOR_BANDS = 300
_FIRST_NOISE, _LEAST_NOISE = 0.3, 0.005


@dataclass(frozen=True)
class InferredModel:
    """`seen` is, by round, how often each [entry, decision, bucket] is thought to have come up."""

    strategy: Strategy
    seen: list[Array]


def infer(
    name: str, observed: Sequence[ObservedHand], prior: Strategy, seed: int = 0
) -> InferredModel:
    """The model is in the buckets of `prior`, which must have been prepared."""
    tables = [prior.round_probs(r) for r in range(prior.game.rounds)]
    starts = np.cumsum([0, *(table.size // len(ACTIONS) for table in tables)])
    evidence = list(_evidence(observed, prior.buckets, starts, np.random.default_rng(seed)))
    usual = np.concatenate([table.reshape(-1, len(ACTIONS)) for table in tables])
    even, contexts = _even_play(prior), _contexts(prior.buckets)
    counts = np.zeros(usual.shape)
    met = np.zeros(len(usual), bool)
    for some in evidence:
        met[some.played // len(ACTIONS)] = True
    local = np.array([np.unique(level[met], return_inverse=True)[1] for level in contexts])
    rounds = np.repeat(np.arange(len(tables)), np.diff(starts))
    noise, log_probs = np.full(len(tables), _FIRST_NOISE), np.zeros(usual.shape, np.float32)
    for _ in range(_PASSES if evidence else 0):
        noisy = noise[rounds[met], None] * even[met]
        start = noisy + (1 - noise[rounds[met], None]) * usual[met]
        log_probs[met] = np.log(_tilted(start, local, counts[met]).clip(1e-9))
        counts.fill(0)
        for some in evidence:
            counts += some.counts(log_probs.ravel()).reshape(usual.shape)
        blamed = (counts[met] * noisy / start.clip(1e-30)).sum(axis=1)
        totals = [np.bincount(rounds[met], n, len(noise)) for n in (blamed, counts[met].sum(1))]
        noise = (totals[0] / (totals[1] + _SHRINKAGE)).clip(_LEAST_NOISE)
    action_probs = _tilted(usual + noise[rounds, None] * (even - usual), contexts, counts)

    def by_round(flat: Array) -> list[Array]:
        parts = zip(np.split(flat.astype(np.float32), starts[1:-1]), tables, strict=True)
        return [part.reshape(table.shape) for part, table in parts]

    model = Strategy(
        name, Contents(prior.buckets, by_round(action_probs), "", {"method": "inferred"})
    )
    return InferredModel(model, [table.sum(axis=-1) for table in by_round(counts)])


def _tilted(action_probs: Array, contexts: Array, counts: Array) -> Array:
    """[cell, action] probabilities, scaled towards each [level, cell] context's counts in turn."""
    visits = counts.sum(axis=1)
    for context in contexts:
        tilts = [
            (np.bincount(context, seen) + _SHRINKAGE)
            / (np.bincount(context, visits * probs) + _SHRINKAGE)
            for seen, probs in zip(counts.T, action_probs.T, strict=True)
        ]
        action_probs = action_probs * np.column_stack(tilts)[context]
        action_probs /= action_probs.sum(axis=1, keepdims=True)
    return action_probs


def _even_play(prior: Strategy) -> Array:
    """[cell, action] equal probabilities for the legal actions."""
    by_round = []
    for rules, table in zip(prior.game.betting.rounds, prior.contents.tables, strict=True):
        legal = np.array([[a in rules.actions(at) for a in ACTIONS] for at in rules.decisions])
        even = np.broadcast_to((legal / legal.sum(axis=1, keepdims=True))[:, None], table.shape)
        by_round.append(even.reshape(-1, len(ACTIONS)))
    return np.concatenate(by_round)


def _contexts(buckets: Buckets) -> Array:
    """[level, cell] numbers that are equal where cells are alike, from broadly to exactly so."""
    betting, by_round, bands = buckets.game.betting, [], _bands(buckets)
    for r, rules in enumerate(betting.rounds):
        shape = (betting.entry_count(r), len(rules.decisions), buckets.counts[r])
        entry, decision, bucket = np.indices(shape).reshape(3, -1)
        last = entry % len(betting.rounds[r - 1].continuations)
        band = bands[r][bucket]
        owes = np.array(["f" in rules.actions(at) for at in rules.decisions])[decision]
        levels = [
            (owes,),
            (owes, band),
            (decision,),
            (decision, band),
            (decision, last),
            (owes, bucket),
            (decision, last, band),
            (decision, bucket),
            (decision, entry),
            (decision, entry, band),
            (decision, entry, bucket),
        ]
        sizes = [[int(part.max()) + 1 for part in level] for level in levels]
        by_round.append(np.array(list(map(np.ravel_multi_index, levels, sizes))))
    firsts = np.cumsum([0 * by_round[0][:, 0], *(ids.max(axis=1) + 1 for ids in by_round)], axis=0)
    return np.hstack([ids + first[:, None] for ids, first in zip(by_round, firsts, strict=False)])


def _bands(buckets: Buckets) -> list[Array]:
    """By round, each bucket's band of strength."""
    game = buckets.game
    boards = shuffled_decks(game, 0, np.arange(_BOARDS_FOR_BANDS))[:, : sum(game.board_cards)]
    strength = strength_on(game, game.rounds - 1, boards)
    live = strength >= 0
    ranks = rankdata(strength[live].reshape(len(boards), -1), axis=1)
    percentile, bands = (ranks.ravel() - 0.5) / ranks.shape[1], []
    for r, count in enumerate(buckets.counts):
        held = buckets.of(r, boards[:, : game.board_size(r)])[live]
        mean = np.bincount(held, percentile, count) / np.bincount(held, minlength=count).clip(1)
        bands.append(np.digitize(mean, _BANDS))
    return bands


@lru_cache(maxsize=2**15)
def _moves(game: Game, seat: int, history: str) -> list[tuple[int, int, int]]:
    """The round, row and action of each of a seat's decisions."""
    tree, letters = tree_of(game), history.replace("/", "")
    return [
        (state.round, tree.nodes[tree.number[state.history]]["row"], ACTIONS.index(letter))
        for state, letter in zip(replay(game, history), letters, strict=False)
        if state.seat == seat
    ]


def _evidence(
    observed: Sequence[ObservedHand], buckets: Buckets, starts: Array, rng: np.random.Generator
) -> Iterator[Evidence]:
    acted = [hand for hand in observed if _moves(buckets.game, hand.seat, hand.history)]
    for shown in (True, False):
        alike = [hand for hand in acted if bool(hand.hand) == shown]
        for part in slices(len(alike), _HANDS_A_BATCH):
            yield _weigh(alike[part], buckets, starts, rng)


def _weigh(
    hands: list[ObservedHand], buckets: Buckets, starts: Array, rng: np.random.Generator
) -> Evidence:
    """A cell is a round, entry, decision and bucket."""
    game, deck = buckets.game, buckets.game.deck()
    dealt = [parse_cards(hand.board) for hand in hands]
    # Cards that never came are made up. No decision reads the buckets of those rounds.
    size, spare = sum(game.board_cards), deck.cards[: sum(game.board_cards)].tolist()
    boards = [[*cards, *(card for card in spare if card not in cards)][:size] for cards in dealt]
    shown = [parse_cards(hand.hand) for hand in hands]
    seen = [parse_cards(hand.board + hand.opponent_hand) for hand in hands]
    candidates, barred = candidates_for(shown, seen, deck, rng)
    held = np.array(buckets.along(np.array(boards, np.int64), candidates))
    moves = [_moves(game, hand.seat, hand.history) for hand in hands]
    lengths = np.array([len(own) for own in moves])
    r, row, action = np.array([move for own in moves for move in own], np.int64).T
    first = starts[r] + row * np.array(buckets.counts)[r]
    cells = first[:, None] + held[r, np.repeat(np.arange(len(hands)), lengths)]
    played = (len(ACTIONS) * cells + action[:, None]).astype(np.int32)
    return Evidence(played, lengths.cumsum() - lengths, barred)
