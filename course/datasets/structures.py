"""Made-up targets, each of a structure that one prior fits. `x` is (examples, steps, readings)."""

import numpy as np
from numpy.typing import ArrayLike


def plant(x: np.ndarray, pattern: np.ndarray, rng: np.random.Generator) -> None:
    """Write `pattern` into each example. Half get its steps scattered, so only neighbours tell."""
    steps, width = x.shape[1], len(pattern)
    for one in x:
        in_a_row = rng.integers(steps - width + 1) + np.arange(width)
        at = in_a_row if rng.random() < 0.5 else rng.permutation(steps)[:width]
        one[at] = pattern + 0.2 * one[at]


def has_pattern(x: np.ndarray, pattern: np.ndarray) -> np.ndarray:
    """1 where some stretch of steps is close to `pattern`, and else 0."""
    closest = np.abs(_stretches(x, pattern) - pattern.T).mean(axis=(2, 3)).min(axis=1)
    return np.where(closest < 0.35, 1.0, 0.0)


def best_match(x: np.ndarray, pattern: np.ndarray) -> np.ndarray:
    """The largest dot product of `pattern` with any stretch of steps.

    >>> best_match(np.array([[[0], [3], [1], [2]]]), np.array([[1], [-1]]))
    array([2])
    """
    return np.einsum("msrw,wr->ms", _stretches(x, pattern), pattern).max(axis=1)


def _stretches(x: np.ndarray, pattern: np.ndarray) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(x, len(pattern), axis=1)


def fading_sum(x: np.ndarray, direction: ArrayLike, fade: float) -> np.ndarray:
    """The steps' sizes along `direction`. Each counts `fade` times as much as the next.

    >>> fading_sum(np.array([[[8], [-4], [1]]]), [1], 0.5)
    array([5.])
    """
    return np.abs(x @ np.asarray(direction)) @ fade ** np.arange(x.shape[1])[::-1]


def orderless_sum(x: np.ndarray, plus: ArrayLike, minus: ArrayLike) -> np.ndarray:
    """The steps' sizes along one direction, less their sizes along another.

    >>> orderless_sum(np.array([[[3, 1], [-5, 2]]]), [1, 0], [0, 1])
    array([5])
    """
    return (np.abs(x @ np.asarray(plus)) - np.abs(x @ np.asarray(minus))).sum(axis=1)


def linked_sum(first: np.ndarray, links: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Over each link from i to j, first[i] * second[j]. Both are (examples, steps).

    >>> linked_sum(np.array([[2, 3]]), np.array([[[0, 1], [0, 0]]]), np.array([[5, 7]]))
    array([14])
    """
    return np.einsum("mi,mij,mj->m", first, links, second)
