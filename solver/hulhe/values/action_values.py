"""What each action is worth at a decision, and which hands get there."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hulhe.cards.deck import one_board
from hulhe.game.betting import ACTION_NAMES
from hulhe.game.catalog import GameLike
from hulhe.parallel.workers import default_threads, thread_count
from hulhe.players.entrant import PlayerLike, find_policies, find_policy
from hulhe.response.estimate import margin_of
from hulhe.runtime.arguments import as_progress
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, silent
from hulhe.strategy.policy import by_name
from hulhe.strategy.query import read_hand, read_spot
from hulhe.strategy.ranges import assumed_by, history_of, ranges_at
from hulhe.values.evaluator import Evaluator


@dataclass(frozen=True, eq=False, repr=False)
class ActionValues(Mapping[str, float]):
    """Net chips for the whole hand, by legal action. It reads like a dict.

    Attributes:
        action_ev_chips: The same values as a plain dict.
        exact: False if they are estimated from sampled boards, or played out with a blueprint.
        margin_chips: Half the width of each value's 95% interval; 0 if it is exact.
        assumed: Histories at which the opponent's range had to be assumed. Each ends in an action
            that the opponent never takes, or is this decision if the hand blocks the whole range.
        values_from: Who plays the rest of the hand: the "strategy" as it is, the "solved spot" of a
            searching player, or that player's "blueprint".
        note: A sentence that says so, or "" for the strategy.
        advice: The probabilities that go with the values. They are the player's own, but on a rare
            line a searching player guards against any range, or leaves the play to its blueprint.
    """

    action_ev_chips: dict[str, float]
    exact: bool
    margin_chips: dict[str, float]
    assumed: tuple[str, ...]
    values_from: str
    note: str
    advice: dict[str, float]

    def __getitem__(self, action: str) -> float:
        return self.action_ev_chips[action]

    def __iter__(self) -> Iterator[str]:
        return iter(self.action_ev_chips)

    def __len__(self) -> int:
        return len(self.action_ev_chips)

    def __repr__(self) -> str:
        listed = ", ".join(f"{action} {chips:+.4g}" for action, chips in self.items())
        widest = max(self.margin_chips.values())
        error = f", estimated to ±{widest:.2g}" if widest else ""
        if self.values_from != "strategy":
            error += f", from the {self.values_from}"
        return f"<ActionValues in chips: {listed}{error}>"

    def to_numpy(self) -> Array:
        """The chips for fold, call and raise, with NaN for an illegal action."""
        return np.array([self.get(action, np.nan) for action in ACTION_NAMES])

    def to_records(self) -> list[dict[str, Any]]:
        """A dict for each legal action, with `action`, `ev_chips` and `margin_chips`."""
        return [
            {"action": action, "ev_chips": chips, "margin_chips": self.margin_chips[action]}
            for action, chips in self.items()
        ]


@dataclass(frozen=True, repr=False)
class Ranges:
    """Both ranges at a decision. It unpacks, and is indexed, as seat 0's dict and seat 1's.

    Attributes:
        weights: By seat, the probability that the seat plays its way here with each hand that the
            board leaves, by names such as `AhKh`.
        seat: The seat to act.
        assumed: Histories that end in an action which the strategy never takes. The player who
            took it keeps the range that they had before.
    """

    weights: tuple[dict[str, float], dict[str, float]]
    seat: int
    assumed: tuple[str, ...]

    def __getitem__(self, seat: int) -> dict[str, float]:
        return self.weights[seat]

    def __iter__(self) -> Iterator[dict[str, float]]:
        return iter(self.weights)

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        first, second = self.to_numpy().sum(axis=1)
        return (
            f"<Ranges: {first:.1f} and {second:.1f} of {len(self[0]):,} hands in seats 0 and 1; "
            f"seat {self.seat} to act>"
        )

    def to_numpy(self) -> Array:
        """[seat, hand] weights, with the hands in the order of the dicts."""
        return np.array([list(weights.values()) for weights in self])

    def to_records(self) -> list[dict[str, Any]]:
        """A dict for each seat and hand, with `seat`, `hand` and `weight`."""
        return [
            {"seat": seat, "hand": hand, "weight": weight}
            for seat, weights in enumerate(self)
            for hand, weight in weights.items()
        ]


def action_values(
    strategy: PlayerLike,
    hand: str,
    board: str = "",
    history: str = "",
    *,
    against: PlayerLike | None = None,
    game: GameLike | None = None,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> ActionValues:
    """The expected value of each legal action, if the player follows a strategy after it.

    The opponent holds the range that its strategy brings here, and follows that strategy. Values
    are exact, except before the flop in a game as large as hold'em. There they are estimated from
    sampled boards, which takes half a minute once and is then cached.

    `search-flop` and `search-turn` are valued in the spot that they solve on the turn, where the
    hand's later play is a best reply. Before the turn, their blueprint plays the later rounds. A
    function or a bot is asked about every board that can follow, so in hold'em it is valued on the
    turn and river only.

    Args:
        strategy: The policy of the player to act, or its name or path.
        hand: That player's cards, such as "AhKh".
        board: The board in dealing order.
        history: The betting so far in ACPC letters.
        against: The opponent's policy. By default it is the same one.
        game: The game, for a player that names none, such as "always-call".
        threads: How many threads an estimate uses. By default, one for each core.
        progress: Called with each `Progress` report of an estimate.

    Returns:
        Net chips for the whole hand, by the name of each legal action.

    Raises:
        HulheError: If the cards or the history do not fit, the two games differ, or a policy
            is too slow for the round.

    >>> action_values("always-call", "AsKs", "QsJsTs2c3d", "cc/cc/cc/")
    <ActionValues in chips: call +10, raise +30>
    """
    player, opponent = find_policies([strategy, strategy if against is None else against], game)
    cards, place = read_spot(player.game, board, history)
    held = read_hand(player.game, hand, cards)
    evaluator = Evaluator(player, opponent, thread_count(threads), as_progress(progress))
    with default_threads(threads):
        evaluation = evaluator.at(cards, place, held)
    chips, margins = evaluation.chips, margin_of(evaluation.estimates)
    legal = np.flatnonzero(~np.isnan(chips))
    assumed = assumed_by(player.game.betting, evaluation.reached, 1 - place.seat)
    if evaluation.blocks_range:
        assumed += (history_of(player.game.betting, place),)
    return ActionValues(
        {ACTION_NAMES[action]: round(float(chips[action]), 9) for action in legal},
        evaluation.exact,
        {ACTION_NAMES[action]: round(float(margins[action]), 9) for action in legal},
        assumed,
        evaluation.values_from,
        evaluator.note(place.round),
        by_name(evaluation.action_probs),
    )


def ranges(
    strategy: PlayerLike, board: str = "", history: str = "", *, game: GameLike | None = None
) -> Ranges:
    """Both players' ranges at a decision, when both follow a strategy.

    Args:
        strategy: Any policy, or its name or path.
        board: The board in dealing order.
        history: The betting so far in ACPC letters.
        game: The game, for a player that names none, such as "always-call".

    Returns:
        For each seat, the probability that it plays this way with each hand.

    Raises:
        HulheError: If the cards or the history do not fit the game.

    >>> ranges("call-or-raise", history="r", game="kuhn")[0]
    {'As': 0.5, 'Ks': 0.5, 'Qs': 0.5}
    """
    policy = find_policy(strategy, game)
    cards, place = read_spot(policy.game, board, history)
    deck, reached = policy.game.deck(), ranges_at(policy, cards, place)
    live = np.flatnonzero(deck.live(one_board(cards))[0])[::-1]
    first, second = (
        {deck.hand_name(hand): float(weights[hand]) for hand in live} for weights in reached.ranges
    )
    return Ranges((first, second), place.seat, reached.assumed)
