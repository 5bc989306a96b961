"""Makes the checkout's .venv on first use, with the locked versions, and runs a module in it."""

import hashlib
import os
import platform
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
LOCK = ROOT / "requirements.lock"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

#: Where every locked package has a wheel. Elsewhere pip would fail, or start to compile LLVM.
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PLATFORMS = {
    "linux-x86_64": "Linux with glibc on x86-64",
    "linux-aarch64": "Linux with glibc on 64-bit Arm",
    "darwin-arm64": "macOS on Apple silicon",
    "win-amd64": "Windows on x86-64",
}


def python_platform() -> str:
    """What this Python was built for, which under emulation is not the machine."""
    if sys.platform == "win32":
        return sysconfig.get_platform()
    is_musl = sys.platform == "linux" and platform.libc_ver()[0] != "glibc"
    return f"{sys.platform}-{platform.machine()}" + "-musl" * is_musl


def require_wheels() -> None:
    """Refuse a Python in which hulhe cannot be installed."""
    if (version := ".".join(map(str, sys.version_info[:2]))) not in PYTHONS:
        sys.exit(
            f"hulhe needs Python {PYTHONS[0]} to {PYTHONS[-1]}, and this is {version}. "
            f"Run it once with one of those, as in: python{PYTHONS[-1]} {sys.argv[0]}"
        )
    if (own := python_platform()) not in PLATFORMS:
        sys.exit(
            f"This Python is for {own}, for which some of hulhe's dependencies have no wheels. "
            f"Use a Python for one of these: {'; '.join(PLATFORMS.values())}."
        )


def install(develop: bool) -> None:
    """Install hulhe, and with `develop` its test tools, unless they are there and up to date."""
    wanted = (ROOT / "pyproject.toml").read_bytes() + LOCK.read_bytes() + os.fsencode(ROOT)
    name = hashlib.sha256(wanted).hexdigest()
    stamps = [VENV / "installed", *[VENV / "installed-dev"] * develop]
    if PYTHON.exists() and stamps[-1].exists() and stamps[-1].read_text() == name:
        return
    require_wheels()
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
        sys.exit(wait_for(command))
    os.execv(PYTHON, command)


def wait_for(command: "list[str]") -> int:
    """Run a command to its end, and give its status.

    The console sends it Ctrl-C too. If that stopped us, it would be killed as it saves its work.
    """
    signal.signal(signal.SIGINT, lambda *_: None)  # a child would inherit SIG_IGN
    return subprocess.call(command)


if __name__ == "__main__":
    install(develop=True)
