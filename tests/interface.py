"""Describes the public interface as plain values. To pin a new release's, run:

python tests/interface.py > tests/stored/interface-VERSION.json
"""

import dataclasses
import inspect
import json
import sys

from typer.main import get_command

import hulhe
from hulhe.cli.commands import app

#: Classes that only hulhe makes, whose constructors are not public.
RESULTS = {"Counter", "Exploitability", "Hand", "Match", "Model", "Solution", "Strategy", "Value"}


def parameters(function):
    """As `[name, kind, default]`. A default is kept if it is a plain value."""
    described = []
    for parameter in inspect.signature(function).parameters.values():
        default = parameter.default
        if default is parameter.empty:
            shown = "required"
        else:
            shown = repr(default) if isinstance(default, str | int | float | None) else "optional"
        described.append([parameter.name, parameter.kind.name.lower(), shown])
    return described


def public_names():
    """The parameters of each function, constructor and method, and the fields of each class."""
    calls, fields = {}, {}
    for name in hulhe.__all__:
        value = getattr(hulhe, name)
        if not inspect.isclass(value):
            calls[name] = parameters(value)
            continue
        if name not in RESULTS and name != "Bot" and not issubclass(value, Exception):
            calls[name] = parameters(value)
        members = {key: member for key, member in vars(value).items() if key[0] != "_"}
        fields[name] = sorted({*members, *_declared(value)})
        for key, member in members.items():
            if inspect.isfunction(member):
                calls[f"{name}.{key}"] = parameters(member)
    return calls, fields


def _declared(kind):
    return (
        [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    )


def commands():
    """Each command's arguments and flags, as `[spellings, kind, default]`."""
    return {
        name: [
            [
                " ".join([*parameter.opts, *parameter.secondary_opts]),
                parameter.param_type_name,
                "required" if parameter.required else repr(parameter.default),
            ]
            for parameter in command.params
        ]
        for name, command in get_command(app).commands.items()
    }


if __name__ == "__main__":
    parts = dict(zip(("calls", "fields"), public_names(), strict=True)) | {"commands": commands()}
    sections = [
        f'"{title}": {{\n'
        + ",\n".join(f'  "{k}": {json.dumps(v)}' for k, v in part.items())
        + "\n}"
        for title, part in parts.items()
    ]
    sys.stdout.write("{" + ",\n".join(sections) + "}\n")
