"""What the later rounds are worth before any board card, estimated from sampled boards.

An exact answer would walk the whole game. Most of a hand's value on one board follows from how
strong it ends up, so that part is taken out by regression on powers of its final strength, whose
means over all boards are known exactly (control variates).
"""

from math import comb

import numpy as np
from scipy.sparse import csr_array

from hulhe.abstraction.buckets import cards_signature
from hulhe.abstraction.showdown import showdown_shares
from hulhe.cards.symmetry import hand_orbits
from hulhe.engine.game_tree.blocks import blocks_of
from hulhe.engine.game_tree.deals import NO_CARDS, Deals, sampled_deals
from hulhe.engine.game_tree.walker import Tables
from hulhe.engine.showdown import compatible_reach, complete_boards, orbit_means
from hulhe.game.rng import shuffled_decks
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers, slices
from hulhe.response.flop_jobs import is_quick
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.storage.cache import digest, load_cached, store_cached
from hulhe.strategy.ranges import ranges_at
from hulhe.strategy.table import Strategy
from hulhe.values.lookahead import PLAYER, Lookahead, entry_values, walker_from

BOARDS = 2400
#: The boards are dealt out to this many estimates, whose spread gives the error.
BATCHES = 30

#: Part of the cache keys: raise it whenever a result would come out differently.
_VERSION = "1"
_BOARDS_A_JOB = 50
_BINS = 256
#: [bin, k] powers of a hand's share of the pot against a random hand.
_POWERS = ((np.arange(_BINS)[:, None] + 0.5) / _BINS) ** np.array([0, 1, 2, 3, 5, 8, 16, 40])


def needs_sampling(game: Game, symmetric: bool) -> bool:
    """Whether a game's first round has too many boards below it to walk them all."""
    return not game.board_cards[0] and not is_quick(game, symmetric)


def sampled_values(
    player: Strategy,
    opponent: Strategy,
    workers: Workers,
    progress: OnProgress,
    boards: int | None = None,
) -> Array:
    """[seat, entry, batch, hand] net chips of entering the second round. They are cached."""
    boards = boards or BOARDS
    name = f"values/{digest(_VERSION, str(boards), player.digest, opponent.digest)}"
    if cached := load_cached(name):
        return cached["values"]
    for strategy in (player, opponent):
        strategy.buckets.prepare(workers, progress)
    values = _estimate(player, opponent, boards, workers, progress)
    store_cached(name, {"values": values})
    return values


def _estimate(
    player: Strategy, opponent: Strategy, count: int, workers: Workers, progress: OnProgress
) -> Array:
    game, lookahead = player.game, Lookahead(player, opponent)
    deck, blocks, size = game.deck(), blocks_of(game.betting), sum(game.board_cards)
    places = [game.betting.locate(entry) for entry in game.betting.entries(1)]
    reach = np.stack([ranges_at(opponent, [], at).ranges[::-1] for at in places], axis=1)
    orbits = hand_orbits(game.deck(lookahead.symmetric), NO_CARDS[None], (0,))[0]
    class_of = np.unique(orbits, return_inverse=True)[1]
    averaging = csr_array((1 / np.bincount(class_of)[class_of], (class_of, np.arange(len(orbits)))))
    orders, parts = shuffled_decks(game, 0, np.arange(count)), slices(count, _BOARDS_A_JOB)
    plans = [lookahead.plans(blocks, 1, 0)]
    plans.append(plans[0] if player is opponent else lookahead.plans(blocks, 1, 1))

    def walk(part: slice) -> tuple[Array, Array]:
        """[class, board, seat, entry] counterfactual values, and [class, board, k] controls."""
        levels = sampled_deals(game, orders[part], (1,) * game.rounds)
        deals = Deals(game, blocks, levels, lookahead.buckets)
        values = np.empty((len(orbits), part.stop - part.start, 2, len(places)))
        for seat in (0, 1):
            walker, tables = walker_from(game, blocks, 1, seat, reach[seat]), Tables(plans[seat])
            for b in range(values.shape[1]):
                walker.values(1)[PLAYER] = 0
                walker.run(deals.steps(1, range(b, b + 1)), deals.layouts, tables)
                values[:, b, seat] = entry_values(walker, 1).T
        boards = levels[-1].boards
        controls = _POWERS[_strength_bins(game, boards).T] * deck.live(boards).T[..., None]
        by_class = (averaging @ each.reshape(len(orbits), -1) for each in (values, controls))
        return tuple(each.reshape(len(each), len(boards), -1) for each in by_class)  # type: ignore[return-value]

    walked = []
    for result in workers.map(walk, parts):
        walked.append(result)
        progress(Progress("Sampling first-round values", len(walked) / len(parts)))
    values, controls = (np.concatenate(each, axis=1) for each in zip(*walked, strict=True))
    controls -= (averaging @ _mean_controls(game, workers, progress))[:, None]
    centred = controls - controls.mean(axis=1, keepdims=True)
    values -= controls @ (np.linalg.pinv(centred, rtol=1e-7) @ values)
    batches = values.reshape(len(values), BATCHES, -1, 2, len(places)).mean(axis=2)
    cards = len(deck.cards)
    unblocked = comb(cards - 2 * game.hole_cards, size) / comb(cards, size)
    faced = unblocked * compatible_reach(deck, reach).clip(1e-30)
    return np.asarray(batches[class_of].transpose(2, 3, 1, 0) / faced[:, :, None])


def _strength_bins(game: Game, boards: Array) -> Array:
    """[board, hand] bins of the share of the pot against a random hand."""
    return showdown_shares(game, boards)[1][..., 0] // (2**16 // _BINS)


def _mean_controls(game: Game, workers: Workers, progress: OnProgress) -> Array:
    """[hand, k] means over all complete boards, with 0 on those that block the hand."""
    name = f"values/{digest(_VERSION, cards_signature(game))}"
    if cached := load_cached(name):
        return cached["means"]
    deck = game.deck()
    boards, sizes = complete_boards(game, 0, [], symmetric=True)

    def count(part: slice) -> Array:
        cells = _strength_bins(game, boards[part]) + _BINS * np.arange(len(deck.hands))
        weights = deck.live(boards[part]) * sizes[part, None]
        return np.bincount(cells.ravel(), weights.ravel(), _BINS * len(deck.hands))

    counts, parts = np.zeros(_BINS * len(deck.hands)), slices(len(boards), 1024)
    for done, counted in enumerate(workers.map(count, parts), 1):
        counts += counted
        progress(Progress("Ranking every board", done / len(parts)))
    orbits = hand_orbits(deck, NO_CARDS[None], (0,))[0]
    means = orbit_means(orbits, (counts.reshape(-1, _BINS) @ _POWERS).T).T / sizes.sum()
    store_cached(name, {"means": means})
    return np.asarray(means)
