import pytest

import hulhe
from tests.helpers import make_game


@pytest.fixture(scope="session")
def royal_game():
    """Hold'em's stakes on ten cards, which is enough for a royal flush."""
    return make_game(
        5, 2, 2, (0, 3, 1, 1), caps=(3, 2, 1, 1), blinds=(10, 5), raise_sizes=(10, 10, 20, 20)
    )


@pytest.fixture(scope="session")
def caller(royal_game):
    return hulhe.load("always-call", royal_game)
