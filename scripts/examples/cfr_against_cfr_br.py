"""Plots CFR against CFR-BR in the same buckets of Leduc hold'em, in cfr_against_cfr_br.png.

CFR finds an equilibrium of the abstract game, and its real exploitability stops falling or even
rises. CFR-BR finds the least exploitable strategy in those buckets (Johanson, Bard, Burch and
Bowling 2012). It needs matplotlib: `pip install matplotlib`.
"""

from matplotlib.figure import Figure

import hulhe

MERGED = {"buckets": {"Q": "low", "K": "high", "A": "high"}}
MARKS = [10, 20, 50, 100, 200, 500, 1000, 2000]
RUNS = {
    "CFR": {"method": "dcfr"},
    "CFR-BR, with an exact best response": {"method": "cfr-br", "trunk": 0},
    "CFR-BR, with an adversary who learns": {"method": "cfr-br"},
}

# Against a seat with no abstraction, the LP gives the other seat's least exploitable strategy.
halves = [hulhe.Recipe("leduc", [{seat: MERGED}, {}], method="lp") for seat in ("seat0", "seat1")]
least = hulhe.exploitability(hulhe.join_seats(*map(hulhe.solve, halves))).mbb

figure, final = Figure(), []
axes = figure.subplots()
for label, keys in RUNS.items():
    solver, curve = hulhe.Solver(hulhe.Recipe("leduc", [MERGED, {}], **keys)), []
    for mark in MARKS:
        solver.step(mark - solver.iterations)
        curve.append(hulhe.exploitability(solver.average()).mbb)
    axes.loglog(MARKS, curve, label=label)
    final.append(curve[-1])
    print(f"{label:<40}{curve[-1]:8.1f} mbb/g after {solver.iterations:,} iterations")
print(f"{'The least that the buckets allow':<40}{least:8.1f} mbb/g")

axes.axhline(least, color="grey", linestyle=":", label="The least that the buckets allow")
axes.set(xlabel="Iterations", ylabel="Exploitability, mbb/g", title="Leduc, with K and A merged")
axes.legend()
figure.savefig("cfr_against_cfr_br.png")

assert final[0] > 2 * final[1] > final[2] > least > final[2] - 1
