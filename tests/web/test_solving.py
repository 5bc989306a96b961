"""Solving, locking, saving and opening spots in the viewer, in a real browser."""

import re
import threading

import pytest
from playwright.sync_api import expect

import hulhe
from hulhe.runtime.progress import Progress
from hulhe.spots.resolve import resolve_spot
from hulhe.spots.solution import Solution
from hulhe.web import study
from hulhe.web.pages import study_app
from tests.web.serving import fits, go, opened

FLOP, TURN, RIVER = "AsKdJh", "AsKdJhQc", "AsKdJhQcKs"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def page(browser, short_strategy):
    with opened(browser, study_app(short_strategy), 360) as page:
        yield page


@pytest.fixture
def solves(monkeypatch):
    """The solutions that the viewer makes, in order."""
    made = []

    def kept(*arguments, **options):
        made.append(resolve_spot(*arguments, **options))
        return made[-1]

    monkeypatch.setattr(study, "resolve_spot", kept)
    return made


@pytest.fixture
def release(monkeypatch):
    """A solve stays half way until this is set, or the page stops it."""
    event = threading.Event()

    def held(*arguments, progress, **options):
        def report(step):
            progress(step)
            while "iterations" in step.note and not event.wait(0.02):
                progress(Progress("Solving", 0.5, "half way"))

        return resolve_spot(*arguments, progress=report, **options)

    monkeypatch.setattr(study, "resolve_spot", held)
    return event


def visit(page, board, history):
    go(page, f"history={history}&board={board}")
    expect(page).to_have_title(re.compile(f"^{board} · {history} · "))


def solve(page, label):
    """Presses the button, which must have this label, and waits for the new solution."""
    expect(page.locator("#resolve")).to_have_text(label)
    with page.expect_response("**/api/spot", timeout=120_000):
        page.click("#resolve")
    expect(page.locator("#showing")).to_contain_text("Showing the solution")


def lock(page, hands, **percents):
    page.evaluate("document.getElementById('locking').open = true")
    page.fill("#lock-hands", hands)
    for word, percent in percents.items():
        page.get_by_label(f"{word} %").fill(str(percent))
    page.keyboard.press("Enter")


def open_file(page, name):
    page.evaluate("document.getElementById('files').open = true")
    page.click(f"#names button:text-is('{name}')")


def answering(page, agrees):
    """Answers the next question, and gives a list that then holds its words."""
    asked = []

    def answer(dialog):
        asked.append(dialog.message)
        dialog.accept() if agrees else dialog.dismiss()

    page.once("dialog", answer)
    return asked


@pytest.mark.parametrize("width", [360, pytest.param(1200, marks=pytest.mark.slow)])
def test_a_solution_is_kept_locked_saved_and_opened(browser, short_strategy, width):
    with opened(browser, study_app(short_strategy), width) as page:
        visit(page, TURN, "rc/cc/")
        solve(page, "Solve this turn")
        page.click("[data-mode=change]")
        expect(page.locator("#legend")).to_contain_text("differs from short")
        page.click("#choices .raise")
        expect(page).to_have_title("AsKdJhQc · rc/cc/r · solved")
        expect(page.locator("#choices .fold")).to_contain_text("was")
        lock(page, "any", Fold=100)
        expect(page.locator("#locks")).to_contain_text("not solved yet")
        solve(page, "Solve again")
        expect(page.locator("#showing")).to_contain_text("with 1 lock")
        expect(page.locator("#choices .fold small >> nth=0")).to_have_text("100.0%")
        assert fits(page)
        page.click("#switch")
        expect(page.locator("#showing")).to_have_text("Showing the strategy short.")
        page.click("#start")
        expect(page.locator("#showing")).to_contain_text("outside the spot")
        page.click("#switch")
        page.click("#save")
        expect(page.locator("#notice")).to_contain_text("spot-rc-cc-AsKdJhQc.h5")
        page.click("#close")
        expect(page.locator("#switch")).to_be_hidden()
        open_file(page, "spot-rc-cc-AsKdJhQc.h5")
        expect(page.locator("#showing")).to_contain_text("from spot-rc-cc-AsKdJhQc.h5, with 1 lock")
        page.click("#locks button")
        expect(page.locator("#locks")).to_contain_text("holds until you solve again")
        solve(page, "Solve again")
        expect(page.locator("#showing")).to_contain_text("Showing the solution. Exploitable for")
        expect(page.locator("#locks li")).to_have_count(0)
        expect(page.locator("#choices .raise")).to_contain_text("was")


def test_a_flop_is_solved_with_progress_and_can_be_cancelled_or_stopped(page, release):
    visit(page, FLOP, "rc/")
    page.click("#resolve")
    expect(page.locator("#progress")).to_contain_text("half way")
    page.click("#cancel")
    expect(page.locator("#notice")).to_contain_text("cancelled")
    expect(page.locator("#showing")).to_have_text("Showing the strategy short.")
    expect(page.locator("#resolve")).to_be_focused()
    page.click("#resolve")
    expect(page.locator("#working")).to_be_visible()
    page.reload()
    expect(page.locator("#progress")).to_contain_text("half way")
    page.click("#stop")
    expect(page.locator("#showing")).to_contain_text(re.compile("not converged.*stopped early"))
    go(page, "history=rc/cc/&board=JhKdAsQc")
    expect(page).to_have_title("JhKdAsQc · rc/cc/ · solved")


def test_every_tab_learns_that_a_solve_has_finished(browser, page, release):
    visit(page, TURN, "rc/cc/")
    page.click("#resolve")
    expect(page.locator("#progress")).to_contain_text("half way")
    with browser.new_page() as other:
        other.goto(page.url)
        expect(other.locator("#progress")).to_contain_text("half way")
        release.set()
        for tab in (page, other):
            expect(tab.locator("#showing")).to_contain_text("Showing the solution.")
            expect(tab.locator("#notice")).to_be_hidden()
        solve(page, "Solve again")
        other.click("#save")  # of the solution that it shows, which is gone
        expect(other.locator("#error")).to_contain_text("no longer open")


def test_a_file_of_typed_ranges_is_viewed_by_itself(browser, short_strategy, tmp_path, solves):
    solution = hulhe.resolve(board=TURN, ranges=["AA,KQ", "any"], pot=10, game=short_strategy.game)
    solution.save(tmp_path / "a.h5")
    with opened(browser, study_app(None, tmp_path / "a.h5"), 360) as page:
        expect(page.locator("#subtitle")).to_contain_text("turn · pot 10")
        bets = solution.decision()["frequencies"]["raise"]
        expect(page.locator("#choices .raise small")).to_have_text(f"{bets:.1%}")
        expect(page.locator("#path .step")).to_have_count(0)
        page.click("#choices .raise")
        expect(page.locator("#subtitle")).to_contain_text("pot 14")
        lock(page, "any", Call=100)
        expect(page.locator("#locks")).to_contain_text("After r, any: call 100%")
        solve(page, "Solve again")
        expect(page.locator("#subtitle")).to_contain_text("pot 14")
        expect(page.locator("#close")).to_be_hidden()
        visit(page, RIVER, "cc/cc/rc/")
        solve(page, "Solve this river")
        expect(page.locator("#close")).to_be_visible()
        expect(page.locator("#subtitle")).to_contain_text("river · pot 18")
        assert [(one.pot, len(one.locks)) for one in solves] == [(10, 1), (18, 0)]
        go(page, "history=r")
        expect(page.locator("#error")).to_contain_text("holds only the spot")
        page.click("#start")
        expect(page.locator("#subtitle")).to_contain_text("pot 10")


@pytest.mark.parametrize("has_strategy", [True, False])
def test_a_file_that_is_solved_again_and_saved_keeps_its_history(
    browser, short_strategy, tmp_path, has_strategy
):
    first = hulhe.resolve(short_strategy, board=TURN, history="rc/rc/c")
    first.save(tmp_path / "a.h5")
    app = study_app(short_strategy if has_strategy else None, tmp_path / "a.h5")
    with opened(browser, app, 360) as page:
        visit(page, TURN, "rc/rc/")
        solve(page, "Solve again")
        page.click("#save")
        expect(page.locator("#notice")).to_contain_text(name := f"spot-rc-rc-{TURN}.h5")
        open_file(page, name)
        expect(page).to_have_title(f"{TURN} · rc/rc/c · solved")
    again = hulhe.load_spot(name)
    assert (again.history, again.pot) == (first.history, first.pot)
    assert again.value_chips == pytest.approx(first.value_chips, abs=0.002 * first.pot)


def test_locks_wait_while_you_walk_and_say_where_they_hold(page, solves):
    visit(page, TURN, "rc/cc/")
    lock(page, "AA", Check=25, Bet=75)
    first = "After rc/cc/, AA: check 25%, bet 75%"
    expect(page.locator("#locks span")).to_have_text([f"{first} (not solved yet)"])
    go(page, f"history=rc/cc/cc/&board={TURN}")
    expect(page.locator("#picker #locks")).to_contain_text(first)
    visit(page, RIVER, "rc/cc/cc/")
    page.reload()
    lock(page, "QQ", Bet=100)
    second = "After rc/cc/cc/, on every river, QQ: bet 100%"
    expect(page.locator("#locks span")).to_contain_text([first, second])
    expect(page.locator("#lock-scope")).to_contain_text("every river")
    page.select_option("#from", label="river")
    expect(page.locator("#locks span")).to_contain_text(["outside the spot", "cc/, QQ: bet 100%"])
    page.select_option("#from", label="turn")
    solve(page, "Solve from the turn")
    expect(page.locator("#locks span")).to_have_text([first, second])
    assert solves[0].ask("AcAd")["raise"] == pytest.approx(0.75)
    assert solves[0].ask("QsQd", TURN + "Jc", "rc/cc/cc/")["raise"] == 1
    page.select_option("#from", label="turn")
    lock(page, "KsKh", Bet=100)  # this river holds one of them, but others do not
    expect(page.locator("#locks li")).to_have_count(3)


def test_a_bad_lock_is_refused_when_it_is_added(page):
    visit(page, TURN, "rc/cc/")
    for hands, why in (("topp pair", "topp"), ("AA:0.5", "has weights"), ("AsKd", "no such hand")):
        lock(page, hands, Bet=100)
        expect(page.locator("#error")).to_contain_text(why)
        expect(page.locator("#lock-hands")).to_have_value(hands)
    page.reload()
    expect(page.locator("#resolve")).to_be_visible()
    expect(page.locator("#locks li")).to_have_count(0)


def test_a_turn_in_an_opened_flop_is_solved_alone_and_the_flop_is_kept(
    page, short_strategy, solves
):
    flop = hulhe.resolve(short_strategy, board=FLOP, history="rc/", target=0.5)
    flop.save("flop.h5")
    open_file(page, "flop.h5")
    expect(page.locator("#resolve")).to_have_text("Solve again")
    expect(page.locator("#target")).to_have_value("0.5")
    visit(page, TURN, "rc/cc/")
    expect(page.locator("#target")).to_have_value("0.1")
    page.select_option("#from", label="flop")
    expect(page.locator("#resolve")).to_have_text("Solve from the flop again")
    expect(page.locator("#target")).to_have_value("0.5")
    page.select_option("#from", label="turn")
    solve(page, "Solve this turn")
    expect(page.locator("#worth")).to_contain_text("start of the turn")
    assert (solves[0].board, solves[0].history) == (TURN, "rc/cc/")
    pairs = flop.decision(TURN, "rc/cc/")["hands"], solves[0].decision()["hands"]
    for key in ("weight", "opponent_weight"):
        old, new = (
            {name: hand[key] for name, hand in one.items() if hand["weight"]} for one in pairs
        )
        scale = sum(old.values()) / sum(new.values())
        assert {name: scale * weight for name, weight in new.items()} == pytest.approx(old)
    answering(page, True)
    page.click("#close")
    expect(page.locator("#showing")).to_contain_text("from flop.h5")


def test_saving_shows_progress_and_writes_one_file(page, monkeypatch, tmp_path):
    go_on, save = threading.Event(), Solution.save
    monkeypatch.setattr(Solution, "save", lambda *given: go_on.wait(60) and save(*given))
    visit(page, RIVER, "rc/cc/cc/")
    solve(page, "Solve this river")
    with page.expect_request("**/api/save") as sent:
        page.dblclick("#save")
    expect(page.locator("#save")).to_have_text("Saving…")
    expect(page.locator("#save progress")).to_be_visible()
    page.click("#choices .raise")
    expect(page).to_have_title(f"{RIVER} · rc/cc/cc/r · solved")
    go_on.set()
    expect(page.locator("#notice")).to_contain_text("Saved as")
    assert page.request.post(sent.value.url, data=sent.value.post_data_json).ok  # another tab's
    assert len(list(tmp_path.glob("*.h5"))) == 1


@pytest.mark.parametrize("way", ["close", "open", "solve another"])
def test_unsaved_work_is_discarded_only_after_asking(page, short_strategy, way):
    hulhe.resolve(short_strategy, board=RIVER, history="cc/cc/cc/").save("a.h5")
    visit(page, RIVER, "rc/cc/cc/")
    solve(page, "Solve this river")
    for agrees in (False, True):
        asked = answering(page, agrees)
        if way == "solve another":
            visit(page, RIVER, "rc/rc/cc/")
        with page.expect_event("dialog"):
            button = "#close" if way == "close" else "#resolve"
            open_file(page, "a.h5") if way == "open" else page.click(button)
        if agrees:
            after = {"close": "rc/cc/cc/ · short", "open": "cc/cc/cc/ · solved"}
            expect(page).to_have_title(f"{RIVER} · {after.get(way, 'rc/rc/cc/ · solved')}")
        visit(page, RIVER, "rc/cc/cc/")
        page.reload()
        expect(page).to_have_title(re.compile("short$" if agrees else "solved$"))
        assert asked == [f"Discard the solution of {RIVER} after rc/cc/cc/ without saving?"]


def test_a_spot_is_solved_at_other_stakes_and_with_rake(page, short_strategy):
    visit(page, TURN, "rc/cc/")
    expect(page.locator("#subtitle")).to_contain_text("bets 2/4 · turn · pot 8")
    page.click("#terms summary")
    for name, text, why in (
        ("stakes", "6", "small bet and the big bet"),
        ("stakes", "6/18", "in that ratio"),
        ("rake", "lots", "must be a number"),
        ("rake_cap", "3", "needs a rake"),
    ):
        page.fill(f"#{name}", text)
        page.click("#resolve")
        expect(page.locator("#error")).to_contain_text(why)
        page.fill(f"#{name}", "")
    for name, text in (("stakes", "$0.50/$1"), ("rake", "5%"), ("rake_cap", "0.15")):
        page.fill(f"#{name}", text)
    solve(page, "Solve this turn")
    terms = "bets 0.5/1 · 5% rake up to 0.15 · turn · pot 2"
    expect(page.locator("#subtitle")).to_contain_text(terms)
    expect(page.locator("#choices .raise")).to_contain_text("Bet 1")
    expected = hulhe.resolve(
        short_strategy, board=TURN, history="rc/cc/", stakes="0.5/1", rake=5, rake_cap=0.15
    )
    shown = re.search(r"big blind (\S+), dealer (\S+)\.", page.inner_text("#worth")).groups()
    assert [float(chips) for chips in shown] == pytest.approx(expected.seat_values_chips, abs=6e-4)
    assert expected.rake_chips > 0.09 and fits(page)
    page.click("#save")
    expect(page.locator("#notice")).to_contain_text("Saved as")
    page.click("#close")
    expect(page.locator("#subtitle")).to_contain_text("bets 2/4 · turn")
    page.reload()
    open_file(page, f"spot-rc-cc-{TURN}.h5")
    expect(page.locator("#subtitle")).to_contain_text(terms)
    visit(page, RIVER, "rc/cc/rc/")
    solve(page, "Solve this river")
    expect(page.locator("#subtitle")).to_contain_text("0.5/1 · 5% rake up to 0.15 · river · pot 4")


def test_the_focus_is_kept_after_each_action(page):
    def press(selector, then):
        page.focus(selector)
        page.keyboard.press("Enter")
        expect(page.locator(then)).to_be_focused()

    visit(page, TURN, "rc/cc/")
    lock(page, "AA", Bet=100)
    press("#locks button", "#choices .call")
    press("#resolve", "#resolve")
    expect(page.locator("#showing")).to_contain_text("Showing the solution")
    press("#save", "#choices .call")
    press("#close", "#choices .call")
    page.click("#files summary")
    press("#names button", "#choices .call")
    page.focus("#kinds button >> nth=1")
    kind = page.inner_text("#kinds button >> nth=1")
    go(page, f"history=rc/cc/&board={TURN}&show=strategy")
    expect(page).to_have_title(re.compile("short$"))
    expect(page.locator("#kinds :focus")).to_have_text(kind)
    press("#path a >> nth=-1", "#choices .call")
