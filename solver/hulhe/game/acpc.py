"""ACPC game definitions, read and written."""

import re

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
_LINE = re.compile(r"([A-Za-z_]*)\s*=?(.*)")


def parse_definition(
    text: str, name: str = "custom", ranking: str = "standard", any_seats: bool = False
) -> Game:
    """Read a definition. Unlike ACPC's reader, this one refuses a key that it does not know."""
    values, no_limit = _read_lines(text)

    def listed(key: str, count: int, default: int | None = None) -> tuple[int, ...]:
        found = values.get(key, [])
        if default is not None:
            found = found + [default] * (count - len(found))
        if len(found) != count:
            has = f"has {len(found)}" if key in values else "is missing"
            raise HulheError(f"{key} needs {count} value{'s' * (count > 1)}, but {has}.")
        return tuple(found)

    players = values.get("numPlayers") or [2]
    crowded = players[0] != 2 and not any_seats
    reasons = ["is no-limit"] * no_limit + [f"has {players[0]} players"] * crowded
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


def _read_lines(text: str) -> tuple[dict[str, list[int]], bool]:
    """The values by key, and whether the game is no-limit."""
    lines = [" ".join(line.split("#")[0].split()) for line in text.split("\n")]
    words = [line.lower() for line in lines]
    start = words.index("gamedef") + 1 if "gamedef" in words else 0
    spellings = {key.lower(): key for key in _KEYS}
    values: dict[str, list[int]] = {}
    no_limit = False
    for number, line in enumerate(lines[start:], start + 1):
        if line.lower() == "end gamedef":
            break
        if line.lower() in ("limit", "nolimit"):
            no_limit = line.lower() == "nolimit"
        elif line and (match := _LINE.fullmatch(line)):
            key, numbers = match[1], match[2].split()
            if key.lower() not in spellings:
                raise unknown(f"key on line {number}:", key or line, [*_KEYS, "limit"])
            if not all(re.fullmatch(r"[0-9]{1,12}", one) for one in numbers):
                raise HulheError(
                    f"Line {number} gives {key} as {match[2].strip()[:40]!r}. "
                    "Write whole numbers with spaces between them."
                )
            values[spellings[key.lower()]] = [int(one) for one in numbers]
    return values, no_limit


def format_definition(game: Game) -> str:
    """The definition of a game. ACPC has no key for the hand ranking, so that is left out."""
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
