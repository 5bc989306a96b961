"""What each pair of hands is worth to seat 0, when both seats follow known strategies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hulhe.cards.places import places
from hulhe.cards.ranking import strengths
from hulhe.cards.symmetry import boards_of, canonical_keys, count_orbits
from hulhe.engine.game_tree.blocks import pay_at
from hulhe.game.round_walk import values_up
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array
from hulhe.strategy.policy import Policy

#: Boards by entries by pairs of hands.
_MOST_EXACT_VALUES = 500_000


class RoundValues:
    """One round of some cases, each with its board, its entry and both seats' [case, k] hands.

    `onward` gives the [case, i, j] values of some entries into the next round.
    """

    def __init__(
        self,
        game: Game,
        round_: int,
        known_policies: Sequence[Policy],
        boards: Array,
        entries: Array,
        hands: Sequence[Array],
        onward: Callable[[Array], Array],
    ) -> None:
        rules = game.betting.rounds[round_]
        #: By decision, [case, i, j, action] probabilities, with a length of 1 for the other seat.
        self.action_probs: dict[str, Array] = {}
        for seat in (0, 1):
            own = np.flatnonzero(rules.decides(seat)).tolist()
            by_decision = (
                known_policies[seat]
                .case_probs(round_, boards, entries, own, hands[seat])
                .swapaxes(0, 1)
            )
            for d, action_probs in zip(own, by_decision, strict=True):
                self.action_probs[rules.decisions[d]] = np.expand_dims(action_probs, 2 - seat)
        stakes = np.array(game.betting.stakes(round_))[entries, None, None]
        at_ends = {end: pay_at(rules, end, 0, stakes) for end in rules.ends}
        for way, end in enumerate(rules.continuations):
            at_ends[end] = onward(entries * len(rules.continuations) + way)
        by_number = [self.action_probs[decision] for decision in rules.decisions]
        #: By history within the round, values that broadcast to [case, i, j].
        self.values = values_up(rules, None, at_ends, by_number)


def has_exact_values(game: Game) -> bool:
    """Whether a game is small enough for `ExactValues`."""
    deck, last = game.deck(symmetric=False), game.rounds - 1
    cases = count_orbits(deck, game.deals(last)) * game.betting.entry_count(last)
    return cases * len(deck.hands) ** 2 <= _MOST_EXACT_VALUES


@dataclass(frozen=True)
class PairValues:
    """What some cases' pairs of hands are worth at the start of a round, and at its end."""

    starts: Array
    onwards: Array
    at: tuple[Array, Array, Array]
    mean: float

    def _read(self, table: Array, entries: Array) -> Array:
        boards, first, second = self.at
        return np.asarray(table[boards, entries[:, None, None], first, second])

    def start(self, entries: Array) -> Array:
        return self._read(self.starts, entries)

    def onward(self, entries: Array) -> Array:
        return self._read(self.onwards, entries)

    def before_the_deal(self) -> float:
        return self.mean


class ExactValues:
    """[board, entry, hand, hand] values at the start and the end of every round."""

    def __init__(self, game: Game, known_policies: Sequence[Policy]) -> None:
        self._game, self._deck = game, game.deck(symmetric=False)
        deck, betting = self._deck, game.betting
        count, boards = len(deck.hands), [self._boards(r) for r in range(game.rounds)]
        shown = strengths(deck, boards[-1], game.three_card)
        leads = np.sign(shown[:, None, :, None] - shown[:, None, None])
        onwards = leads * np.array(betting.stakes(game.rounds))[:, None, None]
        self._tables: dict[int, tuple[Array, Array]] = {}
        for r in reversed(range(game.rounds)):
            board, entry = np.indices((len(boards[r]), betting.entry_count(r))).reshape(2, -1)
            hands = [np.tile(np.arange(count), (len(board), 1))] * 2

            def onward(entries: Array, table: Array = onwards, board: Array = board) -> Array:
                return np.asarray(table[board, entries])

            values = RoundValues(
                game, r, known_policies, boards[r][board], entry, hands, onward
            ).values[""]
            live = deck.live(boards[r])[:, None]
            starts = (
                values.reshape(len(live), -1, count, count) * live[..., None] * live[:, :, None]
            )
            self._tables[r] = starts, onwards
            parents = self._rows(r - 1, boards[r]) if r else np.zeros(len(live), np.int64)
            onwards = np.zeros((parents.max() + 1, *starts.shape[1:]))
            np.add.at(onwards, parents, starts / game.ways_to_deal(r))
        self._mean = onwards[0, 0][deck.hand_masks[:, None] & deck.hand_masks == 0].mean()

    def _boards(self, round_: int) -> Array:
        deals = self._game.deals(round_)
        return boards_of(canonical_keys(self._deck, deals), sum(deals))

    def _rows(self, round_: int, boards: Array) -> Array:
        deals = self._game.deals(round_)
        return places(self._deck, boards[:, : sum(deals)], deals)[0]

    def pair_values(self, round_: int, boards: Array, hands: list[Array], *_: object) -> PairValues:
        """For [case, card] boards, and each seat's [case, k] hands."""
        at = self._rows(round_, boards)[:, None, None], hands[0][:, :, None], hands[1][:, None]
        return PairValues(*self._tables[round_], at, self._mean)
