"""The calendar's cycles: which ones a series can show, and smooth waves that follow them."""

from itertools import accumulate, product

import numpy as np
import pandas as pd

from course.datasets.timetable import DAYS as DAYS
from course.task.task import Task

#: How many waves draw each cycle: one that fits in it once, one that fits twice, and so on.
DETAIL = {"day": 6, "week": 3, "year": 3}
#: How many of the day's waves may change with how many of a longer cycle's.
MIXED = {"week": (3, 3), "year": (2, 1)}


def cycle_lengths(task: Task, rows: int | None = None) -> dict[str, float]:
    """The steps in each cycle that spans two steps or more, and fits twice in `rows`.

    By default those are the training rows.
    """
    rows = rows or task.splits["train"].stop
    return {name: n for name, n in task.timetable.cycles.items() if 2 <= n <= rows / 2}


def phase(times: pd.DatetimeIndex, cycle: str) -> np.ndarray:
    """How far round the cycle each time is, in radians, by the local clock."""
    days = (times.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    return 2 * np.pi * (days / DAYS[cycle] % 1)


def waves(times: pd.DatetimeIndex, cycles: dict[str, int]) -> np.ndarray:
    """(times, waves): sines and cosines whose weighted sum can draw any smooth cycle.

    `cycles` says how many waves each gets.
    """
    turns: dict[str, list[np.ndarray]] = {}
    for cycle, count in cycles.items():
        # A point on a circle, as a complex number. Its k-th power goes round k times as fast.
        once = np.exp(1j * phase(times, cycle))
        turns[cycle] = list(accumulate([once] * count, np.multiply))
    columns = [turn for cycle in turns.values() for turn in cycle]
    # Products let the day's shape differ between summer and winter, or Monday and Sunday.
    for cycle, (daily, longer) in MIXED.items():
        for fast, slow in product(turns.get("day", [])[:daily], turns.get(cycle, [])[:longer]):
            columns += [fast * slow, fast * slow.conj()]
    points = np.array(columns, complex).reshape(len(columns), len(times))
    return np.concatenate([points.real, points.imag]).T
