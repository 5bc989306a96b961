import numpy as np
import pyspiel
import pytest

from hulhe import HulheError
from hulhe.game.acpc import format_definition
from hulhe.game.catalog import GAMES

HOLDEM = GAMES["holdem"].betting


def test_holdem_has_the_published_number_of_decisions():
    assert [len(HOLDEM.histories(r)) for r in range(4)] == [8, 70, 630, 5670]


def test_lines_with_the_same_pot_are_different_states():
    assert HOLDEM.locate("rc/") != HOLDEM.locate("crc/")
    assert HOLDEM.locate("rc/") == HOLDEM.locate(" RC")


@pytest.mark.parametrize(
    ("history", "message"),
    [
        ("rrrr", "cap of 3"),
        ("rc/f", "nothing owed"),
        ("rf", "hand is over"),
        ("cc/cc/cc/cc", "hand is over"),
        ("r/c", "not over"),
        ("rx", "holds 'x'"),
    ],
)
def test_impossible_histories_are_refused(history, message):
    with pytest.raises(HulheError, match=message):
        HOLDEM.locate(history)


def test_turns_and_legal_actions_are_openspiels():
    load = pyspiel.universal_poker.load_universal_poker_from_acpc_gamedef
    theirs, rng = load(format_definition(GAMES["holdem"])), np.random.default_rng(0)
    for _ in range(200):
        state, history = theirs.new_initial_state(), ""
        while not state.is_terminal():
            action = rng.choice(state.legal_actions())
            if not state.is_chance_node():
                place = HOLDEM.locate(history)
                rules = HOLDEM.rounds[place.round]
                legal = "".join("fcr"[one] for one in state.legal_actions())
                assert place.seat == state.current_player()
                assert rules.actions(rules.decisions[place.decision]) == legal
                history += "fcr"[action]
            state.apply_action(action)
