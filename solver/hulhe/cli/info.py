"""`hulhe info`."""

import hulhe
from hulhe.cli import options
from hulhe.cli.book import book_rows
from hulhe.cli.display import duration, mbb, measure_rows, print_json, print_table


def info(
    strategy: options.StrategyName, game: options.GameName = None, as_json: options.Json = False
) -> None:
    """Describe a strategy or a book."""
    table = hulhe.load(strategy, game)
    if not isinstance(table, hulhe.Strategy) and not isinstance(table, hulhe.Book):
        raise hulhe.HulheError(f"{strategy} has no table to describe. `hulhe exploit` measures it.")
    known = table.info()
    if as_json:
        print_json(known)
        return
    if "lines" in known:
        print_table(book_rows(known))
        return
    recall = "perfect" if known["perfect_recall"] else "imperfect"
    counts = [" / ".join(f"{count:,}" for count in own) for own in known["buckets_by_seat"]]
    rows = [
        ("Strategy", known["name"]),
        ("Game", known["game"]),
        ("Buckets", f"{' against '.join(dict.fromkeys(counts))} by round, {recall} recall"),
        ("Size", f"{known['information_sets']:,} information sets, in {min(known['bits'])} bits"),
    ]
    if "iterations" in known:
        steps = f", {known['iterations']:,} iterations" if known["iterations"] else ""
        cost = f"{duration(known['cpu_seconds'])} of CPU time"
        rows.append(("Solved", f"by {known['method']}{steps}, seed {known['seed']}, in {cost}"))
        rows += [("Adversary", known["adversary"])] if "adversary" in known else []
        rows.append(("Made by", f"hulhe {known['version']}"))
    measured = known["exploitability"]
    print_table(
        [*rows, *(measure_rows(measured) if measured else [("Exploitability", "not measured")])]
    )
    if len(known["curve"]) > 1:
        print("\nTraining curve")
        header = ("Iterations", "CPU time", "mbb/g", "95% interval")
        print_table([header, *map(_curve_row, known["curve"])], right=(0, 1, 2))


def _curve_row(point: dict[str, float]) -> tuple[str, ...]:
    exact = point["low_mbb"] == point["high_mbb"]
    return (
        f"{point['iterations']:,.0f}",
        duration(point["cpu_seconds"]),
        mbb(point["mbb"], exact),
        "exact" if exact else f"{mbb(point['low_mbb'], exact)} to {mbb(point['high_mbb'], exact)}",
    )
