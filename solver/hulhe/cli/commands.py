"""The table of subcommands."""

from typing import Annotated

import typer

from hulhe.cli import (
    abstract,
    acpc,
    ask,
    book,
    counter,
    diff,
    drill,
    exploit,
    export,
    flops,
    histories,
    info,
    lbr,
    listing,
    match,
    model,
    odds,
    play,
    resolve,
    review,
    score,
    solve,
    value,
    view,
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(solve.solve)
app.command()(exploit.exploit)
app.command()(value.value)
app.command()(diff.diff)
app.command()(abstract.abstract)
app.command()(ask.ask)
app.command()(resolve.resolve)
app.command()(book.book)
app.command()(match.match)
app.command()(score.score)
app.command()(lbr.lbr)
app.command()(acpc.acpc)
app.command()(view.view)
app.command()(play.play)
app.command()(review.review)
app.command()(flops.flops)
app.command()(drill.drill)
app.command()(odds.odds)
app.command()(histories.histories)
app.command()(model.model)
app.command()(counter.counter)
app.command()(export.export)
app.command()(info.info)
app.command("list")(listing.list_names)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"hulhe {version('hulhe')}")
        raise typer.Exit


@app.callback()
def _hulhe(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """An equilibrium solver for heads-up limit hold'em. Start with: hulhe solve"""
