"""The guards that every forecaster has to pass, whatever the plan, and what they tell it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from course import progress
from course._plumbing.threads import one_thread
from course.errors import CourseError
from course.forecaster import Forecaster, leaks
from course.forecaster.outside_data import find_outside_data
from course.scoreboard.plans import Plan
from course.task import Task

IN_A_BATCH = (
    "A function gets a whole batch of windows, each later than the one before, so the next "
    "windows hold this one's future. The usual cause is a mean, max or sum without axis=1, which "
    "runs over the batch: use windows[:, :, column].mean(axis=1), and not now.mean()."
)
IN_PREDICT = (
    "For each row, use nothing after that row. The usual causes are a mean or a scale taken over "
    "the whole record or the whole batch (a missing axis=1), a centred window, a shift the wrong "
    "way, and a gap that is filled from the reading after it."
)
IN_FIT = (
    "Its fit keeps or learns from the rows that it is scored on. Learn from task.rows('train') "
    "alone. The validation rows may only choose among fits, as early stopping does."
)
UNVERIFIED = "unverified"
OUTSIDE_DATA_ADVICE = (
    "The board cannot check that such data excludes the future, so it gives no verdict. Read the "
    "data from the `task` argument of fit, predict or a features function, or from a function's "
    "windows. Compute a table or fit a model in fit(self, task, seed) of a Forecaster, and store "
    "it on self. Define a list of constants inside the function that uses it."
)


class SeesTheFuture(CourseError):
    """A forecast moved when only later readings were changed."""


def refuse_leak(name: str, leak: leaks.Leak | None, task: Task, advice: str) -> None:
    if leak is None:
        return
    digits = next(n for n in range(4, 18) if f"{leak.before:.{n}g}" != f"{leak.after:.{n}g}")
    cut = "that time" if leak.cut == leak.row else task.times[leak.cut]
    raise SeesTheFuture(
        f"{name} sees the future, so it gets no score. Its forecast from {task.times[leak.row]} "
        f"was {leak.before:.{digits}g}. When only the readings after {cut} were changed, it became "
        f"{leak.after:.{digits}g}.\n{advice}"
    )


def check_outside_data(forecaster: Forecaster, plan: Plan) -> str | None:
    """Return the reason why `forecaster` is unverified, or None if its task is its only data."""
    last_known_row = min(plan.task.splits["train"].stop - 1, plan.rows(plan.default)[0])
    if variables := find_outside_data(forecaster, plan.task, last_known_row):
        return f"reads {', '.join(f'`{name}`' for name in variables)} from outside the task"
    return None


def format_unverified_message(name: str, reason: str) -> str:
    return f"{name} is {UNVERIFIED}: it {reason}. {OUTSIDE_DATA_ADVICE}"


def require_shape(name: str, forecast: np.ndarray, shape: tuple[int, ...]) -> None:
    if forecast.shape != shape:
        raise CourseError(f"{name} gave forecasts of shape {forecast.shape}, not {shape}.")


def require_finite(name: str, forecast: np.ndarray, task: Task, rows: np.ndarray) -> None:
    is_broken = ~np.isfinite(forecast.reshape(len(rows), -1)).all(axis=1)
    if is_broken.any():
        raise CourseError(
            f"{name} has no score: its forecast is not finite from {is_broken.sum():,} of "
            f"{len(rows):,} times. The first is {task.times[rows[is_broken][0]]}."
        )


def require_unchanged(
    name: str, earlier: list[np.ndarray], answer: Callable[[], np.ndarray], task: Task
) -> None:
    """`answer()` must be as it was `earlier`, apart from the noise of a random forecaster."""
    now = []
    with progress.labelled(None):
        for _ in range(6):
            now.append(answer())
            noise = max(np.ptp(earlier, axis=0).max(), np.ptp(now, axis=0).max())
            if not (leaks.gap(earlier, now) > leaks.rounding(task) + 10 * noise).any():
                return
    raise CourseError(
        f"{name} no longer gives the forecasts that it was scored on: something that it reads "
        "has changed since. Add it to the board again."
    )


@contextmanager
def supervised(name: str) -> Iterator[None]:
    """Run a forecaster's code on one thread, and explain it if it writes into the task."""
    try:
        with one_thread():
            yield
    except ValueError as error:
        if "read-only" not in str(error):
            raise
        advice = f"{name} writes into an array that all forecasters share. Work on a .copy() of it."
        raise CourseError(advice) from error
