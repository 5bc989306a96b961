"""The blueprint and the classic bots against each other, in Markdown. A stopped run goes on.

.venv/bin/python scripts/experiments/cross_table.py results.json
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations
from pathlib import Path

import hulhe
from hulhe.players.names import CLASSIC_BOTS
from hulhe.storage.files import replacing

NAMES = ["blueprint", *CLASSIC_BOTS]


def play(hands: int, repeats: int, pairing: str) -> list[float]:
    """What the first wins, and the ends of its interval."""
    first = hulhe.match(*pairing.split(), hands=hands, repeats=repeats, threads=1).players[0]
    return [first.mbb, *first.interval_mbb]


def cell(results: dict[str, list[float]], row: str, column: str) -> str:
    """In brackets if its interval holds zero."""
    if row == column:
        return ""
    sign = 1 if f"{row} {column}" in results else -1
    won, low, high = results[" ".join([row, column][::sign])]
    text = f"{round(sign * won / 10)}".replace("-", "−")
    return text if low * high > 0 else f"({text})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", type=Path)
    parser.add_argument("--hands", type=int, default=600)
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    results = json.loads(given.results.read_text()) if given.results.exists() else {}
    left = [one for one in map(" ".join, combinations(NAMES, 2)) if one not in results]
    with ProcessPoolExecutor() as pool:
        played = pool.map(partial(play, given.hands, given.repeats), left)
        for pairing, result in zip(left, played, strict=True):
            results[pairing] = result
            with replacing(given.results) as temporary:
                temporary.write_text(json.dumps(results))
    print("| |", " | ".join(map(str, range(1, len(NAMES) + 1))), "|")
    print("|---" + "|--:" * len(NAMES) + "|")
    for number, row in enumerate(NAMES, 1):
        print(f"| {number} `{row}` |", " | ".join(cell(results, row, one) for one in NAMES), "|")


if __name__ == "__main__":
    main()
