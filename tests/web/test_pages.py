"""The viewer, served on loopback and driven in a real browser."""

import re
import socket
import threading

import pytest
from playwright.sync_api import expect

import hulhe
from hulhe.cli import local_page
from hulhe.runtime.progress import Progress
from hulhe.web import solved
from hulhe.web.pages import study_app
from tests.web.serving import opened

PHONE_AND_SLOW_DESKTOP = [360, pytest.param(1200, marks=pytest.mark.slow)]


def go(page, fragment):
    page.evaluate("fragment => location.hash = fragment", fragment)


def tabs_to(page, selector, most=30):
    """Presses Tab until something has the focus, and gives the number of presses."""
    for presses in range(most):
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return presses
        page.keyboard.press("Tab")
    raise AssertionError(f"{most} presses of Tab do not reach {selector}")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("width", PHONE_AND_SLOW_DESKTOP)
def test_walking_a_strategy_and_reading_its_figures_without_hovering(
    browser, short_strategy, width
):
    with opened(browser, study_app(short_strategy), width) as page:
        expect(page.locator("#grid button")).to_have_count(16)
        expect(page.locator("#showing")).to_have_text("Showing the strategy short.")
        expect(page.locator("#choices button")).to_contain_text(["Fold", "Call", "Raise"])
        expect(page.locator("#legend .key")).to_have_text(["Fold", "Call", "Raise"])
        expect(page.locator("#legend")).to_contain_text("full is 100%")
        page.click("#grid [data-name=AKs]")
        raises = short_strategy.ask("AsKs")["raise"]
        expect(page.locator("#readout")).to_contain_text(f"Raise {raises:.0%}")
        expect(page.locator("#combos tbody")).to_have_count(4)
        page.click("#choices .raise")
        expect(page).to_have_title("r · short")
        page.click("#choices .call")
        expect(page.locator("#picker")).to_be_visible()
        page.evaluate(  # quicker than the server can answer
            "['As', 'Kd', 'Kd', 'Jh', 'Qc'].forEach("
            "name => document.querySelector(`#deck [title=${name}]`).click())"
        )
        expect(page).to_have_title("AsKdJh · rc/ · short")
        page.click("[data-mode=ev]")
        expect(page.locator("#combos th")).to_contain_text(["Equity", "EV"])
        worth = hulhe.action_values(short_strategy, "AhKh", "AsKdJh", "rc/")
        shown = page.inner_text("#combos tbody >> nth=0")
        assert float(re.search(r"bet\s(\S+)", shown)[1]) == pytest.approx(worth["raise"], abs=0.051)
        page.click("[data-mode=equity]")
        expect(page.locator("#grid [data-name=AKs] small")).to_contain_text("%")
        page.click("#kinds button:text-is('set')")
        expect(page.locator("#grid button:not(.absent)")).to_have_text([re.compile(r"^(.)\1")] * 3)
        assert fits(page)
        page.click("[data-mode=opponent_weight]")
        expect(page.locator("#kinds h2")).to_contain_text("The dealer's range")
        page.click("#path button >> nth=2")
        page.click("#random")
        expect(page).to_have_title(re.compile("^AsKd.. · rc/"))


def test_the_whole_page_works_by_keyboard(browser, short_strategy):
    with opened(browser, study_app(short_strategy), 1200) as page:
        expect(page.locator("#grid button")).to_have_count(16)
        tabs_to(page, "#grid button")
        for key in ("ArrowRight", "ArrowRight", "ArrowDown", "ArrowLeft"):
            page.keyboard.press(key)
        expect(page.locator("#readout")).to_contain_text("KK:")
        assert tabs_to(page, "#kinds button") == 1
        page.focus("#choices .call")
        for title in ("c · short", "cc/ · short"):
            page.keyboard.press("Enter")
            expect(page).to_have_title(title)
        assert tabs_to(page, "#deck button") == 1
        for key in ("Enter", "ArrowRight", "Enter", "ArrowDown", "Enter"):
            page.keyboard.press(key)
        expect(page).to_have_title("AsKsKh · cc/ · short")
        expect(page.locator("#choices .call")).to_be_focused()


def test_the_address_takes_what_the_command_line_takes(browser, short_strategy):
    with opened(browser, study_app(short_strategy), 360) as page:
        go(page, "history=RCC&board=A♠, kd jH&hand=QcQd&strategy=other")
        expect(page).to_have_title("AsKdJh · rc/c · short")
        expect(page.locator("#combos th")).to_contain_text(["EV"])
        expect(page.locator("#notice")).to_contain_text("RCC is read as rc/c")
        expect(page.locator("#notice")).to_contain_text("made for other")
        expect(page.locator("#combos .marked .card")).to_have_count(2)
        page.click("#locking summary")
        page.fill("#lock-hands", "any")
        page.click("#lock-form button")
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        expect(page.locator("#error")).to_contain_text("add up to 100")
        expect(page.locator("#error")).to_be_in_viewport()
        go(page, "history=rrr")
        expect(page.locator("#error")).to_contain_text("cap of 2")
        expect(page.locator("#grid")).to_be_hidden()
        go(page, "history=rcrf&board=AsKdJh")
        expect(page.locator("#over")).to_be_visible()


@pytest.mark.parametrize("width", PHONE_AND_SLOW_DESKTOP)
def test_a_solution_is_kept_locked_saved_and_opened(
    browser, short_strategy, width, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with opened(browser, study_app(short_strategy), width) as page:
        go(page, "history=rc/cc/&board=AsKdJhQc")
        page.click("#resolve:text-is('Solve this turn')")
        expect(page.locator("#showing")).to_contain_text("Showing the solution. Exploitable for")
        page.click("[data-mode=change]")
        expect(page.locator("#legend")).to_contain_text("differs from short")
        page.click("#choices .raise")
        expect(page).to_have_title("AsKdJhQc · rc/cc/r · solved")
        expect(page.locator("#choices .fold")).to_contain_text("was")
        page.click("#locking summary")
        page.fill("#lock-hands", "any")
        page.fill("#lock-play [name=fold]", "100")
        page.keyboard.press("Enter")
        expect(page.locator("#locks")).to_contain_text("not solved yet")
        page.click("#resolve")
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
        page.click("#files summary")
        page.click("#names button")
        expect(page.locator("#showing")).to_contain_text("from spot-rc-cc-AsKdJhQc.h5, with 1 lock")
        page.click("#locks button")
        page.click("#resolve")
        expect(page.locator("#showing")).to_contain_text("Showing the solution. Exploitable for")
        expect(page.locator("#choices .raise")).to_contain_text("was")


def test_a_flop_is_solved_with_progress_and_can_be_cancelled_or_stopped(
    browser, short_strategy, monkeypatch
):
    def endless(*arguments, progress, **options):
        def report(step):
            progress(step)
            while "iterations" in step.note:  # only the page's buttons end this
                progress(Progress("Solving", 0.5, "half way"))
                threading.Event().wait(0.02)

        return hulhe.resolve(*arguments, progress=report, **options | {"target": 1e-4})

    monkeypatch.setattr(solved, "resolve", endless)
    with opened(browser, study_app(short_strategy), 360) as page:
        go(page, "history=rc/&board=AsKdJh")
        page.click("#resolve")
        expect(page.locator("#progress")).to_contain_text("half way")
        page.click("#cancel")
        expect(page.locator("#notice")).to_contain_text("cancelled")
        expect(page.locator("#showing")).to_have_text("Showing the strategy short.")
        page.click("#resolve")
        expect(page.locator("#working")).to_be_visible()
        page.reload()
        expect(page.locator("#progress")).to_contain_text("half way")
        page.click("#stop")
        expect(page.locator("#showing")).to_contain_text(re.compile("not converged.*stopped early"))
        go(page, "history=rc/cc/&board=JhKdAsQc")
        expect(page).to_have_title("JhKdAsQc · rc/cc/ · solved")


def test_a_file_of_typed_ranges_is_viewed_by_itself(browser, short_strategy, tmp_path):
    solution = hulhe.resolve(
        board="AsKdJhQc", ranges=["AA,KQ", "any"], pot=10, game=short_strategy.game
    )
    solution.save(tmp_path / "a.h5")
    with opened(browser, study_app(None, tmp_path / "a.h5"), 360) as page:
        expect(page.locator("#subtitle")).to_contain_text("turn · pot 10")
        bets = solution.decision()["frequencies"]["raise"]
        expect(page.locator("#choices .raise small")).to_have_text(f"{bets:.1%}")
        expect(page.locator("#path .step")).to_have_count(0)
        page.click("#choices .raise")
        expect(page.locator("#subtitle")).to_contain_text("pot 14")
        page.click("#resolve")
        expect(page.locator("#showing")).to_contain_text("Showing the solution. Exploitable for")
        expect(page.locator("#subtitle")).to_contain_text("pot 14")
        go(page, "history=r")
        expect(page.locator("#error")).to_contain_text("holds only the spot")
        page.click("#start")
        expect(page.locator("#subtitle")).to_contain_text("pot 10")


def test_ranges_and_frequencies_follow_the_betting(leduc):
    client = study_app(leduc).test_client()
    spot = client.post("/api/spot", json={"history": "rc/", "board": "Ks"}).json
    hands = spot["hands"]
    assert "Ks" not in hands and spot["grid"] == [["A", "K", "Q"]]
    assert hands["Ah"]["weight"] == pytest.approx(leduc.ask("Ah")["raise"])
    assert hands["Kh"]["opponent_weight"] == pytest.approx(leduc.ask("Kh", "", "r")["call"])
    assert hands["Qh"]["strategy"] == pytest.approx(leduc.ask("Qh", "Ks", "rc/"), abs=1e-6)
    bets = sum(kind["share"] * kind["strategy"]["raise"] for kind in spot["kinds"] if kind["share"])
    assert bets == pytest.approx(spot["overall"]["strategy"]["raise"], abs=1e-5)


def test_other_sites_and_bad_requests_are_refused(leduc):
    client = study_app(leduc).test_client()
    for options, status in (
        ({"json": {}}, 200),
        ({"json": {}, "headers": {"Origin": "http://example.test"}}, 403),
        ({"json": {}, "headers": {"Host": "example.test"}}, 400),
        ({"data": "{}"}, 415),
        ({"json": {"board": 3}}, 400),
        ({"json": {"board": "2c"}}, 400),
        ({"json": {"board": "AsKs"}}, 400),
        ({"json": {"history": "rrr"}}, 400),
        ({"json": {"history": "c" * 4000}}, 400),
        ({"json": {"history": "c" * 5000}}, 413),
    ):
        assert client.post("/api/spot", **options).status_code == status, options
    place = {"history": "rc/", "board": "Ks"}
    for name, given in (
        ("solve", {}),
        ("solve", place | {"locks": "[1]"}),
        ("solve", place | {"target": "low"}),
        ("open", {"name": "../a.h5"}),
        ("save", {}),
    ):
        assert client.post(f"/api/{name}", json=given).status_code == 400, name


def test_the_usual_port_is_taken_if_it_is_free(leduc, monkeypatch, capsys):
    monkeypatch.setattr("werkzeug.serving.BaseWSGIServer.serve_forever", lambda _: None)

    def serve(port, usual):
        with pytest.raises(KeyboardInterrupt):
            local_page.serve(study_app(leduc), port, False, usual)
        return capsys.readouterr()

    with socket.create_server(("127.0.0.1", 0)) as taken:
        usual = taken.getsockname()[1]
        assert "in use" in serve(0, usual).err
        with pytest.raises(hulhe.HulheError, match="Cannot listen"):
            serve(usual, usual)
    assert f":{usual}/" in serve(0, usual).out


def test_a_match_report_shows_names_as_text(browser, tmp_path):
    odd = type("<i>odd", (), {"act": lambda self, view: "call"})
    result = hulhe.match(odd, "always-raise", "always-fold", round_robin=True, hands=400)
    hulhe.write_report(result, tmp_path / "a.html")
    page = browser.new_page(viewport={"width": 360, "height": 740})
    page.goto((tmp_path / "a.html").as_uri())
    assert page.inner_text("#players tbody th >> nth=0") == "<i>odd"
    assert page.inner_text("#cross tbody tr:nth-child(2) td.wins").split() == ["+750", "±", "0"]
    assert page.locator("polyline").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
