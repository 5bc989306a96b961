import numpy as np
import pandas
import pytest

import hulhe
from tests.naive import play as naive


def test_each_cell_is_the_exact_value(leduc):
    players = [leduc, hulhe.load("uniform", "leduc"), hulhe.solve(game="leduc", iterations=3)]
    table = hulhe.cross_table(players)
    assert table.exact and table.names == ["leduc", "uniform", "leduc-2"]
    for i, j in np.argwhere(~np.eye(3, dtype=bool)):
        expected = naive.values(leduc.game, players[i].ask, players[j].ask)
        assert table.values[i][j].chips_by_seat == pytest.approx(expected, abs=1e-5)
    frame = pandas.DataFrame(table.to_records()).set_index(["name", "opponent"])
    assert frame.mbb["uniform", "leduc"] == table.to_numpy()[1, 0] < -500


def test_an_estimate_is_marked_on_both_sides(cli, leduc):
    leduc.save("a.h5")
    names = ["a.h5", "always-call", "always-raise", "--game", "leduc"]
    assert "Every value is exact" in cli("value", *names).out
    assert cli("value", *names, "--boards", 5).out.count(" ± ") == 7
    found = cli("value", *names, "--boards", 5, "--json")
    low, high = found["values"][1][0]["interval_mbb"]
    assert not found["exact"] and low < found["mbb"][1][0] == -found["mbb"][0][1] < high
