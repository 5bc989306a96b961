"""Solves Kuhn poker from its sequence form, with SciPy's LP solver."""

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csr_array, hstack

import hulhe

form = hulhe.sequence_form(game="kuhn")
A, (E, F), (e, f) = form.payoff, form.constraints, form.totals
plan_size, value_count = E.shape[1], F.shape[0]

# Maximise f'q over x and q, subject to F'q <= A'x, E x = e and x >= 0.
result = linprog(
    np.concatenate([np.zeros(plan_size), -f]),
    A_ub=hstack([-A.T, F.T]),
    b_ub=np.zeros(F.shape[1]),
    A_eq=hstack([E, csr_array((E.shape[0], value_count))]),
    b_eq=e,
    bounds=[(0, None)] * plan_size + [(None, None)] * value_count,
)
x, y = result.x[:plan_size], -result.ineqlin.marginals  # seat 1's plan is the duals

print(f"Seat 0 wins {x @ A @ y:.6f} chips a hand, by playing:")
for label, weight in zip(form.sequences[0], x, strict=True):
    print(f"  {label:<8}{abs(weight):.3f}")

assert abs(x @ A @ y + 1 / 18) < 1e-9  # the value that Kuhn found in 1950
assert hulhe.exploitability(form.strategy(x, y)).chips < 1e-6
