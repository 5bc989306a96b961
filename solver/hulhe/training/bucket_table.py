"""Reading an abstraction's buckets back, with the names of the cards."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hulhe.abstraction.bucket_data import MOST_NAMED_HANDS
from hulhe.abstraction.buckets import Buckets, lossless_count, lossless_hands
from hulhe.abstraction.fitter import build_seat_buckets
from hulhe.cards.notation import format_cards
from hulhe.game.catalog import GameLike
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.recipe.recipe import Recipe, RecipeLike, load_recipe, recipe_names
from hulhe.runtime.arguments import as_progress, as_texts
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.progress import OnProgress, silent
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.query import cards_in

#: So many boards are bucketed afresh sooner than the tables of all boards are loaded.
_FEW_BOARDS = 20


@dataclass(frozen=True, eq=False, repr=False)
class BucketTable:
    """The buckets of one round, with a row for each hand on each board.

    Attributes:
        hands: Each row's hand, such as `AhKh`.
        boards: Each row's board in dealing order. It is empty before any is dealt.
        buckets: Each row's bucket, counted from 0.
        count: How many buckets the round has.
    """

    hands: list[str]
    boards: list[str]
    buckets: Array
    count: int

    def __len__(self) -> int:
        return len(self.hands)

    def __repr__(self) -> str:
        return f"<BucketTable: {len(self):,} hands with boards, in {self.count:,} buckets>"

    def to_numpy(self) -> Array:
        """Each row's bucket. For a whole round, a recipe takes this array as its `buckets`."""
        return self.buckets.copy()

    def to_records(self) -> list[dict[str, Any]]:
        """A dict for each row, with `hand`, `board` and `bucket`. A recipe takes these too."""
        rows = zip(self.hands, self.boards, self.buckets.tolist(), strict=True)
        return [{"hand": hand, "board": board, "bucket": bucket} for hand, board, bucket in rows]


def bucket_table(
    abstraction: RecipeLike | StrategyLike,
    round: int = 0,
    *,
    seat: int = 0,
    boards: Sequence[str] | None = None,
    game: GameLike | None = None,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> BucketTable:
    """The bucket of every hand in one round of a recipe or a strategy.

    Args:
        abstraction: A `Recipe` or a `Strategy`, or the name or the path of either.
        round: The round, counted from 0.
        seat: Whose buckets, if the seats have their own.
        boards: Boards of that round, on each of which every hand is listed. By default all boards
            are listed, and one row stands for all that differ from it only in their suits' names.
        game: A game to use in place of a recipe's, or that of a fixed player.
        threads: How many threads build the buckets. By default, all cores.
        progress: Called with each `Progress`. True logs them.

    Returns:
        The rows, with `to_numpy` and `to_records`.

    Raises:
        HulheError: If an argument is wrong, or the round has too many hands to list them all.

    >>> recipe = Recipe("leduc", [{"buckets": {"Q": "low", "K": "high", "A": "high"}}, {}])
    >>> table = bucket_table(recipe)
    >>> table.hands, table.to_numpy().tolist()
    (['Qh', 'Kh', 'Ah'], [0, 1, 1])
    """
    source = load_recipe(abstraction, game) if _is_recipe(abstraction) else load(abstraction, game)  # type: ignore[arg-type]
    rules, seat = source.game, whole_number("seat", seat, 0, 1)
    round_, report = whole_number("round", round, 0, rules.rounds - 1), as_progress(progress)
    symmetric = isinstance(source, Recipe) or source.buckets.symmetric
    dealt, rows = _rows(rules, round_, boards, symmetric)
    with Workers(threads) as workers:
        if isinstance(source, Recipe):
            buckets: Buckets = build_seat_buckets(source.seats, workers, report)[seat]
        else:
            buckets = source.buckets.for_seat(seat)
            if len(dealt) > _FEW_BOARDS:
                buckets.prepare(workers, report)
    names, board, hand = [format_cards(cards) for cards in dealt.tolist()], *rows.T
    return BucketTable(
        [rules.deck().hand_name(number) for number in hand.tolist()],
        [names[number] for number in board.tolist()],
        buckets.of(round_, dealt)[board, hand].astype(np.int64),
        buckets.counts[round_],
    )


def _is_recipe(given: object) -> bool:
    name = str(given).strip().lower()
    return isinstance(given, Recipe) or name in recipe_names() or Path(name).suffix == ".toml"


def _rows(
    game: Game, round_: int, boards: Sequence[str] | None, symmetric: bool
) -> tuple[Array, Array]:
    """[board, card] boards, and the [row, 2] numbers of a board and a hand."""
    if boards is None:
        if (count := lossless_count(game, round_, symmetric)) > MOST_NAMED_HANDS:
            raise HulheError(
                f"That round has {count:,} hands with boards, and at most {MOST_NAMED_HANDS:,} "
                "can be listed. Give the boards that you want, as boards=[...]."
            )
        return lossless_hands(game, round_, symmetric)
    dealt, size = (
        [cards_in(game, board) for board in as_texts("boards", boards)],
        game.board_size(round_),
    )
    if not dealt or any(len(cards) != size for cards in dealt):
        raise HulheError(f"Give one or more boards, each with the {size} cards of that round.")
    cards = np.array(dealt, np.int64)
    return cards, np.argwhere(game.deck().live(cards))
