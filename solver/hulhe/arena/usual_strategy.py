"""A strategy to play against, or to be advised by, when a person names none."""

from hulhe.game.catalog import GAMES
from hulhe.game.rules import Game
from hulhe.recipe.recipe import Recipe
from hulhe.runtime.progress import OnProgress
from hulhe.strategy.loading import load
from hulhe.strategy.table import Strategy
from hulhe.training.solve import solve

_MINUTES = 0.25
_BUCKETS = 30


def is_at_hand(game: Game) -> bool:
    """Whether a good strategy ships with hulhe, or takes only moments to solve."""
    return game == GAMES["holdem"] or _is_small(game)


def _is_small(game: Game) -> bool:
    return game.hole_cards == 1 and game.rounds <= 2 and sum(game.board_cards) <= 1


def usual_strategy(game: Game, progress: OnProgress) -> Strategy:
    """The blueprint in hold'em, an equilibrium in a small game, or else a short, rough solve."""
    if game == GAMES["holdem"]:
        return load("blueprint")
    if _is_small(game):
        return Strategy("equilibrium", solve(game=game, progress=progress).contents)
    recipe = Recipe(game, [{"cards": "ehs", "buckets": _BUCKETS}] * game.rounds)
    return Strategy("quick-solve", solve(recipe, minutes=_MINUTES, progress=progress).contents)
