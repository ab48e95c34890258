# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 05 · The last value, in batches
#
# **"Repeat the last value" is one line. What could go wrong with it?**

# %% [markdown] tags=["fragment"]
# Real forecasting libraries handle many series at once, with histories of different lengths,
# several steps to forecast and several targets. In that setting even this rule has traps. It also
# gains a second job, as a test of your data.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 25 minutes) you will find the last value in a padded batch, score
# batches without scoring the padding, and use the baseline to catch a bug in a data pipeline.

# %%
import numpy as np

from course import plots
from course.baselines import Baseline
from course.claims import claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution
from course.streaming import MAE
from course.task import Task

# %% [markdown]
# ## Histories of different lengths
#
# An array must be a rectangle, so shorter histories are filled up with zeros, called **padding**. A
# second array says how much of each row is real.
#
# We use the names of the pytorch-forecasting library. One series in a batch is a *sample*. Its
# history is the **encoder** part, and the steps to forecast are the **decoder** part.

# %% tags=["show-code"]
x = {
    "encoder_target": np.array([[1.0, 2.0, 3.0], [7.0, 0.0, 0.0]]),  # two histories
    "encoder_lengths": np.array([3, 1]),  # the second has one real value
    "decoder_lengths": np.array([2, 3]),  # how many steps each wants forecast
}

# %% [markdown]
# **Predict:** the padded histories are `[1, 2, 3]` and `[7, 0, 0]`. What does the obvious `[:, -1]`
# give, and what should it give?

# %% tags=["fragment", "show-code"]
x["encoder_target"][:, -1]

# %% [markdown]
# The second forecast is padding. Each row needs its own column: its length, less one. If you index
# with two arrays, NumPy pairs them up, and picks one value for each pair.

# %% tags=["show-code"]
samples = np.arange(len(x["encoder_target"]))
last = x["encoder_target"][samples, x["encoder_lengths"] - 1]
last

# %% [markdown]
# The forecast must be a rectangle too, so we repeat each value for as many steps as the longest
# decoder wants. (`last[:, None]` turns the values into a column.)

# %% tags=["show-code"]
by_hand = np.repeat(last[:, None], x["decoder_lengths"].max(), axis=1)
by_hand

# %% [markdown]
# That is all there is to `Baseline`. It learns nothing, but you call it like any model in that
# library, so it can stand wherever a model can. To forecast several quantities at once, give it a
# list of arrays, and you get a list back.

# %% tags=["show-code"]
model = Baseline()
two_targets = {**x, "encoder_target": [x["encoder_target"], 100 * x["encoder_target"]]}
model(two_targets).prediction

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
claim(np.array_equal(model(x).prediction, by_hand), "Baseline computes what we did by hand")


# %% [markdown]
# **Exercise.** Put the two steps together.


# %%
def repeat_last(padded, lengths, steps):
    """padded: (samples, width). Return each one's last real value, repeated: (samples, steps).

    repeat_last(np.array([[1, 2], [7, 0]]), np.array([2, 1]), 3) -> [[2, 2, 2], [7, 7, 7]]
    """
    ...


check(repeat_last)

# %% [markdown]
# ## Score only what is real
#
# What happened next is padded too. The first sample wanted two steps, so its third target is a zero
# that never happened. A **mask**, an array of `True` and `False`, picks out the real steps. With
# $m_i$ as 1 at a real step and 0 at the padding, the **masked** MAE is:
#
# $$\mathrm{MAE} = \frac{\sum_i m_i \left| y_i - \hat{y}_i \right|}{\sum_i m_i}$$

# %% tags=["slide", "show-code"]
y = np.array([[4.0, 2.0, 0.0], [7.0, 8.0, 6.0]])
errors = np.abs(by_hand - y)
real = np.arange(3) < x["decoder_lengths"][:, None]

print(real)
print(f"with the padding: {errors.mean():.2f}, without it: {errors[real].mean():.2f}")

# %% [markdown]
# Batches often arrive one at a time, so it is tempting to score each, and average the scores.
#
# **Predict:** three errors, 1, 1 and 4, arrive in batches of two. How does the average of the two
# batches' MAEs compare with the MAE of all three?

# %%
averaging = guess("?", a="it is lower", b="it is the same", c="it is higher")

# %% tags=["slide", "show-code"]
batches = [np.array([1, 1]), np.array([4])]
of_means = np.mean([batch.mean() for batch in batches])
of_all = sum(batch.sum() for batch in batches) / sum(map(len, batches))
print(f"the mean of the means: {of_means}, total / count: {of_all}")

# %%
averaging.reveal(a=of_means < of_all, b=of_means == of_all, c=of_means > of_all)

# %% [markdown]
# The small batch counted double. A **streaming** score keeps a running total and a count, and
# divides once at the end. `MAE` does that, and it learns where the padding is from the model's
# output.

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
metric = MAE()
metric.update(model(x), y)
claim(np.isclose(metric.compute(), errors[real].mean()), "the streaming MAE ignores the padding")


# %% [markdown]
# **Exercise.** Average a padded array of errors. The errors at the padding can be anything.


# %%
def masked_mean(errors, lengths):
    """errors: (samples, steps). Return the mean over all real steps.

    masked_mean(np.array([[1, 1], [4, 9]]), np.array([2, 1])) -> 2.0
    """
    ...


check(masked_mean)

# %% [markdown]
# ## A pipeline, and a test for it
#
# A **data pipeline** is the code that turns a record into batches. Here is one for the temperature.
# Each sample has a history of up to 48 hours, and wants up to 24 hours forecast. `first_step` says
# where the targets begin: 1 is the hour after now.

# %% tags=["slide", "show-code"]
task = Task(load_weather())


def padded(pieces):
    width = max(map(len, pieces))
    return np.array([np.pad(piece, (0, width - len(piece))) for piece in pieces])


def pipeline(first_step=1, shuffle_targets=False):
    rng = np.random.default_rng(0)
    for rows in np.array_split(rng.choice(task.rows("validation"), 2000), 30):
        known, ahead = rng.integers(1, 49, len(rows)), rng.integers(1, 25, len(rows))
        history = [task.latest[row - n + 1 : row + 1] for row, n in zip(rows, known, strict=True)]
        starts = (rng.permutation(rows) if shuffle_targets else rows) + first_step
        future = [task.observed[start : start + n] for start, n in zip(starts, ahead, strict=True)]
        x = {"encoder_target": padded(history), "encoder_lengths": known, "decoder_lengths": ahead}
        yield x, padded(future)  # hands out one batch at a time


# %% [markdown] tags=["notes"]
# `predict` runs through all the batches and joins their forecasts. It writes `NaN` at the steps
# that a sample did not ask for.

# %% tags=["notes"]
forecasts = model.predict(pipeline())
print(forecasts.shape)
forecasts[:4, ::4]

# %% [markdown]
# Now the test. We know roughly what the baseline must score on the first step, because it is how
# much the temperature changes in one hour. So run it through the pipeline, and through two with
# typical bugs: one whose targets start a step early, and one that shuffles the targets but not the
# histories.
#
# **Predict:** which of the bugs will make the score look *better* than it should?

# %%
flatters = guess("?", a="neither", b="the early start", c="the shuffle", d="both")


# %%
def first_step_error(batches):
    metric = MAE()
    for x, y in batches:
        metric.update(model(x).prediction[:, 0], y[:, 0])
    return metric.compute()


expected = np.nanmean(np.abs(np.diff(task.observed[task.splits["validation"]])))
found = {
    "our pipeline": first_step_error(pipeline()),
    "targets start a step early": first_step_error(pipeline(first_step=0)),
    "targets shuffled": first_step_error(pipeline(shuffle_targets=True)),
}

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.bars(
    found,
    title="A baseline score that is too good or too bad exposes misaligned targets",
    source=f"{task.name}, validation",
    x="MAE of Baseline, one hour ahead (°C)",
)
plot.baseline(expected, "expected: the usual change in an hour", vertical=True)
plot

# %%
better = [error < found["our pipeline"] for error in list(found.values())[1:]]
flatters.reveal(
    a=not any(better), b=better == [True, False], c=better == [False, True], d=all(better)
)

# %% tags=["nbval-check-output"]
right, early, shuffled = found.values()
claim(abs(right / expected - 1) < 0.15, "the sound pipeline gives the score that we expected")
claim(early == 0, "targets that start a step early give an impossible score of zero")
claim(shuffled > 5 * expected, "shuffled targets give over five times the expected error")

# %% [markdown]
# Neither bug raised an error, and every shape was right. A network would have trained on either
# without complaint. The baseline found both in a second, because you can work out its score in
# advance. Such a test is called a **sanity check**.

# %% [markdown]
# ## Key points
#
# - In a padded batch, the last real value is at `length - 1`, not at `-1`.
# - Mask the padding out of the score, and stream totals and counts, not means.
# - Run the baseline through every new pipeline first. If its score surprises you, suspect the data.

# %% [markdown]
# ## Check yourself
#
# <details><summary>Why not find the padding by looking for zeros?</summary>
#
# Zero can be a real value, such as 0 °C or a day with no sales. Only the lengths can tell the two
# apart.
#
# </details>

# %% [markdown]
# <details><summary>What would our indexing do with a history of length 0?</summary>
#
# `0 - 1` is `-1`, so NumPy would quietly return the last column, which is padding. `Baseline`
# raises an error that names the sample.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Andrej Karpathy's [A Recipe for Training Neural
# Networks](https://karpathy.github.io/2019/04/25/recipe/), on testing a pipeline with simple
# baselines first. NumPy's guide to
# [indexing](https://numpy.org/doc/stable/user/basics.indexing.html) calls our trick with two arrays
# *advanced indexing*.
#
# **Next:** [06 · Learning by descent](06_learning_by_descent.ipynb)
