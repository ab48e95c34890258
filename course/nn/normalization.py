"""Standardisation of the inputs, as the first layer of a network."""

import numpy as np
from numpy.typing import ArrayLike

from course.errors import CourseError
from course.nn.base import Layer, Shape


class Normalization(Layer):
    """Computes (x - mean) / sqrt(variance) along the last axis. Training changes neither.

    `mean` and `variance` are numbers, or have shape (features,). An infinite variance sets a
    feature to 0.

    >>> Normalization(mean=[10, 0], variance=[4, 100])(np.array([[14.0, 5.0]]))
    array([[2. , 0.5]])
    """

    def __init__(self, *, mean: ArrayLike, variance: ArrayLike) -> None:
        super().__init__()
        self.mean, self.variance = np.asarray(mean, float), np.asarray(variance, float)
        if not np.isfinite(self.mean).all():
            raise CourseError(f"mean must be finite, got {self.mean}.")
        if not (self.variance > 0).all():
            raise CourseError(f"variance must be > 0, got {self.variance.min()}.")
        self.factor = 1 / np.sqrt(self.variance)

    def create(self, shape: Shape) -> None:
        for name, values in {"mean": self.mean, "variance": self.variance}.items():
            if values.shape not in [(), (1,), shape[-1:]]:
                raise CourseError(f"{name} must have shape {shape[-1:]}, got {values.shape}.")

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        return (x - self.mean.astype(x.dtype)) * self.factor.astype(x.dtype)

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        return d_y * self.factor.astype(d_y.dtype)
