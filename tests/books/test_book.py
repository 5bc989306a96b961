import pickle
import shutil

import h5py
import numpy as np
import pytest
from distributed import Client

import hulhe
from hulhe.books import flop
from hulhe.books.build import usual_lines
from hulhe.books.opening import Opening, line_shares
from hulhe.books.tuning import TUNING
from hulhe.parallel.workers import Workers
from hulhe.runtime.progress import silent
from hulhe.search import search
from hulhe.search.book import shipped_book
from tests.helpers import TESTS, make_game

GAME = make_game(5, 2, 1, (0, 1, 1), (2, 2, 2))
QUESTIONS = [("Ah", "", "r"), ("Ah", "Ks", "rc/c"), ("Qs", "Th", "cc/r"), ("Ah", "KsTh", "rc/crc/")]


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    """No test takes solved flops from another, and settling is short."""
    monkeypatch.setenv("HULHE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setitem(vars(TUNING), "settle_jobs", 200)


@pytest.fixture(scope="module")
def rough():
    return hulhe.solve(game=GAME, method="dcfr", iterations=8)


def answers(player):
    return [player.ask(*question) for question in QUESTIONS]


def stop_after(flops):
    def progress(report):
        if report.note.startswith(f"{flops} of"):
            raise KeyboardInterrupt

    return progress


def test_a_book_is_less_exploitable_than_a_search_from_the_turn(rough):
    book, turn = hulhe.book(rough), hulhe.Resolver(rough, method="hybrid")
    with_book, without, table = (hulhe.exploitability(one).mbb for one in (book, turn, rough))
    assert with_book < 0.6 * without < 0.6 * table


def test_the_player_that_is_measured_is_the_one_that_plays(rough):
    book = hulhe.book(rough, lines=["rc/", "cc"], iterations=10)

    def asked(board, hands, histories):
        return book.ask_board(board, hands, histories)

    together, singly = hulhe.exploitability(book), hulhe.exploitability(asked, game=GAME)
    assert together.best_response_chips == pytest.approx(singly.best_response_chips, abs=1e-5)
    assert book.ask("Ah", "Ks", "rrc/") == pytest.approx(rough.ask("Ah", "Ks", "rrc/"))
    assert book.ask("Qh", "Ks", "rc/") != pytest.approx(rough.ask("Qh", "Ks", "rc/"), abs=1e-3)


def test_no_flop_is_solved_in_play_unless_there_is_no_book(rough, monkeypatch):
    book = hulhe.book(rough, lines=["rc/"], iterations=2)
    monkeypatch.delattr(search.Search, "solve")
    for player in (book, hulhe.Resolver(rough, book=book, rounds=2)):
        assert player.ask("Ah", "Ks", "rc/") and player.ask("Ah", "Ks", "cc/")
    with pytest.raises(AttributeError):
        hulhe.Resolver(rough, rounds=2).ask("Ah", "Ks", "rc/")


def test_threads_and_a_cluster_give_the_same_digits(rough, monkeypatch, tmp_path):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "set_as_default": False}
    monkeypatch.setitem(vars(TUNING), "settle_jobs", 60)
    digests = set()
    with Client(processes=False, n_workers=1, protocol="tcp", **local) as client:
        for i, where in enumerate([{"threads": 1}, {"threads": 3}, {"cluster": client}]):
            monkeypatch.setenv("HULHE_CACHE", str(tmp_path / str(i)))
            digests.add(hulhe.book(rough, iterations=5, **where).digest)
    assert len(digests) == 1


def test_a_stopped_book_can_be_played_and_goes_on(rough, tmp_path, monkeypatch):
    path = tmp_path / "a.h5"
    with pytest.raises(KeyboardInterrupt):
        hulhe.book(rough, lines=["rc/"], output=path, threads=1, progress=stop_after(2))
    assert hulhe.load(path).info()["lines"]["rc/"]["flops"] == 2
    assert hulhe.exploitability(path).mbb > 0
    whole = hulhe.book(rough, lines=["rc/"])
    shutil.rmtree(tmp_path / "cache/books")
    boards, run = [], flop._run
    monkeypatch.setattr(flop, "_run", lambda *given: boards.append(given[1].board) or run(*given))
    resumed = hulhe.book(rough, lines=["rc/"], output=path)
    assert len(boards) == 3 and resumed.contents.digest == whole.contents.digest


def test_lines_are_added_and_nothing_else_changes(rough, cli):
    rough.save("rough.h5")
    first = cli("book", "rough.h5", "--lines", "rc/", "rrc", "--iterations", "6")
    assert "This will take about" in first.err and "5 of 5 flops" in first.out
    before = hulhe.load("rough-book.h5")
    known = cli("book", "rough-book.h5", "--lines", "cc/", "--json")
    after = hulhe.load("rough-book.h5")
    assert (
        list(known["lines"]) == ["cc/", "rc/", "rrc/"] and known["lines"]["rc/"]["iterations"] == 6
    )
    same = [old == new for old, new in zip(answers(before), answers(after), strict=True)]
    assert same == [True, True, False, True]
    assert "After cc/" in cli("info", "rough-book.h5").out
    assert cli("ask", "rough-book.h5", "--hand", "Ah", "--history", "r", "--json")["fold"] < 0.01


def test_a_file_holds_its_strategy_and_travels(rough, tmp_path):
    book = hulhe.book(rough, iterations=4)
    book.save(path := tmp_path / "a.h5")
    loaded = hulhe.load(path)
    loaded.save(path)
    copies = hulhe.load(path), pickle.loads(pickle.dumps(loaded)), hulhe.Resolver(rough, book=path)
    assert all(answers(copy) == answers(book) for copy in copies)
    with h5py.File(path) as file:  # as the manual reads it
        board = file["flops/boards"].asstr()[()].tolist().index("Kh")
        row = file["flops/rows"][board, file["flops/hands"].asstr()[()].tolist().index("Qs")]
        weights = file["lines/rc/play"][board, 1, :, row].astype(float) ** 2
    assert list(book.ask("Qs", "Kh", "rc/c").values()) == pytest.approx(weights / weights.sum())


def test_version_1_opens_and_plays_as_it_did():
    book = hulhe.load(TESTS / "stored/v1-book.h5")
    assert list(book.info()["lines"]) == ["cc/", "rc/"]
    assert book.ask("Qh", "Ks", "rc/c")["raise"] == pytest.approx(0.14955752)


def test_bad_input_is_refused_and_nothing_is_lost(rough, cli, tmp_path):
    rough.save("a.h5")
    hulhe.book("uniform", game=GAME, iterations=1, output="other.h5")
    kept = (tmp_path / "other.h5").read_bytes()
    for arguments, message in [
        ("uniform --game leduc", "three or more rounds"),
        ("a.h5 --lines rc/c", "not a way into the second round"),
        ("a.h5 rc/", "write --lines rc/"),
        ("a.h5 --iterations 0", "iterations"),
        ("a.h5 -o a.h5", "being read"),
        ("a.h5 -o other.h5", "another book"),
        ("search-turn", "needs a table"),
    ]:
        assert message in cli("book", *arguments.split(), status=2).err
    assert (tmp_path / "other.h5").read_bytes() == kept
    with pytest.raises(hulhe.HulheError, match="other rules"):
        hulhe.Resolver(hulhe.load("uniform", make_game(3, 2, 1, (0, 1, 1))), book="other.h5")
    with pytest.raises(hulhe.HulheError, match="not a hulhe book"):
        hulhe.Resolver(rough, book="a.h5")
    (tmp_path / "cut.h5").write_bytes(kept[:-100])
    assert "damaged" in cli("ask", "cut.h5", "--hand", "Ah", status=2).err


def test_a_first_round_with_a_board_stays_the_strategys():
    game = make_game(4, 2, 1, (1, 1, 1))
    strategy = hulhe.solve(game=game, method="dcfr", iterations=5)
    book = hulhe.book(strategy)
    assert book.ask("Ah", "Ks", "r") == pytest.approx(strategy.ask("Ah", "Ks", "r"))
    assert hulhe.exploitability(book).mbb < hulhe.exploitability(strategy).mbb


def test_a_flop_report_solves_by_a_books_jobs():
    strategy = hulhe.solve(game=GAME, method="dcfr", iterations=30)
    for history in ("rc/", "rc/cr"):
        quick = hulhe.flop_report(strategy, history, solve=True)
        full = hulhe.flop_report(strategy, history, solve=True, target=0.05)
        assert quick.in_play["ev_chips"] == pytest.approx(full.in_play["ev_chips"], abs=0.2)
        assert quick.in_play["equity"] == pytest.approx(full.in_play["equity"], abs=0.03)
        assert quick.flops[0]["exploitability_chips"] is None


def test_the_shipped_book_is_whole_and_small():
    player, blueprint = hulhe.load("search-flop"), hulhe.load("blueprint")
    lines = player.info()["lines"]
    assert list(lines) == [player.game.betting.entries(1)[e] for e in usual_lines(blueprint)]
    assert list(lines) == ["cc/", "rc/", "crc/", "rrc/"] and shipped_book().stat().st_size < 30e6
    assert [line["flops"] for line in lines.values()] == [1755] * 4
    assert player.ask("JhJd", "Js7s2d", "rc/crr")["fold"] < 1e-3
    assert player.ask("4c3h", "AsKsQd", "rrc/r")["fold"] > 0.99
    assert player.ask("AhKh", "Jh7h2c", "rc/c") == player.ask("KdAd", "2s7dJd", "rc/c")
    folds = np.mean([own["fold"] for own in player.ask_all().values()])
    assert 0.16 < folds < 0.2


def test_a_limp_that_the_strategy_never_makes_gets_a_range_of_its_own(rough):
    opening = Opening.of(rough).action_probs
    opening[0] = [[fold, 0, call + raise_] for fold, call, raise_ in opening[0]]
    never_limps = rough.with_tables({0: opening[None].astype(np.float32)})

    def limps(book):
        return np.array([own["call"] for own in book.ask_all().values()])

    book = hulhe.book(never_limps, iterations=5)
    assert limps(book).mean() == pytest.approx(TUNING.trace_share, rel=1e-3)
    assert limps(book).max() > 2 * limps(book).min()
    assert not line_shares(book)[1][0] and line_shares(never_limps)[1][0]
    assert not limps(hulhe.book(never_limps, lines=["rc/"], iterations=1)).any()


@pytest.mark.long
def test_limped_flops_are_solved_nearly_as_well_as_raised_ones():
    blueprint = hulhe.load("blueprint")
    blueprint.prepare()
    lines = usual_lines(blueprint)
    job = flop.flop_jobs(blueprint, lines, 36)[900]
    limped, raised, *_ = flop.FlopSolver(blueprint, lines).solve(job).loss
    assert limped < 1.6 * raised


def test_a_books_values_take_more_luck_out_of_a_sample_than_the_cards_do(monkeypatch):
    game = make_game(7, 2, 1, (0, 2, 1), (2, 2, 2))
    book = hulhe.book(hulhe.solve(game=game, method="dcfr", iterations=8))
    jobs, workers = book.flop_jobs(Workers(1), silent), Workers(1)
    flops, with_values = jobs.estimator(workers)
    monkeypatch.setattr(jobs, "known_winnings", lambda _: {})
    _, by_cards = jobs.estimator(workers)
    results = np.array(list(jobs.results(flops, workers)), float) * with_values.scale
    exact = np.average(results[:, :, 0], axis=0, weights=[flop.weight for flop in flops])

    def errors(estimator):
        samples = (estimator.pick(8, seed) for seed in range(100))
        found = [estimator.estimate(picks, results[picks]).continuation_values for picks in samples]
        return np.array(found) - exact

    steady, noisy = errors(with_values), errors(by_cards)
    assert steady.std() < 0.5 * noisy.std()
    assert np.abs(steady.mean(axis=0)).max() < 0.5 * steady.std(axis=0).max()
