"""How a range plays a decision, as the 13 by 13 grid of starting hands."""

from typing import Any

from hulhe.cards.notation import RANKS, parse_cards
from hulhe.cli.display import print_table
from hulhe.game.rules import Game
from hulhe.game.wording import class_name


def print_grid(game: Game, hands: dict[str, dict[str, Any]], words: dict[str, str]) -> None:
    """Each starting hand's commonest action. With one hole card, all the actions of each rank.

    Each of the `hands` has a `weight` and a `strategy`, and `words` name the legal actions.
    """
    taken: dict[str, dict[str, float]] = {}
    for name, hand in hands.items():
        if hand["weight"]:
            sums = taken.setdefault(class_name(parse_cards(name)), dict.fromkeys(words.values(), 0))
            for action, word in words.items():
                sums[word] += hand["weight"] * hand["strategy"][action]
    play = {
        name: {word: weight / sum(sums.values()) for word, weight in sums.items()}
        for name, sums in taken.items()
    }
    ranks = RANKS[::-1][: game.ranks]
    if game.hole_cards == 1:
        rows = [
            [rank, *map("{:.1%}".format, play[rank].values())] for rank in ranks if rank in play
        ]
        print_table([["Card", *words.values()], *rows], right=(1, 2, 3))
        print()
        return

    def cell(row: int, column: int) -> str:
        high, low = ranks[min(row, column)], ranks[max(row, column)]
        shares = play.get(high + low + ("" if high == low else "s" if row < column else "o"))
        if not shares:
            return "."
        word = max(shares, key=shares.__getitem__)
        return f"{word[0]}{100 * shares[word]:.0f}"

    lines = [[rank, *(cell(i, j) for j in range(len(ranks)))] for i, rank in enumerate(ranks)]
    for first, *cells in ([" ", *ranks], *lines):
        print(first, *(text.rjust(4) for text in cells))
    legend = ", ".join(f"{word[0]} {word}" for word in words.values())
    print(f"The commonest action ({legend}), in percent. Suited hands are above the pairs.\n")


def frequencies_row(decision: dict[str, Any], words: dict[str, str]) -> tuple[str, str]:
    """Who acts at a decision, and how often their whole range takes each action."""
    overall = decision["frequencies"]
    plays = overall and ", ".join(f"{word} {overall[action]:.1%}" for action, word in words.items())
    return f"Seat {decision['seat']} to act", plays or "never reached"
