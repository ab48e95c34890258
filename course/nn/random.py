"""The random parts of a network: starting weights as in Keras, and dropout masks."""

import math
from numbers import Real

import numpy as np

from course.errors import CourseError
from course.nn.base import Shape


def glorot_uniform(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    """Weights (..., inputs, outputs) of a size that keeps signals from growing or fading."""
    limit = math.sqrt(6 / (math.prod(shape[:-2]) * (shape[-2] + shape[-1])))
    return rng.uniform(-limit, limit, shape)


def orthogonal(rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    """Perpendicular rows of length one, so that a state keeps its size over many steps."""
    q, r = np.linalg.qr(rng.standard_normal((columns, rows)))
    return (q * np.sign(np.diag(r))).T


def dropout_mask(rng: np.random.Generator, shape: Shape, rate: float) -> np.ndarray:
    """Zero with probability `rate`; the rest are scaled up to keep the mean at one."""
    return (rng.random(shape, np.float32) >= rate) * np.float32(1 / (1 - rate))


def checked_rate(rate: float, name: str = "rate") -> float:
    if not isinstance(rate, Real) or not 0 <= rate < 1:
        raise CourseError(f"{name} must be a dropout rate >= 0 and < 1, got {rate!r}.")
    return rate or 0.0  # 0 and 0.0 have the same repr in a layer
