"""What a pass over the game tree is told: its agents, and its steps.

An *agent* is one seat playing one policy. Usually there are two, but a report also carries agents
who follow a strategy until some round and respond from there on. Agents are known by their place
in a round's list, and are valued in that order, so a responder comes before whoever faces it.
"""

from dataclasses import astuple, dataclass, fields, replace
from enum import IntEnum
from typing import Self, TypeAlias

import numpy as np

from hulhe.runtime.arrays import Array


class Policy(IntEnum):
    """Where an agent's realization plan comes from."""

    FIXED = 0  #: read from its policy table
    REGRETS = 1  #: regret matching on its policy table
    BEST_BY_CLASS = 2  #: each class's best response
    #: Each hand's best response at the showdown. It is agent 1, and no other has a task there.
    BEST_BY_HAND = 3


class Task(IntEnum):
    """What is worked out for an agent."""

    NOTHING = 0
    VALUE = 1  #: each hand's counterfactual value
    LEARN = 2  #: that, and instantaneous regrets are added to `Tables.regret`
    SUM_VALUES = 3  #: that, and each leaf's value is added to `Tables.value_sum`


@dataclass(frozen=True, kw_only=True)
class AgentSpec:
    """One agent's part in one round. Build one with the constructors below."""

    seat: int
    policy: Policy
    task: Task = Task.NOTHING
    opponent: int = 0  #: the agent that it is valued against
    onward: int = 0  #: the agent whose next-round values it builds on
    bucketing: int = 0  #: which of a layout's two bucketings indexes its tables
    reaches: bool = False  #: whether an agent is valued against it, and so needs its reach
    averages: bool = False  #: whether its plan, by its reach, is added to `Tables.strategy_sum`
    blends: bool = False  #: whether opponents face a step's `blend` of that average
    is_forced: bool = False  #: whether `Tables.forced_probs` holds a part of its play
    is_adversary: bool = False  #: whether its regrets fade by a step's `adversary_keep_negative`
    #: Whether its regrets count each class by its own reach, which matters with imperfect recall.
    weighs_own_reach: bool = False
    has_baselines: bool = False  #: whether `Tables.baseline` takes luck out of its values

    def __post_init__(self) -> None:
        if self.blends and not self.averages:
            raise ValueError("An agent can only blend in an average that it keeps.")
        if (self.averages or self.weighs_own_reach) and not self.reaches:
            raise ValueError("This agent weights by its reach, which it does not pass on.")
        if self.task == Task.LEARN and self.policy != Policy.REGRETS:
            raise ValueError("Only an agent that plays by its regrets can learn.")

    @classmethod
    def fixed(cls, seat: int, *, bucketing: int = 0) -> Self:
        """Plays a stored plan, for others to be valued against."""
        return cls(seat=seat, policy=Policy.FIXED, bucketing=bucketing, reaches=True)

    @classmethod
    def valued(
        cls, seat: int, *, opponent: int, onward: int, bucketing: int = 0, task: Task = Task.VALUE
    ) -> Self:
        """Plays a stored plan, and is valued."""
        return cls(
            seat=seat,
            policy=Policy.FIXED,
            task=task,
            opponent=opponent,
            onward=onward,
            bucketing=bucketing,
        )

    @classmethod
    def waiting(cls, seat: int, *, averages: bool = False, is_forced: bool = False) -> Self:
        """Plays by its regrets while the other seat learns."""
        return cls(
            seat=seat, policy=Policy.REGRETS, reaches=True, averages=averages, is_forced=is_forced
        )

    @classmethod
    def learner(cls, seat: int, *, opponent: int, onward: int, **options: int) -> Self:
        """Plays by its regrets, and updates them. `options` are the remaining fields."""
        return cls(
            seat=seat,
            policy=Policy.REGRETS,
            task=Task.LEARN,
            opponent=opponent,
            onward=onward,
            **options,  # type: ignore[arg-type]
        )

    @classmethod
    def best_responder(
        cls,
        seat: int,
        *,
        opponent: int,
        onward: int,
        by_hand: bool = False,
        bucketing: int = 0,
        is_forced: bool = False,
        task: Task = Task.VALUE,
    ) -> Self:
        """Plays a best response for each class, or at the showdown for each hand."""
        return cls(
            seat=seat,
            policy=Policy.BEST_BY_HAND if by_hand else Policy.BEST_BY_CLASS,
            task=task,
            opponent=opponent,
            onward=onward,
            bucketing=bucketing,
            is_forced=is_forced,
        )


#: The agents of one pass, as [round][agent].
PassSpec: TypeAlias = list[list[AgentSpec]]

#: `order` is 0 for the agent who acts first in the round, and 1 for the other.
_AGENT = np.dtype([(field.name, "i8") for field in fields(AgentSpec)] + [("order", "i8")], True)


def with_baselines(pass_spec: PassSpec) -> PassSpec:
    """The same pass, with luck taken out of every value."""
    return [
        [replace(agent, has_baselines=agent.task != Task.NOTHING) for agent in agents]
        for agents in pass_spec
    ]


def _check_replies_by_hand(agents: list[AgentSpec]) -> None:
    for number, agent in enumerate(agents):
        if agent.policy == Policy.BEST_BY_HAND and (
            number != 1 or agents[agent.opponent].policy != Policy.FIXED
        ):
            raise ValueError("Only agent 1 can reply by hand, and only to a stored plan.")


def spec_array(pass_specs: list[PassSpec], first_seats: list[int]) -> Array:
    """[pass, round, agent] records. A step names its pass, so one call can alternate players."""
    for pass_spec in pass_specs:
        for agents in pass_spec:
            _check_replies_by_hand(agents)
    return np.array(
        [
            [
                [(*astuple(agent), agent.seat != first) for agent in agents]
                for agents, first in zip(pass_spec, first_seats, strict=True)
            ]
            for pass_spec in pass_specs
        ],
        _AGENT,
    )


#: A step that goes `down` passes reach on from one board. Any other values a run of sibling
#: boards from their children's values, and adds the results to their parent's. If `lines` is not
#: zero, only entries that lie wholly within that many of the likeliest lines learn and get right
#: values, and each entry takes only its `BlockArrays.board_share` of the run of boards.
STEP = np.dtype(
    [
        ("down", "i8"),
        ("pass_spec", "i8"),
        ("round", "i8"),
        ("first_board", "i8"),
        ("end_board", "i8"),
        ("first_block", "i8"),
        ("end_block", "i8"),
        ("regret_weight", "f4"),
        ("keep_positive", "f4"),
        ("keep_negative", "f4"),
        ("adversary_keep_negative", "f4"),
        ("average_weight", "f4"),
        ("tremble", "f4"),
        ("blend", "f4"),
        ("lines", "i8"),
    ],
    align=True,
)
_UNWEIGHTED = {
    "pass_spec": 0,
    "first_block": 0,
    "regret_weight": 1.0,
    "keep_positive": 1.0,
    "keep_negative": 1.0,
    "adversary_keep_negative": 1.0,
    "average_weight": 1.0,
    "tremble": 0.0,
    "blend": 0.0,
    "lines": 0,
}


def step(down: bool, round_: int, boards: range, blocks: int) -> tuple[float, ...]:
    """A `STEP` record for all of a round's blocks, with nothing weighted or discounted."""
    named = _UNWEIGHTED | {
        "down": down,
        "round": round_,
        "first_board": boards.start,
        "end_board": boards.stop,
        "end_block": blocks,
    }
    return tuple(map(named.__getitem__, STEP.names or ()))
