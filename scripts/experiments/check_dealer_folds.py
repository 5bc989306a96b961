"""Asks whether the hands that a hold'em dealer folds at once would lose by raising.

    .venv/bin/python scripts/experiments/check_dealer_folds.py blueprint

Each hand is valued against the strategy itself, with the strategy's own play after the raise.
"""

import argparse

import hulhe

RANKS = "AKQJT98765432"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("strategy")
    strategy = hulhe.load(parser.parse_args().strategy, "holdem")
    folded = better_folded = 0.0
    for i, high in enumerate(RANKS):
        for low in RANKS[i:]:
            for suit, hands in [("s", 6)] if low == high else [("h", 4), ("s", 12)]:
                hand = f"{high}h{low}{suit}"
                chips = hulhe.action_values(strategy, hand, threads=1)
                folded += hands * strategy.ask(hand)["fold"] / 1326
                if chips["fold"] > chips["raise"]:
                    better_folded += hands / 1326
    print(f"The dealer folds {folded:.1%} of hands.")
    print(f"Against the strategy itself, folding is better than raising with {better_folded:.1%}.")


if __name__ == "__main__":
    main()
