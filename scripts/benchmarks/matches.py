"""Hands a second on one core: each estimator in self-play, Python bots, and other libraries' loops.

.venv/bin/python scripts/benchmarks/matches.py quick.h5
"""

import argparse
import random
import time
from collections.abc import Callable

import pyspiel
import rlcard

import hulhe

HANDS = {"raw": 1_000_000, "duplicate": 1_000_000, "divat": 20_000, "aivat": 4_000}


class Caller:
    def act(self, view: hulhe.View) -> str:
        return "call"


class Chooser:
    def act(self, view: hulhe.View) -> str:
        return random.choice(view.legal)


def ours(bot: type) -> Callable[[int], object]:
    return lambda hands: hulhe.match(bot, bot, hands=hands, estimator="raw", threads=1)


def openspiel(hands: int) -> None:
    game = pyspiel.load_game(pyspiel.hulh_game_string("fcpa"))
    for _ in range(hands):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))
        state.returns()


def openspiel_compiled(hands: int) -> None:
    game = pyspiel.load_game(pyspiel.hulh_game_string("fcpa"))
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in (0, 1)]
    for hand in range(hands):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, hand)


class RLCardChooser:
    use_raw = False

    def eval_step(self, state: dict) -> tuple[int, dict]:
        return random.choice(list(state["legal_actions"])), {}


def rlcard_loop(hands: int) -> None:
    env = rlcard.make("limit-holdem")
    env.set_agents([RLCardChooser(), RLCardChooser()])
    for _ in range(hands):
        env.run(is_training=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("strategy")
    strategy = hulhe.load(parser.parse_args().strategy)

    print(f"{'estimator':<10}{'hands/s':>11}{'SD, mbb':>9}{'cut':>6}{'to ±10 mbb/g':>14}")
    spreads = {}
    for estimator, hands in HANDS.items():
        hulhe.match(strategy, strategy, hands=1000, estimator=estimator, threads=1)
        result = hulhe.match(strategy, strategy, hands=hands, estimator=estimator, threads=1)
        rate, sd = hands / result.seconds, spreads.setdefault(estimator, result.players[0].sd_mbb)
        seconds = (1.96 * sd / 10) ** 2 / rate
        print(
            f"{estimator:<10}{rate:>11,.0f}{sd:>9,.0f}{spreads['raw'] / sd:>6.1f}{seconds:>12.2g} s"
        )

    print(f"\n{'loop':<40}{'hands/s':>9}")
    for name, loop, hands in (
        ("hulhe, Python bots that always call", ours(Caller), 30_000),
        ("hulhe, Python bots that play at random", ours(Chooser), 30_000),
        ("OpenSpiel, random play from Python", openspiel, 5_000),
        ("OpenSpiel, its C++ loop and random bots", openspiel_compiled, 5_000),
        ("RLCard, random agents", rlcard_loop, 3_000),
    ):
        loop(hands // 10)
        start = time.perf_counter()
        loop(hands)
        print(f"{name:<40}{hands / (time.perf_counter() - start):>9,.0f}")


if __name__ == "__main__":
    main()
