# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 22 · The project
#
# **Can you do it alone, against a test that you cannot see?**

# %% [markdown] tags=["notes"]
# So far you were mostly told the data's structure, and you could have looked at any test split.
# Real work is less kind: nobody names the structure, and the test is the future.
#
# **In this lesson** (about 20 minutes, and 60 for the lab) you will rehearse a contest, and find
# out what its scores are worth. Then you get a task of your own.

# %% tags=["skip"]
import numpy as np

from course import nn, plots
from course.claims import claim
from course.datasets.splits import Split
from course.exercises import check, guess, hint, solution
from course.metrics import mae
from course.scoreboard import Comparison
from course.supervised import train_networks
from course.teaching import contest

# %% [markdown]
# ## The task
#
# An example has 32 items in a row, with three readings each, and some links between them. The
# target is one number. It has some noise, and one of four structures.

# %% [markdown]
# | Structure | The target depends on | Lesson |
# |---|---|---|
# | A sequence with memory | the last items, and less and less on earlier ones | 11 |
# | A pattern anywhere | up to six items in a row, wherever they stand | 20 |
# | A set | all the items alike, in whatever order | 21 |
# | A graph | which items are linked to which | 21 |

# %% [markdown] tags=["notes"]
# The inputs look the same whichever it is. They are graphs, as in lesson 21: a column of links for
# each item, and then the readings. Here is a task to rehearse on. This once, we hold its answers.

# %% tags=["slide", "show-code"]
data, answers = contest.draw("a rehearsal")
train, validation = data.train, data.validation
print("training:", train.inputs.shape, "validation:", validation.inputs.shape)
print("test:", data.test_inputs.shape)

# %% [markdown]
# ## The baseline comes first
#
# **Declare** it before you train. A baseline that is picked afterwards tends to be one that you
# have beaten. These examples have no yesterday, so ours is the median of the training targets.

# %% [markdown]
# **Predict:** how much of the baseline's error will a dense network remove?

# %%
no_prior = guess("?", a="over half", b="a sixth to a half", c="under a sixth, or none")

# %% tags=["slide"]
median = np.median(train.targets)

recipe = nn.Recipe(epochs=40, learning_rate=0.03, batch_size=32, one_cycle=True)
layers = [nn.DropEdges(), nn.Flatten(), nn.Dense(32, "relu"), nn.Dense(1)]
dense = train_networks(layers, train, validation, recipe, seeds=3)

estimates = {
    "median": np.full(len(validation.targets), median),
    "dense": dense.predict(validation.inputs),
}
board = Comparison.of_examples("rehearsal, validation", validation.targets, estimates)
board

# %%
removed = 1 - board.error("dense") / board.error("median")
no_prior.reveal(a=removed > 1 / 2, b=1 / 6 <= removed <= 1 / 2, c=removed < 1 / 6)

# %% tags=["nbval-check-output"]
claim(board.gain("dense").verdict != "beats", "the dense network fails to beat the baseline")

# %% [markdown] tags=["notes"]
# With 400 examples, it takes a prior that fits, in the architecture or in hand-built features.
# Finding one will be your job, and lesson 12's tool will help: change the order, and see what
# suffers.

# %% [markdown]
# **Exercise.** Put every example's items in a new order. Each keeps its readings and its links.


# %%
def reordered(inputs, order):
    """inputs: (examples, items, items + readings). New item i is old item order[i].

    reordered(np.array([[[0, 1, 5], [1, 0, 6]]]), np.array([1, 0])) -> [[[0, 1, 6], [1, 0, 5]]]
    """
    ...


check(reordered)

# %% [markdown]
# ## A test that answers back
#
# In a contest you hand in predictions, and get back only a score. All the scores make a
# **leaderboard**. A *public* tenth of our test is scored as often as you like. The *private* rest
# is scored once, at the end.

# %% [markdown]
# Here is an entry that never looks at an input. It starts from the baseline, adds a little noise,
# and hands that in. If the public score improves, it keeps the change.
#
# **Predict:** where will it stand after a thousand tries, beside the baseline?

# %%
climbing = guess(
    "?", a="better in public, worse in private", b="better in both", c="no better in public"
)


# %% tags=["slide", "show-code"]
def error_on(part, predictions):
    return mae(predictions[part], answers.targets[part])


public, private = answers.is_public, ~answers.is_public
rng = np.random.default_rng(0)
kept = [np.full(len(data.test_inputs), median)]
for _ in range(1000):
    tried = kept[-1] + rng.normal(0, 0.1, len(data.test_inputs))
    is_better = error_on(public, tried) < error_on(public, kept[-1])
    kept.append(tried if is_better else kept[-1])

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Run it, and read on.
in_public, in_private = (
    np.array([error_on(part, one) for one in kept]) / error_on(part, kept[0])
    for part in (public, private)
)
plot = plots.Plot(
    "Noise alone lowers the public error, while the private error rises",
    source="the rehearsal's test",
    alt="Two lines start at 1. The public one falls to about a half, and the private one rises.",
    x="entries handed in",
    y="MAE, as a share of the baseline's",
)
plot.ax.plot(in_private, color=plots.ORANGE, label="private part")
plot.ax.plot(in_public, color=plots.BLUE, label="public part")
plot.baseline(1, "the median")
plot

# %%
gained, lost = in_public[-1] < 1, in_private[-1] >= 1
climbing.reveal(a=gained and lost, b=gained and not lost, c=not gained)

# %% tags=["nbval-check-output"]
claim(in_public[-1] < 0.8 and in_private[-1] > 1.1, "it has learnt the public answers, and no more")

# %% [markdown]
# Every score that you act on leaks a little of the answers. The public part had become training
# data, with your choices as the optimiser. Only a **sealed** test, which is opened once, is safe.

# %% [markdown]
# A class does the same without cheating. Among many entries that are about as good, the leader is
# partly just the luckiest, as the best of lesson 08's many tries was. So its lead tends to shrink
# on new data. That is the **winner's curse**.

# %% [markdown]
# **Exercise.** Where does the public leader end up?


# %%
def leaders_final_place(public, private):
    """Both hold an error for each entry, and no two are equal. The best place is 1.

    leaders_final_place(np.array([0.2, 0.1, 0.3]), np.array([0.1, 0.3, 0.2])) -> 3
    """
    ...


check(leaders_final_place)

# %% [markdown]
# ## Lab: your own task
#
# The next cell makes the folder `my-project`, with a task from a random seed. Nobody has seen it,
# and it will be the same one tomorrow. Its answers are in `sealed`: leave them there.

# %% tags=["show-code"]
contest.new("my-project")
mine = contest.load("my-project/handout/data.npz")

# %% [markdown]
# **1. Declare a baseline,** and hand it in. In brackets, the board shows entries of ours to measure
# yourself by. A range of places is a tie.

# %% tags=["slide", "show-code"]
baseline = np.full(len(mine.test_inputs), np.median(mine.train.targets))
contest.hand_in(mine, baseline, "my-project/entries/my baseline.csv")
contest.score("my-project")

# %% [markdown]
# **2. Find the structure,** from `mine.train` and `mine.validation`. Rule out the other three. You
# can train on changed inputs: `Split(reordered(inputs, order), targets)`.

# %% [markdown]
# **3. Build a network that fits.** Try wider filters, fewer layers and each kind of pooling, and
# choose on validation. The goal is at most 1.5 times the error of "a network that fits". Hand in
# each serious try under a name of its own:
#
# ```python
# predictions = networks.predict(mine.test_inputs).mean(axis=0)
# contest.hand_in(mine, predictions, "my-project/entries/first try.csv")
# contest.score("my-project")
# ```

# %% tags=["skip"]
# Your experiments. Add as many cells as you like.

# %% [markdown]
# Then put your best try into this function. `check` gives it your training and validation splits,
# with other examples as `test_inputs`, so the test stays sealed. It says whether you have met the
# goal. `hint(predict_project)` has three hints.


# %%
def predict_project(data):
    """Return a prediction for each of data.test_inputs: (examples,).

    data is like `mine`. You may train on it, or use networks that you have trained already.
    """
    ...


check(predict_project)

# %% [markdown]
# **4. Write it down:** the structure, the experiment that shows it, the entry that you stand by,
# and the private score that you expect of it.
#
# **5. Open the test.** Take the `#` away, and run the cell. You can do this once.

# %% tags=["show-code"]
# contest.score("my-project", final=True)

# %% [markdown] tags=["notes"]
# The result names the structure, and `my-project/final.html` shows which of your entries moved.
# For another task, rename `my-project`, and run the lab again.

# %% [markdown]
# ## Key points
#
# - Declare the baseline first, find the structure by experiment, and then choose the prior.
# - A score that you can ask for again and again wears out. Keep one test **sealed**.
# - Expect a leader's lead to shrink, and treat entries that cannot be told apart as tied.

# %% [markdown]
# ## Check yourself
#
# <details><summary>You are first in public by 0.002, in a tie of twelve. What do you expect in
# private?</summary>
#
# Some place among those twelve, and probably not the first. So small a lead is mostly luck.
#
# </details>

# %% [markdown]
# <details><summary>Your private score disappoints. You mend the network, and score it there again.
# What is the new score worth?</summary>
#
# Less than the first. You chose with the private part's help, so it has become a validation split.
# Report both scores, or get a new test.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Blum and Hardt, [The Ladder: A Reliable Leaderboard for Machine Learning
# Competitions](https://proceedings.mlr.press/v37/blum15.html) (2015), on a leaderboard that is
# harder to wear out.
#
# **Back** to [00 · Start here](00_start_here.ipynb), or on to data of your own.
