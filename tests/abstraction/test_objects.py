"""Games, recipes and card features that are made in Python."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hulhe
from hulhe import Game, HulheError, Recipe
from hulhe.recipe.recipe import recipe_names

ROUNDS = [{"remove": ["c"]}, {"cards": "ehs", "buckets": [3], "recall": "perfect", "cap": 1}]


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(Game.load("leduc").replace(ranks=4), ROUNDS, description='a "b"\n', alpha=np.inf),
        *(Recipe.load(name).replace(seed=np.int64(3)) for name in recipe_names()),
    ],
    ids=lambda recipe: recipe.name,
)
def test_a_recipes_text_reads_back_as_itself(recipe, tmp_path):
    path = tmp_path / f"{recipe.name}.toml"
    path.write_text(recipe.text)
    assert Recipe.load(path) == recipe == pickle.loads(pickle.dumps(recipe))


@st.composite
def games(draw):
    board_cards = draw(st.sampled_from([(0,), (0, 1), (0, 1, 1), (1, 1), (0, 2), (0, 1, 0, 1)]))
    hole_cards = draw(st.integers(1, 2))

    def by_round(least, most):
        return [draw(st.integers(least, most)) for _ in board_cards]

    has_three = hole_cards + sum(board_cards) == 3
    return Game(
        blinds=(draw(st.integers(1, 9)), draw(st.integers(0, 9))),
        raise_sizes=by_round(1, 10**9),
        first_seats=by_round(0, 1),
        caps=by_round(1, 8),
        suits=draw(st.integers(2, 4)),
        ranks=draw(st.integers(3, 13)),
        hole_cards=hole_cards,
        board_cards=board_cards,
        ranking=draw(st.sampled_from(["standard", "three-card"][: 1 + has_three])),
        name=draw(st.sampled_from(["custom", "leduc", "rhode-island"])),
    )


CARDS = st.sampled_from(
    [{}, {"cards": "none"}, {"cards": "ehs", "buckets": [2, 3]}, {"buckets": {"any": "a b"}}]
)
SEAT = st.builds(dict.__or__, CARDS, st.sampled_from([{}, {"cap": 1}]))
ROUND = st.builds(
    dict.__or__, SEAT, st.fixed_dictionaries({}, optional={"seat0": SEAT, "seat1": SEAT})
)
SOLVER = st.fixed_dictionaries(
    {},
    optional={
        "method": st.sampled_from(["cfr+", "dcfr(1, 0.5, 3)", "lp"]),
        "minutes": st.floats(1e-9, 1e20),
        "alpha": st.floats(allow_nan=False),
        "threshold": st.floats(0, 0.3),
        "baselines": st.booleans(),
        "lines": st.just([3, "all"]),
        "bits": st.just(8),
        "description": st.text(st.characters(codec="utf-8"), max_size=20),
    },
)


@given(games(), st.lists(ROUND, min_size=4, max_size=4), SOLVER)
def test_any_recipe_and_its_game_read_back_as_themselves(tmp_path_factory, game, rounds, solver):
    recipe = Recipe(game, rounds[: game.rounds], name="a", **solver)
    path = tmp_path_factory.mktemp("recipe") / "a.toml"
    path.write_text(recipe.text, "utf-8")
    assert Recipe.load(path) == recipe and Recipe.load(path).game == game
    hulhe.load("uniform", game).save(path.with_suffix(".h5"))
    assert hulhe.load(path.with_suffix(".h5")).game == game


def test_a_strategys_recipe_names_the_game_that_was_solved(tmp_path):
    (tmp_path / "a.toml").write_text('game = "leduc"')
    game = Game.load("rhode-island").replace(ranks=3, caps=[1, 1, 1])
    for recipe in (tmp_path / "a.toml", None):
        (tmp_path / "b.toml").write_text(
            hulhe.solve(recipe, game=game, iterations=1).info()["recipe"]
        )
        assert Recipe.load(tmp_path / "b.toml").game == game


def test_a_recipe_with_a_removed_key_still_loads(tmp_path):
    (tmp_path / "a.toml").write_text('game = "kuhn"\n[solver]\nreplicas = 4\nleast_reach = 1e-6')
    with pytest.warns(UserWarning, match="no longer has replicas, least_reach"):
        assert Recipe.load(tmp_path / "a.toml").solver == {}


def test_changing_a_recipe_leaves_the_first_as_it_was():
    rounds = [{}, {"cards": "ehs", "buckets": [3]}]
    recipe = Recipe("leduc", rounds, iterations=5)
    rounds[1]["buckets"][0] = recipe.rounds[1]["buckets"][0] = 9
    changed = recipe.replace_round(1, buckets=2).replace(iterations=None, target=500)
    assert (recipe.rounds[1]["buckets"], recipe.solver) == ([3], {"iterations": 5})
    assert changed.solver == {"target": 500}
    assert hulhe.abstract(changed)["buckets"] == [3, 2]
    assert hulhe.solve(recipe).info()["recipe"] == recipe.text
    assert Recipe("leduc").replace(game="kuhn").name == "kuhn"


def test_a_key_that_the_method_ignores_is_named(recwarn):
    hulhe.solve(Recipe("kuhn", method="cfr-br", blend=0.5, levels=8, iterations=1))
    assert not recwarn
    with pytest.warns(UserWarning, match=r"method cfr\+ ignores blend, model_gap, beta\."):
        hulhe.solve(Recipe("kuhn", blend=0.5, model_gap=2, beta=1), method="cfr+", iterations=1)


def test_a_game_can_be_written_out_with_lists():
    game = Game([1, 1], [1], [0], np.array([1]), suits=1, ranks=3, hole_cards=1, board_cards=[0])
    assert {game} == {Game.load("kuhn")}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rank": 5}, "Did you mean 'ranks'"),
        ({"caps": [2]}, "one number for each round"),
        ({"caps": 2}, "a list"),
        ({"blinds": [1]}, "number of blinds"),
        ({"first_seats": ["0", 0]}, "whole number"),
        ({"first_seats": [2, 0]}, "from 1 to 2"),
        ({"name": None}, "text"),
    ],
)
def test_wrong_rules_are_refused(change, message):
    with pytest.raises(HulheError, match=message):
        Game.load("leduc").replace(**change)


def clustered(function, buckets):
    rounds = [{}, {"cards": "function", "function": function, "buckets": buckets}]
    return hulhe.solve(Recipe("leduc", rounds, iterations=1))


def test_real_vectors_are_clustered():
    def feature(hands, board):
        rank = hands[:, 0] // 4
        return np.column_stack([-1e6 * (rank == board[0] // 4), 1e3 * rank])

    strategy = clustered(feature, 2)
    paired = {strategy.bucket(f"{rank}h", f"{rank}s", "cc/") for rank in "QKA"}
    apart = {strategy.bucket(hand, "Ks", "cc/") for hand in ("Qh", "Qs", "Ah")}
    assert (paired, apart) == ({0}, {1})
    assert ":feature" in strategy.info()["recipe"]


def test_real_numbers_are_clustered_in_order():
    strategy = clustered(lambda hands, board: hands[:, 0] // 4 / 7, 3)
    assert [strategy.bucket(hand, "Ks", "cc/") for hand in ("Qh", "Kh", "Ah")] == [0, 1, 2]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda hands, board: hands % 4 / 2, "names of the suits"),
        (lambda hands, board: hands * np.nan, "NaN"),
        (lambda hands, board: np.zeros((len(hands), board[0])), "same kind"),
        (lambda hands, board: np.zeros((len(hands), 300)), "up to 256"),
    ],
)
def test_a_wrong_feature_is_refused(function, message):
    with pytest.raises(HulheError, match=message):
        clustered(function, 2)
