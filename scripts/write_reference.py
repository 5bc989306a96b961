"""Writes the manual's reference of names, commands and recipe keys, from their declarations.

.venv/bin/python scripts/write_reference.py

The pages are committed, so that they can be read in the repository. In the site, `docs_hooks.py`
has mkdocstrings render each name instead, with its types.
"""

import inspect
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from griffe import Docstring
from typer.main import get_command

import hulhe
from hulhe.cfr.tuning import Sampling, Tuning
from hulhe.cli.commands import app
from hulhe.recipe.options import Choices, Direct, Exponents, Hybrid, Rounding
from hulhe.recipe.recipe import TOP_KEYS
from hulhe.recipe.rounds import ROUND_KEYS
from hulhe.runtime.keys import keys_of

FOLDER = Path(__file__).resolve().parents[1] / "docs/reference"
NOTICE = "<!-- Written by scripts/write_reference.py. Edit the source, and run that again. -->"
#: Every public name, under a topic and the guide to that topic.
TOPICS = {
    ("Solving", "solving.md"): "solve Solver RegretRule DCFR sequence_form",
    (
        "Games and recipes",
        "scripting.md#games-and-recipes",
    ): "Game Recipe abstract bucket_table BucketTable",
    ("Strategies", "strategy-file.md"): "load Policy Strategy tabulate join_seats export",
    ("Measuring", "exploitability.md"): (
        "exploitability Exploitability abstract_exploitability value Value cross_table "
        "CrossTable write_report"
    ),
    ("Looking inside a strategy", "values.md"): "action_values ranges best_response diff",
    ("Spots and search", "spots.md"): "resolve Solution load_spot Resolver",
    ("Books", "book.md"): "book Book",
    ("Bots and matches", "matches.md"): (
        "Bot View match Match MatchStopped score local_best_response"
    ),
    ("Other programs", "adapters.md"): (
        "join_acpc AcpcSeat openspiel_policy openspiel_bot from_openspiel RLCardAgent "
        "PettingZooPolicy"
    ),
    ("Studying", "study.md"): "review flop_report odds",
    ("Hand histories", "histories.md"): "read_hands Hand summarise_hands",
    ("Opponents", "countering.md"): "counter Counter Adaptive model Model load_model",
    ("Errors and progress", "faults.md"): "HulheError RunError Progress",
}
#: Classes that only hulhe makes, so their constructors are not shown.
RESULTS = {
    *("Counter", "Exploitability", "Hand", "Match", "MatchStopped", "Model", "Progress"),
    *("Book", "BucketTable", "CrossTable", "Policy", "Solution", "Strategy", "Value", "View"),
}
#: Members that serve hulhe's own packages, and take or give types that are not public.
INTERNAL = {
    *("Game.deck", "Model.predictors", "Solver.planned", "Solver.run"),
    *(f"Recipe.{name}" for name in ("for_run", "options", "choices", "seats", "betting")),
    *(f"Recipe.{name}" for name in ("is_lossless", "adversary", "input_files")),
    *("Strategy.buckets", "Strategy.measured", "Strategy.record"),
    *("Strategy.action_probs", "Strategy.round_probs", "Strategy.with_tables"),
    *(
        "Resolver.digest",
        "Resolver.flop_jobs",
        "Resolver.plain_spot",
        "Resolver.first_solved_round",
        "Resolver.solves_for_ranges",
    ),
    *(
        f"{kind}.{method}"
        for kind in ("Policy", "Resolver", "Strategy")
        for method in (
            *("board_table", "case_probs", "hand_probs", "prepare_on", "seat_probs", "seconds"),
            "table_through",
        )
    ),
}
_TITLES = {"parameters": "Argument", "attributes": "Attribute"}


def escaped(text: str) -> str:
    """Plain text or Markdown as one table cell."""
    parts = re.split(r"(`[^`]*`)", " ".join(text.split()))
    parts[::2] = [prose.replace("<", "&lt;").replace("*", r"\*") for prose in parts[::2]]
    return "".join(parts).replace("|", r"\|")


def table(heads: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> str:
    lines = [heads, ("---",) * len(heads), *(map(escaped, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def signature(name: str, function: Any) -> str:
    """The call as a block of code, with the defaults but not the types."""
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        default = parameter.default
        if default is not parameter.empty and not isinstance(default, str | float | int | tuple):
            default = None  # such as the silent `progress`, which None also selects
        if parameter.name != "self":
            parameters.append(parameter.replace(annotation=parameter.empty, default=default))
    lines = [f"{name}("]
    for word in str(inspect.Signature(parameters))[1:].split(" "):
        if len(lines[-1]) + len(word) > 92:
            lines[-1:] = [lines[-1].rstrip(), "    "]
        lines[-1] += f"{word} "
    return "```text\n" + "\n".join(lines).rstrip() + "\n```"


def described(thing: Any) -> Iterator[str]:
    """A Google-style docstring as paragraphs of Markdown."""
    prose, *example = re.split(r"\n\n(?=>>> )", inspect.getdoc(thing) or "", maxsplit=1)
    options = {"warnings": False, "returns_multiple_items": False}
    for section in Docstring(prose).parse("google", **options):
        kind = section.kind.value
        if kind == "text":
            yield section.value
        elif kind in _TITLES:
            rows = [(f"`{item.name}`", item.description) for item in section.value]
            yield table((_TITLES[kind], "Meaning"), rows)
        elif kind == "raises":
            for item in section.value:
                yield f"**Raises `{item.annotation}`:** {escaped(item.description)}"
        elif kind in ("returns", "yields"):
            yield f"**{kind.capitalize()}:** {escaped(section.value[0].description)}"
        else:
            raise ValueError(f"{thing!r} has a section of {kind}, which is not written yet.")
    if example:
        yield f"```text\n{example[0]}\n```"


def members(kind: type) -> dict[str, Any]:
    """The public methods and properties that the class itself defines."""
    return {
        name: getattr(kind, name)
        for name, member in vars(kind).items()
        if not name.startswith("_") and f"{kind.__name__}.{name}" not in INTERNAL
        if inspect.isfunction(member) or isinstance(member, property | staticmethod | classmethod)
    }


def commented_fields(kind: type) -> list[tuple[str, str]]:
    """A class's fields, each with its type and the `#:` comment above it or beside it."""
    field = r"^(?:    #: (.*)\n)?    (\w+): ([^=#\n]+)(?:=[^#\n]*)?(?:#: (.*))?$"
    return [
        (
            f"`{name}`",
            f"`{annotation.strip()}`" + (f": {note}" if (note := above or beside) else ""),
        )
        for above, name, annotation, beside in re.findall(field, inspect.getsource(kind), re.M)
    ]


def heading(name: str) -> str:
    """Some classes differ from a function only in case, which an anchor would lose."""
    return f"class {name}" if inspect.isclass(getattr(hulhe, name)) else name


def entry(name: str) -> Iterator[str]:
    thing = getattr(hulhe, name)
    inside = members(thing) if inspect.isclass(thing) else {}
    yield f"### {heading(name)}"
    if name not in RESULTS | {"Bot", "HulheError", "RunError"}:
        yield signature(f"hulhe.{name}", thing)
    if name in RESULTS and "Attributes:" not in thing.__doc__:
        yield table(("Attribute", "Meaning"), commented_fields(thing))
    yield f"<!-- mkdocstrings: {' '.join([f'{thing.__module__}.{name}', *inside])} -->"
    yield from described(thing)
    for key, member in inside.items():
        yield f"#### {name}.{key}"
        if not isinstance(member, property):
            yield signature(key, member)
        yield from described(member)
    yield "<!-- end -->"


def names_page() -> Iterator[str]:
    listed = [name for names in TOPICS.values() for name in names.split()]
    if strays := set(listed) ^ set(hulhe.__all__):
        raise ValueError(f"TOPICS and hulhe.__all__ differ in {sorted(strays)}.")
    yield "# Python reference"
    yield (
        "These names are the whole public interface, and `import hulhe` gives them all. The "
        "modules behind\nthem may change between releases. [Games and notation](../games.md) "
        "explains how cards, histories\nand units are written."
    )
    rows = []
    for (topic, _), names in TOPICS.items():
        anchors = {name: heading(name).lower().replace(" ", "-") for name in names.split()}
        rows.append((topic, ", ".join(f"[`{name}`](#{to})" for name, to in anchors.items())))
    yield table(("Topic", "Names"), rows)
    for (topic, guide), names in TOPICS.items():
        yield f"## {topic}"
        yield f"[The guide](../{guide}) has examples."
        for name in names.split():
            yield from entry(name)


def usage(argument: Any) -> str:
    word = (argument.metavar or argument.name.upper()).strip("[]")
    return word if argument.required else f"[{word}]"


def plain(flag: str) -> str:
    """An option or an argument as the help has it, with a word in place of a Python type."""
    if not flag.startswith("-"):
        return flag.rpartition(" <")[0].strip("[]") or flag
    words = {"int": "N", "float": "NUMBER", "path": "FILE"}
    return re.sub(r"<(\w+).*>", lambda kind: words.get(kind[1], "TEXT"), flag)


def commands_page() -> Iterator[str]:
    commands = get_command(app).commands
    yield "# Command reference"
    yield (
        "`hulhe COMMAND --help` says the same. In a checkout, `scripts/hulhe` stands for "
        "`hulhe`.\nProgress and warnings go to standard error. With `--json`, standard output is "
        "one object and\nnothing else. [Faults](../faults.md#exit-statuses) lists the exit "
        "statuses."
    )
    summaries = {name: command.help.split("\n\n")[0] for name, command in commands.items()}
    rows = [(f"[`{name}`](#hulhe-{name})", summary) for name, summary in summaries.items()]
    yield table(("Command", "What it does"), rows)
    for name, command in commands.items():
        context = command.context_class(command, info_name=name)
        yield f"## hulhe {name}"
        arguments = [given for given in command.params if given.param_type_name == "argument"]
        yield f"```text\n{' '.join(['hulhe', name, '[OPTIONS]', *map(usage, arguments)])}\n```"
        yield inspect.cleandoc(command.help)
        records = filter(None, (option.get_help_record(context) for option in command.params))
        yield table(("Argument", "Meaning"), [(f"`{plain(flag)}`", text) for flag, text in records])


def keys_page() -> Iterator[str]:
    heads = ("Key", "Sets", "Values", "Default")
    yield "# Recipe keys"
    yield (
        "This page lists every key of a recipe. [Recipes and abstractions](../abstraction.md) says "
        "which to choose.\nIn Python, [`hulhe.Recipe`](python.md#class-recipe) takes the same "
        "keys.\n\nAn unknown key is refused. A key that the chosen method does not read gives a "
        'warning. A key that is\n"by round" takes one value for all rounds, or a list with one '
        "for each."
    )
    yield "## At the top"
    yield table(heads, [(f"`{name}`", *row) for name, row in TOP_KEYS.items()])
    yield "## In `[solver]`"
    sampling = keys_of(Sampling)
    for title, keys in {
        "Every method": keys_of(Choices, Rounding),
        "Regret rules": keys_of(Exponents),
        "Sampled boards": sampling,
        "The adversary of cfr-br": {
            name: key for name, key in keys_of(Tuning, Hybrid).items() if name not in sampling
        },
        "The LP and PsOpti": keys_of(Direct),
    }.items():
        yield f"### {title}"
        yield table(heads, [(f"`{n}`", k.sets, k.reader.values, k.usual) for n, k in keys.items()])
    yield "## In each `[[round]]`"
    yield table(heads, [(f"`{name}`", *row) for name, row in ROUND_KEYS.items()])


def pages() -> dict[Path, str]:
    """The text that each page should have."""
    written = {
        "python.md": names_page(),
        "commands.md": commands_page(),
        "recipe-keys.md": keys_page(),
    }
    return {FOLDER / name: "\n\n".join([NOTICE, *parts]) + "\n" for name, parts in written.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")
