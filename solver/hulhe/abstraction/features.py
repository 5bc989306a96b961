"""Integer features of hands on unordered canonical boards. docs/abstraction.md defines each.

To add a feature, write the function that computes it and give it a row in `FEATURES`. Stored
strategies find their buckets through these features, so a feature's value must never change.

Kernels are imported where they are used: play from cached tables then never loads Numba.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from hulhe.abstraction.lengths import CLUSTERS, GUIDE_CLUSTERS, HISTOGRAM_BINS, QUANTILES
from hulhe.cards.symmetry import boards_of, canonical, canonical_keys, extensions
from hulhe.game.rules import Game
from hulhe.parallel.workers import Result, Workers, slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, Progress, silent

if TYPE_CHECKING:
    from hulhe.abstraction.summaries import Futures

_BOARDS_A_JOB = 256


@dataclass(frozen=True)
class Feature:
    """A scalar has 16 bits and is split at percentiles. A vector has bytes and is clustered."""

    #: Gives a round's [board, hand, dimension] table, and may ask for other features' tables.
    compute: Callable[["Features", int], Array]
    #: A vector's length, from the number of rounds left and the size of the board.
    length: Callable[[int, int], int] | None = None
    manhattan: bool = False  #: whether distances are sums of differences, and not Euclidean
    at_showdown: str | None = None  #: the feature that takes its place in the last round
    guided: bool = False  #: whether it counts the centres in `Features.guides`
    transport: bool = False  #: whether distances are the cost of moving mass between those centres

    @property
    def is_scalar(self) -> bool:
        """Whether it is one number."""
        return self.length is None


def dimensions(game: Game, feature: str, round_: int) -> int:
    """How many numbers a feature has."""
    length = FEATURES[feature].length
    return length(game.rounds - 1 - round_, game.board_size(round_)) if length else 1


class Features:
    """[board, hand, dimension] tables, each worked out when first asked for.

    They cover every canonical board or, given `only`, some boards of one round and what can
    follow them. `guides` holds, by round, the centres that the potential-aware features count.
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
        self._deck, self.last = game.deck(), game.rounds - 1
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
        if round_ == self.last:
            feature = FEATURES[feature].at_showdown or feature
        if (feature, round_) not in self._tables:
            self._tables[feature, round_] = FEATURES[feature].compute(self, round_)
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
        for part, rows in self._run(stage, round_, part_of, boards_a_job):
            out[part] = rows
        return out

    def by_parts(self, feature: str, round_: int, part_of: Callable[[slice], Array]) -> Array:
        """A feature's table, from a function of a run of the round's boards."""
        return self.tabulate("Features", round_, self._blank(feature, round_), part_of)

    def from_futures(
        self, feature: str, round_: int, summarise: Callable[["Futures"], Array]
    ) -> Array:
        """A feature's table, from a summary of all the cards that the next round can bring."""
        from hulhe.abstraction.summaries import Futures

        boards, next_keys = self.boards(round_), self.keys(round_ + 1)
        new_cards = self.game.board_cards[round_ + 1]
        deck = self._deck  # a job must not carry all the other tables along
        return self.tabulate(
            "Features",
            round_,
            self._blank(feature, round_),
            lambda part: summarise(Futures.of(deck, boards[part], new_cards, next_keys)),
            boards_a_job=16 if new_cards <= 1 else 1,
        )

    def showdown(self) -> dict[str, Array]:
        """The last round's `ochs` and `ehs`, which come from one sweep."""
        from hulhe.abstraction.showdown import showdown_shares

        game, boards = self.game, self.boards(self.last)
        ochs, ehs = (self._blank(feature, self.last) for feature in ("ochs", "ehs"))
        for part, shares in self._run(
            "Features", self.last, lambda part: showdown_shares(game, boards[part]), _BOARDS_A_JOB
        ):
            ochs[part], ehs[part] = shares
        self._tables.update({("ochs", self.last): ochs, ("ehs", self.last): ehs})
        return {"ochs": ochs, "ehs": ehs}

    def _run(
        self, stage: str, round_: int, job: Callable[[slice], Result], size: int
    ) -> Iterator[tuple[slice, Result]]:
        parts = slices(len(self.keys(round_)), size)
        for done, result in enumerate(self.workers.spread(job, parts), 1):
            yield parts[done - 1], result
            self._progress(Progress(f"{stage}, {self.game.round_name(round_)}", done / len(parts)))

    def _blank(self, feature: str, round_: int) -> Array:
        shape = (len(self.keys(round_)), len(self._deck.hands))
        kind = np.uint16 if FEATURES[feature].is_scalar else np.uint8
        return np.zeros((*shape, dimensions(self.game, feature, round_)), kind)


def _mean_of_next_round(feature: str, features: Features, round_: int) -> Array:
    table = features.get(feature, round_ + 1)
    return features.from_futures(feature, round_, lambda futures: futures.mean(table))


def _share_won(feature: str, features: Features, round_: int) -> Array:
    if round_ == features.last:
        return features.showdown()[feature]
    return _mean_of_next_round(feature, features, round_)


def _ehs2(features: Features, round_: int) -> Array:
    if round_ < features.last:
        return _mean_of_next_round("ehs2", features, round_)
    ehs = features.get("ehs", round_)
    return features.by_parts("ehs2", round_, lambda part: _squared(ehs[part]))


def _spread(features: Features, round_: int) -> Array:
    ehs, ehs2 = features.get("ehs", round_), features.get("ehs2", round_)
    return features.by_parts(
        "spread", round_, lambda part: np.maximum(ehs2[part] - _squared(ehs[part]), 0)
    )


def _squared(share: Array) -> Array:
    return (share.astype(np.int64) ** 2 + 32767) // 65535


def _distribution(features: Features, round_: int) -> Array:
    later, ehs = features.get("distribution", round_ + 1), features.get("ehs", round_ + 1)
    return features.from_futures(
        "distribution",
        round_,
        lambda futures: np.dstack([futures.mean(later), futures.quantiles(ehs)]),
    )


def _histogram(features: Features, round_: int) -> Array:
    if round_ < features.last - 1:
        return _mean_of_next_round("histogram", features, round_)
    ehs = features.get("ehs", features.last)
    if round_ == features.last:
        return features.by_parts("histogram", round_, lambda part: ehs[part] >> 8)
    bin_of = np.arange(65536) * HISTOGRAM_BINS >> 16
    return features.from_futures(
        "histogram",
        round_,
        lambda futures: futures.histogram(ehs, HISTOGRAM_BINS, bin_of, cumulative=True),
    )


def _potential(feature: str, features: Features, round_: int) -> Array:
    later, centres = features.get(feature, round_ + 1), features.guides[round_ + 1]
    guided, same = np.zeros((*later.shape[:2], 1), np.uint16), np.arange(GUIDE_CLUSTERS)
    guide = partial(_guide, later, centres, ground_of(feature, features.guides, round_ + 1))
    features.tabulate("Features", round_ + 1, guided, guide)
    return features.from_futures(
        feature,
        round_,
        lambda futures: futures.histogram(guided, GUIDE_CLUSTERS, same, cumulative=False),
    )


def _guide(table: Array, centres: Array, ground: Array | None, part: slice) -> Array:
    points = table[part].reshape(-1, table.shape[2])
    clusters = closest(points, np.zeros(len(points), np.int32), centres[None], False, ground)
    return clusters.reshape(-1, table.shape[1], 1)


def ground_of(feature: str, guides: dict[int, Array], round_: int) -> Array | None:
    """The costs of moving mass between a feature's bins in a round, if it is compared that way."""
    if FEATURES[feature].transport and round_ + 1 in guides:
        from hulhe.abstraction.transport import ground_distances

        return ground_distances(guides, round_ + 1)
    return None


def closest(
    points: Array, parents: Array, centres: Array, manhattan: bool, ground: Array | None
) -> Array:
    """Each point's nearest centre: by transport if there is a `ground`, and else by a norm."""
    from hulhe.abstraction.nearest import nearest
    from hulhe.abstraction.transport import cheapest

    if ground is None:
        return nearest(points, parents, centres, manhattan)
    return cheapest(points, parents, centres, ground)


def _guided(feature: str, transport: bool) -> Feature:
    """A histogram over the next round's guides."""
    return Feature(
        partial(_potential, feature),
        lambda left, board: GUIDE_CLUSTERS if left else CLUSTERS,
        at_showdown="ochs",
        guided=True,
        transport=transport,
    )


def _texture(features: Features, round_: int) -> Array:
    """Ranks from the highest, then how paired, how suited and how connected a board is."""
    boards = features.boards(round_)
    ranks = np.sort(boards // 4, axis=1)[:, ::-1]
    present = (ranks[:, :, None] == np.arange(-1, 13) % 13).any(axis=1)
    connected = np.max([present[:, low : low + 5].sum(axis=1) for low in range(10)], axis=0)
    suited = (boards[:, :, None] % 4 == np.arange(4)).sum(axis=1).max(axis=1)
    paired = boards.shape[1] - present[:, 1:].sum(axis=1)
    texture = np.column_stack([4 * ranks, 48 * paired, 40 * suited, 16 * connected])
    shape = (len(boards), len(features.game.deck().hands), texture.shape[1])
    return np.broadcast_to(texture.astype(np.uint8)[:, None], shape)


FEATURES = {
    "ehs": Feature(partial(_share_won, "ehs")),
    "ehs2": Feature(_ehs2),
    "spread": Feature(_spread),
    "ochs": Feature(partial(_share_won, "ochs"), lambda left, board: CLUSTERS),
    "distribution": Feature(
        _distribution, lambda left, board: CLUSTERS + QUANTILES * left, at_showdown="ochs"
    ),
    "histogram": Feature(
        _histogram, lambda left, board: HISTOGRAM_BINS if left else 1, manhattan=True
    ),
    "potential": _guided("potential", transport=False),
    "potential_emd": _guided("potential_emd", transport=True),
    "texture": Feature(_texture, lambda left, board: board + 3),
}
