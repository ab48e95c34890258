"""The layers of a dense network."""

import numpy as np

from course.errors import CourseError, whole_number
from course.nn.activations import activate, back_through, checked_activation
from course.nn.base import Layer, Shape, unwanted
from course.nn.random import checked_rate, dropout_mask, glorot_uniform


class Dense(Layer):
    """Each of `units` outputs is a weighted sum of all inputs (the last axis), plus a bias."""

    def __init__(
        self,
        units: int,
        activation: str | None = None,
        kernel_initializer: str = "glorot_uniform",
        *,
        use_bias: bool = True,
    ) -> None:
        super().__init__()
        if kernel_initializer not in ("glorot_uniform", "zeros"):
            raise CourseError(f'Start from "glorot_uniform" or "zeros", not {kernel_initializer}.')
        self.units, self.activation = whole_number("units", units), checked_activation(activation)
        self.kernel_initializer, self.use_bias = kernel_initializer, use_bias

    def create(self, shape: Shape) -> None:
        if not shape:
            raise self.wrong_shape(["inputs"], shape)
        kernel = glorot_uniform(self.rng, (shape[-1], self.units))
        if self.kernel_initializer == "zeros":
            kernel[:] = 0
        self.weights = {"kernel": kernel}
        if self.use_bias:
            self.weights["bias"] = np.zeros(self.units)

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        sums = as_rows(x).dot(self.weights["kernel"])
        if self.use_bias:
            sums += self.weights["bias"]
        y = activate(self.activation, sums)
        self.saved.update(x=x, y=y)
        return y.reshape(*x.shape[:-1], self.units)

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        x, kernel = self.saved["x"], self.weights["kernel"]
        d_sums = back_through(self.activation, self.saved["y"], as_rows(d_y))
        self.gradients = {"kernel": as_rows(x).T.dot(d_sums), "bias": total(d_sums)}
        # With one unit, `dot` is several times faster than `@`.
        return d_sums.dot(kernel.T).reshape(x.shape) if self.wants_d_x else unwanted(x)


class Flatten(Layer):
    """Lays each input out as one long row of numbers."""

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        return x.reshape(len(x), -1)

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        return d_y.reshape(-1, *self.input_shape)


class Dropout(Layer):
    """While training, zeroes a random share `rate` of the numbers. Otherwise does nothing."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = checked_rate(rate)

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        mask = dropout_mask(self.rng, x.shape, self.rate) if training and self.rate else 1
        self.saved.update(mask=mask)
        return x * mask

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        return d_y * self.saved["mask"]


def as_rows(x: np.ndarray) -> np.ndarray:
    """(everything else, features): every step of every example is treated alike."""
    return x.reshape(-1, x.shape[-1])


def total(x: np.ndarray) -> np.ndarray:
    """(features,): the sum over all other axes."""
    return np.einsum("rf->f", as_rows(x))
