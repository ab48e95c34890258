import pickle
from unittest import SkipTest

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_diabetes, load_wine
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from course import nn, plots
from course.datasets import load_digits
from course.errors import CourseError
from course.estimators import NetworkClassifier, NetworkRegressor
from course.scoreboard import compare_models

RECIPE = nn.Recipe(15, 0.03, 32, one_cycle=True)
X = np.random.default_rng(0).normal(size=(300, 4))
LABELS = (X[:, 0] + X[:, 1] > 0).astype(int)


def make_classifier(layers=None, recipe=RECIPE):
    return NetworkClassifier(layers, recipe, random_state=0)


@parametrize_with_checks([NetworkClassifier(), NetworkRegressor()])
def test_estimators_pass_sklearn_checks(estimator, check):
    try:
        check(estimator)
    except SkipTest as reason:  # the oldest supported pytest would report it as a failure
        pytest.skip(str(reason))


@pytest.mark.parametrize("estimator", [make_classifier(), NetworkRegressor(recipe=RECIPE)])
def test_estimators_check_column_names(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    ("load_table", "network", "linear"),
    [
        (load_wine, NetworkClassifier(random_state=0), LogisticRegression()),
        (load_diabetes, NetworkRegressor(random_state=0), LinearRegression()),
    ],
)
def test_default_network_on_raw_table_is_near_a_scaled_linear_model(load_table, network, linear):
    inputs, targets = load_table(return_X_y=True)
    expected = cross_val_score(make_pipeline(StandardScaler(), linear), inputs, targets, cv=3)
    assert cross_val_score(network, inputs, targets, cv=3).mean() > expected.mean() - 0.08


@pytest.mark.parametrize("seed", range(5))
def test_regressor_learns_columns_and_targets_in_any_units(seed):
    rng = np.random.default_rng(seed)
    scales = 10.0 ** rng.uniform(-6, 9, 5)
    offsets = scales * 10.0 ** rng.uniform(0, 8, 5)
    inputs, targets = X * scales[:4] + offsets[:4], X.sum(axis=1) * scales[4] + offsets[4]
    regressor = NetworkRegressor(recipe=RECIPE, random_state=seed).fit(inputs[:200], targets[:200])
    assert regressor.score(inputs[200:], targets[200:]) > 0.97


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        sparse.csr_matrix,
        sparse.coo_array,
        lambda values: values.astype(np.uint8),
        lambda values: values.astype(object),
        lambda values: pd.DataFrame(values, index=np.arange(300)[::-1]),
        lambda values: pd.DataFrame(values).astype("Int64"),
    ],
)
def test_every_container_gives_the_probabilities_of_an_array(convert):
    values = (40 * X + 128).clip(0, 255).round()
    expected = make_classifier().fit(values, LABELS).predict_proba(values)
    actual = make_classifier().fit(convert(values), LABELS).predict_proba(convert(values))
    np.testing.assert_allclose(actual, expected, atol=1e-3)


@pytest.mark.parametrize("classes", [["no", "yes"], [False, True], [-1, 7], [0.5, 1.5]])
@pytest.mark.parametrize("convert", [np.array, pd.Categorical, pd.Series, list])
def test_classifier_predicts_the_labels_it_was_given(classes, convert):
    labels = np.array(classes)[LABELS]
    classifier = make_classifier().fit(X, convert(labels))
    assert classifier.classes_.tolist() == classes
    assert classifier.score(X, convert(labels)) == (classifier.predict(X) == labels).mean() > 0.95


def test_convnet_learns_uint8_images():
    images, labels, new_images, new_labels = load_digits()
    images, new_images = ((255 * values).astype(np.uint8) for values in (images, new_images))
    layers = [nn.Conv2D(4, 3, "relu"), nn.MaxPooling2D(), nn.Flatten(), nn.Dense(10, "softmax")]
    classifier = make_classifier(layers, nn.Recipe(3, 0.02, 32, one_cycle=True))
    assert classifier.fit(images[::4], labels[::4]).score(new_images, new_labels) > 0.8
    assert not layers[0].built
    # The standardisation is part of the model, which therefore takes the raw images.
    np.testing.assert_allclose(
        classifier.model_(new_images), classifier.predict_proba(new_images), atol=1e-5
    )


@pytest.mark.parametrize(
    ("output_layer", "loss"),
    [
        (nn.Dense(2), "mse"),
        (nn.Dense(2, "softmax"), "sparse_categorical_crossentropy"),
        (nn.Dense(2, "softmax"), "categorical_crossentropy"),
        (nn.Dense(1, "sigmoid"), "mse"),
        (nn.Dense(1), "binary_crossentropy"),
    ],
)
def test_linear_classifier_has_the_log_loss_of_logistic_regression(output_layer, loss):
    labels = X[:, 0] + np.random.default_rng(1).logistic(size=300) > 0
    classifier = make_classifier([output_layer], nn.Recipe(30, 0.1, 64, loss, one_cycle=True))
    # Below 100 rows nothing is held out, so both models minimise the same loss.
    inputs, labels = X[:99], labels[:99]
    expected, actual = (
        log_loss(labels, model.fit(inputs, labels).predict_proba(inputs))
        for model in (LogisticRegression(alpha=1e-9), classifier)
    )
    assert actual == pytest.approx(expected, abs=0.005)


def test_a_class_with_one_example_is_never_held_out():
    inputs, labels = np.vstack([X, 4 * np.eye(4)]), np.append(LABELS, [2, 3, 4, 5])
    for seed in range(10):
        batches = []

        def record_targets(output, target, batches=batches):
            batches.append(target)
            return nn.losses.cross_entropy(output, target)

        NetworkClassifier(None, nn.Recipe(1, batch_size=999, loss=record_targets), seed).fit(
            inputs, labels
        )
        train_targets, validation_targets = batches
        assert set(train_targets) == set(range(6)) and len(validation_targets) == 30


@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline])
def test_validation_error_with_groups_is_that_of_new_groups(wrap):
    # A group's rows are nearly identical, and its label is noise, so only leakage can predict it.
    rng, groups = np.random.default_rng(0), np.arange(200).repeat(4)
    inputs = rng.normal(size=(200, 20))[groups] + rng.normal(0, 0.01, (800, 20))
    labels = rng.integers(2, size=200)[groups]
    assert make_classifier().fit(inputs, labels).history_.validation[-1] < 0.1
    comparison = compare_models({"network": wrap(make_classifier())}, inputs, labels, groups=groups)
    validation_curve = plots.history(comparison.estimators).ax.lines[2]
    assert validation_curve.get_label() == "validation" and validation_curve.get_ydata()[-1] > 0.2


def test_the_only_group_of_a_class_is_never_held_out():
    groups = np.arange(300) // 30
    assert make_classifier().fit(X, groups, groups).history_.validation == []
    assert make_classifier().fit(X, LABELS, groups).history_.validation
    with pytest.raises(CourseError, match="groups has 299 rows"):
        make_classifier().fit(X, LABELS, groups[1:])


def test_predict_gives_both_shapes_for_a_wrong_example_shape():
    model = nn.Sequential([nn.Flatten(), nn.Dense(2)])
    classifier = make_classifier(model).fit(X.reshape(-1, 2, 2), LABELS)
    with pytest.raises(CourseError, match=r"\(2, 2\), got \(4, 1\)"):
        classifier.predict(X.reshape(-1, 4, 1))


def test_a_first_layer_of_the_users_gets_raw_values():
    class Rescaling(nn.Layer):
        def forward(self, x, training):
            return x / 1000

    classifier = make_classifier([Rescaling(), nn.Dense(2)]).fit(1000 * X, LABELS)
    assert classifier.score(1000 * X, LABELS) > 0.95
    assert len(classifier.model_.layers) == 2


def test_small_sparse_weights_are_not_standardised():
    weights = sparse.random_array((200, 100), density=0.02, rng=0) / 10
    classifier = make_classifier([nn.Dense(2)]).fit(weights, LABELS[:200])
    assert [layer.name for layer in classifier.model_.layers] == ["Dense"]


def test_grid_search_over_a_pipeline_survives_pickling():
    targets = np.abs(X[:, 0])
    pipeline = make_pipeline(StandardScaler(), NetworkRegressor(recipe=RECIPE, random_state=0))
    grid = {
        "networkregressor__layers": [[nn.Dense(1)], [nn.Dense(8, "relu"), nn.Dense(1)]],
        "networkregressor__recipe__learning_rate": [1e-6, 0.03],
    }
    search = GridSearchCV(pipeline, grid, cv=2).fit(X, targets)
    assert search.best_index_ == 3 and search.best_score_ > 0.5
    assert (pickle.loads(pickle.dumps(search)).predict(X) == search.predict(X)).all()


def test_history_plot_shows_the_errors_and_the_baseline_in_the_targets_units():
    targets = 5000 + 1000 * X[:, 0]
    regressor = NetworkRegressor(recipe=RECIPE, random_state=0).fit(X, targets)
    models = {"baseline": LinearRegression(), "network": regressor}
    for source in (regressor.history_, regressor, make_pipeline(regressor), models):
        plot = plots.history(source, "A title")
        train, train_baseline, validation, *_ = (line.get_ydata() for line in plot.ax.lines)
        assert list(validation) == regressor.history_.validation and len(train) == RECIPE.epochs
        assert plot.alt.startswith("A title") and plot.ax.get_ylabel() == "MAE"
    mae = np.abs(regressor.predict(X) - targets).mean()
    assert train[-1] == pytest.approx(mae, rel=0.5)
    assert train_baseline[0] == pytest.approx(np.abs(targets - np.median(targets)).mean(), rel=0.1)


def test_history_plot_of_a_small_fit_has_no_validation_curve():
    plot = plots.history(make_classifier().fit(X[:40], LABELS[:40]))
    assert [line.get_label() for line in plot.ax.lines] == [
        "training",
        "majority class on training",
        "selected epoch",
    ]
    with pytest.raises(CourseError, match="NetworkClassifier .* has no history_"):
        plots.history(make_classifier())


@pytest.mark.parametrize(
    ("estimator", "inputs", "message"),
    [
        (NetworkClassifier([nn.Dense(2)]), X, r"Dense\(3\) for 3 classes.*\(batch, 2\)"),
        (NetworkClassifier([nn.Dense(10)]), X, r"Dense\(3\) for 3 classes"),
        (NetworkRegressor([nn.Dense(2)]), X, r"Dense\(1\)"),
        (NetworkRegressor([nn.Dense(1)]), X.reshape(-1, 2, 2), "Flatten"),
        (NetworkRegressor(recipe=nn.Recipe(loss="cross_entropy")), X, "recipe.loss"),
        (NetworkRegressor([nn.Dense(1, "relu")]), X, "Remove activation='relu'"),
        (NetworkRegressor(None, nn.Recipe(3, 30.0), 0), X, "diverged.*learning_rate=30"),
        (NetworkRegressor(recipe={"epochs": 3}), X, "recipe must be"),
        (
            NetworkClassifier(),
            pd.DataFrame(X, columns=[*"abcd"]).assign(city="Jena"),
            r"X .*\['city'\].*OneHot",
        ),
        (NetworkClassifier(), ["a sentence"] * 300, "X .*TfidfVectorizer"),
        (NetworkClassifier(), [[1], [1, 2]] * 150, "X must all have the same shape"),
        (NetworkClassifier(), pd.DataFrame({"age": [1, None] * 150}), "row 1, column 'age'"),
    ],
)
def test_fit_names_the_invalid_argument(estimator, inputs, message):
    with pytest.raises(CourseError, match=message):
        estimator.fit(inputs, np.arange(300) % 3)


def test_shuffled_frame_and_series_give_the_result_of_arrays():
    inputs, _, labels, _ = train_test_split(pd.DataFrame(X), pd.Series(LABELS), random_state=0)
    expected = make_classifier().fit(inputs.to_numpy(), labels.to_numpy()).predict_proba(X)
    np.testing.assert_array_equal(make_classifier().fit(inputs, labels).predict_proba(X), expected)
    with pytest.raises(CourseError, match="X and y .* different orders"):
        make_classifier().fit(inputs, labels.sort_index())
    for estimator in (make_classifier(), NetworkRegressor(recipe=RECIPE)):
        with pytest.raises(CourseError, match="X and y .* different orders"):
            estimator.fit(inputs, labels).score(inputs, labels.sort_index())
