"""`hulhe resolve`."""

from typing import Annotated, Any

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import duration, print_json, print_table, shown_progress


def resolve(
    board: options.Board,
    strategy: Annotated[
        str | None, Argument(metavar="[STRATEGY]", help="Takes the ranges and the pot from it.")
    ] = None,
    history: options.History = "",
    ranges: Annotated[
        tuple[str, str] | None,
        Option(metavar="A B", help="Seat 0's range and seat 1's, such as 'JJ+,AKs' any."),
    ] = None,
    pot: Annotated[float | None, Option(help="Chips in the pot, with --ranges.")] = None,
    lock: Annotated[
        list[str] | None,
        Option(help="Fix a decision, as in 'r | AA,KK | call=0.7 fold=0.3'. May be repeated."),
    ] = None,
    target: Annotated[
        float | None,
        Option(metavar="PERCENT", help="Stop at this exploitability, of the pot. [default: 0.1]"),
    ] = None,
    iterations: Annotated[int | None, Option(help="Stop after this many iterations.")] = None,
    seconds: Annotated[float | None, Option(help="Stop after this long.")] = None,
    game: options.GameName = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Solve a flop, turn or river spot with no card abstraction."""
    with shown_progress() as progress:
        solution = hulhe.resolve(
            strategy,
            board=board,
            history=history,
            ranges=ranges,
            pot=pot,
            game=game,
            locks=[_read_lock(text) for text in lock or []],
            target=target,
            iterations=iterations,
            seconds=seconds,
            threads=threads,
            progress=progress,
        )
    decision, gap = solution.decision(), solution.exploitability_chips
    if as_json:
        names = ("exploitability_chips", "value_chips", "pot", "iterations", "solve_seconds")
        print_json({name: getattr(solution, name) for name in names} | decision)
        return
    _print_hands(decision["hands"])
    overall = decision["frequencies"] or {}
    plays = ", ".join(f"{name} {share:.1%}" for name, share in overall.items())
    print()
    print_table(
        [
            (f"Seat {decision['seat']} to act", plays or "never reached"),
            ("Value", f"{solution.value_chips:.3f} chips to seat 0, in a pot of {solution.pot:g}"),
            ("Exploitability", f"{gap:.4f} chips, or {gap / solution.pot:.3%} of the pot"),
            ("Solved", f"{solution.iterations:,} iterations in {duration(solution.solve_seconds)}"),
        ]
    )


def _read_lock(text: str) -> tuple[str, str, dict[str, float]]:
    try:
        history, hands, play = (part.strip() for part in text.split("|"))
        pairs = [term.partition("=") for term in play.lower().replace(",", " ").split()]
        return history, hands, {name: float(chance if sign else 1) for name, sign, chance in pairs}
    except ValueError:
        raise hulhe.HulheError(
            f"The lock {text[:60]!r} must be a history, a range and actions, "
            "as in 'r | AA,KK | call=0.7 fold=0.3'."
        ) from None


def _print_hands(hands: dict[str, dict[str, Any]]) -> None:
    def shown(number: float | None, style: str) -> str:
        return "-" if number is None else format(number, style)

    legal = list(next(iter(hands.values()))["action_ev_chips"])
    rows = [["Hand", "Weight", "Equity", "EV", *legal, *(f"EV {name}" for name in legal)]]
    for name, hand in sorted(hands.items(), key=lambda pair: -(pair[1]["equity"] or 0)):
        rows.append(
            [
                name,
                f"{hand['weight']:.2f}",
                shown(hand["equity"], ".1%"),
                shown(hand["ev_chips"], ".2f"),
                *(f"{hand['strategy'][action]:.1%}" for action in legal),
                *(shown(hand["action_ev_chips"][action], ".2f") for action in legal),
            ]
        )
    print_table(rows, right=range(1, len(rows[0])))
