"""Amounts as poker sites write them, in any country."""

import re
from decimal import Decimal

from hulhe.histories.record import Money
from hulhe.runtime.errors import HulheError

_CURRENCY = r"(?-i:[A-Z]{0,3}\$|[A-Z]{3}|Rs\.?|kr\.?|[^\x00-\x7f]{1,3}|\?)"
_NUMBER = r"[0-9]{1,18}+(?:[.,'][0-9]{1,18}+| [0-9]{3}(?![0-9])){0,6}+"
#: An amount with any currency around it, as in `$1,000 USD` or `Rs. 5`. Its group is the number.
MONEY = rf"(?:{_CURRENCY} ?)?({_NUMBER})(?: ?{_CURRENCY}){{0,2}}"

#: India groups all but the last three digits in twos.
_GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<mark>[.,' ])(?:\d\d,)*\d{3}(?:(?P=mark)\d{3})*|\d+)"
    r"(?:(?!(?P=mark))[.,](?P<fraction>\d+))?"
)


def read_money(text: str) -> Money:
    """Read a number exactly. No site has thousandths, so a mark before three digits groups them.

    Args:
        text: The number, without its currency.

    Returns:
        An int, or a Decimal if the number has a fraction.

    Raises:
        HulheError: The marks fit no country's way of writing numbers.

    >>> [read_money(text) for text in ("1,847.80", "1.847,80", "7,723", "4.000", "25 000", "0,5")]
    [Decimal('1847.80'), Decimal('1847.80'), 7723, 4000, 25000, Decimal('0.5')]
    """
    if not (parts := _GROUPED.fullmatch(text)):
        raise HulheError(f"{text!r} is not an amount")
    whole = re.sub(r"\D", "", parts["whole"])
    return Decimal(f"{whole}.{parts['fraction']}") if parts["fraction"] else int(whole)
