"""Is a gain real? Confidence intervals for the mean gain, over examples, times and seeds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from course.errors import CourseError
from course.significance import SIGNIFICANCE_LEVEL, compute_sign_flip_p_value, compute_t_quantile

BEATS, UNCLEAR, WORSE, CANNOT_TELL = "beats", "no clear difference", "worse", "cannot tell"
FEWEST_BLOCKS = 4
#: Below this factor, the bootstrap's correction for autocorrelation between blocks is omitted.
MIN_AUTOCORRELATION_FACTOR = 1.05
#: In cross-validation, an example affects the mean gain twice: when it is tested, and when it is
#: trained on. If the two effects are equal and perfectly correlated, the standard error doubles.
OVERLAP_FACTOR = 2
#: The level of the margin between folds. It is below 5% because 5 fold means need not be normal.
FOLD_SIGNIFICANCE_LEVEL = 0.03


@dataclass(frozen=True)
class Interval:
    """A mean gain, and the range that holds the true one 95 times in 100."""

    gain: float
    low: float
    high: float

    @classmethod
    def unbounded(cls, gains: ArrayLike) -> Interval:
        """For gains that are too few to judge from."""
        return cls(float(np.asarray(gains, float).mean()), -math.inf, math.inf)

    @property
    def verdict(self) -> str:
        if math.isinf(self.low):
            return CANNOT_TELL
        return BEATS if self.low > 0 else WORSE if self.high < 0 else UNCLEAR

    @property
    def excludes_zero(self) -> bool:
        return self.verdict in (BEATS, WORSE)

    def extend_to_zero(self) -> Interval:
        """Return the smallest interval that contains this one and 0."""
        return Interval(self.gain, min(self.low, 0.0), max(self.high, 0.0))


def naive_interval(gains: ArrayLike) -> Interval:
    """The textbook interval. It assumes independent terms, so on a series it is too narrow."""
    gains = np.asarray(gains, float)
    mean, reach = float(gains.mean()), 1.96 * float(gains.std(ddof=1)) / math.sqrt(len(gains))
    return Interval(mean, mean - reach, mean + reach)


def compute_t_interval(values: ArrayLike, alpha: float = SIGNIFICANCE_LEVEL) -> Interval:
    """Return Student's 1 - `alpha` interval for the mean of independent `values`."""
    values = _validate_gains(values)
    if len(values) < 2:
        return Interval.unbounded(values)
    mean, standard_error = float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values))
    half_width = compute_t_quantile(len(values) - 1, alpha) * standard_error
    return Interval(mean, mean - half_width, mean + half_width)


def compute_paired_interval(gains: ArrayLike, alpha: float = SIGNIFICANCE_LEVEL) -> Interval:
    """Return the 1 - `alpha` interval for the mean of `gains`, one for each independent example.

    It is Student's interval, extended to 0 unless the sign-flip test also rejects at `alpha`.
    It is unbounded if no outcome could reject: at the 5% level, with fewer than 6 examples.

    >>> [compute_paired_interval([1] * wins + [0] * 100).verdict for wins in (4, 6)]
    ['no clear difference', 'beats']
    """
    gains = _validate_gains(gains)
    if 2.0 ** (1 - len(gains)) > alpha:
        return Interval.unbounded(gains)
    return _apply_sign_flip_test(compute_t_interval(gains, alpha), gains, alpha)


def compute_cross_validation_interval(
    gains: ArrayLike, folds: np.ndarray, groups: np.ndarray
) -> Interval:
    """Return the 95% interval for the mean of out-of-fold `gains`.

    `folds` and `groups` have an index from 0 for each gain. Groups are independent of each other,
    and each lies within one fold. The margin is the larger of two: that between groups, corrected
    for overlapping training sets, and that between folds, which includes the variance of training.
    As in `compute_paired_interval`, the sign-flip test must also reject, which needs 6 groups.
    """
    gains = _validate_gains(gains)
    group_totals = np.bincount(groups, gains)
    if 2.0 ** (1 - len(group_totals)) > SIGNIFICANCE_LEVEL:
        return Interval.unbounded(gains)
    margin = max(
        OVERLAP_FACTOR * _compute_jackknife_margin(gains, groups, SIGNIFICANCE_LEVEL),
        _compute_jackknife_margin(gains, folds, FOLD_SIGNIFICANCE_LEVEL),
    )
    mean = float(gains.mean())
    return _apply_sign_flip_test(Interval(mean, mean - margin, mean + margin), group_totals)


def add_seed_variance(interval: Interval, seed_scores: Iterable[np.ndarray]) -> Interval:
    """Widen a 95% `interval` by the variance between training runs (Welch-Satterthwaite).

    `seed_scores` has an array (seeds,) for each of the compared methods. A method with one seed
    contributes nothing, since its variance cannot be estimated.
    """
    samples = [scores for scores in seed_scores if np.ptp(scores) > 0]
    if not samples or math.isinf(interval.low):
        return interval
    seed_variances = np.array([scores.var(ddof=1) / len(scores) for scores in samples])
    seed_degrees = np.array([len(scores) - 1 for scores in samples])

    def widen_margin(margin: float) -> float:
        variance = (margin / compute_t_quantile(math.inf)) ** 2 + seed_variances.sum()
        degrees_of_freedom = 1 / ((seed_variances / variance) ** 2 / seed_degrees).sum()
        return max(margin, compute_t_quantile(degrees_of_freedom) * math.sqrt(variance))

    gain, low, high = interval.gain, interval.low, interval.high
    return Interval(gain, gain - widen_margin(gain - low), gain + widen_margin(high - gain))


def block_length(count: int, horizon: int = 1) -> int:
    """Long enough to hold a spell of related errors, and short enough to leave many blocks."""
    return max(min(round(3 * math.sqrt(count)), count // 8), 2 * horizon)


def block_bootstrap(
    gains: ArrayLike, block: int | None = None, draws: int = 2000, seed: int = 0
) -> Interval:
    """The 95% interval of the mean of `gains`, which are in time order.

    Rebuilds the series `draws` times from random stretches of `block` neighbours. With too few
    blocks to judge from, the interval has no bounds. It is widened if the autocorrelation outlasts
    a block, and extended to 0 unless the sign-flip test also rejects.

    >>> one_good_spell = np.repeat([1, 0, 0, 0, 0, 0, 0, 0], 50)
    >>> naive_interval(one_good_spell).verdict, block_bootstrap(one_good_spell).verdict
    ('beats', 'no clear difference')
    """
    gains = _validate_gains(gains)
    block = block_length(len(gains)) if block is None else block
    if block < 1:
        raise CourseError(f"A block holds at least one value, not {block}.")
    mean, blocks = float(gains.mean()), len(gains) // block
    if blocks < FEWEST_BLOCKS:
        return Interval.unbounded(gains)

    # Blocks wrap round the end, so that every time is as likely to be drawn as any other.
    running = np.cumsum(np.concatenate([[0], gains, gains[: block - 1]]))
    block_means = (running[block:] - running[:-block]) / block
    rng = np.random.default_rng(seed)
    means = sum(block_means[rng.integers(len(gains), size=draws)] for _ in range(blocks)) / blocks
    factor = _widening(blocks) * _estimate_autocorrelation_factor(gains, block)
    low, high = (np.percentile(means, [2.5, 97.5]) - mean) * factor
    return _apply_sign_flip_test(Interval(mean, mean + float(low), mean + float(high)), gains)


def error_band(forecast: ArrayLike, actual: ArrayLike, share: float = 0.8) -> np.ndarray:
    """What to add to a forecast for a range that held the middle `share` of these outcomes."""
    misses = np.subtract(actual, forecast)  # type: ignore[arg-type]
    if np.size(misses) > max(np.size(actual), np.size(forecast)):
        # NumPy broadcasts (n, 1) against (n,), and pandas takes the union of two indexes.
        raise CourseError(
            f"forecast and actual must have matching shapes and index labels, got shapes "
            f"{np.shape(forecast)} and {np.shape(actual)}. Pass flat arrays to pair by position."
        )
    return np.quantile(misses, [(1 - share) / 2, (1 + share) / 2])


def _validate_gains(gains: ArrayLike) -> np.ndarray:
    gains = np.asarray(gains, float)
    if gains.ndim != 1 or not gains.size or not np.isfinite(gains).all():
        raise CourseError("Give one finite gain for each time or example, as a flat array.")
    return gains


def _apply_sign_flip_test(
    interval: Interval, gains: np.ndarray, alpha: float = SIGNIFICANCE_LEVEL
) -> Interval:
    """Extend `interval` to 0 if the p-value of `gains` exceeds `alpha`."""
    if interval.excludes_zero and compute_sign_flip_p_value(gains) > alpha:
        return interval.extend_to_zero()
    return interval


def _compute_jackknife_margin(gains: np.ndarray, clusters: np.ndarray, alpha: float) -> float:
    """Return the 1 - `alpha` margin of the mean gain, from the means that omit one cluster each.

    For clusters of equal size, it is the margin of Student's interval for the clusters' means.
    """
    sizes = np.bincount(clusters)
    deviations = np.bincount(clusters, gains - gains.mean()) / (len(gains) - sizes)
    standard_error = math.sqrt((len(sizes) - 1) * (deviations**2).mean())
    return compute_t_quantile(len(sizes) - 1, alpha) * standard_error


def _estimate_autocorrelation_factor(gains: np.ndarray, block: int) -> float:
    """Return the factor by which blocks understate the standard error of an AR(1) series."""
    count, centred = len(gains), gains - gains.mean()
    if not centred @ centred:
        return 1.0
    rho = float(centred[1:] @ centred[:-1] / (centred @ centred))
    # A short series understates rho, so take its one-sided 95% upper confidence bound.
    rho += (1 + 3 * rho) / count + 1.645 * math.sqrt((1 - rho**2) / count)
    rho = min(max(rho, 0), 1 - 0.1 / count)
    series_variance, block_variance = (
        ((1 + rho) / (1 - rho) - 2 * rho * (1 - rho**length) / (length * (1 - rho) ** 2)) / length
        for length in (count, block)  # the variance of the mean of `length` consecutive terms
    )
    factor = math.sqrt(series_variance * (count / block - 1) / (block_variance - series_variance))
    return factor if factor >= MIN_AUTOCORRELATION_FACTOR else 1.0


def _widening(blocks: int) -> float:
    """Few blocks understate the spread, and leave it uncertain. Bessel's and Student's factors."""
    freedom = blocks - 1
    student = 1 + 1.21 / freedom + 1.44 / freedom**2 + 1.3 / freedom**3  # t(0.975) / 1.96
    return math.sqrt(blocks / freedom) * student
