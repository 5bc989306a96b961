"""What takes noise out of sampled training: baselines, own-reach weights and the size of steps."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

import hulhe
from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.fitter import build_buckets
from hulhe.cfr.baselines import BaselineFeatures, baseline_tables, bucket_features
from hulhe.cfr.tables import RowKind, new_tables
from hulhe.engine.game_tree.blocks import blocks_of
from hulhe.engine.game_tree.deals import Deals, sampled_deals
from hulhe.engine.game_tree.specs import AgentSpec
from hulhe.engine.game_tree.walker import Tables, Walker
from hulhe.game.rng import shuffled_decks
from hulhe.parallel.workers import Workers
from tests.cfr.test_sampled import random_realization
from tests.helpers import make_game

TUNED = {
    "baselines": True,
    "own_reach": True,
    "regret_power": 0,
    "adversary_keep_negative": 0.6,
}


class Sampler:
    """Seat 0's values on sampled boards, when both seats play at random."""

    def __init__(self, game, branching, buckets=None):
        self.game, self.branching, rng = game, branching, np.random.default_rng(0)
        self.blocks, self.buckets = blocks_of(game.betting), buckets or Buckets.lossless(game)
        self.features = BaselineFeatures(
            self.buckets, bucket_features(self.buckets), self.buckets.of
        )
        self.policy = {}
        for seat in (0, 1):
            self.policy |= random_realization(self.blocks, self.buckets, seat, rng)
        self.baseline = baseline_tables(self.blocks)

    def values(self, orders, has_baselines, learns=True, lines=0):
        """[order, hand]. A hand that holds a card of the board has 0."""
        game, found = self.game, []
        valued = replace(AgentSpec.valued(0, opponent=0, onward=1), has_baselines=has_baselines)
        walker = Walker(self.blocks, game.deck(), [[[AgentSpec.fixed(1), valued]] * game.rounds])
        levels = sampled_deals(game, orders, self.branching)
        deals = Deals(game, self.blocks, levels, lambda r, dealt: (self.buckets.of(r, dealt),) * 2)
        layouts = self.features.added_to(deals.layouts, levels, self.branching)
        for i in range(len(orders)):
            weights = {key: table.copy() for key, table in self.baseline.items()}
            steps = deals.steps(0, range(i, i + 1))
            steps["lines"] = lines
            walker.values(0).fill(0)
            walker.run(
                steps, layouts, Tables(self.policy, baseline=self.baseline if learns else weights)
            )
            found.append(walker.values(0)[1, 0, :, 0].copy())
        return np.array(found, float)


@pytest.mark.parametrize(
    ("shape", "branching", "lines"),
    [
        ((3, 2, 1, (0, 1, 1), (1, 2, 1)), (1, 1, 1), 0),
        ((3, 2, 1, (0, 1, 1), (1, 3, 1)), (1, 1, 2), 3),
        ((3, 2, 1, (0, 1, 1), (1, 1, 1)), (1, 2, 1), 0),
        ((4, 2, 2, (0, 2, 1), (1, 1, 1)), (1, 1, 1), 0),
        ((3, 2, 1, (1, 1, 0), (1, 1, 1)), (1, 2, 1), 0),
    ],
)
def test_over_all_deals_any_baseline_leaves_the_values_as_they_were(shape, branching, lines):
    sampler = Sampler(make_game(*shape), branching)
    for table in sampler.baseline.values():
        table[:] = np.random.default_rng(1).normal(0, 20, table.shape)
    cards = sampler.game.deck().cards
    orders = np.array(list(permutations(cards, int(np.dot(shape[3], branching)))))
    plain, adjusted = (sampler.values(orders, on, False, lines) for on in (False, True))
    assert np.abs(plain - adjusted).max() > 1
    assert adjusted.mean(axis=0) == pytest.approx(plain.mean(axis=0), abs=2e-3)


def test_learnt_baselines_take_out_most_of_the_noise():
    game = make_game(6, 4, 2, (0, 3, 1, 1), (1, 1, 1, 1))
    recipe = hulhe.Recipe(game, [{}, *[{"cards": "ehs", "buckets": 30}] * 3])
    sampler = Sampler(game, (1, 1, 1, 1), build_buckets(recipe.seats[0], Workers(1)))
    orders = shuffled_decks(game, 0, np.arange(600))
    sampler.values(orders[:400], True)
    blocked = ~game.deck().live(orders[400:, :5])
    plain, adjusted = (
        np.ma.array(sampler.values(orders[400:], on), mask=blocked).var(axis=0).mean()
        for on in (False, True)
    )
    assert adjusted < 0.5 * plain


def test_a_hand_counts_by_its_own_reach_and_still_learns_with_none():
    game, rng = make_game(4, 2, 1, (0, 1), (2, 2)), np.random.default_rng(0)
    blocks, buckets = blocks_of(game.betting), Buckets.lossless(game, symmetric=False)
    levels = sampled_deals(game, game.deck().cards[None], (1, 1))
    deals = Deals(game, blocks, levels, lambda r, dealt: (buckets.of(r, dealt),) * 2)
    policy = new_tables(blocks, buckets.counts, RowKind.SEQUENCES)
    for table in policy.values():
        table[:] = rng.random(table.shape)

    def regrets(weighs):
        learner = AgentSpec.learner(0, opponent=1, onward=0, reaches=True, weighs_own_reach=weighs)
        walker = Walker(blocks, game.deck(), [[[learner, AgentSpec.waiting(1)]] * 2])
        regret = new_tables(blocks, buckets.counts, RowKind.SEQUENCES)
        walker.run(deals.steps(0, range(1)), deals.layouts, Tables(policy, regret))
        return [blocks.to_entries(1, table) for table in (regret[1, 0], walker.reach(1)[0])]

    (plain, reach), (weighted, _) = regrets(False), regrets(True)
    live = game.deck().live(levels[1].boards)[0]
    rows, reach = buckets.of(1, levels[1].boards)[0, live], reach[:, live]
    weights = (weighted * plain)[:, rows].sum(axis=2) / (plain * plain)[:, rows].sum(axis=2)
    assert reach.std(axis=1).min() > 0
    assert weighted[:, rows] == pytest.approx(plain[:, rows] * weights[..., None], abs=1e-4)
    least = weights - reach
    assert least.min() > 0 and least.std(axis=1).max() < 1e-5


@pytest.mark.parametrize("key", TUNED)
def test_each_key_changes_the_run_and_a_checkpoint_keeps_it(key, tmp_path):
    recipe = hulhe.Recipe("leduc", method="cfr-br", iterations=30, **TUNED)
    tuned, other = hulhe.solve(recipe, checkpoint=tmp_path / "run"), recipe.replace(**{key: None})
    assert hulhe.solve(other).digest != tuned.digest
    with pytest.warns(UserWarning, match="tuning that its checkpoint began with"):
        resumed = hulhe.solve(other, iterations=50, checkpoint=tmp_path / "run", resume=True)
    assert resumed.digest == hulhe.solve(recipe, iterations=50).digest
    assert key in resumed.info()["recipe"]
    (tmp_path / "again.toml").write_text(recipe.text)
    assert hulhe.solve(tmp_path / "again.toml").digest == tuned.digest


def test_a_tuned_run_holds_to_its_start_and_then_improves_on_it():
    recipe = hulhe.Recipe("leduc", method="cfr-br", blend=0.5, **TUNED)
    first = hulhe.solve(recipe, iterations=4000)
    start = hulhe.exploitability(first).mbb
    for counted in (None, 4000):
        soon, later = (
            hulhe.exploitability(
                hulhe.solve(
                    recipe.replace(start_iterations=counted), start=first, iterations=n, seed=1
                )
            ).mbb
            for n in (100, 20_000)
        )
        assert soon < 1.1 * start and later < 0.85 * start


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"baselines": "true"}, "true or false"),
        ({"own_reach": 1}, "true or false"),
        ({"regret_power": 2}, "regret_power"),
        ({"adversary_keep_negative": [1, 1, 1]}, "one for each round"),
    ],
)
def test_wrong_keys_are_refused(keys, message):
    with pytest.raises(hulhe.HulheError, match=message):
        hulhe.Recipe("leduc", **keys)
