from itertools import combinations

import numpy as np
import pytest

from hulhe.cards.notation import parse_cards
from hulhe.engine.showdown import orbit_means
from hulhe.engine.spot.boards import SpotBoards
from hulhe.engine.spot.classes import classes_of
from hulhe.engine.spot.filling import split_rows
from hulhe.engine.spot.tables import BY_HAND, BY_RANK
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.catalog import load_game
from hulhe.parallel.workers import Workers
from hulhe.spots.learner import Learner
from tests.helpers import make_game

SIX_RANKS = make_game(6, 4, 2, (0, 4, 1), (1, 1, 3))
ONE_CARD = make_game(4, 4, 1, (0, 1, 2), (1, 1, 2))


def boards_from(game, board):
    """With no suit symmetry, so that every real board is walked."""
    every_hand, cards = np.ones(len(game.deck().hands), bool), np.array(parse_cards(board))
    return SpotBoards(game, game.rounds - 2, cards, every_hand, np.zeros(1, int))


@pytest.mark.parametrize(
    ("board", "flush_suits"), [("2c7dJsQh", ""), ("2c7dJsQc", "c"), ("2c7dJdQc", "cd")]
)
def test_a_class_is_the_hands_that_differ_only_in_suits_that_make_no_flush(board, flush_suits):
    boards = boards_from(load_game("holdem"), board)
    names = np.array(boards.deck.hand_names)[boards.hands]
    plain = [
        frozenset(card if card[1] in flush_suits else card[0] for card in (name[:2], name[2:]))
        for name in names
    ]
    found = classes_of(boards, len(names)).of_hand[0].tolist()
    assert len(set(zip(found, plain, strict=True))) == len(set(found)) == len(set(plain))


def as_floats(table):
    return (table.astype(np.uint32) << 16).view(np.float32)


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    ("game", "board"), [(SIX_RANKS, "9cJdJsAc"), (SIX_RANKS, "9cTcJcQh"), (ONE_CARD, "Ks")]
)
def test_learning_by_class_is_exact_for_ranges_that_are_even_within_classes(game, board, seat):
    boards, workers = boards_from(game, board), Workers(1)
    class_of = classes_of(boards, len(boards.hands)).of_hand
    reach = np.random.default_rng(0).random(class_of.max() + 1)[class_of]

    def random_tree():
        tree, rng = SpotTree(boards, np.array([3.0])), np.random.default_rng(1)
        tree.rounds[1].kinds[:], tree.rounds[1].by_class = BY_RANK, True
        tree.allocate()
        for regret in tree.rounds[1].pools[BY_RANK].regret:
            regret[:] = (0.1 + rng.random(regret.shape, np.float32)).view(np.uint32) >> 16
        return tree

    by_class, by_hand = random_tree(), random_tree()
    split_rows(by_hand.rounds[1], np.arange(by_hand.rounds[1].chance_node_count), workers)
    params = Learner(by_class, False).params(1)._replace(discounts=np.ones((1, 2)))
    values = [tree.learn(seat, reach, params, workers) for tree in (by_class, by_hand)]
    assert values[0] == pytest.approx(orbit_means(class_of[0], values[1]), abs=2e-3)

    # With no warm start the first visit drops the old regrets, which leaves just the new ones.
    tables, shared = by_hand.rounds[1], by_class.rounds[1].shared
    sequences = tables.seats[seat].treeplex.sequence_count

    def rows_at(table, first_group, count):
        groups = table.reshape(-1, sequences, table.shape[-1])[first_group:]
        return np.concatenate(groups[:count], axis=1).T[:count]

    own, pool = tables.pools[BY_HAND], by_class.rounds[1].pools[BY_RANK]
    for merged, count in enumerate(shared.counts):
        real, summed = np.flatnonzero(shared.merged_of == merged), np.zeros((count, sequences))
        for b in real:
            each = rows_at(own.regret[seat], own.first_group[b * tables.entries], len(boards.hands))
            np.add.at(summed, shared.rank_of[merged], each / len(real))
        first = pool.first_group[merged * tables.entries]
        found = rows_at(as_floats(pool.regret[seat]), first, count)
        assert found == pytest.approx(summed, rel=0.01, abs=0.02)
    ranks = zip(shared.rank_of[0], boards.strength[0], strict=True)
    distinct = {(rank, strength) for rank, strength in ranks if strength >= 0}
    assert game is ONE_CARD or any(a[1] == b[1] for a, b in combinations(distinct, 2))
