"""Spending work by line, refining buckets, and going on from a strategy or an earlier tuning."""

import numpy as np
import pytest

import hulhe
from hulhe.abstraction.buckets import Buckets
from hulhe.cfr.refinement import pool_leaders
from hulhe.engine.game_tree.blocks import blocks_of
from hulhe.engine.game_tree.deals import Deals, sampled_deals
from hulhe.engine.game_tree.likelihood import likeliest_first
from hulhe.engine.game_tree.specs import AgentSpec
from hulhe.engine.game_tree.walker import Tables, Walker
from hulhe.game.catalog import GAMES
from hulhe.response.kernel_tables import StrategyTables
from tests.cfr.test_sampled import random_realization
from tests.helpers import make_game
from tests.naive import play as naive

GAME = make_game(5, 2, 1, (0, 1, 1, 1), (3, 4, 4, 1))
ROUNDS = [{}, *[{"cards": "ehs", "buckets": [2, 3]}] * 3]
RECIPE = hulhe.Recipe(GAME, ROUNDS, method="cfr-br", blend=0.5)


def regrets_after_one_iteration(lines):
    solver = hulhe.Solver(RECIPE.replace(lines=lines), threads=1)
    solver.step(1)
    blocks = blocks_of(GAME.betting)
    tables = solver._tables.state()["regret"]
    return [blocks.to_entries(r, tables[r, 0]) for r in range(GAME.rounds)]


@pytest.mark.slow
def test_the_likeliest_lines_of_holdem_carry_nearly_all_of_the_blueprints_play():
    strategy, betting = hulhe.load("blueprint"), GAMES["holdem"].betting
    lines = [betting.entries(2)[entry] for entry in likeliest_first(betting, 2)]
    shares = np.zeros(len(lines))
    for board in ("Js7s2d4c", "Th9h4cAd", "AcKd5h5s"):
        for i, line in enumerate(lines):
            found = hulhe.ranges(strategy, board, line)
            shares[i] += 0 if found.assumed else found.to_numpy().mean(axis=1).prod()
    assert shares[:8].sum() > 0.9 * shares.sum()


@pytest.mark.parametrize("count", [5, 20])
def test_a_decision_learns_as_in_a_full_iteration_if_all_its_lines_are_walked(count):
    full, some = regrets_after_one_iteration(None), regrets_after_one_iteration([count, "all"])
    lines = GAME.betting.entries(2)
    skipped = [lines[entry] for entry in likeliest_first(GAME.betting, 2)[count:]]
    for r in range(GAME.rounds):
        for entry, history in enumerate(GAME.betting.entries(r)):
            learns = not any(s.startswith(history) or history.startswith(s) for s in skipped)
            assert (some[r][entry] == (full[r][entry] if learns else 0)).all(), history
    assert some[3].any()


@pytest.mark.parametrize("boards", [3, 4, 5])
def test_the_boards_that_a_rare_line_takes_stand_for_all(boards):
    """The last round deals no card, so its sibling boards are alike and any share is exact."""
    game, rng = make_game(3, 2, 1, (0, 1, 1, 0), (3, 4, 4, 1)), np.random.default_rng(0)
    blocks, buckets = blocks_of(game.betting), Buckets.lossless(game)
    levels = sampled_deals(game, game.deck().cards[None], (1, 1, 1, boards))
    deals = Deals(game, blocks, levels, lambda r, dealt: (buckets.of(r, dealt),) * 2)
    tables = Tables(random_realization(blocks, buckets, 1, rng))
    agents = [AgentSpec.fixed(1), AgentSpec.best_responder(0, opponent=0, onward=1)]

    def values(lines):
        walker, steps = Walker(blocks, game.deck(), [[agents] * 4]), deals.steps(0, range(1))
        steps["lines"] = lines
        walker.run(steps, deals.layouts, tables)
        return blocks.to_entries(3, walker.values(3)[1])

    assert blocks.arrays.board_share.min() == 0.25
    assert values(63) == pytest.approx(values(0), abs=1e-5)


def test_a_pool_is_a_run_of_neighbours_within_one_cluster():
    buckets = hulhe.solve(RECIPE.replace_round(3, buckets=[2, 9]), iterations=1).buckets
    assert pool_leaders(buckets, 3, 0).tolist() == [0] * 9 + [9] * 9
    assert pool_leaders(buckets, 3, 0.5).tolist() == np.repeat(np.arange(0, 18, 3), 3).tolist()
    assert pool_leaders(buckets, 3, 1).tolist() == list(range(18))
    assert pool_leaders(buckets, 0, 0).tolist() == list(range(5))


def test_buckets_play_as_their_pool_until_it_is_split():
    solver = hulhe.Solver(RECIPE.replace(refine_at=[50]), threads=1)
    solver.step(50)
    pooled = solver.average().contents.tables[2]
    assert (pooled[:, :, :3] == pooled[:, :, :1]).all()
    assert (pooled[:, :, 0] != pooled[:, :, 3]).any()
    solver.step(50)
    split = solver.average().contents.tables[2]
    assert (split[:, :, 0] != split[:, :, 2]).any()


@pytest.mark.parametrize("extra", [{}, {"method": "pcs", "blend": None}, {"limps": 0.1}])
@pytest.mark.parametrize("stop", [12, 20])
def test_no_cut_and_no_number_of_threads_changes_a_scheduled_run(extra, stop, tmp_path):
    keys = {"lines": [8, 24, "all"], "refine_at": [7, 20], "boards": [1, 1, 1, 4]}
    recipe = RECIPE.replace(**keys | extra, baselines=True, own_reach="method" not in extra or None)
    unbroken = hulhe.solve(recipe, iterations=48, threads=1)
    hulhe.solve(recipe, iterations=stop, threads=2, checkpoint=tmp_path / "run")
    resumed = hulhe.solve(
        recipe, iterations=48, threads=6, checkpoint=tmp_path / "run", resume=True
    )
    assert resumed.digest == unbroken.digest


def test_a_start_that_counts_for_its_iterations_is_improved_on():
    recipe = hulhe.Recipe("leduc", method="cfr-br", blend=0.5, start_iterations=5000)
    first = hulhe.solve(recipe, iterations=5000)
    assert first.digest == hulhe.solve(recipe.replace(start_iterations=0), iterations=5000).digest
    mbb = [
        hulhe.exploitability(strategy).mbb
        for strategy in (
            first,
            hulhe.solve(recipe, start=first, iterations=10, seed=1),
            hulhe.solve(recipe, start=first, iterations=15_000, seed=1),
        )
    ]
    assert mbb[1] == pytest.approx(mbb[0], rel=0.05)
    assert mbb[2] < 0.8 * mbb[0]


def test_dropped_actions_leave_fewer_blocks_and_an_exact_best_response():
    game = make_game(2, 2, 1, (0, 1, 0, 1), (2, 3, 2, 1))
    recipe = hulhe.Recipe(game, method="pcs", iterations=400)
    whole, pruned = hulhe.solve(recipe), hulhe.solve(recipe.replace(threshold=0.3))
    counts = [
        sum(StrategyTables(strategy).packed(seat)[0].counts[3] for seat in (0, 1))
        for strategy in (whole, pruned)
    ]
    assert counts[1] < 0.6 * counts[0]
    measure = hulhe.exploitability(pruned)
    assert measure.best_response_chips == pytest.approx(
        naive.best_responses(game, pruned.ask), abs=1e-5
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"lines": [8, 24]}, 'Add "all"'),
        ({"lines": [0, "all"]}, "lines"),
        ({"lines": "most"}, "most"),
        ({"refine_at": [20, 10]}, "rising"),
        ({"limps": 0.9}, "limps"),
        ({"start_iterations": -1}, "start_iterations"),
    ],
)
def test_wrong_keys_are_refused(keys, message):
    with pytest.raises(hulhe.HulheError, match=message):
        RECIPE.replace(**keys)


#: Hold'em's shape, small enough to train `quick`'s buckets at once.
TINY = make_game(4, 2, 1, (0, 1, 1, 1), (0, 1, 0, 1))


@pytest.mark.parametrize("changes", [{}, {"limps": None}])
def test_a_checkpoint_from_before_a_recipe_was_retuned_resumes(changes, tmp_path):
    rounds = [keys | {"adversary": "shared"} for keys in hulhe.Recipe.load("quick").rounds[:3]]
    earlier = hulhe.Recipe.load("quick" if changes else "counter", TINY)
    earlier = earlier.replace(rounds=[*rounds, earlier.rounds[3]], **changes)
    unbroken = hulhe.solve(earlier, iterations=12)
    hulhe.solve(earlier, iterations=5, checkpoint=tmp_path / "run")
    with pytest.warns(UserWarning, match="tuning"):
        resumed = hulhe.solve(
            "quick", game=TINY, iterations=12, checkpoint=tmp_path / "run", resume=True
        )
    assert resumed.digest == unbroken.digest


def test_the_shipped_tuning_beats_plain_cfr_br(short_recipe):
    plain = hulhe.Recipe.load(short_recipe).replace(iterations=4000)
    tuning = hulhe.Recipe.load("quick").solver
    tuned = plain.replace(**tuning | {"iterations": 4000})
    assert hulhe.exploitability(hulhe.solve(tuned)).mbb < 0.9 * (
        hulhe.exploitability(hulhe.solve(plain)).mbb
    )


def test_info_shows_the_training_curve(cli):
    hulhe.solve(game="kuhn", iterations=100, curve=3).save("a.h5")
    rows = cli("info", "a.h5").out.partition("Training curve")[2].splitlines()[2:]
    assert [(row.split()[0], row.split()[-1]) for row in rows] == [
        (count, "exact") for count in ("1", "10", "100")
    ]
