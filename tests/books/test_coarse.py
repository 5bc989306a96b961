"""The coarse tree's kernels, against recursion over every real board and pair of hands."""

from collections import Counter
from functools import cache
from itertools import combinations
from math import comb

import numpy as np
import pytest

import hulhe
from hulhe.books.flop import FlopJob, FlopSolver
from hulhe.books.tuning import TUNING
from hulhe.cards.notation import format_cards, parse_cards
from hulhe.engine.coarse.boards import coarse_rounds, hand_rows
from hulhe.engine.coarse.lanes import lay_out_lanes
from hulhe.engine.coarse.tree import CoarseTree
from hulhe.engine.spot.schedule import IterationParams
from tests.helpers import make_game
from tests.naive import cards as naive


def style(game, hand, board):
    """One of four ways to play, by what a coarse tree still knows of a hand."""
    if len(board) < sum(game.board_cards):
        return sum(naive.RANKS.index(card[0]) for card in hand) % 4
    category, ranks = naive.rank(tuple(sorted(hand + board)), game.three_card)
    return (category + sum(ranks)) % 4


def naive_values(game, flop, line, seat, reach, play):
    """Each hand's counterfactual value, with card removal as `engine.coarse` defines it."""
    deck = naive.deck(game)
    hands = list(combinations(deck, game.hole_cards))
    main = [suit for suit, count in Counter(card[1] for card in flop).items() if count > 1]

    def kind(card):
        return card[0], card[1] in main

    def row(hand, board):
        to_come = sum(game.board_cards) - len(board)
        if not to_come:
            return repr(naive.rank(tuple(sorted(hand + board)), game.three_card))
        suited = Counter(card[1] for card in hand + board)
        flush = 3 if game.three_card else 5
        kept = [c if c[1] in main or suited[c[1]] + to_come >= flush else c[0] for c in hand]
        return repr(sorted(kept))

    @cache
    def on(board):
        live = np.array([set(hand).isdisjoint(board) for hand in hands])
        left = Counter(kind(card) for card in deck if card not in board)
        held = np.array([[[*map(kind, hand)].count(own) for own in left] for hand in hands])
        weights = 1 - held / list(left.values()) @ held.T
        rows = np.array([row(h, board) if ok else "" for h, ok in zip(hands, live, strict=True)])
        same = rows[:, None] == rows
        ways = [np.prod([*map(comb, left.values(), counts)]) for counts in held]
        weights += (game.hole_cards == 2) * same / np.maximum(ways, same.sum(axis=1))[:, None]
        styles = [style(game, h, board) if ok else 0 for h, ok in zip(hands, live, strict=True)]
        return live, weights, styles, same / same.sum(axis=1)

    @cache
    def beats(board):
        live = on(board)[0]
        ranks = [
            naive.rank(tuple(sorted(hand + board)), game.three_card) if ok else (0, [])
            for hand, ok in zip(hands, live, strict=True)
        ]
        return np.array([[(a > b) - (a < b) for b in ranks] for a in ranks])

    def act(round_, board, entry, within, paid, reach):
        rules, (live, weights, styles, _) = game.betting.rounds[round_], on(board)
        actor = (rules.first_seat + len(within)) % 2
        if within.endswith("f"):
            return live * (weights @ reach) * min(paid) * (1 if actor == seat else -1)
        if within in rules.continuations and round_ == game.rounds - 1:
            return live * ((weights * beats(board)) @ reach) * paid[0]
        if within in rules.continuations:
            entry = entry * len(rules.continuations) + rules.continuations.index(within)
            left, size = [c for c in deck if c not in board], game.board_cards[round_ + 1]
            return sum(
                enter(round_ + 1, board + new, entry, paid, reach)
                for new in combinations(left, size)
            ) / comb(len(left) - 2 * game.hole_cards, size)
        total = 0
        for action in rules.actions(within):
            after = list(paid)
            if action != "f":
                after[actor] = max(paid) + rules.raise_size * (action == "r")
            probs = play[round_][entry, rules.decisions.index(within), styles, "fcr".index(action)]
            own, theirs = (probs, 1) if actor == seat else (1, probs)
            total += own * act(round_, board, entry, within + action, after, reach * theirs)
        return total

    def enter(round_, board, entry, paid, reach):
        live, *_, row_means = on(board)
        if round_ == game.rounds - 1:
            return act(round_, board, entry, "", paid, reach * live)
        return row_means @ act(round_, board, entry, "", paid, row_means @ (reach * live))

    return enter(1, flop, line, [game.betting.stakes(1)[line]] * 2, reach)


@pytest.mark.parametrize(
    ("game", "flop"),
    [
        (make_game(4, 3, 1, (0, 1, 1), (2, 4, 3)), "Ks"),
        (make_game(4, 2, 1, (0, 1, 2, 1), (1, 1, 0, 2)), "Ah"),
        (make_game(5, 3, 2, (0, 3, 1, 1)), "AsKsQh"),
        (make_game(5, 3, 2, (0, 3, 1, 1)), "AsKhQd"),
        (make_game(5, 4, 2, (0, 3, 1), (2, 1, 2)), "AsKsTs"),
    ],
)
def test_a_pass_gives_the_values_of_its_naive_twin(game, flop):
    rng, board = np.random.default_rng(len(flop)), np.array(parse_cards(flop))
    count, deck, play = game.betting.entry_count, game.deck(), {}
    for r, rules in list(enumerate(game.betting.rounds))[1:]:
        weights = rng.integers(1, 9, (count(r), len(rules.decisions), 4, 3)) * rules.legal[:, None]
        play[r] = weights.astype(np.float32)  # whole numbers are exact in 16 bits
    lanes = lay_out_lanes(game, 1, range(count(1)), rng.permutation(count(game.rounds - 1)))
    rounds = list(coarse_rounds(game, 1, board, 10**6))

    def names(cards):
        return tuple(format_cards([card]) for card in cards)

    rows = hand_rows(game, board)
    by_row = rng.random((count(1), rows.max() + 1))
    shares = {r: own / own.sum(axis=3, keepdims=True) for r, own in play.items()}
    params = IterationParams(np.ones((2, 2)), 0, np.ones(3), 0.1, 1e-9, 1, 1, 0)
    for seat in (0, 1):
        tree = CoarseTree(lanes, rounds)
        for depth, (own, laid_out) in enumerate(zip(lanes, rounds, strict=True)):
            boards = np.repeat(laid_out.cards, np.diff(laid_out.boards.first_row), axis=0)
            held = zip(deck.hands[laid_out.row_hands], boards, strict=True)
            styles = np.array([style(game, names(hand), names(cards)) for hand, cards in held])
            for side in (0, 1):
                table = own.start_table(side, play[own.round][own.entries], 1)
                tree.warm_start(depth, side, table, styles)
        reach = by_row * np.bincount(rows[rows >= 0])
        values = tree.learn(seat, reach, np.ones(count(1)), params, 0.0)
        for line in (0, count(1) - 1):
            twin = naive_values(game, names(board), line, seat, by_row[line, rows], shares)
            tolerance = (1e-5 if game.hole_cards == 1 else 1e-3) * np.abs(twin).max()
            assert values[line, rows[rows >= 0]] == pytest.approx(twin[rows >= 0], abs=tolerance)


def test_a_holdem_flop_has_few_boards_and_rows():
    game = make_game(13, 4, 2, (0, 3, 1, 1))
    flop, turn, river = coarse_rounds(game, 1, np.array(parse_cards("Js7s2d")), TUNING.last_rows)
    assert len(flop.row_hands) == 355 and len(turn.cards) == 11 + 12 + 13
    assert np.diff(river.boards.first_row).max() <= TUNING.last_rows
    assert turn.boards.weight.sum() == pytest.approx(49 / 45)
    assert river.boards.weight.sum() == pytest.approx(len(turn.cards) * 48 / 44)


def test_a_flop_converges_to_the_value_of_the_full_solver():
    game = make_game(6, 3, 1, (0, 1, 1, 1), (1, 2, 2, 2))
    solver, board = FlopSolver(hulhe.load("call-or-raise", game), [1]), np.array(parse_cards("Qs"))
    solved = solver.solve(FlopJob(board, np.ones((2, 1, 18)), iterations=400))
    exact = hulhe.resolve(board="Qs", ranges=["any", "any"], pot=8, game=game, target=0.02)
    chips = solved.chips[:, 0, solved.rows[game.deck().live(board)]].mean(axis=1)
    assert chips == pytest.approx([exact.value_chips, -exact.value_chips], abs=0.02)
    assert 0 < solved.loss[0] < 0.02
