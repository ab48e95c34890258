"""Medians, which a few wild values cannot move: of values with gaps, and as a regression."""

from collections.abc import Iterable

import numpy as np


def lagged(values: np.ndarray, lag: int) -> np.ndarray:
    """At each row, the value `lag` rows earlier, or later if that is negative.

    >>> lagged(np.array([1.0, 2, 3]), 1)
    array([nan,  1.,  2.])
    """
    gap = np.full(min(abs(lag), len(values)), np.nan)
    return np.concatenate([gap, values[:-lag]] if lag > 0 else [values[-lag:], gap])


def middle_two(series: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """At each row, the two middle ones of the values that are there, which may be the same."""
    ranked = np.sort(np.column_stack(list(series)), axis=1)  # NaN comes last
    rows, count = np.arange(len(ranked)), np.isfinite(ranked).sum(axis=1)
    return ranked[rows, (count - 1) // 2], ranked[rows, count // 2]


def median_at(values: np.ndarray, lags: Iterable[int]) -> np.ndarray:
    """At each row, the median of the values at those lags.

    >>> median_at(np.array([1.0, 9, 2, np.nan]), [0, 1, 2])
    array([1. , 5. , 2. , 5.5])
    """
    lower, upper = middle_two(lagged(values, lag) for lag in lags)
    return (lower + upper) / 2


def median_regression(
    inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float, rounds: int
) -> np.ndarray:
    """The coefficients with the least absolute error, by iteratively reweighted least squares.

    `penalty` is a ridge's: it weighs as much as so many examples in which no input had an effect.

    >>> x, y = np.array([[1.0], [2], [3], [4]]), np.array([2.0, 4, 6, 80])
    >>> median_regression(x, y, np.ones(4), penalty=1e-6, rounds=30).round()
    array([2.])
    """
    size = np.abs(targets).mean() or 1
    sizes = np.sqrt((inputs**2).mean(axis=0))
    sizes[sizes == 0] = 1
    inputs, targets = inputs / sizes, targets / size
    weights, misses = weights / weights.mean(), np.ones_like(targets)
    ridge = penalty * np.eye(len(sizes))
    for _ in range(rounds):
        # A squared miss, divided by the miss, is the absolute one.
        weighted = inputs.T * (weights / np.maximum(misses, 0.01))
        coefficients = np.linalg.solve(weighted @ inputs + ridge, weighted @ targets)
        misses = np.abs(targets - inputs @ coefficients)
    return coefficients * size / sizes
