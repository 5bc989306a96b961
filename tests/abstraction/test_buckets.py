import os
import sys
from pathlib import Path

import numpy as np
import pytest

import hulhe
from hulhe.abstraction.definition import buckets_from
from hulhe.abstraction.fitter import build_buckets
from hulhe.parallel.workers import Workers
from hulhe.recipe.recipe import load_recipe
from tests.helpers import make_game, write_recipe

GAME = make_game(5, 3, 2, (0, 3, 1, 1))
KINDS = [
    'cards = "distribution";buckets = [3, 2]',
    'cards = "ochs";buckets = 6',
    'cards = "histogram";buckets = 6',
    'cards = "potential";buckets = 6',
    'cards = "ehs";buckets = 6',
    'cards = "ehs2";buckets = 6',
    'cards = "nested";buckets = [3, 2]',
    'cards = "draws";buckets = 6',
    'cards = "ehs";buckets = 3;board_buckets = 2',
]


def build(folder, rounds, threads=2):
    with Workers(threads) as workers:
        return build_buckets(load_recipe(write_recipe(folder, GAME, rounds)).seats[0], workers)


@pytest.mark.parametrize("recall", ["imperfect", "perfect"])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_symmetric_and_follows_from_its_definition(kind, recall, tmp_path):
    buckets = build(tmp_path, [kind, *[f'{kind};recall = "{recall}"'] * 2, 'cards = "none"'])
    assert buckets.counts == ([6, 6, 6, 1] if recall == "imperfect" else [6, 36, 216, 1])
    deck, rng = GAME.deck(), np.random.default_rng(0)
    defined = buckets_from(GAME, buckets.arrays())
    for r in range(3):
        boards = rng.permuted(np.tile(deck.cards, (40, 1)), axis=1)[:, : GAME.board_size(r)]
        found, live = buckets.of(r, boards), deck.live(boards)
        assert len(np.unique(found[live])) >= (4 if r else 3)
        assert (defined.of(r, boards[:2]) == found[:2])[live[:2]].all()
        assert (buckets.of(r, deck.card_maps[3, boards])[:, deck.hand_maps[3]] == found)[live].all()
        if r and recall == "perfect":
            earlier = buckets.of(r - 1, boards[:, : GAME.board_size(r - 1)])
            assert (buckets.parents(r)[found] == earlier)[live].all()
        elif r:
            assert buckets.parents(r) is None


def test_percentiles_are_ordered_by_strength_and_about_equal(tmp_path):
    recipe = write_recipe(tmp_path, make_game(8, 4, 2, (0, 3)), ["", 'cards = "ehs";buckets = 5'])
    shares = [one["share"] for one in hulhe.abstract(recipe)["examples"]]
    assert shares == pytest.approx([0.2] * 5, abs=0.03)
    strategy = hulhe.solve(recipe, iterations=1)
    assert [strategy.bucket(hand, "AsKd9c", "rc") for hand in ("8h7d", "AhAd")] == [0, 4]


def test_the_cache_is_used_and_a_damaged_one_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("HULHE_CACHE", str(tmp_path / "cache"))
    rounds = ["", *[KINDS[0]] * 3]
    first = build(tmp_path, rounds, threads=1)
    files = {path: path.stat().st_ino for path in Path(os.environ["HULHE_CACHE"]).rglob("*.*")}
    assert len(files) == 7  # the fit, and for each round its rows and their index
    assert build(tmp_path, rounds).digest() == first.digest()
    assert files == {path: path.stat().st_ino for path in files}
    tables = {r: table.copy() for r, table in first.tables.items()}
    for path in files:
        path.write_bytes(path.read_bytes()[:-100])
    again = build(tmp_path, rounds)
    assert again.digest() == first.digest()
    assert all((again.tables[r] == table).all() for r, table in tables.items())


def flip_a_bit_in_each_row(data):
    rows = np.frombuffer(data, np.uint16).reshape(-1, len(GAME.deck().hands)).copy()
    rows[:, -1] ^= 1
    return rows.tobytes()


@pytest.mark.parametrize(
    "damage",
    [None, flip_a_bit_in_each_row, lambda data: data[:100], lambda data: bytes(len(data))],
)
def test_cached_rows_answer_with_no_preparing_unless_they_are_damaged(
    damage, tmp_path, monkeypatch
):
    monkeypatch.setenv("HULHE_CACHE", str(tmp_path / "cache"))
    built = build(tmp_path, ["", *[KINDS[0]] * 3])
    deck, rng = GAME.deck(), np.random.default_rng(0)
    boards = [rng.permuted(np.tile(deck.cards, (9, 1)), axis=1)[:, :size] for size in (3, 4, 5)]
    expected = [built.of(r, some) for r, some in enumerate(boards, 1)]
    if damage is None:
        monkeypatch.setattr("hulhe.abstraction.buckets.group_table", None)
    for path in (tmp_path / "cache").rglob("*.rows") if damage else ():
        path.write_bytes(damage(path.read_bytes()))
    fresh = buckets_from(GAME, built.arrays())
    for _ in ("before preparing", "after"):
        for r, some in enumerate(boards, 1):
            assert (fresh.of(r, some) == expected[r - 1])[deck.live(some)].all()
        fresh.prepare(Workers(1))


def test_tables_stay_in_memory_if_the_cache_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HULHE_CACHE", str(tmp_path / "file"))
    assert set(build(tmp_path, ["", *[KINDS[0]] * 3]).tables) == {1, 2, 3}


def own_buckets(folder, name, expression):
    (folder / f"{name}.py").write_text(f"def bucket(hands, board):\n    return {expression}\n")
    rounds = ["", f'cards = "function";function = "{name}:bucket";buckets = 2']
    return write_recipe(folder, make_game(4, 2, 1, (0, 1)), rounds)


def test_a_users_function_is_tabulated_into_the_file(tmp_path, monkeypatch):
    recipe = own_buckets(tmp_path, "pairing", "hands[:, 0] // 4 == board[0] // 4")
    hulhe.solve(recipe, iterations=10).save(tmp_path / "a.h5")
    (tmp_path / "pairing.py").unlink()
    monkeypatch.delitem(sys.modules, "pairing")
    strategy = hulhe.load(tmp_path / "a.h5")
    assert [strategy.bucket(hand, "Ks", "cc/") for hand in ("Kh", "Ah")] == [1, 0]


@pytest.mark.parametrize(
    ("name", "expression", "message"),
    [
        ("suits", "hands[:, 0] % 2", "names of the suits"),
        ("large", "hands[:, 0] // 4", "allows 0 to 1"),
        ("short", "[0]", "one whole number for each"),
        ("broken", "1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_wrong_function_is_refused(name, expression, message, tmp_path):
    with pytest.raises(hulhe.HulheError, match=message):
        hulhe.abstract(own_buckets(tmp_path, name, expression))
