"""Seeded damage to text and to HDF5 files."""

import errno
import re
from contextlib import contextmanager

import h5py
import numpy as np

from hulhe.storage.checksum import BLOCK_BYTES

NUMBERS = ("0", "-1", "1", "2", "7", "0.5", "1e999", "nan", "inf", "9" * 30, "9" * 5000, "٣", "²")
WORDS = ("", " ", '""', "[]", "{}", "true", "é", "\ufeff", "\t", "[" * 2000, "As", "??", "1,,2")
VALUES = (
    *(0, -1, 2**40, 0.5, np.nan, np.inf, True, "", "x", "{}", "[]", "null", np.bytes_(b"\xff")),
    *(np.zeros(0), np.zeros((2, 2)), np.array([b"a", b"b"]), np.zeros(2, "i4,f4"), 1j),
    h5py.Empty("f4"),
)


def damaged_text(text, rng):
    """With up to three changes to its numbers, words, spans or lines."""
    for _ in range(rng.choice((1, 1, 2, 3))):
        kind = rng.choice((r"\d+", r"\d+", r"\w+", r"\W", r"\S+", r".*\n?", r"(?s).{1,9}"))
        if not (spans := [span for span in re.finditer(kind, text) if span[0]]):
            continue
        chosen, other = rng.choice(spans), rng.choice(spans)[0]
        choices = [NUMBERS] if kind == r"\d+" else [WORDS, NUMBERS, [other], [other], [""]]
        new = rng.choice(rng.choice([*choices, [chosen[0] * 2]]))
        rest = text[chosen.end() :] if rng.random() > 0.03 else ""
        text = text[: chosen.start()] + new + rest
    return text


def damage_bytes(path, rng):
    data = bytearray(path.read_bytes())
    data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    path.write_bytes(data)


@contextmanager
def altered(path):
    """A new file, open for changes and with its checksum blanked, as the manual says."""
    with open(path, "r+b") as raw:
        raw.write(bytes(BLOCK_BYTES))
    with h5py.File(path, "r+") as file:
        yield file


def damage_hdf5(path, rng):
    """Change one dataset or attribute, in a file that stays valid HDF5."""
    with h5py.File(path, "r+") as file:
        names = ["/"]
        file.visit(names.append)
        places = [(file[name].attrs, key) for name in names for key in file[name].attrs]
        holder, key = rng.choice(places + [(file, name) for name in names[1:]])
        old = holder[key]
        old = old[()] if isinstance(old, h5py.Dataset) else old
        del holder[key]
        if rng.random() > 0.15:
            holder[key] = _changed(old, rng) if rng.random() < 0.6 else rng.choice(VALUES)


def _changed(old, rng):
    if isinstance(old, str | bytes):
        return damaged_text(old if isinstance(old, str) else old.decode(), rng)
    if not (isinstance(old, np.ndarray) and old.size and old.dtype.kind in "iuf"):
        return rng.choice(VALUES)
    poked, extremes = old.copy(), np.array([-1, 255, 65_535, 2**31 - 1]).astype(old.dtype)
    poked.flat[rng.randrange(old.size)] = rng.choice([*extremes, old.max()])
    reshaped = (old[:-1], old[..., :0], old[..., :-1], old[None], old.T, np.concatenate([old, old]))
    return rng.choice([poked] * 4 + [*reshaped, old.astype("i8"), old.astype(">f4")])


def refuse(*_, **__):
    """As Windows does, when a file that is open elsewhere is to be replaced."""
    raise PermissionError(errno.EACCES, "Permission denied")
