"""The same game for other amounts of chips."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, TypeAlias

from hulhe.game.rules import MAX_CHIPS, Game
from hulhe.runtime.errors import HulheError

#: The small bet and the big bet, as "6/12" or as (6, 12).
Stakes: TypeAlias = str | Sequence[float]

_LEAST_BET = Fraction(1, 1000)


@dataclass(frozen=True, repr=False)
class FractionalGame(Game):
    """A game with a bet or a blind that is not a whole number of chips. Only spots take one."""

    #: The game of which this is a copy at other stakes.
    whole: Game = field(kw_only=True, compare=False)

    def __post_init__(self) -> None:
        """`whole` has been checked."""


def stakes_of(game: Game) -> tuple[float, float]:
    """The smallest bet and the largest."""
    return min(game.raise_sizes), max(game.raise_sizes)


def at_stakes(game: Game, stakes: Stakes) -> Game:
    """A game with another small bet and big bet. The blinds keep their ratio to the small bet.

    >>> game = at_stakes(Game.load("holdem"), "6/12")
    >>> game.blinds, game.raise_sizes
    ((6, 3), (6, 6, 12, 12))
    """
    small, big = _read_stakes(stakes)
    old_small, old_big = map(Fraction, stakes_of(game))
    bets = {old_small: small, old_big: big}
    if not old_small or set(game.raise_sizes) != set(bets) or bets[old_small] != small:
        raise HulheError(
            f"The bets in {game.name} are {list(game.raise_sizes)}, so the stakes {stakes!r} do "
            "not say what each becomes. Give a game definition with the bets that you want."
        )
    amounts = {
        "blinds": [blind * small / old_small for blind in game.blinds],
        "raise_sizes": [bets[Fraction(size)] for size in game.raise_sizes],
    }
    if all(chips.denominator == 1 for own in amounts.values() for chips in own):
        return game.replace(name=game.name, **{k: [*map(int, own)] for k, own in amounts.items()})
    rules: dict[str, Any] = {rule.name: getattr(game, rule.name) for rule in fields(Game)}
    rules |= {key: tuple(map(float, own)) for key, own in amounts.items()}
    return FractionalGame(**rules, whole=game)


def in_whole_chips(game: Game) -> tuple[Game, tuple[float, float] | None]:
    """A game that any tool takes, and the stakes, if any, at which it becomes this one."""
    return (game.whole, stakes_of(game)) if isinstance(game, FractionalGame) else (game, None)


def is_rescaled(game: Game, other: Game) -> bool:
    """Whether two games are the same but for the scale of the chips."""

    def unscaled(one: Game) -> list[Any]:
        chips = [round(size / one.big_blind, 12) for size in (*one.blinds, *one.raise_sizes)]
        cards = one.suits, one.ranks, one.hole_cards, one.board_cards, one.ranking
        return [chips, cards, one.first_seats, one.caps]

    return unscaled(game) == unscaled(other)


def _read_stakes(stakes: Stakes) -> tuple[Fraction, Fraction]:
    try:
        given = stakes.split("/") if isinstance(stakes, str) else stakes
        # By way of text, so that 0.1 is a tenth.
        small, big = (Fraction(str(float(str(bet).strip(" $€£")))) for bet in given)
    except (ValueError, TypeError):
        raise HulheError(
            f"stakes is {repr(stakes)[:60]}, but it must be the small bet and the big bet, "
            "such as '6/12'."
        ) from None
    if not _LEAST_BET <= small <= big <= MAX_CHIPS:
        raise HulheError(
            f"stakes is {repr(stakes)[:60]}, but the small bet comes first, and each must be from "
            f"{float(_LEAST_BET)} to {MAX_CHIPS:,}."
        )
    return small, big
