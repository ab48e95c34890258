import numpy as np
import pandas as pd
import pytest
from scipy import stats

from course.errors import CourseError
from course.significance import compute_sign_flip_p_value
from course.uncertainty import block_bootstrap, compute_paired_interval, error_band, naive_interval
from tests.benchmarks import verdicts


@pytest.mark.parametrize(("count", "memory"), [(300, 0.7), (4000, 0.95), (8000, 0.9)])
def test_coverage_on_correlated_errors(count, memory):
    gains = np.random.default_rng(count).normal(size=(count, 1000))
    gains[0] /= np.sqrt(1 - memory**2)
    for step in range(1, count):
        gains[step] += memory * gains[step - 1]

    def coverage(interval):
        return np.mean([interval(one).verdict == "no clear difference" for one in gains.T])

    assert 0.92 <= coverage(lambda one: block_bootstrap(one, draws=500)) <= 0.97
    assert coverage(naive_interval) < 0.7


def test_independent_errors_give_the_textbook_interval():
    gains = np.random.default_rng(0).normal(1, 2, 10_000)
    interval = block_bootstrap(gains, block=1)
    assert interval.high - interval.low == pytest.approx(2 * 1.96 * 2 / 100, rel=0.07)


def test_short_autocorrelated_series_keeps_the_error_rate():
    assert verdicts.simulate_series("AR(1), 0.8", 30, trial_count=500)[0] <= 0.07


@pytest.mark.parametrize(("wins", "losses"), [(4, 0), (13, 4), (15, 6), (530, 470), (20, 20)])
def test_p_value_matches_binomial_test(wins, losses):
    gains = np.repeat([0.5, -0.5, 0], [wins, losses, 9])
    expected = stats.binomtest(wins, wins + losses).pvalue
    assert compute_sign_flip_p_value(gains) == pytest.approx(expected)


@pytest.mark.parametrize("count", [6, 12, 17, 200])
def test_p_value_matches_permutation_test(count):
    # A t statistic of 2.3 puts the p-value near the significance level.
    gains = stats.zscore(np.random.default_rng(count).normal(size=count), ddof=1) + 2.3 / count**0.5
    expected = stats.permutation_test(
        [gains], np.sum, permutation_type="samples", n_resamples=4096, rng=0
    ).pvalue
    p_value = compute_sign_flip_p_value(gains)
    if count <= 12:  # SciPy enumerates all sign assignments
        assert p_value == pytest.approx(expected)
    else:  # our approximation is conservative
        assert expected <= p_value <= 3 * expected


def test_paired_interval_matches_student_interval():
    gains = np.random.default_rng(0).normal(1, 1, 40)
    interval = compute_paired_interval(gains)
    expected = stats.ttest_1samp(gains, 0).confidence_interval()
    assert (interval.low, interval.high) == pytest.approx(tuple(expected))


def test_too_few_blocks_give_no_verdict():
    assert block_bootstrap(np.ones(30), block=10).verdict == "cannot tell"


def test_a_band_pairs_two_series_by_their_labels():
    forecast = pd.Series([1.0, 5.0, 9.0])
    assert list(error_band(forecast, (forecast + 2).iloc[::-1])) == [2, 2]


def test_error_band_rejects_unpaired_values():
    series = pd.Series([1.0, 2.0, 4.0])
    for forecast, actual in [(series[:-1], series[1:]), ([[1], [2]], [1, 2])]:
        with pytest.raises(CourseError, match="matching shapes"):
            error_band(forecast, actual)
