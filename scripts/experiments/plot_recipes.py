"""Plots strategies' recorded exploitability against their CPU time, beside published results.

.venv/bin/python scripts/experiments/plot_recipes.py recipes.png quick.h5 standard.h5 blueprint
"""

import argparse

import matplotlib.pyplot as plt

import hulhe

#: Core-days and mbb/g with 9,000 buckets a round, from Johanson et al. (2013).
TRAINED = {"CFR, 2013": (192, 282.4), "CFR-BR, 2013": (384, 64.8)}
#: From Johanson et al. (2011), which gives no training times.
PROGRAMS = {"Polaris, 2008": 235, "Least exploitable program of the 2010 competition": 135}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output")
    parser.add_argument("strategies", nargs="+")
    options = parser.parse_args()

    figure, axes = plt.subplots(figsize=(7, 3.6), layout="constrained")
    points = {name: (24 * days, mbb) for name, (days, mbb) in TRAINED.items()}
    axes.scatter(*zip(*points.values(), strict=True), color="#7d93a8", label="Published")
    for i, name in enumerate(options.strategies):
        info = hulhe.load(name).info()
        if not (measured := info["exploitability"]):
            parser.error(f"{name} holds no measure of its exploitability")
        points[info["name"]] = at = (info["cpu_seconds"] / 3600, measured["exploitability_mbb"])
        axes.scatter(*at, color="#c2410c", label=None if i else "hulhe, with 95% intervals")
        axes.vlines(at[0], *measured["interval_mbb"], color="#c2410c")
    for name, at in points.items():
        axes.annotate(name, at, xytext=(0, 8), textcoords="offset points", ha="center")
    for name, mbb in PROGRAMS.items():
        axes.axhline(mbb, color="#7d93a8", linestyle=":")
        axes.text(0.99, mbb + 4, name, ha="right", transform=axes.get_yaxis_transform())
    axes.set(xscale="log", xlim=(0.03, 1e5), ylim=(0, 320))
    axes.set(xlabel="CPU-hours of solving", ylabel="Exploitability (mbb/g)")
    axes.legend(loc="lower left", frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(options.output, dpi=110)


if __name__ == "__main__":
    main()
