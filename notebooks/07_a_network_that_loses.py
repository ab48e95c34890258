# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 07 · A first network
#
# **Persistence looks at one number. What will a neural network make of all the others?**

# %% [markdown] tags=["fragment"]
# We give it five days of every quantity and thousands of parameters. It is the book's first model
# (its listing 13.10).

# %% [markdown] tags=["notes"]
# **In this lesson** (about 30 minutes) you will build a dense network layer by layer, train it, and
# judge it against the baseline.

# %% tags=["skip"]
import numpy as np

from course import models, nn, plots
from course.claims import claim, jena_claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task

task = Task(load_weather())
windows, targets = next(task.batches("train", size=256, scaled=True))
windows.shape  # (examples, hours, quantities)

# %% [markdown]
# ## Three layers, by hand
#
# A **neural network** is a chain of simple functions, called **layers**. Ours has three.
#
# **The first layer flattens.** It lays each window out as one long row: every quantity of the
# oldest hour, then every quantity of the next, and so on.

# %% tags=["show-code"]
flat = windows.reshape(len(windows), -1)
flat.shape

# %% [markdown]
# **The second layer is dense.** It has 16 **units**. Each is like the line of lesson 06, with a
# weight for *every* input: that is what "dense", or **fully connected**, means. The weights form a
# matrix, the **kernel**, with one column for each unit, and the matrix product `@` computes all the
# weighted sums at once. They start as small random numbers.

# %% tags=["slide", "show-code"]
rng = np.random.default_rng(0)
kernel_1, bias_1 = rng.normal(0, 0.03, (flat.shape[1], 16)), np.zeros(16)

sums = flat @ kernel_1 + bias_1
sums.shape

# %% [markdown]
# A weighted sum of weighted sums is still a weighted sum, so more such layers would add nothing. We
# need a bend. The usual one is **ReLU**, which replaces negative numbers by zero, so that each unit
# responds to some windows and is silent for others. Such a bend is called an **activation**.

# %% tags=["show-code"]
hidden = np.maximum(sums, 0)
hidden[0].round(1)  # the first window, as the 16 units see it

# %% [markdown]
# **The third layer is dense too**, with one unit and no ReLU, since a temperature can be negative.
# Its output is the forecast. With the flat window $x$, the kernels $W$ and the biases $b$, the
# whole network is
#
# $$\hat{y} = \mathrm{ReLU}(x W_1 + b_1) \, W_2 + b_2$$

# %% [markdown]
# A chain of dense layers is a **multilayer perceptron** (MLP), and those before the last are
# **hidden layers**.

# %% tags=["show-code"]
kernel_2, bias_2 = rng.normal(0, 0.3, (16, 1)), np.zeros(1)
by_hand = hidden @ kernel_2 + bias_2

print("forecasts (°C):", by_hand[:4, 0].round(1))
print("targets (°C):  ", targets[:4].round(1))

# %% [markdown]
# The forecasts are nonsense, as they should be from random weights. Here are the same three layers
# from `course.nn`, which uses the names of the Keras library. `Sequential` chains them.

# %% tags=["show-code"]
layers = [nn.Flatten(), nn.Dense(16, activation="relu"), nn.Dense(1)]

model = nn.Sequential(layers)
model.build(windows.shape[1:])
model.set_weights([kernel_1, bias_1, kernel_2, bias_2])
model.summary()

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
claim(np.allclose(model(windows), by_hand, atol=1e-4), "the layers compute what we did by hand")


# %% [markdown]
# **Exercise.** Where does the summary's total come from? Count the parameters of such a network.


# %%
def count_parameters(inputs, units):
    """Count the weights and biases of Dense(units), then Dense(1), on `inputs` numbers.

    count_parameters(3, 2) -> 11
    """
    ...


check(count_parameters)


# %% [markdown]
# **Exercise.** After flattening, the current temperature is one number among many. Find where any
# cell of the window ends up. Everything is counted from 0.


# %%
def flat_position(hour, column, columns):
    """Return the position of window[hour, column] in the flat row of a window `columns` wide.

    flat_position(2, 1, 14) -> 29
    """
    ...


check(flat_position)

# %% [markdown]
# ## Training
#
# Training is the descent of lesson 06, with more parameters. The gradient is worked out from the
# last layer back to the first, each layer passing on how its input affected the loss. That is
# **backpropagation**, which you can write yourself on the side trip 07b.

# %% [markdown]
# We use the book's recipe: Adam at a rate of 0.001, the MSE as the loss, and ten epochs. `Network`
# feeds the layers with the task's standardised windows, while the targets stay in °C. Since the
# start is random, we train it three times, with three seeds, and the board shows the mean of the
# three scores and their range.

# %% [markdown]
# **Predict:** how will the network's validation error compare with persistence's?

# %%
outcome = guess("?", a="over 15% lower", b="within 15%", c="over 15% higher")

# %% tags=["skip"]
recipe = nn.Recipe(epochs=10, learning_rate=0.001, batch_size=256, loss="mse")

board = Scoreboard(task, intervals=False)
board.add_all(models.named("damped"))  # the strongest simple rule of lesson 04
board.add("dense", Network(layers, recipe), seeds=3)

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.scoreboard(board, "The dense network does not beat persistence")

# %%
ratio = board.mae("dense") / board.mae("persistence")
outcome.reveal(a=ratio < 0.85, b=0.85 <= ratio <= 1.15, c=ratio > 1.15)

# %% tags=["nbval-check-output"]
claim(board.mae("dense") > board.mae("persistence"), "the dense network does not beat persistence")

# %% [markdown]
# ## Did it learn anything?
#
# Perhaps training simply failed. A **learning curve** shows the error after each epoch. Each split
# has its own dashed baseline, because some years are harder than others.
#
# **Predict:** how does the network do on the years that it was trained on?

# %%
on_training = guess("?", a="it fails there too", b="it beats persistence there")

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.history(board, ["dense"], "The error falls, but on validation not below the baseline")

# %%
lead = board.mae("persistence", "train") - board.mae("dense", "train")
on_training.reveal(a=lead <= 0, b=lead > 0)

# %% [markdown] tags=["notes"]
# Training worked, in the sense that the error fell. But compare each curve with the dashed line of
# its own colour. On the training years, the network beats persistence. On the validation years,
# which it has not seen, it does not. Now look at the forecasts themselves.

# %% tags=["slide"]
plots.forecasts(
    board, ["dense", "persistence"], "The network's forecasts look perfectly sensible", start=3000
)

# %% tags=["nbval-check-output"]
actual = task.targets(task.rows("validation"))
average_mae = np.abs(task.targets(task.rows("train")).mean() - actual).mean()
claim(board.mae("dense") < average_mae / 2, "it has less than half the error of the average")


# %% [markdown]
# The network has learnt a great deal. It follows the season, the time of day and the warm and cold
# spells. With a falling curve and a plot like this, you would happily report a success. **Only the
# baseline tells you that all this work has gained nothing.**

# %% [markdown]
# **Exercise.** Training keeps the epoch with the lowest validation loss, which need not be the
# last. Write that choice.


# %%
def best_epoch(training_losses, validation_losses):
    """Given each epoch's two losses, return the epoch to keep. The first epoch is 1.

    best_epoch(np.array([9, 5, 3]), np.array([8, 6, 7])) -> 2
    """
    ...


check(best_epoch)

# %% [markdown]
# ## Opening the test split
#
# The model and its recipe were fixed before we began, and the comparison is final, so we may open
# the test split. On Jena, the book (in its edition for the R language) reports 2.67 for this
# network, against 2.62 for persistence.

# %%
board.table("test")

# %% tags=["nbval-check-output"]
on_test = {name: board.mae(name, "test") for name in board.runs}
jena_claim(task, on_test["dense"] > 0.98 * on_test["persistence"], "here too it gains under 2%")
claim(on_test["dense"] > on_test["damped"], "it is behind the strongest simple rule")

# %% [markdown] tags=["notes"]
# On Jena it is the same story. On Beijing's test years it comes out a little ahead of persistence:
# so small a gap can turn with the years. On both, it is behind the strongest simple rule.

# %% [markdown]
# This is strange. The current temperature is among the network's inputs, so it only had to pass
# that on, in degrees, to draw level. Lesson 08 asks whether so small a gap is real, and lesson 09
# asks why the network does not even copy.

# %% [markdown]
# ## Key points
#
# - A **dense** (fully connected) layer connects every input to every unit. A **ReLU** between
#   layers lets the network bend.
# - A falling loss and plausible forecasts show that a model has learnt *something*, not that it is
#   useful.
# - Training does not guarantee an improvement on a simple rule.

# %% [markdown]
# ## Check yourself
#
# <details><summary>Why has the last layer no ReLU?</summary>
#
# It could then never forecast a temperature below zero.
#
# </details>

# %% [markdown]
# <details><summary>Does the network know which of its inputs is the most recent hour?</summary>
#
# No. After flattening, every input is just a position in a row, with its own random weight. That
# recent hours matter most is something it has to discover.
#
# </details>

# %% [markdown]
# <details><summary>The network's training error is below persistence's validation error. Has it
# won?</summary>
#
# No. Those are different years, and the network has already seen the answers for one of them.
# Compare on the same split, and on one that it did not learn from.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** François Chollet and Matthew Watson, *Deep Learning with Python*, third edition,
# chapter 13, where this network comes from; Michael Nielsen, [*Neural Networks and Deep Learning*,
# chapter 1](http://neuralnetworksanddeeplearning.com/chap1.html).
#
# **Next:** [08 · Is the difference real?](08_is_the_difference_real.ipynb), or first the side trip
# [07b · Backpropagation](07b_backpropagation.ipynb)
