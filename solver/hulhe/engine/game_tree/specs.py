"""What a walk is told: who takes part in it, and its steps.

A walk has a few *sides*. Usually these are the two players, but a report also carries players
who follow a strategy until some round and respond from there on.
"""

from dataclasses import astuple, dataclass, fields
from enum import IntEnum

import numpy as np

from hulhe.runtime.arrays import Array


class Policy(IntEnum):
    """Where a side's realization weights come from."""

    FIXED = 0  #: read from its policy table
    REGRETS = 1  #: regret matching on its policy table
    BEST_BY_CLASS = 2  #: each class's best reply
    BEST_BY_HAND = 3  #: each hand's best reply; only at the showdown


class Task(IntEnum):
    """What is worked out for a side."""

    NOTHING = 0
    VALUE = 1  #: each hand's counterfactual value
    LEARN = 2  #: that, and regrets are added to its regret table
    TALLY = 3  #: that, and leaf values are added to its tally table


@dataclass(frozen=True)
class AgentSpec:
    """One side's part in one round. Sides are settled in order, so list a responder first."""

    seat: int
    policy: Policy = Policy.FIXED
    task: Task = Task.NOTHING
    opponent: int = 0  #: the side that it is valued against
    onward: int = 0  #: the side whose next-round values it builds on
    bucketing: int = 0  #: which of a layout's two views of the buckets indexes its tables
    reaches: bool = False  #: whether it is some side's opponent, and so needs reach passed down
    averages: bool = False  #: whether, as an opponent, it adds its reach and realization weights to its tally table
    blends: bool = (
        False  #: whether opponents face a step's `blend` of that average, and not it alone
    )
    #: Whether its tally table, by the second view, holds shares of its sequences that it cannot change.
    is_forced: bool = False


_AGENT = np.dtype(
    [(field.name, "i8") for field in fields(AgentSpec)] + [("order", "i8")], align=True
)


def spec_array(pass_specs: list[list[list[AgentSpec]]], first_seats: list[int]) -> Array:
    """[pass, round, side] records. A step names its pass, so one walk can alternate players."""
    return np.array(
        [
            [
                [(*astuple(agent), agent.seat != first) for agent in sides]
                for sides, first in zip(pass_spec, first_seats, strict=True)
            ]
            for pass_spec in pass_specs
        ],
        _AGENT,
    )


#: `enters` passes reach down from one board. Otherwise the step settles a run of sibling boards:
#: it values them, from their children's values, and adds the results to their parent's sums.
STEP = np.dtype(
    [
        (name, "i8")
        for name in (
            "enters",
            "pass_spec",
            "round",
            "first_board",
            "end_board",
            "first_block",
            "end_block",
        )
    ]
    + [
        (name, "f4")
        for name in (
            "regret_weight",
            "keep_positive",
            "keep_negative",
            "average_weight",
            "tremble",
            "blend",
        )
    ],
    align=True,
)


def step(enters: bool, round_: int, boards: range, blocks: int) -> tuple[float, ...]:
    """A `STEP` record for all of a round's blocks, with nothing weighted or discounted."""
    return (enters, 0, round_, boards.start, boards.stop, 0, blocks, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0)
