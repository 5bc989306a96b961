"""Solving a `BucketGame` exactly, as a linear program (Koller, Megiddo and von Stengel 1994).

Seat 0's realization plan x satisfies E x = e, and seat 1's y satisfies F y = f, where e and f are
1 followed by zeros. Seat 0 wins x'A y. The program is

    maximise f'q over x and q, subject to F'q <= A'x, E x = e and x >= 0.

Its optimum is the game's value, and the duals of its inequalities are y.
"""

import time
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from hulhe.abstraction.fitter import planned_counts
from hulhe.cfr.full_width import board_count
from hulhe.lp.bucket_game import BucketGame
from hulhe.lp.process import solve_within
from hulhe.lp.sequence_form import Sequences, payoff_count, payoff_matrix
from hulhe.lp.solvers import DEFAULT_LP_SOLVER, LP_SOLVERS, LinearProgram
from hulhe.recipe.recipe import Recipe
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, RunError, one_of
from hulhe.runtime.memory import require_memory

#: Past these sizes the solver would need days.
MOST_SEQUENCES = 1_000_000
MOST_PAYOFFS = 20_000_000
REMEDY = "Use a CFR method, such as dcfr, or fewer buckets."

_BYTES_A_PAYOFF = 400
_MOST_HANDS_ON_BOARDS = 30_000_000


class LpSolution(NamedTuple):
    """An equilibrium."""

    policy: list[Array]  #: both seats'
    value_chips: float  #: seat 0's, a hand
    cpu_seconds: float  #: spent in another process


def solver_name(given: str | None) -> str:
    """The LP solver that was asked for, or the default."""
    return one_of("LP solver", DEFAULT_LP_SOLVER if given is None else given, tuple(LP_SOLVERS))


def require_size(size: int, most: int, what: str) -> None:
    """Refuse an LP that is too large."""
    if size > most:
        raise HulheError(f"The LP would have {size:,} {what}, and the limit is {most:,}. {REMEDY}")


def require_payoffs_fit(game: BucketGame) -> None:
    """Refuse a payoff matrix that is too large, before it is built."""
    payoffs = payoff_count(game)
    require_size(payoffs, MOST_PAYOFFS, "payoffs")
    require_memory(payoffs * _BYTES_A_PAYOFF, f"An LP with {payoffs:,} payoffs", REMEDY)


def solve_by_lp(game: BucketGame, seconds: float, solver: str | None = None) -> LpSolution:
    """An equilibrium, checked by best response. Building the program counts towards `seconds`."""
    deadline, solver = time.monotonic() + seconds, solver_name(solver)
    require_payoffs_fit(game)
    first, second = Sequences(game, 0), Sequences(game, 1)
    program = build_program(game, first, second)
    optimum, cpu_seconds = solve_within(solver, program, deadline - time.monotonic())
    named = f"LP of {first.count:,} by {second.count:,} sequences"
    if isinstance(optimum, str):
        raise RunError(
            f"The {named} was not solved by {solver}: {optimum.rstrip('.')}. "
            "Try more minutes, another LP solver, fewer buckets, or a CFR method such as dcfr."
        )
    weights = game.blank()
    first.fill_weights(optimum.x, weights)
    second.fill_weights(optimum.duals, weights)
    policy = game.normalised(weights)
    # The value lies between what the two best responses allow, whatever the solver claims.
    most, opponents_most = game.best_responses(policy)
    gap, last = (most + opponents_most) / 2, game.betting.rounds[-1]
    stake = max(game.betting.stakes(len(policy) - 1)) + max(last.paid("r" * last.cap))
    if not gap <= LP_SOLVERS[solver].tolerance * stake:
        raise RunError(
            f"The answer of {solver} to the {named} loses {gap:.2g} chips a hand. "
            "Try another LP solver, or a CFR method such as dcfr."
        )
    return LpSolution(policy, (most - opponents_most) / 2, cpu_seconds)


def build_program(game: BucketGame, first: Sequences, second: Sequences) -> LinearProgram:
    """The variables are x and then q. Payoffs are scaled to about 1, as tolerances are absolute."""
    payoff = payoff_matrix(game, first, second)
    own, opponent = first.constraints(), second.constraints()
    unit = float(np.abs(payoff.data).mean()) if payoff.data.any() else 1.0
    objective, totals = np.zeros(first.count + opponent.shape[0]), np.zeros(own.shape[0])
    objective[first.count] = totals[0] = 1
    return LinearProgram(
        objective,
        upper=hstack([-payoff.T / unit, opponent.T], format="csr"),
        equal=hstack([own, csr_array((own.shape[0], opponent.shape[0]))], format="csr"),
        totals=totals,
        lowest=np.where(np.arange(len(objective)) < first.count, 0, -np.inf),
    )


def require_sequence_form(recipe: Recipe) -> None:
    """It needs perfect recall, and must be within the limits."""
    game, betting, hands = recipe.game, recipe.betting, len(recipe.game.deck().hands)
    actions = [np.count_nonzero(rules.legal) for rules in betting.rounds]
    for seat in recipe.seats:
        counts = planned_counts(seat)
        for r, plan in enumerate(seat.cards[1:], 1):
            if plan.cards != "lossless" and plan.recall != "perfect" and counts[r - 1] > 1:
                raise HulheError(
                    f"The LP needs perfect recall, but round {r + 1} of {recipe.name} has "
                    'imperfect recall. Set recall = "perfect" there, or use a CFR method.'
                )
        rows = [count * betting.entry_count(r) for r, count in enumerate(counts)]
        require_size(int(np.dot(rows, actions)) // 2, MOST_SEQUENCES, "sequences a seat")
    if all(seat.cards[-1].cards == "lossless" for seat in recipe.seats):
        require_size(rows[-1] * hands // 2, MOST_PAYOFFS, "or more payoffs")
    require_size(board_count(game) * hands, _MOST_HANDS_ON_BOARDS, "hands on boards to add up")
