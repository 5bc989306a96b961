import contextlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hulhe import HulheError
from hulhe.game.acpc import format_definition, parse_definition
from hulhe.game.catalog import GAMES, load_game
from tests.helpers import data_file

HOLDEM = format_definition(GAMES["holdem"])


def test_every_public_two_player_limit_game_loads():
    games = {path.stem: load_game(path) for path in data_file("games/limit-2p").glob("*.game")}
    assert len(games) == 14
    assert games["holdem.limit.2p.reverse_blinds"] == GAMES["holdem"]
    assert games["royal.limit.2p.reverse_blinds"] == GAMES["royal-holdem"]
    assert games["leduc.limit.2p"] == GAMES["leduc"]
    assert games["kuhn.limit.2p"] == GAMES["kuhn"]
    assert games["rhode"] != GAMES["rhode-island"]
    assert format_definition(games["rhode"]) == format_definition(GAMES["rhode-island"])


def test_every_unsupported_game_is_refused_with_its_reason():
    paths = list(data_file("games/unsupported").glob("*.game"))
    assert len(paths) == 13
    for path in paths:
        no_limit = "nolimit" in path.read_text().lower()
        with pytest.raises(HulheError, match="is no-limit" if no_limit else "3 players|numRounds"):
            load_game(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("maxRaises", "maxRaisse", "Did you mean 'maxRaises'"),
        ("maxRaises = 3 4 4 4", "maxRaises = 3 9 4 4", "from 0 to 8"),
        ("maxRaises = 3 4 4 4", "maxRaises = 3 4", "does not cover"),
        ("numHoleCards = 2", "numHoleCards = 3", "from 1 to 2"),
        ("0 3 1 1", "0 3 2 1", "8 cards"),
        ("numRanks = 13", "numRanks = 2", "deck has only 8"),
        ("limit\n", "limit\nstack = 239 1000\n", "could run out"),
        ("blind = 10 5", "blind = 10 five", "whole numbers"),
        ("numSuits = 4", "", "is missing"),
    ],
)
def test_a_game_past_the_bounds_is_refused(old, new, message):
    with pytest.raises(HulheError, match=message):
        parse_definition(HOLDEM.replace(old, new))


@pytest.mark.parametrize(
    "data",
    [
        HOLDEM.encode("utf-8-sig"),
        HOLDEM.encode("utf-16"),
        HOLDEM.replace("\n", "  \r\n").encode(),
        HOLDEM.upper().replace(" = ", "\t").encode(),
        f"# Caf\xe9\n\n{HOLDEM}".encode("cp1252"),
        HOLDEM.replace("limit\n", "limit\nstack = 240 240\n").encode(),
    ],
)
def test_ordinary_variations_read_alike(data, tmp_path):
    (tmp_path / "a.game").write_bytes(data)
    assert load_game(tmp_path / "a.game") == GAMES["holdem"]


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("firstPlayer = 2 2\n" + HOLDEM.replace("firstPlayer", "#"), {"first_seats": (1, 1, 0, 0)}),
        (f"Blind defence, version 2\nSEATS = 7\n{HOLDEM}notes", {}),
        (HOLDEM.replace("10 5", "10 5 0").replace("Ranks = 13", "Ranks = 13 13"), {}),
        (HOLDEM.replace("END", "maxRaises = 1 2\nEND"), {"caps": (1, 2, 4, 4)}),
        (
            HOLDEM.replace("numRounds = 4", "numRounds = 1"),
            {"caps": (3,), "raise_sizes": (10,), "first_seats": (1,), "board_cards": (0,)},
        ),
    ],
    ids=["above GAMEDEF", "title", "surplus", "repeated", "fewer rounds"],
)
@pytest.mark.filterwarnings("error")
def test_a_definition_means_what_it_means_to_acpc(text, changes):
    assert parse_definition(text) == replace(GAMES["holdem"], **changes)


@pytest.mark.parametrize(("line", "message"), [("nolimit", "no-limit"), ("stack 9 9", "run out")])
def test_a_line_above_gamedef_counts(line, message):
    with pytest.raises(HulheError, match=message):
        parse_definition(line + "\n" + HOLDEM.replace("limit\n", ""))


def test_an_indented_key_is_read_with_a_warning():
    with pytest.warns(UserWarning, match="firstPlayer on line 7.*dealer skips it"):
        assert parse_definition(HOLDEM.replace("first", "\tfirst")) == GAMES["holdem"]


@pytest.mark.filterwarnings("ignore:The game")
@given(st.integers(0, len(HOLDEM)), st.integers(0, 20), st.text(max_size=8))
def test_an_edited_definition_loads_or_is_refused(start, length, text):
    with contextlib.suppress(HulheError):
        game = parse_definition(HOLDEM[:start] + text + HOLDEM[start + length :])
        assert parse_definition(format_definition(game)) == game
