"""A time series on an even grid, and the repairs that put it there."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from functools import cached_property

import numpy as np
import pandas as pd

from course.datasets.timetable import Timetable
from course.errors import CourseError


@dataclass(frozen=True)
class Record:
    """Readings at evenly spaced times. A reading that was not taken is NaN."""

    name: str
    table: pd.DataFrame = field(repr=False)
    target: str
    unit: str = ""
    repairs: tuple[str, ...] = ()
    #: For a series whose closed hours or days were taken out: the times that are left.
    opening_times: Timetable | None = None
    #: For a series on the local clock of a named time zone, that zone. The table's own times keep
    #: one UTC offset, so that every day has the same number of rows.
    zone: tzinfo | None = None

    def __post_init__(self) -> None:
        times = self.table.index
        if not isinstance(times, pd.DatetimeIndex) or not (times.freq or self.opening_times):
            raise CourseError("A record needs evenly spaced times. Build it with Record.on_grid.")
        if self.target not in self.table:
            raise CourseError(f"No column {self.target!r} among {list(self.table.columns)}.")

    @classmethod
    def on_grid(
        cls,
        name: str,
        readings: pd.DataFrame,
        target: str,
        step: str | pd.offsets.BaseOffset,
        unit: str = "",
        missing: Sequence[float] = (),
    ) -> Record:
        """Place time-indexed `readings` on a grid, so that n rows later means n steps later."""
        repairs = []
        for mark in missing:
            marked = readings == mark
            if count := int(marked.to_numpy().sum()):
                repairs.append(f"cells of {mark:g}, read as missing: {count:,}")
                readings = readings.mask(marked)
        if repeats := int(readings.index.duplicated().sum()):
            repairs.append(f"rows that repeat a time, averaged with it: {repeats:,}")
            readings = readings.groupby(level=0).mean()
        elif not readings.index.is_monotonic_increasing:
            repairs.append("rows out of order, sorted by time")
            readings = readings.sort_index()

        grid = pd.date_range(readings.index[0], readings.index[-1], freq=step, name="time")
        between = readings.index.difference(grid)
        if len(between):
            raise CourseError(f"The time {between[0]} falls between two steps of {grid.freqstr}.")
        if absent := len(grid) - len(readings):
            repairs.append(f"times with no row, added as missing: {absent:,}")
        return cls(name, readings.reindex(grid), target, unit, tuple(repairs))

    @property
    def series(self) -> pd.Series:
        """The column to forecast."""
        return self.table[self.target]

    @cached_property
    def timetable(self) -> Timetable:
        return self.opening_times or Timetable(self.table.index.freq)

    def in_its_zone(self, rows: pd.DataFrame) -> pd.DataFrame:
        """`rows` at times of the timetable, such as a forecast, each with its true UTC offset.

        The hour that the clocks skip in spring is dropped. The one they repeat comes twice.
        """
        if self.zone is None:
            return rows
        clock = rows.index.tz_localize(None)
        if self.timetable.months or self.timetable.seconds > 3600:  # no whole step comes or goes
            earlier = np.full(len(clock), True)
            return rows.set_axis(clock.tz_localize(self.zone, earlier, "shift_forward"))
        both = pd.concat(
            rows.set_axis(clock.tz_localize(self.zone, np.full(len(clock), is_summer), "NaT"))
            for is_summer in (True, False)
        )
        return both[both.index.notna() & ~both.index.duplicated()].sort_index()

    def part(self, rows: slice) -> Record:
        """The same record with only those rows."""
        return replace(self, table=self.table.iloc[rows])

    def summary(self) -> str:
        rows, columns = self.table.shape
        first, last = self.table.index[[0, -1]]
        heading = f"{self.name}: {rows:,} rows × {columns} columns, from {first} to {last}"
        return "\n".join([heading, *(f"  {repair}" for repair in self.repairs)])
