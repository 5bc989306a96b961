"""`hulhe.resolve`: solving a spot that is typed, or that any policy brings its ranges to."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from hulhe.cfr.rules import RegretRule
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.rake import read_rake
from hulhe.game.rules import Game
from hulhe.game.stakes import Stakes, at_stakes, in_whole_chips
from hulhe.players.entrant import PlayerLike, find_player, find_policy
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, silent
from hulhe.spots.locks import Lock
from hulhe.spots.resolve import resolve_spot
from hulhe.spots.solution import Solution
from hulhe.spots.spot import Spot, reached_spot, typed_spot
from hulhe.strategy.loading import load
from hulhe.strategy.policy import Policy
from hulhe.strategy.table import Strategy


def resolve(
    strategy: PlayerLike | None = None,
    *,
    board: str,
    history: str = "",
    ranges: Sequence[str] | None = None,
    pot: float | None = None,
    game: GameLike | None = None,
    stakes: Stakes | None = None,
    rake: float | None = None,
    rake_cap: float | None = None,
    locks: Iterable[Lock] = (),
    target: float | None = None,
    iterations: int | None = None,
    seconds: float | None = None,
    method: str | RegretRule | None = None,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> Solution:
    """Solve the rest of a hand from the start of the board's round.

    Solving stops at the first of `target`, `iterations` and `seconds`. Ctrl-C stops it too, as does
    a KeyboardInterrupt from `progress`, and the solution so far is returned.

    Args:
        strategy: Any policy, which gives both ranges and the pot. Where it never takes an action
            of the history, the player is assumed to keep the range that they had before it.
        board: The cards so far, such as "Js7s2d".
        history: The betting up to the decision of interest: that of the whole hand with a
            `strategy`, and that from the start of the spot with `ranges`.
        ranges: Seat 0's range and seat 1's, in place of a strategy.
        pot: Chips in the pot, with `ranges`.
        game: The game, by default hold'em or the strategy's own. It may differ from a table's
            in the scale of its chips and in its caps.
        stakes: The small bet and the big bet, as "6/12" or (6, 12). By default they are the
            game's, which in hold'em are 10 and 20.
        rake: The percent of the pot that its winner pays. An uncalled bet is not raked.
        rake_cap: The most rake, in chips. By default there is no cap.
        locks: Decisions to fix, each a history, a range and probabilities by action. An action
            may be called `check` or `bet`, and the probabilities may be percentages.
        target: An exploitability, in percent of the pot. With no rule at all it is 0.1, or 0.5 for
            a spot so large that hands must share rows.
        iterations: The most iterations; 20,000 by default.
        seconds: The most time for solving. Compiling and setting up do not count.
        method: A regret rule that only discounts, or its name. By default, a tuned DCFR.
        threads: How many to use, by default all cores. It never changes the result.
        progress: Is called with a `Progress` after each iteration.

    Returns:
        The solution. Its `converged` says whether the target was reached.

    Raises:
        HulheError: If the spot is not a legal one, or does not fit in memory.

    >>> round(resolve(board="2c7d9hJsKc", ranges=["AhAd", "QhQd"], pot=80).value_chips)
    40
    """
    policy, rules = policy_and_game(strategy, game, stakes)
    spot = _spot(policy, board, history, ranges, pot, rules)
    return resolve_spot(
        replace(spot, rake=read_rake(rake, rake_cap)),
        policy,
        history=history,
        locks=locks,
        target=target,
        iterations=iterations,
        seconds=seconds,
        method=method,
        threads=threads,
        progress=progress,
    )


def policy_and_game(
    strategy: PlayerLike | None, game: GameLike | None, stakes: Stakes | None
) -> tuple[Policy | None, Game]:
    """The policy that gives the ranges, if any, and the game at the stakes of the spot."""
    if isinstance(game, Game):
        game, own_stakes = in_whole_chips(game)
        stakes = own_stakes if stakes is None else stakes
    policy = None if strategy is None else _policy(strategy, game)
    rules = policy.game if policy else load_game("holdem" if game is None else game)
    return policy, rules if stakes is None else at_stakes(rules, stakes)


def _policy(given: PlayerLike, game: GameLike | None) -> Policy:
    player = find_player(given, "strategy")
    if player.is_fixed or isinstance(player.source, Strategy):
        return load(player.source, game, any_caps=True)
    return find_policy(player, game)


def _spot(
    strategy: Policy | None,
    board: str,
    history: str,
    ranges: Sequence[str] | None,
    pot: float | None,
    game: Game,
) -> Spot:
    if strategy is not None and ranges is None and pot is None:
        spot = reached_spot(strategy, game, board, history)
    elif strategy is None and ranges is not None and pot is not None:
        spot = typed_spot(game, board, ranges, pot)
        if spot.locate(history).round:
            raise HulheError(
                f"With typed ranges the history starts at the spot, and {history!r} goes past "
                "its round. Leave out the earlier rounds."
            )
    else:
        raise HulheError("Give either a strategy and a history, or two ranges and a pot.")
    return spot
