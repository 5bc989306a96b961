"""`hulhe play`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from hulhe.cli import options
from hulhe.cli.display import print_table, shown_progress
from hulhe.cli.serving import serve

if TYPE_CHECKING:
    from hulhe.arena.session import Session

_KEYS = {"f": "fold", "c": "call", "k": "call", "x": "call", "r": "raise", "b": "raise"}


def play(
    bot: Annotated[
        str, Argument(metavar="[BOT]", help="A strategy, a name from `hulhe list` or module:Class.")
    ] = "blueprint",
    game: options.GameName = None,
    text: Annotated[bool, Option("--text", help="Play in the terminal.")] = False,
    adviser: Annotated[
        str | None, Option(metavar="STRATEGY", help="Reviews your play. [default: the opponent]")
    ] = None,
    log: Annotated[
        Path | None, Option(help="A new file for the hands. [default: hands.log, numbered]")
    ] = None,
    seed: Annotated[int | None, Option(help="Fixes the cards. [default: at random]")] = None,
    port: options.Port = 0,
    browser: options.Browser = True,
) -> None:
    """Play against a bot, in a browser or in the terminal."""
    from hulhe.arena.session import Session

    with shown_progress() as progress:
        session = Session(bot, game, adviser, log, seed, progress)
    if text:
        _play_in_text(session)
        return
    from hulhe.web.table import table_app

    serve(table_app(session), port, browser)


def _play_in_text(session: "Session") -> None:
    print("Type f, c or r and Enter. q stops.")
    while True:
        session.deal()
        state, told = session.state(), 0
        print(
            f"\nHand {state['number'] + 1}. You are the {state['position']}, with {state['hand']}."
        )
        while True:
            for line in state["story"][told:]:
                print(f"  {line}")
            told = len(state["story"])
            if state["result"]:
                break
            if (action := _ask(state)) is None:
                if session.saved_to:
                    print(f"The hands are in {session.saved_to}")
                return
            session.act(action)
            state = session.state()
        _print_review(state)


def _ask(state: dict[str, Any]) -> str | None:
    offered = ", ".join(f"[{name[0]}] {label.lower()}" for name, label in state["choices"].items())
    while True:
        try:
            typed = input(f"Pot {state['pot']}. {offered}: ").strip().lower()[:1]
        except EOFError:
            return None
        if typed == "q" or _KEYS.get(typed) in state["choices"]:
            return _KEYS.get(typed)


def _print_review(state: dict[str, Any]) -> None:
    result, totals = state["result"], state["totals"]
    if result["advice"]:
        rows = [["  Round", "You", f"{state['adviser']} would"]]
        for one in result["advice"]:
            mix = ", ".join(f"{p['label'].lower()} {p['chance']:.0%}" for p in one["options"])
            rows.append([f"  {one['round']}", one["played"].lower(), mix])
        print_table(rows)
    print(
        f"  This hand {result['chips']:+g} chips, or {result['skill']:+.1f} without the luck. "
        f"After {totals['hands']}: {totals['chips']:+g}, or {totals['skill']:+.1f}."
    )
