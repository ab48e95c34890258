# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 18 · A pretrained forecaster
#
# **Can a network that has never been trained on our weather forecast it?**

# %% [markdown] tags=["fragment"]
# So far every prior was put in by hand: a rule, a wiring, a feature. A prior can also be *learnt*,
# from other series. **Chronos** is a family of Transformers that Amazon trained on a great many of
# them. Such a **pretrained** model, or *foundation model*, is given the history of a new series and
# forecasts it with no further training. That is called **zero-shot** forecasting.

# %% [markdown] tags=["notes"]
# **In this lesson** (a side trip, about 25 minutes) you will put the smallest Chronos on the board,
# on the weather and on two other series, and ask whether it has seen them before.
#
# It needs PyTorch, and without that the cells below do nothing. Lesson 17's notes on size and on
# Intel Macs apply, but Python 3.15 will do here. The model itself is a download of 34 MB, made
# once, under the Apache 2.0 licence.

# %%
from importlib.util import find_spec

import numpy as np
import pandas as pd

from course import models, plots, pretrained
from course.claims import claim
from course.datasets import load_exchange_rate, load_traffic, load_weather
from course.exercises import guess
from course.own_data import study
from course.pretrained import Chronos
from course.scoreboard import Backtest, Scoreboard
from course.scoreboard.plans import RollingOrigins
from course.task import Task

installed = bool(find_spec("chronos"))
if not installed:
    print(pretrained.HOW_TO_INSTALL, "Then restart the kernel.")

weather = load_weather()

# %% [markdown]
# ## One forecast
#
# We load the model by its name on the Hugging Face hub. (The path of a folder works too.) It gets
# nothing but the last 512 temperatures, which it calls its **context**: no date, no pressure, not
# even the news that these are hours. It answers with **quantiles**, the values that it expects 10%,
# 50% and 90% of the outcomes to stay below. The middle one is its forecast.

# %% [markdown]
# **Predict:** will its forecast be a flat line, like persistence's, or have a day and a night?

# %% tags=["notes"]
task = Task(weather, horizon=24)
row = task.rows("validation")[4000]
if installed:
    import torch

    torch.set_num_threads(1)  # on a busy machine, several threads spend their time waiting
    pipeline = pretrained.load("amazon/chronos-bolt-tiny")
    context = torch.tensor(task.observed[row - 511 : row + 1], dtype=torch.float32)
    quantiles, _ = pipeline.predict_quantiles(context, 24, quantile_levels=[0.1, 0.5, 0.9])
    low, middle, high = quantiles[0].numpy().T
    size = sum(weights.numel() for weights in pipeline.model.parameters())
    print(f"{size:,} parameters, none of them trained by us")

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = None
if installed:
    plot = plots.Plot(
        "With no training here, Chronos carries the daily cycle on",
        source=f"{task.name}, validation",
        alt="Four days of temperature. For the last, a forecast with a day and a night, in a band.",
        y="°C",
    )
    ahead = task.times[row + 1 : row + 25]
    plot.ax.plot(weather.series.iloc[row - 72 : row + 25], color="black", label="what happened")
    plot.ax.plot(ahead, middle, label="Chronos")
    plot.ax.fill_between(ahead, low, high, alpha=0.25, label="its 80% range")
    plot.baseline(task.latest[row], "the latest value")
plot

# %% [markdown] tags=["notes"]
# `course.pretrained.Chronos` does the same for any rows, so it can go on the board.

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
if installed:
    agrees = np.allclose(Chronos().predict_steps(task, [row])[0], middle, atol=0.01)
    claim(agrees, "the helper gives the same forecast")

# %% [markdown]
# ## It still has to face the baseline
#
# A plausible curve is no evidence, as lesson 07 showed. To save time we score every seventh hour,
# which still visits each hour of the day. Every row of the board gets the same hours.
#
# **Predict:** Chronos gets five days of context, or three weeks. Which row has the lowest error?

# %%
lowest = guess("?", a="damped persistence", b="Chronos, with either context", c="persistence")


# %% tags=["slide"]
class EverySeventhHour(Task):
    def rows(self, split):
        return super().rows(split)[:: 7 if split == "validation" else 1]


board = Scoreboard(EverySeventhHour(weather)).add_all(models.named("damped"))
if installed:
    board.add_all({"Chronos, 5 days": Chronos(context=120), "Chronos, 3 weeks": Chronos()})
board

# %%
if installed:
    first = board.ranking()[0]
    lowest.reveal(a=first == "damped", b=first.startswith("Chronos"), c=first == "persistence")

# %% tags=["nbval-check-output"]
if installed:
    claim(board.mae("Chronos, 3 weeks") < board.mae("Chronos, 5 days"), "more context helps it")
    claim(board.mae("Chronos, 3 weeks") < board.mae("persistence"), "then it passes persistence")
    claim(board.mae("damped") < board.mae("Chronos, 3 weeks"), "damped persistence is still ahead")

# %% [markdown]
# With no training on this station, it does better than lesson 07's dense network did with years of
# it. That is what a learnt prior is worth. But its lead over persistence is small, and on Jena not
# clear. Damped persistence knows the date and this station's climate, and Chronos is told neither.

# %% [markdown]
# ## Other series
#
# The strength of a general prior is that it goes anywhere. Here is lesson 16's study of the road,
# with Chronos added. Its rival is the default, `average`: the median of three forecasts, of which
# one is the smoothing rule `fading`.
#
# **Predict:** by lesson 08's test, how does Chronos compare with that default?

# %%
on_the_road = guess("?", a="it beats the default", b="no clear difference", c="it is worse")


# %% tags=["slide"]
def backtest_of(counts):
    table = counts.rename("vehicles").reset_index()
    return study(table, "vehicles", "24h", models=["chronos"] if installed else []).board


def errors_on(result):
    return {name: round(result.mae(name)) for name in result.ranking()}


counts = load_traffic().series
road = backtest_of(counts)
pd.DataFrame({"I-94 traffic, MAE (vehicles)": errors_on(road)})

# %%
if installed:
    gain = road.gain("chronos", over="average")
    print(f"Chronos over the default: {gain.gain:+.0f}, from {gain.low:+.0f} to {gain.high:+.0f}")

# %%
if installed:
    on_the_road.reveal(a=gain.low > 0, b=gain.low <= 0 <= gain.high, c=gain.high < 0)

# %% [markdown]
# And here is the euro, up to five working days ahead, from origins in 2009 to 2019.

# %%
euro_task, chronos = Task(load_exchange_rate(), horizon=5), {"Chronos": Chronos()}
euro = Backtest(euro_task).add_all(chronos if installed else {})
euro

# %% tags=["nbval-check-output", "notes"]
if installed:
    claim(road.mae("chronos") < road.mae("fading"), "on traffic, it is ahead of the smoothing rule")
    claim(gain.verdict == "no clear difference", "and not clearly different from the default")
    claim(euro.verdict("Chronos") != "beats", "on the euro, it does not beat persistence")

# %% [markdown]
# Where a series has rich shapes that recur, having seen many others pays: Chronos keeps up with
# methods that were told the length of the day and the week. Where there is nothing to find, as in
# lesson 14, no amount of pretraining finds it.

# %% [markdown]
# ## Has it seen them before?
#
# All the rows that we have scored are public, and older than the model. Its model card says that it
# learnt from nearly 100 billion observations, and does not list them. If ours were among those, our
# validation split was its training data: a leak, called **contamination**, that no split of ours
# can prevent.

# %% [markdown]
# We cannot look inside, but we can run controls. First, put the road's weeks in a new order. The
# result looks just like traffic, yet nobody has ever seen that sequence. The backtest then meets
# other weeks, so compare Chronos with its rivals each time.
#
# **Predict:** if Chronos recites what it has memorised, what becomes of its error?

# %% tags=["slide"]
weeks = counts.to_numpy()[: len(counts) // 168 * 168].reshape(-1, 168)
values = np.random.default_rng(0).permutation(weeks).ravel()
shuffled = backtest_of(pd.Series(values, counts.index[: len(values)]))

both = pd.DataFrame({"as it was": errors_on(road), "weeks shuffled": errors_on(shuffled)})
both.rename_axis("I-94 traffic, MAE (vehicles)")

# %% tags=["nbval-check-output"]
if installed:
    claim(shuffled.mae("chronos") < shuffled.mae("fading"), "it stays ahead of the smoothing rule")
    claim(shuffled.mae("chronos") < 1.25 * shuffled.mae("average"), "and near the default")


# %% [markdown]
# So it is not simply reciting these weeks in their order. That does not show that it never saw
# them: it may still have learnt the shape of a week from this very road.

# %% [markdown]
# ## A clean test
#
# No model has seen what happened after it was published. This one came out on 26 November 2024, and
# our euro goes on for two more years. So we backtest again, from every working day since then.
#
# **Predict:** will Chronos do worse on these rows than on the old ones, measured against
# persistence?


# %% tags=["slide"]
class SinceTheRelease(RollingOrigins):
    def __init__(self, task):
        super().__init__(task, default="all")  # the whole record, with its last quarter

    def rows(self, split):
        usable = (self.task.times >= "2024-11-26") & np.isfinite(self.task.observed)
        return np.flatnonzero(usable[: -self.task.horizon])


clean = Scoreboard(euro_task, plan=SinceTheRelease).add_all(chronos if installed else {})
clean

# %%
if installed:
    for name, one in {"before the release": euro, "since": clean}.items():
        share = one.mae("Chronos") / one.mae("persistence")
        print(f"{name}: {share:.0%} of persistence's error, from {len(one.origins())} origins")

# %% tags=["nbval-check-output"]
if installed:
    claim(clean.can_tell(), "there are enough new origins for a verdict")
    claim(clean.verdict("Chronos") == "worse", "on rows that it cannot have seen, it is worse")
    old, new = (one.mae("Chronos") / one.mae("persistence") for one in (euro, clean))
    claim(abs(new - old) < 0.05, "it is about as far behind as on the old rows")

# %% [markdown]
# This score can be trusted: on the euro, Chronos is a little worse than persistence. It was about
# as far behind on the old rows, so nothing suggests that memory helped it there. (With more origins
# the interval is narrower, and so the verdict is now clear.)

# %% [markdown]
# But the test speaks for this series alone, where Chronos had no lead to lose. It cannot vouch for
# the road or the weather, where it was ahead of persistence. For those we would need newer rows,
# or a series that was never public. Yours will do:
#
#     course compare sales.csv --target Units --horizon 7 --models chronos

# %% [markdown] tags=["notes"]
# `chronos-2` is a larger and more accurate model, with a download of 456 MB. It is newer too, so
# its clean test starts later.

# %% [markdown]
# ## Key points
#
# - A prior can be **learnt** from other series. Large general models replace assumptions with a
#   vast amount of data.
# - A pretrained model is one more row on the board. Here it beat the best baseline on no series,
#   but came close without any training.
# - On public data its score may be **contaminated**. Trust data that is newer than the model, and
#   only for the kind of series that you tested.

# %% [markdown]
# ## Check yourself
#
# <details><summary>Chronos beats your baseline on a famous public data set. What do you do before
# you tell anyone?</summary>
#
# Look for that set in the list of what it was trained on. Then score it on rows that are newer than
# the model, or on a private series of the same kind.
#
# </details>

# %% [markdown]
# <details><summary>Lesson 15's <code>best</code> is far ahead of Chronos on the weather, with a
# fiftieth of the parameters. What does it have that Chronos lacks?</summary>
#
# The date, the pressure, the wind, and years of this very station. Knowing your own problem is
# still a strong prior.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Ansari and others, [*Chronos: Learning the Language of Time
# Series*](https://arxiv.org/abs/2403.07815) (2024), which reports series that it was trained on
# apart from those that it was not. It describes the forerunner of our model, Chronos-Bolt.
#
# **Next:** [19 · A river](19_a_river.ipynb)
