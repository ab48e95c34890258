"""Train on examples that are not forecasts: networks, one for each seed, and two baselines."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from course import nn
from course._plumbing.batches import iterate_batches
from course._plumbing.validation import (
    InputSchema,
    is_sparse,
    require_numeric_targets,
    validate_examples,
)
from course._plumbing.workers import side_by_side
from course.datasets.splits import Split
from course.errors import CourseError, listed_seeds
from course.feature_scaling import FeatureStatistics, fit_normalization, normalize_inputs
from course.ridge import fit_ridge, flatten_examples
from course.trained_network import TargetEncoder, TrainedNetwork, make_label_encoder, train_network

PENALTIES = (1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0)
#: The normal equations are a dense square matrix: 200 MB at this number of sparse columns.
MAX_SPARSE_RIDGE_COLUMNS = 5000
#: Beyond this ratio between the scales of two columns, a distance would ignore the smaller one.
MAX_SCALE_RATIO = 100
#: A column with fewer nonzero values, such as an image's corner, does not count in that ratio.
MIN_NONZERO_FRACTION = 0.05
TRAIN_NAMES = ("train.inputs", "train.targets")


@dataclass(repr=False)
class Networks:
    """One trained network for each seed."""

    runs: list[TrainedNetwork]
    schema: InputSchema

    @property
    def models(self) -> list[nn.Sequential]:
        return [run.model for run in self.runs]

    @property
    def histories(self) -> list[nn.History]:
        """The learning curves of each seed, which `plots.history` draws."""
        return [run.history for run in self.runs]

    def predict(self, inputs: Any) -> np.ndarray:
        """(seeds, examples): a classifier's classes, or values in the target's units."""
        inputs = self.schema.validate(inputs, "inputs")
        return np.array([run.predict(inputs, batch_size=64) for run in self.runs])

    def count_params(self) -> int:
        return self.models[0].count_params()

    def __repr__(self) -> str:
        return f"<{len(self.models)} trained networks, each of {self.count_params():,} weights>"


def train_networks(
    layers: Sequence[nn.Layer],
    train: Split,
    validation: Split,
    recipe: nn.Recipe,
    seeds: int | Iterable[int] = 3,
    name: str = "training",
) -> Networks:
    """Train a copy of `layers` from each seed. Validation picks the epoch that is kept.

    With a cross-entropy as the loss, the targets are class labels. Any others are standardised,
    as are inputs that are not of unit scale. Inputs are an array, a DataFrame or a sparse matrix.

    >>> x = np.linspace(-1, 1, 200)[:, None]
    >>> line = Split(x, 50 + 10 * x[:, 0])
    >>> networks = train_networks([nn.Dense(1)], line, line, nn.Recipe(50, 0.1, 50), seeds=[0])
    >>> networks.predict(np.array([[0.5]])).round()
    array([[55.]])
    """
    train, validation, schema = _validate_splits(train, validation, recipe.is_classification)
    if recipe.is_classification:
        labels = np.union1d(train.targets, validation.targets)
        encoder = make_label_encoder(labels, layers, schema.shape)
    else:
        encoder = TargetEncoder.fit_regression(train.targets)
    train_seed = partial(train_network, layers, encoder, train, validation, recipe)
    jobs = [partial(train_seed, seed) for seed in listed_seeds(seeds)]
    return Networks(side_by_side(jobs, name), schema)


def ridge(train: Split, validation: Split) -> Callable[[Any], np.ndarray]:
    """A weighted sum of all the inputs, as a function of them. Validation picks the penalty.

    Inputs that are not of unit scale are standardised, since the penalty depends on their units.
    """
    if is_sparse(train[0]) and train[0].shape[-1] > MAX_SPARSE_RIDGE_COLUMNS:
        raise CourseError(
            f"A sparse train.inputs may have at most {MAX_SPARSE_RIDGE_COLUMNS:,} columns, got "
            f"{train[0].shape[-1]:,}. Use sklearn.linear_model.Ridge."
        )
    train, validation, schema = _validate_splits(train, validation, is_classification=False)
    normalize = partial(normalize_inputs, normalization=fit_normalization(train.inputs))
    model = fit_ridge(
        (normalize(train.inputs), train.targets),
        (normalize(validation.inputs), validation.targets),
        PENALTIES,
    )
    return lambda inputs: model.predict(normalize(schema.validate(inputs, "inputs")))


def nearest_neighbour(train: Split, inputs: Any) -> np.ndarray:
    """For each input, the target of the training example at the least Euclidean distance.

    The columns of a table are standardised if their scales differ more than MAX_SCALE_RATIO-fold.
    """
    candidates, targets, schema = validate_examples(train[0], train[1], TRAIN_NAMES)
    queries = schema.validate(inputs, "inputs")
    normalization = _fit_distance_normalization(candidates)
    candidates, queries = (normalize_inputs(rows, normalization) for rows in (candidates, queries))

    nearest, least = np.zeros(len(queries), int), np.full(len(queries), np.inf)
    for candidate_slice, batch in iterate_batches(candidates):
        known = flatten_examples(batch).astype(float)
        squared_norms = np.einsum("ij,ij->i", known, known)
        for query_slice, new in iterate_batches(queries):
            # |a - b|² is |a|² - 2 a·b + |b|², and the first term is the same for every candidate b.
            distances = squared_norms - 2 * flatten_examples(new) @ known.T
            is_nearer = distances.min(axis=1) < least[query_slice]
            least[query_slice][is_nearer] = distances[is_nearer].min(axis=1)
            nearest[query_slice][is_nearer] = candidate_slice.start + distances[is_nearer].argmin(1)
    return targets[nearest]


def _validate_splits(
    train: Split, validation: Split, is_classification: bool
) -> tuple[Split, Split, InputSchema]:
    names = ("validation.inputs", "validation.targets")
    *train_arrays, schema = validate_examples(train[0], train[1], TRAIN_NAMES)
    *validation_arrays, _ = validate_examples(validation[0], validation[1], names, schema)
    train, validation = Split(*train_arrays), Split(*validation_arrays)
    if not is_classification:
        require_numeric_targets(train.targets, "train.targets")
        require_numeric_targets(validation.targets, "validation.targets")
    return train, validation, schema


def _fit_distance_normalization(inputs: Any) -> nn.Normalization | None:
    """Return a layer that standardises unequal columns, or else at most centres the features."""
    statistics = FeatureStatistics.compute(inputs)
    if statistics.is_unit_scale:
        return None
    is_counted = (statistics.scale > 0) & (statistics.nonzero_fraction >= MIN_NONZERO_FRACTION)
    smallest_scale = statistics.scale[is_counted].min(initial=np.inf)
    if len(inputs.shape) == 2 and statistics.scale.max() > MAX_SCALE_RATIO * smallest_scale:
        return statistics.make_layer()
    # Centring preserves distances, and keeps their precision when the values have a large offset.
    return nn.Normalization(mean=statistics.mean, variance=1)
