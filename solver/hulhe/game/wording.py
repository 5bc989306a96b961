"""What players call seats, actions and starting hands."""

from collections.abc import Sequence

from hulhe.cards.notation import RANKS
from hulhe.game.dealing import BettingState
from hulhe.game.rules import Game


def seat_name(game: Game, seat: int) -> str:
    """At a table of two."""
    if len(set(game.blinds)) > 1:
        return "big blind" if game.blinds[seat] == game.big_blind else "dealer"
    return "first player" if seat == game.first_seats[0] else "second player"


def action_labels(betting_state: BettingState) -> dict[str, str]:
    """For each legal action, words such as "Check" or "Call 10"."""
    game = betting_state.game
    owed = max(betting_state.paid) - betting_state.paid[betting_state.seat]
    blind = game.big_blind if betting_state.round == 0 and len(set(game.blinds)) > 1 else 0
    level = blind + (betting_state.raises + 1) * game.raise_sizes[betting_state.round]
    labels = {
        "fold": "Fold",
        "call": f"Call {owed}" if owed else "Check",
        "raise": f"Raise to {level}" if blind or betting_state.raises else f"Bet {level}",
    }
    return {action: labels[action] for action in betting_state.legal}


def class_name(cards: Sequence[int]) -> str:
    """A starting hand without its suits' names, from its cards, the higher first.

    >>> class_name([51, 47]), class_name([51, 50]), class_name([0])
    ('AKs', 'AA', '2')
    """
    ranks = "".join(RANKS[card // 4] for card in cards)
    if len(set(ranks)) == 1:
        return ranks
    return ranks + ("s" if cards[0] % 4 == cards[1] % 4 else "o")
