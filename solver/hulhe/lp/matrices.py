"""A game's sequence form, for scripts that bring their own solver."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from hulhe.abstraction.betting import translate
from hulhe.abstraction.buckets import Buckets, lossless_names
from hulhe.abstraction.fitter import build_seat_buckets
from hulhe.abstraction.seats import JointBuckets, SeatBuckets
from hulhe.game.catalog import GAMES, GameLike
from hulhe.game.rules import Game
from hulhe.lp.joint_probs import bucket_game
from hulhe.lp.program import require_payoffs_fit, require_sequence_form
from hulhe.lp.sequence_form import Sequences, payoff_matrix
from hulhe.parallel.workers import Workers
from hulhe.recipe.recipe import Recipe, RecipeLike, load_recipe
from hulhe.runtime.arguments import as_progress, wrong_type
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.memory import require_memory
from hulhe.runtime.progress import OnProgress, silent
from hulhe.strategy.file import Contents
from hulhe.strategy.table import Strategy


class SequenceForm:
    """The matrices of a game. Get one from `hulhe.sequence_form`.

    A realization plan gives each sequence of a seat's own actions the probability that the seat
    plays it. With plans `x` for seat 0 and `y` for seat 1, seat 0 wins `x @ payoff @ y`.

    Attributes:
        payoff: A sparse [seat 0's sequence, seat 1's sequence] matrix of chips a hand, with the
            probabilities of the cards included.
        constraints: By seat, a sparse [information set, sequence] matrix. A plan is valid if it
            is nowhere negative, and `constraints[seat] @ plan == totals[seat]`.
        totals: By seat, a one followed by zeros. Row 0 fixes the empty sequence.
        sequences: By seat, a label for each sequence, such as `Ah|Ks rc/cr`: the hand, the board,
            and the history that ends in the seat's action. A hand stands for all that differ
            from it only in their suits' names. A bucket is shown as `#3`.
        information_sets: By seat, such a label for each row of the constraints.
    """

    def __init__(self, recipe: Recipe, buckets: SeatBuckets) -> None:
        self._recipe, self._buckets = recipe, buckets
        self._game = bucket_game(buckets, recipe.betting)
        require_payoffs_fit(self._game)
        self._seats = first, second = Sequences(self._game, 0), Sequences(self._game, 1)
        names = [[_bucket_names(own, r) for r in range(recipe.game.rounds)] for own in buckets]
        self.payoff: csr_array = payoff_matrix(self._game, first, second)
        self.payoff.eliminate_zeros()
        self.constraints = first.constraints(), second.constraints()
        self.totals = tuple(np.eye(1, matrix.shape[0])[0] for matrix in self.constraints)
        self.sequences = first.labels(names[0]), second.labels(names[1])
        self.information_sets = first.decision_labels(names[0]), second.decision_labels(names[1])

    def __repr__(self) -> str:
        rows, columns = self.payoff.shape
        return (
            f"<SequenceForm of {self._recipe.name}: {rows:,} by {columns:,} sequences, "
            f"{self.payoff.nnz:,} payoffs>"
        )

    def to_numpy(self) -> Array:
        """The payoff matrix, made dense.

        Returns:
            [seat 0's sequence, seat 1's sequence] chips a hand.

        Raises:
            HulheError: If that would not fit in memory.
        """
        rows, columns = self.payoff.shape
        require_memory(8 * rows * columns, "A dense payoff matrix", "Use the sparse payoff.")
        return self.payoff.toarray()

    def to_records(self) -> list[dict[str, Any]]:
        """The payoffs that are not zero, for `pandas.DataFrame`.

        Returns:
            Records of both seats' labels, `sequence_0` and `sequence_1`, and the `chips`.
        """
        entries, (first, second) = self.payoff.tocoo(), self.sequences
        return [
            {"sequence_0": first[row], "sequence_1": second[column], "chips": float(chips)}
            for row, column, chips in zip(entries.row, entries.col, entries.data, strict=True)
        ]

    def strategy(self, x: ArrayLike, y: ArrayLike) -> Strategy:
        """The strategy that plays two realization plans.

        Args:
            x: Seat 0's plan, by sequence. Negative entries, such as rounding leaves, count as 0.
            y: Seat 1's plan.

        Returns:
            A strategy for the real game. Where a plan never goes, it replies best to the other.

        Raises:
            HulheError: If a plan has the wrong length, or holds anything but finite numbers.
        """
        weights = self._game.blank()
        for name, plan, seat in zip("xy", (x, y), self._seats, strict=True):
            seat.fill_weights(_as_plan(name, plan, seat.count), weights)
        policy, joint = self._game.normalised(weights), JointBuckets.of(self._buckets)
        self._game.reply_where_unreached(policy)
        solved, betting = [table.astype(np.float32) for table in policy], self._game.betting
        tables = translate(
            self._recipe.game.betting, betting, joint.tables(betting, solved, solved)
        )
        return Strategy(self._recipe.name, Contents(joint.buckets, tables, self._recipe.text))


def _as_plan(name: str, given: ArrayLike, count: int) -> Array:
    try:
        plan = np.asarray(given, float)
    except (TypeError, ValueError):
        plan = np.zeros(0)
    if plan.shape != (count,) or not np.isfinite(plan).all():
        raise wrong_type(name, given, f"{count:,} finite numbers, one for each sequence")
    return plan


def _bucket_names(buckets: Buckets, round_: int) -> list[str]:
    if buckets.rounds[round_] is not None:
        return [f"#{number}" for number in range(buckets.counts[round_])]
    return [name.rstrip("|") for name in lossless_names(buckets.game, round_, buckets.symmetric)]


def sequence_form(
    recipe: RecipeLike | GameLike | None = None,
    *,
    game: GameLike | None = None,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> SequenceForm:
    """The sparse matrices of a game, or of a recipe's abstraction, with readable labels.

    Args:
        recipe: A recipe with perfect recall: a `Recipe`, a name or a TOML file. A `Game`, a
            built-in game's name or a `.game` file is taken as `game`.
        game: A `Game`, a name or an ACPC file. Given alone, it is not abstracted.
        threads: How many threads build the buckets. By default, all cores.
        progress: Called with each `Progress`. True logs them.

    Returns:
        An object with `payoff`, `constraints`, `totals`, `sequences` and `information_sets`,
        whose `strategy(x, y)` turns two plans into a `Strategy`.

    Raises:
        HulheError: If an argument is wrong, recall is imperfect, or the matrices are too large.

    >>> form = sequence_form(game="kuhn")
    >>> form.payoff.shape, form.sequences[0][:4], form.information_sets[1][-1]
    ((13, 13), ['(empty)', 'Qs c', 'Ks c', 'As c'], 'As r')
    """
    if game is None and _names_a_game(recipe):
        recipe, game = None, recipe
    if recipe is None and game is None:
        raise HulheError('Give a game or a recipe, as in sequence_form(game="leduc").')
    given, progress = load_recipe(recipe, game), as_progress(progress)  # type: ignore[arg-type]
    require_sequence_form(given)
    with Workers(threads) as workers:
        return SequenceForm(given, build_seat_buckets(given.seats, workers, progress))


def _names_a_game(given: object) -> bool:
    name = str(given).strip().lower()
    return isinstance(given, Game) or name in GAMES or name.endswith(".game")
