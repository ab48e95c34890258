"""Which columns hold the time, and the time of each row."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from course.datasets.userfile import cross_section, weeks
from course.datasets.userfile.dates import CLOCK, as_text, clock_times, each_distinct, parse_times
from course.datasets.userfile.header import TIME_WORDS, find_column, plain
from course.datasets.userfile.sheet import Sheet
from course.errors import CourseError, option

CLOCK_NAMES = "hour|hr|hh?|he|hour.?(ending|of.day)|stunde|time|hhmm|hrmn|uhrzeit|zeit"
PIECES = {
    "year": "year|yr|#?yy(yy)?|jahr",
    "month": "month|mon|mo|mm|monat",
    "day": "day|dy|dd|tag",
    "hour": CLOCK_NAMES,
    "minute": "minute|min|mi|mn|mm",
    "quarter": "quarter|qtr",
    "week": "week|wk",
    "day of year": "doy|day.?of.?year",
}
FINER_THAN_A_YEAR = [["day of year"], ["month", "day"], ["month"], ["week"], ["quarter"]]
WRITTEN_DATE = r"^[12]\d{7}|\d[-/]W?\d|\d\.\d+\.\d|[A-Za-z]{3}.*\d|\d.*[A-Za-z]{3}|Q\d|\dM\d"
#: How a spreadsheet's 24:00 comes out: as one day, or as the first day of its calendar.
END_OF_THE_DAY = r"^(1 days?,?|1900-01-01|1904-01-02) 0?0:"
SAMPLE = 500
#: Without these words, "Start date" and "Start time" have the same name.
DATE_OR_CLOCK = re.compile(rf"date|datum|day|{CLOCK_NAMES}|\W")


def named_columns(sheet: Sheet, time: str | Sequence[str]) -> list[int]:
    """The positions of the columns that the user named, perhaps as "Date,Time"."""
    known, positions = set(map(plain, sheet.names)), []
    for name in [time] if isinstance(time, str) else time:
        parts = [name] if plain(name) in known else re.split("[,+]", name)
        positions += [find_column(sheet.names, part.strip()) for part in parts]
    return positions


def find_columns(sheet: Sheet, target: int, dayfirst: bool | None, is_even: bool) -> list[int]:
    """The positions of the time's columns, where the file makes that clear.

    Only if the rows are meant to be evenly spaced can that decide between two columns of dates.
    """
    if [kind.kind for at, kind in sheet.cells.dtypes.items() if at != target] == ["M"]:
        return [1 - target]
    others = sheet.cells.head(10 * SAMPLE).dropna(how="all").head(SAMPLE).drop(columns=target)
    sample = replace(sheet, cells=others)
    dated = f"{WRITTEN_DATE}|{weeks.NUMBERED}"
    written = [at for at in others if as_text(others[at]).str.contains(dated).mean() > 0.5]
    # A short number such as 1861 counts as a date only under a name that says so.
    by_name = [at for at in others if TIME_WORDS.search(sheet.names[at])]
    pieces = _pieces(sheet, list(others))
    from_pieces = [list(pieces.values())] if "year" in pieces and len(pieces) > 1 else []

    found: dict[tuple[int, ...], pd.Series] = {}
    for groups in ([[at] for at in written], from_pieces, [[at] for at in by_name]):
        found = found or dict(filter(None, (_as_times(sample, one, dayfirst) for one in groups)))
    if not found:
        listed = ", ".join(repr(name) for name in sheet.names if name)
        evidence = "No column holds dates that can be read, in numbers or with English months."
        raise CourseError(cross_section.format_refusal(evidence, f"The columns are: {listed}."))
    return _likeliest(found, sheet.names, is_even)


def _as_times(sample: Sheet, group: list[int], dayfirst: bool | None) -> tuple[Any, Any] | None:
    """The columns, with any clock that goes with them, and their times. Any order will do here."""
    for order in (dayfirst is not False, dayfirst is False):
        times = times_of(sample, group, order)["clock"]
        if times.notna().mean() > 0.5:
            group = group if len(group) > 1 else group + _clock_column(sample, group[0], times)
            return tuple(group), times_of(sample, group, order)["clock"].dropna()
    return None


def _likeliest(
    found: dict[tuple[int, ...], pd.Series], names: list[str], is_even: bool
) -> list[int]:
    # A series' time tells the rows apart and ticks evenly. A sunrise or a release date does not.
    # But the day of an order and that of its delivery are equally good times for a sale.
    for merit in (pd.Series.nunique, _evenness) if is_even else (_varies,):
        scores = {group: merit(times) for group, times in found.items()}
        found = {g: times for g, times in found.items() if scores[g] >= 0.9 * max(scores.values())}
    first, *rivals = found
    if any(not found[rival].equals(found[first]) for rival in rivals):
        choices = [option("time", ",".join(names[at] for at in group)) for group in found]
        question = f"Several columns may be the time. Choose {' or '.join(choices)}."
        if not is_even or any(cross_section.is_regular(times) for times in found.values()):
            raise CourseError(question)
        evidence = "Each column of dates has repeated or irregular times."
        raise CourseError(cross_section.format_refusal(evidence, question))
    return list(first)


def _varies(times: pd.Series) -> bool:
    return times.nunique() > 1


def times_of(sheet: Sheet, columns: list[int], dayfirst: bool | None) -> pd.DataFrame:
    """`parse_times` for one column, for a date and a clock, or for a year, a month and so on."""
    if len(columns) == 1:
        cells = weeks.from_digits(sheet.names[columns[0]], sheet.cells[columns[0]])
        return parse_times(cells, dayfirst, sheet.day_zero)
    text = {at: as_text(sheet.cells[at]) for at in columns}
    if any(
        one.head(SAMPLE).str.fullmatch(r"(1[5-9]|20)\d\d").mean() > 0.9 for one in text.values()
    ):
        pieces = _pieces(sheet, columns)
        if "year" not in pieces or len(pieces) == 1 and len(columns) > 2:
            pieces = dict(zip(PIECES, columns, strict=False))
        times = _dates_from({piece: text[at] for piece, at in pieces.items()})
        clocks = [pieces[piece] for piece in ("hour", "minute") if piece in pieces]
    else:
        if len(columns) == 2:  # a date and a clock may come in either order
            columns = sorted(
                columns, key=lambda at: _is_clock(sheet.names[at], text[at].head(SAMPLE))
            )
        date, *clocks = columns
        times = parse_times(sheet.cells[date], dayfirst, sheet.day_zero)
    for at, unit in zip(clocks, ("h", "min", "s"), strict=False):
        if unit == "h":
            times["clock"] += each_distinct(text[at], _since_midnight)
        else:
            times["clock"] += pd.to_timedelta(pd.to_numeric(text[at], errors="coerce"), unit)
    return times


def counts_weeks(sheet: Sheet, columns: list[int]) -> bool:
    """Whether the time is written as a year and the number of a week."""
    if len(columns) > 1:
        return list(_pieces(sheet, columns)) == ["year", "week"]
    cells = sheet.cells[columns[0]]
    if cells.dtype.kind == "M":
        return False
    return weeks.are_numbered(
        as_text(weeks.from_digits(sheet.names[columns[0]], cells.head(SAMPLE)))
    )


def _is_clock(name: str, cells: pd.Series) -> bool:
    text = as_text(cells)
    counts = re.fullmatch(CLOCK_NAMES, plain(name)) and text.str.fullmatch(r"\d{1,4}").mean() > 0.5
    return bool(counts or text.str.fullmatch(rf"{CLOCK}|\d\d?\.\d\d\.\d\d").mean() > 0.5)


def _clock_column(sample: Sheet, date: int, dates: pd.Series) -> list[int]:
    """The time of day that goes with `dates`, if they have none of their own and need one."""
    dates = dates.dropna()
    if (dates != dates.dt.normalize()).any() or "year" in _pieces(sample, [date]):
        return []
    clocks = [at for at, cells in sample.cells.items() if _is_clock(sample.names[at], cells)]
    if dates.nunique() > 0.9 * len(dates):
        clocks = [at for at in clocks if sample.cells.loc[dates.index, at].nunique() == 1]

    def fit(at: int) -> tuple[bool, bool, bool]:
        name, of_date = plain(sample.names[at]), plain(sample.names[date])
        is_its_pair = DATE_OR_CLOCK.sub("", name) == DATE_OR_CLOCK.sub("", of_date)
        return is_its_pair, bool(re.fullmatch(CLOCK_NAMES, name)), at == date + 1

    return [max(clocks, key=fit)] if clocks else []


def _since_midnight(text: pd.Series) -> pd.Series:
    text = text.str.replace(END_OF_THE_DAY, "24:", regex=True).str.removeprefix("0 days ")
    counts = pd.to_numeric(text.where(text.str.isdigit()))
    if counts.max() >= 100:  # 930 is half past nine
        padded = text.str.zfill(4).where(text != "", "")
        text = padded.str.replace(r"^(\d\d)(\d\d)$", r"\1:\2", regex=True)
    text = text.mask(text.str.isdigit(), text + ":00")
    text = text.str.replace(r"^(\d\d?)\.(\d\d)\.", r"\1:\2:", regex=True)
    return clock_times(text).where(text != "")


def _pieces(sheet: Sheet, columns: list[int]) -> dict[str, int]:
    """The first column that is named as each piece. A piece counts only beside the larger ones."""
    found: dict[str, int] = {}
    for at in columns:
        name = plain(sheet.names[at])
        free = (piece for piece in PIECES if piece not in found)
        if piece := next((one for one in free if re.fullmatch(PIECES[one], name)), None):
            found[piece] = at
    finer = (one for one in FINER_THAN_A_YEAR if set(one) <= set(found))
    wanted = ["year", *next(finer, [])]
    if "hour" in found and wanted[-1].startswith("day"):
        wanted += ["hour", "minute"] if found.get("minute") == found["hour"] + 1 else ["hour"]
    return {piece: found[piece] for piece in wanted if piece in found}


def _dates_from(text: dict[str, pd.Series]) -> pd.DataFrame:
    year = text["year"]
    if "month" in text:
        return parse_times(year + " " + text["month"] + " " + text.get("day", "1"), None)
    if "week" in text:
        return parse_times(year + "-W" + text["week"].str.zfill(2), None)
    if "quarter" in text:
        return parse_times(year + " Q" + text["quarter"].str.lstrip("Qq"), None)
    if "day of year" not in text:
        raise CourseError("Beside a year, call the other time column month, week, quarter or doy.")
    times, day = parse_times(year, None), pd.to_numeric(text["day of year"], errors="coerce")
    return times.assign(clock=times["clock"] + pd.to_timedelta(day - 1, "D"))


def _evenness(times: pd.Series) -> float:
    """The share of gaps that have the commonest length. All months count as equally long."""
    times = times.drop_duplicates()
    return cross_section.count_regular_steps(times) / max(len(times) - 1, 1)
