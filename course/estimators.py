"""Networks as scikit-learn estimators, for pipelines, grid searches and `compare_models`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.model_selection import GroupShuffleSplit, train_test_split
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from course import nn
from course._plumbing.batches import select_rows
from course._plumbing.validation import (
    require_class_labels,
    require_numeric_targets,
    require_same_row_order,
    validate_examples,
    validate_targets,
)
from course.errors import CourseError
from course.trained_network import TargetEncoder, train_network

#: An input with more values, such as an image or a bag of words, gets one hidden layer, not two.
#: It also gets fewer epochs, because a network fits its training rows sooner.
MAX_TABLE_WIDTH = 500
#: The default recipe has about this many steps, within the bounds on its epochs.
TARGET_STEP_COUNT, MIN_EPOCHS, MAX_WIDE_EPOCHS, MAX_TABLE_EPOCHS = 3000, 15, 25, 100
#: From this number of rows, the default batch size is 256 and not 64.
LARGE_ROW_COUNT = 20_000
#: One row in this many is held out, if that gives at least MIN_VALIDATION_COUNT rows.
VALIDATION_PERIOD, MIN_VALIDATION_COUNT = 10, 10


def make_default_layers(value_count: int, output_count: int) -> list[nn.Layer]:
    """Return a dense network from `value_count` values in each input to `output_count` outputs."""
    unit_counts = [64, 64] if value_count <= MAX_TABLE_WIDTH else [128]
    hidden = [nn.Dense(unit_count, "relu") for unit_count in unit_counts]
    return [nn.Flatten(), *hidden, nn.Dense(output_count)]


def make_default_recipe(row_count: int, value_count: int) -> nn.Recipe:
    """Return a recipe for `row_count` inputs of `value_count` values each."""
    batch_size = 64 if row_count < LARGE_ROW_COUNT else 256
    max_epochs = MAX_TABLE_EPOCHS if value_count <= MAX_TABLE_WIDTH else MAX_WIDE_EPOCHS
    epochs = TARGET_STEP_COUNT // math.ceil(row_count / batch_size)
    epochs = min(max(epochs, MIN_EPOCHS), max_epochs)
    return nn.Recipe(epochs, 0.01, batch_size, one_cycle=True, weight_decay=0.5)


class _NetworkEstimator(BaseEstimator):
    """What the classifier and the regressor share. Each supplies `_fit_encoder`."""

    def __init__(
        self,
        layers: Sequence[nn.Layer] | nn.Layer | None = None,
        recipe: nn.Recipe | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.layers = layers
        self.recipe = recipe
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train a copy of `layers` on inputs `X` (examples, ...) and targets `y` (examples,).

        `groups` has a label for each example. The validation split then holds out whole groups.
        Raises CourseError, which is a ValueError, for invalid data or parameters.
        """
        if not isinstance(self.recipe, nn.Recipe | None):
            raise CourseError(f"recipe must be an nn.Recipe or None, got {self.recipe!r}.")
        validate_data(self, X, y, skip_check_array=True)
        inputs, targets, schema = validate_examples(X, y, ("X", "y"))
        _require_example_axis(X)
        if np.asarray(y).shape[1:] == (1,):
            column_or_1d(y, warn=True)  # scikit-learn's convention is to warn about a column
        encoder = self._fit_encoder(targets)

        rng = check_random_state(self.random_state)
        strata = np.zeros(len(targets), int) if encoder.classes is None else encoder.encode(targets)
        if groups is None:
            validation_rows = _hold_out_rows(strata, rng)
        else:
            require_same_row_order({"X": X, "y": y, "groups": groups})
            validation_rows = _hold_out_groups(strata, validate_targets(groups, "groups"), rng)
        train_rows = np.delete(np.arange(len(targets)), validation_rows)
        train, validation = (
            (select_rows(inputs, rows), targets[rows]) for rows in (train_rows, validation_rows)
        )
        value_count = math.prod(schema.shape)
        output_count = 1 if encoder.classes is None else len(encoder.classes)
        self.recipe_ = self.recipe or make_default_recipe(len(train_rows), value_count)
        layers = [self.layers] if isinstance(self.layers, nn.Layer) else self.layers
        self._network = train_network(
            make_default_layers(value_count, output_count) if layers is None else layers,
            encoder,
            train,
            validation if len(validation_rows) else None,
            self.recipe_,
            seed=rng.randint(2**31 - 1),
        )
        self._schema = schema
        self.model_, self.history_ = self._network.model, self._network.history
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return a label, or a value in the target's units, for each example in `X`."""
        inputs = self._validate_new_inputs(X)
        return self._network.predict(inputs)

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn. A name such as `recipe__epochs` replaces a field of `recipe`."""
        fields = {
            name.removeprefix("recipe__"): params.pop(name)
            for name in list(params)
            if name.startswith("recipe__")
        }
        super().set_params(**params)
        if fields:
            if self.recipe is None:
                raise CourseError(
                    f"To set recipe__{next(iter(fields))}, first give recipe=nn.Recipe(...). "
                    "The default recipe depends on the data."
                )
            self.recipe = replace(self.recipe, **fields)
        return self

    def _fit_encoder(self, targets: np.ndarray) -> TargetEncoder:
        raise NotImplementedError

    def _validate_new_inputs(self, X: Any) -> Any:
        check_is_fitted(self)
        _require_example_axis(X)
        if len(self._schema.shape) == 1:  # scikit-learn's messages are about tables
            validate_data(self, X, reset=False, skip_check_array=True)
        return self._schema.validate(X, "X")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.three_d_array = True
        return tags


class NetworkClassifier(ClassifierMixin, _NetworkEstimator):
    """A neural network that predicts class labels.

    layers: a list of `course.nn` layers that ends with one unit for each class. By default,
        a small dense network.
    recipe: an `nn.Recipe`. The loss is the cross-entropy, unless it is a function of your own.
        By default, the number of epochs depends on the number of rows.
    random_state: the seed of the validation split, the initial weights and the batch order.

    `fit` standardises inputs that need it, and holds out a tenth of the rows to select the epoch.
    It sets `classes_`, the trained `model_`, its `recipe_`, and `history_` for `plots.history`.

    >>> X = np.linspace(0, 1000, 200)[:, None]
    >>> y = np.where(X[:, 0] > 500, "big", "small")
    >>> classifier = NetworkClassifier(random_state=0).fit(X, y)
    >>> classifier.predict([[100], [900]]).tolist()
    ['small', 'big']
    """

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return probabilities (examples, classes), with the columns in the order of `classes_`."""
        inputs = self._validate_new_inputs(X)
        return self._network.predict_probabilities(inputs)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy. Unlike scikit-learn's, it also takes labels such as 0.5."""
        require_same_row_order({"X": X, "y": y})
        predicted, actual = self.predict(X), validate_targets(y, "y")
        check_consistent_length(predicted, actual)
        return float(np.average(predicted == actual, weights=sample_weight))

    def _fit_encoder(self, targets: np.ndarray) -> TargetEncoder:
        require_class_labels(targets, "y")
        self.classes_ = np.unique(targets)
        return TargetEncoder(self.classes_)


class NetworkRegressor(RegressorMixin, _NetworkEstimator):
    """A neural network that predicts one number for each example.

    The parameters and attributes are those of `NetworkClassifier`, except that `layers` ends with
    one unit and the loss is the recipe's. The target is standardised during training.

    >>> X = np.linspace(0, 1000, 200)[:, None]
    >>> regressor = NetworkRegressor(random_state=0).fit(X, 5000 + 2 * X[:, 0])
    >>> regressor.predict([[500]]).round(-2)
    array([6000.])
    """

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the coefficient of determination, R²."""
        require_same_row_order({"X": X, "y": y})
        return super().score(X, y, sample_weight)

    def _fit_encoder(self, targets: np.ndarray) -> TargetEncoder:
        if self.recipe and self.recipe.is_classification:
            raise CourseError(
                f'recipe.loss must be "mse", "mae" or a function, got {self.recipe.loss!r}. '
                "For class labels, use NetworkClassifier."
            )
        require_numeric_targets(targets, "y")
        return TargetEncoder.fit_regression(targets)


def _require_example_axis(X: Any) -> None:
    if len(getattr(X, "shape", None) or np.asarray(X).shape) < 2:
        raise CourseError(
            "X must have shape (examples, features, ...), but it has one dimension. Reshape your "
            "data with X.reshape(-1, 1) for one feature, or X.reshape(1, -1) for one example."
        )


def _hold_out_rows(strata: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Return the indices of a validation split that is stratified, and omits the small strata."""
    eligible = np.flatnonzero(np.bincount(strata)[strata] >= VALIDATION_PERIOD)
    validation_count = len(eligible) // VALIDATION_PERIOD
    if validation_count < MIN_VALIDATION_COUNT:
        return eligible[:0]
    return train_test_split(
        eligible, test_size=validation_count, stratify=strata[eligible], random_state=rng
    )[1]


def _hold_out_groups(
    strata: np.ndarray, groups: np.ndarray, rng: np.random.RandomState
) -> np.ndarray:
    """Return the row indices of a validation split of whole groups, without emptying a stratum."""
    if len(groups) != len(strata):
        raise CourseError(f"groups has {len(groups):,} rows, but y has {len(strata):,}.")
    if len(np.unique(groups)) < 2:
        return np.arange(0)
    splitter = GroupShuffleSplit(1, test_size=1 / VALIDATION_PERIOD, random_state=rng)
    train_rows, rows = next(splitter.split(groups, groups=groups))
    required_groups = groups[~np.isin(strata, strata[train_rows])]
    rows = rows[~np.isin(groups[rows], required_groups)]
    return rows if len(rows) >= MIN_VALIDATION_COUNT else rows[:0]
