"""`hulhe abstract`."""

from typing import Annotated

from typer import Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_json, print_line, print_table, shown_progress


def abstract(
    recipe: options.RecipeName = None,
    game: options.GameName = None,
    bucket: Annotated[
        tuple[int, int] | None,
        Option(
            metavar="ROUND NUMBER", help="Show typical hands of this bucket. Both count from 0."
        ),
    ] = None,
    seat: Annotated[int, Option(help="Whose buckets to show, if the seats have their own.")] = 0,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Build a recipe's abstraction and describe it."""
    from hulhe.runtime.memory import readable_size

    with shown_progress() as progress:
        summary = hulhe.abstract(
            recipe,
            game=game,
            bucket=bucket,
            seat=seat,
            threads=threads,
            cluster=cluster,
            progress=progress,
        )
    if as_json:
        print_json(summary)
        return
    recall = "perfect" if summary["perfect_recall"] else "imperfect"
    print_line(f"{summary['recipe']}: {summary['game']}, with {recall} recall")
    print()
    rounds = zip(
        summary["rounds"], summary["cards"], summary["buckets"], summary["decisions"], strict=True
    )
    rows = [(name, cards, f"{n:,}", f"{d:,}", f"{n * d:,}") for name, cards, n, d in rounds]
    head = ("Round", "Cards", "Buckets", "Decisions", "Information sets")
    print_table(
        [head, *rows, ("all", "", "", "", f"{summary['information_sets']:,}")], right=(2, 3, 4)
    )
    memory = readable_size(summary["memory_bytes"])
    print()
    print_line(f"Solving it by {summary['method']} takes about {memory} of memory.")
    if summary["examples"]:
        print()
        examples = [
            (
                summary["rounds"][example["round"]],
                example["bucket"],
                f"{example['share']:.3%}",
                ", ".join(example["hands"]) or "(none in the sample)",
            )
            for example in summary["examples"]
        ]
        print_table([("Round", "Bucket", "Share", "Typical hands"), *examples], right=(1, 2))
