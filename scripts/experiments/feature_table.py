"""McNally and Rafii's tables: a tree on some of their 11 features, and training on one round.

.venv/bin/python scripts/experiments/feature_table.py holdem.199504.tgz
"""

import argparse

import numpy as np

import hulhe
from hulhe.opponents.examples import Examples, Players, examples_of, in_time_order
from hulhe.opponents.features import ELEVEN, FEATURES
from hulhe.opponents.predictors import fit_predictor
from hulhe.opponents.training import ROUNDS
from hulhe.runtime.progress import silent

#: Each set of features, with its published accuracy.
SETS = {
    "Bets to call": (["to_call"], 57.0),
    "That, and aggressiveness": (["to_call", "overall_raise"], 61.0),
    "That, and the previous action instead": (["to_call", "last"], 62.8),
    "All but aggressiveness": (set(ELEVEN) - {"overall_raise"}, 63.6),
    "All eleven": (ELEVEN, 66.7),
}
BY_ROUND = {"tree-11": (63.0, 65.7, 70.1, 68.8), "network-11": (55.8, 65.2, 70.7, 69.0)}


def accuracy(name: str, examples: Examples, first_scored: float, features: object) -> float:
    """Other features are blanked. Whether a call is a check is plain from the betting."""
    rows = examples.rows * np.array([one in features for one in FEATURES], np.float32)
    later = examples.hands >= first_scored
    fitted = fit_predictor(name, rows[~later], examples.choices[~later], seed=0)
    return 100 * np.mean(fitted.triples(rows[later]).argmax(axis=1) == examples.choices[later])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+")
    hands = in_time_order(hulhe.read_hands(*parser.parse_args().files))
    examples, split = examples_of(hands, None, Players(), silent), 0.8 * len(hands)
    print("| Features | Accuracy | Published |")
    for title, (features, published) in SETS.items():
        print(f"| {title} | {accuracy('tree-11', examples, split, features):.1f}% | {published}% |")
    print("\n| Trained on one round |", " | ".join(ROUNDS), "|")
    rounds = examples.rows[:, FEATURES.index("round")]
    for name, published in BY_ROUND.items():
        own = [accuracy(name, examples.where(rounds == r), split, ELEVEN) for r in range(4)]
        cells = [f"{one:.1f}% ({theirs}%)" for one, theirs in zip(own, published, strict=True)]
        print(f"| `{name}` |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
