"""Games, recipes and players that several tests use."""

import json
import os
import subprocess
import sys
import zlib
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from hulhe.game.acpc import format_definition
from hulhe.game.catalog import load_game
from hulhe.game.rules import Game

TESTS = Path(__file__).parent
REFERENCE = json.loads((TESTS / "reference/values.json").read_text())


def data_file(name):
    """A public file that the project does not own. The test is skipped if it is not there."""
    path = Path(os.environ.get("HULHE_TEST_DATA") or TESTS.parents[1] / "shared/data") / name
    if not path.exists():
        pytest.skip(f"{name} is outside data; set HULHE_TEST_DATA to the folder that holds it")
    return path


def reference_game(name):
    return load_game(TESTS / f"reference/games/{name}.game")


def make_game(ranks, suits, hole_cards, board_cards, caps=None, **rules):
    """With blinds and an order of play like hold'em's, unless `rules` say otherwise."""
    rounds = len(board_cards)
    usual = {
        "blinds": (2, 1),
        "raise_sizes": (2, 2, 4, 4)[:rounds],
        "first_seats": (1, 0, 0, 0)[:rounds],
    }
    return Game(
        ranks=ranks,
        suits=suits,
        hole_cards=hole_cards,
        board_cards=board_cards,
        caps=caps or (1,) * rounds,
        **usual | rules,
    )


def write_recipe(folder, game, rounds, solver="", name="recipe"):
    """`rounds` has each round's keys, with semicolons for line ends."""
    lines = [f'game = """\n{format_definition(game)}"""', "[solver]", solver]
    lines += [f"[[round]];{keys}" for keys in rounds]
    path = Path(folder) / f"{name}.toml"
    path.write_text("\n".join(lines).replace(";", "\n"))
    return path


def erratic(game, seed=0):
    """A function of one decision that tells all cards apart, and often never takes an action."""

    @cache
    def play(hand, board, history):
        place = game.betting.locate(history)
        rules = game.betting.rounds[place.round]
        legal = rules.actions(rules.decisions[place.decision])
        deals = np.cumsum([0, *game.board_cards]) * 2
        dealt = [sorted(_pairs(board[a:b])) for a, b in pairwise(deals)]
        code = zlib.crc32(f"{seed}{sorted(_pairs(hand))}{dealt}{history}".encode())
        weights = [(code >> 8 * i) % 4 * (action in legal) for i, action in enumerate("fcr")]
        weights[1] += not any(weights)
        return [weight / sum(weights) for weight in weights]

    return play


def _pairs(cards):
    return [cards[i : i + 2] for i in range(0, len(cards), 2)]


def command(*arguments):
    return [sys.executable, "-m", "hulhe", *map(str, arguments)]


def run_process(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)
