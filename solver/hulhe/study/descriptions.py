"""A place in the game as plain values, for the viewer and the drill to show."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from math import isnan
from typing import Any, Self

import numpy as np

from hulhe.cards.deck import one_board
from hulhe.cards.kinds import DRAWS, MADE_HANDS, made_hands
from hulhe.cards.notation import format_cards
from hulhe.engine.showdown import compatible_reach, equities
from hulhe.game.betting import ACTION_NAMES, Place
from hulhe.game.dealing import NOBODY, BettingState, replay
from hulhe.game.rules import Game
from hulhe.game.wording import action_labels, class_name, seat_name
from hulhe.response.estimate import margin_of
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.strategy.policy import Policy
from hulhe.strategy.ranges import history_of, ranges_at
from hulhe.study.hand_kinds import KINDS, draws_of, hand_kinds
from hulhe.values.evaluator import Evaluator


@dataclass(frozen=True)
class Play:
    """How every hand plays at a decision. Arrays are by hand, and then by action."""

    own: Array  #: the range of the player to act
    opponent: Array
    action_probs: Array
    assumed: tuple[str, ...]
    equity: Array | None = None  #: NaN where it is not known
    action_chips: Array | None = None
    margin_chips: float = 0.0  #: the widest 95% margin of those, if they are estimates
    values_note: str = ""  #: where they come from, or why they are missing

    @classmethod
    def of_policy(cls, policy: Policy, cards: list[int], place: Place) -> Self:
        """With no values, which can take a while."""
        ranges, assumed = ranges_at(policy, cards, place)
        action_probs = policy.hand_probs(one_board(cards)[0], [place])[0]
        return cls(ranges[place.seat], ranges[1 - place.seat], action_probs, assumed)

    @classmethod
    def advised(cls, evaluator: Evaluator, cards: list[int], place: Place) -> Self:
        """The play that goes with an evaluator's values, but without them."""
        if evaluator.values_from(place.round) != "solved spot":
            return cls.of_policy(evaluator.player, cards, place)
        found = evaluator.at(cards, place)
        ranges, assumed = found.reached
        return cls(ranges[place.seat], ranges[1 - place.seat], found.action_probs, assumed)

    def with_values(self, evaluator: Evaluator, cards: list[int], place: Place) -> Self:
        """The same play, with its equities and, if they can be had, its values in self-play."""
        symmetric = evaluator.opponent.suit_symmetric
        play = replace(
            self,
            equity=equities(evaluator.game, place.round, cards, self.opponent, symmetric),
            action_chips=np.full_like(self.action_probs, np.nan),
            values_note=evaluator.note(place.round),
        )
        if not evaluator.can_value(place.round):
            return play
        evaluation = evaluator.at(cards, place)
        margin = float(np.nanmax(margin_of(evaluation.estimates)))
        return replace(play, action_chips=evaluation.chips, margin_chips=margin)


def read_history(game: Game, text: str) -> str:
    """A history as the command line takes it, with its slashes put in. It may end the hand."""
    try:
        return history_of(game.betting, game.betting.locate(text))
    except HulheError:
        letters = "".join(text.lower().split())
        with suppress(HulheError):
            before = history_of(game.betting, game.betting.locate(letters[:-1]))
            return replay(game, before + letters[-1])[-1].history
        raise


def describe_place(game: Game, cards: list[int], history: str) -> dict[str, Any]:
    """The betting so far, and who is to act with what choices, unless the hand is over."""
    states = replay(game, history)
    state = states[-1]
    place = {
        "game": game.name,
        "deck": [format_cards([card]) for card in game.deck().cards],
        "board": format_cards(cards),
        "history": history,
        "path": [_step(*pair) for pair in pairwise(states)],
        "round": game.round_name(state.round),
        "pot": sum(state.paid),
        "board_size": state.board_size,
        "over": state.seat == NOBODY,
    }
    if state.seat == NOBODY:
        return place
    return place | {
        "actor": seat_name(game, state.seat),
        "opponent": seat_name(game, 1 - state.seat),
        "choices": [
            {"action": action, "label": label, "history": (state.after(action) or state).history}
            for action, label in action_labels(state).items()
        ],
    }


def describe_play(game: Game, cards: list[int], play: Play) -> dict[str, Any]:
    """Each hand's figures, and their means by kind of hand and over the whole range."""
    deck = game.deck()
    live, kinds = deck.live(one_board(cards))[0], _kinds(game, cards)
    figures: dict[str, Array] = {"strategy": play.action_probs}
    if play.equity is not None and play.action_chips is not None:
        chips = np.nansum(play.action_probs * play.action_chips, axis=1)
        chips[np.isnan(play.action_chips).all(axis=1)] = np.nan
        figures |= {"equity": play.equity, "ev_chips": chips, "action_ev_chips": play.action_chips}
    # A hand gets here as often as it is in range, times the opponent's hands that it leaves.
    often, facing = (
        play.own * compatible_reach(deck, play.opponent),
        play.opponent * compatible_reach(deck, play.own),
    )
    listed = {key: values.tolist() for key, values in figures.items()}
    return {
        "assumed": list(play.assumed),
        "margin_chips": play.margin_chips,
        "values_note": play.values_note,
        "overall": _means(figures, often),
        "kinds": [
            {
                "name": name,
                "is_draw": name in DRAWS,
                "share": float(often @ members / (often.sum() or 1)),
                "opponent_share": float(facing @ members / (facing.sum() or 1)),
            }
            | (_means(figures, often * members) or {})
            for name, members in kinds.items()
            if (often + facing) @ members > 0
        ],
        "hands": {
            deck.hand_name(hand): {
                "class": class_name(deck.hands[hand, ::-1].tolist()),
                "kinds": [name for name, members in kinds.items() if members[hand]],
                "weight": float(play.own[hand]),
                "opponent_weight": float(play.opponent[hand]),
            }
            | {key: _plain(values[hand]) for key, values in listed.items()}
            for hand in np.flatnonzero(live)[::-1].tolist()
        },
    }


def _step(state: BettingState, after: BettingState) -> dict[str, Any]:
    action = next(name for name in state.legal if state.after(name) is after)
    return {
        "history": state.history,
        "actor": seat_name(state.game, state.seat),
        "action": action,
        "label": action_labels(state)[action],
        "board_size": state.board_size,
    }


def _kinds(game: Game, cards: list[int]) -> dict[str, Array]:
    """[hand] masks. Every hand is of one kind that is not a draw."""
    if not cards:
        starting = hand_kinds(game, cards)
        return {name: starting == name for name in KINDS if name in starting}
    made = made_hands(game.deck(), cards, game.three_card)
    kinds = {name: made == number for number, name in enumerate(MADE_HANDS)}
    return kinds | dict(zip(DRAWS[:-1], draws_of(game, cards), strict=False))


def _means(figures: dict[str, Array], weights: Array) -> dict[str, Any] | None:
    if not weights.any():
        return None
    means = {}
    for key, values in figures.items():
        known = weights @ ~np.isnan(values)
        mean = weights @ np.nan_to_num(values) / np.where(known > 0, known, np.nan)
        means[key] = _plain(mean.tolist())
    return means


def _plain(value: float | list[float]) -> Any:
    """A number, or one for each action, as JSON can hold it."""
    if isinstance(value, list):
        return dict(zip(ACTION_NAMES, map(_plain, value), strict=True))
    return None if isnan(value) else round(value, 6)
