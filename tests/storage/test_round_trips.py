"""What is saved and loaded again answers as it did."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import hulhe
from hulhe.cards.notation import format_cards
from hulhe.spots import file
from hulhe.strategy.file import CURVE_COLUMNS, Contents
from hulhe.strategy.rounding import quantise
from hulhe.strategy.table import Strategy
from tests.helpers import erratic, make_game

ONE_FOLDER = {"suppress_health_check": [HealthCheck.function_scoped_fixture]}
TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=20)
FIGURES = st.floats(0, 1e12)
GAME = make_game(4, 3, 2, (0, 3, 1, 1), (1, 1, 1, 2))
RANGES = st.sampled_from(["any", "any,AK:0.001", "AA,KK,QQ,JJ:0.3,AQ", "KQ,QJ,AJ:0.5,AsAh"])


@st.composite
def games(draw):
    hole_cards, rounds = draw(st.integers(1, 2)), draw(st.integers(1, 2))
    return make_game(
        draw(st.integers(3, 4)),
        2,
        hole_cards,
        (0, 1)[:rounds],
        tuple(draw(st.integers(1, 3)) for _ in range(rounds)),
        blinds=draw(st.sampled_from([(1, 1), (2, 1)])),
        ranking=draw(st.sampled_from(["standard", "three-card"][: 1 + (hole_cards + rounds == 4)])),
    )


@settings(max_examples=25, **ONE_FOLDER)
@given(
    games(),
    st.integers(0, 99),
    st.sampled_from([8, 16, 32]),
    TEXT,
    st.dictionaries(st.sampled_from(["note", "é"]), TEXT | FIGURES | st.integers(0, 2**62)),
    st.lists(st.fixed_dictionaries(dict.fromkeys(CURVE_COLUMNS, FIGURES)), max_size=3),
)
def test_a_strategy(tmp_path, game, seed, bits, recipe, provenance, curve):
    played = hulhe.tabulate(erratic(game, seed), game=game).contents
    tables = [quantise(table, bits) for table in played.tables]
    saved = Strategy("a", Contents(played.buckets, tables, recipe, provenance, curve=curve))
    saved.save(tmp_path / "a.h5")
    loaded = hulhe.load(tmp_path / "a.h5")
    assert (loaded.game, loaded.digest) == (game, saved.digest)
    for name in ("tables", "recipe", "provenance", "curve"):
        np.testing.assert_equal(getattr(loaded.contents, name), getattr(saved.contents, name))
    assert loaded.ask_all() == saved.ask_all()


def assert_same(first, second, board, history):
    before, after = (pd.DataFrame(own.to_records(board, history)) for own in (first, second))
    assert list(before.pop("hand")) == list(after.pop("hand"))
    np.testing.assert_allclose(after.astype(float), before.astype(float), rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(after["weight"], before["weight"], rtol=1e-4, atol=1e-30)


@settings(max_examples=12, **ONE_FOLDER)
@given(st.integers(1, 3), st.tuples(RANGES, RANGES), st.integers(2, 60), st.data())
def test_a_spot(tmp_path, monkeypatch, round_, ranges, pot, data):
    # A turn or a river is exact however large it is.
    monkeypatch.setattr(file, "_MOST_FLOATS", 0 if round_ > 1 else 10**9)
    cards = data.draw(st.permutations(sorted(GAME.deck().card_set)))
    saved = hulhe.resolve(
        game=GAME,
        board=format_cards(cards[: GAME.board_size(round_)]),
        ranges=ranges,
        pot=pot,
        locks=data.draw(st.sampled_from([[], [("r", "any", {"call": 0.999, "fold": 0.001})]])),
        iterations=data.draw(st.integers(1, 200)),
    )
    saved.save(tmp_path / "a.h5")
    loaded = hulhe.load_spot(tmp_path / "a.h5")
    public = [name for name in vars(saved) if not name.startswith("_") and name != "spot"]
    assert [getattr(loaded, name) for name in public] == [getattr(saved, name) for name in public]
    for depth in range(GAME.rounds - round_):
        board = format_cards(cards[: GAME.board_size(round_ + depth)])
        for history in saved._tree.betting.histories(depth):
            assert_same(saved, loaded, board, history)


@pytest.mark.slow
def test_a_rare_line_of_a_full_turn(tmp_path):
    saved = hulhe.resolve(board="2c7d9hJs", ranges=["any", "any"], pot=40)
    saved.save(tmp_path / "a.h5")
    loaded = hulhe.load_spot(tmp_path / "a.h5")
    for history in saved._tree.betting.histories(1):
        assert_same(saved, loaded, "2c7d9hJsKc", history)
