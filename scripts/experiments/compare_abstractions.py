"""Compares card abstractions of equal size by their exploitability in the real game.

    cd scripts/experiments
    ../../.venv/bin/python compare_abstractions.py results --game short-holdem.game

It writes a recipe, a result and, at the end, a plot into the folder. Run it again to go on after
a stop. It uses only hulhe's public functions, so it is a place to start your own experiments.
"""

import argparse
import json
from pathlib import Path

import matplotlib.pyplot as plt

import hulhe

#: The kind of buckets on the flop, the turn and the river.
KINDS = {
    "E[HS] percentiles": ("ehs", "ehs", "ehs"),
    "E[HS²] percentiles": ("ehs2", "ehs2", "ehs"),
    "Nested percentiles": ("nested", "nested", "ehs"),
    "OCHS": ("ochs", "ochs", "ochs"),
    "Histograms, then OCHS": ("histogram", "histogram", "ochs"),
    "Potential-aware, then OCHS": ("potential", "potential", "ochs"),
    "Potential-aware EMD, then OCHS": ("potential-emd", "potential-emd", "ochs"),
    "Distributions, then OCHS": ("distribution", "distribution", "ochs"),
}


def recipe_text(kinds: tuple[str, ...], side: int) -> str:
    """Every round after the first gets `side` by `side` buckets."""
    text = '[solver]\nmethod = "cfr-br"\nboards = [1, 1, 1, 4]\n\n[[round]]\ncards = "lossless"\n'
    for kind in kinds:
        buckets = [side, side] if kind == "nested" else side * side
        text += f'\n[[round]]\ncards = "{kind}"\nbuckets = {buckets}\n'
    return text


def score(kinds: tuple[str, ...], options: argparse.Namespace) -> dict:
    """Solve and measure one abstraction, unless that has been done."""
    settings = [Path(options.game).stem, *kinds, options.side, options.iterations, options.flops]
    name = "-".join(map(str, settings))
    recipe, result = options.folder / f"{name}.toml", options.folder / f"{name}.json"
    if not result.exists():
        recipe.write_text(recipe_text(kinds, options.side))
        strategy = hulhe.solve(recipe, game=options.game, iterations=options.iterations)
        # The same seed picks the same flops for every strategy.
        measure = hulhe.exploitability(strategy, flops=options.flops, seed=0)
        result.write_text(json.dumps(measure.to_dict()))
    return json.loads(result.read_text())


def plot(results: dict[str, dict], title: str, path: Path) -> None:
    """One bar for each abstraction, with its 95% interval."""
    names = sorted(results, key=lambda name: -results[name]["exploitability_mbb"])
    figure, axes = plt.subplots(figsize=(7, 3.2), layout="constrained")
    axes.barh(names, [results[name]["exploitability_mbb"] for name in names], color="#7d93a8")
    axes.hlines(names, *zip(*(results[key]["interval_mbb"] for key in names), strict=True), "black")
    axes.set(xlabel="Exploitability in the real game (mbb/g)", title=title)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--game", default="holdem", help="any game with four rounds")
    parser.add_argument("--side", type=int, default=6, help="buckets a round are its square")
    parser.add_argument("--iterations", type=int, default=10_000)
    parser.add_argument("--flops", type=int, default=32)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    results = {}
    for name, kinds in KINDS.items():
        results[name] = result = score(kinds, options)
        low, high = result["interval_mbb"]
        kind = "exact" if result["exact"] else f"95% interval {low:.1f} to {high:.1f}"
        print(f"{name:<32}{result['exploitability_mbb']:>7.1f} mbb/g ({kind})", flush=True)
    title = f"{Path(options.game).stem}, {options.side**2} buckets a round"
    plot(results, title, options.folder / "abstractions.png")


if __name__ == "__main__":
    main()
