"""Pooling: keep what was found, and forget exactly where."""

import math
from functools import reduce
from itertools import product

import numpy as np

from course.errors import CourseError
from course.nn.base import Layer, Shape, shown
from course.nn.spatial import (
    Size,
    add_padding,
    compute_pad_widths,
    expand_size,
    remove_padding,
    validate_padding,
    validate_size,
)


class MaxPooling(Layer):
    """Keeps the largest of each `pool_size` neighbours.

    A pool starts at every `strides`-th position, which by default is where the last one ended.
    Both are an integer, or a tuple with one for each spatial axis. With `padding="valid"`, a
    remainder at the end is dropped. With "same", pools may extend past the edges of the input.
    """

    axes: tuple[str, ...]

    def __init__(
        self, pool_size: Size = 2, strides: Size | None = None, padding: str = "valid"
    ) -> None:
        super().__init__()
        rank = len(self.axes) - 1
        self.pool_size = validate_size("pool_size", pool_size, rank)
        strides = self.pool_size if strides is None else validate_size("strides", strides, rank)
        self.strides = None if strides == self.pool_size else strides  # one repr for the default
        self.padding = validate_padding(padding, ["valid", "same"])
        self.window_shape = expand_size(self.pool_size, rank)
        self.axis_strides = expand_size(strides, rank)

    def create(self, shape: Shape) -> None:
        lengths, window, strides = shape[:-1], self.window_shape, self.axis_strides
        if self.padding == "valid" and np.less(lengths, window).any():
            size = self.pool_size
            raise CourseError(f"{self.name}'s pool of {size} does not fit in {shown(shape)}.")
        self.pad_widths = compute_pad_widths(self.padding, lengths, window, strides)
        # One index for the first member of every pool, one for the second, and so on.
        along = [
            [slice(first, first + length + sum(widths) - size + 1, stride) for first in range(size)]
            for length, widths, size, stride in zip(
                lengths, self.pad_widths, window, strides, strict=True
            )
        ]
        self.members = list(product([slice(None)], *along))

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        x = add_padding(x, self.pad_widths, -np.inf)  # so that padding is never the maximum
        y = reduce(np.maximum, [x[member] for member in self.members])
        self.saved.update(x=x, y=y)
        return y

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        x, y = self.saved["x"], self.saved["y"]
        d_x, unclaimed = np.zeros_like(x), np.zeros_like(y)
        unclaimed += d_y
        for member in self.members:
            claimed = unclaimed * (x[member] == y)
            if self.strides is None:  # pools do not overlap, and assignment is faster
                d_x[member] = claimed
            else:
                d_x[member] += claimed
            unclaimed -= claimed  # in a tie, only the first gets the gradient
        return remove_padding(d_x, self.pad_widths)


class MaxPooling1D(MaxPooling):
    """Max pooling along time."""

    axes = ("time", "features")


class MaxPooling2D(MaxPooling):
    """Max pooling across an image."""

    axes = ("height", "width", "channels")


class GlobalAveragePooling(Layer):
    """Averages each feature over all positions."""

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        position_count = math.prod(x.shape[1:-1])
        return np.einsum("bpf->bf", x.reshape(len(x), position_count, x.shape[-1])) / position_count

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        position_count = math.prod(self.input_shape[:-1])
        d_x = np.repeat(d_y[:, None] / position_count, position_count, axis=1)
        return d_x.reshape(len(d_y), *self.input_shape)


class GlobalAveragePooling1D(GlobalAveragePooling):
    """The average over all of time."""

    axes = ("time", "features")


class GlobalAveragePooling2D(GlobalAveragePooling):
    """The average over the whole image."""

    axes = ("height", "width", "channels")


class GlobalSumPooling1D(Layer):
    """Adds up each feature over all the steps, or over all the items of a set."""

    axes = ("items", "features")

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        return np.einsum("bif->bf", x)

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        return np.repeat(d_y[:, None], self.input_shape[0], axis=1)


class GlobalMaxPooling(Layer):
    """Keeps each feature's largest value, wherever it is."""

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        places = tuple(range(1, x.ndim - 1))
        largest = x.max(axis=places, keepdims=True)
        if training:
            is_largest = (x == largest).astype(x.dtype)
            self.saved.update(shares=is_largest / is_largest.sum(axis=places, keepdims=True))
        return largest.squeeze(places)

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        shares = self.saved["shares"]  # places that tie share the gradient, as they do in Keras
        return shares * np.expand_dims(d_y, tuple(range(1, shares.ndim - 1)))


class GlobalMaxPooling1D(GlobalMaxPooling):
    """The maximum over all of time."""

    axes = ("time", "features")


class GlobalMaxPooling2D(GlobalMaxPooling):
    """The maximum over the whole image."""

    axes = ("height", "width", "channels")
