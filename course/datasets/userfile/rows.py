"""Which rows are readings, and the time of each on one clock."""

import re
from datetime import timezone

import pandas as pd

from course.datasets.userfile.dates import as_text
from course.datasets.userfile.header import plain
from course.datasets.userfile.sheet import Sheet
from course.errors import CourseError, option


def dated_rows(
    sheet: Sheet, times: pd.DataFrame, when: list[int], target: int
) -> tuple[pd.DataFrame, list[str]]:
    """The times of the rows that have one. Units and footers have none, but a reading must."""
    dated = times["clock"].notna()
    notes = [] if dated.all() else _skippable(sheet, dated, when, target)
    times = times[dated]
    in_order = times["clock"].is_monotonic_increasing
    if not in_order and (closing := _closes_its_day(times["clock"])).any():
        times.loc[closing, "clock"] += pd.Timedelta(days=1)
        notes.append(f"times of 00:00 that end their day, read as 24:00: {closing.sum():,}")
    return times, notes


def _skippable(sheet: Sheet, dated: pd.Series, when: list[int], target: int) -> list[str]:
    """A note of the rows without a time, unless one of them should have had one."""
    undated = sheet.cells[~dated].dropna(how="all")
    written = as_text(undated[when[0]])
    for at in when[1:]:
        written = (written + " " + as_text(undated[at])).str.strip()
    readings = as_text(undated[target])
    inside = (undated.index > dated.idxmax()) & (undated.index < dated[::-1].idxmax())
    other_header = inside & (as_text(undated[when[0]]) == sheet.names[when[0]])
    other_header &= readings.map(plain) != plain(sheet.names[target])
    if other_header.any():
        raise CourseError(f"Another table starts in line {other_header.idxmax()}. Keep only one.")
    meant_as_time = written.str.match(r"\W*\d|[A-Za-z]{3}\W+\d|#{2,}$|#\w+!") | (
        inside & (written == "")
    )
    lost = meant_as_time & readings.str.fullmatch(r"\W*\d[\d.,\s]*\W*")
    if lost.any() or not dated.any():
        line = (lost if lost.any() else dated).idxmax()
        text = written.get(line, "")
        raise CourseError(f"Cannot read the time {text!r} in line {line}. {_remedy(text)}")
    return [
        f"rows without a time, skipped: {len(undated):,} (the first is line {line})"
        for line in undated.index[:1]
    ]


def _remedy(time: str) -> str:
    if re.fullmatch(r"\d{4}\W*[Ww]?(53|0?0)", time):
        return (
            "If that is a week, it fits neither the ISO calendar nor the epidemiological one, "
            "beside the other weeks. Write the date on which each week starts."
        )
    return (
        f"Mend that cell, or check the time's column ({option('time', 'NAME')}) and the order of "
        f"day and month ({option('dayfirst', True)})."
    )


def _closes_its_day(clock: pd.Series) -> pd.Series:
    """Some loggers write 23:00 and then 00:00 under the same date, day after day."""
    midnight, change = clock == clock.dt.normalize(), clock.diff().dt.total_seconds()
    closing = midnight & (change < 0) & (clock == clock.shift().dt.normalize())
    # The first row has none before it, but is then more than a day ahead of the second.
    closing |= midnight & change.isna() & (change.shift(-1) > 86_400)
    return closing & ((change > 0).mean() > 0.7 and closing.sum() > max(1, midnight.sum() / 2))


def one_clock(times: pd.DataFrame, local: bool) -> tuple[pd.DatetimeIndex, timezone | None]:
    """All times on the earliest one's offset, so that a clock change leaves no gap or repeat."""
    clock, offset = times["clock"], times["offset"]
    if offset.isna().all():
        return pd.DatetimeIndex(clock), None
    if offset.isna().any():
        raise CourseError(
            f"The time in line {offset.isna().idxmax()} has no UTC offset, but others have."
        )
    kept = offset[clock.idxmax() if local else clock.idxmin()]
    if local or (clock - clock.dt.normalize()).nunique() == 1:  # as days and months always are
        return pd.DatetimeIndex(clock), timezone(kept)
    return pd.DatetimeIndex(clock - offset + kept), timezone(kept)
