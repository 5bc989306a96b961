import pytest
from hypothesis import given
from hypothesis import strategies as st

from hulhe import HulheError
from hulhe.cards.notation import format_cards, parse_cards


@pytest.mark.parametrize("text", ["AhTd", "ah td", "AH,TD", " Ah10d ", "A♥ T♦", "[Ah Td]", "A♥️T♦️"])
def test_ordinary_spellings_read_alike(text):
    assert parse_cards(text) == [50, 33]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1h", "not a card"),
        ("Ax", "not a card"),
        ("AhK", "not a card"),
        ("AhAh", "twice"),
        (7, "text"),
    ],
)
def test_bad_cards_are_refused(text, message):
    with pytest.raises(HulheError, match=message):
        parse_cards(text)


@given(st.lists(st.integers(0, 51), unique=True))
def test_cards_survive_a_round_trip(cards):
    assert parse_cards(format_cards(cards)) == cards
