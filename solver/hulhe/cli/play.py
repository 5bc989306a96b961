"""`hulhe play`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from hulhe.cli import options
from hulhe.cli.display import print_line, print_table, shown_progress
from hulhe.cli.local_page import serve
from hulhe.runtime.errors import HulheError

if TYPE_CHECKING:
    from hulhe.study.session import Session

_KEYS = {"f": "fold", "c": "call", "k": "call", "x": "call", "r": "raise", "b": "raise"}


def play(
    bot: Annotated[
        str | None,
        Argument(
            metavar="BOT",
            help="A strategy, a name from `hulhe list` or module:Class. "
            "[default: search-flop, or in another game one solved now]",
        ),
    ] = None,
    game: options.GameName = None,
    text: Annotated[bool, Option("--text", help="Play in the terminal.")] = False,
    adviser: Annotated[
        str | None,
        Option(
            metavar="STRATEGY",
            help="Advises you, and reviews your play. [default: search-flop in hold'em]",
        ),
    ] = None,
    log: Annotated[
        Path | None, Option(help="A new file for the hands. [default: hands.log, numbered]")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Continue --log, or the latest hands.log, with its totals.")
    ] = False,
    seed: Annotated[int | None, Option(help="Fixes the cards. [default: at random]")] = None,
    port: options.Port = 0,
    browser: options.Browser = True,
) -> None:
    """Play against a bot, in a browser or in the terminal."""
    from hulhe.study.session import Session

    with shown_progress() as progress:
        session = Session(bot, game, adviser, log, seed, progress, resume)
    try:
        if text:
            _play_in_text(session)
        else:
            from hulhe.web.table import table_app

            serve(table_app(session), port, browser)
    finally:
        session.log.close()
        if session.log.trouble:
            _warn(session.log.trouble)
        elif session.log.saved_to:
            print_line(f"The hands are in {session.log.saved_to}. Add --resume to continue them.")


def _warn(fault: str) -> None:
    print_line(fault, sys.stderr)


def _play_in_text(session: "Session") -> None:
    print("Type f, c or r and Enter. a asks for advice, and q stops.")
    while _play_hand(session):
        state = session.state()
        for fault in state["faults"]:
            _warn(fault)
        if state["result"]:
            _print_review(session, state)
        elif _read("Enter deals the next hand: ") == "q":
            return
        session.deal()


def _play_hand(session: "Session") -> bool:
    """False if the person stops."""
    state, told = session.state(), 0
    print(f"\nHand {state['number'] + 1}. You are the {state['position']}, with {state['hand']}.")
    while not state["over"]:
        if state["thinking"]:
            session.think()
        elif action := _ask(session, state):
            session.act(action)
        else:
            return False
        state = session.state()
        for line in state["story"][told:]:
            print(f"  {line}", flush=True)
        told = len(state["story"])
    return True


def _read(prompt: str) -> str:
    try:
        return input(prompt).strip().lower()[:1]
    except EOFError:
        return "q"


def _ask(session: "Session", state: dict[str, Any]) -> str | None:
    offered = ", ".join(f"[{name[0]}] {label.lower()}" for name, label in state["choices"].items())
    while (typed := _read(f"Pot {state['pot']}. {offered}: ")) != "q":
        if _KEYS.get(typed) in state["choices"]:
            return _KEYS[typed]
        if typed == "a":
            try:
                advice = session.advise()
                told = f"  {state['adviser']} would {_mix(advice['options'])}. {advice['note']}"
                print(told.rstrip())
            except HulheError as error:
                _warn(str(error))
    return None


def _mix(options: list[dict[str, Any]]) -> str:
    return ", ".join(
        f"{option['label'].lower()} {option['chance']:.0%}"
        + ("" if option["ev_chips"] is None else f" (EV {option['ev_chips']:+z.1f})")
        for option in options
    )


def _print_review(session: "Session", state: dict[str, Any]) -> None:
    result, totals = state["result"], state["totals"]
    try:
        if state["adviser"] and (review := session.review(result["number"]))["steps"]:
            rows = [["  Round", "You", f"{state['adviser']} would", ""]]
            for step in review["steps"]:
                lost = f"a mistake of {step['loss_mbb']:,.0f} mbb" if step["mistake"] else ""
                played = step["played"].lower()
                rows.append([f"  {step['round']}", played, _mix(step["options"]), lost])
            print_table(rows)
            if review["note"]:
                print_table([("", review["note"])])
    except HulheError as error:
        _warn(str(error))
    print(
        f"  This hand {result['chips']:+g} chips, or {result['skill']:+.1f} without the luck. "
        f"After {totals['hands']}: {totals['chips']:+g}, or {totals['skill']:+.1f}."
    )
