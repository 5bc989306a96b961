"""`hulhe ask`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_json, print_table, shown_progress

if TYPE_CHECKING:
    from hulhe.game.rules import Game
    from hulhe.strategy.policy import Policy
    from hulhe.values.action_values import ActionValues


def ask(
    strategy: options.StrategyName,
    hand: Annotated[
        str | None,
        Option(help="The cards of the player to act, such as AhKh. [default: a grid of all hands]"),
    ] = None,
    board: options.Board = "",
    history: options.History = "",
    values: Annotated[
        bool, Option("--values", help="Also give the EV of each legal action, in chips.")
    ] = False,
    against: Annotated[
        str | None,
        Option(metavar="STRATEGY", help="The opponent, for --values. [default: the same strategy]"),
    ] = None,
    game: options.GameName = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Show how a policy plays a decision, with one hand or all, and what each action is worth."""
    from hulhe.game.wording import action_words
    from hulhe.parallel.workers import default_threads
    from hulhe.players.entrant import find_policies

    if against is not None and not values:
        raise hulhe.HulheError("--against names the opponent for --values. Add --values.")
    if values and hand is None:
        raise hulhe.HulheError("--values is for one hand. Add --hand, or see all in `hulhe view`.")
    policy, opponent = find_policies([strategy, strategy if against is None else against], game)
    words = action_words(policy.game.betting, history)
    if hand is None:
        with default_threads(threads):
            _print_range(policy.game, _range_play(policy, board, history), words, as_json)
        return
    worth = None
    if values:  # first, so that a refusal does not wait for a search
        with shown_progress() as progress:
            worth = hulhe.action_values(
                policy, hand, board, history, against=opponent, threads=threads, progress=progress
            )
    with default_threads(threads):
        action_probs = policy.ask(hand, board, history)
    bucket = policy.bucket(hand, board, history) if isinstance(policy, hulhe.Strategy) else None
    if worth is None:
        _print_play(action_probs, bucket, words, as_json)
    elif as_json:
        print_json({**action_probs, "bucket": bucket, **asdict(worth)})
    else:
        _print_values(action_probs, worth, words, opponent.name)


def _range_play(policy: "Policy", board: str, history: str) -> dict[str, Any]:
    """How the range of the player to act plays, under the keys of `Solution.decision`."""
    import numpy as np

    from hulhe.strategy.policy import by_name
    from hulhe.strategy.query import read_spot
    from hulhe.strategy.ranges import ranges_at

    cards, place = read_spot(policy.game, board, history)
    ranges, assumed = ranges_at(policy, cards, place)
    weights = dict(zip(policy.game.deck().hand_names, ranges[place.seat].tolist(), strict=True))
    asked = policy.ask_all(board, history)
    often = np.dot([weights[name] for name in asked], [[*play.values()] for play in asked.values()])
    return {
        "seat": place.seat,
        "frequencies": by_name(often) if often.any() else None,
        "hands": {name: {"weight": weights[name], "strategy": asked[name]} for name in asked},
        "assumed": list(assumed),
    }


def _print_range(
    game: "Game", decision: dict[str, Any], words: dict[str, str], as_json: bool
) -> None:
    from hulhe.cli.grid import frequencies_row, print_grid
    from hulhe.game.wording import assumed_note

    if as_json:
        print_json(decision)
        return
    print_grid(game, decision["hands"], words)
    assumed = [("Assumed", assumed_note(decision["assumed"]))] if decision["assumed"] else []
    print_table([frequencies_row(decision, words), *assumed])


def _print_play(
    action_probs: dict[str, float], bucket: int | None, words: dict[str, str], as_json: bool
) -> None:
    if as_json:
        print_json({**action_probs, "bucket": bucket})
        return
    rows = [(word, f"{action_probs[action]:.1%}") for action, word in words.items()]
    print_table(rows if bucket is None else [*rows, ("bucket", bucket)], right=(1,))


def _print_values(
    action_probs: dict[str, float], worth: "ActionValues", words: dict[str, str], opponent: str
) -> None:
    from hulhe.game.wording import assumed_note

    rows = [("Action", "Played", "EV, chips", "")]
    for action, chips in worth.items():
        margin = worth.margin_chips[action]
        error = f"± {margin:.2f}" if margin else ""
        ev = f"{chips:z.{3 if worth.exact else 2}f}"
        rows.append((words[action], f"{action_probs[action]:.1%}", ev, error))
    print_table(rows, right=(1, 2))
    kind = "exact" if worth.exact else "rough"
    if any(worth.margin_chips.values()):
        kind = "estimated from sampled boards, with 95% margins"
    print_table([(f"EVs are net for the whole hand, against {opponent} ({kind}).",)])
    if worth.note:
        print_table([(worth.note,)])
    if any(abs(worth.advice[action] - action_probs[action]) > 0.01 for action in worth):
        solved = ", ".join(f"{words[action]} {worth.advice[action]:.1%}" for action in worth)
        print_table([(f"This line is rare, and that solve plays it otherwise: {solved}.",)])
    if worth.assumed:
        print(assumed_note(worth.assumed))
