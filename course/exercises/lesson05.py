"""Exercises of 05, The last value, in batches."""

import numpy as np

from course.exercises.checker import Case, exercise, numbers
from course.exercises.draw import Draw


def _padded_batch(draw: Draw) -> Case:
    samples, width = draw.whole(1, 4), draw.whole(1, 5)
    lengths = draw.wholes(1, width, samples)
    real = np.arange(width) < lengths[:, None]
    padded = np.where(real, draw.numbers(samples, width), 0)
    padded[~padded.any(axis=1), 0] = 1  # so that a search for the last non-zero can be recognised
    return padded, lengths, draw.whole(1, 4)


@exercise(
    cases=[
        (np.array([[4, 5, 6], [8, 0, 0], [1, 2, 0]]), np.array([3, 1, 2]), 2),
        (np.array([[3, 0, 0], [9, 7, 0]]), np.array([2, 2]), 3),
    ],
    generate=_padded_batch,
    hints=[
        "padded[np.arange(len(padded)), lengths - 1] picks one value from each row.",
        "last[:, None] makes that a column, and np.repeat(..., steps, axis=1) widens it.",
    ],
    mistakes={
        "you took the last column, which may be padding.": (
            lambda p, n, steps: np.repeat(p[:, -1:], steps, axis=1)
        ),
        "those are the last values. Now repeat each for `steps` steps.": (
            lambda p, n, steps: p[np.arange(len(p)), n - 1]
        ),
        "the result is turned on its side: each sample should have a row.": (
            lambda p, n, steps: repeat_last(p, n, steps).T
        ),
        "you took the last value that is not zero. A real value can be zero: use the lengths.": (
            lambda p, n, steps: repeat_last(p, (p != 0).cumsum(axis=1).argmax(axis=1) + 1, steps)
        ),
        "you counted the values that are not zero. A real value can be zero: use the lengths.": (
            lambda p, n, steps: repeat_last(p, (p != 0).sum(axis=1), steps)
        ),
    },
)
def repeat_last(padded: np.ndarray, lengths: np.ndarray, steps: int) -> np.ndarray:
    last = padded[np.arange(len(padded)), lengths - 1]
    return np.repeat(last[:, None], steps, axis=1)


def _real_only(errors: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    real = np.arange(errors.shape[1]) < lengths[:, None]
    return np.where(real, errors, np.nan)


def _errors_and_lengths(draw: Draw) -> Case:
    samples, steps = draw.whole(1, 4), draw.whole(1, 5)
    return draw.numbers(samples, steps), draw.wholes(1, steps, samples)


@exercise(
    cases=[
        (np.array([[2.0, 9, 9], [1, 3, 8]]), np.array([1, 3])),
        (np.abs(numbers(4, 5)), np.array([5, 1, 2, 4])),
    ],
    generate=_errors_and_lengths,
    hints=["np.arange(errors.shape[1]) < lengths[:, None] is True at the real steps."],
    mistakes={
        "you scored the padding too.": lambda e, n: e.mean(),
        "you zeroed the padding, but still counted it when you divided.": (
            lambda e, n: np.nansum(_real_only(e, n)) / e.size
        ),
        "you averaged each sample first, so a short one counts as much as a long one.": (
            lambda e, n: np.nanmean(_real_only(e, n), axis=1).mean()
        ),
        "the errors at the padding are not zero. Leave them out of the sum too.": (
            lambda e, n: e.sum() / n.sum()
        ),
        "you kept one step too many. Use <, not <=.": lambda e, n: masked_mean(e, n + 1),
    },
)
def masked_mean(errors: np.ndarray, lengths: np.ndarray) -> float:
    real = np.arange(errors.shape[1]) < lengths[:, None]
    return errors[real].mean()
