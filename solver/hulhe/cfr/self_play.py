"""The roles of two players who learn against each other in turn."""

from hulhe.engine.game_tree.specs import AgentSpec, Policy, Task


def alternating_passes(rounds: int) -> list[list[list[AgentSpec]]]:
    """In pass `s`, seat `s` updates its regrets and the other seat its average.

    The waiting seat's reach is at hand anyway, and this pairing is the one for which alternating
    updates are proved to converge (Burch, Moravcik and Schmid 2019).
    """
    return [
        [
            [
                AgentSpec(seat, Policy.REGRETS, Task.LEARN, opponent=1, onward=0),
                AgentSpec(1 - seat, Policy.REGRETS, reaches=True, averages=True),
            ]
        ]
        * rounds
        for seat in (0, 1)
    ]
