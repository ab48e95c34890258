"""The paired sign-flip test, and Student's t quantile. docs/verdicts.md states the assumptions.

SciPy is imported inside the functions, so that importing `course` does not load it.
"""

import numpy as np

SIGNIFICANCE_LEVEL = 0.05
#: Up to this number of nonzero gains, all 2**count sign assignments are enumerated.
MAX_ENUMERATED_COUNT = 16
#: With more gains, signs are enumerated for only this number of the largest.
OUTLIER_COUNT = 6


def compute_sign_flip_p_value(gains: np.ndarray) -> float:
    """Return the two-sided p-value for the hypothesis that each gain is as likely + as -.

    `gains` has shape (examples,). The result is exact for up to MAX_ENUMERATED_COUNT nonzero
    gains, and for any number of equal magnitude (McNemar's test). Otherwise the signs of the
    OUTLIER_COUNT largest gains are enumerated, and the sum of the others is approximated.

    >>> compute_sign_flip_p_value(np.array([1, 1, 1, 1, 0, 0]))
    0.125
    """
    magnitudes = np.sort(np.abs(gains[gains != 0]))[::-1]
    if not magnitudes.size:
        return 1.0
    observed_sum = abs(gains.sum())
    if len(magnitudes) <= MAX_ENUMERATED_COUNT:
        tail = _enumerate_sums(magnitudes) >= observed_sum - 1e-9 * magnitudes[0]
    else:
        outliers, others = np.split(magnitudes, [OUTLIER_COUNT])
        tail = _approximate_tail(others, observed_sum - _enumerate_sums(outliers))
    return min(1.0, 2 * float(tail.mean()))


def compute_t_quantile(degrees_of_freedom: float, alpha: float = SIGNIFICANCE_LEVEL) -> float:
    """Return the half-width, in standard errors, of a two-sided 1 - `alpha` Student interval."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, 1 - alpha / 2))


def _enumerate_sums(magnitudes: np.ndarray) -> np.ndarray:
    """Return the sum of `magnitudes` under each assignment of signs."""
    sums = np.zeros(1)
    for magnitude in magnitudes:
        sums = np.concatenate([sums + magnitude, sums - magnitude])
    return sums


def _approximate_tail(magnitudes: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Return P(sum of `magnitudes` with random signs >= threshold), for each of `thresholds`.

    The sum is modelled as a scaled binomial variable with the same variance and kurtosis.
    """
    from scipy.special import betainc

    scale = magnitudes.max()  # prevents overflow and underflow of the fourth powers
    squares = (magnitudes / scale) ** 2
    trial_count = squares.sum() ** 2 / (squares**2).sum()
    step_size = scale * np.sqrt(squares.sum() / trial_count)
    loss_counts = np.clip((trial_count - thresholds / step_size) / 2, -1, trial_count)
    # The binomial distribution function, which the beta function extends to fractional counts.
    return betainc(trial_count - loss_counts, loss_counts + 1, 0.5)
