"""`hulhe ask`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_json, print_table, shown_progress

if TYPE_CHECKING:
    from hulhe.values.action_values import ActionValues


def ask(
    strategy: options.StrategyName,
    hand: Annotated[str, Option(help="The cards of the player to act, such as AhKh.")],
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
    """Show how a policy plays one decision, and what each action is worth."""
    from hulhe.parallel.workers import default_threads
    from hulhe.players.entrant import find_policies

    if against is not None and not values:
        raise hulhe.HulheError("--against names the opponent for --values. Add --values.")
    policy, opponent = find_policies([strategy, strategy if against is None else against], game)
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
        _print_play(action_probs, bucket, as_json)
    elif as_json:
        print_json({**action_probs, "bucket": bucket, **asdict(worth)})
    else:
        _print_values(action_probs, worth, opponent.name)


def _print_play(action_probs: dict[str, float], bucket: int | None, as_json: bool) -> None:
    if as_json:
        print_json({**action_probs, "bucket": bucket})
        return
    rows = [(name, f"{share:.1%}") for name, share in action_probs.items()]
    print_table(rows if bucket is None else [*rows, ("bucket", bucket)], right=(1,))


def _print_values(action_probs: dict[str, float], worth: "ActionValues", opponent: str) -> None:
    rows = [("Action", "Played", "EV, chips", "")]
    for action, chips in worth.items():
        margin = worth.margin_chips[action]
        error = f"± {margin:.2f}" if margin else ""
        rows.append(
            (action, f"{action_probs[action]:.1%}", f"{chips:z.{3 if worth.exact else 2}f}", error)
        )
    print_table(rows, right=(1, 2))
    kind = "exact" if worth.exact else "rough"
    if any(worth.margin_chips.values()):
        kind = "estimated from sampled boards, with 95% margins"
    print_table([(f"EVs are net for the whole hand, against {opponent} ({kind}).",)])
    if worth.note:
        print_table([(worth.note,)])
    if any(abs(worth.advice[action] - action_probs[action]) > 0.01 for action in worth):
        solved = ", ".join(f"{action} {worth.advice[action]:.1%}" for action in worth)
        print_table([(f"This line is rare, and that solve plays it otherwise: {solved}.",)])
    if worth.assumed:
        lines = ", ".join(map(repr, worth.assumed))
        print(f"The opponent's range is assumed: it has no hand that plays its way to {lines}.")
