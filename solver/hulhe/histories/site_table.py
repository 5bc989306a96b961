"""The poker sites whose histories are read. One row adds a site that words its play like these."""

from dataclasses import dataclass

_CLOCK = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?"
_DATE = r"(?P<year>\d{4})/(?P<month>\d\d?)/(?P<day>\d\d?)"
_OTHER_BETTING = r"(?!.*\b(?:NL|PL|No Limit|Pot Limit)\b)"


@dataclass(frozen=True, kw_only=True)
class Site:
    """How a site writes its hands. Patterns are regular expressions, in any letter case.

    Attributes:
        name: What players call the site.
        start: The start of a hand's first line.
        limit_holdem: Found in the header of a limit hold'em hand, and of no other.
        time: Found in the header, with the groups year, month, day, hour, minute and second.
        header_line: Which of a hand's lines, from 0, names its game and stakes.
        names_positions: Whether players are named by position, in Bovada's own wording.
        colon_after_name: Whether play reads `ann: folds`. If not, such a line is chat.
        second_small_blind_is_dead: Whether a late small blind is not part of its player's call.
        wins_include_uncalled: Whether what a player wins includes their own uncalled bet.
    """

    name: str
    start: str
    limit_holdem: str
    time: str
    header_line: int = 0
    names_positions: bool = False
    colon_after_name: bool = False
    second_small_blind_is_dead: bool = False
    wins_include_uncalled: bool = False


SITES = (
    Site(
        name="PokerStars",
        start=r"PokerStars [\w ]{0,20}?(?:Game|Hand) #\d+:",
        limit_holdem=r"(?<!6\+ )Hold'?em (?:Fixed )?Limit(?![^{]*\})",  # braces hold a club's name
        time=rf"{_DATE}[ -]+{_CLOCK}",
        colon_after_name=True,
        second_small_blind_is_dead=True,
    ),
    Site(
        name="Full Tilt",
        start=r"Full ?Tilt ?Poker Game #\d+:",
        limit_holdem=rf"(?<!No )(?<!Pot )\b(?:FL|Limit) Hold'?em\b{_OTHER_BETTING}",
        time=rf"{_CLOCK} \w+ - {_DATE}",
    ),
    Site(
        name="Full Tilt",  # since 2016
        start=r"Full Tilt [\w ]{0,20}?Hand #\d+:",
        limit_holdem=r"(?<!6\+ )Hold'?em (?:Fixed )?Limit",
        time=rf"{_DATE}[ -]+{_CLOCK}",
        colon_after_name=True,
        second_small_blind_is_dead=True,
    ),
    Site(
        name="PartyPoker",
        start=r"\*{5} Hand History for Game \w+ \*{5}",
        header_line=1,
        limit_holdem=rf"^{_OTHER_BETTING}.*(?<!Double )Hold'?em",
        time=rf"(?P<month>[a-z]{{3}})[a-z]* (?P<day>\d\d?),? {_CLOCK} (?:\S+ )?(?P<year>\d{{4}})",
        wins_include_uncalled=True,
    ),
    Site(
        name="888",
        start=r"\*{5} \S[^*]{0,30} Hand History for Game \w+ \*{5}",
        header_line=1,
        limit_holdem=r"Fix(?:ed)? Limit Hold'?em",
        time=rf"(?P<day>\d\d) (?P<month>\d\d) (?P<year>\d{{4}}) {_CLOCK}",
    ),
    Site(
        name="Bovada (also Bodog and Ignition)",
        start=r"(?:Bovada|Ignition|Bodog[\w. ]{0,7}) Hand #C?\d+",
        limit_holdem=r"\bHOLDEM(?:ZonePoker)? .*\bFixed Limit",
        time=rf"(?P<year>\d{{4}})-(?P<month>\d\d)-(?P<day>\d\d) {_CLOCK}",
        names_positions=True,
    ),
    Site(
        name="Everest (as PokerTracker exports it)",
        start=r"EverestPoker Game #\d+:",
        limit_holdem=r" - Limit Hold'?em\b",
        time=rf"{_CLOCK} - {_DATE}",
    ),
)
