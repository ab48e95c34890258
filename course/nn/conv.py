"""Convolution: one small dense layer, applied to every patch of the input."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from course.errors import CourseError, whole_number
from course.nn.activations import activate, back_through, checked_activation
from course.nn.base import Layer, Shape, shown, unwanted
from course.nn.dense import as_rows, total
from course.nn.random import glorot_uniform
from course.nn.spatial import (
    Size,
    add_padding,
    compute_pad_widths,
    expand_size,
    remove_padding,
    validate_padding,
    validate_size,
)


class Conv(Layer):
    """`filters` patterns, each `kernel_size` wide, matched at every `strides`-th position.

    `kernel_size` and `strides` are an integer, or a tuple with one for each spatial axis.
    With `padding="valid"`, the kernel stays inside the input. "same" adds zeros around the input,
    so that a stride of 1 preserves its size. "causal", for Conv1D, adds them all at the start.
    """

    axes: tuple[str, ...]

    def __init__(
        self,
        filters: int,
        kernel_size: Size,
        activation: str | None = None,
        *,
        strides: Size = 1,
        padding: str = "valid",
        use_bias: bool = True,
    ) -> None:
        super().__init__()
        rank = len(self.axes) - 1
        paddings = ["valid", "same", "causal"] if rank == 1 else ["valid", "same"]
        self.filters = whole_number("filters", filters)
        self.activation = checked_activation(activation)
        self.kernel_size = validate_size("kernel_size", kernel_size, rank)
        self.strides = validate_size("strides", strides, rank)
        self.padding, self.use_bias = validate_padding(padding, paddings), use_bias
        self.window_shape = expand_size(self.kernel_size, rank)
        self.axis_strides = expand_size(self.strides, rank)

    def create(self, shape: Shape) -> None:
        lengths, channels, window = shape[:-1], shape[-1], self.window_shape
        if self.padding == "valid" and np.less(lengths, window).any():
            size = self.kernel_size
            raise CourseError(f"{self.name}'s kernel of {size} does not fit in {shown(shape)}.")
        self.pad_widths = compute_pad_widths(self.padding, lengths, window, self.axis_strides)
        self.weights = {"kernel": glorot_uniform(self.rng, (*window, channels, self.filters))}
        if self.use_bias:
            self.weights["bias"] = np.zeros(self.filters)


class Conv1D(Conv):
    """A window slides along time, and the same kernel weighs what it sees at every place."""

    axes = ("time", "features")

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        (size,), (stride,) = self.window_shape, self.axis_strides
        kernel = as_rows(self.weights["kernel"])
        x = np.ascontiguousarray(add_padding(x, self.pad_widths))  # so that a window needs no copy
        starts = range(0, x.shape[1] - size + 1, stride)
        windows = [x[:, start : start + size].reshape(len(x), -1) for start in starts]
        sums = np.stack([window @ kernel for window in windows], axis=1)
        if self.use_bias:
            sums += self.weights["bias"]
        y = activate(self.activation, sums)
        self.saved.update(x=x, windows=windows, y=y)
        return y

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        (size,), (stride,) = self.window_shape, self.axis_strides
        x, kernel = self.saved["x"], self.weights["kernel"]
        d_sums = back_through(self.activation, self.saved["y"], d_y)
        d_kernel, d_x = np.zeros(kernel.shape, x.dtype), np.zeros(x.shape, x.dtype)
        for t, window in enumerate(self.saved["windows"]):
            # Every place used the same kernel, so every place has a say in its gradient.
            d_kernel += (window.T @ d_sums[:, t]).reshape(kernel.shape)
            if self.wants_d_x:
                d_window = (d_sums[:, t] @ as_rows(kernel).T).reshape(len(x), size, -1)
                d_x[:, t * stride : t * stride + size] += d_window
        self.gradients = {"kernel": d_kernel, "bias": total(d_sums)}
        return remove_padding(d_x, self.pad_widths)


class Conv2D(Conv):
    """The same across an image. There are too many places for a loop, so NumPy cuts the patches."""

    axes = ("height", "width", "channels")

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        x = add_padding(x, self.pad_widths)
        patches = _patches(x, self.window_shape, self.axis_strides)
        sums = as_rows(self.weights["kernel"]).T @ patches
        if self.use_bias:
            sums += self.weights["bias"][:, None]
        y = activate(self.activation, np.moveaxis(sums, -1, 0))
        self.saved.update(x=x, patches=patches, y=y)
        return y

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        x, kernel = self.saved["x"], self.weights["kernel"]
        d_sums = _batch_last(back_through(self.activation, self.saved["y"], d_y))
        d_kernel = (self.saved["patches"] @ d_sums.mT).sum(axis=(0, 1)).reshape(kernel.shape)
        self.gradients = {"kernel": d_kernel, "bias": np.einsum("hwfb->f", d_sums)}
        if not self.wants_d_x:
            return remove_padding(unwanted(x), self.pad_widths)
        d_x, (height, width, *_) = np.zeros((*x.shape[1:], len(x)), x.dtype), d_sums.shape
        row_stride, column_stride = self.axis_strides
        for down, across in np.ndindex(self.window_shape):
            # The pixels that this offset in the kernel multiplied, one in each patch.
            rows = slice(down, down + height * row_stride, row_stride)
            columns = slice(across, across + width * column_stride, column_stride)
            d_x[rows, columns] += kernel[down, across] @ d_sums
        return remove_padding(np.moveaxis(d_x, -1, 0), self.pad_widths)


class ZeroPadding2D(Layer):
    """Adds `padding` zeros on each side of an image, so that a kernel also fits at its edges.

    `padding` is an integer, (rows, columns), or ((top, bottom), (left, right)).
    """

    axes = ("height", "width", "channels")

    def __init__(self, padding: int | Sequence[Size] = 1) -> None:
        super().__init__()
        if len(per_axis := expand_size(padding, 2)) != 2:
            raise CourseError(
                "padding must be an integer, (rows, columns) or ((top, bottom), (left, right)), "
                f"got {padding!r}."
            )
        rows, columns = (validate_size("padding", size, 2, minimum=0) for size in per_axis)
        self.padding = rows if isinstance(rows, int) and rows == columns else (rows, columns)
        self.pad_widths = [expand_size(rows, 2), expand_size(columns, 2)]

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        return add_padding(x, self.pad_widths)

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        return remove_padding(d_y, self.pad_widths)


def _patches(images: np.ndarray, window_shape: Shape, strides: Shape) -> np.ndarray:
    """(height, width, numbers in a patch, batch). With the batch last, they are quick to copy."""
    views = sliding_window_view(_batch_last(images), window_shape, (0, 1))
    views = views[:: strides[0], :: strides[1]]
    return views.transpose(0, 1, 4, 5, 2, 3).reshape(*views.shape[:2], -1, len(images))


def _batch_last(x: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.moveaxis(x, 0, -1))
