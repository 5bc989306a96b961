"""Compares a hold'em strategy's play before the flop with a published table, such as Cepheus's.

    .venv/bin/python scripts/experiments/compare_preflop.py blueprint cepheus-preflop.csv

The table has the columns history, hand (as in AKs), fold, call, raise and reach, which is the
probability that the player's own earlier play leads there.
"""

import argparse
import csv
from collections import defaultdict
from math import prod

import numpy as np

import hulhe

ACTIONS = {"f": "fold", "c": "call", "r": "raise"}


def dealt(name: str) -> tuple[str, int]:
    """One hand of a class such as AKs, and the number of hands in that class."""
    if name.endswith("s"):
        return f"{name[0]}h{name[1]}h", 4
    return f"{name[0]}h{name[1]}s", 6 if len(name) == 2 else 12


def own_reach(strategy: hulhe.Strategy, hand: str, history: str) -> float:
    own_turns = range(len(history) % 2, len(history), 2)
    return prod(strategy.ask(hand, "", history[:i])[ACTIONS[history[i]]] for i in own_turns)


def percentages(action_probs: np.ndarray, weights: np.ndarray) -> str:
    if not weights.any():
        return "never reached"
    return " / ".join(f"{100 * share:.1f}" for share in np.average(action_probs, 0, weights))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("strategy")
    parser.add_argument("table")
    options = parser.parse_args()
    strategy, by_history = hulhe.load(options.strategy, "holdem"), defaultdict(list)
    with open(options.table, encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            by_history[row["history"]].append(row)

    print(f"{'after':<7}{'ours: fold / call / raise':>27}{'theirs':>22}{'in common':>11}")
    for history, rows in by_history.items():
        hands, counts = zip(*(dealt(row["hand"]) for row in rows), strict=True)
        ours = np.array([list(strategy.ask(hand, "", history).values()) for hand in hands])
        theirs = np.array([[float(row[name]) for name in ACTIONS.values()] for row in rows])
        our_weights = np.multiply(counts, [own_reach(strategy, hand, history) for hand in hands])
        their_weights = np.multiply(counts, [float(row["reach"]) for row in rows])
        common = np.average(np.minimum(ours, theirs).sum(axis=1), weights=their_weights)
        print(
            f"{history or '-':<7}{percentages(ours, our_weights):>27}"
            f"{percentages(theirs, their_weights):>22}{common:>11.1%}"
        )


if __name__ == "__main__":
    main()
