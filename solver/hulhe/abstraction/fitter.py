"""Fitting a recipe's buckets to a sample of hands."""

from math import prod

import numpy as np

from hulhe.abstraction.buckets import (
    Buckets,
    Clustering,
    cards_signature,
    group_table,
    lossless_count,
    lossless_numbers,
    require_feature_memory,
)
from hulhe.abstraction.definition import buckets_from, make_clustering
from hulhe.abstraction.features import FEATURES, Features, ground_of
from hulhe.abstraction.kinds import CARD_KINDS
from hulhe.abstraction.lengths import GUIDE_CLUSTERS
from hulhe.abstraction.plans import Abstraction, CardPlan
from hulhe.abstraction.seats import SeatBuckets
from hulhe.abstraction.stages import Stage, fit_stage, group_means, k_means, thresholds
from hulhe.abstraction.user_function import tabulate_function
from hulhe.cards.symmetry import count_orbits
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.storage.cache import digest, load_cached, store_cached

#: Part of the cache key: raise it whenever the same recipe would be fitted differently.
_FITTING_VERSION = "1"
_HANDS_A_BOARD = 32
#: With perfect recall, the sample is at least as large as for this many buckets.
_FINE_GROUPS = 2025
#: PsOpti's draws: this share, by spread of strength, of the weaker half of its ranges.
_DRAW_SHARE = 0.12


def planned_counts(recipe: Abstraction) -> list[int]:
    """Buckets by round, known before any is built."""
    counts: list[int] = []
    for r, plan in enumerate(recipe.cards):
        if plan.cards == "lossless":
            counts.append(lossless_count(recipe.game, r))
        else:
            remembered = counts[-1] if r and plan.recall == "perfect" else 1
            counts.append(remembered * plan.board_buckets * prod(plan.buckets))
    return counts


def build_buckets(recipe: Abstraction, workers: Workers, progress: OnProgress = silent) -> Buckets:
    """A recipe's buckets with their full tables, from the cache if they are there."""
    game = recipe.game
    if recipe.is_lossless:
        return Buckets.lossless(game)
    name = f"buckets/fit-{digest(_FITTING_VERSION, cards_signature(game), repr(recipe.cards))}"
    # The name covers neither a user's data nor the code of their function.
    cacheable = not any(plan.function or plan.data for plan in recipe.cards)
    if cacheable and (arrays := load_cached(name)):
        buckets = buckets_from(game, arrays)
        buckets.prepare(workers, progress)
        return buckets
    buckets = _Fitter(recipe, workers, progress).fit()
    if cacheable:
        store_cached(name, buckets.arrays())
    return buckets


def build_seat_buckets(
    seats: tuple[Abstraction, ...], workers: Workers, progress: OnProgress = silent
) -> SeatBuckets:
    """Each seat's buckets. In a round with the same plan, they are the same where they can be."""
    first = build_buckets(seats[0], workers, progress)
    if seats[0].cards == seats[1].cards:
        return first, first
    second = build_buckets(seats[1], workers, progress)
    for r, plan in enumerate(seats[1].cards):
        stands_alone = all(later.recall == "imperfect" for later in seats[1].cards[r : r + 2])
        is_guided = any(FEATURES[feature].guided for feature in _features_of(plan))
        if plan == seats[0].cards[r] and r in first.tables and stands_alone and not is_guided:
            second.rounds[r], second.tables[r] = first.rounds[r], first.tables[r]
    return first, second


def _levels(plan: CardPlan, sizes: tuple[int, ...]) -> list[tuple[str, int]]:
    """The feature and the number of parts of each stage."""
    by_board = [("texture", plan.board_buckets)] if plan.board_buckets > 1 else []
    return [*by_board, *CARD_KINDS[plan.cards].stages(sizes)]


def _features_of(plan: CardPlan) -> list[str]:
    by_board = ["texture"] if plan.board_buckets > 1 else []
    return [*by_board, *CARD_KINDS[plan.cards].features]


def deal_sample(
    game: Game, round_: int, count: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Random [board, card] boards, and [board, hand] hands that each leaves possible."""
    deck, size = game.deck(), game.board_size(round_)
    orders = rng.permuted(np.tile(deck.cards, (count, 1)), axis=1)
    left = orders.shape[1] - size
    first = rng.integers(left, size=(count, _HANDS_A_BOARD))
    second = first
    if game.hole_cards == 2:
        second = (first + rng.integers(1, left, size=first.shape)) % left
    held = [np.take_along_axis(orders[:, size:], place, axis=1) for place in (first, second)]
    return orders[:, :size], deck.hand_at[held[0], held[1]]


class _Sample:
    """Hands dealt at random in one round, in a shuffled order."""

    def __init__(
        self, features: Features, round_: int, boards: int, rng: np.random.Generator
    ) -> None:
        self._features, self.round = features, round_
        self._boards, self._hands = deal_sample(features.game, round_, boards, rng)
        keys, permutation = features.canonical(self._boards)
        rows = np.searchsorted(features.keys(round_), keys)
        hands = features.game.deck().hand_maps[permutation[:, None], self._hands]
        # One hand from each board, then a second from each: any prefix is a fair sample.
        self._at = (np.tile(rows, _HANDS_A_BOARD), hands.T.ravel())

    def read(self, table: Array) -> Array:
        return table[self._at]

    def points(self, feature: str) -> Array:
        return self.read(self._features.get(feature, self.round))

    def previous_buckets(self, earlier: Buckets) -> Array:
        boards = self._boards[:, : earlier.game.board_size(self.round - 1)]
        held = [
            np.take_along_axis(earlier.of(self.round - 1, boards[part]), self._hands[part], axis=1)
            for part in slices(len(boards), 1024)
        ]
        return np.concatenate(held).T.ravel()


class _Fitter:
    def __init__(self, recipe: Abstraction, workers: Workers, progress: OnProgress) -> None:
        self.recipe, self.game, self.progress = recipe, recipe.game, progress
        self.counts = planned_counts(recipe)
        self.plans = {r: plan for r, plan in enumerate(recipe.cards) if plan.cards != "lossless"}
        self.features = Features(self.game, {}, workers, progress)
        self.rng = np.random.default_rng(0)

    def fit(self) -> Buckets:
        seen = {r: _features_of(plan) for r, plan in self.plans.items() if plan.cards != "none"}
        if seen:
            require_feature_memory(self.game, seen)
        self._fit_guides()
        rounds: list[Clustering | None] = [None] * self.game.rounds
        tables: dict[int, Array] = {}
        for r in self.plans:
            earlier = Buckets(self.game, rounds, self.features.guides)
            earlier.tables.update(tables)
            if r in seen:
                rounds[r], tables[r] = self._fit_round(r, earlier)
            else:
                lookup, previous = np.arange(self.counts[r])[:, None], ([1, *self.counts])[r]
                rounds[r] = make_clustering((), None, lookup, self.counts[r], previous)
        buckets = Buckets(self.game, rounds, self.features.guides)
        for r, table in tables.items():
            buckets.keep_table(r, table)
        return buckets

    def _sample(self, round_: int, buckets: int) -> _Sample:
        boards = int(np.clip(10 * buckets, 4_000, 100_000))
        return _Sample(self.features, round_, boards, self.rng)

    def _fit_guides(self) -> None:
        """Cluster the last round first and work backwards, for the first round that needs it."""
        guided = [
            (r, feature)
            for r, plan in self.plans.items()
            for feature in _features_of(plan)
            if FEATURES[feature].guided
        ]
        if not guided:
            return
        (first, feature), guides = guided[0], self.features.guides
        for r in reversed(range(first + 1, self.game.rounds)):
            points, ground = (
                self._sample(r, GUIDE_CLUSTERS).points(feature),
                ground_of(feature, guides, r),
            )
            guides[r] = k_means(points, GUIDE_CLUSTERS, False, self.rng, ground)

    def _fit_round(self, r: int, earlier: Buckets) -> tuple[Clustering, Array]:
        plan, previous = self.plans[r], self.counts[r - 1] if r else 1
        kind, remembers = CARD_KINDS[plan.cards], r > 0 and plan.recall == "perfect"
        refits = remembers and kind.by_levels and plan.board_buckets == 1
        own = self.counts[r] // (previous if remembers else 1)
        stages, lookup = tuple[Stage, ...](), np.arange(own)[None]
        if plan.data:
            table = _table_of_data(self.game, r, plan.data)
        elif plan.function:
            table = tabulate_function(self.recipe, r, self.progress)
        else:
            sample = self._sample(r, max(self.counts[r], _FINE_GROUPS if refits else 0))
            if plan.cards == "draws":
                stages, lookup = _fit_draws(sample, own, r == self.game.rounds - 1)
            else:
                levels = _levels(plan, kind.fine_groups if refits else plan.buckets)
                points = {feature: sample.points(feature) for feature, _ in levels}
                self.progress(Progress(f"Clustering, {self.game.round_name(r)}"))
                stages = self._fit_stages(r, levels, points, None, 1)
            table = group_table(self.features, r, stages)
        if refits:
            lookup = self._divide(plan, sample, table, stages, earlier, previous)
        elif remembers:
            lookup = np.arange(previous)[:, None] * own + lookup
        # Without a board, one hand's features need every board there is: store the result instead.
        stored = table if not stages or self.game.board_size(r) == 0 else None
        is_ordered = len(table) != count_orbits(self.game.deck(), (self.game.board_size(r),))
        return make_clustering(stages, stored, lookup, self.counts[r], previous, is_ordered), table

    def _fit_stages(
        self,
        round_: int,
        levels: list[tuple[str, int]],
        points: dict[str, Array],
        groups: Array | None,
        count: int,
    ) -> tuple[Stage, ...]:
        stages = []
        if groups is None:
            groups = np.zeros(len(points[levels[0][0]]), np.int32)
        for feature, parts in levels:
            ground = ground_of(feature, self.features.guides, round_)
            stages.append(
                fit_stage(feature, parts, points[feature], groups, count, self.rng, ground)
            )
            groups, count = stages[-1].split(points[feature], groups), count * parts
        return tuple(stages)

    def _divide(
        self,
        plan: CardPlan,
        sample: _Sample,
        table: Array,
        fine_stages: tuple[Stage, ...],
        earlier: Buckets,
        previous: int,
    ) -> Array:
        """[previous bucket, fine group] buckets, fitted to the hands of each previous bucket."""
        fine, fine_count = sample.read(table), prod(stage.parts for stage in fine_stages)
        levels = _levels(plan, plan.buckets)
        typical = {name: _typical(sample.points(name), fine, fine_count) for name, _ in levels}
        points = {name: means[fine] for name, means in typical.items()}
        stages = self._fit_stages(
            sample.round, levels, points, sample.previous_buckets(earlier), previous
        )
        groups = np.repeat(np.arange(previous, dtype=np.int32), fine_count)
        for stage in stages:
            groups = stage.split(np.tile(typical[stage.feature], (previous, 1)), groups)
        return groups.reshape(previous, fine_count)


def _table_of_data(game: Game, round_: int, data: tuple[int, ...]) -> Array:
    """uint16 [canonical board, hand] groups, from one for each lossless bucket."""
    return np.asarray(np.array(data, np.uint16)[lossless_numbers(game.deck(), game.deals(round_))])


def _typical(points: Array, groups: Array, count: int) -> Array:
    """Each group's mean point. A group that the sample missed takes its neighbour's."""
    means, sizes = group_means(points, groups, count)
    seen = np.flatnonzero(sizes)
    return means[seen[np.searchsorted(seen, np.arange(count)).clip(max=len(seen) - 1)]]  # type: ignore[no-any-return]


def _fit_draws(sample: _Sample, count: int, showdown: bool) -> tuple[tuple[Stage, ...], Array]:
    """PsOpti's buckets: ranges of strength that narrow towards the top, and a last one of draws."""
    ranges, strength = count if showdown else count - 1, sample.points("ehs")
    widths = 0.7 ** np.arange(ranges)
    by_strength = Stage("ehs", thresholds(strength, widths.cumsum()[:-1] / widths.sum())[None])
    if showdown:  # nothing is left to draw to
        return (by_strength,), np.arange(ranges)[None]
    spread = sample.points("spread")
    groups = by_strength.split(strength, np.zeros(len(strength), np.int32))
    weak = np.arange(ranges) < ranges // 2
    bar = thresholds(spread[weak[groups]], np.array([1 - _DRAW_SHARE]))
    by_spread = Stage("spread", np.where(weak, bar, 65535).astype(np.uint16)[:, None])
    lookup = np.column_stack([np.arange(ranges), np.full(ranges, ranges)])
    return (by_strength, by_spread), lookup.reshape(1, -1)
