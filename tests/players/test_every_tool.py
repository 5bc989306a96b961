"""Every tool takes every policy, and gives the figures that it gives for the same table."""

import csv
import random
from dataclasses import asdict, is_dataclass
from functools import cache

import numpy as np
import pyspiel
import pytest

import hulhe
from hulhe.strategy import tabulation
from hulhe.study.drill import Drill, drill_state
from hulhe.study.questions import Filter
from hulhe.values import evaluator
from hulhe.web.study import Study
from tests.helpers import erratic, make_game
from tests.players import kinds
from tests.sample_bots import Dice

LEDUC = {"game": "leduc"}
DECISION = ("Kh", "Qs", "rc/c")


@cache
def table_of(name):
    if name == "searcher":

        def asked(hand, board, history):
            return kinds.searcher.ask(hand, board, history)

        asked.suit_symmetric = True
        return hulhe.tabulate(asked, "leduc")
    if name == "always-call":
        return hulhe.load(name, "leduc")
    return hulhe.tabulate(kinds.one_decision, "leduc")


#: Each kind of player, and the table that plays as it does.
KINDS = {
    "function": (kinds.one_decision, "erratic"),
    "function of a board": (kinds.whole_board, "erratic"),
    "partial": (kinds.part_applied, "erratic"),
    "class with ask": (kinds.Asks, "erratic"),
    "object with ask_board": (kinds.AsksBoards(), "erratic"),
    "subclass": (kinds.Inherits, "erratic"),
    "act with probabilities": (kinds.Acts, "erratic"),
    "module:Class": ("tests.players.kinds:AsksBoards", "erratic"),
    "search player": (kinds.searcher, "searcher"),
    "classic name": ("Loose-Passive", "always-call"),
}


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("tools") / "a.log"
    hulhe.match("uniform", "call-or-raise", game="leduc", hands=12, log=path)
    return path


def exported(player, folder, _):
    hulhe.export(player, folder / "a.csv", board="Qs", history="rc/c", **LEDUC)
    hulhe.export(player, folder / "whole.csv", **LEDUC)
    with (folder / "a.csv").open() as file:
        rows = list(csv.DictReader(file))
    played = [[float(row[key]) for key in ("fold", "call", "raise")] for row in rows]
    count = len((folder / "whole.csv").read_text().splitlines())
    return [(row["hand"], row["reached"]) for row in rows], played, count


def viewed(player, *_):
    study, place = Study(hulhe.load(player, "leduc"), None), {"board": "Qs", "history": "rc/c"}
    while "valuing" in (spot := study.spot(place | {"values": "yes"})):
        pass
    study.solve(place | {"target": "1"})
    while not study.progress({}).get("solved"):
        pass
    solved = study.spot(place)
    return spot["hands"], spot["overall"], solved["can_compare"], solved["solution"]["history"]


def drilled(player, folder, _):
    (score := folder / "score.json").unlink(missing_ok=True)
    drill = Drill(hulhe.load(player, "leduc"), Filter(), score, seed=1)
    graded = drill.answer("call")
    return graded["history"], graded["action_ev_chips"], drill_state(drill)["spot"]["hands"]


def reviewed(player, _, log):
    decisions = hulhe.review(log, player="uniform", strategy=player).decisions
    return {(row["source"], row["history"]): row["action_ev_chips"] for row in decisions}


def in_openspiel(player, *_):
    game = pyspiel.load_game("leduc_poker")
    bot, state, rng = (
        hulhe.openspiel_bot(player, game, seed=2),
        game.new_initial_state(),
        random.Random(0),
    )
    while not state.is_terminal():
        state.apply_action(
            rng.choice(state.legal_actions()) if state.is_chance_node() else bot.step(state)
        )
    policy = hulhe.openspiel_policy(player, game)
    return state.history(), pyspiel.exploitability(game, policy)


def differences(player, *_):
    found = hulhe.diff(player, "uniform", **LEDUC)
    return found.distance, {row["history"]: row["weighted"] for row in found.decisions}


TOOLS = {
    "exploit": lambda player, *_: hulhe.exploitability(player, **LEDUC).best_response_chips,
    "response": lambda player, *_: hulhe.value(hulhe.best_response(player, **LEDUC), player).chips,
    "value": lambda player, *_: hulhe.value(player, "uniform", **LEDUC).chips_by_seat,
    "diff": differences,
    "ask": lambda player, *_: hulhe.load(player, "leduc").ask_all(*DECISION[1:]),
    "ask_many": lambda player, *_: hulhe.load(player, "leduc").ask_many(
        ["Kh", "As", "Ah"], ["Qs", "", "Qs"], ["rc/c", "r", "rc/c"]
    ),
    "values": lambda player, *_: [
        hulhe.action_values(player, *decision, against=against, **LEDUC)
        for decision in (DECISION, ("As", "", "c"))
        for against in (None, "uniform")
    ],
    "ranges": lambda player, *_: hulhe.ranges(player, "Qs", "rc/cr", **LEDUC),
    "flops": lambda player, *_: hulhe.flop_report(player, "cc/c", values=True, **LEDUC).flops,
    "solved flops": lambda player, *_: [
        round(row["ev_chips"], 1)
        for row in hulhe.flop_report(player, "cc/", solve=True, flops=1, target=0.01, **LEDUC).flops
    ],
    "resolve": lambda player, *_: hulhe.resolve(
        player, board="Qs", history="rc/c", iterations=5, **LEDUC
    ).decision(),
    "review": reviewed,
    "drill": drilled,
    "view": viewed,
    "export": exported,
    "match": lambda player, *_: (
        hulhe.match(player, "call-or-raise", hands=60, estimator="raw", **LEDUC).players[0].chips
    ),
    "lbr": lambda player, *_: hulhe.local_best_response(player, hands=40, **LEDUC).mbb / 1000,
    "openspiel": in_openspiel,
}


def flattened(result, path=()):
    """Every number and word in a result, by where it is."""
    if is_dataclass(result):
        result = asdict(result)
    if isinstance(result, list | tuple | np.ndarray):
        result = dict(enumerate(result))
    if not isinstance(result, dict):
        return {path: result}
    parts = (flattened(value, (*path, key)) for key, value in result.items())
    return {key: value for part in parts for key, value in part.items()}


@pytest.mark.parametrize("tool", TOOLS)
def test_a_tool_gives_every_kind_of_player_the_figures_of_its_table(tool, tmp_path, log):
    expected = cache(lambda table: flattened(TOOLS[tool](table_of(table), tmp_path, log)))
    for kind, (player, table) in KINDS.items():
        assert expected(table)
        found = flattened(TOOLS[tool](player, tmp_path, log))
        assert found == pytest.approx(expected(table), abs=2e-5), kind


@pytest.mark.parametrize(
    "command",
    [
        "exploit {} --json",
        "value {} uniform --json",
        "diff {} uniform --json",
        "ask {} --hand Kh --board Qs --history rc/c --values --json",
        "flops {} --history cc/c --json",
        "export {} --board Qs --history rc/c --json",
        "review {log} --player uniform --strategy {} --json",
    ],
)
@pytest.mark.parametrize("name", ["Asks", "searcher"])
def test_the_commands_take_the_same_players(cli, log, name, command):
    table_of(name).save("table.h5")
    found, expected = (
        flattened(cli(*command.format(given, log=log).split(), "--game", "leduc"))
        for given in (f"tests.players.kinds:{name}", "table.h5")
    )
    unsettled = {"cpu_seconds", "bucket", "decisions", "leaks"}  # ties may sort either way
    figures = {k: v for k, v in expected.items() if type(v) is float and not unsettled & set(k)}
    assert figures and {key: found[key] for key in figures} == pytest.approx(figures, abs=0.02)


def test_values_look_ahead_through_several_rounds():
    game = make_game(3, 2, 1, (0, 1, 1), caps=(1, 2, 1))
    function, searcher = (
        erratic(game),
        hulhe.Resolver(hulhe.load("uniform", game), rounds=2, iterations=3),
    )
    for pair in ((function, searcher), (searcher, function)):
        tables = [hulhe.tabulate(player, game) for player in pair]
        for decision in (("Ah", "", ""), ("Qs", "Kh", "cc/c")):
            found, expected = (
                dict(hulhe.action_values(own, *decision, against=theirs))
                for own, theirs in (pair, tables)
            )
            assert found == pytest.approx(expected, abs=1e-5)


def test_a_bot_that_gives_no_probabilities_is_sampled(monkeypatch, cli):
    monkeypatch.setattr(tabulation, "_USUAL_CALLS", 0)
    table = table_of("erratic")
    true, found = hulhe.exploitability(table), hulhe.exploitability(kinds.Draws, **LEDUC)
    low, high = found.interval_mbb
    assert (found.exact, found.samples) == (False, 100)
    assert 0.8 * true.mbb < low < true.mbb < high < 1.2 * true.mbb
    won = hulhe.value(kinds.Draws, "uniform", **LEDUC)
    assert not won.exact and won.interval_mbb[1] - won.interval_mbb[0] < 200
    assert won.interval_mbb[0] < hulhe.value(table, "uniform").mbb < won.interval_mbb[1]
    shown = cli("exploit", "tests.sample_bots:Dice", "--game", "kuhn").out
    assert "an estimate from 100 replies at each decision" in shown


def test_a_learner_with_only_ask_is_shown_its_hands():
    assert hulhe.match(kinds.Learns, "always-fold", game="kuhn", hands=200).players[0].mbb > 400


def calls(hand, board, history):
    return {"call": 1}


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: hulhe.diff(kinds.Draws, "uniform", **LEDUC), "hulhe exploit.*by sampling"),
        (lambda: hulhe.exploitability(Dice, exact=True, game="kuhn"), "Leave out `exact`"),
        (lambda: hulhe.exploitability(kinds.Learns, **LEDUC), "learns.*hulhe match"),
        (lambda: hulhe.exploitability("tight-passive"), r"about [\d,]+ years.*hulhe match"),
        (lambda: hulhe.exploitability(calls), r"about \d+ days.*hulhe lbr"),
        (lambda: hulhe.value("search-turn", "uniform"), r"about \d+ hours.*hulhe match"),
        (lambda: hulhe.diff("search-turn", "uniform"), r"about \d+ hours.*--deals"),
        (
            lambda: hulhe.flop_report(hulhe.Resolver("blueprint", rounds=3), "rc/"),
            r"about \d+ hours.*--flops",
        ),
        (lambda: hulhe.export("search-turn", "a.csv"), "no table.*about.*one decision"),
        (lambda: hulhe.action_values(calls, "AhKh"), r"about [\d,]+ years.*hulhe resolve"),
    ],
)
def test_a_refusal_says_why_and_names_the_tool_to_use(job, message, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tabulation, "_MOST_A_BATCH", 10)
    with pytest.raises(hulhe.HulheError, match=message):
        job()


def test_a_function_is_valued_on_a_holdem_river():
    values = hulhe.action_values(calls, "AsKs", "QsJsTs2c3d", "cc/cc/cc/")
    assert dict(values) == {"call": 10, "raise": 30}


def test_rounds_that_are_too_slow_are_valued_by_a_table_or_left_out(monkeypatch, log, tmp_path):
    by_table = hulhe.review(log, player="uniform", strategy="uniform")
    first_round = sum("/" not in row["history"] for row in by_table.decisions)
    monkeypatch.setattr(evaluator, "_MOST_SECONDS", 0)

    searched = hulhe.review(log, player="uniform", strategy=kinds.searcher)
    assert searched.unpriced == 0 and "uniform plays the later rounds" in searched.notes[0]
    assert all(row["exact"] == ("/" in row["history"]) for row in searched.decisions)
    rough, expected = (
        flattened(
            {
                (r["source"], r["history"]): r["action_ev_chips"]
                for r in one.decisions
                if "/" not in r["history"]
            }
        )
        for one in (searched, by_table)
    )
    assert rough == pytest.approx(expected)

    asked = hulhe.review(log, player="uniform", strategy=kinds.Asks)
    assert (asked.unpriced, len(asked.notes)) == (first_round, 1)
    policy = hulhe.load(kinds.Asks, "leduc")
    assert Drill(policy, Filter(), tmp_path / "a.json").question.state.round == 1
    with pytest.raises(hulhe.HulheError, match="Later rounds are quicker"):
        Drill(policy, Filter(round=0), tmp_path / "a.json")
    study = Study(policy, None)
    while "valuing" in (spot := study.spot({"values": "yes"})):
        pass
    assert spot["overall"]["ev_chips"] is None and "would take" in spot["values_note"]
