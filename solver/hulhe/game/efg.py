"""A small game as a Gambit extensive-form (.efg) file."""

from collections.abc import Iterator
from itertools import combinations, count
from math import prod

from hulhe.cards.deck import one_board
from hulhe.cards.notation import format_cards
from hulhe.cards.ranking import strengths
from hulhe.game.betting import ACTION_NAMES, ACTIONS
from hulhe.game.rules import Game
from hulhe.runtime.errors import HulheError

_MOST_NODES = 5_000_000

Cards = tuple[int, ...]


def efg_lines(game: Game) -> Iterator[str]:
    """The file's lines. Information sets are named `hand|board|history`."""
    nodes = sum(
        game.hand_pairs
        * prod(game.ways_to_deal(dealt) for dealt in range(r + 1))
        * game.betting.entry_count(r)
        * (len(rules.decisions) + len(rules.ends))
        for r, rules in enumerate(game.betting.rounds)
    )
    if nodes > _MOST_NODES:
        raise HulheError(
            f"{game.name} has {nodes:,} nodes, and an .efg file is limited to {_MOST_NODES:,}. "
            "Choose a smaller game with --game."
        )
    return _Writer(game).lines()


class _Writer:
    def __init__(self, game: Game) -> None:
        self._game, self._deals = game, count(1)
        self._information_sets: tuple[dict[str, int], ...] = ({}, {})
        self._outcomes: dict[int, int] = {}

    def lines(self) -> Iterator[str]:
        title = self._game.name.replace('"', "'").replace("\\", "/")
        yield f'EFG 2 R "{title}" {{ "Seat 0" "Seat 1" }} ""\n'
        yield from self._deal((), (), 0, "", 0)

    def _deal(
        self, hands: tuple[Cards, ...], board: Cards, round_: int, earlier: str, stake: int
    ) -> Iterator[str]:
        """Deal the next private hand or, when both are out, this round's board."""
        game, gone = self._game, sum(hands, board)
        size = game.hole_cards if len(hands) < 2 else game.board_cards[round_]
        ways = list(
            combinations([int(card) for card in game.deck().cards if card not in gone], size)
        )
        if size:
            listed = " ".join(f'"{format_cards(way[::-1])}" 1/{len(ways)}' for way in ways)
            yield f'c "" {next(self._deals)} "" {{ {listed} }} 0\n'
        for way in ways:
            if len(hands) < 2:
                yield from self._deal((*hands, way[::-1]), board, round_, earlier, stake)
            else:
                yield from self._bet(hands, board + way[::-1], round_, earlier, "", stake)

    def _bet(
        self,
        hands: tuple[Cards, ...],
        board: Cards,
        round_: int,
        earlier: str,
        history: str,
        stake: int,
    ) -> Iterator[str]:
        rules = self._game.betting.rounds[round_]
        seat, paid = rules.actor(history), stake + min(rules.paid(history))
        if actions := rules.actions(history):
            name = f"{format_cards(hands[seat])}|{format_cards(board)}|{earlier}{history}"
            known = self._information_sets[seat]
            listed = " ".join(f'"{ACTION_NAMES[ACTIONS.index(action)]}"' for action in actions)
            number = known.setdefault(name, len(known) + 1)
            yield f'p "" {seat + 1} {number} "{name}" {{ {listed} }} 0\n'
            for action in actions:
                yield from self._bet(hands, board, round_, earlier, history + action, stake)
        elif history.endswith("f"):
            yield self._outcome(-paid if seat else paid)
        elif round_ + 1 < self._game.rounds:
            yield from self._deal(hands, board, round_ + 1, f"{earlier}{history}/", paid)
        else:
            deck = self._game.deck()
            ranks = strengths(deck, one_board(board), self._game.three_card)[0]
            first, second = (int(ranks[deck.hand_index(list(hand))]) for hand in hands)
            yield self._outcome(paid * ((first > second) - (first < second)))

    def _outcome(self, chips: int) -> str:
        number = self._outcomes.setdefault(chips, len(self._outcomes) + 1)
        return f't "" {number} "" {{ {chips}, {-chips} }}\n'
