"""Simulates the verdicts of compare_models with fitted models, for docs/verdicts.md."""

from functools import partial

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from course.scoreboard import Comparison
from course.scoreboard.folds import assign_folds
from course.scoreboard.scoring import ACCURACY_METRICS, METRICS, REGRESSION_METRICS
from course.uncertainty import BEATS, compute_cross_validation_interval, compute_paired_interval

TRIAL_COUNT, POWER_TRIAL_COUNT = 500, 250
ROW_COUNTS = [20, 60, 300, 1000, 10_000]
GROUP_COUNTS = [6, 15, 50, 200]


def predict_ridge(inputs, targets, test_inputs, rng):
    centre = inputs.mean(axis=0)
    inputs = inputs - centre
    weights = np.linalg.solve(inputs.T @ inputs + np.eye(len(centre)), inputs.T @ targets)
    return targets.mean() + (test_inputs - centre) @ weights


def predict_nearest_neighbour(inputs, targets, test_inputs, rng):
    order = np.argsort(inputs[:, 0])
    midpoints = (inputs[order[1:], 0] + inputs[order[:-1], 0]) / 2
    return targets[order[np.searchsorted(midpoints, test_inputs[:, 0])]]


def predict_tree(inputs, targets, test_inputs, rng):
    tree = DecisionTreeRegressor(max_depth=4, random_state=int(rng.integers(2**31)))
    tree.fit(inputs.astype(np.float32), targets, check_input=False)
    return tree.predict(test_inputs.astype(np.float32), check_input=False)


def predict_random_ridge(inputs, targets, test_inputs, rng):
    """Ridge on a random projection, so that the seed's effect does not shrink with more rows."""
    projection = rng.normal(size=(inputs.shape[1], 1))
    return predict_ridge(inputs @ projection, targets, test_inputs @ projection, rng)


def predict_baseline(targets, folds, metric):
    """Return the out-of-fold predictions of compare_models' baseline, before conversion."""
    if metric in ACCURACY_METRICS:
        return np.full(len(targets), targets.mean())
    average = np.median if metric == "MAE" else np.mean
    return np.array([average(targets[folds != fold]) for fold in range(folds.max() + 1)])[folds]


LEARNERS = {
    "Ridge": predict_ridge,
    "1-NN": predict_nearest_neighbour,
    "Tree": predict_tree,
    "Random ridge": predict_random_ridge,
}


def draw_data(rng, size, weights, is_grouped):
    """Return inputs, numeric targets, classes and groups. `weights` are those of columns 0 and 2.

    `size` counts rows, or groups if `is_grouped`. Groups have lognormal sizes of about 10 rows.
    They explain 90% of the variance of each feature and half of that of the noise.
    """
    groups, values = np.arange(size), rng.normal(size=(size, 5))
    if is_grouped:
        groups = groups.repeat(np.ceil(rng.lognormal(2, 0.8, size)).astype(int))
        fractions = np.array([0.9, 0.9, 0.9, 0.9, 0.5])
        noise = rng.normal(size=(len(groups), 5))
        values = np.sqrt(fractions) * values[groups] + np.sqrt(1 - fractions) * noise
    targets = values[:, [0, 2]] @ weights + values[:, 4]
    classes = (targets > 0.5 * np.sqrt(1 + np.square(weights).sum())).astype(int)  # 31% positive
    if np.ptp(classes) == 0:
        return draw_data(rng, size, weights, is_grouped)
    return values[:, :4], targets, classes, groups


def predict_out_of_fold(learner, inputs, targets, folds, rng):
    predictions = np.empty(len(targets))
    for fold in range(folds.max() + 1):
        is_test = folds == fold
        predictions[is_test] = learner(inputs[~is_test], targets[~is_test], inputs[is_test], rng)
    return predictions


def convert_predictions(values, metric):
    """For a classification metric, `values` estimate the probability of class 1."""
    if metric in REGRESSION_METRICS:
        return values
    return values.clip(0.02, 0.98) if metric == "log_loss" else (values > 0.5).astype(int)


def simulate_verdicts(
    learner_name,
    size,
    weights,
    *,
    is_grouped=False,
    ignore_groups=False,
    against_baseline=False,
    trial_count=TRIAL_COUNT,
):
    """Return the fraction of clear verdicts, as (metrics, rules): ours, then the per-example one.

    The learner on columns 0 and 1 is compared with itself on columns 2 and 3, or with the baseline.
    With equal `weights`, the two copies are equally good. Otherwise only "beats" is counted.
    """
    rng, learner, outcomes = np.random.default_rng(size), LEARNERS[learner_name], []
    require_win = against_baseline or weights[0] != weights[1]
    for _ in range(trial_count):
        inputs, numbers, classes, groups = draw_data(rng, size, weights, is_grouped)
        groups = np.arange(len(groups)) if ignore_groups else groups
        for targets, strata, metrics in [
            (numbers, None, METRICS[:2]),
            (classes, classes, METRICS[2:]),
        ]:
            folds = assign_folds(groups, strata, int(rng.integers(2**31)))
            predict = partial(predict_out_of_fold, targets=targets, folds=folds, rng=rng)
            new = predict(learner, inputs[:, :2])
            old = None if against_baseline else predict(learner, inputs[:, 2:])
            interval = partial(compute_cross_validation_interval, folds=folds, groups=groups)
            for metric in metrics:
                if against_baseline:
                    old = predict_baseline(targets, folds, metric)
                pair = {
                    "old": convert_predictions(old, metric),
                    "new": convert_predictions(new, metric),
                }
                comparison = Comparison.of_examples("", targets, pair, metric)
                for comparison.interval in (interval, compute_paired_interval):
                    gain = comparison.gain("new")
                    outcomes.append(gain.verdict == BEATS if require_win else gain.excludes_zero)
    return np.reshape(outcomes, (trial_count, len(METRICS), 2)).mean(axis=0)


def simulate_all_sizes(*arguments, **options):
    """Return `simulate_verdicts` as percentages, with shape (sizes, metrics, rules)."""
    simulate = partial(simulate_verdicts, *arguments, **options)
    by_rows = [simulate(size=count) for count in ROW_COUNTS]
    by_groups = [simulate(size=count, is_grouped=True) for count in GROUP_COUNTS]
    return 100 * np.array(by_rows + by_groups)


def main():
    # Imported here because it needs psutil, and the unit tests import this module without it.
    from tests.benchmarks.measure import heading, row

    def print_row(label, rates):
        row(label, *("{:.1f} ({:.1f})".format(*pair) for pair in rates))

    columns = [f"{count:,} rows" for count in ROW_COUNTS]
    columns += [f"{count} groups" for count in GROUP_COUNTS]
    heading("Highest rate of the five metrics", *columns)
    for name in LEARNERS:
        print_row(name, simulate_all_sizes(name, weights=(2, 2)).max(axis=1))
    print_row("Ridge, noise features", simulate_all_sizes("Ridge", weights=(0, 0)).max(axis=1))
    against_baseline = partial(
        simulate_all_sizes, against_baseline=True, trial_count=POWER_TRIAL_COUNT
    )
    for name in ["Ridge", "1-NN"]:
        rates = against_baseline(name, weights=(0, 0)).max(axis=1)
        print_row(f"{name} on noise beats the baseline", rates)

    print()
    heading("Power", *columns)
    rates = against_baseline("Ridge", weights=(2, 0))
    for index, metric in enumerate(METRICS):
        print_row(f"Against the baseline, {metric}", rates[:, index])
    rates = simulate_all_sizes("Ridge", weights=(1, 0.5), trial_count=POWER_TRIAL_COUNT)
    for index, metric in enumerate(METRICS):
        print_row(f"Against a weaker feature, {metric}", rates[:, index])

    print()
    heading("Groups ignored", *columns[len(ROW_COUNTS) :])
    ignoring = partial(
        simulate_verdicts, is_grouped=True, ignore_groups=True, trial_count=POWER_TRIAL_COUNT
    )
    rates = [100 * ignoring("Ridge", count, (2, 2)).max(axis=0) for count in GROUP_COUNTS]
    print_row("Ridge", rates)
