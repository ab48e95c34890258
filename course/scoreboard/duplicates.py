"""Find rows with identical inputs, and distinguish copies of an example from natural ties."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from course._plumbing.validation import is_sparse

#: Inputs with fewer distinct rows than either of these limits are treated as categories.
MIN_DISTINCT_COUNT, MIN_DISTINCT_FRACTION = 20, 0.1
#: Copies may differ in their target at this fraction of the rate of two random rows.
MAX_RELATIVE_DISAGREEMENT = 0.1


def encode_rows(inputs: Any) -> np.ndarray:
    """Return an ID for each row of `inputs`, from 0 in order of appearance. Equal rows share one.

    Rows are compared by a 64-bit hash. Sparse `inputs` must be in CSR format.
    """
    if isinstance(inputs, pd.DataFrame | pd.Series):
        try:
            hashes = pd.util.hash_pandas_object(inputs, index=False, categorize=False)
            return pd.factorize(hashes)[0]
        except TypeError, ValueError:  # a cell contains an unhashable value, such as a list
            inputs = inputs.to_numpy()
    rows: Iterable[Any] = inputs
    if is_sparse(inputs):
        matrix = inputs if inputs.has_sorted_indices else inputs.sorted_indices()
        rows = (
            matrix.indices[start:stop].tobytes() + matrix.data[start:stop].tobytes()
            for start, stop in pairwise(matrix.indptr.tolist())
        )
    elif isinstance(inputs, np.ndarray) and inputs.dtype != object:
        rows = map(np.ndarray.tobytes, inputs.reshape(len(inputs), -1))
    elif hasattr(inputs, "columns"):  # another library's table, which iterates over its columns
        rows = np.asarray(inputs)
    return pd.factorize(np.fromiter(map(_hash_row, rows), np.int64))[0]


def are_duplicates_copies(row_ids: np.ndarray, targets: np.ndarray) -> bool:
    """Return whether the rows that share one of `row_ids` appear to be copies of one example.

    Copies repeat the target too, and a model that memorises them gets too good a score. Natural
    ties, as in a few categorical columns, recur in new data, so a model may learn from them.
    """
    first_indices = np.unique(row_ids, return_index=True)[1]
    duplicate_count = len(row_ids) - len(first_indices)
    min_distinct_count = max(MIN_DISTINCT_COUNT, MIN_DISTINCT_FRACTION * len(row_ids))
    if not duplicate_count or len(first_indices) < min_distinct_count:
        return False
    target_ids = pd.factorize(targets)[0]
    disagreement = (target_ids != target_ids[first_indices][row_ids]).sum() / duplicate_count
    chance_disagreement = 1 - ((np.bincount(target_ids) / len(targets)) ** 2).sum()
    return bool(disagreement <= MAX_RELATIVE_DISAGREEMENT * chance_disagreement)


def count_cross_fold_duplicates(row_ids: np.ndarray, folds: np.ndarray) -> int:
    """Return the number of rows that have an identical row in another of `folds`."""
    first_indices = np.unique(row_ids, return_index=True)[1]
    crossing_ids = row_ids[folds != folds[first_indices][row_ids]]
    return int(np.isin(row_ids, crossing_ids).sum())


def _hash_row(row: Any) -> int:
    if isinstance(row, str | bytes):
        return hash(row)
    try:
        values = np.asarray(row)
    except ValueError:  # a sequence whose items have different shapes
        return hash(tuple(map(_hash_row, row)))
    # The bytes of an object array are pointers. By repr, NaN equals NaN, and dicts can be hashed.
    return hash(repr(values.tolist()) if values.dtype == object else values.tobytes())
