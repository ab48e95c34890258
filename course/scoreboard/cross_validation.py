"""Compare scikit-learn estimators with a trivial baseline, by cross-validation on the same folds.

scikit-learn is imported inside the functions, so that `import course.scoreboard` does not load it.
"""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from course import progress
from course.errors import CourseError
from course.scoreboard import scoring
from course.scoreboard.arguments import choose_metric, validate_and_encode_targets, validate_rows
from course.scoreboard.comparison import Comparison
from course.scoreboard.folds import fit_and_predict, split_rows
from course.uncertainty import compute_cross_validation_interval

#: For each metric, the name of its best constant prediction, and the dummy estimator's strategy.
BASELINES = {
    scoring.MAE: ("baseline (median)", "median"),
    scoring.RMSE: ("baseline (mean)", "mean"),
    scoring.ACCURACY: ("baseline (majority class)", "most_frequent"),
    scoring.BALANCED_ACCURACY: ("baseline (majority class)", "most_frequent"),
    scoring.LOG_LOSS: ("baseline (class frequencies)", "prior"),
}


@dataclass(repr=False, kw_only=True)
class CrossValidatedComparison(Comparison):
    """The result of `compare_models`."""

    #: The index of the fold in which each row was predicted, with shape (rows,).
    folds: np.ndarray
    #: The index of each row's independent group, with shape (rows,).
    groups: np.ndarray
    #: Each model's out-of-fold predictions, in the order of the rows. For log_loss, they are
    #: probabilities of shape (rows, classes), with the classes in sorted order.
    predictions: dict[str, np.ndarray] = field(default_factory=dict)
    #: Each model as fitted on the rows outside fold 0. The other fits are discarded to save memory.
    estimators: dict[str, Any] = field(default_factory=dict)


def compare_models(
    models: Mapping[str, Any],
    inputs: Any,
    targets: Any,
    *,
    groups: Any = None,
    metric: str | None = None,
    random_state: int = 0,
) -> CrossValidatedComparison:
    """Cross-validate a trivial baseline and `models` on the same 5 shuffled folds.

    models        scikit-learn estimators or pipelines, by name. Only clones are fitted.
    inputs        one row for each example, in any form that the models accept
    targets       numbers or class labels, of shape (rows,)
    groups        a label for each row, such as its patient. A group stays within one fold, and
                  counts as one independent observation in the intervals.
    metric        "MAE", "RMSE", "accuracy", "balanced_accuracy" or "log_loss". The default is the
                  MAE for regression, and the accuracy or, if imbalanced, the balanced accuracy.
    random_state  the seed of the folds, and of each `random_state` that a model leaves at None

    Returns a Comparison of the pooled out-of-fold predictions. A model that raises an exception is
    listed in its `failures`. Raises CourseError for an invalid argument.

    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> inputs, targets = load_iris(return_X_y=True)
    >>> comparison = compare_models({"Bayes": GaussianNB()}, inputs, targets)
    >>> comparison.baseline, comparison.metric, comparison.gain("Bayes").verdict
    ('baseline (majority class)', 'accuracy', 'beats')
    """
    if not isinstance(models, Mapping) or not models:
        raise CourseError('models must be a dict of estimators by name: {"ridge": Ridge()}.')
    if not isinstance(random_state, Integral) or not 0 <= random_state < 2**32:
        raise CourseError(f"random_state must be an integer in [0, 2**32), got {random_state!r}.")
    inputs, targets, groups = validate_rows(inputs, targets, groups)
    metric = choose_metric(models, targets) if metric is None else metric
    classes = validate_and_encode_targets(targets, metric)
    baseline_name, baseline = _make_baseline(metric, targets)
    if len({baseline_name, *map(str, models)}) <= len(models):
        raise CourseError(f"The names in models must be distinct, and not {baseline_name!r}.")

    independent_groups, folds, notes = split_rows(inputs, targets, groups, classes, random_state)
    for note in notes:
        progress.notice(note)
    fold_count = int(folds.max()) + 1
    heading = f"{fold_count} folds, {len(targets):,} rows"
    comparison = CrossValidatedComparison(
        heading if groups is None else f"{heading}, {groups.max() + 1:,} groups",
        {},
        baseline_name,
        partial(compute_cross_validation_interval, folds=folds, groups=independent_groups),
        metric,
        classes=classes,
        notes=notes,
        folds=folds,
        groups=independent_groups,
    )
    # The baseline ignores its inputs, so it gets a placeholder that costs nothing to copy.
    placeholder = np.empty((len(targets), 0))
    _add_model(comparison, baseline_name, baseline, placeholder, targets, random_state, lambda _: 0)
    messages = []
    with progress.bar("Cross-validating", len(models)) as bar:

        def report_progress(model_index: int, fraction: float) -> None:
            bar.update(max(0, model_index + fraction - bar.n))

        for index, (name, model) in enumerate(models.items()):
            name, report = str(name), partial(report_progress, index)
            bar.set_postfix_str(name, refresh=False)
            try:
                caught = _add_model(comparison, name, model, inputs, targets, random_state, report)
                messages += [f"{name} gave a {warning}" for warning in caught]
            except Exception as error:
                comparison.failures[name] = f"{type(error).__name__}: {str(error).strip()}"
                messages.append(f"{name} failed with {comparison.failures[name]}")
            report(1)
    for message in messages:
        progress.notice(message)
    return comparison


def _add_model(
    comparison: CrossValidatedComparison,
    name: str,
    model: Any,
    inputs: Any,
    targets: np.ndarray,
    random_state: int,
    report_progress: Callable[[float], object],
) -> list[str]:
    """Cross-validate `model` into `comparison`, and return its first warning of each category."""
    folds, fold_count = comparison.folds, int(comparison.folds.max()) + 1
    labels = np.unique(targets) if comparison.metric == scoring.LOG_LOSS else None

    def run_fold(fold: int) -> tuple[Any, np.ndarray]:
        rng = np.random.default_rng([random_state, fold])
        with progress.labelled(lambda fraction: report_progress((fold + fraction) / fold_count)):
            result = fit_and_predict(
                model, inputs, targets, comparison.groups, folds == fold, labels, rng
            )
        report_progress((fold + 1) / fold_count)
        return result

    with warnings.catch_warnings(record=True) as caught:
        estimator, first_predictions = run_fold(0)
        by_fold = [first_predictions, *(run_fold(fold)[1] for fold in range(1, fold_count))]
    predictions = np.concatenate(by_fold)[np.argsort(np.argsort(folds, kind="stable"))]
    comparison.add_predictions(name, predictions, targets)
    comparison.predictions[name], comparison.estimators[name] = predictions, estimator
    by_category = {warning.category.__name__: warning.message for warning in reversed(caught)}
    if by_category:
        comparison.remarks[name] = ", ".join(by_category)
    return [f"{category}: {message}" for category, message in by_category.items()]


def _make_baseline(metric: str, targets: np.ndarray) -> tuple[str, Any]:
    """Return the name and the estimator of the trivial baseline for `metric`."""
    from sklearn.dummy import DummyClassifier, DummyRegressor
    from sklearn.frozen import FrozenEstimator

    name, strategy = BASELINES[metric]
    dummy_type = DummyRegressor if metric in scoring.REGRESSION_METRICS else DummyClassifier
    baseline = dummy_type(strategy=strategy)
    if metric in scoring.ACCURACY_METRICS:
        # All folds use the majority class of all rows. A training set's own majority tends to be
        # its test fold's minority, so with few groups a random guess would beat it.
        baseline = FrozenEstimator(baseline.fit(targets, targets))
    return name, baseline
