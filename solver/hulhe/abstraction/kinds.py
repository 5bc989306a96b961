"""The kinds of buckets that a recipe can name. A kind that clusters one feature is one row."""

from dataclasses import dataclass

#: With perfect recall, hands are first put in fine groups, which each previous bucket then
#: divides in its own way. The full tables therefore stay those of unordered boards.
_FINE_CENTRES = (45, 45)


@dataclass(frozen=True)
class CardKind:
    """How hands are split, level by level."""

    #: Each level's feature. A single one serves for all levels.
    features: tuple[str, ...] = ()
    levels: tuple[int, ...] = (1, 2, 3)  #: how many numbers `buckets` may hold
    fine_groups: tuple[int, ...] = _FINE_CENTRES  #: by level, for perfect recall
    #: False for a kind with a fitting of its own, which takes no `board_buckets`.
    by_levels: bool = True
    fewest_buckets: int = 1

    def stages(self, sizes: tuple[int, ...]) -> list[tuple[str, int]]:
        """The feature and the number of parts of each level."""
        features = self.features * len(sizes) if len(self.features) == 1 else self.features
        return list(zip(features, sizes, strict=True))


CARD_KINDS = {
    "lossless": CardKind(levels=()),
    "distribution": CardKind(("distribution",)),
    "ochs": CardKind(("ochs",)),
    "histogram": CardKind(("histogram",)),
    "potential": CardKind(("potential",)),
    "potential-emd": CardKind(("potential_emd",)),
    "ehs": CardKind(("ehs",), fine_groups=(1024,)),
    "ehs2": CardKind(("ehs2",), fine_groups=(1024,)),
    "nested": CardKind(("ehs2", "ehs"), levels=(2,), fine_groups=(64, 32)),
    "draws": CardKind(("ehs", "ehs2", "spread"), levels=(1,), by_levels=False, fewest_buckets=3),
    "function": CardKind(levels=(1,), by_levels=False),
    "table": CardKind(levels=(1,), by_levels=False),
    "none": CardKind(levels=()),
}
