"""`hulhe counter`."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import duration, mbb, measure_rows, print_json, print_table, shown_progress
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
    rule: Annotated[
        str | None,
        Option(help="The regret rule, in a game small enough to walk whole. [default: dcfr]"),
    ] = None,
    game: options.GameName = None,
    recipe: Annotated[
        str | None,
        Option(help="Gives the card buckets and the tuning. [default in hold'em: counter]"),
    ] = None,
    minutes: options.Minutes = None,
    iterations: options.Iterations = None,
    resume: options.Resume = False,
    output: options.StrategyOutput = None,
    report: Annotated[
        Path | None,
        Option(help="Solve for five values of trust, and plot gain against exploitability."),
    ] = None,
    seed: Annotated[
        int | None, Option(help="Picks the sampled cards. [default: the recipe's]")
    ] = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Solve for a strategy that beats one opponent, and stays hard to beat."""
    from hulhe.training.counter import counter_inputs
    from hulhe.training.outputs import Outputs, measure_and_save

    name = re.sub(r"[^\w-]", "_", player or Path(opponent[0]).stem)[:60]
    outputs = Outputs.choose(f"counter-{name}", output, resume)
    named = tuple(opponent)
    inputs = counter_inputs(named, player, game, recipe)
    for path in filter(None, (output, outputs.checkpoint, report)):
        check_output(path, *inputs)
    for what, path in (("strategy", outputs.strategy()), ("checkpoint", outputs.checkpoint)):
        if report and path.resolve() == report.resolve():
            raise hulhe.HulheError(f"{path} cannot be both the {what} and the report.")
    with outputs.claimed(), shown_progress() as progress:
        countered = hulhe.counter(
            *named,
            player=player,
            game=game,
            trust=trust,
            method=method,
            rule=rule,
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
        result = measure_and_save(countered.strategy, outputs, progress, threads)
    if report:
        hulhe.write_report(countered, report)
    if as_json:
        print_json(result | _figures(countered) | {"report": report and str(report)})
        return
    took = f"{result['iterations']:,} iterations, in {duration(result['solve_seconds'])}"
    whom = f"the model of {player}" if player else countered.model.name
    print_table(
        [
            *_hands_rows(countered.hands),
            ("Solved", f"by {countered.method} with a trust of {countered.trust:g}, {took}"),
            ("Gain", f"{_won(countered.gain)} from {whom}"),
            ("Baseline", f"{_won(countered.baseline)} for a strategy that does not adapt"),
            *measure_rows(result),
            ("Strategy", result["file"]),
            *([("Report", report)] if report else []),
        ]
    )


def _figures(countered: "hulhe.Counter") -> dict[str, Any]:
    return {
        "trust": countered.trust,
        "gain_mbb": countered.gain.mbb,
        "gain_interval_mbb": countered.gain.interval_mbb,
        "baseline_mbb": countered.baseline.mbb,
        "baseline_interval_mbb": countered.baseline.interval_mbb,
        "hands": countered.hands,
        "curve": countered.curve,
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
    if hands["first_broken"]:
        rows.append(("First broken", hands["first_broken"]))
    return rows
