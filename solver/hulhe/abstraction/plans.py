"""What a player overlooks in a game, as a recipe's `[[round]]` tables describe it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hulhe.game.rules import Game


@dataclass(frozen=True)
class CardPlan:
    """How one round's hands are bucketed."""

    cards: str = "lossless"  #: a name in `kinds.CARD_KINDS`
    buckets: tuple[int, ...] = ()  #: parts at each level; their product is the round's buckets
    recall: str = "imperfect"
    board_buckets: int = 1
    function: str | Callable[..., Any] = ""
    #: With `cards = "table"`, the bucket of each of the round's `lossless_names`.
    data: tuple[int, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class BettingPlan:
    """What is left out of one round's betting."""

    cap: int | None = None
    remove: tuple[str, ...] = ()


@dataclass(frozen=True)
class Abstraction:
    """A game, and by round, what one seat overlooks."""

    game: Game
    cards: tuple[CardPlan, ...]
    betting: tuple[BettingPlan, ...]
    #: Where a user's function is looked for first.
    folder: Path | None = field(default=None, compare=False)

    @staticmethod
    def plain(game: Game) -> "Abstraction":
        """The game as it is."""
        return Abstraction(game, (CardPlan(),) * game.rounds, (BettingPlan(),) * game.rounds)

    @property
    def is_lossless(self) -> bool:
        """Whether no round has card buckets."""
        return all(plan.cards == "lossless" for plan in self.cards)
