"""What `adaptive` wins in 10,000 hands beside `blueprint`, and how exploitable it ends.

.venv/bin/python scripts/experiments/check_adaptive.py [OPPONENT...]

One instance plays the match. The luck is then taken out: each strategy that it used plays a long
duplicate match, and counts for as many hands as it was used.
"""

import argparse

import numpy as np

import hulhe
from hulhe.game.betting import ACTIONS
from hulhe.players.names import NAMES
from hulhe.strategy.file import Contents
from hulhe.strategy.rounding import quantise, scale

STYLES = ["tight-passive", "loose-passive", "loose-aggressive", "tight-aggressive", "random"]
HANDS = 10_000


class Recorded(hulhe.Adaptive):
    """Keeps the strategy of every hand, also when a match copies it."""

    used: list[hulhe.Strategy]

    def observe(self, view: hulhe.View) -> None:
        Recorded.used.append(self.strategy)
        super().observe(view)


def distorted(strategy: hulhe.Strategy, seed: int) -> hulhe.Strategy:
    """Each action at each decision of a round gets 5% more, and then a log-normal factor."""
    rng, tables = np.random.default_rng(seed), []
    for rules, table in zip(strategy.game.betting.rounds, strategy.contents.tables, strict=True):
        legal = np.array([[a in rules.actions(one) for a in ACTIONS] for one in rules.decisions])
        factors = (legal * rng.lognormal(size=legal.shape))[:, None].astype(np.float32)
        weights = ((entry / np.float32(scale(table)) + 0.05) * factors for entry in table)
        tables.append(np.array([quantise(w / w.sum(axis=-1, keepdims=True), 8) for w in weights]))
    return hulhe.Strategy("distorted", Contents(strategy.buckets, tables))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("opponents", nargs="*", default=[*STYLES, "distorted"])
    parser.add_argument("--seed", type=int, default=0)
    given, blueprint = parser.parse_args(), hulhe.load("blueprint")
    print("| Opponent | `blueprint` | `adaptive` | At the end | Exploitability at the end |")
    for name in given.opponents:
        opponent = distorted(blueprint, given.seed) if name == "distorted" else name
        Recorded.used = used = []
        hulhe.match(Recorded, opponent, hands=HANDS, estimator="raw", repeats=1, seed=given.seed)
        long = 60_000 if isinstance(NAMES.get(name), type) else 2_000_000
        scores = {
            one: hulhe.match(one, opponent, hands=long, seed=given.seed + 1).players[0]
            for one in dict.fromkeys(used)
        }
        first, last = scores[used[0]], scores[used[-1]]
        measure = hulhe.exploitability(used[-1], flops=16, seed=given.seed + 1)
        low, high = measure.interval_mbb
        print(
            f"| `{name}` | {first.mbb:,.0f} ± {first.interval_mbb[1] - first.mbb:.0f} "
            f"| {np.mean([scores[one].mbb for one in used]):,.0f} | {last.mbb:,.0f} "
            f"| {measure.mbb:.0f} ({low:.0f} to {high:.0f}) |",
            flush=True,
        )


if __name__ == "__main__":
    main()
