"""Times each LP solver on the reference games, and prints how far its answer is from the value.

    .venv/bin/python scripts/benchmarks/lp_solvers.py [--seconds 20] [GAME ...]

Times are CPU seconds, with those of building the program and of starting the solver's process.
"""

import argparse
import json
from pathlib import Path

import hulhe
from hulhe.lp.solvers import LP_SOLVERS

REFERENCE = Path(__file__).parents[2] / "tests/reference"
GAMES = ("leduc.limit.2p", "blinds", "two-hole", "board-first", "leduc-13", "five-card")


def timed(game: Path, solver: str, seconds: float, value: float | None) -> str:
    try:
        info = hulhe.solve(game=game, lp_solver=solver, minutes=seconds / 60, threads=1).info()
    except hulhe.RunError as error:
        return "out of time" if "Time limit" in str(error) else "failed"
    off = "" if value is None else f", off {abs(info['lp_value_chips'] - value):.0e}"
    return f"{info['cpu_seconds']:.2f} s{off}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("games", nargs="*", default=GAMES, help="names in tests/reference/games")
    parser.add_argument("--seconds", type=float, default=20, help="the limit of each solve")
    options = parser.parse_args()
    known = json.loads((REFERENCE / "values.json").read_text())
    for solver in LP_SOLVERS:  # loads the code
        hulhe.solve(game="kuhn", lp_solver=solver)
    print(f"{'game':<24}{'sequences':>10}" + "".join(f"{solver:>22}" for solver in LP_SOLVERS))
    for name in options.games:
        game = REFERENCE / f"games/{name}.game"
        cells = [
            timed(game, solver, options.seconds, known[name]["value"]) for solver in LP_SOLVERS
        ]
        sequences = hulhe.sequence_form(game=game).payoff.shape[0]
        print(f"{name:<24}{sequences:>10,}" + "".join(f"{cell:>22}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
