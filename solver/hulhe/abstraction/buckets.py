"""A card abstraction: the bucket of every hand on every board."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from hulhe.abstraction.features import FEATURES, Features, dimensions
from hulhe.abstraction.stages import Stage
from hulhe.cards.deck import Deck
from hulhe.cards.notation import format_cards
from hulhe.cards.symmetry import boards_of, canonical, canonical_keys, count_orbits, hand_orbits
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.memory import require_memory
from hulhe.runtime.progress import OnProgress, silent
from hulhe.storage.cache import digest
from hulhe.storage.rows import CachedRows

_FEW_BOARDS = 64
_BOARDS_AFRESH = 4
_LARGE_TABLE_BYTES = 2**24


@dataclass(frozen=True)
class Clustering:
    """One round's buckets. Stages, or else a table, put a hand in a *group*.

    `lookup[previous bucket, group]` is then its bucket; one row means that the previous bucket
    is forgotten.
    """

    stages: tuple[Stage, ...]
    table: Array | None  #: uint16 [canonical board, hand]
    lookup: Array
    count: int
    remembers: bool  #: whether a bucket determines the previous round's
    is_ordered: bool = False  #: whether the table tells apart the rounds in which cards came


class Buckets:
    """`rounds[r]` is None where a round is lossless: only suit symmetry merges hands there.

    If these are the joint buckets of seats with their own, those are in `seats`.
    """

    def __init__(
        self,
        game: Game,
        rounds: list[Clustering | None],
        guides: dict[int, Array] | None = None,
        symmetric: bool = True,
        seats: "tuple[Buckets, Buckets] | None" = None,
    ) -> None:
        self.seats = seats
        self.game, self.rounds, self.guides, self.symmetric = game, rounds, guides or {}, symmetric
        self.counts = [
            clustering.count if clustering else lossless_count(game, r, symmetric)
            for r, clustering in enumerate(rounds)
        ]
        #: Full tables of groups, by round, once they are at hand.
        self.tables = {
            r: clustering.table
            for r, clustering in enumerate(rounds)
            if clustering and clustering.table is not None
        }
        self._cached_rows: dict[int, CachedRows] = {}

    @classmethod
    def lossless(cls, game: Game, symmetric: bool = True) -> "Buckets":
        """No card abstraction."""
        return cls(game, [None] * game.rounds, symmetric=symmetric)

    @classmethod
    def blind(cls, game: Game) -> "Buckets":
        """One bucket a round, for a player who ignores the cards."""
        return cls(game, [Clustering((), None, np.zeros((1, 1), np.int32), 1, True)] * game.rounds)

    @property
    def is_lossless(self) -> bool:
        """Whether no round is clustered."""
        return not any(self.rounds)

    @property
    def perfect_recall(self) -> bool:
        """Whether no player ever forgets an earlier bucket."""
        own = self.for_seat(0), self.for_seat(1)
        return all(later is None or later.remembers for one in own for later in one.rounds[1:])

    def for_seat(self, seat: int) -> "Buckets":
        """The buckets that a seat's play depends on."""
        return self.seats[seat].for_seat(seat) if self.seats else self

    def arrays(self) -> dict[str, Array]:
        """Everything that defines the buckets, by name."""
        named = {f"guides/{r}": centres for r, centres in self.guides.items()}
        for r, clustering in enumerate(self.rounds):
            if clustering is None:
                continue
            named[f"{r}/lookup"], named[f"{r}/count"] = (
                clustering.lookup,
                np.array(clustering.count, np.int64),
            )
            if clustering.table is not None:
                named[f"{r}/table"] = clustering.table
            for i, stage in enumerate(clustering.stages):
                named[f"{r}/stage{i}_{stage.feature}"] = stage.table
        for seat, own in enumerate(self.seats or ()):
            named |= {f"seat{seat}/{name}": array for name, array in own.arrays().items()}
            named[f"seat{seat}/symmetric"] = np.array(own.symmetric, np.int64)
        return named

    def digest(self) -> str:
        """A name for this abstraction of this game's cards."""
        parts = [part for pair in sorted(self.arrays().items()) for part in pair]
        return digest(cards_signature(self.game), str(self.symmetric), *parts)

    def of(self, round_: int, boards: Array, hands: Array | None = None) -> Array:
        """int32 buckets of [board, k] hands, or of all. A blocked hand gets some valid bucket."""
        clustering = self.rounds[round_]
        if clustering is None:
            deck, deals = self.game.deck(self.symmetric), self.game.deals(round_)
            table = lossless_numbers(deck, deals)
            return look_up(deck, canonical_keys(deck, deals), table, boards, deals, hands)
        groups = self.groups(round_, boards, hands)
        if len(clustering.lookup) == 1:
            return np.asarray(clustering.lookup.take(groups))
        previous = self.of(round_ - 1, boards[:, : self.game.board_size(round_ - 1)], hands)
        return np.asarray(clustering.lookup[previous, groups])

    def along(self, boards: Array, hands: Array, rounds: int | None = None) -> list[Array]:
        """By round, the [board, k] buckets of some [board, k] hands. It needs `prepare`."""
        held: list[Array] = []
        for r, clustering in enumerate(self.rounds[:rounds]):
            dealt = boards[:, : self.game.board_size(r)]
            if clustering is None:
                deck, deals = self.game.deck(self.symmetric), self.game.deals(r)
                held.append(_pick(deck, lossless_numbers(deck, deals), dealt, deals, hands))
                continue
            groups = np.zeros_like(hands)
            if self._stages(r) or r in self.tables:
                groups = _pick(self.game.deck(), self.tables[r], dealt, self.deals(r), hands)
            if len(clustering.lookup) > 1:
                groups = groups + held[-1].astype(np.int64) * clustering.lookup.shape[1]
            held.append(clustering.lookup.take(groups))
        return held

    def parents(self, round_: int) -> Array | None:
        """Each bucket's bucket in the round before, or None if that is forgotten."""
        clustering, parents = self.rounds[round_], np.zeros(self.counts[round_], np.int64)
        if round_ and clustering:
            parents[clustering.lookup] = np.arange(len(clustering.lookup))[:, None]
            return parents if clustering.remembers else None
        if round_:
            deck, deals = self.game.deck(self.symmetric), self.game.deals(round_)
            boards = boards_of(canonical_keys(deck, deals), sum(deals))
            earlier, live = self.of(round_ - 1, boards[:, : sum(deals[:-1])]), deck.live(boards)
            parents[self.of(round_, boards)[live]] = earlier[live]
        return parents

    def pooled(self) -> "Buckets":
        """Without each round's last level of clusters, where it has several.

        A new bucket is a run of equally many old ones. The full tables are shared.
        """
        rounds = list(self.rounds)
        for r, own in enumerate(rounds):
            if any(later and len(later.lookup) > 1 for later in rounds[r:]):
                continue
            if own and len(own.stages) > 1 and (own.lookup == np.arange(own.lookup.size)).all():
                parts = own.stages[-1].parts
                rounds[r] = replace(own, lookup=own.lookup // parts, count=own.count // parts)
        pooled = Buckets(self.game, rounds, self.guides, self.symmetric)
        pooled.tables = self.tables
        return pooled

    def groups(self, round_: int, boards: Array, hands: Array | None = None) -> Array:
        """`of`, for groups: from the full table or the cache, or else worked out afresh."""
        deck, table, deals = self.game.deck(), self.tables.get(round_), self.deals(round_)
        if table is None and not self._stages(round_):
            return np.zeros((len(boards), len(deck.hands)) if hands is None else hands.shape, "u2")
        if table is None or (self._stages(round_) and _is_read_by_row(table, boards)):
            keys, permutation = canonical(deck, boards, deals)
            keys, rows = np.unique(keys, return_inverse=True) if len(keys) > 1 else (keys, keys * 0)
            if (found := self._cached(round_).read(keys)) is not None:
                return _read(deck, found, rows, permutation, hands)
        if table is not None:
            return look_up(deck, self._keys(round_), table, boards, deals, hands)
        distinct = boards_of(keys, boards.shape[1])
        # Boards that are worked out together share what follows them, but a flop takes 15 MB.
        parts = slices(len(keys), len(keys) if hands is None else _BOARDS_AFRESH)
        found = np.concatenate([self._afresh(round_, distinct[part]) for part in parts])
        return _read(deck, found, rows, permutation, hands)

    def _afresh(self, round_: int, boards: Array) -> Array:
        features = Features(self.game, self.guides, Workers(1), only=(round_, boards))
        return group_table(features, round_, self._stages(round_))

    def _keys(self, round_: int) -> Array:
        """The keys of a full table's rows. The cache's copy saves listing them."""
        keys = self._cached(round_).keys if self._stages(round_) else None
        return canonical_keys(self.game.deck(), self.deals(round_)) if keys is None else keys

    def prepare(self, workers: Workers, progress: OnProgress = silent) -> None:
        """Map the full tables from the cache, first building any that it lacks."""
        missing = []
        for r in range(self.game.rounds):
            if self._stages(r) and r not in self.tables and not self._map(r):
                missing.append(r)
        if not missing:
            return
        wanted = {r: [stage.feature for stage in self._stages(r)] for r in missing}
        require_feature_memory(self.game, wanted)
        features = Features(self.game, self.guides, workers, progress)
        for round_ in reversed(missing):
            self.keep_table(round_, group_table(features, round_, self._stages(round_)))

    def keep_table(self, round_: int, table: Array) -> None:
        """Take a round's full table. One that stages give moves to the cache, if it can."""
        self.tables[round_] = table
        if self._stages(round_):
            self._cached(round_).store(canonical_keys(self.game.deck(), self.deals(round_)), table)
            self._map(round_)

    def _map(self, round_: int) -> bool:
        if (table := self._cached(round_).mapped()) is not None:
            self.tables[round_] = table
        return table is not None

    def _cached(self, round_: int) -> CachedRows:
        """A round's table in the cache, which all buckets with the same stages there share."""
        if round_ not in self._cached_rows:
            parts = [part for one in self._stages(round_) for part in (one.feature, one.table)]
            guides = [self.guides[r] for r in sorted(self.guides)]
            name = digest(cards_signature(self.game), str(round_), *parts, *guides)
            self._cached_rows[round_] = CachedRows(f"buckets/{name}", len(self.game.deck().hands))
        return self._cached_rows[round_]

    def deals(self, round_: int) -> tuple[int, ...]:
        """How the boards of a round's table are dealt: in rounds, or all at once."""
        clustering = self.rounds[round_]
        if clustering and clustering.is_ordered:
            return self.game.deals(round_)
        return (self.game.board_size(round_),)

    def _stages(self, round_: int) -> tuple[Stage, ...]:
        """The stages from which a round's table is built. A stored table takes their place."""
        clustering = self.rounds[round_]
        return clustering.stages if clustering and clustering.table is None else ()


def _is_read_by_row(table: Array, boards: Array) -> bool:
    """A player who touched a large mapped table for each new board would soon hold all of it."""
    return len(boards) <= _FEW_BOARDS and table.nbytes >= _LARGE_TABLE_BYTES


def cards_signature(game: Game) -> str:
    """All that buckets depend on: games that differ only in their betting share them."""
    return f"{game.ranks} {game.suits} {game.hole_cards} {game.board_cards} {game.ranking}"


def lossless_count(game: Game, round_: int, symmetric: bool = True) -> int:
    """The number of hands with boards that differ other than by the suits' names."""
    return count_orbits(game.deck(symmetric), (game.hole_cards, *game.deals(round_)))


def require_feature_memory(game: Game, wanted: dict[int, list[str]]) -> None:
    """Refuse features, by round, whose tables and those they build on will not fit."""
    size = 0
    for round_ in range(min(wanted), game.rounds):
        names = {"ochs", *(name for r, some in wanted.items() if r <= round_ for name in some)}
        if round_ == game.rounds - 1:
            names = {FEATURES[name].at_showdown or name for name in names}
        entries = count_orbits(game.deck(), (game.board_size(round_),)) * len(game.deck().hands)
        size += entries * (4 + sum(dimensions(game, name, round_) for name in names))
    require_memory(size, "Building these buckets", "Use fewer kinds of feature, or a smaller game.")


def group_table(features: Features, round_: int, stages: tuple[Stage, ...]) -> Array:
    """uint16 [board, hand] groups on all of a round's boards that `features` covers."""
    tables = [features.get(stage.feature, round_) for stage in stages]
    hands = len(features.game.deck().hands)

    def split(part: slice) -> Array:
        groups = np.zeros((part.stop - part.start) * hands, np.int32)
        for stage, table in zip(stages, tables, strict=True):
            groups = stage.split(table[part].reshape(len(groups), -1), groups)
        return groups.reshape(-1, hands)

    out = np.empty((len(features.keys(round_)), hands), np.uint16)
    return features.tabulate("Buckets", round_, out, split)


def look_up(
    deck: Deck,
    keys: Array,
    table: Array,
    boards: Array,
    deals: tuple[int, ...],
    hands: Array | None = None,
) -> Array:
    """Read a [canonical board, hand, ...] table for boards in any suits, and [board, k] hands."""
    key, permutation = canonical(deck, boards, deals)
    return _read(deck, table, np.searchsorted(keys, key), permutation, hands)


def _pick(deck: Deck, table: Array, boards: Array, deals: tuple[int, ...], hands: Array) -> Array:
    """A `look_up` that repays its start over millions of boards."""
    from hulhe.cards.places import places  # loads Numba, as in features.py

    return _read(deck, table, *places(deck, boards, deals), hands)


def _read(deck: Deck, table: Array, rows: Array, permutation: Array, hands: Array | None) -> Array:
    maps, width = deck.hand_maps, table.shape[1]
    moved = maps[permutation] if hands is None else maps.take(permutation[:, None] * width + hands)
    flat = table.reshape(-1, *table.shape[2:])
    return np.asarray(flat.take(rows[:, None] * width + moved, axis=0))


@cache
def lossless_numbers(deck: Deck, deals: tuple[int, ...]) -> Array:
    """[canonical board, hand] lossless buckets: by board, and within one by their least hand."""
    size = 24 * count_orbits(deck, deals) * len(deck.hands)  # with the temporaries below
    require_memory(size, "Numbering every hand of a lossless round", "Give that round buckets.")
    boards = boards_of(canonical_keys(deck, deals), sum(deals))
    least = hand_orbits(deck, boards, deals)
    leads = deck.live(boards) & (least == np.arange(least.shape[1]))
    numbers = np.maximum(leads.cumsum(dtype=np.int32) - 1, 0).reshape(least.shape)
    return np.take_along_axis(numbers, least, axis=1)


def lossless_hands(game: Game, round_: int, symmetric: bool) -> tuple[Array, Array]:
    """The canonical boards, and for each lossless bucket, the numbers of a board and a hand."""
    deck, deals = game.deck(symmetric), game.deals(round_)
    boards = boards_of(canonical_keys(deck, deals), sum(deals))
    least = hand_orbits(deck, boards, deals)
    return boards, np.argwhere(deck.live(boards) & (least == np.arange(least.shape[1])))


def lossless_names(game: Game, round_: int, symmetric: bool) -> list[str]:
    """For each lossless bucket, one hand and board in it, as in `AhKh|2c7dJs`."""
    deck, (boards, rows) = game.deck(), lossless_hands(game, round_, symmetric)
    return [f"{deck.hand_name(hand)}|{format_cards(boards[board])}" for board, hand in rows]
