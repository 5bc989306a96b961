"""Local best response (Lisý and Bowling 2017): a lower bound on exploitability, by playing."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from hulhe.arena.matches import DEFAULT_HANDS, match
from hulhe.cards.deck import one_board
from hulhe.cards.notation import parse_cards
from hulhe.cards.ranking import strengths
from hulhe.cards.symmetry import extensions
from hulhe.game.betting import ACTIONS
from hulhe.game.bot import View
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.dealing import replay
from hulhe.parallel.workers import Workers
from hulhe.players.entrant import Entrant, PlayerLike, find_player, game_of
from hulhe.runtime.arguments import as_progress
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.progress import OnProgress, silent

_RUNOUTS = 64
_FEWEST_HANDS = 20


@dataclass(frozen=True)
class Bound:
    """What a local best response won."""

    #: The interval's low end: the exploitability is at least this, with 97.5% confidence.
    lower_bound_mbb: float
    mbb: float  #: the estimate of what it wins, which luck can put above the exploitability
    interval_mbb: tuple[float, float]  #: 95%
    hands: int


def local_best_response(
    bot: PlayerLike,
    *,
    game: GameLike | None = None,
    hands: int = DEFAULT_HANDS,
    passive_rounds: int = 0,
    estimator: str = "aivat",
    seed: int = 0,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> Bound:
    """Play against a bot whose probabilities can be asked. A result below zero proves nothing.

    Args:
        bot: Any policy, or its name. A bot must have `ask` or `ask_board`, and must not learn.
        game: The game. The default is the bot's own, or else hold'em.
        hands: How many hands to play, at least 20.
        passive_rounds: The response only checks and calls in this many rounds. Try 0 and 2.
        estimator: "raw", "duplicate", "divat" or "aivat".
        seed: Fixes the cards and the samples.
        threads: How many threads or processes play. The default is all cores.
        progress: A function that is called with each `Progress`, or True to log them.

    Returns:
        A result with `lower_bound_mbb`, which the exploitability exceeds with 97.5% confidence,
        what the response won as `mbb` and `interval_mbb`, and `hands`.

    Raises:
        HulheError: If an argument is wrong, or the bot's probabilities cannot be asked.
        MatchStopped: If the bot fails.
    """
    progress = as_progress(progress)
    source = find_player(bot)
    with Workers(threads) as workers:
        target = Entrant(source, load_game(game_of([source], game)))
        whole_number("passive_rounds", passive_rounds, 0, target.game.rounds - 1)
        if target.known_policy() is None:  # in a small game, a table of its replies may stand in
            target = Entrant(source := find_player(target.policy()), target.game)
        target.prepare(workers, progress)
    won = match(
        partial(_Responder, target, passive_rounds),
        source,
        game=target.game,
        hands=whole_number("hands", hands, _FEWEST_HANDS),
        estimator=estimator,
        seed=seed,
        threads=threads,
        progress=progress,
    ).players[0]
    assert won.interval_mbb
    return Bound(won.interval_mbb[0], won.mbb, won.interval_mbb, hands)


class _Responder:
    """Takes the action that is best if the hand is then checked and called to the showdown."""

    name = "local best response"

    def __init__(self, target: Entrant, passive_rounds: int, seed: int) -> None:
        self._game, self._known_policy, self._passive_rounds = (
            target.game,
            target.known_policy(),
            passive_rounds,
        )
        self._deck, self._rng = target.game.deck(), np.random.default_rng(seed)
        self._number, self._actions_seen, self._range = -1, 0, np.zeros(0)
        self._shares: dict[str, Array] = {}

    def act(self, view: View) -> str:
        if view.round < self._passive_rounds:
            return "call"
        board, hand = parse_cards(view.board), parse_cards(view.hand)
        self._follow(view, board, hand)
        if view.board not in self._shares:
            self._shares[view.board] = self._pot_shares(board, hand)
        shares, weights = self._shares[view.board], self._range / self._range.sum()
        called = 2 * max(view.paid)
        worth = {"fold": 0.0, "call": weights @ shares * called - view.to_call}
        if "raise" in view.legal:
            size = self._game.raise_sizes[view.round]
            folds = self._action_probs(view.history + "r", board)[:, ACTIONS.index("f")]
            if_called = shares * (called + 2 * size) - view.to_call - size
            worth["raise"] = weights @ (folds * view.pot + (1 - folds) * if_called)
        return max(view.legal, key=worth.__getitem__)

    def _follow(self, view: View, board: list[int], hand: list[int]) -> None:
        """Bring the target's range up to date, by Bayes' rule."""
        if view.number != self._number:
            self._number, self._actions_seen, self._shares = view.number, 0, {}
            self._range = np.ones(len(self._deck.hands))
        actions = view.history.replace("/", "")
        steps = list(zip(replay(self._game, view.history), actions, strict=False))
        for betting_state, action in steps[self._actions_seen :]:
            if betting_state.seat != view.seat:
                self._range *= self._action_probs(betting_state.history, board)[
                    :, ACTIONS.index(action)
                ]
        self._actions_seen = len(steps)
        self._range *= self._deck.live(np.array(board + hand))
        if not self._range.any():
            raise HulheError("the target played in a way that its stated probabilities never do")

    def _action_probs(self, history: str, board: list[int]) -> Array:
        assert self._known_policy
        at, hands = self._game.betting.locate(history), np.arange(len(self._deck.hands))[None]
        case = (one_board(board), np.array([at.entry]), [at.decision], hands)
        return np.asarray(self._known_policy.case_probs(at.round, *case)[0, 0])

    def _pot_shares(self, board: list[int], hand: list[int]) -> Array:
        """Our share of the pot against each hand, over all runouts if they are few."""
        deck, to_come = self._deck, self._game.board_sizes[-1] - len(board)
        if to_come <= 1:
            boards = extensions(deck, one_board(hand + board), to_come)[0, :, len(hand) :]
        else:
            left = np.tile(np.setdiff1d(deck.cards, hand + board), (_RUNOUTS, 1))
            drawn = self._rng.permuted(left, axis=1)[:, :to_come]
            boards = np.hstack([one_board(board).repeat(_RUNOUTS, axis=0), drawn])
        shown = strengths(deck, boards, self._game.three_card)
        leads = np.sign(shown[:, deck.hand_index(hand), None] - shown) * (shown >= 0)
        return np.asarray(0.5 + 0.5 * leads.sum(axis=0) / (shown >= 0).sum(axis=0).clip(1))
