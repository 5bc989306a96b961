import bz2
import gzip
import lzma
from dataclasses import replace

import pytest

import hulhe
from hulhe.game.catalog import GAMES
from hulhe.histories.acpc import game_of_log
from tests.helpers import TESTS, data_file, make_game

LOG = """# a comment
STATE:0:rf:Kh|As:1|-1:ann|bob
STATE:1:rrc/rrc:Ah|Kh/Qs:13|-13:bob|ann
STATE:2:cc/cc:Qs|Qh/Ks:0|0:ann|bob
SCORE:-12|12:ann|bob
"""


def totals(result):
    return result.hands, {one.name: round(one.chips) for one in result.players}


@pytest.mark.parametrize(
    ("name", "game", "expected"),
    [
        ("holdem.limit.2p.log", None, (1000, {"p1": 455, "p2": -455})),
        pytest.param(
            "leduc.limit.2p.log.gz",
            "leduc",
            (50_000, {"Random_1": 48745, "CFR_trained": -48745}),
            marks=pytest.mark.slow,
        ),
        ("unsupported/holdem.limit.3p.log", None, (1000, {"p1": -4330, "p2": 625, "p3": 3705})),
    ],
)
def test_our_dealer_replays_public_logs_to_the_same_payoffs(name, game, expected):
    assert totals(hulhe.score(data_file(f"acpc-logs/{name}"), game=game)) == expected


@pytest.mark.parametrize("estimator", ["duplicate", "aivat"])
def test_a_match_and_its_log_score_alike(leduc, cli, estimator):
    leduc.save("mine.h5")
    options = ["--game", "leduc", "--estimator", estimator, "--json"]
    played = cli(
        "match", "mine.h5", "tests.sample_bots:Dice", "--hands", 600, "--log", "a.log", *options
    )
    scored = cli("score", "a.log", *options, *["--known", "mine=mine.h5"] * (estimator == "aivat"))
    for key in ("mbb", "sd_mbb", "chips"):
        assert scored["players"][0][key] == pytest.approx(played["players"][0][key])


def test_two_logs_are_the_sides_of_a_duplicate_match(tmp_path):
    hulhe.match("uniform", "always-call", hands=400, log=tmp_path / "all.log")
    lines = (tmp_path / "all.log").read_text().splitlines()[1:-1]
    sides = [tmp_path / "a.log", tmp_path / "b.log"]
    for side, path in enumerate(sides):
        path.write_text("\n".join(lines[side::2]))
    both, whole = hulhe.score(*sides), hulhe.score(tmp_path / "all.log")
    assert both.estimator == "duplicate" and both.players[0].mbb == whole.players[0].mbb
    for logs, estimator in (([sides[0]], "duplicate"), ([sides[0], sides[0]], None)):
        with pytest.raises(hulhe.HulheError, match="is not the deal of"):
            hulhe.score(*logs, estimator=estimator)


@pytest.mark.parametrize(
    "saved",
    [
        LOG.encode("utf-8-sig"),
        LOG.encode("utf-16"),
        LOG.replace("\n", " \r\n\r\n").encode(),
        LOG.replace("\n", "\r").encode(),
        LOG.lower().replace(":", " : ").encode(),
        gzip.compress(LOG.encode()),
    ],
    ids=["bom", "utf-16", "crlf", "cr", "lower case and spaces", "gzip"],
)
def test_ordinary_variations_read_the_same(tmp_path, saved):
    (tmp_path / "a.log").write_bytes(saved)
    assert totals(hulhe.score(tmp_path / "a.log", game="leduc")) == (3, {"ann": -12, "bob": 12})


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("13|-13", "12|-12", "line 3: the hand pays"),
        ("13|-13", "nan|nan", "line 3: each seat needs"),
        ("rrc/rrc", "rrc/rr", "line 3: the betting"),
        ("rrc/rrc", "rrrc/c", "line 3: the betting"),
        ("Kh/Qs", "Kh/Kh", "line 3: the cards"),
        ("Kh/Qs", "2h/Qs", "line 3: the cards"),
        ("Ah|Kh", "|Kh", "line 3: a player's cards are missing"),
        ("bob|ann", "bob|cat", "line 3: the players are not"),
        ("STATE:1", "STAT", "line 3: 'STAT"),
        ("# a", "#" * 5000, "over 4,096"),
        (LOG, "", "no hands"),
    ],
    ids=lambda text: text[:12],
)
def test_a_bad_log_is_refused_by_line(cli, tmp_path, old, new, told):
    (tmp_path / "a.log").write_text(LOG.replace(old, new))
    assert told in cli("score", "a.log", "--game", "leduc", status=2).err


def test_a_cut_archive_is_refused(cli, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(LOG.encode())[:-12])
    assert "damaged" in cli("score", "a.gz", "--game", "leduc", status=2).err


@pytest.mark.parametrize(
    ("game", "seats"),
    [
        (GAMES["leduc"], 2),
        (GAMES["leduc"], 3),
        (replace(GAMES["rhode-island"], name="my island"), 2),
        (make_game(5, 2, 1, (0, 1), name="leduc"), 2),
    ],
    ids=["built-in", "three seats", "three-card ranking", "a built-in's name"],
)
def test_a_log_states_its_game(game, seats, tmp_path):
    played = hulhe.match(*["uniform"] * seats, game=game, hands=300, log=tmp_path / "a b.log")
    assert game_of_log(tmp_path / "a b.log") == game.for_seats(seats)
    assert totals(hulhe.score([tmp_path / "a b.log"])) == totals(played)


def test_a_stored_log_and_a_released_one_state_their_games(tmp_path):
    assert game_of_log(TESTS / "stored/v1.log") == make_game(5, 2, 1, (0, 1))
    (tmp_path / "a.log").write_text("# name/game/hands/seed a leduc 3 0\n" + LOG)
    assert hulhe.score(tmp_path / "a.log").game == "leduc"


def test_other_files_state_no_game_and_a_damaged_statement_is_refused(tmp_path):
    path = tmp_path / "a.log"
    for data in (LOG.encode(), b"# name/game/hands/seed a leduc.game 3 0", b"ab\0\0", b""):
        path.write_bytes(data)
        assert game_of_log(path) is None
    for line, told in (("1 {", "damaged"), ("1 [3]", "damaged"), ("2 {}", "newer format")):
        path.write_text(f"# hulhe-game {line}\n{LOG}")
        with pytest.raises(hulhe.HulheError, match=told):
            hulhe.score(path)
        assert hulhe.score(path, game="leduc").hands == 3


def test_a_log_is_not_scored_as_another_game_than_it_states(tmp_path):
    hulhe.match("uniform", "always-call", game="royal-holdem", hands=4, log=tmp_path / "a.log")
    with pytest.raises(hulhe.HulheError, match="game is royal-holdem"):
        hulhe.score(tmp_path / "a.log", game="holdem")


def test_a_known_players_name_matches_in_either_unicode_form(tmp_path):
    path, forms = tmp_path / "a.log", ("Jos\xe9", "Jose\u0301")
    hulhe.match("uniform", "always-call", game="kuhn", hands=20, log=path)
    text, expected = path.read_text(), hulhe.score(path, known={"uniform": "uniform"})
    for written, typed in (forms, forms[::-1]):
        path.write_text(text.replace("uniform", written), "utf-8")
        assert hulhe.score(path, known={typed: "uniform"}).players[0].mbb == expected.players[0].mbb


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_logs_and_converted_hands_are_compressed_as_their_names_say(module, tmp_path):
    suffix = {gzip: "gz", bz2: "bz2", lzma: "xz"}[module]
    log, converted = tmp_path / f"a.log.{suffix}", tmp_path / f"b.log.{suffix}"
    played = hulhe.match("uniform", "always-call", hands=20, log=log)
    hulhe.summarise_hands(log, to="acpc", output=converted)
    for path in (log, converted):
        assert module.decompress(path.read_bytes()).count(b"STATE:") == 20
        assert totals(hulhe.score([path])) == totals(played)
