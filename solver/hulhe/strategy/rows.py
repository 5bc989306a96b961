"""A strategy as plain rows. A row is `reached` if the player's own earlier play can lead there."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from hulhe.abstraction.buckets import lossless_names
from hulhe.cards.deck import one_board
from hulhe.cards.notation import format_cards
from hulhe.game.betting import ACTION_NAMES, ACTIONS, Place
from hulhe.game.round_walk import reach_down, reach_onward
from hulhe.runtime.arrays import Array
from hulhe.strategy.query import read_spot
from hulhe.strategy.table import Strategy

COLUMNS = ("history", "seat", "hand", "board", "bucket", "reached", *ACTION_NAMES)

Row: TypeAlias = tuple[Any, ...]


def node_rows(strategy: Strategy, board: str, history: str) -> list[Row]:
    """A row for each possible hand at one decision."""
    game = strategy.game
    cards, place = read_spot(game, board, history)
    whole = game.betting.entries(place.round)[place.entry]
    whole += game.betting.rounds[place.round].decisions[place.decision]
    buckets = [
        strategy.buckets.of(r, one_board(cards[: game.board_size(r)]))[0]
        for r in range(place.round + 1)
    ]
    reached = np.ones(len(buckets[0]), bool)
    for i, action in enumerate(whole):
        if action != "/" and (at := game.betting.locate(whole[:i])).seat == place.seat:
            played = strategy.action_probs(at, buckets[at.round])
            reached &= played[:, ACTIONS.index(action)] > 0
    action_probs = _rounded(strategy.action_probs(place, buckets[-1]))
    deck, shown, own = game.deck(), format_cards(cards), buckets[-1].tolist()
    return [
        (whole, place.seat, deck.hand_name(h), shown, own[h], bool(reached[h]), *action_probs[h])
        for h in np.flatnonzero(deck.live(one_board(cards))[0])[::-1]
    ]


def all_rows(strategy: Strategy) -> Iterator[Row]:
    """A row for each history and bucket. A lossless bucket is named by one of its hands."""
    game, buckets = strategy.game, strategy.buckets
    entering: Array = np.ones((2, 1, 1), bool)  # [seat, entry, the last round's bucket]
    for r, table in enumerate(strategy.contents.tables):
        rules, count, parents = game.betting.rounds[r], buckets.counts[r], buckets.parents(r)
        names = [["", ""]] * count
        if buckets.rounds[r] is None:
            names = [name.split("|") for name in lossless_names(game, r, buckets.symmetric)]
        if parents is None:
            entering, parents = entering.max(axis=2, keepdims=True), np.zeros(count, int)
        is_played = table.swapaxes(0, 1) > 0
        reached = [reach_down(rules, s, entering[s][:, parents], is_played) for s in (0, 1)]
        for entry, earlier in enumerate(game.betting.entries(r)):
            for index, decision in enumerate(rules.decisions):
                seat = rules.actor(decision)
                action_probs = _rounded(strategy.action_probs(Place(r, entry, index, seat)))
                for k, flag in enumerate(reached[seat][decision][entry].tolist()):
                    yield earlier + decision, seat, *names[k], k, flag, *action_probs[k]
        entering = np.array([reach_onward(rules, one) for one in reached])


def _rounded(action_probs: Array) -> list[list[float]]:
    return np.round(action_probs, 7).tolist()  # type: ignore[no-any-return]
