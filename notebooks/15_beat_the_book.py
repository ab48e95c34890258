# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 15 · Beat the book
#
# **The book's best model gains 9% on persistence, and its authors guess that about 10% is the
# limit. Is it?**

# %% [markdown] tags=["fragment"]
# Lesson 13 found that size buys little. This time we tell the network what we know. The rules
# stay: one station, the same training years, and nothing from after the forecast time.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 35 minutes) you will build a better forecaster one measured step at a
# time, freeze it, test it, and put an honest range around its forecasts.

# %%
import numpy as np
import pandas as pd

from course import features, models, nn, plots, uncertainty
from course.baselines import Climatology, DampedPersistence
from course.claims import claim, jena_claim
from course.datasets import load_weather
from course.ensemble import Ensemble
from course.exercises import check, guess, hint, solution
from course.linear import Linear
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task

task = Task(load_weather())
board = Scoreboard(task).add_all(models.named("damped"))


# %% [markdown]
# ## The start
#
# Lesson 12 showed that recency is what counts, so we start from a dense network that sees **only
# the latest hour**. It has three hidden layers of 64 units, and trains in a second. Each step
# below will turn on one more of this function's options.


# %% tags=["slide", "show-code"]
def network(features=None, baseline=None, loss="mse", dropout=0.0, weight_decay=0.0, units=64):
    layers = [nn.Flatten()]
    for _ in range(3):
        layers += [nn.Dense(units, "relu"), nn.Dropout(dropout)]
    recipe = nn.Recipe(
        epochs=10, learning_rate=0.003, loss=loss, one_cycle=True, weight_decay=weight_decay
    )
    return Network(
        [*layers, nn.Dense(1)],
        recipe,
        standardise_target=True,
        window=1,
        baseline=baseline,
        features=features,
    )


board.add("the latest hour", network(), seeds=2)


# %% [markdown]
# ## Step 1: features
#
# A **feature** is any input to a model, and we can work out better ones than the raw readings. In
# principle a network could derive them from the window, but it has only a few years of weather to
# learn from, and we have centuries of forecasters' lore:

# %% [markdown]
# - The **time** of day and of year matter. As a sine and a cosine (**Fourier terms**), 23:00 lies
#   next to 00:00.
# - **Falling pressure** announces a change, so give the change and not just the level.
# - The **wind** brings air from somewhere. In degrees, 359 and 1 look far apart, so give its east
#   and north parts.


# %% tags=["slide", "show-code"]
def first_features(task):
    table = task.record.table.ffill()
    day, year = 2 * np.pi * task.times.hour / 24, 2 * np.pi * task.times.day_of_year / 365.25
    wind = np.radians(table["wd (deg)"])
    return table.drop(columns="wd (deg)").assign(
        day_sin=np.sin(day),
        day_cos=np.cos(day),
        year_sin=np.sin(year),
        year_cos=np.cos(year),
        pressure_change=table["p (mbar)"].diff(3),
        east_wind=table["wv (m/s)"] * np.sin(wind),
        north_wind=table["wv (m/s)"] * np.cos(wind),
    )


# %% [markdown] tags=["fragment"]
# `features.engineered` takes the same ideas further, with changes and averages over several spans
# of up to five days. To read its weather lore, run `features.weather??`.

# %% tags=["notes"]
ours, full = first_features(task), features.engineered(task)
print(f"{full.shape[1]} features:", ", ".join(full.columns))

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
claim(
    np.allclose(ours.pressure_change[3:], full["pressure change over 3"][3:], equal_nan=True)
    and np.allclose(ours.east_wind, full["east wind over 1"], equal_nan=True),
    "the helper's pressure change and wind are the same as ours",
)

# %% [markdown]
# **Predict:** seven new features, or the full set of forty: which will do better on validation?

# %% tags=["slide"]
board.add_all(
    {"+ seven features": network(first_features), "+ all features": network(features.engineered)},
    seeds=2,
)

# %%
on_train = {name: board.mae(name, "train") for name in ("+ seven features", "+ all features")}
for name, error in on_train.items():
    print(f"{task.name}, {name}: {error:.2f} °C on training, {board.mae(name):.2f} on validation")

# %% tags=["nbval-check-output"]
extra_on_train = on_train["+ seven features"] - on_train["+ all features"]
extra_on_validation = board.mae("+ seven features") - board.mae("+ all features")
claim(extra_on_train > extra_on_validation + 0.1, "the full set helps far more on training")


# %% [markdown]
# Seven features gain about a tenth of a degree, or more. The full set fits the training years much
# better, and yet gives some of that gain back. More inputs are also more ways to overfit, so it
# needs the next steps.

# %% [markdown]
# **Exercise.** Features are where leaks creep in. Write one that looks only backwards.


# %%
def recent_change(values, steps):
    """For each row, how much the value rose over the last `steps` rows. 0 for the first `steps`.

    recent_change(np.array([5, 7, 4, 9]), 2) -> [0, 0, -1, 2]
    """
    ...


check(recent_change)

# %% [markdown]
# ## Steps 2 to 4: a baseline, the loss, regularisation
#
# - **Start from a baseline.** As in lesson 09, the network learns only a correction, now to damped
#   persistence. Its climatology gets a single yearly wave. (Finer detail did no better.)
# - **Train on the score.** We are judged by the MAE, so we make that the loss. It also stops a few
#   freak days from dominating.
# - **Regularise.** We add a little dropout, and weight decay.

# %% tags=["slide"]
rule = DampedPersistence(Climatology(yearly_waves=1))
member = network(features.engineered, rule, "mae", dropout=0.1, weight_decay=0.3)
board.add_all(
    {
        "+ a baseline": network(features.engineered, rule),
        "+ the MAE loss": network(features.engineered, rule, "mae"),
        "+ regularisation": member,
    },
    seeds=2,
)

# %% [markdown]
# ## Step 5: an ensemble
#
# Each seed learns the same signal, and its own accidents. Average the *forecasts* of several, and
# the accidents partly cancel. That is an **ensemble**, and each run is a *member*. We can try it at
# once, on the two runs that we have.

# %%
actual = task.targets(task.rows("validation"))
forecasts = board.forecasts("+ regularisation")  # (seeds, hours)
print("MAE of each run (°C):     ", np.abs(forecasts - actual).mean(axis=1).round(3))
print("MAE of their average (°C):", np.abs(forecasts.mean(axis=0) - actual).mean().round(3))


# %% [markdown]
# **Exercise.** Score an ensemble. It can never do worse than its members do on average.


# %%
def ensemble_error(forecasts, actual):
    """forecasts: (members, hours). Return the MAE of their mean forecast.

    ensemble_error(np.array([[1, 8], [5, 4]]), np.array([3, 5])) -> 0.5
    """
    ...


check(ensemble_error)

# %% [markdown] tags=["notes"]
# We take sixteen members.

# %% tags=["slide"]
board.add("+ an ensemble", Ensemble(member, size=16))

steps = [name for name in board.runs if name not in ("persistence", "damped")]
scores = pd.Series({name: board.mae(name) for name in steps})
pd.DataFrame({f"MAE, {task.name}": scores, "gain of this step": -scores.diff()}).round(3).fillna("")

# %% tags=["nbval-check-output"]
best = "+ an ensemble"
claim(scores["+ seven features"] < scores["the latest hour"] - 0.05, "seven features gain clearly")
claim(scores["+ regularisation"] < scores["+ all features"] - 0.05, "so do steps 2 to 4 together")
claim(scores[best] < scores["+ regularisation"], "the ensemble beats its average member")
claim(board.verdict(best, over="damped") == "beats", "it clearly beats damped persistence")
jena_claim(task, scores[best] < 2.13, "its validation MAE is below 2.13")

# %% [markdown] tags=["notes"]
# Some steps gain no more than a change of seed would, so do not read much into each one alone.
# Other ideas did not help at all, and were left out: an LSTM on these features, other horizons and
# quantities as extra targets, and averaging the weights over the training run.

# %% [markdown] tags=["notes"]
# This is the model that the workbook names `best`.

# %% jupyter={"source_hidden": true}
# This trains a member of models.best() and one of ours, from the same seed. Run it, and read on.
named, built = models.best(), board.fitted(best)
twins = Scoreboard(task).add_all({"named": named.model, "built": built.model})

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
claim(
    named.size == built.size and np.allclose(twins.forecasts("named"), twins.forecasts("built")),
    "models.best() is the ensemble that we built",
)

# %% [markdown]
# ## The baseline that we skipped
#
# We gave the network better inputs, and compared it with rules that had none of them. A fair
# baseline gets the same knowledge. So here is lesson 09's linear model, on the same features,
# correcting the same rule.
#
# **Predict:** how much of the ensemble's gain over persistence will one weighted sum get?

# %%
linear_part = guess("?", a="under a tenth", b="a tenth to a third", c="more than a third")

# %% tags=["slide"]
board.add("ridge on the features", Linear(window=1, baseline=rule, features=features.engineered))
linear_share = board.gain("ridge on the features").gain / board.gain(best).gain
print(f"{task.name}: {board.mae('ridge on the features'):.2f} °C, {linear_share:.0%} of the gain")

# %%
linear_part.reveal(a=linear_share < 0.1, b=0.1 <= linear_share <= 1 / 3, c=linear_share > 1 / 3)

# %% tags=["nbval-check-output"]
claim(linear_share > 0.4, "with no network, the features give over 40% of the gain")
claim(board.mae(best) < board.mae("ridge on the features"), "the ensemble is still ahead")

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.scoreboard(board, "The steps add up, and a weighted sum gets a good part of the way")

# %% [markdown]
# The ensemble's lead over ridge on the features is the most that the networks can take credit for.
# Other nonlinear models get much of that lead too: on Jena, scikit-learn's support vector
# regression on these features comes within about 0.05 °C of the ensemble.

# %% [markdown]
# ## Take each part away
#
# The ensemble is no small model: on Jena, one member has over five times the parameters of lesson
# 11's LSTM. To see what each part is worth, take it away from the finished member. That is called
# an **ablation**.
#
# **Predict:** how much MAE will it cost to cut nine tenths of the member's parameters?

# %%
smaller = guess("?", a="over 0.15 °C", b="0.05 to 0.15 °C", c="under 0.05 °C")

# %% tags=["notes"]
finished = {"loss": "mae", "dropout": 0.1, "weight_decay": 0.3}
ablations = {
    "no features": network(None, rule, **finished),
    "no baseline": network(features.engineered, None, **finished),
    "16 units, not 64": network(features.engineered, rule, **finished, units=16),
}
without = Scoreboard(task).add_all(ablations, seeds=2)
cost = {name: without.mae(name) - scores["+ regularisation"] for name in ablations}
print(f"With 16 units: {without.fitted('16 units, not 64').model.count_params():,} parameters")

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.bars(
    cost,
    "The member misses what we told it more than it misses its size",
    source=f"{task.name}, validation",
    x="rise in the MAE (°C)",
    digits=3,
)

# %%
price = cost["16 units, not 64"]
smaller.reveal(a=price > 0.15, b=0.05 <= price <= 0.15, c=price < 0.05)

# %% tags=["nbval-check-output"]
claim(cost["16 units, not 64"] < 0.05, "a ninth of the parameters does nearly as well")
claim(cost["no features"] > cost["16 units, not 64"], "the features matter more than size")

# %% [markdown]
# So it is the knowledge. A member with fewer parameters than lesson 11's LSTM does almost as well.
# The features and the baseline both know the date, so each partly covers for the loss of the other.

# %% [markdown]
# ## How far off might it be?
#
# A gardener needs a range, not just a number. The simplest honest one comes from past misses: cut
# off the lowest tenth and the highest tenth, and the rest is an **80% prediction interval**.
# (Lesson 08's interval was for an average gain. This one is for a single day.)

# %%
misses = actual - board.forecasts(best)[0]
below, above = np.quantile(misses, [0.1, 0.9])
print(f"{task.name}: the forecast {below:+.1f} °C to the forecast {above:+.1f} °C")

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
from_the_helper = uncertainty.error_band(board.forecasts(best)[0], actual)
claim(np.allclose(from_the_helper, [below, above]), "the helper gives the same range")

# %% [markdown] tags=["notes"]
# On validation it covers 80% by construction. Its **coverage** has to be measured on other data.

# %% [markdown]
# ## Freeze, and open the test split
#
# We tried over a hundred variations on Jena's validation split to arrive at this recipe, and every
# member picks its best epoch there. So the validation score flatters it. That is what the test
# split is for. The recipe and the range are now frozen.

# %% [markdown] tags=["notes"]
# One caution: this split is not untouched. The book reports on it, and so did our prototypes and
# lessons 01, 07 and 11. Nothing in the recipe was chosen on it, but fresh years would be a stricter
# test.

# %% [markdown]
# **Predict:** on Jena's test split, persistence scores 2.61 and the book's best model 2.39. Will
# ours be nearer to 2.4, 2.2 or 2.0?

# %% tags=["slide"]
board.table("test").loc[[best, "ridge on the features", "damped", "persistence"]]

# %% tags=["nbval-check-output"]
on_test = board.mae(best, "test")
claim(on_test < 0.88 * board.mae("persistence", "test"), "on test, it gains more than 12%")
jena_claim(task, on_test < 2.39 - 0.1, "it beats the book's best, 2.39, by more than 0.1 °C")
ridge_on_test = board.mae("ridge on the features", "test")
jena_claim(task, abs(ridge_on_test - 2.39) < 0.03, "ridge alone matches the book's best")

# %%
rows = task.rows("test")
forecast, happened = board.forecasts(best, "test")[0], task.targets(rows)
inside = (happened >= forecast + below) & (happened <= forecast + above)

hours = pd.DataFrame({"forecast": forecast, "happened": happened}, task.target_times(rows))
shown = hours.asfreq("h").iloc[2400:2736]  # an hour with no reading stays a gap in the plot

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.Plot(
    f"The 80% range holds {inside.mean():.0%} of all test hours",
    source=f"{task.name}, two weeks of the test split",
    alt="A band around the forecast. What happened stays inside it most of the time.",
    y="°C",
)
low, high = shown.forecast + below, shown.forecast + above
plot.ax.fill_between(shown.index, low, high, alpha=0.25, label="80% range")
plot.ax.plot(shown.forecast, color=plots.BLUE, label="forecast")
plot.ax.plot(shown.happened, color="black", label="what happened")
plot

# %% tags=["nbval-check-output"]
claim(0.73 < inside.mean() < 0.85, "the 80% range covers roughly 80% of new data")


# %% [markdown]
# On Jena, ridge regression with the right features matches the book's best model, which stacks two
# recurrent layers. And 10% is not the limit. The winner is a *dense* network, the kind that failed
# in lesson 07. The prior did not go away: it moved from the wiring into the features, the baseline
# and the one-hour window.

# %% [markdown]
# ## An open challenge
#
# Beat `"+ an ensemble"` **on validation**, and leave the test split shut. You have won when
# `board.verdict("mine", over="+ an ensemble")` says `beats`. The cell below is a start. Some ideas:
# gusts or humidity as features, or members of different kinds. For a second challenge, make a range
# that is wider in unsettled weather.


# %% tags=["slide", "show-code"]
def my_features(task):
    table = features.engineered(task)
    return table.assign(pressure_change_over_48=table["pressure"].diff(48))


mine = network(my_features, rule, "mae", dropout=0.1, weight_decay=0.3)
board.add("mine", Ensemble(mine, size=2))
print(f"{board.mae('mine'):.3f} against {board.mae(best):.3f}: {board.verdict('mine', over=best)}")

# %% [markdown]
# ## Key points
#
# - With limited data, **features** and a **baseline to start from** gain more than size. An
#   **ablation** shows what each part is worth.
# - When the model gets new inputs, give them to the baseline too.
# - An **ensemble** is a small gain that you can count on.
# - Measure each step on validation. Then freeze, test once, and report what comes out.
# - Check the **coverage** of a range on data that did not set it.

# %% [markdown]
# ## Check yourself
#
# <details><summary>The test score disappoints you, so you adjust the dropout and test again. What
# have you lost?</summary>
#
# The test. It has now helped to choose the model, so it is a second validation split, and you have
# no unbiased score left.
#
# </details>

# %% [markdown]
# <details><summary>Is the date of the target a leak? It lies in the future.</summary>
#
# No. A leak is something that you could not have known at the time, and everyone knows tomorrow's
# date.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Hyndman and Athanasopoulos,
# [*Forecasting: Principles and Practice*](https://otexts.com/fpp3/), third edition: section 7.4 on
# useful predictors, and section 13.4 on combining forecasts.
#
# **Next:** [16 · Your own data](16_your_own_data.ipynb)
