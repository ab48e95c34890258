"""Ridge regression with a penalty that the validation split selects."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from course._plumbing.batches import batch_slices
from course.forecaster.least_squares import NormalEquations
from course.metrics import mae


@dataclass(frozen=True)
class RidgeModel:
    """A weighted sum of all the values of an input, plus a bias."""

    weights: np.ndarray
    bias: np.ndarray
    penalty: float

    def predict(self, inputs: Any) -> np.ndarray:
        """Return the prediction for each of `inputs`, which is indexed like an array."""
        batches = batch_slices(len(inputs), 256)
        sums = [flatten_examples(inputs[batch]) @ self.weights for batch in batches]
        return np.concatenate(sums).astype(float) + self.bias


def fit_ridge(
    train: tuple[Any, np.ndarray],
    validation: tuple[Any, np.ndarray],
    penalties: Iterable[float],
    is_deferred: np.ndarray | None = None,
) -> RidgeModel:
    """Minimise the MSE plus the one of `penalties` that gives the lowest validation MAE.

    The training examples where the mask `is_deferred` is True join only after that selection.
    """
    (inputs, targets), equations = train, NormalEquations()
    target_mean = targets.mean()  # or a target in the millions would lose its digits in float32
    if is_deferred is None:
        is_deferred = np.zeros(len(targets), bool)

    def add_examples(indices: np.ndarray) -> None:
        for batch in batch_slices(len(indices), 1024):
            # Summed in float32, the rounding would be larger than the smallest penalties.
            rows = flatten_examples(inputs[indices[batch]]).astype(float)
            equations.add(rows, targets[indices[batch]] - target_mean)

    def solve_equations(penalty: float) -> RidgeModel:
        weights, bias = equations.solve(penalty)
        return RidgeModel(weights.astype(np.float32), bias + target_mean, penalty)

    add_examples(np.flatnonzero(~is_deferred))
    candidates = map(solve_equations, penalties)
    best = min(candidates, key=lambda model: mae(model.predict(validation[0]), validation[1]))
    if not is_deferred.any():
        return best
    add_examples(np.flatnonzero(is_deferred))
    return solve_equations(best.penalty)


def flatten_examples(inputs: np.ndarray) -> np.ndarray:
    """Return `inputs` with shape (examples, values)."""
    return inputs.reshape(len(inputs), -1)
