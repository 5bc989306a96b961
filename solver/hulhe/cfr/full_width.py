"""Full-width CFR and its variants: every iteration walks every board, once for each seat."""

import threading

import numpy as np

from hulhe.abstraction.seats import SeatBuckets, row_counts
from hulhe.cards.symmetry import count_orbits
from hulhe.cfr.regrets import Regrets, scheduled
from hulhe.cfr.rules import (
    RegretRule,
    has_own_policy,
    is_built_in,
    only_discounts,
)
from hulhe.cfr.tables import (
    RowKind,
    State,
    alternating_passes,
    average_probabilities,
    new_tables,
    run_by_blocks,
    table_bytes,
)
from hulhe.engine.game_tree.blocks import Blocks, blocks_of
from hulhe.engine.game_tree.deals import Deals, every_deal
from hulhe.engine.game_tree.layout import layout_bytes
from hulhe.engine.game_tree.walker import Tables, Walker
from hulhe.game.betting import Betting
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array

#: The size of pass below which threads would cost more than they save.
_SMALL_PASS = 20_000
#: The size of pass from which memory is what an iteration waits for.
_LARGE_PASS = 200_000
_JOBS = 64
#: A user's rule sees the tables by information set, through 64-bit indices and copies.
_COPIES_FOR_A_USERS_RULE = 5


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


def fitting_blocks(game: Game, betting: Betting) -> Blocks:
    """Blocks of 8 lanes where more would all be empty, if that repays compiling a second kernel."""
    blocks = blocks_of(betting)
    if betting.entry_count(blocks.last_round) <= 8 and pass_size(game, blocks) >= _LARGE_PASS:
        return blocks_of(betting, 8)
    return blocks


def full_width_bytes(
    game: Game, blocks: Blocks, counts: list[int], rule: RegretRule, lossless: bool
) -> int:
    """The memory for the tables and the boards."""
    copies = 1 if lossless and only_discounts(rule) else 2
    if has_own_policy(rule):
        copies += 1
    if not (is_built_in(rule) or (lossless and only_discounts(rule))):
        copies += _COPIES_FOR_A_USERS_RULE
    tables = copies * table_bytes(blocks, counts, RowKind.SEQUENCES)
    tables += table_bytes(blocks, counts, RowKind.LEAVES)
    return tables + board_count(game) * layout_bytes(game.deck())


class FullWidth:
    """Where no row is shared between boards, regrets change in place as the walk passes.

    Otherwise a pass adds to a table of instantaneous regrets, which is applied at its end.
    """

    def __init__(
        self, buckets: SeatBuckets, blocks: Blocks, rule: RegretRule, workers: Workers
    ) -> None:
        first, second = buckets
        game, self._rule, self._workers, self._blocks = first.game, rule, workers, blocks
        self._deck, self._lossless = game.deck(), first.is_lossless and second.is_lossless
        self._in_place, counts = self._lossless and only_discounts(rule), row_counts(buckets)
        instant = None if self._in_place else new_tables(blocks, counts, RowKind.SEQUENCES)
        self._regrets = regrets = Regrets(rule, blocks, counts, instant)
        self._average = new_tables(blocks, counts, RowKind.LEAVES)
        self._tables = Tables(regrets.policy, regrets.instant, self._average)
        self._pass_specs = alternating_passes(game.rounds, (0, int(first is not second)))
        self._walker, self._local = Walker(blocks, self._deck, self._pass_specs), threading.local()

        def bucketings(round_: int, boards: Array) -> tuple[Array, Array]:
            rows = first.of(round_, boards)
            return rows, rows if first is second else second.of(round_, boards)

        self._deals = deals = Deals(game, blocks, every_deal(game), bucketings)
        sizes = [len(level.boards) for level in deals.levels]
        self._steps = deals.steps(0, range(sizes[0]))
        self._small = is_small(game, blocks)
        # Jobs are runs of boards in the first round that has several. Above it is a single path.
        self._split = next((r for r, size in enumerate(sizes) if size > 1), None)
        if self._split is not None and not self._small:
            jobs = min(_JOBS, pass_size(game, blocks) // _SMALL_PASS)
            parts = slices(sizes[self._split], -(-sizes[self._split] // jobs))
            self._jobs = [deals.steps(self._split, range(part.start, part.stop)) for part in parts]

    def state(self) -> State:
        state = {"regret": self._regrets.sums, "average": self._average}
        if has_own_policy(self._rule):
            state["predicted"] = self._regrets.policy
        return state

    def probabilities(self) -> list[Array]:
        workers, regrets = Workers(1) if self._small else self._workers, self._regrets.policy
        return average_probabilities(self._blocks, self._average, workers, regrets=regrets)

    def advance(self, done: int, count: int) -> None:
        wanted = range(done + 1, done + count + 1)
        for iterations, discounts in scheduled(self._rule, wanted, self._average.values()):
            if self._small and self._in_place:
                seats = np.arange(2 * len(iterations)) % 2
                steps = self._passes(self._steps, discounts.repeat(2, axis=1), seats)
                self._walker.run(steps, self._deals.layouts, self._tables)
                continue
            for i, t in enumerate(iterations):
                for seat in (0, 1):
                    self._pass(discounts[:, i : i + 1], np.array([seat]))
                    if not self._in_place:
                        self._regrets.apply(seat, t)

    def _pass(self, discounts: Array, seat: Array) -> None:
        if self._lossless and not self._small and self._split is not None:
            self._pass_by_boards(self._split, discounts, seat)
            return
        steps = self._passes(self._steps, discounts, seat)
        if self._small:
            self._walker.run(steps, self._deals.layouts, self._tables)
        else:
            run_by_blocks(self._walker, steps, self._deals.layouts, self._tables, self._workers)

    def _passes(self, steps: Array, discounts: Array, seats: Array) -> Array:
        """One copy of some steps for each pass, with that pass's seat and [3, pass] discounts."""
        keep_positive, keep_negative, weight = discounts[:, :, None]
        passes = np.tile(steps, (len(seats), 1))
        passes["pass_spec"], passes["average_weight"] = seats[:, None], weight
        if self._in_place:
            passes["keep_positive"], passes["keep_negative"] = keep_positive, keep_negative
        return passes.ravel()

    def _pass_by_boards(self, split: int, discounts: Array, seat: Array) -> None:
        deals, main = self._deals, self._walker
        none = self._steps[:0]
        down = np.concatenate([none, *(deals.single(True, r, 0) for r in range(split))])
        up = np.concatenate([none, *(deals.single(False, r, 0) for r in reversed(range(split)))])

        def job(steps: Array) -> Array:
            if not hasattr(self._local, "walker"):
                self._local.walker = Walker(self._blocks, self._deck, self._pass_specs)
            walker: Walker = self._local.walker
            walker.run(
                self._passes(np.concatenate([down, steps]), discounts, seat),
                deals.layouts,
                self._tables,
            )
            return np.array(walker.values(split)[0])

        main.run(self._passes(down, discounts, seat), deals.layouts, self._tables)
        for values in self._workers.map(job, self._jobs):
            main.values(split)[0] += values
        main.run(self._passes(up, discounts, seat), deals.layouts, self._tables)
