"""The board's table, intervals and plot, for independent examples."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from course import plots
from course.errors import CourseError
from course.metrics import mae
from course.scoreboard import Comparison
from course.uncertainty import block_bootstrap
from tests.benchmarks import verdicts


def test_worked_errors():
    predictions = {"zero": [0, 0, 0, 0], "mine": [[1, 2, 3, 3], [1, 2, 3, 7]]}
    comparison = Comparison.of_examples("four", [1, 2, 3, 4], predictions, unit="mm")
    row = comparison.table().loc["mine"]
    assert list(row[["MAE (mm)", "over seeds", "gain"]]) == ["0.500", "0.250 to 0.750", "+2.000"]
    assert row["verdict"] == "cannot tell"


def test_worked_interval():
    actual = [1, 2, 3, 2] * 2
    gain = Comparison.of_examples("eight", actual, {"zero": [0] * 8, "mine": actual}).gain("mine")
    # The gains have mean 2 and standard error sqrt(1/14). The t quantile for 7 degrees is 2.3646.
    assert (gain.low, gain.high) == pytest.approx(2 + np.array([-1, 1]) * 2.3646 / 14**0.5, 1e-4)


def test_an_accuracy_is_better_when_it_is_higher():
    labels = np.arange(200) % 4
    mine = np.where(np.arange(200) < 180, labels, 9)
    guesses = {"commonest": 0 * labels, "mine": mine, "never": labels + 1}
    comparison = Comparison.of_examples("classes", labels, guesses, "accuracy")
    table = comparison.table()
    assert table["accuracy"].to_dict() == {"mine": "0.900", "commonest": "0.250", "never": "0.000"}
    assert list(table["verdict"]) == ["beats", "", "worse"]
    assert "mine   0.900" in plots.scoreboard(comparison).html()


def test_a_method_that_is_no_better_beats_the_baseline_about_once_in_forty():
    rng, wins = np.random.default_rng(0), 0
    for _ in range(1000):
        guesses = {"one": rng.integers(3, size=100), "other": rng.integers(3, size=100)}
        comparison = Comparison.of_examples("luck", rng.integers(3, size=100), guesses, "accuracy")
        wins += comparison.gain("other").verdict == "beats"
    assert 12 <= wins <= 42


@pytest.mark.parametrize("labels", [list("abba"), [3, 7, 7, 3], [False, True, True, False]])
@pytest.mark.parametrize("holder", [dict, pd.DataFrame])
def test_classes_may_be_of_any_type(labels, holder):
    guesses = holder({"first": [labels[0]] * 4, "mine": [*labels[:3], labels[1]]})
    comparison = Comparison.of_examples("classes", pd.Series(labels), guesses, "accuracy")
    assert (comparison.score("first"), comparison.score("mine")) == (0.5, 0.75)


@pytest.mark.parametrize("example_count", [70, 10_000])
def test_accuracy_verdict_matches_exact_mcnemar_test(example_count):
    indices = np.arange(example_count)
    for wins in range(1, 36):
        for losses in range(0, wins + 1, 2):
            predictions = {"old": indices < wins, "new": indices >= example_count - losses}
            comparison = Comparison.of_examples("", 0 * indices, predictions, "accuracy")
            p_value = 2 * stats.binom.cdf(losses, wins + losses, 0.5)
            assert (comparison.gain("new").verdict == "beats") == (p_value <= 0.05)


@pytest.mark.parametrize("example_count", [2, 5])
def test_fewer_than_six_examples_give_no_verdict(example_count):
    actual = np.ones(example_count)
    comparison = Comparison.of_examples("", actual, {"zero": 0 * actual, "exact": actual})
    assert comparison.gain("exact").verdict == "cannot tell"


@pytest.mark.parametrize("distribution", verdicts.DISTRIBUTIONS)
def test_equal_methods_are_called_different_at_most_5_percent(distribution):
    rates = [verdicts.simulate_examples(distribution, count, 300)[0] for count in (6, 10, 30, 300)]
    assert np.mean(rates) <= 0.05 and max(rates) <= 0.075  # 5% plus two standard errors


def test_variance_between_seeds_is_not_a_gain():
    new_rate, old_rate = verdicts.simulate_seeds((5, 5), seed_effect=4, trial_count=600)
    assert new_rate <= 0.07 < 0.3 < old_rate


def test_gain_far_above_seed_variance_is_detected_with_two_seeds():
    errors = np.random.default_rng(0).exponential(size=(3, 2000))
    by_name = {"old": errors[:1], "new": errors[1:] * [[0.80], [0.82]]}
    assert Comparison("", by_name, "old").gain("new").verdict == "beats"


ROUNDINGS = {
    "six decimals": lambda value: round(value, 6),
    "float32": lambda value: float(np.float32(value)),
    "15 digits": lambda value: float(f"{value:.15g}"),
}


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize(("level", "scale"), [(0, 1), (1e-3, 1e-5), (0, 1e12), (1e7, 1)])
@pytest.mark.parametrize("metric", ["MAE", "RMSE"])
def test_rounding_is_no_difference(rounding, level, scale, metric):
    actual = level + scale * np.random.default_rng(0).exponential(size=2000)
    constant = np.full(2000, level + scale * np.pi)  # biased, so any shift has a consistent sign
    for original in (constant, actual):
        rounded = [ROUNDINGS[rounding](value) for value in original.tolist()]
        predictions = {"original": original, "rounded": rounded}
        comparison = Comparison.of_examples("", actual, predictions, metric)
        assert comparison.gain("rounded").verdict == "no clear difference"


@pytest.mark.parametrize(("level", "scale"), [(0, 1e-12), (0, 1e12), (1.7e9, 10)])
def test_real_gain_is_detected_at_any_scale(level, scale):
    actual, noise = scale * np.random.default_rng(0).normal(size=(2, 200))
    actual += level
    predictions = {"old": actual + noise, "new": actual + 0.95 * noise}
    assert Comparison.of_examples("", actual, predictions).gain("new").verdict == "beats"


def test_rounding_does_not_add_to_four_disagreements():
    errors = np.ones((1, 500))
    improved = np.where(np.arange(500) < 4, 0, errors - 1e-7)
    comparison = Comparison("", {"old": errors, "new": improved}, "old", block_bootstrap)
    assert comparison.gain("new").verdict == "no clear difference"


def test_unverified_row_ranks_last_and_has_no_gain():
    actual = np.arange(50.0)
    predictions = {"zero": 0 * actual, "leaky": actual, "half": actual / 2}
    comparison = Comparison.of_examples("leak", actual, predictions)
    comparison.unverified["leaky"] = "reads `actual`"
    table = comparison.table()
    assert list(table.index) == ["half", "zero", "leaky"]
    assert list(table["verdict"]) == ["beats", "", "unverified: reads `actual`"]
    assert list(table.loc["leaky", ["gain", "gain %", "95% interval"]]) == ["", "", ""]
    assert comparison.gain("leaky").verdict == "cannot tell"
    assert comparison.gain("half", over="leaky").verdict == "cannot tell"


def test_a_column_of_predictions_is_one_seed():
    assert Comparison.of_examples("three", [1, 2, 3], {"a": [[1], [2], [6]]}).scores("a") == [1]


@pytest.mark.parametrize(
    ("actual", "predictions", "metric", "message"),
    [
        ([1, 2, 3], {"a": [1, 2]}, "MAE", "a's predictions have the shape"),
        ([1, 2, 3], {"a": [1, 2, np.nan]}, "MAE", "a has no score"),
        ([1, 2, np.nan], {"a": [1, 2, 3]}, "MAE", "actual values"),
        ([1, 2, 3], {}, "MAE", "by name"),
        ([1, 2, 3], np.ones((2, 3)), "MAE", "by name"),
        ([1, 2, 3], {"a": [1, 2, 3]}, "F1", "metric"),
        (list("xyz"), {"a": list("xyz")}, "MAE", "accuracy"),
        (list("123"), {"a": [1, 2, 3]}, "accuracy", "classes like"),
        ([0, 1, 1], {"a": [0.1, 0.9, 0.9]}, "accuracy", "probabilities"),
        ([0, 1, 1], {"a": [-1, 2, 2]}, "log_loss", "from 0 to 1"),
        ([0, 1, 2], {"a": [0.1, 0.9, 0.9]}, "log_loss", "a column for each class"),
        ([0, 1, 1], {"a": np.full((3, 2), 0.9)}, "log_loss", "sum to 1"),
    ],
)
def test_bad_input_gets_a_message(actual, predictions, metric, message):
    with pytest.raises(CourseError, match=message):
        Comparison.of_examples("three", actual, predictions, metric)


@pytest.mark.parametrize("holder", [dict, pd.DataFrame])
def test_reordered_series_is_rejected(holder):
    actual = pd.Series([1.0, 2.0, 4.0])
    with pytest.raises(CourseError, match="actual and predictions.'a'. have the same index"):
        Comparison.of_examples("", actual, holder({"a": actual[::-1]}))


def test_mae_rejects_reordered_series_and_pairs_shifted_series_by_position():
    series = pd.Series([1.0, 2.0, 4.0, 7.0])
    with pytest.raises(CourseError, match="different orders"):
        mae(series[::-1], series)
    for shifted in (series, series.set_axis(["am", "pm"] * 2)):
        assert mae(shifted.iloc[:-1], shifted.iloc[1:]) == 2


def test_log_loss_accepts_each_layout_of_probabilities():
    actual, positive = list("nyyny"), np.array([0.2, 0.7, 0.9, 0.4, 0.0])
    columns = np.column_stack([1 - positive, positive])
    predictions = {
        "flat": positive,
        "flat, by seed": [positive] * 3,
        "columns": columns,
        "columns, by seed": [columns] * 3,
        "labelled columns": pd.DataFrame({"y": positive, "other": 0, "n": 1 - positive}),
    }
    comparison = Comparison.of_examples("", actual, predictions, "log_loss")
    for name in predictions:
        assert comparison.score(name) == pytest.approx(metrics.log_loss(actual, positive))


@pytest.mark.parametrize("metric", ["RMSE", "balanced_accuracy"])
def test_margin_matches_standard_deviation_of_gain_between_samples(metric):
    rng, intervals = np.random.default_rng(0), []
    for _ in range(300):
        actual = rng.random(1000) < 0.1
        predictions = {"old": 0 * actual, "new": actual ^ (rng.random(1000) < 0.2)}
        if metric == "RMSE":
            actual = rng.normal(size=1000)
            predictions["new"] = actual + 0.2 * rng.normal(size=1000)
        intervals.append(Comparison.of_examples("", actual, predictions, metric).gain("new"))
    margin = np.mean([interval.high - interval.gain for interval in intervals])
    assert margin == pytest.approx(1.96 * np.std([i.gain for i in intervals]), rel=0.12)


@pytest.mark.parametrize("metric", ["RMSE", "balanced_accuracy"])
def test_linearised_metric_gives_no_verdict_from_four_disagreements(metric):
    actual = np.arange(500) < 4
    comparison = Comparison.of_examples("", actual, {"old": 0 * actual, "new": actual}, metric)
    assert comparison.gain("new").verdict == "no clear difference"
