# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 10 · Convolution
#
# **Convolutional networks conquered image recognition. Will one help with the weather?**

# %% [markdown] tags=["fragment"]
# A prior can be built into a network's wiring, its **architecture**. A **convolutional neural
# network** (CNN, or **convnet**) assumes that a pattern means the same thing wherever it occurs: a
# cat is a cat in any corner of the photo. The usual name for that is **translation invariance**.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 35 minutes) you will write a convolution, train the book's convnet, and
# find out by experiment what it makes of the window.

# %%
import numpy as np
import pandas as pd

from course import models, nn, plots
from course.claims import claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task

task = Task(load_weather())


# %% [markdown]
# ## A convolution, by hand
#
# Take a few weights, called a **filter**. Lay them over the first few hours, and take the weighted
# sum. Slide one hour along, and repeat. That is a **convolution**. Each stretch under the filter is
# a **patch**. For the readings $x$ and a filter $w$ of width $K$, the response at hour $t$ is
#
# $$z_t = \sum_{k=0}^{K-1} w_k \, x_{t+k}$$


# %% tags=["show-code"]
def convolve(values, weights):
    width = len(weights)
    return np.array([values[at : at + width] @ weights for at in range(len(values) - width + 1)])


# %% [markdown]
# **Predict:** what will the filter `[-1, 0, 0, 1]` respond to?

# %%
window = task.windows(task.rows("validation")[[2500]])[0]
temperature = window[:, task.target_column]
response = convolve(temperature, np.array([-1, 0, 0, 1]))

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.Plot(
    "One filter finds every spell of warming, wherever it is",
    source=f"{task.name}, validation",
    alt="Five days of temperature. Below, the filter's response peaks each morning.",
    x="hours from now",
    y="°C",
    grid=(2, 1),
    sharex=True,
)
plot.axes[0].plot(range(-119, 1), temperature, label="temperature")
plot.axes[1].plot(range(-116, 1), response, color=plots.ORANGE, label="the filter's response")
plot

# %% [markdown] tags=["notes"]
# The layer `Conv1D` has several filters, lets each see all the quantities, and learns their
# weights. With one filter and one quantity, it is our function.

# %%
layer = nn.Conv1D(filters=1, kernel_size=4)
layer.build((120, 1))
layer.set_weights([np.reshape([-1, 0, 0, 1], (4, 1, 1)), [0]])

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
claim(np.allclose(layer(temperature[None, :, None]).ravel(), response), "Conv1D is our convolution")

# %% [markdown]
# ## A dense layer, with less freedom
#
# Here is the wiring of both kinds of layer, on a window of six hours. Each line is a weight.

# %%
plots.wiring(
    {"dense": nn.Dense(4), "convolution": nn.Conv1D(1, 3)},
    "A convolution keeps only nearby connections, and uses the same weights at every place",
)

# %% [markdown]
# Every line on the right is also on the left. So a dense layer can copy our filter: give each of
# its units the filter's weights, one hour further along, and zero everywhere else.

# %%
kernel = np.zeros((120, 117))  # (hours, units)
for unit in range(117):
    kernel[unit : unit + 4, unit] = [-1, 0, 0, 1]

imitation = nn.Dense(117)
imitation.build((120,))
imitation.set_weights([kernel, np.zeros(117)])
print(f"The first 6 hours (rows) of the first 3 units (columns):\n{kernel[:6, :3]}")
print(f"Parameters: dense {imitation.count_params():,}, convolution {layer.count_params()}")

# %% tags=["nbval-check-output"]
from_dense, from_conv = imitation(window.T), layer(window.T[:, :, None])[:, :, 0]  # every quantity
claim(
    np.allclose(from_dense, from_conv, atol=1e-3),
    "a convolution is a dense layer whose weights are tied or zero",
)

# %% [markdown]
# Weights that must stay equal are **tied**, which is also called **weight sharing**. So a
# convolution can do nothing that a dense layer cannot. Its prior lies in what it *rules out*, and
# that helps only if the good answers are still allowed.

# %% [markdown]
# ## The book's convnet
#
# `Conv1D(8, 24)` has 8 filters, each 24 hours wide (its `kernel_size`). Between convolutions, **max
# pooling** keeps the larger of each two neighbours, which halves the length. At the end, **global
# average pooling** averages each filter's response over all of time.

# %% tags=["slide", "show-code"]
convnet = [
    nn.Conv1D(8, 24, "relu"),
    nn.MaxPooling1D(2),
    nn.Conv1D(8, 12, "relu"),
    nn.MaxPooling1D(2),
    nn.Conv1D(8, 6, "relu"),
    nn.GlobalAveragePooling1D(),
    nn.Dense(1),
]
model = nn.Sequential(convnet)
model.build(window.shape)
model.summary()


# %% [markdown]
# **Exercise.** Write max pooling for one series.


# %%
def max_pool(values, size):
    """Return the largest of each `size` neighbours. Drop any left over at the end.

    max_pool(np.array([1, 5, 2, 3, 9]), 2) -> [5, 3]
    """
    ...


check(max_pool)

# %% [markdown]
# It has far fewer weights than the dense network, because every hour shares the same filters. We
# train both by the book's recipe. Convnets are slow, so each in this lesson gets one seed: trust
# only the large gaps.
#
# **Predict:** how will its error compare with the dense network's?

# %%
versus = guess(
    "?", a="over 0.1 °C lower", b="within 0.1 °C", c="0.1 to 2 °C higher", d="higher still"
)

# %% tags=["slide"]
board = Scoreboard(task).add_all(models.named("damped"))
board.add("the book's convnet", Network(convnet))  # slow, so one seed
board.add("dense", models.dense(), seeds=2)

# %%
gap = board.mae("the book's convnet") - board.mae("dense")
versus.reveal(a=gap < -0.1, b=abs(gap) <= 0.1, c=0.1 < gap <= 2, d=gap > 2)

# %% tags=["nbval-check-output"]
claim(board.mae("the book's convnet") > board.mae("dense") + 0.25, "it does far worse than dense")

# %% [markdown]
# ## A plain mistake?
#
# It is the worst network so far. Before we blame the prior, we look for a plain mistake.
#
# **Predict:** we add 50 °C to one of the last six hours at a time, in many windows. How many of the
# six will move the forecast?

# %%
heard = guess("?", a="four or fewer", b="five", c="all six")

# %% tags=["slide"]
examples = task.windows(task.rows("validation")[::50], scaled=True)
spread = task.filled[task.splits["train"], task.target_column].std()


def voice(name, hours_ago):
    """How far the forecast moves, on average, when one hour is made 50 °C warmer."""
    network = board.fitted(name)
    before = examples[:, -network.length :]
    after = before.copy()
    after[:, -1 - hours_ago, task.target_column] += 50 / spread
    return np.abs(network.apply(after) - network.apply(before)).mean()


voices = [voice("the book's convnet", hours_ago) for hours_ago in range(6)]
for hours_ago, moved_by in enumerate(voices):
    print(f"{hours_ago} h ago: the forecast moves by {moved_by:.3f} °C")

# %%
count = sum(moved_by > 1e-6 for moved_by in voices)
heard.reveal(a=count <= 4, b=count == 5, c=count == 6)

# %% tags=["nbval-check-output"]
claim(max(voices[:3]) < 1e-6 < min(voices[3:]), "the convnet never sees the last three hours")

# %% [markdown]
# In the summary above, the first pooling turns 97 steps into 48, and so drops the last hour. The
# second turns 37 into 18, and drops a step that by then stands for two hours. So this network
# forecasts 27 hours ahead, without the very reading that persistence uses. That is no prior, but an
# accident of the lengths. On the latest 117 hours, every length is even when it is pooled (94 and
# 36), and nothing is dropped.

# %% tags=["slide"]
board.add("nothing dropped", Network(convnet, window=117))

# %% tags=["nbval-check-output"]
claim(voice("nothing dropped", 0) > 1e-6, "on 117 hours, the latest hour is heard")
claim(board.mae("nothing dropped") > board.mae("dense") + 0.15, "it is still well behind dense")

# %% [markdown] tags=["fragment"]
# The three hours explain a few tenths of a degree at most. Most of the gap is still there.

# %% [markdown]
# ## When does it listen?
#
# To see what else is wrong, we make up a window of perfectly average weather (all zeros, once
# standardised). Into it we put one **event**, six hours of hot weather, and we slide that from five
# days ago up to now.

# %%
training = task.scaled[task.splits["train"]]
heat = training[:, task.target_column]
hot_weather = training[heat > np.quantile(heat, 0.9)].mean(axis=0)  # one value for each quantity

ends = np.arange(6, 121)
probes = np.zeros((len(ends), *window.shape))
for probe, end in zip(probes, ends, strict=True):
    probe[end - 6 : end] = hot_weather


def effect(name):
    """How much the event raises the forecast, by the hour at which it ends."""
    network = board.fitted(name)
    seen = probes[:, -network.length :]
    return pd.Series(network.apply(seen) - network.apply(0 * seen[:1]), ends - 120)


# %% [markdown]
# **Predict:** a hot spell should matter most for tomorrow if it is happening now. Will the mended
# convnet mind it most now, earlier, or equally at all times?


# %%
def plot_effects(names, title):
    plot = plots.lines(
        {name: effect(name) for name in names},
        title,
        source=task.name,
        alt=f"The change in the forecast, by when the hot spell ended, for {' and '.join(names)}.",
        x="when the hot spell ended (hours from now)",
        y="change in the forecast (°C)",
    )
    plot.baseline(0, "no effect")
    return plot


# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot_effects(
    ["the book's convnet", "nothing dropped"],
    "Even with nothing dropped, earlier heat counts more than heat right now",
)

# %% tags=["nbval-check-output"]
moved = effect("nothing dropped")
claim(moved.loc[0] < 0.8 * moved.loc[:-12].max(), "it minds earlier heat more than heat right now")


# %% [markdown] tags=["fragment"]
# This is the prior at work. The final average asks *whether* a pattern occurred, and blurs *when*.
# For a photo, that is a virtue. For a forecast, *when* is nearly everything.

# %% [markdown]
# The curves are not level, because three wide filters in a row span 69 hours, their **receptive
# field**. That is over half of the window, so they keep a blurred sense of place. But they cannot
# easily single out the present. An hour in the middle lies in many patches, and the latest hour in
# only one, which is then averaged with all the rest.

# %% [markdown]
# **Exercise.** Count the patches. Hours are numbered from 0.


# %%
def patches_holding(hour, length, width):
    """Of all patches of `width` hours that fit in `length` hours, how many hold `hour`?

    patches_holding(1, 5, 3) -> 2
    """
    ...


check(patches_holding)

# %% [markdown]
# ## Keep the order
#
# If that explanation is right, the cure is to stop averaging. We take a small convnet with narrow
# filters and no max pooling, so that no hour is dropped, and build it twice. One ends in the global
# average. The other ends in `Flatten`, so that the last layer has its own weights for each hour.
# Nothing else differs. (To save time, both train on a standardised target, for four epochs of
# lesson 06's one-cycle schedule.)

# %% [markdown]
# **Predict:** how much will `Flatten` gain over the average?

# %%
worth = guess("?", a="under 0.05 °C", b="0.05 to 0.4 °C", c="over 0.4 °C")


# %% tags=["skip"]
def small_convnet(ending):
    layers = [nn.Conv1D(8, 5, "relu"), nn.Conv1D(8, 5, "relu"), ending, nn.Dense(1)]
    recipe = nn.Recipe(epochs=4, learning_rate=0.01, one_cycle=True)
    return Network(layers, recipe, standardise_target=True)


board.add("small, averaged", small_convnet(nn.GlobalAveragePooling1D()))
board.add("small, order kept", small_convnet(nn.Flatten()))
board.add("dense, last 24 hours", models.dense_short())  # lesson 09's prior, by the same recipe

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.scoreboard(board, "With the order kept, the convnet catches up with persistence")

# %%
gained = board.mae("small, averaged") - board.mae("small, order kept")
worth.reveal(a=gained < 0.05, b=0.05 <= gained <= 0.4, c=gained > 0.4)

# %% tags=["nbval-check-output"]
kept = board.mae("small, order kept")
claim(kept < board.mae("small, averaged") - 0.5, "that one layer is worth over half a degree")
claim(kept < 1.1 * board.mae("persistence"), "the repaired convnet is within 10% of persistence")

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot_effects(
    ["small, averaged", "small, order kept"], "With the order kept, recent heat counts most"
)

# %% tags=["nbval-check-output"]
claim(effect("small, order kept").idxmax() > -12, "it minds the latest heat most")

# %% [markdown]
# The averaged convnet shows the prior in its pure form: except at the two ends, a level line, with
# the same forecast whenever the heat came. Convolution was not the mistake. Forgetting the order
# was. But the repaired network merely *may* favour recent hours, and has to learn that it should.

# %% [markdown]
# ## Key points
#
# - A **convolution** applies the same small filter everywhere: it is a dense layer whose weights
#   are **tied** or zero. **Pooling** forgets where it matched.
# - A wrong prior can be worse than none: training cannot recover what the wiring throws away.
# - To see what a model uses, feed it inputs that you designed. Rule out a plain mistake, such as
#   dropped hours, before you blame the prior.

# %% [markdown]
# ## Check yourself
#
# <details><summary>Name a task on a time series that would suit global average pooling.</summary>
#
# Any that asks whether something happened, and not when: is there an irregular beat in this heart
# recording, or a bird in this sound clip?
#
# </details>

# %% [markdown]
# <details><summary>Would four times as many filters rescue the averaged convnet?</summary>
#
# Hardly. It could detect more patterns, but the average would still hide when each one occurred.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Goodfellow, Bengio and Courville,
# [*Deep Learning*](https://www.deeplearningbook.org/), section 9.4, "Convolution and Pooling as an
# Infinitely Strong Prior". Dumoulin and Visin,
# [*A guide to convolution arithmetic for deep learning*](https://arxiv.org/abs/1603.07285), for
# the lengths that each layer gives.
#
# **Next:** [11 · Recurrence](11_a_better_prior.ipynb)
