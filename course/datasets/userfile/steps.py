"""The step of a series, and the place of each time on its grid."""

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset

from course.datasets.durations import describe
from course.datasets.timetable import DAY, WEEK, Step, commonest, monthly_step
from course.datasets.userfile.sheet import MOST_ROWS
from course.errors import CourseError

#: A time may be this share of a step off the grid, and this share of the times may be further off.
SLACK, MOST_OFF_THE_GRID = 0.15, 0.02
#: With more steps than this for each row, the series is mostly gaps.
SPARSEST = 20


class Uneven(CourseError):
    """The times keep to no step."""


def find_step(times: pd.DatetimeIndex) -> tuple[Step, pd.DatetimeIndex]:
    """The step of sorted, distinct `times`, and the place of each on its grid, or NaT."""
    if len(times) < 3:
        raise CourseError(f"Too little data: a series needs 3 times or more, not {len(times)}.")
    gaps = np.diff(times.as_unit("s").asi8)
    refuse_a_stray(times, gaps)
    step, months = commonest(gaps), np.diff(times.year * 12 + times.month)
    is_fixed = (step % WEEK == 0 or step == 30 * DAY) and not (gaps % step).any()
    if np.median(gaps) < 28 * DAY or not months.all() or is_fixed:
        return _on_a_fixed_grid(times, gaps)
    if commonest(months) == 13:
        raise CourseError("The dates read as 13 months apart. Write a year 2000/01 as 2000.")
    return monthly_step(times.normalize(), commonest(months))


def on_slots(
    table: pd.DataFrame, times: pd.DatetimeIndex, slots: pd.DatetimeIndex, notes: list[str]
) -> pd.DataFrame:
    """The rows at the places that `find_step` gave their `times`, without those that got none."""
    if moved := int((slots.notna() & (slots != times)).sum()):
        notes.append(f"times moved to their step: {moved:,}")
    if off := int(slots.isna().sum()):
        notes.append(f"times between two steps, left out: {off:,}")
    if moved or off:
        table = table.set_axis(slots[times.get_indexer(table.index)])
        table = table[table.index.notna()]
    return table


def _on_a_fixed_grid(times: pd.DatetimeIndex, gaps: np.ndarray) -> tuple[Step, pd.DatetimeIndex]:
    seconds = times.as_unit("s").asi8
    step, anchor = _step_and_anchor(seconds, gaps)
    slots = anchor + np.round((seconds - anchor) / step).astype(np.int64) * step
    snapped, steps = pd.DatetimeIndex(slots.astype("datetime64[s]")), np.ptp(slots) // step
    off = (abs(slots - seconds) > SLACK * step) | snapped.duplicated(False) & (slots != seconds)
    if off.mean() > MOST_OFF_THE_GRID:
        raise Uneven(
            f"The times are not evenly spaced: the usual step is {describe(fixed_step(step))}, but "
            f"{off.sum():,} of them, such as {times[off][0]}, fall between steps."
        )
    if steps > min(MOST_ROWS, SPARSEST * len(times)):
        raise Uneven(
            f"{len(times):,} times are spread over {steps:,} steps of "
            f"{describe(fixed_step(step))}, which is too sparse or too long. The longest gap "
            f"follows {times[gaps.argmax()]}."
        )
    weekdays_only = step == DAY and steps > 7 and (snapped.day_of_week < 5).all()
    return to_offset("B") if weekdays_only else fixed_step(step), snapped.where(~off)


def _step_and_anchor(seconds: np.ndarray, gaps: np.ndarray) -> tuple[int, int]:
    """The grid's step, and how far after a whole multiple of it the grid's times lie."""
    step = commonest(gaps)
    if (
        DAY < step < WEEK
        and not (gaps % DAY).any()
        and np.mean(gaps % step > 0) > MOST_OFF_THE_GRID
    ):
        step = DAY  # such as Mondays, Wednesdays and Fridays
    anchor = commonest(seconds % step)
    if np.mean(seconds % step == anchor) >= 0.5:
        return step, anchor
    # A clock that is a little early or late.
    unit = next(size for size in (DAY, 3600, 60, 1) if size <= 1.05 * np.median(gaps))
    step, unit = max(commonest(np.round(gaps / unit)), 1) * unit, min(unit, 3600)
    return step, commonest(np.round(seconds / unit) * unit % step)


def fixed_step(seconds: int) -> Step:
    return to_offset(pd.Timedelta(seconds=seconds) if seconds % DAY else f"{seconds // DAY}D")


def refuse_a_stray(times: pd.DatetimeIndex, gaps: np.ndarray) -> None:
    """A mistyped year would leave whole splits empty."""
    at = int(gaps.argmax())
    before, after = at + 1, len(times) - at - 1
    few = min(before, after) <= max(2, len(times) // 200)
    if few and gaps[at] > max(gaps.sum() / 4, 20 * np.median(gaps)):
        stray, nearest = times[[at, at + 1] if before < after else [at + 1, at]]
        raise CourseError(
            f"The time {stray} is a stray, far from the rest: the nearest is {nearest}. "
            "Correct that date, or delete its row."
        )
