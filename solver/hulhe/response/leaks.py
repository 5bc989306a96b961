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
from hulhe.response.first_round import FirstRound, followed
from hulhe.response.flop_jobs import Flop, FlopJobs, Totals
from hulhe.response.textures import texture_names
from hulhe.runtime.arrays import Array


def describe_leaks(jobs: FlopJobs, totals: Totals) -> dict[str, Any]:
    """The breakdown of a best response's winnings, in mbb/g."""
    game, first_rounds, total = jobs.game, jobs.first_rounds, totals.by_seat.mean()
    gains = followed(first_rounds, totals.continuation_values)
    from_round = [total, *gains.sum(axis=1)][: game.rounds]
    leaks: dict[str, Any] = {
        "by_round": [
            {"from": game.round_name(r), "mbb": game.to_mbb(float(chips))}
            for r, chips in enumerate(from_round)
        ]
    }
    if len(jobs.roots) == 1:
        leaks["first_round"] = _first_round(jobs, first_rounds, totals.reply_values)
    if len(jobs.roots) == 1 and game.rounds > 1:
        lines = zip(game.betting.entries(1), _line_probs(jobs, first_rounds), gains[0], strict=True)
        leaks["by_line"] = [
            {"line": line, "probability": float(chance), "mbb": game.to_mbb(float(chips))}
            for line, chance, chips in lines
        ]
        leaks["by_texture"] = _by_texture(jobs, totals.by_flop)
    return leaks


def _line_probs(jobs: FlopJobs, first_rounds: list[FirstRound]) -> Array:
    """How often the strategy, playing itself, takes each way into the second round."""
    root, deck = jobs.roots[0], jobs.game.deck()
    first, second = (
        first_round.reach(first_round.realization)[:, root.class_of] * deck.live(root.board)
        for first_round in first_rounds
    )
    apart = deck.hand_masks[:, None] & deck.hand_masks == 0
    return ((first @ apart) * second).sum(axis=1) * root.weight / jobs.game.hand_pairs  # type: ignore[no-any-return]


def _by_texture(jobs: FlopJobs, by_flop: list[tuple[Flop, float, float]]) -> list[dict[str, Any]]:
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
            "mbb": jobs.game.to_mbb(float(chips)),
            "mbb_when_dealt": jobs.game.to_mbb(float(chips / share)),
        }
        for (by, name), (count, share, chips) in sums.items()
    ]
    return sorted(rows, key=lambda row: (row["by"], -row["mbb_when_dealt"]))


def _class_name(jobs: FlopJobs, hand: int) -> str:
    cards = jobs.game.deck().hands[hand, ::-1]
    if not jobs.symmetric or len(jobs.roots[0].board):
        return format_cards(cards)
    return class_name(cards.tolist())


def _first_round(
    jobs: FlopJobs, first_rounds: list[FirstRound], continuation_values: Array
) -> list[dict[str, Any]]:
    """At each first-round decision, by hand: how the best response and the strategy play.

    A player whose own earlier play never leads to the decision has None there.
    """
    root, rules = jobs.roots[0], jobs.game.betting.rounds[0]
    members = root.members
    live = np.flatnonzero(jobs.game.deck().live(root.board)[members])
    decisions = []
    for decision in rules.decisions:
        seat = rules.actor(decision)
        first_round, entry = first_rounds[seat], {"history": decision, "seat": seat}
        for name, realization in (
            ("response", first_round.best_realization(continuation_values[seat])),
            ("strategy", first_round.realization),
        ):
            reach = formulas.sequence_weights(jobs.blocks.treeplex(0, seat), list(realization.T))
            weights = np.array(
                [reach.get(decision + action, 0 * realization[:, 0]) for action in ACTIONS]
            ).T
            entry[name] = {
                _class_name(jobs, members[k]): np.round(weights[k] / weights[k].sum(), 4).tolist()
                if weights[k].any()
                else None
                for k in live
            }
        decisions.append(entry)
    return decisions
