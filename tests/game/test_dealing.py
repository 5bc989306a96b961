import random
from dataclasses import replace

import numpy as np
import pokerkit
import pytest

from hulhe import HulheError
from hulhe.cards.notation import format_cards
from hulhe.cards.ranking import dealt_strengths
from hulhe.game.catalog import GAMES, load_game
from hulhe.game.dealing import NOBODY, opening, replay
from hulhe.game.tree import tree_of
from tests.helpers import data_file

UNIT = 2520  # any number of winners can split a multiple of this


def pokerkit_hand(seats):
    automatic = set(pokerkit.Automation) - {
        pokerkit.Automation.HOLE_DEALING,
        pokerkit.Automation.BOARD_DEALING,
        pokerkit.Automation.CARD_BURNING,
    }
    return pokerkit.FixedLimitTexasHoldem.create_state(
        tuple(automatic), True, 0, (UNIT, 2 * UNIT), 2 * UNIT, 4 * UNIT, 1000 * UNIT, seats
    )


@pytest.mark.filterwarnings("ignore:A card being dealt")
@pytest.mark.parametrize("seats", range(2, 11))
def test_random_hands_agree_with_pokerkit(seats):
    sizes = (2 * UNIT, 2 * UNIT, 4 * UNIT, 4 * UNIT)
    game = replace(GAMES["holdem"], blinds=(2 * UNIT, UNIT), raise_sizes=sizes, caps=(4,) * 4)
    game, rng, splits = game.for_seats(seats), random.Random(seats), 0
    for number in range(12):
        cards = rng.sample(range(52), 2 * seats + 5)
        if number % 3 == 0:  # a straight on the board, which is seldom beaten
            cards = [*rng.sample(range(32), 2 * seats), 32, 37, 42, 47, 48]
        holes, board = np.reshape(cards[:-5], (seats, 2)), cards[-5:]
        theirs, betting_state, shown = pokerkit_hand(seats), opening(game), 0
        for hole in holes:
            theirs.deal_hole(format_cards(hole))
        while betting_state.seat != NOBODY:
            if (size := game.board_size(betting_state.round)) > shown:
                theirs.burn_card("??")
                theirs.deal_board(format_cards(board[shown:size]))
                shown = size
            assert theirs.actor_index == betting_state.seat
            assert theirs.can_complete_bet_or_raise_to() == ("raise" in betting_state.legal)
            assert bool(theirs.checking_or_calling_amount) == ("fold" in betting_state.legal)
            action = rng.choice([*betting_state.legal, *["call"] * 4])
            moves = {"fold": theirs.fold, "call": theirs.check_or_call}
            moves.get(action, theirs.complete_bet_or_raise_to)()
            betting_state = betting_state.after(action)
        won = betting_state.winnings(
            dealt_strengths(np.array([board]), holes[None], False)[0].tolist()
        )
        assert not theirs.status and list(won) == list(theirs.payoffs)
        splits += betting_state.is_showdown and sum(one >= 0 for one in won) > 1
    assert splits


def test_the_flat_tree_has_the_published_number_of_decisions():
    nodes = tree_of(GAMES["holdem"]).nodes
    assert np.bincount(nodes["round"][nodes["seat"] != NOBODY]).tolist() == [8, 70, 630, 5670]


def test_a_larger_table_follows_acpc():
    path = data_file("games/unsupported/holdem.limit.3p.game")
    assert GAMES["holdem"].for_seats(3) == load_game(path, any_seats=True)


@pytest.mark.parametrize("history", ["rrrr", "cf", "rc", "r/c", "fc", "x", "rc//"])
def test_a_history_that_the_dealer_would_not_write_is_refused(history):
    with pytest.raises(HulheError, match="the betting"):
        replay(GAMES["holdem"], history)
