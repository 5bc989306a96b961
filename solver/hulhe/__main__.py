"""`python -m hulhe`, and the `hulhe` command. It imports nothing before it can catch Ctrl-C."""

import sys


def main() -> None:
    """Run the command line as a whole program."""
    try:
        from hulhe.runtime.interrupts import die_on_signals, stop_on_signals

        stop_on_signals()
        try:
            from hulhe.cli import main as command_line
            from hulhe.cli.pipes import watch_pipes

            watch_pipes()
            command_line.main()
        finally:
            die_on_signals()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
