"""`hulhe list`."""

from hulhe.cli import options
from hulhe.cli.display import print_json, print_table


def list_names(as_json: options.Json = False) -> None:
    """Name the built-in games, recipes, strategies, bots and methods."""
    from hulhe.game.catalog import GAMES
    from hulhe.players.names import NAMES, SEARCH_PLAYERS
    from hulhe.recipe.recipe import load_recipe, recipe_names
    from hulhe.strategy.loading import FIXED_PLAYERS, shipped_strategies
    from hulhe.training.methods import METHODS

    tables = [*shipped_strategies(), *FIXED_PLAYERS]
    names = {
        "games": list(GAMES),
        "recipes": recipe_names(),
        "strategies": [*shipped_strategies(), *SEARCH_PLAYERS, *FIXED_PLAYERS],
        "bots": [name for name in NAMES if name not in tables],
        "methods": list(METHODS),
    }
    if as_json:
        print_json(names)
        return
    print_table((kind.capitalize(), ", ".join(listed)) for kind, listed in names.items())
    print()
    print_table((name, load_recipe(name).description) for name in names["recipes"])
