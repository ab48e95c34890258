"""A finished study: the forecast, what was found on the way, and why its method was chosen."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from course._plumbing.formats import readable
from course.metrics import skill
from course.models import DESCRIPTIONS, TRAINED
from course.own_data import findings
from course.own_data.adapted import Pipeline, method_of
from course.own_data.choice import best_model, choose, strongest_rule
from course.own_data.combination import AVERAGE, ONLY_IN_A_STUDY
from course.own_data.outlook import Outlook, outlook
from course.own_data.patterns import patterns, span_in_words
from course.own_data.stages import Stages
from course.scoreboard import PERSISTENCE, Scoreboard
from course.scoreboard.referee import format_unverified_message
from course.uncertainty import BEATS, WORSE

COLUMNS = ["forecast", "low", "high"]


class Decision(NamedTuple):
    """The `choice` and its `outlook`, when the board had these `runs`."""

    runs: list[object]
    choice: str
    outlook: Outlook


@dataclass(repr=False)
class Study:
    """`board` is the backtest, and `pipeline` what its forecasters share.

    `data` says what was read, and `left_out` which rows or models were not used, and why.
    """

    board: Scoreboard
    pipeline: Pipeline
    data: str
    left_out: list[str]
    _decided: Decision | None = field(default=None, init=False)

    @property
    def stages(self) -> Stages:
        """Those of the whole series."""
        task = self.board.task
        return self.pipeline.run(task.trained_until(len(task.times) - 1))[0]

    @property
    def strongest_rule(self) -> str:
        return strongest_rule(self.board)

    @property
    def best_model(self) -> str | None:
        return best_model(self.board)

    @property
    def choice(self) -> str:
        """What to forecast with."""
        return self._decision().choice

    @property
    def test_choice(self) -> str:
        """What is chosen if the last quarter of the record has no say."""
        return choose(self.board, "validation")

    def method(self, name: str) -> str:
        """Which of our methods is on the board as `name`. Empty for one of yours."""
        return method_of(self.board.unfitted(name))

    def description(self, name: str) -> str:
        """What the forecaster of that name does, in a sentence."""
        if (method := self.method(name)) == AVERAGE:
            *first, last = self.board.unfitted(name).members
            members = f"{', '.join(first)} and {last}"
            return f"At each step, the middle one of the forecasts by {members}."
        return (DESCRIPTIONS | ONLY_IN_A_STUDY).get(method, "A forecaster of your own.")

    @property
    def outlook(self) -> Outlook:
        return self._decision().outlook

    def _decision(self) -> Decision:
        """Made once, and again only if something is added to the board."""
        runs: list[object] = list(self.board.runs.values())
        if not self._decided or [*map(id, runs)] != [*map(id, self._decided.runs)]:
            choice = choose(self.board)
            self._decided = Decision(runs, choice, outlook(self.board, choice, self.stages))
        return self._decided

    def forecast(self) -> pd.DataFrame:
        """Each step after the last measured value, up to the horizon, in the target's own units.

        `low` to `high` is a range that should hold 80% of the outcomes.
        """
        task = self.board.task
        times = task.calendar[-task.horizon :].rename("time")
        return task.record.in_its_zone(pd.DataFrame(self.outlook.steps, times, COLUMNS, copy=True))

    def total(self) -> pd.Series:
        """The sum over the horizon, with its own 80% range."""
        return pd.Series(self.outlook.total, COLUMNS, name="total", copy=True)

    @property
    def accidents(self) -> list[dict[str, Any]]:
        """The `kind` of each, its `time`, the `value` then, and the one that was `expected`."""
        task, stages = self.board.task, self.stages
        return [
            {"kind": one.kind, "time": task.times[one.row], "value": task.observed[one.row]}
            | {"expected": stages.expected(one)}
            for one in stages.repair.accidents
        ]

    @property
    def effects(self) -> list[str]:
        """The known effects that helped in their backtest, and are used."""
        return list(self.stages.effects.sizes)

    @property
    def summary(self) -> str:
        """What to expect, in words."""
        return findings.expectation(self.stages, self.outlook)

    @cached_property
    def patterns(self) -> list[str]:
        """The series' cycles and growth, in words."""
        return patterns(self.stages)

    @property
    def notes(self) -> list[str]:
        """The accidents, the known effects, the bounds that bite, and what was left out."""
        stages = self.stages
        bounds = [
            f"{reason}, so the forecast and its range go no further."
            for reason in self.outlook.bounds
        ]
        notes = [*findings.accidents(stages), *findings.effects(stages), *bounds, *self.left_out]
        if self.method(self.choice) in ("", PERSISTENCE) and (self.accidents or self.effects):
            notes.append(f"But {self.choice} reads the series as it is, and makes no allowance.")
        return notes + self.unverified_messages

    @property
    def unverified_messages(self) -> list[str]:
        """For each unverified forecaster, the variables that it reads and how to repair it."""
        return [format_unverified_message(*item) for item in self.board.unverified.items()]

    @property
    def not_modelled(self) -> list[str]:
        return findings.not_modelled(self.stages, self.method(self.choice) in ("", *TRAINED))

    @property
    def track_record(self) -> str:
        """How the backtest went, with no method's name."""
        board, choice = self.board, self.choice
        words = f"Tried on the past, such forecasts missed by {self._miss(choice)} on average"
        if choice == PERSISTENCE:
            return f'{words}. Nothing did better than "the same as now".'
        words += f', and the simple guess "the same as now" by {self._miss(PERSISTENCE)}.'
        is_clear = board.verdict(choice) in (BEATS, WORSE)
        return words if is_clear else f"{words} The difference may be luck."

    @property
    def verdict(self) -> str:
        """Which forecaster was chosen, and why."""
        board = self.board
        tried = int(np.isfinite(board.actual()).nonzero()[1].max()) + 1
        ahead, count = span_in_words(board.task, tried), len(board.origins())
        parts = [f"Forecasts up to {ahead} ahead were tried from {count:,} past times."]
        if tried < board.task.horizon:
            parts.append(
                "The series is too short to try more, so the forecast beyond that is a guess."
            )
        parts += self._reasons() if board.can_tell() else self._doubts()
        if board.unverified:
            parts.append(f"Unverified, and so not considered: {', '.join(board.unverified)}.")
        parts.append(f"Use {self.choice}.")
        return " ".join(parts)

    def _doubts(self) -> list[str]:
        choice = self.choice
        miss = f"{self._miss(choice)} on average{self._beside_persistence(choice)}"
        if choice != AVERAGE:
            return [f"They are few, but {choice} led {AVERAGE} by far. It missed by {miss}."]
        return [
            "With so little data, we cannot tell a better method from a luckier one.",
            f"So we keep to the default, {choice}, which missed by {miss}.",
        ]

    def _reasons(self) -> list[str]:
        board, model, rule = self.board, self.best_model, self.strongest_rule
        parts = [f"The rule {rule} clearly beats the default, {AVERAGE}."]
        if rule == AVERAGE:
            parts = [f"No rule clearly beats the default, {rule}."]
        parts.append(f"It misses by {self._miss(rule)} on average.")
        if rule != PERSISTENCE:
            clear = "clearly" if board.verdict(rule) == BEATS else "not clearly"
            parts.append(f"That is {clear} better than persistence's {self._miss(PERSISTENCE)}.")
        if model == self.choice:
            gain = skill(board.mae(model), board.mae(rule))
            parts.append(f"A model is worth it: {model} misses by {self._miss(model)},")
            parts.append(f"a clear gain of {gain:.1%}.")
        elif model:
            parts.append(f"No model clearly beats it: the best, {model},")
            parts.append(f"misses by {self._miss(model)}.")
        return parts

    @property
    def test_verdict(self) -> str:
        """How the way of choosing fares on rows that it has not seen."""
        name = self.test_choice
        return (
            f"Without the last quarter of the data, the choice is {name}. On that quarter "
            f"it misses by {self._miss(name, 'test')}{self._beside_persistence(name, 'test')}."
        )

    @property
    def resizing(self) -> list[str]:
        """How the trained models differ from those of the same name in the lessons."""
        names = [name for name in self.board.runs if self.method(name) in TRAINED]
        if not names:
            return []
        return [
            f"Resized for this series: {', '.join(names)}. Unlike in the lessons, each has an "
            "output for every step, and corrects the best of persistence, seasonal and damped. It "
            "reads a short window of the target's changes, the other columns and the clock, and a "
            "network trains only briefly."
        ]

    def _miss(self, name: str, split: str | None = None) -> str:
        return self.board.show(self.board.mae(name, split))

    def _beside_persistence(self, name: str, split: str | None = None) -> str:
        if name == PERSISTENCE:
            return ""
        return f", beside persistence's {self._miss(PERSISTENCE, split)}"

    def readable_forecast(self) -> pd.DataFrame:
        """The forecast as text, with no more digits than mean something."""
        ahead = self.forecast()
        times = ahead.index.tz_localize(None)
        form = "%Y-%m-%d %H:%M:%S" if times.second.any() else "%Y-%m-%d %H:%M"
        known = self.board.task.times[-50:].tz_localize(None).append(times)
        if (known == known.normalize()).all():
            form = "%Y-%m-%d"
        if not self.board.task.timetable.months:
            form = f"%a {form}"
        # Two digits of the error are plenty, in a unit that suits the values themselves.
        error, size = 100 * self.board.mae(self.choice), ahead.abs().max(axis=None)
        shown = ahead.map(lambda value: readable(value, error, size=size))
        return shown.set_axis(times.strftime(form).rename(None))

    def text(self, test: bool = False) -> str:
        """Everything, as the command prints it."""
        tested = [self.board.table("test").to_string(), self.test_verdict] if test else []
        ahead = self.readable_forecast().to_string(max_rows=60)
        forecast = f"Forecast by {self.choice}, with a range for 80% of the outcomes:\n{ahead}"
        scores = [repr(self.board), *tested, *self.resizing, self.verdict]
        found = _listed("What was found", [*self.patterns, *self.notes])
        missing = _listed("What was not modelled", self.not_modelled)
        return "\n\n".join([self.data, *scores, *found, *missing, forecast, self.summary])

    def __repr__(self) -> str:
        return self.text()


def _listed(heading: str, sentences: list[str]) -> list[str]:
    return ["\n- ".join([f"{heading}:", *sentences])] if sentences else []
