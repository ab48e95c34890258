# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 13 · Then scale up
#
# **A small LSTM beats persistence. How much more will a big one give?**

# %% [markdown] tags=["fragment"]
# Only now is that worth asking. Once a small network wins, the classic plan is to grow it until it
# overfits, and then to rein it in.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 30 minutes) you will grow an LSTM, rein it in with dropout, try deeper
# networks, and weigh each gain against its cost.

# %%
import numpy as np
import pandas as pd

from course import models, nn, plots
from course.baselines import Persistence
from course.claims import claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task

task = Task(load_weather())


# %% [markdown]
# ## First, make experiments cheap
#
# An LSTM's time grows with the length of its window, and lesson 12 found that it gains little from
# the older hours. So **every model below reads 12 hours**, where the book's read 120. We spend some
# of the saving on ten epochs.


# %% tags=["show-code"]
def on_twelve_hours(layers):
    recipe = nn.Recipe(epochs=10, learning_rate=0.01, one_cycle=True)
    return Network(layers, recipe, standardise_target=True, window=12)


# %% [markdown]
# ## Capacity
#
# How much a network can learn, and memorise, is its **capacity**. More units give more.
#
# **Predict:** we train LSTMs of 2, 8 and 32 units. The largest will fit the training years best.
# How much of its lead over 8 units will it keep on validation?

# %%
carried_over = guess("?", a="under a third", b="a third to two thirds", c="more than that")

# %%
sizes = {f"lstm {units}": on_twelve_hours([nn.LSTM(units), nn.Dense(1)]) for units in (2, 8, 32)}
board = Scoreboard(task).add_all(models.named("damped")).add_all(sizes, seeds=2)

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.history(board, list(sizes), "With 32 units, training gets better and validation does not")


# %% [markdown]
# Those are the curves of one seed, and a single curve wobbles. So we judge by the mean of two
# seeds, at the last epoch.


# %% tags=["fragment"]
def last_epoch(name):
    """The training and the validation error at the end, averaged over the seeds."""
    histories = [run.forecaster.history for run in board.runs[name]]
    return np.mean([(past.train[-1], past.validation[-1]) for past in histories], axis=0)


for name in sizes:
    print("{:8} training {:.2f} °C, validation {:.2f} °C".format(name, *last_epoch(name)))

# %%
on_training, on_validation = last_epoch("lstm 8") - last_epoch("lstm 32")  # what 32 units gain
share = on_validation / on_training
carried_over.reveal(a=share < 1 / 3, b=1 / 3 <= share <= 2 / 3, c=share > 2 / 3)

# %% tags=["nbval-check-output"]
claim(on_training > 0.1, "the large LSTM fits the training years clearly better")
claim(share < 1 / 3, "it overfits: not a third of that gain reaches validation")
claim(
    board.mae("lstm 32") > board.mae("lstm 8") - 0.08,
    "even at its best epoch, it gains little or nothing",
)

# %% [markdown]
# Most of what the extra units learnt is true of the training years alone. The board keeps each
# network's best epoch, not its last. That early stopping saves the large network from its own later
# epochs. It is one kind of **regularisation**: anything that makes it harder to memorise.

# %% [markdown]
# ## Dropout
#
# **Dropout** is another kind. At each training step it sets a random share of a layer's outputs to
# zero, so that no forecast can rest on a delicate conspiracy of units. The rest are scaled up to
# keep the average the same. When forecasting, it is switched off. With the rate $p$, and a mask $m$
# that is 0 with that chance and otherwise 1:
#
# $$x' = \frac{m \, x}{1 - p}$$

# %% tags=["slide", "show-code"]
layer = nn.Dropout(0.5)
print("training:   ", layer(np.ones((1, 10)), training=True)[0])
print("forecasting:", layer(np.ones((1, 10)))[0])


# %% [markdown]
# **Exercise.** Write it. We hand you the random numbers, so that the result can be checked.


# %%
def dropout(values, draws, rate):
    """Zero each value whose draw (from 0 to 1) is below `rate`, and divide the others by 1 - rate.

    dropout(np.array([4.0, 4.0]), np.array([0.1, 0.7]), 0.2) -> [0, 5]
    """
    ...


check(dropout)

# %% [markdown]
# **Recurrent dropout** does the same to the state that an LSTM feeds back to itself. It drops the
# same units at every hour of a window, since a fresh choice each hour would wipe out the memory.
# The book's next model uses both kinds.
#
# **Predict:** we add dropout to the LSTM of 32 units. How will it compare with the plain LSTM of 8
# units?

# %%
reined_in = guess("?", a="over 0.1 °C better", b="within 0.1 °C", c="over 0.1 °C worse")

# %% tags=["skip"]
with_dropout = [nn.LSTM(32, recurrent_dropout=0.25), nn.Dropout(0.5), nn.Dense(1)]
board.add("lstm 32, dropout", on_twelve_hours(with_dropout), seeds=2)

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.history(board, ["lstm 32", "lstm 32, dropout"], "With dropout, the training error stays up")

# %% [markdown]
# The training curve now looks poor, but it is measured with half of the units switched off. For a
# fair view of overfitting, we score the finished networks on both splits, with every unit working.

# %%
for name in ("lstm 8", "lstm 32", "lstm 32, dropout"):
    kept = f"training {board.mae(name, 'train'):.2f} °C, validation {board.mae(name):.2f} °C"
    print(f"{name:17} best epoch: {kept}. Last epoch: validation {last_epoch(name)[1]:.2f} °C")

# %%
gained = board.mae("lstm 8") - board.mae("lstm 32, dropout")
reined_in.reveal(a=gained > 0.1, b=abs(gained) <= 0.1, c=gained < -0.1)

# %% tags=["nbval-check-output"]
rise = last_epoch("lstm 32, dropout")[1] - board.mae("lstm 32, dropout")
claim(rise < 0.04, "with dropout, the last epoch is about as good as the best")
claim(board.mae("lstm 32, dropout") < board.mae("persistence") - 0.03, "it beats persistence")
claim(
    board.mae("lstm 32, dropout") > board.mae("lstm 8") - 0.08,
    "it gains little or nothing on 8 units",
)

# %% [markdown]
# Dropout holds the overfitting back. But early stopping had done much the same, and so had staying
# small: at their best epochs, the three are within a few hundredths of each other.

# %% [markdown]
# ## Go deeper, and read both ways
#
# Layers can be **stacked**: with `return_sequences=True`, the first hands its state at every hour
# to the second. The book's best model stacks two **GRU**s (gated recurrent units), a lighter
# relative of the LSTM with two gates and no cell state.

# %% [markdown]
# A **bidirectional** layer runs two LSTMs, one forwards and one backwards, and joins their last
# states. That helps with text, where a late word can explain an early one.
#
# **Predict:** the backwards LSTM ends on the *oldest* hour. Will a bidirectional layer gain a lot
# on the LSTM of 8 units, or next to nothing?

# %% tags=["slide"]
stacked = [
    nn.GRU(32, return_sequences=True, recurrent_dropout=0.5),
    nn.GRU(32, recurrent_dropout=0.5),
    nn.Dropout(0.5),
    nn.Dense(1),
]
both_ways = [nn.Bidirectional(nn.LSTM(8)), nn.Dense(1)]
board.add("stacked GRUs", on_twelve_hours(stacked))  # one seed, since it is so slow
board.add("bidirectional", on_twelve_hours(both_ways), seeds=2)

# %% tags=["nbval-check-output"]
claim(board.mae("stacked GRUs") < board.mae("persistence") - 0.03, "the GRUs beat persistence")
claim(
    board.mae("bidirectional") > board.mae("lstm 8") - 0.08,
    "reading backwards adds little or nothing",
)

# %% [markdown]
# ## Two small rivals
#
# Twelve hours are a prior in themselves, so a dense network deserves the same window. A second one
# gets more help by hand: it reads the latest hour and four differences from earlier hours, and
# forecasts the change, as in lesson 09.


# %% tags=["slide"]
def compute_differences(task):
    table = pd.DataFrame(task.filled)
    return np.hstack([table, *(table.diff(hours).fillna(0) for hours in (1, 3, 6, 11))])


dense_layers = [nn.Flatten(), nn.Dense(16, "relu"), nn.Dense(1)]
dense = on_twelve_hours(dense_layers)
on_differences = Network(
    dense_layers,
    dense.recipe,
    standardise_target=True,
    window=1,
    baseline=Persistence(),
    features=compute_differences,
)
board.add_all({"dense, last 12 hours": dense, "dense on differences": on_differences}, seeds=2)

# %% tags=["nbval-check-output"]
recurrent = [*sizes, "lstm 32, dropout", "stacked GRUs", "bidirectional"]
claim(
    board.mae("dense on differences") < min(map(board.mae, recurrent)) + 0.03,
    "the dense network on differences matches or beats every recurrent one",
)

# %% [markdown]
# ## What did the size buy?
#
# These plots show the networks that you trained. A vertical line spans a network's seeds.

# %%
names = [name for name in board.runs if name not in ("persistence", "damped")]
parameters = {name: board.fitted(name).model.count_params() for name in names}
plots.against(board, parameters, "Past 8 units, size buys a few hundredths at most", "parameters")

# %% tags=["slide"]
seconds = {name: board.seconds(name) for name in names}
plots.against(
    board, seconds, "And the large ones take several times as long", "seconds of training"
)

# %% tags=["nbval-check-output"]
lowest = min(map(board.mae, recurrent))
claim(
    board.mae("lstm 8") - lowest < 0.12,
    "no recurrent network gains over 0.12 °C on the 8-unit LSTM",
)


# %% [markdown]
# The recurrent networks all end up close together, and a dense network on the same 12 hours does
# about as well. That is a finding about a few years of one station, not about size in general.
# Better features took the dense network further, and lesson 15 builds many more of them.

# %% [markdown]
# **Exercise.** When scores are this close, prefer the cheap model. Write that choice.


# %%
def smallest_good_enough(sizes, errors, margin):
    """Return the smallest size among the models whose error is within `margin` of the lowest.

    smallest_good_enough(np.array([5, 50, 500]), np.array([2.5, 2.31, 2.3]), 0.03) -> 50
    """
    ...


check(smallest_good_enough)

# %% [markdown]
# ## Key points
#
# - Beat the baseline with a small model first. Then add **capacity** until it overfits, and then
#   **regularise**.
# - **Dropout** and **early stopping** hold overfitting back. They add no information.
# - On these few years, size and depth bring small gains at a large cost. The right prior brought
#   far more.

# %% [markdown]
# ## Check yourself
#
# <details><summary>With dropout, the training error is above the validation error. Is something
# wrong?</summary>
#
# No. Training is scored with units dropped, and validation with all of them working. The two splits
# also differ in difficulty.
#
# </details>

# %% [markdown]
# <details><summary>We compared sizes by their scores. Why was that allowed?</summary>
#
# They were validation scores, which are there for choosing. Picking by the test score would have
# spoilt the test.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Srivastava and others, [Dropout](https://jmlr.org/papers/v15/srivastava14a.html)
# (2014). Gal and Ghahramani, [on dropout in recurrent networks](https://arxiv.org/abs/1512.05287)
# (2016). Karpathy, [A Recipe for Training Neural
# Networks](https://karpathy.github.io/2019/04/25/recipe/), which also overfits first.
#
# **Next:** [14 · Is there a signal?](14_when_nothing_works.ipynb), or first the side trip [13b ·
# Attention](13b_attention.ipynb)
