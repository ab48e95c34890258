"""Standardise input features whose scale would slow gradient descent or distort a penalty."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from course import nn
from course._plumbing.batches import MappedRows, iterate_batches
from course.nn.dense import as_rows

#: Features within these bounds already suit the initial weights of a network.
MAX_ABSOLUTE_MEAN, MIN_SCALE, MAX_SCALE = 3.0, 0.2, 5.0
#: Inputs with fewer nonzero values than this fraction have a lower minimum scale, because the
#: small values of TF-IDF are weights that standardisation would remove.
SPARSE_FRACTION, MIN_SPARSE_SCALE = 0.05, 0.005


@dataclass(frozen=True)
class FeatureStatistics:
    """Statistics of shape (features,), where the features are the last axis of the inputs.

    `scale` is the standard deviation divided by the square root of `nonzero_fraction`. For a
    continuous feature that is the standard deviation. For a rare category or word it is about
    the size of a nonzero value, which the standard deviation would inflate.
    """

    mean: np.ndarray
    scale: np.ndarray
    nonzero_fraction: np.ndarray

    @classmethod
    def compute(cls, inputs: Any) -> Self:
        """Compute the statistics of validated `inputs`, a batch at a time."""
        # Subtracting one row keeps the precision of a feature with a large offset.
        offset = as_rows(inputs[:1])[0].astype(float)
        sums, row_count = np.zeros((3, len(offset))), 0
        for _, batch in iterate_batches(inputs):
            rows = as_rows(batch)
            shifted = rows - offset
            sums[0] += shifted.sum(axis=0)
            sums[1] += np.einsum("rf,rf->f", shifted, shifted)
            sums[2] += np.count_nonzero(rows, axis=0)
            row_count += len(rows)
        mean, mean_square, nonzero_fraction = sums / row_count
        variance = np.maximum(mean_square - mean**2, 0)
        scale = np.sqrt(variance / np.maximum(nonzero_fraction, 1 / row_count))
        return cls(offset + mean, scale, nonzero_fraction)

    @property
    def is_unit_scale(self) -> bool:
        """Whether every feature is within the bounds, as standardised data and 0/1 columns are."""
        scale = self.scale[self.scale > 0]
        is_sparse = self.nonzero_fraction.mean() < SPARSE_FRACTION
        min_scale = MIN_SPARSE_SCALE if is_sparse else MIN_SCALE
        is_centred = (np.abs(self.mean) <= MAX_ABSOLUTE_MEAN).all()
        return bool(is_centred and ((scale >= min_scale) & (scale <= MAX_SCALE)).all())

    def make_layer(self) -> nn.Normalization:
        """Return the layer that standardises the features, and sets constant ones to 0."""
        variance = np.where(self.scale > 0, self.scale**2, np.inf)
        return nn.Normalization(mean=self.mean, variance=variance)


def fit_normalization(inputs: Any) -> nn.Normalization | None:
    """Return a layer that standardises validated `inputs`, or None if they do not need it.

    >>> fit_normalization(np.array([[-1.0], [1.0]])) is None
    True
    >>> fit_normalization(np.array([[2000.0], [2020.0]]))(np.array([[2030.0]]))
    array([[2.]])
    """
    statistics = FeatureStatistics.compute(inputs)
    return None if statistics.is_unit_scale else statistics.make_layer()


def normalize_inputs(inputs: Any, normalization: nn.Normalization | None) -> Any:
    """Return validated `inputs` as float32, after `normalization` if there is one."""

    def convert_batch(batch: np.ndarray) -> np.ndarray:
        scaled = normalization.forward(batch, training=False) if normalization else batch
        return scaled.astype(np.float32, copy=False)

    if not isinstance(inputs, np.ndarray):
        return MappedRows(inputs, convert_batch)
    if normalization is None:
        return np.ascontiguousarray(inputs, np.float32)
    converted = np.empty(inputs.shape, np.float32)
    for row_slice, batch in iterate_batches(inputs):
        converted[row_slice] = convert_batch(batch)
    return converted
