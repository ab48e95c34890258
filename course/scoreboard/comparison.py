"""Several methods' errors on the same examples, as a table of gains over a baseline."""

import html
import math
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from course._plumbing.formats import readable
from course._plumbing.validation import require_same_row_order
from course.errors import CourseError
from course.metrics import skill
from course.scoreboard.rounding import estimate_resolution, remove_rounding_noise
from course.scoreboard.scoring import (
    ACCURACY_METRICS,
    BALANCED_ACCURACY,
    MAE,
    REGRESSION_METRICS,
    RMSE,
    compute_errors,
    encode_classes,
    linearise_errors,
    validate_metric,
)
from course.uncertainty import Interval, add_seed_variance, compute_paired_interval

#: The table truncates a failure's message to this many characters.
MAX_FAILURE_LENGTH = 100


@dataclass(repr=False)
class Comparison:
    """`errors` has an array (seeds, examples) for each name, as from `scoring.compute_errors`.

    `interval` turns the examples' gains into an interval. With None, the table has no verdicts.
    """

    heading: str
    errors: Mapping[str, np.ndarray]
    baseline: str
    interval: Callable[[np.ndarray], Interval] | None = compute_paired_interval
    metric: str = MAE
    unit: str = ""
    #: Words to follow a name's verdict.
    remarks: dict[str, str] = field(default_factory=dict)
    #: The reason for each name whose errors cannot be trusted. It ranks last and has no interval.
    unverified: dict[str, str] = field(default_factory=dict)
    #: The rounding error of each name's predictions, from `estimate_resolution`, where it is known.
    resolutions: dict[str, float] = field(default_factory=dict)
    #: The class index of each example, for the balanced accuracy.
    classes: np.ndarray | None = None
    #: The error message of each method that gave no predictions. It has a row, but no `errors`.
    failures: dict[str, str] = field(default_factory=dict)
    #: Sentences to show below the table.
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_examples(
        cls,
        heading: str,
        actual: ArrayLike,
        predictions: Mapping[str, ArrayLike],
        metric: str = MAE,
        unit: str = "",
        interval: Callable[[np.ndarray], Interval] = compute_paired_interval,
    ) -> Self:
        """For independent examples. The first of the `predictions` is the baseline.

        Each is (examples,), or (seeds, examples). `metric` is "MAE", "RMSE", "accuracy",
        "balanced_accuracy" or "log_loss". For "log_loss", predictions are probabilities, with a
        last axis for the sorted classes. With two classes, the second one's probability suffices.
        For examples in time order, which are not independent, give `interval=block_bootstrap`.

        >>> guesses = {"always 0": [0, 0, 0, 0], "mine": [0, 1, 1, 0]}
        >>> comparison = Comparison.of_examples("digits", [0, 1, 1, 1], guesses, "accuracy")
        >>> comparison.score("mine"), comparison.gain("mine").gain
        (0.75, 0.5)
        """
        validate_metric(metric)
        if not isinstance(predictions, Mapping | pd.DataFrame) or not len(predictions.keys()):
            raise CourseError('Give the predictions by name: {"baseline": ..., "mine": ...}.')
        arguments = {f"predictions[{name!r}]": values for name, values in predictions.items()}
        require_same_row_order({"actual": actual} | arguments)
        actual = np.asarray(actual)
        if actual.ndim != 1 or actual.size < 2 or pd.isna(actual).any():
            raise CourseError("Give the actual values as a flat array, with none missing.")
        baseline = str(next(iter(predictions.keys())))
        classes = encode_classes(actual) if metric == BALANCED_ACCURACY else None
        comparison = cls(heading, {}, baseline, interval, metric, unit, classes=classes)
        for name, predicted in predictions.items():
            comparison.add_predictions(str(name), predicted, actual)
        return comparison

    def add_predictions(self, name: str, predictions: ArrayLike, actual: np.ndarray) -> None:
        """Add a row for `name`. The shapes are those of `of_examples`."""
        self.errors = {**self.errors, name: compute_errors(name, predictions, actual, self.metric)}
        if self.metric in REGRESSION_METRICS:
            self.resolutions[name] = estimate_resolution(predictions)

    @property
    def label(self) -> str:
        return f"{self.metric} ({self.unit})" if self.unit else self.metric

    @property
    def is_higher_better(self) -> bool:
        return self.metric in ACCURACY_METRICS

    def scores(self, name: str) -> np.ndarray:
        """The value of the metric for each seed."""
        errors = self._linearise_errors(name).mean(axis=1)
        return 1 - errors if self.is_higher_better else errors

    def score(self, name: str) -> float:
        return float(self.scores(name).mean())

    def error(self, name: str) -> float:
        """The score, or 1 minus the score if that is an accuracy."""
        return float(self._linearise_errors(name).mean())

    def gain(self, name: str, over: str | None = None) -> Interval:
        """How much better the score is than `over`'s, or the baseline's, example by example.

        The interval allows for the variance between seeds, and contains 0 if it would exclude 0
        only because of rounding differences.
        """
        over = over or self.baseline
        over_errors, errors = (self._linearise_errors(key).mean(axis=0) for key in (over, name))
        gains = over_errors - errors
        if not self.interval or name in self.unverified or over in self.unverified:
            return Interval.unbounded(gains)
        interval = self.interval(gains)
        if interval.excludes_zero and any(
            (other != gains).any() and self.interval(other).verdict != interval.verdict
            for other in self._compute_confirming_gains(name, over)
        ):
            interval = interval.extend_to_zero()
        return add_seed_variance(interval, [self.scores(name), self.scores(over)])

    def ranking(self) -> list[str]:
        """The names, best first, with the unverified ones last."""
        return sorted(self.errors, key=lambda name: (name in self.unverified, self.error(name)))

    def show(self, number: float, sign: str = "") -> str:
        """A number as text, to the precision that the baseline's error has."""
        if self.is_higher_better:
            return f"{number:{sign}z.3f}"
        return readable(number, self.error(self.baseline), sign)

    def table(self) -> pd.DataFrame:
        """As text, best first. *gain %* is the share of the baseline's error that is removed."""
        names = [*self.ranking(), *self.failures]
        table = pd.DataFrame([self._row(name) for name in names], names)
        return table.loc[:, (table != "").any()].rename_axis(columns=self.heading)

    def _row(self, name: str) -> dict[str, str]:
        row = dict.fromkeys(
            [self.label, "over seeds", "gain", "gain %", "95% interval", "verdict"], ""
        )
        if name in self.failures:
            message = textwrap.shorten(self.failures[name].splitlines()[0], MAX_FAILURE_LENGTH)
            return row | {"verdict": f"failed: {message}"}
        scores, show = self.scores(name), self.show
        row[self.label] = show(scores.mean())
        if len(scores) > 1:
            row["over seeds"] = f"{show(scores.min())} to {show(scores.max())}"
        if name in self.unverified:
            return row | {"verdict": f"unverified: {self.unverified[name]}"}
        if name == self.baseline:
            return row
        gain = self.gain(name)
        row["gain"] = show(gain.gain, "+")
        if self.error(self.baseline):
            row["gain %"] = f"{skill(self.error(name), self.error(self.baseline)):+z.1%}"
        if math.isfinite(gain.low):
            row["95% interval"] = f"{show(gain.low, '+')} to {show(gain.high, '+')}"
        if self.interval:
            row["verdict"] = gain.verdict
            if name in self.remarks:
                row["verdict"] += f"; {self.remarks[name]}"
        return row

    def _compute_confirming_gains(self, name: str, over: str) -> list[np.ndarray]:
        """Return the gains that must confirm a verdict: not linearised, and without rounding."""
        errors = np.array([self._errors(over).mean(axis=0), self._errors(name).mean(axis=0)])
        gains = errors[0] - errors[1]
        if self.metric == RMSE:  # the resolution has the unit of the absolute errors
            errors = np.sqrt(errors)
        resolution = max(self.resolutions.get(name, 0), self.resolutions.get(over, 0))
        is_rounding = remove_rounding_noise(errors[0] - errors[1], errors, resolution) == 0
        return [gains, np.where(is_rounding, 0.0, gains)]

    def _linearise_errors(self, name: str) -> np.ndarray:
        return linearise_errors(self._errors(name), self.metric, self.classes)

    def _errors(self, name: str) -> np.ndarray:
        if name in self.failures:
            raise CourseError(f"{name!r} has no score. It failed with {self.failures[name]}")
        if name not in self.errors:
            raise CourseError(f"{name!r} is not in the table, which has: {', '.join(self.errors)}.")
        return self.errors[name]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        table = self.table().to_html(border=0, classes="tex2jax_ignore mathjax_ignore")
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        return {"text/html": table + notes, "text/plain": repr(self)}

    def __repr__(self) -> str:
        table = self.table()
        if self.failures:  # left-align the verdicts, so that a long message does not displace them
            width = table["verdict"].str.len().max()
            table["verdict".ljust(width)] = table.pop("verdict").str.ljust(width)
        return "\n".join([table.to_string(), *self.notes])
