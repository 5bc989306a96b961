"""Checking that the cards and the history in a question fit the game and each other."""

from hulhe.cards.notation import format_cards, parse_cards
from hulhe.game.betting import Place
from hulhe.game.rules import Game
from hulhe.runtime.errors import HulheError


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
