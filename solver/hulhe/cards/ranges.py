"""Ranges of hands in the usual notation, such as `JJ+, AQs-ATs, KhQh:0.5`."""

import re

import numpy as np

from hulhe.cards.deck import Deck
from hulhe.cards.notation import RANKS, parse_cards, plain_suits
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError

_MOST_CHARACTERS = 100_000
_RANK = "[2-9TJQKA]"
_CARD = f"{_RANK}[CDHS]"
#: Ranks from high to low, and S, O or nothing.
_Kind = tuple[tuple[int, ...], str]


def parse_range(text: str, deck: Deck) -> Array:
    """[hand] weights from 0 to 1. Where terms overlap, the first holds.

    >>> from hulhe.cards.deck import deck_of
    >>> float(parse_range("JJ+, QQ, AsKs:0.5", deck_of(13, 4, 2)).sum())
    24.5
    """
    if not isinstance(text, str) or len(text) > _MOST_CHARACTERS:
        raise HulheError(
            f"A range is text of up to {_MOST_CHARACTERS:,} characters, such as 'JJ+,AKs', "
            f"not {repr(text)[:40]}."
        )
    weights = np.full(len(deck.hands), np.nan)
    for term in dict.fromkeys(_terms(text, deck.hole_cards)):
        hands, weight = _read_term(term, deck)
        weights[hands & np.isnan(weights)] = weight
    if not (weights > 0).any():
        raise HulheError(f"The range {text[:40]!r} is empty. Write hands such as JJ+,AKs, or any.")
    return np.where(weights > 0, weights, 0.0)


def _terms(text: str, hole_cards: int) -> list[str]:
    tidy = " ".join(plain_suits(text).replace("–", "-").split())
    tidy = re.sub(r" ?([-:]) ?| ([+%])", r"\1\2", tidy)
    if hole_cards == 2:
        card = f"(?:10|{_RANK})[CDHS]"
        tidy = re.sub(rf"\b({card}) ({card})\b", r"\1\2", tidy, flags=re.IGNORECASE)
    return [term for term in re.split("[ ,;]", tidy) if term]


def _read_term(term: str, deck: Deck) -> tuple[Array, float]:
    name, colon, weight = term.upper().partition(":")
    shown, name = repr(term[:40]), name.replace("10", "T")
    if name in ("ANY", "RANDOM"):
        hands = np.ones(len(deck.hands), bool)
    elif re.fullmatch(_CARD * deck.hole_cards, name):
        hands = (deck.hands == sorted(parse_cards(name))).all(axis=1)
    else:
        ranks, suits = np.divmod(deck.hands[:, ::-1], 4)
        suited = suits[:, 0] == suits[:, -1]
        hands = np.zeros(len(deck.hands), bool)
        for wanted, suiting in _kinds(name, deck.hole_cards, shown):
            fits = {"S": suited, "O": ~suited, "": True}[suiting]
            hands |= (ranks == wanted).all(axis=1) & fits
    if not hands.any():
        raise HulheError(f"No hand in this game's deck matches {shown}.")
    return hands, _read_weight(weight, shown) if colon else 1.0


def _read_weight(text: str, shown: str) -> float:
    if re.fullmatch(r"(\d+\.?\d*|\.\d+)(E-?\d+)?%?", text, re.ASCII):
        weight = float(text.rstrip("%")) / (100 if text.endswith("%") else 1)
        if weight <= 1:
            return weight
    raise HulheError(f"The weight in {shown} must be from 0 to 1, as in AKs:0.5 or AKs:50%.")


def _kinds(name: str, hole_cards: int, shown: str) -> list[_Kind]:
    one = f"({_RANK * hole_cards})({'[SO]?' if hole_cards == 2 else ''})"
    found = re.fullmatch(rf"{one}(?:(\+)|-{one})?", name)
    if not found:
        examples = "AKs, 99+, A5s-A2s or AhKh" if hole_cards == 2 else "A, Q+ or Ah"
        raise HulheError(f"{shown} is not part of a range. Write terms such as {examples}.")
    first, suiting, plus, last, last_suiting = found.groups()
    start, end = (tuple(sorted(map(RANKS.index, one))[::-1]) for one in (first, last or first))
    if plus:
        end = _top(start, shown)
    start, end = sorted([start, end])
    steps = np.subtract(end, start)
    alike = not last or (last_suiting, len(set(last))) == (suiting, len(set(first)))
    if not alike or steps[0] not in (0, steps[-1]):
        raise HulheError(
            f"The ends of {shown} do not match. Write a run such as QQ-88, A5s-A2s or KQo-JTo."
        )
    return [(tuple(start + n * np.sign(steps)), suiting) for n in range(steps[-1] + 1)]


def _top(ranks: tuple[int, ...], shown: str) -> tuple[int, ...]:
    """Where a plus ends: a pair climbs to aces, and a kicker to just under the high card."""
    ace, high, low = len(RANKS) - 1, ranks[0], ranks[-1]
    if high == low:
        return (ace,) * len(ranks)
    if high == low + 1 and high < ace:
        raise HulheError(
            f"Programs disagree on what {shown} means. Leave out the plus for that hand alone, "
            f"or write a run such as AKs-{RANKS[high]}{RANKS[low]}s."
        )
    return high, high - 1
