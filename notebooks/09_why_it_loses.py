# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 09 · Why it fails
#
# **The dense network can see the current temperature. Why does it do no better than copying it?**

# %% [markdown] tags=["fragment"]
# There are five suspects. Perhaps it *cannot* copy. Perhaps it is too small, or stopped too soon.
# Perhaps the window holds nothing better, or holds far too much. Or perhaps the network starts
# from bad weights. Each can be tested.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 35 minutes, and 20 for the lab) you will test the suspects one at a
# time, and learn to read a failure from its curves.

# %%
import numpy as np
import pandas as pd

from course import models, nn, plots
from course.baselines import Persistence
from course.claims import claim, jena_claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution
from course.exercises.lab09 import SETTINGS, colleagues_network, pipe_task
from course.linear import Linear
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task

task = Task(load_weather())
rows = task.rows("validation")[::20]
windows = task.windows(rows, scaled=True)
_, hours, quantities = windows.shape


def dense_layers(units=16, last="glorot_uniform"):  # Keras' name for the usual random start
    return [nn.Flatten(), nn.Dense(units, "relu"), nn.Dense(1, kernel_initializer=last)]


# %% [markdown]
# ## Suspect 1: it cannot represent persistence
#
# The set of all forecasts that a network can make, over all values of its weights, is its
# **hypothesis space**. Is persistence in it? If so, we should be able to set the weights by hand.

# %% [markdown]
# The ReLU is in the way, since it blocks negative numbers. So we use two units: one passes the
# standardised temperature when it is positive, and the other when it is negative. The last layer
# joins them, and undoes the standardising. Every other weight is zero.

# %% tags=["slide", "show-code"]
column = task.target_column
now = (hours - 1) * quantities + column  # where the current temperature is, after flattening

kernel_1, kernel_2 = np.zeros((hours * quantities, 16)), np.zeros((16, 1))
kernel_1[now, :2] = [1, -1]
kernel_2[:2, 0] = [task.scaler.std[column], -task.scaler.std[column]]
hand_set = [kernel_1, np.zeros(16), kernel_2, task.scaler.mean[[column]]]

model = nn.Sequential(dense_layers())
model.build((hours, quantities))
model.set_weights(hand_set)
print("the network (°C):", model(windows)[:5, 0].round(2))
print("persistence (°C):", task.latest[rows[:5]])

# %% tags=["nbval-check-output"]
claim(np.allclose(model(windows)[:, 0], task.latest[rows], atol=1e-4), "the network is persistence")


# %% [markdown] tags=["fragment"]
# Not guilty. Five numbers make this very network into persistence.

# %% [markdown]
# **Exercise.** Write the trick on its own. A ReLU is `np.maximum(..., 0)`.


# %%
def two_relus(x):
    """Return the outputs of two ReLU units, such that the first minus the second is x.

    two_relus(np.array([3.0, -2.0])) -> ([3, 0], [0, 2])
    """
    ...


check(two_relus)

# %% [markdown]
# ## Suspect 2: too small, or stopped too soon
#
# The usual reflex is more units or more epochs.
#
# **Predict:** we try eight times the units, and then four times the epochs. Which will clearly beat
# persistence?

# %%
effort = guess("?", a="only more units", b="only more epochs", c="both", d="neither")

# %% tags=["slide"]
board = Scoreboard(task).add_all(models.named("damped"))
board.add("dense", Network(dense_layers()), seeds=3)  # the book's recipe is the default
board.add_all(
    {
        "128 units": Network(dense_layers(128)),
        "40 epochs": Network(dense_layers(), nn.Recipe(epochs=40)),
    },
    seeds=2,
)

# %% [markdown]
# The learning curves tell two kinds of failure apart. A model that **underfits** does badly even on
# its training data, and more units or epochs may help. A model that **overfits** does well on its
# training data by learning its accidents, which do not recur.

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.history(
    board, ["128 units", "40 epochs"], "More effort wins on training, but not on validation"
)

# %%
wider, longer = (board.verdict(name) == "beats" for name in ("128 units", "40 epochs"))
effort.reveal(
    a=wider and (not longer),
    b=longer and (not wider),
    c=wider and longer,
    d=not wider and (not longer),
)

# %% tags=["nbval-check-output"]
more = ["128 units", "40 epochs"]
claim(all(board.verdict(name) != "beats" for name in more), "neither beats persistence")
claim(
    all(board.fitted(n).history.train[-1] < 0.9 * board.mae("persistence", "train") for n in more),
    "on the training years, both are far ahead of persistence",
)


# %% [markdown]
# Not guilty either. The network has room to spare, and spends it on overfitting. The training years
# hold tens of thousands of windows, but neighbouring windows are nearly the same. There are only a
# few hundred different spells of weather.

# %% [markdown]
# **Exercise.** Turn that reading of the curves into a rule.


# %%
def diagnose(training, validation, baseline_training, baseline_validation):
    """Given four errors, return "fine" if the model beats the baseline on validation.

    If not, return "overfits" if it beats the baseline on training, and otherwise "underfits".

    diagnose(2.2, 2.5, 2.7, 2.4) -> "overfits"
    """
    ...


check(diagnose)

# %% [markdown]
# ## Suspect 3: there is nothing better in the window
#
# Take the same flattened inputs, and drop the hidden layer. What is left is a **linear model**,
# $\hat{y} = x w + b$: one weighted sum. Its best weights need no descent, because algebra gives
# them exactly. (Ours is **ridge regression**, which adds to the loss a small penalty on large
# weights.)

# %% [markdown]
# **Predict:** a linear model can do less than the dense network. How will it score?

# %%
simpler = guess(
    "?", a="worse than the dense network", b="between it and persistence", c="better than both"
)

# %% tags=["slide"]
board.add("linear", Linear())

# %%
linear, dense, copy = map(board.mae, ["linear", "dense", "persistence"])
simpler.reveal(a=linear > dense, b=copy <= linear <= dense, c=linear < min(copy, dense))

# %% tags=["nbval-check-output"]
claim(board.mae("linear") < board.mae("persistence") - 0.08, "a linear model beats persistence")

# %% [markdown]
# So the window does hold something better. And since two ReLUs can copy any weighted sum, the dense
# network could represent this model too. Did descent get stuck on the way? Descent sees only the
# training years, so judge it by those. The board keeps a network's best validation epoch, so we
# read the last epoch from the learning curve.

# %% tags=["fragment"]
fit = pd.DataFrame(columns=["training", "validation"], dtype=float)
for name in ("persistence", "linear"):
    fit.loc[name] = board.mae(name, "train"), board.mae(name)
history = board.fitted("40 epochs").history
fit.loc["dense, in epoch 40"] = history.train[-1], history.validation[-1]
fit.round(2).rename_axis(columns=f"MAE (°C), {task.name}")

# %% tags=["nbval-check-output"]
excess = fit.loc["dense, in epoch 40"] - fit.loc["linear"]
claim(excess["training"] < -0.1, "in epoch 40, dense fits the training years better than linear")
claim(excess["validation"] > 0.1, "and yet it validates worse")

# %% [markdown]
# Descent is not stuck: it fits the training years better than the linear model does. With so many
# weights and so few years, a great many settings fit well, and the training loss cannot tell which
# of them will **generalise**, that is, work on new data.

# %% [markdown]
# ## Suspect 4: too many inputs
#
# On Jena, the window is 120 hours of 14 measurements, which makes 1,680 inputs. How many of them
# are informative? Give the linear model only the last 24 hours.

# %% tags=["fragment"]
board.add("linear, last 24 hours", Linear(window=24))
for name in ("linear", "linear, last 24 hours"):
    print(f"{task.name}, {name}: {board.mae(name):.2f} °C")

# %% tags=["nbval-check-output"]
linear_change = board.mae("linear, last 24 hours") - board.mae("linear")
claim(abs(linear_change) < 0.06, "four fifths of the inputs make almost no difference to it")

# %% [markdown]
# The older hours say next to nothing more about tomorrow. We train the dense network on both
# windows: by the book's recipe, and with a standardised target (lesson 06), which converges sooner.
#
# **Predict:** the shorter window takes information away. What will that do to the training error,
# and to the validation error?

# %% tags=["slide"]
variants = {
    "dense, last 24 hours": Network(dense_layers(), window=24),
    "standardised": Network(dense_layers(), standardise_target=True),
    "standardised, last 24 hours": Network(dense_layers(), standardise_target=True, window=24),
}
board.add_all(variants, seeds=3)
by_window = pd.DataFrame(columns=["training", "validation"], dtype=float)
for name in ("dense", *variants):
    by_window.loc[name] = board.mae(name, "train"), board.mae(name)
by_window.loc["persistence"] = fit.loc["persistence"]
by_window.round(2).rename_axis(columns=f"MAE (°C), {task.name}")

# %% tags=["nbval-check-output"]
long_book, short_book, long_scaled, short_scaled, last_value = by_window.itertuples()
claim(short_scaled.training > long_scaled.training, "the short window fits the training years less")
jena_claim(task, short_book.validation < long_book.validation - 0.03, "yet it validates better")
jena_claim(
    task,
    short_scaled.validation < last_value.validation - 0.06,
    "with a standardised target, it is well ahead of persistence",
)

# %% [markdown]
# Guilty. On Jena, **the dense network fails because most of its inputs are uninformative**. They
# do identify each training window, so the network uses them to memorise its target. On the last 24
# hours, the same layers beat persistence clearly if the target is standardised. By the book's
# recipe they are slightly ahead on average, but not with every seed.
#
# On Beijing the shorter window is not enough. With the target in °C it even does harm, because ten
# epochs are then too few, and the network underfits. So there is one more suspect.

# %% [markdown]
# ## Suspect 5: where it starts
#
# The choice of starting weights is the **initialisation**. With random ones, the network begins as
# a random function of the whole window. Descent corrects that where the training years object, and
# has no reason to remove the rest.

# %% [markdown]
# So go back to all 120 hours, and start the last layer at zero. With a standardised target, the
# network then begins by always forecasting the average. The control is the row "standardised"
# above: it has the same window, target and recipe, and the usual random start.
#
# **Predict:** only 16 of the thousands of starting weights differ. By how much will that lower the
# validation MAE?

# %%
start = guess("?", a="under 0.03 °C", b="0.03 to 0.1 °C", c="over 0.1 °C")

# %% tags=["slide"]
board.add("zero start", Network(dense_layers(last="zeros"), standardise_target=True), seeds=3)
saved = board.mae("standardised") - board.mae("zero start")
print(f"{task.name}: the zero start lowers the MAE by {saved:.2f} °C")

# %%
start.reveal(a=saved < 0.03, b=0.03 <= saved <= 0.1, c=saved > 0.1)

# %% tags=["nbval-check-output"]
claim(saved > 0.1, "the start alone is worth over 0.1 °C")
jena_claim(task, board.mae("zero start") > short_scaled.validation, "the window is worth more")

# %% [markdown] tags=["fragment"]
# Guilty too: only the start differs. On Jena it does less than the shorter window, and on Beijing
# more. **That a network can represent a good answer does not mean that training will pick it.**

# %% [markdown]
# ## Start from what you know
#
# An assumption that a model has before it sees any data is a **prior**, or an **inductive bias**.
# It chooses among the many settings that fit. The short window is one, built by hand: "only the
# last day matters." The zero start is a milder one: "an input has no effect until the data shows
# that it has."

# %% [markdown]
# We know more than that: tomorrow is like today, plus a change. So let the network $f$ forecast
# only the change, which is called a **residual**. With its last layer at zero, it starts *as*
# persistence. We keep the short window too.
#
# $$\hat{y}_{t+24} = y_t + f(\mathrm{window})$$

# %% tags=["slide"]
change = Network(dense_layers(last="zeros"), baseline=Persistence(), window=24)
board.add("24 hours, forecast the change", change, seeds=3)
plot = plots.scoreboard(board, "More units or epochs do not beat persistence. Fitting priors do")
plot.figure.set_figheight(4.4)
plot

# %% tags=["nbval-check-output"]
with_priors = board.mae("24 hours, forecast the change")
claim(with_priors < board.mae("persistence") - 0.1, "with these priors, it leads by over 0.1 °C")
claim(abs(with_priors - board.mae("linear")) < 0.1, "it is close to the linear model")


# %% [markdown]
# A prior does not rule out overfitting, so the board still keeps each run's best epoch. Ways to
# limit overfitting all through training are called **regularisation**. One is **weight decay**,
# which shrinks every weight a little at each step. Here we chose the priors by hand. The next
# lessons build them into the network's architecture.

# %% [markdown]
# ## Lab: four networks, four faults
#
# Not every network that fails is overfitting. A colleague has to forecast the pressure in a water
# pipe, six hours ahead, from eight sensors. (The readings are made up.) She has tried four dense
# networks. All four fail to beat persistence, each for a different reason.

# %% [markdown] tags=["fragment"]
# Read the curves first, and write down a diagnosis for each network.


# %% tags=["slide"]
def show_curves(networks):
    pipe = Scoreboard(pipe_task()).add_all(networks)
    alt = "For each network, training and validation error by epoch, beside persistence's."
    grid = (1, len(networks))
    plot = plots.Plot("What do the curves say?", "Pipe", alt, "epoch", "MAE (kPa)", grid, width=9)
    for ax, name in zip(plot.axes, networks, strict=True):
        past = pipe.fitted(name).history
        epochs = np.arange(1, len(past.train) + 1)
        ax.plot(epochs, past.train, "s-", markersize=3, color=plots.ORANGE, label="training")
        ax.plot(epochs, past.validation, "o-", markersize=3, color=plots.BLUE, label="validation")
        ax.axhline(pipe.mae("persistence"), linestyle="--", color=plots.GREY, label="persistence")
        top = 1.6 * np.percentile(past.train + past.validation, 85)  # a wild start may not fit
        ax.set(title=f"{name}: {pipe.mae(name):.1f} kPa", ylim=(0, top))
        ax.locator_params(axis="x", integer=True, nbins=4)
    return plot


show_curves({name: colleagues_network(name) for name in "ABCD"})  # each has its own scale

# %% [markdown]
# Here are her settings. `window` is how many of the latest hours a network sees,
# `standardise_target` is lesson 06's scaling, and `forecast_change` is our residual.

# %%
pd.DataFrame(SETTINGS)


# %% [markdown]
# Repair each network by changing **one** of its settings. All four must then beat persistence by
# 10%, on readings that you have not seen. To try a change, run something like
# `show_curves({"A": colleagues_network("A", units=8)})`.


# %%
def repairs_to_make():
    """Return one change for each network, as in {"A": {"units": 8}, "B": ..., "C": ..., "D": ...}.

    A network may have up to 128 units, and take up to 5,000 steps.
    """
    ...


check(repairs_to_make)

# %% [markdown]
# ## Key points
#
# - The dense network **can represent** persistence, and better. Descent picks other weights, which
#   fit the training years more closely.
# - Training error far below the baseline, with validation error above it, is **overfitting**. More
#   size or time will not cure it.
# - Uninformative inputs give a network more ways to overfit. A shorter window is a **prior**, built
#   by hand, and so is a good **initialisation**.
# - Read the curves before you change anything. The cure for one fault makes another worse.

# %% [markdown]
# ## Check yourself
#
# <details><summary>A model is worse than the baseline on the training data too. Is weight decay the
# first thing to try?</summary>
#
# No. It underfits, so look at the training: the learning rate, the number of steps, the scaling,
# the size. Weight decay is a cure for overfitting.
#
# </details>

# %% [markdown]
# <details><summary>A bigger network can represent everything that a smaller one can. How can it
# score worse?</summary>
#
# It can also represent many more bad answers that fit the training data, and descent has no reason
# to prefer the good one.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Andrej Karpathy, [*A Recipe for Training Neural
# Networks*](https://karpathy.github.io/2019/04/25/recipe/).
#
# **Next:** [10 · Convolution](10_the_wrong_prior.ipynb), or on the short path [11 ·
# Recurrence](11_a_better_prior.ipynb). Or first take the side trip [09b ·
# Regularisation](09b_regularisation.ipynb).
