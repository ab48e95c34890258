"""A seasonal pattern for series that may be short or noisy, or whose season slowly changes."""

import numpy as np

from course.baselines.seasons import detrended, has_two_cycles, in_cycles, moving_average

#: How far one new cycle may move the pattern. Each series takes the rate that foresaw it best.
RATES = np.array([0.05, 0.2, 0.4])


def cautious_pattern(histories: np.ndarray, period: int, cycles: dict[str, float]) -> np.ndarray:
    """(period, series): the pattern of one of the series' `cycles`, which are shortest first."""
    # A second cycle has to show more evidence than the first.
    is_shortest = period == round(min(cycles.values()))
    pattern = shrunk_pattern(histories, period, shrinkage=1 if is_shortest else 2)
    if {"week", "year"} <= set(cycles) and period == round(cycles["year"]):
        # A year of days has too many places to learn one by one, so two weeks' worth are averaged.
        three_years = np.tile(pattern, (3, 1))
        pattern = moving_average(three_years, 2 * round(cycles["week"]))[period:-period]
    return pattern


def shrunk_pattern(histories: np.ndarray, period: int, shrinkage: float = 1) -> np.ndarray:
    """(period, series): how far above the trend each place of the next cycle tends to be.

    It is smoothed from cycle to cycle, as in Holt and Winters' method, and then shrunk by the
    share of it that may be noise. So a series with no season gets next to none.
    """
    cycles, rates = in_cycles(detrended(histories, period), period), RATES[:, None, None]
    shape = np.zeros((len(RATES), period, histories.shape[1]))
    seen, squares = np.zeros(cycles.shape[1:]), np.zeros((len(RATES), histories.shape[1]))
    noisiness = np.zeros_like(shape)  # the share of one cycle's noise that is left in the shape
    for cycle, measured in zip(np.nan_to_num(cycles), np.isfinite(cycles), strict=True):
        surprise = cycle - shape
        squares += (surprise**2 * (measured & (seen > 0))).sum(axis=1)
        seen += measured
        plain_mean = 1 / np.maximum(seen, 1)  # which is the better rate at first
        rate = np.maximum(rates, plain_mean) * measured
        shape += rate * surprise
        noisiness = noisiness * (1 - rate) ** 2 + rate**2

    best, each = squares.argmin(axis=0), np.arange(histories.shape[1])
    shape, noisiness = shape[best, :, each].T, noisiness[best, :, each].mean(axis=1)
    shape -= shape.mean(axis=0)
    surprises = np.maximum(seen - 1, 0).sum(axis=0)
    noise = squares[best, each] / np.maximum(surprises, 1) * noisiness / (1 + noisiness)
    size = np.mean(shape**2, axis=0)
    signal_share = np.maximum(size - shrinkage * noise, 0) / np.where(size > 0, size, 1)
    enough = has_two_cycles(histories, period) & (surprises >= period / 2)
    return np.where(enough, shape * signal_share, 0)
