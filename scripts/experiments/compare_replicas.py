"""What replicas cost: `quick` with the same iterations in all, measured on the same flops.

.venv/bin/python scripts/experiments/compare_replicas.py 1:1000 4:1000 4:100 16:100
"""

import argparse
import tempfile
from pathlib import Path

import hulhe
from hulhe.abstraction.recipe import load_recipe


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("settings", nargs="+", metavar="REPLICAS:MERGE_EVERY")
    for setting in parser.parse_args().settings:
        replicas, every = map(int, setting.split(":"))
        with tempfile.TemporaryDirectory() as folder:
            recipe, text = Path(folder, "quick.toml"), load_recipe("quick").text
            recipe.write_text(text.replace("[solver]", f"[solver]\nmerge_every = {every}"))
            strategy = hulhe.solve(recipe, replicas=replicas)
        measure, minutes = hulhe.exploitability(strategy), strategy.info()["cpu_seconds"] / 60
        low, high = measure.interval_mbb
        found = f"{measure.mbb:.0f} ({low:.0f} to {high:.0f})"
        print(f"| {replicas} | {every} | {minutes:.1f} min | {found} |", flush=True)


if __name__ == "__main__":
    main()
