"""The metrics of a Comparison, each defined by its error on every example."""

from typing import Any

import numpy as np
import pandas as pd

from course.errors import CourseError

MAE, RMSE = "MAE", "RMSE"
ACCURACY, BALANCED_ACCURACY, LOG_LOSS = "accuracy", "balanced_accuracy", "log_loss"
REGRESSION_METRICS = (MAE, RMSE)
#: For these metrics, the score is 1 minus the error, so higher is better.
ACCURACY_METRICS = (ACCURACY, BALANCED_ACCURACY)
METRICS = (*REGRESSION_METRICS, *ACCURACY_METRICS, LOG_LOSS)
#: Probabilities are clipped to this minimum, as in scikit-learn, to keep the log loss finite.
MIN_PROBABILITY = float(np.finfo(float).eps)


def validate_metric(metric: str) -> None:
    """Raise CourseError unless `metric` is one of METRICS."""
    if metric not in METRICS:
        raise CourseError(f"metric must be one of {', '.join(map(repr, METRICS))}, got {metric!r}.")


def encode_classes(labels: np.ndarray) -> np.ndarray:
    """Return the index of each of `labels` among the sorted distinct labels."""
    return pd.factorize(labels, sort=True)[0]


def compute_errors(name: str, predictions: Any, actual: np.ndarray, metric: str) -> np.ndarray:
    """Return the errors of the method `name`, with shape (seeds, examples).

    MAE                the absolute error
    RMSE               the squared error
    accuracy           1 for a wrong class, otherwise 0
    balanced_accuracy  the same, weighted so that each class has the same total weight
    log_loss           -log of the probability of the actual class
    """
    predicted = np.asarray(predictions)
    is_numeric = predicted.dtype.kind in "biuf"
    if pd.isna(predicted).any() or is_numeric and np.isinf(predicted).any():
        raise CourseError(f"{name} has no score: some values are not finite.")
    if metric == LOG_LOSS:
        probabilities = _select_actual_probabilities(name, predictions, actual)
        return -np.log(probabilities.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY))

    predicted = _reshape_by_seed(name, predicted, len(actual))
    is_actual_numeric = actual.dtype.kind in "biuf"
    if metric in REGRESSION_METRICS:
        if not (is_numeric and is_actual_numeric) or np.isinf(actual).any():
            raise CourseError(f'An {metric} needs finite numbers. For classes, ask for "accuracy".')
        errors = np.abs(predicted.astype(float) - actual)
        return errors**2 if metric == RMSE else errors

    if is_numeric != is_actual_numeric or (
        is_numeric and (predicted[~np.isin(predicted, actual)] % 1).any()
    ):
        raise CourseError(
            f"{name} has to give classes like the actual ones, such as {actual[0]}. "
            "Turn probabilities into classes first, with round or argmax."
        )
    errors = (predicted != actual).astype(float)
    if metric == BALANCED_ACCURACY:
        classes = encode_classes(actual)
        class_counts = np.bincount(classes)
        return errors * class_counts.mean() / class_counts[classes]
    return errors


def linearise_errors(errors: np.ndarray, metric: str, classes: np.ndarray | None) -> np.ndarray:
    """Return each example's first-order contribution to the metric's error (the delta method).

    The result has the shape of `errors`, (seeds, examples). The mean of a row is that seed's error
    in the metric's unit, and the standard error of the row is the metric's. `classes` has the
    class index of each example, for the balanced accuracy.
    """
    if metric == RMSE:
        rmse = np.sqrt(errors.mean(axis=1, keepdims=True))
        return (rmse + errors / np.where(rmse > 0, rmse, 1)) / 2
    if metric == BALANCED_ACCURACY and classes is not None:
        # The metric ignores the class frequencies, so only the variance within a class counts.
        class_means = np.array([np.bincount(classes, row) for row in errors]) / np.bincount(classes)
        return errors - class_means[:, classes] + errors.mean(axis=1, keepdims=True)
    return errors


def _reshape_by_seed(name: str, predicted: np.ndarray, example_count: int) -> np.ndarray:
    """Return `predicted` with shape (seeds, examples)."""
    if predicted.shape in [(example_count,), (example_count, 1)]:
        return predicted.reshape(1, -1)
    if predicted.shape[1:] != (example_count,):
        raise CourseError(
            f"{name}'s predictions have the shape {predicted.shape}, and not ({example_count},) "
            f"or (seeds, {example_count})."
        )
    return predicted


def _select_actual_probabilities(name: str, predictions: Any, actual: np.ndarray) -> np.ndarray:
    """Return the probability that `predictions` give each actual class, as (seeds, examples)."""
    classes, labels = pd.factorize(actual, sort=True)
    predicted, example_count = np.asarray(predictions), len(actual)
    if predicted.dtype.kind not in "biuf" or ((predicted < 0) | (predicted > 1 + 1e-6)).any():
        raise CourseError(f"For log_loss, {name} must give probabilities from 0 to 1.")
    predicted = predicted.astype(float)
    if predicted.ndim == 2 and len(predicted) == example_count and predicted.shape[1] > 1:
        predicted = predicted[np.newaxis]
    elif predicted.ndim < 3:  # the probability of the second of two classes
        predicted = _reshape_by_seed(name, predicted, example_count)
        predicted = np.stack([1 - predicted, predicted], axis=-1)

    # The columns can include classes that `actual` lacks, if their labels are known.
    column_labels = pd.RangeIndex(predicted.shape[-1])
    if isinstance(predictions, pd.DataFrame) and set(labels) <= set(predictions.columns):
        classes = predictions.columns.get_indexer(actual)
    elif len(labels) != len(column_labels):
        classes = column_labels.get_indexer(actual)
    if predicted.shape[1:-1] != (example_count,) or (classes < 0).any():
        raise CourseError(
            f"For log_loss, {name} must give probabilities of shape ({example_count}, "
            f"{len(labels)}), with a column for each class, got {np.shape(predictions)}."
        )
    if not np.allclose(predicted.sum(axis=-1), 1, atol=0.01):
        raise CourseError(f"For log_loss, {name}'s probabilities must sum to 1 for each example.")
    return predicted[:, np.arange(example_count), classes]
