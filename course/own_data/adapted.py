"""Our forecasters as a study runs them: on the plain series, with the rest put back afterwards."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from course import models
from course.forecaster import Forecaster, Stepwise
from course.forecaster.interface import stepwise
from course.own_data.combination import AVERAGE, QUICK, Members
from course.own_data.resized import resized
from course.own_data.stages import Known, Stages
from course.task import Task


class Pipeline:
    """What all the forecasters of one study share, so that each stage is worked out once."""

    def __init__(self, known: Known, default: Sequence[str]) -> None:
        self.known, self.default = known, default
        self._done: dict[tuple[object, ...], tuple[Stages, Members]] = {}

    def run(self, task: Task) -> tuple[Stages, Members]:
        key = hash(task.observed.tobytes()), task.splits["train"].stop, task.horizon
        if key not in self._done:
            stages = Stages(task, self.known)
            self._done[key] = stages, Members(stages.plain)
        return self._done[key]

    def forget(self) -> None:
        self._done.clear()

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Pipeline, (self.known, self.default)  # a worker sends back results, not its notes


class Combination(Stepwise):
    """At each step, the median of the forecasts by `members`, so that none leads far astray."""

    self_contained = True

    def __init__(self, name: str, members: Sequence[str], pipeline: Pipeline) -> None:
        self.name, self.members, self.pipeline = name, members, pipeline
        self.is_rule = name != "regression"

    def fit(self, task: Task, seed: int = 0) -> Self:
        self.pipeline.run(task)
        return self

    def predict_steps(self, task: Task, rows: np.ndarray) -> np.ndarray:
        (stages, members), rows = self.pipeline.run(task), np.asarray(rows)
        each = [members.forecast(name, rows) for name in self.members]
        return stages.put_back(np.median(each, axis=0), rows)


class Adapted(Stepwise):
    """Any other `model` of ours. `name` is its name in `course.models`."""

    self_contained = True

    def __init__(self, name: str, model: Forecaster, pipeline: Pipeline) -> None:
        self.name, self.model, self.pipeline = name, stepwise(model), pipeline
        self.random, self.is_rule = model.random, model.is_rule
        self.fewest_examples = model.fewest_examples

    def fit(self, task: Task, seed: int = 0) -> Self:
        stages, _ = self.pipeline.run(task)
        self.model.fit(stages.plain.copy(), seed)
        return self

    def predict_steps(self, task: Task, rows: np.ndarray) -> np.ndarray:
        (stages, _), rows = self.pipeline.run(task), np.asarray(rows)
        return stages.put_back(self.model.predict_steps(stages.plain, rows), rows)


def adapted(model: str | Forecaster, pipeline: Pipeline) -> Forecaster:
    """One of our methods, adapted. Persistence and forecasters of yours are left as they are."""
    name = model if isinstance(model, str) else method_of(model)
    if name in (AVERAGE, *QUICK):
        return Combination(name, pipeline.default if name == AVERAGE else [name], pipeline)
    one = models.MODELS[model]() if isinstance(model, str) else model
    return one if name in ("", "persistence") else Adapted(name, resized(one), pipeline)


def method_of(model: Forecaster) -> str:
    """Which of our methods it is, whatever the board calls it. Empty for one of yours."""
    if isinstance(model, Adapted | Combination):
        return model.name
    return next((name for name, kind in models.RULES.items() if type(model) is kind), "")
