"""The table of LP solvers. To add one, write its function and give it a row in `LP_SOLVERS`.

This module imports little, because a new process loads it for each large program.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack

from hulhe.runtime.arrays import Array


class LinearProgram(NamedTuple):
    """Maximise `objective @ x`, with `upper @ x <= 0`, `equal @ x == totals` and `x >= lowest`."""

    objective: Array
    upper: Any
    equal: Any
    totals: Array
    lowest: Array


class Optimum(NamedTuple):
    """A solved program."""

    x: Array
    duals: Array  #: of the rows of `upper`, each zero or more


class LpSolver(NamedTuple):
    """A solver, and how far it is trusted."""

    #: Gives the optimum, or in words why there is none.
    solve: Callable[[LinearProgram], Optimum | str]
    #: An answer is refused if it can be exploited for more than this share of the largest stake.
    tolerance: float
    #: A program with fewer entries than this is solved in the caller's process, sooner than
    #: another could start.
    in_process_below: int = 0


def _highs(program: LinearProgram) -> Optimum | str:
    """HiGHS's interior-point method with crossover, through SciPy."""
    from scipy.optimize import linprog

    solve: Any = linprog  # its stubs take neither sparse matrices nor an array of bounds
    result = solve(
        -program.objective,
        A_ub=program.upper,
        b_ub=np.zeros(program.upper.shape[0]),
        A_eq=program.equal,
        b_eq=program.totals,
        bounds=np.column_stack([program.lowest, np.full(len(program.lowest), np.inf)]),
        method="highs-ipm",
    )
    if result.status != 0:
        return str(result.message)
    return Optimum(result.x, -result.ineqlin.marginals)


def _or_tools(name: str, parameters: str, program: LinearProgram) -> Optimum | str:
    from ortools.linear_solver.python import model_builder_helper

    helpers: Any = model_builder_helper  # its stubs do not describe NumPy's arrays rightly
    rows, model = program.upper.shape[0], helpers.ModelBuilderHelper()
    model.fill_model_from_sparse_data(
        program.lowest,
        np.full(len(program.lowest), np.inf),
        program.objective,
        np.concatenate([np.full(rows, -np.inf), program.totals]),
        np.concatenate([np.zeros(rows), program.totals]),
        csr_matrix(vstack([program.upper, program.equal])),
    )
    model.set_maximize(True)
    solver = helpers.ModelSolverHelper(name)
    solver.set_solver_specific_parameters(parameters)
    solver.solve(model)
    if solver.status() != helpers.SolveStatus.OPTIMAL:
        return f"{solver.status().name} {solver.status_string()}".strip()
    return Optimum(solver.variable_values(), solver.dual_values()[:rows])


_PDLP_PARAMETERS = """termination_criteria {
    simple_optimality_criteria { eps_optimal_absolute: 1e-6 eps_optimal_relative: 1e-6 }
}"""

#: OR-Tools is never loaded in the caller's process. Its HiGHS library has the name of highspy's,
#: so whichever of the two is imported second fails.
LP_SOLVERS = {
    "glop": LpSolver(partial(_or_tools, "glop", ""), 1e-7),
    # A first-order method, whose answers are less exact.
    "pdlp": LpSolver(partial(_or_tools, "pdlp", _PDLP_PARAMETERS), 1e-5),
    "highs": LpSolver(_highs, 1e-7, 10_000),
}
DEFAULT_LP_SOLVER = "highs"
