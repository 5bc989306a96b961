"""Made-up hands, as a poker site and the IRC database write them."""

import io
import tarfile
from pathlib import Path

import hulhe

FILES = Path(__file__).parent / "files"
STARS = """PokerStars Hand #1:  Hold'em Limit (€0.50/€1.00 EUR) - 2020/02/03 4:05:06 ET
Table 'A 1/2' 6-max Seat #3 is the button
Seat 1: Zoé (€1,000.10 in chips)
Seat 2: Zoé: folds (€20 in chips)
Seat 3: a (b) (€0.80 in chips)
Seat 5: late (€20 in chips)
Zoé: posts small blind €0.25
Zoé: folds: posts big blind €0.50
*** HOLE CARDS ***
Dealt to Zoé [Ah Kd]
a (b): raises €0.30 to €0.80 and is all-in
late said, "Zoé: calls €5"
Zoé: raises €0.50 to €1.30
Zoé: folds: folds
Uncalled bet (€0.50) returned to Zoé
*** FLOP *** [2c 7d Js]
*** TURN *** [2c 7d Js] [3c]
*** RIVER *** [2c 7d Js 3c] [9h]
*** SHOW DOWN ***
a (b): shows [2d 2h] (three of a kind, Deuces)
a (b) collected €2.03 from pot
a (b) wins the €9 bounty for eliminating late
*** SUMMARY ***
Total pot €2.10 | Rake €0.07
"""
HDB = "100 1 1 3 2/35 0/0 0/0 1/45 2c 7d Js\n101 1 2 2 2/20 2/20 2/20 2/27 2c 7d Js 3c 9h\n"
PDB = {
    "a|b": "a|b 100 3 1 Bf - - - 500 5 0\na|b 101 2 2 Bk k k c 495 17 34 As Ad\n",
    "c": "c 100 3 2 Bc kQ - - 300 20 0\nc 101 2 1 Bc k k bA 17 17 0 Ks Kd\n",
    "d": "d 100 3 3 r b - - 900 30 55\n",
}


def story(hand):
    return " ".join(f"{a.round}:{a.seat}:{a.kind}:{a.chips}" for a in hand.actions)


def read(text, tmp_path):
    """The hands in a text, and the reasons for those that are broken."""
    (tmp_path / "read").write_text(text, "utf-8")
    skipped = []
    hands = list(hulhe.read_hands(tmp_path / "read", on_skip=skipped.append))
    return hands, [hand.reason for hand in skipped if hand.broken]


def archive(path, members):
    with tarfile.open(path, "w:gz") as file:
        for name, data in members.items():
            member, data = tarfile.TarInfo(name), data if isinstance(data, bytes) else data.encode()
            member.size = len(data)
            file.addfile(member, io.BytesIO(data))
    return path


def month(channel="holdem", hdb=HDB, pdb=PDB):
    tables = {f"{channel}/199504/pdb/pdb.{name}": text for name, text in pdb.items()}
    return {f"{channel}/199504/hdb": hdb, **tables}
