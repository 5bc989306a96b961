"""The keys of a recipe's `[[round]]` tables."""

from collections.abc import Mapping
from math import prod
from typing import Any, NamedTuple

from hulhe.abstraction.bucket_data import plain_data, read_bucket_data
from hulhe.abstraction.kinds import CARD_KINDS
from hulhe.abstraction.plans import BettingPlan, CardPlan
from hulhe.game.rules import Game
from hulhe.runtime.errors import HulheError, one_of, whole_number
from hulhe.runtime.keys import is_list, listed, read_string, read_table

MAX_BUCKETS = 65_536
#: As a round's `adversary`, this gives it the learner's buckets.
SHARED = "shared"

#: For each key, what it sets, its values and its default, as the manual gives them.
_CARD_KEYS = {
    "cards": ("What hands are grouped by", "[A kind](../abstraction.md#cards)", "`lossless`"),
    "buckets": (
        "How many groups there are, or with `table`, [the groups themselves]"
        "(../abstraction.md#buckets-from-data)",
        f"A number, or up to three whose product it is; {MAX_BUCKETS:,} at most",
        "Required, except with `lossless` and `none`",
    ),
    "recall": ("Whether earlier buckets are remembered", "`imperfect` or `perfect`", "`imperfect`"),
    "board_buckets": ("The clusters of boards, each with its own `buckets`", "1 to 1,024", "1"),
    "function": (
        "With that kind, [your own buckets or feature](../abstraction.md#your-own-buckets)",
        "`module:name`",
        "None",
    ),
}
_BETTING_KEYS = {
    "cap": ("A [lower cap](../abstraction.md#betting)", "From 0 to the game's cap", "The game's"),
    "remove": ("Histories whose last action is left out", 'A list, such as `["c"]`', "None"),
}
_SEAT_KEYS = {
    f"seat{seat}": (
        f"[Seat {seat}'s own abstraction](../abstraction.md#each-seats-own-abstraction)",
        "A table of the keys above",
        "The round's",
    )
    for seat in (0, 1)
}
ROUND_KEYS = _CARD_KEYS | _BETTING_KEYS | _SEAT_KEYS
ROUND_KEYS["adversary"] = (
    "[The `cfr-br` adversary's buckets](../abstraction.md#the-adversary), before the last round",
    f'A table of `cards`, `buckets` and `board_buckets`, or `"{SHARED}"` for the learner\'s',
    "None where that fits, and else the learner's",
)


class RoundPlan(NamedTuple):
    """One `[[round]]` table."""

    keys: dict[str, Any]  #: as they were given, in plain values
    cards: tuple[CardPlan, ...]  #: by seat
    betting: tuple[BettingPlan, ...]  #: by seat
    adversary: CardPlan | str | None  #: its own buckets, `SHARED`, or None if it is not given


def read_rounds(given: object, game: Game) -> tuple[RoundPlan, ...]:
    """The plans of the `[[round]]` tables. With none, nothing is abstracted."""
    tables = [{}] * game.rounds if given is None else listed(given)
    if len(tables) != game.rounds:
        raise HulheError(
            f"The recipe has {len(tables)} [[round]] tables, but {game.name} has {game.rounds} "
            "rounds. Give one for each round, or none."
        )
    plans = []
    for r, table in enumerate(tables):
        try:
            plans.append(_round_plan(table, game, r))
        except HulheError as error:
            raise HulheError(f"In round {r + 1}: {error}") from None
    return tuple(plans)


def _round_plan(table: object, game: Game, r: int) -> RoundPlan:
    keys = _plain("[[round]]", table, ROUND_KEYS)
    for name in _SEAT_KEYS.keys() & keys:
        keys[name] = _plain(name, keys[name], _CARD_KEYS | _BETTING_KEYS)
    by_seat = [_for_seat(keys, game, r, seat) for seat in (0, 1)]
    first = _card_plan(by_seat[0], game, r)
    cards = first, first if by_seat[1] is by_seat[0] else _card_plan(by_seat[1], game, r)
    betting = tuple(_betting_plan(own, game.caps[r]) for own in by_seat)
    if "adversary" not in keys:
        return RoundPlan(keys, cards, betting, None)
    if r == game.rounds - 1:
        raise HulheError("The adversary needs no buckets in the last round, where it replies best.")
    if isinstance(keys["adversary"], str):
        return RoundPlan(keys, cards, betting, one_of("adversary", keys["adversary"], (SHARED,)))
    own = _plain("adversary", keys["adversary"], ["cards", "buckets", "board_buckets"])
    return RoundPlan(keys | {"adversary": own}, cards, betting, _card_plan(own, game, r))


def _plain(what: str, given: object, known: Any) -> dict[str, Any]:
    """A copy, so that a caller who goes on to change a list does not change the recipe."""
    table = read_table(what, given, known)
    if "buckets" in table and _kind_of(table) == "table":
        table["buckets"] = plain_data(table["buckets"])
    return {name: list(value) if is_list(value) else value for name, value in table.items()}


def _kind_of(table: dict[str, Any]) -> str:
    usual = "table" if isinstance(table.get("buckets"), Mapping) else "lossless"
    return one_of("kind of cards", table.get("cards", usual), tuple(CARD_KINDS))


def _for_seat(keys: dict[str, Any], game: Game, r: int, seat: int) -> dict[str, Any]:
    """A seat's keys replace the round's. Its own kind of cards takes none of the round's sizes."""
    own: dict[str, Any] | None = keys.get(f"seat{seat}")
    if not own:
        return keys if own is None else {}
    rules = game.betting.rounds[r]
    for history in _betting_plan(own, game.caps[r]).remove:
        if history and rules.actor(history[:-1]) != seat:
            raise HulheError(
                f"seat{seat} removes {history!r}, but that action is seat {1 - seat}'s. "
                f"Move it to seat{1 - seat}."
            )
    has_own_cards = "cards" in own or _kind_of(own) == "table"
    inherited = _BETTING_KEYS if has_own_cards else _CARD_KEYS | _BETTING_KEYS
    return {name: keys[name] for name in inherited if name in keys} | own


def _card_plan(table: dict[str, Any], game: Game, r: int) -> CardPlan:
    name = _kind_of(table)
    kind, sizing = CARD_KINDS[name], {"buckets", "board_buckets", "function"} & set(table)
    if name == "lossless":
        if sizing:
            raise HulheError(
                f'{min(sizing)} needs a kind of cards, such as cards = "distribution", or '
                'cards = "table" for buckets that are written out.'
            )
        return CardPlan()
    recall = one_of("recall", table.get("recall", "imperfect"), ("perfect", "imperfect"))
    if name == "none":
        if sizing:
            raise HulheError(f'cards = "none" ignores the cards, so it takes no {min(sizing)}.')
        return CardPlan(name, (1,), recall)
    if "buckets" not in table:
        raise HulheError(f'cards = "{name}" needs a number of buckets, such as buckets = 100.')
    function = table.get("function", "")
    if not callable(function):
        function = read_string("function", function)
    if bool(function) != (name == "function"):
        raise HulheError('cards = "function" and function = "module:name" go together.')
    data = read_bucket_data(game, r, table["buckets"]) if name == "table" else ()
    given = [max(data) + 1] if data else listed(table["buckets"])
    sizes = tuple(whole_number("buckets", n, 1, MAX_BUCKETS) for n in given)
    board_buckets = whole_number("board_buckets", table.get("board_buckets", 1), 1, 1024)
    if len(sizes) not in kind.levels:
        wanted = " or ".join(map(str, kind.levels))
        raise HulheError(f'cards = "{name}" takes {wanted} number(s) in buckets, not {len(sizes)}.')
    if board_buckets > 1 and not kind.by_levels:
        raise HulheError(f'cards = "{name}" cannot be combined with board_buckets.')
    count = prod(sizes) * board_buckets
    whole_number("The number of buckets", count, kind.fewest_buckets, MAX_BUCKETS)
    return CardPlan(name, sizes, recall, board_buckets, function, data)


def _betting_plan(table: dict[str, Any], real_cap: int) -> BettingPlan:
    cap = whole_number("cap", table["cap"], 0, real_cap) if "cap" in table else None
    removed = (read_string("remove", line).lower() for line in listed(table.get("remove", [])))
    return BettingPlan(cap, tuple(sorted(removed)))
