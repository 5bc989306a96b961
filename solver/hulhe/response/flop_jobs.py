"""The walk over the real game's boards, cut into independent jobs: one for each flop.

Here a *flop* is any board of the second round. The first round is worked out afterwards, because
the best play there depends on all the flops together.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import comb

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.cards.symmetry import count_orbits, hand_orbits
from hulhe.engine import formulas
from hulhe.engine.game_tree.blocks import Blocks, blocks_of
from hulhe.engine.game_tree.deals import NO_CARDS, deal_from, strength_on
from hulhe.engine.game_tree.layout import Layouts, Orbits, lay_out
from hulhe.engine.game_tree.specs import AgentSpec, Task
from hulhe.engine.game_tree.walker import Tables, TableSet, Walker
from hulhe.game.rules import Game
from hulhe.jit.alignment import aligned_zeros
from hulhe.parallel.workers import Workers, slices
from hulhe.response.estimate import Estimator
from hulhe.response.first_round import FirstRound, followed
from hulhe.response.kernel_tables import KernelTables, StrategyTables
from hulhe.response.textures import texture_order
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.storage.cache import cached_map, digest
from hulhe.strategy.policy import Policy

#: Agent 0 is the player being measured. The responder responds to it, or is a second fixed player.
TARGET, RESPONDER = 0, 1

#: Part of the cache key: raise it whenever a flop's result would come out differently.
_RESULT_VERSION = "1"
#: A walk of up to this many hands by entries takes seconds.
_QUICK_WORK = 3e9
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def is_quick(game: Game, symmetric: bool) -> bool:
    """Whether a walk over all of a game's boards takes only seconds."""
    last = game.rounds - 1
    boards = count_orbits(game.deck(symmetric), game.deals(last))
    return boards * len(game.deck().hands) * game.betting.entry_count(last) <= _QUICK_WORK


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

    @property
    def members(self) -> Array:
        """[class] one hand of each."""
        return np.unique(self.class_of, return_index=True)[1]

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


@dataclass(frozen=True)
class Totals:
    """What the responder wins over all flops, exactly or by an estimate, in chips a hand."""

    by_seat: Array
    interval: tuple[float, float] | None  #: 95%, for the mean of the seats; None if it is exact
    continuation_values: Array  #: [seat, deviation, entry, class] values of entering round two
    reply_values: Array  #: [seat, entry, class] those on which the first round's reply is chosen
    #: Each flop with its probability, and what the responder wins there after following the
    #: strategy in the first round. It is empty if the first round has a board.
    by_flop: list[tuple[Flop, float, float]]
    flops: int


class FlopJobs:
    """A responder in each of some `seats` against `target`. If none is given, it responds best.

    A best response is found together with those of its *followers*, who play as the target does
    until some round and respond from there on. Results have an axis `deviation` for them: at index
    `k`, the responder starts to deviate in round `k + 1`.
    """

    def __init__(
        self,
        target: KernelTables,
        responder: KernelTables | None = None,
        seats: tuple[int, ...] = (0, 1),
    ) -> None:
        self.target, self.responder, self.seats, self.game = target, responder, seats, target.game
        self.blocks = blocks_of(self.game.betting)
        players = [target] if responder is None else [target, responder]
        self.symmetric = all(player.symmetric for player in players)
        self.deviations = max(1, self.game.rounds - 1) if responder is None else 1
        self.is_quick = is_quick(self.game, self.symmetric)
        #: The CPU time that the flops taken from the cache cost when they were run.
        self.recalled_seconds = 0.0
        self._local = threading.local()
        self._batch = min(player.batch for player in players)
        #: By seat, the blocks that are walked, and the target's tables that are laid out for them.
        self._walked: list[tuple[Blocks, TableSet]] = [(self.blocks, {})] * len(seats)
        if responder is None and type(target) is StrategyTables and self.game.rounds > 2:
            self._walked = [target.packed(1 - seat) for seat in seats]
        boards, weights = deal_from(self.game, 0, NO_CARDS, self.symmetric)
        self.roots = [self._root(*pair) for pair in zip(boards, weights, strict=True)]

    def __reduce__(self) -> tuple[object, ...]:
        return FlopJobs, (self.target, self.responder, self.seats)

    def flops(self) -> Iterator[Flop]:
        """Every job, in a fixed order."""
        for index, root in enumerate(self.roots if self.game.rounds > 1 else []):
            boards, weights = deal_from(self.game, 1, root.board, self.symmetric)
            yield from (Flop(index, *pair) for pair in zip(boards, weights, strict=True))

    def can_sample(self, flops: int) -> bool:
        """Whether the game has flops to sample, and more than this many."""
        game = self.game
        if game.rounds == 1 or game.board_cards[0]:
            return False
        return flops < count_orbits(game.deck(self.symmetric), game.deals(1))

    def exact(self, workers: Workers, progress: OnProgress = silent, stage: str = "") -> Totals:
        """Add up every flop, in a fixed order of which any prefix is a fair sample."""
        flops, first = list(self.flops()), self.first_rounds
        order = np.argsort(np.arange(len(flops)) * _GOLDEN_RATIO % 1, kind="stable")
        flops = [flops[i] for i in order]
        weights = [flop.weight * self.roots[flop.root].weight for flop in flops]
        starts, whole = np.cumsum([0, *(root.classes for root in self.roots)]), sum(weights)
        total = np.zeros((len(first), self.deviations, len(first[0].allows), starts[-1]))
        by_flop, seen = [], 0.0
        for i, (flop, result) in enumerate(zip(flops, self.results(flops, workers), strict=True)):
            share = weights[i] / whole
            values = result.astype(np.float64) * whole / self.game.hand_pairs
            total[..., starts[flop.root] : starts[flop.root + 1]] += share * values
            seen += share
            note = f"{i + 1:,} of {len(flops):,} boards"
            if len(self.roots) == 1:
                by_flop.append((flop, share, float(followed(first, values)[0].sum())))
                if not self.is_quick:
                    so_far = self.game.to_mbb(self._winnings(total / seen).mean())
                    note = f"{i + 1:,} of {len(flops):,} flops, roughly {so_far:.0f} mbb/g so far"
            progress(Progress(stage, (i + 1) / len(flops), note))
        return Totals(self._winnings(total), None, total, total[:, 0], by_flop, len(flops))

    def sampled(
        self, count: int, seed: int, workers: Workers, progress: OnProgress = silent
    ) -> Totals:
        """Estimate a best response in both seats from `count` flops; see `can_sample`."""
        progress(Progress("Best response", 0.0))
        flops, estimator = self.estimator(workers)
        picks = estimator.pick(count, seed)
        distinct, place = np.unique(picks, return_inverse=True)
        results = []
        for values in self.results([flops[i] for i in distinct], workers):
            results.append(values.astype(np.float64) * estimator.scale)
            note = f"{len(results)} of {len(distinct)} flops"
            progress(Progress("Best response", len(results) / len(distinct), note))
        sample = np.array(results)[place]
        by_seat, interval, reply_values = estimator.estimate(picks, sample)
        lost = followed(self.first_rounds, sample)[:, 0].sum(axis=1).tolist()
        by_flop = [(flops[i], 1 / count, chips) for i, chips in zip(picks, lost, strict=True)]
        return Totals(by_seat, interval, sample.mean(axis=0), reply_values, by_flop, count)

    def estimator(self, workers: Workers) -> tuple[list[Flop], Estimator]:
        """Every flop, with similar ones side by side, and an estimator that picks among them."""
        flops = list(self.flops())
        flops = [flops[i] for i in texture_order(np.array([flop.board for flop in flops]))]
        boards, weights = np.array([f.board for f in flops]), np.array([f.weight for f in flops])
        first_round = self.roots[0].class_of, self.first_rounds
        known = self.known_winnings(boards)
        return flops, Estimator(self.game, *first_round, boards, weights, known, workers)

    def known_winnings(self, boards: Array) -> dict[int, Array]:
        """By entry, [flop, seat, class] chips that are known to be close to a hand's on each."""
        return {}

    def results(self, flops: Sequence[Flop], workers: Workers) -> Iterator[Array]:
        """What `run` gives for each flop. Slow ones are cached, so that a stopped run goes on."""
        players = [player for player in (self.target, self.responder) if player]
        digests = [None] if self.is_quick else [player.digest() for player in players]
        if None in digests:
            yield from workers.spread(self.run, flops)
            return
        folder = f"flops/{digest(_RESULT_VERSION, str(self.seats), *map(str, digests))}"
        names = [f"{folder}/flop-{format_cards(flop.board)}" for flop in flops]
        for result, was_kept in cached_map(partial(workers.spread, self._timed), flops, names):
            self.recalled_seconds += float(result["cpu_seconds"]) * was_kept
            yield result["values"]

    def run(self, flop: Flop, value_sum: TableSet | None = None) -> Array:
        """float32 [seat, deviation, entry, class] counterfactual values of reaching a flop.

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

    @cached_property
    def first_rounds(self) -> list[FirstRound]:
        """One for each of the seats."""
        values = [self._first_round_values(root) for root in self.roots]
        return [self._first_round(i, [own[i] for own in values]) for i in range(len(self.seats))]

    def _winnings(self, continuation_values: Array) -> Array:
        """The responder's chips a hand in each seat."""
        return np.array(
            [
                first.value(first.realization, own[0])
                if self.responder
                else first.best_value(own[0])
                for first, own in zip(self.first_rounds, continuation_values, strict=True)
            ]
        )

    def _timed(self, flop: Flop) -> dict[str, Array]:
        start = time.thread_time()
        values = self.run(flop)
        return {"values": values, "cpu_seconds": np.array(time.thread_time() - start)}

    def _first_round(self, index: int, by_root: list[Array]) -> FirstRound:
        seat, game, within, realization = self.seats[index], self.game, [], []
        for root, values in zip(self.roots, by_root, strict=True):
            within.append(root.sum_by_class(values.T).T * root.weight / game.hand_pairs)
            policy = root.tables[index].policy[0, seat]
            realization.append(policy[0, root.responder_rows[root.members], :, 0])
        treeplex, order = self.blocks.treeplex(0, seat), self.blocks.order(0, seat)
        penalty = self.blocks.arrays.penalty[0, order, : treeplex.leaf_count, 0]
        entries = game.betting.rounds[0].continuations if game.rounds > 1 else ()
        allows = [formulas.leaf_totals(treeplex, {end: 1.0}) for end in entries]
        return FirstRound(
            np.concatenate(within) + penalty,
            np.reshape(allows, (len(entries), treeplex.leaf_count)),
            np.concatenate(realization).astype(np.float64),
            treeplex.groups,
        )

    def _first_round_values(self, root: Root) -> list[Array]:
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
        for deviation in range(1, self.deviations):
            task = Task.VALUE if round_ <= deviation else Task.NOTHING
            onward = RESPONDER if round_ == deviation else RESPONDER + deviation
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
            # Boards that differ only in their suits are walked once. A single hand's value is then
            # wrong, but the sum over hands that differ only in suits is right, so they share a row.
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


class SearchingPolicy(Policy):
    """A policy that solves spots in play. It is measured far sooner by jobs of its own."""

    def flop_jobs(self, workers: Workers, progress: OnProgress) -> FlopJobs:
        """A best response to it in both seats, ready for many flops."""
        raise NotImplementedError
