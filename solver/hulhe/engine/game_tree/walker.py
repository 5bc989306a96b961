"""The Python side of a walk: tables, buffers, and the call into the kernel."""

import threading
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from hulhe.cards.deck import CARD_ENTRIES, Deck
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.kernel import run_steps
from hulhe.engine.game_tree.layout import Layouts, lay_out, slot_capacity
from hulhe.engine.game_tree.specs import STEP, AgentSpec, PassSpec, spec_array, step
from hulhe.engine.game_tree.sweeps import Scratch
from hulhe.engine.game_tree.traversal import Choices, Flow, TableArrays, Traversal
from hulhe.jit.alignment import aligned_zeros
from hulhe.jit.simd import kernel_view
from hulhe.jit.static import Static
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

_MOST_ROUNDS = 4

#: [block, bucket, row, lane] arrays, by (round, seat).
TableSet = dict[tuple[int, int], Array]


@dataclass(frozen=True)
class Tables:
    """The tables that a walk reads and adds to. `policy` and `regret` may be the same."""

    policy: TableSet  #: regrets by sequence, or a fixed realization plan by leaf
    regret: TableSet = field(default_factory=dict)  #: by sequence
    strategy_sum: TableSet = field(default_factory=dict)  #: the average strategy's weights, by leaf
    value_sum: TableSet = field(default_factory=dict)  #: counterfactual values, by leaf
    #: By sequence and in the second bucketing: shares of its play that an agent cannot change.
    forced_probs: TableSet = field(default_factory=dict)
    baseline: TableSet = field(default_factory=dict)  #: [block, copy, feature, lane] weights

    @cached_property
    def arrays(self) -> TableArrays:
        """In the form that the kernel takes."""
        keys = [(round_, seat) for round_ in range(_MOST_ROUNDS) for seat in (0, 1)]
        sets = [getattr(self, name) for name in TableArrays._fields]
        lanes = next((table.shape[-1] for tables in sets for table in tables.values()), WIDTH)
        absent = aligned_zeros(1, 1, 1, lanes)
        return TableArrays(
            *(tuple(kernel_view(tables.get(key, absent), lanes) for key in keys) for tables in sets)
        )


class Walker:
    """Reach and values for some agents. Threads may share one if they work on different blocks."""

    def __init__(self, blocks: Blocks, deck: Deck, pass_specs: list[PassSpec]) -> None:
        self.blocks, self._deck = blocks, deck
        early = Static(blocks.templates.early) if blocks.last_round else None
        self._templates = early, Static(blocks.templates.last)
        self._pass_specs = spec_array(
            pass_specs, [rules.first_seat for rules in blocks.betting.rounds]
        )
        shape = (self._pass_specs.shape[2], blocks.total, len(deck.hands), blocks.lanes)
        self._flow = Flow(aligned_zeros(*shape), aligned_zeros(*shape))
        self._flow.reach[:, 0, :, 0] = 1
        self._local = threading.local()
        self._kernel_blocks, self._kernel_flow = map(
            self._kernel_views, (blocks.arrays, self._flow)
        )

    def run(self, steps: Array, boards: Layouts, tables: Tables) -> None:
        """Run `STEP` records."""
        if not hasattr(self._local, "scratch"):
            self._local.scratch = [*map(self._kernel_views, self._scratch())]
        traversal = Traversal(self._kernel_blocks, boards, self._kernel_flow, *self._local.scratch)
        run_steps(*self._templates, steps, self._pass_specs, tables.arrays, traversal)

    def pass_down(self, round_: int, board: Layouts, tables: Tables) -> None:
        """Pass reach down through the one board of a layout."""
        self._run_one(True, round_, board, tables)

    def pass_up(self, round_: int, boards: Layouts, tables: Tables) -> None:
        """Add the values of all the boards of a layout to their round's."""
        self._run_one(False, round_, boards, tables)

    def reach(self, round_: int) -> Array:
        """A view of a round's [agent, block, hand, lane] reach."""
        return self._flow.reach[:, self._blocks_of(round_)]

    def values(self, round_: int) -> Array:
        """A view of a round's [agent, block, hand, lane] counterfactual values, in chips."""
        return self._flow.value[:, self._blocks_of(round_)]

    def _blocks_of(self, round_: int) -> slice:
        return slice(*self.blocks.arrays.start[round_ : round_ + 2])

    def _run_one(self, down: bool, round_: int, boards: Layouts, tables: Tables) -> None:
        record = step(down, round_, range(len(boards.head)), self.blocks.counts[round_])
        self.run(np.array([record], STEP), boards, tables)

    def _kernel_views(self, arrays: Any) -> Any:
        """A named tuple of arrays, of which the float32 ones hold rows, as the kernel takes it."""
        lanes = self.blocks.lanes
        return arrays._make(kernel_view(a, lanes) if a.dtype == np.float32 else a for a in arrays)

    def _scratch(self) -> tuple[Choices, Scratch]:
        widest, classes = self.blocks.templates.early.opponent, len(self._deck.hands) + 1
        agents, leaves = self._pass_specs.shape[2], widest.leaf_count
        slots, lanes = slot_capacity(self._deck), self.blocks.lanes
        return (
            Choices(
                action_probs=aligned_zeros(agents, classes * widest.sequence_count, lanes),
                realization=aligned_zeros(agents, classes * leaves, lanes),
                faced=aligned_zeros(classes * leaves, lanes),
            ),
            Scratch(
                mass=aligned_zeros(slots, lanes),
                by_slot=aligned_zeros(slots, lanes),
                sums=aligned_zeros(CARD_ENTRIES * leaves, lanes),
                folds=aligned_zeros(classes * leaves, lanes),
                shown=aligned_zeros(classes * leaves, lanes),
                cf_values=aligned_zeros(classes * leaves, lanes),
            ),
        )


def compile_engine(blocks: Blocks, deck: Deck) -> None:
    """Compile or load the kernel now, so that no later timing includes it."""
    nothing = np.zeros((0, len(deck.hands)), np.int32)
    boards = lay_out(deck, nothing, (nothing, nothing), np.zeros(0), np.zeros(0))
    walker = Walker(blocks, deck, [[[AgentSpec.fixed(0)]] * len(blocks.counts)])
    walker.run(np.zeros(0, STEP), boards, Tables({(0, 0): blocks.new_table(0, 1, 1)}))
