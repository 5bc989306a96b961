"""What players call seats, actions and starting hands."""

from collections.abc import Sequence

from hulhe.cards.notation import RANKS
from hulhe.game.betting import ACTION_NAMES, Betting
from hulhe.game.dealing import BettingState
from hulhe.game.rules import Game


def seat_name(game: Game, seat: int) -> str:
    """At a table of two."""
    if len(set(game.blinds)) > 1:
        return "big blind" if game.blinds[seat] == game.big_blind else "dealer"
    return "first player" if seat == game.first_seats[0] else "second player"


def action_words(betting: Betting, history: str) -> dict[str, str]:
    """What players call each legal action after a history: fold, check, call, bet or raise.

    The keys are the actions' fixed names, `fold`, `call` and `raise`.

    >>> holdem = Game.load("holdem").betting
    >>> action_words(holdem, "c"), action_words(holdem, "rc/")
    ({'call': 'check', 'raise': 'raise'}, {'call': 'check', 'raise': 'bet'})
    """
    place = betting.locate(history)
    rules = betting.rounds[place.round]
    within = rules.decisions[place.decision]
    legal, is_opened = rules.actions(within), "r" in within or len(set(rules.blinds)) > 1
    words = ("fold", "call" if "f" in legal else "check", "raise" if is_opened else "bet")
    return {name: word for name, word in zip(ACTION_NAMES, words, strict=True) if name[0] in legal}


def action_labels(betting_state: BettingState) -> dict[str, str]:
    """For each legal action at a table of two, words such as "Check" or "Call 10"."""
    if not betting_state.legal:
        return {}
    game = betting_state.game
    owed = max(betting_state.paid) - betting_state.paid[betting_state.seat]
    blind = game.big_blind if betting_state.round == 0 and len(set(game.blinds)) > 1 else 0
    level = blind + (betting_state.raises + 1) * game.raise_sizes[betting_state.round]
    amounts = {"call": f" {owed:.12g}", "bet": f" {level:.12g}", "raise": f" to {level:.12g}"}
    words = action_words(game.betting, betting_state.history)
    return {action: word.capitalize() + amounts.get(word, "") for action, word in words.items()}


def assumed_note(histories: Sequence[str]) -> str:
    """What every command and page says of the lines whose ranges are assumed."""
    return (
        f"The strategy never takes the line {' or '.join(histories)}, so that player is assumed to "
        "keep the range that they had."
    )


def class_name(cards: Sequence[int]) -> str:
    """A starting hand without its suits' names, from its cards, the higher first.

    >>> class_name([51, 47]), class_name([51, 50]), class_name([0])
    ('AKs', 'AA', '2')
    """
    ranks = "".join(RANKS[card // 4] for card in cards)
    if len(set(ranks)) == 1:
        return ranks
    return ranks + ("s" if cards[0] % 4 == cards[1] % 4 else "o")
