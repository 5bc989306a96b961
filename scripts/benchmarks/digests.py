"""Prints a digest of a short solve by each method, of a spot, a counter and a best response.

    .venv/bin/python scripts/benchmarks/digests.py

Run it before and after a change that should alter no result. It uses only the public interface,
so it runs against any release. The last bits of a float depend on the CPU and on the number of
lanes, so compare only runs on one machine.
"""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import hulhe

FULL_WIDTH_METHODS = ("cfr", "cfr+", "linear", "dcfr", "pcfr+")
SMALL_HOLDEM = '''
game = """
GAMEDEF
limit
numPlayers = 2
numRounds = 4
blind = 2 1
raiseSize = 2 2 4 4
firstPlayer = 2 1 1 1
maxRaises = 2 1 1 2
numSuits = 4
numRanks = 4
numHoleCards = 2
numBoardCards = 0 3 1 1
END GAMEDEF
"""
[solver]
blend = 0.5
[[round]]
[[round]]
cards = "distribution"
buckets = [4, 3]
adversary = { cards = "distribution", buckets = [4, 3] }
[[round]]
cards = "distribution"
buckets = 10
adversary = { cards = "distribution", buckets = 10 }
[[round]]
cards = "ochs"
buckets = [3, 3]
'''


def digest(result: object) -> str:
    """A name for some plain values, which changes with their last bit."""
    return hashlib.sha256(json.dumps(result, sort_keys=True).encode()).hexdigest()[:32]


def digests(recipe: Path) -> Iterator[tuple[str, str]]:
    """Each job's name and digest."""
    for method in (*FULL_WIDTH_METHODS, "mccfr"):
        yield f"leduc {method}", hulhe.solve(game="leduc", method=method, iterations=50).digest
    for method in ("dcfr", "pcfr+", "pcs", "cfr-br"):
        strategy = hulhe.solve(recipe, method=method, iterations=5 if method != "cfr-br" else 50)
        yield f"small hold'em {method}", strategy.digest
    measure = hulhe.exploitability(strategy, exact=True)
    yield "best response", digest([measure.best_response_chips, measure.details["by_round"]])
    yield "value", digest(hulhe.value(strategy, "uniform", exact=True).chips_by_seat)
    for method in ("rnr", "dbr"):
        counter = hulhe.counter("always-raise", game="leduc", method=method, iterations=50)
        yield f"leduc counter {method}", counter.strategy.digest
    spot = hulhe.resolve(
        board="2c7d9hJs",
        ranges=["TT+,AKs", "99,QTs,A8s"],
        pot=80,
        locks=[("r", "99", {"call": 0.5, "raise": 0.5})],
        iterations=30,
    )
    yield "spot", digest([spot.value_chips, spot.exploitability_chips, spot.decision()["hands"]])
    resolver = hulhe.Resolver(hulhe.load("uniform", "leduc"), iterations=30)
    yield "resolver", digest(resolver.ask("Ah", "Ks", "rc/c"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        recipe = Path(folder, "small-holdem.toml")
        recipe.write_text(SMALL_HOLDEM)
        for name, result in digests(recipe):
            print(f"{name:<24}{result}", flush=True)


if __name__ == "__main__":
    main()
