"""The table, served on loopback and driven in a real browser."""

import json
import re
import shutil
import threading

import numpy as np
import pytest
from playwright.sync_api import expect

import hulhe
from hulhe.arena.baseline import Baseline
from hulhe.arena.table_hand import TableHand
from hulhe.arena.table_luck import SteadyBaseline
from hulhe.arena.variance import VarianceReducer
from hulhe.game.stakes import at_stakes
from hulhe.histories.acpc import header_lines
from hulhe.parallel.workers import Workers
from hulhe.runtime.progress import silent
from hulhe.study.session import Session
from hulhe.web.table import table_app
from tests.helpers import run_process
from tests.web.serving import WIDTHS, opened, served


def seated(bot, log, game="leduc", resume=False, adviser="uniform"):
    """In the first hand the person is in seat 0, and so in Leduc acts first."""
    return Session(bot, game, adviser, log, None if resume else 3, silent, resume)


def logged(path):
    return [line.split(":") for line in path.read_text().splitlines() if line.startswith("STATE")]


def call_down(session, hands):
    for _ in range(hands):
        session.deal()
        while not session.is_between_hands:
            session.think() if session.is_thinking else session.act("call")


def ready(page):
    """Wait until it is the person's turn."""
    expect(page.locator("#buttons button:enabled:visible").first).to_be_visible()


def press(page, keys):
    for key in keys:
        ready(page)
        page.keyboard.press(key)
    ready(page)


@pytest.mark.parametrize("width", WIDTHS)
def test_playing_by_keys_and_by_touch_shows_no_hidden_card(
    browser, short_strategy, tmp_path, width
):
    session, replies = Session(short_strategy, None, None, tmp_path / "a.log", 3, silent), []
    with opened(browser, table_app(session), width) as page:
        page.on("response", lambda reply: "/api/" in reply.url and replies.append(reply))
        ready(page)
        expect(page.locator("#you .card")).to_have_count(2)
        for turn in range(16):
            over, folds = page.is_visible("#next"), turn % 4 == 0 and page.is_enabled("#fold")
            button, key = ("next", "Space") if over else ("fold", "f") if folds else ("call", "c")
            page.keyboard.press(key) if width > 400 else page.click(f"#{button}")
            ready(page)
            state = session.state()
            expect(page.locator("#story")).to_have_text(" · ".join(state["story"]))
            expect(page.locator("#subtitle")).to_have_text(f"Hand {state['number'] + 1}")
        expect(page.locator("#review")).to_contain_text("Without the luck")
        expect(page.locator("#hands button")).to_have_count(state["totals"]["hands"])
        answers = [reply.json() for reply in replies]
    lines = logged(tmp_path / "a.log")
    assert {line[2][-1] for line in lines} == {"f", "c"}
    assert not re.search(r"[JQKA][cdhs]", json.dumps([a for a in answers if "review" in a]))
    for answer in (answer for answer in answers if answer.get("number", 99) < len(lines)):
        _, _, betting, cards, _, names = lines[answer["number"]]
        theirs = cards.split("/")[0].split("|")[names.startswith("you")]
        told = json.dumps({**answer, "recent": [], "saved_to": ""})
        allowed = answer["hand"] + answer["board"]
        if answer["result"] and betting.endswith("c"):
            allowed += theirs
            assert answer["result"]["shown"] == theirs
        assert set(re.findall(r"[JQKA][cdhs]", told)) == set(re.findall("..", allowed))
        rounds_dealt = sum(line.startswith(("Flop", "Turn", "River")) for line in answer["story"])
        assert len(answer["board"]) == 2 * session.game.board_size(rounds_dealt)
    scored = {score.name: score.chips for score in hulhe.score(tmp_path / "a.log").players}
    assert scored["you"] == state["totals"]["chips"]


def test_a_double_click_a_stale_tab_and_a_reload_play_nothing_unseen(browser, tmp_path):
    session = seated("always-raise", tmp_path / "a.log")
    with opened(browser, table_app(session), 1200) as page, browser.new_page() as other:
        other.goto(page.url)
        ready(page), ready(other)
        box = page.locator("#call").bounding_box()
        page.mouse.move(box["x"] + 9, box["y"] + 9)
        for clicks in (1, 2):  # so slow a double-click that the next choice is on offer
            page.mouse.down(click_count=clicks)
            page.mouse.up(click_count=clicks)
            expect(page.locator("#call")).to_contain_text("Call 2")
            ready(page)
        other.click("#raise")
        expect(other.locator("#notices")).to_contain_text("nothing was played")
        expect(other.locator("#raise")).to_contain_text("Raise to 4")
        assert session.state()["story"] == ["You: check", "always-raise: bet 2"]
        page.dblclick("#fold")
        ready(page)
        page.reload()
        expect(page.locator("#pot")).to_have_text("You lose 1")
        expect(page.locator("#review tbody tr")).to_have_count(2)
        assert session.state()["number"] == 0 and len(logged(tmp_path / "a.log")) == 1


def test_a_request_must_name_its_state(tmp_path):
    client = table_app(seated("always-call", tmp_path / "a.log")).test_client()
    first = client.post("/api/state", json={}).json
    for name, given in (
        ("act", {"action": "call"}),
        ("act", {"action": "fold", "state": first["id"]}),
        ("review", {"number": "0"}),
        ("review", {"number": "²"}),
    ):
        assert client.post(f"/api/{name}", json=given).status_code == 400
    call = {"action": "call", "state": first["id"]}
    once, twice = (client.post("/api/act", json=call).json for _ in range(2))
    assert twice == once | {"stale": True} and once["story"] == ["You: check"]


def test_advice_comes_on_request_and_space_does_one_thing(browser, leduc, tmp_path):
    session = seated("always-call", tmp_path / "a.log", adviser=leduc)
    with opened(browser, table_app(session), 1200) as page:
        ready(page)
        expect(page.locator("#advice")).to_be_empty()
        press(page, "a")
        bets = leduc.ask(session.state()["hand"])["raise"]
        expect(page.locator("#advice")).to_contain_text(f"bet {bets:.0%}")
        worth = hulhe.action_values(leduc, session.state()["hand"])["raise"]
        shown = re.search(r"EV in chips: check \S+ bet (\S+)\.", page.inner_text("#advice"))
        assert float(shown[1]) == pytest.approx(worth, abs=0.051)
        page.focus("#raise")
        press(page, " c")
        expect(page.locator("#advice")).to_be_empty()
        assert logged(tmp_path / "a.log")[0][2] == "rc/cc"
        page.focus("#hands button")
        with page.expect_response("**/api/review"):
            press(page, " ")
        assert session.state()["number"] == 0
        page.focus("#next")
        press(page, " ")
        assert (session.state()["number"], session.state()["story"]) == (1, ["always-call: check"])


def test_a_bot_that_searches_is_seen_to_think_even_after_a_reload(browser, tmp_path):
    done = threading.Event()

    class Searcher:
        def ask(self, hand, board, history):
            assert done.wait(120)
            return {"raise": 1}

    with opened(browser, table_app(seated(Searcher, tmp_path / "a.log")), 360) as page:
        page.click("#call")
        for _ in range(2):
            expect(page.locator("#them .said")).to_have_text("Thinking…")
            expect(page.locator("#you .said")).to_have_text("Check")
            expect(page.locator("#buttons button:enabled:visible")).to_have_count(0)
            page.reload()
        done.set()
        expect(page.locator("#them .said")).to_have_text("Bet 2")
        ready(page)
        expect(page.locator("#notices")).to_be_empty()


def test_the_page_tells_of_a_restart_and_the_totals_go_on(browser, tmp_path):
    log = tmp_path / "a.log"
    with browser.new_page() as page:
        with served(table_app(seated("always-call", log)), 0) as port:
            page.goto(f"http://127.0.0.1:{port}/")
            press(page, "rrn")
            totals = page.inner_text("#totals")
        page.click("#call")
        expect(page.locator("#notices")).to_contain_text(f"--resume and --port {port}")
        with served(table_app(seated("always-call", log, None, resume=True)), port):
            page.click("#call")
            expect(page.locator("#notices")).to_contain_text(re.compile("restarted.*totals go on"))
            assert page.inner_text("#totals") == totals
            press(page, "cc")
        with served(table_app(seated("always-call", tmp_path / "b.log")), port):
            page.reload()
            expect(page.locator("#notices")).to_contain_text(re.compile("restarted.*new session"))
    assert [line[1:3] for line in logged(log)] == [["0", "rc/rc"], ["1", "cc/cc"]]


def test_a_hand_that_was_under_way_is_not_dealt_again(browser, short_strategy, tmp_path):
    log, seen = tmp_path / "a.log", []
    call_down(session := seated("always-call", log, short_strategy.game), 1)
    session.deal()
    for seed in (3, None, 3):
        with opened(browser, table_app(session), 1200) as page:
            press(page, "cc")
            seen.append(page.inner_text("#you .cards") + page.inner_text("#board"))
        session = Session("always-call", None, "uniform", log, seed, silent, resume=True)
    assert len(set(seen)) == 3 and len(logged(log)) == 1


def test_no_card_of_another_game_stays_on_the_felt(browser, short_strategy, tmp_path):
    with browser.new_page() as page:
        with served(
            table_app(seated("always-call", tmp_path / "a.log", short_strategy.game)), 0
        ) as port:
            page.goto(f"http://127.0.0.1:{port}/")
            press(page, "cc")
            expect(page.locator("#felt .card")).to_have_count(9)
        with served(table_app(session := seated("always-call", tmp_path / "b.log", "kuhn")), port):
            page.click("#call")
            expect(page.locator("#felt .card")).to_have_count(2)
            expect(page.locator("#you .card")).to_have_attribute("title", session.state()["hand"])


def test_the_result_without_the_luck_does_not_depend_on_the_seed(browser, short_strategy, tmp_path):
    game, shown = short_strategy.game, set()
    for seed in range(3):
        hand = "STATE:0:rrc/crc/rc/rrc:AsKd|QhJh/AhKhJc/Qs/Js:-20|20:you|always-call"
        (log := tmp_path / f"{seed}.log").write_text(header_lines(log, game, 0, seed) + hand)
        with opened(browser, table_app(seated("always-call", log, None, True)), 1200) as page:
            expect(page.locator("#review")).to_contain_text("Without the luck")
            shown.add(page.inner_text("#review .note >> nth=0"))
    assert len(shown) == 1


def test_the_result_without_the_luck_is_the_mean_of_a_matchs_samples(short_strategy):
    game, hand = short_strategy.game, TableHand.dealt(short_strategy.game, 3, 0)
    for letter in "rrccrcrcrrc":
        hand.take({"r": "raise", "c": "call"}[letter])
    with Workers(1) as workers:
        steady, sampled = (
            VarianceReducer(game, "ab", [None, None], [baseline(game, workers, silent)] * 2)
            for baseline in (SteadyBaseline, Baseline)
        )
    samples = sampled.removed(hand.played().part(np.zeros(2000, int)), 0)[:, 0]
    assert abs(steady.removed(hand.played(), 0)[0, 0] - samples.mean()) < 0.15 * samples.std()


def test_the_keyboard_keeps_its_place_at_the_table(browser, tmp_path):
    session = seated("always-call", tmp_path / "a.log")
    with opened(browser, table_app(session), 1200) as page:
        ready(page)
        for before, after in (
            ("advise",) * 2,
            ("raise",) * 2,
            ("raise", "next"),
            ("next", "buttons"),
        ):
            page.focus(f"#{before}")
            press(page, ["Enter"])
            expect(page.locator(f"#{after}")).to_be_focused()
        press(page, ["Enter"])
        assert session.state()["story"] == ["always-call: check"]


def test_a_tapped_hands_review_comes_into_view_and_names_the_mistake(browser, tmp_path):
    log = tmp_path / "a.log"
    hands = [f"STATE:{n}:crf:As|Qs:-1|1:you|always-raise\n" for n in range(20)]
    log.write_text("".join(hands))
    with opened(browser, table_app(seated("always-raise", log, "kuhn", True)), 360) as page:
        page.set_viewport_size({"width": 360, "height": 500})
        page.locator("#hands button").last.click()
        expect(page.locator("#review h2")).to_have_text("Review of hand 1")
        expect(page.locator("#review .bad")).to_contain_text("✗ Foldloses 3,000 mbb")
        expect(page.locator("#review")).to_be_in_viewport(ratio=1)


def test_a_resumed_log_goes_on_with_its_totals(short_strategy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    game = short_strategy.game
    call_down(first := seated("always-raise", None, game), 4)
    shutil.copy("hands.log", "a.log")
    for log in (None, tmp_path / "a.log"):
        session = seated("always-raise", log, None, resume=True)
        assert session.state()["totals"] == first.state()["totals"]
        call_down(session, 5)
    assert [line[1] for line in logged(tmp_path / "a.log")] == [*"012345678"]
    assert logged(tmp_path / "a.log") == logged(tmp_path / "hands.log")
    for bot, log, resume, told in (
        ("always-raise", "a.log", False, "Add --resume"),
        ("always-call", "a.log", True, "same opponent"),
        ("always-raise", "b.log", True, "no log"),
    ):
        with pytest.raises(hulhe.HulheError, match=told):
            seated(bot, tmp_path / log, game, resume)


def test_a_bot_that_crashes_is_named_and_no_hand_counts_twice(browser, tmp_path):
    class Faulty:
        def act(self, view):
            return "call" if view.number != 1 else 1 / 0

        def observe(self, view):
            assert view.number != 2, "<b>no</b>"

    session = seated(Faulty, tmp_path / "a.log")
    with opened(browser, table_app(session), 360) as page:
        press(page, "ccn")
        expect(page.locator("#notices")).to_contain_text(re.compile("ZeroDivision.*does not count"))
        press(page, "ncc")
        expect(page.locator("#notices")).to_contain_text(re.compile("<b>no</b>.*so it counts"))
        page.reload()
        press(page, "n")
        expect(page.locator("#notices")).to_be_empty()
        expect(page.locator("#hands button")).to_have_count(2)
    assert [line[1] for line in logged(tmp_path / "a.log")] == ["0", "2"]
    assert seated(Faulty, tmp_path / "a.log", resume=True).state()["number"] == 3


def test_a_log_that_cannot_be_written_loses_no_hand(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (log := tmp_path / "drive/a.log").parent.mkdir()
    call_down(session := seated("always-call", log), 1)
    shutil.rmtree(log.parent)
    call_down(session, 2)
    (fault,), spare = session.state()["faults"], session.log.saved_to
    assert "Could not write" in fault and str(spare) in fault and len(logged(spare)) == 3
    log.parent.mkdir()
    call_down(session, 1)
    assert not session.state()["faults"] and [line[1] for line in logged(log)] == [*"0123"]
    log.write_text("another program's")
    call_down(session, 1)
    assert "has changed" in session.state()["faults"][0] and log.read_text() == "another program's"
    assert len(logged(tmp_path / "hands.log")) == session.state()["totals"]["hands"] == 5


def test_playing_in_the_terminal(tmp_path):
    options = ["always-call", "--game", "leduc", "--text", "--seed", 1]
    done = run_process("play", *options, input="?\nf\na\nr\nc\nq\n", cwd=tmp_path)
    assert done.returncode == 0 and "always-call would check 100%" in done.stdout, done.stderr
    assert "without the luck" in done.stdout and "The hands are in hands.log" in done.stdout
    assert [line[2] for line in logged(tmp_path / "hands.log")] == ["rc/cc"]


@pytest.mark.parametrize(("stakes", "name"), [("10/20", "search-flop"), ("6/12", "blueprint")])
def test_holdem_is_played_and_advised_by_the_strongest_player(stakes, name, tmp_path, monkeypatch):
    monkeypatch.setattr("hulhe.study.session.SteadyBaseline", lambda *_: None)  # takes minutes
    game = at_stakes(hulhe.Game.load("holdem"), stakes)
    usual, other = (
        Session(bot, game, None, tmp_path / "a.log", 3, silent) for bot in (None, "always-raise")
    )
    assert usual.state()["opponent"] == usual.state()["adviser"] == other.state()["adviser"] == name
    other.think()
    advice = other.advise()
    assert advice["note"] == "The table gives no pre-flop values."
    played = hulhe.load(name).ask(other.state()["hand"], "", "r")
    assert {option["action"]: option["chance"] for option in advice["options"]} == played


def test_any_game_finds_itself_an_opponent(cli, short_strategy, monkeypatch):
    keys = iter("ccccq")
    monkeypatch.setattr("builtins.input", lambda _: next(keys))
    assert "equilibrium would" in cli("play", "--game", "leduc", "--text").out
    assert hulhe.score("hands.log").game == "leduc"
    monkeypatch.setattr("hulhe.arena.usual_strategy._MINUTES", 0.001)
    call_down(session := Session(None, short_strategy.game, None, None, 0, silent), 2)
    assert session.state()["opponent"] == "quick-solve"
