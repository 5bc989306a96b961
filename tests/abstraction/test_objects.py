"""Games, recipes and card features that are made in Python."""

import pickle

import numpy as np
import pytest

import hulhe
from hulhe import Game, HulheError, Recipe
from hulhe.abstraction.recipe import recipe_names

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
