"""The two-seat betting tree as flat arrays, for code that follows many dealt hands at once."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from hulhe.game.betting import ACTION_NAMES
from hulhe.game.dealing import NOBODY, opening
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array

NODE = np.dtype(
    [
        ("seat", "i1"),  # NOBODY at the end of a hand
        ("round", "i1"),
        ("folder", "i1"),  # NOBODY unless the hand ended in a fold
        ("row", "i4"),  # entry * decisions + decision
        ("stake", "i8"),  # what the loser would lose
        ("fold", "i4"),  # the nodes that the actions lead to
        ("call", "i4"),
        ("rise", "i4"),
    ],
    align=True,
)


@dataclass(frozen=True)
class Tree:
    """Node 0 is the start of a hand."""

    nodes: Array
    histories: Array  #: [node] text
    number: dict[str, int]  #: the node of each history

    def winnings(self, ends: Array, strengths: Array) -> Array:
        """[hand, seat] net chips, from each hand's last node and [hand, seat] strengths."""
        folder, lead = self.nodes["folder"][ends], np.sign(strengths[:, 0] - strengths[:, 1])
        won = self.nodes["stake"][ends] * np.where(folder == NOBODY, lead, 2 * folder - 1)
        return np.column_stack([won, -won]).astype(float)


@cache
def tree_of(game: Game) -> Tree:
    """The one shared `Tree` of a game."""
    rows = {h: i for r in range(game.rounds) for i, h in enumerate(game.betting.histories(r))}
    stands, records = [opening(game)], []
    for betting_state in stands:
        children = []
        for name in ACTION_NAMES:
            child = betting_state.after(name)
            children.append(len(stands) if child else NOBODY)
            stands += [child] if child else []
        folder = betting_state.folded.index(True) if any(betting_state.folded) else NOBODY
        row = rows.get(betting_state.history, 0)
        records.append(
            (
                betting_state.seat,
                betting_state.round,
                folder,
                row,
                min(betting_state.paid),
                *children,
            )
        )
    histories = [betting_state.history for betting_state in stands]
    number = {history: node for node, history in enumerate(histories)}
    return Tree(np.array(records, NODE), np.array(histories, object), number)
