"""Makes the checkout's .venv on first use, with the locked versions, and runs a module in it."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
LOCK = ROOT / "requirements.lock"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(develop: bool) -> None:
    """Install hulhe, and with `develop` its test tools, unless they are there and up to date."""
    if sys.version_info < (3, 11):  # noqa: UP036 - any Python can start this script
        sys.exit(f"hulhe needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    wanted = (ROOT / "pyproject.toml").read_bytes() + LOCK.read_bytes() + os.fsencode(ROOT)
    name = hashlib.sha256(wanted).hexdigest()
    stamps = [VENV / "installed", *[VENV / "installed-dev"] * develop]
    if PYTHON.exists() and stamps[-1].exists() and stamps[-1].read_text() == name:
        return
    print(f"Installing into {VENV}. This is done once.", file=sys.stderr, flush=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    for command in (
        [sys.executable, "-m", "venv", VENV],
        [*pip, "--constraint", LOCK, "--editable", ".[dev]" if develop else ".[models,web]"],
    ):
        if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode:
            sys.exit("The install failed; the messages above say why.")
    for stamp in stamps:
        stamp.write_text(name)


def run(module: str, *options: str, develop: bool = False) -> NoReturn:
    """Become `python -m module` in the environment, with `options` and the script's arguments."""
    install(develop)
    command = [str(PYTHON), "-P", "-m", module, *options, *sys.argv[1:]]
    if os.name == "nt":  # there, exec returns to the shell at once
        sys.exit(subprocess.run(command).returncode)
    os.execv(PYTHON, command)


if __name__ == "__main__":
    install(develop=True)
