import pickle
from itertools import product

import numpy as np
import pytest

import hulhe
from hulhe.parallel.workers import Workers
from hulhe.search import best_response, cache, search
from hulhe.search.rare_lines import widen_ranges
from hulhe.strategy.query import read_spot
from tests.helpers import erratic, make_game, write_recipe

TWO_ROUNDS = make_game(4, 2, 1, (0, 1), (2, 2))
THREE_ROUNDS = make_game(3, 2, 2, (0, 1, 1), (1, 1, 2))
FOUR_ROUNDS = make_game(3, 2, 1, (0, 1, 1, 1), (1, 1, 0, 1))


def coarse(folder, game):
    rounds = ["", *['cards = "ehs";buckets = 2'] * (game.rounds - 1)]
    return hulhe.solve(write_recipe(folder, game, rounds), iterations=200)


@pytest.fixture
def shared_rows(tune):
    """Small games are solved as hold'em is: with shared rows, and less work on rare lines."""
    tune(most_unshared=0)


@pytest.mark.parametrize(("game", "rounds"), [(TWO_ROUNDS, 1), (THREE_ROUNDS, 2)])
def test_safe_resolving_helps_coarse_blueprints_and_spares_good_ones(tmp_path, game, rounds):
    def before_and_after(blueprint, method="gadget"):
        player = hulhe.Resolver(blueprint, rounds=rounds, method=method, iterations=300)
        return [hulhe.exploitability(measured).chips for measured in (blueprint, player)]

    for blueprint in (coarse(tmp_path, game), hulhe.tabulate(erratic(game), game)):
        before, after = before_and_after(blueprint)
        assert after < 0.9 * before
    solved = hulhe.solve(game=game, method="lp")
    for method in ("gadget", "reach"):
        before, after = before_and_after(solved, method)
        assert after < before + 0.002


@pytest.mark.parametrize(
    ("method", "rounds"),
    [("unsafe", 3), ("unsafe", 2), ("hybrid", 2), ("reach", 1), ("estimate", 3)],
)
def test_the_player_that_is_measured_is_the_one_that_plays(
    tmp_path, shared_rows, tune, method, rounds
):
    tune(full_iterations=(6, 6, 6), small_spot_seconds=0, least_exposure=0.05)
    game = FOUR_ROUNDS if rounds > 1 else TWO_ROUNDS
    player = hulhe.Resolver(coarse(tmp_path, game), rounds=rounds, method=method)

    def asked(board, hands, histories):
        return player.ask_board(board, hands, histories)

    asked.suit_symmetric = True
    together, singly = hulhe.exploitability(player), hulhe.exploitability(asked, game=game)
    assert together.best_response_chips == pytest.approx(singly.best_response_chips, abs=1e-5)
    for ours, theirs in zip(together.details["by_round"], singly.details["by_round"], strict=False):
        assert ours["mbb"] == pytest.approx(theirs["mbb"], abs=0.01)
    assert together.mbb != pytest.approx(hulhe.exploitability(player._blueprint).mbb, abs=0.1)


@pytest.mark.parametrize("method", ["hybrid", "gadget"])
def test_spots_solved_together_are_bit_for_bit_those_solved_alone(
    short_strategy, shared_rows, method
):
    searcher = search.Search(short_strategy, 2, search.METHODS[method])
    board, entries = np.array([36, 41, 46, 51]), short_strategy.game.betting.entry_count(2)
    starts = {s.root: s for entry in range(entries) for s in searcher.starts(board, entry)}
    starts = [start for start in starts.values() if start.iterations]

    def solve(wanted, threads):
        tree = searcher.lay_out(board, wanted)
        with Workers(threads) as workers:
            searcher.solve(tree, wanted, workers)
        return tree

    tree = solve(starts, 2)
    assert len(starts) > 8 and len({start.iterations for start in starts}) > 1
    for i in (0, len(starts) // 2, len(starts) - 1):
        alone = solve([starts[i]], 1)
        for own, all_ in zip(alone.rounds, tree.rounds, strict=True):
            for b, entry, decision in product((0, -1), range(own.entries), own.betting.decisions):
                b %= len(alone.boards.cards[own.depth])
                node = b * all_.entries + i * own.entries + entry
                played = own.action_probs(b * own.entries + entry, decision)
                assert (played == all_.action_probs(node, decision)).all()


def test_play_does_not_depend_on_the_cache_the_threads_or_the_suits(
    short_strategy, shared_rows, tune, monkeypatch, tmp_path
):
    monkeypatch.setenv("HULHE_CACHE", str(tmp_path))
    tune(least_stored=0)
    first = hulhe.Resolver(short_strategy, rounds=2, method="unsafe", seconds=0.01, threads=1)
    early, late = ("AhKh", "AsKdQh", "rc/"), ("AhKh", "AsKdQhJcJd", "rc/cc/rc/r")
    assert first.ask(*early) == short_strategy.ask(*early)
    answer = first.ask(*late)
    assert answer != short_strategy.ask(*late) and len(list(tmp_path.glob("spots/*"))) == 1
    assert first.ask("KsAs", "QsKcAhJdJc", late[2]) == answer
    with monkeypatch.context() as patch:
        patch.delattr(search.Search, "solve")
        assert pickle.loads(pickle.dumps(first)).ask(*late) == answer  # from the disk
    next(tmp_path.glob("spots/*")).write_bytes(b"damaged")
    again = hulhe.Resolver(short_strategy, rounds=2, method="unsafe", seconds=0.01, threads=2)
    assert again.ask(*late) == answer


def test_the_caches_keep_to_their_sizes(short_strategy, shared_rows, tune, monkeypatch, tmp_path):
    monkeypatch.setenv("HULHE_CACHE", str(tmp_path))
    tune(least_stored=0)
    player = hulhe.Resolver(short_strategy, rounds=2, iterations=2)
    player.ask("AhKh", "AsKdQhJc", "rc/cc/")
    limit = 2.5 * next(tmp_path.glob("spots/*")).stat().st_size
    monkeypatch.setattr(cache, "DISK_BYTES", limit)
    monkeypatch.setattr(cache, "MEMORY_BYTES", 1)
    for history in ("cc/cc/", "rc/rc/", "rc/crc/", "rrc/cc/"):
        player.ask("AhKh", "AsKdQhJc", history)
    assert 0 < sum(path.stat().st_size for path in tmp_path.glob("spots/*")) <= limit
    assert len(player._cache._held) == 1


def test_a_spot_that_is_quick_to_solve_is_not_stored(short_strategy, monkeypatch, tmp_path):
    monkeypatch.setenv("HULHE_CACHE", str(tmp_path))
    assert not hulhe.load("search-turn")._search.is_stored
    hulhe.Resolver(short_strategy, rounds=2, iterations=2).ask("AhKh", "AsKdQhJc", "rc/cc/")
    assert not list(tmp_path.glob("spots/*"))


@pytest.mark.parametrize("method", search.METHODS)
def test_every_hand_has_an_answer_where_the_blueprint_never_goes(method):
    player = hulhe.Resolver(hulhe.load("always-call", "leduc"), method=method, iterations=50)
    assert player.ask("Ah", "As", "rrc/rr") == pytest.approx(
        {"fold": 0, "call": 1, "raise": 0}, abs=0.01
    )


def test_widening_brings_unexpected_hands_and_most_after_a_rare_action():
    def play(hand, board, history):
        raises = {"": 0.5, "r": 0.03}.get(history, 0) * (hand[0] == "A")
        return {"call": 1 - raises, "raise": raises}

    strategy = hulhe.tabulate(play, "leduc")
    names = list(strategy.game.deck().hand_names)

    def queens_per_ace(history, seat, is_rare):
        cards, place = read_spot(strategy.game, "Ks", history)
        weights = widen_ranges(strategy, cards, place, 0.002, is_rare)[seat]
        assert weights[names.index("Ks")] == 0
        return weights[names.index("Qh")] / weights[names.index("Ah")]

    assert 0 < queens_per_ace("rrc/", 1, False) < 0.01
    assert 0 < queens_per_ace("rc/", 0, True) < 0.01
    assert queens_per_ace("rrc/", 1, True) > 0.1


def test_other_tuning_is_another_player_to_the_caches(tune):
    leduc = hulhe.load("uniform", "leduc")
    before = search.Search(leduc, 1, search.METHODS["hybrid"]).digest
    tune(logit_step=0.2)
    assert search.Search(leduc, 1, search.METHODS["hybrid"]).digest != before


def test_the_logit_gadget_guards_a_line_whose_range_is_wrong():
    """Only the best hand is expected to raise, so an unsafe solve gives way to every raise."""
    game = make_game(6, 2, 1, (0, 1), (1, 3))
    solved = hulhe.solve(game=game, method="lp")
    first = solved.contents.tables[0][0].astype(float)
    first[0] = [0, 1, 0]
    first[0, -1] = [0, 0.9, 0.1]
    blueprint = solved.with_tables({0: first[None].astype(np.float32)})
    unsafe, hybrid = (
        hulhe.exploitability(hulhe.Resolver(blueprint, method=method, iterations=200))
        for method in ("unsafe", "hybrid")
    )
    assert hybrid.best_response_chips[1] < unsafe.best_response_chips[1] / 4


def test_a_sampled_measure_covers_the_exact_one_and_travels(short_strategy, shared_rows):
    player = hulhe.Resolver(short_strategy, rounds=3, method="unsafe", iterations=10)
    exact, sampled = hulhe.exploitability(player), hulhe.exploitability(player, flops=16)
    assert sampled.interval_mbb[0] < exact.mbb < sampled.interval_mbb[1]
    walk = best_response.search_jobs(player._search, "sent", None, lambda _: None)
    flop = next(walk.flops())
    assert (pickle.loads(pickle.dumps(walk)).run(flop) == walk.run(flop)).all()


def test_the_named_players_are_known_where_strategies_and_bots_are(cli):
    question = ["--hand", "AhKh", "--board", "2c7dJsQc3h", "--history", "rc/crc/cc/r", "--json"]
    answer = cli("ask", "search-turn", *question)
    assert answer.pop("bucket") is None and sum(answer.values()) == pytest.approx(1)
    assert hulhe.load("search-turn").ask("AhKh", "2c7dJsQc3h", "rc/crc/cc/r") == answer
    assert hulhe.load("search-flop").ask("AhAd")["raise"] > 0.99
    assert {"search-turn", "search-flop"} <= set(cli("list", "--json")["bots"])
    assert "no table" in cli("export", "search-flop", status=2).err
    assert (
        "plays holdem" in cli("ask", "search-turn", "--hand", "Ah", "--game", "leduc", status=2).err
    )
