"""Assign rows to cross-validation folds, and fit and evaluate one estimator on one fold.

scikit-learn is imported inside the functions, so that `import course.scoreboard` does not load it.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from course.errors import CourseError
from course.scoreboard.duplicates import (
    are_duplicates_copies,
    count_cross_fold_duplicates,
    encode_rows,
)

FOLD_COUNT = 5


def split_rows(
    inputs: Any,
    targets: np.ndarray,
    groups: np.ndarray | None,
    classes: np.ndarray | None,
    random_state: int,
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Return each row's independent group and its fold, and notes on duplicates and classes."""
    row_ids, notes = encode_rows(inputs), []
    if groups is None and are_duplicates_copies(row_ids, targets):
        groups = row_ids
        notes.append(
            f"Duplicate rows: {len(row_ids) - row_ids.max() - 1:,} of {len(row_ids):,} are copies "
            "of an earlier row. Each stays in its original's fold. Pass groups to override this."
        )
    elif groups is None:
        groups = np.arange(len(targets))
    folds = assign_folds(groups, classes, random_state)
    if duplicate_count := count_cross_fold_duplicates(row_ids, folds):
        notes.append(
            f"Duplicate rows: {duplicate_count:,} of {len(row_ids):,} have the same inputs as a "
            "row in another fold. That is normal if the features have few values. If they repeat "
            "one example, give them the same label in groups."
        )
    if classes is not None:
        is_in_fold = np.zeros((classes.max() + 1, folds.max() + 1), bool)
        is_in_fold[classes, folds] = True
        is_unseen = (is_in_fold.sum(axis=1) == 1)[classes]
        if is_unseen.any():
            notes.append(
                f"Rare classes: {is_unseen.sum():,} of {len(classes):,} rows have a class that is "
                f"in no other fold, such as {targets[is_unseen][0]}, so no model can predict them."
            )
    return groups, folds, notes


def assign_folds(groups: np.ndarray, classes: np.ndarray | None, random_state: int) -> np.ndarray:
    """Return each row's fold index. `groups` and `classes` have an index from 0 for each row.

    Whole groups are shuffled and split. With `classes`, they are stratified by their rarest class.
    StratifiedGroupKFold is not used, because it loops over the groups in Python.
    """
    from sklearn.model_selection import KFold, StratifiedKFold

    group_count = groups.max() + 1
    fold_count = min(FOLD_COUNT, group_count)
    strata = np.zeros(group_count, int)
    if classes is not None:
        rarity_ranks = np.argsort(np.argsort(-np.bincount(classes), kind="stable"))
        np.maximum.at(strata, groups, rarity_ranks[classes])
    splitter_type = StratifiedKFold if np.bincount(strata).max() >= fold_count else KFold
    splitter = splitter_type(fold_count, shuffle=True, random_state=random_state)
    group_folds = np.empty(group_count, int)
    with warnings.catch_warnings():
        # A class need not occur in every fold, since the predictions of all folds are pooled.
        warnings.filterwarnings("ignore", "The least populated class")
        for fold, (_, test_groups) in enumerate(splitter.split(strata, strata)):
            group_folds[test_groups] = fold
    return group_folds[groups]


def fit_and_predict(
    model: Any,
    inputs: Any,
    targets: np.ndarray,
    groups: np.ndarray,
    is_test: np.ndarray,
    labels: np.ndarray | None,
    rng: np.random.Generator,
) -> tuple[Any, np.ndarray]:
    """Return a clone of `model` fitted where `is_test` is False, and its predictions where True.

    Given `labels`, the predictions are probabilities, with a column for each label.
    Each `random_state` of the clone that is None is drawn from `rng`. A model that splits its
    training rows again gets their `groups`, if it can use them.
    """
    from sklearn.base import clone
    from sklearn.utils import _safe_indexing  # public, despite the underscore

    estimator = clone(model)
    if labels is not None and not hasattr(estimator, "predict_proba"):
        raise CourseError(f"log_loss needs predict_proba, which {type(model).__name__} lacks.")
    for parameter, value in estimator.get_params().items():
        if parameter.rpartition("__")[2] == "random_state" and value is None:
            estimator.set_params(**{parameter: int(rng.integers(2**31))})

    train_rows, test_rows = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    fit_parameters = dict.fromkeys(_find_group_parameters(estimator, groups), groups[train_rows])
    with _seed_global_generator(int(rng.integers(2**31))):
        # Each model gets its own copy of the rows, because some estimators modify their inputs.
        estimator.fit(_safe_indexing(inputs, train_rows), targets[train_rows], **fit_parameters)
        predict = estimator.predict if labels is None else estimator.predict_proba
        predictions = np.asarray(predict(_safe_indexing(inputs, test_rows)))
    if labels is not None:
        # A class that is absent from the training rows has probability 0.
        probabilities = np.zeros((len(test_rows), len(labels)))
        probabilities[:, pd.Index(labels).get_indexer(estimator.classes_)] = predictions
        return estimator, probabilities
    if predictions.shape not in [(len(test_rows),), (len(test_rows), 1)]:
        raise CourseError(f"predict must return shape {test_rows.shape}, got {predictions.shape}.")
    return estimator, predictions.ravel()


def _find_group_parameters(estimator: Any, groups: np.ndarray) -> list[str]:
    """Return the names under which `estimator.fit` takes `groups`, looking inside pipelines."""
    from sklearn.utils.metadata_routing import get_routing_for_object
    from sklearn.utils.validation import has_fit_parameter

    if hasattr(estimator, "steps"):
        name, last_step = estimator.steps[-1]
        return [f"{name}__{inner}" for inner in _find_group_parameters(last_step, groups)]
    if hasattr(splitter := getattr(estimator, "cv", None), "split"):  # such as a grid search
        return list(get_routing_for_object(splitter).consumes("split", ["groups"]))
    has_repeats = groups.max() + 1 < len(groups)
    return ["groups"] if has_repeats and has_fit_parameter(estimator, "groups") else []


@contextmanager
def _seed_global_generator(seed: int) -> Iterator[None]:
    """Seed NumPy's global generator inside the block, and restore its state afterwards.

    Objects that `get_params` does not reach use it, such as a shuffled splitter in a grid search.
    """
    from sklearn.utils import check_random_state

    generator = check_random_state(None)
    state = generator.get_state()
    generator.seed(seed)
    try:
        yield
    finally:
        generator.set_state(state)
