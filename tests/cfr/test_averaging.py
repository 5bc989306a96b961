"""How `cfr` and `cfr+` relate to OpenSpiel's: the same iterates, and seat 0's average one ahead."""

import numpy as np
import pyspiel
import pytest
from open_spiel.python.policy import TabularPolicy

import hulhe

LEDUC = pyspiel.load_game("leduc_poker")
ITERATIONS = 6


@pytest.fixture(scope="module")
def states():
    """One for each information set."""
    return TabularPolicy(LEDUC).states


def own_choices(state):
    """The information set and action of each earlier decision of the player to act."""
    replayed = LEDUC.new_initial_state()
    for action in state.history():
        if replayed.current_player() == state.current_player():
            yield replayed.information_state_string(), action
        replayed.apply_action(action)


@pytest.fixture(scope="module")
def sequences(states):
    """Each seat's own choices, up to and including every action of every information set."""
    by_seat = [], []
    for state in states:
        earlier, name = list(own_choices(state)), state.information_state_string()
        by_seat[state.current_player()].extend([*earlier, (name, a)] for a in state.legal_actions())
    return by_seat


@pytest.mark.parametrize(
    ("method", "peer", "power"), [("cfr", pyspiel.CFRSolver, 0), ("cfr+", pyspiel.CFRPlusSolver, 1)]
)
def test_only_seat_0s_average_differs_from_open_spiels(method, peer, power, states, sequences):
    def plan(policy):
        """[seat, sequence] own reach: the form in which strategies are averaged."""
        names = (state.information_state_string() for state in states)
        table = {name: dict(policy.get_state_policy(name)) for name in names}
        return np.array(
            [[np.prod([table[at].get(a, 0) for at, a in one]) for one in own] for own in sequences]
        )

    def our_plan(strategy):
        return plan(hulhe.openspiel_policy(strategy, LEDUC))

    ours, theirs = hulhe.Solver(game="leduc", method=method, threads=1), peer(LEDUC)
    iterates = [plan(theirs.current_policy())]
    for _ in range(ITERATIONS):
        ours.step()
        # Where a regret is exactly zero, float32 can leave 1e-8, and regret matching follows it.
        for table in ours._tables.state()["regret"].values():
            table[np.abs(table) < 1e-6] = 0
        theirs.evaluate_and_update_policy()
        iterates.append(plan(theirs.current_policy()))
        np.testing.assert_allclose(our_plan(ours.current()), iterates[-1], atol=2e-4)

    weights = np.arange(1, ITERATIONS + 1) ** power
    before, after = (np.average(some, 0, weights) for some in (iterates[:-1], iterates[1:]))
    np.testing.assert_allclose(plan(theirs.average_policy()), before, atol=1e-9)
    np.testing.assert_allclose(our_plan(ours.average()), [after[0], before[1]], atol=2e-4)
    assert np.abs(after - before).max(axis=1).min() > 0.05  # so a step in either seat would show
