# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 09b · Regularisation
#
# **Can a model forecast better because you make it harder for it to learn?**

# %% [markdown] tags=["fragment"]
# Lesson 09's network overfits: it has thousands of weights, and only a few hundred spells of
# weather to set them by. **Regularisation** is anything that makes it harder to fit the accidents
# of the training data.

# %% [markdown] tags=["notes"]
# **In this lesson** (a side trip, about 30 minutes) you will put a price on large weights, first in
# a linear model and then in the network, and find out how high that price should be.

# %%
import numpy as np
import pandas as pd

from course import nn, plots
from course.claims import claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution
from course.metrics import mae
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task

task = Task(load_weather())


# %% [markdown]
# ## A model that is sure to overfit
#
# We starve a linear model. It gets the whole flat window, and only a tenth more examples than it
# has weights, spread evenly over the training years.


# %%
def examples(split, count):
    rows = task.rows(split)
    rows = rows[np.linspace(0, len(rows) - 1, count).astype(int)]
    x = task.windows(rows, scaled=True).reshape(count, -1).astype(float)
    return x, task.targets(rows), task.latest[rows]


size = task.lookback * len(task.columns)
x, y, _ = examples("train", round(1.1 * size))
x_later, y_later, latest = examples("validation", 2000)
persistence = mae(latest, y_later)
print(f"{task.name}: {size:,} weights and {len(y):,} examples")

# %% [markdown]
# A model can fit accidents by playing large weights off against each other. So we add to the loss a
# **penalty** on the squared weights, times a number $\lambda$ ("lambda"):
#
# $$L = \frac{1}{n} \sum_i (\hat{y}_i - y_i)^2 + \lambda \sum_j w_j^2$$

# %% [markdown]
# This is **L2 regularisation**, and for a linear model **ridge regression**. Algebra gives the best
# weights. With the examples as the rows of $X$, and the means taken out of $X$ and $y$, they solve
# the equation below. $X^T$ is `X.T`, and $I$ is `np.eye`, which has ones on its diagonal.
#
# $$(X^T X / n + \lambda I) \, w = X^T y / n$$

# %% tags=["slide", "show-code"]
centred = x - x.mean(axis=0)
products = centred.T @ centred / len(y)


def ridge(penalty):
    """Return the weights and the bias. The bias pays no penalty."""
    weights = np.linalg.solve(products + penalty * np.eye(size), centred.T @ y / len(y))
    return weights, y.mean() - x.mean(axis=0) @ weights


# %% [markdown]
# **Exercise.** Write the loss that those weights minimise.


# %%
def penalised_loss(errors, weights, penalty):
    """Return the mean squared error, plus `penalty` times the sum of the squared weights.

    penalised_loss(np.array([1, -3]), np.array([2, -1]), 0.5) -> 7.5
    """
    ...


check(penalised_loss)

# %% [markdown]
# **Predict:** we raise the penalty from next to nothing to a thousand. The training error can only
# rise. What will the validation error do?

# %%
shape = guess("?", a="rise all the way", b="fall, and then rise", c="fall all the way")

# %%
path = pd.DataFrame(columns=["training", "validation"], dtype=float)
for penalty in (1e-6, 1e-4, 0.01, 0.1, 1, 10, 100, 1000):
    weights, bias = ridge(penalty)
    path.loc[penalty] = mae(x @ weights + bias, y), mae(x_later @ weights + bias, y_later)
best_penalty = path.validation.idxmin()

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.lines(
    {"validation": path.validation, "training": path.training},
    title="Too small a penalty overfits, and too large a one underfits",
    source=f"{task.name}, a linear model on few examples",
    alt="Training error rises with the penalty. Validation error falls, and then rises with it.",
    x="penalty (log scale)",
    y="MAE (°C)",
)
plot.baseline(persistence, "persistence on validation")
plot.ax.set(xscale="log", ylim=(0, None))
plot.ax.xaxis.set_major_formatter("{x:g}")
plot

# %%
shape.reveal(
    a=best_penalty == path.index[0],
    b=path.index[0] < best_penalty < path.index[-1],
    c=best_penalty == path.index[-1],
)

# %% tags=["nbval-check-output"]
claim(path.training.is_monotonic_increasing, "every rise in the penalty costs training error")
claim(path.validation.min() < 0.8 * path.validation.iloc[0], "the best one saves over 20%")
claim(path.validation.iloc[-1] > 1.3 * path.validation.min(), "the largest one goes too far")


# %% [markdown]
# On the left, the weights follow the accidents of these examples, and other examples would give
# quite other weights. That is **variance**. On the right, they are pressed towards zero whatever
# the data says. That is **bias**, in another sense than the $b$ of a line. The best penalty lies
# between, in the **bias-variance trade-off**. The training error cannot find it, so $\lambda$ is a
# hyperparameter, and validation picks it.

# %% [markdown] tags=["notes"]
# A relative, the **lasso** (L1), penalises the weights' absolute values. It sets many to exactly
# zero, where ridge only shrinks them.

# %% [markdown]
# ## The same price in a network
#
# A network has no such algebra, but descent can pay the penalty. The penalty's derivative in a
# weight is proportional to that weight. So each step also shrinks every weight by a small share,
# which is called **weight decay**. With the learning rate $\eta$, the decay $d$, and the gradient
# $g$ of the plain loss:
#
# $$w \leftarrow w - \eta \, (g + d \, w)$$

# %% [markdown] tags=["notes"]
# A weight stays large only if the data keeps pushing it up. (Adam rescales $g$ and leaves the decay
# as it is. That form is called **AdamW**.)

# %% [markdown]
# **Exercise.** Write that step.


# %%
def decayed_step(weights, gradient, learning_rate, decay):
    """Return the weights after one step of descent with weight decay.

    decayed_step(np.array([10.0, -10.0]), np.array([0.0, 2.0]), 0.5, 0.2) -> [9, -10]
    """
    ...


check(decayed_step)

# %% [markdown]
# Now lesson 07's network, on all the training years, with a standardised target and a one-cycle
# schedule. Early stopping is a kind of regularisation too, so we read the **last** epoch, to see
# what decay does alone.

# %%
board = Scoreboard(task)


def add(name, decay, window=None):
    recipe = nn.Recipe(epochs=10, learning_rate=0.01, one_cycle=True, weight_decay=decay)
    layers = [nn.Flatten(), nn.Dense(16, "relu"), nn.Dense(1)]
    board.add(name, Network(layers, recipe, standardise_target=True, window=window), seeds=2)
    histories = [run.forecaster.history for run in board.runs[name]]
    return np.mean([(past.train[-1], past.validation[-1]) for past in histories], axis=0)


by_decay = pd.DataFrame(columns=["training", "validation"], dtype=float)
for decay in (0, 1, 3, 30):
    by_decay.loc[decay] = add(f"decay {decay}", decay)
by_decay.round(2).rename_axis(index="decay", columns=f"MAE (°C), {task.name}")

# %% tags=["nbval-check-output"]
claim(by_decay.validation.min() < by_decay.validation[0] - 0.04, "some decay helps")
claim(by_decay.validation[30] > by_decay.validation[0] + 0.1, "too much is worse than none")

# %% [markdown] tags=["fragment"]
# It is the same curve. Some decay takes the network past persistence, or level with it, and no
# further.

# %% [markdown]
# ## A penalty knows nothing of the weather
#
# Decay holds back the weight on the current temperature just as hard as that on the wind four days
# ago. We know which of those matters. So here is another way to hold the network back: no decay,
# and only the last 24 hours. That fixes four fifths of the first layer's weights at zero.
#
# **Predict:** how will that compare with the best of our decays?

# %%
hiding = guess("?", a="over 0.08 °C better", b="within 0.08 °C", c="over 0.08 °C worse")

# %% tags=["slide"]
last_day = add("last day only", decay=0, window=24)[1]
lead = by_decay.validation.min() - last_day
print(f"{task.name}: the last day alone scores {last_day:.2f} °C, a lead of {lead:+.2f} °C")

# %% jupyter={"source_hidden": true}
# The plot. Predict first, then run this cell.
plots.scoreboard(board, "Two ways to hold a network back: shrink its weights, or hide old hours")

# %%
hiding.reveal(a=lead > 0.08, b=abs(lead) <= 0.08, c=lead < -0.08)

# %% tags=["nbval-check-output"]
claim(last_day < by_decay.validation[0] - 0.03, "the old hours did harm")
claim(lead > -0.1, "hiding them does about as well as the best decay, or better")

# %% [markdown]
# On Jena, the shorter window is far ahead. On Beijing the two are about level, so neither is the
# cure for all data. Both are priors. Decay says "weights are small", which is a little true of
# nearly every task. The window says "only the last day matters", which is worth more where it is
# true, and costs dearly where it is not.

# %% [markdown]
# ## Key points
#
# - **Regularisation** gives up training error to gain validation error.
# - **Ridge regression** and **weight decay** put a price on large weights. Validation picks the
#   price, since too high a one underfits.
# - A regulariser is a prior. One that says something true of your data can do more than a general
#   one.

# %% [markdown]
# ## Check yourself
#
# <details><summary>You get ten times as many examples. Will the best penalty rise or
# fall?</summary>
#
# Fall. More of the accidents cancel, so there is less to hold back. On all of Jena's training
# windows, validation picks next to none for the linear model.
#
# </details>

# %% [markdown]
# <details><summary>Why must the inputs be standardised before a penalty is fair?</summary>
#
# An input in large units needs only a small weight, and so would pay almost nothing. The penalty
# would favour inputs by their units.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Zhang and others, *Dive into Deep Learning*, on [weight
# decay](https://d2l.ai/chapter_linear-regression/weight-decay.html). James, Witten, Hastie and
# Tibshirani, [*An Introduction to Statistical Learning*](https://www.statlearning.com), section
# 6.2, on ridge regression and the lasso.
#
# **Next:** [10 · Convolution](10_the_wrong_prior.ipynb)
