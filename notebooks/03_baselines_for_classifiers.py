# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 03 · Baselines for classifiers
#
# **A model is right 90% of the time. Is that good?**

# %% [markdown] tags=["fragment"]
# For one task it is a fine result, and for another it is worthless. A **classifier** does not
# forecast a number. It picks one of a few **classes**, and the right one is called the **label**.
# It needs a baseline just as much.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 40 minutes) you will build baselines for digits, film reviews and cold
# weather, put neural networks beside them, and choose a score that suits a rare class.

# %%
import numpy as np
import pandas as pd

from course import classifiers, plots
from course.claims import claim
from course.datasets import load_digits, load_reviews, load_weather
from course.exercises import check, guess, hint, solution
from course.task import Task

# %% [markdown]
# ## Ten classes: handwritten digits
#
# These images come from MNIST, the best-known data set in machine learning. Each has 28 × 28
# pixels, and its label is the digit that was written.

# %%
digits = load_digits()
plot = plots.Plot(
    "The task is to name each digit",
    source="MNIST, training",
    alt="Ten handwritten digits, from 0 to 9, each under its label.",
    grid=(1, 10),
    height=1.7,
)
for label, ax in enumerate(plot.axes):
    ax.imshow(digits.train_inputs[digits.train_labels == label][0], cmap="gray_r")
    ax.set_title(label)
    ax.axis("off")
plot

# %% [markdown]
# The usual score is **accuracy**: the share of answers that are right. The simplest baseline
# ignores the image and guesses.

# %% tags=["show-code"]
rng = np.random.default_rng(0)


def accuracy(predicted, actual):
    return np.mean(predicted == actual)


def guessing(labels, classes):
    """The accuracy of each of 200 rounds of guessing."""
    return np.array([accuracy(rng.integers(classes, size=len(labels)), labels) for _ in range(200)])


on_digits = guessing(digits.validation_labels, classes=10)
print(
    f"accuracy on average {on_digits.mean():.3f}, and in the luckiest round {on_digits.max():.3f}"
)

# %% [markdown]
# ## Two classes: film reviews
#
# The next set has sentences from reviews on IMDb, each labelled as praise (1) or blame (0). The
# input is a count of how often each word occurs in the sentence.

# %% [markdown]
# **Predict:** we guess praise or blame for 250 sentences, 200 times over. Will the luckiest round
# score nearer 0.51, 0.6 or 0.7?

# %% tags=["fragment"]
reviews = load_reviews()
on_reviews = guessing(reviews.validation_labels, classes=2)
print(
    f"accuracy on average {on_reviews.mean():.3f}, and in the luckiest round {on_reviews.max():.3f}"
)


# %% [markdown] tags=["fragment"]
# Guessing among $k$ classes scores $1/k$. So 0.5 would be real learning on digits, and none at all
# on reviews. Note the luckiest round too: on 250 sentences, a score of 0.55 shows nothing.

# %% [markdown]
# ## Two baselines that look at the input
#
# Guessing is easy to beat, so do not stop there. The **nearest neighbour** rule is persistence for
# images: find the most similar training image, and copy its label. The most similar is the one with
# the smallest sum of squared differences, pixel by pixel.


# %% tags=["show-code"]
def nearest_neighbour(examples):
    def label_of(image):
        distances = ((examples.train_inputs - image) ** 2).sum(axis=(1, 2, 3))
        return examples.train_labels[distances.argmin()]

    return np.array([label_of(image) for image in examples.validation_inputs])


# %% [markdown]
# For text, count words. Let $p_c$ be the share of training sentences in class $c$, and $p_{w,c}$
# the share of that class's words that are $w$. If $w$ occurs $n_w$ times in a sentence, **naive
# Bayes** picks the class with the highest score:
#
# $$\mathrm{score}_c = \log p_c + \sum_w n_w \log p_{w,c}$$

# %% [markdown] tags=["notes"]
# It is naive because each word counts alone: "not good" is just "not" and "good".


# %% tags=["slide", "show-code"]
def naive_bayes(examples):
    def score(label):
        own = examples.train_labels == label
        words = examples.train_inputs[own].sum(axis=0) + 1  # so that no word is impossible
        return np.log(own.mean()) + examples.validation_inputs @ np.log(words / words.sum())

    return np.argmax([score(0), score(1)], axis=0)


# %% [markdown]
# ## Now the networks
#
# Only now do we train. The model is a small neural network, which can stay a black box until lesson
# 07. It gives each class a probability, and answers with the likeliest. Accuracy moves only when an
# answer flips, so training lowers a smoother score, the **cross-entropy**. With $p_i$ the
# probability given to the *right* class of example $i$, of $n$ in all:
#
# $$\mathrm{CE} = -\frac{1}{n} \sum_{i=1}^{n} \log p_i$$

# %% tags=["slide", "show-code"]
for name, given_to_the_right_class in {
    "sure, and right": [0.99, 0.99, 0.99],
    "guessing between two": [0.5, 0.5, 0.5],
    "sure, and once wrong": [0.99, 0.99, 0.01],
}.items():
    print(f"{name}: {-np.log(given_to_the_right_class).mean():.2f}")

# %% [markdown] tags=["fragment"]
# One confident mistake is costly. This score has its baseline too: guessing gets $\log k$.

# %% [markdown] tags=["notes"]
# Training starts from random numbers, which a *seed* fixes, so we average five seeds.

# %% [markdown]
# **Predict:** on which sets will the network beat the simple rule by over 0.05 in accuracy?

# %%
winner = guess("?", a="neither", b="only the digits", c="only the reviews", d="both")

# %%
rule_right, network_right = {}, {}  # True for each validation example that was answered rightly
for name, examples, rule in [
    ("digits", digits, nearest_neighbour),
    ("reviews", reviews, naive_bayes),
]:
    runs = np.array([classifiers.train_and_predict(examples, seed=seed) for seed in range(5)])
    rule_right[name] = rule(examples) == examples.validation_labels
    network_right[name] = runs == examples.validation_labels  # a row for each seed

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.bars(
    {
        "digits: guessing": on_digits.mean(),
        "digits: nearest neighbour": rule_right["digits"].mean(),
        "digits: network": network_right["digits"].mean(),
        "reviews: guessing": on_reviews.mean(),
        "reviews: naive Bayes": rule_right["reviews"].mean(),
        "reviews: network": network_right["reviews"].mean(),
    },
    title="The networks beat guessing by far, but not the simple rules",
    source="MNIST and IMDb, validation",
    x="accuracy",
    digits=3,
)

# %%
ahead = [network_right[name].mean() > rule_right[name].mean() + 0.05 for name in rule_right]
winner.reveal(a=not any(ahead), b=ahead == [True, False], c=ahead == [False, True], d=all(ahead))

# %% tags=["nbval-check-output"]
lead = {name: rule_right[name].mean() - network_right[name].mean() for name in rule_right}
claim(abs(on_digits.mean() - 0.1) < 0.01, "guessing scores 0.1 on digits")
claim(abs(on_reviews.mean() - 0.5) < 0.01, "guessing scores 0.5 on reviews")
claim(network_right["digits"].mean() > on_digits.max(), "on digits, the network beats guessing")
claim(network_right["reviews"].mean() > on_reviews.max(), "on reviews, it beats guessing too")
claim(lead["digits"] > 0, "on digits, nearest neighbour is ahead of the network")
claim(abs(lead["reviews"]) < 0.05, "on reviews, naive Bayes and the network are close")

# %% [markdown]
# Beside guessing alone, both networks would have looked like triumphs. Are the rules really
# *better*, though? Only the examples that one gets right and the other wrong can tell us. We call
# those *disputes*, and count them for each seed.

# %%
disputed = {
    (name, count): wins.sum(axis=1)
    for name, right in rule_right.items()
    for count, wins in [
        ("only the rule is right", right & ~network_right[name]),
        ("only the network is right", ~right & network_right[name]),
    ]
}
pd.DataFrame(disputed).rename_axis("seed").T

# %% [markdown]
# On the 1,000 digits, the rule wins nearly two disputes in three. That is some evidence, though
# all five seeds sat the same small test. On the 250 reviews there are only about 30 disputes, and
# tossing a coin often splits 30 as unevenly. We cannot say which is better there. Lesson 08 makes
# such judgements exact.
#
# Nor does this show that networks are no use: ours are small, untuned, and given few examples. It
# shows that **these two have not earned their place** over a few lines of NumPy.

# %% [markdown]
# ## A rare class: an unusually cold hour
#
# Back to the weather. A gardener asks: will it be *unusually cold* at this time tomorrow? We call
# an hour unusually cold if it is among the coldest tenth for its month, going by the training
# years.

# %%
task = Task(load_weather())
training = task.record.series.iloc[task.splits["train"]]
limit_by_month = training.groupby(training.index.month).quantile(0.1)
cold = task.latest < limit_by_month[task.times.month].to_numpy()

rows = task.rows("validation")
cold_tomorrow = cold[rows + 24]
print(f"{task.name}: {cold[task.splits['train']].mean():.0%} of training hours are unusually cold,")
print(f"and {cold_tomorrow.mean():.0%} of validation hours")

# %% [markdown]
# The share is not exactly a tenth, because some years are milder than others, and readings can tie
# with the limit. When one class is much more common, which is called **class imbalance**, guessing
# is too weak a baseline. The **majority rule** always gives the answer that was commonest in
# training, which here is "no". And persistence works as a classifier too: it says "cold tomorrow"
# if it is unusually cold now.

# %% [markdown]
# **Predict:** which has the higher accuracy, always "no" or persistence, and by how much?

# %%
higher = guess(
    "?", a="persistence, by over 0.05", b='always "no", by over 0.05', c="they are within 0.05"
)

# %%
answers = {
    "guessing": rng.random(len(rows)) < 0.5,
    'always "no"': np.zeros(len(rows), bool),
    "persistence": cold[rows],
}
accuracies = {name: accuracy(answer, cold_tomorrow) for name, answer in answers.items()}

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.bars(
    accuracies,
    title="By accuracy, never warning at all looks about as good as persistence",
    source=f"{task.name}, validation",
    x="accuracy",
)

# %%
gap = accuracies["persistence"] - accuracies['always "no"']
higher.reveal(a=gap > 0.05, b=gap < -0.05, c=abs(gap) <= 0.05)

# %% tags=["nbval-check-output"]
claim(0.87 < accuracies['always "no"'] < 0.95, 'always answering "no" scores about 90%')
claim(
    abs(accuracies["persistence"] - accuracies['always "no"']) < 0.03,
    "accuracy can hardly tell it from persistence",
)


# %% [markdown]
# **Exercise.** Write the majority rule's score, for any number of classes.


# %%
def majority_accuracy(training_labels, validation_labels):
    """Labels are whole numbers from 0. Return the majority rule's accuracy on validation.

    majority_accuracy(np.array([1, 1, 0]), np.array([1, 0, 0, 0])) -> 0.25
    """
    ...


check(majority_accuracy)


# %% [markdown]
# ## Count each kind of mistake
#
# A rule that never warns is no use to the gardener, whatever its accuracy. To see what the one
# number hides, count the four things that can happen. That table is the **confusion matrix**: a row
# for each true class, and a column for each answer.


# %% tags=["slide", "show-code"]
def confusion_matrix(predicted, actual):
    return np.array(
        [[np.sum((actual == truth) & (predicted == said)) for said in (0, 1)] for truth in (0, 1)]
    )


counts = {name: confusion_matrix(answer, cold_tomorrow) for name, answer in answers.items()}

# %% tags=["slide"]
plot = plots.Plot(
    'Persistence catches many of the cold hours. Always "no" catches none',
    source=f"{task.name}, validation",
    alt='Two confusion matrices. The column for the answer "cold" is empty for the majority rule.',
    x="the answer",
    y="what happened",
    grid=(1, 2),
)
for ax, name in zip(plot.axes, ['always "no"', "persistence"], strict=True):
    shares = counts[name] / counts[name].sum(axis=1, keepdims=True)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=2)
    for (truth, said), count in np.ndenumerate(counts[name]):
        label = f"{count:,} hours\n{shares[truth, said]:.0%} of row"
        ax.text(said, truth, label, ha="center", va="center")
    ax.set_xticks([0, 1], ["not cold", "cold"])
    ax.set_yticks([0, 1], ["not cold", "cold"])
    ax.set_title(name)
    ax.grid(False)
plot

# %% [markdown]
# The right answers are on the diagonal, from top left to bottom right. The share of a class that
# was found is its **recall**. Average the recalls, and each class counts equally, however rare it
# is. That is **balanced accuracy**. With $C_{ij}$ the count in row $i$ and column $j$:
#
# $$\mathrm{balanced\ accuracy} = \frac{1}{k} \sum_{i=1}^{k} \frac{C_{ii}}{\sum_j C_{ij}}$$

# %% [markdown]
# **Predict:** what is the balanced accuracy of always answering "no"?

# %%
even = guess("?", a="under 0.3", b="0.3 to 0.7", c="over 0.7")

# %%
balanced = {name: (no[0] / no.sum() + yes[1] / yes.sum()) / 2 for name, (no, yes) in counts.items()}


# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
def score_margin(margin, split):
    """Balanced accuracy of warning whenever it is now less than `margin` °C above the limit."""
    split_rows = task.rows(split)
    warns = task.latest < limit_by_month[task.times.month].to_numpy() + margin
    return classifiers.balanced_accuracy(warns[split_rows], cold[split_rows + 24])


margin = max(range(8), key=lambda margin: score_margin(margin, "train"))
with_margin = score_margin(margin, "validation")
plots.bars(
    balanced | {f"persistence, warning {margin} °C early": with_margin},
    title="By balanced accuracy, the majority rule is no better than guessing",
    source=f"{task.name}, validation",
    x="balanced accuracy",
)

# %%
never = balanced['always "no"']
even.reveal(a=never < 0.3, b=0.3 <= never <= 0.7, c=never > 0.7)

# %% tags=["nbval-check-output"]
claim(balanced['always "no"'] == 0.5, 'always "no" has a balanced accuracy of exactly 0.5')
claim(balanced["persistence"] > 0.6, "persistence does clearly better")
claim(with_margin > balanced["persistence"], "a margin, chosen on the training years, improves it")

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
from_the_helper = classifiers.balanced_accuracy(answers["persistence"], cold_tomorrow)
claim(np.isclose(from_the_helper, balanced["persistence"]), "the helper agrees with our sum")


# %% [markdown]
# So for this task we would write down, **before training anything**: "The score is balanced
# accuracy, on the validation split, and the baseline is persistence with a margin." If you choose
# afterwards, there is always some score or some baseline that makes a model look good.

# %% [markdown]
# **Exercise.** Compute balanced accuracy for any number of classes.


# %%
def mean_recall(counts):
    """counts: a confusion matrix (true class, answer). Return the balanced accuracy.

    mean_recall(np.array([[9, 1], [1, 1]])) -> 0.7
    """
    ...


check(mean_recall)

# %% [markdown]
# ## Key points
#
# - Guessing among $k$ classes scores $1/k$. That is only the floor: try **nearest neighbour** or
#   **naive Bayes** before you admire a network.
# - A classifier is trained on **cross-entropy**. A few hundred examples cannot rank two close ones.
# - When one class is common, the **majority rule** scores high and finds nothing. Look at the
#   **confusion matrix**, and use **balanced accuracy**.
# - Fix the score, the split and the baseline before you train.

# %% [markdown]
# ## Check yourself
#
# <details><summary>One card payment in 1,000 is a fraud. A detector has 99.8% accuracy. Is it
# good?</summary>
#
# You cannot tell. Always answering "no fraud" scores 99.9%. Ask for the confusion matrix: it may
# catch most frauds at the price of some false alarms, or none at all.
#
# </details>

# %% [markdown]
# <details><summary>What balanced accuracy does the majority rule get with five classes?</summary>
#
# 0.2. It finds all of one class, and none of the other four.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** scikit-learn's guide to [metrics and
# scoring](https://scikit-learn.org/stable/modules/model_evaluation.html), on balanced accuracy and
# on *dummy estimators*, its name for baselines.
#
# **Next:** [04 · Stronger baselines](04_stronger_baselines.ipynb)
