"""`hulhe solve`."""

import sys
from typing import Annotated

from typer import Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import (
    duration,
    measure_rows,
    print_json,
    print_line,
    print_table,
    shown_progress,
)


def solve(
    recipe: options.RecipeName = None,
    game: options.GameName = None,
    method: Annotated[
        str | None,
        Option(
            help="One from `hulhe list`, or 'dcfr(ALPHA,BETA,GAMMA)'. [default: by the game's size]"
        ),
    ] = None,
    minutes: options.Minutes = None,
    iterations: options.Iterations = None,
    target: Annotated[
        float | None, Option(metavar="MBB", help="Stop below this exploitability.")
    ] = None,
    start: Annotated[
        str | None,
        Option(
            metavar="STRATEGY", help="Start from this strategy of the same game, in any buckets."
        ),
    ] = None,
    curve: Annotated[
        int | None, Option(metavar="N", help="Record the exploitability at N points of the run.")
    ] = None,
    lp_solver: Annotated[
        str | None, Option(metavar="NAME", help="glop, pdlp or highs, for the method lp.")
    ] = None,
    resume: options.Resume = False,
    output: options.StrategyOutput = None,
    seed: Annotated[
        int | None, Option(help="Picks the sampled cards. [default: the recipe's]")
    ] = None,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Solve a recipe or a game, save the strategy and measure it."""
    from hulhe.parallel.workers import Workers
    from hulhe.storage.files import check_output
    from hulhe.training import plan
    from hulhe.training.outputs import Outputs, measure_and_save

    limits = {"minutes": minutes, "iterations": iterations, "target": target}
    chosen = {"method": method, "seed": seed, "lp_solver": lp_solver, **limits}
    given, first = plan.load_inputs(recipe, game, start)
    outputs = Outputs.choose(given.name, output, resume)
    settled = plan.settle(given, first, curve, outputs.checkpoint if resume else None, **chosen)
    for path in filter(None, (outputs.given, outputs.checkpoint)):
        check_output(path, *settled.input_files(), start)
    try:
        with Workers(threads, cluster) as workers, outputs.claimed(), shown_progress() as progress:
            strategy = hulhe.solve(
                settled,
                start=first,
                curve=curve,
                threads=threads,
                cluster=workers.client,
                checkpoint=outputs.checkpoint,
                resume=resume,
                progress=progress,
            )
            result = measure_and_save(strategy, outputs, progress, threads, workers.client)
    except KeyboardInterrupt:
        if outputs.checkpoint.exists():
            print_line(
                f"Stopped. The run is saved in {outputs.checkpoint}; add --resume to go on.",
                file=sys.stderr,
            )
        raise
    if target is not None and result["interval_mbb"][1] > target:
        print(f"The run stopped before it reached the target of {target:g} mbb/g.", file=sys.stderr)
    if as_json:
        print_json(result)
        return
    steps = f", {result['iterations']:,} iterations" if result["iterations"] else ""
    if result["lp_solver"]:
        steps = f" with {result['lp_solver']}"
    low, high = result["value_interval_chips"]
    worth = f"{result['value_chips']:.6f} chips a hand to seat 0 in self-play"
    if low != high:
        worth = f"about {result['value_chips']:.2f} chips a hand to seat 0 in self-play"
        worth += f" (95% interval {low:.2f} to {high:.2f})"
    took = duration(result["solve_seconds"])
    rows = [
        ("Solved", f"{settled.game.name} by {result['method']}{steps}, in {took}"),
        *measure_rows(result),
        ("Value", worth),
        ("Strategy", result["file"]),
    ]
    if result["model_gap_mbb"] is not None:
        rows.insert(
            1, ("Models", f"each within {result['model_gap_mbb']:.2g} mbb/g of its own equilibrium")
        )
    if result["adversary"]:
        rows.insert(1, ("Adversary", result["adversary"]))
    if result["checkpoint"]:
        rows.append(("Checkpoint", f"{result['checkpoint']} (only needed to --resume)"))
    print_table(rows)
    if curve:
        points = [
            (f"{point['iterations']:,.0f}", duration(point["cpu_seconds"]), f"{point['mbb']:.4g}")
            for point in result["curve"]
        ]
        unit = "mbb/g" if result["exact"] else "mbb/g (estimates)"
        print()
        print_table([("Iterations", "CPU time", unit), *points], right=(0, 1, 2))
