"""What a user finally gets for a series: each kind has a right answer, planted by the test."""

import json

import numpy as np
import pandas as pd
import pytest

from course._plumbing.formats import readable, spelt_out
from course.errors import CourseError
from course.forecaster import Forecaster
from course.own_data import study


def series(values, freq="D", name="y", start="2001-01-01"):
    return pd.Series(values, pd.date_range(start, periods=len(values), freq=freq), name=name)


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def ahead_of(values, horizon, **options):
    ahead = study(values, "y", horizon, **options).forecast()
    assert (ahead.low <= ahead.forecast).all() and (ahead.forecast <= ahead.high).all()
    return ahead


def dates(ahead):
    return [str(time.date()) for time in ahead.index]


def test_a_weekly_pattern_is_continued_with_its_dates():
    ahead = ahead_of(series(np.resize([5.0, 1, 2, 3, 4, 9, 7], 200)), "3d")
    assert dates(ahead) == ["2001-07-20", "2001-07-21", "2001-07-22"]
    np.testing.assert_allclose(ahead.forecast, [4, 9, 7], atol=1e-6)
    assert (ahead.high - ahead.low).between(1e-3, 1.1).all()  # no miss yet is no certainty


def test_a_shape_that_scales_with_a_wandering_level_is_kept_at_every_step():
    level = np.repeat(100 + 2 * noise(52).cumsum(), 7)
    shape = np.array([1, 1, 1, 1, 1, 0.2, 0.05])
    ahead = ahead_of(series(level * np.resize(shape, 364) * (1 + noise(364, 1) / 100)), "7d")
    np.testing.assert_allclose(ahead.forecast, level[-1] * shape, rtol=0.04)
    assert (ahead.high - ahead.low).iloc[-1] < (ahead.high - ahead.low).iloc[0] / 2


def test_a_late_shift_of_level_is_followed():
    ahead = ahead_of(series(np.where(np.arange(1000) < 850, 100, 200) + 2 * noise(1000)), 7)
    np.testing.assert_allclose(ahead.forecast, 200, atol=3)


@pytest.mark.parametrize("place", [-1, -4])
@pytest.mark.parametrize("value", [0, 1000])
def test_a_lone_wild_value_does_not_move_the_forecast(place, value):
    values = 100 + 3 * noise(200, seed=3)
    values[place] = value
    result = study(series(values), "y", 7)
    ahead = result.forecast()
    np.testing.assert_allclose(ahead.forecast, 100, atol=4)
    in_doubt = "far from those before" in " ".join(result.notes)
    assert (
        in_doubt
        == (place == -1)
        == ((ahead.low < value) & (value < ahead.high) | (ahead.low == 0)).all()
    )


@pytest.mark.parametrize("slope", [110, -110])
@pytest.mark.parametrize("days", [4, 10, 30])
def test_a_sudden_steep_slope_is_not_taken_for_wild_values(slope, days):
    changes = 9 + 2 * noise(600, seed=4)
    changes[-days:] += slope
    values = 10_000 + changes.cumsum()
    result = study(series(values), "y", 7)
    assert "far from those before" not in " ".join(result.notes)
    assert result.forecast().forecast.iloc[0] == pytest.approx(values[-1], abs=1.3 * abs(slope))
    if days > 4:
        assert result.forecast().forecast.iloc[0] == pytest.approx(values[-1] + slope + 9, abs=40)


@pytest.mark.parametrize("rate", [0.95, 1.08])
def test_growth_and_decay_by_a_share_go_on(rate):
    values = 100 * rate ** np.arange(74) * (1 + noise(74) / 200)
    np.testing.assert_allclose(ahead_of(series(values[:60]), 14).forecast, values[60:], rtol=0.05)


def test_on_plain_noise_the_first_step_is_as_unsure_as_the_last():
    widths = [np.diff(ahead_of(series(50 + noise(120, n)), 30)[["low", "high"]]) for n in range(9)]
    np.testing.assert_allclose(np.mean(widths, axis=0)[[0, -1]], 2 * 1.28, rtol=0.3)


def test_habits_follow_the_local_clock_through_a_change():
    times = pd.date_range("2024-02-01", "2024-04-04 23:00", freq="h", tz="Europe/Berlin")
    values = pd.Series(20 + 10.0 * (times.hour == 8) + noise(len(times)) / 9, times, name="y")
    ahead = ahead_of(values, "24h", models=["average"])
    assert str(ahead.forecast.idxmax()) == "2024-04-05 08:00:00+02:00" and ahead.index[0].hour == 0


@pytest.mark.parametrize(("freq", "horizon", "steps"), [("D", "1mo", 30), ("W", "1y", 52)])
def test_months_are_counted_on_the_calendar(freq, horizon, steps):
    assert len(ahead_of(series(noise(100), freq), horizon, models=["theta"])) == steps


def test_a_weekday_that_has_long_been_closed_is_not_forecast():
    values = series(noise(500))
    ahead = ahead_of(values[(values.index.day_of_week < 6) | (values.index < "2002")], 12)
    assert "Sunday" not in ahead.index.day_name()


def test_a_running_total_never_falls():
    total = np.random.default_rng(0).poisson(0.7, 400).cumsum()
    total[-1] += 50  # a campaign on the last day
    ahead = ahead_of(series(total), 14)
    assert ahead.low.min() >= total[-1] and ahead.forecast.iloc[-1] > total[-1] + 7


def test_a_short_trend_goes_on_and_the_verdict_is_modest():
    result = study(series(100 + 10 * np.arange(24) + noise(24), "MS"), "y", 3)
    np.testing.assert_allclose(result.forecast().forecast, [340, 350, 360], atol=3)
    assert "cannot tell" in result.verdict and result.choice == "average"
    assert set(result.board.table().verdict.str[:11]) == {"", "cannot tell"}


@pytest.mark.parametrize("months", [24, 36])
def test_two_cycles_are_enough_for_a_season(months):
    year = np.array([790, 740, 900, 950, 1000, 1020, 1000, 980, 1050, 1100, 1290, 2000])
    ahead = ahead_of(series(np.resize(year, months) + 8 * noise(months), "MS"), 3)
    np.testing.assert_allclose(ahead.forecast, year[:3], rtol=0.04)


def test_hourly_data_has_a_day_and_a_week():
    times = pd.date_range("2001-01-01", periods=24 * 7 * 8 + 24 * 5, freq="h")  # ends on a Friday
    day = 50 + 20 * np.sin(np.arange(24) * 2 * np.pi / 24)
    values = day[times.hour] - 20 * (times.day_of_week >= 5) + noise(len(times))
    result = study(series(values, "h"), "y", "24h", models=["theta"])
    assert abs(result.board.beyond("theta") - (day - 20)).mean() < 1.5
    assert abs(result.forecast().forecast - (day - 20)).mean() < 3


def test_a_random_walk_stays_put_and_its_range_grows_with_the_root_of_the_step():
    walk = 500 + noise(1000).cumsum()
    result = study(series(walk), "y", 25)
    ahead, width = result.forecast(), np.diff(result.forecast()[["low", "high"]]).ravel()
    assert abs(ahead.forecast - walk[-1]).max() < 4 and (np.diff(width) > 0).all()
    np.testing.assert_allclose(width[[0, -1]], 2 * 1.28 * np.array([1, 5]), rtol=0.25)
    assert result.choice == result.strongest_rule


def test_ranges_hold_about_four_outcomes_in_five():
    walks = 500 + np.random.default_rng(0).normal(size=(150, 56)).cumsum(axis=1)
    held = []
    for walk in walks:
        ahead = ahead_of(series(walk[:50], "YS", start="1950"), 6)
        held.append((ahead.low <= walk[50:]) & (walk[50:] <= ahead.high))
    assert 0.74 < np.mean(held) < 0.88


def test_what_is_always_zero_at_night_is_zero_tonight():
    sun = np.resize(np.maximum(0, np.sin((np.arange(24) - 6) * np.pi / 12)).round(6), 24 * 40)
    ahead = ahead_of(series(sun * np.repeat(3 + noise(40) / 2, 24), "h"), "24h", models="fading")
    assert (ahead[sun[:24] == 0] == 0).all(axis=None) and ahead.forecast.iloc[12] > 2


@pytest.mark.parametrize(("horizon", "steps"), [("24h", 8), ("3h", 3), ("1w", 40), (10, 10)])
def test_closed_hours_are_not_forecast(horizon, steps):
    times = pd.date_range("2023-01-02 09:00", periods=400 + steps, freq="bh")
    values = pd.Series(5.0 * times.hour + noise(len(times)), times, name="y")
    ahead = ahead_of(values.iloc[:400], horizon, models=["average"])
    assert list(ahead.index) == list(times[400:])
    np.testing.assert_allclose(ahead.forecast, 5 * ahead.index.hour, atol=2)


@pytest.mark.parametrize("days", ["Mon Tue Wed Thu Fri Sat", "Mon Wed Fri", "Mon Tue Wed Thu Fri"])
def test_closed_weekdays_are_not_forecast_even_after_a_stray_row(days):
    times = pd.bdate_range("2023-01-02", periods=127, freq="C", weekmask=days)
    values = pd.Series(100.0 + 15 * times.day_of_week + noise(127), times, name="y")
    stray = pd.Series([50.0], [pd.Timestamp("2023-02-05")], name="y")
    ahead = ahead_of(pd.concat([values.iloc[:120], stray]), 7)
    assert list(ahead.index) == list(times[120:])
    np.testing.assert_allclose(ahead.forecast, 100 + 15 * ahead.index.day_of_week, atol=3)


def test_readings_missing_by_chance_close_nothing():
    values = series(noise(24 * 30), "h").sample(frac=0.7, random_state=0).sort_index()
    assert ahead_of(values, "1w", models=["theta"]).index.to_series().diff().nunique() == 1


@pytest.mark.parametrize(
    ("start", "freq"),
    [
        ("2016-01-15", pd.DateOffset(months=1)),
        ("2016-01-30", pd.DateOffset(months=1, day=30)),
        ("2016-02-10", pd.DateOffset(months=3)),
        ("1990-07-04", pd.DateOffset(years=1)),
        *(("2016", freq) for freq in ("MS", "ME", "BME", "BMS", "BQE", "WOM-2TUE", "LWOM-FRI")),
    ],
    ids=str,
)
def test_monthly_dates_keep_their_day(start, freq):
    whole = series(noise(33), freq, start=start)
    assert list(ahead_of(whole.iloc[:30], 3).index) == list(whole.index[30:])


def test_blank_rows_that_are_dated_ahead_are_the_future():
    values = series([*noise(400), *[np.nan] * 14])
    assert list(ahead_of(values, 7).index) == list(values.index[400:407])


@pytest.mark.parametrize(("rows", "horizon"), [(3, 1), (4, 12), (14, 6), (300, 200)])
def test_little_data_is_still_forecast(rows, horizon):
    assert len(ahead_of(series(10 + noise(rows)), horizon)) == horizon


def test_steps_that_could_not_be_tried_are_called_a_guess():
    verdict = study(series(noise(40)), "y", 30, models="theta").verdict
    assert "up to 20 days ahead" in verdict and "a guess" in verdict


def test_a_model_is_recommended_when_another_column_foretells_the_target():
    cause = series(noise(600), "MS", "cause")
    result = study(pd.concat([cause, (1e6 + 50 * cause.shift(2)).rename("y")], axis=1), "y", "2mo")
    assert result.choice == "linear" and "worth it" in result.verdict
    assert "Resized for this series: linear" in repr(result)
    np.testing.assert_allclose(result.forecast().forecast, 1e6 + 50 * cause.iloc[-2:], atol=15)


def test_the_backtest_agrees_with_a_plain_loop():
    values = noise(80).cumsum()
    board = study(series(values), "y", 4, models=["persistence"]).board
    misses = [
        abs(values[row] - later) for row in board.origins() for later in values[row + 1 :][:4]
    ]
    assert board.mae("persistence") == pytest.approx(np.mean(misses))
    assert board.origins()[-1] == 78 and board.origins("test")[0] >= 59


@pytest.mark.parametrize("name", ["seasonal", "damped", "average", "theta", "linear", "lstm"])
def test_no_backtest_forecast_sees_what_follows_its_origin(name):
    values = 50 + np.resize([0, 1, 2, 3, 9, 5, 0], 2400) + noise(2400).cumsum()
    changed = np.where(np.arange(2400) < 1500, values, 20 * noise(2400, 1))
    one, other = (study(series(v), "y", 3, models=[name]).board for v in (values, changed))
    before = one.origins() < 1500
    np.testing.assert_allclose(one.forecasts(name)[:, before], other.forecasts(name)[:, before])


def test_the_test_scores_a_choice_that_never_saw_its_rows():
    values = series(noise(800))
    cause = values.shift(-1).rename("cause").where(np.arange(800) >= 450, noise(800, 1))
    table = pd.concat([values, cause], axis=1)
    result = study(table, "y", 1, models={"told": lambda windows: windows[:, -1, 1]})
    marked = result.board.table("test")["chosen without these rows"]
    alone = study(table[:600], "y", 1, models={"told": lambda windows: windows[:, -1, 1]}).choice
    assert list(marked[marked == "yes"].index) == [alone] != [result.choice] == ["told"]


class Climber(Forecaster):
    def fit(self, task, seed=0):
        rows = task.rows("train")
        self.rise = np.mean(task.targets(rows) - task.latest[rows])

    def predict(self, task, rows):
        return task.latest[rows] + self.rise


def test_a_forecaster_of_your_own_is_fitted_for_each_step():
    result = study(series(3.0 * np.arange(200)), "y", 3, models=[Climber(), "persistence"])
    assert result.board.mae("Climber") == 0 and "average" in result.board.runs
    np.testing.assert_allclose(result.board.beyond("Climber"), [600, 603, 606])
    with pytest.raises(CourseError, match="one of our models"):
        study(series(noise(50)), "y", 1, models={"theta": Climber()})


@pytest.mark.parametrize("name", ["dense", "conv", "transformer", "best"])
def test_each_kind_of_network_forecasts_every_step(name):
    wave = np.sin(np.arange(2404) * 2 * np.pi / 17)
    result = study(series(wave[:2400] + noise(2400) / 50), "y", 4, models=[name])
    ahead = result.board.beyond(name)
    assert len(set(ahead)) == 4
    # A pooled convnet cannot tell where in the wave it is: that is lesson 10.
    assert name == "conv" or abs(ahead - wave[2400:]).mean() < 0.2
    assert name == "conv" or result.board.verdict(name) == "beats"


@pytest.fixture
def arguments(tmp_path):
    name = "<b>$ per $x^</b>"
    series(np.arange(300.0) % 7, name=name).to_csv(tmp_path / "mine.csv")
    return "compare", tmp_path / "mine.csv", "--target", name, "--horizon", "2d"


def test_the_command_the_csv_and_the_report_give_one_forecast(course, arguments, tmp_path):
    outputs = "--report", tmp_path / "out.html", "--csv", tmp_path / "out.csv"
    code, printed, _ = course(*arguments, "--json", "--test", *outputs)
    page, saved = (tmp_path / "out.html").read_text("utf-8"), pd.read_csv(tmp_path / "out.csv")
    result = json.loads(printed)
    assert code == 0 and result["test_choice"] in result["models"]
    assert [row["forecast"] for row in result["forecast"]] == pytest.approx([6, 0])
    assert list(saved.time) == ["2001-10-28", "2001-10-29"]
    assert list(saved.forecast) == pytest.approx([6, 0]) and "Sun 2001-10-28" in page
    assert "<b>" not in page and "&lt;b&gt;$ per $x^" in page and page.count("data:image/png") == 3
    assert "Sun 2001-10-28" in course(*arguments)[1]


@pytest.mark.parametrize("option", ["--report", "--csv"])
def test_a_result_cannot_replace_the_data(course, arguments, option):
    before = arguments[1].read_bytes()
    assert course(*arguments, option, arguments[1])[0] == 2
    assert arguments[1].read_bytes() == before


@pytest.mark.parametrize(("horizon", "message"), [("36h", "multiple"), ("9999", "Too little data")])
def test_an_impossible_horizon(course, arguments, horizon, message):
    code, _, error = course(*arguments[:-1], horizon)
    assert code == 2 and message in error


def test_very_small_and_very_large_numbers():
    assert (spelt_out(2e-6), spelt_out(2e13), spelt_out(1234.5)) == (
        "0.000002",
        "20 trillion",
        "1234.5",
    )
    assert readable(2.04e13, error=4e11) == "20,400.0 billion"
    assert readable(2.04e13, error=4e13, size=2e13) == "20.40 trillion"
    assert readable(2.1e-6, error=3e-6) == "0.000002100"
