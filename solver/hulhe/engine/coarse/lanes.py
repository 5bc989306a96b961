"""Which entry lies in which lane, and all else that coarse trees share from board to board."""

from collections.abc import Sequence

import numpy as np

from hulhe.engine.game_tree.blocks import pay_at
from hulhe.engine.spot.boards import in_groups
from hulhe.engine.spot.tables import SeatTemplate
from hulhe.engine.treeplex import Treeplex
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH


class RoundLanes:
    """One round's entries, in the order of their lanes. `earlier` is the round before, if any."""

    def __init__(
        self, game: Game, round_: int, entries: Array, earlier: "RoundLanes | None"
    ) -> None:
        self.round, self.entries, self.blocks = round_, entries, -(-len(entries) // WIDTH)
        self.is_first = earlier is None
        self.rules = rules = game.betting.rounds[round_]
        cap, self.is_last = 4 if max(game.caps) <= 4 else 8, round_ == game.rounds - 1
        self.seats = [
            SeatTemplate(rules, Treeplex(cap, False, self.is_last, seat == rules.first_seat))
            for seat in (0, 1)
        ]
        stakes = np.array(game.betting.stakes(round_), float)[entries]
        #: [entry] the chips that a player has in the pot, plus half a bet
        self.stakes = stakes + max(game.raise_sizes) / 2
        ends = self.seats[0].treeplex.ends
        self.pay = [
            self.in_lanes(np.array([pay_at(rules, end, seat, stakes) for end in ends]))
            for seat in (0, 1)
        ]
        places = np.arange(len(entries))
        ways, self.way_count, self.earlier_blocks = 0 * places, 1, self.blocks
        #: [entry] the place of the first round's entry that leads to it
        self.roots: Array = places
        if earlier:
            parents, ways = np.divmod(entries, len(earlier.rules.continuations))
            places = np.argmax(parents[:, None] == earlier.entries, axis=1)
            template_ways = earlier.seats[0].ways
            ways = np.argmax(ways[:, None] == template_ways, axis=1)
            self.roots = earlier.roots[places]
            self.way_count, self.earlier_blocks = len(template_ways), earlier.blocks
        self.origins = np.column_stack([places // WIDTH, ways, places % WIDTH])

    @staticmethod
    def in_lanes(by_entry: Array) -> Array:
        """[row, entry] as float32 [block, row, lane]."""
        return np.ascontiguousarray(in_groups(by_entry).swapaxes(0, 1))

    def start_table(self, seat: int, action_probs: Array, action_share: float) -> Array:
        """[block, [bucket, sequence], lane] regrets that play as [entry, decision, bucket, action].

        They are weighted by `action_share` for each of the opponent's earlier actions.
        """
        own = self.seats[seat]
        weights = [action_share ** (len(sequence) // 2) for sequence in own.treeplex.sequences]
        decision, action = own.places.T
        by_sequence = action_probs[:, decision, :, action].T  # [bucket, entry, sequence]
        table = (by_sequence * (weights * (action >= 0)).astype(np.float32)).swapaxes(1, 2)
        table = self.in_lanes(table.reshape(-1, len(self.entries)))
        return (table.view(np.uint32) >> 16).astype(np.uint16)


def lay_out_lanes(
    game: Game, round_: int, entries: Sequence[int], last_entries: Array
) -> list[RoundLanes]:
    """The rounds from some entries on. `last_entries` gives the order of the last round's."""
    rounds = [RoundLanes(game, round_, np.array(entries), None)]
    for r in range(round_ + 1, game.rounds):
        ways = len(rounds[-1].rules.continuations)
        every = np.add.outer(rounds[-1].entries * ways, np.arange(ways)).ravel()
        own = last_entries if r == game.rounds - 1 else every
        rounds.append(RoundLanes(game, r, own, rounds[-1]))
    return rounds
