"""Checking a command's output files before it starts work."""

from itertools import combinations
from pathlib import Path

from hulhe.runtime.errors import HulheError
from hulhe.storage.files import check_output, same_file


def check_outputs(outputs: dict[str, Path | None], *inputs: object, folders: bool = False) -> None:
    """Refuse outputs, given by option, that would replace an input or one another."""
    given = {option: path for option, path in outputs.items() if path}
    for path in given.values():
        check_output(path, *inputs, folders=folders)
    for first, second in combinations(given, 2):
        if same_file(given[first], given[second]):
            raise HulheError(
                f"{first} and {second} are both {given[first]}. Give each its own file."
            )
