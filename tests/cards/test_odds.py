import csv
from itertools import combinations

import numpy as np
import pytest

import hulhe
from hulhe.cards.deck import deck_of
from hulhe.cards.notation import parse_cards
from hulhe.cards.outcomes import all_in_outcomes, outcomes
from hulhe.cards.ranking import strengths
from hulhe.parallel.workers import Workers
from tests.helpers import data_file


def naive_outcomes(deck, hand, board, cards):
    left = [card for card in deck.cards if card not in hand + board]
    shown = strengths(deck, np.array([board + list(more) for more in combinations(left, cards)]))
    own, apart = shown[:, deck.hand_index(hand), None], deck.live(np.array(hand))
    return np.array([((own > shown) & (shown >= 0)).sum(0), (own == shown).sum(0)]) * apart, apart


@pytest.mark.parametrize("board", ["3h4cJh", "2s7s9s", "KdKs2c"])
def test_two_card_outcomes_match_ranking_every_runout(board):
    deck, hand = deck_of(13, 4, 2), parse_cards("AsQc")
    expected, _ = naive_outcomes(deck, hand, parse_cards(board), 2)
    assert (np.array(outcomes(deck, hand, parse_cards(board), 2)) == expected).all()


def test_all_in_outcomes_match_ranking_every_board():
    deck, hands = deck_of(5, 4, 2), [parse_cards(one) for one in ("AsAh", "KdTd", "QcJs")]
    result = all_in_outcomes(deck, np.array([*map(deck.hand_index, hands)]), Workers(1))
    for k, hand in enumerate(hands):
        expected, apart = naive_outcomes(deck, hand, [], 5)
        assert (result[:, k] * apart == expected).all()


def test_papps_figures(cli):
    result = cli("odds", "AdQc", "--board", "3h4cJh", "--json")
    assert [result[key] for key in ("ahead", "tied", "behind", "combinations")] == [
        628,
        9,
        444,
        1081,
    ]
    assert [result["ppot"], result["npot"]] == pytest.approx([0.208324, 0.273693], abs=1e-6)
    near = hulhe.odds("AdQc", "3h4cJh", lookahead=1)
    assert [near.ppot, near.npot] == pytest.approx([0.108312, 0.145402], abs=1e-6)
    assert near.equity == result["equity"] == pytest.approx(result["ehs"])


def test_a_range_counts_by_its_weights(cli):
    assert hulhe.odds("AhAd", "2c7d9hJs", "QhQd").equity == pytest.approx(42 / 44)
    result = hulhe.odds("AhAd", "2c7d9hJsKc", "QQ, KK:0.5")
    assert (result.equity, result.combinations, result.ppot) == (pytest.approx(6 / 7.5), 9, 0)
    assert "80.0000%" in cli("odds", "AhAd", "--board", "2c7d9hJsKc", "--against", "QQ,KK:0.5").out


@pytest.mark.slow
def test_all_169_starting_hands_match_the_published_counts():
    deck = deck_of(13, 4, 2)
    rows = list(csv.DictReader(data_file("preflop-equity.csv").read_text().splitlines()))
    names = [next(iter(row.values())) for row in rows]
    hands = [parse_cards(f"{n[0]}s{n[1]}{'s' if n.endswith('s') else 'h'}") for n in names]
    with Workers() as workers:
        result = all_in_outcomes(deck, np.array([*map(deck.hand_index, hands)]), workers)
    counts = (result * deck.live(np.array(hands))).sum(axis=2).T
    assert counts.tolist() == [[int(row["wins"]), int(row["ties"])] for row in rows]
    assert len(rows) == 169 and hulhe.odds("AsAh").equity == pytest.approx(0.85203713, abs=1e-8)


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("Ah", "A hand has 2"),
        ("AhKh --board 2c3c", "a board 0, 3, 4 or 5"),
        ("AhKh --board Ah2c3c", "both hold Ah"),
        ("AhKh --against AhAd", "Every hand"),
        ("AhKh --lookahead 1", "only on the flop and the turn"),
        ("AhKh --board 2c3c4c5d --lookahead 2", "from 1 to 1"),
    ],
)
def test_bad_input_is_explained(cli, arguments, told):
    assert told in cli("odds", *arguments.split(), status=2).err
