# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 14 · Is there a signal?
#
# **The same networks, on the price of the euro: will they make you rich?**

# %% [markdown] tags=["fragment"]
# A **signal** is anything in the inputs that bears on the target. Before you spend a month on a
# model, find out whether there is one.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 35 minutes) you will take a close look at a forecast, try every
# architecture on two new tasks, and learn in which order to revisit a failing project.

# %% tags=["notes"]
from dataclasses import replace

import numpy as np

from course import models, nn, plots
from course.baselines import Persistence, TrainingMean
from course.claims import claim
from course.datasets import load_exchange_rate, load_weather
from course.exercises import check, guess, hint, solution
from course.linear import Linear
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task

task = Task(load_exchange_rate(), lookback=24, horizon=1)  # in business days
print(task.record.summary())

# %% [markdown]
# ## A forecast to fall in love with
#
# We train lesson 11's LSTM to forecast the next day's price of a euro, in US cents, from the last
# 24 days. (The absent days are bank holidays.)

# %%
recipe = nn.Recipe(epochs=15, learning_rate=0.01, batch_size=64, one_cycle=True)

board = Scoreboard(task)
board.add("lstm", Network([nn.LSTM(16), nn.Dense(1)], recipe, standardise_target=True), seeds=2)
plots.forecasts(board, ["lstm"], "Over years, the forecast seems to follow every turn", steps=1200)

# %% [markdown]
# You will find plots like this one all over the web, under headlines about predicting the market.
#
# **Predict:** we zoom in on six weeks. When does the forecast make each turn?

# %%
timing = guess("?", a="before the price", b="with it", c="after it")

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.forecasts(
    board, ["lstm", "persistence"], "Close up, it makes each turn too late", start=600, steps=30
)

# %%
rows = task.rows("validation")
forecast, actual, now = board.forecasts("lstm")[0], task.targets(rows), task.latest[rows]
delay = min(range(-3, 4), key=lambda days: np.abs(forecast - np.roll(actual, days)).mean())
timing.reveal(a=delay < 0, b=delay == 0, c=delay > 0)

# %% [markdown]
# A forecast is useful only if it knows the **change**. So compare it with what happened in both
# ways. A **correlation** of 1 means that one series is a rising straight-line function of the
# other. A correlation of 0 means that they have no *linear* relation, though they may have another.

# %% tags=["slide"]
pairs = {"the price": (forecast, actual), "its change": (forecast - now, actual - now)}
correlation = {name: np.corrcoef(*pair)[0, 1] for name, pair in pairs.items()}

plot = plots.Plot(
    "It knows the price, which we knew already, and nothing about the change",
    source=f"{task.name}, validation",
    alt="Forecast against actual. For the price, a thin diagonal. For the change, a cloud.",
    x="forecast (cents)",
    y="what happened (cents)",
    grid=(1, 2),
)
for ax, (name, pair) in zip(plot.axes, pairs.items(), strict=True):
    ax.plot(*pair, ".", markersize=3, alpha=0.5)
    ax.set_title(f"{name}: correlation {correlation[name]:.3f}")
plot

# %% tags=["nbval-check-output"]
claim(correlation["the price"] > 0.99, "the forecast matches the price almost perfectly")
claim(abs(correlation["its change"]) < 0.1, "it says next to nothing about the change")
claim(board.verdict("lstm") != "beats", "it does not beat persistence")


# %% [markdown]
# **Exercise.** A trader would ask only: up or down? Score that. A coin gets about 0.5.


# %%
def right_direction(forecast, actual, now):
    """Return the share of forecasts whose change from `now` has the same sign as the real one.

    right_direction(np.array([6, 4]), np.array([9, 7]), np.array([5, 5])) -> 0.5
    """
    ...


check(right_direction)

# %% [markdown]
# ## Try everything
#
# Perhaps we picked the wrong architecture. Here is one of each kind, and each gets lesson 09's
# repair: it forecasts only the change. (The Transformer lets every day look at every other. The
# side trip 13b opens it up.)
#
# **Predict:** how much of persistence's error will the best of them remove?

# %%
edge = guess("?", a="under 1%", b="1 to 5%", c="over 5%")

# %% tags=["slide"]
architectures = {
    "dense": [nn.Flatten(), nn.Dense(16, "relu"), nn.Dense(1)],
    "convnet": [nn.Conv1D(8, 5, "relu"), nn.Flatten(), nn.Dense(1)],
    "lstm": [nn.LSTM(16), nn.Dense(1)],
    "transformer": models.transformer().model.layers,
}


def everything(recipe, baseline):
    networks = {
        name: Network(layers, recipe, standardise_target=True, baseline=baseline)
        for name, layers in architectures.items()
    }
    return {"linear": Linear(baseline=baseline), **networks}


rivals = everything(recipe, Persistence())
euro_board = Scoreboard(task).add_all({**models.named("damped"), **rivals}, seeds=2)
euro_board

# %%
removed = 1 - min(map(euro_board.mae, rivals)) / euro_board.mae("persistence")
edge.reveal(a=removed < 0.01, b=0.01 <= removed <= 0.05, c=removed > 0.05)

# %% tags=["nbval-check-output"]
claim(
    min(map(euro_board.mae, rivals)) > 0.995 * euro_board.mae("persistence"),
    "no architecture gains even half a percent",
)
claim(all(map(euro_board.copies_last_value, rivals)), "every one of them copies the last value")

# %% [markdown]
# None of them has found a change worth forecasting. But could they have? A broken pipeline would
# fail in just the same way. So we run a **positive control**: we plant a signal, and see that it is
# found. In these made-up prices, each day's change repeats half of the day before's.

# %% tags=["fragment"]
changes = task.record.series.diff().fillna(0)
echoes = changes.ewm(alpha=0.5, adjust=False).mean()  # half of the last change, and half a new one
prices = (task.record.series.iloc[0] + echoes.cumsum()).to_frame(task.record.target)
planted = replace(task.record, name="The euro with a planted signal", table=prices)
control = Scoreboard(Task(planted, lookback=24, horizon=1))
control.add_all({name: rivals[name] for name in ("linear", "lstm")}, seeds=2)


# %% [markdown]
# The linear model finds it, but the LSTM gets only a small part. It reads prices, in which a day's
# change is a tiny ripple. So its failure on the euro proved little! We give it the changes
# themselves, and try both series again.


# %% tags=["fragment"]
def daily_changes(task):
    return np.diff(task.filled, axis=0, prepend=task.filled[:1])


on_changes = Network(
    architectures["lstm"],
    recipe,
    standardise_target=True,
    baseline=Persistence(),
    features=daily_changes,
)
for name, scores in {"planted signal": control, "real euro": euro_board}.items():
    scores.add("lstm on changes", on_changes, seeds=2)
    gain = 1 - scores.mae("lstm on changes") / scores.mae("persistence")
    print(f"{name}: the LSTM on changes gains {gain:+.1%} on persistence")

# %% tags=["nbval-check-output"]
found = [control.mae(name) / control.mae("persistence") for name in ("linear", "lstm on changes")]
claim(max(found) < 0.9, "linear and the LSTM on changes gain over 10% on the planted signal")
claim(control.mae("lstm") > control.mae("lstm on changes"), "on prices, the LSTM finds less of it")
claim(
    euro_board.mae("lstm on changes") > 0.995 * euro_board.mae("persistence"),
    "on the real euro, it still gains nothing",
)


# %% [markdown]
# Now the failure means something. Economists have a reason to expect no signal in real prices: if a
# pattern foretold tomorrow's, traders would act on it today, until it was gone. What is left is
# close to a **random walk**, in which each value is the last one plus a fresh random step:
# $y_t = y_{t-1} + \varepsilon_t$. If steps up and down are alike, persistence cannot be beaten.

# %% [markdown]
# **Exercise.** Make one. Then, if you like, plot
# `random_walk(100, np.random.default_rng().normal(size=1000))`, and see how many "trends" you can
# spot in pure noise.


# %%
def random_walk(start, steps):
    """Return the position after each step.

    random_walk(10, np.array([1, -3, 2])) -> [11, 8, 10]
    """
    ...


check(random_walk)

# %% [markdown]
# ## A task that we know is hopeless
#
# With the euro we can only suspect that there is no signal. With the weather we can make sure, by
# shuffling the targets. Each window is then paired with the temperature of some random hour.
#
# **Predict:** on shuffled targets, what verdict will the LSTM get against persistence?

# %%
on_nonsense = guess("?", a="worse", b="beats", c="no clear difference")

# %% tags=["slide"]
weather = load_weather()
table = weather.table.assign(shuffled=np.random.default_rng(0).permutation(weather.series))
nonsense = replace(weather, name=f"{weather.name}, shuffled", table=table, target="shuffled")

hopefuls = everything(replace(models.QUICK, epochs=3), baseline=None)
shuffled = Scoreboard(Task(nonsense, lookback=24))
median = np.median(shuffled.task.targets(shuffled.task.rows("train")))
constants = {
    "training mean": TrainingMean(),
    "training median": lambda windows: np.full(len(windows), median),
}
shuffled.add_all({**constants, **hopefuls}, seeds=2)

# %%
said = shuffled.verdict("lstm")
on_nonsense.reveal(a=said == "worse", b=said == "beats", c=said == "no clear difference")

# %% tags=["nbval-check-output"]
claim(all(shuffled.verdict(name) == "beats" for name in hopefuls), "they all beat persistence")
claim(
    min(map(shuffled.mae, hopefuls)) > 0.995 * min(map(shuffled.mae, constants)),
    "none gains even half a percent on the better constant",
)

# %% [markdown]
# They all "beat persistence", by a wide margin, on nonsense! For a shuffled series, the last value
# is just another random one, and a constant does far better. Against that, nothing has been learnt.
# A win counts only against the **strongest** simple rule.

# %% [markdown]
# Shuffling the targets is also a fine test of your own projects: afterwards, no model should beat
# the best constant. But which constant is best? We try it on lopsided targets, such as rainfall or
# sales: mostly small, and now and then huge.
#
# **Predict:** the targets are pure noise, and nothing leaks. Which constant wins on the MAE, and
# which on the MSE: the training mean, or the median?

# %% tags=["slide", "show-code"]
past, future = np.random.default_rng(0).exponential(size=(2, 10_000)) ** 2
misses = {"mean": future - past.mean(), "median": future - np.median(past)}
mae = {name: np.abs(miss).mean() for name, miss in misses.items()}
mse = {name: np.square(miss).mean() for name, miss in misses.items()}
for name in misses:
    print(f"always the training {name + ':':8}MAE {mae[name]:.2f}, MSE {mse[name]:.1f}")

# %% tags=["nbval-check-output"]
claim(mae["median"] < 0.9 * mae["mean"], "on the MAE, the median beats the mean by over 10%")
claim(mse["mean"] < mse["median"], "on the MSE, the mean wins")

# %% [markdown]
# The best constant depends on the score: the **median** for the MAE, and the mean for the MSE. A
# network that is trained on the MAE can learn the median, and so beat the mean with no leak at all.

# %% [markdown]
# So the test is this. If a model clearly beats the best constant *for your score* on shuffled
# targets, by more than luck (lesson 08), look for the place where the pipeline hands it the
# targets. Passing does not rule out other leaks: for those, change the future, as in lesson 02.

# %% [markdown]
# ## When your model does not beat the baseline
#
# First make sure that the comparison is sound: the same split and score, no leak, and a pipeline
# that the baseline has checked (lessons 02 and 05). Then revisit, in this order:
#
# 1. **The features**, the inputs that you give it. Is the answer in there at all? Could an expert
#    do the task from them? No model can make up for missing information.
# 2. **The architecture.** Does its prior fit the data (lessons 10 to 12)? Can it start from the
#    baseline (lesson 09)?
# 3. **The training.** Does it underfit or overfit (lesson 09)? Look at the scaling, the learning
#    rate and the number of steps, and only then at the size.
# 4. **The problem.** If simple and complex models all end at the baseline, as they did here,
#    learning may not suit it. Use the baseline, and say so. That is a result too.

# %% [markdown]
# ## Key points
#
# - A late copy of a slow series looks excellent in a plot. Judge the forecast of the **change**.
# - With no signal, the best that any architecture can do is to become the strongest baseline.
# - Test a pipeline both ways: it should find a planted signal, and nothing in shuffled targets.
# - Revisit the features, the architecture and the training, and then ask whether to learn at all.

# %% [markdown]
# ## Check yourself
#
# <details><summary>A post shows a share-price forecast with a correlation of 0.99. What do you ask
# for?</summary>
#
# Persistence's score on the same days. It will have a correlation of about 0.99 too.
#
# </details>

# %% [markdown]
# <details><summary>Have we proved that exchange rates cannot be forecast?</summary>
#
# No. We found no signal in 24 days of this one price, for one day ahead, with these models. Other
# inputs might hold some.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Hyndman and Athanasopoulos, *Forecasting: Principles and Practice*, on [what can be
# forecast](https://otexts.com/fpp3/what-can-be-forecast.html). Meese and Rogoff, "Empirical
# exchange rate models of the seventies: Do they fit out of sample?" (1983), in which a random walk
# does as well as the economists' models.
#
# **Next:** [15 · Beat the book](15_beat_the_book.ipynb)
