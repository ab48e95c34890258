# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 02 · An honest test
#
# **Your new forecast beats persistence by a mile. Should you celebrate?**

# %% [markdown] tags=["fragment"]
# First look for a **leak** (*data leakage*, or *look-ahead bias*): a way for the forecast to use
# something that nobody could have known at the time. A leak raises no error. It only makes the
# score too good.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 35 minutes, and 20 for the lab) you will cut a record into a model's
# inputs, look for leaks in the inputs, the split, the scaling and the gaps, and then hunt them in
# someone else's code.

# %%
import numpy as np
import pandas as pd

from course import plots
from course.claims import claim, jena_claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution
from course.exercises.lab02 import valley
from course.scoreboard import Scoreboard
from course.task import Task

weather = load_weather()
task = Task(weather, lookback=120, horizon=24)

# %% [markdown]
# ## Windows
#
# Persistence looks at one number. Our models will see a **window**: every quantity for the last 120
# hours (the **lookback**), up to and including now. The number to forecast, the temperature 24
# hours after the window's last row, is the **target**. One window with its target is an
# **example**.

# %% tags=["slide", "show-code"]
values = weather.table.ffill().to_numpy()
column = task.target_column  # where the temperature is

row = 5000  # this row is "now"
window = values[row - 119 : row + 1]
target = values[row + 24, column]
window.shape  # (hours, quantities)

# %% tags=["slide"]
plot = plots.Plot(
    "A forecast may use the window, and nothing to the right of it",
    source=f"{weather.name}, training",
    alt="Five days of temperature up to now, then a day that is unseen, then the target as a dot.",
    x="hours from now",
    y="°C",
)
plot.ax.plot(range(-119, 1), window[:, column], label="the window")
plot.ax.plot(range(25), values[row : row + 25, column], ":", color="grey", label="the future")
plot.ax.plot(24, target, "o", label="the target")
plot.baseline(window[-1, column])
plot

# %% [markdown] tags=["notes"]
# The task cuts the same windows, and hands them out a few hundred at a time. Such a group is a
# **batch**. (It also keeps the temperature of every row: `task.observed` as measured, and
# `task.latest` with each gap filled.)

# %% tags=["notes"]
windows, targets = next(task.batches("train", size=256))
print(windows.shape, targets.shape)  # (examples, hours, quantities) and (examples,)

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
claim(
    np.array_equal(task.windows([row])[0], window) and task.targets([row])[0] == target,
    "the task cuts the same window and target as we did",
)


# %% [markdown]
# **Exercise.** Write persistence again, this time for a batch of windows.


# %%
def persistence(windows, column):
    """windows: (examples, hours, quantities). Return each one's latest value in `column`.

    persistence(np.array([[[1, 10], [2, 20], [3, 30]]]), 1) -> [30]
    """
    ...


check(persistence)


# %% [markdown]
# ## The inputs
#
# Today might be a freak day. So here is an idea: smooth the series first, by averaging each hour
# with the same hour on neighbouring days, and forecast that. pandas has a `rolling` average, and
# `center=True` is a popular option because the smooth curve then does not lag behind.


# %%
def smoothed(temperature, center):
    same_hour = temperature.groupby(temperature.index.hour)
    return same_hour.transform(lambda days: days.rolling(3, center=center).mean()).to_numpy()


temperature = weather.series.ffill()
rows = task.rows("validation")  # every row that is "now" for a validation forecast


def score(forecast):
    return np.abs(forecast[rows] - task.targets(rows)).mean()


# %% [markdown]
# **Predict:** which will have the lowest MAE?

# %%
lowest = guess(
    "?",
    a="persistence",
    b="the centred average of three days",
    c="the average of the last three days",
)

# %%
scores = {
    "persistence": score(temperature.to_numpy()),
    "smoothed, center=False": score(smoothed(temperature, center=False)),
    "smoothed, center=True": score(smoothed(temperature, center=True)),
}

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.bars(
    scores, "One option seems to beat persistence", f"{weather.name}, validation", "MAE (°C)"
)

# %%
plain, behind, centred = scores.values()
lowest.reveal(
    a=plain < min(behind, centred), b=centred < min(plain, behind), c=behind < min(plain, centred)
)

# %% [markdown]
# That is a bigger gain than any honest model will make on this task. Three days *centred* on today
# are yesterday, today and **tomorrow**. A third of the forecast is the answer.
#
# You need not spot a leak by reading the code. There is a test: **change the future, and see
# whether the forecast changes.**

# %% tags=["slide", "show-code"]
now = rows[1000]
tampered = temperature.copy()
tampered.iloc[now + 1 :] += 30

moved = {}
for center in (False, True):
    moved[center] = smoothed(tampered, center)[now] - smoothed(temperature, center)[now]
    print(f"center={center}: the forecast moves by {moved[center]:.1f} °C")

# %% tags=["nbval-check-output"]
claim(scores["smoothed, center=True"] < 0.85 * scores["persistence"], "the leak flatters the score")
claim(moved[True] > 1 and abs(moved[False]) < 1e-6, "changing the future exposes it")


# %% [markdown] tags=["notes"]
# The scoreboard runs this test on each forecaster of yours, and gives no score to one that fails.

# %% [markdown]
# ## The split
#
# In much of machine learning, you shuffle the examples and hold out a random few. Why did we cut by
# time?
#
# Take a forecaster that only remembers. Given a window, it finds the most similar one that it has
# seen, and repeats what followed. We compare the last 12 hours of each window, on the common scale
# that the next section explains. You can skip the arithmetic inside the function.


# %%
def score_by_memory(seen, asked, apart=0):
    """It may recall only examples that lie more than `apart` hours from the one asked about."""
    memory = np.hstack([task.scaled[seen - back] for back in range(12)])
    questions = np.hstack([task.scaled[asked - back] for back in range(12)])
    # The closest example has the smallest squared distance. This is that, less a constant.
    size = (memory**2).sum(axis=1)
    closest = [
        np.argmin(np.where(np.abs(seen - hour) > apart, size - 2 * (memory @ question), np.inf))
        for hour, question in zip(asked, questions, strict=True)
    ]
    return np.abs(task.targets(seen[closest]) - task.targets(asked)).mean()


# %% [markdown]
# **Predict:** a forecaster only remembers. We ask it about 1,000 hours that it has not seen. They
# are either picked at random from the training years, or taken from the later, validation years.
# Where will its MAE be lower?

# %%
easier = guess("?", a="on the random hours", b="on the later hours", c="the same, within 3%")

# %%
rng = np.random.default_rng(0)
shuffled = rng.permutation(task.rows("train"))
held_out, seen = shuffled[:1000], shuffled[1000:]

by_split = {
    "memory, hours held out at random": score_by_memory(seen, held_out),
    "memory, later hours": score_by_memory(seen, rng.choice(rows, 1000, replace=False)),
    "persistence, later hours": scores["persistence"],
}

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.bars(by_split, "A random split rewards mere memory", weather.name, "MAE (°C)")

# %%
at_random, later, baseline = by_split.values()
ratio = at_random / later
easier.reveal(a=ratio < 0.97, b=ratio > 1.03, c=0.97 <= ratio <= 1.03)

# %% tags=["nbval-check-output"]
claim(at_random < 0.92 * later, "the random split makes memory look better than it is")
jena_claim(task, at_random < baseline < later, "it even seems to beat persistence")

# %% [markdown]
# After a shuffle, the hour before and the hour after a held-out example are almost always among
# those seen, with nearly the same window and nearly the same target. Are such twins the cause, or
# are the later years just harder? A **control** changes one thing, to tell two explanations apart.
# We ask about the very same hours, but forbid any memory from within two days of each.

# %% tags=["fragment"]
without_twins = score_by_memory(seen, held_out, apart=48)
print(f"{weather.name}, hours held out at random, without their twins: MAE {without_twins:.2f} °C")

# %% tags=["nbval-check-output"]
claim(without_twins > (at_random + later) / 2, "without the twins, most of the advantage is gone")

# %% [markdown]
# A real forecast has no twin, so the held-out data must come **later**. For the same reason, the
# task drops the last 24 examples of each split, whose targets would lie in the next one. (A
# *window* may reach back into an earlier split. That is only the past.)

# %% [markdown]
# ## The scaling
#
# Pressure is about 1,000 and wind speed about 2. A network learns badly from numbers of such
# different sizes, so we **standardise** each column: subtract its mean $\mu$, and divide by its
# standard deviation $\sigma$ (`.std`, a measure of how far it strays from the mean).
#
# $$z = \frac{x - \mu}{\sigma}$$

# %% [markdown]
# The mean is something learnt from data. Taken over all rows, it would tell the model a little
# about the years to come.

# %%
training = values[task.splits["train"]]
with_later_years = values[: task.splits["validation"].stop]
print(f"mean temperature, training rows:      {training[:, column].mean():.2f} °C")
print(f"mean temperature, with validation too: {with_later_years[:, column].mean():.2f} °C")

scaled = (values - training.mean(axis=0)) / training.std(axis=0)

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
claim(np.allclose(scaled, task.scaled, atol=1e-4), "the task scales by the training rows alone")


# %% [markdown] tags=["fragment"]
# Beside the swing between summer and winter, the two means are close, and this leak would hardly
# move a score. On a series that grows, such as sales, it would give away how far the growth goes.
# Doing it right costs nothing.

# %% [markdown]
# **Exercise.** Standardise new rows without a leak.


# %%
def standardise(new, training):
    """Both are (rows, columns). Return `new`, each column scaled as learnt from `training`.

    standardise(np.array([[5.0, 10.0]]), np.array([[0.0, 0.0], [2.0, 20.0]])) -> [[4, 0]]
    """
    ...


check(standardise)


# %% [markdown]
# ## The gaps
#
# Sensors fail, and many loggers then write a code such as -9999. Jena's own file has a few, and
# Beijing's has readings that stand frozen for hours. Look at the smallest and largest value of
# every column, and read such codes as missing. Then mind how you fill the gap: a line drawn to the
# next reading uses the future. `load_weather` follows three rules, and `weather.summary()` reports
# what they found:

# %% [markdown] tags=["fragment"]
# - Rows are placed **by their time**, so that 24 rows later always means 24 hours later.
# - A missing input is filled **from the past**.
# - A missing target is **never scored**. We would be marking the forecast against our own guess.

# %% [markdown]
# **Exercise.** Write the filling rule. A plain loop is fine, and `np.isnan(x)` tells whether `x` is
# missing.


# %%
def fill_from_past(values):
    """Return a copy in which each NaN is the latest value before it. The first is never NaN.

    fill_from_past(np.array([4, np.nan, np.nan, 7])) -> [4, 4, 4, 7]
    """
    ...


check(fill_from_past)

# %% [markdown]
# ## Lab: a colleague's pipeline
#
# A colleague forecasts the temperature in a made-up valley, 24 hours ahead. The idea is sound: take
# what is usual for the month and the hour, and add a weighted sum of how unusual it has been
# lately. The score is far better than persistence's, and you are suspicious.
#
# Find the leaks, and remove them. There are several, of different kinds, and one can hide another.
# Your version must still have at least 4% less error than persistence. `check` runs it on another
# valley, and changes that valley's future.

# %% tags=["skip"]
readings, known = valley()  # to experiment with
print(f"{len(readings):,} hours: {known:,} for training, and {readings.isna().sum()} missing")


# %% tags=["slide"]
def valley_forecast(readings, known):
    """readings: an hourly pandas Series, with gaps. Its first `known` rows are for training.

    Return, for every row, the forecast made at that row for 24 hours later.
    """
    times, rows = pd.DatetimeIndex(readings.index), np.arange(len(readings))
    filled = readings.interpolate()
    # transform("mean") gives each row the mean of its group. It passes over NaN.
    # filled.where(mask) makes NaN of every row whose mask is False.
    usual = filled.groupby([times.month, times.hour]).transform("mean")
    anomaly = filled - usual
    lately = anomaly.rolling(13, min_periods=1, center=True).mean()
    this_week = anomaly.groupby(times.to_period("W")).transform("mean")

    inputs = np.column_stack([anomaly, lately, this_week])
    examples = np.random.default_rng(0).permutation(rows[:-24])[:known]
    # lstsq finds the weights whose sum comes closest to the examples' targets.
    weights = np.linalg.lstsq(inputs[examples], anomaly.iloc[examples + 24], rcond=None)[0]
    return usual.to_numpy() + inputs @ weights


check(valley_forecast)

# %% [markdown]
# ## Key points
#
# - A forecast may use its **window**, and nothing later. To test that, change the future.
# - Split a time series by time, never at random.
# - Whatever is learnt, even a mean, is learnt from the training rows.
# - A score that is surprisingly good is a reason to look for a leak.

# %% [markdown]
# ## Check yourself
#
# <details><summary>You fill a gap with the average of the readings before and after it. Is that a
# leak?</summary>
#
# Yes. A forecast made during the gap would use a reading that had not been taken yet.
#
# </details>

# %% [markdown]
# <details><summary>You try fifty models and report the best test score. No window holds the future.
# Is the score honest?</summary>
#
# No. The test split helped to choose the model, so the winner is partly the one that was luckiest
# there. Choose on validation, and test once.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** scikit-learn's [Common
# pitfalls](https://scikit-learn.org/stable/common_pitfalls.html), on data leakage. Kapoor and
# Narayanan, *Leakage and the reproducibility crisis in machine-learning-based science* (2023),
# finds such leaks in published research.
#
# **Next:** [03 · Baselines for classifiers](03_baselines_for_classifiers.ipynb), or on the short
# path [06 · Learning by descent](06_learning_by_descent.ipynb)
