"""What a reader would see in a plot of the series, in words: its cycles, and growth."""

import re

import numpy as np
import pandas as pd

from course._plumbing.formats import rounded
from course.baselines.seasons import mean_pattern
from course.datasets.durations import describe
from course.own_data.medians import lagged
from course.own_data.stages import Stages
from course.task import Task
from course.task.cycles import cycle_lengths

#: For each cycle: its adjective, the finest part of it that is named, and how many parts it has.
PARTS = {"day": ("daily", "h", 24), "week": ("weekly", "D", 7), "year": ("yearly", "M", 12)}
#: A pattern is judged from so many of the latest cycles.
CYCLES = 20
LEVELS = re.compile(r"temp|°|price|(?<![a-z])rate|index|balance|level|humidity|pressure", re.I)


def patterns(stages: Stages) -> list[str]:
    task = stages.plain
    cycles = cycle_lengths(task, len(task.times))
    # A meter's pattern is in how fast it runs.
    values = task.observed - lagged(task.observed, 1) if stages.is_meter else task.observed
    found = [_cycle(values, task, name, steps) for name, steps in cycles.items()]
    if growth := "" if stages.is_meter else _growth(task, cycles):
        found.append(f"{growth}, accidents aside." if stages.repair.accidents else f"{growth}.")
    return [one for one in found if one]


def _cycle(values: np.ndarray, task: Task, name: str, steps: float) -> str:
    adjective, unit, parts = PARTS[name]
    recent = slice(-round(CYCLES * steps), None)
    ticks = task.times[recent].tz_localize(None).to_numpy().astype(f"datetime64[{unit}]")
    distinct, place = np.unique(ticks, return_inverse=True)
    period = len(set(distinct.astype(int) % parts))  # fewer than `parts` if some are closed
    means = pd.Series(values[recent]).groupby(place).mean().to_numpy()
    if period < 2 or not (pattern := mean_pattern(means[:, None], period).ravel()).any():
        return ""
    highest, lowest = (
        _in_words(pd.Timestamp(distinct[at - period]), name, period)
        for at in (pattern.argmax(), pattern.argmin())
    )
    return f"A {adjective} pattern: it is highest {highest}, and lowest {lowest}."


def _in_words(time: pd.Timestamp, cycle: str, period: int) -> str:
    if cycle == "year":
        return f"in quarter {time.quarter}" if period == 4 else f"in {time.month_name()}"
    return f"at {time:%H:%M}" if cycle == "day" else f"on {time.day_name()}s"


def _growth(task: Task, cycles: dict[str, float]) -> str:
    """The latest stretch beside the one before. Both are whole cycles, so no season interferes."""
    rows, longest = len(task.times), round(max(cycles.values(), default=1))
    span = longest if "year" in cycles else longest * max(1, rows // 4 // longest)
    before, now = task.observed[-2 * span :].reshape(2, span)
    gains = (now - before)[np.isfinite(now - before)]
    if len(gains) < 2 or abs(gains.mean()) <= 3 * gains.std(ddof=1) / np.sqrt(len(gains)):
        return ""
    gain, size = gains.mean(), np.nanmean(before)
    amount = rounded(abs(gain), abs(gain)) + (" points" if task.unit == "%" else "")
    if adds_up(task) and size > 0 and abs(gain) >= 0.01 * size:
        amount = f"{abs(gain) / size:.0%}"
    stretch = "year" if "year" in cycles else span_in_words(task, span)
    if "week" in cycles and "year" not in cycles:
        stretch = "week" if span == longest else f"{span // longest} weeks"
    word, way = ("Growth", "higher") if gain > 0 else ("Decline", "lower")
    return f"{word}: over the last {stretch} it was {amount} {way} than over the {stretch} before"


def adds_up(task: Task) -> bool:
    """Whether its sum could mean something. That of a temperature or a percentage does not."""
    is_a_level = task.unit == "%" or LEVELS.search(task.record.target)
    return not is_a_level and bool(np.nanmin(task.observed) >= 0)


def span_in_words(task: Task, steps: int) -> str:
    timetable = task.timetable
    words = describe(timetable.step, steps)
    return words.replace(" ", " open ", 1) if timetable.opening else words
