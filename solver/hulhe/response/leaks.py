"""Where a strategy loses to a best response.

Summed over both seats, a strategy wins nothing from itself, on every flop and betting line. So
what a player wins who follows the strategy at first and deviates later is all gain, and it can
be split by line and by flop with nothing left over.
"""

from typing import Any

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.engine import formulas
from hulhe.game.betting import ACTIONS
from hulhe.game.wording import class_name
from hulhe.response.opening import Opening
from hulhe.response.textures import texture_names
from hulhe.response.walk import Flop, Walk
from hulhe.runtime.arrays import Array


def followed(openings: list[Opening], later: Array) -> Array:
    """[..., channel, entry] chips won after following the first round, as a mean over seats.

    `later` is [..., seat, channel, entry, class].
    """
    reach = np.array([opening.reach(opening.realization) for opening in openings])
    return (later * reach[:, None]).sum(axis=-1).mean(axis=-3)  # type: ignore[no-any-return]


def describe_leaks(
    walk: Walk,
    openings: list[Opening],
    later: Array,
    onward: Array,
    total: float,
    by_flop: list[tuple[Flop, float, float]],
) -> dict[str, Any]:
    """The breakdown, in mbb/g. `by_flop` gives each flop's share, and the chips lost given it.

    The best response's first round is chosen on the [seat, entry, class] values in `onward`.
    """
    game = walk.game
    gains = followed(openings, later)
    from_round = [total, *gains.sum(axis=1)][: game.rounds]
    leaks: dict[str, Any] = {
        "by_round": [
            {"from": game.round_name(r), "mbb": game.to_mbb(float(chips))}
            for r, chips in enumerate(from_round)
        ]
    }
    if len(walk.roots) == 1:
        leaks["first_round"] = _first_round(walk, openings, onward)
    if len(walk.roots) == 1 and game.rounds > 1:
        lines = zip(game.betting.entries(1), _line_probs(walk, openings), gains[0], strict=True)
        leaks["by_line"] = [
            {"line": line, "probability": float(chance), "mbb": game.to_mbb(float(chips))}
            for line, chance, chips in lines
        ]
        leaks["by_texture"] = _by_texture(walk, by_flop)
    return leaks


def _line_probs(walk: Walk, openings: list[Opening]) -> Array:
    """How often the strategy, playing itself, takes each way into the second round."""
    root, deck = walk.roots[0], walk.game.deck()
    first, second = (
        opening.reach(opening.realization)[:, root.class_of] * deck.live(root.board)
        for opening in openings
    )
    apart = deck.hand_masks[:, None] & deck.hand_masks == 0
    return ((first @ apart) * second).sum(axis=1) * root.weight / walk.game.hand_pairs  # type: ignore[no-any-return]


def _by_texture(walk: Walk, by_flop: list[tuple[Flop, float, float]]) -> list[dict[str, Any]]:
    sums: dict[tuple[str, str], Array] = {}
    for flop, share, chips in by_flop:
        for key in texture_names(flop.board).items():
            sums[key] = sums.get(key, np.zeros(3)) + np.array([1, share, share * chips])
    rows: list[dict[str, Any]] = [
        {
            "by": by,
            "texture": name,
            "flops": int(count),
            "probability": float(share),
            "mbb": walk.game.to_mbb(float(chips)),
            "mbb_when_dealt": walk.game.to_mbb(float(chips / share)),
        }
        for (by, name), (count, share, chips) in sums.items()
    ]
    return sorted(rows, key=lambda row: (row["by"], -row["mbb_when_dealt"]))


def _class_name(walk: Walk, hand: int) -> str:
    cards = walk.game.deck().hands[hand, ::-1]
    if not walk.symmetric or len(walk.roots[0].board):
        return format_cards(cards)
    return class_name(cards.tolist())


def _first_round(walk: Walk, openings: list[Opening], later: Array) -> list[dict[str, Any]]:
    """At each first-round decision, by hand: how the best response and the strategy play.

    A player whose own earlier play never leads to the decision has None there.
    """
    root, rules = walk.roots[0], walk.game.betting.rounds[0]
    members = np.unique(root.class_of, return_index=True)[1]
    live = np.flatnonzero(walk.game.deck().live(root.board)[members])
    decisions = []
    for decision in rules.decisions:
        seat = rules.actor(decision)
        opening, entry = openings[seat], {"history": decision, "seat": seat}
        for name, realization in (
            ("response", opening.best_realization(later[seat])),
            ("strategy", opening.realization),
        ):
            reach = formulas.sequence_weights(walk.blocks.treeplex(0, seat), list(realization.T))
            weights = np.array(
                [reach.get(decision + action, 0 * realization[:, 0]) for action in ACTIONS]
            ).T
            entry[name] = {
                _class_name(walk, members[k]): np.round(weights[k] / weights[k].sum(), 4).tolist()
                if weights[k].any()
                else None
                for k in live
            }
        decisions.append(entry)
    return decisions
