"""Files that are not one series: several stacked or side by side, or a list of transactions."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from course.datasets.userfile.dates import as_text
from course.datasets.userfile.header import mentions, plain
from course.datasets.userfile.sheet import Sheet, periods_in, turned
from course.datasets.userfile.steps import Uneven
from course.errors import CourseError, option

#: Up to this share of the times may have two values, as a change of the clock leaves them.
MOST_CLASHES = 0.05


def downwards(sheet: Sheet, target: str, time: Any, by: Any) -> tuple[Sheet, Any]:
    """The sheet with time running down it, and its time column if that is known.

    Where time runs across, `target` names a row. With `by`, it is only a name for the values.
    """
    periods = periods_in(sheet.names)
    if not periods or mentions([sheet.names], target):
        return sheet, time
    if not by:
        labels = sheet.cells.drop(columns=list(periods)).apply(as_text)
        is_it = (labels.map(plain) == plain(target)).any(axis=1)
        if is_it.sum() != 1:
            at = labels.nunique().idxmax()
            raise CourseError(
                f"Time runs across this table, so the target names one row, such as "
                f"{labels[at].iloc[0]!r}. {is_it.sum()} rows are called {target!r}. For every row, "
                f"add {option('by', sheet.name_of(at))}."
            )
        sheet = replace(sheet, cells=sheet.cells[is_it])
    return turned(sheet, target), "period"


def clash(values: pd.Series) -> bool:
    """Whether more times have several values than a repeated row or a clock change explains."""
    times = values.index
    clashes = values[times.duplicated(keep=False)].groupby(level=0).nunique() > 1
    rows = times.value_counts()
    # Even if each sale is of one item, some times have more sales than others.
    return bool(clashes.sum() > max(2, MOST_CLASHES * len(rows)) or rows.nunique() >= 4)


def label_columns(others: pd.DataFrame, times: pd.Index) -> list[int]:
    """Those of the `others` that tell the rows of one time apart, as several series."""
    codes = pd.DataFrame({at: _codes(others[at]) for at in others})
    counts = codes.nunique().sort_values(kind="stable")
    # A series has a row at a good part of the times. An order number or a customer does not.
    labels = list(counts.index[(counts > 1) & (counts * times.nunique() <= 4 * len(times))][:8])
    for group in (list(one) for size in (1, 2, 3) for one in combinations(labels, size)):
        if codes[group].assign(time=times).duplicated().mean() < MOST_CLASHES / 5:
            return group
    return []


def _codes(labels: pd.Series) -> np.ndarray:
    """A number for each label. As for `by`, padding does not make another label."""
    codes, distinct = pd.factorize(labels, use_na_sentinel=False)
    return pd.factorize(as_text(pd.Series(distinct)))[0][codes]


def by_option(sheet: Sheet, columns: list[int]) -> str:
    return option("by", ",".join(sheet.name_of(at) for at in columns))


def refusal(sheet: Sheet, times: pd.Index, by: list[int], labels: list[int]) -> CourseError:
    """What to say of `times` that clash. `labels` are the columns that would tell them apart."""
    rows = times.value_counts()
    found = f"{(rows > 1).sum():,} times, such as {rows.idxmax()}, have several rows."
    if labels:
        return CourseError(
            f"{found} If the file holds several series, forecast each with "
            f"{by_option(sheet, by + labels)}. If that is the time of day, name it with the date, "
            f"as in {option('time', 'Date,Hour')}."
        )
    for at in by:
        if len(spellings := sheet.cells[at].dropna().unique()) > 1:
            return Uneven(
                f"{found} The labels {spellings[0]!r} and {spellings[1]!r} differ only in padding, "
                "so they are one series. If they are two, rename one."
            )
    return Uneven(f"{found} No column tells them apart as several series.")
