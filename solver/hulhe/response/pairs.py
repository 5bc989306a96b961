"""Loading two strategies of one game."""

from hulhe.game.catalog import GameLike
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.names import FIXED_PLAYERS
from hulhe.strategy.table import Strategy


def load_pair(
    first: StrategyLike, second: StrategyLike, game: GameLike | None
) -> tuple[Strategy, Strategy]:
    """Both strategies. A fixed player takes its game from the other."""
    if isinstance(first, str) and first.strip().lower() in FIXED_PLAYERS:
        other = load(second, game)
        return load(first, other.game), other
    own = load(first, game)
    return own, own if isinstance(second, str) and second == first else load(second, own.game)
