"""The rest of a hand from the start of one round, with every board and no abstraction."""

import threading
from math import comb, prod

import numpy as np

from hulhe.cards.deck import CARD_ENTRIES
from hulhe.cards.ranking import weakest_first
from hulhe.cards.symmetry import extensions
from hulhe.engine.game_tree.blocks import masks, pay_at
from hulhe.engine.game_tree.deals import strength_on
from hulhe.engine.spot.kernel import (
    RANKED,
    Discounts,
    Mode,
    PlayerTables,
    Street,
    Sweep,
    pass_down,
    pass_up,
    sweep_board,
)
from hulhe.engine.treeplex import Templates, Treeplex
from hulhe.game.betting import ACTIONS, Betting
from hulhe.game.rules import Game
from hulhe.jit.alignment import aligned_zeros
from hulhe.jit.static import Static
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH
from hulhe.runtime.memory import require_memory

_NO_DISCOUNTS = (1.0, 1.0, 0.0)
_ONE_ROW = Static(1)
#: Groups of hands in a job: about half a millisecond's work.
_GROUPS_A_JOB = 3000


class SpotTree:
    """Tables and passes. A *depth* counts rounds from the spot's own, and `hands` are the deck's.

    Both seats' tables cover all of `hands`. `stake` is what each player already has in the pot.
    """

    def __init__(self, game: Game, round_: int, board: Array, stake: float, hands: Array) -> None:
        self.game, self.round, self.stake, self.hands = game, round_, stake, hands
        self.betting = Betting(game.betting.rounds[round_:])
        self.depths = range(len(self.betting.rounds))
        self._groups, self._local = -(-len(hands) // WIDTH), threading.local()
        templates = Templates.covering(game.betting)
        self._treeplexes: dict[tuple[int, int], Treeplex] = {}
        for depth, rules in enumerate(self.betting.rounds):
            first = templates.last if depth == self.depths[-1] else templates.early
            self._treeplexes[depth, rules.first_seat] = first
            self._treeplexes[depth, 1 - rules.first_seat] = first.opponent
        self._statics = {key: Static(treeplex) for key, treeplex in self._treeplexes.items()}
        self.table_bytes = self._table_bytes()
        require_memory(
            self.table_bytes,
            f"This spot, with {len(hands):,} hands in its ranges,",
            "Narrow the ranges, or start from a later round.",
        )
        #: By depth, [board, card].
        self.boards = [board[None]]
        for size in game.board_cards[round_ + 1 :]:
            longer = extensions(game.deck(), self.boards[-1], size)
            self.boards.append(longer.reshape(-1, longer.shape[2]))
        self._streets = [self._street(depth) for depth in self.depths]
        self._regret = {key: self._player_tables(*key) for key in self._treeplexes}
        self._average = {
            key: player._replace(table=aligned_zeros(*player.table.shape))
            for key, player in self._regret.items()
        }
        # By depth and stem, with a blank last stem for continuations that the game lacks.
        counts = [*(self._stem_count(depth) for depth in self.depths), 0]
        self._reach, self._value = (
            [aligned_zeros(count + 1, self._groups, WIDTH) for count in counts] for _ in "12"
        )

    def learn(self, seat: int, reach: Array, discounts: Discounts, workers: Workers) -> Array:
        """Update a seat's regrets and its opponent's average. Return the seat's [hand] values."""
        return self._pass(seat, reach, Mode.LEARN, discounts, workers)

    def values(self, seat: int, reach: Array, responds: bool, workers: Workers) -> Array:
        """A seat's [hand] counterfactual values against the opponent's average strategy."""
        return self._pass(
            seat, reach, Mode.RESPOND if responds else Mode.FOLLOW, _NO_DISCOUNTS, workers
        )

    def stem_values(self, depth: int, stem: int) -> Array:
        """[hand] values at a later stem, from the last pass."""
        return np.array(self._value[depth][stem].ravel()[: len(self.hands)], float)

    def action_probs(self, depth: int, node: int, decision: str) -> Array:
        """[hand, action] probabilities of the average strategy. Where it has none, it calls."""
        rules = self.betting.rounds[depth]
        player = self._average[depth, rules.actor(decision)]
        lock = player.lock_of[node % len(player.lock_of)]
        found = np.zeros((len(self.hands), len(ACTIONS)))
        for action in rules.actions(decision):
            weights, locked = (
                self._sequence(table, depth, decision + action).ravel()[: len(self.hands)]
                for table in (player.table[node], player.locks[lock])
            )
            found[:, ACTIONS.index(action)] = np.where(locked >= 0, locked, weights)
        found[:, ACTIONS.index("c")] += ~found.any(axis=1)
        found /= found.sum(axis=1, keepdims=True)
        return found

    def lock(
        self, depth: int, entry: int, decision: str, hands: Array, action_probs: Array
    ) -> None:
        """Fix the [action] probabilities of the hands in a [hand] mask, on every board."""
        rules = self.betting.rounds[depth]
        key = (depth, rules.actor(decision))
        player = self._regret[key]
        if not player.lock_of[entry]:
            player.lock_of[entry] = len(player.locks)
            locks = np.concatenate([player.locks, player.locks[:1]])
            for players in (self._regret, self._average):
                players[key] = players[key]._replace(locks=locks)
        table, chosen = self._regret[key].locks[player.lock_of[entry]], self._in_groups(hands) > 0
        for action in rules.actions(decision):
            self._sequence(table, depth, decision + action)[chosen] = action_probs[
                ACTIONS.index(action)
            ]

    def set_average(self, depth: int, board: int, decision: str, action_probs: Array) -> None:
        """Make the average play some [entry, hand, action] probabilities on one board."""
        rules, first = self.betting.rounds[depth], board * len(action_probs)
        table = self._average[depth, rules.actor(decision)].table[first : first + len(action_probs)]
        for action in rules.actions(decision):
            weights = self._in_groups(action_probs[..., ACTIONS.index(action)])
            self._sequence(table, depth, decision + action)[:] = weights

    def clear_average(self) -> None:
        """Forget both seats' average."""
        for player in self._average.values():
            player.table.fill(0)

    def against(self, depth: int, board: int, reach: Array) -> tuple[Array, Array]:
        """By hand: the opponent reach that it can meet, and that beaten less that lost to."""
        work, count = self._scratch()[1], len(self.hands)
        work.lost[:count, :2], work.shown[:count, :2] = np.outer(reach, [1, -1]), 0
        work.shown[:count, 1], work.cf_values[:count] = reach, 0
        sweep_board(_ONE_ROW, self._streets[depth], board, work)
        return work.cf_values[:count, 0].astype(float), work.cf_values[:count, 1].astype(float)

    def _pass(
        self, seat: int, reach: Array, mode: Mode, discounts: Discounts, workers: Workers
    ) -> Array:
        players = self._regret if mode == Mode.LEARN else self._average
        self._reach[0][0].ravel()[: len(reach)] = reach

        def down(stems: tuple[int, int]) -> None:
            treeplex, player = self._statics[depth, 1 - seat], players[depth, 1 - seat]
            here, onward = self._reach[depth : depth + 2]
            pass_down(treeplex, self._streets[depth], player, stems, here, onward, *self._scratch())

        def up(stems: tuple[int, int]) -> None:
            pass_up(
                self._statics[depth, seat],
                self._streets[depth],
                players[depth, seat],
                players[depth, 1 - seat],
                stems,
                int(mode),
                discounts,
                self._average[depth, 1 - seat].table,
                self._reach[depth],
                self._value[depth],
                self._value[depth + 1],
                *self._scratch(),
            )

        route = [(down, d) for d in self.depths[:-1]] + [(up, d) for d in self.depths[::-1]]
        for job, depth in route:
            size = max(1, _GROUPS_A_JOB // (self._groups * self._streets[depth].siblings))
            parts = [(one.start, one.stop) for one in slices(self._stem_count(depth), size)]
            if len(parts) == 1:
                job(parts[0])
            else:
                workers.run(job, parts)
        return self.stem_values(0, 0)

    def _stem_count(self, depth: int) -> int:
        return len(self.boards[depth - 1]) * self.betting.entry_count(depth) if depth else 1

    def _table_bytes(self) -> int:
        game, cards = self.game, len(self.game.deck().cards)
        later = range(self.round + 1, game.rounds)
        deals = [comb(cards - game.board_size(r - 1), game.board_cards[r]) for r in later]
        sequences = sum(
            prod(deals[:depth]) * self.betting.entry_count(depth) * treeplex.sequence_count
            for (depth, _), treeplex in self._treeplexes.items()
        )
        return 2 * sequences * self._groups * WIDTH * 4

    def _street(self, depth: int) -> Street:
        game, boards, round_ = self.game, self.boards[depth], self.round + depth
        keys = weakest_first(strength_on(game, round_, boards)[:, self.hands])
        order, strength = keys & 2047, keys >> 32
        ranked = np.empty(keys.shape, RANKED)
        ranked["hand"] = order
        ranked["tie_end"] = [np.searchsorted(one, one, "right") for one in strength]
        cards = game.deck().card_pairs[self.hands]
        ranked["card_a"], ranked["card_b"] = cards[order, 0], cards[order, 1]
        own = self.betting.rounds[depth].continuations
        ways = [
            own.index(end) if end in own else -1 for end in self._treeplexes[0, 0].continuations
        ]
        return Street(
            ranked=ranked,
            blocked=(strength < 0).sum(axis=1),
            live=self._in_groups(game.deck().live(boards)[:, self.hands]),
            ways=np.array(ways),
            way_count=len(own),
            siblings=len(boards) // len(self.boards[depth - 1]) if depth else 1,
            chance=1 / game.ways_to_deal(round_) if depth else 1.0,
        )

    def _player_tables(self, depth: int, seat: int) -> PlayerTables:
        treeplex, rules = self._treeplexes[depth, seat], self.betting.rounds[depth]
        stakes = self.stake + np.array(self.betting.stakes(depth))
        pay = aligned_zeros(len(stakes), treeplex.end_count, WIDTH)
        for i, end in enumerate(treeplex.ends):
            if end in rules.ends:
                pay[:, i] = pay_at(rules, end, seat, stakes)[:, None]
        legal, uniform = (
            np.outer(one, np.ones(WIDTH)).astype("f4") for one in masks(rules, treeplex)[:2]
        )
        size = self._groups * treeplex.sequence_count
        return PlayerTables(
            table=aligned_zeros(len(self.boards[depth]) * len(stakes), size, WIDTH),
            locks=np.full((1, size, WIDTH), -1, np.float32),
            lock_of=np.zeros(len(stakes), np.int64),
            uniform=uniform,
            legal=legal,
            pay=pay,
        )

    def _in_groups(self, by_hand: Array) -> Array:
        """[..., hand] as float32 [..., group, lane]."""
        padded = np.zeros((*by_hand.shape[:-1], self._groups * WIDTH), np.float32)
        padded[..., : len(self.hands)] = by_hand
        return padded.reshape(*by_hand.shape[:-1], self._groups, WIDTH)

    def _sequence(self, table: Array, depth: int, sequence: str) -> Array:
        """A view of one sequence's [..., group, lane] part of a table."""
        treeplex = self._treeplexes[depth, self.betting.rounds[depth].actor(sequence[:-1])]
        return table[..., treeplex.sequences.index(sequence) :: treeplex.sequence_count, :]

    def _scratch(self) -> tuple[Array, Sweep]:
        if not hasattr(self._local, "scratch"):
            treeplexes = self._treeplexes.values()
            size = max(treeplex.rows_a_hand for treeplex in treeplexes)
            counts = [self._groups * WIDTH] * 3 + [CARD_ENTRIES]
            work = Sweep(*(aligned_zeros(count * size, WIDTH) for count in counts))
            self._local.scratch = (
                np.zeros(self._treeplexes[0, 0].continuation_count, np.int64),
                work,
            )
        return self._local.scratch  # type: ignore[no-any-return]
