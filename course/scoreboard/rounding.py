"""Distinguish a difference between two methods from the rounding of their predictions."""

import numpy as np
from numpy.typing import ArrayLike

#: A gain on one example of at most this fraction of the median error is treated as rounding.
RELATIVE_TOLERANCE = 0.01


def estimate_resolution(predictions: ArrayLike) -> float:
    """Return a bound on the rounding error of `predictions`, in their unit.

    The bound depends on the coarsest format that holds every value exactly: six decimals, float32,
    or otherwise the 15 significant digits of a spreadsheet.
    """
    values = np.asarray(predictions, float)
    magnitude = float(np.abs(values).max())
    bounds = [1e-14 * magnitude]
    with np.errstate(over="ignore"):
        if (values.astype(np.float32) == values).all():
            bounds.append(2**-24 * magnitude)
        if (values.round(6) == values).all():
            bounds.append(min(1e-6, RELATIVE_TOLERANCE * magnitude))
    return max(bounds)


def compute_tolerance(errors: np.ndarray) -> float:
    """Return the fraction RELATIVE_TOLERANCE of the median of the nonzero `errors`."""
    return RELATIVE_TOLERANCE * float(np.median(errors[errors > 0])) if errors.any() else 0.0


def remove_rounding_noise(
    gains: np.ndarray, errors: np.ndarray, resolution: float = 0
) -> np.ndarray:
    """Return `gains`, with 0 for each that is within `resolution` or the tolerance of `errors`."""
    tolerance = max(resolution, compute_tolerance(errors))
    return np.where(np.abs(gains) <= tolerance, 0.0, gains)
