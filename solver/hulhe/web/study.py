"""The viewer's side of the server: a strategy, the open solutions, and the work in hand."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from hulhe.cards.notation import format_cards
from hulhe.game.betting import ACTION_NAMES
from hulhe.game.rake import read_rake
from hulhe.game.rules import Game
from hulhe.game.stakes import at_stakes, in_whole_chips, is_rescaled, stakes_of
from hulhe.game.wording import class_name
from hulhe.runtime.errors import HulheError, positive_number
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.spots.file import is_spot_file, load_spot
from hulhe.spots.locks import Lock, locked_tree, read_locks
from hulhe.spots.resolve import resolve_spot
from hulhe.spots.spot import Spot, reached_spot
from hulhe.strategy.policy import Policy
from hulhe.strategy.query import cards_in, read_hand
from hulhe.study.descriptions import Play, describe_place, describe_play, read_history
from hulhe.values.evaluator import Evaluator
from hulhe.web.drawing import hand_grid
from hulhe.web.jobs import Job
from hulhe.web.solutions import Solutions, entry_of
from hulhe.web.solved import Solved, stakes_text, with_ranges

#: A request waits this long for work to end, before it answers with the progress instead.
_SECONDS_TO_WAIT = 0.25
_KEPT_VALUES = 32

Given = dict[str, str]


def class_grid(game: Game) -> list[list[str]]:
    """A game's classes of hand, in the rows of its grid."""
    return hand_grid(list(dict.fromkeys(map(class_name, game.deck().hands[:, ::-1].tolist()))))


class _Shown(NamedTuple):
    """What a page shows. The board may run ahead of the betting, so that going back keeps it."""

    cards: list[int]
    history: str
    #: The solutions that the place is in, of which the last is shown; none if the strategy is.
    around: list[Solved]


class Study:
    """Each method answers a request. Spots are saved to, and opened from, the current folder.

    One that would discard an unsaved solution answers with `unsaved`, unless it is told to
    `discard`.
    """

    def __init__(self, strategy: Policy | None, spot_file: Path | None) -> None:
        self._strategy, self._solutions = strategy, Solutions()
        if spot_file is not None:
            self._solutions.take(_opened(spot_file), [], [])
        #: The last solve, which stays so that every tab can learn how it ended.
        self._solving: Job[Solved] | None = None
        self._take_solution: Callable[[Solved], None] | None = None
        self._is_cancelled = False
        self._valuing = lru_cache(_KEPT_VALUES)(self._start_valuing)
        self._value_progress: OnProgress = silent
        if strategy:
            self._evaluator = Evaluator(strategy, strategy, None, self._report_valuing)

    def spot(self, given: Given) -> dict[str, Any]:
        """The path to a place, and there the cards to pick, the end of the hand, or a decision."""
        cards, history, around = shown = self._shown(given)
        game = around[-1].game if around else self._game
        spot = describe_place(game, cards, history) | self._describe_source(shown)
        spot |= {"stakes": stakes_text(game), "small_bet": stakes_of(game)[0]}
        if around:
            spot["pot"] += around[-1].extra_pot(game)
        cards = cards[: spot["board_size"]]
        if hand := given.get("hand"):
            try:
                spot["hand"] = game.deck().hand_name(read_hand(game, hand, cards))
            except HulheError as error:
                spot["hand_fault"] = f"The hand in the address cannot be shown. {error}"
        if spot["over"] or len(cards) < spot["board_size"]:
            return spot
        place = game.betting.locate(history)
        if around:
            play = around[-1].play(tuple(cards), history)
            if self._strategy and spot["can_compare"]:
                before = describe_play(game, cards, Play.advised(self._evaluator, cards, place))
                plays = {name: hand["strategy"] for name, hand in before["hands"].items()}
                spot["before"] = {"overall": before["overall"], "hands": plays}
        else:
            assert self._strategy  # with none, `_shown` keeps to the solution
            play = Play.advised(self._evaluator, cards, place)
            if given.get("values"):
                job = self._valuing(tuple(cards), history)
                if job.is_done(_SECONDS_TO_WAIT):
                    play = self._valued(job)
                else:
                    spot["valuing"] = job.progress()
        spot |= {"grid": class_grid(game), "starts": self._starts(shown)}
        return spot | describe_play(game, cards, play)

    def lock(self, given: Given) -> dict[str, Any]:
        """Check a lock of some `hands` at the decision shown, for a solve `from` an entry."""
        shown = self._shown(given)
        entry = given.get("from") or entry_of(shown.history)
        play = {action: _read_number(given, action) or 0.0 for action in ACTION_NAMES}
        lock = (shown.history, given.get("hands", ""), play)
        spot = self._spot_from(shown, entry, "")
        locked_tree(spot, read_locks(spot, _as_in(spot, entry, [lock])))
        self._solutions.lock(shown.around, lock)
        return {}

    def unlock(self, given: Given) -> dict[str, Any]:
        """Leave the lock of some `hands` `at` a history out of the next solve."""
        around = self._shown(given).around
        self._solutions.unlock(around, given.get("at", ""), given.get("hands", ""))
        return {}

    def solve(self, given: Given) -> dict[str, Any]:
        """Start to solve `from` an entry on the line that is shown, by default its last round's."""
        if self._take_solution:
            raise HulheError("A spot is being solved already. Wait for it, or cancel it.")
        _, history, around = shown = self._shown(given)
        entry = given.get("from") or entry_of(history)
        target = _read_number(given, "target")
        target = None if target is None else positive_number("target", target)
        rake = read_rake(_read_number(given, "rake"), _read_number(given, "rake_cap"))
        spot = replace(self._spot_from(shown, entry, given.get("stakes", "").strip()), rake=rake)
        if question := _unsaved(given, (one for one in self._solutions.held if one not in around)):
            return question
        locks = self._solutions.locks_from(around, entry)
        earlier = (solved.solution.history for solved in around if solved.entry == entry)
        asked = next(earlier, "" if spot.entry is None else entry)

        def work(progress: OnProgress) -> Solved:
            own = _as_in(spot, entry, locks)
            solution = resolve_spot(
                spot, self._strategy, history=asked, locks=own, target=target, progress=progress
            )
            return Solved(solution, entry)

        self._solving, self._is_cancelled = Job(work, "Getting ready"), False
        self._take_solution = lambda solved: self._solutions.take(solved, around, locks)
        return {}

    def progress(self, _: Given) -> dict[str, Any]:
        """How far the last solve is, or how it ended. Its solution is then the viewer's."""
        job = self._solving
        if job and not job.is_done(_SECONDS_TO_WAIT):
            return {"progress": job.progress()}
        take, self._take_solution = self._take_solution, None
        if not job or self._is_cancelled or not (solved := job.result()):
            return {}
        if take:
            take(solved)
        return {"solved": True}

    def stop(self, given: Given) -> dict[str, Any]:
        """End the solving early, and either `keep` what it has found or not."""
        if self._solving and self._take_solution:
            self._is_cancelled = not given.get("keep")
            self._solving.stop()
        return {}

    def save(self, given: Given) -> dict[str, Any]:
        """Write the solution with an `id` to a new file, unless it has one."""
        return {"path": str(self._solutions.named(given.get("id", "")).save())}

    def save_unsaved(self) -> list[Path]:
        """Write each solution that has no file yet. This is for when the viewer stops."""
        return [solved.save() for solved in self._solutions.held if not solved.file]

    def files(self, _: Given) -> dict[str, Any]:
        """The solved spots in the current folder."""
        return {"folder": str(Path.cwd()), "names": _spot_files()}

    def open(self, given: Given) -> dict[str, Any]:
        """Take one of those as the only solution."""
        if (name := given.get("name", "")) not in _spot_files():
            raise HulheError(f"There is no solved spot named {name[:80]!r} in {Path.cwd()}.")
        if question := _unsaved(given, self._solutions.held):
            return question
        solved = _opened(Path(name))
        if self._strategy and not is_rescaled(solved.game, self._strategy.game):
            raise HulheError(
                f"{name} is a spot of another game. Run `hulhe view {name}` to see it."
            )
        self._solutions.take(solved, [], [])
        return solved.describe()

    def close(self, given: Given) -> dict[str, Any]:
        """Forget the solution with an `id` and those inside it, if there is more to go back to."""
        held = self._solutions.held
        kept = max(held.index(self._solutions.named(given.get("id", ""))), not self._strategy)
        if question := _unsaved(given, held[kept:]):
            return question
        del held[kept:]
        return {}

    @property
    def _game(self) -> Game:
        return (self._strategy or self._solutions.held[0]).game

    def _compares(self, solutions: list[Solved]) -> bool:
        """Whether the strategy and some solutions are about the same hands."""
        return bool(self._strategy and solutions and not solutions[0].is_typed)

    def _shown(self, given: Given) -> _Shown:
        game = self._game
        cards = cards_in(game, given.get("board", ""))
        if len(cards) > (most := sum(game.board_cards)):
            raise HulheError(f"The board has {len(cards)} cards, but {game.name} deals {most}.")
        history = read_history(game, given.get("history", ""))
        around = self._solutions.holding(cards, history)
        if not around and not self._strategy:
            first = self._solutions.held[0]
            if cards or history:
                raise HulheError(
                    f"This file holds only the spot on {first.solution.board}. Start leads to it."
                )
            return _Shown(first.cards, first.describe()["start"], [first])
        shows_strategy = given.get("show") == "strategy" and self._compares(around)
        return _Shown(cards, history, [] if shows_strategy else around)

    def _describe_source(self, shown: _Shown) -> dict[str, Any]:
        """What is shown at a place, and what else could be."""
        solutions, around = self._solutions, shown.around
        holding = solutions.holding(shown.cards, shown.history)
        nearest = holding[-1:] or solutions.held[:1]
        return {
            "strategy": self._strategy and self._strategy.name,
            "solution": nearest[0].describe() if nearest else None,
            "first": around[0].describe() if around and not self._compares(around) else None,
            "shows_solution": bool(around),
            "can_compare": self._compares(holding),
            "can_close": len(around) > (not self._strategy),
            "solving": self._take_solution is not None,
            "locks": solutions.describe_locks(around, self._game),
        }

    def _starts(self, shown: _Shown) -> list[dict[str, Any]]:
        """The rounds up to a decision from which a solve can start."""
        cards, history, around = shown
        game, lines = self._game, history.split("/")
        first = around[0].solution.spot.round if around and not self._compares(around) else 1
        if len(cards) < game.board_size(len(lines) - 1):
            return []
        entries = {r: "/".join(lines[:r]) + "/" for r in range(first, len(lines))}
        solved = [one.entry for one in around]
        return [
            {"round": game.round_name(r), "entry": entry, "is_solved": entry in solved}
            for r, entry in entries.items()
        ]

    def _spot_from(self, shown: _Shown, entry: str, stakes: str) -> Spot:
        """The start of a round on the way to a place, with the ranges that are shown there."""
        if entry not in (start["entry"] for start in self._starts(shown)):
            raise HulheError("Only a round after the first can be solved, once it has its cards.")
        source = next((one for one in shown.around[::-1] if entry.startswith(one.entry)), None)
        game = source.game if source else self._game
        if stakes and stakes != stakes_text(game):
            game = at_stakes(in_whole_chips(game)[0], stakes)
        cards = shown.cards[: game.board_size(entry.count("/"))]
        if source:
            spot = source.spot_at(cards, entry, game)
        else:
            assert self._strategy
            spot = reached_spot(self._strategy, game, format_cards(cards), entry)
            place = game.betting.locate(entry)
            spot = with_ranges(spot, Play.advised(self._evaluator, cards, place), place.seat)
        spot.require_deal()
        return spot

    def _start_valuing(self, cards: tuple[int, ...], history: str) -> Job[Play]:
        place = self._game.betting.locate(history)

        def work(progress: OnProgress) -> Play:
            if place.round == 0:  # no other round's values take long enough to report
                self._value_progress = progress
            play = Play.advised(self._evaluator, list(cards), place)
            return play.with_values(self._evaluator, list(cards), place)

        return Job(work, "Working out the values")

    def _report_valuing(self, progress: Progress) -> None:
        self._value_progress(progress)

    def _valued(self, job: Job[Play]) -> Play:
        try:
            play = job.result()
        except HulheError:
            self._valuing.cache_clear()  # so that asking again tries again
            raise
        assert play  # nothing stops these jobs
        return play


def _opened(path: Path) -> Solved:
    return Solved(load_spot(path), file=path)


def _spot_files() -> list[str]:
    return sorted(path.name for path in Path().glob("[!.]*.h5") if is_spot_file(path))


def _unsaved(given: Given, solutions: Iterable[Solved]) -> dict[str, str]:
    """The question to ask before some solutions are discarded, if there is one."""
    names = [solved.name for solved in solutions if not solved.file]
    if not names or given.get("discard"):
        return {}
    return {"unsaved": f"Discard {' and '.join(names)} without saving?"}


def _as_in(spot: Spot, entry: str, locks: list[Lock]) -> list[Lock]:
    """The locks, with histories that start at the spot if its ranges were typed."""
    hidden = entry if spot.entry is None else ""
    return [(at.removeprefix(hidden), hands, play) for at, hands, play in locks]


def _read_number(given: Given, name: str) -> float | None:
    """None if the field is empty. It may have a percent sign or a currency's."""
    if not (text := given.get(name, "").strip(" %$€£")):
        return None
    try:
        return float(text)
    except ValueError:
        raise HulheError(
            f"The {name.replace('_', ' ')} is {text[:40]!r}, but it must be a number, such as 2.5."
        ) from None
