"""Full-width CFR and its variants: every iteration walks every board, once for each seat."""

import threading

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.cards.symmetry import count_orbits
from hulhe.cfr.base import average_probabilities, new_tables, run_by_blocks, table_bytes
from hulhe.cfr.self_play import alternating_passes
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.deals import Deals, every_deal
from hulhe.engine.game_tree.layout import layout_bytes
from hulhe.engine.game_tree.walker import Tables, TableSet, Walker
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array

METHODS = ("cfr", "cfr+", "linear", "dcfr", "pcfr+")

#: The size of pass below which threads would cost more than they save.
_SMALL_PASS = 20_000
_JOBS = 64


def schedule(method: str, t: Array) -> tuple[Array, Array, Array]:
    """At iterations `t`: what is kept of positive and negative regrets, and the average's weight.

    CFR+ is from Tammelin (2014), linear CFR and DCFR(1.5, 0, 2) from Brown and Sandholm (2019),
    and predictive CFR+ from Farina, Kroer and Sandholm (2021).
    """
    one = np.ones_like(t)
    return {
        "cfr": (one, one, one),
        "cfr+": (one, 0 * one, t),
        "linear": (t / (t + 1), t / (t + 1), t),
        "dcfr": (t**1.5 / (t**1.5 + 1), one / 2, t**2),
        "pcfr+": (one, 0 * one, t**2),
    }[method]


def discounts_at(method: str, t: int) -> tuple[float, float, float]:
    """The `schedule` of one iteration."""
    keep_positive, keep_negative, weight = map(float, schedule(method, np.array(float(t))))
    return keep_positive, keep_negative, weight


def add_discounted(regret: Array, instant_regrets: Array, method: str, t: int) -> None:
    """Add one iteration's instantaneous regrets to the sums, and then discount those."""
    keep_positive, keep_negative, _ = map(np.float32, discounts_at(method, t))
    regret += instant_regrets
    regret *= np.where(regret > 0, keep_positive, keep_negative) * (np.abs(regret) > 1e-18)


def board_count(game: Game) -> int:
    """Canonical boards, over all rounds."""
    return sum(count_orbits(game.deck(), game.deals(r)) for r in range(game.rounds))


def pass_size(game: Game, blocks: Blocks) -> int:
    """Hands by blocks, over all the last round's boards."""
    boards = count_orbits(game.deck(), game.board_cards)
    return boards * len(game.deck().hands) * blocks.counts[-1]


def is_small(game: Game, blocks: Blocks) -> bool:
    """Whether an iteration takes no more than a few milliseconds."""
    return pass_size(game, blocks) < _SMALL_PASS


def full_width_bytes(
    game: Game, blocks: Blocks, counts: list[int], method: str, lossless: bool
) -> int:
    """The memory for the tables and the boards."""
    regret_tables = 3 if method == "pcfr+" else 1 if lossless else 2
    tables = regret_tables * table_bytes(blocks, counts, True) + table_bytes(blocks, counts, False)
    return tables + board_count(game) * layout_bytes(game.deck())


class FullWidth:
    """Where no row is shared between boards, regrets change in place as the walk passes.

    Otherwise a pass adds to a table of instantaneous regrets, which is applied at its end.
    """

    def __init__(self, buckets: Buckets, blocks: Blocks, method: str, workers: Workers) -> None:
        game, self._method, self._workers, self._blocks = buckets.game, method, workers, blocks
        self._deck, self._lossless = game.deck(), buckets.is_lossless
        self._in_place = self._lossless and method != "pcfr+"
        self._regret = new_tables(blocks, buckets.counts, by_sequence=True)
        self._average = new_tables(blocks, buckets.counts, by_sequence=False)
        self._policy = (
            new_tables(blocks, buckets.counts, True) if method == "pcfr+" else self._regret
        )
        self._instant_regrets = (
            self._regret if self._in_place else new_tables(blocks, buckets.counts, True)
        )
        self._tables = Tables(self._policy, self._instant_regrets, self._average)
        self._pass_specs, self._local = alternating_passes(game.rounds), threading.local()
        self._walker = Walker(blocks, self._deck, self._pass_specs)

        def bucketings(round_: int, boards: Array) -> tuple[Array, Array]:
            rows = buckets.of(round_, boards)
            return rows, rows

        self._deals = deals = Deals(game, blocks, every_deal(game), bucketings)
        sizes = [len(level.boards) for level in deals.levels]
        self._steps = deals.steps(0, range(sizes[0]))
        self._small = is_small(game, blocks)
        # Jobs are runs of boards in the first round that has several. Above it is a single path.
        self._split = next((r for r, size in enumerate(sizes) if size > 1), None)
        if self._split is not None and not self._small:
            jobs = min(_JOBS, pass_size(game, blocks) // _SMALL_PASS)
            parts = slices(sizes[self._split], -(-sizes[self._split] // jobs))
            self._jobs = [deals.steps(self._split, range(one.start, one.stop)) for one in parts]

    def state(self) -> dict[str, TableSet]:
        predicted = {"predicted": self._policy} if self._policy is not self._regret else {}
        return {"regret": self._regret, "average": self._average, **predicted}

    def probabilities(self) -> list[Array]:
        return average_probabilities(
            self._blocks, self._average, Workers(1) if self._small else self._workers
        )

    def advance(self, done: int, count: int) -> None:
        iterations, seats = np.divmod(np.arange(2 * done, 2 * (done + count)), 2)
        if self._small and self._in_place:
            self._walker.run(
                self._rated(self._steps, iterations + 1, seats), self._deals.layouts, self._tables
            )
            return
        for t, seat in zip(iterations[:, None] + 1, seats[:, None], strict=True):
            if self._lossless and not self._small and self._split is not None:
                self._pass_by_boards(self._split, t, seat)
            else:
                workers = Workers(1) if self._small else self._workers
                steps = self._rated(self._steps, t, seat)
                run_by_blocks(self._walker, steps, self._deals.layouts, self._tables, workers)
            if not self._in_place:
                self._apply_instant_regrets(int(t[0]), int(seat[0]))

    def _rated(self, steps: Array, t: Array, seats: Array) -> Array:
        """One copy of some steps for each pass, with that pass's seat, discounts and weight."""
        keep_positive, keep_negative, weight = schedule(self._method, t.astype(float))
        passes = np.tile(steps, (len(t), 1))
        passes["pass_spec"], passes["average_weight"] = seats[:, None], weight[:, None]
        if self._in_place:
            passes["keep_positive"] = keep_positive[:, None]
            passes["keep_negative"] = keep_negative[:, None]
        return passes.ravel()

    def _pass_by_boards(self, split: int, t: Array, seat: Array) -> None:
        deals, main = self._deals, self._walker
        none = self._steps[:0]
        down = np.concatenate([none, *(deals.single(True, r, 0) for r in range(split))])
        up = np.concatenate([none, *(deals.single(False, r, 0) for r in reversed(range(split)))])

        def job(steps: Array) -> Array:
            if not hasattr(self._local, "walker"):
                self._local.walker = Walker(self._blocks, self._deck, self._pass_specs)
            walker: Walker = self._local.walker
            walker.run(
                self._rated(np.concatenate([down, steps]), t, seat), deals.layouts, self._tables
            )
            return np.array(walker.values(split)[0])

        main.run(self._rated(down, t, seat), deals.layouts, self._tables)
        for values in self._workers.map(job, self._jobs):
            main.values(split)[0] += values
        main.run(self._rated(up, t, seat), deals.layouts, self._tables)

    def _apply_instant_regrets(self, t: int, seat: int) -> None:
        for key in (key for key in self._regret if key[1] == seat):
            regret, instant_regrets = self._regret[key], self._instant_regrets[key]
            add_discounted(regret, instant_regrets, self._method, t)
            if self._policy is not self._regret:
                np.add(regret, instant_regrets, out=self._policy[key])
            instant_regrets.fill(0)
