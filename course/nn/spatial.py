"""Window sizes and padding along the spatial axes, which lie between the batch and the channels."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from course.errors import CourseError
from course.nn.base import Shape

#: One integer for all spatial axes, or one for each.
type Size = int | Sequence[int]
#: For each spatial axis, the number of values added (before, after) the input.
type PadWidths = Sequence[Sequence[int]]


def validate_size(name: str, size: Any, rank: int, minimum: int = 1) -> Size:
    """Return `size` in canonical form, so that equivalent layers have the same repr.

    >>> validate_size("kernel_size", (3, 3), rank=2), validate_size("kernel_size", [3, 5], rank=2)
    (3, (3, 5))
    """
    sizes = expand_size(size, rank)
    are_integers = all(isinstance(length, Integral) for length in sizes)
    if len(sizes) != rank or not are_integers or min(sizes) < minimum:
        raise CourseError(
            f"{name} must be an integer >= {minimum}, or a tuple of {rank} of them, got {size!r}."
        )
    return int(sizes[0]) if len(set(sizes)) == 1 else tuple(map(int, sizes))


def expand_size(size: Any, rank: int) -> tuple[Any, ...]:
    """Return `size` as a tuple. A scalar is repeated for each of `rank` axes."""
    return tuple(size) if isinstance(size, tuple | list) else (size,) * rank


def validate_padding(padding: str, choices: list[str]) -> str:
    if not isinstance(padding, str) or padding not in choices:
        raise CourseError(f"padding must be one of {choices}, got {padding!r}.")
    return padding


def compute_pad_widths(padding: str, lengths: Shape, window: Shape, strides: Shape) -> PadWidths:
    """Return the padding that Keras adds to spatial axes of `lengths`.

    "valid" adds none. "same" adds just enough for ceil(length / stride) windows, with the odd
    value at the end. "causal" pads only the start, so that no output depends on a later input.

    >>> compute_pad_widths("same", lengths=(8, 8), window=(3, 4), strides=(1, 1))
    [(1, 1), (1, 2)]
    """
    widths = []
    for length, size, stride in zip(lengths, window, strides, strict=True):
        if padding == "same":
            last_start = (math.ceil(length / stride) - 1) * stride
            total = max(last_start + size - length, 0)
            widths.append((total // 2, total - total // 2))
        else:
            widths.append((size - 1 if padding == "causal" else 0, 0))
    return widths


def add_padding(x: np.ndarray, widths: PadWidths, value: float = 0) -> np.ndarray:
    """Pad the spatial axes of `x` with `value`. If all `widths` are 0, return `x` uncopied."""
    if not any(map(any, widths)):
        return x
    return np.pad(x, [(0, 0), *widths, (0, 0)], constant_values=value)


def remove_padding(x: np.ndarray, widths: PadWidths) -> np.ndarray:
    """The inverse of `add_padding`, and also its backward pass."""
    return x[:, *[slice(before, -after or None) for before, after in widths]]
