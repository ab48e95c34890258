# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 01 · Tomorrow is like today
#
# **A colleague's model forecasts tomorrow's temperature to within 2.6 °C, on average. Is that
# good?**

# %% [markdown] tags=["fragment"]
# You cannot tell. A score means nothing until you know what you could have had for free.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 25 minutes) you will make a forecast with no model at all, measure its
# error, and put it on the scoreboard that every later model has to face.

# %%
import numpy as np
import pandas as pd

from course import plots
from course.claims import claim, jena_claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution
from course.scoreboard import Scoreboard
from course.task import Task

weather = load_weather()

# %% [markdown]
# ## Three parts of the past
#
# Before looking closely, we cut the record in three, in time order. Each part is called a
# **split**.
#
# - The first half is for **training**: models learn from it.
# - The next quarter is for **validation**: we compare models on it, since they have not learnt from
#   it.
# - The last quarter is the **test**. It stays shut until the comparing is over.

# %%
count = len(weather.series)
training = weather.series.iloc[: count // 2]
validation = weather.series.iloc[count // 2 : count * 3 // 4]

print(f"{weather.name}, training:   {training.index[0]} to {training.index[-1]}")
print(f"{weather.name}, validation: {validation.index[0]} to {validation.index[-1]}")

# %% [markdown]
# ## A forecast with no model
#
# Say it is 7 °C now. With no model at all, what would you say for this time tomorrow? Most people
# say 7 °C. That rule is called **persistence**, or the **naive forecast**: things stay as they are.

# %% [markdown] tags=["notes"]
# To try it on every hour at once, line up the temperatures with themselves, 24 rows later. A few
# hours may have no reading, which pandas writes as `NaN`. For "now" we then use the latest reading
# that there is (`ffill`, for *fill forwards*).

# %% tags=["slide", "show-code"]
now = validation.ffill().to_numpy()[:-24]
tomorrow = validation.to_numpy()[24:]

print("forecast:     ", now[:5])
print("what happened:", tomorrow[:5])

# %% tags=["slide"]
times = validation.index[24:]
plots.lines(
    {
        "what happened": pd.Series(tomorrow, times).iloc[3000:3240],
        "persistence": pd.Series(now, times).iloc[3000:3240],
    },
    title="Persistence is the real curve, one day late",
    source=f"{weather.name}, validation",
    alt="Ten days of temperature, and the same curve moved one day to the right.",
    x="",
    y="°C",
)

# %% [markdown] tags=["fragment"]
# The rule gets night and day right, because it looks exactly one day ahead. It misses whenever the
# weather changes.

# %% [markdown]
# ## How wrong is it?
#
# The **error** of a forecast is the forecast minus what happened. An hour with no reading has no
# error, so we leave it out.
#
# **Predict:** what will persistence's average error be?

# %%
average_error = guess(
    "?", a="within 0.5 °C of zero", b="0.5 to 2 °C from zero", c="further from zero"
)

# %% tags=["slide", "show-code"]
errors = now - tomorrow
errors = errors[~np.isnan(errors)]
print(f"{weather.name}, average error: {errors.mean():.2f} °C")

# %%
off = abs(errors.mean())
average_error.reveal(a=off < 0.5, b=0.5 <= off <= 2, c=off > 2)

# %% [markdown] tags=["fragment"]
# Almost zero! But the rule is not almost perfect. Days that were warmer than forecast cancel days
# that were colder. We want the *size* of each miss, whatever its sign.

# %% tags=["slide", "show-code"]
persistence_mae = np.abs(errors).mean()
print(f"{weather.name}, average size of the miss: {persistence_mae:.2f} °C")

# %% [markdown]
# That is the **mean absolute error**, or **MAE**. Papers write $y$ for what happened and $\hat{y}$
# ("y hat") for its forecast. Over $n$ forecasts:
#
# $$\mathrm{MAE} = \frac{1}{n} \sum_{t=1}^{n} |\hat{y}_t - y_t|$$

# %% [markdown] tags=["notes"]
# It is in degrees, and lower is better. It is also an average, so look at the misses behind it.

# %% tags=["slide"]
plot = plots.Plot(
    "Most misses are smaller than the MAE, and a few are far larger",
    source=f"{weather.name}, validation",
    alt="A histogram of the size of persistence's misses, mostly small, with a long tail.",
    x="size of the miss (°C)",
    y="number of forecasts",
)
plot.ax.hist(np.abs(errors), bins=np.arange(0, 18))
plot.baseline(persistence_mae, "MAE of persistence", vertical=True)
plot


# %% [markdown]
# **Exercise.** Turn the measure into a function that works for any forecast.


# %%
def mean_absolute_error(forecast, actual):
    """Two arrays of one shape, without NaN. Return the average size of the miss.

    mean_absolute_error(np.array([1, 5]), np.array([2, 2])) -> 2.0
    """
    ...


check(mean_absolute_error)


# %% [markdown]
# **Exercise.** How far ahead we forecast is the **horizon**. Ours is 24 hours. With a horizon $h$,
# persistence is $\hat{y}_{t+h} = y_t$. Line up a series for any horizon.


# %%
def now_and_later(values, horizon):
    """Return two arrays of equal length: values, and the values `horizon` steps after them.

    now_and_later(np.array([3, 1, 4, 1, 5]), 2) -> ([3, 1, 4], [4, 1, 5])
    """
    ...


check(now_and_later)

# %% [markdown]
# ## A baseline gives a score its meaning
#
# A simple rule whose score others must beat is a **baseline**. Which rule you pick matters. Here is
# a lazier one: always forecast the average temperature of the training years.
#
# **Predict:** how will its MAE compare with persistence's?

# %%
lazy = guess("?", a="up to a quarter higher", b="up to double", c="more than double")

# %%
average_mae = np.nanmean(np.abs(training.mean() - tomorrow))

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.bars(
    {
        "always the average": average_mae,
        "our imagined colleague": 2.6,
        "persistence": persistence_mae,
    },
    title="An error of 2.6 °C looks fine beside one rule, and poor beside the other",
    source=f"{weather.name}, validation",
    x="MAE (°C)",
)

# %%
times_worse = average_mae / persistence_mae
lazy.reveal(a=times_worse < 1.25, b=1.25 <= times_worse <= 2, c=times_worse > 2)

# %% tags=["nbval-check-output"]
claim(persistence_mae < average_mae / 2, "persistence has less than half the error of the average")
claim(persistence_mae < 2.6, "an MAE of 2.6 on this split is worse than persistence's")

# %% [markdown]
# Had we only tried the average, our colleague's model would look like a triumph. In fact, if it was
# scored on these hours, it is worse than a rule that costs one line. So set the baseline first, and
# make it the best simple rule that you can think of.

# %% [markdown]
# ## The scoreboard
#
# From here on, two helpers do this bookkeeping. A `Task` holds the splits and the horizon. A
# `Scoreboard` scores every forecaster on the same hours, and starts with persistence on it.
# (`intervals=False` hides columns that lesson 08 explains.)

# %% tags=["show-code"]
task = Task(weather, horizon=24)
board = Scoreboard(task, intervals=False)
board

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
claim(np.isclose(board.mae("persistence"), persistence_mae), "the scoreboard agrees with our sum")
jena_claim(task, abs(persistence_mae - 2.44) < 0.01, "persistence scores 2.44, as in the book")

# %% [markdown]
# ## Opening the test split
#
# There is nothing left to choose about persistence, so we may look at its test score. Only lessons
# 01, 07, 11 and 15 open this split, each at its end, and nothing is ever chosen on it.

# %%
board.table("test")

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check against the book. Run it, and read on.
# The book makes no forecast in the first five days of a split, so leave those out to compare.
like_the_book = board.errors("persistence", "test")[0, 119:].mean()
jena_claim(task, round(like_the_book, 2) == 2.62, "on the book's hours it scores the book's 2.62")

# %% [markdown] tags=["fragment"]
# The rule is the same, yet the score has moved: some years are more changeable than others. So
# compare two forecasters only on **the same split**. We never asked which hours our colleague's 2.6
# came from, and we should have.

# %% [markdown]
# ## Key points
#
# - **Persistence** forecasts that the future will equal the latest value.
# - The **MAE** is the average size of the miss, in the units of the data.
# - A score needs a **baseline**, measured in the same way on the same split. On Jena's validation
#   split, the score to beat is 2.44 °C.

# %% [markdown]
# ## Check yourself
#
# <details><summary>A forecaster's average error, with signs, is 0.0 °C. Is it a good one?</summary>
#
# Not necessarily. Misses in opposite directions cancel. It is right on average, and may be far off
# every single day.
#
# </details>

# %% [markdown]
# <details><summary>Would persistence do better or worse with a horizon of 12 hours?</summary>
#
# Worse, although that is nearer: it would offer the afternoon's temperature for the middle of the
# night. Try `Scoreboard(Task(weather, horizon=12))`.
#
# </details>

# %% [markdown]
# <details><summary>Model A scores 2.50 on Jena's test split, and model B 2.45 on its validation
# split. Which did better?</summary>
#
# A did. It beats persistence on its split (2.61), while B does not on its own (2.44). To be sure,
# score both on the same split.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Hyndman and Athanasopoulos, [*Forecasting: Principles and
# Practice*](https://otexts.com/fpp3/), third edition: section 5.2 on simple forecasting methods,
# and section 5.8 on measuring their errors.
#
# **Next:** [02 · An honest test](02_an_honest_test.ipynb)
