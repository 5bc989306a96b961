"""Ranges of hands in the usual notation, such as `JJ+, AQs-ATs, KhQh:0.5, top pair`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, reduce

import numpy as np

from hulhe.cards.deck import Deck, one_board
from hulhe.cards.kinds import DRAWS, MADE_HANDS, draws, made_hands
from hulhe.cards.notation import RANKS, parse_cards
from hulhe.cards.range_terms import KIND_NAMES, weighted_terms
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, unknown

_MOST_CHARACTERS = 100_000
_NO_SEPARATORS = str.maketrans("", "", "-_ ")
_RANK = "[2-9TJQKA]"
_CARD = f"{_RANK}[CDHS]"
#: Letters, of which one is in no card's name.
_WORD = r"^(?=.*[BEFGILMNPRUVWYZ])[A-Z]{3}"
#: With three cards, trips and straights are rarer than flushes.
_THREE_CARD_ORDER = tuple(dict.fromkeys((*MADE_HANDS[:3], "set", "trips", "straight", *MADE_HANDS)))
#: Ranks from high to low, and S, O or nothing.
_HandClass = tuple[tuple[int, ...], str]


def parse_range(
    text: str,
    deck: Deck,
    board: Iterable[int] | None = None,
    *,
    to_come: int | None = None,
    three_card: bool = False,
) -> Array:
    """Read a range.

    A term that adds hands leaves the earlier terms' hands as they are. One that adds none changes
    their weights, as in `any, AA:0`.

    Args:
        text: Terms such as `JJ+`, `AKs:0.5` and `top pair & flush draw`.
        deck: The game's deck.
        board: Card ids, which kinds of hand such as `top pair` need. Hands that are named by
            their cards are kept even if they share one with the board.
        to_come: Board cards still to be dealt, for draws. By default the board ends at five.
        three_card: Whether hands rank as in Rhode Island hold'em.

    Returns:
        [hand] weights from 0 to 1.

    Raises:
        HulheError: The text is not a range, holds no hand, or names a kind without a board.

    >>> from hulhe.cards.deck import deck_of
    >>> float(parse_range("JJ+, QQ, AsKs:0.5", deck_of(13, 4, 2)).sum())
    24.5
    >>> float(parse_range("set", deck_of(13, 4, 2), parse_cards("Js7s2d")).sum())
    9.0
    """
    if not isinstance(text, str) or len(text) > _MOST_CHARACTERS:
        raise HulheError(
            f"A range is text of up to {_MOST_CHARACTERS:,} characters, such as 'JJ+,AKs', "
            f"not {repr(text)[:40]}."
        )
    on_board = _Board(deck, [] if board is None else list(board), to_come, three_card)

    # Some programs read T9s+ as T9s alone, and some climb through JTs to AKs.
    weights = _weights(text, on_board, False)
    climbing = _weights(text, on_board, True) if on_board.met_connectors else weights
    if (weights != climbing).any():
        example = deck.hand_name(int(np.argmax(weights != climbing)))
        raise HulheError(
            "Programs disagree on what a plus means after two ranks in a row, as in T9s+, and "
            f"here it decides whether {example} counts. Leave out the plus for that hand alone, "
            "or write a run such as AKs-T9s."
        )
    if not weights.any():
        where = " on this board" if on_board.cards else ""
        raise HulheError(
            f"The range {text[:40]!r} is empty{where}. Write hands such as JJ+,AKs, or any."
        )
    return weights


@dataclass
class _Board:
    """The kinds of hand on a board, worked out only if a term names one."""

    deck: Deck
    cards: list[int]
    to_come: int | None
    three_card: bool
    met_connectors: bool = False  #: whether a term such as T9s+ has been read

    @cached_property
    def live(self) -> Array:
        return np.asarray(self.deck.live(one_board(self.cards))[0])

    @cached_property
    def _masks(self) -> dict[str, Array]:
        made = made_hands(self.deck, self.cards, self.three_card)
        masks = {kind: self.live & (made == i) for i, kind in enumerate(MADE_HANDS)}
        masks.update(zip(DRAWS, draws(self.deck, self.cards, self.to_come), strict=True))
        holds_lowest = (self.deck.hands // 4 == min(self.cards) // 4).any(axis=1)
        masks["bottom pair"] = (masks["middle pair"] | masks["weak pair"]) & holds_lowest
        return masks

    def hands(self, kind: str, or_better: bool) -> Array:
        if not self.cards:
            raise HulheError(
                f"{kind!r} is a kind of hand on a board, but there is no board here. "
                "Give a board, or name hands by their cards, as in JJ+,AKs."
            )
        if not or_better:
            return self._masks[kind]
        if kind in DRAWS:
            raise HulheError(
                f"'{kind}+' is unclear, since only made hands are ranked. "
                "List the draws, as in 'flush draw, gutshot'."
            )
        order = _THREE_CARD_ORDER if self.three_card else MADE_HANDS
        weakest = order.index("weak pair" if kind == "bottom pair" else kind)
        return np.asarray(np.any([self._masks[name] for name in order[: weakest + 1]], axis=0))


@lru_cache(maxsize=64)
def _terms(text: str, hole_cards: int) -> list[tuple[str, float | None]]:
    return list(weighted_terms(text, hole_cards))


def _weights(text: str, board: _Board, connectors_climb: bool) -> Array:
    @cache
    def hands_of(term: str) -> Array:
        masks = [_hands(name, board, connectors_climb) for name in term.split("&")]
        return reduce(np.logical_and, masks)

    def read(part: str) -> Array:
        terms = _terms(part, board.deck.hole_cards)
        if terms and all(weight is None for _, weight in terms):
            return np.where(reduce(np.logical_or, [hands_of(term) for term, _ in terms]), 1, np.nan)
        weights = np.full(len(board.deck.hands), np.nan)
        term_sizes = np.zeros(len(weights))  # of the term that gave each hand its weight
        for term, weight in terms:
            hands, unnamed = hands_of(term), np.isnan(weights)
            size = np.count_nonzero(hands)
            if weight != 0 and (hands & unnamed & board.live).any():
                hands = hands & unnamed
            elif weight is None:  # a repeat changes nothing, but an exception to a wider term does
                hands = hands & (unnamed | (term_sizes > size))
            weights[hands], term_sizes[hands] = 1.0 if weight is None else weight, size
        return weights

    # PokerCruncher lists the hands first, and then the weights of some of them.
    listed, *reweighted = re.split(r"weights ?:", text, maxsplit=1, flags=re.IGNORECASE)
    weights = np.fmax(read(listed), 0)
    if reweighted:
        weights *= np.nan_to_num(read(reweighted[0]), nan=1.0)
    return weights


def _hands(written: str, board: _Board, connectors_climb: bool) -> Array:
    """The mask of the hands that one name stands for."""
    if kind := KIND_NAMES.get(written.lower().removesuffix("+").translate(_NO_SEPARATORS)):
        return board.hands(kind, or_better=written.endswith("+"))
    alone, climbing = _named_by_cards(written, board.deck)
    board.met_connectors |= alone is not climbing
    hands = climbing if connectors_climb else alone
    if not np.count_nonzero(hands):
        raise HulheError(f"No hand in this game's deck matches {written[:40]!r}.")
    return hands


@lru_cache(maxsize=2048)
def _named_by_cards(written: str, deck: Deck) -> tuple[Array, Array]:
    """A name's masks if connectors do not climb and if they do: one array, unless that matters."""
    name, shown = written.upper().replace("10", "T"), repr(written[:40])
    if re.search(rf"\+.|\b{_RANK}{{2}}[SO]?\b", name) and " " in name:
        raise HulheError(
            f"{shown} is more than one term. Join them with a comma for hands of either kind, "
            "or with & for hands of both."
        )
    if name in ("ANY", "RANDOM"):
        hands = np.ones(len(deck.hands), bool)
    elif re.fullmatch(_CARD * deck.hole_cards, name):
        hands = (deck.hands == sorted(parse_cards(name))).all(axis=1)
    elif re.search(_WORD, name):
        raise unknown("kind of hand", written, (*MADE_HANDS, "bottom pair", *DRAWS, "any"))
    else:
        alone, climbing = (_classes(name, deck.hole_cards, shown, flag) for flag in (False, True))
        hands = _mask_of(deck, alone)
        if climbing != alone:
            return hands, _mask_of(deck, climbing)
    return hands, hands


def _mask_of(deck: Deck, classes: list[_HandClass]) -> Array:
    ranks, suits = np.divmod(deck.hands[:, ::-1], 4)
    suited, hands = suits[:, 0] == suits[:, -1], np.zeros(len(deck.hands), bool)
    for wanted, suiting in classes:
        hands |= (ranks == wanted).all(axis=1) & {"S": suited, "O": ~suited, "": True}[suiting]
    return hands


def _classes(name: str, hole_cards: int, shown: str, connectors_climb: bool) -> list[_HandClass]:
    pattern = f"({_RANK * hole_cards})({'[SO]?' if hole_cards == 2 else ''})"
    parts = re.fullmatch(rf"{pattern}(?:(\+)|-{pattern})?", name)
    if not parts:
        examples = "AKs, 99+, A5s-A2s or AhKh" if hole_cards == 2 else "A, Q+ or Ah"
        raise HulheError(f"{shown} is not part of a range. Write terms such as {examples}.")
    first, suiting, plus, last, last_suiting = parts.groups()
    start, end = (tuple(sorted(map(RANKS.index, ranks))[::-1]) for ranks in (first, last or first))
    if plus:
        end = _top(start, connectors_climb)
    start, end = sorted([start, end])
    steps = [high - low for low, high in zip(start, end, strict=True)]
    alike = not last or (last_suiting, len(set(last))) == (suiting, len(set(first)))
    if not alike or steps[0] not in (0, steps[-1]):
        raise HulheError(
            f"The ends of {shown} do not match. Write a run such as QQ-88, A5s-A2s or KQo-JTo."
        )
    return [
        (tuple(rank + n * bool(step) for rank, step in zip(start, steps, strict=True)), suiting)
        for n in range(steps[-1] + 1)
    ]


def _top(ranks: tuple[int, ...], connectors_climb: bool) -> tuple[int, ...]:
    """Where a plus ends: a pair climbs to aces, and a kicker to just under the high card."""
    ace, high, low = len(RANKS) - 1, ranks[0], ranks[-1]
    if high == low:
        return (ace,) * len(ranks)
    if high == low + 1 and connectors_climb:
        return ace, ace - 1
    return high, high - 1
