"""A strategy for both seats, as tables of action probabilities."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.cards.deck import card_masks, one_board
from hulhe.game.acpc import format_definition
from hulhe.game.betting import Place
from hulhe.parallel.workers import Workers
from hulhe.runtime.arguments import as_instance, as_path, as_texts
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, silent
from hulhe.storage.files import PathLike, check_writable
from hulhe.storage.text import printable
from hulhe.strategy.file import Contents, write_strategy
from hulhe.strategy.packed import PackedTables
from hulhe.strategy.policy import Policy, by_name
from hulhe.strategy.query import read_hand, read_spot
from hulhe.strategy.rounding import scale

_ALL = slice(None)
#: To work out so many boards singly takes about as long as to fill the cache with all.
_MANY_BOARDS = 1000


class _Spot(NamedTuple):
    cards: list[int]
    place: Place
    buckets: Array  #: [hand]
    rows: Array  #: [bucket, action], as stored


class Strategy(Policy):
    """A strategy for both seats. Get one from `hulhe.solve`, `hulhe.load` or `hulhe.tabulate`.

    It is a `Policy` with a table, and also has `bucket`, `prepare`, `info` and `save`.

    Attributes:
        name: What results call it: its recipe's name, or its file's.
        game: The rules that it plays by.
        path: The file that it was loaded from, or None.
    """

    answers_boards = True

    def __init__(self, name: str, contents: Contents, path: Path | None = None) -> None:
        self.name, self.path = printable(name), path
        self.contents = as_instance("contents", contents, Contents, "left to hulhe.load or solve")
        self.game, self.suit_symmetric = contents.buckets.game, contents.buckets.symmetric
        self._buckets_on = lru_cache(maxsize=256)(self._look_up)
        self._spots = lru_cache(maxsize=256)(self._read_spot)
        self._locate = lru_cache(maxsize=2**15)(self.game.betting.locate)

    def __repr__(self) -> str:
        return f"<Strategy {self.name!r} for {self.game.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Strategy, (self.name, self.contents)

    def __deepcopy__(self, _: object) -> "Strategy":
        return self  # its play never changes, so copies of a bot can share it

    @property
    def buckets(self) -> Buckets:
        """The card abstraction."""
        return self.contents.buckets

    @cached_property
    def digest(self) -> str:  # type: ignore[override]
        """A name for how this strategy plays, whatever its file is called."""
        return self.contents.digest()

    def stored(self, round_: int, entries: int | slice | Array) -> Array:
        """A round's table as it is stored, of which only these entries may be read."""
        if isinstance(tables := self.contents.tables, PackedTables):
            return tables.with_entries(round_, entries)
        return tables[round_]

    def action_probs(self, place: Place, buckets: Array | slice = _ALL) -> Array:
        """[..., action] probabilities at one decision, for [...] buckets."""
        table = self.stored(place.round, place.entry)
        return np.divide(table[place.entry, place.decision, buckets], scale(table), dtype=float)

    def round_probs(
        self,
        round_: int,
        entries: int | slice | Array = _ALL,
        buckets: Array | None = None,
        dtype: type = float,
    ) -> Array:
        """[entry, decision, bucket, action] probabilities. One entry has no axis of its own."""
        table = self.stored(round_, entries)
        stored = table[entries] if buckets is None else table[entries].take(buckets, axis=-2)
        return np.divide(stored, scale(table), dtype=dtype)

    def with_tables(self, tables: Mapping[int, Array], name: str | None = None) -> "Strategy":
        """The same strategy, but for the tables of some rounds, given by their numbers.

        Each is [entry, decision, bucket, action] probabilities, or what `quantise` makes of them.
        """
        merged = [tables.get(r, table) for r, table in enumerate(self.contents.tables)]
        return Strategy(name or self.name, Contents(self.buckets, merged))

    def ask(self, hand: str, board: str = "", history: str = "") -> dict[str, float]:
        spot = self._spot(board, history)
        return by_name(spot.rows[spot.buckets[read_hand(self.game, hand, spot.cards)]])

    def ask_board(
        self, board: str, hands: Sequence[str], histories: Sequence[str]
    ) -> tuple[Array, Array]:
        hands, histories = as_texts("hands", hands), as_texts("histories", histories)
        places = [self._locate(history) for history in histories]
        for history in dict(zip((at.round for at in places), histories, strict=True)).values():
            cards, _ = read_spot(self.game, board, history)
        if len({place.round for place in places}) != 1:
            raise HulheError("Give one or more histories, all in the same round.")
        held = [self._hand_numbers.get(hand, -1) for hand in hands]
        live = np.append(self.game.deck().live(one_board(cards))[0], False)
        for i in np.flatnonzero(~live[held]).tolist():
            held[i] = read_hand(self.game, hands[i], cards)
        table = self.stored(places[0].round, np.array([place.entry for place in places]))
        used, groups = np.unique(self._buckets_on(places[0].round, tuple(cards))[held], False, True)
        rows = [place.entry * table.shape[1] + place.decision for place in places]
        stored = table.reshape(-1, *table.shape[2:]).take(used, axis=1)[rows]
        return stored / np.float32(scale(table)), groups

    def hand_probs(
        self, board: Array, places: Sequence[Place], hands: Array | None = None
    ) -> Array:
        buckets = self._buckets_on(places[0].round, tuple(board.tolist()))
        held = buckets if hands is None else buckets[hands]
        return np.array([self.action_probs(place, held) for place in places])

    def case_probs(
        self, round_: int, boards: Array, entries: Array, decisions: Sequence[int], hands: Array
    ) -> Array:
        table = self.stored(round_, entries)
        buckets = self.buckets.along(boards, hands, round_ + 1)[round_]
        stored = table[entries[:, None, None], np.array(decisions)[:, None], buckets[:, None]]
        return np.asarray(np.divide(stored, scale(table), dtype=float))

    def decision_probs(
        self, round_: int, boards: Array, entries: Array, decisions: Array, hands: Array
    ) -> Array:
        if len(hands) >= _MANY_BOARDS and len(set(card_masks(boards).tolist())) >= _MANY_BOARDS:
            # With too little memory for the tables, each board is worked out.
            with suppress(HulheError), Workers() as workers:
                self.buckets.prepare(workers)
        table = self.stored(round_, entries)
        buckets = self.buckets.of(round_, boards, hands[:, None])[:, 0]
        return np.asarray(np.divide(table[entries, decisions, buckets], scale(table), dtype=float))

    def prepare_on(self, workers: Workers, progress: OnProgress) -> None:
        self.buckets.prepare(workers, progress)
        for r in range(self.game.rounds):
            self.stored(r, _ALL)

    def table_through(self, round_: int) -> "Strategy":
        return self

    @cached_property
    def _hand_numbers(self) -> dict[str, int]:
        return {name: hand for hand, name in enumerate(self.game.deck().hand_names)}

    def bucket(self, hand: str, board: str = "", history: str = "") -> int:
        """Find the bucket that `ask` reads for the same question.

        Args:
            hand: The cards of the player who is to act.
            board: The board's cards in dealing order.
            history: The betting so far in ACPC letters.

        Returns:
            The bucket's number within its round, counted from 0. Where the seats have their own
            buckets, it is that of the seat to act.

        Raises:
            HulheError: If `ask` would.
        """
        cards, place, buckets, _ = self._spot(board, history)
        if self.buckets.seats:
            buckets = self.buckets.for_seat(place.seat).of(place.round, one_board(cards))[0]
        return int(buckets[read_hand(self.game, hand, cards)])

    def prepare(self, threads: int | None = None) -> None:
        """See that the cache holds the buckets of all boards, and unpack the whole file.

        No question is slow after that. Building the buckets takes a minute or two in hold'em.
        Every later process finds them in the cache, whether or not it calls this.

        Args:
            threads: How many threads build them. The default is all cores.

        Raises:
            HulheError: If the tables would not fit in memory.
        """
        with Workers(threads) as workers:
            self.prepare_on(workers, silent)

    def info(self) -> dict[str, Any]:
        """Describe this strategy.

        Returns:
            What `hulhe info --json` prints: the game, the buckets, how it was solved, and its
            exploitability in mbb/g if that was measured.
        """
        contents = self.contents
        tables = [self.stored(r, slice(0)) for r in range(self.game.rounds)]
        return {
            "name": self.name,
            "game": self.game.name,
            "definition": format_definition(self.game),
            "ranking": self.game.ranking,
            "buckets": list(self.buckets.counts),
            "buckets_by_seat": [list(self.buckets.for_seat(seat).counts) for seat in (0, 1)],
            "perfect_recall": self.buckets.perfect_recall,
            "information_sets": sum(table.size // 3 for table in tables),
            "bits": [8 * table.itemsize for table in tables],
            **contents.provenance,
            "exploitability": self.measured,
            "curve": contents.curve,
            "recipe": contents.recipe,
        }

    @property
    def measured(self) -> dict[str, Any] | None:
        """The recorded exploitability, if it was measured on exactly these tables."""
        record = dict(self.contents.measured)
        return record if record and record.pop("digest", None) == self.digest else None

    def record(self, measured: dict[str, Any]) -> None:
        """Note an exploitability, to be saved with the tables."""
        self.contents.measured = {**measured, "digest": self.digest}

    def save(self, path: PathLike) -> None:
        """Write an HDF5 file. An existing one is replaced only once the new one is whole.

        Args:
            path: The file, usually ending in ".h5".

        Raises:
            HulheError: If the path cannot be written.
            RunError: If writing fails, as on a full disk.
        """
        check_writable(target := as_path("path", path))
        write_strategy(target, self.contents)

    def _spot(self, board: str, history: str) -> _Spot:
        is_text = isinstance(board, str) and isinstance(history, str)
        return self._spots(board, history) if is_text else self._read_spot(board, history)

    def _read_spot(self, board: str, history: str) -> _Spot:
        cards, place = read_spot(self.game, board, history)
        rows = self.stored(place.round, place.entry)[place.entry, place.decision]
        return _Spot(cards, place, self._buckets_on(place.round, tuple(cards)), rows)

    def _look_up(self, round_: int, board: tuple[int, ...]) -> Array:
        return self.buckets.of(round_, one_board(board))[0]  # type: ignore[no-any-return]
