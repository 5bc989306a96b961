"""Dealing decisions as often as they arise when a strategy plays itself."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hulhe.game.betting import ACTIONS
from hulhe.game.dealing import NOBODY, BettingState, replay
from hulhe.game.rules import Game
from hulhe.game.tree import tree_of
from hulhe.game.wording import seat_name
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, unknown
from hulhe.strategy.policy import Policy, seconds_for_deals
from hulhe.strategy.ranges import LEAST_SHARE, history_of

_HANDS = 4000
_TRIES = 5
_MOST_SECONDS = 5


class Question(NamedTuple):
    """A decision, with the cards that the player to act can see."""

    hand: int
    board: list[int]
    state: BettingState


@dataclass(frozen=True)
class Filter:
    """Which decisions are wanted: those of a round and a seat, at or after some betting."""

    round: int | None = None
    seat: int | None = None
    history: str = ""

    @classmethod
    def read(cls, game: Game, round_: str = "", position: str = "", history: str = "") -> Self:
        """From a user's words, of which any may be empty."""
        rounds = {game.round_name(r): r for r in range(game.rounds)}
        seats = {seat_name(game, seat): seat for seat in (0, 1)}
        other_rounds = {str(r + 1): r for r in range(game.rounds)}
        other_seats = {"0": 0, "1": 1}
        if "dealer" in seats:
            other_seats |= dict.fromkeys(("button", "small blind", "sb"), seats["dealer"])
            other_seats["bb"] = seats["big blind"]
        place = game.betting.locate(history)
        wanted = _choose("round", round_, rounds, other_rounds)
        if wanted is not None and wanted < place.round:
            raise HulheError(
                f"The history {history!r} is already past {game.round_name(wanted)}. "
                "Ask for a later round, or give less of the betting."
            )
        return cls(
            wanted,
            _choose("position", position, seats, other_seats),
            history_of(game.betting, place),
        )


def _choose(what: str, text: str, named: dict[str, int], others: dict[str, int]) -> int | None:
    def letters(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower()))

    if not text.strip():
        return None
    numbers = {letters(name): number for name, number in (named | others).items()}
    if letters(text) not in numbers:
        raise unknown(what, text, named)
    return numbers[letters(text)]


def deal_questions(
    strategy: Policy, wanted: Filter, count: int, rng: np.random.Generator, first_round: int = 0
) -> list[Question]:
    """Independent draws from the decisions that pass a filter, from some round on.

    The policy must be prepared. For one that is too slow, the table that it starts from deals.
    """
    if seconds_for_deals(strategy, _HANDS) > _MOST_SECONDS:
        strategy = strategy.table_through(0) or strategy
    game, size = strategy.game, sum(strategy.game.board_cards)
    deck, tree = game.deck(), tree_of(game)
    for _ in range(_TRIES):
        orders = rng.permuted(np.tile(deck.cards, (_HANDS, 1)), axis=1)
        holes = orders[:, size : size + 2 * game.hole_cards].reshape(_HANDS, 2, -1)
        boards, hands = orders[:, :size], deck.hand_indices(holes)
        deals, nodes, weights = _play(strategy, boards, hands, wanted.history, rng)
        weights = weights * (tree.nodes["round"][nodes] >= first_round)
        for key, number in (("round", wanted.round), ("seat", wanted.seat)):
            if number is not None:
                weights = weights * (tree.nodes[key][nodes] == number)
        if weights.any():
            picks = rng.choice(len(weights), count, p=weights / weights.sum())
            states = [replay(game, tree.histories[node])[-1] for node in nodes[picks]]
            return [
                Question(
                    int(hands[deal, state.seat]), boards[deal, : state.board_size].tolist(), state
                )
                for deal, state in zip(deals[picks], states, strict=True)
            ]
    raise HulheError(
        f"No such decision came up in {_TRIES * _HANDS:,} hands of {strategy.name}. "
        "Widen the choice of round, position or line."
    )


def _play(
    strategy: Policy, boards: Array, hands: Array, line: str, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """The deal, the node and the weight of each decision at or after a line.

    Every deal is made to follow the line, and is weighted by how likely it is to. So a rare line
    has as many deals as a common one, and one that is never taken keeps its ranges.
    """
    nodes, rounds = tree_of(strategy.game).nodes, strategy.game.betting.rounds
    children = np.column_stack([nodes["fold"], nodes["call"], nodes["rise"]])
    deals, at, weights = np.arange(len(boards)), np.zeros(len(boards), int), np.ones(len(boards))

    def action_probs() -> Array:
        rows = np.empty((len(deals), len(ACTIONS)))
        for round_, rules in enumerate(rounds):
            entries, decisions = np.divmod(nodes["row"][at], len(rules.decisions))
            in_round = nodes["round"][at] == round_
            for decision in np.unique(decisions[in_round]).tolist():
                here = np.flatnonzero(in_round & (decisions == decision))
                held = hands[deals[here], nodes["seat"][at[here]], None]
                cases = (boards[deals[here]], entries[here], [decision], held)
                rows[here] = strategy.case_probs(round_, *cases)[:, 0, 0]
        return rows

    for action in map(ACTIONS.index, line.replace("/", "")):
        after = weights * action_probs()[:, action]
        if after.sum() >= LEAST_SHARE * weights.sum():
            weights = after
        at = children[at, action]
    visited = []
    while len(deals):
        visited.append((deals, at, weights[deals]))
        totals = action_probs().cumsum(axis=1)
        at = children[at, (totals > rng.random((len(deals), 1)) * totals[:, -1:]).argmax(axis=1)]
        goes_on = nodes["seat"][at] != NOBODY
        deals, at = deals[goes_on], at[goes_on]
    deals, at, weights = (np.concatenate(parts) for parts in zip(*visited, strict=True))
    return deals, at, weights
