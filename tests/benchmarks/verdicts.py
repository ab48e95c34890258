"""Simulates the false positive rate and the power of verdicts, for docs/verdicts.md."""

from functools import partial

import numpy as np
from scipy.signal import lfilter

from course.scoreboard import Comparison
from course.uncertainty import BEATS, block_bootstrap, block_length, naive_interval

TRIAL_COUNT = 4000
EXAMPLE_COUNTS = [2, 4, 6, 10, 30, 100, 1000, 10_000]
#: Each draws errors of the given shape. Their mean is proportional to `scale`.
DISTRIBUTIONS = {
    "Normal": lambda rng, shape, scale: scale * np.abs(rng.normal(size=shape)),
    "Skewed (lognormal)": lambda rng, shape, scale: scale * rng.lognormal(size=shape),
    "Heavy-tailed (t, 2)": lambda rng, shape, scale: scale * np.abs(rng.standard_t(2, shape)),
    "Discrete (Poisson)": lambda rng, shape, scale: 1.0 * rng.poisson(scale, shape),
    "Mostly tied (95% zero)": lambda rng, shape, scale: (
        (rng.random(shape) < 0.05 * scale) * rng.exponential(size=shape)
    ),
    "Accuracy 50%": lambda rng, shape, scale: 1.0 * (rng.random(shape) < 0.5 * scale),
    "Accuracy 99%": lambda rng, shape, scale: 1.0 * (rng.random(shape) < 0.01 * scale),
}
#: The numerator and denominator of the filter that makes each series from noise, and its horizon.
SERIES = {
    "Independent": ([1], [1], 1),
    "AR(1), 0.5": ([1], [1, -0.5], 1),
    "AR(1), 0.8": ([1], [1, -0.8], 1),
    "AR(1), 0.95": ([1], [1, -0.95], 1),
    "Overlapping, 7 steps": ([1] * 7, [1], 7),
}


def compute_rates(error_pairs, require_win=False, **options):
    """Return the fraction of clear verdicts by Comparison, and by `naive_interval`."""
    outcomes = []
    for old, new in error_pairs:
        intervals = [
            Comparison("", {"old": old, "new": new}, "old", **options).gain("new"),
            naive_interval(old.mean(axis=0) - new.mean(axis=0)),
        ]
        outcomes.append([i.verdict == BEATS if require_win else i.excludes_zero for i in intervals])
    return np.mean(outcomes, axis=0)


def simulate_examples(distribution, example_count, trial_count=TRIAL_COUNT, scale=1.0):
    """The second method's mean error is `scale` times the first's."""
    rng = np.random.default_rng(example_count)
    draw_errors = partial(DISTRIBUTIONS[distribution], rng, (1, example_count))
    pairs = ((draw_errors(1.0), draw_errors(scale)) for _ in range(trial_count))
    return compute_rates(pairs, require_win=scale < 1)


def simulate_unequal_shapes(example_count):
    """Both methods have an MAE of 1, but the gains are skewed, which the test does not assume."""
    rng, shape = np.random.default_rng(example_count), (1, example_count)
    pairs = ((rng.uniform(0, 2, shape), rng.exponential(size=shape)) for _ in range(TRIAL_COUNT))
    return compute_rates(pairs)


def simulate_seeds(seed_counts, seed_effect, trial_count=TRIAL_COUNT):
    """Each seed shifts all errors, by `seed_effect` times the standard error over examples.

    A seed count of 0 means a deterministic method.
    """
    rng, example_count = np.random.default_rng(seed_counts), 200

    def draw_errors(seed_count):
        shifts = rng.normal(size=(seed_count, 1)) if seed_count else np.zeros((1, 1))
        noise = rng.normal(size=example_count) / np.sqrt(2)
        return 20 + noise + shifts * seed_effect / np.sqrt(example_count)

    return compute_rates(map(draw_errors, seed_counts) for _ in range(trial_count))


def simulate_series(name, length, trial_count=TRIAL_COUNT, mean_gain=0.0):
    """The gains are a stationary series, judged by the block bootstrap as on a Scoreboard."""
    numerator, denominator, horizon = SERIES[name]
    noise = np.random.default_rng(length).normal(size=(trial_count, 1, 200 + length))
    gains = lfilter(numerator, denominator, noise)[..., 200:] + mean_gain
    pairs = ((np.maximum(series, 0), np.maximum(-series, 0)) for series in gains)
    interval = partial(block_bootstrap, block=block_length(length, horizon))
    return compute_rates(pairs, require_win=mean_gain > 0, interval=interval)


def print_table(title, columns, simulations):
    # Imported here because it needs psutil, and the unit tests import this module without it.
    from tests.benchmarks.measure import heading, row

    heading(title, *(f"{column:,}" for column in columns))
    for label, simulate in simulations.items():
        row(label, *("{:.1f} ({:.1f})".format(*100 * simulate(column)) for column in columns))
    print()


def main():
    equal = {name: partial(simulate_examples, name) for name in DISTRIBUTIONS}
    print_table("Examples", EXAMPLE_COUNTS, equal | {"Unequal shapes": simulate_unequal_shapes})
    better = {
        name: partial(simulate, trial_count=1000, scale=0.6) for name, simulate in equal.items()
    }
    print_table("Examples", EXAMPLE_COUNTS[3:], better)
    seeds = {
        f"{first} and {second or 'deterministic'}": partial(simulate_seeds, (first, second))
        for first, second in [(1, 1), (2, 2), (3, 3), (5, 5), (2, 0), (3, 0), (5, 0)]
    }
    print_table("Seeds", [0.5, 1, 2, 4, 10], seeds)
    series = {name: partial(simulate_series, name) for name in SERIES}
    series["Power: independent, gain 0.5 SD"] = partial(series["Independent"], mean_gain=0.5)
    print_table("Forecasts", [16, 30, 60, 150, 400, 2000], series)
