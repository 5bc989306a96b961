"""`hulhe view`."""

import hulhe
from hulhe.cli import options
from hulhe.cli.serving import serve


def view(
    strategy: options.StrategyName,
    game: options.GameName = None,
    port: options.Port = 0,
    browser: options.Browser = True,
) -> None:
    """Browse a strategy in a local page."""
    from hulhe.web.pages import study_app

    serve(study_app(hulhe.load(strategy, game)), port, browser)
