"""Dealing hands to Python bots, at a table of any size."""

from collections.abc import Iterable, Sequence

import numpy as np

from hulhe.arena.played import MatchJob, Played
from hulhe.cards.notation import format_cards
from hulhe.cards.ranking import dealt_strengths
from hulhe.game.bot import Bot, BotError, decide, last_view, tell, view_of
from hulhe.game.dealing import NOBODY, BettingState, opening
from hulhe.game.rng import rolls
from hulhe.parallel.workers import slices
from hulhe.players.entrant import Entrant

_HANDS_AT_ONCE = 1000


def play_bots(
    entrants: Sequence[Entrant], match_job: MatchJob
) -> tuple[Played, BaseException | None]:
    """The hands played, and the bot's failure or the Ctrl-C that cut them short, if any."""
    game, key = entrants[0].game, match_job.choice_key
    holes, boards, seats = match_job.deal(game)
    sides = [
        [(bot.make(match_job.bot_seed(p, side)), bot.name) for p, bot in enumerate(entrants)]
        for side in range(game.seats if match_job.duplicate else 1)
    ]
    names, start = np.array(game.deck().hand_names, object), opening(game)
    most_actions, failure = game.seats * (game.rounds + sum(game.caps)), None
    histories: list[str] = []
    winnings: list[float] = []
    try:
        for part in slices(len(holes), _HANDS_AT_ONCE):
            for number, hands, board, strengths, draws, sitters in zip(
                match_job.numbers[part],
                names[game.deck().hand_indices(holes[part])].tolist(),
                map(format_cards, boards[part].tolist()),
                dealt_strengths(boards[part], holes[part], game.three_card).tolist(),
                (row.data for row in rolls(key, match_job.numbers[part], most_actions)),
                seats[part].argsort(axis=1).tolist(),
                strict=True,
            ):
                bots = sides[number % len(sides)]
                table = [bots[player] for player in sitters]
                end = _bet(start, table, number, hands, board, draws)
                won = end.winnings(strengths)
                for seat, (bot, name) in enumerate(table):
                    if hasattr(bot, "observe"):
                        tell(bot, name, last_view(end, number, seat, hands, board, won))
                winnings += won
                histories.append(end.history)
    except (BotError, KeyboardInterrupt) as error:
        failure = error
    done = slice(len(histories))
    results = np.array(histories, object), np.array(winnings, float).reshape(-1, game.seats)[done]
    return Played(holes[done], boards[done], seats[done], *results), failure


def _bet(
    betting_state: BettingState,
    table: list[tuple[Bot, str]],
    number: int,
    hands: list[str],
    board: str,
    draws: Iterable[float],
) -> BettingState:
    for draw in draws:
        if (seat := betting_state.seat) == NOBODY:
            break
        bot, name = table[seat]
        view = view_of(betting_state, number, seat, hands[seat], board)
        betting_state = betting_state.after(decide(bot, name, view, draw)) or betting_state
    return betting_state
