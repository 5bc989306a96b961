"""`hulhe list`."""

from hulhe.cli import options
from hulhe.cli.display import print_json, print_table


def list_names(as_json: options.Json = False) -> None:
    """Name the built-in games, recipes, strategies, bots and methods."""
    from hulhe.bots.registry import BOTS
    from hulhe.game.catalog import GAMES
    from hulhe.recipe.recipe import load_recipe, recipe_names
    from hulhe.strategy.names import FIXED_PLAYERS, SEARCH_PLAYERS, shipped_strategies
    from hulhe.training.methods import METHODS

    names = {
        "games": list(GAMES),
        "recipes": recipe_names(),
        "strategies": [*shipped_strategies(), *SEARCH_PLAYERS, *FIXED_PLAYERS],
        "bots": list(BOTS),
        "methods": list(METHODS),
    }
    if as_json:
        print_json(names)
        return
    print_table((kind.capitalize(), ", ".join(listed)) for kind, listed in names.items())
    print()
    print_table((name, load_recipe(name).description) for name in names["recipes"])
