"""Cards as text. A card's id is `4 * rank + suit`, so 2c is 0 and As is 51."""

import re
from collections.abc import Iterable

from hulhe.runtime.errors import HulheError

RANKS = "23456789TJQKA"
SUITS = "cdhs"

_SUIT_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", "cdhscdhs", "\ufe0e\ufe0f\ufeff")
_NAMES = [rank + suit for rank in RANKS for suit in SUITS]
_SEPARATORS = re.compile(r"[\s,/\[\]]+")


def plain_suits(text: str) -> str:
    """Text with letters in place of suit symbols."""
    return text.translate(_SUIT_SYMBOLS)


def parse_cards(text: str) -> list[int]:
    """Card ids, in the order written.

    >>> parse_cards("2c As") == parse_cards("2♣,aS") == [0, 51]
    True
    """
    if not isinstance(text, str):
        raise HulheError(f"Cards must be text such as 'AhKh', not {text!r}.")
    letters = _SEPARATORS.sub("", plain_suits(text)).replace("10", "T")
    cards: list[int] = []
    for start in range(0, len(letters), 2):
        name = letters[start : start + 2].capitalize()
        if len(name) != 2 or name[0] not in RANKS or name[1] not in SUITS:
            raise HulheError(
                f"{name!r} in {text[:40]!r} is not a card. "
                f"Write a rank ({RANKS}) and then a suit ({SUITS}), as in Ah."
            )
        card = 4 * RANKS.index(name[0]) + SUITS.index(name[1])
        if card in cards:
            raise HulheError(f"{name} is given twice in {text[:40]!r}. A deck has one of each.")
        cards.append(card)
    return cards


def format_cards(cards: Iterable[int]) -> str:
    """Names of cards, run together.

    >>> format_cards([51, 0])
    'As2c'
    """
    return "".join([_NAMES[card] for card in cards])
