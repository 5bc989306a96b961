"""A program that was written for a release must keep working. Additions are allowed."""

import inspect
import json
from functools import reduce

import pytest

import hulhe
from tests import interface
from tests.helpers import TESTS

RELEASED = json.loads((TESTS / "stored/interface-0.1.0.json").read_text())
#: `play` still meets the blueprint in hold'em, but now finds an opponent in other games too.
CHOSEN_BY_GAME = ("play", "'blueprint'", "None")
#: Histories are still read as hold'em, but for logs that all state another game.
STATED_BY_LOGS = {"read_hands": "game", "summarise_hands": "game", "histories": "--game"}
POSITIONAL = ("positional_only", "positional_or_keyword", "var_positional")


def test_every_released_name_is_still_public():
    names = {name.partition(".")[0] for part in ("calls", "fields") for name in RELEASED[part]}
    assert len(names) == 42
    assert names <= set(hulhe.__all__)


@pytest.mark.parametrize("name", RELEASED["calls"])
def test_a_released_call_takes_what_it_took(name):
    released = RELEASED["calls"][name]
    today = interface.parameters(reduce(getattr, name.split("."), hulhe))
    by_name = {key: (kind, default) for key, kind, default in today}
    positions = [key for key, kind, _ in released if kind in POSITIONAL]
    assert [key for key, kind, _ in today if kind in POSITIONAL][: len(positions)] == positions
    for key, kind, default in released:
        assert by_name[key][0] in (kind, "positional_or_keyword"), key
        default = "None" if STATED_BY_LOGS.get(name) == key else default
        assert default in ("required", by_name.pop(key)[1]), key
    assert all(default != "required" or "var" in kind for kind, default in by_name.values())


@pytest.mark.parametrize("name", RELEASED["fields"])
def test_a_released_class_keeps_its_members(name):
    kind = getattr(hulhe, name)
    assert set(RELEASED["fields"][name]) <= {*dir(kind), *inspect.get_annotations(kind)}


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_a_released_command_takes_what_it_took(name):
    released, today = RELEASED["commands"][name], interface.commands()[name]
    old, new = ([row for row in rows if row[1] == "argument"] for rows in (released, today))
    assert len(old) <= len(new)
    for (_, _, default), (_, _, now) in zip(old, new, strict=False):
        assert default in ("required", now) or (name, default, now) == CHOSEN_BY_GAME
    assert all(default != "required" for _, _, default in new[len(old) :])
    defaults = {flag: row[2] for row in today if row[1] == "option" for flag in row[0].split()}
    for spellings, kind, default in released:
        for flag in spellings.split() if kind == "option" else ():
            expected = "None" if STATED_BY_LOGS.get(name) == flag else default
            assert expected in ("required", defaults.pop(flag)), flag
    assert "required" not in defaults.values()
