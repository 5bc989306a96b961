import pyspiel
import pytest

import hulhe


def test_openspiel_reads_leduc_as_the_game_that_it_knows(tmp_path):
    hulhe.export(None, tmp_path / "leduc.efg", game="leduc")
    game = pyspiel.load_efg_game((tmp_path / "leduc.efg").read_text())
    uniform = pyspiel.UniformRandomPolicy(game)
    assert len(uniform.policy_table()) == 936
    assert pyspiel.nash_conv(game, uniform) == pytest.approx(4.747222, abs=1e-6)


def test_a_large_game_is_refused(tmp_path):
    with pytest.raises(hulhe.HulheError, match="nodes"):
        hulhe.export(None, tmp_path / "holdem.efg")
    assert not list(tmp_path.iterdir())
