"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

StrategyName = Annotated[
    str,
    Argument(
        metavar="STRATEGY", help="A strategy file, a name from `hulhe list`, or module:attribute."
    ),
]
BotName = Annotated[
    str, Argument(metavar="BOT", help="A strategy, a name from `hulhe list`, or module:Class.")
]
RecipeName = Annotated[
    str | None,
    Argument(metavar="RECIPE", help="A TOML file, or a name from `hulhe list`. [default: quick]"),
]
GameName = Annotated[
    str | None,
    Option("--game", metavar="GAME", help="A built-in game, or an ACPC definition file."),
]
Seed = Annotated[int, Option(help="Picks the sample.")]
Threads = Annotated[int | None, Option(help="How many threads to use. [default: all cores]")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
MatchReport = Annotated[
    Path | None, Option("--report", help="Write an HTML page with the results and bankrolls.")
]
Report = Annotated[Path | None, Option(metavar="FILE", help="Write the results as an HTML page.")]
Top = Annotated[int, Option(min=0, help="How many decisions to print; --json gives them all.")]
Port = Annotated[int, Option(help="The local port to serve on; 0 picks a free one.")]
UsualPort = Annotated[
    int, Option(help="The local port to serve on; 0 is the same one each time, if that is free.")
]
LinkedPort = Annotated[
    int, Option(min=1, max=65535, help="The port of `hulhe view` that the report links to.")
]
Browser = Annotated[bool, Option(help="Open the page in a browser.")]
Board = Annotated[str, Option(help="The board in dealing order, such as 2c7dJs.")]
History = Annotated[str, Option(help="The betting so far in ACPC letters, such as rc/c.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
]
Minutes = Annotated[float | None, Option(help="Stop after this much solving, in all.")]
Iterations = Annotated[int | None, Option(help="Stop after this many iterations, in all.")]
Resume = Annotated[bool, Option("--resume", help="Go on from the checkpoint beside the output.")]
StrategyOutput = Annotated[
    Path | None, Option("--output", "-o", help="The strategy file. [default: NAME.h5, numbered]")
]
