from collections import defaultdict

import numpy as np
import pytest

from hulhe.abstraction.fitter import build_buckets
from hulhe.cfr.full_width import FullWidth
from hulhe.cfr.rules import RULES
from hulhe.engine.game_tree.blocks import blocks_of
from hulhe.parallel.workers import Workers
from hulhe.recipe.recipe import load_recipe
from hulhe.strategy.file import Contents
from hulhe.strategy.table import Strategy
from tests.helpers import make_game, write_recipe
from tests.naive import play as naive

GAME = make_game(5, 1, 1, (0, 1), (1, 2))


def scatter_regrets(solver, blocks):
    """Give it random regrets, and return them for the twin.

    From zero, many regrets tie, and rounding alone would decide how the two go on.
    """
    rng, copy = np.random.default_rng(0), defaultdict(lambda: np.zeros(3))
    for (r, seat), table in solver.state()["regret"].items():
        rules, (block, lane) = GAME.betting.rounds[r], blocks.positions(r)
        for entry, bucket, row in np.ndindex(len(block), *table.shape[1:3]):
            sequence = blocks.treeplex(r, seat).sequences[row]
            if sequence[:-1] in rules.decisions and sequence[-1] in rules.actions(sequence[:-1]):
                history, regret = GAME.betting.entries(r)[entry] + sequence[:-1], rng.uniform(5, 15)
                copy[bucket, history]["fcr".index(sequence[-1])] = regret
                table[block[entry], bucket, row, lane[entry]] = regret / GAME.ways_to_deal(r)
        solver.state().get("predicted", {}).get((r, seat), table)[:] = table
    return copy


@pytest.mark.parametrize("cards", ["", 'cards = "ehs";buckets = 2'])
@pytest.mark.parametrize("method", RULES)
def test_iterates_match_the_naive_twin(method, cards, tmp_path):
    recipe = load_recipe(write_recipe(tmp_path, GAME, ["", cards]))
    buckets = build_buckets(recipe.seats[0], Workers(1))
    blocks = blocks_of(GAME.betting)
    solver = FullWidth((buckets, buckets), blocks, RULES[method], Workers(1))
    regrets = scatter_regrets(solver, blocks)
    solver.advance(0, 4)
    strategy, asked = Strategy("solved", Contents(buckets, solver.probabilities())), set()

    def key(*question):
        asked.add(question)
        return strategy.bucket(*question), question[2]

    twin = naive.cfr(GAME, method, 4, key, regrets)
    assert len(asked) == 5 * 4 + 20 * 3 * 6
    for question in sorted(asked):
        assert list(strategy.ask(*question).values()) == pytest.approx(twin(*question), abs=1e-4)
