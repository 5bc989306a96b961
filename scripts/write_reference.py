"""Writes the manual's reference of commands and of recipe keys, from their declarations.

.venv/bin/python scripts/write_reference.py

The pages are committed, so that they can be read in the repository.
"""

import inspect
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mode
from typing import Any

from typer.main import get_command

from hulhe.cfr.tuning import Sampling, Tuning
from hulhe.cli.commands import app
from hulhe.recipe.options import Choices, Direct, Exponents, Hybrid, Rounding
from hulhe.recipe.recipe import TOP_KEYS
from hulhe.recipe.rounds import ROUND_KEYS
from hulhe.runtime.keys import keys_of

FOLDER = Path(__file__).resolve().parents[1] / "docs/reference"
NOTICE = "<!-- Written by scripts/write_reference.py. Edit the source, and run that again. -->"
#: Options that many commands share. Each is described once, unless a command gives it another help.
COMMON = ("--game", "--seed", "--threads", "--cluster", "--json")


def escaped(text: str) -> str:
    """Plain text or Markdown as one table cell."""
    parts = re.split(r"(`[^`]*`)", " ".join(text.split()))
    parts[::2] = [prose.replace("<", "&lt;").replace("*", r"\*") for prose in parts[::2]]
    return "".join(parts).replace("|", r"\|")


def table(heads: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> str:
    lines = [heads, ("---",) * len(heads), *(map(escaped, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def usage(argument: Any) -> str:
    word = (argument.metavar or argument.name.upper()).strip("[]")
    return word if argument.required else f"[{word}]"


def plain(flag: str) -> str:
    """An option or an argument as the help has it, with a word in place of a Python type."""
    if not flag.startswith("-"):
        return flag.rpartition(" <")[0].strip("[]") or flag
    words = {"int": "N", "float": "NUMBER", "path": "FILE"}
    return re.sub(r"<(\w+).*>", lambda kind: words.get(kind[1], "TEXT"), flag)


def option_rows(name: str, command: Any) -> list[tuple[str, str]]:
    context = command.context_class(command, info_name=name)
    records = filter(None, (option.get_help_record(context) for option in command.params))
    return [(f"`{plain(flag)}`", text) for flag, text in records]


def commands_page() -> Iterator[str]:
    commands = get_command(app).commands
    yield "# Command reference"
    yield (
        "`hulhe COMMAND --help` says the same. In a checkout, `scripts/hulhe` stands for "
        "`hulhe`.\nProgress and warnings go to standard error. With `--json`, standard output is "
        "one object and\nnothing else. [Faults](limits.md#exit-statuses) lists the exit "
        "statuses.\nThe first line under each command shows which of the common options it takes."
    )
    rows = {name: option_rows(name, command) for name, command in commands.items()}
    every = [row for own in rows.values() for row in own]
    common = [mode(row for row in every if re.match(f"`{flag}[ `]", row[0])) for flag in COMMON]
    yield table(("Common option", "Meaning"), common)
    for name, command in commands.items():
        yield f"## hulhe {name}"
        shown = [given for given in command.params if not given.hidden]
        arguments = [given for given in shown if given.param_type_name == "argument"]
        shared = [f"[{flag.strip('`')}]" for flag, _ in filter(common.__contains__, rows[name])]
        call = " ".join(["hulhe", name, *map(usage, arguments), *shared])
        yield f"`{call}`<br>\n{inspect.cleandoc(command.help)}"
        if own := [row for row in rows[name] if row not in common]:
            yield table(("Argument", "Meaning"), own)


def keys_page() -> Iterator[str]:
    heads = ("Key", "Sets", "Values", "Default")
    yield "# Recipe keys"
    yield (
        "This page lists every key of a recipe. [Recipes and abstractions](../abstraction.md) says "
        "which to choose.\nIn Python, [`hulhe.Recipe`](python.md#games-and-recipes) takes the same "
        "keys.\n\nAn unknown key is refused. A key that the chosen method does not read gives a "
        'warning. A key that is\n"by round" takes one value for all rounds, or a list with one '
        "for each."
    )
    yield "## At the top"
    yield table(heads, [(f"`{name}`", *row) for name, row in TOP_KEYS.items()])
    yield "## In `[solver]`"
    sampling = keys_of(Sampling)
    readers = {
        "Every method": keys_of(Choices, Rounding),
        "Regret rules": keys_of(Exponents),
        "`cfr-br`, `pcs`": sampling,
        "`cfr-br`": {n: key for n, key in keys_of(Tuning, Hybrid).items() if n not in sampling},
        "The LP, PsOpti": keys_of(Direct),
    }
    rows = [
        (f"`{name}`", key.sets, key.reader.values, key.usual, reader)
        for reader, keys in readers.items()
        for name, key in keys.items()
    ]
    yield table((*heads, "For"), rows)
    yield "## In each `[[round]]`"
    yield table(heads, [(f"`{name}`", *row) for name, row in ROUND_KEYS.items()])


def pages() -> dict[Path, str]:
    """The text that each page should have."""
    written = {
        "commands.md": commands_page(),
        "recipe-keys.md": keys_page(),
    }
    return {FOLDER / name: "\n\n".join([NOTICE, *parts]) + "\n" for name, parts in written.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")
