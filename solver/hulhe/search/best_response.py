"""The real best response to a player who searches.

It is the usual walk over the blueprint. Where the player would solve a spot, the same spot is
solved here, and the response is worked out on its tree. The responder brings every hand down every
line, whatever the ranges that the spot was solved with.
"""

from collections.abc import Iterator

import numpy as np

from hulhe.cards.symmetry import boards_of, canonical
from hulhe.engine.game_tree.walker import TableSet, Walker
from hulhe.engine.spot.tree import SpotTree
from hulhe.parallel.workers import Workers, slices
from hulhe.response.flop_jobs import RESPONDER, TARGET, FlopJobs
from hulhe.response.kernel_tables import KernelTables, StrategyTables
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, silent
from hulhe.search.search import Search, Start

#: Hands by nodes in the last round, over the spots that are solved together.
_MOST_TOGETHER = 50_000_000


class _BlueprintTables(StrategyTables):
    """The blueprint and the book, under the name of the player who searches from them."""

    def __init__(self, search: Search, name: str) -> None:
        super().__init__(search.blueprint)
        self.search, self.name, self.symmetric = search, name, search.earlier.suit_symmetric

    def on(self, round_: int, boards: Array) -> tuple[Array, TableSet]:
        if self.search.book and round_ < 2:
            return KernelTables(self.search.earlier).on(round_, boards)
        return super().on(round_, boards)

    def digest(self) -> str:
        return self.search.digest


class _SearchJobs(FlopJobs):
    """A best response in both seats."""

    def __init__(self, player: _BlueprintTables) -> None:
        super().__init__(player)
        self._search = player.search
        if player.search.method.gadget_below:  # a follower would need its own seat's solves too
            self.deviations = min(self.deviations, player.search.round)

    def __reduce__(self) -> tuple[object, ...]:
        return search_jobs, (self._search, self.target.name, None, silent)

    def known_winnings(self, boards: Array) -> dict[int, Array]:
        return self._search.book.winnings(boards) if self._search.book else {}

    def _visit(
        self,
        walkers: list[Walker],
        round_: int,
        boards: Array,
        weights: Array,
        chance_prob: float,
        value_sum: TableSet,
    ) -> None:
        if round_ != self._search.round:
            super()._visit(walkers, round_, boards, weights, chance_prob, value_sum)
            return
        block, lane = self.blocks.positions(round_)
        #: By the responder's seat, the player's [entry, hand] reach.
        reach = np.array([walker.reach(round_)[TARGET, block, :, lane] for walker in walkers])
        deck = self.game.deck(self.symmetric)
        keys, permutations = canonical(deck, boards, self.game.deals(round_))
        for b, board in enumerate(boards_of(keys, boards.shape[1])):
            unsolved, back = reach.copy(), np.argsort(deck.hand_maps[permutations[b]])
            for tree, starts in self._solve(board, reach.max(axis=2) > 0):
                hands, entries = back[tree.boards.hands], np.array([s.root.entry for s in starts])
                for seat, walker in enumerate(walkers):
                    own = np.array([start.root.seat != seat for start in starts])
                    faced = reach[seat, entries][:, hands] * own[:, None]
                    unsolved[seat, entries[own]] = 0
                    place = block[entries[own], None], hands, lane[entries[own], None]
                    for agent, values in self._responses(tree, seat, faced):
                        walker.values(round_)[agent][place] += weights[b] * values[own]
            if unsolved.any():
                for walker, rest in zip(walkers, unsolved, strict=True):
                    walker.reach(round_)[TARGET, block, :, lane] = rest
                super()._visit(walkers, round_, boards[[b]], weights[[b]], chance_prob, value_sum)

    def _solve(self, board: Array, reached: Array) -> Iterator[tuple[SpotTree, list[Start]]]:
        """The spots of a canonical board, by the responder's [seat, entry] mask of those needed."""
        search, by_root = self._search, {}
        for entry in np.flatnonzero(reached.any(axis=0)).tolist():
            for seat, start in enumerate(search.starts(board, entry)):
                if start.iterations and reached[1 - seat, entry]:
                    by_root[start.root] = start
        starts = list(by_root.values())
        for part in slices(len(starts), max(1, _MOST_TOGETHER // search.size)):
            tree = search.lay_out(board, starts[part])
            search.solve(tree, starts[part], Workers(1))
            yield tree, starts[part]

    def _responses(self, tree: SpotTree, seat: int, faced: Array) -> Iterator[tuple[int, Array]]:
        """The responder's [root, hand] values, and those of each follower who still follows."""
        followers = range(self._search.round, self.deviations)
        depths = [0, *(deviation + 1 - self._search.round for deviation in followers)]
        agents = [RESPONDER + deviation for deviation in (0, *followers)]
        return zip(agents, tree.values(seat, faced, depths, Workers(1)), strict=True)


def search_jobs(
    search: Search, name: str, workers: Workers | None, progress: OnProgress
) -> FlopJobs:
    """A best response to a search, ready for many flops."""
    return _SearchJobs(_BlueprintTables(search, name).prepare(workers or Workers(1), progress))
