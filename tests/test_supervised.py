"""The helpers in `supervised` and `classifiers`, on data as a user brings it."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier

from course import nn, plots
from course.classifiers import accuracy, train_and_predict
from course.datasets import load_digits
from course.datasets.bundled import Examples
from course.datasets.splits import Split
from course.errors import CourseError
from course.supervised import nearest_neighbour, ridge, train_networks

RECIPE = nn.Recipe(10, 0.05, 32, one_cycle=True)
CLASS_RECIPE = replace(RECIPE, loss="cross_entropy")
X = np.random.default_rng(0).normal(size=(1200, 3))
VALUES = X[:, 0] + X[:, 1]
LABELS = (VALUES > 0).astype(int)


def classify_with_networks(train, new):
    return train_networks([nn.Dense(2)], train, new, CLASS_RECIPE, 1).predict(new.inputs)[0]


def regress_with_networks(train, new):
    return train_networks([nn.Dense(1)], train, new, RECIPE, 1).predict(new.inputs)[0]


CLASSIFIERS = {
    "train_networks": classify_with_networks,
    "train_and_predict": lambda train, new: train_and_predict(Examples(*train, *new)),
    "nearest_neighbour": lambda train, new: nearest_neighbour(train, new.inputs),
}
HELPERS = CLASSIFIERS | {
    "train_networks, regression": regress_with_networks,
    "ridge": lambda train, new: ridge(train, new)(new.inputs),
}


def run_helper(name, inputs=X, targets=LABELS):
    return HELPERS[name](Split(inputs[:1100], targets[:1100]), Split(inputs[1100:], targets[1100:]))


@pytest.mark.parametrize("name", HELPERS)
def test_pandas_and_sparse_containers_give_the_result_of_arrays(name):
    index, expected = np.random.default_rng(1).permutation(len(X)), run_helper(name)
    assert (expected.round() == LABELS[1100:]).mean() > 0.85
    for inputs, targets in [
        (X, pd.Series(LABELS, index)),
        (pd.DataFrame(X, index, ["a", "b", "c"]), pd.DataFrame(LABELS, index)),
        (sparse.csr_array(X), LABELS),
        (X.tolist(), LABELS.tolist()),
    ]:
        np.testing.assert_allclose(run_helper(name, inputs, targets), expected, atol=1e-6)


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("classes", [["no", "yes"], [0.0, 1.0], [False, True], [-1, 1], [1, 2]])
def test_classifiers_take_any_labels(name, classes):
    classes = np.array(classes)
    assert (run_helper(name, targets=classes[LABELS]) == classes[run_helper(name)]).all()


@pytest.mark.parametrize("name", HELPERS)
@pytest.mark.parametrize("scales", [[1e-4, 1, 1], [1, 1, 1e4], [300, 0.01, 1e7], [1e-5] * 3])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_unscaled_columns_score_as_scaled_ones(name, scales, offset):
    predictions = run_helper(name, inputs=(X + offset) * scales)
    assert (predictions.round() == LABELS[1100:]).mean() > 0.88


@pytest.mark.parametrize("name", HELPERS)
@pytest.mark.parametrize(
    ("inputs", "targets", "message"),
    [
        (np.where(X[7, 1] == X, np.nan, X), LABELS, r"train.inputs .*NaN.* row 7, column 1"),
        (sparse.csr_array(np.where(X[7, 1] == X, np.inf, X)), LABELS, "train.inputs .* row 7"),
        (np.where(X[-1, 1] == X, np.nan, X), LABELS, "inputs .*NaN.* row 99"),
        (X, np.where(X[:, 0] == X[7, 0], np.nan, LABELS), "train.(targets|labels) .*NaN.* row 7"),
        (X, np.c_[LABELS, LABELS], r"train.(targets|labels) must have shape .*\(1100, 2\)"),
        (X, LABELS[:1000], "train.inputs has 1,100 rows"),
        (pd.DataFrame(X).assign(city="Jena"), LABELS, r"train.inputs .*\['city'\]"),
    ],
)
def test_helpers_name_the_invalid_argument(name, inputs, targets, message):
    with pytest.raises(CourseError, match=message):
        run_helper(name, inputs, targets)


@pytest.mark.parametrize("name", HELPERS)
def test_helpers_refuse_reordered_rows_and_columns(name):
    table, labels = pd.DataFrame(X, columns=["a", "b", "c"]), pd.Series(LABELS)
    with pytest.raises(CourseError, match="different orders"):
        HELPERS[name](Split(table, labels[::-1]), Split(table, labels))
    with pytest.raises(CourseError, match=r"\['c', 'b', 'a'\]"):
        HELPERS[name](Split(table, labels), Split(table[["c", "b", "a"]], labels))


@pytest.mark.parametrize("name", ["ridge", "train_networks, regression"])
def test_regression_refuses_text_targets(name):
    with pytest.raises(CourseError, match="train.targets must be numbers"):
        run_helper(name, targets=np.array(["no", "yes"])[LABELS])


@pytest.mark.parametrize("shape", [(28, 28, 1), (28, 28), (784,)])
def test_nearest_neighbour_on_uint8_images_matches_sklearn(shape):
    images, labels, new_images, _ = load_digits()
    images, new_images = ((255 * x).round().astype(np.uint8) for x in (images, new_images[::5]))
    reference = KNeighborsClassifier(1).fit(images.reshape(-1, 784).astype(float), labels)
    actual = nearest_neighbour(
        Split(images.reshape(-1, *shape), labels), new_images.reshape(-1, *shape)
    )
    assert (actual == reference.predict(new_images.reshape(-1, 784).astype(float))).all()


def test_ridge_on_unscaled_columns_matches_least_squares():
    inputs = (X + 1e5) * [1e-6, 1e3, 1]
    expected = LinearRegression().fit(X[:1100], VALUES[:1100]).predict(X[1100:])
    np.testing.assert_allclose(run_helper("ridge", inputs, VALUES), expected, atol=2e-3)


def test_ridge_refuses_a_sparse_matrix_that_is_too_wide():
    with pytest.raises(CourseError, match="at most 5,000 columns"):
        run_helper("ridge", sparse.eye_array(1200, 10**6, format="csr"))


def test_train_networks_keeps_histories_and_allows_unused_outputs():
    examples = Split(X, 3 + 5 * LABELS)
    networks = train_networks([nn.Dense(10)], examples, examples, CLASS_RECIPE, 1)
    (history,), error_rate = networks.histories, (networks.predict(X) != examples.targets).mean()
    assert history.validation[history.best_epoch - 1] == error_rate < 0.05
    assert list(plots.history(networks).ax.lines[0].get_ydata()) == history.train


def test_nn_fit_pairs_pandas_rows_by_position():
    index = np.random.default_rng(1).permutation(len(X))
    data = pd.DataFrame(X, index), pd.Series(VALUES, index)
    assert nn.fit(nn.Dense(1), data, data, RECIPE).validation[-1] < 0.01


def test_accuracy_refuses_a_reordered_series():
    with pytest.raises(CourseError, match="different orders"):
        accuracy(pd.Series(LABELS)[::-1], pd.Series(LABELS))


def test_only_the_estimators_import_sklearn():
    program = """
import importlib, pkgutil, sys, course
for module in pkgutil.iter_modules(course.__path__, "course."):
    if module.name not in ("course.estimators", "course.__main__"):
        importlib.import_module(module.name)
from course import classifiers, datasets
classifiers.train_and_predict(datasets.load_reviews())
assert "sklearn" not in sys.modules
import course.estimators
assert "sklearn" in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
