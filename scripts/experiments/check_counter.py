"""Counters a bot from its logged hands, with every folded hand hidden, and then plays the real bot.

.venv/bin/python scripts/experiments/check_counter.py tight-passive
"""

import argparse
import tempfile
from pathlib import Path

import hulhe


def hide_folded_cards(log: Path) -> None:
    lines = []
    for fields in (line.split(":") for line in log.read_text().splitlines()):
        if fields[0] == "STATE" and fields[2].endswith("f"):
            fields[3] = "/".join(["|", *fields[3].split("/")[1:]])
        lines.append(":".join(fields))
    log.write_text("\n".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bot")
    parser.add_argument("--hands", type=int, default=100_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "hands.log")
        hulhe.match(given.bot, "blueprint", hands=given.hands, estimator="raw", log=log)
        hide_folded_cards(log)
        found = hulhe.counter(log, player=given.bot)
    print(found.hands)
    print(f"Exploitability: {found.exploitability.mbb:.0f}", found.exploitability.interval_mbb)
    for name, strategy, expected in (
        ("counter", found.strategy, found.gain),
        ("blueprint", "blueprint", found.baseline),
    ):
        won = hulhe.match(strategy, given.bot, hands=100_000, seed=1).players[0]
        margin = won.interval_mbb[1] - won.mbb
        print(f"{name} wins {won.mbb:.0f} ± {margin:.0f}, and {expected.mbb:.0f} from the model")


if __name__ == "__main__":
    main()
