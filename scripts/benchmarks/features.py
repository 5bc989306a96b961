"""Times each feature through the command line and through Python, cold and warm, with its memory.

    .venv/bin/python scripts/benchmarks/features.py --only "ask|small" --against ../release

Each figure is from a new process on one thread. A cold one has an empty cache. A warm one has
compiled code and buckets, but no earlier results. A command's time is its whole process's. A call's
leaves out its row's setup and `import hulhe`, but not the imports that it causes. The memory is the
process's peak. All the rows take hours, most of it cold. It needs Linux or macOS, and idle cores.
"""

import argparse
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

HERE = Path(__file__).resolve().parents[2]
CARDS = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
#: The cache's folders that hold no result of a job.
KEPT_WARM = ("kernels", "buckets", "strategies")
#: Files that rows name, and the commands that make them.
INPUTS = {
    "leduc.h5": "solve --game leduc -o leduc.h5",
    "leduc.log": "match uniform call-or-raise --game leduc --hands 1000 --log leduc.log",
    "holdem.log": "match blueprint uniform --hands 1000 --log holdem.log",
    "long.log": "match uniform call-or-raise --hands 100000 --log long.log",
}
#: What a person types at `play --text` and `drill --text`.
TYPED = b"c\n" * 30 + b"q\n"

#: A bot's setup: `deal(n, round)` gives questions. One is asked first, to load what is needed.
BOT = """
import random
bot, rng = hulhe.load("blueprint"), random.Random({seed})
def deal(count, r=None):
    for _ in range(count):
        at, cards = rng.randrange(4) if r is None else r, "".join(rng.sample({cards}, 7))
        lines = [rng.choice(["rc/", "crc/", "rrc/", "cc/"]) for _ in range(at)]
        history = "".join(lines) + rng.choice(["", "c", "r"])
        yield cards[:4], cards[4:][: 2 * (0, 3, 4, 5)[at]], history
bot.ask(*next(deal(1, 1)))
"""
EACH = "[bot.ask(*one) for one in asked]"
CALL = """
import time, hulhe
{setup}
start, cpu_start = time.perf_counter(), time.process_time()
{call}
print(time.perf_counter() - start, time.process_time() - cpu_start)
"""


class Row(NamedTuple):
    """`{hand}`, `{flop}`, `{turn}` and `{river}` stand for random cards."""

    name: str
    command: str
    call: str
    setup: str = ""
    needs_buckets: bool = False  #: whether a warm cache has `blueprint`'s, which it would not build


ROWS = [
    Row("help", "--help", ""),
    Row("list", "list", ""),
    Row("solve small", "solve --game kuhn", "hulhe.solve(game='kuhn')"),
    Row("solve leduc", "solve --game leduc", "hulhe.solve(game='leduc')"),
    Row("solve lp", "solve --game leduc --method lp", "hulhe.solve(game='leduc', method='lp')"),
    Row("solve large", "solve", "hulhe.solve()"),
    Row("abstract large", "abstract quick", "hulhe.abstract('quick')"),
    Row("info small", "info leduc.h5", "hulhe.load('leduc.h5').info()"),
    Row("info large", "info blueprint", "hulhe.load('blueprint').info()"),
    Row("exploit small", "exploit leduc.h5", "hulhe.exploitability('leduc.h5')"),
    Row(
        "exploit large", "exploit blueprint --flops 4", "hulhe.exploitability('blueprint', flops=4)"
    ),
    Row("value small", "value leduc.h5 uniform", "hulhe.value('leduc.h5', 'uniform')"),
    Row("value large", "value blueprint psopti2", "hulhe.value('blueprint', 'psopti2')"),
    Row("diff small", "diff leduc.h5 uniform", "hulhe.diff('leduc.h5', 'uniform')"),
    Row("diff large", "diff blueprint psopti2", "hulhe.diff('blueprint', 'psopti2')"),
    Row("ask small", "ask leduc.h5 --hand As", "hulhe.load('leduc.h5').ask('As')"),
    Row(
        "ask large",
        "ask blueprint --hand {hand} --board {flop} --history rc/",
        "hulhe.load('blueprint').ask('{hand}', '{flop}', 'rc/')",
        needs_buckets=True,
    ),
    Row(
        "ask values large",
        "ask blueprint --hand {hand} --board {turn} --history rc/cc/ --values",
        "hulhe.action_values('blueprint', '{hand}', '{turn}', 'rc/cc/')",
    ),
    Row("ask 100 new flops", "", EACH, BOT + "asked = list(deal(100, 1))", needs_buckets=True),
    Row("ask 40,000 times", "", EACH, BOT + "bot.prepare(); asked = deal(40_000)"),
    Row(
        "ask_many 100,000",
        "",
        f"bot.ask_many(*columns) if hasattr(bot, 'ask_many') else {EACH}",
        BOT + "bot.prepare(); asked = list(deal(100_000)); columns = list(zip(*asked))",
    ),
    Row(
        "resolve small",
        "resolve --board {river} --ranges any any --pot 80",
        "hulhe.resolve(board='{river}', ranges=['any', 'any'], pot=80)",
    ),
    Row(
        "resolve large",
        "resolve blueprint --board {flop} --history rc/",
        "hulhe.resolve('blueprint', board='{flop}', history='rc/')",
    ),
    Row(
        "search large",
        "match search-turn always-call --hands 20",
        "hulhe.match('search-turn', 'always-call', hands=20)",
        needs_buckets=True,
    ),
    Row("match small", "match leduc.h5 uniform", "hulhe.match('leduc.h5', 'uniform')"),
    Row(
        "match 10 hands",
        "match blueprint uniform --hands 10",
        "hulhe.match('blueprint', 'uniform', hands=10)",
    ),
    Row(
        "match large",
        "match blueprint psopti2 --hands 1000000",
        "hulhe.match('blueprint', 'psopti2', hands=1_000_000)",
    ),
    Row("match bots", "match poki loki --hands 100", "hulhe.match('poki', 'loki', hands=100)"),
    Row(
        "match aivat",
        "match blueprint blueprint --hands 20000 --estimator aivat",
        "hulhe.match(bot, bot, hands=20_000, estimator='aivat')",
        "bot = hulhe.load('blueprint'); hulhe.match(bot, bot, hands=2, estimator='aivat')",
    ),
    Row("score small", "score leduc.log --game leduc", "hulhe.score('leduc.log', game='leduc')"),
    Row(
        "score large",
        "score long.log --estimator divat",
        "hulhe.score('long.log', estimator='divat')",
    ),
    Row(
        "lbr small",
        "lbr leduc.h5 --hands 1000",
        "hulhe.local_best_response('leduc.h5', hands=1000)",
    ),
    Row(
        "lbr large",
        "lbr blueprint --hands 100",
        "hulhe.local_best_response('blueprint', hands=100)",
    ),
    Row("play small", "play leduc.h5 --text --seed 1", ""),
    Row("play large", "play blueprint --text --seed 1", ""),
    Row("drill small", "drill leduc.h5 --text --seed 1", ""),
    Row("drill large", "drill blueprint --text --seed 1", ""),
    Row(
        "review small",
        "review leduc.log --player uniform --strategy leduc.h5",
        "hulhe.review('leduc.log', player='uniform', strategy='leduc.h5')",
    ),
    Row(
        "review large",
        "review holdem.log --player blueprint",
        "hulhe.review('holdem.log', player='blueprint')",
    ),
    Row("flops small", "flops leduc.h5 --history cc/", "hulhe.flop_report('leduc.h5', 'cc/')"),
    Row("flops large", "flops blueprint --history rc/", "hulhe.flop_report('blueprint', 'rc/')"),
    Row("odds small", "odds {hand} --board {flop}", "hulhe.odds('{hand}', '{flop}')"),
    Row("odds large", "odds {hand}", "hulhe.odds('{hand}')"),
    Row("histories small", "histories holdem.log", "hulhe.summarise_hands('holdem.log')"),
    Row("histories large", "histories long.log", "hulhe.summarise_hands('long.log')"),
    Row("model small", "model holdem.log", "hulhe.model('holdem.log')"),
    Row("model large", "model long.log", "hulhe.model('long.log')"),
    Row("counter small", "counter uniform --game leduc", "hulhe.counter('uniform', game='leduc')"),
    Row(
        "counter large",
        "counter psopti2 --iterations 500",
        "hulhe.counter('psopti2', iterations=500)",
    ),
    Row("export small", "export leduc.h5 -o out.csv", "hulhe.export('leduc.h5', 'out.csv')"),
    Row(
        "export large",
        "export blueprint --tables -o out.h5",
        "hulhe.export('blueprint', 'out.h5', tables=True)",
    ),
]


class Figures(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


class Failed(Exception):
    """A process gave an error, as an older checkout does for a newer feature."""


class Checkout:
    """One checkout's code, with a folder for its inputs and its warm cache."""

    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self._inputs, self._warm = root.resolve(), folder / "inputs", folder / "cache"
        self._inputs.mkdir(parents=True, exist_ok=True)
        self._warmed: set[str] = set()

    def measure(self, row: Row, arguments: list[str], is_cold: bool) -> Figures:
        named = [name for name in INPUTS if name in " ".join(arguments)]
        for name in named:
            if not (self._inputs / name).exists():
                self._run(["-m", "hulhe", *INPUTS[name].split()], self._inputs, self._warm)
        if row.needs_buckets and not is_cold:
            script = "import hulhe; hulhe.load('blueprint').prepare()"
            self._run(["-c", script], self._inputs, self._warm)
        if not is_cold and str(arguments) not in self._warmed:
            self._in_new_folder(arguments, named, is_cold)
        self._warmed.add(str(arguments))
        return self._in_new_folder(arguments, named, is_cold)

    def _in_new_folder(self, arguments: list[str], inputs: list[str], is_cold: bool) -> Figures:
        with TemporaryDirectory() as name:
            folder, cache = Path(name), Path(name, "cache")
            cache.mkdir()
            for one in inputs:
                shutil.copy(self._inputs / one, folder)
            for kept in () if is_cold else KEPT_WARM:
                (self._warm / kept).mkdir(parents=True, exist_ok=True)
                (cache / kept).symlink_to(self._warm / kept)
            figures = self._run(arguments, folder, cache)
            for kept in KEPT_WARM if is_cold else ():  # a cold run warms the next
                if (cache / kept).exists():
                    shutil.copytree(cache / kept, self._warm / kept, dirs_exist_ok=True)
            return figures

    def _run(self, arguments: list[str], folder: Path, cache: Path) -> Figures:
        own = {"PYTHONPATH": str(self._root / "solver"), "HULHE_CACHE": str(cache)}
        # loky counts the cores for hulhe, so this sets every job's threads.
        own |= {"NUMBA_CACHE_DIR": "", "LOKY_MAX_CPU_COUNT": "1", "OMP_NUM_THREADS": "1"}
        with TemporaryFile() as out, TemporaryFile() as errors:
            start, streams = time.perf_counter(), {"stdout": out, "stderr": errors}
            command, env = [sys.executable, *arguments], os.environ | own
            with subprocess.Popen(
                command, cwd=folder, env=env, stdin=subprocess.PIPE, **streams
            ) as process:
                process.stdin.write(TYPED)
                process.stdin.close()
                _, status, usage = os.wait4(process.pid, 0)
            times = [time.perf_counter() - start, usage.ru_utime + usage.ru_stime]
            out.seek(0), errors.seek(0)
            if status:
                raise Failed(errors.read().decode(errors="replace").strip().rpartition("\n")[2])
            if arguments[0] == "-c" and (said := out.read().split()):
                times = list(map(float, said[-2:]))
        return Figures(*times, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def doors(row: Row, seed: int) -> dict[str, list[str]]:
    """Python's arguments for the row's command and for its call, where it has them."""
    cards = "".join(random.Random(seed).sample(CARDS, 7))
    words = {"hand": cards[:4], "flop": cards[4:10], "turn": cards[4:12], "river": cards[4:]}
    command, call, setup = (text.format(**words, seed=seed, cards=CARDS) for text in row[1:4])
    found = {"command": ["-m", "hulhe", *shlex.split(command)]} if command else {}
    return found | ({"python": ["-c", CALL.format(setup=setup, call=call)]} if call else {})


def line(checkouts: list[Checkout], row: Row, arguments: list[str], is_cold: bool) -> str:
    cells, found = [], []
    for checkout in checkouts:
        try:
            found.append(figures := checkout.measure(row, arguments, is_cold))
        except Failed as error:
            return "".join(cells) + f"  failed: {error}"
        cells.append("{:>10.3f}{:>10.3f}{:>8,.0f}".format(*figures))
    if len(found) == 2:
        cells.append("{:>10.3f}{:>10.3f}{:>8.2f}".format(*map(float.__truediv__, *found)))
    return "".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--only", default="", help='a pattern for the lines to time, such as "ask.*python warm"'
    )
    parser.add_argument("--list", action="store_true", help="name those lines, and time nothing")
    parser.add_argument("--against", type=Path, help="the root of another checkout")
    parser.add_argument("--keep", type=Path, help="a folder that keeps warm caches between runs")
    parser.add_argument("--seed", type=int, default=0, help="picks the cards")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        roots = {"this": HERE} | ({"other": options.against} if options.against else {})
        checkouts = [Checkout(root, folder / name) for name, root in roots.items()]
        titles = [*roots, "this / other"] if options.against else list(roots)
        print(" " * 32 + "".join(f"{title:>28}" for title in titles))
        print(" " * 32 + f"{'seconds':>10}{'CPU':>10}{'MB':>8}" * len(titles))
        for row in ROWS:
            for door, arguments in doors(row, options.seed).items():
                for cache in ("cold", "warm"):
                    if re.search(options.only, label := f"{row.name} {door} {cache}"):
                        timed = [] if options.list else checkouts
                        print(
                            f"{label:<32}{line(timed, row, arguments, cache == 'cold')}", flush=True
                        )


if __name__ == "__main__":
    main()
