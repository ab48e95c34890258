"""Classifies a value: constants or data, a library's code or the user's."""

import sys
import sysconfig
from datetime import date
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

#: One fewer than the days of a week, so that a mean for each weekday counts as data.
MAX_CONSTANT_COUNT = 6
#: The same for numbers that were computed and not typed: one fewer than the quarters of a year.
MAX_COMPUTED_COUNT = 3
DATA_LIBRARIES = ("course.datasets", "numpy", "pandas")
#: The (package, class) of neural networks and their weights, which may be trained beforehand.
NETWORK_CLASSES = {
    ("course", "Layer"),
    ("keras", "Layer"),
    ("keras", "Variable"),
    ("torch", "Module"),
    ("torch", "Parameter"),
}


def is_numeric_data(values: Any, row_count: int) -> bool:
    """Whether the array-like `values` may hold measurements from a record of `row_count` rows.

    >>> is_numeric_data([0.5, 0.3, 0.2], 100), is_numeric_data(0.9 ** np.arange(24), 100)
    (False, False)
    >>> is_numeric_data([3.1, 2.7, 2.9, 3.4, 5.0, 8.2, 7.7], 100)
    True
    """
    try:
        array = np.asarray(values)
    except TypeError, ValueError, RuntimeError:  # such as a tensor that requires gradients
        return True
    if array.dtype.kind in "mMSU" or isinstance(values, pd.DatetimeIndex | pd.PeriodIndex):
        return False  # times are known in advance
    if array.dtype.kind == "O" and all(isinstance(item, str | date) for item in array.flat):
        return False
    if isinstance(values, pd.Series | pd.DataFrame):
        return array.size > 1
    if array.size <= MAX_CONSTANT_COUNT and not _has_computed_values(array):
        return False
    if array.dtype.kind not in "iuf" or np.squeeze(array).ndim > 1:
        return True
    return not (_is_index(array.ravel(), row_count) or _is_progression(array.ravel()))


def _has_computed_values(array: np.ndarray) -> bool:
    """Whether several numbers have over five digits, unless they are weights that sum to 1."""
    if array.dtype.kind != "f" or np.isclose(array.sum(), 1):
        return False
    rounded = [float(f"{value:.5g}") for value in array.flat]
    return bool((~np.isclose(rounded, array.ravel(), rtol=2e-7, atol=0)).sum() > MAX_COMPUTED_COUNT)


def _is_index(values: np.ndarray, row_count: int) -> bool:
    """Whether `values` are sorted row numbers or lags, or a permutation of a range."""
    if values.dtype.kind == "f" or np.abs(values).max() >= row_count:
        return False
    steps = np.diff(values.astype(int))
    return bool((steps > 0).all() or (steps < 0).all() or (np.diff(np.sort(values)) == 1).all())


def _is_progression(values: np.ndarray) -> bool:
    """Whether `values` are arithmetic or geometric, so that two constants determine them."""
    with np.errstate(all="ignore"):
        candidates = np.diff(values), values[1:] / values[:-1] - 1
        return any(np.allclose(steps, steps[0], rtol=1e-5, atol=0) for steps in candidates)


def is_array(value: Any) -> bool:
    """Whether NumPy can convert `value`, as it can a DataFrame or a tensor."""
    return hasattr(type(value), "__array__")


def is_network(value: Any) -> bool:
    bases = type(value).__mro__
    return any((get_package(base), base.__name__) in NETWORK_CLASSES for base in bases)


def is_fitted_estimator(value: Any) -> bool:
    """By scikit-learn's convention, `fit` sets the attributes whose names end in an underscore."""
    names = getattr(value, "__dict__", ())
    return hasattr(type(value), "get_params") and any(name.endswith("_") for name in names)


def is_loader(function: Any) -> bool:
    """Whether `function` reads a data set, as `load_weather` and `pd.read_csv` do."""
    prefixes = ("load", "read_", "genfromtxt")
    is_from_data_library = str(function.__module__).startswith(DATA_LIBRARIES)
    return is_from_data_library and function.__name__.startswith(prefixes)


def get_package(definition: Any) -> str:
    return str(definition.__module__).partition(".")[0]


def is_user_function(value: Any) -> TypeGuard[FunctionType]:
    return isinstance(value, FunctionType) and is_user_code(value)


def is_user_code(definition: FunctionType | type | ModuleType) -> bool:
    """Whether `definition` is outside this package, the standard library and installed packages."""
    if not isinstance(definition, type):
        variables = (
            definition.__globals__ if isinstance(definition, FunctionType) else vars(definition)
        )
        module_name = variables.get("__name__", "__main__")
    elif (module_name := definition.__module__) == "builtins":
        return "__firstlineno__" in vars(definition)  # `exec` gives this module to its classes
    package = str(module_name).partition(".")[0]
    if file := getattr(sys.modules.get(package), "__file__", None):
        return package == "__main__" or not _is_library(package, file)
    return package not in sys.stdlib_module_names


@cache
def _is_library(package: str, file: str) -> bool:
    path = Path(file)
    if package == "course" or path.is_relative_to(sysconfig.get_path("stdlib")):
        return True
    # `pip install --target` writes a package and its metadata to any directory.
    has_metadata = any(path.parent.parent.glob(f"{package}-*.dist-info"))
    return has_metadata or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
