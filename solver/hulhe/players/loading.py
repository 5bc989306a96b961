"""`hulhe.load`, apart from the measures so that a bot does not wait for them to be imported."""

from typing import Any, Literal, overload

from hulhe.game.catalog import GameLike
from hulhe.players.entrant import PlayerLike, find_policy
from hulhe.strategy.loading import StrategyLike
from hulhe.strategy.policy import Policy
from hulhe.strategy.table import Strategy


@overload
def load(strategy: Literal["search-turn", "search-flop"], game: GameLike | None = None) -> Any: ...
@overload
def load(strategy: StrategyLike, game: GameLike | None = None) -> Strategy: ...
@overload
def load(strategy: PlayerLike, game: GameLike | None = None) -> Policy: ...
def load(strategy: PlayerLike, game: GameLike | None = None) -> Any:
    """Get a strategy from a file, or any policy from its name, its function or its bot.

    Args:
        strategy: A file, a name from `hulhe list`, "module:attribute", a function that plays, or
            a bot's class or object. A `Strategy` or a `Resolver` is returned as it is.
        game: The game that it must be for. A player with no game of its own, such as "uniform",
            plays whichever is given, and hold'em by default.

    Returns:
        A `Policy`. For a file or the name of a table it is a `Strategy`, and for "search-turn" and
        "search-flop" it is a `Resolver`.

    Raises:
        HulheError: If the name is unknown, the file cannot be read, the player is for another
            game, or its probabilities cannot be known.

    >>> load("always-raise", "kuhn").ask("As", history="r")
    {'fold': 0.0, 'call': 1.0, 'raise': 0.0}
    """
    return find_policy(strategy, game)
