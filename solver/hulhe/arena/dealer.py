"""Dealing hands to Python bots, at a table of any size."""

from collections.abc import Sequence

import numpy as np

from hulhe.arena.dice import rolls
from hulhe.arena.played import Played, Sitting
from hulhe.bots.entrant import Entrant
from hulhe.cards.notation import format_cards
from hulhe.cards.ranking import dealt_strengths
from hulhe.game.bot import Bot, BotError, decide, last_view, tell, view_of
from hulhe.game.dealing import NOBODY, opening
from hulhe.runtime.jobs import slices

_HANDS_AT_ONCE = 1000


def play_bots(entrants: Sequence[Entrant], sitting: Sitting) -> tuple[Played, BaseException | None]:
    """The hands played, and the bot's failure or the Ctrl-C that cut them short, if any."""
    game, players = entrants[0].game, range(len(entrants))
    holes, boards, seats = sitting.deal(game)
    sides = [
        [entrants[p].make(sitting.bot_seed(p, side)) for p in players]
        for side in range(game.seats if sitting.duplicate else 1)
    ]
    histories, winnings = np.empty(len(holes), object), np.empty((len(holes), game.seats))
    played, done = Played(holes, boards, seats, histories, winnings), 0
    most_actions = game.seats * (game.rounds + sum(game.caps))
    try:
        for part in slices(len(holes), _HANDS_AT_ONCE):
            for number, *dealt, sitters in zip(
                sitting.numbers[part],
                game.deck().hand_indices(holes[part]).tolist(),
                boards[part].tolist(),
                dealt_strengths(boards[part], holes[part], game.three_card).tolist(),
                rolls(sitting.choice_key, sitting.numbers[part], most_actions).tolist(),
                seats[part].argsort(axis=1).tolist(),
                strict=True,
            ):
                bots = sides[number % len(sides)]
                table = [(bots[p], entrants[p]) for p in sitters]
                histories[done], winnings[done] = _play_hand(table, number, *dealt)
                done += 1
    except (BotError, KeyboardInterrupt) as error:
        return played.part(slice(done)), error
    return played, None


def _play_hand(
    table: list[tuple[Bot, Entrant]],
    number: int,
    held: list[int],
    cards: list[int],
    strengths: list[int],
    draws: list[float],
) -> tuple[str, tuple[float, ...]]:
    game = table[0][1].game
    names, board, stand = game.deck().hand_names, format_cards(cards), opening(game)
    hands = [names[hand] for hand in held]
    for draw in draws:
        if (seat := stand.seat) == NOBODY:
            break
        bot, entrant = table[seat]
        view = view_of(stand, number, seat, hands[seat], board)
        stand = stand.after(decide(bot, entrant.name, view, draw)) or stand
    won = stand.winnings(strengths)
    for seat, (bot, entrant) in enumerate(table):
        if hasattr(bot, "observe"):
            tell(bot, entrant.name, last_view(stand, number, seat, hands, board, won))
    return stand.history, won
