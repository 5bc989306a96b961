"""Works out the pre-flop play of `search-flop` from the values of solved flops.

    .venv/bin/python scripts/experiments/improve_preflop.py solver/hulhe/search/preflop.csv

It takes about 20 CPU-minutes, and a stopped run goes on. Each step solves a few new flops after a
raise and a call, and after a re-raise and a call. It prints what each seat could gain before the
flop, and moves the dealer's opening and the reply to a raise towards their best replies. Steps are
small, but still overshoot, because a flop's solution changes steeply with the ranges. So the result
is the mixture of the steps that leaves the least to gain. Limps and caps do not change.

A few flops say little about a hand's value, but much about how it differs from the value in the
blueprint's own play, which is cheap to sample. So only that difference is taken from them, smoothed
over similar hands.
"""

import argparse
import csv
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np

import hulhe
from hulhe.cards.notation import format_cards
from hulhe.cards.ranking import strengths
from hulhe.game.betting import ACTION_NAMES, ACTIONS, is_over
from hulhe.game.rng import shuffled_decks
from hulhe.game.wording import class_name
from hulhe.parallel.workers import Workers
from hulhe.response.flop_jobs import FlopJobs
from hulhe.response.kernel_tables import StrategyTables
from hulhe.runtime.progress import silent
from hulhe.search.best_response import search_jobs
from hulhe.search.resolver import with_preflop
from hulhe.search.search import METHODS, Search, Start
from hulhe.storage.cache import digest
from hulhe.values.sampled import sampled_values

#: The first step's flops are those of `hulhe exploit --seed` with this, and so on upwards.
FIRST_SEED = 1000
VALUE_BOARDS, EQUITY_BOARDS = 7200, 1500
LINES, ITERATIONS = ("rc", "rrc"), 40
#: The decisions that change, with the actions that they choose between.
FREE = {"": "fr", "r": "fcr"}
#: A change in equity is worth this many times the stake, since later bets follow it.
LEVERAGE = 1.7
#: In chips. A step multiplies an action's probability by e for each so much that it gains.
TEMPERATURE = 0.35
#: Is first added to each probability. It also keeps a trace of each hand that is nearly worth a
#: line in that line's range, so that the flop is solved with that hand in mind.
EXPLORATION = 0.04
#: Within a step, the two seats settle against each other by this many moves of this size.
MOVES, MOVE_SIZE = 500, 0.03


class MainLines(Search):
    """Solves only the `LINES`."""

    def starts(self, board: np.ndarray, entry: int) -> list[Start]:
        is_main = self.blueprint.game.betting.rounds[0].continuations[entry] in LINES
        usual = super().starts(board, entry)
        return [start._replace(iterations=ITERATIONS * is_main) for start in usual]

    @property
    def digest(self) -> str:
        return digest(self.blueprint.digest, repr((self.method, LINES, ITERATIONS)))


class Preflop:
    """Hold'em's first round, between its 169 classes of hand. Play is [decision, class, action]."""

    def __init__(self, blueprint: hulhe.Strategy) -> None:
        game, deck = blueprint.game, blueprint.game.deck()
        self.rules, self.stakes = game.betting.rounds[0], np.array(game.betting.stakes(1))
        class_of = blueprint.buckets.of(0, np.zeros((1, 0), np.int64))[0]
        _, self.members, self.sizes = np.unique(class_of, return_index=True, return_counts=True)
        self.cards = deck.hands[self.members, ::-1]
        one_hot = np.eye(len(self.sizes))[class_of]
        apart = deck.hand_masks[:, None] & deck.hand_masks == 0
        lead, dealt = np.zeros((2, *apart.shape), np.int16)
        for strength in strengths(deck, shuffled_decks(game, 0, np.arange(EQUITY_BOARDS))[:, :5]):
            live = np.outer(strength >= 0, strength >= 0)
            lead += np.sign(strength[:, None] - strength).astype(np.int16) * live
            dealt += live
        #: [class, class] the opposing hands that one hand meets, and those it beats less the rest
        self.met = one_hot.T @ apart @ one_hot / self.sizes[:, None]
        self.lead = one_hot.T @ (apart * lead / dealt) @ one_hot / self.sizes[:, None]
        free = [[a in FREE.get(at, "") for a in ACTIONS] for at in self.rules.decisions]
        self.free = np.array(free)[:, None]

    def reach(self, play: np.ndarray, seat: int, history: str) -> np.ndarray:
        """[class] probabilities that a seat's own actions allow a history."""
        reach = np.ones(len(self.sizes))
        for n, action in enumerate(history):
            if self.rules.actor(history[:n]) == seat:
                own = self.rules.decisions.index(history[:n])
                reach = reach * play[own, :, ACTIONS.index(action)]
        return reach

    def faced(self, play: np.ndarray) -> np.ndarray:
        """[seat, line, class] the opponent's reach."""
        lines = self.rules.continuations
        reach = [[self.reach(play, 1 - seat, line) for line in lines] for seat in (0, 1)]
        return np.maximum(reach, 1e-12)

    def from_equity(self, play: np.ndarray) -> np.ndarray:
        """[seat, line, class] the part of a hand's chips that moves with the opponent's range."""
        faced = self.faced(play)
        return LEVERAGE * self.stakes[:, None] * (faced @ self.lead.T) / (faced @ self.met.T)

    def per_hand(self, play: np.ndarray, results: list[np.ndarray], scale: float) -> np.ndarray:
        """[seat, line, class] mean chips of a hand that gets there, from a walk's flops."""
        pairs = self.sizes * (self.faced(play) @ self.met.T) / (self.sizes @ self.met).sum()
        return np.mean(results, axis=0, dtype=float)[:, 0] * scale / pairs

    def smoothed(self, chips: np.ndarray) -> np.ndarray:
        """The least-squares fit of [..., class] values to a few features of a hand."""
        equity = self.lead.sum(axis=1) / self.met.sum(axis=1)
        (high, low), suits = self.cards.T // 4, self.cards.T % 4
        kinds = [suits[0] == suits[1], high == low, high == 12, (high > low) / (high - low).clip(1)]
        features = np.column_stack([*(equity**k for k in range(4)), high, *kinds])
        weights = np.sqrt(self.sizes)
        return (chips * weights) @ np.linalg.pinv(features * weights[:, None]).T @ features.T

    def action_values(self, play: np.ndarray, rest: np.ndarray) -> np.ndarray:
        """[decision, class, action] chips. `rest` is the leaves' values, less `from_equity`."""
        rules, chips, values = self.rules, rest + self.from_equity(play), np.zeros(play.shape)

        def value(seat: int, history: str) -> np.ndarray:
            met = self.met @ self.reach(play, 1 - seat, history)
            if history.endswith("f"):
                loser = rules.actor(history[:-1])
                return met * rules.paid(history)[loser] * (-1 if loser == seat else 1)
            if is_over(history):
                return met * chips[seat, rules.continuations.index(history)]
            later = {a: value(seat, history + a) for a in rules.actions(history)}
            if rules.actor(history) != seat:
                return sum(later.values())
            own = rules.decisions.index(history)
            for action, won in later.items():
                values[own, :, ACTIONS.index(action)] = won / met.clip(1e-12)
            return met * (values[own] * play[own]).sum(axis=1)

        value(0, "")
        value(1, "")
        return values

    def gains(self, play: np.ndarray, rest: np.ndarray) -> list[float]:
        """By seat, the chips a hand that the best choices at its `FREE` decision would gain."""
        values, by_seat = self.action_values(play, rest), [0.0, 0.0]
        for history in FREE:
            own, seat = self.rules.decisions.index(history), self.rules.actor(history)
            best = np.where(self.free[own], values[own], -np.inf).max(axis=1)
            met = self.met @ self.reach(play, 1 - seat, history) / self.met.sum(axis=1)
            gain = met * (best - (values[own] * play[own]).sum(axis=1))
            by_seat[seat] += float(np.average(gain, weights=self.sizes))
        return by_seat

    def step(self, play: np.ndarray, rest: np.ndarray) -> np.ndarray:
        """A logit equilibrium that has some play as its prior."""
        prior, changes = (play + EXPLORATION) * self.free, self.free.any(axis=(1, 2))
        play = play.copy()
        for _ in range(MOVES):
            reply = (prior * np.exp(self.action_values(play, rest) / TEMPERATURE))[changes]
            play[changes] += MOVE_SIZE * (reply / reply.sum(axis=2, keepdims=True) - play[changes])
        return play.round(4)

    def best_mixture(self, plays: np.ndarray, rests: np.ndarray) -> np.ndarray:
        """Of some [step, ...] play, in tenths. Values are taken to mix as the play does."""
        tenths = combinations_with_replacement(range(len(plays)), 10)
        shares = (np.bincount(steps, minlength=len(plays)) / 10 for steps in tenths)
        mixed = ((np.tensordot(own, plays, 1), np.tensordot(own, rests, 1)) for own in shares)
        return min(mixed, key=lambda pair: sum(self.gains(*pair)))[0]

    def describe(self, play: np.ndarray) -> str:
        """The percentages of each range that fold, call and raise."""
        parts = []
        for history in FREE:
            own = play[self.rules.decisions.index(history)]
            shares = "/".join(f"{100 * x:.1f}" for x in np.average(own, 0, self.sizes))
            parts.append(f"{history or 'first'} {shares}")
        return ", ".join(parts)

    def write(self, play: np.ndarray, path: Path) -> None:
        """In the form that `hulhe.search.resolver` reads."""
        with path.open("w", newline="") as file:
            lines = csv.writer(file, lineterminator="\n")
            lines.writerow(["history", "hand", *ACTION_NAMES])
            for own, history in zip(play, self.rules.decisions, strict=True):
                for probs, cards in zip(own.round(4), self.cards.tolist(), strict=True):
                    lines.writerow([history, class_name(cards), *(f"{p:g}" for p in probs)])


def solved_values(
    preflop: Preflop, strategy: hulhe.Strategy, count: int, seed: int, workers: Workers
) -> np.ndarray:
    """[seat, line, class] chips that a best response wins from a search on a strategy."""
    player, play = StrategyTables(strategy), strategy.contents.tables[0][0]
    player.prepare(workers, silent)
    self_play = FlopJobs(player, player)
    every_flop, estimator = self_play.estimator(workers)
    flops = [every_flop[i] for i in estimator.pick(count, seed)]
    print("Solving", *(format_cards(flop.board) for flop in flops), flush=True)
    searching = search_jobs(MainLines(strategy, 1, METHODS["unsafe"]), "", workers, silent)
    solved, followed = (
        preflop.per_hand(play, [*walk.results(flops, workers)], estimator.scale)
        for walk in (searching, self_play)
    )
    usual = sampled_values(strategy, strategy, workers, silent, VALUE_BOARDS).mean(axis=2)
    is_solved = np.isin(preflop.rules.continuations, LINES)[:, None]
    return usual[..., preflop.members] + is_solved * preflop.smoothed(solved - followed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--flops", type=int, default=6, help="for each step")
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    blueprint = hulhe.load("blueprint")
    preflop = Preflop(blueprint)
    play, tried = blueprint.round_probs(0, 0), []
    with Workers(given.threads) as workers:
        for step in range(given.steps):
            strategy = with_preflop(blueprint, play)
            chips = solved_values(preflop, strategy, given.flops, FIRST_SEED + step, workers)
            rest = chips - preflop.from_equity(play)
            gains = [round(blueprint.game.to_mbb(gain), 1) for gain in preflop.gains(play, rest)]
            print(f"{preflop.describe(play)}: the seats could gain {gains} mbb", flush=True)
            tried.append((play, rest))
            play = preflop.step(play, rest)
    play = preflop.best_mixture(*map(np.array, zip(*tried, strict=True)))
    print(preflop.describe(play))
    preflop.write(play, given.output)


if __name__ == "__main__":
    main()
