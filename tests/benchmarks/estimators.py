"""The network estimators beside scikit-learn's MLPs, with the same layers, batches and epochs."""

import time
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from course import nn, progress
from course.estimators import NetworkClassifier, NetworkRegressor
from tests.benchmarks.measure import heading, row

SEED_COUNT, TEST_ROW_COUNT, CLASS_COUNT = 5, 5000, 4
#: Rows, columns, hidden layers, batch size and epochs. (100,) and 200 are the MLPs' defaults.
CASES = [
    (1000, 20, (100,), 200, 200),
    (1000, 20, (64, 64), 64, 100),
    (10_000, 20, (32,), 32, 15),
    (10_000, 50, (64, 64), 64, 20),
    (100_000, 20, (100,), 200, 10),
    (100_000, 100, (64, 64), 256, 10),
]


def make_table(row_count, column_count, is_classification, rng):
    """Return standardised float64 inputs, and targets that are a noisy nonlinear function."""
    inputs = rng.normal(size=(row_count, column_count))
    first, second, third = (inputs @ rng.normal(size=(column_count, 3))).T / np.sqrt(column_count)
    targets = first + np.abs(second) + np.tanh(2 * third) + rng.normal(0, 0.3, row_count)
    if is_classification:
        return inputs, np.searchsorted(np.sort(targets), targets) * CLASS_COUNT // row_count
    return inputs, (targets - targets.mean()) / targets.std()


def measure_case(case, is_classification, seed):
    """Return the seconds and the test score of our estimator, the MLP, and the MLP in float32."""
    row_count, column_count, unit_counts, batch_size, epochs = case
    rng = np.random.default_rng([row_count, seed])
    inputs, targets = make_table(row_count + TEST_ROW_COUNT, column_count, is_classification, rng)
    layers = [nn.Dense(unit_count, "relu") for unit_count in unit_counts]
    layers.append(nn.Dense(CLASS_COUNT if is_classification else 1))
    ours = (NetworkClassifier if is_classification else NetworkRegressor)(
        layers, nn.Recipe(epochs, 0.001, batch_size), seed
    )
    # Like ours, it holds out a tenth of the rows, runs every epoch, and keeps the best one.
    mlp = (MLPClassifier if is_classification else MLPRegressor)(
        hidden_layer_sizes=unit_counts,
        batch_size=batch_size,
        max_iter=epochs,
        early_stopping=True,
        n_iter_no_change=epochs,
        random_state=seed,
    )
    results = []
    for model, rows in [(ours, inputs), (mlp, inputs), (mlp, inputs.astype(np.float32))]:
        start = time.perf_counter()
        model.fit(rows[:row_count], targets[:row_count])
        duration = time.perf_counter() - start
        results.append((duration, model.score(rows[row_count:], targets[row_count:])))
    return results


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    columns = ["Rows × columns", "Layers; batch; epochs", "Seconds", "Speed-up", "In float32"]
    for is_classification, task, score in [
        (False, "Regression", "R²"),
        (True, "4 classes", "Accuracy"),
    ]:
        heading(f"{task}: {columns[0].lower()}", *columns[1:], score, "The MLP's")
        for case in CASES:
            with progress.labelled(None):
                runs = [measure_case(case, is_classification, seed) for seed in range(SEED_COUNT)]
            durations, scores = np.transpose(runs, (2, 0, 1))
            _, speedup, float32_speedup = np.median(durations / durations[:, :1], axis=0)
            row(
                f"{case[0]:,} × {case[1]}",
                f"{', '.join(map(str, case[2]))}; {case[3]}; {case[4]}",
                f"{np.median(durations[:, 0]):.2f}",
                f"{speedup:.1f}",
                f"{float32_speedup:.1f}",
                *(f"{mean:.3f}" for mean in scores.mean(axis=0)[:2]),
            )
        print()
