"""What a series cannot do. A bound needs evidence: that it has not happened is too little."""

import math
from typing import NamedTuple

import numpy as np

from course.own_data.medians import lagged
from course.task import Task
from course.task.cycles import cycle_lengths

#: So many rises without a fall make a running total, and not just a run of good years.
RUNNING_TOTAL = 50
#: Zeros at one place of a cycle count as a habit once they are less likely than this by chance.
CHANCE = 0.001


class Bound(NamedTuple):
    """The `lowest` and `highest` possible value, for any shape that fits (rows, horizon)."""

    reason: str
    lowest: np.ndarray | float = -np.inf
    highest: np.ndarray | float = np.inf


def bounds(task: Task, values: np.ndarray, rows: np.ndarray) -> list[Bound]:
    """Those that the training rows of `values` show, for the `rows` up to which they have held."""
    learnt = values[task.splits["train"]]
    learnt, found = learnt[np.isfinite(learnt)], []
    least, most = np.fmin.accumulate(values), np.fmax.accumulate(values)
    lowest, highest = least[rows, None], most[rows, None]

    def floor(value: np.ndarray | float, has_held: np.ndarray) -> np.ndarray:
        return np.where(has_held, value, -np.inf)

    if task.unit == "%":
        has_held = (lowest >= 0) & (highest <= 100)
        ceiling = np.where(has_held, 100, np.inf)
        found.append(Bound("A percentage stays from 0 to 100", floor(0, has_held), ceiling))
    elif is_whole(learnt):
        found.append(Bound("It looks like a count, which is never negative", floor(0, lowest >= 0)))
    elif sits_on_a_floor(learnt):
        reason = f"It has often been {learnt.min():g}, and never less"
        found.append(Bound(reason, floor(learnt.min(), lowest >= learnt.min())))

    falls, rises = (most > values).cumsum(), (most > lagged(most, 1)).cumsum()
    is_total = (falls == 0) & (rises >= RUNNING_TOTAL)
    found.append(Bound("A running total does not fall", floor(highest, is_total[rows, None])))
    for steps in cycle_lengths(task, len(values)).values():
        if steps % 1 == 0 and (learnt == 0).any():
            zero = [_always_zero(values[: row + 1], int(steps)) for row in rows]
            zero_ahead = np.array(zero)[:, np.arange(task.horizon) % int(steps)]
            reason = "At the same times of every recent day, week or year it was zero"
            found.append(Bound(reason, floor(0, zero_ahead), -floor(0, zero_ahead)))
    return found


def within(found: list[Bound], forecasts: np.ndarray) -> np.ndarray:
    for bound in found:
        forecasts = np.clip(forecasts, bound.lowest, bound.highest)
    return forecasts + 0.0  # which turns -0 into 0


def is_whole(values: np.ndarray) -> bool:
    return not (values % 1 > 0).any()


def sits_on_a_floor(values: np.ndarray) -> bool:
    """Whether it has come down to the same lowest value again and again.

    >>> sits_on_a_floor(np.array([2.5, 0, 0, 1.2, 0, 3.1, 0])), sits_on_a_floor(np.arange(9.5))
    (True, False)
    """
    is_lowest = values == values.min()
    is_still_falling = is_lowest.argmax() > 0.75 * len(values)
    return bool((is_lowest[1:] > is_lowest[:-1]).sum() >= 3 and not is_still_falling)


def _always_zero(history: np.ndarray, period: int) -> np.ndarray:
    """For each place of the next cycle, whether it has been zero too regularly to be chance."""
    share = np.mean(history[-8 * period :] == 0)
    cycles = max(3, math.ceil(math.log(CHANCE, share))) if 0 < share < 1 else len(history)
    if cycles * period > len(history):
        return np.zeros(period, bool)
    recent = history[-cycles * period :].reshape(cycles, period)
    return ~(np.abs(recent) > 0).any(axis=0) & ((recent == 0).mean(axis=0) > 0.5)
