"""Arguments that several commands share."""

from typing import Annotated

from typer import Argument, Option

StrategyName = Annotated[
    str, Argument(metavar="STRATEGY", help="A strategy file, or a name from `hulhe list`.")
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
Board = Annotated[str, Option(help="The board in dealing order, such as 2c7dJs.")]
History = Annotated[str, Option(help="The betting so far in ACPC letters, such as rc/c.")]
