"""The parts of a recipe, one for each concern. docs/abstraction.md describes their keys."""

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


@dataclass(frozen=True)
class BettingPlan:
    """What is left out of one round's betting."""

    cap: int | None = None
    remove: tuple[str, ...] = ()


@dataclass(frozen=True)
class Abstraction:
    """A game, and by round, what its players overlook."""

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


@dataclass(frozen=True)
class SamplingOptions:
    """The tuning of the methods that sample boards."""

    boards: tuple[int, ...] = ()  #: by round, boards that an iteration deals to each parent
    keep_negative: tuple[float, ...] = ()  #: by round, a negative regret's share left by a visit
    adversary_keep_negative: tuple[float, ...] = ()  #: its adversary's; by default the same
    regret_power: float = 1.0  #: the regrets of iteration `t` weigh `t` to this power
    own_reach: bool = False  #: whether a learner's regrets count each hand by its own reach
    baselines: bool = False  #: whether control variates take the luck of boards out of values
    limps: float = 0.0  #: the share of all hands that open with a call, in training alone
    blend: float = 0.0  #: the average's share in the play that a `cfr-br` adversary faces
    adversary: tuple[tuple[int, CardPlan], ...] = ()  #: rounds in which it has its own buckets
    lines: tuple[int | str, ...] = ()  #: how many lines iterations walk in rotation, or "all"
    refine_at: tuple[int, ...] = ()  #: the iterations at which pooled buckets are split
    start_iterations: int = 0  #: the iterations that a start counts for; 0 to judge by measuring it
    replicas: int = 1  #: copies of the tables that learn on different boards, and are averaged
    merge_every: int = 1000  #: iterations of each replica between those merges


@dataclass(frozen=True)
class DirectOptions:
    """The tuning of the LP and of PsOpti's models."""

    lp_solver: str | None = None
    models: str | None = None
    model_gap: float = 1.0  #: mbb/g that a PsOpti model may be exploited for, inside itself


@dataclass(frozen=True)
class StorageOptions:
    """How the solved probabilities are rounded."""

    threshold: tuple[float, ...] = ()  #: by round, the probability below which an action is dropped
    bits: int | None = None
    levels: int | None = None  #: steps of probability at a decision that is always reached
