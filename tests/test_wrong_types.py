"""Every parameter of every public function and method is given values of the wrong type.

Each must be refused with a HulheError, or accepted because it plainly makes sense.
"""

import inspect
import re
import socket
from contextlib import nullcontext
from functools import cached_property
from operator import attrgetter

import pettingzoo
import pyspiel
import pytest
import rlcard

import hulhe
from hulhe.game.bot import last_view, view_of
from hulhe.game.catalog import GAMES
from hulhe.game.dealing import replay
from tests.helpers import TESTS, make_game

SENSELESS = object()
#: Each value, and the annotations under which it is of the right type.
WRONG = [
    (SENSELESS, "^$"),
    ([SENSELESS], "^$"),
    ({"word": SENSELESS}, "^$"),
    (None, r"\| None|^typing.Optional|, NoneType\]"),
    (3, r"\b(int|float)\b"),
    (2.5, r"\bfloat\b"),
    (True, r"\bbool\b"),
    ("word", r"\bstr\b|Like"),
    (b"word", "^$"),
]
#: Any text is an address, and these tests reach no socket but their own.
ADDRESSES = {"host", "cluster"}

#: What hulhe builds and hands to the caller, and classes that the caller only implements.
NOT_CONSTRUCTED = {
    *("Bot", "Counter", "Exploitability", "Hand", "Match", "Model", "Progress", "RegretRule"),
    *("Book", "BucketTable", "CrossTable", "Policy"),
    *("Solution", "Strategy", "Value", "View", "HulheError", "RunError", "MatchStopped"),
}
POLICIES = {"Policy": "function", "Resolver": "resolver", "Strategy": "leduc"}
#: Methods that only hulhe calls: the parts of a bot or a regret rule, and its own arithmetic.
NOT_CALLED = {
    *("Bot.act", "Adaptive.act", "Adaptive.observe", "Strategy.record"),
    *(
        "Recipe.for_run",
        "Recipe.options",
        "Recipe.input_files",
        "Solver.planned",
        "Solver.run",
        "Resolver.flop_jobs",
        "Resolver.plain_spot",
    ),
    *("Strategy.action_probs", "Strategy.round_probs", "Strategy.stored", "Strategy.with_tables"),
    *(
        f"{kind}.{part}"
        for kind in POLICIES
        for part in (
            *("board_table", "case_probs", "hand_probs", "prepare_on", "seat_probs", "seconds"),
            *("decision_probs", "table_through"),
        )
    ),
    *(
        f"{rule}.{part}"
        for rule in ("RegretRule", "DCFR")
        for part in ("average_weight", "discounts", "policy", "update")
    ),
    *(f"Game.{part}" for part in ("board_size", "deals", "deck", "round_name", "ways_to_deal")),
}

RIVER = {"board": "2c7d9hJsKc", "ranges": ["AA", "QQ"], "pot": 80, "iterations": 1}
THREE_ROUNDS = make_game(2, 3, 1, (1, 1, 1))
DECISION = {"hand": "As", "board": "Ks", "history": "cc/"}

#: For each name, a cheap call that is right. A method's first argument is its object.
CALLS = {
    "AcpcSeat": lambda has: call(),
    "AcpcSeat.act": lambda has: failing(has.seat, has.view),
    "AcpcSeat.observe": lambda has: failing(has.seat, has.last_view),
    "Adaptive": lambda has: call(has.leduc),
    "Book.save": lambda has: call(has.book, "a.h5"),
    "DCFR": lambda has: call(),
    "Game": lambda has: call((1, 1), (1,), (0,), (1,), 1, 3, 1, (0,)),
    "Game.for_seats": lambda has: call(GAMES["leduc"], 3),
    "Game.load": lambda has: call("kuhn"),
    "Game.replace": lambda has: call(GAMES["leduc"], ranks=4, caps=(1, 1), name="mine"),
    "Game.to_mbb": lambda has: call(GAMES["leduc"], 1.0),
    "Model.predict": lambda has: call(has.model, "r"),
    "Model.save": lambda has: call(has.model, "a.model"),
    "Model.strength": lambda has: call(has.model, "rc/r", "2c7dJs"),
    "PettingZooPolicy": lambda has: call("uniform"),
    "PettingZooPolicy.__call__": lambda has: call(has.policy, has.zoo_start),
    "PettingZooPolicy.finish_hand": lambda has: call(has.policy, has.zoo_end, "player_0"),
    "RLCardAgent": lambda has: call("uniform"),
    "RLCardAgent.eval_step": lambda has: call(has.agent, has.rlcard_start),
    "RLCardAgent.finish_hand": lambda has: call(has.agent, has.zoo_end.unwrapped.env, 0),
    "RLCardAgent.step": lambda has: call(has.agent, has.rlcard_start),
    "Recipe": lambda has: call("kuhn", method="dcfr", iterations=1),
    "Recipe.load": lambda has: call("quick"),
    "Recipe.replace": lambda has: call(hulhe.Recipe("kuhn"), method="dcfr", iterations=1),
    "Recipe.replace_round": lambda has: call(hulhe.Recipe("leduc"), 1, cards="ehs", buckets=3),
    "Resolver": lambda has: call(has.leduc, iterations=1),
    "Solution.ask": lambda has: call(has.solution, "AhAd"),
    "Solution.decision": lambda has: call(has.solution),
    "Solution.save": lambda has: call(has.solution, "a.h5"),
    "Solution.to_records": lambda has: call(has.solution),
    "Solver": lambda has: call(game="kuhn"),
    "Solver.regrets": lambda has: call(has.solver, "As"),
    "Solver.step": lambda has: call(has.solver),
    "Strategy.bucket": lambda has: call(has.leduc, **DECISION),
    "Strategy.prepare": lambda has: call(has.leduc),
    "Strategy.save": lambda has: call(has.leduc, "a.h5"),
    "abstract": lambda has: call(game="kuhn"),
    "abstract_exploitability": lambda has: call(has.leduc),
    "action_values": lambda has: call(has.leduc, **DECISION),
    "best_response": lambda has: call(has.leduc),
    "book": lambda has: call("uniform", game=THREE_ROUNDS, iterations=1, lines=["rc/"]),
    "bucket_table": lambda has: call(has.leduc, 1),
    "cross_table": lambda has: call(has.leduc, has.leduc),
    "counter": lambda has: call("always-call", game="kuhn", iterations=1),
    "diff": lambda has: call(has.leduc, has.leduc),
    "exploitability": lambda has: call(has.leduc),
    "export": lambda has: call(has.leduc, "a.csv"),
    "flop_report": lambda has: call(has.leduc, "cc/"),
    "from_openspiel": lambda has: call(hulhe.openspiel_policy("uniform", has.kuhn_poker)),
    "join_acpc": lambda has: failing("uniform", "127.0.0.1", has.closed_port, game="kuhn"),
    "join_seats": lambda has: call(has.leduc, has.leduc),
    "load": lambda has: call("uniform", "kuhn"),
    "load_model": lambda has: call(TESTS / "stored/v1.model"),
    "load_spot": lambda has: call(has.spot_file),
    "local_best_response": lambda has: call(has.leduc, hands=20, estimator="raw"),
    "match": lambda has: call("uniform", "uniform", game="kuhn", hands=2),
    "model": lambda has: call(has.holdem_log, threads=1),
    "odds": lambda has: call("AdQc", "3h4cJh5s6d"),
    "openspiel_bot": lambda has: call("uniform", has.kuhn_poker),
    "openspiel_policy": lambda has: call("uniform", has.kuhn_poker),
    "ranges": lambda has: call(has.leduc),
    "read_hands": lambda has: call(has.log, game="leduc"),
    "resolve": lambda has: call(**RIVER),
    "review": lambda has: call(has.log, player="uniform", strategy=has.leduc),
    "score": lambda has: call(has.log),
    "sequence_form": lambda has: call(game="kuhn"),
    "solve": lambda has: call(game="kuhn", iterations=1),
    "summarise_hands": lambda has: call(has.log, game="leduc"),
    "tabulate": lambda has: call(lambda hand, board, history: {"call": 1}, "kuhn"),
    "value": lambda has: call(has.leduc, has.leduc),
    "write_report": lambda has: call(hulhe.score(has.log), "a.html"),
}
for kind, get in ((kind, attrgetter(name)) for kind, name in POLICIES.items()):
    CALLS |= {
        f"{kind}.act": lambda has, get=get: call(get(has), has.view),
        f"{kind}.ask": lambda has, get=get: call(get(has), **DECISION),
        f"{kind}.ask_all": lambda has, get=get: call(get(has)),
        f"{kind}.ask_board": lambda has, get=get: call(get(has), "Ks", ["As"], ["cc/"]),
        f"{kind}.ask_many": lambda has, get=get: call(get(has), ["As"], ["Ks"], ["cc/"]),
    }


def call(*arguments, **options):
    return arguments, options, None


def failing(*arguments, **options):
    """A call whose arguments are right, but which then finds nobody at its port."""
    return arguments, options, hulhe.RunError


class Things:
    """What the calls need, each made when it is first used."""

    def __init__(self, leduc, folder, closed_port, seat):
        self.leduc, self.folder, self.closed_port, self.seat = leduc, folder, closed_port, seat
        start, _, end = replay(GAMES["kuhn"], "rf")
        self.view = view_of(start, 0, 0, "As", "")
        self.last_view = last_view(end, 0, 0, ["As", "Ks"], "", (1, -1))

    book = cached_property(lambda self: hulhe.load(TESTS / "stored/v1-book.h5"))
    solver = cached_property(lambda self: hulhe.Solver(game="kuhn"))
    solution = cached_property(lambda self: hulhe.resolve(**RIVER))
    resolver = cached_property(lambda self: hulhe.Resolver(self.leduc, iterations=1))
    function = cached_property(lambda self: hulhe.load(self.leduc.ask, "leduc"))
    model = cached_property(lambda self: hulhe.load_model(TESTS / "stored/v1.model"))
    agent = cached_property(lambda self: hulhe.RLCardAgent("always-call"))
    policy = cached_property(lambda self: hulhe.PettingZooPolicy("always-call"))
    kuhn_poker = cached_property(lambda self: pyspiel.load_game("kuhn_poker"))
    rlcard_start = cached_property(lambda self: rlcard.make("limit-holdem").reset()[0])
    zoo_start = cached_property(lambda self: self._zoo().last()[0])

    @cached_property
    def zoo_end(self):
        (env := self._zoo()).step(2)
        return env

    @cached_property
    def spot_file(self):
        self.solution.save(self.folder / "spot.h5")
        return self.folder / "spot.h5"

    @cached_property
    def log(self):
        hulhe.match(self.leduc, "uniform", hands=20, log=self.folder / "a.log")
        return self.folder / "a.log"

    @cached_property
    def holdem_log(self):
        hulhe.match("uniform", "call-or-raise", hands=200, log=self.folder / "b.log")
        return self.folder / "b.log"

    def _zoo(self):
        (env := pettingzoo.make("aec", "classic/texas_holdem-v4")).reset(seed=0)
        return env


@pytest.fixture(scope="module")
def things(leduc, tmp_path_factory):
    with socket.socket() as reserved, hulhe.AcpcSeat(timeout=0.01) as seat:
        reserved.bind(("127.0.0.1", 0))
        yield Things(leduc, tmp_path_factory.mktemp("types"), reserved.getsockname()[1], seat)


def public_callables():
    for name in hulhe.__all__:
        thing = getattr(hulhe, name)
        if name not in NOT_CONSTRUCTED:
            yield name
        if isinstance(thing, type):
            for method, function in inspect.getmembers(thing, inspect.isroutine):
                is_ours = (getattr(function, "__module__", None) or "").startswith("hulhe")
                is_public = method == "__call__" or not method.startswith("_")
                is_ours &= name != "Book" or not hasattr(hulhe.Resolver, method)
                if is_ours and is_public and [*inspect.signature(function).parameters] != ["self"]:
                    yield f"{name}.{method}"


def wrong_calls(function, arguments, options):
    """The right call with one argument changed: its name, its value, and the whole call."""
    signature = inspect.signature(function)
    for name, parameter in signature.parameters.items():
        for value, is_right_under in WRONG:
            if name == "self" or (name in ADDRESSES and isinstance(value, str)):
                continue
            if re.search(is_right_under, str(parameter.annotation)):
                continue
            bound = signature.bind(*arguments, **options)
            if parameter.kind == parameter.VAR_KEYWORD:
                for key in bound.arguments.get(name, ()):
                    if value is SENSELESS:
                        yield key, value, arguments, options | {key: value}
                continue
            is_starred = parameter.kind == parameter.VAR_POSITIONAL
            bound.arguments[name] = (value, *bound.arguments[name][1:]) if is_starred else value
            yield name, value, bound.args, bound.kwargs


def run(function, arguments, options):
    result = function(*arguments, **options)
    if inspect.isgenerator(result):
        list(result)
    if isinstance(result, hulhe.AcpcSeat):
        result.close()


def test_every_public_function_and_method_is_in_the_table():
    assert set(public_callables()) - NOT_CALLED == set(CALLS)


@pytest.mark.parametrize("name", CALLS)
def test_a_wrong_type_is_refused_in_words(name, things, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function, faults = attrgetter(name)(hulhe), []
    arguments, options, failure = CALLS[name](things)
    with pytest.raises(failure) if failure else nullcontext():
        run(function, arguments, options)
    for parameter, value, *wrong_call in wrong_calls(function, arguments, options):
        try:
            run(function, *wrong_call)
        except hulhe.HulheError as error:
            if value is SENSELESS and isinstance(error, hulhe.RunError):
                faults.append(f"{parameter} is used unchecked")
        except Exception as error:
            faults.append(f"{parameter}={value!r} raises {error!r:.100}")
        else:
            if value is SENSELESS:
                faults.append(f"{parameter} takes anything")
    assert not faults, "\n".join(faults)


def test_what_plainly_makes_sense_is_accepted(things, caplog):
    assert len([*hulhe.read_hands([things.log], game="leduc")]) == 20
    assert hulhe.score([bytes(things.log)], progress=None).hands == 20
    assert things.leduc.ask_board("", "As", "")[0].shape == (1, 1, 3)
    hulhe.match(["uniform", "uniform"], game="kuhn", hands=2, progress=True)
    assert "Playing 100% 2 hands" in caplog.messages
