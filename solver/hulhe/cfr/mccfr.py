"""External-sampling Monte Carlo CFR (Lanctot et al. 2009), with linear weights.

An iteration deals one hand to each seat and one board. It runs on one thread.
"""

from typing import Any

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.cards.ranking import strengths
from hulhe.cfr.tables import RowKind, average_probabilities, new_tables
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.walker import TableSet
from hulhe.game.betting import ACTIONS
from hulhe.game.rng import splitmix64
from hulhe.game.shuffling import shuffled_decks
from hulhe.jit.decorators import helper, kernel
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array

_FOLD, _SHOWDOWN = -1, -2
#: `seat` is who acts, or how the hand ended; `pay` is what seat 0 wins by a fold or a better hand.
#: By action, `child` is a node and `sequence` a table row; both are -1 where it is illegal.
_NODE = np.dtype(
    [(name, "i8") for name in ("seat", "round", "block", "lane")]
    + [("child", "i8", 3), ("sequence", "i8", 3), ("pay", "f8")]
)
_ITERATIONS_A_BATCH = 1024


def node_numbers(blocks: Blocks) -> dict[str, int]:
    """The number of each history, breadth first. One that starts a round ends in a slash."""
    histories = [""]
    for history in histories:
        r, within = history.count("/"), history.rpartition("/")[2]
        for action in blocks.betting.rounds[r].actions(within):
            goes_on = within + action in blocks.betting.rounds[r].continuations
            histories.append(history + action + ("/" if goes_on and r < blocks.last_round else ""))
    return {history: number for number, history in enumerate(histories)}


def _tree(blocks: Blocks) -> Array:
    betting, numbers = blocks.betting, node_numbers(blocks)
    rounds = range(len(betting.rounds))
    positions, stakes = [blocks.positions(r) for r in rounds], [betting.stakes(r) for r in rounds]
    entries = {way: entry for r in rounds for entry, way in enumerate(betting.entries(r))}
    nodes = []
    for whole in numbers:
        earlier, slash, history = whole.rpartition("/")
        r, entry = whole.count("/"), entries[earlier + slash]
        rules, children, sequences = betting.rounds[r], [-1] * 3, [-1] * 3
        seat, pay = rules.actor(history), 0
        for action in rules.actions(history):
            a, longer = ACTIONS.index(action), whole + action
            children[a] = numbers[longer] if longer in numbers else numbers[longer + "/"]
            sequences[a] = blocks.treeplex(r, seat).sequences.index(history + action)
        if history in rules.ends:
            loser, folded = 1 - seat, history.endswith("f")
            pay = (stakes[r][entry] + rules.paid(history)[loser]) * (-1 if folded and seat else 1)
            seat = _FOLD if folded else _SHOWDOWN
        nodes.append(
            (seat, r, positions[r][0][entry], positions[r][1][entry], children, sequences, pay)
        )
    return np.array(nodes, _NODE)


@helper
def uniform_draw(key: np.uint64, node: int) -> float:
    """A number from 0 to 1 that depends only on an iteration's key and a node."""
    return float(splitmix64(key, node - 1) >> np.uint64(11)) / 2.0**53


def iteration_keys(seed: int, numbers: Array) -> Array:
    """A key for the draws of each iteration."""
    return numbers.astype(np.uint64) * np.uint64(0xD1342543DE82EF95) ^ np.uint64(seed)


@helper
def _match(node: Any, regrets: Array, action_probs: Array) -> None:
    total, legal = 0.0, 0
    for a in range(3):
        positive = node.sequence[a] >= 0 and regrets[node.sequence[a], node.lane] > 0
        action_probs[a] = regrets[node.sequence[a], node.lane] if positive else 0.0
        total, legal = total + action_probs[a], legal + (node.sequence[a] >= 0)
    for a in range(3):
        action_probs[a] = action_probs[a] / total if total > 0 else (node.sequence[a] >= 0) / legal


@helper
def _sample(node: Any, action_probs: Array, draw: float, played: Array, weight: float) -> None:
    """Add an opponent's probabilities to its average, then replace them by the one action drawn."""
    drawn = 1
    for a in range(3):
        if action_probs[a] > 0:
            played[node.sequence[a], node.lane] += weight * action_probs[a]
            drawn = a if draw >= 0 else drawn
            draw -= action_probs[a]
    for a in range(3):
        action_probs[a] = a == drawn


@kernel
def _iterate(
    tree: Array,
    held: Array,
    results: Array,
    weights: Array,
    keys: Array,
    regret: tuple[Array, ...],
    average: tuple[Array, ...],
    scratch: tuple[Array, Array, Array],
) -> None:
    """`held` is [iteration, round, seat] buckets, and `results` is 1, 0 or -1 for seat 0.

    Tables are indexed by `2 * round + seat`. The scratch is a queue of nodes, [node, action]
    probabilities and [node] values.
    """
    queue, action_probs, values = scratch
    for i in range(len(held)):
        for seat in range(2):
            queue[0], done, count = 0, 0, 1
            while done < count:
                n, done = queue[done], done + 1
                node = tree[n]
                if node.seat < 0:
                    result = results[i] if node.seat == _SHOWDOWN else 1
                    values[n] = node.pay * result * (1 - 2 * seat)
                    continue
                table, bucket = 2 * node.round + node.seat, held[i, node.round, node.seat]
                _match(node, regret[table][node.block, bucket], action_probs[n])
                if node.seat != seat:
                    played = average[table][node.block, bucket]
                    _sample(node, action_probs[n], uniform_draw(keys[i], n), played, weights[i])
                for a in range(3):
                    if node.child[a] >= 0 and (node.seat == seat or action_probs[n, a] > 0):
                        queue[count], count = node.child[a], count + 1
            for place in range(count - 1, -1, -1):
                _back_up(
                    tree[queue[place]], queue[place], seat, held[i], weights[i], regret, scratch
                )


@helper
def _back_up(
    node: Any,
    n: int,
    seat: int,
    held: Array,
    weight: float,
    regret: tuple[Array, ...],
    scratch: tuple[Array, Array, Array],
) -> None:
    _, action_probs, values = scratch
    if node.seat < 0:
        return
    values[n] = 0
    for a in range(3):
        if action_probs[n, a] > 0:
            values[n] += action_probs[n, a] * values[node.child[a]]
    if node.seat == seat:
        regrets = regret[2 * node.round + seat][node.block, held[node.round, seat]]
        for a in range(3):
            if node.child[a] >= 0:
                regrets[node.sequence[a], node.lane] += weight * (values[node.child[a]] - values[n])


class ExternalSampling:
    """Both tables have a row for each sequence."""

    def __init__(self, buckets: Buckets, blocks: Blocks, seed: int, workers: Workers) -> None:
        self._buckets, self._blocks, self._seed, self._workers = buckets, blocks, seed, workers
        self._regret, self._average = (
            new_tables(blocks, buckets.counts, RowKind.SEQUENCES) for _ in range(2)
        )
        self._tree = tree = _tree(blocks)
        self._scratch = np.zeros(len(tree), np.int64), np.zeros((len(tree), 3)), np.zeros(len(tree))

    def state(self) -> dict[str, TableSet]:
        return {"regret": self._regret, "average": self._average}

    def probabilities(self) -> list[Array]:
        return average_probabilities(self._blocks, self._average, self._workers, RowKind.SEQUENCES)

    def advance(self, done: int, count: int) -> None:
        game, deck = self._buckets.game, self._buckets.game.deck()
        # Padded to eight tables, so that every game runs the same machine code.
        regret, average = (
            tuple([*tables.values()] * 4)[:8] for tables in (self._regret, self._average)
        )
        for part in slices(count, _ITERATIONS_A_BATCH):
            numbers = np.arange(done + part.start, done + part.stop)
            orders = shuffled_decks(game, self._seed, numbers)
            boards = [orders[:, : game.board_size(r)] for r in range(game.rounds)]
            cards = orders[:, -2 * game.hole_cards :].reshape(len(orders), 2, -1)
            hands = deck.hand_at[cards[..., 0], cards[..., -1]]
            rows = [self._buckets.of(r, dealt) for r, dealt in enumerate(boards)]
            held = np.stack([np.take_along_axis(row, hands, axis=1) for row in rows], axis=1)
            ranks = np.take_along_axis(strengths(deck, boards[-1], game.three_card), hands, axis=1)
            results = np.sign(ranks[:, 0] - ranks[:, 1])
            keys, weights = iteration_keys(self._seed, numbers), numbers + 1.0
            _iterate(self._tree, held, results, weights, keys, regret, average, self._scratch)
