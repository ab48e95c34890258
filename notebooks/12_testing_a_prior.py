# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 12 · Testing a prior
#
# **We said that the LSTM wins because it uses the order of the hours. How could we be proved
# wrong?**

# %% [markdown] tags=["fragment"]
# Destroy the order, and keep all the information. If a network depends on that structure, it must
# suffer. If it does not suffer, our story was wrong.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 30 minutes, and 30 for the lab) you will run that test on images and on
# the weather, use a control to find which part of the order matters, and learn to pick an
# architecture for new data.

# %%
import numpy as np

from course import classifiers, models, nn, plots, progress
from course.claims import claim
from course.datasets import load_digits, load_weather
from course.datasets.digits import deskew_images
from course.datasets.splits import Split
from course.exercises import check, guess, hint, solution
from course.exercises.lab12 import mystery, trial
from course.network import Network
from course.scoreboard import Scoreboard
from course.supervised import nearest_neighbour
from course.task import Task

rng = np.random.default_rng(0)

# %% [markdown]
# ## Shuffle the pixels
#
# We draw **one** random order for the 784 pixels, and apply it to every image, in training and in
# validation. Nothing is lost: each pixel just has a new, fixed address.

# %%
digits = load_digits()
pixel_order = rng.permutation(28 * 28)


def shuffle(images):
    return images.reshape(len(images), -1)[:, pixel_order].reshape(images.shape)


shuffled = digits._replace(
    train_inputs=shuffle(digits.train_inputs), validation_inputs=shuffle(digits.validation_inputs)
)

# %%
plot = plots.Plot(
    "The same digits, before and after one fixed shuffle",
    source="MNIST, training",
    alt="A row of handwritten digits, above a row of what looks like scattered dots.",
    grid=(2, 8),
    height=2.6,
)
pictures = [*digits.train_inputs[::400][:8], *shuffled.train_inputs[::400][:8]]
for ax, picture in zip(plot.axes, pictures, strict=True):
    ax.imshow(picture, cmap="gray_r")
    ax.axis("off")
plot

# %% [markdown]
# We train a dense network and a convnet on each version. `Conv2D` is lesson 10's convolution with a
# square filter. It assumes that neighbouring pixels belong together. Each network ends in ten
# units, and the one with the highest output names the digit.
#
# **Predict:** you cannot read digits whose pixels are shuffled. Which network will get clearly more
# of them wrong than of the real ones?

# %%
suffers = guess("?", a="the dense one", b="the convnet", c="both", d="neither")

# %%
networks = {
    "dense": [nn.Flatten(), nn.Dense(32, "relu"), nn.Dense(10)],
    "convnet": [
        nn.Conv2D(8, 3, "relu"),
        nn.MaxPooling2D(2),
        nn.Conv2D(16, 3, "relu"),
        nn.MaxPooling2D(2),
        nn.Flatten(),
        nn.Dense(10),
    ],
}
wrong = {}
for name, layers in networks.items():
    for version, examples in [(name, digits), (f"{name}, shuffled", shuffled)]:
        with progress.labelled(version):
            answers = [classifiers.train_and_predict(examples, layers, seed) for seed in (0, 1)]
        wrong[version] = 100 * np.mean(answers != examples.validation_labels)

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
baselines = {}
for label, prepare in {"nearest neighbour": np.asarray, "the same, upright": deskew_images}.items():
    known = Split(prepare(digits.train_inputs), digits.train_labels)
    predictions = nearest_neighbour(known, prepare(digits.validation_inputs))
    baselines[label] = 100 * np.mean(predictions != digits.validation_labels)
plots.bars(
    wrong | baselines,
    title="The shuffle costs the convnet its lead over dense, which does not notice",
    source="MNIST, validation, mean of two seeds",
    x="digits named wrongly (%); guessing gets 90",
    digits=1,
)

# %%
first, second = (wrong[f"{name}, shuffled"] > wrong[name] + 1.5 for name in networks)
suffers.reveal(
    a=first and not second, b=second and not first, c=first and second, d=not (first or second)
)

# %% tags=["nbval-check-output"]
claim(wrong["convnet"] < wrong["dense"] - 1.5, "on real images, the convnet leads dense")
claim(baselines["the same, upright"] < wrong["convnet"] + 1, "a hand-built prior does as well")
claim(wrong["convnet, shuffled"] > wrong["dense, shuffled"] + 1.5, "on shuffled ones, it trails")
claim(abs(wrong["dense, shuffled"] - wrong["dense"]) < 1.5, "the dense network does not notice")


# %% [markdown]
# The dense network never knew which pixels were neighbours, so it had nothing to lose. For every
# dense network on the real images, there is one on the shuffled images that gives the very same
# answers.

# %% [markdown] tags=["notes"]
# The two baselines copy the label of the closest training image. The second first shears each digit
# upright, which is a prior built by hand, and it draws with the convnet. Lesson 20 explains it.

# %% [markdown]
# **Exercise.** Given a dense layer's kernel, build the one that gives the same answers on shuffled
# inputs.


# %%
def matching_kernel(kernel, order):
    """kernel: (inputs, units). Return `new`, so that x[:, order] @ new equals x @ kernel.

    matching_kernel(np.array([[10], [20], [30]]), np.array([2, 0, 1])) -> [[30], [10], [20]]
    """
    ...


check(matching_kernel)


# %% [markdown]
# ## Shuffle the hours
#
# Now the weather, with a window of two days to save time. `models.QUICK` is lesson 11's recipe. We
# write a layer of our own that puts the hours of each window in a fixed order. A layer is a class
# with a `forward` method. (This one has no weights and comes first, so it needs no `backward`
# method to pass gradients back.)


# %% tags=["slide", "show-code"]
class Reorder(nn.Layer):
    def __init__(self, order):
        super().__init__()
        self.order = order

    def forward(self, windows, training):
        return windows[:, self.order]


order = rng.permutation(48)
print("the last five hours read are now:", order[-5:] - 47)


# %% [markdown]
# **Predict:** with the hours shuffled, which network gets worse: the LSTM, the dense one, both or
# neither?


# %% tags=["slide"]
def lstm(order):
    layers = [Reorder(order), nn.LSTM(16), nn.Dense(1)]
    return Network(layers, models.QUICK, standardise_target=True)


def dense(order):
    layers = [Reorder(order), nn.Flatten(), nn.Dense(16, "relu"), nn.Dense(1)]
    return Network(layers, models.QUICK, standardise_target=True)


task, in_order = Task(load_weather(), lookback=48), np.arange(48)
board = Scoreboard(task).add_all(models.named("damped"))
board.add_all({"lstm": lstm(in_order), "lstm, shuffled": lstm(order)}, seeds=2)
board.add_all({"dense": dense(in_order), "dense, shuffled": dense(order)}, seeds=4)

# %% tags=["nbval-check-output"]
claim(board.mae("lstm, shuffled") > board.mae("persistence"), "shuffled, the LSTM loses its lead")
claim(
    abs(board.mae("dense, shuffled") - board.mae("dense")) < 0.06 * board.mae("dense"),
    "the dense network hardly notices: its score moves by under 6%",
)

# %% [markdown]
# ## Which part of the order?
#
# The story survives. (The dense network does better here than on five days, since a short window is
# a prior too.) But the shuffle broke two things at once: the hours no longer follow each other
# (**order**), and the latest one is no longer read last (**recency**). A control can part them. We
# keep the shuffle, and move only the latest hour back to the end.

# %% [markdown]
# **Predict:** the LSTM reads 47 hours in a jumble, and then the latest. How much of what the
# shuffle cost does it win back?

# %%
won_back = guess("?", a="over two thirds", b="a third to two thirds", c="under a third")

# %% tags=["skip"]
latest_last = np.append(order[order != 47], 47)
board.add("lstm, shuffled but for the latest", lstm(latest_last), seeds=2)

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.scoreboard(board, "Put the latest hour back, and the LSTM recovers from the shuffle")

# %%
lost = board.mae("lstm, shuffled") - board.mae("lstm")
regained = (board.mae("lstm, shuffled") - board.mae("lstm, shuffled but for the latest")) / lost
won_back.reveal(a=regained > 2 / 3, b=1 / 3 <= regained <= 2 / 3, c=regained < 1 / 3)

# %% tags=["nbval-check-output"]
claim(regained > 0.7, "the latest hour alone repairs over 70% of the damage")

# %% [markdown]
# Perhaps it still digs something out of the jumble. One more control: we give it no past at all.
#
# **Predict:** is an LSTM that reads only the latest hour far worse than one that reads all 48 in
# order, or about as good?

# %% tags=["slide"]
board.add("lstm, only the latest", lstm([47]), seeds=2)

# %% tags=["nbval-check-output"]
claim(board.mae("lstm, only the latest") < board.mae("lstm") + 0.08, "one hour is about as good")


# %% [markdown]
# So our story was only partly right. On this task, the LSTM owes its lead over persistence mostly
# to **recency**, and little to following the weather from hour to hour. Its prior helps it to
# *ignore* old hours, which a dense network on five days uses to memorise. So a much shorter window
# will do in lesson 13.

# %% [markdown]
# **Exercise.** A sceptic says that reading *any* fixed hour last would have helped. Build the order
# for that control. Then, if you like, add `lstm(oldest_last(order))` to the board.


# %%
def oldest_last(order):
    """Return the order with hour 0 moved to the end, and the others as they were.

    oldest_last(np.array([2, 0, 1])) -> [2, 1, 0]
    """
    ...


check(oldest_last)

# %% [markdown]
# ## Choosing an architecture
#
# | Your data | Start with | It assumes that | Evidence |
# |---|---|---|---|
# | Columns in no particular order, such as a customer's record | **Decision trees**, and then **dense** | nothing about the layout, so it must learn everything from examples | below |
# | A sequence whose end matters most: sensors, forecasts | **Recurrent** | each step follows from the last in the same way, and the past fades | [19 · A river](19_a_river.ipynb) |
# | A grid in which patterns can be anywhere: images, sound | **Convolutional** | neighbours belong together, and a pattern means the same everywhere | [20 · Digits that move](20_digits_that_move.ipynb) |
# | Items of one kind in no order, such as the goods in a basket | **The same dense layer on each, then a sum or an average** | every item counts in the same way, wherever it is | [21 · Molecules](21_molecules.ipynb) |
# | Items with known links: molecules, road maps | **Graph network** | an item is shaped by its neighbours, whatever their numbering | [21 · Molecules](21_molecules.ipynb) |
# | A set or a sequence with far-flung links: text | **Transformer** | any item may matter to any other, depending on what they hold | [13b · Attention](13b_attention.ipynb) |

# %% [markdown]
# On tables, many decision trees combined, as in gradient boosting, usually beat dense networks.
# [Grinsztajn and others](https://arxiv.org/abs/2207.08815) (2022) found that on 45 data sets of
# about 10,000 rows. So on a table, they are the baseline to beat.

# %% [markdown]
# You rarely start from nothing. Someone has worked on a problem like yours, and the architecture
# that won there is evidence about the structure of such data. Look for work with the same
# *structure*, not the same subject: a forecast of electricity demand teaches you more about our
# task than a classifier of cloud photos does. Note how much data they had, since a weak prior needs
# a lot of it. Then start from a small version of their design, and test it against your own
# baseline.

# %% [markdown]
# ## Lab: three mysteries
#
# A colleague leaves you three data sets, `"A"`, `"B"` and `"C"`, and no notes. Each example is 64
# steps of two readings, with one number to predict. Each set has one of these structures:
#
# | Structure | The target depends on |
# |---|---|
# | `"motif"` | whether one short pattern occurs, anywhere |
# | `"fading"` | the latest steps, and less and less on older ones |
# | `"no order"` | all the steps alike, in whatever order |

# %% [markdown]
# Each also comes with an *expert*: a function that has mastered it, and that you cannot retrain or
# look into. You can give it any inputs that you like.

# %%
plot = plots.Plot(
    "Looking at the inputs will not tell you what the target depends on",
    source="made-up data, one example of each",
    alt="Three panels, each with two jagged lines. B's have a few tall spikes.",
    x="step",
    y="reading",
    grid=(1, 3),
    height=2.6,
    sharey=True,
)
for ax, name in zip(plot.axes, "ABC", strict=True):
    inputs, targets, expert = mystery(name)
    ax.plot(inputs[0], linewidth=1)
    ax.set_title(f"{name}: the expert's MAE is {np.abs(expert(inputs) - targets).mean():.2f}")
plot


# %% [markdown]
# **First, find the structure.** Write a test that names it, by changing the order of the steps. It
# will be tried on fifteen data sets that you have not seen. Then `hidden_structure(*mystery("A"))`
# tells you what A holds.


# %%
def hidden_structure(inputs, targets, expert):
    """Return "motif", "fading" or "no order".

    inputs: (examples, steps, 2). targets: (examples,). expert(inputs) nearly gives the targets.
    """
    ...


check(hidden_structure)

# %% [markdown]
# **Then build the network that fits each.** There are only 250 examples to learn from, and you may
# use at most **100 weights** for each set. `trial` trains your layers, and returns their error on
# new examples, on a scale where the best constant guess gets 1. Get **under 0.3 on A, and under
# 0.45 on B and C**. Here is a network with no prior, and twenty times the weights.

# %% tags=["fragment"]
no_prior = [nn.Flatten(), nn.Dense(16, "relu"), nn.Dense(1)]
errors = {name: trial(name, no_prior) for name in "ABC"}
for name, error in errors.items():
    print(f"dense on {name}: {error:.2f} times the error of a constant guess")

# %% tags=["nbval-check-output"]
claim(min(errors.values()) > 0.8, "on so few examples, the dense network learns next to nothing")


# %% [markdown]
# You have `nn.Dense`, `nn.Conv1D`, `nn.LSTM`, `nn.GRU` (a lighter relative of the LSTM),
# `nn.MaxPooling1D`, `nn.GlobalAveragePooling1D` and `nn.Flatten`. Before any `Flatten`, a `Dense`
# layer works on each step alone, with the same weights for all.


# %%
def fitting_layers(name):
    """Return a list of layers for data set "A", "B" or "C". It ends in nn.Dense(1)."""
    ...


check(fitting_layers)

# %% [markdown]
# ## Key points
#
# - To test a prior, destroy the structure that it assumes, keep the information, and retrain.
# - A dense network ignores the layout of its inputs. That makes it general, and wasteful.
# - When an experiment changes two things, add a **control**. Ours showed that recency matters more
#   than order.

# %% [markdown]
# ## Check yourself
#
# <details><summary>Why one fixed shuffle, and not a new one for each example?</summary>
#
# A new one each time would destroy information: no model could know which hour was which. Every
# network would suffer, and we would learn nothing about priors.
#
# </details>

# %% [markdown]
# <details><summary>You shuffle the columns of a table, and your convnet scores just the same. What
# does that tell you?</summary>
#
# That neighbouring columns had nothing special in common, so the convolution's prior was doing no
# work. Try a dense network.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Battaglia and others, [Relational inductive biases, deep learning, and graph
# networks](https://arxiv.org/abs/1806.01261) (2018), on building assumptions about structure into
# networks. Zaheer and others, [Deep Sets](https://arxiv.org/abs/1703.06114) (2017), on data with no
# order.
#
# **Next:** [13 · Then scale up](13_then_scale_up.ipynb), or first the side trip [12b · Priors
# against data](12b_priors_against_data.ipynb)
