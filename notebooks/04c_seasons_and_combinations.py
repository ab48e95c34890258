# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 04c · Seasons and combinations
#
# **You are handed a series that you know nothing about. How do you build its baseline?**

# %% [markdown] tags=["fragment"]
# Lesson 04b gave you three rules for a trend, and left two things open: how to find the season, and
# which rule to use.

# %% [markdown] tags=["notes"]
# **In this lesson** (a side trip, about 35 minutes, and 15 for the lab) you will find a period,
# take a season out and put it back, and combine several forecasts into one.

# %% tags=["slide"]
import numpy as np
import pandas as pd

from course import metrics, plots
from course.baselines import Average, Drift, Smoothing, Theta
from course.baselines.seasons import season
from course.claims import claim
from course.datasets import Record, load_co2, load_exchange_rate, load_traffic, load_weather
from course.exercises import check, guess, hint, solution
from course.exercises.lab04b import carry_on, unnamed_series
from course.scoreboard import Scoreboard
from course.task import Task

co2 = load_co2()
task = Task(co2, lookback=1, horizon=18)  # in months. The rules here need no window.
rows = task.rows("validation")
actual = task.targets(rows)
training = co2.series.iloc[task.splits["train"]]

plots.lines(
    {"CO₂": training},
    title="Carbon dioxide swings with the year, and climbs",
    source=f"{task.name}, training rows",
    alt="Eighteen years of monthly values: a yearly wave on a steady rise.",
    x="",
    y="parts per million (ppm)",
)

# %% [markdown]
# ## What repeats?
#
# The **autocorrelation** at a **lag** of $k$ says how much each value is like the one $k$ steps
# before. With $\bar{y}$ the mean:
#
# $$r_k = \frac{\sum_t (y_t - \bar{y})(y_{t-k} - \bar{y})}{\sum_t (y_t - \bar{y})^2}$$

# %% [markdown]
# It is near 1 if the two lie on the same side of the mean, near -1 if on opposite sides, and near 0
# if they agree no more than by chance. We compute it for CO₂, and for its monthly *changes*.
#
# **Predict:** at which lags, up to three years, is the autocorrelation of CO₂ itself positive?

# %%
alike = guess("?", a="at every lag", b="near whole years, not between", c="only at short lags")


# %% tags=["slide", "show-code"]
def autocorrelation(values, lag):
    centred = values - values.mean()
    return (centred[lag:] * centred[:-lag]).sum() / (centred**2).sum()


past = training.to_numpy()
lags = range(1, 37)
of_values = pd.Series({lag: autocorrelation(past, lag) for lag in lags})
of_changes = pd.Series({lag: autocorrelation(np.diff(past), lag) for lag in lags})

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.Plot(
    "The trend lifts every lag. In the changes, the year stands out",
    source=f"{task.name}, training rows",
    alt="The values' autocorrelation falls slowly. The changes' peaks at 12, 24 and 36 months.",
    x="lag (months)",
    y="autocorrelation",
    grid=(1, 2),
    sharey=True,
)
for ax, name, bars in zip(plot.axes, ["values", "changes"], [of_values, of_changes], strict=True):
    ax.bar(lags, bars, color=plots.BLUE)
    ax.set(title=name, xticks=range(0, 37, 6))
plot

# %%
always, at_two_years = (of_values > 0).all(), of_values[24] > 0
alike.reveal(a=always, b=at_two_years and not always, c=not at_two_years)

# %% tags=["nbval-check-output"]
claim(of_values.min() > 0.2, "the values are alike at every lag up to three years")
claim(of_changes.idxmax() == 12 and of_changes[6] < -0.3, "the changes show a period of 12")


# %% [markdown]
# A slow fall is the mark of a trend, or of a series that wanders. Evenly spaced peaks are the mark
# of a season, and give you its period.

# %% [markdown]
# ## Take the season out
#
# The mean of the year around each month has no season in it. Subtract that, and average what is
# left over all the Januaries, all the Februaries, and so on. The series without this pattern is
# **seasonally adjusted**, and the method is called **classical decomposition**. It sees each value
# as a trend, a season and a remainder:
#
# $$y_t = T_t + S_t + R_t$$


# %% tags=["slide", "show-code"]
def year_around(series):
    return series.rolling(12, center=True).mean()


def by_month(series):
    return series.groupby(series.index.month).mean().to_numpy()


pattern = by_month(training - year_around(training))
pattern = pattern - pattern.mean()  # so that it moves no year up or down
swing = pattern[task.times.month - 1]  # for every row of the record
adjusted = task.observed - swing
pattern.round(1)


# %% [markdown]
# Now any rule for a trend can forecast: take the season out, carry on what is left, and put the
# season back. Here is drift, 18 months ahead, with and without those two steps.


# %% tags=["show-code"]
def drift(values):
    """From each validation row, go on at the average slope so far."""
    return values[rows] + task.horizon * (values[rows] - values[0]) / rows


plain = metrics.mae(drift(task.observed), actual)
with_season = metrics.mae(drift(adjusted) + swing[rows + task.horizon], actual)
print(f"validation MAE: {plain:.2f} ppm without the season, {with_season:.2f} ppm with it")

# %% tags=["nbval-check-output"]
claim(with_season < plain / 3, "the season removes most of drift's error")

# %% [markdown]
# ## A season in a growing shop
#
# We make up a shop that grows fivefold, and sells half as much again each December.
#
# **Predict:** what will be left of December if we subtract an average December?

# %%
december = guess("?", a="nothing", b="a peak or a dip, the same way each year", c="dips and peaks")

# %%
months = pd.date_range("2010", periods=96, freq="MS")
sales = pd.Series(np.linspace(100, 500, 96) * np.where(months.month == 12, 1.5, 1), months)

subtracted = sales - by_month(sales - year_around(sales))[months.month - 1]
divided = sales / by_month(sales / year_around(sales))[months.month - 1]

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.lines(
    {"sales": sales, "season subtracted": subtracted, "season divided out": divided},
    title="A season that grows with the level has to be divided out",
    source="a made-up shop",
    alt="Subtracting leaves dips in early Decembers and peaks in late ones. Dividing, a line.",
    x="",
    y="items a month",
)

# %%
left = subtracted.diff()[months.month == 12]  # the step from each November
dips, peaks = left.min() < -20, left.max() > 20
december.reveal(a=not (dips or peaks), b=dips != peaks, c=dips and peaks)

# %% tags=["nbval-check-output"]
claim(divided.diff().std() < subtracted.diff().std() / 5, "dividing leaves the shop far smoother")

# %% [markdown]
# Subtracting takes too much from the early Decembers, and too little from the late ones. It suits
# an **additive** season, which is so many units above the trend. The shop's is **multiplicative**,
# so many *per cent* above it, and has to be divided out:
#
# $$y_t = T_t \times S_t \times R_t$$

# %% [markdown] tags=["notes"]
# The helper `season` tries both kinds, if the changes' autocorrelation shows a season at all. On
# CO₂, which grows little, they hardly differ.

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
# It returns a shift and a factor, and leaves the unused one at 0 or 1.
shop_shift, shop_factor = season(sales.to_numpy()[:, None], periods=[12], steps=1)
shift, factor = season(past[:, None], periods=[12], steps=1)
helper_adjusted = (past - shift[:-1, 0]) / factor[:-1, 0]
claim(np.ptp(shop_factor) > 0.3 and not shop_shift.any(), "the helper divides the shop's too")
claim(metrics.mae(helper_adjusted, adjusted[: len(past)]) < 0.2, "on CO₂ we agree within 0.2 ppm")


# %% [markdown]
# **Exercise.** Find a multiplicative season, in a series with no trend.


# %%
def seasonal_factors(values, period):
    """Return each place's mean over the mean of all `values`, which are whole cycles.

    seasonal_factors(np.array([1, 5, 3, 7]), 2) -> [0.5, 1.5]
    """
    ...


check(seasonal_factors)


# %% [markdown]
# ## Three rules, one forecast
#
# The helpers `Drift`, `Smoothing` and `Theta` each take the season out and put it back. One series
# cannot tell you which is best in general, so here are seven. We also try two ways to **combine**
# the three forecasts: their mean, and their **median**, which is the middle one. The median is the
# helper `Average`.


# %%
def averaged(record, step, horizon):
    """A task on the record's mean for each day (D), week (W), month (MS) or year (YS)."""
    means = record.series.resample(step).mean().to_frame()
    return Task(Record.on_grid(record.name, means, record.target, step), 1, horizon)


euro, traffic, weather = load_exchange_rate(), load_traffic(), load_weather()
weather = weather.part(slice(Task(weather).splits["test"].start))  # the test split stays shut
tasks = {
    "CO₂, 18 months": task,
    "CO₂, 3 years": averaged(co2, "YS", 3),
    "euro, 13 weeks": averaged(euro, "W", 13),
    "euro, 12 months": averaged(euro, "MS", 12),
    "traffic, 7 days": averaged(traffic, "D", 7),
    "traffic, 4 weeks": averaged(traffic, "W", 4),
    f"{weather.name}, 7 days": averaged(weather, "D", 7),
}

# %% [markdown]
# Each label gives the horizon. The units differ, so we divide each validation MAE by the lowest for
# its series. The winner scores 1.
#
# **Predict:** how many of the seven will the median win? And how bad will its worst be?

# %%
victories = guess("?", a="two at most", b="three or four", c="five or more")

# %% tags=["slide"]
rules = {"drift": Drift(), "smoothing": Smoothing(), "Theta": Theta()}
errors, trials = {}, {}
for label, one in tasks.items():
    trial = trials[label] = Scoreboard(one, intervals=False).add_all({**rules, "median": Average()})
    three = np.array([trial.forecasts(name)[0] for name in rules])
    errors[label] = {name: trial.mae(name) for name in trial.runs}
    errors[label]["mean"] = metrics.mae(three.mean(axis=0), one.targets(one.rows("validation")))

relative = pd.DataFrame(errors) / pd.DataFrame(errors).min()
relative.assign(worst=relative.max(axis=1)).T.round(2)

# %%
won = (relative.idxmin() == "median").sum()
victories.reveal(a=won <= 2, b=3 <= won <= 4, c=won >= 5)

# %% tags=["nbval-check-output"]
claim(relative.idxmin().nunique() >= 3, "the winner changes with the series")
claim((relative.idxmin() == "median").sum() <= 2, "the median seldom wins")
claim(relative.loc["median"].max() < 1.15, "it is always within 15% of the winner")
claim(relative.loc["mean"].max() > 1.3, "the mean is not: one bad forecast drags it along")
claim(relative.loc["persistence"].filter(like="euro").max() < 1.03, "the euro needs no trend")

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
same = [
    np.allclose(np.median([t.forecasts(name) for name in rules], axis=0), t.forecasts("median"))
    for t in trials.values()
]
claim(all(same), "Average is the median of the three")


# %% [markdown]
# That is what "hard to beat" means. Some rule nearly always does better than the median, but you
# learn which one only afterwards, and a wrong pick can cost you dearly. The mean is less safe here,
# because Theta pulls it down on CO₂.

# %% [markdown] tags=["notes"]
# Do not make too much of one table. These seven series come from four sources, and the yearly one
# has only six forecasts to score. `Smoothing` alone does about as well as the median. And on the
# euro, which wanders with no lasting trend, nothing does clearly better than persistence.

# %% [markdown]
# **Exercise.** Combine forecasts. With an even number of rules, the median is halfway between the
# middle two.


# %%
def middle_forecast(forecasts):
    """Given forecasts (rules, steps), return the median of the rules at each step.

    middle_forecast(np.array([[1, 8], [2, 4], [9, 5]])) -> [2, 5]
    """
    ...


check(middle_forecast)

# %% [markdown]
# ## Lab: six unnamed series
#
# You are handed six series, with no names, dates or units. Each needs a baseline for the next 12
# steps. Look at them in any way that you like, and pick the strongest rule for each.

# %% [markdown] tags=["fragment"]
# | Rule | It carries on |
# |---|---|
# | `"mean"` | the mean of the whole history |
# | `"persistence"` | the last value |
# | `"level"` | a smoothed level, with `alpha = 0.2` |
# | `"drift"` | the last value, at the average slope |
# | `"Holt"` | a smoothed level and slope, with `alpha = 0.5` and `beta = 0.1` |

# %% [markdown]
# With each rule, give the period of the season to take out first, or 1 for none. `carry_on(values,
# rule, period)` returns a pick's forecast. The series are made up, so `check` can score your picks
# on hundreds of ways in which each might go on. A pick passes if its error is within 10% of the
# strongest.

# %% tags=["slide"]
unnamed = unnamed_series()
plot = plots.Plot(
    "Which rule suits each series?",
    source="made-up series",
    alt="Six series of 200 steps. Some wander, some climb, and some swing to and fro.",
    x="step",
    grid=(2, 3),
    height=4.2,
)
for ax, (name, values) in zip(plot.axes, unnamed.items(), strict=True):
    ax.plot(values, color=plots.BLUE, linewidth=1)
    ax.set_title(name)
plot


# %% tags=["slide"]
def strongest_rules():
    """Return a rule and a period for each series: {"A": ("drift", 4), "B": ("mean", 1), ...}."""
    ...


check(strongest_rules)

# %% [markdown]
# ## Key points
#
# - The **autocorrelation** of the changes shows the period. Subtract an **additive** season, and
#   divide out a **multiplicative** one.
# - To forecast, take the season out, carry on what is left, and put the season back.
# - The median of a few sound rules seldom wins, and seldom loses by much.

# %% [markdown]
# ## Check yourself
#
# <details><summary>The changes of a daily series have autocorrelation peaks at lags 7, 14 and 21.
# What is its period?</summary>
#
# A week. Whatever repeats every week also repeats every two weeks, so take the first peak.
#
# </details>

# %% [markdown]
# <details><summary>Three rules forecast 100, 102 and 160. What do the mean and the median say? When
# does neither help?</summary>
#
# About 121, and 102. Neither helps when all the rules miss to the same side, as seasonal naive and
# climatology did on CO₂. A combination always lies between its members.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Hyndman and Athanasopoulos,
# [*Forecasting: Principles and Practice*](https://otexts.com/fpp3/), third edition: section 2.8 on
# autocorrelation, and section 3.4 on taking a season out.
#
# **Next:** [05 · The last value, in batches](05_the_last_value_in_batches.ipynb)
