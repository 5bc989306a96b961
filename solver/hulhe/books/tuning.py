"""The tuned numbers of books. Each was chosen by measuring hold'em."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BookTuning:
    """A *line* is a way into the flop. The names that `spots.tuning` also has mean the same."""

    # Which lines

    #: By default a large game's book has the lines that this share of hands takes. An action that
    #: the strategy never takes counts as taken by every hand, since an opponent may do so.
    least_line_share: float = 0.05
    #: In sharing out the work, no line counts as rarer than this. A best response takes a line
    #: that is solved badly: with 0.02 it limps with half of its hands.
    least_line_weight: float = 0.15
    #: Every hand is in each range, with at least this share of the likeliest hand's weight.
    widening: float = 0.002

    # Solving a flop

    #: The most rows on a board of the last round. With 20 the flop's play is measurably worse, and
    #: with one for each rank it is no better.
    last_rows: int = 27
    exponents: tuple[float, float, float] = (2.5, 0, 1.7)
    #: On the flop, on any round between, and on the last round.
    start_weights: tuple[float, float, float] = (0.5, 0.85, 0.37)
    start_reach_margin: float = 0.16
    start_action_share: float = 0.65
    #: Each seat learns against this share of random play, so that every decision has sound play.
    tremble: float = 1e-3
    common_share: float = 0.07
    visit_rate_exponent: float = 0.7
    least_visit_rate: float = 1 / 16
    share_smoothing: float = 0.7
    #: The lanes are ordered by how often each entry is reached on this many random boards.
    probe_boards: int = 8

    # When to stop

    least_iterations: int = 24
    most_iterations: int = 100
    #: A flop's loss falls by about its own size over as many iterations again. It stops when one
    #: more would save less than this many big blinds a hand, counting the likeliest flops in full
    #: and the others by how much less likely they are.
    least_gain: float = 5e-5
    #: That comes to about this many iterations, which estimates of time assume.
    usual_iterations: int = 40

    # Settling the first round

    #: The lines that this share of hands takes are solved for it, whether or not the book has them.
    least_valued_share: float = 0.002
    settle_jobs: int = 224  #: in all
    #: A step solves this many flops. A game with fewer has all of them, and so gets more steps.
    settle_flops: int = 16
    settle_iterations: int = 22
    #: The result is the mean of the steps that follow this many.
    settle_skipped: int = 11
    #: Is first added to each probability. It also keeps a trace of each hand that is nearly worth a
    #: line in that line's range, so that the flop is solved with that hand in mind.
    exploration: float = 0.04
    #: A step multiplies an action's probability by e for each so many big blinds that it gains.
    #: Less would follow the noise of the sampled flops.
    temperature: float = 0.154
    #: An action that the strategy never takes gets this share of the hands, which is just enough
    #: for it to have a range of its own.
    trace_share: float = 0.0015
    #: A step keeps this much of the earlier steps' gains by such an action. With 1 its range would
    #: narrow to a few hands, and the reply would invite all the others.
    trace_memory: float = 0.75


TUNING = BookTuning()
