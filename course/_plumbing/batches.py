"""Working through many items a batch at a time."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from course.errors import CourseError

#: The number of values in a batch of `iterate_batches`, which is 8 MB as float64.
BATCH_VALUE_COUNT = 2**20


def batch_slices(count: int, size: int) -> list[slice]:
    """Slices that cover `count` items, `size` at a time.

    >>> ["abcde"[batch] for batch in batch_slices(5, 2)]
    ['ab', 'cd', 'e']
    """
    if size < 1:
        raise CourseError(f"A batch needs at least one item, not {size}.")
    return [slice(start, start + size) for start in range(0, count, size)]


def iterate_batches(rows: Any) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield each slice of `rows` with its values, in batches of at most 1,024 rows and 8 MB."""
    size = min(1024, max(1, BATCH_VALUE_COUNT // math.prod(rows.shape[1:])))
    return ((row_slice, rows[row_slice]) for row_slice in batch_slices(len(rows), size))


class MappedRows:
    """Acts as the array `function(source)`, but computes only the rows that are indexed."""

    def __init__(self, source: Any, function: Callable[[Any], np.ndarray]) -> None:
        self.source, self.function, self.shape = source, function, source.shape

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, row_indices: np.ndarray | slice) -> np.ndarray:
        return self.function(self.source[row_indices])


def select_rows(rows: Any, row_indices: np.ndarray) -> Any:
    """Return `rows[row_indices]`, without computing the rows of a `MappedRows`."""
    if isinstance(rows, MappedRows):
        return MappedRows(rows.source[row_indices], rows.function)
    return rows[row_indices]
