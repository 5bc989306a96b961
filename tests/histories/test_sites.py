from decimal import Decimal

import pytest

import hulhe
from hulhe.histories.money import read_money
from tests.histories.samples import FILES, STARS, read, story


def sample(name):
    return (FILES / f"{name}.txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "nets"),
    {
        "888-dot-thousands": "bob -600, ann 600",
        "bovada": "Big Blind -4, Dealer 4",
        "bovada-no-streets": "Small Blind -11, Big Blind -2, UTG -3, Dealer 15",
        "everest-tracker-export": "bob -80, ann 80",
        "party-converted": "bob -2, ann 2",
        "stars-converted-walk": "bob 2, ann -2",
        "stars-fixed-limit": "bob -6, ann 5.5",
        "fulltilt-2016-header": "bob -2, ann 2",
        "party-balance-summary": "bob -2, ann 2",
        "party-chat": "Müller -2000, Zoé 2000",
        "party-no-blind-lines": "bob -200, ann 200",
        "party-nul": "bob -2, ann 2, bob -2, ann 2",
        "party-poster-unseated": "bob -2, ann 2",
        "party-two-winners": "bob 0, ann 0",
        "stars-like-names": "a_b -3000, a b 3000",
        "stars-name-with-number": "Müller -3000, x (1) 3000",
        "stars-no-break-spaces": "Müller -3000, Zoé 3000",
        "stars-rupees": "bob -2, ann 2",
        "stars-tracker-export": "bob -2, ann 1.8",
    }.items(),
)
def test_each_layout_gives_its_seats_and_nets(name, nets):
    hands = hulhe.read_hands(FILES / f"{name}.txt")
    seats = [seat for hand in hands for seat in zip(hand.players, hand.winnings, strict=True)]
    assert ", ".join(f"{player} {float(net):g}" for player, net in seats) == nets


def test_stacks_are_known_only_if_every_seat_is_listed():
    names = ("888-dot-thousands.txt", "party-poster-unseated.txt")
    hands = hulhe.read_hands(FILES / name for name in names)
    assert [hand.stacks for hand in hands] == [(4000, 4000), None]


@pytest.mark.parametrize(
    ("text", "amount"),
    {
        "1.200": "1200", "1,200": "1200", "1.200,5": "1200.5", "1 200,50": "1200.5", "0,5": "0.5",
        "1'200.50": "1200.5", "1,20,000": "120000", "1.200.000": "1200000", "0.125": "0.125",
        "12.50": "12.5", "1200.25": "1200.25",
    }.items(),
)  # fmt: skip
def test_numbers_of_any_country(text, amount):
    assert read_money(text) == Decimal(amount)


@pytest.mark.parametrize("text", ["1.2.3", "1,200,5", "1.200.5"])
def test_a_number_of_no_country_is_refused(text):
    with pytest.raises(hulhe.HulheError, match="not an amount"):
        read_money(text)


SAID = (
    "folds", "wins $9 USD", "calls [$1 USD]", "Seat 2 is the button", "posts big blind [$1 USD].",
    "shows [ 3c, 3d ]", "** Dealing Turn ** [ 9h ]", "Dealt to ann [ 3c 3d ]", "x.bob wins $1 USD",
    "***** Hand History for Game 9 *****", "see PokerStars Hand #9: bob: folds",
)  # fmt: skip


@pytest.mark.parametrize(
    ("name", "chat"),
    [
        ("party-two-winners", "ann: {}"),
        ("party-poster-unseated", "someone (Observer): {}"),
        ("888-dot-thousands", "bob: {}"),
        ("stars-rupees", 'ann said, "{}"'),
        ("stars-rupees", 'ann: folds [observer] said, "{}"'),
    ],
)
def test_chat_after_any_line_changes_nothing(name, chat, tmp_path):
    lines, expected = sample(name).splitlines(), read(sample(name), tmp_path)
    for words in SAID:
        noisy = lines[:3] + [f"{chat.format(words)}\n{line}" for line in lines[3:]]
        assert read("\n".join(noisy), tmp_path) == expected, words


@pytest.mark.parametrize("name", ["party-two-winners", "party-balance-summary", "stars-rupees"])
@pytest.mark.parametrize(
    "player",
    ["x (1)", "5", "$9 to 7", "bob folds", "bob wins $3", "wins", "Seat 2", "Total", "[3c 3d]"],
)
def test_a_name_is_never_an_amount_or_an_action(name, player, tmp_path):
    (expected,), _ = read(sample(name), tmp_path)
    hands, broken = read(sample(name).replace("ann", player), tmp_path)
    assert (hands, broken) == ([expected._replace(players=("bob", player))], [])


@pytest.mark.parametrize(
    ("name", "old", "new", "told"),
    [
        ("party-two-winners", "ann wins $2", "ann wins $3", "does not balance"),
        ("party-two-winners", "Ace.ann wins $2 USD", "Ace.", "does not balance"),
        ("party-no-blind-lines", "wins 500", "wins 490", "does not balance"),
        ("888-dot-thousands", "1.200", "1.199", "does not balance"),
        ("stars-rupees", "collected Rs. 4 from", "collected Rs. 3.90 from", "rake of 0"),
        ("stars-rupees", "calls Rs. 1", "calls one 1", "cannot be read"),
        ("party-two-winners", "bob calls [$1 USD]\n", "", "neither calls nor folds"),
        ("party-two-winners", "calls [$1 ", "calls [$0.90 ", "limits do not allow"),
        ("party-chat", "Müller checks", "Müller folds\nMüller checks", "after folding"),
        ("bovada", "Calls $2", "Calls two", "cannot be read"),
        ("bovada", "Big Blind : Calls $2", "", "neither calls nor folds"),
        ("bovada", "Hand result $8", "Hand result $11", "does not balance"),
        ("bovada", "Total Pot($8)", "Seat 1: Dealer ($9 in chips)", "runs into"),
        ("stars-converted-walk", "collected $2", "collected $1", "does not balance"),
        ("stars-rupees", "on the Flop", "\nOther Hand #1:\n*** HOLE CARDS ***", "runs into"),
    ],
)
def test_a_hand_that_does_not_add_up_is_broken(name, old, new, told, tmp_path):
    hands, (reason,) = read(sample(name).replace(old, new), tmp_path)
    assert not hands and told in reason


THREE_SEATS = sample("party-no-blind-lines").replace("Trny:500 Level:2\n", "Seat 3: cy ( 900 )\n")
BLINDS_IMPLIED = "0:1:blind:50 0:0:blind:100 0:1:raise:150 0:0:call:100"


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        (THREE_SEATS, BLINDS_IMPLIED),
        (THREE_SEATS.replace("  Stakes(100/200)", " Stakes(50/100)"), BLINDS_IMPLIED),
        (
            THREE_SEATS.replace("ann raises [150]", "cy folds\nann raises [200]"),
            "0:0:blind:100 0:1:fold:0 0:2:raise:200 0:0:call:100",
        ),
        (
            sample("party-poster-unseated").replace(
                "].\nbob posts", "].\nann is sitting outbob posts"
            ),
            "0:1:blind:0.50 0:0:blind:1 0:1:raise:1.50",
        ),
        (
            sample("party-balance-summary").replace("1/2 Texas", "0.50/1 Texas"),
            "0:1:blind:0.50 0:0:blind:1 0:1:raise:1.50",
        ),
    ],
    ids=["not dealt in", "new level", "no small blind", "lines run on", "blinds in the header"],
)
def test_the_play_settles_who_posts_what(text, opening, tmp_path):
    (hand,), _ = read(text, tmp_path)
    assert story(hand).startswith(opening)


def test_an_unseated_player_sits_where_they_act(tmp_path):
    text = sample("party-poster-unseated").replace("bob has", "Seat 4: cy ( $9 USD )\nbob has")
    text = text.replace("ann posts", "cy posts").replace("[$1.50 USD]", "[$2 USD]\ncy folds")
    (hand,), _ = read(text.replace("$5 USD", "$5.50 USD"), tmp_path)
    assert (hand.players, hand.winnings) == (("cy", "bob", "ann"), (-0.5, -2, 2.5))


def test_full_tilts_own_layout(tmp_path):
    text = """Full Tilt Poker Game #1: Table A - 2K/4K - Limit Hold'em - 1:02:03 ET - 2010/03/04
        Seat 1: ann (50,000)\nSeat 2: bob (50,000), is sitting out
        ann posts the small blind of 1,000\nbob posts the big blind of 2,000
        The button is in seat #1\n*** HOLE CARDS ***\nann raises to 4,000\nbob folds
        Uncalled bet of 2,000 returned to ann\nann wins the pot (4,000)
        *** SUMMARY ***\nTotal pot 4,000 | Rake 0\nSeat 1: ann (small blind) collected (4,000)"""
    for variant in (text, text.replace("ann wins the pot (4,000)", "")):
        (hand,), _ = read(variant, tmp_path)
        assert (hand.big_blind, hand.winnings) == (2000, (-2000, 2000))


def test_files_joined_without_a_line_end(tmp_path):
    texts = [sample(name).strip() for name in ("stars-rupees", "party-chat", "stars-rupees")]
    hands, broken = read("".join(texts), tmp_path)
    assert [hand.winnings[1] for hand in hands] == [2, 2000, 2] and not broken


def test_names_that_are_alike_once_safe_stay_two_players(cli):
    cli("histories", FILES / "stars-like-names.txt", "--to", "acpc", "-o", "a.log")
    (hand,) = hulhe.read_hands("a.log")
    assert (hand.players, hand.winnings) == (("a_b", "a_b_2"), (-30, 30))


@pytest.mark.parametrize("to", ["phh", "acpc"])
def test_a_name_reaches_no_terminal_or_file_with_its_control_codes(cli, tmp_path, to):
    name = "a\x1b[2J\x9b\u202en"
    text = sample("stars-like-names").replace("a b", name)
    broken = STARS.replace("Zoé", name).replace("to €1.30", "to €9")
    (tmp_path / "a").write_text(text + broken, "utf-8")
    shown = cli("histories", "a", "--to", to, "-o", "b")
    for output in (shown.out, shown.err, (tmp_path / "b").read_text("utf-8")):
        assert "[2J" in output and output.replace("\n", "").isprintable()
    if to == "phh":
        assert name in next(hulhe.read_hands("b")).players


def test_bovadas_rounds_are_found_from_the_play_where_no_line_deals_them(tmp_path):
    (hand,), _ = read(sample("bovada-no-streets"), tmp_path)
    assert story(hand) == (
        "0:0:blind:1 0:1:blind:2 0:2:ante:1 0:2:blind:2 0:2:check:0 0:3:raise:4 0:0:call:3 "
        "0:1:fold:0 0:2:fold:0 1:0:check:0 1:3:bet:2 1:0:call:2 2:0:check:0 2:3:check:0 "
        "3:0:bet:4 3:3:raise:5 3:0:call:1"
    )
    assert (hand.hands, hand.board) == (("AsJs", "8d3h", "9c4d", "QsQh"), "Jd7c2s6h3c")


@pytest.mark.parametrize(
    ("play", "opening", "nets"),
    [
        ("Big Blind : All-in $1.50|Dealer : Calls $0.50", "0:0:blind:1.50 0:1:call", (-1.5, 1.5)),
        (
            "Big Blind : Big blind $2|Dealer : Calls $1|Big Blind : All-in(raise) $1 to $3"
            "|Dealer : Calls $1",
            "0:0:blind:2 0:1:call:1 0:0:raise:1 0:1:call:1",
            (-3, 3),
        ),
    ],
    ids=["as the blind", "after a limp"],
)
def test_an_all_in_before_the_flop_at_bovada(play, opening, nets, tmp_path):
    blind, *actions = play.split("|")
    top, deal = sample("bovada").splitlines()[:5], sample("bovada").splitlines()[6:9]
    lines = [*top, blind, *deal, *actions, f"Dealer : Hand result ${2 * nets[1]:g}"]
    (hand,), _ = read("\n".join(lines), tmp_path)
    assert story(hand).startswith(f"0:1:blind:1 {opening}")
    assert (hand.big_blind, hand.winnings) == (2, nets)


def test_heads_up_the_small_blind_is_the_button_where_no_line_says_so(tmp_path):
    text = sample("stars-fixed-limit")
    assert read(text.replace(" Seat #1 is the button", ""), tmp_path) == read(text, tmp_path)


def test_a_raise_may_count_a_short_all_in_as_a_whole_bet(tmp_path):
    text = STARS.replace("€0.50 to €1.30", "€0.70 to €1.50")
    assert read(text, tmp_path)[0][0].winnings == read(STARS, tmp_path)[0][0].winnings
    assert "limits do not allow" in read(STARS.replace("to €1.30", "to €1.60"), tmp_path)[1][0]
