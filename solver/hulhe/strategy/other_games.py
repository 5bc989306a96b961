"""A strategy in a game that is not quite its own."""

from copy import copy

from hulhe.abstraction.betting import translate
from hulhe.abstraction.buckets import Buckets
from hulhe.game.rules import Game
from hulhe.runtime.memory import require_memory
from hulhe.strategy.file import Contents
from hulhe.strategy.table import Strategy


def in_game(strategy: Strategy, game: Game) -> Strategy:
    """The same play in a game that differs at most in the scale of its chips and in its caps.

    Past a lower cap a raise becomes a call. Past its own cap it never raises, and always calls.
    """
    tables = strategy.contents.tables
    if game.caps != strategy.game.caps:
        size = sum(len(game.betting.histories(r)) * t[0, 0].nbytes for r, t in enumerate(tables))
        require_memory(size, f"{strategy.name} with the caps {list(game.caps)}", "Type the ranges.")
        tables = translate(game.betting, strategy.game.betting, tables)
    return Strategy(strategy.name, Contents(_moved(strategy.buckets, game), tables), strategy.path)


def _moved(buckets: Buckets, game: Game) -> Buckets:
    moved = copy(buckets)
    moved.game = game
    if buckets.seats:
        moved.seats = _moved(buckets.seats[0], game), _moved(buckets.seats[1], game)
    return moved
