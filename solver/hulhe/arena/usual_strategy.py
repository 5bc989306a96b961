"""A strategy to play against, or to be advised by, when a person names none."""

from hulhe.game.catalog import GAMES
from hulhe.game.rules import Game
from hulhe.game.stakes import is_rescaled
from hulhe.players.entrant import find_policy
from hulhe.recipe.recipe import Recipe
from hulhe.runtime.progress import OnProgress
from hulhe.strategy.policy import Policy
from hulhe.strategy.table import Strategy
from hulhe.training.solve import solve

#: What the tools for study use in hold'em, unless they are told otherwise.
HOLDEM_PLAYER = "search-flop"

_MINUTES = 0.25
_BUCKETS = 30


def is_at_hand(game: Game) -> bool:
    """Whether a good strategy ships with hulhe, or takes only moments to solve."""
    return is_holdem(game) or _is_small(game)


def is_holdem(game: Game) -> bool:
    """At any scale of the chips."""
    return is_rescaled(game, GAMES["holdem"])


def _is_small(game: Game) -> bool:
    return game.hole_cards == 1 and game.rounds <= 2 and sum(game.board_cards) <= 1


def usual_strategy(game: Game, progress: OnProgress) -> Policy:
    """Solved play in hold'em, an equilibrium in a small game, or else a short, rough solve."""
    if is_holdem(game):  # a search player keeps to its own stakes
        return find_policy(HOLDEM_PLAYER if game == GAMES["holdem"] else "blueprint", game)
    if _is_small(game):
        return Strategy("equilibrium", solve(game=game, progress=progress).contents)
    recipe = Recipe(game, [{"cards": "ehs", "buckets": _BUCKETS}] * game.rounds)
    return Strategy("quick-solve", solve(recipe, minutes=_MINUTES, progress=progress).contents)
