"""The roles of two players who learn against each other in turn."""

from hulhe.engine.game_tree.specs import Plays, Role, Task


def alternating_casts(rounds: int) -> list[list[list[Role]]]:
    """In cast `s`, seat `s` updates its regrets and the other seat its average.

    The waiting seat's reach is at hand anyway, and this pairing is the one for which alternating
    updates are proved to converge (Burch, Moravcik and Schmid 2019).
    """
    return [
        [
            [
                Role(seat, Plays.REGRETS, Task.LEARN, rival=1, onward=0),
                Role(1 - seat, Plays.REGRETS, reaches=True, averages=True),
            ]
        ]
        * rounds
        for seat in (0, 1)
    ]
