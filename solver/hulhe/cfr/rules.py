"""Regret rules: how an iteration's regrets join the sums, and how much its strategy counts.

To add a rule, write its class and give it a row in `RULES`.
"""

import re
from dataclasses import asdict, dataclass, replace
from math import inf, isinf
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, one_of, share

#: With a larger exponent, a power of the iteration could overflow a 64-bit float.
_MOST_EXPONENT = 30
#: Smaller 32-bit regrets become zero: decaying into denormals is slow on some CPUs.
_NEGLIGIBLE = 1e-18


class Discounts(NamedTuple):
    """What one iteration does to the sums."""

    positive: float  #: the share of a positive regret that is kept
    negative: float  #: the share of a negative regret that is kept
    average_weight: float  #: the weight of its strategy in the average


class RegretRule:
    """A variant of CFR. This class is plain CFR; subclass it and override what differs.

    A rule that overrides only `discounts` or `average_weight` runs inside the compiled walk. One
    that overrides `update` or `policy` is called after each pass, once for each round, so it
    should keep no state of its own. Iterations `t` count from 1.

    >>> class MyCFRPlus(RegretRule):
    ...     def update(self, regret, instant, t):
    ...         return np.maximum(regret + instant, 0)
    ...     def average_weight(self, t):
    ...         return t
    >>> MyCFRPlus().update(np.array([[0.0, 1.0, 1.0]]), np.array([[0.0, -3.0, 2.0]]), 1)
    array([[0., 0., 3.]])
    """

    @property
    def name(self) -> str:
        """What strategy files and checkpoints call this rule: by default, its class's name."""
        return type(self).__name__

    def __repr__(self) -> str:
        return f"<RegretRule {self.name}>"

    def average_weight(self, t: int) -> float:
        """The weight of an iteration's strategy in the average.

        Args:
            t: The iteration.

        Returns:
            A weight of zero or more.
        """
        return 1.0

    def discounts(self, t: int) -> Discounts:
        """What an iteration does to the sums.

        Args:
            t: The iteration.

        Returns:
            Three numbers: the shares that are kept of positive and of negative regrets, once
            the iteration's own are added, and its weight in the average.
        """
        return Discounts(1.0, 1.0, self.average_weight(t))

    def update(self, regret: Array, instant: Array, t: int) -> Array:
        """Add an iteration's regrets to the sums. By default, they are then discounted.

        Args:
            regret: The [information set, action] sums so far, which may be changed in place.
                The actions are fold, call and raise. An illegal one is held at zero.
            instant: This iteration's counterfactual regrets, in the same shape.
            t: The iteration.

        Returns:
            The new sums.
        """
        positive, negative, _ = self.discounts(t)
        regret += instant
        kept = np.where(regret > 0, regret.dtype.type(positive), regret.dtype.type(negative))
        if regret.dtype == np.float32:
            kept *= np.abs(regret) > _NEGLIGIBLE
        regret *= kept
        return regret

    def policy(self, regret: Array, instant: Array, t: int) -> Array:
        """What the next strategy follows. By default, that is the regrets: regret matching.

        Args:
            regret: The sums that `update` has just returned.
            instant: This iteration's counterfactual regrets.
            t: The iteration.

        Returns:
            [information set, action] weights. Actions are played in proportion to their positive
            parts, or evenly where none is positive.
        """
        return regret


def _discount(t: Any, exponent: float) -> Any:
    """t^exponent / (t^exponent + 1), where infinite exponents keep all or nothing."""
    if isinf(exponent):
        return 1.0 if exponent > 0 else 0.0
    power = t**exponent
    return power / (power + 1)


def _exponent(name: str, value: object) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and (abs(number := float(value)) <= _MOST_EXPONENT or isinf(number)):  # type: ignore[arg-type]
        return number
    raise HulheError(
        f"{name} is {value!r}, but it must be a number from -{_MOST_EXPONENT} to "
        f"{_MOST_EXPONENT}, or infinite."
    )


@dataclass(frozen=True)
class DCFR(RegretRule):
    """Discounted CFR (Brown and Sandholm 2019). The defaults are the paper's.

    Args:
        alpha: After iteration t, positive regrets are multiplied by t^alpha / (t^alpha + 1).
            Infinity keeps them whole.
        beta: The same for negative regrets. Minus infinity sets them to zero.
        gamma: The iteration's weight in the average strategy is t^gamma.

    Raises:
        HulheError: If an exponent is not a number, or is beyond 30, or `gamma` is negative.

    >>> DCFR(alpha=1, beta=0, gamma=2).discounts(3)
    Discounts(positive=0.75, negative=0.5, average_weight=9.0)
    """

    alpha: float = 1.5
    beta: float = 0.0
    gamma: float = 2.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "alpha", _exponent("alpha", self.alpha))
        object.__setattr__(self, "beta", _exponent("beta", self.beta))
        object.__setattr__(self, "gamma", share("gamma", self.gamma, _MOST_EXPONENT))

    @property
    def name(self) -> str:
        """The rule's name in `RULES`, or else its family and its exponents."""
        named = next((name for name, rule in RULES.items() if rule == self), None)
        family = "dcfr" if type(self) is DCFR else type(self).__name__
        return named or f"{family}({self.alpha:.12g}, {self.beta:.12g}, {self.gamma:.12g})"

    def average_weight(self, t: int) -> float:
        """t^gamma."""
        return t**self.gamma  # type: ignore[no-any-return]

    def discounts(self, t: int) -> Discounts:
        """The paper's three factors."""
        return Discounts(_discount(t, self.alpha), _discount(t, self.beta), self.average_weight(t))


class PredictiveDCFR(DCFR):
    """Plays as if the next iteration's regrets will be the same as this one's."""

    def policy(self, regret: Array, instant: Array, t: int) -> Array:
        """The sums, plus that prediction."""
        return regret + instant


#: DCFR+ and PDCFR+ are published as discounting before they add. Here they discount after, which
#: is the same step moved one iteration earlier, and leaves every strategy as it is.
RULES: dict[str, RegretRule] = {
    "cfr": DCFR(inf, inf, 0),  # Zinkevich, Johanson, Bowling and Piccione (2007)
    "cfr+": DCFR(inf, -inf, 1),  # Tammelin (2014)
    "linear": DCFR(1, 1, 1),  # Brown and Sandholm (2019)
    "dcfr": DCFR(1.5, 0, 2),  # the same paper
    "dcfr+": DCFR(1.5, -inf, 4),  # Xu et al. (2022)
    "pcfr+": PredictiveDCFR(inf, -inf, 2),  # Farina, Kroer and Sandholm (2021)
    "pdcfr+": PredictiveDCFR(2.3, -inf, 5),  # Xu et al. (2024)
}


def as_rule(method: object) -> RegretRule:
    """A rule, given as itself, by its name in `RULES`, or as text such as `dcfr(1.5, 0, 4)`."""
    if isinstance(method, RegretRule):
        return method
    if isinstance(method, type) and issubclass(method, RegretRule):
        raise HulheError(f"{method.__name__} is a class. Give an instance: {method.__name__}().")
    if written := re.fullmatch(r"dcfr *\((.*)\)", str(method).strip().lower()):
        try:
            alpha, beta, gamma = map(float, written[1].split(","))
        except ValueError:
            raise HulheError(
                f"{method!r} needs three numbers, as in dcfr(1.5, 0, 2): alpha, beta and gamma."
            ) from None
        return DCFR(alpha, beta, gamma)
    return RULES[one_of("regret rule", method, tuple(RULES))]


def exponents_of(rule: RegretRule) -> tuple[str, ...]:
    """The exponents that a recipe may set for a named rule. An infinite one is what defines it."""
    exponents = asdict(rule) if isinstance(rule, DCFR) else {}
    return tuple(name for name, value in exponents.items() if not isinf(value))


def with_exponents(rule: RegretRule, exponents: dict[str, float]) -> RegretRule:
    """A named rule, with other values for some of `exponents_of`."""
    assert isinstance(rule, DCFR)
    return replace(rule, **exponents)


def is_built_in(rule: RegretRule) -> bool:
    """Whether its methods are ours, which work on arrays of any shape and need no checking."""
    return any(type(rule) is type(known) for known in RULES.values())


def has_own_policy(rule: RegretRule) -> bool:
    """Whether it plays by something other than its regrets, which takes another table."""
    return type(rule).policy is not RegretRule.policy


def only_discounts(rule: RegretRule) -> bool:
    """Whether `discounts` says all about it, so that a kernel can apply it."""
    return type(rule).update is RegretRule.update and not has_own_policy(rule)


def schedule(rule: RegretRule, iterations: range) -> Array:
    """The [3, iteration] `discounts` of some iterations."""
    if is_built_in(rule):
        t: Any = np.arange(iterations.start, iterations.stop, dtype=float)
        return np.array(np.broadcast_arrays(*rule.discounts(t)))
    return np.array([_checked_discounts(rule, t) for t in iterations], float).T


def _checked_discounts(rule: RegretRule, t: int) -> Discounts:
    given: Any = rule.discounts(t)
    try:
        discounts = Discounts(*map(float, given))
    except (TypeError, ValueError):
        discounts = None
    if discounts is None or not all(0 <= factor < inf for factor in discounts):
        raise HulheError(
            f"The discounts of {rule.name} at iteration {t} are {given!r}. They must be three "
            "finite numbers of zero or more: for positive regrets, negative ones and the average."
        )
    return discounts
