from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hulhe import HulheError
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
        ("AKs-A2o", "do not match"), ("AKs-Q2s", "do not match"), ("AA-AK", "do not match"),
        ("AA," * 40_000, "up to"), (None, "text"),
    ],
    ids=lambda one: str(one)[:12],
)  # fmt: skip
def test_what_is_refused(text, message):
    with pytest.raises(HulheError, match=message):
        parse_range(text, DECK)


@given(st.text("AKT92shoc+-:,.01% ", max_size=12))
def test_any_text_is_a_range_or_a_clear_error(text):
    try:
        weights = parse_range(text, DECK)
    except HulheError as error:
        assert "\n" not in str(error)
    else:
        assert weights.min() >= 0 and 0 < weights.max() <= 1
