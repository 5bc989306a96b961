from collections import defaultdict
from itertools import permutations

import numpy as np
import pytest
from numba import njit
from scipy.stats import kstest

import hulhe
from hulhe.abstraction.buckets import Buckets
from hulhe.cards.notation import format_cards
from hulhe.cfr import mccfr
from hulhe.cfr.mccfr import iteration_keys, node_numbers, uniform_draw
from hulhe.engine.game_tree.blocks import blocks_of
from hulhe.game.rng import deal, key_of, rolls, shuffled_decks
from hulhe.parallel.workers import Workers
from tests.helpers import make_game
from tests.naive.cards import result

GAME = make_game(4, 1, 1, (0, 1), (1, 2), blinds=(17, 7), raise_sizes=(13, 29))


def histories():
    listed = [""]
    for history in listed:
        *earlier, within = history.split("/")
        for action in GAME.betting.rounds[len(earlier)].actions(within):
            goes_on = not earlier and within and action == "c"
            listed.append(history + action + "/" if goes_on else history + action)
    return listed


@njit
def uniform(key, node):
    """The package's draw can only be called from compiled code."""
    return uniform_draw(key, node)


def draw(iteration, number):
    """The package's own random number, so that the twins sample the same actions."""
    return uniform(iteration_keys(0, np.array([iteration]))[0], number)


def test_the_draws_are_uniform_and_independent():
    keys = iteration_keys(0, np.arange(3000))
    draws = np.array([[uniform(key, node) for node in range(4)] for key in keys])
    assert kstest(draws.ravel(), "uniform").pvalue > 0.01
    neighbours = np.hstack([draws[1:], draws[:-1]])  # other nodes, and the iteration before
    assert np.abs(np.corrcoef(neighbours.T) - np.eye(8)).max() < 0.07


NODES = histories()


class Twin:
    """Tables by (hand, board, history, action). A seat in `blind` does not look at the cards."""

    def __init__(self, blind=()):
        self.regret, self.average, self.blind = defaultdict(float), defaultdict(float), blind

    def actor(self, history):
        *earlier, within = history.split("/")
        return (GAME.first_seats[len(earlier)] + len(within)) % 2

    def children(self, history):
        return [node for node in NODES if node.removesuffix("/")[:-1] == history != node]

    def winnings(self, seat, cards, history):
        paid = list(GAME.blinds)
        for i, action in enumerate(history):
            if action in "cr":
                size = GAME.raise_sizes[history[:i].count("/")]
                paid[self.actor(history[:i])] = max(paid) + size * (action == "r")
        if history.endswith("f"):
            return paid[1 - seat] if self.actor(history) == seat else -paid[seat]
        return paid[0] * result(GAME, (cards[seat],), (cards[1 - seat],), (cards[2],))

    def matched(self, cards, history):
        actor = self.actor(history)
        seen = ("", "") if actor in self.blind else (cards[actor], cards[2] * history.count("/"))
        keys = [(*seen, history, child[len(history)]) for child in self.children(history)]
        positive = np.array([max(self.regret[key], 0) for key in keys])
        positive += not positive.any()
        return keys, positive / positive.sum()


class ExternalTwin(Twin):
    def run(self, iterations):
        for t, order in enumerate(shuffled_decks(GAME, 0, np.arange(iterations))):
            cards = [format_cards([card]) for card in (*order[-2:], order[0])]
            for seat in (0, 1):
                self.traverse(t, seat, cards, "")
        return self

    def traverse(self, t, seat, cards, history):
        if not (children := self.children(history)):
            return self.winnings(seat, cards, history)
        keys, action_probs = self.matched(cards, history)
        if self.actor(history) != seat:
            for key, chance in zip(keys, action_probs, strict=True):
                self.average[key] += (t + 1) * chance
            number = node_numbers(blocks_of(GAME.betting))[history]
            drawn = np.searchsorted(action_probs.cumsum(), draw(t, number), "right")
            return self.traverse(t, seat, cards, children[drawn])
        values = np.array([self.traverse(t, seat, cards, child) for child in children])
        for key, value in zip(keys, values, strict=True):
            self.regret[key] += (t + 1) * (value - action_probs @ values)
        return action_probs @ values


class OutcomeTwin(Twin):
    """With the reach of both seats and the chance of the sample written out, as in the paper."""

    def run(self, iterations, listed=True):
        for t, dealt in enumerate(self.deals(iterations, listed)):
            cards, self.gains = [format_cards([card]) for card in dealt], []
            for seat in (0, 1):
                self.traverse(t, seat, cards, "", 1, 1)
            for key, gain in self.gains:
                self.regret[key] += (t + 1) * gain
        return self

    def deals(self, iterations, listed):
        if not listed:
            holes, boards = deal(GAME, key_of(0), np.arange(iterations))
            return np.hstack([holes[..., 0], boards])
        every = np.array(list(permutations(GAME.deck().cards, 3)))
        return every[(rolls(key_of(0), range(iterations), 1)[:, 0] * len(every)).astype(int)]

    def traverse(self, t, seat, cards, history, opposing_reach, sampled):
        """The winnings over the chance of the whole sample, and the reach from here to the end."""
        if not (children := self.children(history)):
            return self.winnings(seat, cards, history) / sampled, 1
        keys, action_probs = self.matched(cards, history)
        learns = self.actor(history) == seat
        chances = 0.6 / len(keys) + 0.4 * action_probs if learns else action_probs
        number = 2 * len(history.replace("/", "")) + seat
        drawn = np.searchsorted(chances.cumsum(), draw(t, number), "right")
        onward = opposing_reach * (1 if learns else action_probs[drawn]), sampled * chances[drawn]
        won, tail = self.traverse(t, seat, cards, children[drawn], *onward)
        for i, key in enumerate(keys):
            if learns:
                change = tail * (i == drawn) - tail * action_probs[drawn]
                self.gains.append((key, won * opposing_reach * change))
            else:
                self.average[key] += (t + 1) * opposing_reach / sampled * action_probs[i]
        return won, tail * action_probs[drawn]


def assert_plays_the_average(strategy, twin):
    average = dict(twin.average)
    assert len(average) > 100
    for *question, action in average:
        total = sum(average.get((*question, other), 0) for other in "fcr")
        played = list(strategy.ask(*question).values())["fcr".index(action)]
        assert played == pytest.approx(average[*question, action] / total, abs=1e-4)


def test_external_sampling_matches_its_naive_twin():
    strategy = hulhe.solve(game=GAME, method="mccfr", iterations=60)
    assert_plays_the_average(strategy, ExternalTwin().run(60))


@pytest.mark.parametrize("listed", [True, False])
def test_outcome_sampling_matches_its_naive_twin(listed, monkeypatch):
    if not listed:
        monkeypatch.setattr(mccfr, "_MOST_LISTED_DEALS", 0)
    strategy = hulhe.solve(game=GAME, method="outcome-sampling", iterations=300)
    assert_plays_the_average(strategy, OutcomeTwin().run(300, listed))


@pytest.mark.parametrize("blind", [0, 1])
@pytest.mark.parametrize(
    ("method", "twin"),
    [(mccfr.ExternalSampling, ExternalTwin), (mccfr.OutcomeSampling, OutcomeTwin)],
)
def test_each_seat_learns_in_its_own_buckets(method, twin, blind):
    buckets = tuple(Buckets.blind(GAME) if s == blind else Buckets.lossless(GAME) for s in (0, 1))
    solver, naive = method(buckets, blocks_of(GAME.betting), 0, Workers(1)), twin([blind]).run(60)
    solver.advance(0, 60)
    for name, tables in solver.state().items():
        for (r, seat), table in tables.items():
            assert not table[:, buckets[seat].counts[r] :].any()
            expected = [
                value
                for (_, _, history, _), value in getattr(naive, name).items()
                if (history.count("/"), naive.actor(history)) == (r, seat)
            ]
            expected = np.sort(np.pad(expected, (0, table.size - len(expected))))
            np.testing.assert_allclose(np.sort(table.ravel()), expected, rtol=1e-4, atol=0.05)


@pytest.mark.parametrize(("game", "chips"), [("kuhn", 0.003), ("leduc", 0.06)])
def test_outcome_sampling_converges(game, chips):
    early, late = (
        hulhe.exploitability(hulhe.solve(game=game, method="outcome-sampling", iterations=n)).chips
        for n in (10_000, 4_000_000)
    )
    assert late < min(early / 8, chips)


def test_outcome_sampling_converges_in_buckets_that_forget(short_recipe):
    early, late = (
        hulhe.exploitability(hulhe.solve(short_recipe, method="outcome-sampling", iterations=n)).mbb
        for n in (1000, 500_000)
    )
    assert late < early / 2


@pytest.mark.parametrize("method", ["mccfr", "outcome-sampling"])
def test_steps_and_checkpoints_do_not_change_the_result(method, tmp_path):
    options = {"game": "leduc", "method": method, "seed": 5}
    unbroken, stepped = hulhe.solve(iterations=20_000, **options), hulhe.Solver(**options)
    for count in (1, 62, 9000, 10_937):
        stepped.step(count)
    options["checkpoint"] = tmp_path / "run"
    hulhe.solve(iterations=7777, **options)
    resumed = hulhe.solve(iterations=20_000, resume=True, **options)
    assert stepped.average().digest == resumed.digest == unbroken.digest


def test_a_long_run_of_outcome_sampling_still_adds_to_its_average():
    buckets = Buckets.lossless(GAME)
    solver = mccfr.OutcomeSampling((buckets, buckets), blocks_of(GAME.betting), 0, Workers(1))
    done, first = 10**9, solver.state()["average"][0, GAME.first_seats[0]]
    first[:] = done**2 / 2
    before = first.copy()
    solver.advance(done, 1)
    assert (first - before).sum() == pytest.approx(done, rel=1e-4)


def test_outcome_sampling_keeps_a_good_start_and_improves_a_poor_one():
    def exploitability_from(start, iterations):
        solved = hulhe.solve(
            game="leduc", method="outcome-sampling", start=start, iterations=iterations
        )
        return hulhe.exploitability(solved).mbb

    good = hulhe.solve(game="leduc", iterations=100)
    assert exploitability_from(good, 1_000_000) < 1.2 * hulhe.exploitability(good).mbb
    assert exploitability_from("uniform", 1_000_000) < 120
