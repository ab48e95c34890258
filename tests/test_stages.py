"""Accidents, known effects, bounds and ranges: each is planted, so the right answer is known."""

import json
import re

import holidays
import numpy as np
import pandas as pd
import pytest

from course import report
from course.errors import CourseError
from course.own_data import study
from course.own_data.accidents import Repair
from course.own_data.analogues import by_analogy
from course.own_data.medians import median_regression
from course.own_data.rhythm import Rhythm
from tests.benchmarks import made_up
from tests.test_own_data import noise, series

each_step = pytest.mark.parametrize(
    ("freq", "rows", "period"), [("h", 500, 24), ("D", 200, 7), ("MS", 72, 12), ("QS", 48, 4)]
)


def seasonal(rows, period, seed=0):
    """The truth for `rows` and one more cycle, and noisy values of the rows."""
    truth = 100 + 15 * np.sin(np.arange(rows + period) * 2 * np.pi / period + seed)
    return truth, truth[:rows] + 2 * noise(rows, seed)


def found(result):
    return [(one["kind"], result.board.task.times.get_loc(one["time"])) for one in result.accidents]


def holds(ahead, values):
    return ((ahead.low <= values) & (values <= ahead.high)).all()


@each_step
@pytest.mark.parametrize("row", [0, 5, -30, -2])
def test_a_typo_is_reported_and_changes_nothing(freq, rows, period, row):
    _, values = seasonal(rows, period)
    without = study(series(values, freq), "y", period).forecast()
    values[row] *= 100
    result = study(series(values, freq), "y", period)
    assert found(result) == [("outlier", row % rows)] and "An outlier" in result.notes[0]
    np.testing.assert_allclose(result.forecast(), without, atol=4)


@each_step
def test_several_typos_do_not_hide_each_other(freq, rows, period):
    _, values = seasonal(rows, period)
    values[[9, 20, 31, 42]] *= 10
    result = study(series(values, freq), "y", period)
    assert found(result) == [("outlier", row) for row in (9, 20, 31, 42)]


@each_step
@pytest.mark.parametrize("age", [7, 20, 50])
@pytest.mark.parametrize(("factor", "shift"), [(1, 70), (1, -60), (0.4, 0)])
def test_a_level_shift_is_followed_and_is_no_season(freq, rows, period, age, factor, shift):
    age = min(age, rows // 2)
    truth, values = seasonal(rows, period, seed=age)
    values[-age:] = values[-age:] * factor + shift
    result = study(series(values, freq), "y", period)
    is_settled = age >= {"h": 48, "D": 14}.get(freq, 3)
    kind = "level shift" if is_settled else "outlier or level shift"
    assert found(result) == [(kind, rows - age)]
    # Within a part of a cycle, it is not yet clear whether the swings have changed with the level.
    miss = abs(result.forecast().forecast - (truth[rows:] * factor + shift)).mean()
    assert miss < (8 if age < period else 4)


@each_step
@pytest.mark.parametrize("age", [1, 2])
def test_a_jump_at_the_end_gets_a_range_for_both_outcomes(freq, rows, period, age):
    truth, values = seasonal(rows, period)
    values[-age:] += 150
    result = study(series(values, freq), "y", 3)
    old = truth[rows:][:3]
    assert found(result) == [("outlier or level shift", rows - age)]
    assert holds(result.forecast(), old + 2) and holds(result.forecast(), old + 145)
    assert result.total().low < old.sum() + 5 and result.total().high > old.sum() + 435


def weekly(rows, seed):
    truth = 200 * np.resize([0.8, 0.85, 0.9, 1, 1.2, 1.5, 0.75], rows + 14)
    return truth[rows:], truth[:rows] * (1 + noise(rows, seed) / 30)


@pytest.mark.parametrize(("days", "since"), [(5, 1), (5, 2), (14, 7), (30, 3), (90, 20)])
@pytest.mark.parametrize("share", [0, 0.3, 3])
def test_what_is_over_is_left_out(days, since, share):
    future, values = weekly(400, seed=days)
    values[-days - since : -since] *= share
    result = study(series(values), "y", 14)
    np.testing.assert_allclose(result.forecast().forecast, future, rtol=0.12)
    assert found(result)[0][1] == 400 - days - since


def test_a_closure_ends_with_its_zeros_however_it_reopens():
    future, values = weekly(400, seed=1)
    values[-30:-9] *= [*[0] * 20, 0.4]
    ahead = study(series(values), "y", 14).forecast()
    np.testing.assert_allclose(ahead.forecast, future, rtol=0.12)


@pytest.mark.parametrize("days", [6, 15])
def test_a_spike_that_fades_is_no_new_level(days):
    future, values = weekly(400, seed=1)
    values[-days:] *= 1 + 6 * 0.75 ** np.arange(days)
    ahead = study(series(values), "y", 14).forecast()
    assert (ahead.low < 1.08 * future).all() and ahead.forecast.mean() < values[-7:].mean()


@pytest.mark.parametrize(("days", "share"), [(3, 1), (30, 0)])
def test_zeros_at_the_end_may_be_a_closure_or_the_end(days, share):
    future, values = weekly(400, seed=1)
    values[-days:] = 0
    ahead = study(series(values), "y", 14).forecast()
    np.testing.assert_allclose(ahead.forecast, share * future, rtol=0.08)
    assert (ahead.low <= 0).all() and (ahead.high > 0.9 * future).all()


def test_a_tall_peak_is_no_accident_unless_it_is_incomplete():
    truth, flagged = 1000 * np.resize([*[1] * 11, 2.5], 48), 0
    for seed in range(20):
        values = truth * (1 + noise(48, seed) / 30)
        flagged += bool(study(series(values, "MS"), "y", 12).accidents)
    values[-1] *= 0.4
    assert flagged <= 1 and found(study(series(values, "MS"), "y", 12)) == [
        ("incomplete last period", 47)
    ]


def test_an_incomplete_last_month_is_passed_over():
    truth, values = seasonal(48, 12)
    values[-1] *= 0.6
    result = study(series(values, "MS"), "y", 6)
    assert found(result) == [("incomplete last period", 47)]
    np.testing.assert_allclose(result.forecast().forecast, truth[48:54], atol=4)


@pytest.mark.parametrize("age", [3, 10, 50])
def test_a_meter_counts_on_after_a_reset_and_through_zeros(age):
    meter = 5000 + (10 + noise(200)).cumsum()
    reset, dead = meter.copy(), meter.copy()
    reset[-age:] -= meter[-age - 1]
    dead[-age:] = 0
    for values, kind, last in (reset, "reset", reset[-1]), (dead, "outlier", meter[-1]):
        result = study(series(values), "y", 14)
        assert found(result) == [(kind, 200 - age)]
        assert result.forecast().forecast.iloc[-1] == pytest.approx(last + 140, abs=15)


@pytest.mark.parametrize("last", [[9.5, 9.0], [-18.5, -17.0]])
def test_what_follows_a_long_silence_is_within_the_range(last):
    assert holds(study(series([*[0] * 400, *last]), "y", 3).forecast(), last[-1])


def test_a_long_gap_before_a_long_horizon():
    values = 100 + noise(1500)
    values[1000:1340] = np.nan
    values[1340] = 900
    np.testing.assert_allclose(study(series(values), "y", 30).forecast().forecast, 100, atol=2)


@pytest.mark.parametrize("missing", [0, 3, 6])
def test_analogues_go_on_from_the_present_level_across_a_gap(missing):
    week = np.array([1.0, 2, 3, 4, 5, 9, 7])
    history = np.resize(week, 140)
    history[-7:] += 50
    history[-1 - missing : -1] = np.nan
    ahead = by_analogy(history, np.arange(1, 8), Rhythm(day=1, week=7, cycle=7))
    np.testing.assert_allclose(ahead, week + 50)


def test_a_spike_that_takes_two_steps_to_rise_is_no_ramp():
    values = 100 + noise(300)
    values[-20:-17] += [60, 130, 50]
    assert [one[:3] for one in Repair(values, [], 300).accidents] == [
        ("temporary change", 280, 282)
    ]


def test_a_jam_on_most_mornings_is_no_accident():
    rng, hour = np.random.default_rng(0), np.arange(24 * 120) % 24
    jam = np.repeat(rng.choice([0, 150, 300], 120), 24) * np.select(
        [hour == 7, hour == 8], [0.5, 1]
    )
    assert not Repair(50 + jam + noise(len(hour)), [24, 168], len(hour), 48).accidents


def test_a_launch_is_forecast_from_what_followed_it():
    result = study(series([*[0] * 110, *np.random.default_rng(0).poisson(20, 12)]), "y", 7)
    ahead = result.forecast()
    assert holds(ahead, 20) and (ahead.high - ahead.low).between(6, 25).all()
    assert "zero until it started on 2001-04-21" in result.notes[0]


@pytest.mark.parametrize("seed", range(12))
def test_no_row_of_a_repair_depends_on_a_later_one(seed):
    rng = np.random.default_rng(seed)
    values = 100 + (noise(300, seed).cumsum() if seed % 2 else noise(300, seed))
    for start in rng.integers(5, 295, 5):
        values[start : start + rng.choice([1, 2, 9, 300])] += rng.choice([-40, 60])
    values[(start := rng.integers(150, 290)) :] += 30 * np.minimum(np.arange(300 - start), 6)
    whole = Repair(values, [7], known=150, patience=4, are_periods=True)
    assert whole.accidents
    for stop in range(150, 300):
        part = Repair(values[:stop], [7], known=150, patience=4, are_periods=True)
        for name in ("plain", "shift", "factor", "slope", "is_one_off"):
            np.testing.assert_allclose(getattr(part, name), getattr(whole, name)[:stop], atol=1e-9)


def test_ordinary_series_have_nothing_to_report():
    results = [study(case.table, "y", len(case.future)) for case in made_up.clean(7, each=12)]
    assert sum(bool(one.accidents or one.effects) for one in results) <= 0.05 * len(results)


def shop(end, days=1200, freq="D"):
    times = pd.date_range(end=end, periods=days * (24 if freq == "h" else 1), freq=freq)
    return pd.Series(100 + 20.0 * (times.day_of_week >= 5) + 2 * noise(len(times)), times, name="y")


@pytest.mark.parametrize("year", [2023, 2024, 2025])
def test_christmas_keeps_its_date_through_a_leap_year(year):
    sales = shop(f"{year}-12-31")
    date = sales.index.strftime("%m%d")
    sales *= np.select([date == "1224", date == "1225"], [3, 0], 1)
    result = study(sales[:-10], "y", 10)
    np.testing.assert_allclose(result.forecast().forecast, sales[-10:], rtol=0.08)
    assert result.effects == ["dates of the year"] and not result.accidents
    assert "-100% on 25 December" in result.notes[0]


@pytest.mark.parametrize("freq", ["D", "h", "B"])
@pytest.mark.parametrize("which", ["is_month_start", "is_month_end"])
def test_a_day_of_the_month_is_learnt(freq, which):
    sales = shop("2024-09-03", 240, freq)
    sales[getattr(sales.index, which)] += 300
    past, future = sales[:"2024-08-27"], sales["2024-08-28":]
    result = study(past, "y", len(future))
    assert result.effects == ["days of the month"] and future.max() > 390
    np.testing.assert_allclose(result.forecast().forecast, future, atol=15)


@pytest.mark.parametrize("effect", [0.3, 1])
def test_holidays_are_used_only_if_they_help(effect):
    sales, days = shop("2024-04-05", 800), holidays.country_holidays("DE")
    sales[[day in days for day in sales.index]] *= effect
    result = study(sales[:-10], "y", 10, holidays="de")  # up to Easter, which moves
    np.testing.assert_allclose(result.forecast().forecast, sales[-10:], atol=9)
    assert ("holidays" in result.effects) == (effect < 1)
    assert ("Holidays did not clearly help" in result.not_modelled[0]) == (effect == 1)


def test_a_yearly_closure_and_the_day_after_a_holiday_are_learnt():
    sales, days = shop("2024-12-02", 1500), holidays.country_holidays("US")
    sales[(sales.index.month == 8) & (sales.index.day <= 14)] = 0
    sales[["Thanks" in days.get(day - pd.Timedelta(days=1), "") for day in sales.index]] *= 4
    for last in "2024-08-08", "2024-11-22":
        ahead = study(sales[:last], "y", 10, holidays="US").forecast()
        np.testing.assert_allclose(ahead.forecast, sales[ahead.index], rtol=0.1)


def test_holidays_without_rows_get_advice():
    sales, days = shop("2024-03-28", 800), holidays.country_holidays("DE")
    result = study(sales[[day not in days for day in sales.index]], "y", 7, holidays="DE")
    assert 'absent="zero"' in result.not_modelled[0]


@pytest.mark.parametrize(("code", "advice"), [("Germany!", "such as DE"), ("DE-XX", "BY")])
def test_an_unknown_country_or_region(code, advice):
    with pytest.raises(CourseError, match=advice):
        study(shop("2024", 30), "y", 1, holidays=code)


@pytest.mark.parametrize("freq", ["D", "W", "MS"])
def test_a_planned_price_is_used_and_a_useless_column_is_not(freq):
    price = np.repeat(np.random.default_rng(1).choice([8.0, 10, 12], 40), 3)
    truth = 300 - 15 * price
    table = series(truth + 2 * noise(120), freq).to_frame().assign(price=price, dice=noise(120, 2))
    table.iloc[-6:, 0] = np.nan
    result = study(table, "y", 6)
    np.testing.assert_allclose(result.forecast().forecast, truth[-6:], atol=5)
    assert result.effects == ["the column 'price'"] and "'dice' did not" in result.not_modelled[0]
    assert "'price' is filled in for only 6 of the 7" in " ".join(study(table, "y", 7).notes)


def test_median_regression_agrees_with_a_search():
    x = np.random.default_rng(0).normal(size=(60, 1))
    y = 3 * x[:, 0] + np.random.default_rng(1).standard_t(2, 60)
    slopes = np.linspace(0, 6, 6001)
    best = slopes[np.abs(y[:, None] - x * slopes).sum(axis=0).argmin()]
    assert median_regression(x, y, np.ones(60), 1e-6, 60) == pytest.approx(best, abs=0.03)


def test_zero_is_no_bound_without_evidence():
    celsius = np.linspace(25, 2, 150) + noise(150) / 3
    kelvin = study(series(celsius + 273.15), "y", 45).forecast() - 273.15
    np.testing.assert_allclose(study(series(celsius), "y", 45).forecast(), kelvin, atol=1.5)
    assert kelvin.forecast.iloc[-1] == pytest.approx(-5, abs=1.5)


@pytest.mark.parametrize(
    ("name", "values", "side", "bound", "reason"),
    [
        ("y", np.random.default_rng(0).poisson(0.8, 60), "low", 0, "a count"),
        ("y", np.maximum(noise(60) - 2.2, -2.5), "low", -2.5, "often been -2.5"),
        ("share %", np.linspace(30.5, 97, 60) + noise(60), "high", 100, "A percentage"),
    ],
)
def test_a_bound_with_evidence_holds_and_says_so(name, values, side, bound, reason):
    result = study(series(values, name=name), name, 12)
    assert result.forecast()[side].iloc[-1] == bound and reason in " ".join(result.notes)


def test_a_rare_count_gets_its_mean_and_a_range_from_zero():
    counts = np.random.default_rng(0).poisson(0.5, 365)
    ahead = study(series(counts), "y", 14).forecast()
    assert ahead.forecast.mean() == pytest.approx(0.5, abs=0.15) and (ahead.low == 0).all()
    sparse = study(series([1, 0, 2, 0, 1, 0, 0, 1, *[0] * 29, 2, 1], "MS"), "y", 12)
    assert (sparse.forecast().low == 0).all()


def test_a_price_that_moves_in_steps_may_move_again():
    result = study(series(np.repeat(9.99 + np.arange(7) / 2, 60)[:400], name="price"), "price", 14)
    ahead = result.forecast()
    assert np.allclose(ahead.forecast, 12.99) and ahead.high.iloc[-1] > 13.3
    assert "an average of" in result.summary
    once = study(series(np.repeat([9.99, 10.49], 200)), "y", 14).forecast()
    assert (once.high - once.low).min() > 1e-3


def test_two_years_give_a_range_that_fits_the_season_that_is_delivered():
    truth, values = seasonal(25, 12)
    ahead = study(series(values, "MS"), "y", 12).forecast()
    assert (ahead.high - ahead.low).max() < 20 and abs(ahead.forecast - truth[25:]).max() < 6


@pytest.mark.parametrize("wanders", [False, True])
def test_the_range_of_the_total_holds_about_four_in_five(wanders):
    held = []
    for seed in range(80):
        values = 500 + (noise(96, seed).cumsum() if wanders else noise(96, seed))
        result = study(series(values[:90], "YS", start="1900"), "y", 6)
        assert result.total().forecast == pytest.approx(result.forecast().forecast.sum())
        held.append(result.total().low <= values[90:].sum() <= result.total().high)
    assert 0.68 < np.mean(held) < 0.93


def test_a_wild_last_value_is_doubted_even_in_a_price():
    walk = 50 + noise(300).cumsum() / 5
    ahead = study(series([*walk, 10 * walk[-1]]), "y", 5).forecast()
    assert abs(ahead.forecast - walk[-1]).max() < 1 and holds(ahead, 9.9 * walk[-1])


def test_two_wild_values_in_opposite_ways_are_both_left_out():
    values = 1000 + 5 * noise(200)
    values[-10:-8] = 1900, 100
    (accident,) = Repair(values, [], 200).accidents
    assert accident[:3] == ("outlier", 190, 191)


def test_a_drop_by_a_share_is_not_over_on_a_quiet_day():
    shape = np.resize([100, 100, 100, 100, 100, 100, 4.0], 406)
    values = shape[:399] + noise(399) / 2
    values[-40:] *= 0.3
    result = study(series(values), "y", 7)
    assert found(result) == [("level shift", 359)]
    np.testing.assert_allclose(result.forecast().forecast, 0.3 * shape[399:], atol=1.5)


@pytest.mark.parametrize("seed", range(6))
def test_a_jump_from_near_zero_does_not_multiply_the_noise(seed):
    values = 0.5 + noise(60, seed) / 8
    values[-5:] += 30
    ahead = study(series(values, "YS", start="1950"), "y", 6).forecast()
    assert abs(ahead - 30.5).max(axis=None) < 3 and abs(ahead.forecast - 30.5).max() < 0.4


def test_an_hourly_meter_keeps_rising_and_is_less_sure_after_its_zeros():
    meter = 5e4 + (100 + 20 * noise(960)).cumsum()
    whole = study(series(meter[:-30], "h"), "y", 24).forecast()
    ahead = study(series([*meter[:-30], *[0] * 30], "h"), "y", 24).forecast()
    np.testing.assert_allclose(ahead.forecast, meter[-31] + 100 * np.arange(31, 55), atol=300)
    assert (ahead.high - ahead.low).iloc[0] > (whole.high - whole.low).iloc[-1] * 0.8


def test_a_steady_daily_trend_goes_on():
    truth = np.linspace(500, 200, 214)
    ahead = study(series(truth[:200] + noise(200)), "y", 14).forecast()
    assert abs(ahead.forecast - truth[200:]).mean() < 1.6


def test_a_fall_that_has_just_paused_is_no_floor():
    values = [*np.linspace(25, 3, 145).round(1), 2.5, 2.7, 2.5, 2.6, 2.5]
    assert study(series(values), "y", 45).forecast().forecast.iloc[-1] < 0


def test_an_old_accident_does_not_widen_the_range():
    _, values = seasonal(60, 12)
    without = study(series(values, "MS"), "y", 12).forecast()
    values[-15:] += 80
    np.testing.assert_allclose(
        study(series(values, "MS"), "y", 12).forecast() - 80, without, atol=4
    )


def test_a_range_grows_with_an_effect_and_leans_up_where_misses_are_shares():
    sales = shop("2024-12-20")
    sales[sales.index.day == 24] *= 4
    width = np.diff(study(sales, "y", 7).forecast()[["low", "high"]]).ravel()
    assert width[3] > 2.5 * width[2]
    ahead = study(series(np.exp(np.arange(80) / 20 + noise(80) / 2), "MS"), "y", 6).forecast()
    assert (ahead.low > 0).all() and (ahead.high + ahead.low).sum() > 2.1 * ahead.forecast.sum()


def test_a_payday_may_be_missed_once_and_is_no_date_of_the_year():
    sales = shop("2024-12-20")
    sales[(sales.index.day == 25) & (sales.index != "2023-03-25")] += 300
    assert study(sales, "y", 7).effects == ["days of the month"]


def test_a_holiday_at_the_weekend_may_change_nothing():
    sales, days = shop("2022-05-02", 1500), holidays.country_holidays("DE")
    sales[np.array([day in days for day in sales.index]) & (sales.index.day_of_week < 5)] = 30
    ahead = study(sales[:-4], "y", 4, holidays="DE").forecast()  # 1 May is a Sunday
    np.testing.assert_allclose(ahead.forecast, sales[-4:], rtol=0.15)


def test_an_offer_is_learnt_from_the_hours_that_have_sales():
    hours = np.arange(24 * 42)
    offer = (hours // 24 % 5 == 1) * 1
    truth = np.where(hours % 24 // 8 == 1, 40 + 20.0 * (hours % 8), 0) * (1 + offer)
    table = series(truth * (1 + noise(len(hours)) / 30), "h").to_frame().assign(offer=offer)
    table.iloc[-24:, 0] = np.nan
    np.testing.assert_allclose(study(table, "y", 24).forecast().forecast, truth[-24:], rtol=0.08)


def test_naming_models_adds_to_the_default():
    sales = shop("2024", 200)
    plain, named = study(sales, "y", 7), study(sales, "y", 7, models=["dense", "lstm"])
    assert named.choice == plain.choice != "persistence" and "Not trained" in named.notes[-1]
    pd.testing.assert_frame_equal(named.forecast(), plain.forecast())


def test_the_report_opens_in_plain_words(course, tmp_path):
    sales = shop("2024-06-30", 400) * np.linspace(1, 1.5, 400)
    sales.iloc[-40] = 9000
    sales.to_csv(tmp_path / "a.csv")
    command = "compare", tmp_path / "a.csv", "--target", "y", "--horizon", "1w", "--json"
    facts = json.loads(course(*command, "--report", tmp_path / "a.html")[1])
    opening = re.sub("<img.*?>", "", (tmp_path / "a.html").read_text()).split("The details")[0]
    total = re.search(r"a total of about ([\d,]+)", opening)[1].replace(",", "")
    assert float(total) == pytest.approx(1.5 * (5 * 100 + 2 * 120), rel=0.03)
    assert facts["total"]["forecast"] == pytest.approx(float(total), abs=5)
    assert [(one["kind"], one["time"][:10]) for one in facts["accidents"]] == [
        ("outlier", "2024-05-22")
    ]
    words = ["expect", "A weekly pattern", "Growth", "An outlier", "not modelled", "--holidays"]
    assert (places := [opening.index(word) for word in words]) == sorted(places)
    assert not re.search("theta|esized|persistence|regression|MAE|backtest", opening)


def test_the_page_for_many_series_needs_no_unfolding(tmp_path):
    shops = [series(100.0 * n + noise(20, n), "MS").to_frame().assign(Shop=n) for n in range(1, 34)]
    shops[0] = shops[0][:-3]
    many = study(pd.concat(shops).rename_axis("Month"), "y", 2, by="Shop")
    assert "ends on 2002-05-01, while" in many[1].notes[-1] and not many[2].notes
    assert "6 of 33 series" in report.forecast_plot(many).html()
    np.testing.assert_allclose(many.total().forecast, 200 * np.arange(1, 34), atol=6)
    report.save_report(many, tmp_path / "a.html")
    shown = (tmp_path / "a.html").read_text().split("<details>")[0]
    assert shown.count("cannot tell") == 33 and re.search(r"<td>6,(599|600|601)", shown)


@pytest.mark.parametrize(("end", "rows"), [("2024-03-30 23:00", 47), ("2024-10-26 23:00", 49)])
def test_local_hours_are_kept_through_a_coming_clock_change(end, rows):
    times = pd.date_range(end=end, periods=500, freq="h", tz="Europe/Berlin")
    result = study(
        pd.Series(20 + 9.0 * (times.hour == 8) + noise(500) / 9, times, name="y"), "y", 48
    )
    ahead = result.forecast()
    assert list(ahead.index) == list(pd.date_range(times[-1], periods=rows + 1, freq="h")[1:])
    assert list(ahead.index[ahead.forecast > 25].hour) == [8, 8] and " 08:00" in repr(result)
    assert result.total().forecast == pytest.approx(ahead.forecast.sum())
