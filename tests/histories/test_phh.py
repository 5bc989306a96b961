"""Against the Poker Hand History specification."""

from decimal import Decimal

import pytest

import hulhe
from tests.histories.samples import FILES, read, story

TO_THE_RIVER = "p2 cbr 20, p1 cc, d db 2c7dJs, p1 cc, p2 cc, d db 9h, p1 cc, p2 cc, d db Kc, "
SHOWDOWN = f"{TO_THE_RIVER}p1 cc, p2 cc"
STEAL = "p2 cbr 20, p1 f"


def phh(actions=STEAL, dealt="???? ????", **fields):
    deals = [f"d dh p{seat} {cards}" for seat, cards in enumerate(dealt.split(), 1)]
    fields = {
        "variant": "FT",
        "antes": [0] * len(deals),
        "blinds_or_straddles": [5, 10],
        "small_bet": 10,
        "big_bet": 20,
        "starting_stacks": [400] * len(deals),
        "actions": deals + actions.split(", "),
    } | fields
    return "".join(f"{key} = {value!r}\n" for key, value in fields.items())


def test_winnings_are_pots_after_the_rake():
    (hand,) = hulhe.read_hands(FILES / "winnings-rake.phh")
    assert (hand.players, hand.winnings) == (("bob", "ann"), (-20, 19))


@pytest.mark.parametrize(
    ("text", "nets"),
    [
        (phh(winnings=[0, 19]), (-10, 9)),
        (phh(winnings=[0, 29]), (-10, 9)),
        (phh(winnings=[0, 0]), (-10, 10)),
        (phh(winnings=[0, 19.5], starting_stacks=[float("inf")] * 2), (-10, Decimal("9.5"))),
        (phh(finishing_stacks=[390, 409]), (-10, 9)),
        (phh(f"{STEAL}, p2 sm AhAd # for fun, , # no action"), (-10, 10)),
        (phh(SHOWDOWN, "8c8d AhAd"), (-20, 20)),
        (phh(SHOWDOWN, "AcAs AhAd"), (0, 0)),
        (phh(f"{SHOWDOWN}, p1 sm -, p2 sm -", "AhAd 8c8d"), (20, -20)),
        (phh(f"{SHOWDOWN}, p1 sm 3c4d, p2 sm", "???? KhKd"), (20, -20)),
        (phh(f"{SHOWDOWN}, p1 sm ??Ad, p2 sm 3c4d"), (-20, 20)),
        (phh(f"{SHOWDOWN}, p1 sm ????, p2 sm ????", winnings=[39, 0]), (19, -20)),
        (phh(SHOWDOWN, finishing_stacks=[380, 420]), (-20, 20)),
        (
            phh(
                "p2 cbr 20, p1 cc, d db 2c7dJs, d db 9h, d db Kc, p1 sm 3c4d, p2 sm",
                starting_stacks=[15, 400],
            ),
            (15, -15),
        ),
    ],
    ids=range(14),
)
def test_who_wins_what(text, nets, tmp_path):
    hands, broken = read(text, tmp_path)
    assert ([hand.winnings for hand in hands], broken) == ([nets], [])


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (phh(SHOWDOWN), "unknown cards decide"),
        (phh(SHOWDOWN, "AhAd ????"), "unknown cards decide"),
        (phh(f"{SHOWDOWN}, p1 sm ????, p2 sm ????"), "unknown cards decide"),
        (phh(winnings=[20, 0]), "does not balance"),
        (phh(winnings=[0, 50]), "does not balance"),
        (phh(finishing_stacks=[390, 390]), "does not balance"),
        (phh(winnings=[20]), "2 seats"),
        (phh(winnings=["a", "b"]), "not all amounts"),
        (phh("p2 cbr 20"), "do not finish"),
        (phh("p1 f"), "'p1 f' is not possible"),
        (phh("p2 cbr 20, p1 cc, d db 2c7dJs, p2 cbr 10, p1 f"), "'p2 cbr 10' is not possible"),
        (phh(f"{SHOWDOWN}, p1 sm 3c4d, p2 sm -", "AhAd 8c8d"), "more than two cards"),
        (phh(small_bet="a"), "small_bet"),
    ],
    ids=range(13),
)
def test_nothing_is_made_up(text, told, tmp_path):
    hands, (reason,) = read(text, tmp_path)
    assert not hands and told in reason


def test_tables_of_any_name_among_metadata(tmp_path):
    headings = ["[hand-1]", "['a b'] # c", '["a]"]', "[day.1]", "[[hands]]", "[_7]"]
    notes = '_notes = """\n[not a table]\n"""\n[_source]\nvariant = "ours"\n[about]\nsite = 1\n'
    text = 'title = "Hands"\n' + "".join(f"{heading}\n{phh()}{notes}" for heading in headings)
    hands, broken = read(text, tmp_path)
    assert (len(hands), broken) == (len(headings), [])


@pytest.mark.parametrize(
    ("given", "names"),
    [(["", ""], ("p1", "p2")), (["a", ""], ("a", "p2")), (["a", "a"], ("a (p1)", "a (p2)"))],
)
def test_players_without_a_name_of_their_own_stay_apart(given, names, tmp_path):
    assert read(phh(players=given), tmp_path)[0][0].players == names


def test_the_big_blind_is_not_the_small_bet_or_a_straddle(tmp_path):
    (hand,), _ = read(phh("p2 cbr 14, p1 f", blinds_or_straddles=[2, 4]), tmp_path)
    assert (hand.big_blind, hand.bet_sizes) == (4, (10, 10, 20, 20))
    assert story(hand) == "0:0:blind:4 0:1:blind:2 0:1:raise:12 0:0:fold:0"
    assert hulhe.summarise_hands(tmp_path / "read")["players"][0]["mbb"] == -1000
    assert read(phh("p1 f", blinds_or_straddles=[5, 0]), tmp_path)[0][0].big_blind == 10
    straddled = phh("p1 f, p2 f", "???? ???? ????", blinds_or_straddles=[5, 10, 20])
    assert read(straddled, tmp_path)[0][0].big_blind == 10
