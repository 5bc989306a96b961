"""Solving a `BucketGame` exactly, as a sequence-form linear program."""

import threading
from concurrent.futures import Future
from typing import Any

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csr_array, hstack

from hulhe.lp.bucket_game import BucketGame
from hulhe.lp.sequence_form import Sequences, payoff_count, payoff_matrix
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.memory import require_memory

#: Past these sizes the solver would need days.
MOST_SEQUENCES = 1_000_000
MOST_PAYOFFS = 20_000_000
REMEDY = "Use a CFR method, such as dcfr, or fewer buckets."

_BYTES_A_PAYOFF = 300
#: An answer is refused if it can be exploited for more than this share of the largest stake.
_TOLERANCE = 1e-7


def require_size(size: int, most: int, what: str) -> None:
    """Refuse an LP that is too large."""
    if size > most:
        raise HulheError(f"The LP would have {size:,} {what}, and the limit is {most:,}. {REMEDY}")


def solve_by_lp(
    game: BucketGame, seconds: float, solver: str | None = None
) -> tuple[list[Array], float]:
    """Both seats' equilibrium policy, checked by best response, and seat 0's chips a hand."""
    payoffs = payoff_count(game)
    require_size(payoffs, MOST_PAYOFFS, "payoffs")
    require_memory(payoffs * _BYTES_A_PAYOFF, f"An LP with {payoffs:,} payoffs", REMEDY)
    first, second = Sequences(game, 0), Sequences(game, 1)
    pay, own, opponent = (
        payoff_matrix(game, first, second),
        first.constraints(),
        second.constraints(),
    )
    unit = float(np.abs(pay.data).mean()) if pay.data.any() else 1.0  # tolerances are absolute

    # The variables are seat 0's plan, and what each of seat 1's decisions is worth to seat 0.
    variables = np.arange(first.count + opponent.shape[0])
    lowest = np.where(variables < first.count, 0, -np.inf)
    result = _interruptible_linprog(
        c=-1.0 * (variables == first.count),
        A_ub=hstack([-pay.T / unit, opponent.T]),
        b_ub=np.zeros(second.count),
        A_eq=hstack([own, csr_array((own.shape[0], opponent.shape[0]))]),
        b_eq=1.0 * (np.arange(own.shape[0]) == 0),
        bounds=np.column_stack([lowest, np.full(len(variables), np.inf)]),
        method="highs-ipm",
        options={"time_limit": seconds},
    )
    size = f"{first.count:,} by {second.count:,} sequences"
    if result.status != 0:
        raise RunError(f"The LP of {size} was not solved: {result.message.rstrip('.')}. {REMEDY}")
    weights = game.blank()
    first.fill_weights(result.x, weights)
    second.fill_weights(-result.ineqlin.marginals, weights)
    policy = game.normalised(weights)
    gap, last = np.mean(game.best_responses(policy)), game.betting.rounds[-1]
    stake = max(game.betting.stakes(len(policy) - 1)) + max(last.paid("r" * last.cap))
    if gap > _TOLERANCE * stake:
        raise RunError(f"The answer to the LP of {size} loses {gap:.2g} chips a hand. {REMEDY}")
    return policy, float(-result.fun * unit)


def _interruptible_linprog(**problem: Any) -> Any:
    """HiGHS does not look for Ctrl-C, so it runs on a thread that can be left behind."""
    answer: Future[Any] = Future()

    def work() -> None:
        try:
            answer.set_result(linprog(**problem))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return answer.result()
