"""The `hulhe` command: its subcommands, and its exit status."""

import io
import os
import sys
from importlib.metadata import version
from typing import Annotated, NoReturn

import typer

from hulhe.cli import (
    abstract,
    acpc,
    ask,
    counter,
    exploit,
    export,
    histories,
    info,
    lbr,
    listing,
    match,
    model,
    odds,
    play,
    resolve,
    score,
    solve,
    value,
    view,
)
from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.interrupts import stop_on_signals

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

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
app.command()(abstract.abstract)
app.command()(ask.ask)
app.command()(resolve.resolve)
app.command()(match.match)
app.command()(score.score)
app.command()(lbr.lbr)
app.command()(acpc.acpc)
app.command()(view.view)
app.command()(play.play)
app.command()(odds.odds)
app.command()(histories.histories)
app.command()(model.model)
app.command()(counter.counter)
app.command()(export.export)
app.command()(info.info)
app.command("list")(listing.list_names)


def _show_version(asked: bool) -> None:
    if asked:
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


def _stop(message: object, status: int) -> NoReturn:
    print("hulhe:", " ".join(str(message).splitlines()), file=sys.stderr)
    sys.exit(status)


def _flush_output() -> None:
    """Now, and not as Python ends, where a full disk would give a traceback."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def main() -> None:
    """Run the command line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may be more than the terminal can show
        sys.stdout.reconfigure(errors="backslashreplace")
    stop_on_signals()
    try:
        try:
            app(prog_name="hulhe")
        finally:
            _flush_output()
    except RunError as error:
        _stop(error, FAILED)
    except HulheError as error:
        _stop(error, BAD_INPUT)
    except MemoryError:
        _stop("Memory ran out. Close other programs, or use fewer buckets or threads.", FAILED)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        _stop(f"The system refused: {error.strerror or error}{where}.", FAILED)
    except SystemError as error:
        if not isinstance(error.__cause__, KeyboardInterrupt):  # Ctrl-C as a kernel returns
            raise
        sys.exit(INTERRUPTED)
