"""Monte Carlo CFR by external sampling and by outcome sampling (Lanctot et al. 2009).

An iteration deals one hand to each seat and one board, and each seat learns from those cards.
Unlike the paper's, iterations have linear weights. Both methods run on one thread.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from itertools import permutations
from math import perm, prod
from typing import Any, TypeAlias

import numpy as np

from hulhe.abstraction.seats import SeatBuckets, row_counts
from hulhe.cards.ranking import dealt_strengths
from hulhe.cfr.tables import RowKind, State, average_probabilities
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.walker import TableSet
from hulhe.game.betting import ACTIONS
from hulhe.game.rng import deal, key_of, rolls, shuffled_decks, splitmix64
from hulhe.jit.decorators import inlined, kernel
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

_FOLD, _SHOWDOWN = -1, -2
#: Indices are unsigned, which spares the kernels a test for a negative one at each look-up.
_NODE = np.dtype(
    [
        ("seat", "i8"),  # who acts, or how the hand ended
        ("pay", "f8"),  # what seat 0 wins by a fold, or with the better hand
        ("table", "u8"),  # 2 * round + seat
        ("stride", "u8"),  # the cells from one bucket to the next
        ("cell", "u8", 3),  # by action, bucket 0's place in the flat tables
        ("child", "u8", 3),
        ("legal", "f8", 3),  # 1 or 0. An illegal action reads some cell, and adds zero to it.
        ("even", "f8", 3),  # the same, scaled to sum to 1
    ]
)
#: One of the learner's decisions in a sampled hand. `probability` leaves out its exploration.
_CHOICE = np.dtype([("node", "u8"), ("action", "u8"), ("probability", "f8")])
#: In outcome sampling, the chance that the learner picks an action evenly. It is the paper's value.
_EXPLORATION = 0.6
#: Outcome sampling lists a game's deals once, if there are no more than this.
_MOST_LISTED_DEALS = 20_000

_ByAction: TypeAlias = tuple[float, float, float]
#: A hand that outcome sampling is playing: its node, how many choices the learner has made, and the
#: iteration's weight over the chance of those choices. The cards and the opponent are sampled as
#: they play, so their chances cancel.
_Hand: TypeAlias = tuple[np.uint64, int, float]
#: The shape of each table, by round and seat, in the order that they have in a flat array.
_Shapes: TypeAlias = dict[tuple[int, int], tuple[int, int, int, int]]


def node_numbers(blocks: Blocks) -> dict[str, int]:
    """The number of each history, breadth first. One that starts a round ends in a slash."""
    histories = [""]
    for history in histories:
        r, within = history.count("/"), history.rpartition("/")[2]
        for action in blocks.betting.rounds[r].actions(within):
            goes_on = within + action in blocks.betting.rounds[r].continuations
            histories.append(history + action + ("/" if goes_on and r < blocks.last_round else ""))
    return {history: number for number, history in enumerate(histories)}


def _starts(shapes: _Shapes) -> list[int]:
    """Where each table starts in a flat array, and where the last one ends."""
    return [0, *np.cumsum([prod(shape) for shape in shapes.values()]).tolist()]


def _tables(flat: Array, shapes: _Shapes) -> TableSet:
    parts = np.split(flat, _starts(shapes)[1:-1])
    return {key: part.reshape(shapes[key]) for key, part in zip(shapes, parts, strict=True)}


def _tree(blocks: Blocks, shapes: _Shapes) -> Array:
    betting, numbers, starts = blocks.betting, node_numbers(blocks), _starts(shapes)
    rounds = range(len(betting.rounds))
    positions, stakes = [blocks.positions(r) for r in rounds], [betting.stakes(r) for r in rounds]
    entries = {way: entry for r in rounds for entry, way in enumerate(betting.entries(r))}
    nodes = []
    for whole in numbers:
        earlier, slash, history = whole.rpartition("/")
        r, entry = whole.count("/"), entries[earlier + slash]
        rules, children, cells = betting.rounds[r], [0] * 3, [0] * 3
        seat, pay, actions = rules.actor(history), 0, rules.actions(history)
        table, (_, buckets, rows, _) = 2 * r + seat, shapes[r, seat]
        block, lane = (int(axis[entry]) for axis in positions[r])
        for action in actions:
            a, longer = ACTIONS.index(action), whole + action
            children[a] = numbers[longer] if longer in numbers else numbers[longer + "/"]
            row = blocks.treeplex(r, seat).sequences.index(history + action)
            cells[a] = starts[table] + (block * buckets * rows + row) * WIDTH + lane
        if history in rules.ends:
            loser, folded = 1 - seat, history.endswith("f")
            pay = (stakes[r][entry] + rules.paid(history)[loser]) * (-1 if folded and seat else 1)
            seat = _FOLD if folded else _SHOWDOWN
        legal = [action in actions for action in ACTIONS]
        even = [1 / len(actions) if is_legal else 0 for is_legal in legal]
        nodes.append((seat, pay, table, rows * WIDTH, cells, children, legal, even))
    return np.array(nodes, _NODE)


@inlined
def uniform_draw(key: np.uint64, number: int) -> float:
    """A number from 0 to 1 that depends only on an iteration's key and the number of the draw."""
    return float(np.int64(splitmix64(key, number - 1) >> np.uint64(11))) * 2.0**-53


def iteration_keys(seed: int, numbers: Array) -> Array:
    """A key for the draws of each iteration."""
    return numbers.astype(np.uint64) * np.uint64(0xD1342543DE82EF95) ^ np.uint64(seed)


@inlined
def _matched(node: Any, regret: Array, offset: int) -> tuple[_ByAction, float]:
    """What regret matching plays in proportion to, and its sum."""
    fold = max(np.float64(regret[node.cell[0] + offset]), 0.0) * node.legal[0]
    call = max(np.float64(regret[node.cell[1] + offset]), 0.0) * node.legal[1]
    raise_ = max(np.float64(regret[node.cell[2] + offset]), 0.0) * node.legal[2]
    total = fold + call + raise_
    if total > 0:
        return (fold, call, raise_), total
    return (node.even[0], node.even[1], node.even[2]), 1.0


@inlined
def _drawn(shares: _ByAction, draw: float) -> np.uint64:
    """The action that a number from 0 to the shares' sum picks. It always has a share.

    There is no branch, since no processor could predict it.
    """
    fold, call, raise_ = shares
    calls, raises = (call > 0) & (draw >= fold), (raise_ > 0) & (draw - fold >= call)
    return np.uint64((calls | raises) + raises)


@inlined
def _add(node: Any, table: Array, offset: int, weight: float, amounts: _ByAction) -> None:
    table[node.cell[0] + offset] += weight * amounts[0]
    table[node.cell[1] + offset] += weight * amounts[1]
    table[node.cell[2] + offset] += weight * amounts[2]


@inlined
def _winnings(node: Any, result: int, seat: int) -> float:
    return float(node.pay * (result if node.seat == _SHOWDOWN else 1) * (1 - 2 * seat))


@kernel
def _sample_externally(
    tree: Array,
    held: Array,
    results: Array,
    weights: Array,
    keys: Array,
    regret: Array,
    average: Array,
    scratch: tuple[Array, Array, Array],
) -> None:
    """`held` is [iteration, 2 * round + seat] buckets, and `results` is 1, 0 or -1 for seat 0.

    The tables are flat. The scratch is a queue of nodes, [node, action] probabilities and [node]
    values.
    """
    queue, action_probs, values = scratch
    for i in range(len(held)):
        for seat in range(2):
            queue[0], done, count = 0, 0, 1
            while done < count:
                n, done = queue[done], done + 1
                node = tree[n]
                if node.seat < 0:
                    values[n] = _winnings(node, results[i], seat)
                    continue
                offset = held[i, node.table] * node.stride
                shares, total = _matched(node, regret, offset)
                matched = shares[0] / total, shares[1] / total, shares[2] / total
                if node.seat == seat:
                    for a in range(3):
                        action_probs[n, a] = matched[a]
                        if node.legal[a]:
                            queue[count], count = node.child[a], count + 1
                else:
                    _add(node, average, offset, weights[i], matched)
                    drawn = _drawn(matched, uniform_draw(keys[i], n))
                    for a in range(3):
                        action_probs[n, a] = a == drawn
                    queue[count], count = node.child[drawn], count + 1
            for place in range(count - 1, -1, -1):
                _back_up(tree, queue[place], seat, held[i], weights[i], regret, scratch)


@inlined
def _back_up(
    tree: Array,
    n: int,
    seat: int,
    held: Array,
    weight: float,
    regret: Array,
    scratch: tuple[Array, Array, Array],
) -> None:
    node, (_, action_probs, values) = tree[n], scratch
    if node.seat < 0:
        return
    values[n] = 0
    for a in range(3):
        if action_probs[n, a] > 0:
            values[n] += action_probs[n, a] * values[node.child[a]]
    if node.seat == seat:
        offset = held[node.table] * node.stride
        for a in range(3):
            if node.legal[a]:
                regret[node.cell[a] + offset] += weight * (values[node.child[a]] - values[n])


@kernel
def _sample_outcomes(
    tree: Array,
    held: Array,
    results: Array,
    weights: Array,
    keys: Array,
    regret: Array,
    average: Array,
    paths: Array,
) -> None:
    """The arguments are those of `_sample_externally`, with room for [seat, n] choices.

    Both hands are played before either seat learns. They advance together, so that the processor
    has work on one while it waits for a result of the other.
    """
    for i in range(len(held)):
        buckets, key, depth = held[i], keys[i], 0
        first = second = np.uint64(0), 0, weights[i]
        while tree[first[0]].seat >= 0 or tree[second[0]].seat >= 0:
            draws = uniform_draw(key, 2 * depth), uniform_draw(key, 2 * depth + 1)
            first = _play(tree, first, 0, buckets, draws[0], regret, average, paths)
            second = _play(tree, second, 1, buckets, draws[1], regret, average, paths)
            depth += 1
        _learn(tree, first, 0, buckets, results[i], regret, paths)
        _learn(tree, second, 1, buckets, results[i], regret, paths)


@inlined
def _play(
    tree: Array,
    hand: _Hand,
    seat: int,
    held: Array,
    draw: float,
    regret: Array,
    average: Array,
    paths: Array,
) -> _Hand:
    """Take one action in the hand that `seat` learns from, unless it is over.

    The opponent's average is updated where it is met, with the hand's weight so far. That is the
    stochastically-weighted averaging of Lanctot (2013).
    """
    n, choices, weight = hand
    node = tree[n]
    if node.seat < 0:
        return hand
    offset = held[node.table] * node.stride
    shares, total = _matched(node, regret, offset)
    if node.seat != seat:
        _add(node, average, offset, weight / total, shares)
        return node.child[_drawn(shares, draw * total)], choices, weight
    explored = (
        _EXPLORATION * node.even[0] * total + (1 - _EXPLORATION) * shares[0],
        _EXPLORATION * node.even[1] * total + (1 - _EXPLORATION) * shares[1],
        _EXPLORATION * node.even[2] * total + (1 - _EXPLORATION) * shares[2],
    )
    drawn, choice = _drawn(explored, draw * total), paths[seat, choices]
    choice.node, choice.action, choice.probability = n, drawn, _of_action(shares, drawn) / total
    return node.child[drawn], choices + 1, weight * total / _of_action(explored, drawn)


@inlined
def _learn(
    tree: Array, hand: _Hand, seat: int, held: Array, result: int, regret: Array, paths: Array
) -> None:
    """Add a finished hand's regrets. Each action that was not chosen is taken to be worth 0."""
    end, choices, weight = hand
    value = weight * _winnings(tree[end], result, seat)
    for place in range(choices - 1, -1, -1):
        choice = paths[seat, place]
        node = tree[choice.node]
        gains = (
            ((choice.action == 0) - choice.probability) * node.legal[0],
            ((choice.action == 1) - choice.probability) * node.legal[1],
            ((choice.action == 2) - choice.probability) * node.legal[2],
        )
        _add(node, regret, held[node.table] * node.stride, value, gains)
        value *= choice.probability


@inlined
def _of_action(amounts: _ByAction, action: np.uint64) -> float:
    """Indexing a tuple by a variable would compile to a jump."""
    return float(
        amounts[0] * (action == 0) + amounts[1] * (action == 1) + amounts[2] * (action == 2)
    )


class _MonteCarlo(ABC):
    """What the two methods share. Both tables have a row for each sequence."""

    _ITERATIONS_A_BATCH: int
    _AVERAGE_TYPE: type

    def __init__(self, buckets: SeatBuckets, blocks: Blocks, seed: int, workers: Workers) -> None:
        """`buckets` has each seat's own, with their full tables at hand."""
        self._buckets, self._blocks, self._seed, self._workers = buckets, blocks, seed, workers
        self._shapes = shapes = {
            (r, seat): (blocks.counts[r], count, blocks.treeplex(r, seat).sequence_count, WIDTH)
            for r, count in enumerate(row_counts(buckets))
            for seat in (0, 1)
        }
        self._game, self._tree, size = buckets[0].game, _tree(blocks, shapes), _starts(shapes)[-1]
        self._regret: Array = np.zeros(size, np.float32)
        self._average: Array = np.zeros(size, self._AVERAGE_TYPE)

    def state(self) -> State:
        return {
            "regret": _tables(self._regret, self._shapes),
            "average": _tables(self._average, self._shapes),
        }

    def probabilities(self) -> list[Array]:
        average, regrets = (_tables(flat, self._shapes) for flat in (self._average, self._regret))
        return average_probabilities(
            self._blocks, average, self._workers, RowKind.SEQUENCES, regrets
        )

    def advance(self, done: int, count: int) -> None:
        for part in slices(count, self._ITERATIONS_A_BATCH):
            numbers = np.arange(done + part.start, done + part.stop)
            keys, weights = iteration_keys(self._seed, numbers), numbers + 1.0
            self._iterate(
                self._tree, *self._deal(numbers), weights, keys, self._regret, self._average
            )

    @abstractmethod
    def _deal(self, numbers: Array) -> tuple[Array, Array]:
        """What `_look_up` gives for the cards of some consecutive iterations."""

    @abstractmethod
    def _iterate(self, *arguments: Any) -> None:
        """Run the kernel, with the scratch that it needs."""

    def _look_up(self, holes: Array, boards: Array) -> tuple[Array, Array]:
        """[deal, 2 * round + seat] buckets, and [deal] results of a showdown for seat 0."""
        game, (first, second) = self._game, self._buckets
        hands = game.deck().hand_indices(holes)
        if second is first:
            held = np.stack(first.along(boards, hands), axis=1)
        else:
            apart = first.along(boards, hands[:, :1]), second.along(boards, hands[:, 1:])
            held = np.stack([np.hstack(pair) for pair in zip(*apart, strict=True)], axis=1)
        ranks = dealt_strengths(boards, holes, game.three_card)
        return held.reshape(len(hands), -1).astype(np.uint32), np.sign(ranks[:, 0] - ranks[:, 1])


class ExternalSampling(_MonteCarlo):
    """The learner tries every action, and the opponent one at each decision."""

    _ITERATIONS_A_BATCH = 1024
    _AVERAGE_TYPE = np.float32

    def _deal(self, numbers: Array) -> tuple[Array, Array]:
        game, orders = self._game, shuffled_decks(self._game, self._seed, numbers)
        holes = orders[:, -2 * game.hole_cards :].reshape(len(orders), 2, -1)
        return self._look_up(holes, orders[:, : game.board_size(game.rounds - 1)])

    def _iterate(self, *arguments: Any) -> None:
        size = len(self._tree)
        scratch = np.empty(size, np.int64), np.empty((size, 3)), np.empty(size)
        _sample_externally(*arguments, scratch=scratch)  # type: ignore[misc]


class OutcomeSampling(_MonteCarlo):
    """Each seat learns from a single hand, played to its end.

    Shuffling a whole deck would take several times as long as such an iteration. So only the cards
    in play are drawn, and in a small game a deal is picked from a list of them all.
    """

    _ITERATIONS_A_BATCH = 8192
    #: After 10**8 iterations, which take seconds, float32 would round most additions away.
    _AVERAGE_TYPE = np.float64

    @cached_property
    def _key(self) -> int:
        return key_of(self._seed)

    @cached_property
    def _every_deal(self) -> tuple[Array, Array] | None:
        game, deck = self._game, self._game.deck().cards
        if perm(len(deck), game.cards_dealt) > _MOST_LISTED_DEALS:
            return None
        cards = np.array(list(permutations(deck.tolist(), game.cards_dealt)))
        holes, boards = np.split(cards, [2 * game.hole_cards], axis=1)
        return self._look_up(holes.reshape(len(cards), 2, -1), boards)

    def _deal(self, numbers: Array) -> tuple[Array, Array]:
        if self._every_deal is None:
            return self._look_up(*deal(self._game, self._key, numbers))
        held, results = self._every_deal
        draws = rolls(self._key, range(numbers[0], numbers[-1] + 1), 1)[:, 0]
        picked = (draws * len(results)).astype(np.int64)
        return held.take(picked, axis=0), results.take(picked)

    def _iterate(self, *arguments: Any) -> None:
        paths = np.empty((2, len(self._tree)), _CHOICE)
        _sample_outcomes(*arguments, paths=paths)  # type: ignore[misc]
