import pytest

from hulhe import HulheError
from hulhe.abstraction.fitter import planned_counts
from hulhe.recipe.recipe import load_recipe, recipe_names
from hulhe.training.plan import complete, information_sets

TEXT = """game = "leduc"
[solver]
method = "dcfr"
iterations = 5
[[round]]
[[round]]
cards = "ehs"
buckets = 3
"""


def read(folder, text, encoding="utf-8"):
    (folder / "a.toml").write_bytes(text.encode(encoding))
    return load_recipe(folder / "a.toml")


@pytest.mark.parametrize("name", recipe_names())
def test_shipped_recipes_are_for_holdem(name):
    recipe = complete(load_recipe(name))
    assert recipe.game.name == "holdem"
    assert recipe.description


def test_size_is_the_published_one_for_9000_buckets(tmp_path):
    recipe = read(tmp_path, "[[round]]\n" + '[[round]]\ncards = "ochs"\nbuckets = [90, 100]\n' * 3)
    assert planned_counts(recipe.seats[0]) == [169, 9000, 9000, 9000]
    assert information_sets(recipe) == 57_331_352


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(TEXT.replace("\n", " \r\n"), "utf-8-sig"), (TEXT, "utf-16"), (TEXT.upper(), "utf-8")],
)
def test_ordinary_variations_read_alike(text, encoding, tmp_path):
    assert read(tmp_path, text, encoding) == read(tmp_path, TEXT)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("buckets", "bukets", "Did you mean 'buckets'"),
        ("dcfr", "dcrf", "Did you mean 'dcfr'"),
        ("buckets = 3", "buckets = 0", "whole number"),
        ("buckets = 3", "buckets = [300, 300]", "65536"),
        ("buckets = 3", "", "needs a number of buckets"),
        ("iterations = 5", "threshold = 0.5", "from 0 to 0.3"),
        ("iterations = 5", "boards = [1, 9]", "more than the deck"),
        ("[[round]]\n[[round]]", "[[round]]", "2 rounds"),
        ("buckets = 3", "buckets = 3\ncap = 3", "from 0 to 2"),
        ("= 5", "=", "not valid TOML"),
        (TEXT, "", "empty"),
    ],
)
def test_a_wrong_recipe_is_refused(old, new, message, tmp_path):
    with pytest.raises(HulheError, match=message):
        complete(read(tmp_path, TEXT.replace(old, new)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("iterations = 5", "blend = 1", "from 0 to 0.9"),
        ("iterations = 5", "blend = true", "from 0 to 0.9"),
        ("iterations = 5", "keep_negative = [1, 1, 1]", "one for each round"),
        ("iterations = 5", "levels = 0", "whole number"),
        ("buckets = 3", 'buckets = 3\nadversary = { cards = "lossless" }', "last round"),
        ("[[round]]\n[[", "[[round]]\nadversary = 3\n[[", "table of keys"),
        ("[[round]]\n[[", '[[round]]\nadversary = { recall = "perfect" }\n[[', "recall"),
    ],
)
def test_wrong_tuning_is_refused(old, new, message, tmp_path):
    with pytest.raises(HulheError, match=message):
        complete(read(tmp_path, TEXT.replace(old, new)))
