"""`hulhe histories`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_json, print_table, shown_progress


def histories(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Histories of any format, archives, or folders."),
    ],
    game: Annotated[
        str | None,
        Option(
            "--game",
            metavar="GAME",
            help="The rules of ACPC logs, read or written. [default: their own, or holdem]",
        ),
    ] = None,
    to: Annotated[str | None, Option(metavar="phh|acpc", help="Also write the hands.")] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help="Where --to writes. [default: hands.phhs or hands.log, numbered]"
        ),
    ] = None,
    loose: Annotated[float, Option(help="The VPIP from which a player is loose.")] = 0.28,
    top: Annotated[int, Option(min=0, help="Players to print. --json has them all.")] = 20,
    as_json: options.Json = False,
) -> None:
    """Read hand histories, and describe each player."""
    with shown_progress() as progress:
        summary = hulhe.summarise_hands(
            *files, game=game, loose=loose, to=to, output=output, progress=progress
        )
    for fault in summary["faults"]:
        print(f"hulhe: skipped {fault}", file=sys.stderr)
    if as_json:
        print_json(summary)
        return
    if players := summary["players"][:top]:
        heads = ["Player", "Hands", "mbb/g", "VPIP", "Raises", "Aggression", "Style"]
        print_table([heads, *map(_row, players)], right=range(1, 6))
        print()
    skipped = f"{summary['other_games']:,} of other games, {summary['broken']:,} broken"
    if not summary["hands"]:
        skipped += "; --game names an ACPC log's rules"
    rows = [
        ("Hands", f"{summary['hands']:,}, of which {summary['heads_up']:,} heads-up"),
        ("Players", f"{len(summary['players']):,}"),
        ("Actions", ", ".join(f"{kind} {count:,}" for kind, count in summary["actions"].items())),
        ("Skipped", skipped),
    ]
    if to:
        left = summary["hands"] - summary["written"]
        note = f"; {left:,} broke that format's rules, and were left out" if left else ""
        rows.append(("Written", f"{summary['written']:,} to {summary['file']}{note}"))
    print_table(rows)


def _row(player: dict[str, Any]) -> list[str]:
    return [
        player["name"],
        f"{player['hands']:,}",
        f"{player['mbb']:+,.0f}",
        f"{player['vpip']:.0%}",
        f"{player['raise_rate']:.0%}",
        "-" if player["aggression"] is None else f"{player['aggression']:.2f}",
        player["style"],
    ]
