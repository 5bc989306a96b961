"""The built-in games, and finding a game by name or path."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from hulhe.game.acpc import parse_definition
from hulhe.game.rules import Game
from hulhe.game.stakes import FractionalGame
from hulhe.runtime.arguments import as_path, wrong_type
from hulhe.runtime.errors import HulheError, unknown
from hulhe.storage.files import PathLike
from hulhe.storage.text import printable, read_text

GameLike: TypeAlias = Game | PathLike

_HOLDEM = Game(
    name="holdem",
    blinds=(10, 5),
    raise_sizes=(10, 10, 20, 20),
    first_seats=(1, 0, 0, 0),
    caps=(3, 4, 4, 4),
    suits=4,
    ranks=13,
    hole_cards=2,
    board_cards=(0, 3, 1, 1),
)
_OTHERS = (
    Game(
        name="kuhn",
        blinds=(1, 1),
        raise_sizes=(1,),
        first_seats=(0,),
        caps=(1,),
        suits=1,
        ranks=3,
        hole_cards=1,
        board_cards=(0,),
    ),
    Game(
        name="leduc",
        blinds=(1, 1),
        raise_sizes=(2, 4),
        first_seats=(0, 0),
        caps=(2, 2),
        suits=2,
        ranks=3,
        hole_cards=1,
        board_cards=(0, 1),
    ),
    Game(
        name="rhode-island",
        blinds=(5, 5),
        raise_sizes=(10, 20, 20),
        first_seats=(0, 0, 0),
        caps=(3, 3, 3),
        suits=4,
        ranks=13,
        hole_cards=1,
        board_cards=(0, 1, 1),
        ranking="three-card",
    ),
    Game(
        name="flop-holdem",
        blinds=(100, 50),
        raise_sizes=(100, 100),
        first_seats=(1, 0),
        caps=(3, 3),
        suits=4,
        ranks=13,
        hole_cards=2,
        board_cards=(0, 3),
    ),
    replace(_HOLDEM, name="royal-holdem", ranks=5),
)

GAMES = {game.name: game for game in (_HOLDEM, *_OTHERS)}


def game_file(game: GameLike | None) -> tuple[Path, ...]:
    """The file that `load_game` would read, if there is one."""
    if game is None or isinstance(game, Game):
        return ()
    is_built_in = isinstance(game, str) and game.strip().lower() in GAMES
    return (Path(game),) if not is_built_in and os.path.isfile(game) else ()


def load_game(game: GameLike = "holdem", any_seats: bool = False) -> Game:
    """A built-in game by name, or the game in an ACPC definition file.

    >>> load_game("leduc").board_cards
    (0, 1)
    """
    if isinstance(game, Game):
        if game.seats != 2 and not any_seats:
            raise HulheError(f"This is for two seats, but {game.name} has {game.seats} here.")
        if isinstance(game, FractionalGame):
            raise HulheError(f"Only a spot can have fractions of a chip, as {game!r} has.")
        return game
    if not isinstance(game, str | os.PathLike):
        raise wrong_type("game", game, "a name, a path or a Game")
    if isinstance(game, str) and (name := game.strip().lower()) in GAMES:
        return GAMES[name]
    path = as_path("game", game)
    if not os.path.exists(path) and not path.suffix and len(path.parts) <= 1:
        raise unknown("game", str(game), GAMES)
    text = read_text(path, "game definition")
    try:
        return parse_definition(text, name=printable(path.stem), any_seats=any_seats)
    except HulheError as error:
        raise HulheError(f"{path}: {error}") from None
