import pytest

import hulhe
from tests.helpers import REFERENCE, reference_game


@pytest.mark.parametrize("name", REFERENCE)
def test_best_responses_to_fixed_players(name):
    for player, expected in REFERENCE[name]["best_response"].items():
        found = hulhe.exploitability(player, game=reference_game(name))
        assert found.exact
        assert found.best_response_chips == pytest.approx(expected, rel=1e-5, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("player", "by_seat"),
    [
        ("always-fold", (500, 1000)),
        ("always-call", (1163.4758, 1163.4758)),
        ("always-raise", (3697.6929, 3697.6929)),
        ("call-or-raise", (2214.9895, 2598.1124)),
        ("uniform", (2531.7511, 4400.8921)),
    ],
)
def test_full_holdem_exactly(player, by_seat):
    found = hulhe.exploitability(player, exact=True)
    assert [100 * chips for chips in found.best_response_chips] == pytest.approx(by_seat, abs=0.01)


def test_full_holdem_from_a_few_flops():
    found = hulhe.exploitability("always-call", flops=8)
    assert not found.exact
    assert found.interval_mbb[0] < 1163.4758 < found.interval_mbb[1]
    assert found.mbb == pytest.approx(1163.4758, rel=0.03)
