"""The values of a searching player's actions, against plain recursion over its solved spots."""

import numpy as np
import pytest

import hulhe
from hulhe.cards.notation import parse_cards
from hulhe.game.betting import ACTION_NAMES
from hulhe.game.dealing import NOBODY, replay
from hulhe.strategy.query import read_hand, read_spot
from hulhe.values import evaluator
from hulhe.values.evaluator import Evaluator
from hulhe.values.solved import SolvedDecision
from tests.naive import cards as naive_cards


@pytest.fixture(scope="module")
def searcher(short_strategy):
    return hulhe.Resolver(short_strategy, rounds=2, method="hybrid", iterations=150, threads=1)


def split(cards):
    return tuple(cards[i : i + 2] for i in range(0, len(cards), 2))


def best_reply(searcher, hand, board, state, seat, reach):
    """A hand's chips, summed over the opposing hands in `reach`."""
    game = searcher.game
    if state.seat == NOBODY and not state.is_showdown:
        sign = -1 if replay(game, state.history)[-2].seat == seat else 1
        return sign * min(state.paid) * sum(reach.values())
    if state.seat == NOBODY:
        return state.paid[0] * sum(
            weight * naive_cards.result(game, split(hand), split(other), split(board))
            for other, weight in reach.items()
        )
    if len(board) < 2 * state.board_size:
        cards = set(naive_cards.deck(game)) - {*split(hand + board)}
        apart = {card: {o: w for o, w in reach.items() if card not in o} for card in cards}
        won = (best_reply(searcher, hand, board + c, state, seat, apart[c]) for c in cards)
        return sum(won) / (len(cards) - 2)
    if state.seat == seat:
        return max(
            best_reply(searcher, hand, board, state.after(a), seat, reach) for a in state.legal
        )
    play = SolvedDecision(searcher, *read_spot(game, board, state.history)).action_probs
    rows = {other: play[game.deck().hand_names.index(other)] for other in reach}
    after = {
        action: {o: w * rows[o][ACTION_NAMES.index(action)] for o, w in reach.items()}
        for action in state.legal
    }
    return sum(best_reply(searcher, hand, board, state.after(a), seat, after[a]) for a in after)


@pytest.mark.parametrize(
    ("hand", "board", "history"),
    [
        ("AhQc", "KdJdQhAc", "rc/cc/"),
        ("JcJh", "KdJdQdAd", "cc/rc/c"),
        ("KsQc", "KdJdQhAcJs", "rc/cc/crc/r"),
        ("JcJh", "AdKdQdAhAc", "crc/crc/rc/"),
    ],
)
def test_values_are_those_of_a_best_reply_in_the_solved_spot(searcher, hand, board, history):
    game, values = searcher.game, Evaluator(searcher, searcher)
    cards, place = read_spot(game, board, history)
    every_hand, state = values.at(cards, place), replay(game, history)[-1]
    reach = {
        other: weight
        for other, weight in zip(
            game.deck().hand_names, every_hand.reached.ranges[1 - place.seat], strict=True
        )
        if {*parse_cards(other)}.isdisjoint(parse_cards(hand + board))
    }
    expected = {
        action: best_reply(searcher, hand, board, state.after(action), place.seat, reach)
        / sum(reach.values())
        for action in state.legal
    }
    found = hulhe.action_values(searcher, hand, board, history)
    assert dict(found) == pytest.approx(expected, abs=2e-3)
    assert found.values_from == "solved spot" and "solving the spot" in found.note
    np.testing.assert_allclose(every_hand.chips[read_hand(game, hand, cards)], found.to_numpy())


def test_the_advice_agrees_with_the_values_on_every_line(searcher):
    game, values = searcher.game, Evaluator(searcher, searcher)
    for entry in game.betting.entries(2):
        cards, place = read_spot(game, "KdJdQhAc", entry)
        found = values.at(cards, place)
        given_up = np.fmax.reduce(found.chips, 1) - np.nansum(found.action_probs * found.chips, 1)
        mean = np.average(np.nan_to_num(given_up), weights=found.reached.ranges[place.seat])
        assert mean < 0.01 * 2 * game.betting.stakes(2)[place.entry]


def test_on_a_common_line_the_advice_is_the_players_own(short_strategy):
    player = hulhe.Resolver(short_strategy, rounds=2, method="unsafe", iterations=20)
    for question in (("AhQc", "KdJdQhAc", "rc/cc/c"), ("KsQc", "KdJdQhAcJs", "rc/cc/cc/r")):
        advice = hulhe.action_values(player, *question).advice
        assert advice == pytest.approx(player.ask(*question))


def test_the_blueprint_plays_out_a_round_with_too_many_spots_after_it(
    searcher, short_strategy, monkeypatch
):
    monkeypatch.setattr(evaluator, "_MOST_SECONDS", 0)
    question = ("AhQc", "KdJdQh", "rc/c")
    found = hulhe.action_values(searcher, *question)
    assert dict(found) == pytest.approx(dict(hulhe.action_values(short_strategy, *question)))
    assert (found.values_from, found.exact) == ("blueprint", False) and "rough" in found.note
