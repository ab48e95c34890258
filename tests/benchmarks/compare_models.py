"""The time that compare_models adds to fitting and predicting, and its peak memory."""

import sys
import time

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from course import progress
from course.estimators import NetworkClassifier, NetworkRegressor
from course.scoreboard import compare_models
from tests.benchmarks.measure import heading, process, row

ROW_COUNTS, COLUMN_COUNT = [1000, 10_000, 100_000], 100
MODEL_TYPES = {
    "regression": [Ridge, NetworkRegressor],
    "classification": [LogisticRegression, NetworkClassifier],
}


def measure_overhead(task, row_count):
    """Return the seconds inside the models' fit and predict, and all other seconds until the table.

    Both are measured in the same run, so a difference between two runs does not affect the ratio.
    """
    durations = []

    def add_timer(method):
        def call_with_timer(self, *arguments):
            start = time.perf_counter()
            result = method(self, *arguments)
            durations.append(time.perf_counter() - start)
            return result

        return call_with_timer

    models = {}
    for base in MODEL_TYPES[task]:
        methods = {"fit": add_timer(base.fit), "predict": add_timer(base.predict)}
        models[base.__name__] = type(base.__name__, (base,), methods)()
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(row_count, COLUMN_COUNT))
    targets = inputs[:, 0] + inputs[:, 1] * inputs[:, 2] + rng.normal(size=row_count)
    start = time.perf_counter()
    with progress.labelled(lambda fraction: None):
        comparison = compare_models(
            models, inputs, targets if task == "regression" else targets > 0
        )
    comparison.table()
    assert not comparison.failures
    return sum(durations), time.perf_counter() - start - sum(durations)


def measure_in_subprocess(task, row_count):
    """Return the results of `measure_overhead`, and the peak resident megabytes of its process."""
    command = [sys.executable, "-m", "tests.benchmarks.compare_models", task, str(row_count)]
    result = process(*command)
    return *map(float, result.output.split()), result.megabytes


def main():
    heading(f"Rows of {COLUMN_COUNT} columns", "Task", "Fitting (s)", "Overhead", "Peak MB")
    for row_count in ROW_COUNTS:
        for task in MODEL_TYPES:
            fitting, overhead, megabytes = measure_in_subprocess(task, row_count)
            cells = f"{fitting:.1f}", f"{overhead / fitting:.1%}", f"{megabytes:.0f}"
            row(f"{row_count:,}", task, *cells)


if __name__ == "__main__":
    print(*measure_overhead(sys.argv[1], int(sys.argv[2])))
