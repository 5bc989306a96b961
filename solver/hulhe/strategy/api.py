"""`hulhe.load`, which also knows the players that search and so have no table."""

from typing import Any, Literal, overload

from hulhe.game.catalog import GameLike, load_game
from hulhe.runtime.errors import HulheError
from hulhe.runtime.plugins import import_named
from hulhe.strategy import loading
from hulhe.strategy.loading import StrategyLike
from hulhe.strategy.names import SEARCH_PLAYERS
from hulhe.strategy.table import Strategy


@overload
def load(strategy: Literal["search-turn", "search-flop"], game: GameLike | None = None) -> Any: ...
@overload
def load(strategy: StrategyLike, game: GameLike | None = None) -> Strategy: ...
def load(strategy: StrategyLike, game: GameLike | None = None) -> Any:
    """Get a strategy from a file, or by its name.

    Args:
        strategy: A file, or a name from `hulhe list`. A `Strategy` is returned as it is.
        game: The game that the strategy must be for. A fixed player, such as "uniform", plays
            whichever game is given, and hold'em by default.

    Returns:
        The `Strategy`; or for "search-turn" and "search-flop", a `Resolver`.

    Raises:
        HulheError: If the name is unknown, the file cannot be read, or it is for another game.

    >>> load("always-raise", "kuhn").ask("As", history="r")
    {'fold': 0.0, 'call': 1.0, 'raise': 0.0}
    """
    if not isinstance(strategy, str) or (name := strategy.strip().lower()) not in SEARCH_PLAYERS:
        return loading.load(strategy, game)
    if game is not None and (rules := load_game(game)) != load_game("holdem"):
        raise HulheError(
            f"{name} plays holdem, not {rules.name}. "
            "hulhe.Resolver searches from any strategy, in any game."
        )
    return import_named(SEARCH_PLAYERS[name])()
