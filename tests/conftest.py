import numpy as np
import pandas as pd
import pytest

from course.cli import main
from course.datasets import Record
from course.task import Task


def record_of(values, step="h", start="2020-01-01"):
    """A record of the columns of `values`, the first of which is the target."""
    table = pd.DataFrame(values, dtype=float).rename(columns=str)
    table.index = pd.date_range(start, periods=len(table), freq=step)
    return Record("made up", table, table.columns[0])


def made_up_weather(seed=0, rows=1200, gaps=0.02):
    """A daily cycle, a slow wander and a second quantity, with some readings missing."""
    rng = np.random.default_rng(seed)
    wander = np.convolve(rng.normal(size=rows + 29), np.ones(30) / 4, "valid")
    temperature = 10 + 5 * np.sin(np.arange(rows) * 2 * np.pi / 24) + wander
    values = np.column_stack([temperature, 1000 + rng.normal(size=rows)])
    values[rng.random(values.shape) < gaps] = np.nan
    return record_of(values)


def blank(*arguments):
    """An exercise that has not been started."""
    ...


@pytest.fixture
def task():
    return Task(made_up_weather(), lookback=120, horizon=6)


@pytest.fixture
def course(capsys):
    """Runs the command, and returns its exit code, stdout and stderr."""

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run
