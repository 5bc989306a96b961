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
