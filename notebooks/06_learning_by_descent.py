# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 06 · Learning by descent
#
# **Nobody tells a model what its numbers should be. So how does it find them?**

# %% [markdown] tags=["fragment"]
# We will watch the smallest model there is, a straight line, learn to forecast. A network with a
# million numbers learns in the same way.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 35 minutes) you will measure a model's badness with a loss, find the
# downhill direction with a gradient, and write the loop that walks down it.

# %%
import numpy as np

from course import models, nn, plots
from course.claims import claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution
from course.scoreboard import Scoreboard
from course.task import Task

task = Task(load_weather())

# %% [markdown]
# ## A model with two numbers
#
# Our model is $\hat{y} = w x + b$, where $x$ is the temperature now. The **weight** $w$ and the
# **bias** $b$ are its **parameters**, the numbers to be learnt. (People often call them all "the
# weights".) With a weight of 1 and a bias of 0, it is persistence.

# %% [markdown] tags=["notes"]
# We standardise both temperatures, as in lesson 02, so that good values for the two parameters are
# of a similar size.

# %%
rows = task.rows("train")
mean, std = task.latest[rows].mean(), task.latest[rows].std()

x = (task.latest[rows] - mean) / std  # now
y = (task.targets(rows) - mean) / std  # 24 hours later


# %% [markdown]
# ## The loss says how bad the parameters are
#
# Training needs one number to push down, called the **loss**. The usual one for forecasts is the
# **mean squared error** (MSE):
#
# $$L = \frac{1}{n} \sum_{i=1}^{n} (\hat{y}_i - y_i)^2$$

# %% [markdown] tags=["notes"]
# Like the MAE, it ignores the sign of a miss. Unlike the MAE, it is smooth, and it minds large
# misses most. Its square root, the **RMSE**, is back in the units of the data.


# %% tags=["slide", "show-code"]
def loss(weight, bias):
    return np.mean((weight * x + bias - y) ** 2)


print(f"a poor guess: {loss(-0.5, 1.0):.3f}")
print(f"persistence:  {loss(1.0, 0.0):.3f}")

# %% [markdown]
# ## The gradient says which way is up
#
# Nudge the weight a little, and see how much the loss changes for each unit of nudge. That is the
# slope of the loss in that parameter, or its **derivative**, written $\partial L / \partial w$.

# %% tags=["show-code"]
nudge = 1e-6
nudged_slope = (loss(-0.5 + nudge, 1.0) - loss(-0.5, 1.0)) / nudge
print(f"slope in the weight, by nudging: {nudged_slope:.4f}")


# %% [markdown] tags=["fragment"]
# The slope is negative: raising the weight lowers the loss. The slopes for all parameters together
# are the **gradient**.

# %% [markdown]
# Nudging takes a pass through the data for each parameter, which is too slow for a network.
# Calculus gives them all at once. The slope of `error ** 2` is `2 * error`. A nudge to the bias
# moves the error by the size of the nudge, and a nudge to the weight moves it `x` times as much.
# The two effects multiply:
#
# $$\frac{\partial L}{\partial w} = \frac{1}{n} \sum_i 2 (\hat{y}_i - y_i) \, x_i$$
#
# $$\frac{\partial L}{\partial b} = \frac{1}{n} \sum_i 2 (\hat{y}_i - y_i)$$


# %% tags=["slide", "show-code"]
def gradient(weight, bias):
    error = weight * x + bias - y
    return np.array([np.mean(2 * error * x), np.mean(2 * error)])


in_weight, in_bias = gradient(-0.5, 1.0)
print(f"slope in the weight: {in_weight:.4f}, in the bias: {in_bias:.4f}")

# %% tags=["nbval-check-output"]
claim(abs(gradient(-0.5, 1.0)[0] - nudged_slope) < 1e-4, "the formula agrees with the nudge")


# %% [markdown]
# **Exercise.** Nudging (the method of **finite differences**) is how formulas like this one get
# checked. It is more exact if you nudge both ways: compare the function a little above the point
# with the function a little below it, and divide by the distance between the two.


# %%
def slope(function, at, nudge):
    """Return the slope of `function` between at - nudge and at + nudge.

    slope(lambda value: value**2, 3.0, 0.5) -> 6.0
    """
    ...


check(slope)


# %% [markdown]
# ## Small steps downhill
#
# The gradient points uphill, so step the other way, and repeat. That is **gradient descent**. The
# **learning rate** $\eta$ ("eta") sets the size of the steps.
#
# $$w \leftarrow w - \eta \, \frac{\partial L}{\partial w}$$


# %% tags=["slide", "show-code"]
def descend(learning_rate, steps=30):
    parameters = np.array([-0.5, 1.0])  # the poor guess
    path = [parameters]
    for _ in range(steps):
        parameters = parameters - learning_rate * gradient(*parameters)
        path.append(parameters)
    return np.array(path)


# %% [markdown]
# **Predict:** persistence has a weight of 1. Where will the line's weight end?

# %%
ending = guess("?", a="below 0.99", b="at 1, give or take 0.01", c="above 1.01")

# %% tags=["slide", "show-code"]
path = descend(learning_rate=0.15)
weight, bias = path[-1]
print(f"weight {weight:.3f}, bias {bias:.3f}, loss {loss(weight, bias):.3f}")

# %%
weights, biases = np.linspace(-0.8, 1.8, 30), np.linspace(-0.6, 1.2, 30)
heights = [[loss(w, b) for w in weights] for b in biases]

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.Plot(
    "Descent walks to the bottom of the bowl, which is close to persistence",
    source=f"{task.name}, training",
    alt="Rings of equal loss. A path of ever shorter steps runs to their centre.",
    x="weight",
    y="bias",
)
rings = plot.ax.contour(weights, biases, heights, [0.25, 0.5, 1, 2, 3], colors="grey")
plot.ax.clabel(rings, fmt="loss %g", fontsize=8)
plot.ax.plot(*path.T, "o-", markersize=4, label="descent, from the top left")
plot.ax.plot(1, 0, "X", markersize=9, label="persistence")
plot

# %%
ending.reveal(a=weight < 0.99, b=0.99 <= weight <= 1.01, c=weight > 1.01)

# %% [markdown]
# The steps shorten by themselves, because the ground flattens. The weight ends a little below 1.
# The line has learnt something that persistence does not know: after an extreme day, the next tends
# to be a little closer to the average (**regression to the mean**).

# %% [markdown]
# For a line, algebra can also give the bottom of the bowl directly, so we can check our walk.

# %% tags=["nbval-check-output", "show-code"]
exact = np.polyfit(x, y, deg=1)
claim(np.allclose(path[-1], exact, atol=1e-3), "descent finds the same line as algebra")
claim(0.85 < weight < 1, "the weight ends a little below 1")

# %% [markdown]
# ## The learning rate
#
# **Predict:** a rate of 0.15 reached the bottom in 30 steps. Where will a rate of 1.02 be after as
# many?

# %%
bold = guess("?", a="at the bottom too", b="on its way down", c="higher than it began")

# %% tags=["slide", "show-code"]
final_loss = {rate: loss(*descend(rate)[-1]) for rate in (0.01, 0.15, 1.02)}
for rate, reached in final_loss.items():
    print(f"rate {rate}: the loss goes from {loss(-0.5, 1.0):.2f} to {reached:.2f}")

# %%
end, bottom, top = final_loss[1.02], 1.01 * final_loss[0.15], loss(-0.5, 1.0)
bold.reveal(a=end <= bottom, b=bottom < end <= top, c=end > top)


# %% [markdown] tags=["notes"]
# Here is the bowl from the side. Drag the slider, and watch the path. At which rate does it arrive
# in one step? At which does it begin to zigzag?


# %% jupyter={"source_hidden": true} tags=["slide"]
# The slider. Run this cell.
def bowl(rate):
    steps = descend(rate)
    reached = [loss(*step) for step in steps]
    plot = plots.Plot(
        f"At a rate of {rate}, 30 steps end at a loss of {reached[-1]:.2f}",
        source=f"{task.name}, training",
        alt="The bowl from the side, with the steps of descent on it.",
        x="weight",
        y="loss (standardised MSE)",
    )
    cut = np.linspace(-0.5, 2.5)[:, None] * (path[-1] - path[0]) + path[0]  # along the path
    plot.ax.plot(cut[:, 0], [loss(*point) for point in cut], color="grey", label="the bowl")
    plot.ax.plot(steps[:, 0], reached, "o-", markersize=4, linewidth=1, label="descent")
    plot.ax.plot(steps[0, 0], reached[0], "s", label="the start")
    plot.ax.set(xlim=(-1.2, 3), ylim=(0, 6))
    return plot


rates = [0.003, 0.01, 0.03, 0.15, 0.3, 0.5, 0.7, 0.9, 0.97, 1.0, 1.02]
plots.slider(bowl, "learning rate", rates, start=0.9)

# %% tags=["nbval-check-output"]
claim(final_loss[0.15] < final_loss[0.01] < loss(-0.5, 1.0), "a low rate is safe but slow")
claim(final_loss[1.02] > loss(-0.5, 1.0), "a high rate ends worse than it began")


# %% [markdown]
# At 1.02, each step jumps across the bowl and lands higher on the other side. At 0.01, the model
# *could* have matched persistence, but training stopped before it got there. A setting such as
# this, which you choose and descent does not, is a **hyperparameter**.

# %% [markdown]
# **Exercise.** Write descent for any function of one number, given a function for its slope.


# %%
def minimise(slope_at, start, learning_rate, steps):
    """Take `steps` steps of gradient descent from `start`. Return where you end.

    minimise(lambda value: 2 * value, 8.0, 0.25, 2) -> 2.0
    """
    ...


check(minimise)

# %% [markdown]
# ## The same thing, as a network
#
# Real training adds a few things to our loop.
#
# - Each step uses one random **mini-batch** of examples, not all of them. The gradient is rougher,
#   and far cheaper. This is **stochastic gradient descent** (SGD). One pass through all the batches
#   is an **epoch**.
# - The step is taken by **Adam**, a form of descent that averages recent gradients and gives each
#   parameter its own step size.
# - The rate may follow a **schedule**. In a **one-cycle** schedule it rises to a peak and then
#   falls to zero: long strides first, and small ones to settle.
# - After each epoch the model is scored on validation, and at the end the best epoch's parameters
#   are kept (**early stopping**).

# %% [markdown]
# `nn.fit` does all that. Its `Recipe` holds the settings, and `nn.Dense(1)` is our line: one weight
# for each input, and a bias. The **seed** fixes the random starting weights and the order of the
# batches, so that a run can be repeated.

# %%
later = task.rows("validation")
x_later, y_later = (task.latest[later] - mean) / std, (task.targets(later) - mean) / std

line = nn.Dense(1)
history = nn.fit(
    line,
    train=(x[:, None], y),  # inputs are (examples, 1)
    validation=(x_later[:, None], y_later),
    recipe=nn.Recipe(epochs=10, learning_rate=0.01, batch_size=256, one_cycle=True),
    seed=0,
)
learnt = [parameter.item() for parameter in line.get_weights()]
print(f"weight {learnt[0]:.3f}, bias {learnt[1]:.3f}")

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
claim(np.allclose(learnt, path[-1], atol=0.06), "nn.fit finds nearly the same line as our loop")


# %% [markdown]
# ## Was it worth it?
#
# Any function from a batch of windows to forecasts can go on the scoreboard. Ours has to undo the
# standardising, to answer in degrees. The **gain** is persistence's MAE minus the model's, so a
# positive gain is good. We also show `damped`, the strongest simple rule of lesson 04: **damped
# persistence** forecasts the usual temperature for the date and hour, plus a share of how unusual
# it is now.


# %% tags=["slide"]
def our_line(windows):
    now = windows[:, -1, task.target_column]
    return (weight * (now - mean) / std + bias) * std + mean


board = Scoreboard(task, intervals=False)
board.add_all({"line": our_line, **models.named("damped")})

# %% tags=["nbval-check-output"]
claim(
    abs(board.mae("line") / board.mae("persistence") - 1) < 0.03,
    "the trained line scores within 3% of persistence",
)

# %% [markdown] tags=["fragment"]
# The line is about level with persistence. (It can even fall just behind, since it was trained on
# the MSE and is scored on the MAE.) The damped rule does better, because it also knows the date.
# But the window holds hundreds of other numbers, and we have used only one.

# %% [markdown]
# ## Key points
#
# - A **loss** turns "how bad are these parameters?" into one number.
# - The **gradient** holds the **derivative** of the loss in each parameter. Descent takes small
#   steps against it.
# - Descent is a search. With a poor **learning rate** or too few steps, it misses answers that the
#   model could hold.

# %% [markdown]
# ## Check yourself
#
# <details><summary>The gradient for a weight is +3. Does descent raise that weight or lower
# it?</summary>
#
# It lowers it. A positive slope means that raising the weight raises the loss.
#
# </details>

# %% [markdown]
# <details><summary>The loss grows with every step, and then becomes NaN. What do you try
# first?</summary>
#
# A lower learning rate. If that does not help, look for a NaN or a huge value, such as -9999, in
# the data.
#
# </details>

# %% [markdown]
# <details><summary>With 35,000 examples and batches of 250, how many steps are ten
# epochs?</summary>
#
# 1,400: there are 140 batches in each epoch.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Gabriel Goh, [*Why Momentum Really Works*](https://distill.pub/2017/momentum/),
# which has a slider for the learning rate; Kingma and Ba,
# [*Adam: A Method for Stochastic Optimization*](https://arxiv.org/abs/1412.6980).
#
# **Next:** [07 · A first network](07_a_network_that_loses.ipynb)
