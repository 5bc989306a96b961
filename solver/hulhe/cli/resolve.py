"""`hulhe resolve`."""

import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import duration, print_json, print_table, shown_progress

if TYPE_CHECKING:
    from hulhe.spots.solution import Solution

#: With more hands than this, only the grid is shown unless some are asked for.
_MOST_LISTED = 40
_KEYS = (
    "exploitability_chips",
    "value_chips",
    "seat_values_chips",
    "pot",
    "stakes",
    "rake",
    "rake_cap",
    "rake_chips",
    "iterations",
    "solve_seconds",
    "converged",
    "stopped_by",
    "shared_rows",
)
_WHY_SHORT = {
    "target": "it was reached, but then lost by rounding the river",
    "iterations": "the iterations ran out",
    "seconds": "the time ran out",
    "interrupt": "it was interrupted",
    "memory": "hands must share rows to fit in memory, and that costs more than the target",
}


def resolve(
    board: options.Board,
    strategy: Annotated[
        str | None, Argument(metavar="STRATEGY", help="Any policy, for the ranges and the pot.")
    ] = None,
    history: options.History = "",
    ranges: Annotated[
        tuple[str, str] | None,
        Option(metavar="A B", help="Seat 0's range and seat 1's, such as 'JJ+,top pair' any."),
    ] = None,
    pot: Annotated[float | None, Option(help="Chips in the pot, with --ranges.")] = None,
    stakes: Annotated[
        str | None,
        Option(metavar="SMALL/BIG", help="The bets, such as 6/12. [default: 10/20 in hold'em]"),
    ] = None,
    rake: Annotated[
        float | None, Option(metavar="PERCENT", help="The share of the pot that its winner pays.")
    ] = None,
    rake_cap: Annotated[
        float | None, Option(metavar="CHIPS", help="The most rake. [default: no cap]")
    ] = None,
    lock: Annotated[
        list[str] | None,
        Option(help="Fix a decision, as in 'r | AA,KK | call=70% fold=30%'. May be repeated."),
    ] = None,
    target: Annotated[
        float | None,
        Option(
            metavar="PERCENT",
            help="Stop at this exploitability, of the pot. [default: 0.1; 0.5 for a large flop]",
        ),
    ] = None,
    iterations: Annotated[int | None, Option(help="Stop after this many iterations.")] = None,
    seconds: Annotated[float | None, Option(help="Stop after this much solving.")] = None,
    method: Annotated[
        str | None, Option(help="A regret rule, such as cfr+. [default: a tuned DCFR]")
    ] = None,
    hands: Annotated[
        str | None, Option(metavar="RANGE", help="List these hands, also those outside the range.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Keep the solved spot, for `hulhe view`.")
    ] = None,
    game: options.GameName = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Solve a flop, a turn or a river, from both players' ranges."""
    from hulhe.cli.grid import frequencies_row, print_grid
    from hulhe.storage.files import check_output, is_file, unused_path

    if output:
        check_output(output, strategy, game, folders=False)
    chosen = None if hands is None else _hand_names(strategy, game, board, hands)
    with shown_progress() as progress:
        solution = hulhe.resolve(
            strategy,
            board=board,
            history=history,
            ranges=ranges,
            pot=pot,
            game=game,
            stakes=stakes,
            rake=rake,
            rake_cap=rake_cap,
            locks=[_read_lock(text) for text in lock or []],
            target=target,
            iterations=iterations,
            seconds=seconds,
            method=method,
            threads=threads,
            progress=progress,
        )
        if output:
            if solution.stopped_by == "interrupt" and is_file(output):
                earlier, output = output, unused_path(output)
                warnings.warn(f"{earlier} is kept. The solution so far is {output}.", stacklevel=1)
            progress(hulhe.Progress("Saving"))
            solution.save(output)
        progress(hulhe.Progress("Valuing the hands"))
        decision = solution.decision(every_hand=chosen is not None)
    listed = {name: hand for name, hand in decision["hands"].items() if name in (chosen or [name])}
    if as_json:
        figures = {name: getattr(solution, name) for name in _KEYS}
        print_json(figures | decision | {"hands": listed, "file": output and str(output)})
    else:
        words = solution.spot.action_words(history)
        if listed and (chosen or len(listed) <= _MOST_LISTED):
            _print_hands(listed, words)
        if solution.game.hole_cards == 2:
            print_grid(solution.game, decision["hands"], words)
        has_target = target is not None or (iterations, seconds) == (None, None)
        rows = [frequencies_row(decision, words), *_summary(solution, decision, has_target)]
        print_table(rows + [("File", str(output))] * bool(output))
    if solution.stopped_by == "interrupt":
        raise KeyboardInterrupt


def _read_lock(text: str) -> tuple[str, str, dict[str, str]]:
    if text.count("|") != 2:
        raise hulhe.HulheError(
            f"The lock {text[:60]!r} must be a history, a range and actions, "
            "as in 'r | AA,KK | call=70% fold=30%'."
        )
    history, hands, play = (part.strip() for part in text.split("|"))
    terms = re.sub(r"\s*=\s*|\s+%", lambda found: found[0].strip(), play.lower())
    pairs = [term.partition("=") for term in terms.replace(",", " ").split()]
    return history, hands, {name: prob if sign else "1" for name, sign, prob in pairs}


def _hand_names(strategy: str | None, game: str | None, board: str, text: str) -> set[str]:
    """Read before the solve, so that a typing error does not waste it."""
    from hulhe.players.spots import policy_and_game
    from hulhe.spots.spot import range_on
    from hulhe.strategy.query import cards_in

    rules = policy_and_game(None if game else strategy, game, None)[1]
    weights = range_on(rules, text, cards_in(rules, board))
    return {name for name, weight in zip(rules.deck().hand_names, weights, strict=True) if weight}


def _summary(
    solution: "Solution", decision: dict[str, Any], has_target: bool
) -> list[tuple[str, str]]:
    from hulhe.game.wording import assumed_note

    gap = solution.exploitability_chips
    rows = [
        *_chips(solution),
        ("Exploitability", f"{gap:.4f} chips, or {gap / solution.pot:.3%} of the pot"),
        ("Solved", f"{solution.iterations:,} iterations in {duration(solution.solve_seconds)}"),
    ]
    if solution.converged:
        rows.append(("Target", "reached"))
    elif has_target or solution.stopped_by == "interrupt":
        rows.append(("Target", f"not reached: {_WHY_SHORT[solution.stopped_by]}"))
    if solution.shared_rows:
        lines = f"{solution.shared_rows:.0%} of the ways to the last round"
        rows.append(("Abstraction", f"hands of equal rank play alike in {lines}"))
    if decision["assumed"]:
        rows.append(("Assumed", assumed_note(decision["assumed"])))
    if start := decision["solved_again_from"]:
        rows.append(("Rare line", f"solved again from {start}, with any hands that gain by it"))
    return rows


def _chips(solution: "Solution") -> list[tuple[str, str]]:
    """The bets, the rake and what the spot is worth."""
    small, big = solution.stakes
    bets = f"{small:.12g}" if small == big else f"{small:.12g} and {big:.12g}"
    rows = [("Stakes", f"bets of {bets} chips, and a pot of {solution.pot:.12g}")]
    if solution.rake:
        cap = "with no cap" if solution.rake_cap is None else f"up to {solution.rake_cap:g} chips"
        paid = f"{solution.rake_chips:z.3f} chips on average"
        rows.append(("Rake", f"{solution.rake:g}% of the pot, {cap}: {paid}"))
    first, second = solution.seat_values_chips
    return [*rows, ("Value", f"{first:z.3f} chips to seat 0, and {second:z.3f} to seat 1")]


def _print_hands(hands: dict[str, dict[str, Any]], words: dict[str, str]) -> None:
    def shown(number: float | None, style: str) -> str:
        return "-" if number is None else format(number, style)

    rows = [
        [
            "Hand",
            "Weight",
            "Equity",
            "EV",
            *words.values(),
            *(f"EV {word}" for word in words.values()),
        ]
    ]
    for name, hand in sorted(hands.items(), key=lambda pair: -(pair[1]["equity"] or 0)):
        rows.append(
            [
                name,
                f"{hand['weight']:.2f}",
                shown(hand["equity"], ".1%"),
                shown(hand["ev_chips"], ".2f"),
                *(f"{hand['strategy'][action]:.1%}" for action in words),
                *(shown(hand["action_ev_chips"][action], ".2f") for action in words),
            ]
        )
    print_table(rows, right=range(1, len(rows[0])))
    print()
