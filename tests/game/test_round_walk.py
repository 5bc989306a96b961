from math import prod

import numpy as np
import pytest

from hulhe.game.betting import ACTIONS, Round
from hulhe.game.round_walk import action_values, best_actions, reach_down, reach_onward, values_up

RULES = Round(first_seat=1, raise_size=2, cap=3, blinds=(2, 1))
RNG = np.random.default_rng(0)
WEIGHTS = RNG.random((len(RULES.decisions), 4, 3)) * RULES.legal[:, None]
PLAY = WEIGHTS / WEIGHTS.sum(axis=-1, keepdims=True)
AT_ENDS = {end: RNG.normal(size=4) for end in RULES.ends}


def naive_reach(history, seats, start=""):
    return prod(
        PLAY[RULES.decisions.index(history[:n]), :, ACTIONS.index(history[n])]
        for n in range(len(start), len(history))
        if RULES.actor(history[:n]) in seats
    ) * np.ones(4)


@pytest.mark.parametrize("start", ["", "r", "cr"])
@pytest.mark.parametrize("seat", [0, 1])
def test_reach_is_the_product_of_a_seats_own_probabilities(seat, start):
    reach = reach_down(RULES, seat, np.ones(4), PLAY, start)

    assert set(reach) == {at for at in RULES.decisions + RULES.ends if at.startswith(start)}
    for history, found in reach.items():
        np.testing.assert_allclose(found, naive_reach(history, [seat], start))


def test_onward_entries_are_numbered_with_the_earlier_round_most_significant():
    onward = reach_onward(RULES, reach_down(RULES, 0, np.ones(4), PLAY))

    expected = [naive_reach(end, [0])[entry] for entry in range(4) for end in RULES.continuations]
    np.testing.assert_allclose(onward, expected)


@pytest.mark.parametrize("seat", [0, 1, None])
def test_the_value_weights_each_end_by_the_play_that_leads_there(seat):
    seats = [0, 1] if seat is None else [seat]

    expected = sum(naive_reach(end, seats) * value for end, value in AT_ENDS.items())
    np.testing.assert_allclose(values_up(RULES, seat, AT_ENDS, PLAY)[""], expected)


def test_play_can_depend_on_the_values():
    values = values_up(RULES, 1, AT_ENDS, lambda _, by_action: best_actions(by_action))

    for decision in np.array(RULES.decisions)[RULES.decides(1)]:
        best = np.nanmax(action_values(values, decision), axis=-1)
        np.testing.assert_array_equal(values[decision], best)
