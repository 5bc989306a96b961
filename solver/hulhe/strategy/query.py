"""Checking that the cards and the history in a question fit the game and each other."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hulhe.cards.deck import card_masks
from hulhe.cards.notation import format_cards, parse_cards
from hulhe.game.betting import Betting, Place
from hulhe.game.rules import Game
from hulhe.runtime.arguments import as_texts
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError

_NO_CARD = 52
#: The card that two bytes name.
_CARD_OF_PAIR = np.full(2**16, _NO_CARD)
_CARD_OF_PAIR[np.frombuffer(format_cards(range(52)).encode(), "<u2")] = range(52)


def cards_in(game: Game, text: str) -> list[int]:
    """Cards, all of which the game's deck must hold."""
    cards, deck = parse_cards(text), game.deck().card_set
    for card in cards:
        if card not in deck:
            names = " ".join(format_cards([one]) for one in sorted(deck))
            raise HulheError(f"{format_cards([card])} is not in {game.name}'s deck: {names}.")
    return cards


def read_spot(game: Game, board: str, history: str) -> tuple[list[int], Place]:
    """The board's cards, and the decision that follows the history."""
    cards, place = cards_in(game, board), game.betting.locate(history)
    if len(cards) != (size := game.board_size(place.round)):
        raise HulheError(
            f"The history {history!r} is in {game.round_name(place.round)}, which has {size} "
            f"board card{'s' * (size != 1)}, but the board {board!r} has {len(cards)}."
        )
    return cards, place


def read_hand(game: Game, hand: str, board: list[int]) -> int:
    """The number of a private hand."""
    cards = cards_in(game, hand)
    if len(cards) != game.hole_cards:
        raise HulheError(
            f"The hand {hand!r} has {len(cards)} card{'s' * (len(cards) != 1)}, "
            f"but a hand in {game.name} has {game.hole_cards}."
        )
    if shared := [card for card in cards if card in board]:
        raise HulheError(
            f"{format_cards(shared[:1])} is given twice, in the hand and on the board. "
            "A deck has one of each."
        )
    return game.deck().hand_index(cards)


class Decisions(NamedTuple):
    """Many questions, as arrays with a row for each."""

    rounds: Array
    entries: Array
    decisions: Array
    boards: Array  #: [question, card]; the cards past a board's end mean nothing
    hands: Array


def read_decisions(
    game: Game, hands: Sequence[str], boards: Sequence[str], histories: Sequence[str]
) -> Decisions:
    """What `read_spot` and `read_hand` give, for many questions at once."""
    hands, boards = as_texts("hands", hands), as_texts("boards", boards)
    if not len(hands) == len(boards) == len(histories := as_texts("histories", histories)):
        raise HulheError(
            f"There are {len(hands):,} hands, {len(boards):,} boards and {len(histories):,} "
            "histories. Give one of each for every decision."
        )
    numbers = {history: number for number, history in enumerate(dict.fromkeys(histories))}
    places = np.array(list(map(_place_finder(game.betting), numbers)), np.int64)
    which = np.fromiter(map(numbers.__getitem__, histories), np.int64, len(histories))
    rounds, entries, decisions = places.reshape(-1, 3).T[:, which]
    sizes = np.array(game.board_sizes)[rounds]
    holes, held = _plain_cards(hands, game.hole_cards, game.hole_cards)
    cards, shown = _plain_cards(boards, sizes, game.board_sizes[-1])
    is_plain = np.bitwise_count(seen := held | shown) == game.hole_cards + sizes
    is_plain &= seen & ~card_masks(game.deck().cards) == 0
    for row in np.flatnonzero(~is_plain).tolist():  # another spelling, or a mistake
        cards[row, : sizes[row]] = board = read_spot(game, boards[row], histories[row])[0]
        holes[row] = game.deck().hands[read_hand(game, hands[row], board)]
    return Decisions(rounds, entries, decisions, cards, game.deck().hand_indices(holes))


def _place_finder(betting: Betting) -> Callable[[str], tuple[int, int, int]]:
    """A quicker `locate`, which looks up the betting of each round that is plainly written."""
    ways = [{way: i for i, way in enumerate(rules.continuations)} for rules in betting.rounds]
    decisions = [{at: i for i, at in enumerate(rules.decisions)} for rules in betting.rounds]

    def place_of(history: str) -> tuple[int, int, int]:
        (*earlier, within), entry = history.split("/"), 0
        try:
            for r, way in enumerate(earlier):
                entry = entry * len(ways[r]) + ways[r][way]
            return len(earlier), entry, decisions[len(earlier)][within]
        except LookupError:
            place = betting.locate(history)
            return place.round, place.entry, place.decision

    return place_of


def _plain_cards(texts: list[str], sizes: Array | int, most: int) -> tuple[Array, Array]:
    """[text, card] cards, and a mask of each text's.

    Unless a text is so many cards written as in "AhKh", its mask has a bit that is no card's.
    """
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    joined = "".join(texts).encode("ascii", "replace") + bytes(2 * most)
    pairs: Array = np.ndarray(max(len(joined) - 1, 0), "<u2", joined, strides=(1,))
    starts, cards = lengths.cumsum() - lengths, np.empty((len(texts), most), np.int64)
    masks = np.where(lengths == 2 * sizes, 0, 1 << _NO_CARD)
    for i in range(most):
        cards[:, i] = card = _CARD_OF_PAIR.take(pairs[starts + 2 * i])
        masks |= (lengths > 2 * i) << card
    return cards, masks
