# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 20 · Digits that move
#
# **A 7 is still a 7 when it moves three pixels to the left. Does a network know that?**

# %% [markdown] tags=["fragment"]
# A change to the input that leaves the right answer alone is a **symmetry** of the task. Many
# priors are symmetries.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 40 minutes, and 20 for the lab) you will see which networks have this
# one, and then get it in three ways: by hand, from the architecture, and from data.

# %% tags=["slide"]
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from course import classifiers, nn, plots
from course.claims import claim
from course.datasets.digits import (
    add_stray_ink,
    centre_images,
    deskew_images,
    digits_on_canvas,
    moved_at_random,
)
from course.datasets.splits import Split
from course.exercises import check, guess, hint, solution
from course.scoreboard import Comparison
from course.supervised import nearest_neighbour, train_networks

rng = np.random.default_rng(0)
train, validation, test = digits_on_canvas()
moved = Split(moved_at_random(validation.inputs, rng), validation.targets)

plots.images(
    {"centred": validation.inputs[::125], "moved": moved.inputs[::125]},
    title="The same digits, moved by up to four pixels each way",
    source="MNIST, validation",
    alt="Two rows of the same handwritten digits. In the second, each is a little off centre.",
)

# %% [markdown]
# ## Train centred, then move
#
# Every model learns from 3,000 centred digits. Guessing gets 10%. A stronger baseline is the
# **nearest neighbour**: find the training image whose pixels are closest, and give its label. Then
# come lesson 12's two networks.
#
# **Predict:** each gets over 90% of the centred digits right. How many of the moved ones will the
# convnet get?

# %%
when_moved = guess("?", a="over 85%", b="70 to 85%", c="under 70%")

# %% tags=["slide"]
dense_layers = [nn.Flatten(), nn.Dense(32, "relu"), nn.Dense(10)]
flattening_layers = [
    nn.Conv2D(8, 3, "relu"),
    nn.MaxPooling2D(2),
    nn.Conv2D(16, 3, "relu"),
    nn.MaxPooling2D(2),
    nn.Flatten(),
    nn.Dense(10),
]
networks = {}


def add(name, layers, epochs=6, validation=validation):
    recipe = replace(classifiers.RECIPE, epochs=epochs)
    networks[name] = train_networks(layers, train, validation, recipe, [0, 1], name)


add("dense", dense_layers)
add("convnet that flattens", flattening_layers)
rules = {"nearest neighbour": lambda images: nearest_neighbour(train, images)}


# %% jupyter={"source_hidden": true}
# The table of accuracies, which later cells use too. Run this cell.
def compare_on(images, labels=validation.targets, heading="validation"):
    predictions = {name: rule(images) for name, rule in rules.items()}
    predictions |= {name: trained.predict(images) for name, trained in networks.items()}
    return Comparison.of_examples(f"MNIST, {heading}", labels, predictions, "accuracy")


def tabulate_accuracy(**versions):
    table = pd.DataFrame(index=[*rules, *networks]).rename_axis(columns="accuracy")
    for version, images in versions.items():
        table[version] = table.index.map(compare_on(images).score)
    return table


first = tabulate_accuracy(centred=validation.inputs, moved=moved.inputs)
first.round(2)

# %%
share = first["moved"]["convnet that flattens"]
when_moved.reveal(a=share > 0.85, b=0.7 <= share <= 0.85, c=share < 0.7)

# %% tags=["nbval-check-output"]
claim(first["centred"].min() > 0.87, "all three read centred digits well")
claim(first["moved"][["nearest neighbour", "dense"]].max() < 0.42, "two fall to about a third")
claim(first["moved"]["convnet that flattens"] < 0.65, "even the convnet gets many wrong")


# %% [markdown]
# ## Build the prior by hand
#
# The first two compare pixel with pixel, and a moved stroke lands on other pixels. We know that the
# position does not matter, so we can remove it: shift each image until the mean position of its
# ink, its **centre of mass**, is in the middle.


# %% tags=["slide", "show-code"]
def centre_image(image):
    rows, columns, _ = np.indices(image.shape)
    shift = [round(18 - np.average(index, weights=image)) for index in (rows, columns)]
    return np.roll(image, shift, axis=(0, 1))


# `centre_images` does that to each image of a batch.
recentred = Split(centre_images(train.inputs), train.targets)
rules["centring, nearest neighbour"] = lambda x: nearest_neighbour(recentred, centre_images(x))
by_hand = np.mean(rules["centring, nearest neighbour"](moved.inputs) == moved.targets)
print(f"accuracy on the moved digits: {by_hand:.2f}")

# %% jupyter={"source_hidden": true} tags=["nbval-check-output"]
# The claim, and a check that the helper agrees. Run it, and read on.
claim(by_hand > 0.93, "after centring, the nearest neighbour gets over 93% of the moved digits")
claim(
    np.array_equal([*map(centre_image, moved.inputs)], centre_images(moved.inputs)),
    "the helper agrees",
)

# %% [markdown]
# The slant of a digit does not matter either. **Deskewing** centres it and also shears it upright.

# %% jupyter={"source_hidden": true} tags=["fragment"]
# The same rule on deskewed images. Run this cell.
deskewed = Split(deskew_images(train.inputs), train.targets)
rules["deskewing, nearest neighbour"] = lambda x: nearest_neighbour(deskewed, deskew_images(x))
best_by_hand = np.mean(rules["deskewing, nearest neighbour"](moved.inputs) == moved.targets)
print(f"accuracy on the moved digits: {best_by_hand:.2f}")

# %% [markdown] tags=["fragment"]
# That is the score to beat. But a convolution uses the same weights everywhere. Why did the convnet
# fail?

# %% [markdown]
# ## Two things that are easy to confuse
#
# Call the move $T$. A function $f$ can respect it in two ways:
#
# | Name | Formula | In words |
# |---|---|---|
# | **Equivariant** | $f(Tx) = T f(x)$ | move the input, and the output moves with it |
# | **Invariant** | $f(Tx) = f(x)$ | move the input, and the output stays the same |
#
# Here is a filter that finds the upper edges of strokes. Its output is an image too, a **feature
# map**.
#
# **Predict:** which of the two is a convolution?

# %%
kind = guess("?", a="equivariant", b="invariant")


# %% tags=["slide", "show-code"]
def move(images, pixels):
    """To the right. What leaves at one edge comes back at the other."""
    return np.roll(images, pixels, axis=2)


edge_finder = nn.Conv2D(1, 3, "relu")
edge_finder.build((36, 36, 1))
edge_finder.weights["kernel"][..., 0, 0] = [[-1, -1, -1], [0, 0, 0], [1, 1, 1]]
seven = validation.inputs[validation.targets == 7][:1]
sevens = np.concatenate([move(seven, pixels) for pixels in (-6, -3, 0, 3, 6)])
maps = edge_finder(sevens)
print("the largest value in each map:", maps.max(axis=(1, 2, 3)).round(2))

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.images(
    {"input": sevens, "feature map": maps},
    title="The feature map moves with the digit",
    source="MNIST, validation",
    alt="A 7 in five places, from left to right. Below each, its upper edges in the same place.",
)

# %%
kind.reveal(a=np.allclose(maps[3:4], move(maps[2:3], 3)), b=np.allclose(maps[3], maps[2]))

# %% tags=["nbval-check-output"]
claim(np.allclose(maps[3:4], move(maps[2:3], 3)), "the convolution is equivariant")
claim(not np.allclose(maps[3], maps[2]), "it is not invariant")
claim(np.ptp(maps.max(axis=(1, 2, 3))) < 1e-5, "the maximum over its whole map is invariant")


# %% [markdown]
# So a convolution finds a stroke anywhere, and still reports *where*. `Flatten` then hands each
# place to weights of its own, and the symmetry is lost. **Global max pooling** keeps only each
# map's largest value: how well the pattern matched, and not where.

# %% [markdown]
# **Exercise.** You can test any function for either property, without reading its code. Write both
# tests. A gap of zero means that the property holds for these images and this move.


# %%
def equivariance_gap(function, images, pixels):
    """Return the largest absolute difference between f(Tx) and T f(x).

    images: (count, height, width, channels). T is np.roll(..., pixels, axis=2).

    equivariance_gap(np.square, np.arange(3).reshape(1, 1, 3, 1), 1) -> 0
    """
    ...


check(equivariance_gap)


# %% tags=["slide"]
def invariance_gap(function, images, pixels):
    """Return the largest absolute difference between f(Tx) and f(x), for the same T.

    invariance_gap(np.square, np.arange(3).reshape(1, 1, 3, 1), 1) -> 4
    """
    ...


check(invariance_gap)

# %% [markdown] tags=["notes"]
# Try both in a new cell, with `edge_finder` on `seven`. Then try `invariance_gap` on a whole
# network, `networks["convnet that flattens"].models[0]`. (Its ten outputs are no image, so they
# cannot move.)

# %% [markdown]
# ## Wire it in
#
# The recipe is equivariant layers first, and one invariant layer after them. Each filter now has to
# recognise a large part of a digit by itself, so we use more and wider ones. **Zero padding** adds
# a blank border, so that they also fit round a digit near the edge.
#
# **Predict:** this network never sees a moved digit either. How many will it get right?

# %%
pooling_layers = [
    nn.ZeroPadding2D(2),
    nn.Conv2D(8, 5, "relu"),
    nn.MaxPooling2D(2),
    nn.Conv2D(80, 5, "relu"),
    nn.GlobalMaxPooling2D(),
    nn.Dense(10),
]
add("convnet that pools globally", pooling_layers)

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
by_move = pd.DataFrame(index=[*rules, *networks])
for pixels in range(-4, 5):
    diagonal = np.roll(validation.inputs[::2], pixels, axis=(1, 2))
    by_move[pixels] = by_move.index.map(compare_on(diagonal, validation.targets[::2]).score)
by_move = 100 * by_move.drop(["nearest neighbour", "deskewing, nearest neighbour"]).T

plot = plots.lines(
    dict(by_move.items()),
    title="Global pooling and centring both remove most of the sensitivity to position",
    source="MNIST, half of validation, mean of two seeds",
    alt="Two accuracies fall steeply to both sides of zero. Two others stay near 95%.",
    x="pixels moved, both down and to the right",
    y="accuracy (%)",
)
plot.baseline(10, "guessing")
plot.ax.set_ylim(0, 100)
plot

# %% tags=["nbval-check-output"]
worst = by_move.min()
claim(worst["convnet that pools globally"] > 85, "it gets over 85%, even at the worst move")
claim(worst["convnet that flattens"] < 30, "the convnet that flattens does not")


# %% [markdown] tags=["notes"]
# Move a digit yourself, and watch how sure each network is that it is a 7. Of the validation 7s, we
# picked the one that shows the effect most clearly in both directions.


# %% jupyter={"source_hidden": true} tags=["slide"]
# The slider. Run this cell.
def predict_probabilities(name, images):
    outputs = networks[name].models[0](images)
    exponentials = np.exp(outputs - outputs.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def measure_contrast(images):
    """The least margin by which the right networks say 7, at 5 pixels left, 0 and 5 right."""
    margins = []
    for name, pixels in product(slider_names, (-5, 0, 5)):
        margin = predict_probabilities(name, move(images, pixels))[:, 7] - 0.5
        margins.append(margin if pixels == 0 or "globally" in name else -margin)
    return np.min(margins, axis=0)


slider_names = ["dense", "convnet that flattens", "convnet that pools globally"]
all_sevens = validation.inputs[validation.targets == 7]
contrast = measure_contrast(all_sevens)


def moved_seven(pixels):
    image = move(all_sevens[[contrast.argmax()]], pixels)
    beliefs = {}
    for name in slider_names:
        (probabilities,) = predict_probabilities(name, image)
        beliefs[f"{name}\nsays {probabilities.argmax()}"] = 100 * probabilities[7]
    alt = f"A 7, moved by {pixels} pixels. " + "; ".join(beliefs).replace("\n", " ") + "."
    plot = plots.Plot(
        "Which network still sees a 7?", "MNIST, validation", alt, grid=(1, 2), height=3
    )
    picture, answers = plot.axes
    picture.imshow(image[0], cmap="gray_r")
    picture.set(xticks=[], yticks=[])
    picture.spines[:].set(visible=True, color="#bbbbbb")
    answers.barh(list(beliefs), list(beliefs.values()))
    answers.set(xlabel="probability of a 7 (%)", xlim=(0, 100))
    answers.invert_yaxis()
    return plot


plots.slider(moved_seven, "pixels to the right", range(-7, 8), start=5)

# %% tags=["nbval-check-output"]
claim(contrast.max() > 0, "five pixels to either side, only the pooling network still favours a 7")

# %% [markdown]
# Is the pooling network exactly invariant? Here is how far its ten outputs change when the thinnest
# digit moves sideways.

# %% jupyter={"source_hidden": true}
# The table. Run this cell.
model = networks["convnet that pools globally"].models[0]
widths = validation.inputs.any(axis=1).sum(axis=(1, 2))
thin = validation.inputs[[widths.argmin()]]
gaps = {pixels: np.abs(model(move(thin, pixels)) - model(thin)).max() for pixels in (-2, -1, 1, 2)}
pd.Series(gaps, name="largest change").rename_axis("pixels").to_frame().round(2)

# %% tags=["nbval-check-output"]
claim(gaps[-2] + gaps[2] < 0.1 * gaps[1], "it is invariant to a move of two pixels, but not of one")


# %% [markdown]
# The cause is `MaxPooling2D(2)`. It cuts the image into fixed squares of two by two, so it is
# equivariant only to *even* moves. We keep it because it saves most of the work. A real
# convnet's symmetry is approximate, also near the border, so measure it.

# %% [markdown]
# **Exercise.** Build the simplest convnet that treats odd and even moves alike.


# %%
def invariant_network(filters, width):
    """Return an nn.Sequential: one ReLU convolution, the layer that forgets where, ten outputs.

    invariant_network(32, 9).build((36, 36, 1)) -> (10,)
    """
    ...


check(invariant_network)


# %% [markdown]
# ## Or pay for it with data
#
# A network can also *learn* a symmetry, if we show it changed copies of each example with the same
# label. That is **data augmentation**. This layer moves each image afresh in every epoch, and only
# in training.
#
# **Predict:** the convnet had six epochs. Will the dense network catch up in six? In 48?


# %% tags=["slide"]
class RandomMove(nn.Layer):
    def forward(self, images, training):
        return moved_at_random(images, self.rng) if training else images


for epochs in (6, 48):
    add(f"dense, augmented, {epochs} epochs", [RandomMove(), *dense_layers], epochs, moved)

price = tabulate_accuracy(centred=validation.inputs, moved=moved.inputs)
price.round(2)

# %% tags=["nbval-check-output"]
wired, bought = price.loc["convnet that pools globally"], price.loc["dense, augmented, 48 epochs"]
claim(price["moved"]["dense, augmented, 6 epochs"] < wired["moved"] - 0.08, "six are not enough")
claim(0 < wired["moved"] - bought["moved"] < 0.08, "with eight times as many, it comes close")
claim(abs(wired["moved"] - by_hand) < 0.035, "the convnet is about level with centring")
claim(wired["moved"] < best_by_hand + 0.015, "it has little or no lead over deskewing")

# %% [markdown]
# Augmentation needs eight times the epochs to come close, and teaches only the moves that were
# shown. But it also works for symmetries that no layer offers, such as a change of light.

# %% [markdown]
# ## When centring fails
#
# So far, the hand-built priors match or beat the convnet. (Adding features for the directions of
# strokes, and a support vector classifier, reaches 99%.) But they assume that all the ink belongs
# to the digit. Let a scanner leave a blot in one corner of each image.

# %% tags=["slide"]
blotted = add_stray_ink(moved.inputs, rng)
plots.images(
    {"stray ink": blotted[::125], "centred": centre_images(blotted[::125])},
    title="A blot shifts the centre of mass, so centring misplaces the digit",
    source="MNIST, validation",
    alt="Digits with a black square in one corner. After centring, they are off centre.",
)

# %% tags=["slide"]
stray = price[["moved"]].join(tabulate_accuracy(blotted=blotted))
stray.round(2)

# %% tags=["nbval-check-output"]
claim(stray["blotted"][list(rules)].max() < 0.6, "centring and deskewing fail")
claim(stray["blotted"]["convnet that pools globally"] > 0.9, "the convnet holds")

# %% [markdown]
# The convnet's filters are local, so ink far from the digit hardly affects them. You can repair the
# rule, by first erasing all but the largest connected patch of ink. A hand-built prior needs such a
# repair for each new defect that you find.

# %% [markdown]
# ## One more symmetry
#
# If ignoring the place helps, why not ignore which way up a digit is? This layer adds each image to
# its own half turn, so whatever follows it is invariant to a half turn.
#
# **Predict:** all our digits are upright. What will that layer do to the dense network's accuracy
# on them?

# %%
half_turn = guess("?", a="raise it", b="lower it", c="change it by under two points")


# %% tags=["slide"]
def turned(images):
    return images[:, ::-1, ::-1]


class EitherWayUp(nn.Layer):
    def forward(self, images, training):
        return images + turned(images)


either_way = train_networks(
    [EitherWayUp(), *dense_layers], train, validation, classifiers.RECIPE, [0, 1]
)

# %% jupyter={"source_hidden": true}
# The picture, and the figures for the next table. Predict first, then run this cell.
sixes = validation.inputs[validation.targets == 6]
outcome = pd.DataFrame(
    index=["upright digits, right", "turned 6s, called 6", "turned 6s, called 9"]
)
for name, trained in {"dense": networks["dense"], "either way up": either_way}.items():
    right = np.mean(trained.predict(validation.inputs) == validation.targets)
    said = trained.predict(turned(sixes))
    outcome[name] = [right, np.mean(said == 6), np.mean(said == 9)]

plots.images(
    {"6": sixes[:8], "6, turned": turned(sixes[:8]), "9": validation.inputs[-8:]},
    title="Half a turn makes a 6 into a 9",
    source="MNIST, validation",
    alt="A row of 6s, the same upside down, and a row of real 9s, which look much like those.",
)

# %% tags=["slide"]
outcome.round(2).rename_axis(columns="share of the digits")

# %%
change = outcome["either way up"].iloc[0] - outcome["dense"].iloc[0]
half_turn.reveal(a=change > 0.02, b=change < -0.02, c=abs(change) <= 0.02)

# %% tags=["nbval-check-output"]
claim(outcome["either way up"]["turned 6s, called 6"] > 0.7, "it calls those 9s a 6, as it must")
claim(
    outcome["either way up"].iloc[0] < outcome["dense"].iloc[0] - 0.03,
    "the wrong symmetry costs accuracy on upright digits too",
)


# %% [markdown]
# Part of what tells digits apart is which end is up, and the layer throws that away. No amount of
# data could teach it to tell a 6 from the 9 that is its half turn.

# %% [markdown]
# That is what went wrong in lesson 10. Global pooling made the weather's convnet discard most of
# *when* things happened, and a shift in time is no symmetry of a forecast.

# %% [markdown]
# ## Lab: white on black
#
# In our images the paper is 0 and the ink is 1. A new scanner's digits are off centre, and about
# half come out as negatives: every pixel `x` is `1 - x`. You have only centred, ordinary digits to
# train on, and no augmentation. Wire in both symmetries, and get **at least 80%** of its digits
# right, with at most 20,000 weights. You may write a layer of your own, as we did above. If it
# comes first and has no weights, it needs no `backward`.


# %%
def scanner_layers():
    """Return a list of layers, from images (36, 36, 1) to ten outputs."""
    ...


check(scanner_layers)

# %% [markdown]
# ## The test, once
#
# These 1,000 digits have had no part in anything above. We move them, as before.

# %% tags=["slide"]
on_test = compare_on(moved_at_random(test.inputs, rng), test.targets, "test, moved")
plots.scoreboard(on_test, "A symmetry can be built by hand, wired in, or learnt from more data")

# %% tags=["nbval-check-output"]
claim(on_test.score("convnet that pools globally") > 0.91, "global pooling holds up on the test")
claim(on_test.score("centring, nearest neighbour") > 0.91, "so does centring")
claim(on_test.score("convnet that flattens") < 0.65, "convolution alone does not")

# %% [markdown]
# ## Key points
#
# - A **symmetry** is a change of the input that should not change the answer.
# - Convolution is **equivariant** to a move. Global pooling after it makes a network **invariant**.
#   You can test both with a few lines.
# - Centring builds the same prior by hand, and does about as well while its assumption holds.
#   **Augmentation** teaches it, for more training.
# - A wired-in symmetry cannot be unlearnt, so make sure that the task has it.

# %% [markdown]
# ## Check yourself
#
# <details><summary>A network has to mark every pixel of a scan that belongs to a tumour. Should it
# be invariant to moves, or equivariant?</summary>
#
# Equivariant: if the tumour moves, the marks must move with it. So it has convolutions, and no
# global pooling.
#
# </details>

# %% [markdown]
# <details><summary>Is mirroring left and right a sound augmentation for photos of cats? For
# handwritten letters?</summary>
#
# For cats, yes. For letters, no: it turns b into d. A symmetry belongs to the task, and not to the
# kind of data.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Bronstein and others, [Geometric Deep Learning: Grids, Groups, Graphs, Geodesics,
# and Gauges](https://arxiv.org/abs/2104.13478) (2021), which derives the standard architectures
# from their symmetries.
#
# **Next:** [21 · Molecules](21_molecules.ipynb)
