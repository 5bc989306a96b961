"""Both ends of the protocol, against peers that the tests run on loopback."""

import gzip
import random
import socket
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

import hulhe
from hulhe.adapters.acpc_wire import read_state, states_of
from hulhe.game.catalog import GAMES
from hulhe.game.dealing import replay
from tests.helpers import data_file
from tests.sample_bots import Recorder

HAND = "MATCHSTATE:1:0::|AdKc\r\nMATCHSTATE:1:0:r:|AdKc\r\nMATCHSTATE:1:0:rf:|AdKc\r\n"


@contextmanager
def dealer(packets, hangs_up=True):
    """Yields its port, and a future of all that the client sent."""

    def serve():
        with server.accept()[0] as connection, suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            heard = pool.submit(connection.makefile("rb").read)
            for packet in packets:
                connection.sendall(packet)
            if hangs_up:
                connection.shutdown(socket.SHUT_WR)
            return heard.result().decode()

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(2) as pool:
        server.settimeout(30)
        yield server.getsockname()[1], pool.submit(serve)


def traffic(direction, seat):
    with gzip.open(data_file("acpc-logs/holdem.limit.2p.actions.log.gz"), "rt") as file:
        return [line.split()[-1] for line in file if line.startswith(f"{direction} {seat} ")]


@pytest.mark.parametrize(("seat", "chips"), [(1, 455), (2, -455)])
def test_the_client_answers_a_recorded_match_legally_and_only_on_its_turn(seat, chips):
    stream = "".join(f"{line}\r\n; a comment\n" for line in traffic("TO", seat)).encode()
    cuts = sorted(random.Random(seat).sample(range(len(stream)), 5000))
    packets = [stream[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    with dealer(packets) as (port, heard):
        won = hulhe.join_acpc("uniform", "127.0.0.1", port)
    version, *replies = heard.result().removesuffix("\r\n").split("\r\n")
    assert version == "VERSION:2.0.0" and (won["hands"], won["chips"]) == (1000, chips)
    assert [line[:-2] for line in replies] == [line[:-2] for line in traffic("FROM", seat)]
    for line in replies:
        legal = replay(GAMES["holdem"], line.split(":")[3])[-1].legal
        assert line[-1] in [name[0] for name in legal]


def test_our_dealer_sends_the_states_that_acpcs_sent():
    lines, written = traffic("TO", 1), []
    for view, _ in (read_state(GAMES["holdem"], line) for line in lines):
        written += states_of(view) if view.winnings else []

    def sorted_hands(line):
        betting, cards = line.rsplit(":", 1)
        holes, *board = cards.split("/")
        return betting, [{hand[:2], hand[2:]} for hand in holes.split("|")], board

    assert [*map(sorted_hands, written)] == [*map(sorted_hands, lines)]


@pytest.mark.parametrize(
    ("sent", "hangs_up", "status", "told"),
    [
        (HAND + "MATCHSTATE:0:1::AdKc|\r\n", True, 1, "hung up before the hand was over"),
        ("", True, 1, "hung up"),
        (HAND, False, 1, "within 0.3 s. Until then: 1 hands, +10 chips"),
        ("x" * 5000, True, 1, "over 4,096 bytes"),
        ("MATCHSTATE:0:0::As|\r\n", True, 2, "cannot be dealt in holdem"),
        ("MATCHSTATE:0:0:r300:AsKs|\r\n", True, 2, "not legal in holdem"),
        ("MATCHSTATE:5:0::AsKs|\r\n", True, 2, "position 5"),
        ("hello\r\n", True, 2, "not MATCHSTATE"),
    ],
    ids=range(8),
)
def test_the_client_explains_a_dealer_that_fails(cli, sent, hangs_up, status, told):
    with dealer([sent.encode()], hangs_up) as (port, _):
        done = cli("acpc", "always-raise", "127.0.0.1", port, "--timeout", 0.3, status=status)
    assert told in done.err


def test_the_client_explains_a_port_where_nobody_listens(cli):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        assert "Cannot reach" in cli("acpc", "uniform", "127.0.0.1", port, status=1).err


@pytest.mark.parametrize("others", [1, 2])
def test_a_program_that_joins_plays_as_it_would_inside(others):
    game, inside, outside = GAMES["holdem"].for_seats(others + 1), Recorder(), Recorder()
    expected = hulhe.match(inside, *["uniform"] * others, hands=300, estimator="raw")
    with ThreadPoolExecutor(1) as pool, hulhe.AcpcSeat(timeout=30) as seat:
        joined = pool.submit(hulhe.join_acpc, outside, "127.0.0.1", seat.port, game=game)
        joining = hulhe.match(seat, *["uniform"] * others, hands=300)
    assert outside.views == inside.views and joining.players[1] == expected.players[1]
    assert joined.result()["chips"] == pytest.approx(expected.players[0].chips)


@pytest.mark.parametrize(
    ("ending", "told"),
    [("close", "dropped the connection"), ("wait", "did not answer within")],
)
def test_a_program_that_fails_is_named_and_the_hands_so_far_are_kept(ending, told):
    def program(port):
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(b"# hello\nVERSION:2.0.0\r\n")
            for line in map(str.strip, connection.makefile()):
                view, our_turn = read_state(GAMES["holdem"], line)
                if our_turn and view.number == 7 and ending == "close":
                    return
                if our_turn and view.number < 7:
                    connection.sendall(f"{line}:c\r\n".encode())

    with ThreadPoolExecutor(1) as pool, hulhe.AcpcSeat(timeout=2) as seat:
        pool.submit(program, seat.port)
        with pytest.raises(hulhe.MatchStopped, match=f"acpc:{seat.port} {told}.* hand 7") as stop:
            hulhe.match(seat, "always-call")
    assert stop.value.result.hands == 7


def test_a_seat_that_nobody_takes_ends_the_match(cli):
    done = cli("match", "uniform", "acpc:0", "--timeout", 0.1, status=1)
    assert "Waiting for a program" in done.err and "not joined within 0.1 s" in done.err


@pytest.mark.parametrize(
    ("reply", "plays_as", "warning"),
    [
        *((f"{{}}:{action}", "always-call", None) for action in ("k", "K", "c0", "c # why: no")),
        ("# thinking\r\n; more\n{}:C", "always-call", None),
        ("MATCHSTATE:0:99::|:r\r\nhello\r\n{}:c", "always-call", "passed over"),
        *((f"{{}}:{action}", "always-raise", "as a call") for action in ("b", "R", "r20")),
        ("{}:f", "always-fold", "as a call"),
        *((reply, "always-call", "as a call") for reply in ("{}:x", "{}:", "{}", "{}: r")),
    ],
)
def test_the_seat_reads_replies_as_acpcs_dealer_does(reply, plays_as, warning):
    """A raise at the cap, and a fold with nothing owed, are illegal."""

    def program(port):
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(b"VERSION:1.0.0\r\n")
            for line in map(str.strip, connection.makefile()):
                if read_state(GAMES["holdem"], line)[1]:
                    connection.sendall(f"{reply.format(line)}\r\n".encode())

    with (
        ThreadPoolExecutor(1) as pool,
        hulhe.AcpcSeat(timeout=30) as seat,
        warnings.catch_warnings(record=True, action="always") as warned,
    ):
        pool.submit(program, seat.port)
        outside = hulhe.match(seat, "call-or-raise", hands=40)
    inside = hulhe.match(plays_as, "call-or-raise", hands=40, estimator="raw")
    assert outside.players[1] == inside.players[1]
    assert 0 < len(warned) <= 5 and warning in str(warned[0].message) if warning else not warned
