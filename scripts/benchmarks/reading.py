"""How fast hand histories are read and counted, and how long a flop's odds take, on one core.

.venv/bin/python scripts/benchmarks/reading.py holdem.199504.tgz
"""

import argparse
import statistics
import timeit

import hulhe


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+")
    files = parser.parse_args().files

    hands = hulhe.summarise_hands(*files)["hands"]
    seconds = timeit.repeat(lambda: hulhe.summarise_hands(*files), number=1, repeat=3)
    print(f"{hands:,} hands, at {hands / statistics.median(seconds):,.0f} a second")
    seconds = timeit.repeat(lambda: hulhe.odds("AdQc", "3h4cJh"), number=1, repeat=101)
    print(f"Flop odds with two-card potential: {1000 * statistics.median(seconds):.2f} ms")


if __name__ == "__main__":
    main()
