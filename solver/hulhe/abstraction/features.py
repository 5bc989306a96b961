"""Integer features of hands on unordered canonical boards. docs/abstraction.md defines each.

Stored strategies find their buckets through these features, so a feature's value must never
change. Add a new name instead.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from hulhe.abstraction.nearest import nearest
from hulhe.abstraction.showdown import CLUSTERS, showdown_shares
from hulhe.abstraction.summaries import QUANTILES, Futures
from hulhe.cards.symmetry import boards_of, canonical, canonical_keys, extensions
from hulhe.game.rules import Game
from hulhe.parallel.workers import Result, Workers, slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, Progress, silent

HISTOGRAM_BINS = 50
GUIDE_CLUSTERS = 32
SCALAR_FEATURES = ("ehs", "ehs2", "spread")
VECTOR_FEATURES = ("ochs", "distribution", "histogram", "potential", "texture")

_BOARDS_A_JOB = 256


def dimensions(game: Game, feature: str, round_: int) -> int:
    """How many numbers a feature has."""
    rounds_left = game.rounds - 1 - round_
    return {
        "ochs": CLUSTERS,
        "distribution": CLUSTERS + QUANTILES * rounds_left,
        "histogram": HISTOGRAM_BINS if rounds_left else 1,
        "potential": GUIDE_CLUSTERS if rounds_left else CLUSTERS,
        "texture": game.board_size(round_) + 3,
    }.get(feature, 1)


class Features:
    """[board, hand, dimension] tables, each worked out when first asked for.

    They cover every canonical board or, given `only`, some boards of one round and what can
    follow them. `guides` holds, by round, the centres that the `potential` feature counts.
    """

    def __init__(
        self,
        game: Game,
        guides: dict[int, Array],
        workers: Workers,
        progress: OnProgress = silent,
        only: tuple[int, Array] | None = None,
    ) -> None:
        self.game, self.guides, self.workers, self._progress = game, guides, workers, progress
        self._deck, self._last = game.deck(), game.rounds - 1
        self._keys: dict[int, Array] = {}
        self._tables: dict[tuple[str, int], Array] = {}
        if only is not None:
            self._keys[only[0]] = np.unique(self.canonical(only[1])[0])
        self._everything = only is None

    def canonical(self, boards: Array) -> tuple[Array, Array]:
        """Keys and permutations of boards whose order does not matter."""
        return canonical(self._deck, boards, [boards.shape[1]])

    def keys(self, round_: int) -> Array:
        """The sorted keys of a round's boards: the first axis of its tables."""
        size = self.game.board_size(round_)
        if self._everything:
            return canonical_keys(self._deck, (size,))
        if round_ not in self._keys:
            longer = extensions(self._deck, self.boards(round_ - 1), self.game.board_cards[round_])
            longer = longer.reshape(longer.shape[0] * longer.shape[1], size)
            self._keys[round_] = np.unique(self.canonical(longer)[0])
        return self._keys[round_]

    def boards(self, round_: int) -> Array:
        """The [board, card] boards of those keys."""
        return boards_of(self.keys(round_), self.game.board_size(round_))

    def get(self, feature: str, round_: int) -> Array:
        """One feature's table."""
        if round_ == self._last and feature in ("distribution", "potential"):
            feature = "ochs"
        if (feature, round_) not in self._tables:
            self._tables[feature, round_] = self._compute(feature, round_)
        return self._tables[feature, round_]

    def tabulate(
        self,
        stage: str,
        round_: int,
        out: Array,
        part_of: Callable[[slice], Array],
        boards_a_job: int = _BOARDS_A_JOB,
    ) -> Array:
        """Fill a table, a few boards to each job."""
        for part, found in self._run(stage, round_, part_of, boards_a_job):
            out[part] = found
        return out

    def _run(
        self, stage: str, round_: int, job: Callable[[slice], Result], size: int
    ) -> Iterator[tuple[slice, Result]]:
        parts = slices(len(self.keys(round_)), size)
        for done, result in enumerate(self.workers.spread(job, parts), 1):
            yield parts[done - 1], result
            self._progress(Progress(f"{stage}, {self.game.round_name(round_)}", done / len(parts)))

    def _blank(self, feature: str, round_: int) -> Array:
        shape = (len(self.keys(round_)), len(self._deck.hands))
        kind = np.uint16 if feature in SCALAR_FEATURES else np.uint8
        return np.zeros((*shape, dimensions(self.game, feature, round_)), kind)

    def _compute(self, feature: str, round_: int) -> Array:
        if feature == "texture":
            texture = _texture(self.boards(round_))[:, None]
            return np.broadcast_to(texture, (len(texture), len(self._deck.hands), texture.shape[2]))
        if round_ == self._last and feature in ("ochs", "ehs"):
            return self._showdown()[feature]
        if feature == "spread" or round_ == self._last:
            part_of = self._from_this_round(feature, round_)
            return self.tabulate("Features", round_, self._blank(feature, round_), part_of)
        summarise, boards = self._summary(feature, round_ + 1), self.boards(round_)
        new_cards, next_keys = self.game.board_cards[round_ + 1], self.keys(round_ + 1)
        deck = self._deck  # a job must not carry all the other tables along
        return self.tabulate(
            "Features",
            round_,
            self._blank(feature, round_),
            lambda part: summarise(Futures.of(deck, boards[part], new_cards, next_keys)),
            boards_a_job=16 if new_cards <= 1 else 1,
        )

    def _showdown(self) -> dict[str, Array]:
        game, boards = self.game, self.boards(self._last)
        ochs, ehs = (self._blank(feature, self._last) for feature in ("ochs", "ehs"))
        for part, shares in self._run(
            "Features", self._last, lambda part: showdown_shares(game, boards[part]), _BOARDS_A_JOB
        ):
            ochs[part], ehs[part] = shares
        self._tables.update({("ochs", self._last): ochs, ("ehs", self._last): ehs})
        return {"ochs": ochs, "ehs": ehs}

    def _from_this_round(self, feature: str, round_: int) -> Callable[[slice], Array]:
        ehs = self.get("ehs", round_)
        if feature == "histogram":
            return lambda part: ehs[part] >> 8
        if feature == "ehs2":
            return lambda part: _squared(ehs[part])
        ehs2 = self.get("ehs2", round_)
        return lambda part: np.maximum(ehs2[part] - _squared(ehs[part]), 0)

    def _summary(self, feature: str, later: int) -> Callable[[Futures], Array]:
        """How a feature follows from the next round's tables."""
        if feature == "histogram" and later == self._last:
            ehs, bin_of = self.get("ehs", later), np.arange(65536) * HISTOGRAM_BINS >> 16
            return lambda futures: futures.histogram(ehs, HISTOGRAM_BINS, bin_of, cumulative=True)
        table = self.get(feature, later)
        if feature == "potential":
            guided = np.zeros((*table.shape[:2], 1), np.uint16)
            self.tabulate("Features", later, guided, partial(_guide, table, self.guides[later]))
            same = np.arange(GUIDE_CLUSTERS)
            return lambda futures: futures.histogram(guided, GUIDE_CLUSTERS, same, cumulative=False)
        if feature == "distribution":
            ehs = self.get("ehs", later)
            return lambda futures: np.dstack([futures.mean(table), futures.quantiles(ehs)])
        return lambda futures: futures.mean(table)


def _guide(table: Array, centres: Array, part: slice) -> Array:
    points = table[part].reshape(-1, table.shape[2])
    found = nearest(points, np.zeros(len(points), np.int32), centres[None], manhattan=False)
    return found.reshape(-1, table.shape[1], 1)


def _squared(share: Array) -> Array:
    return (share.astype(np.int64) ** 2 + 32767) // 65535


def _texture(boards: Array) -> Array:
    """Ranks from the highest, then how paired, how suited and how connected a board is."""
    ranks = np.sort(boards // 4, axis=1)[:, ::-1]
    present = (ranks[:, :, None] == np.arange(-1, 13) % 13).any(axis=1)
    connected = np.max([present[:, low : low + 5].sum(axis=1) for low in range(10)], axis=0)
    suited = (boards[:, :, None] % 4 == np.arange(4)).sum(axis=1).max(axis=1)
    paired = boards.shape[1] - present[:, 1:].sum(axis=1)
    return np.column_stack([4 * ranks, 48 * paired, 40 * suited, 16 * connected]).astype(np.uint8)
