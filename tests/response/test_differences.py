"""Comparing two strategies."""

from collections import defaultdict
from itertools import permutations

import pandas as pd
import pytest

import hulhe
from hulhe.game.dealing import NOBODY, opening
from hulhe.values import diff as differences
from tests.helpers import erratic
from tests.naive.cards import deck


def naive_diff(first, second):
    """By history, reach and weighted distance, over every deal of Leduc."""
    reach, moved = defaultdict(float), defaultdict(float)

    def visit(state, cards, chances):
        if state.seat == NOBODY:
            return
        question = cards[state.seat], cards[2] if state.round else "", state.history
        a, b = first.ask(*question), second.ask(*question)
        reach[state.history] += sum(chances) / 2
        moved[state.history] += sum(chances) / 2 * sum(abs(a[k] - b[k]) for k in a) / 2
        for action in state.legal:
            visit(state.after(action), cards, (chances[0] * a[action], chances[1] * b[action]))

    for cards in permutations(deck(first.game), 3):
        visit(opening(first.game), cards, (1 / 120, 1 / 120))
    return reach, moved


def test_distances_match_a_walk_over_every_deal(leduc):
    for other in (hulhe.tabulate(erratic(leduc.game), "leduc"), hulhe.load("always-call", "leduc")):
        result, (reach, moved) = hulhe.diff(leduc, other), naive_diff(leduc, other)
        assert result.distance == pytest.approx(sum(moved.values()) / sum(reach.values()), abs=1e-6)
        assert result.exact and result.distance == pytest.approx(hulhe.diff(other, leduc).distance)
        assert result.decisions[0]["history"] == max(moved, key=moved.get)
        for row in result.decisions:
            assert row["reach"] == pytest.approx(reach[row["history"]], abs=1e-6)
            assert row["weighted"] == pytest.approx(moved[row["history"]], abs=1e-6)
            question = row["hand"], row["board"], row["history"]
            assert row["second_hand"] == pytest.approx(other.ask(*question), abs=1e-6)
        assert list(result.to_numpy()[:, 2]) == sorted(result.to_numpy()[:, 2], reverse=True)
    same = hulhe.diff(leduc, leduc)
    assert same.distance == 0 and same.decisions == [] and same.to_numpy().shape == (0, 3)


def test_one_changed_decision_is_the_only_one_listed(leduc):
    def changed(hand, board, history):
        is_changed = (hand, board, history) == ("Ah", "As", "rc/")
        return {"call": 1} if is_changed else leduc.ask(hand, board, history)

    result = hulhe.diff(leduc, hulhe.tabulate(changed, "leduc"))
    (row,) = pd.DataFrame(result.to_records()).itertuples()
    assert (row.hand, row.board, row.history, row.second_hand_call) == ("Ah", "As", "rc/", 1)


def test_a_sample_covers_the_exact_distance(leduc, monkeypatch):
    exact = hulhe.diff(leduc, "uniform")
    monkeypatch.setattr(differences, "_MOST_EXACT_DEALS", 0)
    monkeypatch.setattr(differences, "_LEAST_REACH", 0.3)
    sampled = hulhe.diff(leduc, "uniform")
    assert not sampled.exact and "±" in repr(sampled)
    assert abs(sampled.distance - exact.distance) < 1.5 * sampled.margin < 0.003


def test_the_command(cli, leduc, tmp_path):
    leduc.save("a.h5")
    result = cli("diff", "a.h5", "always-call", "--json", "--report", "a.html")
    assert result["distance"] == hulhe.diff(leduc, "always-call").distance
    assert result["decisions"][0]["history"] in (tmp_path / "a.html").read_text("utf-8")
    assert "(exact)" in cli("diff", "a.h5", "always-call").out
    assert "being read" in cli("diff", "uniform", "a.h5", "--report", "a.h5", status=2).err
    hulhe.load("uniform", "kuhn").save("b.h5")
    assert "kuhn, not leduc" in cli("diff", "a.h5", "b.h5", status=2).err
