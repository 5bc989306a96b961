"""`hulhe drill`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_table, shown_progress
from hulhe.cli.local_page import serve
from hulhe.cli.outputs import check_outputs
from hulhe.web.server import DRILL_PORT

if TYPE_CHECKING:
    from hulhe.study.drill import Drill

_KEYS = {"f": "fold", "c": "call", "k": "call", "x": "call", "r": "raise", "b": "raise"}


def drill(
    strategy: Annotated[
        str, Argument(metavar="STRATEGY", help="Deals the decisions and grades the answers.")
    ] = "search-flop",
    round_: Annotated[
        str, Option("--round", metavar="ROUND", help="Only this round, such as flop or 2.")
    ] = "",
    position: Annotated[str, Option(help="Only this position: dealer or big-blind.")] = "",
    history: Annotated[
        str, Option("--history", "--line", help="Only decisions at or after this betting.")
    ] = "",
    score: Annotated[
        Path | None,
        Option(metavar="FILE", help="Keeps the score. [default: one in your data folder]"),
    ] = None,
    text: Annotated[bool, Option("--text", help="Drill in the terminal.")] = False,
    game: options.GameName = None,
    seed: Annotated[int | None, Option(help="Fixes the questions. [default: at random]")] = None,
    port: options.UsualPort = 0,
    browser: options.Browser = True,
) -> None:
    """Answer decisions as they arise in play, and be graded by the EV that you lose."""
    from hulhe.study.drill import Drill
    from hulhe.study.questions import Filter

    check_outputs({"--score": score}, strategy, game)
    policy = hulhe.load(strategy, game)
    wanted = Filter.read(policy.game, round_, position, history)
    with shown_progress() as progress:
        session = Drill(policy, wanted, score, seed, progress)
    if text:
        _drill_in_text(session)
        return
    from hulhe.web.drill import drill_app

    serve(drill_app(session), port, browser, DRILL_PORT)


def _drill_in_text(session: "Drill") -> None:
    from hulhe.study.drill import drill_state
    from hulhe.study.grader import RULE

    print_table([("Type f, c or r and Enter. q stops.",), (RULE,)])
    while True:
        spot = (state := drill_state(session))["spot"]
        print(f"\nYou are the {spot['actor']}, with {state['hand']}.")
        _print_betting(spot)
        if (action := _ask(spot)) is None:
            print_table([("The score is in", state["score"]["path"])])
            return
        session.answer(action)
        _print_grade(drill_state(session))
        session.deal(session.wanted)


def _print_betting(spot: dict[str, Any]) -> None:
    by_board: dict[str, list[str]] = {}
    for step in spot["path"]:
        board = spot["board"][: 2 * step["board_size"]]
        by_board.setdefault(board, []).append(f"{step['actor']}: {step['label'].lower()}")
    by_board.setdefault(spot["board"], [])
    print_table([("", board or "(no board)", ", ".join(acts)) for board, acts in by_board.items()])


def _ask(spot: dict[str, Any]) -> str | None:
    labels = {choice["action"]: choice["label"].lower() for choice in spot["choices"]}
    offered = ", ".join(f"[{action[0]}] {label}" for action, label in labels.items())
    while True:
        try:
            typed = input(f"Pot {spot['pot']}. {offered}: ").strip().lower()[:1]
        except EOFError:
            return None
        if typed == "q" or _KEYS.get(typed) in labels:
            return _KEYS.get(typed)


def _print_grade(state: dict[str, Any]) -> None:
    graded, spot, score = state["graded"], state["spot"], state["score"]
    print(f"{'A mistake' if graded['mistake'] else 'Right'}. {state['verdict']}")
    if state["note"]:
        print_table([(state["note"],)])
    labels = {choice["action"]: choice["label"] for choice in spot["choices"]}
    rows = [
        ["", "", "", *labels.values()],
        ["", "EV, chips", "", *(f"{graded['action_ev_chips'][action]:.2f}" for action in labels)],
        ["", state["hand"], "", *(f"{graded['strategy'][action]:.0%}" for action in labels)],
    ]
    for kind in spot["kinds"]:
        if kind["share"] and not kind["is_draw"]:
            plays = (f"{kind['strategy'][action]:.0%}" for action in labels)
            rows.append(["", kind["name"], f"{kind['share']:.0%} of the range", *plays])
    print_table(rows, right=range(2, len(rows[0])))
    right = f"{score['right']} of {score['answers']} right"
    print(f"{right}, losing {score['loss_mbb']:,.0f} mbb an answer.")
