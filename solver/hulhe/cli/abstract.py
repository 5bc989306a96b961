"""`hulhe abstract`."""

from typing import Annotated

from typer import Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_json, print_table, shown_progress


def abstract(
    recipe: options.RecipeName = None,
    game: options.GameName = None,
    bucket: Annotated[
        tuple[int, int] | None,
        Option(
            metavar="ROUND NUMBER", help="Show typical hands of this bucket. Both count from 0."
        ),
    ] = None,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Build a recipe's abstraction and describe it."""
    from hulhe.runtime.memory import readable_size

    with shown_progress() as progress:
        found = hulhe.abstract(
            recipe, game=game, bucket=bucket, threads=threads, cluster=cluster, progress=progress
        )
    if as_json:
        print_json(found)
        return
    recall = "perfect" if found["perfect_recall"] else "imperfect"
    print(f"{found['recipe']}: {found['game']}, with {recall} recall\n")
    rounds = zip(found["rounds"], found["cards"], found["buckets"], found["decisions"], strict=True)
    rows = [(name, cards, f"{n:,}", f"{d:,}", f"{n * d:,}") for name, cards, n, d in rounds]
    head = ("Round", "Cards", "Buckets", "Decisions", "Information sets")
    print_table(
        [head, *rows, ("all", "", "", "", f"{found['information_sets']:,}")], right=(2, 3, 4)
    )
    memory = readable_size(found["memory_bytes"])
    print(f"\nSolving it by {found['method']} takes about {memory} of memory.")
    if found["examples"]:
        print()
        examples = [
            (
                found["rounds"][one["round"]],
                one["bucket"],
                f"{one['share']:.3%}",
                ", ".join(one["hands"]) or "(none in the sample)",
            )
            for one in found["examples"]
        ]
        print_table([("Round", "Bucket", "Share", "Typical hands"), *examples], right=(1, 2))
