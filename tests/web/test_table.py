"""The table, served on loopback and driven in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect

import hulhe
from hulhe.arena.session import Session
from hulhe.runtime.progress import silent
from hulhe.web.table import table_app
from tests.helpers import run_process
from tests.web.serving import WIDTHS, opened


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
