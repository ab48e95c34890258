"""Numbered weeks, such as 2025-W03, by the ISO calendar or the epidemiological one.

In both, week 1 is the one that holds 4 January. An ISO week starts on a Monday. An epidemiological
(MMWR) week starts on a Sunday, so other years have a week 53: 2025 does, where ISO's 2026 does.
"""

import numpy as np
import pandas as pd

MONDAY, SUNDAY = 0, 6
SAMPLE = 500
WORD = r"(?:[Ww](?:eek|k|EEK|K)?|[KCE]W)\W?"
YEAR = r"(?:1[5-9]|2[0-4])\d\d"
NUMBERED = rf"^{YEAR}\W?{WORD}\d|^{WORD}\d\d?\W+{YEAR}$"


def are_numbered(written: pd.Series) -> bool:
    return bool(written.head(SAMPLE).str.contains(NUMBERED).mean() > 0.5)


def week_starts(written: pd.Series) -> pd.Series | None:
    """The date of each of these different texts, if they are numbered weeks."""
    if not are_numbered(written):
        return None
    text = written.str.replace(rf"^({WORD}\d\d?)\W+({YEAR})$", r"\2 \1", regex=True)
    parts = text.str.extract(rf"^({YEAR})\W?{WORD}(\d\d?)(?:\W?([1-7]))?$").astype(float)
    year, week, day = (part for _, part in parts.items())
    iso, epidemiological = (_starts(year, week, first_day) for first_day in (MONDAY, SUNDAY))
    starts = epidemiological if epidemiological.count() > iso.count() else iso
    return (starts + pd.to_timedelta(day.fillna(1) - 1, "D")).astype("datetime64[s]")


def _starts(year: pd.Series, week: pd.Series, first_day: int) -> pd.Series:
    """NaT for a week that its year does not have."""
    january_4 = pd.to_datetime(year.astype("Int64").astype(str) + "-01-04", format="%Y-%m-%d")
    days = 7 * (week - 1) - (january_4.dt.day_of_week - first_day) % 7
    starts = january_4 + pd.to_timedelta(days, "D")
    # A week belongs to the year that has most of it, and so its fourth day.
    return starts.where((starts + pd.Timedelta(days=3)).dt.year == year)


def from_digits(name: str, cells: pd.Series) -> pd.Series:
    """202503 as 2025W03, in a column that is called a week and counts in ones. Else `cells`."""
    if "week" not in name.lower() or cells.dtype.kind == "M":
        return cells
    if pd.to_numeric(cells.head(SAMPLE), errors="coerce").isna().all():
        return cells
    numbers = pd.to_numeric(cells, errors="coerce")
    distinct = np.unique(numbers.dropna())
    are_weeks = (distinct > 190_000) & (distinct < 220_000) & (distinct % 100 <= 53)
    if len(distinct) < 2 or not are_weeks.all() or np.median(np.diff(distinct)) != 1:
        return cells
    return cells.astype(str).str.replace(r"^\s*(\d{4})(\d\d)(\.0)?\s*$", r"\1W\2", regex=True)


def notes(starts: pd.Series) -> list[str]:
    if (starts.dropna().dt.day_of_week != SUNDAY).any():
        return []
    return [
        "A week 53 shows that the weeks are epidemiological (MMWR) ones, which start on Sunday."
    ]
