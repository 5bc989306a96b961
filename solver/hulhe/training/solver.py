"""A solver that a script steps, and can look into between steps."""

from dataclasses import replace

from hulhe.abstraction.recipe import RecipeLike
from hulhe.cards.deck import one_board
from hulhe.cfr.base import current_probabilities
from hulhe.cfr.rules import RegretRule
from hulhe.game.betting import ACTION_NAMES, ACTIONS
from hulhe.game.catalog import GameLike
from hulhe.parallel.workers import Workers
from hulhe.runtime.arguments import as_progress
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.progress import OnProgress, silent
from hulhe.strategy.loading import StrategyLike
from hulhe.strategy.query import read_hand, read_spot
from hulhe.strategy.ranges import history_of
from hulhe.strategy.table import Strategy
from hulhe.training import plan
from hulhe.training.api import plan_job
from hulhe.training.checkpoint import RunState
from hulhe.training.loop import Training
from hulhe.training.methods import method_of
from hulhe.training.problem import Problem, Run
from hulhe.training.setups import average_play, load_engine


class Solver:
    """An iterative solve, run a few iterations at a time.

    However the iterations are cut into steps, the result is that of `solve` for their total. A
    recipe's stopping rule is not used.

    Args:
        recipe: A `Recipe`, a shipped recipe's name or a TOML file. With no game either, `quick`.
        game: A `Game`, a name or an ACPC file. It replaces the recipe's game.
        method: A name from `hulhe list`, or a `RegretRule`. By default, one that suits the game.
        seed: Picks the sampled cards.
        start: A strategy of the same game to start from, in any buckets.
        threads: How many threads to use. By default, all cores.
        progress: Called with each `Progress`. True logs them.

    Raises:
        HulheError: If an argument is wrong, the method has no iterations, or the tables would not
            fit in memory.

    >>> solver = Solver(game="kuhn", method="cfr+")
    >>> solver.step(100)
    >>> solver
    <Solver of kuhn by cfr+, after 100 iterations>
    >>> solver.average().ask("As", history="r")["call"] > 0.999
    True
    """

    def __init__(
        self,
        recipe: RecipeLike | None = None,
        *,
        game: GameLike | None = None,
        method: str | RegretRule | None = None,
        seed: int | None = None,
        start: StrategyLike | None = None,
        threads: int | None = None,
        progress: OnProgress = silent,
    ) -> None:
        job = plan_job(recipe, game, start, method=method, seed=seed)
        if plan.is_direct(job.recipe):
            raise HulheError("The LP and PsOpti's models have no iterations to step. Use solve.")
        if job.recipe.sampling.replicas > 1:
            raise HulheError(
                "Replicas merge at fixed iterations, so they cannot be stepped. Use solve, or "
                "take replicas out of the recipe."
            )
        plan.require_fit(job.recipe)
        # The pool's threads end when this solver is collected.
        self._run = Run(Workers(threads), as_progress(progress))
        self._problem = Problem(job.recipe, job.setup.buckets(job.recipe, self._run))
        self._method, self._run_state = method_of(job.recipe), RunState({})
        load_engine(self._problem, self._run)
        self._solver = job.setup.solver(self._problem, self._run)
        self._training = Training(self._problem, self._solver, self._run_state, None, self._run)
        self._is_sound = True

    def __repr__(self) -> str:
        name, method = self._problem.recipe.name, self._method.name
        return f"<Solver of {name} by {method}, after {self.iterations:,} iterations>"

    @property
    def iterations(self) -> int:
        """How many iterations have been run."""
        return self._run_state.iterations

    def step(self, iterations: int = 1) -> None:
        """Run more iterations. After Ctrl-C the solver is whole, and can go on.

        Args:
            iterations: How many. One iteration updates each seat once.

        Raises:
            HulheError: If that is not a whole number, or a rule of your own gives a wrong answer.
        """
        count = whole_number("iterations", iterations, 0)
        if not self._is_sound:
            raise HulheError("An earlier step failed part of the way through. Make a new Solver.")
        try:
            self._training.step(count)
        except Exception:
            self._is_sound = False
            raise

    def average(self) -> Strategy:
        """The average strategy so far, which is the one that converges.

        Returns:
            A copy, rounded as the recipe says. Later steps do not change it.
        """
        solved = average_play(self._problem, self._solver)
        return self._problem.strategy(solved, self._method.name, replace(self._run_state, curve=[]))

    def current(self) -> Strategy:
        """The strategy that the next iteration will play, by regret matching.

        Returns:
            A copy. Later steps do not change it.
        """
        solved = current_probabilities(
            self._problem.blocks, self._solver.state(), self._run.workers
        )
        return self._problem.strategy(solved, self._method.name, replace(self._run_state, curve=[]))

    def regrets(self, hand: str, board: str = "", history: str = "") -> dict[str, float]:
        """The cumulative counterfactual regrets of the player who is to act.

        They are those of the hand's whole bucket: with no abstraction, the sum over the hands and
        boards that differ only in their suits' names. They are as the method has weighted and
        discounted them, and include the probability of the deal.

        Args:
            hand: The player's cards, such as `AhKh`.
            board: The board in dealing order, such as `2c7dJs`.
            history: The betting so far, such as `rc/c`.

        Returns:
            Chips, for each of `fold`, `call` and `raise` that is legal.

        Raises:
            HulheError: If the cards or the history are wrong, or the recipe leaves that line out.
        """
        game, blocks = self._problem.recipe.game, self._problem.blocks
        cards, place = read_spot(game, board, history)
        held, whole = read_hand(game, hand, cards), history_of(game.betting, place)
        try:
            place = blocks.betting.locate(whole)
        except HulheError:
            raise HulheError(
                f"The recipe leaves out the betting {whole!r}, so it has no regrets."
            ) from None
        rules, treeplex = (
            blocks.betting.rounds[place.round],
            blocks.treeplex(place.round, place.seat),
        )
        decision = rules.decisions[place.decision]
        bucket = self._problem.buckets.of(place.round, one_board(cards))[0, held]
        block, lane = (axis[place.entry] for axis in blocks.positions(place.round))
        rows = self._solver.state()["regret"][place.round, place.seat][block, bucket, :, lane]
        unit = self._method.units(game).regret
        return {
            name: float(rows[treeplex.sequences.index(decision + action)]) / unit
            for action, name in zip(ACTIONS, ACTION_NAMES, strict=True)
            if action in rules.actions(decision)
        }
