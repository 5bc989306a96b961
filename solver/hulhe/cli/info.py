"""`hulhe info`."""

import hulhe
from hulhe.cli import options
from hulhe.cli.display import duration, measure_rows, print_json, print_table


def info(
    strategy: options.StrategyName, game: options.GameName = None, as_json: options.Json = False
) -> None:
    """Describe a strategy."""
    known = hulhe.load(strategy, game).info()
    if as_json:
        print_json(known)
        return
    recall = "perfect" if known["perfect_recall"] else "imperfect"
    rows = [
        ("Strategy", known["name"]),
        ("Game", known["game"]),
        (
            "Buckets",
            f"{' / '.join(f'{count:,}' for count in known['buckets'])} by round, {recall} recall",
        ),
        ("Size", f"{known['information_sets']:,} information sets, in {min(known['bits'])} bits"),
    ]
    if "iterations" in known:
        steps = f", {known['iterations']:,} iterations" * (known["iterations"] > 0)
        cost = f"{duration(known['cpu_seconds'])} of CPU time"
        rows.append(("Solved", f"by {known['method']}{steps}, seed {known['seed']}, in {cost}"))
        rows.append(("Made by", f"hulhe {known['version']}"))
    measured = known["exploitability"]
    print_table(
        [*rows, *(measure_rows(measured) if measured else [("Exploitability", "not measured")])]
    )
