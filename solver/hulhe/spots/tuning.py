"""The tuned numbers of spots and of search.

Each was chosen by measuring hold'em. None affects what a reported exploitability means: they decide
only how good a solution is for its time and memory.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """A spot's *size* is the memory that its tables would take with a row for each hand.

    A tuple that is *by rounds left* has an item for the last round, one for the round before it,
    and one for any earlier round.
    """

    # The regret rule

    #: DCFR's alpha, beta and gamma without a warm start. Early iterations then play far from
    #: equilibrium, so the average must forget them quickly.
    cold_exponents: tuple[float, float, float] = (1.5, 0, 4)
    #: The same with a warm start. That moves in small steps, so early iterations are worth keeping.
    warm_exponents: tuple[float, float, float] = (2.3, 0, 1.7)

    # Warm starts

    #: A smaller spot starts cold, since it is solved in the time that looking up buckets takes.
    least_warm_bytes: float = 5e6
    #: How heavily the starting play counts, by rounds left. Twice the weight halves the steps away
    #: from it. An early round must move slowly, or later rounds lag behind it and play oscillates.
    start_weights: tuple[float, float, float] = (0.4, 0.65, 1.05)
    #: The starting play is also weighted by the opponent's reach, plus this share of their whole
    #: range. With less, play on a rare line swings wildly when more hands try that line.
    start_reach_margin: float = 0.09
    #: Within a round, that reach is guessed by taking this share of hands to take each action.
    start_action_share: float = 0.65
    #: The starting play has this share of uniform play, so that every decision gets an average.
    start_tremble: float = 1e-3

    # Visiting rare lines less often

    #: In a smaller spot every line is visited at every iteration, since skipping saves little.
    least_lazy_bytes: float = 5e6
    #: A line into the last round is visited at every iteration if this share of the ranges takes
    #: it. The share is the geometric mean of the two seats' shares.
    common_share: float = 0.045
    #: After this many iterations `common_share` shrinks, as smaller errors come to matter.
    lazy_iterations: int = 40
    #: A rarer line is visited at a rate that falls as this power of its share. It is below 1
    #: because a best response steers into rare lines.
    visit_rate_exponent: float = 0.7
    #: No line is visited at a lower rate than this, in visits an iteration.
    least_visit_rate: float = 1 / 16
    #: A line's share is a moving average, which keeps this much of its last value.
    share_smoothing: float = 0.7

    # Shared rows in `resolve`

    #: A spot up to this size is *affordable*: it always ends with a row for each hand.
    affordable_bytes: float = 1e9
    #: If the last round is smaller than this, starting with shared rows saves no time worth having.
    least_shared_bytes: float = 20e6
    #: A byte of shared rows takes about this many times as long to solve as a byte of other rows.
    shared_byte_cost: float = 4
    #: Shared rows cost up to about this share of the pot, so a large spot splits them once it is
    #: measured at that.
    split_gap: float = 0.003
    #: An affordable spot splits them at this share of the pot, or at its target if that is larger.
    affordable_split_gap: float = 0.0015
    #: The measure that should trigger a split is aimed at this fraction of those gaps.
    split_aim: float = 0.9
    #: A large spot splits its rows at this iteration at the latest.
    split_iterations: int = 150
    #: An affordable spot splits them at this iteration at the latest.
    affordable_split_iterations: int = 70
    #: It also splits them once it has used this fraction of its iterations or its time.
    affordable_split_progress: float = 0.5
    #: By splitting, a large spot may grow to this much memory.
    usual_bytes: float = 3.4e9
    #: A target below this share of the pot allows it more.
    fine_target: float = 0.002
    #: This is the memory that such a target allows.
    fine_bytes: float = 7.4e9
    #: It never grows beyond this share of the machine's memory.
    memory_share: float = 0.7
    #: After the split it gives up if doubling the iterations leaves this fraction of the gap.
    stalled_ratio: float = 0.9

    # Rounding a large flop's river

    #: Rounding adds up to about this share of the pot to the exploitability, so such a flop is
    #: solved this far past its target.
    rounding_allowance: float = 1e-4
    #: With a target below this share of the pot, that would cost too much, and it is not rounded.
    least_rounded_target: float = 5e-4

    # When `resolve` measures

    #: An affordable spot is first measured after this many iterations.
    first_check: int = 25
    #: On a river with narrow ranges, one measure takes as long as thirty iterations.
    first_river_check: int = 64
    #: A large spot is first measured after this many.
    first_large_check: int = 40
    #: Exploitability is taken to fall as this power of the iterations, until two measures tell.
    cold_slope: float = 1.5
    #: The same power after a warm start.
    warm_slope: float = 0.95
    #: Measures are at least this many iterations apart, since each costs several.
    least_check_gap: int = 3
    #: From one measure to the next, the iterations grow by at most this factor.
    most_check_growth: float = 2
    #: The fall steepens as it goes, so a target that seems more than this many iterations away
    far_check_gap: int = 25
    #: is next measured this share of the way there.
    far_check_share: float = 0.6

    # Solving the rare lines of a solution again

    #: Nothing is solved again in a spot that is exploitable for more than this share of its pot.
    most_solved_gap: float = 0.01
    #: A decision is solved again if its range gives up more than this share of its pot.
    most_loss: float = 0.015
    #: It is also solved again if any one hand gives up more than this share.
    most_hand_loss: float = 0.15
    #: The iterations for that, by rounds left. They are doubled until the decision is sound.
    rare_line_iterations: tuple[int, int, int] = (100, 50, 40)
    #: They are doubled at most this many times.
    most_doublings: int = 5
    #: A hand may win back this share of what it gave up to get there. The rest is room for error.
    gift_share: float = 0.5
    #: It may also win this share of the pot, divided by the opponent's share of the line: first for
    #: the seat that waits, then for the one that acts. With less, the ranges chase each other.
    widening_margins: tuple[float, float] = (3e-4, 3e-3)
    #: If it wins more, its added weight grows by this many times the excess, as a share of the pot.
    widening_step: float = 3.0
    #: Every hand that could take the line has this share of an average weight.
    widening_floor: float = 1e-3

    # The work that a search does

    #: If a spot's last round has more hands times nodes than this, a search shares rows there, and
    #: gives rare lines less work.
    most_unshared: int = 20_000
    #: From this many on, its play is rounded to bytes and kept on disk. A hold'em turn has a tenth
    #: as many, and solving it again takes little longer than writing and reading it.
    least_stored: int = 5_000_000
    #: The seconds that an iteration takes on one core of a laptop for each hand in each node, with
    #: a row for each hand and with shared rows. They turn a search's `seconds` into iterations.
    nominal_seconds: tuple[float, float] = (5e-8, 4e-9)
    #: Each iteration is taken to cost this many seconds more, whatever the spot.
    nominal_overhead_seconds: float = 3e-4
    #: The iterations that a common line gets, by rounds left.
    full_iterations: tuple[int, int, int] = (100, 64, 80)
    #: A spot without shared rows gets more than those if they fit in this many nominal seconds.
    small_spot_seconds: float = 0.05
    #: It never gets more than this many.
    most_iterations: int = 300
    #: A line's *exposure* is the share of the player's hands that take it, times the square root of
    #: the opponent's share. This is first added to the opponent's share, as they may come anyway.
    exposure_margin: float = 0.02
    #: A line with this exposure, by rounds left, gets the full iterations. The error falls as one
    #: over the iterations, so a rarer line gets them in proportion to the root of its exposure.
    full_exposure: tuple[float, float, float] = (0.2, 0.08, 0.45)
    #: A line with less exposure than this is not solved, and the blueprint plays on.
    least_exposure: float = 0.003

    # How far a search widens ranges: see `widen_ranges`

    #: A safe gadget lets the opponent bring any hand, so this only gives every hand some play.
    safe_widening: float = 1e-4
    #: `unsafe` and `hybrid` widen this much, since nothing else guards against unexpected hands.
    usual_widening: float = 0.001
    #: On a rare line, `hybrid` widens the opponent's range this much.
    rare_line_widening: float = 0.006
    #: Where the first round's betting is rare, the range is a narrow guess and needs far more.
    rare_opening_widening: float = 0.3
    #: To `hybrid`, a line is rare if less than this share of either seat's hands takes it. A book's
    #: ranges deserve no more trust: with 0.01, a best response gains by the rare checks in `rrc/`.
    rare_share: float = 0.05

    # Gadgets

    #: In the safe gadget, the opponent's first choice of hands counts for this many iterations.
    gadget_start_weight: float = 7.0
    #: The logit gadget multiplies a hand's weight by e for each such share of the pot it gains.
    logit_temperature: float = 0.02
    #: In each iteration, the weights move this share of the way to those values.
    logit_step: float = 0.15
    #: No weight is multiplied or divided by more than e to this power.
    most_logit_tilt: float = 8.0


TUNING = Tuning()
