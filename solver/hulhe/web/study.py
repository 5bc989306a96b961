"""The viewer's side of the server: a strategy, at most one solved spot, and the work in hand."""

import json
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from hulhe.cards.notation import format_cards
from hulhe.game.rules import Game
from hulhe.game.wording import class_name
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.spots.file import is_spot_file, load_spot
from hulhe.spots.locks import Lock
from hulhe.storage.files import numbered_paths
from hulhe.strategy.policy import Policy
from hulhe.strategy.query import cards_in, read_hand
from hulhe.study.descriptions import Play, describe_place, describe_play, read_history
from hulhe.values.evaluator import Evaluator
from hulhe.web.drawing import hand_grid
from hulhe.web.jobs import Job
from hulhe.web.solved import Solved, solve_spot

#: A request waits this long for work to end, before it answers with the progress instead.
_SECONDS_TO_WAIT = 0.25
_KEPT_VALUES = 32

Given = dict[str, str]


def class_grid(game: Game) -> list[list[str]]:
    """A game's classes of hand, in the rows of its grid."""
    return hand_grid(list(dict.fromkeys(map(class_name, game.deck().hands[:, ::-1].tolist()))))


class Study:
    """Each method answers a request. Spots are saved to, and opened from, the current folder."""

    def __init__(self, strategy: Policy | None, spot_file: Path | None) -> None:
        self._strategy, self._solved = strategy, None if spot_file is None else _opened(spot_file)
        self._game = next(given.game for given in (strategy, self._solved) if given)
        self._solving: Job[Solved] | None = None
        self._keeps_solution = True
        self._valuing = lru_cache(_KEPT_VALUES)(self._start_valuing)
        self._value_progress: OnProgress = silent
        if strategy:
            self._evaluator = Evaluator(strategy, strategy, None, self._report_valuing)

    def spot(self, given: Given) -> dict[str, Any]:
        """The path to a place, and there the cards to pick, the end of the hand, or a decision.

        A board may run ahead of the betting, so that going back keeps the cards picked.
        """
        game, solved = self._game, self._solved
        cards, history = self._place(given)
        in_solution = solved is not None and solved.holds(cards, history)
        shows_solution = in_solution and (given.get("show") != "strategy" or not self._compares())
        spot: dict[str, Any] = describe_place(game, cards, history)
        spot |= {
            "strategy": self._strategy and self._strategy.name,
            "solution": solved and solved.describe(),
            "shows_solution": shows_solution,
            "can_compare": in_solution and self._compares(),
            "solving": self._solving is not None,
        }
        if solved and shows_solution and solved.is_typed:
            spot["pot"] += solved.extra_pot()
        if spot["over"] or len(cards) < spot["board_size"]:
            return spot
        cards, place = cards[: spot["board_size"]], game.betting.locate(history)
        if solved and shows_solution:
            play = solved.play(tuple(cards), history)
            if self._strategy and self._compares():
                before = describe_play(game, cards, Play.of_policy(self._strategy, cards, place))
                plays = {name: hand["strategy"] for name, hand in before["hands"].items()}
                spot["before"] = {"overall": before["overall"], "hands": plays}
        else:
            assert self._strategy  # with none, `_place` keeps to the solution
            play = Play.of_policy(self._strategy, cards, place)
            if given.get("values"):
                job = self._valuing(tuple(cards), history)
                if job.is_done(_SECONDS_TO_WAIT):
                    play = self._valued(job)
                else:
                    spot["valuing"] = job.progress()
        with suppress(HulheError):  # a link's hand need not fit a board that is picked later
            spot["hand"] = game.deck().hand_name(read_hand(game, given.get("hand", ""), cards))
        spot |= {"grid": class_grid(game), "can_solve": place.round > 0}
        return spot | describe_play(game, cards, play)

    def solve(self, given: Given) -> dict[str, Any]:
        """Start to solve the solution that is shown again, or else the round that is shown."""
        if self._solving:
            raise HulheError("A spot is being solved already. Wait for it, or cancel it.")
        spot, locks, target = (
            self.spot(given | {"values": ""}),
            _read_locks(given),
            _read_target(given),
        )
        if not spot.get("can_solve"):
            raise HulheError("Only a decision after the first round can be solved.")
        if self._solved and spot["shows_solution"]:
            work = self._solved.solver(locks, target)
        else:
            assert self._strategy
            board, entry = (
                spot["board"][: 2 * spot["board_size"]],
                spot["history"].rpartition("/")[0],
            )
            work = partial(solve_spot, self._strategy, board, entry + "/", locks, target)
        self._solving, self._keeps_solution = Job(work, "Getting ready"), True
        return {}

    def progress(self, _: Given) -> dict[str, Any]:
        """How far the solving is. Once it has ended, its solution is the viewer's."""
        job = self._solving
        if job and not job.is_done(_SECONDS_TO_WAIT):
            return {"progress": job.progress()}
        self._solving = None
        if job and self._keeps_solution and (solved := job.result()):
            self._solved = solved
            return {"solved": True}
        return {}

    def stop(self, given: Given) -> dict[str, Any]:
        """End the solving early, and either `keep` what it has found or not."""
        if self._solving:
            self._keeps_solution = bool(given.get("keep"))
            self._solving.stop()
        return {}

    def save(self, _: Given) -> dict[str, Any]:
        """Write the solution to a new file."""
        if not self._solved:
            raise HulheError("Nothing is solved, so there is nothing to save.")
        line = "" if self._solved.is_typed else self._solved.entry.replace("/", "-")
        stem = f"spot-{line}{format_cards(self._solved.cards)}"
        self._solved.save(path := next(p for p in numbered_paths(stem, ".h5") if not p.exists()))
        return {"path": str(path.absolute())}

    def files(self, _: Given) -> dict[str, Any]:
        """The solved spots in the current folder."""
        return {"folder": str(Path.cwd()), "names": _spot_files()}

    def open(self, given: Given) -> dict[str, Any]:
        """Take one of those as the solution."""
        if (name := given.get("name", "")) not in _spot_files():
            raise HulheError(f"There is no solved spot named {name[:80]!r} in {Path.cwd()}.")
        solved = _opened(Path(name))
        if solved.game != self._game:
            raise HulheError(
                f"{name} is a spot of another game. Run `hulhe view {name}` to see it."
            )
        self._solved = solved
        return solved.describe()

    def close(self, _: Given) -> dict[str, Any]:
        """Forget the solution, if there is a strategy to go back to."""
        if self._strategy:
            self._solved = None
        return {}

    def _compares(self) -> bool:
        """Whether the strategy and the solution are about the same hands."""
        return bool(self._strategy and self._solved and not self._solved.is_typed)

    def _place(self, given: Given) -> tuple[list[int], str]:
        game, solved = self._game, self._solved
        cards = cards_in(game, given.get("board", ""))
        if len(cards) > (most := sum(game.board_cards)):
            raise HulheError(f"The board has {len(cards)} cards, but {game.name} deals {most}.")
        history = read_history(game, given.get("history", ""))
        if solved and not self._strategy and not solved.holds(cards, history):
            if cards or history:
                raise HulheError(
                    f"This file holds only the spot on {format_cards(solved.cards)}. "
                    "Start leads to it."
                )
            return solved.cards, solved.describe()["start"]
        return cards, history

    def _start_valuing(self, cards: tuple[int, ...], history: str) -> Job[Play]:
        place = self._game.betting.locate(history)

        def work(progress: OnProgress) -> Play:
            if place.round == 0:  # no other round's values take long enough to report
                self._value_progress = progress
            play = Play.of_policy(self._evaluator.player, list(cards), place)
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
    solved = Solved(load_spot(path))
    solved.file = path.name
    return solved


def _spot_files() -> list[str]:
    return sorted(path.name for path in Path().glob("[!.]*.h5") if is_spot_file(path))


def _read_locks(given: Given) -> list[Lock]:
    try:
        listed = json.loads(given.get("locks") or "[]")
        return [(str(lock["history"]), lock["hands"], lock["play"]) for lock in listed]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise HulheError("Each lock needs a history, some hands and their play.") from None


def _read_target(given: Given) -> float:
    try:
        return float(given.get("target") or 0.1)
    except ValueError:
        raise HulheError("The target must be a number: a percentage of the pot.") from None
