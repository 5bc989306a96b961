"""A person against a bot, one action at a time."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

from hulhe.arena.results import RunningTotals
from hulhe.arena.table_hand import TableHand
from hulhe.arena.table_log import TableLog, log_to_resume
from hulhe.arena.table_luck import SteadyBaseline
from hulhe.arena.usual_strategy import is_at_hand, is_holdem, usual_strategy
from hulhe.arena.variance import VarianceReducer
from hulhe.game.bot import BotError
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.dealing import BettingState
from hulhe.game.rng import key_of
from hulhe.game.wording import action_labels, seat_name
from hulhe.histories.acpc import Header, log_name, read_header, shown_name
from hulhe.parallel.workers import Workers
from hulhe.players.entrant import Entrant, PlayerLike, SeatedBot, enter
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.strategy.policy import Policy
from hulhe.study.grader import grade, verdict
from hulhe.values.evaluator import Evaluator

_YOU = "you"
_RECENT_HANDS = 50


class Session:
    """`state` is all that the person may know. Each finished hand is added to an ACPC log.

    The caller asks the bot to `think` while it `is_thinking`, so it can show each step.
    """

    def __init__(
        self,
        bot: PlayerLike | None,
        game: GameLike | None,
        adviser: PlayerLike | None,
        log: Path | None,
        seed: int | None,
        progress: OnProgress,
        resume: bool = False,
    ) -> None:
        header = Header()
        if resume:
            header = read_header(log := log_to_resume(log))
        elif log and os.path.exists(log):
            raise HulheError(f"{log} exists. Add --resume to continue it, or give a new file.")
        game, seed = game or header.game, header.seed if seed is None else seed
        self._seed = secrets.randbits(62) if seed is None else whole_number("seed", seed, 0)
        if bot is None:
            bot = usual_strategy(load_game(game or "holdem"), progress)
        entrant = enter(bot, game)
        entrant.name = shown_name(entrant.name)
        self.game = load_game(entrant.game)
        names = [_YOU, f"{_YOU}-2" if entrant.name == _YOU else log_name(entrant.name)]
        self.log = TableLog(log, self.game, names, self._seed)
        earlier = self.log.resume() if resume else []
        advising = _find_adviser(adviser, entrant, progress)
        self._evaluator = None if advising is None else Evaluator(advising, advising)
        with Workers() as workers:
            baseline = SteadyBaseline(self.game, workers, progress)
        self._reducer = VarianceReducer(self.game, names, [None, None], [baseline, baseline])
        if resume:  # with new cards, since the person has seen those of an unfinished hand
            self._seed = key_of(self._seed, self.log.count_resume())
        self._totals = RunningTotals(names)
        #: By the hands' numbers, which skip any hand that the bot failed to finish.
        self._finished: dict[int, tuple[TableHand, dict[str, Any]]] = {}
        number = earlier[-1].number + 1 if earlier else 0
        self._bot = SeatedBot(entrant, key_of(self._seed, number) >> 30)
        for done, hand in enumerate(earlier):
            progress(Progress("Reading the earlier hands", done / len(earlier)))
            self._count(hand)
            if entrant.learns:
                with suppress(BotError):  # the person was told at the time
                    self._bot.tell(hand.view(1 - hand.seat))
        self._id = secrets.token_hex(8)
        self._start(number)

    def _start(self, number: int) -> None:
        self._hand, self._fault = TableHand.dealt(self.game, self._seed, number), ""

    @property
    def is_thinking(self) -> bool:
        """Whether it is the bot's turn."""
        return self._hand.betting_state.seat == 1 - self._hand.seat and not self._fault

    @property
    def is_between_hands(self) -> bool:
        """Whether the hand is over, or was given up because the bot failed."""
        return self._hand.is_over or bool(self._fault)

    def deal(self) -> None:
        """Start the next hand, unless one is under way."""
        if self.is_between_hands:
            self._start(self._hand.number + 1)

    def act(self, action: str) -> None:
        """Take the person's action."""
        if action not in self._choices():
            raise HulheError(f"You cannot {action[:20]!r} now.")
        self._take(action)

    def think(self) -> None:
        """Take the bot's action, if it is its turn."""
        if self.is_thinking:
            try:
                action = self._bot.decide(self._hand.view(1 - self._hand.seat))
            except BotError as error:
                self._fault = f"{error} This hand does not count, and the earlier ones are kept."
            else:
                self._take(action)

    def advise(self) -> dict[str, Any]:
        """The adviser's `options` at the person's decision, with a `note` on their values."""
        if not self._choices():
            raise HulheError("There is no decision of yours to advise on.")
        state = self._hand.betting_state
        return {"options": self._judge(self._hand, state)["options"], "note": self._note([state])}

    def review(self, number: int) -> dict[str, Any]:
        """The `steps` that the person took in a finished hand, each judged, and such a `note`."""
        if number not in self._finished:
            raise HulheError(f"Hand {number + 1} is not a finished hand.")
        hand = self._finished[number][0]
        own = [(state, action) for state, action in hand.steps() if state.seat == hand.seat]
        steps = [
            {"round": self.game.round_name(state.round), "played": action_labels(state)[action]}
            | self._judge(hand, state, action)
            for state, action in own
        ]
        return {"steps": steps, "note": self._note([state for state, _ in own])}

    @property
    def _adviser(self) -> Evaluator:
        if self._evaluator is None:
            raise HulheError("There is no adviser at this table. Name one with --adviser.")
        return self._evaluator

    def _judge(self, hand: TableHand, state: BettingState, action: str = "call") -> dict[str, Any]:
        """A decision is not priced, and `mistake` is None, where that would hold up the game."""
        judged = {"mistake": None, "loss_mbb": None, "verdict": ""}
        if self._adviser.is_quick(state.round):
            held = self.game.deck().hand_index(hand.holes[hand.seat].tolist())
            board = hand.board[: state.board_size].tolist()
            graded = grade(self._adviser, held, board, state, action)
            chances, chips = graded["strategy"], graded["action_ev_chips"]
            judged = {key: (graded | {"verdict": verdict(graded)})[key] for key in judged}
        else:
            view = hand.view(hand.seat, state)
            chances, chips = self._adviser.player.ask(view.hand, view.board, view.history), {}
        options = [
            {"action": name, "label": label, "chance": chances[name], "ev_chips": chips.get(name)}
            for name, label in action_labels(state).items()
        ]
        return judged | {"options": options}

    def _note(self, states: list[BettingState]) -> str:
        rounds = sorted({state.round for state in states})
        notes = self._adviser.notes(filter(self._adviser.is_quick, rounds))
        if slow := [self.game.round_name(r) for r in rounds if not self._adviser.is_quick(r)]:
            notes.insert(0, f"The table gives no {' or '.join(slow)} values.")
        return " ".join(notes)

    def _choices(self) -> dict[str, str]:
        state = self._hand.betting_state
        return action_labels(state) if state.seat == self._hand.seat else {}

    def _take(self, action: str) -> None:
        hand = self._hand
        hand.take(action)
        if not hand.is_over:
            return
        self.log.add(hand)
        self._count(hand)
        try:
            self._bot.tell(hand.view(1 - hand.seat))
        except BotError as error:
            self._fault = f"{error} The hand was over, so it counts."

    def _count(self, hand: TableHand) -> None:
        played = hand.played()
        skill = self._reducer.removed(played, key=0)
        self._totals.add(len(self._finished), skill, played.by_player(played.winnings), 1)
        self._finished[hand.number] = hand, hand.summary() | {"skill": round(float(skill[0, 0]), 1)}

    def state(self) -> dict[str, Any]:
        """The hand as the person sees it, the totals and the latest results.

        Its `id` differs from that of every other state, in this session or any other.
        """
        hand, results = self._hand, [result for _, result in self._finished.values()]
        view, seat = hand.view(hand.seat), hand.seat
        score = self._totals.scores(self.game)[0] if results else None
        return {
            "session": self._id,
            "id": f"{self._id}:{hand.number}:{view.history}:{'failed' if self._fault else ''}",
            "opponent": self._bot.name,
            "adviser": self._evaluator and shown_name(self._evaluator.player.name),
            "number": hand.number,
            "position": seat_name(self.game, seat),
            "their_position": seat_name(self.game, 1 - seat),
            "hand": view.hand,
            "board": view.board,
            "board_size": self.game.board_sizes[-1],
            "pot": view.pot,
            "paid": [view.paid[seat], view.paid[1 - seat]],
            "said": hand.said(),
            "choices": self._choices(),
            "thinking": self.is_thinking,
            "over": self.is_between_hands,
            "faults": [fault for fault in (self._fault, self.log.trouble) if fault],
            "story": hand.story(self._bot.name),
            "result": results[-1] if hand.number in self._finished else None,
            "totals": {
                "hands": len(results),
                "chips": score.chips if score else 0,
                "skill": sum(result["skill"] for result in results),
                "mbb": score and score.mbb,
                "interval_mbb": score and score.interval_mbb,
            },
            "curve": [[result["chips"], result["skill"]] for result in results],
            "recent": results[-_RECENT_HANDS:][::-1],
            "saved_to": self.log.saved_to and str(self.log.saved_to),
        }


def _find_adviser(
    given: PlayerLike | None, opponent: Entrant, progress: OnProgress
) -> Policy | None:
    """The one given, or else the usual strategy. Outside hold'em, an opponent's table is first."""
    game = opponent.game
    if given is None and not is_holdem(game):
        given = opponent.table
    if given is None and not is_at_hand(game):
        return None
    if given is None:
        given = usual_strategy(game, progress)
    entrant = enter(given, game)
    if (policy := entrant.known_policy()) is None:
        raise HulheError(f"{entrant.name} has no probabilities to advise with. Name a strategy.")
    return policy
