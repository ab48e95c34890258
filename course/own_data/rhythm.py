"""The short cycles of a series with a value for every day, or more."""

from typing import NamedTuple

from course.task import Task


class Rhythm(NamedTuple):
    """The steps in a `day` and in a `week`. `cycle` is the shorter of them that can vary."""

    day: int
    week: int
    cycle: int


def rhythm_of(task: Task) -> Rhythm:
    """A cycle that the series does not have counts as one step."""
    cycles = task.timetable.cycles
    day, week = (max(1, round(cycles.get(name, 1))) for name in ("day", "week"))
    return Rhythm(day, week, day if day > 1 else week)
