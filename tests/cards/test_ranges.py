from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hulhe import HulheError, odds
from hulhe.cards.deck import deck_of
from hulhe.cards.ranges import parse_range

DECK = deck_of(13, 4, 2)


def names(text, deck=DECK):
    return {deck.hand_name(hand) for hand in np.flatnonzero(parse_range(text, deck))}


@pytest.mark.parametrize(
    ("text", "count"),
    {
        "K9o+": 48, "JJ+,QQ": 24, "A5s-A2s": 16, "A2s-A5s": 16, "AA": 6, "AKs": 4, "AKo": 12,
        "AK": 16, "AsKh": 1, "22+": 78, "ATs+": 16, "QQ-88": 30, "KQo-JTo": 36, "AK+": 16,
        "any": 1326, "AA:0.5, AA+, KK:25%": 4.5, "AsAh:0, AA": 5, "AA:0.10": 0.6,
        "AA:1,22": 12, "AA:0, 22": 6, "55:0.5": 3, "55:AKs": 2.2, "50:22": 3, "AA:1e-1 KK": 6.6,
        "100: AA, KK, 50: QQ, JJ": 18, "[12,5]AKs[/12,5],AA": 6.5,
        "any, AA:0": 1320, "AA, AsAh:0": 5, "JJ+, AA:0.5": 21, "JJ+:0.5, AA": 15, "AA, AA:0.5": 3,
        "AA, any:0.5": 666, "JJ+, QQ-88:0.5": 33, "JJ+, QQ-88:0": 12, "any, AA:0, AsAh": 1321,
        "any, AsAh:0, AA": 1325, "AA:0.5, AA:1, AA:0.5": 3, "JJ+, [50]AA[/50]": 21,
        "AKs, KQs+": 8, "AK, KQ, QJ, JT, T9s+": 68,
    }.items(),
)  # fmt: skip
def test_combinations(text, count):
    assert parse_range(text, DECK).sum() == pytest.approx(count)


def test_the_hands_themselves():
    assert names("KJs+") == {f"K{suit}{rank}{suit}" for rank in "JQ" for suit in "cdhs"}
    assert names("33-22") == {f"{r}{b}{r}{a}" for r in "23" for a, b in combinations("cdhs", 2)}
    assert names("K+,Qh", deck_of(3, 2, 1)) == {"As", "Ah", "Ks", "Kh", "Qh"}


@pytest.mark.parametrize(
    "text",
    [
        "\ufefftt+ , a5S - a2s ,\r\nkhth : 0.5,",
        "1010+ 5As-2As K♥10♥:50%",
        "TT+;A5s–A2s;Th Kh:.5",
    ],
)
def test_ordinary_variations_read_alike(text):
    assert (parse_range(text, DECK) == parse_range("TT+,A5s-A2s,KhTh:0.5", DECK)).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"), ("AA:0", "empty"), ("AAs", "No hand"), ("AhAh", "twice"), ("A1", "not part"),
        ("AA:2", "weight"), ("AA:nan", "weight"), ("AA:", "weight"), ("T9s+", "disagree"),
        ("AKs, QJs+", "whether K.Q. counts"), ("any, T9s+:0", "disagree"),
        ("AKs-A2o", "do not match"), ("AKs-Q2s", "do not match"), ("AA-AK", "do not match"),
        ("AA,43s:0,25", "0,25 has a decimal comma"), ("AKs:12,5%", "decimal comma"),
        ("55:25", "weight"), ("[150]AA[/150]", "weight"), ("[50]AA", "not part"),
        ("AA," * 40_000, "up to"), (None, "text"),
    ],
    ids=lambda value: str(value)[:12],
)  # fmt: skip
def test_what_is_refused(text, message):
    with pytest.raises(HulheError, match=message):
        parse_range(text, DECK)


@pytest.mark.parametrize(
    "text",
    [
        "AA,[50]AKs,AQs[/50]",
        "100: AA, 50: AKs-AQs",
        "AA, AQs+; Weights: AKs:50%, AQs:50%, KK:50%",
    ],
    ids=["GTO+", "Equilab", "PokerCruncher"],
)
def test_other_programs_weights(text):
    assert odds("QhQd", "2c7d9hJs4c", text).equity == pytest.approx(1 / 3)


@given(st.text("AKT92shoc+-:,.01% &[]/e", max_size=12))
def test_any_text_is_a_range_or_a_clear_error(text):
    try:
        weights = parse_range(text, DECK)
    except HulheError as error:
        assert "\n" not in str(error)
    else:
        assert weights.min() >= 0 and 0 < weights.max() <= 1


def test_a_plus_that_means_the_same_either_way_is_read():
    equity = odds("QhQd", "2c7d9hJs4c", "JJ+, AQs+, ATo+, KJo+, QJo+").equity
    assert equity == pytest.approx(0.808642, abs=1e-6)


def test_hands_that_the_board_rules_out_do_not_make_a_term_add_hands():
    halved = odds("QhQd", "2c7d9hJs4c", "top pair, AJ:0.5")
    assert halved.ahead == odds("QhQd", "2c7d9hJs4c", "top pair").ahead - 12 / 2
