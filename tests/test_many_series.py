"""Files of several series, side by side or stacked, and files of transactions."""

import json

import numpy as np
import pandas as pd
import pytest

from course.datasets import read_file
from course.datasets.userfile import open_table
from course.errors import CourseError
from course.own_data import study
from course.own_data.many import each_series

MONTHS = pd.date_range("2020-01-01", periods=30, freq="MS")
SLOPES = {"007": 1, "=1+1": 2, "Köln": 3, "東京": 4}


def stacked(slopes=SLOPES):
    rows = [
        (m, shop, 50 + slope * n) for n, m in enumerate(MONTHS) for shop, slope in slopes.items()
    ]
    return pd.DataFrame(rows, columns=["Month", "Shop", "売上"])


@pytest.mark.filterwarnings("error::UserWarning")
def test_each_series_gets_its_forecast_or_its_reason(course, tmp_path):
    short = pd.DataFrame({"Month": MONTHS[:2], "Shop": "new", "売上": [1, 2]})
    junk = pd.DataFrame({"Month": MONTHS, "Shop": "junk", "売上": "<5"})
    pd.concat([stacked(), short, junk]).to_csv(tmp_path / "a.csv", index=False)
    command = "compare", tmp_path / "a.csv", "--target", "売上", "--horizon", "2"
    outputs = "--csv", tmp_path / "out.csv", "--report", tmp_path / "out.html"
    code, printed, _ = course(*command, "--by", "shop", "--test", *outputs)
    assert code == 0 and "Too little data" in printed and "not numbers" in printed
    saved = pd.read_csv(tmp_path / "out.csv", dtype={"Shop": str})
    assert list(saved.Shop[::2]) == ["007", "'=1+1", "Köln", "東京"]
    assert list(saved.time) == ["2022-07-01", "2022-08-01"] * 4
    expected = [50 + slope * n for slope in SLOPES.values() for n in (30, 31)]
    np.testing.assert_allclose(saved.forecast, expected)
    page = (tmp_path / "out.html").read_text("utf-8")
    assert page.count("<img") == 4 and "<h3>Shop 東京</h3>" in page and "Too little" in page

    series = json.loads(course(*command, "--by", "Shop", "--json", *outputs)[1])["series"]
    assert {one["by"]["Shop"] for one in series if "error" in one} == {"new", "junk"}


def test_one_of_many_is_forecast_as_it_is_alone():
    table = stacked().assign(y=np.random.default_rng(0).normal(size=120))
    alone = study(table[table.Shop == "Köln"], "y", 3).forecast()
    pd.testing.assert_frame_equal(study(table, "y", 3, by="Shop")["Köln"].forecast(), alone)


def test_the_message_names_what_separates_the_series():
    table = stacked().assign(noise=np.arange(120) % 7)
    with pytest.raises(CourseError, match='by="Shop"'):
        read_file(table, "売上")
    both = pd.concat([table.assign(Item="a"), table.assign(Item="b", 売上=np.arange(120))])
    with pytest.raises(CourseError, match='by="Item,Shop"'):
        read_file(both, "売上")
    with pytest.raises(CourseError, match='by="Shop,Item"'):
        study(both, "売上", 1, by="Shop")
    assert len(study(both, "売上", 1, by="Item,Shop").studies) == 8


@pytest.mark.parametrize(
    ("step", "form"),
    [
        ("YS", "%Y"),
        ("YS", "FY%Y (p)"),
        ("YS", "%Y [YR%Y]"),
        ("MS", "%Y-%m"),
        ("MS", "%b %Y"),
        ("MS", "%YM%m"),
    ],
)
def test_time_may_run_across(tmp_path, step, form):
    times, path = pd.date_range("1990", periods=14, freq=step), tmp_path / "wide.csv"
    wide = pd.DataFrame([range(14), range(0, 28, 2)], ["Chad", "Peru"], times.strftime(form))
    path.write_text('"Source","Bank",\n\n' + wide.rename_axis("Country").to_csv())
    assert read_file(path, "peru").record.series.to_dict() == dict(
        zip(times, range(0, 28, 2), strict=True)
    )
    ahead = study(path, "GDP", 1, by="Country").forecast().forecast
    assert ahead.droplevel("time").to_dict() == pytest.approx({"Chad": 14, "Peru": 28})
    with pytest.raises(CourseError, match="by=.Country"):
        read_file(path, "GDP")


def test_a_wide_table_with_short_dates_a_total_and_no_name_for_its_labels(tmp_path):
    (tmp_path / "a.csv").write_text(
        ",1/22/20,1/23/20,1/24/20,1/25/20,2020 total\nA,1,2,3,4,10\nB,5,<6,<7,x1,9\n"
    )
    assert read_file(tmp_path / "a.csv", "A").record.series["2020-01-23":].tolist() == [2, 3, 4]
    assert study(tmp_path / "a.csv", "cases", 1, by="column 1").table().index[0] == ("A",)


def test_labels_stay_as_they_are_written_and_must_be_there(tmp_path):
    table, path = stacked({"1.1": 1, "1.10": 2}), tmp_path / "a.csv"
    table.to_csv(path, index=False)
    assert list(study(path, "売上", 1, by="Shop").studies) == [("1.1",), ("1.10",)]
    table.assign(Shop=table.Shop.mask(table.index > 1)).to_csv(path, index=False)
    with pytest.raises(CourseError, match="Line 4 does not say"):
        study(path, "売上", 1, by="Shop")


def test_a_column_of_several_currencies_is_refused():
    table = stacked({"a": 1}).assign(Currency=["USD"] * 15 + ["JPY"] * 15)
    with pytest.raises(CourseError, match="several currencies"):
        read_file(table, "売上")


@pytest.mark.parametrize(
    ("form", "most"), [("%d/%m/%Y", 50), ("%d/%m/%Y %H:%M:%S", 50), ("%d/%m/%Y", 1.01)]
)
@pytest.mark.parametrize("by", [None, "Shop"])
def test_the_options_that_total_transactions_work(course, tmp_path, form, most, by):
    rng = np.random.default_rng(0)
    times = pd.Timestamp("2024") + pd.to_timedelta(np.sort(rng.uniform(0, 12, 900)), "D")
    paid = np.append(rng.integers(1, np.ceil(most), 899), 2)
    sales = pd.DataFrame(
        {"When": times.strftime(form), "Shop": "a", "Paid": [f"${p}" for p in paid]}
    )
    sales.to_csv(tmp_path / "till.csv", sep=";", index=False)
    file = tmp_path / "till.csv", "--target", "Paid", "--dayfirst", *(["--by", by] if by else [])
    code, _, refusal = course("compare", *file, "--horizon", "1")
    assert code == 2 and "--step 1d" in refusal and "--aggregate sum" in refusal
    file += "--step", "1d", "--aggregate", "sum", "--json"
    facts = json.loads(course("inspect", *file)[1])
    facts = facts["a"] if by else facts
    assert facts["timestamps"] == 12 and facts["mean"] == pytest.approx(paid.sum() / 12)
    code, printed, _ = course("compare", *file, "--horizon", "1", "--models", "persistence")
    assert code == 0 and "2024-01-13T00:00:00" in printed


@pytest.mark.parametrize("padded", ["a ", " a", "a\t", "a\u00a0"])
def test_labels_that_differ_only_in_padding_are_one(padded):
    table = stacked({"a": 1, padded: 2})
    with pytest.raises(CourseError, match="differ only in padding") as refusal:
        study(table, "売上", 1, by="Shop")
    assert "by=" not in str(refusal.value)
    with pytest.raises(CourseError, match="No column tells them apart"):
        read_file(table, "売上")
    table = stacked({"a": 1}).assign(Shop=["a", padded] * 15, Currency=["EUR", "EUR "] * 15)
    assert list(study(table, "売上", 1, "persistence", by="Shop").studies) == [("a",)]


def test_one_answer_about_absent_days_serves_every_series(course, tmp_path):
    days, rng = pd.date_range("2024", periods=90), np.random.default_rng(0)
    counts = pd.DataFrame({"often": rng.poisson(20, 90), "seldom": rng.poisson(0.7, 90)}, days)
    counts.iloc[0, 1], counts.iloc[-4:, 1] = 1, 0  # no row says that its last days have passed
    rows = counts.rename_axis(index="day", columns="Item").stack().rename("y")
    rows[rows > 0].to_csv(tmp_path / "a.csv")
    file = tmp_path / "a.csv", "--target", "y", "--by", "Item"
    for command in (("inspect", *file), ("compare", *file, "--horizon", "1")):
        code, _, question = course(*command)
        assert code == 2 and "seldom" in question and question.count("--absent zero") == 1
    for answer in ({"absent": "zero"}, {"step": "1d", "aggregate": "sum", "absent": "zero"}):
        for (item,), one in each_series(open_table(file[0], "y", by="Item", **answer)).items():
            assert one.read().record.series.to_dict() == counts[item].to_dict()
    assert course("inspect", *file, "--absent", "missing")[0] == 0


@pytest.mark.parametrize("local_clock", [False, True])
def test_zeros_reach_the_end_of_a_file_in_a_time_zone(local_clock):
    times = pd.date_range("2024-03-29", periods=96, freq="h", tz="Europe/Berlin")
    rows = pd.DataFrame({"y": np.arange(96) % 7 + 1}, times)
    table = pd.concat([rows.assign(Shop="a"), rows[:80].assign(Shop="b")])
    a, b = each_series(open_table(table, "y", by="Shop", absent="zero")).values()
    a, b = (one.read(local_clock).record.series for one in (a, b))
    assert a.index[-1] == b.index[-1] == times[-1] and list(b[-17:]) == [rows.y.iloc[79]] + [0] * 16


def test_a_stray_date_in_one_series_adds_no_zeros_to_another():
    table = stacked({"a": 1, "b": 2})
    table.loc[59, "Month"] = pd.Timestamp("2202")
    one = each_series(open_table(table, "売上", by="Shop", absent="zero"))["a",]
    assert len(one.read().record.series) == 30
