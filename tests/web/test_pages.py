"""The viewer, served on loopback and driven in a real browser."""

import re
import socket

import pytest
from playwright.sync_api import expect

import hulhe
from hulhe.cli import local_page
from hulhe.web.pages import study_app
from hulhe.web.solved import Solved
from tests.helpers import TESTS
from tests.web.serving import fits, go, opened

PHONE_AND_SLOW_DESKTOP = [360, pytest.param(1200, marks=pytest.mark.slow)]
BETS_OF_MARKED = "Number(document.querySelector('#combos .marked .raise')?.style.flexGrow ?? 0)"


def tabs_to(page, selector, most=30):
    """Presses Tab until something has the focus, and gives the number of presses."""
    for presses in range(most):
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return presses
        page.keyboard.press("Tab")
    raise AssertionError(f"{most} presses of Tab do not reach {selector}")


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


def test_a_link_with_a_hand_shows_its_values_or_what_is_wrong_with_it(browser, short_strategy):
    with opened(browser, study_app(short_strategy), 360) as page:
        go(page, "history=r&hand=AhKh")
        expect(page.locator("#combos .marked")).to_contain_text("EV of fold")
        shown = re.search(r"call\s(\S+),", page.inner_text("#combos .marked .across"))[1]
        worth = hulhe.action_values(short_strategy, "AhKh", "", "r")
        assert float(shown) == pytest.approx(worth["call"], abs=0.051)
        for place, why in (
            ("hand=Ah", "has 1 card"),
            ("hand=AhXx", "Xx"),
            ("hand=Ah2h&history=rc/", "2h is not in"),
            ("hand=AsQs&history=rc/&board=AsKdJh", "As is given twice"),
        ):
            go(page, place)
            expect(page.locator("#notice")).to_contain_text(why)
        expect(page.locator("#grid")).to_be_visible()


def test_a_double_click_or_a_held_key_takes_one_action(browser, short_strategy):
    with opened(browser, study_app(short_strategy), 1200) as page:
        page.hover("#choices .raise")
        for clicks in (1, 2):
            page.mouse.down(click_count=clicks)
            page.mouse.up(click_count=clicks)
            expect(page).to_have_title("r · short")
        assert page.evaluate("location.hash") == "#history=r"
        page.focus("#choices .raise")
        for _ in range(2):  # the second is a repeat
            page.keyboard.down("Enter")
            expect(page).to_have_title("rr · short")
        assert page.evaluate("location.hash") == "#history=rr"


def test_a_player_that_searches_is_walked_and_says_where_its_values_come_from(
    browser, short_strategy, monkeypatch
):
    monkeypatch.setattr("hulhe.values.evaluator._MOST_SECONDS", 0.1)  # as if it were hold'em
    player = hulhe.Resolver(short_strategy, rounds=2, method="hybrid")
    with opened(browser, study_app(player), 360) as page:
        for board, history, source in (
            ("AsKdJh", "rc/", "short plays the later rounds"),
            ("AsKdJhQc", "rc/cc/", "come from solving the spot"),
        ):
            go(page, f"history={history}&board={board}&hand=AhKh")
            expect(page.locator("#values-note")).to_contain_text(source)
            shown = re.search(r"bet\s(\S+)", page.inner_text("#combos .marked .across"))[1]
            worth = hulhe.action_values(player, "AhKh", board, history)
            assert float(shown) == pytest.approx(worth["raise"], abs=0.051)
            bets = player.ask("AhKh", board, history)["raise"]
            assert page.evaluate(BETS_OF_MARKED) == pytest.approx(bets, abs=0.005)


def test_holdem_is_viewed_with_search_flop_unless_another_is_named(run_main, monkeypatch):
    names = []

    def serve(app, *_):
        names.append(app.test_client().post("/api/spot", json={}).json["strategy"])

    monkeypatch.setattr("hulhe.cli.view.serve", serve)
    for arguments in ([], ["uniform"], ["--game", "kuhn"]):
        assert run_main("view", *arguments)[0] == 0
    assert names == ["search-flop", "uniform", "equilibrium"]


def test_stopping_the_viewer_keeps_an_unsaved_solution(run_main, monkeypatch, tmp_path):
    stored = hulhe.load_spot(TESTS / "stored/v2-spot.h5")
    stored.save("opened.h5")

    def serve(app, *_):
        app.extensions["study"]._solutions.held.append(Solved(stored))
        raise KeyboardInterrupt

    monkeypatch.setattr("hulhe.cli.view.serve", serve)
    status, out, _ = run_main("view", "opened.h5")
    (kept,) = tmp_path.glob("spot-*.h5")
    assert status == 130 and kept.name in out and "opened" not in out
    assert hulhe.load_spot(kept).value_chips == stored.value_chips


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
        ("solve", place | {"from": "cc/"}),
        ("solve", {"history": "rc/"}),
        ("lock", place | {"hands": "any", "fold": "1"}),
        ("lock", place | {"hands": "any", "call": "nan"}),
        ("solve", place | {"target": "low"}),
        ("open", {"name": "../a.h5"}),
        ("save", {}),
        ("close", {}),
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
