"""A person against a bot, one action at a time. Hidden cards stay inside this file."""

import secrets
from pathlib import Path
from typing import Any

import numpy as np

from hulhe.arena.played import MatchJob, Played
from hulhe.arena.results import RunningTotals
from hulhe.arena.variance import reducers
from hulhe.bots.entrant import BotLike, Seated, enter
from hulhe.cards.notation import format_cards
from hulhe.cards.ranking import category_name, dealt_strengths
from hulhe.game.bot import last_view, view_of
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.dealing import NOBODY, BettingState, opening
from hulhe.game.rng import key_of
from hulhe.game.wording import action_labels, seat_name
from hulhe.histories.acpc import log_name, state_line, write_cards
from hulhe.parallel.workers import Workers
from hulhe.runtime.errors import HulheError, RunError, whole_number
from hulhe.runtime.progress import OnProgress
from hulhe.storage.files import check_writable, numbered_paths
from hulhe.strategy.loading import StrategyLike, load

_YOU = "you"


class Session:
    """`state` is all that the person may know. Each finished hand is added to an ACPC log."""

    def __init__(
        self,
        bot: BotLike,
        game: GameLike | None,
        adviser: StrategyLike | None,
        log: Path | None,
        seed: int | None,
        progress: OnProgress,
    ) -> None:
        entrant = enter(bot, game)
        self.game, self._log = load_game(entrant.game), log
        self._seed = secrets.randbits(62) if seed is None else whole_number("seed", seed, 0)
        self._adviser = entrant.table if adviser is None else load(adviser, self.game)
        if log and log.exists():
            raise HulheError(f"{log} exists. Give a new file for this session's hands.")
        check_writable(log or Path("hands.log"))
        self._bot = Seated(entrant, key_of(self._seed) >> 30)
        self._names = [_YOU, log_name(entrant.name) + "-2" * (entrant.name == _YOU)]
        with Workers() as workers:
            self._reducer = reducers(self.game, [(self._names, [None, None])], workers, progress)[0]
        self._tally, self._results = RunningTotals(self._names), list[dict[str, Any]]()
        self.saved_to: Path | None = None
        self._new_hand()

    def _new_hand(self) -> None:
        number = len(self._results)
        self._dealt = MatchJob((0, 1), self._seed, 0, range(number, number + 1), False).deal(
            self.game
        )
        holes, boards, seats = (one[0] for one in self._dealt)
        deck = self.game.deck()
        self._number, self._seat, self._board = number, int(seats[0]), format_cards(boards)
        self._hands = [deck.hand_name(hand) for hand in deck.hand_indices(holes)]
        self._steps: list[tuple[BettingState, str]] = []
        self._betting_state = opening(self.game)

    def deal(self) -> None:
        """Start the next hand, unless one is under way, and let the bot act."""
        if self._betting_state.seat == NOBODY:
            self._new_hand()
        self._go_on()

    def act(self, action: str) -> None:
        """Take the person's action, and let the bot reply."""
        if self._betting_state.seat != self._seat or action not in self._betting_state.legal:
            raise HulheError(f"You cannot {str(action)[:20]} now.")
        self._take(action)
        self._go_on()

    def _take(self, action: str) -> None:
        self._steps.append((self._betting_state, action))
        self._betting_state = self._betting_state.after(action) or self._betting_state

    def _go_on(self) -> None:
        while (seat := self._betting_state.seat) == 1 - self._seat:
            view = view_of(self._betting_state, self._number, seat, self._hands[seat], self._board)
            self._take(self._bot.decide(view))
        if seat == NOBODY:
            self._settle()

    def _settle(self) -> None:
        betting_state, seat, (holes, boards, seats) = self._betting_state, self._seat, self._dealt
        strengths = dealt_strengths(boards, holes, self.game.three_card)[0].tolist()
        won = betting_state.winnings(strengths)
        played = Played(
            holes, boards, seats, np.array([betting_state.history], object), np.array([won])
        )
        skill = self._reducer.removed(played, key_of(self._seed, self._number))
        self._tally.add(self._number, skill, played.by_player(played.winnings), 1)
        view = last_view(betting_state, self._number, seat, self._hands, self._board, won)
        made = [category_name(one, self.game.three_card) for one in strengths]
        self._results.append(
            {
                "number": self._number,
                "hand": view.hand,
                "board": view.board,
                "history": view.history,
                "shown": view.shown[1 - seat] if view.shown else "",
                "made": [made[seat], made[1 - seat]] if view.shown else [],
                "chips": won[seat],
                "skill": round(float(skill[0, 0]), 1),
                "advice": self._advice(),
            }
        )
        self._save(won)
        self._bot.tell(
            last_view(betting_state, self._number, 1 - seat, self._hands, self._board, won)
        )

    def _advice(self) -> list[dict[str, Any]]:
        found = []
        for betting_state, action in self._steps:
            if self._adviser and betting_state.seat == self._seat:
                view = view_of(
                    betting_state,
                    self._number,
                    betting_state.seat,
                    self._hands[betting_state.seat],
                    self._board,
                )
                action_probs = self._adviser.ask(view.hand, view.board, view.history)
                labels = action_labels(betting_state)
                options = [
                    {"action": a, "label": labels[a], "chance": action_probs[a]} for a in labels
                ]
                name = self.game.round_name(betting_state.round)
                found.append(
                    {"round": name, "action": action, "played": labels[action], "options": options}
                )
        return found

    def _save(self, won: tuple[float, ...]) -> None:
        cards = write_cards(self.game, self._hands, self._board, self._betting_state.round)
        names = self._names[:: 1 - 2 * self._seat]
        unused = (path for path in numbered_paths("hands", ".log") if not path.exists())
        self.saved_to = self.saved_to or self._log or next(unused)
        try:
            with self.saved_to.open("a", encoding="utf-8", errors="replace", newline="\n") as file:
                file.write(state_line(self._number, self._betting_state.history, cards, won, names))
        except OSError as error:
            raise RunError(
                f"Could not add the hand to {self.saved_to}: {error.strerror}."
            ) from None

    def _story(self) -> list[str]:
        lines, dealt = [], 0
        for betting_state, action in [*self._steps, (self._betting_state, "")]:
            if (size := 2 * self.game.board_size(betting_state.round)) > dealt:
                dealt = size
                lines.append(
                    f"{self.game.round_name(betting_state.round).capitalize()}: "
                    f"{self._board[:size]}"
                )
            if action:
                who = "You" if betting_state.seat == self._seat else self._bot.name
                lines.append(f"{who}: {action_labels(betting_state)[action].lower()}")
        if self._betting_state.is_showdown:
            result = self._results[-1]
            lines.append(f"{self._bot.name} shows {result['shown']}: {result['made'][1]}")
        return lines

    def state(self, recent: int = 50) -> dict[str, Any]:
        """The hand as the person sees it, the totals, and the `recent` latest results."""
        betting_state, seat = self._betting_state, self._seat
        view = view_of(betting_state, self._number, seat, self._hands[seat], self._board)
        this_round = [
            (one, action) for one, action in self._steps if one.round == betting_state.round
        ]
        said = {one.seat: action_labels(one)[action] for one, action in this_round}
        if self._steps and not this_round:  # the action that closed the last round
            said = {one.seat: action_labels(one)[action] for one, action in self._steps[-1:]}
        score = self._tally.scores(self.game)[0] if self._results else None
        return {
            "opponent": self._bot.name,
            "adviser": self._adviser and self._adviser.name,
            "number": self._number,
            "position": seat_name(self.game, seat),
            "their_position": seat_name(self.game, 1 - seat),
            "hand": view.hand,
            "board": view.board,
            "board_size": self.game.board_sizes[-1],
            "pot": view.pot,
            "paid": [betting_state.paid[seat], betting_state.paid[1 - seat]],
            "said": [said.get(seat, ""), said.get(1 - seat, "")],
            "choices": action_labels(betting_state) if betting_state.seat == seat else {},
            "story": self._story(),
            "result": self._results[-1] if betting_state.seat == NOBODY else None,
            "totals": {
                "hands": len(self._results),
                "chips": score.chips if score else 0,
                "skill": sum(one["skill"] for one in self._results),
                "mbb": score and score.mbb,
                "interval_mbb": score and score.interval_mbb,
            },
            "curve": [[one["chips"], one["skill"]] for one in self._results],
            "recent": self._results[: -recent - 1 : -1],
            "saved_to": self.saved_to and self.saved_to.name,
        }
