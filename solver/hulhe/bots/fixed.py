"""The fixed players, as bots for a table of any size."""

from functools import cache

from hulhe.game.betting import ACTION_NAMES, ACTIONS
from hulhe.game.bot import Reply, View
from hulhe.strategy.loading import FIXED_PLAYERS


class FixedBot:
    """Ignores its cards."""

    def __init__(self, name: str) -> None:
        self._liked = FIXED_PLAYERS[name]

    def act(self, view: View) -> Reply:
        return _reply(self._liked, view.legal)


@cache
def _reply(liked: str, legal: tuple[str, ...]) -> Reply:
    played = [name for name in legal if ACTIONS[ACTION_NAMES.index(name)] in liked] or ["call"]
    return played[0] if len(played) == 1 else dict.fromkeys(played, 1 / len(played))
