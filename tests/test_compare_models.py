"""compare_models, against scikit-learn's cross-validation and metrics."""

import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn import metrics
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, load_iris
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    PredefinedSplit,
    cross_val_predict,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, ExtraTreeRegressor
from sklearn.utils import _safe_indexing, indexable

from course import plots, progress
from course.errors import CourseError
from course.scoreboard import compare_models
from course.scoreboard.duplicates import encode_rows
from course.uncertainty import compute_cross_validation_interval
from tests.benchmarks import cross_validation as simulation

INPUTS, NUMBERS = load_diabetes(return_X_y=True)
LABELS = np.array(["low", "medium", "high"])[np.digitize(NUMBERS, [170, 280])]
REFERENCE_METRICS = {
    "MAE": (metrics.mean_absolute_error, DummyRegressor(strategy="median")),
    "RMSE": (metrics.root_mean_squared_error, DummyRegressor()),
    "accuracy": (metrics.accuracy_score, DummyClassifier()),
    "balanced_accuracy": (metrics.balanced_accuracy_score, DummyClassifier()),
    "log_loss": (metrics.log_loss, DummyClassifier()),
}


class FunctionRegressor(RegressorMixin, BaseEstimator):
    """Predicts `function(test_inputs)`."""

    def __init__(self, function):
        self.function = function

    def fit(self, inputs, targets):
        return self

    def predict(self, inputs):
        return self.function(inputs)


@pytest.mark.parametrize("metric", REFERENCE_METRICS)
def test_scores_match_scikit_learn(metric):
    compute_score, dummy = REFERENCE_METRICS[metric]
    is_regression = metric in ("MAE", "RMSE")
    targets = NUMBERS if is_regression else LABELS
    models = [Ridge(0.1), Ridge(5)] if is_regression else [GaussianNB(), KNeighborsClassifier()]
    comparison = compare_models(
        dict(zip("ab", models, strict=True)), INPUTS, targets, metric=metric
    )

    method, expected = "predict_proba" if metric == "log_loss" else "predict", {}
    for name, model in zip(comparison.errors, [dummy, *models], strict=True):
        folds = PredefinedSplit(comparison.folds)
        predictions = cross_val_predict(model, INPUTS, targets, cv=folds, method=method)
        expected[name] = compute_score(targets, predictions)
        assert comparison.score(name) == pytest.approx(expected[name])
        assert compute_score(targets, comparison.predictions[name]) == pytest.approx(expected[name])
    sign, baseline = 1 if "accuracy" in metric else -1, expected[comparison.baseline]
    assert comparison.gain("a", "b").gain == pytest.approx(sign * (expected["a"] - expected["b"]))
    assert comparison.ranking() == sorted(expected, key=lambda name: -sign * expected[name])
    fraction = sign * (expected["a"] - baseline) / (1 - baseline if sign > 0 else baseline)
    assert comparison.table().loc["a", "gain %"] == f"{fraction:+.1%}"
    axis_label = plots.scoreboard(comparison).ax.get_xlabel()
    assert axis_label == f"{metric}, {'higher' if sign > 0 else 'lower'} is better"


@pytest.mark.parametrize(
    ("model", "targets", "expected"),
    [
        (Ridge(), NUMBERS.astype(int), "MAE"),
        (Ridge(), (NUMBERS > 140).astype(int), "MAE"),
        (GaussianNB(), (NUMBERS > 140).astype(float), "accuracy"),
        (GaussianNB(), NUMBERS > 140, "accuracy"),
        (GaussianNB(), (NUMBERS > 140).astype(object), "accuracy"),
        (GaussianNB(), pd.Series(NUMBERS > 140, dtype="boolean"), "accuracy"),
        (GaussianNB(), pd.Series(LABELS, dtype="category"), "balanced_accuracy"),
        (make_pipeline(SimpleImputer(), GaussianNB()), list(LABELS), "balanced_accuracy"),
    ],
)
def test_default_metric_follows_models_and_targets(model, targets, expected):
    comparison = compare_models({"model": model}, INPUTS, targets)
    assert comparison.metric == expected
    assert comparison.gain("model").verdict == "beats"


def flatten_rows(rows):
    return np.reshape(rows, (len(rows), -1))


def make_input_cases():
    """Return inputs of each type, with a transformer. All 120 rows differ, and encode i % 2."""
    indices = np.arange(120)
    values = np.column_stack([200 * (indices % 2), indices, 0 * indices, 0 * indices])
    sentences = [f"{'bad' if index % 2 else 'good'} film {index}" for index in indices]
    table = pd.DataFrame({"word": ["a", "b"] * 60, "size": [np.nan, *indices[1:]]}, indices[::-1])
    columns = make_column_transformer((OneHotEncoder(), ["word"]), (SimpleImputer(), ["size"]))
    return {
        "table": (table, columns),
        "table with lists": (table.assign(tags=[[1]] * 120), columns),
        "list of sentences": (sentences, CountVectorizer()),
        "series of sentences": (pd.Series(sentences, indices + 7), CountVectorizer()),
        "list of dicts": (table.fillna(0).to_dict("records"), DictVectorizer()),
        "images": (values.astype(np.uint8).reshape(-1, 2, 2, 1), FunctionTransformer(flatten_rows)),
        "list of images": (list(values.reshape(-1, 2, 2)), FunctionTransformer(flatten_rows)),
        "sparse": (sparse.coo_array(values), "passthrough"),
    }


@pytest.mark.parametrize("case", make_input_cases())
def test_inputs_of_any_type_are_fitted_and_hashed(case):
    inputs, transformer = make_input_cases()[case]
    model = make_pipeline(transformer, DecisionTreeClassifier())
    comparison = compare_models({"tree": model}, inputs, np.arange(120) % 2)
    assert comparison.score("tree") == 1 and not comparison.notes
    repeated = _safe_indexing(indexable(inputs)[0], [0, 5, 0, 7, 5])
    assert list(encode_rows(repeated)) == [0, 1, 0, 2, 1]


def test_grid_search_with_a_group_splitter_gets_the_groups():
    inputs, targets = load_diabetes(return_X_y=True)
    groups = np.arange(len(targets)) // 5
    search = GridSearchCV(Ridge(), {"alpha": [0.1, 100]}, cv=GroupKFold(3))
    models = {
        "search": search,
        "pipeline": make_pipeline(search),
        "no groups": GridSearchCV(Ridge(), {"alpha": [0.1]}, cv=KFold(3)),
    }
    comparison = compare_models(models, inputs, targets, groups=groups)
    assert not comparison.failures and not comparison.remarks
    assert (
        comparison.score("search") == comparison.score("pipeline") == comparison.score("no groups")
    )


def test_folds_are_shuffled_and_stratified():
    inputs, targets = load_iris(return_X_y=True)
    folds = compare_models({"a": GaussianNB()}, inputs, targets, groups=np.arange(150)).folds
    assert (pd.crosstab(folds, targets) == 10).all(axis=None)
    assert len(set(folds[:10])) > 1


def test_groups_prevent_leakage_and_widen_the_interval():
    rng, groups = np.random.default_rng(0), np.arange(40).repeat(10)
    inputs = rng.normal(size=(40, 5))[groups] + 0.01 * rng.normal(size=(400, 5))
    targets, models = groups % 2, {"1-NN": KNeighborsClassifier(1)}
    assert compare_models(models, inputs, targets).score("1-NN") == 1
    comparison = compare_models(models, inputs, targets, groups=[f"id {group}" for group in groups])
    assert (pd.Series(comparison.folds).groupby(groups).nunique() == 1).all()
    gain = comparison.gain("1-NN")
    assert gain.verdict == "no clear difference" and gain.high - gain.low > 0.4
    assert comparison.heading == "5 folds, 400 rows, 40 groups"


@pytest.mark.parametrize("group_count", [2, 5])
def test_few_groups_give_scores_without_a_verdict(group_count):
    groups = np.arange(len(INPUTS)) % group_count
    comparison = compare_models({"a": GaussianNB()}, INPUTS, LABELS, groups=groups)
    assert comparison.heading.startswith(f"{group_count} folds")
    assert comparison.gain("a").verdict == "cannot tell"


def test_classes_smaller_than_the_fold_count_are_split():
    comparison = compare_models({"a": KNeighborsClassifier(1)}, INPUTS[:6], list("aabbcc"))
    assert len(comparison.predictions["a"]) == 6


def test_class_missing_from_training_has_probability_zero():
    targets = np.array(["absent", *LABELS[1:]])
    comparison = compare_models({"a": GaussianNB()}, INPUTS, targets, metric="log_loss")
    probabilities = comparison.predictions["a"]
    assert probabilities[0, 0] == 0
    assert comparison.score("a") == pytest.approx(metrics.log_loss(targets, probabilities))
    assert "Rare classes: 1 of 442" in repr(comparison)


def test_copies_do_not_leak_between_folds():
    rng = np.random.default_rng(0)
    inputs, targets = np.tile(rng.normal(size=(200, 3)), (2, 1)), np.tile([0, 1], 200)
    models = {"1-NN": KNeighborsClassifier(1)}
    comparison = compare_models(models, inputs, targets)
    assert (comparison.folds[:200] == comparison.folds[200:]).all()
    assert comparison.gain("1-NN").verdict == "no clear difference"
    assert "200 of 400 are copies" in comparison._repr_mimebundle_()["text/html"]

    overridden = compare_models(models, inputs, targets, groups=np.arange(400))
    crossing_count = 2 * (overridden.folds[:200] != overridden.folds[200:]).sum()
    assert overridden.score("1-NN") > 0.8 and f"{crossing_count} of 400" in repr(overridden)


@pytest.mark.parametrize(("category_count", "noise"), [(4, 0), (100, 0.15)])
def test_natural_ties_are_reported_and_stay_learnable(category_count, noise):
    rng = np.random.default_rng(0)
    categories = rng.integers(category_count, size=(600, 1))
    targets = (categories[:, 0] % 2 == 0) ^ (rng.random(600) < noise)
    comparison = compare_models({"tree": DecisionTreeClassifier()}, categories, targets)
    assert comparison.score("tree") > 0.7 and "label in groups" in repr(comparison)


def test_seeds_are_reproducible_and_differ_between_folds():
    def draw_constant(inputs):
        return np.full(len(inputs), np.random.random())  # noqa: NPY002

    search = GridSearchCV(ExtraTreeRegressor(), {"max_depth": [2, 3]}, cv=KFold(2, shuffle=True))
    models = {"search": search, "global": FunctionRegressor(draw_constant)}
    models["fixed"] = ExtraTreeRegressor(random_state=7)
    first, same, other = (
        compare_models(models, INPUTS, NUMBERS, random_state=seed) for seed in (0, 0, 1)
    )
    assert repr(first) == repr(same) != repr(other)
    assert len(set(first.predictions["global"])) == 5
    assert isinstance(first.estimators["search"].estimator.random_state, int)
    assert first.estimators["fixed"].random_state == 7
    assert search.estimator.random_state is None and not hasattr(search, "best_params_")


def test_failures_do_not_affect_other_models():
    def overwrite_and_raise(inputs):
        inputs[:] = 0
        raise RuntimeError("out of memory")

    failing = {
        "raises": FunctionRegressor(overwrite_and_raise),
        "NaN": FunctionRegressor(lambda inputs: np.nan * inputs[:, 0]),
        "two columns": FunctionRegressor(lambda inputs: inputs[:, :2]),
        "class": Ridge,
        "none": None,
    }
    comparison = compare_models(failing | {"ridge": Ridge()}, INPUTS, NUMBERS)
    alone = compare_models({"ridge": Ridge()}, INPUTS, NUMBERS)
    assert comparison.gain("ridge") == alone.gain("ridge")
    assert list(comparison.failures) == list(failing)
    row = comparison.table().loc["raises"]
    assert (row["MAE"], row["verdict"]) == ("", "failed: RuntimeError: out of memory")
    assert "raises (failed)" in plots.scoreboard(comparison).html()
    with pytest.raises(CourseError, match="out of memory"):
        comparison.score("raises")


def test_log_loss_without_predict_proba_is_a_failure():
    comparison = compare_models({"a": RidgeClassifier()}, INPUTS, LABELS, metric="log_loss")
    assert "needs predict_proba" in repr(comparison)


def test_keyboard_interrupt_propagates():
    def interrupt(inputs):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare_models({"a": FunctionRegressor(interrupt)}, INPUTS, NUMBERS)


def test_repeated_warning_is_reported_once(capsys):
    with warnings.catch_warnings(action="always"):
        comparison = compare_models({"a": LogisticRegression(max_iter=1)}, INPUTS, LABELS)
    assert capsys.readouterr().err.count("a gave a ConvergenceWarning") == 1
    assert comparison.table().loc["a", "verdict"].endswith("; ConvergenceWarning")


def test_nested_progress_bars_are_hidden(monkeypatch):
    bars, make_bar = [], progress.bar

    def record_bar(*arguments):
        bars.append(make_bar(*arguments))
        return bars[-1]

    monkeypatch.setattr(progress, "bar", record_bar)
    model = FunctionRegressor(lambda inputs: list(progress.each(inputs[:, 0], "inner")))
    compare_models({"a": model, "b": None}, INPUTS, NUMBERS)
    assert [bar.desc for bar in bars if bar.desc] == ["Cross-validating"]
    assert bars[0].n == pytest.approx(bars[0].total)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"models": [Ridge()]}, "models must be a dict"),
        ({"models": {"baseline (median)": Ridge()}}, "names in models"),
        ({"models": {"a": Ridge(), "b": GaussianNB()}}, "both classifiers and regressors"),
        ({"models": {"a": GaussianNB()}, "targets": NUMBERS / 7}, "needs class labels"),
        ({"models": {"a": GaussianNB()}, "targets": 0 * NUMBERS}, "at least 2 classes"),
        ({"targets": LABELS}, "needs numeric targets"),
        ({"targets": NUMBERS[1:]}, "inputs has 442 rows, but targets has 441"),
        ({"targets": INPUTS[:, :2]}, "targets must have shape"),
        ({"targets": [np.nan, *NUMBERS[1:]]}, "targets contains NaN"),
        ({"inputs": pd.DataFrame(INPUTS), "targets": pd.Series(NUMBERS)[::-1]}, "different orders"),
        ({"inputs": pd.DataFrame(INPUTS), "groups": pd.Series(LABELS)[::-1]}, "different orders"),
        ({"inputs": "table.csv"}, "inputs must be"),
        ({"groups": "patient"}, "groups must have one label"),
        ({"groups": [1, 2]}, "groups has 2 rows"),
        ({"groups": [1] * 442}, "2 groups"),
        ({"metric": "F1"}, "metric must be one of"),
        ({"random_state": None}, "random_state must be"),
    ],
)
def test_invalid_argument_is_named(arguments, message):
    defaults = {"models": {"a": Ridge()}, "inputs": INPUTS, "targets": NUMBERS}
    with pytest.raises(CourseError, match=message):
        compare_models(**defaults | arguments)


def test_importing_scoreboard_does_not_import_scikit_learn():
    code = "import sys, course.scoreboard, course.plots; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_interval_is_the_wider_of_two_student_intervals():
    rows = np.arange(100)
    folds, gains = rows % 5, np.random.default_rng(0).normal(size=100)
    gains -= (np.bincount(folds, gains) / 20)[folds]
    interval = compute_cross_validation_interval(gains, folds, rows)
    assert interval.high == pytest.approx(2 * stats.t.ppf(0.975, 99) * stats.sem(gains))
    interval = compute_cross_validation_interval(gains + folds - 2, folds, rows)
    assert interval.high == pytest.approx(stats.t.ppf(0.985, 4) * stats.sem(range(5)))


@pytest.mark.parametrize("metric", REFERENCE_METRICS)
def test_simulation_reproduces_compare_models(metric):
    inputs, targets, classes, groups = simulation.draw_data(
        np.random.default_rng(0), 30, (1, 1), is_grouped=True
    )
    model = Ridge()
    if metric not in ("MAE", "RMSE"):
        model, targets = GaussianNB(), classes
    comparison = compare_models({"a": model}, inputs, targets, groups=groups, metric=metric)
    baseline = simulation.predict_baseline(targets, comparison.folds, metric)
    predictions = comparison.predictions[comparison.baseline]
    expected = predictions[:, 1] if metric == "log_loss" else predictions
    assert simulation.convert_predictions(baseline, metric) == pytest.approx(expected)
    gains = np.random.default_rng(0).normal(size=len(groups))
    expected_interval = compute_cross_validation_interval(gains, comparison.folds, groups)
    assert comparison.interval(gains) == expected_interval


@pytest.mark.parametrize(
    ("learner", "size", "is_grouped"),
    [("1-NN", 100, False), ("Random ridge", 300, False), ("1-NN", 30, True)],
)
def test_equal_methods_are_called_different_at_most_5_percent(learner, size, is_grouped):
    rates = simulation.simulate_verdicts(
        learner, size, (2, 2), is_grouped=is_grouped, trial_count=150
    )
    rate, uncorrected_rate = rates.mean(axis=0)
    assert rate <= 0.05 < 0.08 < uncorrected_rate


def test_informative_feature_beats_the_baseline():
    rates = simulation.simulate_verdicts(
        "Ridge", 300, (2, 0), against_baseline=True, trial_count=20
    )
    assert rates[:, 0].min() >= 0.9


def test_majority_baseline_is_not_below_chance_with_few_groups():
    groups = np.arange(8).repeat([5, 6, 7, 8, 9, 10, 11, 12])
    models, inputs = {"coin": DummyClassifier(strategy="uniform")}, np.arange(68)[:, None]
    comparison = compare_models(models, inputs, groups % 2, groups=groups)
    assert comparison.score(comparison.baseline) == pytest.approx(36 / 68)
