# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 11b · A fair comparison
#
# **Two architectures were trained by the very same recipe, and one won. Is it the better one?**

# %% [markdown] tags=["fragment"]
# Lesson 11's LSTM beat the dense network, by a recipe that we chose. Papers compare models in this
# way every day.

# %% [markdown] tags=["notes"]
# **In this lesson** (a side trip, about 25 minutes) you will repeat the comparison by another
# recipe, explain what comes out, and learn what makes a contest fair.

# %%
import numpy as np
import pandas as pd

from course import nn, plots
from course.claims import claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task

task = Task(load_weather())
architectures = {
    "dense": [nn.Flatten(), nn.Dense(16, "relu"), nn.Dense(1)],
    "lstm": [nn.LSTM(16), nn.Dense(1)],
}

# %% [markdown]
# ## Two architectures, two recipes
#
# The **old** recipe is the book's, from lesson 07: ten epochs at a rate of 0.001, with the target
# in °C. The **new** one is lesson 11's: four epochs, a one-cycle schedule up to 0.01, and a
# standardised target. Running every combination of two choices is a **factorial experiment**. To
# save time, each gets one seed, so read nothing into a few hundredths.

# %% [markdown]
# **Predict:** which of the four will be the worst? This takes up to a minute.

# %%
worst = guess(
    "?", a="dense, old recipe", b="dense, new recipe", c="LSTM, old recipe", d="LSTM, new recipe"
)


# %% tags=["slide"]
def by_new_recipe(layers, rate=0.01):
    recipe = nn.Recipe(epochs=4, learning_rate=rate, one_cycle=True)
    return Network(layers, recipe, standardise_target=True)


board, square = Scoreboard(task), pd.DataFrame(dtype=float)
for name, layers in architectures.items():
    for recipe, network in {"old": Network(layers), "new": by_new_recipe(layers)}.items():
        board.add(f"{name}, {recipe} recipe", network)
        square.loc[name, recipe] = board.mae(f"{name}, {recipe} recipe")
square.round(2).rename_axis(columns=f"MAE (°C), {task.name}")

# %%
last = square.to_numpy().argmax()  # row by row
worst.reveal(a=last == 0, b=last == 1, c=last == 2, d=last == 3)

# %% tags=["nbval-check-output"]
claim(square["new"]["lstm"] < square["new"]["dense"], "by the new recipe, the LSTM is ahead")
claim(square["old"]["lstm"] > square["old"]["dense"], "by the old recipe, it is behind")


# %% [markdown] tags=["fragment"]
# The LSTM is the best of the four, and also the worst. Each column is a controlled comparison, and
# they disagree. Had we run the old recipe only, we would have thrown the LSTM away.

# %% [markdown]
# What one choice is worth depends on the other, which is called an **interaction**. Its size is a
# difference of differences, in the errors $E$ of the LSTM and the dense network ($L$, $D$) by the
# new and the old recipe ($N$, $O$):
#
# $$(E_{LN} - E_{LO}) - (E_{DN} - E_{DO})$$

# %% [markdown]
# **Exercise.** Compute it. It is zero if the new recipe does the same for both.


# %%
def interaction(square):
    """square: (2, 2) errors. Its rows are dense and LSTM, and its columns old and new.

    interaction(np.array([[5, 4], [9, 3]])) -> -5
    """
    ...


check(interaction)

# %% [markdown]
# ## Look for the mechanism
#
# An LSTM's hidden state is a gate times a `tanh`, so each of its 16 numbers lies between -1 and 1.
# The forecast therefore has a ceiling, which the last layer's weights $w$ and bias $b$ set:
#
# $$\hat{y} \leq \sum_j |w_j| + b$$

# %% [markdown]
# **Predict:** on the hottest days it is over 30 °C. Where is this LSTM's ceiling?

# %%
roof = guess("?", a="under 25 °C", b="25 to 40 °C", c="over 40 °C")

# %% tags=["slide"]
last_kernel, last_bias = board.fitted("lstm, old recipe").model.layers[-1].get_weights()
ceiling = np.abs(last_kernel).sum() + last_bias[0]
actual = task.targets(task.rows("validation"))
print(f"{task.name}: it cannot forecast more than {ceiling:.1f} °C")
print(f"{np.mean(actual > ceiling):.0%} of the validation hours are warmer than that")

# %% jupyter={"source_hidden": true}
# The plot. Predict first, then run this cell.
plot = plots.Plot(
    "By the old recipe, the LSTM has not yet grown tall enough for summer",
    source=f"{task.name}, validation",
    alt="Forecasts against what happened. By the old recipe they flatten out under a ceiling. "
    "By the new one they follow the diagonal.",
    x="what happened (°C)",
    y="forecast (°C)",
    grid=(1, 2),
    sharey=True,
)
for ax, name in zip(plot.axes, ["lstm, old recipe", "lstm, new recipe"], strict=True):
    ax.plot(actual[::7], board.forecasts(name)[0, ::7], ".", markersize=3, alpha=0.4)
    ax.axline((0, 0), slope=1, color="black", linewidth=1, label="a perfect forecast")
    ax.set_title(name)
plot.ax.axhline(ceiling, color=plots.ORANGE, linestyle="--", label="its ceiling")
plot

# %%
roof.reveal(a=ceiling < 25, b=25 <= ceiling <= 40, c=ceiling > 40)

# %% tags=["nbval-check-output"]
claim(np.mean(actual > ceiling) > 0.05, "over a twentieth of all hours are beyond its reach")
highest = board.forecasts("lstm, new recipe").max()
claim(highest > ceiling + 5, "by the new recipe, it reaches far higher")

# %% [markdown]
# The weights start small, and at the old rate a step moves each by about 0.001, so it ran out of
# steps. The book cuts a window every ten minutes and we cut one every hour, so its ten epochs have
# six times our steps, and its LSTM gets there. The dense network has no such ceiling, since a ReLU
# can grow without limit. A standardised target needs outputs of only 2 or 3, which are within reach
# from the start.

# %% [markdown] tags=["notes"]
# **Try it.** If that is the reason, the old recipe should work once the target is standardised. Add
# `Network(architectures["lstm"], standardise_target=True)` to the board.

# %% [markdown]
# ## The same tuning for both
#
# We chose the new recipe with the LSTM in mind, so it may be as unfair to the dense network as the
# old one was to the LSTM. The remedy is an equal **tuning budget**: each architecture gets the same
# number of tries at its hyperparameters, and keeps its best. We give each three learning rates.
#
# **Predict:** at its own best rate, where will the dense network be?

# %%
catching_up = guess("?", a="ahead of the LSTM's best", b="behind it")

# %% tags=["slide"]
tuning = pd.DataFrame({0.01: square["new"]})  # we have these
for rate in (0.03, 0.1):
    for name, layers in architectures.items():
        board.add(f"{name}, rate {rate}", by_new_recipe(layers, rate))
        tuning.loc[name, rate] = board.mae(f"{name}, rate {rate}")
tuned = tuning.min(axis=1)
tuning.sort_index(axis=1).round(2).rename_axis(columns=f"MAE (°C) by learning rate, {task.name}")

# %%
catching_up.reveal(a=tuned["dense"] < tuned["lstm"], b=tuned["dense"] >= tuned["lstm"])

# %% tags=["nbval-check-output"]
claim(tuned["lstm"] < tuned["dense"] - 0.05, "with three tries each, the LSTM is still ahead")


# %% [markdown]
# So the lead is no accident of one learning rate. But a budget is fair only over the settings that
# it covers, so widen the grid if a best score lies at its edge and is still falling. Lesson 11
# found that a shorter window or a zero start gives the dense network much or all of the difference,
# and no learning rate would have shown that. Say what you tuned, and how hard.

# %% [markdown]
# **Exercise.** The best of more tries is lower by luck alone. Given the errors of each model's
# tries, in the order in which they were run, compare the models on an equal budget.


# %%
def best_on_equal_budget(first, second):
    """Return each model's lowest error, counting only as many tries as both have had.

    best_on_equal_budget(np.array([5, 4, 1]), np.array([6, 3])) -> (4, 3)
    """
    ...


check(best_on_equal_budget)

# %% [markdown]
# ## Key points
#
# - Architecture and recipe **interact**, so one recipe for both can pick either winner.
# - When a result surprises you, look for the mechanism, and test it.
# - Give each rival the same **tuning budget**, and say what it covered.

# %% [markdown]
# ## Check yourself
#
# <details><summary>A paper tunes its new architecture for a month, and then trains the old one by
# the same recipe. Is that a fair control?</summary>
#
# No. One recipe for both looks fair, but it was chosen to suit one of them. Each needs the same
# number of tries.
#
# </details>

# %% [markdown]
# <details><summary>You forecast prices of about 300,000, in their own units, and your LSTM gives
# every house the same low price. Why?</summary>
#
# It has hit its ceiling. Standardise the target.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Melis, Dyer and Blunsom, [*On the State of the Art of Evaluation in Neural Language
# Models*](https://arxiv.org/abs/1707.05589), in which equal tuning overturns a ranking.
#
# **Next:** [12 · Testing a prior](12_testing_a_prior.ipynb)
