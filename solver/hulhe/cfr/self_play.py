"""The passes of two players who learn against each other in turn."""

from hulhe.engine.game_tree.specs import AgentSpec, PassSpec


def alternating_passes(rounds: int) -> list[PassSpec]:
    """In pass `s`, seat `s` updates its regrets and the other seat its average.

    The waiting seat's reach is at hand anyway, and this pairing is the one for which alternating
    updates are proved to converge (Burch, Moravcik and Schmid 2019).
    """
    return [
        [
            [
                AgentSpec.learner(seat, opponent=1, onward=0),
                AgentSpec.waiting(1 - seat, averages=True),
            ]
        ]
        * rounds
        for seat in (0, 1)
    ]
