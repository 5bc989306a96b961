"""Typical hands of a bucket."""

from typing import Any

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.cards.notation import format_cards

_BOARDS = 3000
_EXAMPLES = 4


def typical_hands(buckets: Buckets, round_: int, numbers: list[int]) -> list[dict[str, Any]]:
    """For each bucket, its share of the hands on some random boards, and a few of those hands."""
    game, rng = buckets.game, np.random.default_rng(0)
    deck = game.deck()
    boards = rng.permuted(np.tile(deck.cards, (_BOARDS, 1)), axis=1)[:, : game.board_size(round_)]
    live = deck.live(boards)
    held = np.where(live, buckets.of(round_, boards), -1)
    described = []
    for number in numbers:
        members = np.argwhere(held == number)
        names = [
            f"{deck.hand_name(hand)} {format_cards(boards[board])}".strip()
            for board, hand in rng.permutation(members)[: 8 * _EXAMPLES]
        ]
        described.append(
            {
                "round": round_,
                "bucket": number,
                "share": len(members) / int(live.sum()),
                "hands": list(dict.fromkeys(names))[:_EXAMPLES],
            }
        )
    return described
