"""A strategy in fewer buckets."""

import numpy as np

from hulhe.strategy.file import Contents
from hulhe.strategy.quantising import scale
from hulhe.strategy.table import Strategy


def pool(strategy: Strategy) -> Strategy:
    """In `Buckets.pooled`, where each bucket plays as the mean of those that it merges."""
    buckets, tables = strategy.buckets.pooled(), []
    for table, count in zip(strategy.contents.tables, buckets.counts, strict=True):
        runs = table.reshape(*table.shape[:2], count, -1, table.shape[3])
        mean = np.full(runs.shape[3], 1 / runs.shape[3] / scale(table), np.float32)
        tables.append(np.array([mean @ entry.astype(np.float32) for entry in runs]))
    return Strategy(strategy.name, Contents(buckets, tables))
