from collections import Counter

import numpy as np
import pytest

from hulhe import HulheError, odds
from hulhe.cards.deck import deck_of
from hulhe.cards.kinds import DRAWS, MADE_HANDS, draws, made_hands
from hulhe.cards.notation import format_cards, parse_cards
from hulhe.cards.ranges import parse_range
from tests.naive.cards import RANKS, rank

DECK = deck_of(13, 4, 2)


def best(cards):
    return rank(tuple(sorted(cards))) if cards else (-1, [])


def naive_made_hand(hand, board):
    category, ranks = best(hand + board)
    if (category, ranks) == best(board):
        return "no made hand"
    held, shown = ([RANKS.index(card[0]) for card in cards] for cards in (hand, board))
    if category in (4, 5, 6, 8):
        return {4: "straight", 5: "flush", 6: "full house", 8: "straight flush"}[category]
    mine = [r for r in ranks[: {0: 0, 1: 1, 2: 2, 3: 1, 7: 1}[category]] if r in held]
    if not mine:
        return "ace high" if 12 in held else "no made hand"
    if category == 7:
        return "quads"
    if category == 3:
        return "set" if held.count(mine[0]) == 2 else "trips"
    if len(mine) == 2:
        return "two pair"
    if all(mine[0] > r for r in shown):
        return "overpair"
    if all(mine[0] < r for r in shown):
        return "underpair"
    higher = len({r for r in shown if r > mine[0]})
    return ["top pair", "middle pair", "weak pair"][min(higher, 2)]


def best_straight(cards):
    held = {card[0] for card in cards}
    return max((i for i in range(10) if set(("A" + RANKS)[i : i + 5]) <= held), default=-1)


def naive_draws(hand, board, ranks):
    kinds, category = set(), best(hand + board)[0]
    suits = Counter(card[1] for card in hand + board)
    suited = max(suits[card[1]] for card in hand) if category < 5 and len(ranks) >= 5 else 0
    outs = [r for r in ranks if best_straight([*hand, *board, r]) > best_straight([*board, r])]
    if suited == 4:
        kinds.add("flush draw")
    if suited == 3 and len(board) <= 3:
        kinds.add("backdoor flush draw")
    if outs and category < 4:
        kinds.add("gutshot" if len(outs) == 1 else "open-ended straight draw")
    above = all(RANKS.index(a[0]) > RANKS.index(b[0]) for a in hand for b in board)
    if above and naive_made_hand(hand, board) in ("ace high", "no made hand"):
        kinds.add("overcards")
    return kinds if kinds and len(board) < 5 else {"no draw"}


@pytest.mark.parametrize("shape", [(13, 4, 2), (5, 4, 2), (7, 2, 2), (3, 2, 1), (13, 4, 1)])
def test_kinds_match_their_naive_twins(shape):
    deck, rng = deck_of(*shape), np.random.default_rng(0)
    for size in [0, 1, 2, *[3, 4, 5] * 12]:
        board = rng.permutation(deck.cards)[:size].tolist()
        made, drawing = made_hands(deck, board), draws(deck, board)
        shown = [format_cards([card]) for card in board]
        for hand in rng.permutation(len(deck.hands))[:40]:
            held = [format_cards([card]) for card in deck.hands[hand]]
            if set(held) & set(shown):
                expected = "no made hand", set()
            else:
                expected = (
                    naive_made_hand(held, shown),
                    naive_draws(held, shown, RANKS[-deck.ranks :]),
                )
            kinds = {DRAWS[i] for i in np.flatnonzero(drawing[:, hand])}
            assert (MADE_HANDS[made[hand]], kinds) == expected, (held, shown)


@pytest.mark.parametrize(
    "case",
    [
        "Js7s2d JhJd: set", "Js7s2d QhQd: overpair", "Js7s2d 9h9d: middle pair",
        "Js7s2d Ah7h: middle pair", "Js7s2d Ah2h: weak pair", "Js7s3d 2h2c: underpair",
        "Js7s2d AsKs: ace high, flush draw, overcards", "Js7s2d Ts9h: no made hand, gutshot, "
        "backdoor flush draw", "Ks7h7d KhQc: top pair", "Ks7h7d AhAc: overpair",
        "Ks7h7d Ac7c: trips", "Ks7h7d KhKc: full house", "KsKh7d6c2s 7h6h: middle pair",
        "7s6h2d2c 7h6c: two pair", "KsKh7d7c9s 2h2d: no made hand", "7s7h7d7c2s AhKd: ace high",
        "5s6h7d8c9s AhAd: no made hand", "5s6h7d8c9s Th2d: straight", "As9s7s5s3s Ks2d: flush",
        "As9s7s5s3s 2s2d: no made hand", "9s8h2d 7c6c: no made hand, open-ended straight draw",
        "Js9h7d Kc10c: no made hand, open-ended straight draw", "KsQhJd Ac2c: ace high, gutshot",
        "9s8h7d6c 3c2c: no made hand", "Js7s2d4c9h AsKs: ace high",
    ],
)  # fmt: skip
def test_hands_are_named_as_players_name_them(case):
    cards, names = case.split(": ")
    board, held = map(parse_cards, cards.split())
    hand = DECK.hand_index(held)
    drawing = [DRAWS[i] for i in np.flatnonzero(draws(DECK, board)[:-1, hand])]
    assert [MADE_HANDS[made_hands(DECK, board)[hand]], *drawing] == names.split(", ")


@pytest.mark.parametrize(
    ("text", "count"),
    {
        "set": 9, "two pair": 27, "overpair": 18, "top pair": 120, "Top-Pair": 120, "toppair": 120,
        "top pair+": 174, "top pair +:50%, any": 1326 - 87, "flush draw": 55, "bottom pair": 120,
        "set:0.5, two pair\nAA KK": 43.5, "AK & flush draw": 1, "weak pair & flush draw": 10,
        "flush, set": 9, "[50]set[/50]": 4.5, "50: set, two pair": 18, "no made hand+": 1176,
    }.items(),
)  # fmt: skip
def test_a_range_names_kinds(text, count):
    assert parse_range(text, DECK, parse_cards("Js7s2d")).sum() == count


def test_other_games_keep_their_own_ranking_and_last_card():
    deck, board = deck_of(13, 4, 1), parse_cards("9s8s")
    counts = [parse_range(kind, deck, board, three_card=True).sum() for kind in ("flush", "flush+")]
    assert counts == [9, 17]
    assert parse_range("no draw", DECK, parse_cards("Js7s2d"), to_come=0).sum() == 1176


@pytest.mark.parametrize(
    ("text", "board", "message"),
    [
        ("top pair", "", "no board"), ("flush", "Js7s2d", "empty on this board"),
        ("top piar", "Js7s2d", "Did you mean 'top pair'"), ("gutshot+", "Js7s2d", "unclear"),
        ("top pair + flush draw", "Js7s2d", "with &"), ("set &", "Js7s2d", "not part"),
        ("AKs flush draw", "Js7s2d", "comma"),
    ],
)  # fmt: skip
def test_what_is_refused(text, board, message):
    with pytest.raises(HulheError, match=message):
        parse_range(text, DECK, parse_cards(board))


def test_odds_pass_their_board():
    assert odds("QhQd", "2c7d9hJs4c", "set") == odds("QhQd", "2c7d9hJs4c", "JJ,99,77,44,22")
