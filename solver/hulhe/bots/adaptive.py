"""A bot that starts from the blueprint, and exploits its opponent as far as a budget allows."""

from collections.abc import Callable
from functools import cache

from hulhe.cfr import full_width
from hulhe.cfr.restricted import FullWidthRestricted, Restricted, Restriction, SampledRestricted
from hulhe.cfr.rules import DCFR
from hulhe.cfr.tuning import Tuning
from hulhe.engine.game_tree.blocks import blocks_of
from hulhe.game.bot import Reply, View
from hulhe.opponents.inference import infer
from hulhe.opponents.observed_hands import ObservedHand
from hulhe.parallel.workers import Workers, thread_count
from hulhe.response.exploitability import exploitability
from hulhe.response.head_to_head import value
from hulhe.runtime.arguments import wrong_type
from hulhe.runtime.errors import HulheError, positive_number, whole_number
from hulhe.strategy.file import Contents
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.mix import mix, pool
from hulhe.strategy.rounding import drop_rare_actions
from hulhe.strategy.table import Strategy
from hulhe.training import plan

_EXTRA_BUDGET_MBB = 100.0
#: It thinks again after this many hands, and then whenever they have grown by this factor.
_FIRST_REVIEW, _GROWTH = 250, 4
_TRUST = 0.3
_ITERATIONS_A_REVIEW = 1000
_RARE = 0.02
_FIRST_SHARE, _MOST_GROWTH_OF_SHARE = 0.4, 1.5
#: An estimate from a few flops aims at this share of the slack in the budget.
_CAUTION = 0.92
_FLOPS_TO_MEASURE, _BOARDS_TO_VALUE = 8, 300


@cache
def _blueprint() -> Strategy:
    return load("blueprint")


class Adaptive:
    """A bot that models its opponent as it plays, and exploits them within a budget.

    Its public parts are `budget`, and `strategy`, which is how it plays now.

    Args:
        start: The strategy to begin with, and to fall back on. By default, the blueprint.
        budget: The most exploitability to allow, in mbb/g. By default, that of `start` plus 100.
        seed: Picks the sampled cards when it thinks.
        threads: How many threads to think with. By default, its match's, or else all cores.
        on_change: Called with each strategy that it moves to.

    Raises:
        HulheError: If an argument is wrong, or `start` is already beyond the budget.
    """

    name = "adaptive"

    def __init__(
        self,
        start: StrategyLike | None = None,
        *,
        budget: float | None = None,
        seed: int = 0,
        threads: int | None = None,
        on_change: Callable[[Strategy], object] | None = None,
    ) -> None:
        if on_change is not None and not callable(on_change):
            raise wrong_type("on_change", on_change, "a function that takes a Strategy")
        self._start = self.strategy = _blueprint() if start is None else load(start)
        self.game, self._on_change = self._start.game, on_change
        self._seed = whole_number("seed", seed, 0)
        self._threads = None if threads is None else thread_count(threads)
        measured = self._start.measured or exploitability(self._start, threads=threads).to_dict()
        self._floor: float = measured["exploitability_mbb"]
        self.budget = self._floor + _EXTRA_BUDGET_MBB
        if budget is not None:
            self.budget = positive_number("budget", budget)
        if self.budget <= self._floor:
            raise HulheError(
                f"A budget of {self.budget:g} mbb/g leaves no room: {self._start.name} is "
                f"exploitable for {self._floor:.4g}. Give a larger one."
            )
        self._seen: list[ObservedHand] = []
        self._review_at, self._share, self._iterations = _FIRST_REVIEW, _FIRST_SHARE, 0
        self._solver: Restricted | None = None

    def act(self, view: View) -> Reply:
        """The probabilities of its present strategy."""
        if not self._seen:
            self._start.prepare(self._threads)
        return self.strategy.ask(view.hand, view.board, view.history)

    def observe(self, view: View) -> None:
        """Note a finished hand, and now and then think again."""
        opponent = 1 - view.seat
        shown = view.shown[opponent] if view.shown else ""
        self._seen.append(ObservedHand(opponent, view.history, shown, view.board, view.hand))
        if len(self._seen) == self._review_at:
            self._review_at *= _GROWTH
            self._review()

    def _review(self) -> None:
        self._start.prepare(self._threads)
        model = infer("opponent", self._seen, pool(self._start), self._seed).strategy
        response = self._respond(model)
        gains, usual = (self._winnings(played, model) for played in (response, self._start))
        self.strategy = self._within_budget(response) if gains > usual else self._start
        if self._on_change:
            self._on_change(self.strategy)

    def _respond(self, model: Strategy) -> Strategy:
        """A restricted Nash response in the model's few buckets, where it is learnt quickly."""
        if self._solver is None:
            blocks = blocks_of(self.game.betting)
            if full_width.is_small(self.game, blocks):
                self._solver = FullWidthRestricted(model.buckets, blocks, DCFR())
            else:
                self._solver = SampledRestricted(model.buckets, blocks, Tuning(), self._seed)
        with Workers(self._threads) as workers:
            self._solver.hold_to(Restriction(model, _TRUST), workers)
            self._solver.advance(self._iterations, _ITERATIONS_A_REVIEW)
            tables = self._solver.probabilities()
        self._iterations += _ITERATIONS_A_REVIEW
        for table in tables:
            drop_rare_actions(table, _RARE)
        return Strategy("response", Contents(model.buckets, tables))

    def _winnings(self, strategy: Strategy, model: Strategy) -> float:
        boards = _BOARDS_TO_VALUE if plan.has_many_boards(self.game) else None
        return value(strategy, model, boards=boards, threads=self._threads).mbb

    def _within_budget(self, response: Strategy) -> Strategy:
        """Exploitability is convex in a mix's share, so one measure bounds all smaller shares."""
        mixed = mix(self._start, response, self._share)
        flops = _FLOPS_TO_MEASURE if plan.has_many_boards(self.game) else None
        measure = exploitability(mixed, flops=flops, seed=self._seed, threads=self._threads)
        slack = (self.budget - self._floor) / max(measure.interval_mbb[1] - self._floor, 1e-9)
        slack *= 1 if measure.exact else _CAUTION
        if slack < 1:
            mixed = mix(self._start, response, self._share * slack)
        self._share = min(1.0, self._share * min(slack, _MOST_GROWTH_OF_SHARE))
        mixed.name = self.name
        return mixed
