"""From a task to its *plain* series, which every method of ours forecasts, and back again."""

from collections.abc import Mapping

import numpy as np

from course.baselines import trend
from course.own_data.accidents import Accident, Repair
from course.own_data.bounds import RUNNING_TOTAL, Bound, bounds, within
from course.own_data.effects import known_effects
from course.own_data.episodes import LIKELY_TO_STAY
from course.own_data.events import Columns, recurring_days
from course.own_data.rhythm import rhythm_of
from course.task import Task

HOLIDAYS, DAYS_OF_THE_MONTH, DATES = "holidays", "days of the month", "dates of the year"
#: The columns that are known in advance, in groups that are used or left out together.
type Known = Mapping[str, Columns]


class Stages:
    """The known effects, accidents and bounds that the training rows of `task` show."""

    def __init__(self, task: Task, known: Known) -> None:
        self.task, self.known, cycles = task, known, trend.seasonal_cycles(task)
        learnt, rhythm = task.observed[task.splits["train"]], rhythm_of(task)
        # A year of days is too uneven to compare one day with the same in other years.
        periods = [round(steps) for name, steps in cycles.items() if name != "year" or steps < 60]
        if rhythm.week > 2 and len(learnt) > 10 * rhythm.week:
            monthly, yearly = recurring_days(learnt, task.calendar, known.get(HOLIDAYS, {}))
            known = {**known, DAYS_OF_THE_MONTH: monthly, DATES: yearly}
        # Effects go first, or every Christmas would be an accident. None can mislead their fit.
        self.effects = known_effects(learnt, known, periods, len(task.times) + task.horizon)
        ordinary = self.effects.taken_out(task.observed)
        patience = max(LIKELY_TO_STAY, 2 * rhythm.cycle)
        are_periods = rhythm.day == 1 and task.timetable.months < 12
        self.repair = Repair(ordinary, periods, len(learnt), patience, are_periods)
        #: The task without its known effects and accidents.
        self.plain = task
        if not np.array_equal(self.repair.plain, task.observed, equal_nan=True):
            table = task.record.table.copy(deep=False)
            table[task.record.target] = self.repair.plain
            self.plain = task.with_table(table)

    @property
    def is_meter(self) -> bool:
        """Whether it is a running total beyond doubt, and not just a run of good years."""
        return self.repair.is_total and len(self.task.times) > RUNNING_TOTAL

    def expected(self, accident: Accident) -> float:
        """The value that would have been usual where it started."""
        effects, row = self.effects, accident.row
        return float(accident.expected * effects.factor[row] + effects.shift[row])

    def bounds(self, rows: np.ndarray) -> list[Bound]:
        is_no_evidence = self.repair.is_one_off | (self.repair.factor == 0)
        values = np.where(is_no_evidence, np.nan, self.task.observed)
        return bounds(self.task, values, rows)

    def put_back(self, forecasts: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Forecasts (rows, horizon) of the plain series, as forecasts of the real one."""
        repair, effects = self.repair, self.effects
        steps = np.arange(1, self.task.horizon + 1)
        ordinary = forecasts * repair.factor[rows, None] + repair.shift[rows, None]
        ordinary, later = ordinary + repair.ramp(rows, steps), rows[:, None] + steps
        return within(self.bounds(rows), ordinary * effects.factor[later] + effects.shift[later])
