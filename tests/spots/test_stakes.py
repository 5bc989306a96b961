"""Spots at other stakes, with rake, and in games with other caps."""

import pytest

import hulhe
from hulhe.game.acpc import format_definition
from hulhe.game.dealing import replay
from hulhe.game.wording import action_labels
from tests.helpers import TESTS

BLUFFING = {"board": "2c7d9hJsKc", "ranges": ["KsKh,4s3s", "QhQd"], "target": 0.002}
TURN = {"board": "AsKdQhJc", "history": "rc/crc/"}


@pytest.mark.parametrize(
    ("stakes", "bet"), [("6/12", 12), ("$3 / $6", 6), ((2, 5), 5), ("0.05/0.10", 0.1)]
)
def test_stakes_set_the_bets(stakes, bet):
    pot = 3 * bet
    solution = hulhe.resolve(**BLUFFING, pot=pot, stakes=stakes, locks=[("c", "any", {"call": 1})])
    assert solution.stakes[1] == bet
    assert solution.ask("4s3s")["raise"] == pytest.approx(bet / (pot + bet), abs=0.01)
    assert solution.value_chips == pytest.approx(pot / 2 * bet / (pot + bet), rel=0.01)
    assert action_labels(replay(solution.game, "cc/cc/cc/rr")[-1])["call"] == f"Call {bet}"


def test_the_winner_pays_rake_on_the_pot_without_an_uncalled_bet():
    solution = hulhe.resolve(**BLUFFING, pot=80, rake=5, rake_cap=5)
    evs = solution.decision(history="rr")["hands"]["KsKh"]["action_ev_chips"]
    assert evs["fold"] == pytest.approx(-60) and evs["call"] == pytest.approx(80 - 5)
    locks = [("", "any", {"raise": 1}), ("r", "any", {"fold": 1})]
    stolen = hulhe.resolve(**BLUFFING, pot=80, rake=5, locks=locks)
    assert stolen.seat_values_chips == pytest.approx((40 - 4, -40))
    tie = hulhe.resolve(board="AsKsQsJsTs", ranges=["22", "33"], pot=80, rake=5, rake_cap=3)
    assert tie.seat_values_chips == pytest.approx((-1.5, -1.5), abs=0.01)


def test_the_command_states_the_bets_the_rake_and_both_values(cli):
    spot = ["resolve", "--board", "2c7d9hJsKc", "--ranges", "AhAd", "QhQd", "--pot", 24]
    assert "bets of 10 and 20 chips" in cli(*spot).out and "Rake" not in cli(*spot).out
    raked = [*spot, "--stakes", "6/12", "--rake", 5, "--rake-cap", 1]
    shown, found = cli(*raked).out, cli(*raked, "--json")
    assert "bets of 6 and 12 chips" in shown and "5% of the pot, up to 1 chip" in shown
    assert (found["stakes"], found["rake"], found["rake_cap"]) == ([6, 12], 5, 1)
    assert found["seat_values_chips"] == pytest.approx([11, -12], abs=0.03)


@pytest.mark.parametrize("stakes", [None, "6/12", "0.25/0.5"])
def test_a_saved_spot_keeps_its_stakes_and_rake(tmp_path, stakes):
    solution = hulhe.resolve(**BLUFFING, pot=30, stakes=stakes, rake=5, rake_cap=2)
    solution.save(tmp_path / "spot.h5")
    loaded = hulhe.load_spot(tmp_path / "spot.h5")
    for name in ("game", "stakes", "rake", "rake_cap", "seat_values_chips"):
        assert getattr(loaded, name) == getattr(solution, name)
    for old, new in zip(solution.to_records(), loaded.to_records(), strict=True):
        assert new == pytest.approx(old, abs=1e-4)
    again = hulhe.resolve(**BLUFFING, pot=30, game=loaded.game, rake=5, rake_cap=2)
    assert again.value_chips == solution.value_chips


def test_only_spots_take_fractions_of_a_chip():
    game = hulhe.resolve(**BLUFFING, pot=3, stakes="0.5/1").game
    with pytest.raises(hulhe.HulheError, match="fractions of a chip"):
        hulhe.match("uniform", "always-call", game=game, hands=2)


def test_both_versions_of_the_file_open():
    old, new = (hulhe.load_spot(TESTS / f"stored/v{version}-spot.h5") for version in (1, 2))
    assert (old.rake, old.rake_cap, sum(old.seat_values_chips)) == (0, None, 0)
    assert (new.stakes, new.pot, new.rake, new.rake_cap) == ((0.5, 1), 4, 5, 0.25)
    evs = new.decision(history="rr")["hands"]["KsKh"]["action_ev_chips"]
    assert evs["call"] == pytest.approx(4 - 0.25)


def test_a_strategy_gives_the_same_spot_at_any_scale(short_strategy):
    small, big = short_strategy.game.raise_sizes[0], short_strategy.game.raise_sizes[-1]
    own = hulhe.resolve(short_strategy, **TURN, iterations=20)
    scaled = hulhe.resolve(short_strategy, **TURN, iterations=20, stakes=(small / 4, big / 4))
    assert (4 * scaled.pot, 4 * scaled.value_chips) == pytest.approx((own.pot, own.value_chips))


def test_a_strategy_serves_its_game_in_other_chips(tmp_path, cli):
    strategy = hulhe.load(path := TESTS / "stored/v1-leduc.h5")
    game = strategy.game.replace(blinds=[5, 5], raise_sizes=[10, 20])
    (tmp_path / "big.game").write_text(format_definition(game))
    assert hulhe.load(path, game).ask("Kh", "Qs", "rc/r") == strategy.ask("Kh", "Qs", "rc/r")
    own, scaled = (hulhe.value(path, "always-call", game=one) for one in (None, game))
    assert (scaled.mbb, scaled.chips) == pytest.approx((own.mbb, 5 * own.chips))
    cli("match", path, "uniform", "--game", tmp_path / "big.game", "--hands", 10)
    for other in (game.replace(blinds=[4, 4]), game.replace(caps=[2, 3])):
        with pytest.raises(hulhe.HulheError, match="is for leduc"):
            hulhe.load(path, other)


def test_a_strategy_gives_the_ranges_for_another_cap():
    strategy = hulhe.load(TESTS / "stored/v1-leduc.h5")

    def weights(caps, history):
        game = strategy.game.replace(caps=caps)
        solution = hulhe.resolve(strategy, board="Qs", history=history, game=game)
        hands = solution.decision()["hands"]
        return solution, {name: (h["weight"], h["opponent_weight"]) for name, h in hands.items()}

    higher, found = weights([3, 4], "rrc/")
    assert found == weights([2, 2], "rrc/")[1] and not higher.assumed
    assert "raise" in higher.decision(history="rrc/rrr")["hands"]["Qh"]["action_ev_chips"]
    past, found = weights([3, 4], "rrrc/")
    assert (past.assumed, past.pot) == (["rrr"], 14)
    bets = {hand: strategy.ask(hand)["raise"] for hand in found}
    assert {hand: own for hand, (own, _) in found.items()} == pytest.approx(
        {hand: prob / max(bets.values()) for hand, prob in bets.items()}
    )
    # With a lower cap, the hands that would have raised call.
    found = weights([1, 2], "rc/")[1]
    stays = {hand: 1 - strategy.ask(hand, "", "r")["fold"] for hand in found}
    assert {hand: theirs for hand, (_, theirs) in found.items()} == pytest.approx(stays, abs=1e-6)
