"""The scoreboard: every forecaster, scored on the same forecast times."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from course import progress
from course._plumbing.formats import readable
from course.baselines import Persistence
from course.errors import CourseError, listed_seeds
from course.forecaster import Forecaster, as_forecaster
from course.scoreboard import referee
from course.scoreboard.comparison import Comparison
from course.scoreboard.plans import BEYOND, Holdout, Plan, RollingOrigins
from course.scoreboard.rounding import estimate_resolution
from course.scoreboard.runs import Run, start_all
from course.task import Task
from course.uncertainty import Interval, block_bootstrap

PERSISTENCE = "persistence"
#: A forecast that strays from the last value by less than this share of the true change is a copy.
COPY_SHARE = 0.2


class Scoreboard:
    """Starts with persistence on it. With `intervals`, it also says whether each gain is real.

    `plan` makes the `Plan` for the task. Wherever `split` is left out, it is the plan's default,
    which is "validation" unless the plan was given another.

    >>> from course.baselines import Drift
    >>> from course.datasets import load_co2
    >>> board = Scoreboard(Task(load_co2(), lookback=1, horizon=3)).add("drift", Drift())
    >>> board.ranking(), board.verdict("drift")
    (['drift', 'persistence'], 'beats')
    """

    def __init__(
        self, task: Task, intervals: bool = True, plan: Callable[[Task], Plan] = Holdout
    ) -> None:
        self.task, self.intervals, self.plan = task, intervals, plan(task)
        #: A way to pick a name, given the board and a split. The test's table marks its pick.
        self.chooser: Callable[[Scoreboard, str], str] | None = None
        self.runs: dict[str, list[Run]] = {}
        #: The reason, for each forecaster that reads data other than through its task.
        self.unverified: dict[str, str] = {}
        self.add(PERSISTENCE, Persistence())

    def add(self, name: str, model: Any, seeds: int | Iterable[int] = 1) -> Self:
        """Fit and score a copy of `model`: a Forecaster, a scikit-learn regressor or a function.

        `seeds` is how many to run, or the seeds themselves. A name in use is replaced.
        A model that reads data other than through its task is scored, but is `unverified`.
        """
        return self.add_all({name: model}, seeds)

    def add_all(
        self, models: Mapping[str, Any], seeds: int | Iterable[int] = 1, quiet: bool = False
    ) -> Self:
        """`add` for several models, which share the cores. If one fails, none is added.

        With `quiet`, no message is printed for a model that is unverified.
        """
        seeds, runs = listed_seeds(seeds), []
        originals = {name: as_forecaster(model) for name, model in models.items()}
        for name, original in originals.items():
            forecaster = _copy_of(name, original)
            if name == PERSISTENCE and type(forecaster) is not Persistence:
                raise CourseError("Persistence is what gains are measured from. Pick another name.")
            worth_running = seeds if forecaster.random else seeds[:1]
            runs += [Run(name, seed, forecaster, seed == seeds[0]) for seed in worth_running]
        started = start_all(runs, self.plan)
        self.runs.update({name: [run for run in started if run.name == name] for name in models})
        # After the runs, which may have imported a module or filled a shared cache.
        for name, original in originals.items():
            self.unverified.pop(name, None)
            if reason := referee.check_outside_data(original, self.plan):
                self.unverified[name] = reason
                if not quiet:
                    progress.notice(referee.format_unverified_message(name, reason))
        return self

    def unfitted(self, name: str) -> Any:
        """The forecaster as it was added, before any fit."""
        return self._runs(name)[0].unfitted

    def fitted(self, name: str, run: int = 0) -> Any:
        """The fitted forecaster from the first run, or another. A backtest fits it on all rows."""
        return self._runs(name)[run].fitted(self.plan)

    def seconds(self, name: str) -> float:
        """How long the fitting took, on average over the seeds."""
        return float(np.mean([run.seconds for run in self._runs(name)]))

    def origins(self, split: str | None = None) -> np.ndarray:
        """The rows that the forecasts are made from."""
        return self.plan.rows(self._split(split))

    def actual(self, split: str | None = None) -> np.ndarray:
        """What happened: (origins,), or (origins, horizon) in a backtest. NaN is not scored."""
        return self.plan.actual(self._split(split))

    def forecasts(self, name: str, split: str | None = None) -> np.ndarray:
        """In the target's units: (seeds, origins), or (seeds, origins, horizon) in a backtest."""
        return np.stack([run.forecast(self.plan, self._split(split)) for run in self._runs(name)])

    def beyond(self, name: str) -> np.ndarray:
        """The forecast from the last measured row, after a new fit on all rows.

        In a backtest it is (horizon,). With several seeds it is the mean of their forecasts.
        """
        return self.forecasts(name, BEYOND)[:, 0].mean(axis=0)

    def errors(self, name: str, split: str | None = None) -> np.ndarray:
        """(seeds, origins): the mean miss from each, weighed by how many steps could be scored."""
        misses = self._misses(name, split)
        steps_scored = np.isfinite(misses[0]).sum(axis=1)
        return np.nansum(misses, axis=2) / steps_scored.mean()

    def by_step(self, name: str, split: str | None = None) -> pd.Series:
        """The MAE at each step ahead that is scored, counted from 1."""
        misses = self._misses(name, split).mean(axis=0)
        steps = range(1, self.task.horizon + 1)[-misses.shape[1] :]
        return pd.DataFrame(misses, columns=steps).mean().rename(name)

    def scores(self, name: str, split: str | None = None) -> np.ndarray:
        """The MAE of each seed."""
        return self.errors(name, split).mean(axis=1)

    def mae(self, name: str, split: str | None = None) -> float:
        """The MAE, averaged over seeds."""
        return float(self.scores(name, split).mean())

    def gain(self, name: str, over: str = PERSISTENCE, split: str | None = None) -> Interval:
        """How much lower the MAE is than `over`'s, with a paired block-bootstrap interval.

        The interval is unbounded if either forecaster is unverified.
        """
        return self._compared([name, over], split).gain(name, over)

    def verdict(self, name: str, over: str = PERSISTENCE, split: str | None = None) -> str:
        """One of "beats", "no clear difference" and "worse". With little data, "cannot tell".

        It is "unverified" if either forecaster reads data other than through its task.
        """
        if name in self.unverified or over in self.unverified:
            return referee.UNVERIFIED
        return self.gain(name, over, split).verdict

    def can_tell(self, split: str | None = None) -> bool:
        """Whether there are enough forecasts, far enough apart, to tell a gain from luck."""
        return self.plan.can_tell(self._split(split))

    def copies_last_value(self, name: str, split: str | None = None) -> bool:
        """Whether the forecasts are little more than persistence's."""
        stray = np.abs(self.forecasts(name, split) - self.forecasts(PERSISTENCE, split)).mean()
        return name != PERSISTENCE and bool(stray < COPY_SHARE * self.mae(PERSISTENCE, split))

    def ranking(self, split: str | None = None) -> list[str]:
        """The names, from the lowest MAE to the highest. The unverified ones come last."""
        return sorted(self.runs, key=lambda name: (name in self.unverified, self.mae(name, split)))

    def comparison(self, split: str | None = None) -> Comparison:
        """All that the table and the plot of a split are made from."""
        comparison = self._compared(self.runs, split)
        if not self.intervals:
            comparison.interval = None
        copies = [name for name in self.runs if self.copies_last_value(name, split)]
        comparison.remarks = dict.fromkeys(copies, "copies the last value")
        return comparison

    def table(self, split: str | None = None) -> pd.DataFrame:
        """The board as text, best first. `mae` and `gain` give the numbers themselves."""
        table = self.comparison(split).table()
        if self.chooser and split == "test":
            chosen = self.chooser(self, "validation")
            table["chosen without these rows"] = np.where(table.index == chosen, "yes", "")
        return table

    def heading(self, split: str | None = None) -> str:
        return f"{self.task.name}, {self.plan.title(self._split(split))}"

    def show(self, number: float, sign: str = "") -> str:
        """A number in the target's units, to the precision that persistence's error has."""
        return readable(number, self.mae(PERSISTENCE), sign)

    @property
    def decimals(self) -> int:
        """Enough to show four digits of persistence's error."""
        return max(0, 3 - math.floor(math.log10(self.mae(PERSISTENCE) or 1)))

    def _misses(self, name: str, split: str | None) -> np.ndarray:
        """(seeds, origins, steps scored)."""
        misses = np.abs(self.forecasts(name, split) - self.actual(split))
        return np.atleast_3d(misses)

    def _compared(self, names: Iterable[str], split: str | None) -> Comparison:
        errors = {name: self.errors(name, split) for name in names}
        interval: Callable[[np.ndarray], Interval] = Interval.unbounded
        if self.can_tell(split):
            interval = partial(block_bootstrap, block=self.plan.block(self._split(split)))
        return Comparison(
            self.heading(split),
            errors,
            PERSISTENCE,
            interval,
            unit=self.task.unit,
            unverified=dict(self.unverified),
            resolutions={name: estimate_resolution(self.forecasts(name, split)) for name in errors},
        )

    def _split(self, split: str | None) -> str:
        return split or self.plan.default

    def _runs(self, name: str) -> list[Run]:
        if name not in self.runs:
            raise CourseError(f"{name!r} is not on the board, which has: {', '.join(self.runs)}.")
        return self.runs[name]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return self.comparison()._repr_mimebundle_()

    def __repr__(self) -> str:
        return repr(self.comparison())


def Backtest(task: Task, intervals: bool = True) -> Scoreboard:
    """A scoreboard of every step up to the task's horizon, from rolling origins.

    >>> from course.datasets import load_co2
    >>> board = Backtest(Task(load_co2(), lookback=1, horizon=3))
    >>> board.beyond("persistence").shape, list(board.by_step("persistence").index)
    ((3,), [1, 2, 3])
    """
    return Scoreboard(task, intervals, RollingOrigins)


def _copy_of(name: str, forecaster: Forecaster) -> Forecaster:
    try:
        return copy.deepcopy(forecaster)
    except TypeError as error:
        raise CourseError(
            f"The board fits copies, and {name} cannot be copied: {error}. "
            "Open a file or a connection where it is used, and do not keep it on self."
        ) from error
