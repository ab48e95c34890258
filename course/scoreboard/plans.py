"""A plan says which rows are fitted and which are scored: a holdout, or rolling origins."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from course.errors import CourseError
from course.scoreboard.origins import MOST, origins
from course.task import Task
from course.uncertainty import FEWEST_BLOCKS, block_length

#: Stands in for a split: the one forecast from the last measured row, which nothing can score yet.
BEYOND = "beyond"


class Fold(NamedTuple):
    """Fit on the training rows of `task`, and then forecast from `rows`."""

    task: Task
    rows: np.ndarray

    @property
    def training_rows(self) -> int:
        return self.task.splits["train"].stop


class Plan(ABC):
    """The rows of `task` that a board scores, split by split."""

    splits: tuple[str, ...]
    #: Whether every step up to the horizon is scored, or only the last.
    every_step: bool
    #: The split whose fit the board shows as a forecaster's fitted form.
    shown_fit: str

    def __init__(self, task: Task, default: str = "validation") -> None:
        self.task, self.default = task, default

    @abstractmethod
    def rows(self, split: str) -> np.ndarray:
        """The rows that the forecasts are made from."""

    @abstractmethod
    def actual(self, split: str) -> np.ndarray:
        """What happened, in the shape of the forecasts. NaN where there is nothing to score."""

    @abstractmethod
    def folds(self, split: str, learns: bool) -> list[Fold]:
        """How a forecaster is fitted for a split. It `learns` if it has a `fit` of its own."""

    @abstractmethod
    def block(self, split: str) -> int:
        """How many neighbouring forecasts the bootstrap keeps together."""

    def can_tell(self, split: str) -> bool:
        """Whether there are enough forecasts, far enough apart, to tell a gain from luck."""
        return len(self.rows(split)) >= FEWEST_BLOCKS * self.block(split)

    def title(self, split: str) -> str:
        return split

    def rows_or_last(self, split: str) -> np.ndarray:
        return self.task.latest_row[-1:] if split == BEYOND else self.rows(split)


class Holdout(Plan):
    """One fit, on the task's training split. From every row, the step at the horizon is scored."""

    splits = ("train", "validation", "test")
    every_step = False
    shown_fit = "validation"

    def rows(self, split: str) -> np.ndarray:
        return self.task.rows(split)

    def actual(self, split: str) -> np.ndarray:
        return self.task.targets(self.rows(split))

    def folds(self, split: str, learns: bool) -> list[Fold]:
        rows = self.rows_or_last(split)
        if split == BEYOND and learns:
            return [Fold(self.task.trained_until(rows[0]), rows)]
        return [Fold(self.task, rows)]

    def block(self, split: str) -> int:
        return block_length(len(self.rows(split)), self.task.horizon)


class RollingOrigins(Plan):
    """From each origin, every step is scored, after a fit on nothing but earlier rows.

    "test" is the last quarter of the record, and "validation" the second half of what precedes it.
    "all" is the second half of the whole record: it is for the final choice, and keeps no test.
    """

    splits = ("validation", "test", "all")
    every_step = True
    shown_fit = BEYOND
    #: A forecaster that learns is fitted afresh so many times along the way.
    fits = 2
    #: With fewer origins, no difference is trusted.
    fewest_to_tell = 30
    #: A long record gets no more origins than this.
    most = MOST

    def __init__(self, task: Task, default: str = "validation") -> None:
        super().__init__(task, default)
        self._origins: dict[str, np.ndarray] = {}

    def rows(self, split: str) -> np.ndarray:
        if split not in self.splits:
            raise CourseError(f"No split {split!r}. Choose from {', '.join(self.splits)}.")
        if split not in self._origins:
            first = self.task.splits["test"].start - 1 if split == "test" else None
            self._origins[split] = origins(self.task, self._stop(split), first, self.most)
        if not len(self._origins[split]):
            where = {"validation": " before its last quarter", "test": " in its last quarter"}
            raise CourseError(
                f"Too little data: {self.task.name} has no two values within the horizon of each "
                f"other{where.get(split, '')}, so no forecast can be scored."
            )
        return self._origins[split].copy()

    def actual(self, split: str) -> np.ndarray:
        later = self.rows(split)[:, None] + np.arange(1, self.task.horizon + 1)
        return np.where(
            later < self._stop(split), self.task.observed.take(later, mode="clip"), np.nan
        )

    def folds(self, split: str, learns: bool) -> list[Fold]:
        # Even without a `fit`, the training rows end at the first origin: `predict` may use them.
        rows = self.rows_or_last(split)
        parts = np.array_split(rows, min(self.fits, len(rows)) if learns else 1)
        return [Fold(self.task.trained_until(part[0]), part) for part in parts]

    def block(self, split: str) -> int:
        rows = self.rows(split)
        overlapping = math.ceil(self.task.horizon * len(rows) / (np.ptp(rows) + 1) - 0.1)
        return block_length(len(rows), max(overlapping, 1))

    def can_tell(self, split: str) -> bool:
        return len(self.rows(split)) >= self.fewest_to_tell and super().can_tell(split)

    def title(self, split: str) -> str:
        if split == self.default:
            return "backtest"
        return {"validation": "before the last quarter", "test": "last quarter"}.get(split, split)

    def _stop(self, split: str) -> int:
        return self.task.splits["test"].start if split == "validation" else len(self.task.times)
