"""Where two strategies play differently, weighted by how often it matters."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.cards.symmetry import count_orbits
from hulhe.engine.game_tree.deals import every_deal
from hulhe.game.betting import ACTION_NAMES, ACTIONS
from hulhe.game.catalog import GameLike
from hulhe.game.dealing import NOBODY
from hulhe.game.rng import shuffled_decks
from hulhe.game.rules import Game
from hulhe.game.tree import tree_of
from hulhe.parallel.workers import Workers
from hulhe.players.entrant import PlayerLike, find_policies
from hulhe.runtime.arguments import as_progress
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import whole_number
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.strategy.policy import Policy, require_time, seconds_for_deals

_MOST_EXACT_DEALS = 1_000_000
_SAMPLED_DEALS = 100_000
#: A sampled deal that is less likely than this to get somewhere goes on only by lot, reweighted.
_LEAST_REACH = 0.02
#: Probabilities that are closer than this differ only by how they were stored.
_SAME = 1e-6
#: Roughly how many ways into a round are followed with each deal.
_LINES_A_DEAL = 3


@dataclass(frozen=True, repr=False)
class Diff:
    """How two strategies differ.

    Attributes:
        names: The two strategies.
        game: The name of their game.
        distance: The share of probability that moves from one action to another at an average
            decision, from 0 for the same play to 1 for no action in common.
        exact: False if every figure is estimated from sampled deals.
        margin: Half the width of the 95% interval round `distance`; 0 if it is exact.
        deals: How many deals were followed.
        decisions: A dict for each history at which they differ, the largest `weighted` first.
            `reach` is how often a hand gets there, `distance` is the mean over its hands, and
            `weighted` is their product. `first` and `second` are the two strategies' action
            frequencies. `hand` and `board` are the cards that add the most, and `first_hand` and
            `second_hand` are how the two play them.
    """

    names: tuple[str, str]
    game: str
    distance: float
    exact: bool
    margin: float
    deals: int
    decisions: list[dict[str, Any]] = field(repr=False)

    def __repr__(self) -> str:
        error = "" if self.exact else f" ± {self.margin:.2g}"
        return (
            f"<Diff of {self.names[0]!r} and {self.names[1]!r}: distance {self.distance:.4g}"
            f"{error}, at {len(self.decisions):,} decisions>"
        )

    def to_records(self) -> list[dict[str, Any]]:
        """The decisions as flat dicts, with keys such as `first_fold` for the frequencies."""
        records = []
        for decision in self.decisions:
            record = {key: value for key, value in decision.items() if not isinstance(value, dict)}
            for key in ("first", "second", "first_hand", "second_hand"):
                record |= {f"{key}_{action}": share for action, share in decision[key].items()}
            records.append(record)
        return records

    def to_numpy(self) -> Array:
        """[decision, 3] `reach`, `distance` and `weighted`."""
        rows = [[row["reach"], row["distance"], row["weighted"]] for row in self.decisions]
        return np.reshape(rows, (-1, 3))


class _Deals(NamedTuple):
    boards: Array  #: [deal, card]
    hands: Array  #: [deal, seat]
    weights: Array  #: [deal] probabilities
    exact: bool


def diff(
    first: PlayerLike,
    second: PlayerLike,
    *,
    game: GameLike | None = None,
    deals: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> Diff:
    """Rank the decisions at which two strategies differ, weighted by reach.

    A decision's reach is the mean of how often each strategy gets there when it plays itself. A
    small game is followed over every deal, and a large one over 100,000 sampled deals.

    Args:
        first: Any policy, or its name or path.
        second: Another for the same game. Its buckets may differ.
        game: The game, if neither player names one.
        deals: Sample this many deals, whatever the game. A player that searches needs few.
        seed: Picks the sample.
        threads: How many threads build the strategies' buckets. By default, one for each core.
        progress: Called with each `Progress` report.

    Returns:
        The overall distance, and the decisions with the largest weighted difference first.

    Raises:
        HulheError: If a policy cannot be loaded or is too slow, or the two games differ.

    >>> diff("always-call", "call-or-raise", game="kuhn").decisions[0]["distance"]
    0.5
    """
    whole_number("seed", seed, 0)
    count = None if deals is None else whole_number("deals", deals, 2, 10 * _SAMPLED_DEALS)
    pair, report = find_policies([first, second], game), as_progress(progress)
    rules = pair[0].game
    dealt = _deals(rules, all(policy.suit_symmetric for policy in pair), count, seed)
    for policy in pair:
        seconds = seconds_for_deals(policy, _LINES_A_DEAL * len(dealt.weights))
        instead = "Give fewer with --deals, or look at one decision with `hulhe view`."
        require_time(policy, seconds, f"Comparing {len(dealt.weights):,} deals", instead)
    with Workers(threads) as workers:
        for policy in pair:
            policy.prepare_on(workers, report)
        decisions, moved, reached = _compare(pair, dealt, np.random.default_rng(seed), report)
    distance = float(moved.sum() / reached.sum())
    error = 1.96 * np.linalg.norm(moved - distance * reached) / reached.sum()  # of a ratio of means
    return Diff(
        names=(pair[0].name, pair[1].name),
        game=rules.name,
        distance=distance,
        exact=dealt.exact,
        margin=0.0 if dealt.exact else float(error),
        deals=len(dealt.weights),
        decisions=sorted(decisions, key=lambda row: -row["weighted"]),
    )


def _deals(game: Game, symmetric: bool, count: int | None, seed: int) -> _Deals:
    deck, size = game.deck(symmetric), sum(game.board_cards)
    every = count_orbits(deck, game.deals(game.rounds - 1)) * game.hand_pairs
    if count or every > _MOST_EXACT_DEALS:
        orders = shuffled_decks(game, seed, np.arange(count or _SAMPLED_DEALS))
        holes = orders[:, size : size + 2 * game.hole_cards].reshape(len(orders), 2, -1)
        weights = np.full(len(orders), 1 / len(orders))
        return _Deals(orders[:, :size], deck.hand_indices(holes), weights, False)
    weights = np.array([1 / game.hand_pairs])
    for level in every_deal(game, symmetric):
        weights = weights[level.parents] * level.weights
    live, apart = deck.live(level.boards), deck.hand_masks[:, None] & deck.hand_masks == 0
    board, *hands = np.nonzero(live[:, :, None] & live[:, None] & apart)
    return _Deals(level.boards[board], np.column_stack(hands), weights[board], True)


def _compare(
    pair: list[Policy], deals: _Deals, rng: np.random.Generator, progress: OnProgress
) -> tuple[list[dict[str, Any]], Array, Array]:
    """The decisions that differ; and by deal, the weighted distance and the reach of all."""
    game, decisions = pair[0].game, []
    tree, count = tree_of(game), len(deals.weights)
    moved, reached, done = np.zeros(count), np.zeros(count), 0.0
    waiting = [(0, np.arange(count), np.ones((2, count)))]  # a node, its deals and their reach
    while waiting:
        number, here, reach = waiting.pop()
        node = tree.nodes[number]
        round_, seat = int(node["round"]), int(node["seat"])
        weights = reach.mean(axis=0) * deals.weights[here]
        if seat == NOBODY:
            done += weights.sum()
            progress(Progress("Comparing", min(1.0, done)))
            continue
        entry, decision = divmod(int(node["row"]), len(game.betting.rounds[round_].decisions))
        boards, hands = deals.boards[here, : game.board_size(round_)], deals.hands[here, seat]
        cases = (round_, boards, np.full(len(here), entry), [decision], hands[:, None])
        action_probs = np.array([policy.case_probs(*cases)[:, 0, 0] for policy in pair])
        gaps = np.abs(action_probs[0] - action_probs[1]) @ np.full(len(ACTIONS), 0.5)
        gaps[gaps < _SAME] = 0
        moved[here] += weights * gaps
        reached[here] += weights
        if gaps.any():
            place = {"history": tree.histories[number], "round": game.round_name(round_)}
            decisions.append(
                place | {"seat": seat} | _sum_up(game, boards, hands, weights, gaps, action_probs)
            )
        for action, child in enumerate((node["fold"], node["call"], node["rise"])):
            onward = reach * action_probs[:, :, action]
            chance = (onward[0] + onward[1]) / (2 * _LEAST_REACH)
            kept = np.flatnonzero(chance > (0 if deals.exact else rng.random(len(chance))))
            if len(kept):
                boost = 1 if deals.exact else 1 / chance[kept].clip(max=1)
                waiting.append((int(child), here[kept], onward[:, kept] * boost))
    return decisions, moved, reached


def _sum_up(
    game: Game, boards: Array, hands: Array, weights: Array, gaps: Array, action_probs: Array
) -> dict[str, Any]:
    """One decision's figures, from its deals and the [strategy, deal, action] probabilities."""
    seen = boards @ 52 ** np.arange(boards.shape[1]) * len(game.deck().hands) + hands
    _, examples, information_set = np.unique(seen, True, True)
    widest = examples[np.bincount(information_set, weights * gaps).argmax()]
    frequencies = weights @ action_probs / weights.sum()
    plays = {
        "first": frequencies[0],
        "second": frequencies[1],
        "first_hand": action_probs[0, widest],
        "second_hand": action_probs[1, widest],
    }
    return {
        "reach": float(weights.sum()),
        "distance": float(weights @ gaps / weights.sum()),
        "weighted": float(weights @ gaps),
        "hand": game.deck().hand_name(hands[widest]),
        "board": format_cards(boards[widest]),
    } | {key: dict(zip(ACTION_NAMES, play.tolist(), strict=True)) for key, play in plays.items()}
