"""`hulhe view`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import hulhe
from hulhe.cli import options
from hulhe.cli.display import shown_progress
from hulhe.cli.local_page import serve
from hulhe.storage.files import is_file
from hulhe.storage.text import printable
from hulhe.web.server import VIEW_PORT


def view(
    strategy: Annotated[
        str | None,
        Argument(
            metavar="STRATEGY | SPOT.h5",
            help="Any policy, or a spot from `resolve -o`. [default: search-flop in hold'em]",
        ),
    ] = None,
    game: options.GameName = None,
    port: options.UsualPort = 0,
    browser: options.Browser = True,
) -> None:
    """Browse a policy or a solved spot in a local page."""
    from hulhe.arena.usual_strategy import usual_strategy
    from hulhe.game.catalog import load_game
    from hulhe.spots.file import is_spot_file
    from hulhe.web.pages import study_app

    if strategy is None:
        with shown_progress() as progress:
            app = study_app(usual_strategy(load_game(game or "holdem"), progress))
    elif is_file(strategy) and is_spot_file(Path(strategy)):
        app = study_app(None, Path(strategy))
    else:
        app = study_app(hulhe.load(strategy, game))
    try:
        serve(app, port, browser, VIEW_PORT)
    finally:
        for path in app.extensions["study"].save_unsaved():
            print(f"An unsaved solution is kept in {printable(str(path))}.")
