"""How play at one decision changes with the flop."""

import csv
from dataclasses import dataclass, field
from math import isnan
from typing import Any

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.engine.game_tree.deals import NO_CARDS, deal_from
from hulhe.game.betting import ACTION_NAMES, Place
from hulhe.game.catalog import GameLike
from hulhe.game.rules import Game
from hulhe.game.wording import action_words, seat_name
from hulhe.parallel.workers import ClusterLike, Workers
from hulhe.players.entrant import PlayerLike, find_policy
from hulhe.response.textures import texture_names, texture_order
from hulhe.runtime.arguments import as_flag, as_path, as_progress
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, positive_number, whole_number
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.storage.files import PathLike, check_output, replacing
from hulhe.strategy.ranges import history_of, ranges_at
from hulhe.study.flop_rows import Figures, played_flops
from hulhe.study.solved_flops import solved_flops
from hulhe.values.evaluator import Evaluator

#: The figures that are averaged over flops.
MEANS = (*ACTION_NAMES, "equity", "ev_chips")


@dataclass(frozen=True, repr=False)
class FlopReport:
    """One decision on every flop. Figures are for the seat to act; None is not known.

    Attributes:
        strategy: The name of the strategy that gave the play, or the ranges if `solved`.
        history: The betting before the decision.
        position: Who is to act, such as "dealer".
        words: What players call each legal action there, such as "check" for `call`.
        note: Where the EVs come from, unless it is the strategy's own play or `solved`.
        solved: Whether each flop was solved by itself.
        exact: False if only some flops stand for all, so that the totals are estimates.
        assumed: The first-round histories that end in an action which the strategy never takes.
        flops: A dict for each flop. `weight` is the share of all deals that it stands for, and
            `reach` is the probability of the betting on it. `fold`, `call` and `raise` are
            frequencies, `equity` is a share of the pot, and `ev_chips` is net for the whole hand.
            `exploitability_chips` is how far a flop that was solved to a `target` is from
            equilibrium. The other keys name its textures.
        by_texture: The same means for each `texture` of each way to class flops, named in `by`.
        overall: The means over all flops, by `weight`.
        in_play: The means by `weight` times `reach`: as the decision arises in play.
    """

    strategy: str
    history: str
    position: str
    words: dict[str, str]
    note: str
    solved: bool
    exact: bool
    assumed: tuple[str, ...]
    flops: list[dict[str, Any]] = field(repr=False)
    by_texture: list[dict[str, Any]] = field(repr=False)
    overall: dict[str, Any]
    in_play: dict[str, Any]

    def __repr__(self) -> str:
        plays = ", ".join(f"{word} {self.overall[a] or 0:.1%}" for a, word in self.words.items())
        return f"<FlopReport after {self.history!r} on {len(self.flops):,} flops: {plays}>"

    def to_records(self) -> list[dict[str, Any]]:
        """A copy of `flops`."""
        return [dict(row) for row in self.flops]

    def to_numpy(self) -> Array:
        """[flop, 6] weight, fold, call, raise, equity and EV in chips, with NaN for None."""
        return np.array([[row[key] for key in ("weight", *MEANS)] for row in self.flops], float)

    def save(self, path: PathLike) -> None:
        """Write `flops` as CSV, with an empty cell for None.

        Args:
            path: The file. An existing one is replaced only once the new one is whole.

        Raises:
            HulheError: If it cannot be written.
        """
        check_output(target := as_path("path", path))
        with replacing(target) as temporary, temporary.open("w", -1, "utf-8", newline="") as file:
            writer = csv.DictWriter(file, self.flops[0])
            writer.writeheader()
            writer.writerows(self.flops)


def flop_report(
    strategy: PlayerLike,
    history: str,
    *,
    flops: int | None = None,
    values: bool = False,
    solve: bool = False,
    target: float | None = None,
    game: GameLike | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    progress: OnProgress = silent,
) -> FlopReport:
    """Report one decision of the second round on every flop that differs by more than its suits.

    Args:
        strategy: Any policy, or its name or path.
        history: The betting up to a decision on the flop, such as "rc/c".
        flops: Take only this many, spread evenly over the textures. By default, all of them.
        values: Also work out the strategy's EV, which takes half a CPU-second a flop in hold'em.
        solve: Solve each flop from the strategy's first-round ranges, and report that play and its
            EV. Solved flops are cached, so a stopped run goes on.
        target: Solve each flop in full, to this exploitability in percent of the pot. By default
            flops are solved as for a book, which is far faster but measures no exploitability.
        game: The game, for a player that names none, such as "always-call".
        threads: How many threads to use. By default, one for each core.
        cluster: A Dask scheduler's address or client, whose workers then take the flops.
        progress: Called with each `Progress` report.

    Returns:
        Each flop's figures, and their means by texture and overall.

    Raises:
        HulheError: If the history is not on the flop, the game has none, or the policy is too
            slow for so many flops.

    >>> flop_report("call-or-raise", "rc/c", game="leduc")
    <FlopReport after 'rc/c' on 3 flops: check 50.0%, bet 50.0%>
    """
    solve, values, report = (
        as_flag("solve", solve),
        as_flag("values", values),
        as_progress(progress),
    )
    if target is not None and not solve:
        raise HulheError("A target applies only when each flop is solved. Ask for that too.")
    goal = None if target is None else positive_number("target", target)
    policy = find_policy(strategy, game)
    rules, place = policy.game, _flop_place(policy.game, history)
    boards, weights = deal_from(rules, 1, NO_CARDS, policy.suit_symmetric)
    exact = flops is None or whole_number("flops", flops, 1) >= len(boards)
    boards, weights = _representatives(boards, weights / weights.sum(), flops or len(boards))
    rows: list[dict[str, Any]] = []

    def tell(note: str = "") -> None:
        count = f"{len(rows):,} of {len(boards):,} flops"
        report(Progress("Flops", len(rows) / len(boards), f"{count}; {note}" if note else count))

    with Workers(threads, cluster) as workers:
        if solve:
            tell()
            results = solved_flops(
                policy, boards, place, goal, workers, lambda step: tell(step.note)
            )
        else:
            results = played_flops(policy, boards, place, values, workers, report)
        for board, weight, figures in zip(boards, weights, results, strict=True):
            rows.append(_row(board, weight, figures))
            tell()
    entry = Place(1, place.entry, 0, rules.first_seats[1])
    history = history_of(rules.betting, place)
    return FlopReport(
        strategy=policy.name,
        history=history,
        position=seat_name(rules, place.seat),
        words=action_words(rules.betting, history),
        note=Evaluator(policy, policy).note(1) if values and not solve else "",
        solved=solve,
        exact=exact,
        assumed=ranges_at(policy, [], entry).assumed,
        flops=rows,
        by_texture=_by_texture(boards, rows),
        overall=_means(rows, weights),
        in_play=_means(rows, weights * [row["reach"] for row in rows]),
    )


def _flop_place(game: Game, history: str) -> Place:
    if game.rounds < 2 or game.board_cards[0] or not game.board_cards[1]:
        raise HulheError(f"{game.name} has no flop: a first board that comes in the second round.")
    place = game.betting.locate(history)
    if place.round != 1:
        entries = game.betting.entries(1)
        raise HulheError(
            f"The history {history!r} is in {game.round_name(place.round)}, but a report needs "
            f"one in {game.round_name(1)}, which follows {' or '.join(entries[:3])}."
        )
    return place


def _representatives(boards: Array, weights: Array, count: int) -> tuple[Array, Array]:
    """Cut the flops into runs of like texture. Each run's middle flop takes the run's weight."""
    runs = np.array_split(texture_order(boards), min(count, len(boards)))
    middles = [run[np.searchsorted(weights[run].cumsum(), weights[run].sum() / 2)] for run in runs]
    boards = np.sort(boards[middles], axis=1)[:, ::-1]
    highest_first = np.lexsort((boards // 4).T[::-1])[::-1]
    return boards[highest_first], np.array([weights[run].sum() for run in runs])[highest_first]


def _row(board: Array, weight: float, figures: Figures) -> dict[str, Any]:
    keys = (*MEANS, "reach", "exploitability_chips")
    known = {key: None if isnan(value) else value for key, value in zip(keys, figures, strict=True)}
    return {"board": format_cards(board), "weight": float(weight)} | known | texture_names(board)


def _means(rows: list[dict[str, Any]], weights: Array) -> dict[str, Any]:
    """Each figure's weighted mean over the flops where it is known."""
    means: dict[str, Any] = {"weight": float(weights.sum())}
    for key in MEANS:
        values = np.array([row[key] for row in rows], float)
        known = weights * ~np.isnan(values)
        means[key] = float(np.nansum(values * known) / known.sum()) if known.any() else None
    return means


def _by_texture(boards: Array, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    groups: dict[str, dict[str, list[dict[str, Any]]]] = {}
    for index in texture_order(boards):
        for by, texture in texture_names(boards[index]).items():
            groups.setdefault(by, {}).setdefault(texture, []).append(rows[index])
    return [
        {"by": by, "texture": texture, "flops": len(group)}
        | _means(group, np.array([row["weight"] for row in group]))
        for by, textures in groups.items()
        for texture, group in textures.items()
    ]
