import bz2
import gzip
import lzma
import tracemalloc

import pytest

import hulhe
from hulhe import HulheError
from hulhe.game.acpc import format_definition
from hulhe.storage.text import printable, read_lines, read_text

NAMES = ("Zoé", "Müller", "£5", "€1 ₹2", "张三", "Иван", "Łukasz", "“x”", "😀", "a")
FRAMES = ("STATE:0:f:AsKs|2c2d:5|-5:{}|b\n", "# {}\nGAMEDEF\nlimit\n", 'game = "kuhn" # {}')


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"]
)
def test_short_files_are_read_rightly(encoding, tmp_path):
    for text in (frame.format(name) + pad for frame in FRAMES for name in NAMES for pad in "\n#"):
        text = text.encode(encoding, "replace").decode(encoding)
        (tmp_path / "a").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "a", "recipe") == text
        assert [*read_lines(tmp_path / "a", "log", 99)] == text.splitlines()


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be"])
def test_compressed_lines_with_any_ends(encoding, compress, tmp_path):
    lines = ["plain text comes first"] * 20 + [f"Zoé calls €{n}" for n in range(3000)]
    for end in ("\r\n", "\r"):
        (tmp_path / "a").write_bytes(compress(end.join(lines).encode(encoding)))
        assert [*read_lines(tmp_path / "a", "log", 99)] == lines


@pytest.mark.parametrize(
    ("name", "encoding", "before", "after"),
    [
        ("José", "utf-8", 0, b"Jos\xc3"),
        ("José", "utf-8-sig", 0, b"Jos\xc3"),
        ("José", "utf-16", 0, b"\n"),
        ("José", "utf-16-le", 0, b"\n"),
        ("Дмитрий", "cp1251", 0, b""),
        ("José", "cp1252", 3_000_000, b""),
        ("José", "utf-8", 3_000_000, b""),
        ("José", "utf-8", 9_000_000, b""),
        ("José", "cp1252", 9_000_000, b""),
    ],
)
def test_a_name_survives_a_damaged_end_or_a_long_plain_start(
    name, encoding, before, after, tmp_path
):
    plain, line = "# a comment " * 50 + "\n", f"{name}: raises $2 to $4"
    text = plain * (before // len(plain)) + f"{line}\n" * 20
    (tmp_path / "a").write_bytes(text.encode(encoding) + after)
    assert [*read_lines(tmp_path / "a", "log", 999)].count(line) == 20


def test_a_line_may_be_as_long_as_the_limit(tmp_path):
    (tmp_path / "a").write_bytes(b"abc\r\nabc")
    assert [*read_lines(tmp_path / "a", "log", 3)] == ["abc", "abc"]
    with pytest.raises(HulheError, match=r"Line 1 .* over 2 characters"):
        next(read_lines(tmp_path / "a", "log", 2))


def test_a_huge_file_of_zeros_is_refused_from_its_start(tmp_path):
    with (tmp_path / "a").open("wb") as file:
        file.truncate(5 * 10**9)
    tracemalloc.start()
    try:
        with pytest.raises(HulheError, match="not a text file"):
            next(read_lines(tmp_path / "a", "log", 10**6))
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()


def test_printable_text_keeps_letters_and_escapes_commands():
    assert printable("Zoé 张三 a\\b") == "Zoé 张三 a\\b"
    assert printable("\0\r\n\x9b\u202e\udcff") == r"\x00\r\n\x9b\u202e\udcff"


def test_files_whose_names_are_not_text_give_names_that_can_be_stored(leduc, tmp_path):
    leduc.save(opponent := tmp_path / "\udcff.h5")
    (game := tmp_path / "\udcff.game").write_text(format_definition(leduc.game))
    (recipe := tmp_path / "\udcff.toml").write_text('game = "leduc"')
    hulhe.solve(recipe, start=opponent, iterations=2).save(tmp_path / "a.h5")
    hulhe.solve(game=game, iterations=2).save(tmp_path / "b.h5")
    hulhe.counter(opponent, iterations=2).strategy.save(tmp_path / "c.h5")
    assert hulhe.load(tmp_path / "b.h5").game.name == r"\udcff"
    assert hulhe.load(tmp_path / "c.h5").info()["opponent"] == r"\udcff"
