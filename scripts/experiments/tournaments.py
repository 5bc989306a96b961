"""Bozak's eight-seat tournaments: 20 games of 1,000 hands at each table, with bankroll plots.

.venv/bin/python scripts/experiments/tournaments.py bankrolls.png
"""

import argparse

import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import ttest_1samp

import hulhe

HERO, BLUFFER = "tight-passive", "tight-aggressive"
BLIND = ["loose-passive", "loose-aggressive", "random"]
#: The first seat is the one that is followed.
TABLES = {
    "Eight tight-passive": [HERO] * 8,
    **{f"Against seven {name}": [HERO] + [name] * 7 for name in BLIND},
    "Two of each style": [HERO, *BLIND] * 2,
    "Tight-aggressive at that table": [BLUFFER, *BLIND, HERO, *BLIND],
}
BIG_BET = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("picture")
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--hands", type=int, default=1000)
    given = parser.parse_args()
    figure, axes = plt.subplots(2, 3, figsize=(11, 6), sharex=True, layout="constrained")
    print("| Table | Big bets won | 95% interval | Standard deviation | Games won |")
    for (title, bots), plot in zip(TABLES.items(), axes.flat, strict=True):
        games = [
            hulhe.match(*bots, hands=given.hands, estimator="raw", repeats=1, seed=seed)
            for seed in range(given.games)
        ]
        bankrolls = np.array([game.players[0].bankroll for game in games]) / BIG_BET
        ends = bankrolls[:, -1]
        low, high = ttest_1samp(ends, 0).confidence_interval()
        print(
            f"| {title} | {ends.mean():.0f} | {low:.0f} to {high:.0f} | {ends.std(ddof=1):.0f} "
            f"| {(ends > 0).sum()} |"
        )
        plot.plot(games[0].marks, bankrolls.T, color="tab:blue", alpha=0.3, linewidth=0.8)
        plot.plot(games[0].marks, bankrolls.mean(axis=0), color="black")
        plot.axhline(0, color="grey", linewidth=0.5)
        plot.set_title(title, fontsize=10)
    figure.supxlabel("Hands")
    figure.supylabel("Big bets won by the first seat")
    figure.savefig(given.picture, dpi=80)


if __name__ == "__main__":
    main()
