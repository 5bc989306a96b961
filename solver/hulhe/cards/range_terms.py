"""Splitting a range's text into terms and weights, as the common programs write them."""

import re
from collections.abc import Iterator

from hulhe.cards.kinds import DRAWS, MADE_HANDS
from hulhe.cards.notation import plain_suits
from hulhe.runtime.errors import HulheError

_OTHER_NAMES = {
    "bottom pair": "bottom pair",
    "four of a kind": "quads",
    "second pair": "middle pair",
    "open-ended": "open-ended straight draw",
    "oesd": "open-ended straight draw",
    "gutshot straight draw": "gutshot",
    "nothing": "no made hand",
}
#: The kind of hand for each name, which is in lower case and without spaces or hyphens.
KIND_NAMES = {
    re.sub("[- ]", "", name): kind
    for name, kind in ({kind: kind for kind in (*MADE_HANDS, *DRAWS)} | _OTHER_NAMES).items()
}

_CARD = "(?:10|[2-9TJQKA])[CDHS]"
_NUMBER = r"(?:[0-9]++\.?[0-9]*+|\.[0-9]+)(?:E-?[0-9]+)?"
#: A word that no hand's cards can spell, and that so belongs to the name of a kind.
_WORD = re.compile(r"\b(?!any\b|random\b)[acdhjkoqstx]*+[a-z]++\b", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r":(?:0,[0-9]+|1,0+|[0-9]+,[0-9]+%)(?![^ ,;\n])")
#: GTO+ and Flopzilla put a percentage round some terms, as in `[50]AKs,AQs[/50]`.
_BRACKETED = re.compile(r"\[([0-9.,]{1,20})%?\]([^\[\]]*)\[/[0-9.,%]{0,20}\]")


def weighted_terms(text: str, hole_cards: int) -> Iterator[tuple[str, float | None]]:
    """Split a range.

    Args:
        text: The range.
        hole_cards: The cards in a hand.

    Returns:
        Each term in order, with its weight from 0 to 1, or None if none is written.

    Raises:
        HulheError: A weight is out of bounds or has a decimal comma.

    >>> list(weighted_terms("AA KK:0.5, [25]top pair & gutshot[/25]", 2))
    [('AA', None), ('KK', 0.5), ('top pair&gutshot', 0.25)]
    """
    tidy = re.sub(r"[^\S\n]+", " ", plain_suits(text).replace("–", "-"))
    tidy = re.sub(r"\s?([-:&])\s?| ([+%])", r"\1\2", tidy)
    if hole_cards == 2:
        tidy = re.sub(rf"\b({_CARD}) ({_CARD})\b", r"\1\2", tidy, flags=re.IGNORECASE)
    if comma := _DECIMAL_COMMA.search(tidy):
        written = comma[0][1:40]
        raise HulheError(
            f"The weight {written} has a decimal comma, but commas separate hands. Write "
            f"{written.replace(',', '.')}, or put a space after the comma if a hand follows."
        )
    pieces = _BRACKETED.split(tidy)
    yield from _terms(pieces[0], None)
    for percent, inside, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        yield from _terms(inside, _weight(f"{percent.replace(',', '.')}%", f"[{percent}]"))
        yield from _terms(after, None)


def _terms(text: str, usual_weight: float | None) -> Iterator[tuple[str, float | None]]:
    for between_commas in re.split(r"[,;\n]", text):
        # The name of a kind has spaces in it, so only a comma ends it.
        for term in [between_commas] if _WORD.search(between_commas) else between_commas.split():
            name, colon, weight = term.strip().partition(":")
            if colon and _is_percentage(name, weight):
                usual_weight = _weight(f"{name.removesuffix('%')}%", term)
                name, colon, weight = weight.partition(":")
            if name or colon:
                yield name, _weight(weight, term) if colon else usual_weight


def _is_percentage(before: str, after: str) -> bool:
    """Whether `before:after` is Equilab's `50:AKs`, and not a hand's weight as in `55:0.5`."""
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?%?", before):
        return False
    could_be_hand = re.fullmatch("(10|[2-9]){1,2}", before)
    return not (could_be_hand and re.fullmatch(f"(-?{_NUMBER}%?)?", after, re.IGNORECASE))


def _weight(text: str, term: str) -> float:
    if re.fullmatch(f"{_NUMBER}%?", text, re.IGNORECASE):
        weight = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        if weight <= 1:
            return weight
    raise HulheError(
        f"The weight in {term.strip()[:40]!r} must be from 0 to 1, as in AKs:0.5 or AKs:50%."
    )
