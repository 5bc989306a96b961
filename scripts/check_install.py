"""Installs hulhe into a new environment, and uses it from an empty folder outside the checkout.

python3 scripts/check_install.py          # from a wheel built here
python3 scripts/check_install.py --git    # from git+file://, so only what is committed
python3 scripts/check_install.py --main-job    # also solves hold'em, which takes minutes

It starts with an empty cache, unless HULHE_CACHE names one.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from environment import LOCK, PYTHON, ROOT, VENV

#: Each command, and what must hold of its JSON.
COMMANDS = {
    "list": lambda out: {"blueprint", "search-flop"} <= {*out["strategies"], *out["bots"]},
    "ask blueprint --hand AhAd": lambda out: out["raise"] > 0.9,
    "ask blueprint --hand JhJd --board 2c7dJs --history rc/c": lambda out: out["raise"] > 0.5,
    "ask search-flop --hand 7h7s --board 2c7dJs7c --history rc/crc/r": lambda out: (
        out["fold"] < 0.01 and out["raise"] + out["call"] > 0.99
    ),
    "solve --game leduc": lambda out: out["exploitability_mbb"] < 0.1,
    "exploit leduc.h5 --report report.html": lambda out: out["exact"],
    "match q-learner random --hands 10 --repeats 1 --report match.html": lambda out: (
        out["hands"] == 10
    ),
}
MAIN_JOB = {"solve": lambda out: out["exploitability_mbb"] < 200}
#: Each page's command, and the request with which the page starts.
PAGES = {
    "view": ("spot", {"history": "rc/crc/crc/", "board": "2c7dJs7cKd"}),
    "play leduc.h5": ("state", {}),
    "drill leduc.h5 --score score.jsonl": ("state", {}),
}
MOST_WHEEL_MEGABYTES = 80
SHIPPED = {"solver/hulhe": ".", "abstractions": "abstractions", "strategies": "strategies"}


def output(*command: object, **options: object) -> str:
    return subprocess.check_output([*map(str, command)], text=True, **options)


def pip(python: Path, *arguments: object) -> None:
    output(python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments)


def install(folder: Path, from_git: bool) -> Path:
    """The new environment's Python. No extra is installed."""
    output(sys.executable, "-m", "venv", folder / "venv")
    python, source = folder / "venv" / PYTHON.relative_to(VENV), f"git+{ROOT.as_uri()}"
    if not from_git:
        pip(python, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        (source,) = folder.glob("*.whl")
        megabytes = source.stat().st_size / 1e6
        print(f"The wheel has {megabytes:.1f} MB.")
        if megabytes >= MOST_WHEEL_MEGABYTES:
            sys.exit("That is too large.")
    pip(python, "install", "--no-compile", "--constraint", LOCK, source)
    return python


def check_page(command: list[object], call: str, given: dict[str, str], **options: object) -> None:
    """Start a page's server, and fetch the page, the files that it names and its first state."""
    arguments = [*map(str, command), "--no-browser"]
    fetch = build_opener(ProxyHandler({})).open  # the server is on this machine
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            address = next(filter(None, addresses))[0]
            for path in re.findall(r'(?:src|href)="(/static/.*?)"', fetch(address).read().decode()):
                fetch(address + path).read()
            body, headers = json.dumps(given).encode(), {"Content-Type": "application/json"}
            json.load(fetch(Request(f"{address}/api/{call}", body, headers)))
        finally:
            server.terminate()


def contents(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def check(folder: Path, from_git: bool, main_job: bool) -> None:
    python = install(folder, from_git)
    (package,) = folder.glob("venv/**/site-packages/hulhe")
    for source, place in SHIPPED.items():
        for name in output("git", "ls-files", cwd=ROOT / source).splitlines():
            if not (package / place / name).is_file():
                sys.exit(f"{source}/{name} was not installed.")
    before, empty = contents(package), folder / "empty"
    empty.mkdir()
    settings = {
        "HULHE_CACHE": str(folder / "cache"),
        "NUMBA_CACHE_DIR": str(ROOT / ".kernel_cache"),  # the tests then find them compiled
        **os.environ,
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
    }
    hulhe = python.with_name("hulhe")
    for command, holds in (COMMANDS | MAIN_JOB if main_job else COMMANDS).items():
        printed = output(hulhe, *command.split(), "--json", cwd=empty, env=settings)
        if not holds(json.loads(printed)):
            sys.exit(f"hulhe {command} gave {printed}")
    pip(python, "install", "--no-compile", "--constraint", LOCK, "flask")  # the extra `web`
    for command, request in PAGES.items():
        check_page([hulhe, *command.split()], *request, cwd=empty, env=settings)
    if contents(package) != before:
        sys.exit("hulhe wrote into its own folder, which may be read-only.")
    print(f"Installed from {'git' if from_git else 'a wheel'}, hulhe works.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--git", action="store_true")
    parser.add_argument("--main-job", action="store_true")
    given = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)  # it could put the checkout in the install's place
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch), given.git, given.main_job)
