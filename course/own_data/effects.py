"""Known effects: one regression on all that is known in advance, taken out like a season.

It is fitted to changes, by their absolute error, so no trend, season or accident can mislead it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from course.own_data.events import Columns
from course.own_data.medians import lagged, median_regression
from course.uncertainty import BEATS, compute_t_interval

#: The regression learns from the newest so many changes.
MOST_CHANGES = 20_000
#: A day with less than this share of the usual is closed.
CLOSED = 0.01


@dataclass
class Effects:
    """A value is `ordinary * factor + shift`, at every time of the calendar."""

    factor: np.ndarray
    shift: np.ndarray
    #: For each group that is used, what one unit of each column adds, or multiplies by.
    sizes: dict[str, dict[str, float]] = field(default_factory=dict)
    multiplies: bool = False

    def taken_out(self, values: np.ndarray) -> np.ndarray:
        factor, shift = self.factor[: len(values)], self.shift[: len(values)]
        # A closed day does not show what an ordinary one would have had.
        return (values - shift) / np.where(factor > 0, factor, np.nan)


class Changes(NamedTuple):
    """The target `before` and `after` each change, and how much each column changed with it."""

    before: np.ndarray
    after: np.ndarray
    inputs: np.ndarray

    def part(self, rows: np.ndarray | slice) -> Changes:
        return Changes(self.before[rows], self.after[rows], self.inputs[rows])

    def fit(self, multiplies: bool) -> np.ndarray:
        """A coefficient for each column: of the target, or of its logarithm."""
        before, after, weights = self.before, self.after, np.ones(len(self.before))
        if multiplies:
            least = 1e-4 * (before + after).mean() or 1
            weights = np.sqrt(np.maximum(before, after) + least)  # zero at night shows no ratio
            before, after = np.log(before + least), np.log(after + least)
        # The last coefficient is the trend's.
        inputs = np.column_stack([self.inputs, np.ones(len(before))])
        return median_regression(inputs, after - before, weights, penalty=1e-3, rounds=25)[:-1]

    def misses(self, coefficients: np.ndarray, multiplies: bool) -> np.ndarray:
        effect = self.inputs @ coefficients
        if not multiplies:
            return np.abs(self.after - self.before - effect)
        # Both values are brought halfway, so that a closed day divides nothing by zero.
        pull = np.tanh(effect / 2)
        return np.abs(self.after * (1 - pull) - self.before * (1 + pull))


def known_effects(
    values: np.ndarray, groups: Mapping[str, Columns], periods: Sequence[int], length: int
) -> Effects:
    """Fit on `values` those `groups` of columns that help. Each column has `length` times."""
    none = Effects(np.ones(length), np.zeros(length))
    names = [(group, name) for group, columns in groups.items() for name in columns]
    if not names:
        return none
    columns = [groups[group][name] for group, name in names]
    changes = _changes(values, columns, periods)
    if len(changes.before) < 3:
        return none
    forms = [False] if np.nanmin(values) < 0 else [True, False]
    multiplies = min(forms, key=lambda form: changes.misses(changes.fit(form), form).sum())
    owners = np.array([group for group, _ in names])
    used = np.isin(owners, [one for one in groups if _helps(changes, owners == one, multiplies)])
    if not used.any():
        return none

    coefficients = changes._replace(inputs=changes.inputs * used).fit(multiplies)
    effect, sizes = np.zeros(length), dict[str, dict[str, float]]()
    for at in np.flatnonzero(used):
        effect += coefficients[at] * (columns[at] - np.nanmedian(1.0 * columns[at][: len(values)]))
        group, name = names[at]
        sizes.setdefault(group, {})[name] = (np.exp if multiplies else float)(coefficients[at])
    effect = np.nan_to_num(effect)
    if not multiplies:
        return Effects(none.factor, effect, sizes)
    factor = np.exp(effect)
    return Effects(np.where(factor < CLOSED, 0, factor), none.shift, sizes, multiplies)


def _changes(values: np.ndarray, columns: list[np.ndarray], periods: Sequence[int]) -> Changes:
    """From one step or one cycle earlier, whichever is the better guide, where a column moved."""
    distances = {lag: np.abs(values - lagged(values, lag)) for lag in (1, *periods)}
    measured = {lag: one[np.isfinite(one)] for lag, one in distances.items()}
    lag = min(measured, key=lambda lag: measured[lag].mean() if len(measured[lag]) else np.inf)
    rows = np.flatnonzero(np.isfinite(distances[lag]))
    moved = np.any([column[rows] != column[rows - lag] for column in columns], axis=0)
    rows = rows[moved][-MOST_CHANGES:]
    inputs = np.column_stack([1.0 * column[rows] - column[rows - lag] for column in columns])
    return Changes(values[rows - lag], values[rows], inputs).part(np.isfinite(inputs).all(axis=1))


def _helps(changes: Changes, group: np.ndarray, multiplies: bool) -> bool:
    """A backtest on the group's own days: fitted on the first half, does it help in the second?"""
    own = np.flatnonzero(changes.inputs[:, group].any(axis=1))
    if len(own) < 3:
        return False
    later = own[len(own) // 2 :]
    coefficients, test = changes.part(slice(later[0])).fit(multiplies), changes.part(later)
    gains = test.misses(coefficients * ~group, multiplies) - test.misses(coefficients, multiplies)
    # Not the sign-flip test: it needs 6 gains, so it would reject every group of under 6 events.
    return compute_t_interval(gains).verdict == BEATS
