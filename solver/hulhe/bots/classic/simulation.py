"""Selective-sampling simulation (Peña 1999): playing a hand out many times, in compiled code."""

from typing import NamedTuple

import numpy as np

from hulhe.cards.ranking import card_bits, strength_of
from hulhe.game.dealing import BettingState
from hulhe.jit.decorators import helper, kernel
from hulhe.opponents.contexts import CALL, FOLD, RAISE
from hulhe.runtime.arrays import Array

#: In a later round, a hand's strength is the share that it beats of this many random hands.
OPPONENTS = 16


class Table(NamedTuple):
    """The decision in hand, and the rules. Arrays are by seat or by round."""

    round: int
    seat: int
    raises: int
    waiting: int  #: players who must still act, this one included
    paid: Array
    folded: Array
    sizes: Array
    caps: Array
    first_seats: Array
    #: [seat, round, bets to call] the strengths from which a player calls, and raises.
    thresholds: Array
    #: [our action] the same for the next player's reply, or below zero if the round ends.
    replies: Array

    @classmethod
    def at(cls, betting_state: BettingState, thresholds: Array, replies: Array) -> "Table":
        """For whoever is to act."""
        game, place = (
            betting_state.game,
            (betting_state.round, betting_state.seat, betting_state.raises, betting_state.waiting),
        )
        lists = (
            betting_state.paid,
            betting_state.folded,
            game.raise_sizes,
            game.caps,
            game.first_seats,
        )
        paid, folded, sizes, caps, first_seats = (np.array(one, np.int64) for one in lists)
        return cls(*place, paid, folded, sizes, caps, first_seats, thresholds, replies)


class Trials(NamedTuple):
    """The first axis of each is the trial."""

    boards: Array  #: [card] complete
    holes: Array  #: [seat, card]
    opponents: Array  #: [RIVALS, card] which may clash with the board
    strengths: Array  #: [round, seat], given for the present round
    ranks: Array  #: [seat] at the showdown; scratch


@helper
def _rank(trials: Trials, t: int, first_round: int) -> None:
    for round_ in range(max(first_round, 1), 4):
        board, ranks = card_bits(trials.boards[t], round_ + 2), trials.ranks[t]
        for seat in range(len(ranks)):
            ranks[seat] = strength_of(board | card_bits(trials.holes[t, seat], 2), False)
        if round_ == first_round:
            continue
        shares, met = trials.strengths[t, round_], 1
        shares.fill(0.5)
        for i in range(OPPONENTS):
            held = card_bits(trials.opponents[t, i], 2)
            if not board & held:
                opponent, met = strength_of(board | held, False), met + 1
                for seat in range(len(ranks)):
                    shares[seat] += 0.5 * (
                        int(ranks[seat] > opponent) + int(ranks[seat] >= opponent)
                    )
        for seat in range(len(ranks)):
            shares[seat] /= met


@helper
def _play(table: Table, trials: Trials, t: int, choice: int, paid: Array, folded: Array) -> float:
    """The chips won from here on, after a first `choice`."""
    round_, seat, raises, waiting = table.round, table.seat, table.raises, table.waiting
    seats, left, top, reply = len(paid), 0, 0, table.replies[choice]
    for player in range(seats):
        paid[player], folded[player] = table.paid[player], table.folded[player]
        left, top = left + 1 - folded[player], max(top, paid[player])
    first = reply[0] >= 0
    while True:
        waiting -= 1
        if choice == RAISE and raises < table.caps[round_]:
            top, raises, waiting = top + table.sizes[round_], raises + 1, left - 1
        if choice == FOLD and paid[seat] < top:
            folded[seat], left = 1, left - 1
        else:
            paid[seat] = top
        if left == 1 or folded[table.seat] or (waiting == 0 and round_ == 3):
            break
        seat += 1
        if waiting == 0:
            round_, raises, waiting = round_ + 1, 0, left
            seat = table.first_seats[round_]
        while folded[seat % seats]:
            seat += 1
        seat %= seats
        owed = int(top > paid[seat]) + int(top - paid[seat] > table.sizes[round_])
        bounds, first = reply if first else table.thresholds[seat, round_, owed], False
        strength = trials.strengths[t, round_, seat]
        choice = FOLD if strength < bounds[0] else CALL if strength < bounds[1] else RAISE
    pot, winners, own = 0, 0, trials.ranks[t, table.seat]
    for player in range(seats):
        pot += paid[player]
        if not folded[player]:
            rank = trials.ranks[t, player]
            winners += seats + 1 if rank > own else int(rank == own)
    share = 0.0 if folded[table.seat] or winners > seats else 1 / winners
    return float(share * pot - paid[table.seat] + table.paid[table.seat])


@kernel
def _simulate(table: Table, trials: Trials, paid: Array, folded: Array, out: Array) -> None:
    for t in range(len(trials.boards)):
        _rank(trials, t, table.round)
        for choice in range(CALL, RAISE + 1):
            out[choice] += _play(table, trials, t, choice, paid, folded) / len(trials.boards)


def simulate(table: Table, trials: Trials) -> Array:
    """The mean chips won from here on by folding, calling and raising, on the same cards."""
    out = np.zeros(3)
    _simulate(table, trials, table.paid.copy(), table.folded.copy(), out)
    return out
