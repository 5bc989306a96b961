"""Where a player's recorded hands lost money."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hulhe.arena.usual_strategy import HOLDEM_PLAYER
from hulhe.cards.notation import parse_cards
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.rules import Game
from hulhe.game.stakes import is_rescaled, stakes_of
from hulhe.histories.acpc import game_of_log, log_name
from hulhe.histories.followed_hand import Followed, Step, follow, forced_bets, other_rules
from hulhe.histories.reading import Sources, game_to_read, list_files, read_hands
from hulhe.histories.record import Hand, Skipped, composed
from hulhe.parallel.workers import Workers, default_threads, thread_count
from hulhe.players.entrant import PlayerLike, find_player, find_policy
from hulhe.runtime.arguments import as_progress, as_text
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, unknown
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.strategy.policy import Policy, require_time
from hulhe.study.grader import LEAST_MISTAKE_MBB, grade
from hulhe.values.evaluator import Evaluator

#: By the name of each total, the key of a decision that it is split by.
SPLITS = {"round": "round", "position": "position", "action": "played", "kind": "kind"}

_NAMES_OFFERED = 20
_FAULTS_KEPT = 10
#: A player solves one spot at a time and keeps few, so more hands would push out each other's.
_MOST_HANDS_IN_SPOTS = 8
#: A log rounds the shares of a split pot, so a smaller part of a big blind is no rake.
_LEAST_RAKE = 0.001


@dataclass(frozen=True, repr=False)
class Review:
    """What a player's decisions cost. A loss is the best action's EV less that of the one taken.

    Attributes:
        player: Whose hands these are.
        strategy: The name of the strategy that gave the ranges and the values.
        hands: How many hands were reviewed.
        cut_short: How many of those left the game's rules part-way, by a raise past its cap or an
            all-in. Their decisions up to there are reviewed.
        raked: How many of those paid a rake, which the values ignore.
        blinds_rounded: How many had a small blind that is another part of the big one than the
            game's. They are valued with the game's.
        skipped: How many hands were not reviewed.
        skipped_by_reason: The same, by reason.
        faults: What is wrong with the first few broken hands.
        loss_mbb: The mean loss a hand, in thousandths of a big blind.
        mistakes: How many decisions lost more than `least_mistake_mbb`. An action that the advice
            takes at least 20% of the time is excused, unless it lost more than a big blind.
        mistake_loss_mbb: The part of `loss_mbb` that those cost.
        least_mistake_mbb: No smaller loss is called a mistake.
        leaks: For "round", "position", "action" and "kind", a list of dicts with `name`,
            `decisions`, `mistakes`, `loss_mbb` and `mistake_loss_mbb`, the costliest first. Each
            list adds up to the whole.
        decisions: A dict for each decision, the costliest first. docs/study.md lists the keys.
        unpriced: How many decisions were left out, because the policy is too slow to value them.
        notes: Sentences that say where the values come from, and what they leave out.
    """

    player: str
    strategy: str
    hands: int
    cut_short: int
    raked: int
    blinds_rounded: int
    skipped: int
    skipped_by_reason: dict[str, int]
    faults: list[str]
    loss_mbb: float
    mistakes: int
    mistake_loss_mbb: float
    least_mistake_mbb: float
    leaks: dict[str, list[dict[str, Any]]]
    decisions: list[dict[str, Any]] = field(repr=False)
    unpriced: int
    notes: list[str]

    def __repr__(self) -> str:
        return (
            f"<Review of {self.player!r}: {self.loss_mbb:,.1f} mbb/g lost over {self.hands:,} "
            f"hands, with {self.mistakes:,} mistakes in {len(self.decisions):,} decisions>"
        )

    def to_records(self) -> list[dict[str, Any]]:
        """The decisions as flat dicts, with keys such as `fold_ev_chips` and `fold_probability`."""
        return [
            {key: value for key, value in decision.items() if not isinstance(value, dict | list)}
            | {"assumed": " ".join(decision["assumed"])}
            | {f"{a}_ev_chips": decision["action_ev_chips"].get(a) for a in decision["strategy"]}
            | {f"{a}_probability": share for a, share in decision["strategy"].items()}
            for decision in self.decisions
        ]

    def to_numpy(self) -> Array:
        """[decision] losses in thousandths of a big blind."""
        return np.array([decision["loss_mbb"] for decision in self.decisions])


class _Reviewable(NamedTuple):
    hand: Hand
    seat: int
    followed: Followed

    @property
    def own_steps(self) -> list[Step]:
        return [step for step in self.followed.steps if step.state.seat == self.seat]

    @property
    def is_raked(self) -> bool:
        return -sum(self.hand.winnings) / self.hand.big_blind > _LEAST_RAKE

    def has_blinds_of(self, game: Game) -> bool:
        posted = [chips * game.big_blind for chips in forced_bets(self.hand)]
        return posted == [blind * self.hand.big_blind for blind in game.blinds]


def review(
    *files: Sources,
    player: str,
    strategy: PlayerLike | None = None,
    game: GameLike | None = None,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> Review:
    """Price each of a player's decisions by the EV that it lost against the best action.

    Values are those of `action_values`: the opponent holds the strategy's range, never the cards
    in the record. Hands may be at any stakes that are the game's but for the scale of the chips.

    Args:
        *files: Hand histories in any format that `read_hands` reads, or folders of them.
        player: The name in those files. In the log of `hulhe play` it is "you".
        strategy: The policy that gives the ranges and the values, or its name or path. By default
            it is `search-flop`.
        game: The game, for a player that names none. By default it is the log's own, or hold'em.
        threads: How many threads to use. By default, one for each core.
        progress: Called with each `Progress` report.

    Returns:
        Every decision with its loss, the totals, and the hands that were skipped.

    Raises:
        HulheError: If a file is missing, the player is in none of its hands, or the policy is
            for another game or too slow for so many hands.
    """
    paths, report = list_files(files), as_progress(progress)
    if not paths:
        raise HulheError("There is no file to review. Give hand histories, or a folder of them.")
    policy, rules = _strategy_for(paths, strategy, game)
    reader = _Reader(rules, composed(as_text("player", player)))
    hands, decisions = list(reader.read(paths)), []
    evaluator = Evaluator(policy, policy, threads, report)
    if hands:
        _require_time(evaluator, hands)
        evaluator.prepare()
    at_once = thread_count(threads)
    if evaluator.values_from(rules.rounds - 1) == "solved spot":
        at_once = min(at_once, _MOST_HANDS_IN_SPOTS)
    with Workers(at_once) as workers, default_threads(threads):
        for done, graded in enumerate(workers.map(partial(_grade, evaluator, rules), hands), 1):
            decisions += graded
            report(Progress("Reviewing", done / len(hands), f"{done:,} of {len(hands):,} hands"))
    raked = sum(hand.is_raked for hand in hands)
    rounded = sum(not hand.has_blinds_of(rules) for hand in hands)
    notes = evaluator.notes(sorted({step.state.round for hand in hands for step in hand.own_steps}))
    if raked:
        notes.append(f"The values ignore rake, which was paid in {raked:,} of the hands.")
    if rounded:
        part = Fraction(min(rules.blinds), rules.big_blind)
        notes.append(
            f"In {rounded:,} of the hands the small blind is rounded to {part} of the big blind."
        )
    if any(hand.hand.big_blind != rules.big_blind for hand in hands):
        bets = "{:g} and {:g}".format(*stakes_of(rules))
        notes.append(f"EVs in chips are scaled to bets of {bets}, whatever a hand's own stakes.")
    whole = _total(decisions, len(hands))
    return Review(
        player=player,
        strategy=policy.name,
        hands=len(hands),
        cut_short=sum(not hand.followed.is_whole for hand in hands),
        raked=raked,
        blinds_rounded=rounded,
        skipped=reader.skipped.total(),
        skipped_by_reason=dict(reader.skipped.most_common()),
        faults=reader.faults,
        loss_mbb=whole["loss_mbb"],
        mistakes=whole["mistakes"],
        mistake_loss_mbb=whole["mistake_loss_mbb"],
        least_mistake_mbb=LEAST_MISTAKE_MBB,
        leaks={name: _split(decisions, key, len(hands)) for name, key in SPLITS.items()},
        decisions=sorted(decisions, key=lambda decision: -decision["loss_mbb"]),
        unpriced=sum(len(hand.own_steps) for hand in hands) - len(decisions),
        notes=notes,
    )


def _strategy_for(
    paths: list[Path], strategy: PlayerLike | None, game: GameLike | None
) -> tuple[Policy, Game]:
    """The policy, and its game at the stakes of the logs."""
    found = find_player(HOLDEM_PLAYER if strategy is None else strategy, "strategy")
    rules, own = game_to_read(paths, game), found.game
    if own is None:
        return find_policy(found, rules), rules
    if is_rescaled(rules, load_game(own)):
        return find_policy(found, own), rules
    if strategy is None:
        raise HulheError(
            f"These are hands of {rules.name}, but {HOLDEM_PLAYER} is for holdem. "
            "Give a strategy for that game, which `hulhe solve --game` makes."
        )
    policy = find_policy(found, game)
    return policy, policy.game


class _Reader:
    """Picks out the hands that can be reviewed, and counts the others."""

    def __init__(self, game: Game, player: str) -> None:
        self._game, self._player = game, player
        self.skipped, self.faults = Counter[str](), list[str]()

    def read(self, paths: list[Path]) -> Iterator[_Reviewable]:
        names = Counter[str]()
        spellings = (self._player, log_name(self._player))  # a log replaces some characters
        for hand in chain.from_iterable(map(self._hands_in, paths)):
            names.update(hand.players)
            seat = next((hand.players.index(n) for n in spellings if n in hand.players), None)
            if seat is None:
                self.skipped["the player is not in the hand"] += 1
            elif reason := self._why_not(hand, seat):
                self.skipped[reason] += 1
            else:
                yield _Reviewable(hand, seat, follow(self._game, hand))
        if not names:
            why = "Give limit hand histories of that game."
            if self.faults:
                why = self.faults[0]
            elif self.skipped:
                why = f"Skipped {self.skipped.total():,}, as another game. {why}"
            raise HulheError(f"There is no hand of {self._game.name} to review. {why}")
        if not any(name in names for name in spellings):
            raise unknown("player", self._player, dict(names.most_common(_NAMES_OFFERED)))

    def _hands_in(self, path: Path) -> Iterator[Hand]:
        """A log that states the game at other stakes is read at those."""
        game = self._game
        with suppress(HulheError):  # a game has been given, so the log need not state one
            if (stated := game_of_log(path)) and is_rescaled(stated, game):
                game = stated
        return read_hands(path, game=game, on_skip=self._skip)

    def _why_not(self, hand: Hand, seat: int) -> str | None:
        if len(hand.players) != 2:
            return "more than two players were dealt in"
        if reason := other_rules(self._game, hand):
            return reason
        held, board = parse_cards(hand.hands[seat]), parse_cards(hand.board)
        if not held:
            return "the player's cards are not known"
        if len(held) != self._game.hole_cards or not self._game.deck().card_set >= {*held, *board}:
            return f"the cards are not those of {self._game.name}"
        if any(step.state.board_size > len(board) for step in follow(self._game, hand).steps):
            return "part of the board is not known"
        return None

    def _skip(self, skipped: Skipped) -> None:
        self.skipped["the record is broken" if skipped.broken else "it is another game"] += 1
        if skipped.broken and len(self.faults) < _FAULTS_KEPT:
            self.faults.append(skipped.message)


def _require_time(evaluator: Evaluator, hands: list[_Reviewable]) -> None:
    policy = evaluator.player
    spots = {
        (
            state.round,
            hand.hands[seat],
            hand.board[: 2 * state.board_size],
            state.history.rpartition("/")[0],
        )
        for hand, seat, followed in hands
        for state, _, _ in followed.steps
    }
    each = [
        policy.seconds(r, 1) + (0 if evaluator.is_slow(r) else evaluator.seconds(r))
        for r in range(policy.game.rounds)
    ]
    seconds, instead = sum(each[spot[0]] for spot in spots), "Give fewer, or review by a table."
    require_time(policy, seconds, f"Reviewing {len(hands):,} hands", instead)


def _grade(evaluator: Evaluator, rules: Game, reviewable: _Reviewable) -> list[dict[str, Any]]:
    """A hand's decisions, with their values in the chips of `rules`."""
    hand, seat, _ = reviewable
    held, board = rules.deck().hand_index(parse_cards(hand.hands[seat])), parse_cards(hand.board)
    steps = follow(evaluator.game, hand).steps
    own = [step for step in steps if step.state.seat == seat]
    last_in_round = {state.round: state.history.rpartition("/")[2] for state, _, _ in own}
    scale, decisions = rules.big_blind / evaluator.game.big_blind, []
    for state, action, played in own:
        if evaluator.can_value(state.round):
            shown, goes_on = board[: state.board_size], last_in_round[state.round]
            graded = grade(evaluator, held, shown, state, action, goes_on)
            chips = {name: scale * ev for name, ev in graded["action_ev_chips"].items()}
            where = {"source": hand.source, "opponent": hand.players[1 - seat], "played": played}
            decisions.append(where | graded | {"action_ev_chips": chips})
    return decisions


def _total(decisions: list[dict[str, Any]], hands: int) -> dict[str, Any]:
    mistakes = [decision for decision in decisions if decision["mistake"]]
    return {
        "decisions": len(decisions),
        "mistakes": len(mistakes),
        "loss_mbb": sum(decision["loss_mbb"] for decision in decisions) / max(hands, 1),
        "mistake_loss_mbb": sum(decision["loss_mbb"] for decision in mistakes) / max(hands, 1),
    }


def _split(decisions: list[dict[str, Any]], key: str, hands: int) -> list[dict[str, Any]]:
    groups: dict[str, list[dict[str, Any]]] = {}
    for decision in decisions:
        groups.setdefault(decision[key], []).append(decision)
    rows = [{"name": name} | _total(group, hands) for name, group in groups.items()]
    return sorted(rows, key=lambda row: -row["loss_mbb"])
