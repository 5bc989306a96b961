"""Installs hulhe into a new environment, and uses it from an empty folder outside the checkout.

python3 scripts/check_install.py          # from a wheel built here
python3 scripts/check_install.py --git    # from git+file://, so only what is committed
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from environment import LOCK, PYTHON, ROOT, VENV

COMMANDS = (
    "list",
    "ask blueprint --hand AhKh --board 2c7dJs --history rc/c",
    "solve --game leduc",
    "exploit leduc.h5 --report report.html",
    "match q-learner random --hands 10 --repeats 1 --report match.html",
)
SHIPPED = {"solver/hulhe": ".", "abstractions": "abstractions", "strategies": "strategies"}


def output(*command: object, **options: object) -> str:
    return subprocess.check_output([*map(str, command)], text=True, **options)


def install(folder: Path, from_git: bool) -> Path:
    """The new environment's Python. No extra is installed."""
    output(sys.executable, "-m", "venv", folder / "venv")
    python, source = folder / "venv" / PYTHON.relative_to(VENV), f"git+{ROOT.as_uri()}"
    pip = (python, "-m", "pip", "--quiet", "--disable-pip-version-check")
    if not from_git:
        output(*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        (source,) = folder.glob("*.whl")
    output(*pip, "install", "--no-compile", "--constraint", LOCK, source)
    return python


def contents(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def check(folder: Path, from_git: bool) -> None:
    python = install(folder, from_git)
    (package,) = folder.glob("venv/**/site-packages/hulhe")
    for source, place in SHIPPED.items():
        for name in output("git", "ls-files", cwd=ROOT / source).splitlines():
            if not (package / place / name).is_file():
                sys.exit(f"{source}/{name} was not installed.")
    before, empty = contents(package), folder / "empty"
    empty.mkdir()
    settings = os.environ | {
        "HULHE_CACHE": str(folder / "cache"),
        "NUMBA_CACHE_DIR": str(ROOT / ".kernel_cache"),  # the tests then find them compiled
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
    }
    for command in COMMANDS:
        arguments = (python.with_name("hulhe"), *command.split(), "--json")
        json.loads(output(*arguments, cwd=empty, env=settings))
    if contents(package) != before:
        sys.exit("hulhe wrote into its own folder, which may be read-only.")
    print(f"Installed from {'git' if from_git else 'a wheel'}, hulhe works.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--git", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch), parser.parse_args().git)
