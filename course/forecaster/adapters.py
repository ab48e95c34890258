"""Functions and scikit-learn regressors, as forecasters."""

import copy
import inspect
from annotationlib import Format
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from course._plumbing.batches import batch_slices
from course.errors import CourseError
from course.forecaster.interface import Forecaster, Stepwise, is_built_in
from course.nn import Layer
from course.task import Task
from course.task.windows import Windows

HOW_TO_TRAIN = "Give the board course.network.Network([...]), with the layers in that list."


class Rule(Stepwise):
    """A function from windows (batch, lookback, columns) to forecasts (batch,).

    The windows are in their own units, or standardised if `scaled`. The function is not told the
    horizon, so in a backtest its one forecast stands for every step.
    """

    def __init__(
        self, function: Callable[[np.ndarray], Any], scaled: bool = False, batch_size: int = 256
    ) -> None:
        self.function, self.scaled, self.batch_size = function, scaled, batch_size

    def __deepcopy__(self, _: Any) -> Self:
        """Nothing trains the function, so copies share it. It may hold a large model."""
        return copy.copy(self)

    def fit(self, task: Task, seed: int = 0) -> Self:
        if isinstance(self.function, Layer) and not self.function.built:
            raise CourseError(f"That network has not been trained. {HOW_TO_TRAIN}")
        self.scaler = task.scaler if self.scaled else None
        return self

    def predict(self, task: Task, rows: np.ndarray) -> np.ndarray:
        values = self.scaler(task.filled) if self.scaler else task.filled
        windows = Windows(values, rows, task.lookback)
        batches = batch_slices(len(rows), self.batch_size)
        return np.concatenate([self._forecast(windows[batch]) for batch in batches])

    def predict_steps(self, task: Task, rows: np.ndarray) -> np.ndarray:
        return np.repeat(self.predict(task, rows)[:, None], task.horizon, axis=1)

    def _forecast(self, windows: np.ndarray) -> np.ndarray:
        answer = self.function(windows)
        if np.shape(answer) not in [(len(windows),), (len(windows), 1)]:
            got = "None" if answer is None else f"shape {np.shape(answer)}"
            raise CourseError(
                f"Given windows of shape {windows.shape}, the function should return one number "
                f"for each, shape ({len(windows)},). It returned {got}."
            )
        # A copy, since a slice would keep its whole batch of windows in memory.
        return np.array(answer, float).ravel()


class Estimator(Forecaster):
    """A scikit-learn regressor on the last `window` steps, scaled and flattened."""

    def __init__(self, regressor: Any, window: int = 24) -> None:
        self.regressor, self.window = regressor, window
        # In a pipeline, each step has its own, such as "forest__random_state".
        self.seeded = [name for name in regressor.get_params() if name.endswith("random_state")]
        self.random = bool(self.seeded)

    def fit(self, task: Task, seed: int = 0) -> Self:
        self.regressor.set_params(**dict.fromkeys(self.seeded, seed))
        self.scaler, rows = task.scaler, task.rows("train")
        self.regressor.fit(self._inputs(task, rows), task.targets(rows))
        return self

    def predict(self, task: Task, rows: np.ndarray) -> np.ndarray:
        return np.ravel(self.regressor.predict(self._inputs(task, rows)))

    def _inputs(self, task: Task, rows: np.ndarray) -> np.ndarray:
        windows = Windows(self.scaler(task.filled), rows, min(self.window, task.lookback))
        return windows[:].reshape(len(rows), -1)


def as_forecaster(model: Any) -> Forecaster:
    if isinstance(model, Forecaster) and is_built_in(model):
        return model
    if isinstance(model, Forecaster):
        for method, arguments in [(model.fit, "task, seed"), (model.predict, "task, rows")]:
            if not _takes(method, 2):
                name = f"{type(model).__name__}.{method.__name__}"
                raise CourseError(f"{name} has to take (self, {arguments}).")
        return model
    if (
        isinstance(model, type)
        or inspect.isfunction(model)
        and _takes(model, 0)
        and not _takes(model, 1)
    ):
        raise CourseError(f"That makes a model, but is not one. Add brackets: {model.__name__}().")
    if isinstance(model, Layer | list):
        raise CourseError(
            f"Layers alone know nothing of the task. {HOW_TO_TRAIN} If you have trained them "
            "yourself on scaled windows, give Rule(network, scaled=True)."
        )
    if hasattr(model, "get_params"):
        return Estimator(model)
    if inspect.isfunction(model) and not _takes(model, 1):
        raise CourseError(
            "A function is given one thing, the windows. For the task and the rows, write a "
            "class Mine(Forecaster) with a method predict(self, task, rows)."
        )
    if callable(model):
        return Rule(model)
    raise CourseError(
        "Give a Forecaster, a scikit-learn regressor or a function of windows, "
        f"not a {type(model).__name__}. A class of yours starts with: class Mine(Forecaster)."
    )


def _takes(function: Any, count: int) -> bool:
    """Whether it can be called with so many arguments."""
    try:
        inspect.signature(function, annotation_format=Format.STRING).bind(*range(count))
    except TypeError:
        return False
    return True
