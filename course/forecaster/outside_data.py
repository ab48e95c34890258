"""Finds the data that a forecaster can read other than through the `task` of a call.

`leaks` changes the task and compares forecasts, so it cannot detect such data. This check does not
call the forecaster. It is a breadth-first search of the values that the forecaster refers to.
"""

from collections import deque
from numbers import Number
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from course.datasets.record import Record
from course.datasets.simulator import get_last_source_time
from course.forecaster import value_kinds
from course.forecaster.interface import Forecaster, is_built_in
from course.forecaster.object_graph import (
    CONTAINERS,
    Node,
    flatten_container,
    get_children,
    is_settings,
)
from course.task import Task

#: The search stops at this many variables, which is enough for a message.
MAX_VARIABLE_COUNT = 3


def find_outside_data(forecaster: Forecaster, task: Task, last_known_row: int) -> list[str]:
    """Return the names of the variables through which `forecaster` can read data.

    Simulated data does not count if its simulator saw no row of `task` after `last_known_row`.

    >>> from course.datasets import load_co2
    >>> from course.linear import Linear
    >>> task = Task(load_co2(), lookback=12, horizon=1)
    >>> find_outside_data(Linear(features=task.record.table.shift), task, last_known_row=100)
    ['self.features']
    """
    if forecaster.self_contained and is_built_in(forecaster):
        return []
    queue, names = deque([Node("self", forecaster, is_refitted=True)]), set[str]()
    visited = {}  # keeps each value alive, so that its id is not reused
    while queue and len(names) < MAX_VARIABLE_COUNT:
        node = queue.popleft()
        if (key := (id(node.value), node.is_refitted)) in visited:
            continue
        visited[key] = node.value
        if _is_from_training_rows(node.value, task, last_known_row):
            continue
        try:
            if not node.is_refitted and _is_data(node.value, len(task.times)):
                names.add(node.name)
            else:
                queue.extend(get_children(node))
        except Exception:  # a value that cannot be inspected, such as a closed archive, may be data
            names.add(node.name)
    return sorted(names)


def _is_from_training_rows(value: Any, task: Task, last_known_row: int) -> bool:
    """Whether `value` was simulated from known rows, or equals a statistic of `task.scaler`."""
    if (source_time := get_last_source_time(value)) is not None:
        return source_time <= task.times[last_known_row].tz_localize(None)
    if isinstance(value, np.ndarray) and value.shape == (len(task.columns),):
        return any(np.array_equal(value, part) for part in (task.scaler.mean, task.scaler.std))
    return False


def _is_data(value: Any, row_count: int) -> bool:
    if isinstance(value, type | ModuleType) or value_kinds.is_network(value):
        return False
    if isinstance(value, FunctionType):
        return value_kinds.is_loader(value)
    if isinstance(value, Task | Record) or value_kinds.is_fitted_estimator(value):
        return True
    if isinstance(value, CONTAINERS) and not is_settings(value):
        numbers = [leaf for leaf in flatten_container(value) if isinstance(leaf, Number | np.bool_)]
        return value_kinds.is_numeric_data(numbers, row_count)
    return value_kinds.is_array(value) and value_kinds.is_numeric_data(value, row_count)
