"""Each writer of hands against its reader, in games that are drawn at random."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import hulhe
from hulhe.game.catalog import GAMES
from hulhe.histories.acpc import game_of_log, log_name
from hulhe.histories.record import composed
from tests.histories.samples import FILES

QUICK = settings(max_examples=30, deadline=None, derandomize=True)
NAMES = st.text('ab#;/|: "\\\x1b\xa0\ufeff\u0301é张Д', min_size=1, max_size=5)


@st.composite
def games(draw):
    rounds = draw(st.integers(1, 3))

    def by_round(values):
        return draw(st.tuples(*[values] * rounds))

    try:
        return hulhe.Game(
            blinds=draw(st.sampled_from([(1, 1), (2, 1), (1, 2), (5, 2), (3, 0)])),
            raise_sizes=by_round(st.integers(1, 6)),
            first_seats=by_round(st.integers(0, 1)),
            caps=by_round(st.integers(1, 3)),
            suits=draw(st.integers(2, 4)),
            ranks=draw(st.integers(4, 6)),
            hole_cards=draw(st.integers(1, 2)),
            board_cards=by_round(st.integers(0, 1)),
            name=draw(NAMES | st.just("holdem")),
        )
    except hulhe.HulheError:
        assume(False)


def named(name):
    class Bot:
        learns = False

        def act(self, view):
            return view.legal[(view.number + len(view.history)) % len(view.legal)]

    Bot.name = name
    return Bot()


def without_sources(path):
    return [hand[1:] for hand in hulhe.read_hands(path)]


@QUICK
@given(games() | st.sampled_from([*GAMES.values()]), NAMES, NAMES, st.integers(0, 99))
def test_a_matchs_log_gives_back_its_game_and_its_money(game, first, second, seed):
    with tempfile.TemporaryDirectory() as folder:
        log, copy = Path(folder, "a.log"), Path(folder, "b.log")
        played = hulhe.match(
            named(first), named(second), game=game, hands=12, seed=seed, estimator="raw", log=log
        )
        summary = hulhe.summarise_hands(log, to="acpc", output=copy)
        assert game_of_log(log) == game
        assert (summary["hands"], summary["written"], summary["skipped"]) == (12, 12, 0)
        won = sorted(player.mbb for player in played.players)
        assert sorted(player["mbb"] for player in summary["players"]) == pytest.approx(won)
        assert sorted(player.mbb for player in hulhe.score(copy).players) == pytest.approx(won)
        assert without_sources(copy) == without_sources(log)


@settings(QUICK, max_examples=10)
@given(NAMES, st.integers(2, 4), st.integers(0, 99))
def test_phh_gives_back_the_hands_of_a_log(name, seats, seed):
    with tempfile.TemporaryDirectory() as folder:
        log, phh, copy = (Path(folder, file) for file in ("a.log", "a.phhs", "b.log"))
        bots = [named(name), *["uniform"] * (seats - 1)]
        hulhe.match(*bots, hands=seats, seed=seed, estimator="raw", log=log)
        hulhe.summarise_hands(log, to="phh", output=phh)
        hulhe.summarise_hands(phh, to="acpc", output=copy)
        assert without_sources(copy) == without_sources(log)


@QUICK
@given(NAMES.map(lambda name: f"x{name}x"))
def test_a_sites_names_and_money_survive_both_formats(name):
    text = (FILES / "stars-fixed-limit.txt").read_text("utf-8").replace("ann", name)
    with tempfile.TemporaryDirectory() as folder:
        site, phh, log = (Path(folder, file) for file in ("a.txt", "a.phhs", "a.log"))
        site.write_text(text, "utf-8")
        hulhe.summarise_hands(site, to="phh", output=phh)
        hulhe.summarise_hands(site, to="acpc", output=log)
        (hand,), (in_phh,), (in_log,) = map(hulhe.read_hands, (site, phh, log))
        assert hand.players[1] == composed(" ".join(name.replace("\ufeff", "").split()))
        assert (in_phh[1:8], in_phh.winnings) == (hand[1:8], hand.winnings)
        assert in_log.players == tuple(map(log_name, hand.players))
        assert (in_log.hands, in_log.board, in_log.winnings) == (hand.hands, hand.board, (-60, 55))
