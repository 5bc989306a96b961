import numpy as np
import pytest
from scipy.stats import ttest_1samp

import hulhe
from hulhe.players.names import CLASSIC_BOTS

STYLES = ("tight-passive", "loose-passive", "loose-aggressive", "tight-aggressive", "random")

STRONG = ("loki", "poki", "bayesian", "miximax", "q-learner")


def test_every_bot_but_miximax_sits_at_a_full_table():
    names = [name for name in CLASSIC_BOTS if not name.startswith("mixi")]
    for seated in (names[:10], names[-5:]):
        result = hulhe.match(*seated, hands=30, estimator="raw", repeats=1, threads=1)
        assert [one.name for one in result.players] == seated
        assert sum(one.chips for one in result.players) == pytest.approx(0)


@pytest.mark.parametrize("name", ["tight-aggressive", "miximix", *STRONG])
def test_a_seed_fixes_a_match(name):
    first, again = (hulhe.match(name, "random", hands=30, repeats=1, threads=1) for _ in range(2))
    assert first == again


@pytest.mark.parametrize("name", ["pot-odds", *STRONG])
def test_a_bot_beats_a_maniac(name):
    result = hulhe.match(name, "loose-aggressive", hands=300, repeats=1, threads=1)
    assert result.players[0].mbb > 300


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("loki random --game leduc", "hold'em's deck"),
        ("miximax random random", "heads-up only"),
        ("lokki random", "Did you mean 'loki'"),
    ],
)
def test_a_bot_that_cannot_play_is_refused(cli, arguments, message):
    assert message in cli("match", *arguments.split(), status=2).err


@pytest.mark.slow
@pytest.mark.parametrize("name", STRONG)
@pytest.mark.parametrize("weak", ["random", "loose-passive", "loose-aggressive"])
def test_the_strong_bots_beat_the_blind_ones(name, weak):
    assert hulhe.match(name, weak, hands=1000).players[0].interval_mbb[0] > 0


@pytest.mark.slow
@pytest.mark.parametrize("name", CLASSIC_BOTS)
def test_the_blueprint_beats_every_bot(name):
    assert hulhe.match("blueprint", name, hands=10_000).players[0].interval_mbb[0] > 0


@pytest.mark.slow
def test_modelling_helps_loki():
    def won(bot, seed):
        options = {"hands": 3000, "repeats": 1, "seed": seed}
        return np.mean([hulhe.match(bot, one, **options).players[0].mbb for one in STYLES])

    gains = [won("loki", seed) - won("loki-plain", seed) for seed in range(6)]
    assert ttest_1samp(gains, 0).confidence_interval().low > 0


@pytest.mark.slow
def test_miximax_beats_loki():
    assert hulhe.match("miximax", "loki", hands=20_000).players[0].interval_mbb[0] > 0
