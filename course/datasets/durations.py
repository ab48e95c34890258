"""Between words such as "24h" or "6 months" and a count of steps."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from course.datasets.timetable import DAY, WEEK, Step, Timetable
from course.errors import CourseError

SECONDS = {"week": WEEK, "day": DAY, "hour": 3600, "minute": 60, "second": 1}
MONTHS = {"year": 12, "quarter": 3, "month": 1}
SHORT = {
    "second": "s sec", "minute": "m min mins", "hour": "h hr hrs", "day": "d b bd", "week": "w",
    "month": "M mo", "quarter": "q", "year": "y yr", "step": "",
}  # fmt: skip


def describe(step: Step, steps: int = 1) -> str:
    """Such as "3 hours". Sixty minutes are an hour."""
    size, units = _size(Timetable(step))
    unit = next(name for name in units if size % units[name] == 0)
    larger = {"second": "minute", "minute": "hour"}
    while unit in larger and steps * size % units[larger[unit]] == 0:
        unit = larger[unit]
    count = steps * size // units[unit]
    business = "business " if isinstance(step, pd.offsets.BusinessDay) else ""
    plural = "" if count == 1 else "s"
    return f"{count:,} {business}{unit}{plural}"


def horizon_steps(
    horizon: int | str, step: Step, opening: tuple[int, ...] = (), after: pd.Timestamp | None = None
) -> int:
    """A duration such as "24h", "2 weeks" or "6 months", or a bare number, as a count of steps.

    Months differ in length, so finer steps can count them only `after` a given time.
    """
    timetable = Timetable(step, opening)
    (size, units), (count, unit) = _size(timetable), _duration(horizon, bool(timetable.months))
    if unit in MONTHS and unit not in units and after is not None and count in range(1, 999):
        return max(1, timetable.count(after, int(count) * MONTHS[unit]))
    if unit in ("hour", "minute", "second") and count * SECONDS[unit] % DAY == 0:
        count, unit = count * SECONDS[unit] / DAY, "day"  # 24 hours are one day, however short
    steps = count * (1 if unit == "step" else units.get(unit, np.nan) / size)
    if not (steps >= 0.5 and abs(steps - round(steps)) < 1e-9):
        raise CourseError(
            f"The horizon {horizon!r} is not a positive whole multiple of the data's step, "
            f"which is {describe(step)}. Give a number of steps instead."
        )
    return round(steps)


def step_length(step: str) -> tuple[int, int]:
    """A duration such as "15min" or "1q" as months and seconds, one of which is zero."""
    with suppress(CourseError):
        count, unit = _duration(step, False)
        months, seconds = count * MONTHS.get(unit, 0), count * SECONDS.get(unit, 0)
        size = months + seconds
        # "1m" may be a minute or a month, and business days are no length of time.
        is_clear = not re.search(r"\d\s*(m|[Bb][Dd]?)\s*$|business", str(step))
        is_whole = size >= 1 and abs(size - round(size)) < 1e-9
        if is_clear and is_whole and months <= 1200 and seconds <= 36_525 * DAY:
            return round(months), round(seconds)
    raise CourseError(
        f"Cannot read the step {step!r}. Give a duration of up to a century, such as 15min, 1h, "
        "1d, 1w, 1mo, 1q or 1y."
    )


def _duration(horizon: int | str, is_monthly: bool) -> tuple[float, str]:
    text = re.sub(r"business\s*", "", str(horizon)).strip()
    if match := re.fullmatch(r"(\d{1,9}(?:\.\d+)?)\s*([A-Za-z]*)", text):
        word = match[2].lower() or "step"
        word = "M" if word == "m" and (is_monthly or match[2] == "M") else word
        for unit, short in SHORT.items():
            if word in (unit, f"{unit}s", *short.split()):
                return float(match[1]), unit
    raise CourseError(
        f"Cannot read the horizon {horizon!r}. Give a number of steps, or a duration such as "
        "30min, 24h, 7d, 2w or 6mo."
    )


def _size(timetable: Timetable) -> tuple[int, dict[str, int]]:
    """The step as a count of months or of seconds, and the units that can measure it.

    Days and weeks count only the time in which the series is open.
    """
    if timetable.months:
        return timetable.months, MONTHS
    size, cycles = timetable.seconds, timetable.cycles
    if not (timetable.opening or isinstance(timetable.step, pd.offsets.BusinessDay)):
        return size, SECONDS
    longest_day = np.bincount(np.array(timetable.opening or [0]) // DAY).max()
    return size, SECONDS | {"week": round(cycles["week"]) * size, "day": int(longest_day) * size}
