"""What a recipe can tune in `cfr-br`: the blend, the adversary's buckets and the rounding."""

import numpy as np
import pytest

import hulhe
from hulhe.abstraction.buckets import Buckets
from hulhe.engine.game_tree.blocks import blocks_of
from hulhe.engine.game_tree.conversion import realization_table
from hulhe.engine.game_tree.deals import Deals, every_deal
from hulhe.engine.game_tree.specs import AgentSpec, Policy
from hulhe.engine.game_tree.walker import Tables, Walker
from hulhe.game.catalog import GAMES
from hulhe.strategy.rounding import coarsen
from tests.helpers import make_game, write_recipe

LEDUC = GAMES["leduc"]


def random_realization(blocks, buckets, seat, rng):
    found = {}
    for r, rules in enumerate(blocks.betting.rounds):
        legal = np.array([[one in rules.actions(at) for one in "fcr"] for at in rules.decisions])
        shape = (blocks.betting.entry_count(r), len(legal), buckets.counts[r], 3)
        weights = rng.random(shape) * legal[:, None]
        found[r, seat] = realization_table(
            blocks, r, seat, weights / weights.sum(-1, keepdims=True)
        )
    return found


@pytest.mark.parametrize("seat", [0, 1])
def test_facing_a_blend_is_facing_the_mixed_odds(seat):
    game, rng = make_game(3, 2, 1, (0, 1, 1), (2, 2, 2)), np.random.default_rng(seat)
    blocks, buckets = blocks_of(game.betting), Buckets.lossless(game)
    deals = Deals(game, blocks, every_deal(game), lambda r, boards: (buckets.of(r, boards),) * 2)
    current, average = (random_realization(blocks, buckets, seat, rng) for _ in range(2))
    seen = {key: rng.random((1, one.shape[1], 1, 1)) < 0.7 for key, one in average.items()}

    def best_values(policy, average, blend):
        player = AgentSpec(
            seat=seat, policy=Policy.FIXED, reaches=True, averages=blend > 0, blends=blend > 0
        )
        replying = AgentSpec.best_responder(1 - seat, opponent=1, onward=0)
        walker = Walker(blocks, game.deck(), [[[replying, player]] * game.rounds])
        steps = deals.steps(0, range(1))
        steps["blend"], steps["average_weight"] = blend, 0
        walker.run(steps, deals.layouts, Tables(policy, strategy_sum=average))
        return walker.values(0)[0, 0, :, 0]

    weights = {key: np.float32(7) * one * seen[key] for key, one in average.items()}
    mixed = {
        key: np.where(seen[key], 0.75 * one + 0.25 * average[key], one)
        for key, one in current.items()
    }
    found = best_values(current, weights, 0.25)
    assert found == pytest.approx(best_values(mixed, {}, 0), abs=1e-4)
    assert found != pytest.approx(best_values(current, {}, 0), abs=1e-2)


def test_a_blend_converges_on_leduc(tmp_path):
    recipe = write_recipe(tmp_path, LEDUC, ["", ""], 'method = "cfr-br";blend = 0.5')
    assert hulhe.exploitability(hulhe.solve(recipe, iterations=30_000)).chips < 0.04


def test_an_adversary_who_sees_more_makes_a_safer_strategy(tmp_path):
    def exploitability(adversary):
        rounds = [f'cards = "none";{adversary}', ""]
        recipe = write_recipe(tmp_path, LEDUC, rounds, 'method = "cfr-br";boards = [1, 1]')
        return hulhe.exploitability(hulhe.solve(recipe, iterations=10_000)).mbb

    assert exploitability("") < 0.9 * exploitability('adversary = "shared"')


def test_a_tuned_run_resumes_exactly(tmp_path):
    def solve(solver, **options):
        rounds = ["", 'cards = "ehs";buckets = 3;adversary = { cards = "ochs", buckets = 6 }', ""]
        game = make_game(4, 2, 1, (0, 1, 1), (2, 2, 2))
        recipe = write_recipe(tmp_path, game, rounds, f'method = "cfr-br";{solver}')
        return hulhe.solve(recipe, checkpoint=tmp_path / "run", **options)

    tuning = "blend = 0.5;keep_negative = [1, 0.9, 0.5]"
    unbroken = solve(tuning, iterations=90, threads=1)
    solve(tuning, iterations=30, threads=2)
    assert solve(tuning, iterations=90, threads=4, resume=True).digest == unbroken.digest


def test_rounding_is_coarser_where_own_play_seldom_leads():
    rules = LEDUC.betting.rounds[1]
    table = np.zeros((1, len(rules.decisions), 3, 3), np.float32)
    for rows, decision in zip(table[0], rules.decisions, strict=True):
        rows[:] = (0.7, 0.3, 0) if "f" in rules.actions(decision) else (0, 0.3, 0.7)
    coarsen(rules, table, np.tile([1, 1 / 16, 0], (2, 1, 1)), levels=16)
    calls = dict(zip(rules.decisions, table[0, :, :, 1].tolist(), strict=True))
    assert calls[""] == [5 / 16, 1 / 4, 0]
    assert calls["cr"] == [5 / 16, 1 / 2, 0]  # after its own check, 16, 2 and 1 steps are left
    assert (table.sum(axis=-1) == 1).all()


def test_rounding_costs_little(tmp_path):
    def solve(solver):
        recipe = write_recipe(
            tmp_path, LEDUC, ["", ""], f'method = "cfr-br";boards = [1, 1];{solver}'
        )
        return hulhe.solve(recipe, iterations=5000)

    fine, coarse = solve(""), solve("levels = 32")
    assert len(np.unique(coarse.contents.tables[1])) <= 33 < len(np.unique(fine.contents.tables[1]))
    assert hulhe.exploitability(coarse).mbb < 1.2 * hulhe.exploitability(fine).mbb
