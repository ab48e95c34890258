# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 08 · Is the difference real?
#
# **Two scores differ by a tenth of a degree. Would they still, with another seed, or in other
# years?**

# %% [markdown] tags=["fragment"]
# A score is a measurement, and it has noise from two sources: the luck of training, and the luck of
# which days were scored.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 30 minutes, and 20 for the lab) you will measure both, build two kinds
# of interval for a gain, and test whether they keep their word.

# %%
import numpy as np
import pandas as pd

from course import models, plots, progress, uncertainty
from course.claims import claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution
from course.exercises.lab08 import claimed_gains
from course.scoreboard import Scoreboard
from course.task import Task

task = Task(load_weather())

# %% [markdown]
# ## The luck of the seed
#
# We train lesson 07's network six times, and only the seed differs.

# %%
board = Scoreboard(task, intervals=False)
board.add("dense", models.dense(), seeds=6)

# %% tags=["slide"]
plots.scoreboard(board, "One network, one recipe, six different scores")

# %% tags=["nbval-check-output"]
claim(np.ptp(board.scores("dense")) > 0.02, "the seed alone moves the score by over 0.02 °C")

# %% [markdown] tags=["fragment"]
# Change the network a little, run it once, and you can "gain" that much by chance. So report the
# mean and the spread of several seeds, never the best one.

# %% [markdown]
# ## The luck of the days
#
# For each hour, take persistence's miss minus the network's (averaged over the seeds). That is the
# network's **gain** in that hour. The comparison is **paired**: a wild day tends to be hard for
# both, and what they share cancels.

# %% tags=["slide"]
gains = board.errors("persistence")[0] - board.errors("dense").mean(axis=0)
print(f"{task.name}: {len(gains):,} hours, with a mean gain of {gains.mean():+.3f} °C")

plot = plots.lines(
    {"gain": pd.Series(gains, task.target_times(task.rows("validation"))).iloc[3000:3336]},
    title="Gains come in spells: one hour's is much like the next's",
    source=f"{task.name}, validation",
    alt="Two weeks of hourly gains, which stay above or below zero for many hours at a time.",
    x="",
    y="gain over persistence (°C)",
)
plot.baseline(0, "no gain")
plot


# %% [markdown]
# Other years would give another mean. A **95% interval**, or **confidence interval**, is a range
# around our mean, made by a method that captures the true, long-run mean 95 times in 100. The
# textbook method reaches 1.96 **standard errors** to each side of the mean $\bar{g}$. For $n$ gains
# with a standard deviation $s$, that is
#
# $$\bar{g} \pm 1.96 \, \frac{s}{\sqrt{n}}$$


# %% tags=["slide", "show-code"]
def naive_interval(gains):
    reach = 1.96 * gains.std() / np.sqrt(len(gains))
    return gains.mean() - reach, gains.mean() + reach


print("naive interval: {:+.3f} to {:+.3f} °C".format(*naive_interval(gains)))

# %% [markdown] tags=["fragment"]
# That looks very sure of itself. But the formula assumes that every hour is fresh evidence, and the
# plot shows that it is not. Neighbouring hours are **correlated** (in one series, this is called
# **autocorrelation**): one cold front is counted many times.

# %% [markdown]
# ## Resample whole blocks
#
# The **bootstrap** asks "what if we had other data?" by drawing new series at random from the one
# that we have, and seeing how much their means vary. To keep the spells whole, we draw **blocks**
# of neighbouring hours, not single ones. Some are drawn twice and others not at all, which is why
# the means vary. A block should be far longer than a spell, so we take a week. This is the **moving
# block bootstrap**.

# %% [markdown]
# **Predict:** how wide will its interval be, beside the textbook's?

# %%
wider = guess("?", a="narrower", b="up to twice as wide", c="more than twice as wide")


# %% tags=["slide", "show-code"]
def block_interval(gains, block=168, draws=500):
    rng = np.random.default_rng(0)
    # The mean of every run of `block` neighbours, one for each possible start.
    block_means = np.convolve(gains, np.ones(block) / block, "valid")
    drawn = rng.choice(block_means, size=(draws, len(gains) // block))  # each row is a new series
    return np.percentile(drawn.mean(axis=1), [2.5, 97.5])  # the middle 95% of their means


print("block interval: {:+.3f} to {:+.3f} °C".format(*block_interval(gains)))

# %%
times = np.ptp(block_interval(gains)) / np.ptp(naive_interval(gains))
wider.reveal(a=times < 1, b=1 <= times <= 2, c=times > 2)

# %% [markdown]
# It is several times as wide. Is that because of the spells, or do blocks widen any interval? As a
# control, shuffle the hours. That keeps every gain, and breaks up the spells.

# %% tags=["fragment"]
rng = np.random.default_rng(0)
shuffled = rng.permutation(gains)
print("block interval, hours shuffled: {:+.3f} to {:+.3f} °C".format(*block_interval(shuffled)))

# %% [markdown] tags=["notes"]
# Without the spells, the two methods agree. The scoreboard's own version picks the block length
# from the amount of data, and widens the interval a little when there are few blocks.

# %% tags=["nbval-check-output"]
width = np.ptp(block_interval(gains))
claim(width > 2 * np.ptp(naive_interval(gains)), "blocks give an interval over twice as wide")
claim(np.ptp(block_interval(shuffled)) < width / 2, "shuffling the hours takes that width away")

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
helper = board.gain("dense")
claim(0.7 < (helper.high - helper.low) / width < 1.6, "the scoreboard's is of a similar width")


# %% [markdown]
# **Exercise.** We took a short cut, and drew only each block's mean. Build a resampled series in
# full.


# %%
def join_blocks(gains, starts, block):
    """Return one series, made of the `block` values from each start in turn.

    join_blocks(np.array([10, 11, 12, 13, 14]), np.array([3, 0]), 2) -> [13, 14, 10, 11]
    """
    ...


check(join_blocks)

# %% [markdown]
# ## Which interval is right?
#
# On real data we cannot tell, since we do not know the true gain. So make up data where we do. Each
# made-up gain is 0.9 of the one before, plus fresh noise. That gives spells, and the true mean is
# exactly **zero**.
#
# **Predict:** we run 1,000 experiments whose true gain is zero. How often will the textbook's "95%"
# interval contain zero?

# %%
honesty = guess(
    "?", a="less than half the time", b="50 to 90% of the time", c="over 90% of the time"
)

# %%
made_up = rng.normal(size=(3000, 1000))  # (hours, experiments)
for hour in range(1, len(made_up)):
    made_up[hour] += 0.9 * made_up[hour - 1]

naive = np.array([naive_interval(one) for one in made_up.T])
blocks = [uncertainty.block_bootstrap(one) for one in progress.each(made_up.T, "experiments")]
intervals = {"naive": naive, "block bootstrap": np.array([(one.low, one.high) for one in blocks])}
covers = {name: (ends[:, 0] < 0) & (ends[:, 1] > 0) for name, ends in intervals.items()}

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.Plot(
    "The naive interval misses the truth most of the time",
    source="simulation: the first 40 of 1,000 experiments",
    alt="Forty intervals of each kind. Most naive ones miss zero, and few block ones do.",
    x="mean gain",
    y="experiment",
    grid=(1, 2),
    sharex=True,
    sharey=True,
)
for ax, (name, ends) in zip(plot.axes, intervals.items(), strict=True):
    hit = np.flatnonzero(covers[name][:40])
    miss = np.flatnonzero(~covers[name][:40])
    ax.hlines(hit, *ends[hit].T, color=plots.BLUE, linewidth=1, label="holds the truth")
    ax.hlines(miss, *ends[miss].T, color=plots.ORANGE, linewidth=3, label="misses it")
    ax.set_title(f"{name}: {covers[name].mean():.0%} hold it")
plot.baseline(0, "the truth", vertical=True)
plot

# %%
held = covers["naive"].mean()
honesty.reveal(a=held < 0.5, b=0.5 <= held <= 0.9, c=held > 0.9)

# %% tags=["nbval-check-output"]
claim(covers["naive"].mean() < 0.5, "the naive interval holds the truth less than half the time")
claim(0.92 < covers["block bootstrap"].mean() < 0.97, "the block bootstrap does so 92 to 97% of it")


# %% [markdown] tags=["notes"]
# Every miss in the left panel is a "discovery" of a gain or a loss that does not exist.

# %% [markdown]
# ## A verdict in words
#
# From here on, the board shows the interval of each gain, and a **verdict**: *beats* if all of the
# interval is above zero, *worse* if all of it is below, and otherwise *no clear difference*. Papers
# call a gain whose interval leaves out zero **statistically significant**, at the 5% level.
# Statistical significance says that luck is a poor explanation. It does not say that the gain is
# large enough to matter.

# %% [markdown]
# We add the strongest rule of lesson 04, and a sham: persistence with a little noise on top. A
# network can end up as such a copy, so the board looks out for that.


# %%
def sham(windows):
    return windows[:, -1, task.target_column] + rng.normal(0, 0.1, len(windows))


board.intervals = True
board.add_all({**models.named("damped"), "sham": sham})

# %% tags=["nbval-check-output"]
claim(board.verdict("dense") != "beats", "the dense network does not beat persistence")
claim(board.verdict("dense", over="damped") == "worse", "it is clearly worse than the damped rule")
claim(board.copies_last_value("sham"), "the sham is flagged as a copy")
claim(not board.copies_last_value("dense"), "the dense network is no copy: it errs in its own way")

# %% tags=["slide"]
plots.scoreboard(board, "A gain is clear only when its interval stays off the line")


# %% [markdown]
# On Jena, the dense network's interval ends very near zero, so other seeds can tip its verdict
# between "worse" and "no clear difference". So we cannot say that it *loses* to persistence, only
# that it **fails to beat** it. The sham's interval is by far the narrowest, since it misses
# wherever persistence does.

# %% [markdown] tags=["notes"]
# The board's interval covers the luck of the days, and is widened by the variance between seeds.
# A few seeds estimate that variance poorly, so read the column "over seeds" too.

# %% [markdown]
# **Exercise.** Write the verdict.


# %%
def verdict(low, high):
    """Given the interval of a gain, return "beats", "worse" or "no clear difference".

    verdict(-0.2, 0.05) -> "no clear difference"
    """
    ...


check(verdict)

# %% [markdown]
# ## Lab: which gains are real?
#
# Six teams each say that they beat the baseline. Each reports its best idea, and has a textbook
# interval above zero to show for it. You ask for everything that they ran: the gain of every idea
# that they tried, with every seed, in every hour.

# %% [markdown]
# Trying many ideas brings a third kind of luck, since the best of them is partly just the luckiest.
# That is the problem of **multiple comparisons**.

# %%
teams = claimed_gains()
for team, tried in teams.items():
    best = tried.mean(axis=(1, 2)).max()
    print(f"team {team}: a gain of {best:+.3f} °C, from (ideas, seeds, hours) = {tried.shape}")


# %% [markdown]
# Only three of these gains would last, with new seeds and in new years. Look into them, and then
# write your way of judging as a function. The claims are made up, so `check` knows the truth. It
# tries you on 240 fresh ones, of six kinds, and you need 25 of each kind's 40 right.


# %%
def is_real(gains):
    """gains: (ideas, seeds, hours). Return True if the best idea really beats the baseline."""
    ...


check(is_real)

# %% [markdown]
# ## Key points
#
# - Run several seeds, and report their mean and spread.
# - Compare in **pairs**, on the same hours.
# - Errors in a time series are correlated, which makes the textbook interval far too narrow.
#   Resample **blocks**.
# - The best of many tries needs stronger evidence than a single try.
# - "No clear difference" does not mean "equal". It means that this data cannot tell.

# %% [markdown]
# ## Check yourself
#
# <details><summary>You score the same two years every ten minutes, and so have six times as many
# errors. What happens to each interval?</summary>
#
# The naive one shrinks to under half its width. The block interval, with blocks that are still a
# week long, hardly changes. It is right: you have seen no new weather.
#
# </details>

# %% [markdown]
# <details><summary>You try 40 ideas that are all useless. How many do you expect to earn
# "beats"?</summary>
#
# About one. A 95% interval lies wholly above the truth one time in 40. That is one reason to keep a
# test split for the end.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Bouthillier and others, [*Accounting for Variance in Machine Learning
# Benchmarks*](https://arxiv.org/abs/2103.03098) (2021), on the luck of training. Forecasters
# compare two sets of correlated errors by the *Diebold-Mariano test*, from Diebold and Mariano,
# *Comparing Predictive Accuracy* (1995).
#
# **Next:** [09 · Why it fails](09_why_it_loses.ipynb), or first the side trip [08b ·
# Backtesting](08b_backtesting.ipynb)
