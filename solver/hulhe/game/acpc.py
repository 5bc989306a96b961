"""ACPC game definitions, read and written."""

import re
import warnings

from hulhe.game.rules import MAX_CAP, MAX_SEATS, Game
from hulhe.runtime.errors import HulheError, unknown, whole_number

_KEYS = (
    "numPlayers",
    "numRounds",
    "blind",
    "stack",
    "raiseSize",
    "firstPlayer",
    "maxRaises",
    "numSuits",
    "numRanks",
    "numHoleCards",
    "numBoardCards",
)
#: A shorter list for one of these leaves the later rounds as an earlier line set them.
_KEPT_BY_ROUND = ("firstPlayer", "maxRaises")
_LINE = re.compile(r"([A-Za-z_]*)(.*)")
_VALUES_FOLLOW = re.compile(" ?[=0-9]")
_NUMBERS = re.compile(r"(?:[ =]*\+?[0-9]{1,12}(?![0-9]))*[ =]*")


def parse_definition(
    text: str, name: str = "custom", ranking: str = "standard", any_seats: bool = False
) -> Game:
    """Read a definition as `readGame` in ACPC's game.c does, but for two things.

    An unknown key below GAMEDEF is refused, and an indented key is read with a warning. ACPC
    skips both.

    Args:
        text: The definition.
        name: What to call the game.
        ranking: "standard", or "three-card" as in Rhode Island hold'em.
        any_seats: Whether to accept more than two players.

    Returns:
        The game.

    Raises:
        HulheError: The text is not a definition, or its game is past hulhe's bounds.
    """
    values, no_limit = _read_lines(text, name)

    def listed(key: str, count: int, default: int | None = None) -> tuple[int, ...]:
        given = values.get(key, [])
        if default is not None:
            given = given + [default] * count
        if len(given) < count:
            has = f"has {len(given)}" if key in values else "is missing"
            raise HulheError(
                f"{key} needs {count} {'values' if count > 1 else 'value'}, but {has}."
            )
        return tuple(given[:count])

    players, reasons = (values.get("numPlayers") or [2])[0], []
    if no_limit:
        reasons.append("is no-limit")
    if players != 2 and not any_seats:
        reasons.append(f"has {players} players")
    if reasons:
        raise HulheError(
            f"The game {' and '.join(reasons)}, but hulhe solves only two-player limit games."
        )
    seats = whole_number("numPlayers", listed("numPlayers", 1)[0], 2, MAX_SEATS)
    rounds = whole_number("numRounds", listed("numRounds", 1)[0], 1, 4)
    if len(values.get("maxRaises", [])) < rounds:
        raise HulheError(
            f"maxRaises does not cover all {rounds} rounds, which would leave raises all but "
            f"unlimited. Give each round a cap of at most {MAX_CAP}."
        )
    game = Game(
        blinds=listed("blind", seats),
        raise_sizes=listed("raiseSize", rounds),
        first_seats=tuple(player - 1 for player in listed("firstPlayer", rounds, default=1)),
        caps=listed("maxRaises", rounds),
        suits=listed("numSuits", 1)[0],
        ranks=listed("numRanks", 1)[0],
        hole_cards=listed("numHoleCards", 1)[0],
        board_cards=listed("numBoardCards", rounds),
        ranking=ranking,
        name=name,
    )
    most = game.big_blind + sum(c * s for c, s in zip(game.caps, game.raise_sizes, strict=True))
    if "stack" in values and (stack := min(listed("stack", seats))) < most:
        raise HulheError(
            f"A stack of {stack} could run out, since a hand can cost {most} chips, and hulhe "
            f"has no all-ins. Remove the stack line, or raise it to {most}."
        )
    return game


def _read_lines(text: str, name: str) -> tuple[dict[str, list[int]], bool]:
    """The values by key, and whether the game is no-limit."""
    written = text.split("\n")
    lines = [" ".join(line.split("#")[0].split()) for line in written]
    start = next((i for i, line in enumerate(lines) if line.lower().startswith("gamedef")), 0)
    spellings = {key.lower(): key for key in _KEYS}
    values: dict[str, list[int]] = {}
    no_limit, indented = False, []
    for number, line in enumerate(lines, 1):
        if line.lower().startswith("end gamedef"):
            break
        if not line or line.lower().startswith("gamedef") or not (parts := _LINE.fullmatch(line)):
            continue
        word, rest = parts[1], parts[2]
        if word.lower() in ("limit", "nolimit"):
            no_limit = word.lower() == "nolimit"
        elif number <= start and not (word.lower() in spellings and _VALUES_FOLLOW.match(rest)):
            continue  # a title, or another program's settings
        elif not (key := spellings.get(word.lower())):
            raise unknown(f"key on line {number}:", word or line, [*_KEYS, "limit"])
        elif not _NUMBERS.fullmatch(rest):
            raise HulheError(
                f"Line {number} gives {word} as {rest.strip(' =')[:40]!r}. "
                "Write whole numbers with spaces between them."
            )
        else:
            given = [int(digits) for digits in re.findall("[0-9]+", rest)]
            kept = values.get(key, [])[len(given) :] if key in _KEPT_BY_ROUND else []
            values[key] = given + kept
        if written[number - 1][0].isspace():
            indented.append(f"{word} on line {number}")
    if indented:
        warnings.warn(
            f"The game {name!r} indents {', '.join(indented[:3])}"
            f"{' and more' if len(indented) > 3 else ''}. hulhe reads an indented line, but "
            "ACPC's dealer skips it. Remove the indent, so that both play the same game.",
            stacklevel=3,
        )
    return values, no_limit


def format_definition(game: Game) -> str:
    """Write a game's definition. ACPC has no key for the hand ranking, so that is left out."""
    fields = {
        "numPlayers": [game.seats],
        "numRounds": [game.rounds],
        "blind": game.blinds,
        "raiseSize": game.raise_sizes,
        "firstPlayer": [seat + 1 for seat in game.first_seats],
        "maxRaises": game.caps,
        "numSuits": [game.suits],
        "numRanks": [game.ranks],
        "numHoleCards": [game.hole_cards],
        "numBoardCards": game.board_cards,
    }
    lines = [f"{key} = {' '.join(map(str, values))}" for key, values in fields.items()]
    return "\n".join(["GAMEDEF", "limit", *lines, "END GAMEDEF", ""])
