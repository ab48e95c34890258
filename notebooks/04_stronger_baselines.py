# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 04 · Stronger baselines
#
# **Is "the same as now" still the rule to beat if you look 12 hours ahead? A week ahead? At road
# traffic?**

# %% [markdown] tags=["fragment"]
# A weak baseline flatters every model. It is worth a few minutes to find the strongest simple rule.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 40 minutes) you will build three more rules, see which one wins at which
# horizon, and put errors on a scale that works across series.

# %% tags=["slide"]
import numpy as np
import pandas as pd

from course import metrics, plots, progress
from course.baselines import Climatology, DampedPersistence, SeasonalNaive, TrainingMean
from course.claims import claim
from course.datasets import load_traffic, load_weather
from course.exercises import check, guess, hint, solution
from course.scoreboard import Scoreboard
from course.task import Task

weather = load_weather()
task = Task(weather, horizon=12)  # half a day ahead, for a change
rows = task.rows("validation")
actual = task.targets(rows)
training = weather.series.iloc[task.splits["train"]]

scores = {
    "persistence": metrics.mae(task.latest[rows], actual),
    "training mean": metrics.mae(np.full(len(rows), training.mean()), actual),
}
pd.Series(scores, name=f"{task.name}, MAE at 12 hours (°C)").to_frame().round(2)

# %% [markdown] tags=["fragment"]
# The **training mean** is lesson 01's lazy rule. Persistence is poor here too, because it offers
# noon's temperature for midnight.

# %% [markdown]
# ## Repeat the last cycle
#
# If a series repeats every $m$ steps (its **period**), copy the value from one period before the
# *target*. That is the **seasonal naive** rule. "Season" means any cycle here, even a day. For a
# horizon $h$ of at most $m$:
#
# $$\hat{y}_{t+h} = y_{t+h-m}$$

# %% tags=["show-code"]
seasonal = task.latest[rows + 12 - 24]
scores["seasonal naive"] = metrics.mae(seasonal, actual)
print(f"seasonal naive: MAE {scores['seasonal naive']:.2f} °C")


# %% [markdown]
# **Exercise.** If the horizon is longer than the period, the value one period before the target is
# still in the future. Then the last known cycle just goes on repeating. Write that.


# %%
def repeat_cycle(history, period, steps):
    """Return the next `steps` values, if the last `period` values of `history` repeat.

    repeat_cycle(np.array([1, 2, 3, 4, 5, 6, 7]), 3, 4) -> [5, 6, 7, 5]
    """
    ...


check(repeat_cycle)

# %% [markdown]
# ## Forecast what is usual
#
# **Climatology** ignores the present. It forecasts $u$, the usual value for the date and the hour:
# $\hat{y}_{t+h} = u_{t+h}$. The plainest version is a table of training averages, by month and
# hour.

# %% tags=["slide", "show-code"]
# 12 rows of months, by 24 columns of hours.
table = training.groupby([training.index.month, training.index.hour]).mean().unstack().to_numpy()
usual = table[task.times.month - 1, task.times.hour]  # for every row of the record

scores["climatology"] = metrics.mae(usual[rows + 12], actual)
print(f"climatology: MAE {scores['climatology']:.2f} °C")

# %% [markdown]
# ## Let the unusual fade
#
# How far the weather is from usual is its **anomaly**, $a_t = y_t - u_t$. Compare the two in winter
# and in summer.

# %%
anomaly = task.latest - usual
both = pd.DataFrame({"temperature": task.latest, "anomaly": anomaly}, task.times).iloc[rows]
monthly = both.groupby(both.index.month_name()).mean()
monthly.loc[["January", "July"]].rename_axis(f"{task.name}, validation means (°C)").round(1)

# %% tags=["nbval-check-output"]
claim(
    monthly.anomaly.std() < monthly.temperature.std() / 3,
    "the anomaly's mean changes far less with the month than the temperature's",
)

# %% [markdown]
# A series is **stationary** if its mean, its spread and its link to its own past are the same at
# all times. The temperature is not. The anomaly comes much closer, though a whole month can still
# be warm. That near **stationarity** lets one rule serve all year.

# %% [markdown]
# Climatology assumes that the anomaly vanishes at once. It is safer to keep a *share* $\phi_h$ of
# it, which we learn from the training rows. That is **damped persistence**:
#
# $$\hat{y}_{t+h} = u_{t+h} + \phi_h \, a_t$$

# %% [markdown]
# **Predict:** it is 5 °C warmer than usual now. How much of that is left in 12 hours?

# %%
remains = guess("?", a="under 0.5 °C", b="0.5 to 1.5 °C", c="over 1.5 °C")

# %% tags=["slide", "show-code"]
earlier = task.rows("train")
now, later = anomaly[earlier], anomaly[earlier + 12]
share = (now * later).sum() / (now * now).sum()  # the slope of the best line through zero

scores["damped"] = metrics.mae(usual[rows + 12] + share * anomaly[rows], actual)
print(f"share {share:.2f}, so {5 * share:.1f} °C is left")

# %%
remains.reveal(a=5 * share < 0.5, b=0.5 <= 5 * share <= 1.5, c=5 * share > 1.5)

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.bars(
    scores,
    title="Twelve hours ahead, three simple rules beat persistence",
    source=f"{task.name}, validation",
    x="MAE (°C)",
)

# %% [markdown]
# Forecasting a series from its own past is **autoregression**. Ours uses one past value, so it is
# an **AR(1)** model of the anomaly, fitted afresh for each horizon. The wider family is
# **ARIMA**$(p, d, q)$. It takes step-to-step changes $d$ times over, to make a series stationary,
# and forecasts those from $p$ past values and its own last $q$ misses. Persistence is
# ARIMA(0, 1, 0).

# %% [markdown]
# `course.baselines` has our rules. Its climatology draws a smooth curve through the day and the
# year in place of our table, so that nothing jumps on the first of the month. The curve is a
# weighted sum of sine and cosine waves, called **Fourier terms**. The board's *gain* is
# persistence's MAE minus the rule's.

# %%
rules = {
    "training mean": TrainingMean(),
    "seasonal naive": SeasonalNaive(period=24),
    "climatology": Climatology(),
    "damped": DampedPersistence(),
}
board = Scoreboard(task, intervals=False).add_all(rules)
board

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
claim(np.isclose(board.mae("seasonal naive"), scores["seasonal naive"]), "the seasonal rules agree")
claim(
    all(abs(board.mae(name) / scores[name] - 1) < 0.15 for name in rules),
    "the smooth rules score much like our tables",
)

# %% tags=["nbval-check-output"]
claim(board.ranking()[-2:] == ["persistence", "training mean"], "three rules beat persistence")


# %% [markdown]
# **Exercise.** Write damped persistence for one forecast.


# %%
def damped_forecast(now, usual_now, usual_later, share):
    """Return the forecast for the later time, keeping `share` of the present anomaly.

    damped_forecast(20.0, 16.0, 9.0, 0.5) -> 11.0
    """
    ...


check(damped_forecast)

# %% [markdown]
# ## From an hour to a week
#
# **Predict:** a week ahead, which has the lower error: persistence or climatology?

# %%
far = guess("?", a="climatology, by over 5%", b="persistence, by over 5%", c="they are within 5%")

# %%
horizons = [1, 3, 6, *range(12, 169, 12)]
boards = {
    h: Scoreboard(Task(weather, horizon=h), intervals=False).add_all(rules)
    for h in progress.each(horizons, "horizons")
}
errors = pd.DataFrame({name: {h: boards[h].mae(name) for h in horizons} for name in board.runs})

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.lines(
    dict(errors.drop(columns="training mean").items()),
    title="The further ahead you look, the less the present helps",
    source=f"{task.name}, validation",
    alt="Error by horizon. Persistence zigzags upwards, climatology is level, damped is lowest.",
    x="horizon (hours)",
    y="MAE (°C)",
)
plot.ax.set_xticks(range(0, 169, 24))
plot

# %%
ratio = errors.climatology[168] / errors.persistence[168]
far.reveal(a=ratio < 0.95, b=ratio > 1.05, c=0.95 <= ratio <= 1.05)

# %% tags=["nbval-check-output"]
claim(errors.persistence[1] < errors.climatology[1] / 2, "an hour ahead, persistence is far better")
claim(errors.persistence[168] > errors.climatology[168], "a week ahead, climatology is better")
claim(
    (errors.damped < 1.02 * errors.min(axis=1)).all(),
    "damped persistence is best, or within 2% of it, at every horizon",
)
claim(errors.damped[24] < errors.persistence[24], "at 24 hours too, it beats persistence")


# %% [markdown] tags=["notes"]
# Persistence zigzags, because it is at its best a whole number of days ahead. There it *is* the
# seasonal rule. Damped persistence slides from one extreme to the other as its share falls towards
# zero.
#
# Move the slider to see the forecasts behind those scores.


# %% jupyter={"source_hidden": true} tags=["slide"]
# The slider. Run this cell.
def show(horizon):
    kept = boards[horizon].fitted("damped").share
    title = f"{horizon} hours ahead, damped persistence keeps {kept:.0%} of the anomaly"
    plot = plots.forecasts(boards[horizon], ["damped", "persistence"], title, start=3000 - horizon)
    nearby = actual[3000 - 12 - 168 : 3000 + 240]  # the same scale for every horizon
    plot.ax.set_ylim(nearby.min() - 2, nearby.max() + 2)
    return plot


plots.slider(show, "horizon (hours)", [1, 6, 12, 24, 48, 96, 168], start=12)

# %% [markdown]
# ## Another series
#
# Here is the number of vehicles each hour on a motorway in Minnesota.

# %%
traffic = load_traffic()
plots.lines(
    {"vehicles": traffic.series["2017-05-01":"2017-05-21"]},
    title="Traffic is heavy by day, and light by night",
    source=traffic.name,
    alt="Three weeks of traffic. Weekdays have two sharp peaks, and weekends one low hump.",
    x="",
    y="vehicles an hour",
)

# %% [markdown]
# **Predict:** we forecast 24 hours ahead. Which wins: copying yesterday, copying last week, or the
# weather's climatology or damped persistence, which follow the day and the year?

# %%
on_the_road = guess("?", a="yesterday", b="last week", c="one of the weather's two rules")

# %% tags=["skip"]
road = Scoreboard(Task(traffic, horizon=24), intervals=False)
road.add("weekly rule", SeasonalNaive(period=168))
no_week = Climatology(cycles=["day", "year"])
road.add_all({"climatology, no week": no_week, "damped, no week": DampedPersistence(no_week)})

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.scoreboard(road, "On the road, the weekly rule wins")

# %%
first = road.ranking()[0]
on_the_road.reveal(a=first == "persistence", b=first == "weekly rule", c="no week" in first)

# %% tags=["nbval-check-output"]
rivals = ["persistence", "climatology, no week", "damped, no week"]
claim(
    road.mae("weekly rule") < min(map(road.mae, rivals)),
    "on traffic, the weekly rule beats the weather's rules",
)

# %% [markdown]
# The value from a week before the target beats the latest one, because persistence expects Friday's
# rush on Saturday, and Sunday's calm on Monday. Once you know that the week matters, you can tell
# climatology too. It then averages many Saturdays, where the weekly rule trusts just one.

# %% tags=["fragment"]
road.add("climatology with the week", Climatology(cycles=["day", "week"]))

# %% tags=["nbval-check-output"]
claim(road.ranking()[0] == "climatology with the week", "averaging many weeks is better still")

# %% [markdown]
# ## Scores without units
#
# Is a miss of 470 vehicles better than a miss of 2.3 °C? Two ratios make errors comparable.
#
# **Skill** is the share of a baseline's error that you removed,
# $1 - \mathrm{MAE} / \mathrm{MAE}_{\mathrm{baseline}}$. It is the board's "gain %". Zero is no
# better than the baseline, and 1 is perfect.

# %% [markdown]
# The **MASE** (mean absolute scaled error) divides by the average change over one period, in the
# $T$ *training* rows. That is the seasonal rule's error there.
#
# $$\mathrm{MASE} = \frac{\mathrm{MAE}}{\frac{1}{T-m} \sum_{t=m+1}^T \left|y_t - y_{t-m}\right|}$$

# %% [markdown] tags=["notes"]
# For hourly series the custom is the day, $m = 24$. Only a series with no season takes $m = 1$.

# %% tags=["slide"]
ratios = {}
for one, rule in [(boards[24], "damped"), (road, "weekly rule")]:
    past = one.task.observed[one.task.splits["train"]]
    happened = one.task.targets(one.task.rows("validation"))
    for name in (rule, "persistence"):
        ratios[one.task.name, name] = {
            "MAE": one.mae(name),
            "skill": metrics.skill(one.mae(name), one.mae("persistence")),
            "MASE": metrics.mase(one.forecasts(name)[0], happened, past, period=24),
        }
unitless = pd.DataFrame(ratios).T
unitless.round(2)

# %% tags=["nbval-check-output"]
on_weather, _, on_traffic, _ = unitless.itertuples()
claim(abs(on_weather.MASE - on_traffic.MASE) < 0.15, "the two rules have much the same MASE")
claim(on_traffic.skill > on_weather.skill + 0.05, "the weekly rule has more skill")


# %% [markdown] tags=["notes"]
# By the MASE, the two misses are about the same size. But look at persistence. At 24 hours it *is*
# the seasonal rule, and yet its MASE is not 1, because the validation years were easier or harder
# than the training years. So use the MASE to compare series, and skill to ask whether a model was
# worth it.

# %% [markdown]
# **Exercise.** Compute the MASE from an MAE, for a series with no season.


# %%
def scaled_error(error, training):
    """Return the MAE `error`, divided by the mean size of a one-step change in `training`.

    scaled_error(4.0, np.array([1, 3, 5])) -> 2.0
    """
    ...


check(scaled_error)

# %% [markdown]
# ## Key points
#
# - **Seasonal naive** copies the last cycle, **climatology** forecasts the usual, and **damped
#   persistence** adds to that a fading share of today's anomaly.
# - The anomaly is nearly **stationary**, and damped persistence is an **AR(1)** model of it.
# - The best rule depends on the series and on the horizon. Plot the series, and try them all.
# - For our task, the strongest rule is damped persistence. A model has to answer to it as well.
# - **Skill** and the **MASE** have no units. Scale the MASE by the season.

# %% [markdown]
# ## Check yourself
#
# <details><summary>You must forecast a shop's daily sales three days ahead. Which rule do you try
# first?</summary>
#
# Seasonal naive with a period of 7. Persistence would offer Wednesday's sales for Saturday.
#
# </details>

# %% [markdown]
# <details><summary>What is damped persistence with a share of 0? And with a share of 1, 24 hours
# ahead?</summary>
#
# With 0 it is climatology. With 1 it is nearly persistence, since the usual value hardly changes
# from one day to the next.
#
# </details>

# %% [markdown]
# <details><summary>A model has a skill of 0.6 against the training mean. Are you
# impressed?</summary>
#
# Not yet. On our task, persistence has that much or more. Skill means only as much as its baseline.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Hyndman and Athanasopoulos, [*Forecasting: Principles and
# Practice*](https://otexts.com/fpp3/), third edition: section 5.8 on the MASE, and section 7.4 on
# Fourier terms.
#
# **Next:** [05 · The last value, in batches](05_the_last_value_in_batches.ipynb), or first the
# side trip [04b · Trend and smoothing](04b_trend_and_smoothing.ipynb)
