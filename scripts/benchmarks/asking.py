"""How long a hold'em strategy takes to answer: from a new process, and once it is prepared.

.venv/bin/python scripts/benchmarks/asking.py blueprint
"""

import argparse
import random
import statistics
import subprocess
import sys
import time
import timeit

import hulhe

CARDS = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
HISTORY = "rc/crc/cc/r"


def microseconds(strategy: hulhe.Strategy, deals: list[list[str]]) -> float:
    questions = [("".join(cards[:2]), "".join(cards[2:]), HISTORY) for cards in deals]
    start = time.perf_counter()
    for question in questions:
        strategy.ask(*question)
    return 1e6 * (time.perf_counter() - start) / len(questions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("strategy")
    name = parser.parse_args().strategy
    command = [sys.executable, "-m", "hulhe", "ask", name, "--history", HISTORY]
    command += ["--hand", "AhKh", "--board", "2c7dJs3h9c"]
    runs = timeit.repeat(lambda: subprocess.run(command, check=True, capture_output=True), number=1)
    print(f"hulhe ask, which reads no bucket cache: {statistics.median(runs):.2f} s")

    strategy, deals = hulhe.load(name), [random.sample(CARDS, 7) for _ in range(5000)]
    microseconds(strategy, deals[:1])
    print(f"A new river, unprepared: {microseconds(strategy, deals[1:100]):.0f} µs")
    strategy.prepare()
    microseconds(strategy, deals[100:200])
    print(f"A new river, prepared: {microseconds(strategy, deals[200:]):.0f} µs")
    print(f"A recent river: {microseconds(strategy, deals[-100:] * 50):.0f} µs")


if __name__ == "__main__":
    main()
