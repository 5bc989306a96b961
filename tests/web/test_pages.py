"""The strategy browser and the table, served on loopback and driven in a real browser."""

import json
import re
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import hulhe
from hulhe.arena.session import Session
from hulhe.runtime.progress import silent
from hulhe.web.pages import study_app, table_app
from hulhe.web.server import listen
from tests.helpers import run_process

WIDTHS = [1200, 360]
expect.set_options(timeout=120_000)  # a first re-solve compiles its kernels


@contextmanager
def opened(browser, app, width):
    """The page may ask for nothing but its own server's files, and must fit its width."""
    with listen(app, 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        page, faults = browser.new_page(viewport={"width": width, "height": 740}), []
        own = f"http://127.0.0.1:{server.port}/"
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda one: one.url.startswith(own) or faults.append(one.url))
        try:
            page.goto(own)
            yield page
            assert not faults and page.evaluate("document.documentElement.scrollWidth") <= width
        finally:
            page.close()
            server.shutdown()


@pytest.mark.parametrize("width", WIDTHS)
def test_walking_a_strategy_to_the_river_and_re_solving_it(browser, short_strategy, width):
    with opened(browser, study_app(short_strategy), width) as page:
        expect(page.locator("#grid button")).to_have_count(16)
        page.click("#grid [data-name=AKs]")
        expect(page.locator("#combos tbody tr")).to_have_count(4)
        raises = short_strategy.ask("AsKs")["raise"]
        assert f"Raise {raises:.0%}" in page.get_attribute("#grid [data-name=AKs]", "title")
        for cards, line in ((["As", "Kd", "Jh"], "rc"), (["Qc"], "cc"), (["Js"], "cc")):
            for letter in line:
                with page.expect_response("**/api/spot"):
                    page.click(f"#choices .{'raise' if letter == 'r' else 'call'}")
                page.wait_for_timeout(50)
            for card in cards:
                page.click(f"#deck [title={card}]")
                expect(page.locator(f"#path .card.{card[1]}").last).to_contain_text(card[0])
        expect(page.locator("#subtitle")).to_contain_text("river · pot 8")
        expect(page.locator("#combos tbody tr")).to_have_count(2)
        page.click("[data-mode=rival_weight]")
        expect(page.locator("#combos h2")).to_have_text("AKs, for the dealer")
        page.click("#resolve")
        expect(page.locator("#solved")).to_contain_text("of the pot after")
        expect(page.locator("#combos th")).to_contain_text(["Equity", "EV"])
        page.go_back()
        expect(page.locator("#picker")).to_be_visible()
        page.click("#random")
        expect(page.locator("#grid")).to_be_visible()


def test_ranges_and_frequencies_follow_the_betting(leduc):
    client = study_app(leduc).test_client()
    found = client.post("/api/spot", json={"history": "rc/", "board": "Ks"}).json
    assert "Ks" not in found["hands"] and found["grid"] == [["A", "K", "Q"]]
    assert found["hands"]["Ah"]["weight"] == pytest.approx(leduc.ask("Ah")["raise"])
    assert found["hands"]["Kh"]["rival_weight"] == pytest.approx(leduc.ask("Kh", "", "r")["call"])
    assert found["hands"]["Qh"]["strategy"] == pytest.approx(leduc.ask("Qh", "Ks", "rc/"))
    assert sum(found["frequencies"].values()) == pytest.approx(1)


def test_other_sites_and_bad_requests_are_refused(leduc):
    client = study_app(leduc).test_client()
    for options, status in (
        ({"json": {}}, 200),
        ({"json": {}, "headers": {"Origin": "http://example.test"}}, 403),
        ({"json": {}, "headers": {"Host": "example.test"}}, 400),
        ({"data": "{}"}, 415),
        ({"json": {"board": 3}}, 400),
        ({"json": {"board": "2c"}}, 400),
        ({"json": {"history": "rrr"}}, 400),
        ({"json": {"history": "c" * 5000}}, 413),
    ):
        assert client.post("/api/spot", **options).status_code == status, options


@pytest.mark.parametrize("width", WIDTHS)
def test_playing_by_keys_and_by_touch_shows_no_hidden_card(
    browser, short_strategy, tmp_path, width
):
    session, answers = Session(short_strategy, None, None, tmp_path / "a.log", 3, silent), []
    with opened(browser, table_app(session), width) as page:
        expect(page.locator("#you .card")).to_have_count(2)
        for turn in range(16):
            over, folds = page.is_visible("#next"), turn % 4 == 0 and page.is_enabled("#fold")
            button, key = ("next", "Space") if over else ("fold", "f") if folds else ("call", "c")
            with page.expect_response("**/api/*") as answer:
                page.keyboard.press(key) if width > 400 else page.click(f"#{button}")
            answers.append(state := answer.value.json())
            expect(page.locator("#story")).to_have_text(" · ".join(state["story"]))
            expect(page.locator("#subtitle")).to_have_text(f"Hand {state['number'] + 1}")
        expect(page.locator("#review")).to_contain_text("Without the luck")
        expect(page.locator("#hands button")).to_have_count(state["totals"]["hands"])
    lines = [line.split(":") for line in (tmp_path / "a.log").read_text().splitlines()]
    assert {line[2][-1] for line in lines} == {"f", "c"}
    for state in (one for one in answers if one["number"] < len(lines)):
        _, _, betting, cards, _, names = lines[state["number"]]
        theirs = cards.split("/")[0].split("|")[names.startswith("you")]
        told = json.dumps({**state, "recent": []})
        named = set(re.findall(r"[JQKA][cdhs]", told))
        allowed = state["hand"] + state["board"]
        if state["result"] and betting.endswith("c"):
            allowed += theirs
            assert state["result"]["shown"] == theirs
        assert named == set(re.findall("..", allowed))
        rounds_dealt = sum(line.startswith(("Flop", "Turn", "River")) for line in state["story"])
        assert len(state["board"]) == 2 * session.game.board_size(rounds_dealt)
    scored = hulhe.score(tmp_path / "a.log", game=session.game).players
    assert next(one.chips for one in scored if one.name == "you") == answers[-1]["totals"]["chips"]


def test_playing_in_the_terminal(tmp_path):
    options = ["always-call", "--game", "leduc", "--text", "--seed", 1]
    done = run_process("play", *options, input="?\nf\nr\nc\nq\n", cwd=tmp_path)
    assert done.returncode == 0 and "always-call would" in done.stdout, done.stderr
    assert "without the luck" in done.stdout and "The hands are in hands.log" in done.stdout
    assert (tmp_path / "hands.log").read_text().startswith("STATE:0:rc/cc:")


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
