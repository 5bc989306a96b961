"""Writes CFR+ in NumPy, runs it on hulhe's traversal, and compares it with the built-in one."""

import numpy as np

import hulhe


class MyCFRPlus(hulhe.RegretRule):
    def update(self, regret, instant, t):
        # Both arrays are [information set, action]. Negative regrets are forgotten at once.
        return np.maximum(regret + instant, 0)

    def average_weight(self, t):
        return t


mine = hulhe.Solver(game="leduc", method=MyCFRPlus())
built_in = hulhe.Solver(game="leduc", method="cfr+")

# The first iterations agree. Later, rounding makes any two implementations drift apart.
mine.step(10)
built_in.step(10)
regrets = mine.regrets("Ks", history="r")
print("A king's regrets when it faces a bet:", regrets)
assert np.allclose(
    list(regrets.values()), list(built_in.regrets("Ks", history="r").values()), atol=1e-4
)

mine.step(990)
measure = hulhe.exploitability(mine.average())
print(f"After {mine.iterations:,} iterations: {measure.mbb:.3f} mbb/g")
assert measure.mbb < 0.5
