"""Plots how fast several regret rules converge on Leduc hold'em, in convergence.png.

It needs matplotlib: `pip install matplotlib`.
"""

from matplotlib.figure import Figure

import hulhe

RULES = ["cfr", "cfr+", "dcfr", "dcfr+", "pdcfr+", hulhe.DCFR(alpha=1.5, beta=0, gamma=4)]
MARKS = [10, 20, 50, 100, 200, 500, 1000, 2000]

figure, final = Figure(), {}
axes = figure.subplots()
for rule in RULES:
    # One solver gives the whole curve: measuring between steps does not disturb it.
    solver, curve = hulhe.Solver(game="leduc", method=rule), []
    for mark in MARKS:
        solver.step(mark - solver.iterations)
        curve.append(hulhe.exploitability(solver.average()).mbb)
    name = solver.average().info()["method"]
    axes.loglog(MARKS, curve, label=name)
    final[name] = curve[-1]
    print(f"{name:<16}{curve[-1]:8.3f} mbb/g after {solver.iterations:,} iterations")

axes.set(xlabel="Iterations", ylabel="Exploitability, mbb/g", title="Leduc hold'em")
axes.legend()
figure.savefig("convergence.png")

assert final["dcfr"] < final["cfr+"] < final["cfr"] / 10
