import pytest

from hulhe.spots.tuning import TUNING


@pytest.fixture
def tune(monkeypatch):
    """Changes some fields of the tuning, for one test."""

    def change(**fields):
        for name, value in fields.items():
            assert hasattr(TUNING, name)
            monkeypatch.setitem(vars(TUNING), name, value)

    return change


@pytest.fixture
def as_solved(tune):
    """No rare line is solved again, so the answers are exactly the play that was measured."""
    tune(most_solved_gap=-1)
