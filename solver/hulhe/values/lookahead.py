"""What the later rounds are worth below one decision, over every board that can follow.

The betting is cut down to the lines through that decision, so the game-tree kernel walks no
others: below a flop in hold'em, that is 81 of the 567 ways to reach the river.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from hulhe.cards.symmetry import hand_orbits
from hulhe.engine.game_tree.blocks import Blocks, blocks_of
from hulhe.engine.game_tree.conversion import realization_table
from hulhe.engine.game_tree.deals import Level, deal_from, strength_on
from hulhe.engine.game_tree.layout import lay_out
from hulhe.engine.game_tree.specs import AgentSpec
from hulhe.engine.game_tree.walker import Tables, TableSet, Walker
from hulhe.engine.showdown import orbit_means
from hulhe.game.betting import Betting
from hulhe.game.round_walk import ActionProbs
from hulhe.game.rules import Game
from hulhe.parallel.workers import slices
from hulhe.response.board_walk import BoardWalk
from hulhe.runtime.arrays import Array
from hulhe.strategy.policy import Policy
from hulhe.strategy.rounding import scale
from hulhe.strategy.table import Strategy

#: The agents of a walk, which are also the numbers of their bucketings.
OPPONENT, PLAYER = 0, 1

_BOARDS_AT_ONCE = 64
#: A flop's tables take up to 45 MB for the blueprint.
_KEPT_TABLES = 12


def lines_through(betting: Betting, history: str) -> Betting:
    """The betting with no action left that would lead away from a history."""
    rounds = list(betting.rounds)
    for r, line in enumerate(history.split("/")):
        others = {line[:n] + a for n in range(len(line)) for a in rounds[r].actions(line[:n])}
        rounds[r] = replace(
            rounds[r], removed=frozenset(o for o in others if not line.startswith(o))
        )
    return Betting(tuple(rounds))


def walker_from(game: Game, blocks: Blocks, round_: int, seat: int, reach: Array) -> Walker:
    """A walker that values a seat, whose opponent enters a round with some [entry, hand] reach."""
    agents = [
        AgentSpec.fixed(1 - seat, bucketing=OPPONENT),
        AgentSpec.valued(seat, opponent=OPPONENT, onward=PLAYER, bucketing=PLAYER),
    ]
    walker = Walker(blocks, game.deck(), [[agents] * game.rounds])
    block, lane = blocks.positions(round_)
    walker.reach(round_)[OPPONENT, block, :, lane] = reach
    return walker


def entry_values(walker: Walker, round_: int) -> Array:
    """The [entry, hand] counterfactual values that a walker has added up in a round."""
    return walker.blocks.to_entries(round_, walker.values(round_)[PLAYER]).astype(np.float64)


def stored_rows(strategy: Strategy, betting: Betting, round_: int) -> Array:
    """The part of a round's stored table that a cut-down betting keeps."""
    entries = [strategy.game.betting.locate(entry).entry for entry in betting.entries(round_)]
    return strategy.contents.tables[round_][entries]


class Lookahead:
    """Exact values for one table against another. Threads may share one."""

    def __init__(self, player: Strategy, opponent: Strategy) -> None:
        self.game, self._strategies = player.game, (opponent, player)
        self.symmetric = player.buckets.symmetric and opponent.buckets.symmetric
        self._kept_plans = lru_cache(_KEPT_TABLES)(self.plans)

    def values(self, board: Array, history: str, seat: int, reach: Array) -> Array:
        """[continuation, hand] counterfactual values, from the opponent's reach in that shape.

        The continuations are those of the history's round that follow it, in the usual order.
        """
        game, round_ = self.game, history.count("/")
        blocks = blocks_of(lines_through(game.betting, history))
        levels = self._levels(round_, board)
        buckets = {r: self.buckets(r, level.boards) for r, level in levels.items()}
        if len(levels) > 1:
            plans = self._kept_plans(blocks, round_ + 1, seat)
        else:  # a few boards use few buckets, which cost less to convert than all do to keep
            used, rows = zip(
                *(np.unique(each, return_inverse=True) for each in buckets[round_ + 1]), strict=True
            )
            plans = self.plans(blocks, round_ + 1, seat, used)
            buckets[round_ + 1] = (rows[OPPONENT], rows[PLAYER])
        walker, tables = walker_from(game, blocks, round_ + 1, seat, reach), Tables(plans)

        def visit(r: int, parent: int) -> None:
            level, is_last = levels[r], r == game.rounds - 1
            first, end = np.searchsorted(level.parents, [parent, parent + 1])
            for run in slices(end - first, _BOARDS_AT_ONCE if is_last else 1):
                part = slice(first + run.start, first + run.stop)
                strength, weights = strength_on(game, r, level.boards[part]), level.weights[part]
                rows = (buckets[r][OPPONENT][part], buckets[r][PLAYER][part])
                layouts = lay_out(game.deck(), strength, rows, weights, weights)
                if not is_last:
                    walker.pass_down(r, layouts, tables)
                    visit(r + 1, part.start)
                walker.pass_up(r, layouts, tables)

        visit(round_ + 1, 0)
        orbits = hand_orbits(game.deck(self.symmetric), board[None], game.deals(round_))[0]
        return orbit_means(orbits, entry_values(walker, round_ + 1))

    def buckets(self, round_: int, boards: Array) -> tuple[Array, Array]:
        """The opponent's [board, hand] buckets, and the player's."""
        opponent, player = (strategy.buckets for strategy in self._strategies)
        theirs = opponent.of(round_, boards)
        return theirs, theirs if player is opponent else player.of(round_, boards)

    def plans(
        self, blocks: Blocks, first_round: int, seat: int, buckets: tuple[Array, ...] | None = None
    ) -> TableSet:
        """Both seats' realization weights from some round on, in all buckets or in some."""
        plans = {}
        for r in range(first_round, self.game.rounds):
            for agent, own_seat in ((OPPONENT, 1 - seat), (PLAYER, seat)):
                table = stored_rows(self._strategies[agent], blocks.betting, r)
                table = table if buckets is None else table.take(buckets[agent], axis=2)
                plans[r, own_seat] = realization_table(blocks, r, own_seat, table, scale(table))
        return plans

    def _levels(self, round_: int, board: Array) -> dict[int, Level]:
        levels, earlier = {}, board[None]
        for r in range(round_ + 1, self.game.rounds):
            dealt = [deal_from(self.game, r, parent, self.symmetric) for parent in earlier]
            boards, weights = (np.concatenate(parts) for parts in zip(*dealt, strict=True))
            parents = np.repeat(np.arange(len(dealt)), [len(part) for part, _ in dealt])
            levels[r], earlier = Level(boards, parents, weights, boards), boards
        return levels


class PolicyLookahead(BoardWalk):
    """The same values for any policies, which are asked board by board. It is far slower.

    Only the values of the hands in the [hand] mask `valued` are right.
    """

    def __init__(self, player: Policy, opponent: Policy, seat: int, valued: Array) -> None:
        super().__init__(player.game, seat, symmetric=False)
        self._player, self._opponent, self._valued = player, opponent, valued

    def their_probs(self, round_: int, board: Array, entries: Array, reach: Array) -> ActionProbs:
        return self._opponent.seat_probs(round_, board, entries, 1 - self.seat, reach > 0)

    def own_probs(self, round_: int, board: Array, entries: Array, reach: Array) -> ActionProbs:
        wanted = reach.any(axis=1, keepdims=True) & self._valued
        return self._player.seat_probs(round_, board, entries, self.seat, wanted)
