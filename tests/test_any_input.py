"""Whatever a command is given, it answers or refuses. The slow form is the fuzzer."""

import gzip
import random
import shutil
import tarfile
import traceback
import tracemalloc
from pathlib import Path

import h5py
import pytest

import hulhe
from hulhe.adapters.acpc_wire import read_state
from hulhe.game.acpc import format_definition
from hulhe.game.catalog import GAMES
from hulhe.storage.text import read_text
from tests.damage import NUMBERS, WORDS, damage_bytes, damage_hdf5, damaged_text
from tests.helpers import TESTS, data_file
from tests.histories.samples import FILES, HDB, PDB, STARS, archive, month

STORED = TESTS / "stored"
LOG = """# name/game/hands/seed a holdem 2 0
STATE:0:rc/crc/rrc/cc:AsKs|2c2d/7h8h9d/Tc/3s:-70|70:a|b
STATE:1:rrf:3c4d|QhQd:20|-20:b|a
SCORE:-90|90:a|b
"""
PHH = """variant = 'FT'
antes = [0, 0, 0]
blinds_or_straddles = [1, 2, 0]
small_bet = 2
big_bet = 4
starting_stacks = [100, 50.5, 100]
actions = ['d dh p1 AsKs', 'd dh p2 ????', 'd dh p3 2c2d', 'p3 cbr 4', 'p1 cc', 'p2 f',
  'd db 7h8h9d', 'p1 cbr 2', 'p3 f']
players = ['a', 'b', 'c']
finishing_stacks = [106, 48.5, 96]
year = 2020
month = 2
day = 3
time = 04:05:06
"""
RECIPE = """game = "leduc"
[solver]
method = "cfr-br"
boards = [1, 2]
blend = 0.5
keep_negative = [0.9, 0.8]
threshold = 0.02
levels = 16
bits = 8
seed = 3
limps = 0.1
[[round]]
cards = "lossless"
adversary = { cards = "ehs", buckets = 2 }
remove = ["cr"]
[[round]]
cards = "nested"
buckets = [2, 2]
recall = "perfect"
cap = 1
"""
HISTORIES = ("histories a", "histories a --to phh -o b", "histories a --to acpc -o b")
TEXTS = {
    "game": (format_definition(GAMES["leduc"]), "ask uniform --game a --hand As"),
    "recipe": (RECIPE, "solve a --iterations 2 -o b"),
    "log": (LOG, "score a", "counter a --player c", *HISTORIES),
    "phh": (PHH, "counter a --player a", *HISTORIES),
    "site": (STARS, "counter a --player Zoé", *HISTORIES),
}
COMMANDS = """
ask uniform --hand AhKh --board 2c7dJs --history rc/c --game holdem
odds AdQc --board 3h4cJh5s --against JJ+,AKs:0.5,A5s-A2s
resolve --board 2c7d9hJsKc --ranges JJ+ AK,QQ --pot 80 --lock r|QQ|call=0.9,fold=0.1 --iterations 2
resolve leduc.h5 --board As --history rc/c --target 1 --seconds 1 --iterations 9 --threads 1
solve --game kuhn --method pcs --iterations 3 --minutes 1 --target 1 --seed 1 -o b
exploit leduc.h5 --game leduc --flops 2 --seed 1 --threads 1 --report b
value leduc.h5 uniform --boards 4 --seed 1
match leduc.h5 uniform --hands 4 --estimator aivat --repeats 1 --seed 1 --log b --report c
score a.log --estimator raw --game holdem --seed 1
lbr leduc.h5 --hands 20 --passive-rounds 1 --seed 1
counter uniform --game kuhn --trust 0.5 --method dbr --iterations 2 --minutes 1 --seed 1 -o b
histories a.log --loose 0.3 --to acpc -o b
model many.log --player a --test 0.5 --seed 1
export leduc.h5 --board As --history rc/c -o b.csv
abstract a.toml --bucket 1 1
info leduc.h5 --game leduc
"""


@pytest.fixture(params=[1, pytest.param(60, marks=pytest.mark.slow)])
def trials(request, monkeypatch, tmp_path):
    """Runs `trial(rng)` many times, and fails with one example of each kind of crash."""
    monkeypatch.chdir(tmp_path)

    def run(trial, count):
        crashes = {}
        for seed in range(count * request.param):
            try:
                trial(random.Random(seed))
            except hulhe.HulheError:
                pass
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                last = [at for at in frames if "hulhe" in Path(at.filename).parts][-1:]
                place = [f"{Path(at.filename).name}:{at.lineno}" for at in last or frames]
                crashes.setdefault((*place, type(error)), f"seed {seed}: {place} {error!r:.150}")
        if crashes:
            pytest.fail("\n".join(crashes.values()), pytrace=False)

    return run


@pytest.fixture
def command(run_main):
    def run(*arguments):
        code, _, said = run_main(*arguments)
        assert code == 0 or (code in (1, 2) and said)
        return code

    return run


@pytest.mark.parametrize("kind", TEXTS)
def test_text_files(kind, trials, command):
    text, *commands = TEXTS[kind]
    Path("a").write_text(text, "utf-8")
    assert 0 in [command(*line.split()) for line in commands]

    def trial(rng):
        Path("a").write_text(damaged_text(text, rng), "utf-8")
        command(*rng.choice(commands).split())

    trials(trial, 60)


@pytest.mark.slow
@pytest.mark.parametrize("site", ["pokerstars", "fulltilt", "partypoker", "888"])
def test_public_hands(site, trials, command):
    paths = sorted(data_file(f"sites/{site}").iterdir())
    texts = [read_text(path, "history")[:4000] for path in paths]
    for text in texts:
        Path("a").write_text(text, "utf-8")
        assert command("histories", "a") == 0

    def trial(rng):
        Path("a").write_text(damaged_text(rng.choice(texts), rng), "utf-8")
        command(*rng.choice(HISTORIES).split())

    trials(trial, 30)


@pytest.mark.parametrize("site", ["stars", "party", "888", "bovada", "everest"])
def test_each_sites_layout(site, trials, command):
    texts = [path.read_text("utf-8") for path in sorted(FILES.glob(f"{site}-*"))]
    Path("a").write_text("\n".join(texts), "utf-8")
    assert len(list(hulhe.read_hands("a"))) >= len(texts) > 0

    def trial(rng):
        Path("a").write_text(damaged_text(rng.choice(texts), rng), "utf-8")
        for hand in hulhe.read_hands("a"):
            assert -sum(action.chips for action in hand.actions) <= sum(hand.winnings) <= 0

    trials(trial, 100)


def test_irc_archives(trials, command):
    archive("a", month())
    assert command("histories", "a") == 0 and len(list(hulhe.read_hands("a"))) == 2

    def trial(rng):
        name = rng.choice([*PDB, "hdb", "bytes"])
        tables = {key: damaged_text(own, rng) if key == name else own for key, own in PDB.items()}
        archive("a", month(hdb=damaged_text(HDB, rng) if name == "hdb" else HDB, pdb=tables))
        if name == "bytes":
            damage_bytes(Path("a"), rng)
        command(*rng.choice(HISTORIES).split())

    trials(trial, 60)


def test_protocol_lines(trials):
    line = "MATCHSTATE:1:30:rc/crc/rrc/cc:AsKs|2c2d/7h8h9d/Tc/Js"
    assert read_state(GAMES["holdem"], line)[0].hand == "2d2c"
    trials(lambda rng: read_state(GAMES["holdem"], damaged_text(line, rng)), 500)


@pytest.mark.parametrize("line", COMMANDS.strip().splitlines(), ids=lambda line: line.split()[0])
def test_arguments(line, trials, command):
    shutil.copy(STORED / "v1-leduc.h5", "leduc.h5")
    Path("a.log").write_text(LOG)
    Path("a.toml").write_text(RECIPE)
    Path("many.log").write_text(LOG * 20)
    assert command(*line.split()) == 0

    def trial(rng):
        words = line.split()
        place = rng.choice([i for i, word in enumerate(words) if i and word[0] != "-"])
        odd = rng.choice([*NUMBERS, *WORDS, ".", "a.log", "leduc.h5", "\udcff", "a:", "1e300"])
        altered = damaged_text(words[place], rng).lstrip("/")
        words[place] = odd if words[place].isdigit() or rng.random() < 0.5 else altered
        shutil.copy(STORED / "v1-leduc.h5", "leduc.h5")
        command(*words, *(["--json"] if rng.random() < 0.5 else []))

    trials(trial, 12)


def use_model(command):
    model = hulhe.load_model("a.h5")
    for name in model.predictors():
        model.predict("rc/c", "2c7dJs", predictor=name)
    return 0 <= model.strength("rc/cr", "2c7dJs") <= 1


def use_strategy(command):
    if command("info", "a.h5"):
        return False
    exploit = command("exploit", "a.h5", "--report", "a.html", "--threads", "1")
    match = command("match", "a.h5", "uniform", "--hands", "20", "--threads", "1")
    return exploit == match == 0


def use_checkpoint(command):
    recipe = str(STORED / "v1-buckets.toml")
    options = ("--method", "cfr-br", "--resume", "--iterations", "52", "-o", "a.h5")
    return command("solve", recipe, *options) == 0


@pytest.mark.parametrize("damage", [damage_hdf5, damage_bytes])
@pytest.mark.parametrize(
    ("stored", "name", "use"),
    [
        ("v1-leduc.h5", "a.h5", use_strategy),
        ("v1-cfr-br.h5", "a.h5", use_strategy),
        ("v1-cfr-br.checkpoint", "a.checkpoint", use_checkpoint),
        ("v1.model", "a.h5", use_model),
    ],
)
def test_stored_files(stored, name, use, damage, trials, command):
    shutil.copy(STORED / stored, name)
    assert use(command)

    def trial(rng):
        shutil.copy(STORED / stored, name)
        damage(Path(name), rng)
        use(command)

    trials(trial, 12)


@pytest.mark.parametrize(
    "text",
    ["a = " + "[" * 2000, "a = " + "9" * 5000, "a = 0x" + "f" * 5000, "a" + ".a" * 400_000],
    ids=range(4),
)
def test_toml_that_python_chokes_on_is_refused(text, cli):
    Path("a").write_text(text)
    assert "not valid TOML" in cli("solve", "a", status=2).err
    Path("a").write_text(PHH + text)
    assert "not valid TOML" in cli("histories", "a", status=2).err


@pytest.mark.parametrize(
    ("group", "key", "value"),
    [("provenance", "iterations", "x"), ("exploitability", "interval_mbb", [1.0])],
)
def test_a_strategys_damaged_notes_are_named(group, key, value, cli):
    with h5py.File(shutil.copy(STORED / "v1-leduc.h5", "a.h5"), "r+") as file:
        file[group].attrs[key] = value
    assert f"{key} in its {group}" in cli("info", "a.h5", status=2).err


def test_a_checkpoint_with_nan_is_refused(cli):
    with h5py.File(shutil.copy(STORED / "v1-dcfr.checkpoint", "a.checkpoint"), "r+") as file:
        file["regret/1/0"][0, 0, 0] = float("nan")
    options = [STORED / "v1-buckets.toml", "--resume", "-o", "a.h5"]
    assert "regret/1/0 is damaged" in cli("solve", *options, status=2).err


def endless_line(path):
    path.write_bytes(gzip.compress(b"STATE:0:") + gzip.compress(b"r" * 10**7) * 500)


def huge_month(path):
    member = tarfile.TarInfo("holdem/199504/hdb")
    member.size = 5 * 10**9
    path.write_bytes(gzip.compress(member.tobuf()) + gzip.compress(bytes(10**7)) * 501)


def huge_table(path):
    with h5py.File(shutil.copy(STORED / "v1-leduc.h5", path), "r+") as file:
        file.create_dataset("buckets/0/table", (10**7, 10**6), "u2", chunks=True)


def huge_text(path):
    with path.open("wb") as file:
        file.truncate(5 * 10**9)


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (endless_line, "histories a", "is over 1,000,000"),
        (endless_line, "score a", "is over 4,096"),
        (huge_text, "histories a", "is not text"),
        (huge_month, "histories a", "over 1 GB"),
        (huge_table, "info a", "of memory"),
        (huge_text, "solve a", "over 1 MB"),
        (huge_text, "solve --game a", "over 1 MB"),
    ],
)
def test_input_past_a_limit_is_refused_in_little_memory(make, arguments, message, cli):
    make(Path("a"))
    cli(*arguments.split(), status=2)  # so that imports are not counted
    tracemalloc.start()
    try:
        assert message in cli(*arguments.split(), status=2).err
        assert tracemalloc.get_traced_memory()[1] < 200_000_000
    finally:
        tracemalloc.stop()


def test_phh_pasted_from_a_page_reads_the_same(tmp_path):
    hands = []
    for text in (PHH, PHH.replace(" ", "\xa0")):
        (tmp_path / "a").write_text(text, "utf-8")
        hands += hulhe.read_hands(tmp_path / "a")
    assert hands[0] == hands[1] and hands[0].winnings == (6, -2, -4)
