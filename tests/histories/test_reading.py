import gzip
import os
import zipfile
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hulhe
from hulhe.game.acpc import format_definition
from hulhe.game.catalog import GAMES
from hulhe.histories.record import Hand, Skipped
from hulhe.histories.sites import read_sites
from hulhe.opponents.observed_hands import read_observed_hands
from tests.helpers import data_file
from tests.histories.samples import FILES, HDB, PDB, STARS, archive, month, story


@pytest.mark.parametrize(
    ("name", "game", "hands", "heads_up", "skipped", "actions"),
    [
        ("irc", "holdem", 27_541, 6270, 0, [96_403, 73_463, 100_779, 41_602, 31_300]),
        ("sites", "holdem", 129, 49, 113, [439, 305, 425, 207, 135]),
        ("phh", "holdem", 7, 0, 0, [26, 4, 11, 9, 9]),
        ("acpc-logs/holdem.limit.2p.log", "holdem", 1000, 1000, 0, [373, 1890, 2580, 1721, 2454]),
        ("acpc-logs/unsupported", "holdem", 1000, 0, 4000, [840, 8810, 7165]),
        pytest.param(
            *("acpc-logs/leduc.limit.2p.log.gz", "leduc", 50_000, 50_000, 0),
            [20_143, 89_656, 152_705],
            marks=pytest.mark.slow,
        ),
    ],
)
def test_public_files_give_their_known_counts(cli, name, game, hands, heads_up, skipped, actions):
    result = cli("histories", data_file(name), "--game", game, "--json")
    assert [result[key] for key in ("hands", "heads_up", "skipped")] == [hands, heads_up, skipped]
    fold, check, call, bet, raises = counts = list(result["actions"].values())
    assert actions in (counts, [fold, check + call, bet + raises]) and not result["broken"]


def test_public_hands_keep_their_money():
    for hand in hulhe.read_hands(data_file("sites"), data_file("phh")):
        assert 0 <= -sum(hand.winnings) <= hand.big_blind and hand.time, hand.source


@pytest.mark.parametrize(
    "saved",
    [
        STARS.encode(),
        STARS.encode("cp1252"),
        STARS.encode("utf-16"),
        STARS.replace("\n", " \r\n").encode("utf-8-sig"),
        STARS.replace("€1,000.10", "€1.000,10").replace("€0.", "€0,").encode(),
    ],
    ids=["plain", "windows", "utf-16", "crlf", "decimal commas"],
)
def test_a_sites_hand_is_read_exactly(tmp_path, saved):
    (tmp_path / "a").write_bytes(saved)
    (hand,) = hulhe.read_hands(tmp_path / "a")
    assert hand.players == ("Zoé", "Zoé: folds", "a (b)") and hand.stacks[0] == Decimal("1000.10")
    assert (hand.hands, hand.board) == (("AhKd", "", "2d2h"), "2c7dJs3c9h")
    assert story(hand) == "0:0:blind:0.25 0:1:blind:0.50 0:2:raise:0.80 0:0:raise:1.05 0:1:fold:0"
    assert hand.winnings == tuple(map(Decimal, ["-0.80", "-0.50", "1.23"]))
    assert str(hand.time) == "2020-02-03 04:05:06"


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("[2d 2h]", "[2c 2h]", "repeat"),
        ("to €1.30", "to €9", "limits do not allow"),
        ("Total pot €2.10", "Total pot €3", "its pot is 3"),
        (STARS[STARS.index("*** SHOW") :], "", "cut off"),
        ("*** TURN", "turn", "out of turn"),
    ],
    ids=range(5),
)
def test_a_broken_hand_is_reported_by_line_and_the_rest_are_read(cli, tmp_path, old, new, told):
    other = STARS.replace("Hold'em Limit", "Hold'em No Limit")
    (tmp_path / "a.txt").write_text(STARS + STARS.replace(old, new) + other + STARS, "utf-8")
    result = cli("histories", "a.txt", "--json")
    assert (result["hands"], result["broken"], result["other_games"]) == (2, 1, 1)
    assert result["faults"][0].startswith("a.txt, line 25: ") and told in result["faults"][0]
    with pytest.raises(hulhe.HulheError, match="line 25"):
        list(hulhe.read_hands("a.txt"))


@given(st.integers(0, len(STARS)), st.integers(0, 30), st.text("0123456789.,[]:€ \nAs", max_size=6))
def test_any_damage_to_a_hand_gives_a_hand_or_a_reason(start, length, inserted):
    text = STARS[:start] + inserted + STARS[start + length :]
    for result in read_sites("a", text.splitlines()):
        assert isinstance(result, Skipped) or (
            isinstance(result, Hand) and sum(result.winnings) <= 0
        )


def test_irc_actions_are_put_back_in_order(tmp_path):
    inner = archive(tmp_path / "inner", month()).read_bytes()
    outer = archive(tmp_path / "all.tgz", {"x/holdem.199504.tgz": inner, **month("nolimit")})
    skipped = []
    first, second = hulhe.read_hands(outer, on_skip=skipped.append)
    assert [hand.broken for hand in skipped] == [False, False]
    assert (first.players, first.winnings) == (("a|b", "c", "d"), (-5, -20, 25))
    assert story(first) == (
        "0:0:blind:5 0:1:blind:10 0:2:raise:20 0:0:fold:0 0:1:call:10 "
        "1:1:check:0 1:2:bet:10 1:1:leave:0"
    )
    assert story(second).endswith("3:0:bet:7 3:1:call:7") and second.hands == ("KsKd", "AsAd")


@pytest.mark.parametrize(
    ("old", "new"), [("900 30", "900 x"), ("r b", "r z"), ("100 3 3", "100 3 5"), ("d 100", "d 99")]
)
def test_a_broken_irc_row_costs_only_its_hand(tmp_path, old, new):
    path = archive(tmp_path / "a.tgz", month(pdb=PDB | {"d": PDB["d"].replace(old, new)}))
    result = hulhe.summarise_hands(path)
    assert result["hands"] == 1 and "holdem/199504/hdb, line 1: " in result["faults"][0]


@pytest.mark.parametrize(
    ("old", "new"),
    [("Ks Kd", "Ks Ad"), ("Ks Kd", "Ks 2c"), ("Ks Kd", "Ks KdQd"), (" 9h", " 9h 9d"), ("9h", "3c")],
)
def test_an_irc_hand_whose_cards_cannot_have_been_dealt_is_broken(old, new, tmp_path):
    tables = month(hdb=HDB.replace(old, new), pdb=PDB | {"c": PDB["c"].replace(old, new)})
    skipped = []
    hands = list(hulhe.read_hands(archive(tmp_path / "a.tgz", tables), on_skip=skipped.append))
    assert [hand.board for hand in hands] == ["2c7dJs"] and [one.broken for one in skipped] == [
        True
    ]


def test_statistics_by_player(cli, tmp_path):
    hulhe.match("always-raise", "always-fold", hands=10, log="a.log")
    folder, raiser = cli("histories", "a.log", "--json")["players"]
    assert raiser == {
        "name": "always-raise",
        "hands": 10,
        "mbb": 750,
        "chips": 75,
        "vpip": 0.5,
        "raise_rate": 0.5,
        "aggression": None,
        "style": "loose-aggressive",
    }
    assert (folder["mbb"], folder["vpip"], folder["style"]) == (-750, 0, "tight-passive")
    assert "tight-aggressive" in cli("histories", "a.log", "--loose", 0.6).out


@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize("to", ["phh", "acpc"])
def test_written_hands_read_back_the_same(cli, to, seats):
    hulhe.match(*["uniform"] * seats, hands=12, estimator="raw", log="a.log")
    result = cli("histories", "a.log", "--to", to, "--json")
    for before, after in zip(
        hulhe.read_hands("a.log"), hulhe.read_hands(result["file"]), strict=True
    ):
        assert sorted(before.actions[:2]) == sorted(after.actions[:2])
        assert before[1:-2] == after[1:-2] and before.winnings == after.winnings
        assert before.actions[2:] == after.actions[2:]


def test_sites_hands_keep_their_money_in_phh_and_misfits_are_counted(cli):
    source = data_file("sites/partypoker")
    assert cli("histories", source, "--to", "phh", "-o", "a.phhs", "--json")["written"] == 5
    for before, after in zip(hulhe.read_hands(source), hulhe.read_hands("a.phhs"), strict=True):
        assert before[1:8] == after[1:8] and before.winnings == after.winnings
    assert "1 to hands.log; 4 broke" in cli("histories", source, "--to", "acpc").out


@pytest.mark.parametrize(
    ("content", "options", "told"),
    [
        (b"\n", "", "it is empty"),
        (b"words", "", "PokerStars, Full Tilt, PartyPoker, 888, Bovada"),
        (b"\x89PNG\0\0", "", "not a text file"),
        (b"variant = 'FT'\n", "", "no antes"),
        (b"variant = 'FT.'\n", "", "not a code"),
        (b"variant = 'FT\n", "", "a, line 1"),
        (b"STATE:0:f:AsKs|2c2d:50|-50:a|b", "", "Give the log's own game"),
        (b"STATE:0:rc/crf:AsKs|2c2d/7h8h9d:-20|29:a|b", "", "cannot happen"),
        (b"STATE:0:rc/cc/cc/cc:AsKs|2c2d/7h8h9d/Tc/3s:20|20:a|b", "", "does not balance"),
        (b"STATE:0:rc/cc/cc/cc:AsKs|2c2d/7h8h9d/Tc/3s:-20|-20:a|b", "", "does not balance"),
        (b"PK\3\4 cut off", "", "the archive cannot be read"),
        (STARS.encode(), "--to acpc", "None of the 1 hands"),
        (STARS.encode(), "--to phh -o a", "the file being read"),
        (STARS.encode(), "--to csv", "Unknown format"),
        (STARS.encode(), "nothing", "no file or folder"),
    ],
    ids=range(15),
)
def test_bad_input_is_explained_and_writes_nothing(cli, tmp_path, content, options, told):
    (tmp_path / "a").write_bytes(content)
    assert told in cli("histories", "a", *options.split(), status=2).err
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, data in members.items():
            file.writestr(name, data)
    return path


@pytest.mark.parametrize("pack", [archive, zipped])
def test_an_archive_is_read_as_its_folder_would_be(pack, tmp_path):
    members = {
        "./hands/a.txt": STARS.encode("utf-16"),
        "hands/b.txt.gz": gzip.compress(STARS.encode()),
        "hands/c.tgz": archive(tmp_path / "inner", {"c.txt": STARS}).read_bytes(),
        "hands/.git/a.txt": STARS,
        "__MACOSX/hands/._a.txt": b"\0\5\26\7",
        "hands/notes": "no hands here",
    }
    summary = hulhe.summarise_hands(pack(tmp_path / "all", members))
    assert (summary["hands"], summary["broken"]) == (3, 1)
    assert "all, hands/notes: it is not" in summary["faults"][0]
    irc = pack(tmp_path / "irc", {"README": "about this database", **month()})
    assert len(list(hulhe.read_hands(irc))) == 2


def test_no_file_is_read_twice(tmp_path):
    folder = tmp_path / ".hidden above" / "hands"
    (folder / ".git").mkdir(parents=True)
    for name in ("a.txt", ".a.txt", ".git/a.txt"):
        (folder / name).write_text(STARS, "utf-8")
    os.link(folder / "a.txt", folder / "b.txt")
    assert hulhe.summarise_hands([folder, folder / "a.txt"], str(folder))["hands"] == 1


def test_a_title_above_a_log_is_passed_over_but_a_damaged_hand_is_not(tmp_path):
    hand = "STATE:0:f:AsKs|2c2d:5|-5:a|b\n"
    (tmp_path / "a").write_text(f"Final: a | b, 12:30\n\n{hand}")
    assert hulhe.score(tmp_path / "a").hands == len(list(hulhe.read_hands(tmp_path / "a"))) == 1
    (tmp_path / "a").write_text(f"{hand[1:]}{hand}words\n")
    assert hulhe.summarise_hands(tmp_path / "a")["broken"] == 2


@pytest.mark.parametrize("command", ["histories --to phh", "model"])
@pytest.mark.parametrize("output", ["hands/deep/a.txt", "./hands/../a.game"])
def test_no_output_replaces_an_input(cli, tmp_path, command, output):
    (tmp_path / "hands/deep").mkdir(parents=True)
    (tmp_path / "hands/deep/a.txt").write_text(STARS, "utf-8")
    (tmp_path / "a.game").write_text(format_definition(GAMES["holdem"]))
    said = cli(*command.split(), "hands", "--game", "a.game", "-o", output, status=2).err
    assert "file being read" in said


@pytest.mark.parametrize(
    "call",
    [
        lambda path: hulhe.read_hands(3),
        lambda path: hulhe.read_hands([path, None]),
        lambda path: hulhe.read_hands(path, game=3),
        lambda path: hulhe.read_hands(path, on_skip=True),
        lambda path: hulhe.summarise_hands(path, loose="a"),
        lambda path: hulhe.summarise_hands(path, to=3),
        lambda path: hulhe.summarise_hands(path, to="phh", output=3),
        lambda path: hulhe.summarise_hands(path, progress="yes"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_refused_at_the_call(call, tmp_path):
    (tmp_path / "a").write_text(STARS, "utf-8")
    with pytest.raises(hulhe.HulheError):
        call(tmp_path / "a")


@pytest.mark.parametrize("comment", [" # checked: later|or not", "\t; 3", " // x", "# so"])
def test_a_comment_after_a_hand_is_no_part_of_a_name(tmp_path, comment):
    lines = f"STATE:0:f:9d9c|7c2d:5|-5:ann|bob#2{comment}\nSTATE:1:f:8d8c|7h2s:5|-5:bob#2|ann\n"
    (tmp_path / "a").write_text(lines)
    players = hulhe.summarise_hands(tmp_path / "a")["players"]
    assert [(player["name"], player["chips"]) for player in players] == [("ann", 0), ("bob#2", 0)]
    assert hulhe.score(tmp_path / "a").hands == 2


def test_logs_are_read_in_the_game_that_they_all_state(cli):
    for game in ("leduc", "royal-holdem", "holdem"):
        cli("match", "uniform", "always-call", "--game", game, "--hands", 6, "--log", f"{game}.log")
    for asked, counts in {
        "leduc.log": (6, 0),
        "leduc.log royal-holdem.log holdem.log": (6, 12),
        "royal-holdem.log --game holdem": (0, 6),
    }.items():
        result = cli("histories", *asked.split(), "--json")
        assert (result["hands"], result["other_games"]) == counts


def test_a_name_is_one_player_in_either_unicode_form(tmp_path):
    (tmp_path / "a").write_text(STARS + STARS.replace("é", "e\u0301"), "utf-8")
    assert [player["hands"] for player in hulhe.summarise_hands(tmp_path / "a")["players"]] == [
        2
    ] * 3


@pytest.mark.parametrize("inner", [archive, zipped])
@pytest.mark.parametrize("outer", [archive, zipped])
def test_archives_are_read_inside_archives_to_a_depth(inner, outer, tmp_path):
    data = STARS.encode()
    for depth, pack in enumerate([inner, outer] * 3, 1):
        data = pack(tmp_path / "a", {"first": STARS, "next": data}).read_bytes()
        summary = hulhe.summarise_hands(tmp_path / "a")
        if depth <= 4:
            assert (summary["hands"], summary["broken"]) == (depth + 1, 0)
        else:
            assert summary["hands"] == 4 and "more than 4 archives deep" in summary["faults"][0]


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize("damage", ["cut before", "cut inside", "changed", "zeroed"])
def test_a_tar_that_is_damaged_in_a_later_header_says_so(compress, damage, tmp_path):
    data = gzip.decompress(archive(tmp_path / "a", {"one": STARS, "two": STARS}).read_bytes())
    at = data.index(b"two\0")
    data = (
        data[:at]
        + {
            "cut before": b"",
            "cut inside": data[at : at + 200],
            "changed": b"x" + data[at + 1 :],
            "zeroed": bytes(512) + data[at + 512 :],
        }[damage]
    )
    (tmp_path / "a").write_bytes(compress(data))
    summary = hulhe.summarise_hands(tmp_path / "a")
    assert (summary["hands"], summary["broken"]) == (1, 1)
    assert f"cut off or damaged at byte {at:,}" in summary["faults"][0]


def test_a_compressed_tar_is_checked_against_its_sum(tmp_path):
    data = gzip.decompress(archive(tmp_path / "a", {"one": STARS}).read_bytes())
    stored = gzip.compress(data, compresslevel=0)
    (tmp_path / "a").write_bytes(stored.replace(b"[Ah Kd]", b"[Ah Qd]"))
    with pytest.raises(hulhe.HulheError, match="cannot be read"):
        list(hulhe.read_hands(tmp_path / "a"))


@pytest.mark.parametrize("written", ["Jos\xe9", "Jose\u0301"])
@pytest.mark.parametrize("typed", ["Jos\xe9", "Jose\u0301"])
def test_a_players_hands_are_found_under_either_form_of_the_name(tmp_path, written, typed):
    text = (FILES / "stars-fixed-limit.txt").read_text("utf-8")
    (tmp_path / "a").write_text(text.replace("ann", written), "utf-8")
    (used,) = read_observed_hands((tmp_path / "a",), typed, GAMES["holdem"]).used
    assert (used.seat, used.history) == (1, "rc/rrc/crc/cc")
