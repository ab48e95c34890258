# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 16 · Your own data
#
# **What comes next in *your* series, and how far can you trust that?**

# %% [markdown] tags=["fragment"]
# You now know how to find out: read the data with care, set the baselines, try small models, and
# ask whether a gain is real. This lesson does it all for any file with a time column.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 25 minutes) you will choose a forecaster by how it would have done in
# the past, forecast beyond the end of the data, and then do the same with a file of your own.

# %%
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from IPython.display import display

from course import plots, report
from course.claims import claim
from course.datasets import load_exchange_rate, load_traffic, read_file
from course.exercises import check, guess, hint, solution
from course.own_data import study

# %% [markdown]
# ## A file
#
# For practice, we save lesson 04's road traffic as a logger might: with semicolons, the day before
# the month, and -200 for "no reading".

# %%
traffic = load_traffic().series
scratch = tempfile.TemporaryDirectory()
path = Path(scratch.name) / "counter.csv"
export = traffic.fillna(-200).astype(int).rename("Vehicles").rename_axis("Time")
export.to_csv(path, sep=";", date_format="%d/%m/%Y %H:%M")
print(*path.read_text().splitlines()[:3], sep="\n")

# %% [markdown]
# A **silent misread** is the worst kind of fault, because every score after it is wrong, and looks
# fine. So where a file could mean two things, `read_file` stops and asks: here it would ask about
# the -200. **Always read the account** that comes back. Are the first and last times, the step and
# the range what you expect? (The manual's page *Your own data* lists all that it reads.)

# %% tags=["slide", "show-code"]
reading = read_file(path, target="Vehicles", missing=-200)
reading

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
claim(reading.record.series.equals(traffic), "read_file recovers the original series exactly")


# %% [markdown]
# **Exercise.** The step is not written anywhere in a file. Find it from the times, even if some are
# absent or out of order.


# %%
def usual_step(minutes):
    """minutes: each row's time, as whole numbers. Return the commonest gap between neighbours.

    usual_step(np.array([0, 15, 30, 90, 105])) -> 15
    """
    ...


check(usual_step)

# %% [markdown]
# ## Score what you will deliver
#
# You want the next 24 hours, all of them, from the last row of the file. So that is what to score.
# A **backtest** goes back to many past times, its **origins**. From each it forecasts every step,
# with only what was known by then. (The side trip 08b builds one.)

# %% [markdown]
# `study` reads the file and backtests a few methods. Its default, `average`, is a fixed
# **combination**: at each step, the middle one of three methods' forecasts. (The manual's page *How
# your series is forecast* describes each.)

# %% [markdown]
# **Predict:** persistence offers the present hour for all 24. Which step gains more: from that to
# repeating the last day, or from there to the best method on the board?

# %%
larger_step = guess("?", a="repeating the last day", b="all that comes after")

# %% tags=["skip"]
result = study(path, target="Vehicles", horizon="24h", missing=-200)
board = result.board
board

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.scoreboard(board, "Most of the gain comes from repeating a cycle")

# %% [markdown]
# There is no magic in those scores. Here is a backtest of three rules, by a plain loop over the
# same origins.

# %%
counts = traffic.ffill().to_numpy()
happened = np.append(traffic, [np.nan] * 24)  # the last origins look beyond the file
rules = {
    "persistence": lambda origin: counts[origin],
    "the last day": lambda origin: counts[origin - 23 : origin + 1],
    "a week ago": lambda origin: counts[origin - 167 : origin - 143],
}
by_hand = {}
for name, rule in rules.items():
    misses = [happened[origin + 1 : origin + 25] - rule(origin) for origin in board.origins()]
    by_hand[name] = np.nanmean(np.abs(misses))
    print(f"{name}: a mean miss of {by_hand[name]:,.0f} vehicles")

# %%
first_step = by_hand["persistence"] - by_hand["the last day"]
second_step = by_hand["the last day"] - board.mae(board.ranking()[0])
larger_step.reveal(a=first_step > second_step, b=first_step <= second_step)

# %% tags=["nbval-check-output"]
claim(first_step > 2 * second_step, "the daily cycle gives most of the gain")
claim(by_hand["a week ago"] < by_hand["the last day"], "the week adds some more")

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
members = [board.forecasts(name) for name in ("fading", "analogues", "regression")]
claim(
    np.isclose(by_hand["persistence"], board.mae("persistence")), "the board agrees with our loop"
)
claim(np.allclose(np.median(members, axis=0), board.forecasts("average")), "average is a median")

# %% [markdown]
# Another method takes the default's place only if it *clearly* beats it, since a small lead in one
# backtest is mostly luck.

# %%
print(result.verdict)

# %% [markdown] tags=["notes"]
# One number hides a lot, so look at some of the forecasts behind it.

# %% tags=["slide"]
plot = plots.past_forecasts(board, result.choice)
plot.figure.set_figheight(5)
plot

# %% [markdown]
# The winner was picked and judged on the same forecasts, which flatters it a little. For a fair
# figure, `study` can choose again without the last quarter of the file, and score *that* choice on
# the quarter. Look at it once, and choose nothing by it.

# %%
print(result.test_verdict)

# %% [markdown]
# ## Beyond the end of the file
#
# The winner now learns from all the rows, and forecasts from the last one. `low` to `high` is a
# range for 80% of the outcomes, which is worked out from the backtest's misses.
#
# **Predict:** the forecast starts at midnight. Where will its range be widest?

# %%
widest = guess("?", a="in the first hours", b="in the daytime", c="in the last hours")

# %% tags=["skip"]
ahead = result.forecast()
ahead.round().head(9)

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
report.forecast_plot(result)

# %%
width = (ahead.high - ahead.low).set_axis(ahead.index.hour)
widest.reveal(a=width.idxmax() < 6, b=6 <= width.idxmax() < 20, c=width.idxmax() >= 20)

# %% tags=["nbval-check-output"]
claim(width[7] > 2 * width[3], "the range is over twice as wide in the rush as at night")
claim(ahead.low.min() >= 0, "it never reaches below zero vehicles")

# %% [markdown]
# Misses are large when the traffic is heavy, so the range follows the level. On a series that
# wanders, it also widens with each step. The day's total has a range of its own.

# %%
print(result.summary)

# %% [markdown]
# ## When there is little data
#
# A DataFrame works as well as a file. Here is the euro again, but only three years of it, as one
# price a month.

# %%
monthly = load_exchange_rate().table.resample("ME").last().loc["2020":"2022"]
small = study(monthly, target="cents", horizon="3 months")
small.board

# %% tags=["slide"]
print(small.verdict)

# %% tags=["nbval-check-output"]
claim(small.board.verdict("average").startswith("cannot tell"), "so few forecasts cannot tell")
claim(
    small.choice == "average" != small.board.ranking()[0], "the default is kept, though not first"
)


# %% [markdown]
# A dozen forecasts that overlap are only a few pieces of evidence, and whoever leads on them was
# probably lucky. So `study` keeps to its combination, which is seldom the best, and seldom far
# behind.

# %% [markdown]
# **Exercise.** Rows are not examples. A model that trains on the first half of a file has
# fewer than you might think. Each example spans a window of `lookback` rows and then the
# `horizon`. Work out how many there are, if at least one fits.


# %%
def training_examples(rows, lookback, horizon):
    """The first rows // 2 rows are for training. How many examples fit wholly inside them?

    training_examples(20, 3, 2) -> 6
    """
    ...


check(training_examples)

# %% [markdown]
# ## Your turn
#
# Drag a CSV, TSV, text or xlsx file into the file list on the left. It needs a time column and at
# least one column of numbers. Fill in the first three lines, and run the cell. It shows the
# forecast, and saves a page that you can pass on, `my_report.html`, and the numbers as
# `my_forecast.csv`. (On Binder, do not upload anything confidential.)

# %% tags=["slide", "show-code"]
my_file = ""  # such as "sales.xlsx"
my_target = ""  # the column to forecast
my_horizon = "7"  # steps, or a duration such as "24h", "2w" or "6mo"

if my_file:
    mine = study(my_file, my_target, my_horizon)
    print(mine)
    display(report.forecast_plot(mine))
    report.save_report(mine, "my_report.html")
    report.save_csv(mine.forecast(), "my_forecast.csv")

# %% [markdown]
# If it stops to ask, add what it names to `study`, such as `dayfirst=True`. The same works in a
# terminal:
#
#     course inspect sales.xlsx --target Units
#     course compare sales.xlsx --target Units --horizon 7 --report sales.html --csv next.csv

# %% [markdown] tags=["notes"]
# To enter an idea of your own, give `study` whatever you would give `board.add`, such as
# `models=["lstm", my_forecaster]`. They are tried beside the default.

# %% [markdown]
# One check is yours alone. Every other numeric column may be an input, up to the forecast time.
# If one of them is really filled in later, such as a monthly total written on each day of its
# month, it is a leak. Remove it.

# %% [markdown]
# ## Key points
#
# - Check what was read before you look at any score.
# - Score what you will deliver: every step, from many origins. Then fit again on all the rows.
# - Keep to a fixed combination of a few methods, unless something clearly beats it.
# - Deliver a range with each forecast.

# %% [markdown]
# ## Check yourself
#
# <details><summary>A file's dates run from <code>01/03/2024</code> to <code>09/03/2024</code>. Why
# does the reader stop?</summary>
#
# They may be nine days of March, or the third of nine months. No number above 12 shows which comes
# first, so you have to say.
#
# </details>

# %% [markdown]
# <details><summary>On your sales data, a model removes 99% of the baseline's error. What do you
# do?</summary>
#
# Look for a leak, such as a column that was computed from later rows. Then check what was read.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Hyndman and Athanasopoulos, *Forecasting: Principles and Practice* (third edition),
# chapter 5, on judging forecasts and their ranges.
#
# **Next:** [19 · A river](19_a_river.ipynb), or first the side trip [17 · In Keras and
# PyTorch](17_in_keras_and_pytorch.ipynb)
