"""One made-up series, saved in the ways that people save it."""

import json
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from course.datasets import read_file, read_rows
from course.datasets.durations import describe, horizon_steps
from course.datasets.userfile import sheet
from course.errors import CourseError

TIMES = pd.date_range("2021-03-10", periods=24 * 25, freq="h")
VALUES = (1000 + 300 * np.sin(np.arange(len(TIMES)) / 7)).round(1)
SWAP = str.maketrans(".,", ",.")


def csv(when="%Y-%m-%d %H:%M", number=str, sep=",", head="time,load", times=TIMES, values=VALUES):
    stamp = when if callable(when) else lambda time: time.strftime(when)
    rows = [f"{stamp(t)}{sep}{number(v)}" for t, v in zip(times, values.tolist(), strict=False)]
    return "\n".join([head.replace(",", sep), *rows]) + "\n"


def hour_ending(form):
    return lambda t: form.format(t - pd.Timedelta(hours=1), t.hour or 24)


def changed(line, text, content=None):
    lines = (content or csv()).splitlines()
    lines[line - 1] = text
    return "\n".join(lines)


@pytest.fixture
def read(tmp_path):
    def run(content, target="load", **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, target, **options)

    return run


def assert_clean(reading):
    series = reading.record.series
    assert list(series.index.tz_localize(None)) == list(TIMES)
    np.testing.assert_allclose(series, VALUES)


HEADER, *ROWS = csv().splitlines(keepends=True)
SAME = {
    "clean": csv(),
    "tabs": csv(sep="\t"),
    "bars": csv(sep="|"),
    "spaces": csv("%Y-%m-%d   %H:%M", sep="  ", head="# date,time,load"),
    "decimal commas": csv(number=lambda v: str(v).translate(SWAP), sep=";"),
    "quoted decimal commas": csv(number=lambda v: f'"{v}"'.translate(SWAP)),
    "thousands": csv(number=lambda v: f'"{v:,}"'),
    "German thousands": csv(number=lambda v: f"{v:,}".translate(SWAP), sep=";"),
    "French thousands": csv(number=lambda v: f"{v:,}".replace(",", "\u202f"), sep=";"),
    "currency": csv(number=lambda v: f'"${v:,.2f}"'),
    "a unit": csv(number=lambda v: f"{v} kW"),
    "utf-8 with a mark": csv().encode("utf-8-sig"),
    "utf-16": csv(sep="\t").encode("utf-16"),
    "latin-1": ("Zählerstände für Köln\n" + csv()).encode("latin-1"),
    "cp1252 with euro signs": csv(number=lambda v: f"{v} €".replace(".", ","), sep=";").encode(
        "cp1252"
    ),
    "thousands as K": csv(number=lambda v: f"{v / 1000:.4f}K"),
    "K and M": csv(number=lambda v: f"{v / 1e6:.7f}M" if v > 1000 else f"{v / 1000:.4f}K"),
    "k and m": csv(number=lambda v: f"{v / 1e6:.7f}m" if v > 1299 else f"{v / 1000:.4f}k"),
    "other currencies": csv(number=lambda v: f"R$ {v}"),
    "kelvins": csv(number=lambda v: f"{v} K"),
    "a header over two lines": csv(head='"the\ntime",load'),
    "crlf": csv().replace("\n", "\r\n"),
    "cr": csv().replace("\n", "\r"),
    "metadata": "Meter 7\nquantity,load\ncreated,2024-01-01\n\n" + csv(),
    "a lone quote in the title": 'The 12" pipe\n"unclosed\n' + csv(),
    "units row": "".join([HEADER, "UTC,kW\n", *ROWS]),
    "repeated header": "".join([HEADER, *ROWS[:99], HEADER, *ROWS[99:]]),
    "footer": csv() + 'Total,600000\n\nSource: a, b, c, d, e "and so on\n',
    "empty rows": "".join([HEADER, *ROWS[:9], ",\n\n", *ROWS[9:], ",\n"]),
    "trailing separator": "".join([HEADER, *(row.replace("\n", ",\n") for row in ROWS)]),
    "padded names": csv(head=" Time , LOAD "),
    "unnamed time": csv(head=",load"),
    "text column": csv(number=lambda v: f'{v},"ok, fine"', head="time,load,flag"),
    "newest first": "".join([HEADER, *ROWS[::-1]]),
    "repeated rows": "".join([HEADER, *ROWS, *ROWS[:200]]),
    "date and time": csv("%d/%m/%Y,%H:%M:%S", head="Date,Time,load"),
    "time and date": csv("%H.%M.%S,%d/%m/%Y", head="Time,Date,load"),
    "date and hhmm": csv("%Y%m%d,%H%M", head="Date,Time,load"),
    "pieces": csv("%Y,%m,%d,%H", head="year,month,day,hour,load"),
    "month first": csv("%m/%d/%Y %I:%M %p"),
    "day first": csv("%d.%m.%Y %H:%M"),
    "short years": csv("%d/%m/%y %H:%M"),
    "short years first": csv("%y-%m-%d %H:%M"),
    "month names": csv('"%a, %B %d, %Y %H:%M"'),
    "short month names": csv("%d-%b-%y %H:%M"),
    "compact hours": csv("%Y%m%d%H"),
    "compact minutes": csv("%Y%m%dT%H%M"),
    "hour 24": csv(hour_ending("{0:%Y-%m-%d} {1:02}:00")),
    "compact hour 24": csv(hour_ending("{0:%Y%m%d}{1:02}")),
    "hour 24 apart": csv(hour_ending("{0:%Y%m%d},{1}"), head="YYYYMMDD,HH,load"),
    "midnight ends the day": csv(lambda t: f"{t - pd.Timedelta(hours=1):%Y-%m-%d} {t:%H:%M}"),
    "day of the year": csv("%Y,%j,%H", head="YEAR,DOY,HR,load"),
    "date, hour and minute": csv("%Y,%m,%d,%H,%M", head="YY,MM,DD,hh,mm,load"),
    "ranges": csv(lambda t: f"{t:%d.%m.%Y %H:%M} - {t + pd.Timedelta(hours=1):%d.%m.%Y %H:%M}"),
    "format row": "".join([HEADER, "20d,14n\n", *ROWS]),
    "midnight left out": csv().replace(" 00:00", ""),
    "unix": csv(lambda t: int(t.timestamp()), head="timestamp,load"),
    "serial days": csv(lambda t: (t - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)),
    "a wobbling clock": csv(lambda t: t + pd.Timedelta(seconds=t.day_of_year * t.hour % 41 - 20)),
    "utc": csv("%Y-%m-%dT%H:%M:%SZ"),
    "a clock change": csv(lambda t: t.tz_localize("Etc/GMT-1").tz_convert("Europe/Berlin")),
}


@pytest.mark.parametrize("form", SAME)
def test_each_form_reads_as_the_clean_file(read, form):
    assert_clean(read(SAME[form]))


@pytest.mark.parametrize("mark", ["", ".", "NA", "n/a", "-", "#N/A", "-999", "-9999.0", "?12.5"])
def test_missing_marks(read, mark):
    reading = read(changed(3, f"2021-03-10 01:00,{mark}"))
    assert reading.facts["missing"] == 1 and np.isnan(reading.record.series.iloc[1])
    assert reading.facts["mean"] == pytest.approx(np.delete(VALUES, 1).mean())


def test_minus_999_is_real_among_its_like(read):
    assert read(csv(values=np.append(-999, VALUES - 2000))).facts["missing"] == 0


CODED = np.where(np.arange(len(VALUES)) % 50, VALUES, -200)
WHOLE = VALUES.round() + 1000
SHORT = csv("%d/%m/%Y %H:%M", times=TIMES[:72])
POINTS = csv(number=lambda v: f"{v / 1000:.3f}", sep=";", values=WHOLE)
RIVALS = csv(lambda t: f"{t},{t + pd.Timedelta(hours=1)}", head="start,end,load")


@pytest.mark.parametrize(
    ("content", "option", "settled", "fact", "expected"),
    [
        (SHORT, "dayfirst=True", {"dayfirst": True}, "last", "2021-03-12T23:00:00"),
        (POINTS, 'decimal=","', {"decimal": ","}, "mean", WHOLE.mean()),
        (POINTS, 'decimal="."', {"decimal": "."}, "mean", WHOLE.mean() / 1000),
        (csv(values=CODED), "missing=-200", {"missing": -200}, "missing", 12),
        (csv(values=CODED), 'missing="none"', {"missing": "none"}, "lowest", -200),
        (RIVALS, 'time="end"', {"time": "end"}, "first", "2021-03-10T01:00:00"),
        (
            csv("%Y-%m-%d,%H", head="day,slot,load"),
            "time=",
            {"time": "day,slot"},
            "timestamps",
            600,
        ),
    ],
    ids=range(7),
)
def test_an_ambiguous_file_names_the_option_that_settles_it(
    read, content, option, settled, fact, expected
):
    with pytest.raises(CourseError, match=option):
        read(content)
    assert read(content, **settled).facts[fact] == pytest.approx(expected)


def test_three_decimals_between_commas_are_decimals(read):
    assert read(POINTS.replace(";", ",")).facts["mean"] == pytest.approx(WHOLE.mean() / 1000)


FAULTS = {
    "empty": "",
    "is empty": "time,load\n",
    "columns are: 'time', 'kW'": "Meter 7\n" + csv(head="time,kW"),
    "no header": "".join(ROWS),
    "2 columns are called": csv(number=lambda v: f"{v},1", head="time,load,load"),
    "constant": csv(values=VALUES * 0),
    "no numbers": csv(number=lambda v: "high"),
    "1900-01-01 00:00:00 is a stray": changed(9, "1900-01-01 00:00,5"),
    "2201-03-10 07:00:00 is a stray": changed(9, "2201-03-10 07:00,5"),
    "'2021-02-30 07:00' in line 9": changed(9, "2021-02-30 07:00,5"),
    "time '' in line 9": changed(9, ",5"),
    "Line 9 does not fit": changed(9, "2021-03-10 07:00,1,000.5"),
    "Line 2 does not fit": csv(sep=" "),
    "both decimal points and decimal commas": changed(9, "2021-03-10 07:00;5,5", csv(sep=";")),
    "not numbers": csv(number=lambda v: f"<{v}" if v < 800 else v),
    "several series": csv() + csv(values=VALUES + 1),
    "not evenly spaced": csv(times=TIMES[0] + pd.to_timedelta(np.cumsum(VALUES**2 % 997), "min")),
    "No column holds dates": csv(lambda t: "x", number=lambda v: f"{v},1", head="a,load,b"),
    "Another table": "".join([HEADER, *ROWS[:99], "time,price\n", *ROWS[99:]]),
    "no year": csv("%d-%b", times=pd.date_range("2021", periods=90)),
    "a day apart or a year apart": csv(
        "%d.%m.%y", times=pd.date_range("2001", periods=20, freq="YE")
    ),
    "swapped": csv(
        lambda t: t.strftime("%d/%m/%Y" if t.day > 12 else "%Y-%d-%m"), times=TIMES[::24]
    ),
    r"mixes \$ and ¥": csv(number=lambda v: f"${v}" if v < 900 else f"¥{v}"),
    "not text": bytes(range(256)) * 9,
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(read, message):
    with pytest.raises(CourseError, match=message):
        read(FAULTS[message])


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_the_size_limit(read, monkeypatch, end):
    monkeypatch.setattr(sheet, "MOST_ROWS", 100)
    with pytest.raises(CourseError, match="limit is 100"):
        read(csv().replace("\n", end))


@pytest.mark.parametrize(
    ("freq", "when", "step", "horizon", "steps"),
    [
        ("15min", "%Y-%m-%d %H:%M", "15 minutes", "1h", 4),
        ("D", "%d/%m/%y", "1 day", "48h", 2),
        ("B", "%Y%m%d", "1 business day", "1w", 5),
        ("W-MON", "%Y-%m-%d", "1 week", "14d", 2),
        ("W-MON", "%G-W%V", "1 week", "2w", 2),
        ("MS", "%b-%y", "1 month", "1y", 12),
        ("MS", "%YM%m", "1 month", "3M", 3),
        ("MS", "%Y%m", "1 month", "6 months", 6),
        ("ME", "%Y-%m-%d", "1 month", "3", 3),
        ("QS", lambda t: f"{t.year} Q{t.quarter}", "1 quarter", "1y", 4),
        ("YS", "%Y", "1 year", 2, 2),
    ],
)
def test_steps_and_horizons(read, freq, when, step, horizon, steps):
    times = pd.date_range("1960-01-01", periods=60, freq=freq)
    reading = read(csv(when, times=times.delete(20)))
    assert reading.facts["step"] == step and list(reading.record.table.index) == list(times)
    assert horizon_steps(horizon, reading.record.table.index.freq) == steps


@pytest.mark.parametrize("horizon", ["90min", "1mo", "0", "-1", "1.5", "soon"])
def test_a_bad_horizon(horizon):
    with pytest.raises(CourseError, match="horizon"):
        horizon_steps(horizon, TIMES.freq)


def test_days_follow_the_local_clock_through_a_change(read):
    days = pd.date_range("2021-03-01", periods=60, tz="Europe/Berlin")
    assert read(csv(str, times=days)).record.series.notna().all()


def test_dataframes():
    frame = pd.DataFrame({"load": VALUES}, TIMES)
    for source in (
        frame,
        frame["load"],
        frame.reset_index(),
        frame.tz_localize("UTC"),
        frame.convert_dtypes(),
        frame.to_period(),
    ):
        assert_clean(read_file(source, "load"))
    assert list(frame) == ["load"]


@pytest.mark.parametrize(
    ("name", "encoding", "told"),
    [
        ("Annual CO₂ emissions", "utf-8", False),
        ("Größe in €", "cp1252", False),
        ("気温", "shift_jis", True),
        ("Продажи", "cp1251", True),
        ("销量", "GBK", True),
    ],
)
def test_names_in_each_encoding(read, name, encoding, told):
    content = csv(head=f"time,{name}").encode(encoding)
    assert_clean(read(content, name, encoding=encoding if told else None))
    if encoding == "cp1251":
        with pytest.raises(CourseError, match="no column.*encoding="):
            read(content, name)
        with pytest.raises(CourseError, match="not text in utf-8"):
            read(content, name, encoding="utf-8")


def test_a_name_with_a_line_break_and_the_lines_after_it(read):
    content = csv(head='time,"Units\r\nsold"')
    assert_clean(read(content, "Units sold"))
    with pytest.raises(CourseError, match="in line 9"):
        read(changed(9, "2021-02-30 07:00,5", content), "Units sold")


@pytest.mark.parametrize(("high", "is_real"), [(12, True), (40, True), (99, False), (255, False)])
def test_a_few_good_days_are_not_a_code(read, high, is_real):
    counts = np.where(np.arange(600) % 200 == 9, high, np.arange(600) % 5)
    if is_real:
        assert read(csv(values=counts)).facts["highest"] == high
    else:
        with pytest.raises(CourseError, match=f" missing={high}"):
            read(csv(values=counts))


@pytest.mark.parametrize("written", ["inf", "-Inf", "1e999"])
def test_an_infinity_is_missing_and_listed(read, written):
    for content in (csv(), csv(values=VALUES.astype(int))):
        facts = read(changed(3, f"2021-03-10 01:00,{written}", content)).facts
        assert facts["missing"] == 1 and "inf" in str(facts["repairs"]).lower()


def test_durations_in_words():
    assert describe(pd.offsets.Minute(15), 96) == "24 hours"
    assert describe(pd.offsets.Minute(15), 5) == "75 minutes"


def test_inspect_reports_the_file_before_repairs(course, tmp_path):
    (tmp_path / "a.csv").write_text(
        "day,x\n2020-01-04,9\n2020-01-01,1\n2020-01-01,2\n2020-01-02,.\n"
    )
    facts = json.loads(course("inspect", tmp_path / "a.csv", "--target", "x", "--json")[1])
    expected = [3, "2020-01-01T00:00:00", "2020-01-04T00:00:00", 4]
    assert [facts[key] for key in ("timestamps", "first", "last", "mean")] == expected


WEEKS = {
    "{0}W{1:02}": "date",
    "{0}-W{1}": "date",
    "{0} wk {1}": "date",
    "{0}W{1:02}1": "date",
    "Week {1} {0}": "date",
    "KW {1:02}/{0}": "date",
    "{0}{1:02}": "epiweek",
    "{0},{1}": "year,week",
}


@pytest.mark.parametrize("form", WEEKS)
@pytest.mark.parametrize(
    ("first", "is_iso"),
    [("2023-01-02", True), ("2015-06-01", True), ("2014-06-01", False), ("2025-01-05", False)],
)
def test_numbered_weeks_follow_each_other(read, form, first, is_iso):
    starts = pd.date_range(first, periods=110, freq="7D")

    def numbered(start):
        middle = start + timedelta(3)  # either calendar counts a week in the year of its middle
        return form.format(middle.year, (middle.day_of_year + 6) // 7)

    content = csv(numbered, head=f"{WEEKS[form]},load", times=starts)
    record = read(content + "Total" + "," * (form.count(",") + 1) + "9\n").record
    assert list(record.series.index) == list(starts) and record.series.notna().all()
    assert ("epidemiological" in str(record.repairs)) != is_iso


def test_a_week_of_no_calendar_is_not_blamed_on_the_order_of_day_and_month(read):
    rows = "".join(f"2023,{week},{week}\n" for week in range(1, 54))
    with pytest.raises(CourseError, match="line 54.*neither the ISO") as refusal:
        read("year,week,load\n" + rows)
    assert "dayfirst" not in str(refusal.value)


@pytest.mark.parametrize("flag", [" p", " b", " bep", " (e)", "(p)"])
@pytest.mark.parametrize("every", [1, 2, 50])
@pytest.mark.parametrize("mark", ".,")
def test_status_letters_are_noted(read, flag, every, mark):
    if every == 1 and flag == " b":
        flag = " e"  # on every value, b would be a unit
    rows = [
        f"{time};{str(value).replace('.', mark)}{'' if n % every else flag}\n"
        for n, (time, value) in enumerate(zip(TIMES, VALUES, strict=True))
    ]
    reading = read("".join(["time;load\n", *rows]))
    assert_clean(reading)
    assert f"read without them: {600 // every}" in str(reading.record.repairs)


def test_status_letters_in_a_wide_table(read):
    table = "unit,geo\\TIME\t2021 \t2022 \t2023 \t2024 \nPC,AA\t5.1 \t: c\t5.0 b\t4.8 p\n"
    series = read(table + "PC,BB\t1.5 \t2.5 \t3.5 \t4.5 \n", "PC,AA").record.series
    np.testing.assert_array_equal(series, [5.1, np.nan, 5.0, 4.8])


def test_mixed_units_are_not_status_letters(read):
    with pytest.raises(CourseError, match="not numbers"):
        read(csv(number=lambda v: f"{v} s" if v < 1000 else f"{v} d"))


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 1, 3), (1, 0, 3, 2), (2, 3, 0, 1)])
@pytest.mark.parametrize(
    "names",
    [
        ("Start date", "Start time", "End date", "End time"),
        ("Startdatum", "Startzeit", "Enddatum", "Endzeit"),
        ("Date", "Time", "date_to", "time_to"),
    ],
)
def test_each_date_goes_with_its_own_clock(order, names):
    ends = TIMES + timedelta(hours=1)
    columns = [times.strftime(form) for times in (TIMES, ends) for form in ("%Y-%m-%d", "%H:%M")]
    table = pd.DataFrame({names[at]: columns[at] for at in order}).assign(load=VALUES)
    with pytest.raises(CourseError) as question:
        read_file(table, "load")
    for pair, times in ((",".join(names[:2]), TIMES), (",".join(names[2:]), ends)):
        assert f'time="{pair}"' in str(question.value)
        assert list(read_file(table, "load", time=pair).record.series.index) == list(times)


@pytest.mark.parametrize("a_day", [1, 5])
def test_rows_with_two_dates_ask_which_is_meant(a_day):
    ordered = pd.date_range("2024", periods=60).repeat(a_day)
    delay = pd.to_timedelta(np.random.default_rng(0).integers(0, 30, len(ordered)), "D")
    sales = pd.DataFrame({"Ordered": ordered, "Shipped": ordered + delay, "y": delay.days})
    sales["Exported"] = "2025-01-01"
    with pytest.raises(CourseError, match='time="Ordered" or time="Shipped"\\.'):
        read_rows(sales, "y")
    with pytest.raises(CourseError, match='time="Ordered" or time="Shipped"\\.'):
        read_file(sales, "y", step="1w", aggregate="sum")
    assert list(read_rows(sales, "y", time="Shipped").index) == list(sales.Shipped)
    assert list(read_rows(sales.drop(columns="Shipped"), "y").y) == list(sales.y)


@pytest.mark.parametrize(
    ("name", "form", "unit"),
    [
        *[("y", form, "%") for form in ("{}%", "{} %", "{}％")],
        *[(name, "{}", "%") for name in ("RH (%)", "% full", "PercentDone", "cpu_pct", "2020 %")],
        *[(name, "{}", "") for name in ("y", "95th percentile", "With 19% tax", "With 7 % tax")],
    ],
)
def test_a_percentage_is_known_by_its_cells_or_its_name(read, name, form, unit):
    content = csv(number=form.format, head=f"time,{name}")
    assert read(content, name).record.unit == unit
    assert read(content, name, step="1d", aggregate="mean").record.unit == unit
    assert read(content, name, step="1d", aggregate="sum").record.unit == ""
