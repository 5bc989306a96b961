import numpy as np
import pytest

import hulhe
from hulhe.game.catalog import GAMES
from hulhe.opponents.inference import infer
from hulhe.opponents.observed_hands import ObservedHand, read_observed_hands
from hulhe.strategy.mix import mix
from tests.helpers import data_file, erratic
from tests.histories.samples import STARS


def test_hidden_folds_are_put_down_to_the_cards_that_never_show():
    rng, seen = np.random.default_rng(0), []
    for own, opponent in (rng.permutation(["Qs", "Ks", "As"])[:2] for _ in range(6000)):
        calls = rng.random() < {"Qs": 0.1, "Ks": 0.7, "As": 1}[own]
        seen.append(ObservedHand(1, "rc" if calls else "rf", own * calls, "", opponent))
    model = infer("a", seen, hulhe.solve(game="kuhn")).strategy
    found = [model.ask(hand, history="r")["call"] for hand in ("Qs", "Ks", "As")]
    assert found == pytest.approx([0.1, 0.7, 1], abs=0.04)


def test_a_mix_plays_as_a_coin_between_two_strategies():
    game = GAMES["leduc"]
    one, other, opponent = (hulhe.tabulate(erratic(game, seed), game) for seed in range(3))
    expected = 0.7 * hulhe.value(one, opponent).chips + 0.3 * hulhe.value(other, opponent).chips
    assert hulhe.value(mix(one, other, 0.3), opponent).chips == pytest.approx(expected, abs=1e-4)


HEADS_UP = """variant = 'FT'
antes = [0, 0]
blinds_or_straddles = [{blinds}]
small_bet = 2
big_bet = 4
starting_stacks = [{stack}, 100]
players = ['Zoé', 'b']
actions = ['d dh p1 ????', 'd dh p2 ????', 'p2 cbr 4', 'p1 cc', 'd db 7h8h9d', {flop}]
"""


def test_every_hand_is_accounted_for(tmp_path):
    folds = "'p1 cbr 2', 'p2 f'"
    texts = [
        HEADS_UP.format(blinds="1, 2", stack=100, flop=folds),
        HEADS_UP.format(blinds="1, 2", stack=5, flop="'p1 cbr 1', 'p2 f'"),
        HEADS_UP.format(blinds="2, 2", stack=100, flop=folds),
        "variant = 'NT'",
        STARS,
    ]
    for number, text in enumerate(texts):
        (tmp_path / str(number)).write_text(text, "utf-8")
    found = read_observed_hands((tmp_path,), "Zoé", GAMES["holdem"])
    assert found.used == [(0, "rc/rf", "", "7h8h9d", ""), (0, "rc/", "", "7h8h9d", "")]
    assert found.cut_short == {"an all-in, or another size of bet": 1}
    assert found.left_out.total() + found.unread.total() == 3
    assert found.left_out["more than two players"] == found.unread["another game"] == 1


def test_public_heads_up_hands_are_all_used():
    log = data_file("acpc-logs/holdem.limit.2p.log")
    player = next(hulhe.read_hands(log)).players[0]
    found = read_observed_hands((log,), player, GAMES["holdem"])
    assert (len(found.used), found.cut_short, found.left_out) == (1000, {}, {})
