"""Validate the arguments of `compare_models`, and choose its default metric."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from course._plumbing.validation import (
    is_sparse,
    require_class_labels,
    require_same_row_order,
    validate_targets,
)
from course.errors import CourseError
from course.scoreboard import scoring

#: Classes are imbalanced if the largest has more than this many times the rows of the smallest.
MAX_BALANCED_RATIO = 3
#: If no model declares its type, integer targets with at most this many values are classes.
MAX_INFERRED_CLASS_COUNT = 20


def validate_rows(
    inputs: Any, targets: Any, groups: Any
) -> tuple[Any, np.ndarray, np.ndarray | None]:
    """Return indexable `inputs`, `targets` as an array, and each row's group index or None."""
    from sklearn.utils import indexable

    require_same_row_order({"inputs": inputs, "targets": targets, "groups": groups})
    targets = validate_targets(targets, "targets")
    if isinstance(inputs, str | Mapping) or not (is_sparse(inputs) or hasattr(inputs, "__len__")):
        raise CourseError(f"inputs must be a table, array or list, got {type(inputs).__name__}.")
    row_counts = {"inputs": inputs.shape[0] if is_sparse(inputs) else len(inputs)}
    if groups is not None:
        if np.ndim(groups) != 1 and np.shape(groups)[1:] != (1,):
            raise CourseError(
                'groups must have one label for each row, such as table["patient"], '
                f"got shape {np.shape(groups)}."
            )
        groups = pd.factorize(validate_targets(groups, "groups"))[0]
        row_counts["groups"] = len(groups)
    for name, row_count in row_counts.items():
        if row_count != len(targets):
            raise CourseError(f"{name} has {row_count:,} rows, but targets has {len(targets):,}.")
    if len(targets) < 2 or groups is not None and not groups.any():
        raise CourseError("Cross-validation needs at least 2 rows in inputs, and 2 groups if any.")
    return indexable(inputs)[0], targets, groups


def choose_metric(models: Mapping[str, Any], targets: np.ndarray) -> str:
    """Return the default metric. Integer `targets` are classes or numbers, as `models` are."""
    from sklearn.utils import get_tags

    model_types = set()
    for model in models.values():
        with suppress(Exception):  # an invalid model is reported when it is fitted
            model_types.add(get_tags(model).estimator_type)
    has_classifier, has_regressor = "classifier" in model_types, "regressor" in model_types
    class_counts = np.bincount(pd.factorize(targets)[0])
    if targets.dtype.kind not in "biuf":
        is_regression = has_regressor and not has_classifier
    elif has_classifier != has_regressor:
        is_regression = has_regressor
    elif (targets % 1).any():
        is_regression = True
    elif has_classifier:
        raise CourseError(
            "models has both classifiers and regressors, and targets could be classes or numbers. "
            'Pass metric="accuracy" for classes, or metric="MAE" for numbers.'
        )
    else:
        is_regression = len(class_counts) > MAX_INFERRED_CLASS_COUNT
    if is_regression:
        return scoring.MAE
    is_imbalanced = class_counts.max() > MAX_BALANCED_RATIO * class_counts.min()
    return scoring.BALANCED_ACCURACY if is_imbalanced else scoring.ACCURACY


def validate_and_encode_targets(targets: np.ndarray, metric: str) -> np.ndarray | None:
    """Return each row's class index, or None for regression. Raise if `metric` does not apply."""
    scoring.validate_metric(metric)
    is_numeric = targets.dtype.kind in "biuf"
    if metric in scoring.REGRESSION_METRICS:
        if not is_numeric:
            raise CourseError(
                f"Regression by {metric} needs numeric targets, got {str(targets[0])!r}. "
                "Convert targets to numbers, or use classifiers and a classification metric."
            )
        return None
    require_class_labels(targets, "targets")
    classes = scoring.encode_classes(targets)
    if not classes.any():
        raise CourseError(f"targets must have at least 2 classes, got only {targets[0]}.")
    return classes
