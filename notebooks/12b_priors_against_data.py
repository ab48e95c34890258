# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 12b · Priors against data
#
# **Is a prior still worth having when data is plentiful?**

# %% [markdown] tags=["fragment"]
# Our networks have had a few years of weather. What would they do with 64?

# %% [markdown] tags=["notes"]
# **In this lesson** (a side trip, about 30 minutes) you will simulate as much weather as you like,
# race the LSTM against the dense network on more and more of it, and then return to the real
# weather.

# %%
import numpy as np
import pandas as pd

from course import models, nn, plots
from course.claims import claim
from course.datasets import load_weather
from course.datasets.simulator import YEAR, Simulator
from course.exercises import check, guess, hint, solution
from course.forecaster import Forecaster
from course.scoreboard import Scoreboard
from course.task import Task
from course.task.windows import Windows

task = Task(load_weather())
column = task.target_column
mean, std = task.scaler.mean[column], task.scaler.std[column]
SEED = 0  # change it for other weather, and other starting weights


# %% [markdown]
# ## Weather to order
#
# A **simulator** makes up data that behaves like the real thing. Ours has three parts.
#
# 1. What is usual for the hour and the date, drawn with smooth waves (Fourier terms).
# 2. An **anomaly**, the departure from what is usual. Each hour's is a weighted sum of earlier
#    ones. That is an **autoregression**.
# 3. A random surprise, added to the anomaly each hour.

# %% [markdown]
# **Exercise.** Write the last two parts at their simplest. Each hour keeps a `share` of the last
# hour's anomaly, and then adds its surprise $\varepsilon_t$: $a_t = k \, a_{t-1} + \varepsilon_t$.


# %%
def simulate_anomalies(start, share, surprises):
    """Return the anomaly after each surprise. Before the first, it is `start`.

    simulate_anomalies(8.0, 0.5, np.array([0.0, 2.0, -1.0])) -> [4, 4, 1]
    """
    ...


check(simulate_anomalies)

# %% [markdown] tags=["notes"]
# `Simulator` does this for all the quantities together, and looks up to 25 hours back. It finds its
# weights by least squares, and draws its surprises from its own misses on the real record. It sees
# the **training rows only**, or the validation years would leak into all that it makes.

# %% tags=["notes"]
simulator = Simulator(task.record.table.iloc[task.splits["train"]])
weather = simulator.years(72, SEED)  # 64 to train on, and 8 for validation
for year in weather:
    year[:] = task.scaler(year)  # in place, to save memory
print(f"{weather.shape[0]} years of {weather.shape[1]:,} hours and {weather.shape[2]} quantities")

# %% tags=["slide"]
real = task.filled[task.splits["train"], column]
made_up = weather[:, :, column] * std + mean
may = np.arange(120 * 24, 141 * 24)  # both records begin on the first of January
plots.lines(
    {"real": pd.Series(real[may], may / 24), "simulated": pd.Series(made_up[0, may], may / 24)},
    "Simulated weather has days, nights and warm spells, but not the real ones",
    source=f"{task.name}, training, and its simulator",
    alt="Three weeks of real and simulated temperature: similar waves, different spells.",
    x="day of the year",
    y="°C",
)

# %%
real_change = np.abs(real[24:] - real[:-24]).mean()
made_up_change = np.abs(made_up[:, 24:] - made_up[:, :-24]).mean()
print(
    f"persistence's MAE: {real_change:.2f} °C on real years, {made_up_change:.2f} °C on simulated"
)

# %% tags=["nbval-check-output"]
claim(abs(made_up_change / real_change - 1) < 0.15, "persistence finds both about as hard")


# %% [markdown]
# ## A fair race
#
# We race lesson 07's dense network against lesson 11's LSTM, on more and more years. Both see the
# same 120 hours, and both get lesson 11's recipe: a standardised target and a one-cycle rate. The
# third entry has lesson 09's hand-built prior: it is the dense network on the last 24 hours.

# %% [markdown] tags=["fragment"]
# There is a trap. Ten epochs of 64 years are 64 times as many steps as ten epochs of one year. If
# the score improved, was it the data or the steps?

# %% [markdown]
# **Exercise.** We will fix the number of steps, and let the number of epochs follow. Work it out.


# %%
def epochs_in(steps, batch_size, examples):
    """Return how many times each example is seen, on average. It need not be a whole number.

    epochs_in(300, 100, 12000) -> 2.5
    """
    ...


check(epochs_in)


# %% [markdown] tags=["notes"]
# So every step takes 128 windows at random from the years allowed. With few years, the same
# windows come round again and again.


# %%
def examples(years, count, seed):
    rng = np.random.default_rng([SEED, seed])
    hours = rng.integers(task.lookback - 1, YEAR - task.horizon, count)  # within one year
    rows = rng.choice(years, count) * YEAR + hours
    table = weather.reshape(-1, weather.shape[2])
    return Windows(table, rows, task.lookback), table[rows + task.horizon, column]


held_out = examples(range(64, 72), 4000, seed=100)
persistence = std * np.abs(held_out[0][:][:, -1, column] - held_out[1]).mean()


# %%
class LastDay(nn.Layer):
    def forward(self, windows, training):
        return windows[:, -24:]


LAYERS = {
    "dense": lambda: [nn.Flatten(), nn.Dense(16, "relu"), nn.Dense(1)],
    "dense, last 24 hours": lambda: [LastDay(), *LAYERS["dense"]()],
    "LSTM": lambda: [nn.LSTM(16), nn.Dense(1)],
}


def train(name, years, steps, seed=0):
    model = nn.Sequential(LAYERS[name]())
    recipe = nn.Recipe(epochs=1, learning_rate=0.01, batch_size=128, one_cycle=True)
    nn.fit(model, examples(range(years), steps * 128, seed), held_out, recipe, SEED + seed)
    return model


def error(model, windows, targets):
    return std * np.abs(nn.predict(model, windows)[:, 0] - targets).mean()


# %% [markdown]
# Each network gets a short run and a long one, at each amount of data. On one year, the plain dense
# network's score varies widely with its seed, so there we average eight runs of it.
#
# **Predict:** on one year of weather, the LSTM will be ahead of the dense network. What
# becomes of its lead on 64 years? This takes up to a minute.

# %%
plenty = guess("?", a="it grows", b="over half of it is left", c="under half is left")

# %%
results = {}
for years in (1, 4, 64):
    seen = examples(range(years), 2000, seed=101)
    for steps in (300, 800):
        for name in LAYERS:
            seeds = range(8 if (name, years) == ("dense", 1) else 1)
            trained = [train(name, years, steps, seed) for seed in seeds]
            errors = [(error(model, *seen), error(model, *held_out)) for model in trained]
            results[name, years, steps] = np.mean(errors, axis=0)

race = pd.DataFrame(results, ["training", "validation"]).T.rename_axis(["name", "years", "steps"])
best = race["validation"].groupby(["name", "years"]).min()  # the better of the two runs
lead = best["dense"] - best["LSTM"]

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.Plot(
    "Both priors lead on one year, and neither does on 64",
    source=f"{task.name}'s simulator, validation; the better of two runs",
    alt="Error by years of training data. Dense starts above the other two, and meets them.",
    x="simulated years to train on",
    y="MAE (°C)",
)
for name, marker in zip(LAYERS, "s^o", strict=True):
    plot.ax.plot(best[name], marker=marker, label=name)
plot.baseline(persistence)
plot.ax.set_xscale("log", base=2)
plot.ax.set_xticks(lead.index, lead.index)
plot

# %%
plenty.reveal(a=lead[64] > lead[1], b=lead[1] / 2 < lead[64] <= lead[1], c=lead[64] <= lead[1] / 2)

# %% tags=["nbval-check-output"]
claim(lead[1] > 0.1, "on one year, the LSTM leads by over 0.1 °C")
claim(best["dense, last 24 hours", 1] < best["dense", 1] - 0.1, "and so does the short window")
claim(lead[64] < 0.08, "on 64 years, under 0.08 °C of that lead is left")
claim(best["dense", 64] < persistence - 0.1, "on 64 years, the dense network beats persistence")

# %% [markdown]
# The LSTM is built to read each hour by the same weights, and to favour the latest. The dense
# network has to learn from examples which hours matter, and with enough of them it does. To see
# what the prior is worth, read the plot sideways: how many years does the dense network need, to
# reach the score that the LSTM gets from one, or from four? A model that needs less data is more
# **sample efficient**. (Most points are single runs, so read nothing into a gap of a few
# hundredths.)

# %% [markdown]
# ## Was it the data, or the steps?
#
# Here are all the results. Within a row, the steps are the same and only the data differs.

# %%
race.unstack("years").round(2).rename_axis(columns=["MAE (°C)", "years"])

# %% tags=["nbval-check-output"]
few, many = race.loc["dense", 1, 800], race.loc["dense", 64, 800]
claim(many["validation"] < few["validation"] - 0.4, "with the same steps, more years do far better")
claim(few["training"] < many["training"] - 0.3, "yet one year gives the lower training error")
claim(many["validation"] < race["validation"]["dense", 64, 300] - 0.02, "64 years need the steps")

# %% [markdown] tags=["notes"]
# Look at the dense network's long runs. On one year, it fits its training data very well and
# forecasts badly. On 64, with the same start and the same number of steps, the two errors are
# close. Descent is no cleverer than before. But weights that fit the accidents of one year do not
# fit those of 63 others, so the data now steers it to weights that generalise.

# %% [markdown]
# That confirms lesson 09's verdict of **overfitting**, which has two cures: a prior, or more data.
# The LSTM overfits one year too, if it is given long enough. And more data helps only a network
# that has the steps to use it: on 64 years, the short run underfits.

# %% [markdown]
# ## Back to the real weather
#
# Now we train the dense network on simulated years alone, and put it on the real board. Its steps
# are cheap, so it gets 6,000. As a control, it gets the same steps on only four simulated years,
# which is as many as Jena has for training. So many steps give it ample time to overfit them.

# %% [markdown]
# **Predict:** a dense network that has never seen a real window forecasts the real validation
# years. How will it do?

# %%
transfer = guess("?", a="better than persistence", b="worse, by up to 0.5 °C", c="worse by more")


# %%
class TrainedOnSimulation(Forecaster):
    random = True

    def __init__(self, years):
        self.years = years

    def fit(self, task, seed=0):
        self.model = train("dense", self.years, 6000, seed)

    def predict(self, task, rows):
        return nn.predict(self.model, Windows(task.scaled, rows, task.lookback))[:, 0] * std + mean


# %%
board = Scoreboard(task).add_all(
    {
        "dense, real years": models.dense(),  # as in lesson 07
        "dense, 4 simulated": TrainedOnSimulation(4),
        "dense, 64 simulated": TrainedOnSimulation(64),
        **models.named("damped"),
    },
    seeds=2,
)

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.scoreboard(board, "Trained on 64 simulated years, the dense network beats persistence")

# %%
ahead = board.gain("dense, 64 simulated").gain
transfer.reveal(a=ahead > 0, b=-0.5 <= ahead <= 0, c=ahead < -0.5)

# %% tags=["nbval-check-output"]
claim(board.gain("dense, 64 simulated").gain > 0.04, "64 simulated years beat persistence")
claim(board.mae("dense, 4 simulated") > board.mae("persistence"), "four simulated years do not")
claim(
    board.mae("dense, 64 simulated") > board.mae("damped") - 0.06,
    "it gains little or nothing on damped",
)

# %% [markdown]
# The network that failed in lesson 07 is ahead of persistence, and not one of its layers has
# changed. Only its data and its recipe have.

# %% [markdown]
# ## Where did the knowledge come from?
#
# We measured no new weather. Every simulated year was made from the same training rows on which
# the dense network overfitted. What we added was our assumptions: the seasons repeat, anomalies
# follow one linear rule all year, and only the last 25 hours matter. **The simulator is itself a
# prior.** We moved it out of the architecture and into the data.

# %% [markdown]
# So the network can learn no more than the simulator knows. Damped persistence makes much the same
# assumptions, and the network does not get clear of it. The race needs the same caution. Simulated
# weather is linear, and simpler than the real kind. In 64 real years, the LSTM might find more to
# learn.

# %% [markdown]
# Large models of language and images are at the far right of our plot, with real data. There, a
# general architecture can learn what a prior would have told it, and also what nobody thought to
# tell it. With one short series, you are at the far left. Lesson 18 tries a way round that: a model
# that has learnt from other people's series.

# %% [markdown]
# ## Key points
#
# - A good **prior** is worth years of data. Its lead shrinks as the data grows.
# - The dense network fails by **overfitting** a few years. A prior cures that, and so does more
#   data, with the steps to use it.
# - When you compare amounts of data, hold the number of steps fixed, not the number of epochs.
# - **Synthetic data** adds no new observations. It carries the assumptions of its maker.

# %% [markdown]
# ## Check yourself
#
# <details><summary>Why not fit the simulator to the whole record, to make it more
# realistic?</summary>
#
# It would carry what it learnt from the validation and test years into the training data. That is a
# leak, even though no real row is copied.
#
# </details>

# %% [markdown]
# <details><summary>Would a million simulated years give a perfect forecast?</summary>
#
# No. The surprises of the next 24 hours are random, so no model can know them. And on real weather,
# whatever the simulator gets wrong stays wrong, however many years it makes.
#
# </details>

# %% [markdown]
# <details><summary>Would copying the real training years 16 times do as well?</summary>
#
# No. That is only 16 times the epochs, and the same accidents come round in every copy. Each
# simulated year has accidents of its own.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Rich Sutton, [*The Bitter
# Lesson*](http://www.incompleteideas.net/IncIdeas/BitterLesson.html); Dosovitskiy and others,
# [*An Image is Worth 16x16 Words*](https://arxiv.org/abs/2010.11929), in which a weaker prior
# overtakes convolutions as the data grows.
#
# **Next:** [13 · Then scale up](13_then_scale_up.ipynb)
