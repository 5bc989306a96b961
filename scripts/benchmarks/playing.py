"""Times a player's decisions in a hold'em match's log, in a process that only asks it.

    hulhe match search-flop loose-passive --hands 1000 --estimator raw --seed 5 --log a.log
    taskset -c 0 .venv/bin/python scripts/benchmarks/playing.py search-flop a.log

With another checkout's `solver` folder as PYTHONPATH, it times that checkout.
Compiled code and buckets should be in the cache, and the cache's `spots` folder should be empty.
"""

import argparse
import resource
import time
from collections.abc import Iterator
from pathlib import Path

import hulhe


def questions(state: str, player: str) -> Iterator[tuple[str, str, str]]:
    """The hand, the board and the history of each of a player's decisions in one line of a log."""
    _, _, betting, cards, _, names = state.split(":")
    held, *dealt = cards.split("/")
    seat = names.split("|").index(player)
    for end, action in enumerate(betting):
        *earlier, within = betting[:end].split("/")
        if action != "/" and (len(within) + (not earlier)) % 2 == seat:
            yield held.split("|")[seat], "".join(dealt[: len(earlier)]), betting[:end]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("player")
    parser.add_argument("log", type=Path)
    parser.add_argument(
        "--hands", type=int, help="how many to time after the first; by default all"
    )
    given = parser.parse_args()
    states = [line for line in given.log.read_text().splitlines() if line.startswith("STATE")]
    player, by_hand = hulhe.load(given.player), []
    for state in states[: given.hands and given.hands + 1]:
        by_hand.append(seconds := [])
        for question in questions(state, given.player):
            start = time.perf_counter()
            player.ask(*question)
            seconds.append(time.perf_counter() - start)
    first, *rest = by_hand
    print(f"The first hand: {sum(first):.2f} s")
    print(f"The next {len(rest):,}: {sum(map(sum, rest)) / len(rest):.4f} s a hand")
    print(f"Their slowest decision: {max(max(hand, default=0) for hand in rest):.3f} s")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
