"""`hulhe counter`."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import duration, mbb, measure_rows, print_json, print_table, shown_progress
from hulhe.cli.players import strategy_name
from hulhe.storage.files import check_output

_CURVE = (0.0, 0.1, 0.3, 0.6, 1.0)


def counter(
    opponent: Annotated[
        list[str],
        Argument(metavar="STRATEGY | FILE...", help="A strategy, or hand histories with --player."),
    ],
    player: Annotated[str | None, Option(metavar="NAME", help="Whose hands to counter.")] = None,
    trust: Annotated[
        float, Option(help="From 0, an equilibrium, to 1, a best response to the opponent.")
    ] = 0.3,
    method: Annotated[
        str | None, Option(help="rnr or dbr. [default: rnr for a strategy, dbr for hands]")
    ] = None,
    game: options.GameName = None,
    recipe: Annotated[
        str | None, Option(help="Gives the card buckets. [default in hold'em: quick]")
    ] = None,
    minutes: options.Minutes = None,
    iterations: options.Iterations = None,
    resume: options.Resume = False,
    output: options.StrategyOutput = None,
    report: Annotated[
        Path | None,
        Option(help="Solve for five values of trust, and plot gain against exploitability."),
    ] = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Solve for a strategy that beats one opponent, and stays hard to beat."""
    from hulhe.training.outputs import Outputs, measure_and_save

    for path in filter(None, (output, report)):
        check_output(path, *opponent)
    if output and report and output.resolve() == report.resolve():
        raise hulhe.HulheError(f"{output} cannot be both the strategy and the report.")
    name = re.sub(r"[^\w-]", "_", player or Path(opponent[0]).stem)[:60]
    outputs = Outputs.choose(f"counter-{name}", output, resume)
    with outputs.claimed(), shown_progress() as progress:
        found = hulhe.counter(
            *(opponent if player else map(strategy_name, opponent)),
            player=player,
            game=game,
            trust=trust,
            method=method,
            recipe=recipe,
            minutes=minutes,
            iterations=iterations,
            curve=_CURVE if report else (),
            seed=seed,
            threads=threads,
            checkpoint=outputs.checkpoint,
            resume=resume,
            progress=progress,
        )
        result = measure_and_save(found.strategy, outputs, progress, threads)
    if report:
        hulhe.write_report(found, report)
    if as_json:
        print_json(result | _figures(found) | {"report": report and str(report)})
        return
    took = f"{result['iterations']:,} iterations, in {duration(result['solve_seconds'])}"
    named = f"the model of {player}" if player else found.model.name
    print_table(
        [
            *_hands_rows(found.hands),
            ("Solved", f"by {found.method} with a trust of {found.trust:g}, {took}"),
            ("Gain", f"{_won(found.gain)} from {named}"),
            ("Baseline", f"{_won(found.baseline)} for a strategy that does not adapt"),
            *measure_rows(result),
            ("Strategy", result["file"]),
            *[("Report", report)] * bool(report),
        ]
    )


def _figures(found: "hulhe.Counter") -> dict[str, Any]:
    return {
        "trust": found.trust,
        "gain_mbb": found.gain.mbb,
        "gain_interval_mbb": found.gain.interval_mbb,
        "baseline_mbb": found.baseline.mbb,
        "baseline_interval_mbb": found.baseline.interval_mbb,
        "hands": found.hands,
        "curve": found.curve,
    }


def _won(won: "hulhe.Value") -> str:
    low, high = (mbb(end, won.exact) for end in won.interval_mbb)
    kind = "exact" if won.exact else f"an estimate; 95% interval {low} to {high}"
    return f"{mbb(won.mbb, won.exact)} mbb/g ({kind})"


def _hands_rows(hands: dict[str, Any] | None) -> list[tuple[str, str]]:
    if hands is None:
        return []
    rows = [("Hands", f"{hands['used']:,} used, {hands['cards_hidden']:,} with hidden cards")]
    for title, key in (
        ("Cut short", "cut_short"),
        ("Left out", "left_out"),
        ("Not read", "unread"),
    ):
        rows += [(title, f"{count:,}: {reason}") for reason, count in hands[key].items()]
    return rows + [("First broken", hands["first_broken"])] * bool(hands["first_broken"])
