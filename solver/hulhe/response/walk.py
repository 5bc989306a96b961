"""The walk over the real game's boards, cut into independent jobs: one for each flop.

Here a *flop* is any board of the second round. The first round is left to `opening`, because the
best play there depends on all the flops together.
"""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import comb

import numpy as np

from hulhe.cards.symmetry import hand_orbits
from hulhe.engine.game_tree.blocks import Blocks, blocks_of
from hulhe.engine.game_tree.deals import NO_CARDS, deal_from, strength_on
from hulhe.engine.game_tree.layout import Layouts, Orbits, lay_out
from hulhe.engine.game_tree.specs import AgentSpec, Task
from hulhe.engine.game_tree.walker import Tables, TableSet, Walker
from hulhe.jit.alignment import aligned_zeros
from hulhe.parallel.workers import slices
from hulhe.response.players import Player, TablePlayer
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

#: Agent 0 is the player being measured. The responder responds to it, or is a second fixed player.
TARGET, RESPONDER = 0, 1


@dataclass(frozen=True)
class Root:
    """A board of the first round, with its *hand classes*: hands that suit symmetry makes alike."""

    board: Array
    weight: float
    class_of: Array  #: [hand]; blocked hands have classes too, with no value
    layout: Layouts
    tables: list[Tables]
    target_rows: Array  #: [hand]
    responder_rows: Array  #: [hand]

    @property
    def classes(self) -> int:
        """The number of hand classes."""
        return int(self.class_of.max()) + 1

    def sum_by_class(self, by_hand: Array) -> Array:
        """[..., hand] as float64 [..., class]."""
        order = np.argsort(self.class_of, kind="stable")
        starts = np.searchsorted(self.class_of[order], np.arange(self.classes))
        return np.add.reduceat(by_hand[..., order], starts, axis=-1, dtype=np.float64)


@dataclass(frozen=True)
class Flop:
    """One job."""

    root: int
    board: Array
    weight: float  #: the probability that it stands for, given the root and two hands


class Walk:
    """A responder in each of some `seats` against `target`. If none is given, it responds best.

    A responder brings followers, who play as the target would until some round and respond from
    there on. A *channel* is the responder or a follower: channel `k` deviates from round `k + 1`.
    """

    def __init__(
        self, target: Player, responder: Player | None = None, seats: tuple[int, ...] = (0, 1)
    ) -> None:
        self.target, self.responder, self.seats, self.game = target, responder, seats, target.game
        self.blocks = blocks_of(self.game.betting)
        players = [target] if responder is None else [target, responder]
        self.symmetric = all(player.symmetric for player in players)
        self.channels = max(1, self.game.rounds - 1) if responder is None else 1
        self._local = threading.local()
        self._batch = min(player.batch for player in players)
        #: By seat, the blocks that are walked, and the target's tables that are laid out for them.
        self._walked: list[tuple[Blocks, TableSet]] = [(self.blocks, {})] * len(seats)
        if responder is None and type(target) is TablePlayer and self.game.rounds > 2:
            self._walked = [target.packed(1 - seat) for seat in seats]
        boards, weights = deal_from(self.game, 0, NO_CARDS, self.symmetric)
        self.roots = [self._root(*pair) for pair in zip(boards, weights, strict=True)]

    def __reduce__(self) -> tuple[object, ...]:
        return Walk, (self.target, self.responder, self.seats)

    def flops(self) -> Iterator[Flop]:
        """Every job, in a fixed order."""
        for index, root in enumerate(self.roots if self.game.rounds > 1 else []):
            boards, weights = deal_from(self.game, 1, root.board, self.symmetric)
            yield from (Flop(index, *pair) for pair in zip(boards, weights, strict=True))

    def run(self, flop: Flop, value_sum: TableSet | None = None) -> Array:
        """float32 [seat, channel, entry, class] counterfactual values of reaching a flop.

        In a round for which `value_sum` has tables, the responder's leaf values are added to them.
        """
        root, walkers = self.roots[flop.root], self._walkers(value_sum or {})
        for walker, tables in zip(walkers, root.tables, strict=True):
            walker.pass_down(0, root.layout, tables)
        self._visit(walkers, 1, flop.board[None], np.ones(1), 1.0, value_sum or {})
        block, lane = self.blocks.positions(1)
        by_hand = np.array([walker.values(1)[RESPONDER:, block, :, lane] for walker in walkers])
        return root.sum_by_class(by_hand.swapaxes(1, 2)).astype(np.float32)

    def along(self, boards: Array) -> Array:
        """[board, seat] chips a hand that a fixed responder wins, given each complete board."""
        game, walkers = self.game, self._walkers({})
        chips = np.empty((len(boards), len(self.seats)))
        left = len(game.deck().cards) - boards.shape[1]
        pairs = comb(left, game.hole_cards) * comb(left - game.hole_cards, game.hole_cards)
        for b, board in enumerate(boards[:, None]):
            path = [
                self._lay_out(r, board[:, : game.board_size(r)], np.ones(1), 1.0, blocking=board)
                for r in range(game.rounds)
            ]
            for s, walker in enumerate(walkers):
                walker.values(0).fill(0)
                for r, (layout, policies, _) in enumerate(path[:-1]):
                    walker.pass_down(r, layout, Tables(policies[s]))
                for r, (layout, policies, _) in reversed(list(enumerate(path))):
                    walker.pass_up(r, layout, Tables(policies[s]))
                chips[b, s] = walker.values(0)[RESPONDER].sum(dtype=np.float64) / pairs
        return chips

    def first_round_values(self, root: Root) -> list[Array]:
        """By seat, the responder's [hand, leaf] winnings within the first round alone."""
        hands, by_seat = len(root.class_of), []
        strength = strength_on(self.game, 0, root.board[None])
        bucketings = (root.target_rows[None], np.arange(hands)[None])
        layout = lay_out(self.game.deck(), strength, bucketings, np.ones(1), np.ones(1))
        for seat, tables in zip(self.seats, root.tables, strict=True):
            agents = [
                AgentSpec.fixed(1 - seat),
                AgentSpec.best_responder(
                    seat, opponent=TARGET, onward=RESPONDER, bucketing=1, task=Task.SUM_VALUES
                ),
            ]
            value_sum = aligned_zeros(1, hands, self.blocks.treeplex(0, seat).leaf_count, WIDTH)
            walker = Walker(self.blocks, self.game.deck(), [[agents] * self.game.rounds])
            walker.pass_up(0, layout, Tables(tables.policy, value_sum={(0, seat): value_sum}))
            by_seat.append(value_sum[0, :, :, 0])
        return by_seat

    def _root(self, board: Array, weight: float) -> Root:
        boards = board[None]
        orbits = hand_orbits(self.game.deck(self.symmetric), boards, self.game.deals(0))[0]
        layout, policies, bucketings = self._lay_out(0, boards, np.ones(1), 1.0)
        tables = [Tables(policy) for policy in policies]
        class_of = np.unique(orbits, return_inverse=True)[1]
        own = bucketings[0] if self.responder is None else bucketings[1]
        return Root(board, weight, class_of, layout, tables, bucketings[0][0], own[0])

    def _walkers(self, value_sum: TableSet) -> list[Walker]:
        """This thread's. Their arrays are large, and so are kept from one flop to the next."""
        kept, sums = vars(self._local), frozenset(value_sum)
        if kept.get("sums") != sums:
            kept.update(sums=sums, walkers=self._new_walkers(value_sum))
        walkers: list[Walker] = kept["walkers"]
        return walkers

    def _new_walkers(self, value_sum: TableSet) -> list[Walker]:
        pass_specs = [
            [self._agents(r, seat, (r, seat) in value_sum) for r in range(self.game.rounds)]
            for seat in self.seats
        ]
        return [
            Walker(blocks, self.game.deck(), [pass_spec])
            for (blocks, _), pass_spec in zip(self._walked, pass_specs, strict=True)
        ]

    def _agents(self, round_: int, seat: int, sums_values: bool) -> list[AgentSpec]:
        own = partial(AgentSpec.valued, seat, opponent=TARGET)
        responds = own
        if self.responder is None:
            is_last = round_ == self.game.rounds - 1
            responds = partial(AgentSpec.best_responder, seat, opponent=TARGET, by_hand=is_last)
        task = Task.SUM_VALUES if sums_values else Task.VALUE
        agents = [AgentSpec.fixed(1 - seat), responds(onward=RESPONDER, bucketing=1, task=task)]
        for channel in range(1, self.channels):
            task = Task.VALUE if round_ <= channel else Task.NOTHING
            onward = RESPONDER if round_ == channel else RESPONDER + channel
            agents.append(own(onward=onward, task=task))
        return agents

    def _lay_out(
        self,
        round_: int,
        boards: Array,
        weights: Array,
        chance_prob: float,
        blocking: Array | None = None,
    ) -> tuple[Layouts, list[TableSet], tuple[Array, Array]]:
        """Layouts, the tables that each of the responder's seats needs, and both players' rows."""
        rows, realization = self.target.on(round_, boards)
        own_realization: TableSet = realization
        deck, deals = self.game.deck(self.symmetric), self.game.deals(round_)
        strength = strength_on(self.game, round_, boards if blocking is None else blocking)
        laid_out = partial(
            lay_out, self.game.deck(), strength, weights=weights, chance_probs=chance_prob * weights
        )
        if self.responder is not None:
            own_rows, own_realization = self.responder.on(round_, boards)
            layouts = laid_out((rows, own_rows))
        elif round_ == self.game.rounds - 1:
            own_rows = rows
            layouts = laid_out((rows, rows), orbits=Orbits.of(deck, boards, deals))
        else:
            # Only one board of each orbit is walked, so only sums over orbits of hands are right.
            own_rows = hand_orbits(deck, boards, deals)
            # Hands' reach and values are then read in the order in which they lie in memory.
            layouts = laid_out((rows, own_rows), in_second_order=True)
        policies = [
            {
                (round_, seat): own_realization[round_, seat],
                (round_, 1 - seat): realization[round_, 1 - seat],
            }
            | packed
            for seat, (_, packed) in zip(self.seats, self._walked, strict=True)
        ]
        return layouts, policies, (rows, own_rows)

    def _visit(
        self,
        walkers: list[Walker],
        round_: int,
        boards: Array,
        weights: Array,
        chance_prob: float,
        value_sum: TableSet,
    ) -> None:
        last = round_ == self.game.rounds - 1
        for part in slices(len(boards), self._batch if last else 1):
            layouts, policies, _ = self._lay_out(round_, boards[part], weights[part], chance_prob)
            tables = [Tables(policy, value_sum=value_sum) for policy in policies]
            if not last:
                for walker, own in zip(walkers, tables, strict=True):
                    walker.pass_down(round_, layouts, own)
                later = deal_from(self.game, round_ + 1, boards[part.start], self.symmetric)
                self._visit(
                    walkers, round_ + 1, *later, chance_prob * weights[part.start], value_sum
                )
            for walker, own in zip(walkers, tables, strict=True):
                walker.pass_up(round_, layouts, own)
