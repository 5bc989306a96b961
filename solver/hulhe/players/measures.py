"""The public functions that load and measure a player, of any kind and by any name."""

from dataclasses import replace

import numpy as np

from hulhe.game.catalog import GameLike, load_game
from hulhe.parallel.workers import ClusterLike, default_threads
from hulhe.players.entrant import PlayerLike, find_policies, find_policy
from hulhe.response import abstract, head_to_head
from hulhe.response.best_response import best_response as respond_to
from hulhe.response.estimate import margin_of
from hulhe.response.exploitability import Exploitability
from hulhe.response.exploitability import exploitability as measure
from hulhe.response.head_to_head import Value
from hulhe.runtime.arguments import as_progress
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.progress import OnProgress, silent
from hulhe.strategy.policy import Policy
from hulhe.strategy.table import Strategy
from hulhe.strategy.tabulation import SampledStrategy, as_table


def tabulate(function: PlayerLike, game: GameLike) -> Strategy:
    """Ask a player about every decision of a small game, and keep its answers as a strategy.

    Args:
        function: A function of (hand, board, history) that gives the probabilities of fold, call
            and raise, one of (board, hands, histories) that answers like `Policy.ask_board`, or
            any other player. A bot that gives no probabilities is sampled, and the strategy's
            `info` then says how often.
        game: A game's name, its definition file, or a `Game`.

    Returns:
        A strategy that plays as the player does.

    Raises:
        HulheError: If the game is too large, or the player fails or gives wrong probabilities.

    >>> tabulate(lambda hand, board, history: {"call": 1}, "kuhn").ask("Qs")["call"]
    1.0
    """
    (policy,) = find_policies([function], load_game(game), sampling_seed=0)
    if isinstance(policy, SampledStrategy):
        return Strategy(policy.name, policy.contents)
    return as_table(policy, "Pass the player itself to hulhe.exploitability.")


def exploitability(
    strategy: PlayerLike,
    *,
    game: GameLike | None = None,
    flops: int | None = None,
    exact: bool = False,
    seed: int = 0,
    threads: int | None = None,
    cluster: ClusterLike = None,
    progress: OnProgress = silent,
) -> Exploitability:
    """Measure any player by best response with no abstraction.

    The result is exact where that takes seconds, or with `exact`. Otherwise it is estimated from
    `flops` flops, picked by `seed`. Long runs keep each finished flop in the cache. In a small
    game, a bot that gives no probabilities is sampled, and the result is then an estimate.

    Args:
        strategy: A `Policy`, a function or a bot that plays, or the name or path of one.
        game: The game. By default, the player's own or hold'em.
        flops: How many flops an estimate walks, at least 2. By default, 16.
        exact: Whether to walk every flop, however long that takes.
        seed: Picks an estimate's flops, and seeds a bot that is sampled.
        threads: How many threads to use. By default, all cores.
        cluster: A Dask scheduler's address, or a client.
        progress: Called with each `Progress`. True logs them.

    Returns:
        What the best response wins, averaged over the two seats, in mbb/g and in chips a hand.

    Raises:
        HulheError: If an argument is wrong, or the measure would not fit in memory, or the player
            learns or is too slow to ask.

    >>> round(exploitability("uniform", game="kuhn").chips, 6)
    0.458333
    """
    seed, progress = whole_number("seed", seed, 0), as_progress(progress)
    (policy,) = find_policies([strategy], game, seed, progress)
    if is_sampled := isinstance(policy, SampledStrategy):
        _refuse_options(policy, exact=exact, flops=flops)
    result = measure(
        policy,
        flops=flops,
        exact=exact or is_sampled,
        seed=seed,
        threads=threads,
        cluster=cluster,
        progress=progress,
    )
    if not isinstance(policy, SampledStrategy):
        return result
    with default_threads(threads):
        interval = _sampled_interval(policy, result.mbb)
    return replace(result, exact=False, interval_mbb=interval, samples=policy.samples)


def value(
    strategy: PlayerLike,
    opponent: PlayerLike,
    *,
    game: GameLike | None = None,
    boards: int | None = None,
    exact: bool = False,
    seed: int = 0,
    threads: int | None = None,
    cluster: ClusterLike = None,
    progress: OnProgress = silent,
) -> Value:
    """The expected winnings of `strategy` against `opponent`, over all hands and both seats.

    The result is exact where that takes seconds, or with `exact`; otherwise it comes from
    `boards` sampled boards. In a small game, a bot that gives no probabilities is sampled, and
    the result is then an estimate.

    Args:
        strategy: A `Policy`, a function or a bot that plays, or the name or path of one.
        opponent: The same, for the other side.
        game: The game. By default, that of either player, or else hold'em.
        boards: How many complete boards an estimate samples, at least 2.
        exact: Whether to walk every board, however long that takes.
        seed: Picks an estimate's boards, and seeds a bot that is sampled.
        threads: How many threads to use. By default, all cores.
        cluster: A Dask scheduler's address, or a client.
        progress: Called with each `Progress`. True logs them.

    Returns:
        The winnings, in mbb/g and in chips a hand.

    Raises:
        HulheError: If an argument is wrong, the two play different games, or one of them learns
            or is too slow to ask.

    >>> round(value("always-raise", "always-fold", game="leduc").chips, 6)
    1.0
    """
    seed, progress = whole_number("seed", seed, 0), as_progress(progress)
    pair = find_policies([strategy, opponent], game, seed, progress)
    sampled = [policy for policy in pair if isinstance(policy, SampledStrategy)]
    if not sampled:
        return head_to_head.value(
            *pair,
            boards=boards,
            exact=exact,
            seed=seed,
            threads=threads,
            cluster=cluster,
            progress=progress,
        )
    _refuse_options(sampled[0], exact=exact, boards=boards)
    count = len(sampled[0].batches)
    with default_threads(threads):
        sides = [
            p.batches if isinstance(p, SampledStrategy) else [as_table(p)] * count for p in pair
        ]
        values = [head_to_head.value(*two, exact=True) for two in zip(*sides, strict=True)]
    first, second = np.mean([one.chips_by_seat for one in values], axis=0).tolist()
    mbb = pair[0].game.to_mbb(chips := (first + second) / 2)
    margin = float(margin_of(np.array([one.mbb for one in values])))
    seconds = sum(one.cpu_seconds for one in values)
    return Value(mbb, chips, (first, second), False, (mbb - margin, mbb + margin), seconds)


def abstract_exploitability(
    strategy: PlayerLike,
    *,
    game: GameLike | None = None,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> float:
    """The exact mbb/g won by a best response that sees only the strategy's own buckets.

    It shows how well the abstract game was solved, and is only a lower bound on the real
    exploitability. It needs perfect recall, and costs one exact walk for each round.

    Args:
        strategy: A `Strategy`, or its name or path.
        game: The game of a fixed player.
        threads: How many threads to use. By default, all cores.
        progress: Called with each `Progress`. True logs them.

    Returns:
        Thousandths of a big blind a game, averaged over the two seats.

    Raises:
        HulheError: If an argument is wrong, or the strategy has no table or imperfect recall.
    """
    if not isinstance(table := find_policy(strategy, game), Strategy):
        raise HulheError(
            f"Only a table has buckets, and {table.name} has none. Measure it in the real game."
        )
    return abstract.abstract_exploitability(table, threads, as_progress(progress))


def best_response(
    strategy: PlayerLike,
    *,
    game: GameLike | None = None,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> Strategy:
    """The strategy that wins the most from another, in both seats and with no abstraction.

    What it wins, as a mean over the seats, is the other strategy's exploitability.

    Args:
        strategy: Any policy, or its name or path.
        game: The game. By default, the player's own or hold'em.
        threads: How many threads build buckets, or search. By default, one for each core.
        progress: Called with each `Progress` report.

    Returns:
        A strategy that never mixes its actions. It can be asked, saved and played like any other.

    Raises:
        HulheError: If the game is too large to store a response, as hold'em is.

    >>> best_response("always-call", game="kuhn").ask("As")["raise"]
    1.0
    """
    return respond_to(find_policy(strategy, game), threads, as_progress(progress))


def _refuse_options(policy: Policy, **options: object) -> None:
    for name in (name for name, given in options.items() if given not in (None, False)):
        raise HulheError(
            f"{policy.name} gives no probabilities, so it is sampled on every board, and the "
            f"result is an estimate. Leave out `{name}`."
        )


def _sampled_interval(sampled: SampledStrategy, mbb: float) -> tuple[float, float]:
    """A 95% interval for a bot's exploitability, where that of its sampled table is `mbb`.

    A response to a sample also exploits the sample's noise, so it wins too much there. A response
    to half of the batches, played against the other half, wins too little. Each gives one bound.
    """

    def winnings(known: list[Strategy], played: list[Strategy]) -> Array:
        response = respond_to(SampledStrategy(known, 0), None, silent)
        return np.array([head_to_head.value(response, one, exact=True).mbb for one in played])

    batches, half = sampled.batches, len(sampled.batches) // 2
    unseen = winnings(batches[:half], batches[half:])
    low = float(unseen.mean() - margin_of(unseen))
    return min(max(0.0, low), mbb), mbb + float(margin_of(winnings(batches, batches)))
