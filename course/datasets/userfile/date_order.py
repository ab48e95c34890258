"""Written dates: which part is the day, which the month and which the year."""

import pandas as pd

from course.datasets.userfile.weeks import week_starts
from course.errors import CourseError, option

CLEAR = ["%Y %m %d", "%Y %m", "%m %Y", "%Y", "%Y %b %d", "%Y %b", "%d %b %Y", "%b %d %Y", "%b %Y"]
SHORT_YEARS = ["%d %b %y", "%b %d %y", "%b %y"]
MONTH_NAMES = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
#: Formats without separators are told apart by their length.
COMPACT = {"%Y%m%d": 8, "%Y%m": 6, "%d%m%Y": 8, "%m%d%Y": 8, "%y%m%d": 6, "%d%m%y": 6, "%m%d%y": 6}
ORDERS = {
    "clear": [*CLEAR, "%Y%m%d", "%Y%m", *SHORT_YEARS],
    "day": ["%d %m %Y", "%d %m %y", "%d%m%Y", "%d%m%y", *CLEAR, *SHORT_YEARS],
    "month": ["%m %d %Y", "%m %d %y", "%m%d%Y", "%m%d%y", *CLEAR, *SHORT_YEARS],
    "year": ["%y %m %d", "%y%m%d", "%y %b %d", "%y %b"],
}


def parse_dates(written: pd.Series, dayfirst: bool | None) -> pd.Series:
    """The date of each of the different texts in `written`, which are in the file's order."""
    if (weeks := week_starts(written)) is not None:
        return weeks
    # 1960.5 is a fraction of a year, not its fifth month.
    words = _words(written).mask(written.str.fullmatch(r"\d{4}\.(\d|\d{3,})"), "")
    if (bare_years := words.str.fullmatch(r"\d{4}")).mean() < 0.5:
        words = words.mask(bare_years, "")  # a year's total, among finer dates
    _require_a_year(written, words)

    readings = {order: _by_formats(words, formats) for order, formats in ORDERS.items()}
    most = max(dates.count() for dates in readings.values())
    clear, day, month, year = (d if d.count() == most else None for d in readings.values())
    usual = [dates for dates in (clear, day, month) if dates is not None]
    # 21-08-14 also reads as a day in 2014, but then the file would leap a year at every row.
    if year is not None and all(_travel(year) < 0.7 * _travel(dates) for dates in usual):
        if not usual or usual[0].dt.strftime("%m%d").nunique() > 1:
            return year
        if dayfirst is None:
            raise CourseError(
                f"Dates such as {written[year.idxmin()]!r} may be a day apart or a year apart. If "
                f"the year comes last, add {_either_order()}. If not, write it in full."
            )
    if clear is not None:
        return clear
    _refuse_half_converted(written, readings["clear"], usual[0] if usual else readings["day"])
    if dayfirst is not None:
        return readings["day" if dayfirst else "month"]
    if day is not None and month is not None and (differ := day.notna() & (day != month)).any():
        at = differ.idxmax()
        raise CourseError(
            f"The date {written[at]!r} may be {day[at]:%d %B} or {month[at]:%d %B}, and no other "
            f"date settles it. Say which comes first with {_either_order()}."
        )
    return usual[0]


def _either_order() -> str:
    return f"{option('dayfirst', True)} or {option('dayfirst', False)}"


def _words(written: pd.Series) -> pd.Series:
    """Numbers and three-letter months with single spaces between, and no weekday."""
    return (
        written.str.lower()
        .str.replace(
            r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|(?<=\d{4})m(?=\d)",
            " ",
            regex=True,
        )
        .str.replace(r"q([1-4])", lambda m: f" {3 * int(m[1]) - 2} ", regex=True)
        .str.replace(r"([a-z]{3})[a-z]*", r" \1 ", regex=True)
        .str.replace(r"[\s./,'-]+", " ", regex=True)
        .str.strip()
    )


def _require_a_year(written: pd.Series, words: pd.Series) -> None:
    """Jan-20 is a month, unless Jan-21 comes next."""
    short = words[words.str.fullmatch(rf"({MONTH_NAMES}) \d\d?|\d\d? ({MONTH_NAMES})")]
    months = short.str.strip("0123456789 ")
    if len(short) > len(words) / 2 and (months == months.shift()).mean() > 0.5:
        raise CourseError(
            f"Dates such as {written[short.index[0]]!r} seem to have no year. Write it in full."
        )


def _refuse_half_converted(written: pd.Series, clear: pd.Series, every: pd.Series) -> None:
    """A spreadsheet that expects the other order swaps the dates it can, and leaves the rest."""
    left = every[clear.isna()].dropna()
    if clear.count() > 2 and len(left) and clear.dt.day.max() <= 12 < left.dt.day.min():
        raise CourseError(
            f"Dates up to the 12th, such as {written[clear.idxmax()]!r}, are written differently "
            f"from {written[left.index[0]]!r}. A spreadsheet may have swapped their day and month. "
            "Use the original file."
        )


def _by_formats(words: pd.Series, formats: list[str]) -> pd.Series:
    dates = pd.Series(pd.NaT, words.index, "datetime64[s]")
    for form in formats:
        fits = (
            words.str.len() == COMPACT[form]
            if form in COMPACT
            else words.str.count(" ") == form.count(" ")
        )
        found = pd.to_datetime(words[fits & dates.isna()], format=form, errors="coerce").dropna()
        if "%y" in form:  # a record of '49 is from 1949, not from decades ahead
            future = found.dt.year > pd.Timestamp.now().year + 10
            found = found.mask(future, found - pd.DateOffset(years=100))
        dates[found.index] = found
    return dates.where(dates.dt.year.between(1500, 2500))


def _travel(dates: pd.Series) -> float:
    return float(dates.dropna().diff().abs().dt.days.sum())
