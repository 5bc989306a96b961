"""What the classic bots are made of, against slower and plainer sums."""

import numpy as np
import pytest

import hulhe
from hulhe.bots.classic import simulation
from hulhe.bots.classic.hand_classes import card_tables, classes_of
from hulhe.bots.classic.holding import holding
from hulhe.bots.classic.miximax import Miximax
from hulhe.cards.notation import parse_cards
from hulhe.cards.ranges import parse_range
from hulhe.cards.ranking import dealt_strengths
from hulhe.game.betting import ACTION_NAMES
from hulhe.game.catalog import GAMES
from hulhe.game.dealing import replay
from hulhe.opponents.board_strength import (
    DECK,
    board_strength,
    hand_number,
    sampled_shares,
    starting_equity,
)

HOLDEM = GAMES["holdem"]


@pytest.mark.parametrize(
    ("hand", "board", "against"),
    [
        ("AdQc", "3h4cJh", "any"),
        ("7h6h", "8h9cKh2s", "22+:0.5, A2s+, 76o"),
        ("AdQc", "3h4cJh2s2d", "K9o+"),
    ],
)
def test_strength_and_potential_are_the_exact_odds(hand, board, against):
    exact = hulhe.odds(hand, board, against, lookahead=1 if len(board) < 10 else None)
    found = board_strength(board).against(hand_number(hand), parse_range(against, DECK))
    assert found == pytest.approx((exact.strength, exact.ppot))


def test_sampled_shares_against_plain_counting():
    later = board_strength("3h4cJh").after_next_card
    for b, (row, found) in enumerate(zip(later, sampled_shares(later), strict=True)):
        sample = [one for one in row[b % 17 :: 17] if one >= 0]
        assert found == pytest.approx(
            np.sign(row[:, None] - sample).mean(axis=1) / 2 + 0.5, abs=1e-6
        )


def test_roll_outs_give_the_known_equities():
    for hand, equity in (("AhAs", 0.8520), ("AhKh", 0.6704), ("7h2s", 0.3458), ("3h2s", 0.3230)):
        assert starting_equity()[hand_number(hand)] == pytest.approx(equity, abs=0.015)


@pytest.mark.parametrize(
    ("hand", "board", "expected"),
    [
        ("AhQd", "7s7c2d", (False, False, 0)),
        ("5h5d", "Ks9c2d", (True, False, 0)),
        ("AhAd", "Ks9c2d", (True, True, 0)),
        ("9h2h", "Ks9c2d", (True, True, 0)),
        ("9h8h", "7h6h2d", (False, False, 15)),
        ("2h3d", "5s6c7d8h9s", (False, False, 0)),
    ],
)
def test_holdings(hand, board, expected):
    assert holding(hand, board) == expected


def test_the_25_classes():
    hands = ("2c9d4h", "2cJd4h", "2cQd4h", "2cKd4h", "2cAd4h", "2c2d4h", "AcAd4h", "4c4d4h")
    found = classes_of(np.array([parse_cards(hand) for hand in hands]))
    assert found.tolist() == [0, 1, 2, 3, 4, 5, 17, 19]
    assert classes_of(np.array([parse_cards("2c3c4c5c6c")])).tolist() == [24]
    opposing, wins = card_tables()
    assert opposing[0, 0, 17] @ wins[0, 0, 17] == pytest.approx(0.852, abs=0.02)


@pytest.mark.parametrize(
    ("seats", "history"), [(2, "rc/r"), (3, "ccc/ccc/cr"), (4, "fccc/ccc/ccc/")]
)
def test_simulation_against_the_dealer(seats, history):
    game, rng, count = HOLDEM.for_seats(seats), np.random.default_rng(seats), 200
    start, bounds = replay(game, history)[-1], np.sort(rng.random((seats, 4, 3, 2)))
    cards = rng.permuted(np.tile(np.arange(52), (count, 1)), axis=1)
    boards, holes = cards[:, :5].copy(), cards[:, 5 : 5 + 2 * seats].reshape(count, seats, 2).copy()
    others = DECK.hands[rng.integers(1326, size=(count, simulation.OPPONENTS))]
    strengths, replies = rng.random((count, 4, seats)), np.array([[-1, -1], [-1, -1], [0.2, 0.6]])
    table = simulation.Table.at(start, bounds, replies)
    found = simulation.simulate(
        table,
        simulation.Trials(boards, holes, others, strengths.copy(), np.zeros((count, seats), int)),
    )

    def strength(t, betting_state):
        if betting_state.round == start.round:
            return strengths[t, betting_state.round, betting_state.seat]
        board = boards[t, : betting_state.board_size]
        met = [
            holes[t, betting_state.seat],
            *(one for one in others[t] if not set(one) & set(board)),
        ]
        ranks = dealt_strengths(board[None], np.array([met]), False)[0]
        return (np.sign(ranks[0] - ranks) / 2 + 0.5).mean()

    def play(t, action):
        betting_state, first = start.after(action), action == "raise"
        while betting_state.legal:
            owed = (
                max(betting_state.paid) - betting_state.paid[betting_state.seat]
            ) // game.raise_sizes[betting_state.round]
            limits = (
                replies[2]
                if first
                else bounds[betting_state.seat, betting_state.round, min(owed, 2)]
            )
            wanted = ACTION_NAMES[np.searchsorted(limits, strength(t, betting_state))]
            betting_state, first = betting_state.after(wanted) or betting_state.after("call"), False
        ranks = dealt_strengths(boards[[t]], holes[[t]], False)[0]
        return betting_state.winnings(ranks)[start.seat] + start.paid[start.seat]

    expected = [np.mean([play(t, action) for t in range(count)]) for action in ("call", "raise")]
    assert found == pytest.approx([0, *expected])


def test_miximax_learns_to_bluff_a_folder_and_not_a_caller():
    def river_bet_with_nothing(ending):
        bot = Miximax(HOLDEM, 0)
        view = hulhe.View(
            HOLDEM,
            0,
            1,
            "3c2d",
            "7h9sJdKcAh",
            "cc/cc/cc/c",
            ("call", "raise"),
            (10, 10),
            (False,) * 2,
        )
        for _ in range(50):
            shown = ("8c8d", view.hand) if ending == "rc" else ()
            bot.observe(view._replace(history=view.history + ending, shown=shown))
        return bot.act(view)

    assert (river_bet_with_nothing("rf"), river_bet_with_nothing("rc")) == ("raise", "call")
