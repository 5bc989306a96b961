"""One hand between a person and a bot, and the words that tell it to the person."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hulhe.arena.played import MatchJob, Played
from hulhe.cards.notation import format_cards
from hulhe.cards.ranking import category_name, dealt_strengths
from hulhe.game.betting import ACTION_NAMES, ACTIONS
from hulhe.game.bot import View, last_view, view_of
from hulhe.game.dealing import NOBODY, BettingState, opening, replay
from hulhe.game.rules import Game
from hulhe.game.wording import action_labels
from hulhe.histories.acpc import state_line, write_cards
from hulhe.runtime.arrays import Array


@dataclass
class TableHand:
    """It holds all the cards, and hands out only those that a seat may see."""

    number: int
    seat: int  #: the person's
    holes: Array  #: [seat, card]
    board: Array  #: in full, however far the betting has come
    betting_state: BettingState

    @classmethod
    def dealt(cls, game: Game, seed: int, number: int) -> Self:
        """A new hand. The players change seats each time."""
        job = MatchJob((0, 1), seed, 0, range(number, number + 1), False)
        holes, boards, seats = job.deal(game)
        return cls(number, int(seats[0, 0]), holes[0], boards[0], opening(game))

    @property
    def game(self) -> Game:
        """The rules."""
        return self.betting_state.game

    @property
    def is_over(self) -> bool:
        """Whether it was played to its end."""
        return self.betting_state.seat == NOBODY

    def take(self, action: str) -> None:
        """Play a legal action for whoever is to act."""
        self.betting_state = self.betting_state.after(action) or self.betting_state

    def steps(self) -> list[tuple[BettingState, str]]:
        """Each action so far, with the state that it answered."""
        history = self.betting_state.history
        actions = [ACTION_NAMES[ACTIONS.index(letter)] for letter in history.replace("/", "")]
        return list(zip(replay(self.game, history), actions, strict=False))

    def view(self, seat: int, earlier: BettingState | None = None) -> View:
        """What a seat knows now, or knew at an earlier state."""
        state, board = earlier or self.betting_state, format_cards(self.board)
        if state.seat == NOBODY:
            return last_view(state, self.number, seat, self._names(), board, self._winnings())
        return view_of(state, self.number, seat, self._names()[seat], board)

    def played(self) -> Played:
        """The finished hand, with the person as player 0."""
        seats = np.array([[self.seat, 1 - self.seat]])
        history = np.array([self.betting_state.history], object)
        return Played(
            self.holes[None], self.board[None], seats, history, np.array([self._winnings()])
        )

    def log_line(self, person: str, bot: str) -> str:
        """The finished hand in an ACPC log."""
        state, names = self.betting_state, [bot, person] if self.seat else [person, bot]
        cards = write_cards(self.game, self._names(), format_cards(self.board), state.round)
        return state_line(self.number, state.history, cards, self._winnings(), names)

    def summary(self) -> dict[str, Any]:
        """The finished hand as the person saw it. Pairs have the person first."""
        view, other = self.view(self.seat), 1 - self.seat
        made = [category_name(strength, self.game.three_card) for strength in self._strengths()]
        return {
            "number": self.number,
            "hand": view.hand,
            "board": view.board,
            "history": view.history,
            "shown": view.shown[other] if view.shown else "",
            "made": [made[self.seat], made[other]] if view.shown else [],
            "chips": view.winnings[self.seat],
        }

    def story(self, opponent: str) -> list[str]:
        """A line for each action and each deal."""
        lines, dealt = [], 0
        for state, action in [*self.steps(), (self.betting_state, "")]:
            if state.board_size > dealt:
                dealt, name = state.board_size, self.game.round_name(state.round)
                lines.append(f"{name.capitalize()}: {format_cards(self.board[:dealt])}")
            if action:
                who = "You" if state.seat == self.seat else opponent
                lines.append(f"{who}: {action_labels(state)[action].lower()}")
        if self.betting_state.is_showdown:
            summary = self.summary()
            lines.append(f"{opponent} shows {summary['shown']}: {summary['made'][1]}")
        return lines

    def said(self) -> list[str]:
        """The person's and the bot's last actions in this round, or the one that began it."""
        steps = self.steps()
        this_round = [step for step in steps if step[0].round == self.betting_state.round]
        said = {
            state.seat: action_labels(state)[action] for state, action in this_round or steps[-1:]
        }
        return [said.get(self.seat, ""), said.get(1 - self.seat, "")]

    def _names(self) -> list[str]:
        deck = self.game.deck()
        return [deck.hand_name(hand) for hand in deck.hand_indices(self.holes)]

    def _strengths(self) -> list[int]:
        return list(
            dealt_strengths(self.board[None], self.holes[None], self.game.three_card)[0].tolist()
        )

    def _winnings(self) -> tuple[float, ...]:
        return self.betting_state.winnings(self._strengths())
