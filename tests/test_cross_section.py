"""A cross-sectional table is refused with a reference to the manual, and a time series is read."""

import numpy as np
import pandas as pd
import pytest

from course.cli import main
from course.datasets import read_file
from course.errors import CourseError
from course.own_data import study

REFUSAL = "The table does not look like a time series."
DAYS = pd.date_range("2020-01-01", periods=300)


def make_table(row_count=300, **columns):
    return pd.DataFrame({"y": np.random.default_rng(0).normal(50, 5, row_count), **columns})


def draw_values(values, seed=1):
    return np.random.default_rng(seed).choice(values, 300)


def draw_dates(day_count, seed=1):
    return draw_values(pd.date_range("1990-01-01", periods=day_count), seed)


def capture_error(table, **options):
    with pytest.raises(CourseError) as error:
        study(table, "y", 2, **options)
    return str(error.value)


YEARS = draw_values([2007, 2008, 2009])
CROSS_SECTIONS = {
    "survey year": ({"year": YEARS}, "'year' has only 3 distinct times in 300 rows"),
    "sorted year": ({"year": np.sort(YEARS)}, "'year' has only 3 distinct times"),
    "constant year": ({"year": 2020}, "'year' has only 1 distinct time in 300 rows"),
    "blank year": ({"year": np.where(np.arange(300) == 9, np.nan, YEARS)}, "in 299 rows"),
    "text target": ({"year": YEARS, "y": draw_values(["a", "b"])}, "'year' has only 3"),
    "running time": ({"Year": YEARS, "Time": draw_values(range(80, 150))}, "'Year' has only 3"),
    "birth date": ({"born": draw_dates(20_000)}, "'born' has irregular times"),
    "sparse daily grid": ({"joined": draw_dates(5_000)}, "'joined' has irregular times"),
    "dense daily grid": ({"joined": draw_dates(300)}, "'joined' has irregular times"),
    "amount": ({"MonthlyRate": draw_values(range(20_000, 25_000))}, "'MonthlyRate' has irregular"),
    "two dates": (
        {"start": draw_dates(50), "end": draw_dates(50) + np.timedelta64(9, "D")},
        "Each",
    ),
    "row number": ({"id": range(300)}, "No column holds dates"),
    "numbered label": ({"subject": [f"subj{index // 10}" for index in range(300)]}, "No column"),
}


@pytest.mark.parametrize("name", CROSS_SECTIONS)
def test_compare_refuses_cross_section_with_evidence(name, tmp_path, capsys):
    columns, expected_evidence = CROSS_SECTIONS[name]
    path = tmp_path / "table.csv"
    make_table(**columns).to_csv(path, index=False)
    assert main(["compare", str(path), "--target", "y", "--horizon", "2"]) == 2
    message = capsys.readouterr().err
    assert message.startswith(f"course: {REFUSAL}")
    for expected in (expected_evidence, "compare_models", "docs/own-examples.md", "--time", "--by"):
        assert expected in message


@pytest.mark.parametrize("options", [{}, {"time": "year"}, {"by": "species"}])
def test_study_refuses_cross_section_and_names_python_arguments(options):
    table = make_table(year=YEARS, species=draw_values(["a", "b", "c"], seed=2))
    message = capture_error(table, **options)
    assert REFUSAL in message
    assert 'aggregate="mean"' in message


def test_measurements_are_not_suggested_as_series_labels():
    message = capture_error(make_table(year=YEARS, body_mass=range(3000, 3300)))
    assert "body_mass" not in message


def test_aggregate_reads_repeated_times():
    table = make_table(year=YEARS)
    series = read_file(table, "y", step="1y", aggregate="mean").record.series
    np.testing.assert_allclose(series, table.groupby("year")["y"].mean())


def test_panel_gets_by_advice_without_refusal():
    message = capture_error(make_table(date=DAYS[:100].repeat(3), store=["a", "b", "c"] * 100))
    assert 'by="store"' in message
    assert REFUSAL not in message


def test_series_with_invalid_date_gets_no_refusal():
    dates = [*DAYS[:150].astype(str), "2020-13-45", *DAYS[151:].astype(str)]
    assert capture_error(make_table(date=dates)).startswith("Cannot read the time '2020-13-45'")


@pytest.mark.parametrize(
    ("fraction", "order", "copy_count", "options"),
    [
        (0.7, "shuffled", 1, {}),
        (1.0, "shuffled", 3, {}),
        (0.2, "ascending", 1, {}),
        (0.2, "descending", 1, {}),
        (0.2, "shuffled", 1, {"time": "date"}),
    ],
)
def test_series_is_read_despite_gaps_order_and_duplicates(fraction, order, copy_count, options):
    rows = make_table(date=DAYS).sample(frac=fraction, random_state=0)
    expected = rows.sort_values("date")["y"]
    if order != "shuffled":
        rows = rows.sort_values("date", ascending=order == "ascending")
    table = pd.concat([rows] * copy_count, ignore_index=True)
    np.testing.assert_allclose(read_file(table, "y", **options).record.series.dropna(), expected)


def test_yearly_series_keeps_time_column_as_input():
    table = make_table(30, Year=range(1990, 2020), Time=range(160, 130, -1))
    facts = read_file(table, "y").facts
    assert (facts["time_columns"], facts["inputs"]) == (["Year"], ["Time"])
