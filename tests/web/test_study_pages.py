"""The drill, and the reports of a review, of flops and of a comparison, in a real browser."""

import pytest
from playwright.sync_api import expect

import hulhe
from hulhe.study.drill import Drill
from hulhe.study.questions import Filter
from hulhe.web.drill import drill_app
from hulhe.web.pages import study_app
from hulhe.web.report import write_study_report
from tests.web.serving import WIDTHS, opened, served


@pytest.fixture
def phone(browser):
    page, faults = browser.new_page(viewport={"width": 360, "height": 740}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request))
    yield page
    assert not faults and page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()


def tap(page, selector):
    """Click, once that cannot be the second half of a double-click."""
    page.evaluate(
        """async () => {
            const { isPausing } = await import("/static/guard.js");
            while (isPausing()) await new Promise(requestAnimationFrame);
        }"""
    )
    page.click(selector)


@pytest.mark.parametrize("width", WIDTHS)
def test_a_drill_by_keys_and_by_touch(browser, short_strategy, tmp_path, width):
    drill = Drill(short_strategy, Filter(), tmp_path / "score", seed=0)
    with opened(browser, drill_app(drill), width) as page:
        for answered in (1, 2):
            expect(page.locator("#you")).to_be_focused()
            expect(page.locator("#grid")).to_be_hidden()
            page.keyboard.press("c") if width > 400 else tap(page, "#choices .call")
            expect(page.locator("#totals")).to_contain_text(f"of {answered} right")
            verdict = "A mistake." if drill.graded["mistake"] else "Right."
            expect(page.locator("#verdict b")).to_have_text(verdict)
            expect(page.locator("#grid button")).to_have_count(16)
            expect(page.locator("#combos .marked")).to_be_visible()
            page.keyboard.press("Enter") if width > 400 else tap(page, "#next")
        expect(page.locator("#you")).to_be_focused()
        page.select_option("[name=round]", "river")
        page.select_option("[name=position]", "dealer")
        page.locator("[name=history]").press_sequentially("rrr\n")
        expect(page.locator("#error")).to_contain_text("cap of 2")
        page.fill("[name=history]", "rcc")
        page.keyboard.press("Enter")
        expect(page.locator("[name=history]")).to_have_value("rc/c")
        page.reload()
        expect(page.locator("#steps .card")).to_have_count(5)
        expect(page.locator("#you")).to_contain_text("dealer")
        expect(page.locator("#totals")).to_contain_text("of 2 right")


def test_a_drill_gives_nothing_away_and_ignores_an_answer_to_another_question(leduc, tmp_path):
    client = drill_app(Drill(leduc, Filter(), tmp_path / "score")).test_client()
    state = client.post("/api/answer", json={"action": "call", "state": "another"}).json
    assert state["stale"] and state["graded"] is None and "hands" not in state["spot"]


def test_a_drill_tells_of_a_restart_and_grades_no_unseen_question(browser, leduc, tmp_path):
    before, after = (Drill(leduc, Filter(), tmp_path / "score", seed=0) for _ in range(2))
    with browser.new_page() as page:
        with served(drill_app(before), 0) as port:
            page.goto(f"http://127.0.0.1:{port}/")
            expect(page.locator("#you")).to_be_focused()
        with served(drill_app(after), port):
            page.keyboard.press("c")
            expect(page.locator("#notices")).to_contain_text("restarted")
            assert after.graded is None
            page.keyboard.press("c")
            expect(page.locator("#totals")).to_contain_text("of 1 right")
            expect(page.locator("#notices")).to_be_empty()


def test_one_tab_of_a_drill_is_not_given_anothers_verdict(browser, leduc, tmp_path):
    drill = Drill(leduc, Filter(), tmp_path / "score", seed=0)
    with opened(browser, drill_app(drill), 1200) as page, browser.new_page() as other:
        other.goto(page.url)
        expect(other.locator("#you")).to_be_focused()
        page.click("#choices .call")
        expect(page.locator("#verdict b")).to_be_visible()
        other.click("#choices .raise")
        expect(other.locator("#notices")).to_contain_text("another tab")
        expect(other.locator("#verdict")).to_have_text("This question was answered in another tab.")
        page.keyboard.press("n")
        expect(page.locator("#answered")).to_be_hidden()
        other.keyboard.press("n")
        expect(other.locator("#answered")).to_be_hidden()
        assert (drill.number, drill.scorebook.score()["answers"]) == (2, 1)


def test_a_double_click_on_next_does_not_answer_the_next_question(browser, leduc, tmp_path):
    drill = Drill(leduc, Filter(), tmp_path / "score", seed=0)
    with opened(browser, drill_app(drill), 360) as page:
        page.click("#choices .call")
        tap(page, "#next")
        expect(page.locator("#answered")).to_be_hidden()
        page.hover("#choices .call")
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        page.keyboard.press("r")
        expect(page.locator("#totals")).to_contain_text("of 2 right")
        assert drill.graded["action"] == "raise"


def test_a_kind_that_was_missed_after_the_flop_soon_comes_back(browser, short_strategy, tmp_path):
    drill = Drill(short_strategy, Filter(), tmp_path / "score", seed=0)
    missed = "turn, dealer, facing a bet, full house"
    wrong = dict.fromkeys(("hand", "board", "history", "action", "best"), "")
    drill.scorebook.add(missed, wrong | {"loss_mbb": 2000.0, "mistake": True})
    with opened(browser, drill_app(drill), 1200) as page:
        expect(page.locator("#due")).to_contain_text(missed)
        dealt = []
        for _ in range(30):
            with page.expect_response("**/api/deal") as reply:
                page.click("#filter button")
            reply.value.finished()
            dealt.append(drill.spot_of(drill.question))
    assert dealt.count(missed) >= 6


def test_a_review_keeps_names_as_text_and_leads_to_the_viewer(browser, leduc, tmp_path):
    name = "<img/src=x>&amp;"
    (tmp_path / "<b>.log").write_text(f"STATE:0:rc/rf:Qh|Ks/Kh:3|-3:<i>Bob|{name}")
    result = hulhe.review(tmp_path / "<b>.log", player=name, strategy=leduc)
    with opened(browser, study_app(leduc), 360) as viewer:
        write_study_report(result, tmp_path / "a.html", int(viewer.evaluate("location.port")))
        page = browser.new_page(viewport={"width": 360, "height": 740})
        page.goto((tmp_path / "a.html").as_uri())
        expect(page.locator("h1")).to_have_text(f"Review of {name}")
        expect(page.locator("#mistakes li >> nth=0")).to_contain_text(
            "<b>.log, line 1, against <i>"
        )
        assert page.locator("img, i").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page).to_have_title(f"Kh · rc/r · {leduc.name}")
        expect(page.locator("#combos .marked")).to_contain_text("EV of fold")
        page.close()


def test_flops_are_sorted_and_filtered(phone, short_strategy, tmp_path):
    report = hulhe.flop_report(short_strategy, "rc/cr", values=True, flops=20)
    write_study_report(report, tmp_path / "a.html")
    phone.goto((tmp_path / "a.html").as_uri())
    expect(phone.locator("#matched")).to_contain_text(f"Fold {report.overall['fold']:.1%}")
    phone.focus("#flops .call-column button")
    for pick in (max, min):
        phone.keyboard.press("Enter")
        top = phone.get_attribute("#flops tbody .call-column >> nth=0", "data-value")
        assert float(top) == pytest.approx(pick(row["call"] for row in report.flops))
    phone.select_option("#filters select >> nth=0", "two-tone")
    two_tone = next(row for row in report.by_texture if row["texture"] == "two-tone")
    expect(phone.locator("#flops tbody tr:visible")).to_have_count(two_tone["flops"])
    expect(phone.locator("#matched")).to_contain_text(f"EV {two_tone['ev_chips']:.2f}")
    phone.select_option("#filters select >> nth=0", "")
    phone.fill("#ranks", "a a")
    aces = sum(row["board"].count("A") >= 2 for row in report.flops)
    assert aces and phone.locator("#flops tbody tr:visible").count() == aces


def test_after_back_the_flops_shown_are_those_that_the_menus_ask_for(
    phone, short_strategy, tmp_path
):
    report = hulhe.flop_report(short_strategy, "rc/c", flops=20)
    write_study_report(report, tmp_path / "a.html")
    (tmp_path / "b.html").write_text("<link rel=icon href=data:,>")
    phone.goto((tmp_path / "a.html").as_uri())
    expect(phone.locator("#flops thead")).to_have_text("FlopWeightCheckBetEquity")
    phone.select_option("#filters select >> nth=0", "two-tone")
    matched = phone.inner_text("#matched")
    phone.goto((tmp_path / "b.html").as_uri())
    phone.go_back()
    expect(phone.locator("#filters select >> nth=0")).to_have_value("two-tone")
    expect(phone.locator("#matched")).to_have_text(matched)


def test_a_comparison_lists_its_decisions(phone, leduc, tmp_path):
    leduc.save(tmp_path / "<i>a.h5")
    result = hulhe.diff(tmp_path / "<i>a.h5", "uniform")
    hulhe.write_report(result, tmp_path / "a.html")
    phone.goto((tmp_path / "a.html").as_uri())
    expect(phone.locator("h1")).to_have_text("<i>a beside uniform")
    expect(phone.locator("#headline b")).to_have_text(f"{result.distance:.2%}")
    expect(phone.locator("#decisions li")).to_have_count(len(result.decisions))
