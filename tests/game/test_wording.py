import pytest

from hulhe import Game
from hulhe.game.dealing import replay
from hulhe.game.wording import action_labels, action_words


@pytest.mark.parametrize(
    ("game", "history", "labels"),
    [
        ("holdem", "", ["Fold", "Call 5", "Raise to 20"]),
        ("holdem", "c", ["Check", "Raise to 20"]),
        ("holdem", "rrr", ["Fold", "Call 10"]),
        ("holdem", "rc/", ["Check", "Bet 10"]),
        ("holdem", "rc/cc/c", ["Check", "Bet 20"]),
        ("holdem", "rc/cr", ["Fold", "Call 10", "Raise to 20"]),
        ("leduc", "", ["Check", "Bet 2"]),
    ],
)
def test_actions_are_named_as_players_name_them(game, history, labels):
    game = Game.load(game)
    state = replay(game, history)[-1]
    assert action_labels(state) == dict(zip(state.legal, labels, strict=True))
    words = [label.split()[0].lower() for label in labels]
    assert action_words(game.betting, history) == dict(zip(state.legal, words, strict=True))
