"""Transactions, uneven readings and finer series, made into one value for each period."""

import numpy as np
import pandas as pd
import pytest

from course.datasets import read_file, read_rows
from course.errors import CourseError

#: Each step as a period of pandas, which works out the answers in its own way.
PERIODS = {"15min": "15min", "1h": "h", "1d": "D", "1w": "W", "1mo": "M", "1q": "Q", "1y": "Y"}


def series(times, seed=0):
    return pd.Series(np.random.default_rng(seed).uniform(50, 99, len(times)), times, name="y")


def at_random(start, end, count, seed=0):
    seconds = (pd.Timestamp(end) - pd.Timestamp(start)).total_seconds()
    since = np.sort(np.random.default_rng(seed).integers(0, seconds, count))
    return pd.Timestamp(start) + pd.to_timedelta(since, "s")


def aggregated(rows, step, how, **options):
    return read_file(rows, "y", step=step, aggregate=how, **options).record


def by_pandas(rows, step, how):
    period = PERIODS[step]
    starts = (
        rows.index.floor(period) if step == "15min" else rows.index.to_period(period).start_time
    )
    return rows.groupby(starts).agg(how)


def assert_same(found, expected):
    assert list(found.index) == list(expected.index)
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize("how", ["sum", "mean", "last"])
@pytest.mark.parametrize(
    ("own", "step"),
    [("5min", "15min"), ("15min", "1h"), ("h", "1d"), ("D", "1w"), ("B", "1w"), ("D", "1mo")]
    + [("B", "1mo"), ("W-WED", "1q"), ("ME", "1q"), ("MS", "1y"), ("QE", "1y"), ("D", "1d")],
)
@pytest.mark.parametrize("cut", [False, True])
def test_an_even_series_keeps_its_whole_periods(own, step, how, cut):
    rows = series(pd.date_range("1990-01-01", periods=220, freq=own))
    rows = rows[rows.index < by_pandas(rows, step, how).index[-1]]
    expected = by_pandas(rows, step, how)
    if cut := cut and len(expected) < len(rows):
        rows, expected = rows[1:-1], expected[0 if how == "last" else 1 : -1]
    record = aggregated(rows.sample(frac=1, random_state=0), step, how)
    assert_same(record.series, expected)
    assert ("unfinished last period" in str(record.repairs)) == cut
    assert ("incomplete first period" in str(record.repairs)) == (cut and how != "last")


@pytest.mark.parametrize("how", ["sum", "mean", "last"])
@pytest.mark.parametrize("step", ["1d", "1w", "1mo"])
@pytest.mark.parametrize("has_clock", [False, True])
def test_transactions(how, step, has_clock):
    times = at_random("2024-01-10", "2024-07-18 11:00", 6000)
    times = times[(times.hour >= 9) & (times.hour < 18) & (times.month != 3)]
    rows = series(times if has_clock else times.normalize())
    record = aggregated(rows, step, how)
    found, expected = record.series, by_pandas(rows, step, how)
    # It starts on a Wednesday morning, and stops at eleven on a Thursday.
    expected = expected if step == "1d" or how == "last" else expected[1:]
    expected = expected if step == "1d" and not has_clock else expected[:-1]
    assert_same(found.loc[expected.index], expected)
    assert list(found.index[[0, -1]]) == list(expected.index[[0, -1]])
    empty = found.drop(expected.index)
    assert len(empty) and (empty == 0 if how == "sum" else empty.isna()).all()


@pytest.mark.parametrize("a_day", [12, 200])
def test_a_whole_last_day_is_seldom_dropped_and_half_a_day_nearly_always(a_day):
    kept = {"whole": 0, "half": 0}
    for seed in range(20):
        rows = series(at_random("2024-01-01", "2024-01-31", 30 * a_day, seed))
        for kind, part in (("whole", rows), ("half", rows[:"2024-01-30 11:59"])):
            kept[kind] += aggregated(part, "1d", "sum").series.index[-1].day == 30
    assert kept["whole"] >= 16 and kept["half"] == 0


@pytest.mark.parametrize("freq", ["MS", "ME"])
def test_transactions_that_are_dated_by_their_month_are_whole(freq):
    months = pd.date_range("2020-02", periods=25, freq=freq)
    for count in range(12, 25):
        rows = series(months[:count].repeat(3))
        assert_same(aggregated(rows, "1mo", "sum").series, by_pandas(rows, "1mo", "sum"))


def test_rows_that_all_say_one_are_counted():
    counts = np.arange(30) % 3 + 1
    rows = pd.Series(1, pd.date_range("2024", periods=30).repeat(counts), name="y")
    assert list(aggregated(rows, "1d", "sum").series) == list(counts)


@pytest.mark.parametrize("lost", [1, 2, 3, 12, 24])
@pytest.mark.parametrize("as_blanks", [False, True])
def test_a_sum_is_not_too_low_for_missing_readings(lost, as_blanks):
    times = pd.date_range("2024", periods=24 * 9, freq="h")
    rows = pd.Series(times.day * 1.5, times, name="y")
    rows.iloc[48 : 48 + lost] = np.nan
    record = aggregated(rows if as_blanks else rows.dropna(), "1d", "sum")
    expected = [np.nan if day == 3 and lost > 2 else 36 * day for day in range(1, 10)]
    np.testing.assert_allclose(record.series, expected)
    assert "periods that lack" in str(record.repairs)


def test_closed_hours_and_repeated_rows_do_not_change_a_sum():
    times = pd.date_range("2024", periods=24 * 56, freq="h")
    rows = series(times[(times.hour >= 9) & (times.hour < 17) & (times.day_of_week < 6)])
    twice = pd.concat([rows, rows[:99]])
    assert_same(aggregated(twice, "1w", "sum").series, by_pandas(rows, "1w", "sum"))
    assert_same(aggregated(twice, "1d", "sum").series.dropna(), by_pandas(rows, "1d", "sum"))


@pytest.mark.parametrize("start", ["2024-03-20", "2024-10-20"])
@pytest.mark.parametrize("own", ["h", "15min"])
def test_a_day_has_23_or_25_hours_when_the_clocks_change(start, own):
    end = pd.Timestamp(start) + pd.Timedelta(days=20)
    rows = series(pd.date_range(start, end, freq=own, tz="Europe/Berlin", inclusive="left"))
    found = aggregated(rows, "1d", "sum").series.tz_localize(None)
    assert_same(found, by_pandas(rows.tz_localize(None), "1d", "sum"))


def test_sparse_amounts_may_be_transactions():
    days = pd.date_range("2024", periods=140)
    rows = series(days[(np.random.default_rng(0).random(140) < 0.6) | days.isin(days[[0, -1]])])
    with pytest.raises(CourseError, match='absent="zero"'):
        aggregated(rows, "1w", "sum")
    assert_same(aggregated(rows, "1w", "sum", absent="zero").series, by_pandas(rows, "1w", "sum"))
    means = aggregated(rows, "1w", "mean", absent="zero").series
    assert_same(means, by_pandas(rows, "1w", "sum") / 7)


MONTHS = pd.date_range("2020", periods=40, freq="MS")
ROUGHLY_MONTHS = MONTHS[0] + pd.to_timedelta(np.cumsum(np.arange(40) * 7 % 9 + 22), "D")


@pytest.mark.parametrize("how", ["sum", "mean", "last"])
@pytest.mark.parametrize(
    ("times", "step"),
    [
        (MONTHS, "1d"),
        (MONTHS, "4w"),
        (MONTHS.repeat(4), "1w"),
        (ROUGHLY_MONTHS, "1d"),
        (pd.date_range("2020", periods=40, freq="W"), "1d"),
        (pd.date_range("2020", periods=400, freq="h"), "15min"),
        (at_random("2020", "2021", 900).normalize(), "1h"),
    ],
)
def test_a_finer_step_invents_nothing(times, step, how):
    with pytest.raises(CourseError, match="finer than the file's own"):
        aggregated(series(times), step, how)


@pytest.mark.parametrize("are_transactions", [False, True])
@pytest.mark.parametrize("how", ["sum", "mean", "last"])
def test_the_future_survives_with_its_plan(how, are_transactions):
    days = pd.date_range("2024-01-01", periods=91)
    past = series(days[:73].repeat(3 if are_transactions else 1))
    table = pd.concat([past, pd.Series(np.nan, days[73:], name="y")]).to_frame()
    table["price"] = table.index.isocalendar().week.to_numpy(float)
    found = aggregated(table, "1w", how).table
    assert list(found.price) == list(range(1, 14))
    assert_same(found.y[:10], by_pandas(past, "1w", how)[:10])
    assert found.y[10:].isna().all()


def test_several_series_are_added_up_but_have_no_last_value():
    days = pd.date_range("2024-01-01", periods=35)
    table = pd.concat(series(days, n).to_frame().assign(Shop=f"s{n}") for n in range(3))
    record = aggregated(table, "1w", "sum")
    assert_same(record.series, by_pandas(table.y, "1w", "sum"))
    assert 'by="Shop"' in str(record.repairs)
    with pytest.raises(CourseError, match='by="Shop"'):
        aggregated(table, "1w", "last")


def test_a_meter_that_is_read_unevenly():
    times = at_random("2024-01-01", "2024-01-20 06:00", 900)
    meter = series(times).cumsum()
    with pytest.raises(CourseError, match='step="1d".*"sum" for.*"mean" for.*"last" for.*meter'):
        read_file(meter, "y")
    assert_same(aggregated(meter, "1d", "last").series, by_pandas(meter, "1d", "last")[:-1])
    assert 'aggregate="last"' in str(aggregated(meter, "1d", "sum").repairs)


@pytest.mark.parametrize(
    ("end", "count", "step"),
    [("2020-01-03", 900, "1h"), ("2021", 3000, "1d"), ("2022", 300, "1w"), ("2030", 300, "1mo")],
)
def test_the_step_that_is_advised_suits_the_file(end, count, step):
    rows = series(at_random("2020", end, count))
    with pytest.raises(CourseError, match=f'step="{step}"'):
        read_file(rows, "y")
    assert (aggregated(rows, step, "sum").series > 0).mean() > 0.6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"step": "1d"}, 'aggregate="sum"'),
        ({"aggregate": "sum"}, 'step="1d"'),
        ({"step": "1d", "aggregate": "max"}, 'aggregate="mean"'),
        ({"absent": "no"}, '"zero" or "missing"'),
        ({"step": "1y", "aggregate": "sum"}, "Too little data"),
        *[
            ({"step": step, "aggregate": "sum"}, "Cannot read the step")
            for step in ("", "7", 7, "0d", "1m", "1b", "1.5mo", "soon", "999999y")
        ],
    ],
)
def test_a_mistake_in_the_options(options, message):
    with pytest.raises(CourseError, match=message):
        read_file(series(pd.date_range("2024-02", periods=40)), "y", **options)


def test_read_rows_does_not_aggregate():
    with pytest.raises(CourseError, match="use read_file"):
        read_rows(series(MONTHS), "y", step="1y", aggregate="sum")


def counts(rate, freq="D", seed=0):
    values = np.random.default_rng(seed).poisson(rate, 400)
    values[[0, -1]] = 1
    return pd.Series(values, pd.date_range("2024", periods=400, freq=freq), name="y")


@pytest.mark.parametrize("freq", ["h", "D", "B", "W", "MS"])
@pytest.mark.parametrize("rate", [0.3, 0.6, 1.5])
def test_absent_rows_among_small_counts_are_a_question(rate, freq):
    whole = counts(rate, freq)
    rows = whole[whole > 0]
    for asked in (rows, rows.clip(upper=1)):
        with pytest.raises(CourseError, match='absent="zero".*absent="missing"'):
            read_file(asked, "y")
    assert_same(read_file(rows, "y", absent="zero").record.series, whole)
    assert_same(read_file(rows, "y", absent="missing").record.series, whole.where(whole > 0))


def test_other_gaps_are_no_question():
    days, hours = counts(1) + 1, counts(1, "h") + 1
    kept = np.random.default_rng(1).random(400) < 0.7
    for rows in (
        days[days.index.day_of_week < 6],
        days[days.index.day_of_week % 2 == 0],
        hours[hours.index.hour.isin(range(9, 17))],
        days.drop(days.index[100:200]),
        days.drop(days.index[10::50]),
        days.where(kept),
        (days - 1)[kept],
        (days + 0.5)[kept],
        (counts(30) + 1)[kept],
    ):
        assert read_file(rows, "y").record.series.count() == rows.count()


def test_blanks_and_the_future_do_not_become_zeros():
    rows = pd.Series(
        [1, np.nan, 2, 1, np.nan], pd.Timestamp("2024") + pd.to_timedelta([0, 1, 3, 4, 6], "D")
    )
    found = read_file(rows.rename("y"), "y", absent="zero").record.series
    np.testing.assert_array_equal(found, [1, np.nan, 0, 2, 1, np.nan, np.nan])
