"""Convert a user's inputs and targets to arrays, or raise an error that names the argument.

This module does not import scikit-learn, because lessons that do not need it import this one.
"""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd

from course._plumbing.batches import MappedRows, iterate_batches
from course.errors import CourseError

#: What pandas infers for an array of Python objects that are all numbers.
NUMERIC_OBJECT_TYPES = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")


def is_sparse(values: Any) -> bool:
    """Return whether `values` is a SciPy sparse matrix, without importing SciPy."""
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(values)


def require_same_row_order(arguments: Mapping[str, Any]) -> None:
    """Raise CourseError if two pandas `arguments` have the same index labels in different orders.

    Rows are paired by position. In that case pairing them by label is equally plausible.
    """
    indexes = {
        name: values.index
        for name, values in arguments.items()
        if isinstance(values, pd.Series | pd.DataFrame)
    }
    for (first, first_index), (second, second_index) in combinations(indexes.items(), 2):
        if first_index.equals(second_index):
            continue
        if first_index.isin(second_index).all() and second_index.isin(first_index).all():
            raise CourseError(
                f"{first} and {second} have the same index labels in different orders, so it is "
                f"ambiguous which rows belong together. Reorder {second} with .loc[other.index] "
                "to pair the rows by label, or call .to_numpy() on it to pair them by position."
            )


def validate_targets(targets: Any, name: str) -> np.ndarray:
    """Return `targets`, which are numbers or class labels, as an array of shape (examples,).

    Raises CourseError, with the argument's `name`, for several columns or a missing value.
    """
    array = np.asarray(targets.toarray() if is_sparse(targets) else targets)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 or not array.size:
        raise CourseError(
            f"{name} must have shape (examples,), got {array.shape}. Train one model for each "
            "target column, and convert one-hot labels to classes with argmax(axis=1)."
        )
    if array.dtype == object and pd.api.types.infer_dtype(array) in NUMERIC_OBJECT_TYPES:
        array = np.asarray(pd.to_numeric(array))
    is_invalid = ~np.isfinite(array) if array.dtype.kind == "f" else pd.isna(array)
    if is_invalid.any():
        raise CourseError(
            f"{name} contains NaN or infinity in {is_invalid.sum():,} of {len(array):,} rows, "
            f"first in row {is_invalid.argmax()}. Remove those rows."
        )
    if array.dtype == object and pd.api.types.infer_dtype(array).startswith("mixed"):
        raise CourseError(f"{name} mixes values of several types. Convert it with .astype(str).")
    return array


def validate_inputs(inputs: Any, name: str) -> Any:
    """Return `inputs` as finite floats of shape (examples, ...), indexed by row position.

    `inputs` is an array, a list, a DataFrame or a sparse matrix, or can be indexed like an array.
    The last two are not copied, and yield dense batches. One dimension becomes one column.
    Raises CourseError, with the argument's `name`, for text or a missing value.
    """
    if is_sparse(inputs):
        rows: Any = MappedRows(
            inputs.tocsr().astype(_select_float(inputs)), methodcaller("toarray")
        )
    elif hasattr(inputs, "shape") and not hasattr(inputs, "__array__"):
        rows = inputs
    else:
        rows = _convert_to_floats(inputs, name)
    if not all(rows.shape):
        kind = "feature" if len(rows) else "sample"  # scikit-learn's checks expect this wording
        raise CourseError(
            f"{name} has 0 {kind}(s) (shape={rows.shape}) while a minimum of 1 is required."
        )
    for row_slice, batch in iterate_batches(rows):
        if not np.isfinite(batch).all():
            row_index, *position = np.argwhere(~np.isfinite(batch))[0].tolist()
            column = (
                list(inputs.columns)[position[0]] if hasattr(inputs, "columns") else position[-1]
            )
            raise CourseError(
                f"{name} contains NaN or infinity, first in row {row_slice.start + row_index}, "
                f"column {column!r}. Remove those rows, or fill the missing values with "
                "sklearn.impute.SimpleImputer."
            )
    return rows


def validate_examples(
    inputs: Any, targets: Any, names: Sequence[str], schema: InputSchema | None = None
) -> tuple[Any, np.ndarray, InputSchema]:
    """Return the validated `inputs` and `targets`, whose `names` are given, and the inputs' schema.

    The two must have the same rows, and `inputs` must match `schema` if there is one.
    """
    inputs_name, targets_name = names
    require_same_row_order({inputs_name: inputs, targets_name: targets})
    rows = (schema.validate if schema else validate_inputs)(inputs, inputs_name)
    targets = validate_targets(targets, targets_name)
    if len(rows) != len(targets):
        raise CourseError(
            f"{inputs_name} has {len(rows):,} rows, but {targets_name} has {len(targets):,}."
        )
    return rows, targets, InputSchema(rows.shape[1:], get_column_names(inputs))


def get_column_names(inputs: Any) -> list[Any] | None:
    """Return the column labels of a DataFrame, or None for other `inputs`."""
    return list(inputs.columns) if isinstance(inputs, pd.DataFrame) else None


@dataclass(frozen=True)
class InputSchema:
    """The shape of one training input, and the column names if the inputs were a DataFrame."""

    shape: tuple[int, ...]
    column_names: list[Any] | None

    def validate(self, inputs: Any, name: str) -> Any:
        """As `validate_inputs`, for `inputs` that must have this shape and these columns."""
        column_names = get_column_names(inputs)
        if column_names and self.column_names and column_names != self.column_names:
            raise CourseError(
                f"{name} has the columns {column_names}, but the training inputs had "
                f"{self.column_names}. Select the same columns in the same order."
            )
        rows = validate_inputs(inputs, name)
        if rows.shape[1:] != self.shape:
            raise CourseError(
                f"Each example in {name} must have the training inputs' shape {self.shape}, "
                f"got {rows.shape[1:]}."
            )
        return rows


def require_numeric_targets(targets: np.ndarray, name: str) -> None:
    """Raise CourseError if `targets` are labels that a regression cannot use."""
    if targets.dtype.kind not in "biuf":
        raise CourseError(
            f"{name} must be numbers for a regression, got values such as {str(targets[0])!r}. "
            'Class labels need NetworkClassifier, or train_networks with loss="cross_entropy".'
        )


def require_class_labels(targets: np.ndarray, name: str) -> None:
    """Raise CourseError if `targets` are too many distinct fractions to be class labels."""
    if targets.dtype.kind != "f" or not (targets % 1).any():
        return
    distinct_count = len(np.unique(targets))
    if distinct_count**2 > len(targets):
        raise CourseError(
            f"Classification needs class labels, but {name} looks continuous: it has "
            f"{distinct_count:,} distinct values in {len(targets):,} rows. Use a regressor."
        )


def _select_float(array: Any) -> type:
    """Return float32 if it holds every value of `array`'s dtype exactly, and otherwise float64."""
    return np.float32 if np.can_cast(array.dtype, np.float32) else np.float64


def _convert_to_floats(inputs: Any, name: str) -> np.ndarray:
    advice = (
        "Encode categories with scikit-learn's OneHotEncoder and text with its TfidfVectorizer, "
        "and replace a date by numbers such as its year and month."
    )
    if isinstance(inputs, pd.Series):
        inputs = inputs.to_frame()
    if isinstance(inputs, pd.DataFrame):
        dtypes = inputs.infer_objects().dtypes
        if columns := [column for column, dtype in dtypes.items() if dtype.kind not in "biuf"]:
            raise CourseError(f"{name} has columns that are not numeric: {columns}. {advice}")
        inputs = inputs.to_numpy(
            np.float32 if (dtypes == np.float32).all() else float, na_value=np.nan
        )
    try:
        array = np.array(inputs, ndmin=1, copy=None)
    except ValueError as error:
        raise CourseError(
            f"The examples in {name} must all have the same shape. Resize or pad them."
        ) from error
    if array.dtype.kind == "c":
        raise CourseError(f"Complex data not supported, but {name} has dtype {array.dtype}.")
    if array.dtype == object:
        array = np.where(pd.isna(array), np.nan, array)
    try:
        array = array.astype(_select_float(array), copy=False)
    except ValueError as error:
        raise CourseError(f"{name} must contain numbers: {error}. {advice}") from error
    return array[:, None] if array.ndim == 1 else array
