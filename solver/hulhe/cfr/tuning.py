"""The recipe keys that tune the methods which sample boards. A checkpoint stores them all."""

from dataclasses import dataclass

from hulhe.game.rules import Game
from hulhe.runtime.errors import HulheError, one_of, whole_number
from hulhe.runtime.keys import FLAG, Reader, by_round, key, listed, up_to, whole


def _boards(name: str, value: object, game: Game) -> tuple[int, ...]:
    boards = tuple(whole_number(name, ways, 1, 64) for ways in listed(value))
    if len(boards) != game.rounds or boards[0] != 1:
        raise HulheError(f"{name} is {value}, but it needs {game.rounds} numbers, the first 1.")
    cards = sum(ways * size for ways, size in zip(boards, game.board_cards, strict=True))
    if cards > len(game.deck().cards):
        raise HulheError(f"{name} = {value} takes {cards} cards, more than the deck. Lower it.")
    return boards


def _lines(name: str, value: object, _: Game) -> tuple[int | str, ...]:
    counts = tuple(
        one_of("number of lines", count, ("all",))
        if isinstance(count, str)
        else whole_number(name, count, 1, 10**9)
        for count in listed(value)
    )
    if "all" not in counts:
        raise HulheError(
            f'{name} is {value}, so the rarest lines might never be trained. Add "all" to the list.'
        )
    return counts


def _splits(name: str, value: object, _: Game) -> tuple[int, ...]:
    splits = tuple(whole_number(name, at, 1, 10**12) for at in listed(value))
    if list(splits) != sorted(set(splits)) or len(splits) > 8:
        raise HulheError(f"{name} is {value}, but it must be up to 8 rising iterations.")
    return splits


@dataclass(frozen=True)
class Sampling:
    """The keys of both `pcs` and `cfr-br`."""

    boards: tuple[int, ...] = key(
        (),
        Reader("A list with 1 to 64 for each round, the first 1", _boards),
        "The boards that an iteration deals under each earlier one",
        "All 1",
        stored_as="sample of boards",
    )
    keep_negative: tuple[float, ...] = key(
        (),
        by_round(up_to(1)),
        "The share of a negative regret that a visit leaves",
        "0.9 for `cfr-br`, 1 for `pcs`",
    )
    regret_power: float = key(1.0, up_to(1), "The regrets of iteration t weigh t to this power")
    baselines: bool = key(
        False,
        FLAG,
        "Whether the luck of the boards is taken out of values",
        stored_as="choice of baselines",
    )
    lines: tuple[int | str, ...] = key(
        (),
        Reader('A list of counts that includes `"all"`', _lines),
        "How many betting lines the iterations walk, in rotation",
        "All of them",
    )
    refine_at: tuple[int, ...] = key(
        (),
        Reader("Up to 8 rising numbers", _splits),
        "The iterations at which pooled buckets are split",
        "No pooling",
    )
    limps: float = key(
        0.0, up_to(0.5), "The share of all hands that limp in training. The result never limps."
    )
    start_iterations: int = key(
        0, whole(0, 10**9), "The iterations that a `--start` counts for", "Judged by measuring it"
    )


@dataclass(frozen=True)
class Tuning(Sampling):
    """Those, and the keys of `cfr-br` alone."""

    adversary_keep_negative: tuple[float, ...] = key(
        (),
        by_round(up_to(1)),
        "The share of the adversary's negative regrets that a visit leaves",
        "As `keep_negative`",
    )
    own_reach: bool = key(
        False,
        FLAG,
        "Whether a learner counts each hand by its own reach",
        stored_as="choice of own_reach",
    )
    blend: float = key(0.0, up_to(0.9), "The average strategy's share in what the adversary faces")
