# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 19 · A river
#
# **A river's gauge is broken. Can you tell today's flow from the weather alone?**

# %% [markdown] tags=["fragment"]
# On the weather, the LSTM's lead was small, and a weighted sum did as well. Was that the fault of
# the prior, or of the task? We tell the whole story again, on other data.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 40 minutes, and 20 for the lab) you will give a dense network and an
# LSTM the same chances, test how much of the past they need, look inside the LSTM, and then build
# its prior by hand.

# %% tags=["slide"]
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from course import evidence, nn, plots
from course.claims import claim, river_claim
from course.datasets import load_river
from course.exercises import check, guess, hint, solution
from course.metrics import mae
from course.river import (
    WEATHER,
    compute_river_features,
    days_of,
    median_for_the_date,
    river_windows,
)
from course.scoreboard import Comparison
from course.supervised import ridge, train_networks
from course.uncertainty import block_bootstrap

river = load_river()
river_name = river.attrs["name"]
river[[*WEATHER, "flow_mm"]].loc["1995-04-11":"1995-04-15"]

# %% [markdown] tags=["fragment"]
# This is the Piscataquis River in Maine, one row a day for 34 years. *Precipitation* is rain and
# snow together. The flow is in the same unit: millimetres of water, spread over the river's basin.
# (If the download fails, you get a simulated river, and every table says so.)

# %% [markdown]
# **Predict:** storms come in every season. In which season will the river be highest?

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
year = river.loc["1993-10-01":"1994-09-30"]
plot = plots.Plot(
    "Winter's snow reaches the river in spring, and summer's rain hardly at all",
    source=f"{river_name}, a training year",
    alt="Precipitation falls all year. Through the frost the flow is low, and in April it soars.",
    grid=(3, 1),
    height=5,
    sharex=True,
)
falling, warmth, flowing = plot.axes
falling.bar(year.index, year["precipitation_mm"], width=1.5)
warmth.plot(year[["tmax_c", "tmin_c"]].mean(axis=1), color=plots.ORANGE, linewidth=1)
warmth.axhline(0, color=plots.GREY, linewidth=1)
flowing.plot(year["flow_mm"], color="black", linewidth=1.2)
for ax, label in zip(plot.axes, ["rain, snow (mm)", "air (°C)", "flow (mm)"], strict=True):
    ax.set_ylabel(label)
plot


# %% [markdown]
# The basin *stores* water. Rain drains from the soil for weeks, and snow lies for months. A store
# is a state that each day updates by the same rule, which is just what a recurrent network assumes.

# %% [markdown]
# **Exercise.** The simplest store is a leaky bucket. Each day it takes in the rain $p_t$, and then
# a share $k$ of all that it holds flows out. That is $q_t$, and $s_t$ is what stays:
#
# $$q_t = k\,(s_{t-1} + p_t), \qquad s_t = s_{t-1} + p_t - q_t$$


# %%
def bucket_flow(rain, share):
    """Return each day's outflow q. The bucket starts empty, and `share` is k.

    bucket_flow(np.array([8, 0, 2]), 0.5) -> [4, 2, 2]
    """
    ...


check(bucket_flow)

# %% [markdown]
# ## Baselines first
#
# A model gets the last 150 days of weather, today's included, and no flow. (With a working gauge,
# yesterday's flow would be hard to beat. That is another task.) We train on 17 years, validate on
# the next eight, and keep eight for the test.

# %% [markdown]
# One baseline is the median flow for the time of year. Another is **ridge regression**: a weighted
# sum of the whole window, with a penalty on large weights. The file also has a serious rival: the
# estimates of a model that hydrologists built of such buckets, and calibrated to this river.

# %% tags=["slide"]
windows = river_windows(river, days=150)
days, flow = days_of(river, "validation"), windows.validation.targets
weighted_sum = ridge(windows.train, windows.validation)
estimates = {
    "median for the date": median_for_the_date(river)[days.index],
    "ridge": weighted_sum(windows.validation.inputs).clip(min=0),  # no flow is negative
    "hydrologists' model": days["model_flow_mm"],
}


def compared(estimates, actual=flow, split="validation"):
    # Neighbouring days miss alike, so the intervals are made from whole blocks of days.
    heading = f"{river_name}, {split}"
    return Comparison.of_examples(heading, actual, estimates, unit="mm", interval=block_bootstrap)


errors = {name: mae(estimate, flow) for name, estimate in estimates.items()}
compared(estimates)

# %% tags=["nbval-check-output"]
claim(errors["ridge"] > 0.9 * errors["median for the date"], "a weighted sum gains little here")
claim(errors["hydrologists' model"] < 0.75 * errors["ridge"], "the buckets are far ahead of it")

# %% [markdown] tags=["fragment"]
# A weighted sum gives a storm of 90 days ago one weight. But that storm is long gone if it was
# rain, and may arrive today if it was snow.

# %% [markdown]
# ## A dense network
#
# **Predict:** where will a plain dense network land among those three?

# %% tags=["slide"]
networks = {
    "dense": [nn.Flatten(), nn.Dense(32, "relu"), nn.Dense(1)],
    "dense, two layers": [nn.Flatten(), nn.Dense(32, "relu"), nn.Dense(32, "relu"), nn.Dense(1)],
    "lstm": [nn.LSTM(16), nn.Dense(1)],
}
RECIPE = nn.Recipe(12, 0.03, batch_size=128, loss="mae", one_cycle=True)


def trained(name, days, decay, seeds, loss="mae", features=None):
    """The trained networks, and their estimates (seeds, validation days)."""
    train, validation, _ = river_windows(river, days, features)
    recipe = replace(RECIPE, loss=loss, weight_decay=decay)
    result = train_networks(networks[name], train, validation, recipe, seeds, name)
    return result, result.predict(validation.inputs)


_, estimates["dense, first try"] = trained("dense", days=150, decay=0, seeds=3, loss="mse")
compared(estimates)

# %% [markdown] tags=["fragment"]
# It falls far short of the hydrologists. But one try proves little about an architecture.

# %% [markdown]
# ## The same tuning for both
#
# It is easy to make a favourite win by tuning its hyperparameters alone, so every network gets the
# same chances. All now train on the absolute error, which is what we score, and which a few floods
# cannot dominate. Each tries a short and a long window, with and without weight decay. Trying every
# combination is a **grid search**. The dense network even gets two shapes.

# %% [markdown]
# **Predict:** where will the best dense network land?

# %%
tuned_place = guess("?", a="ahead of all", b="behind only the LSTM", c="behind the hydrologists")

# %% tags=["slide"]
recipes = list(product([30, 150], [0, 0.3]))
tuning = pd.DataFrame(index=pd.MultiIndex.from_tuples(recipes, names=["days", "decay"]))
for name, recipe in product(networks, recipes):
    tuning.loc[recipe, name] = mae(trained(name, *recipe, seeds=1)[1][0], flow)
tuning.round(2).rename_axis(columns=f"MAE (mm), {river_name}")

# %% [markdown] tags=["notes"]
# The lowest score in a column is partly luck. So we train the two winners again, from new seeds.

# %% tags=["slide"]
best_dense = tuning.drop(columns="lstm").min().idxmin()
dense_recipe, lstm_recipe = tuning[best_dense].idxmin(), tuning["lstm"].idxmin()
dense, estimates["dense, tuned"] = trained(best_dense, *dense_recipe, seeds=[1, 2, 3])
lstm, estimates["lstm, tuned"] = trained("lstm", *lstm_recipe, seeds=[1, 2, 3])

results = compared(estimates)
gain = results.gain("lstm, tuned", over="dense, tuned")
print(f"dense: {dense.count_params():,} weights. LSTM: {lstm.count_params():,} weights")
print(f"LSTM over dense: {gain.gain:+.2f} mm, interval {gain.low:+.2f} to {gain.high:+.2f}")

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
against_dense = replace(results, baseline="dense, tuned")
plots.scoreboard(against_dense, "Tuning takes the dense network far, and the LSTM is still ahead")

# %%
ours, buckets, theirs = map(results.score, ["dense, tuned", "hydrologists' model", "lstm, tuned"])
tuned_place.reveal(a=ours <= min(buckets, theirs), b=theirs < ours <= buckets, c=ours > buckets)

# %% tags=["nbval-check-output"]
claim(results.score("dense, first try") > 1.4 * results.score("dense, tuned"), "tuning pays well")
claim(results.score("dense, tuned") < errors["hydrologists' model"], "dense passes the buckets")
claim(gain.gain > 0.04, "the LSTM is ahead of the tuned dense network")
claim(lstm.count_params() < dense.count_params() / 4, "it has under a quarter of the weights")


# %% [markdown]
# Had we stopped at the first dense network, the prior would have seemed to halve the error. In a
# fair contest on the real river, it removes about a sixth.
# The largest part of dense's gain came from the change of loss. (Be fair to the hydrologists too:
# we did not tune their model at all. Ridge also keeps its squared loss.)

# %% [markdown]
# **Exercise.** We did not try a deeper LSTM. An LSTM hands on only its last state, unless it has
# `return_sequences=True`, and the next LSTM needs a state for every day.


# %%
def stacked_lstm(units, depth):
    """Return an nn.Sequential of `depth` LSTM layers of `units` each, and then one output.

    stacked_lstm(8, 2).build((150, 5)) -> (1,)
    """
    ...


check(stacked_lstm)

# %% [markdown]
# ## Does the past really matter?
#
# Our story is that the LSTM wins by remembering. If so, taking the past away must hurt it. On the
# weather that test goes badly: lesson 12 finds that one hour does as well as two days.
#
# **Predict:** the grid had 30 and 150 days. With today's weather alone, how much of its lead over
# the median will the LSTM keep?

# %%
one_day = guess("?", a="under a quarter", b="a quarter to three quarters", c="more than that")

# %% tags=["skip"]
lengths, winners = [1, 7, 30, 150], {"lstm": lstm_recipe, best_dense: dense_recipe}
by_length = pd.DataFrame(index=lengths)
for name, (_, decay) in winners.items():
    shorter = [mae(trained(name, days, decay, seeds=1)[1][0], flow) for days in lengths[:2]]
    by_length[name] = [*shorter, *tuning[name].loc[:, decay]]  # 30 and 150 are in the grid
by_length.rename_axis(index="days", columns=f"MAE (mm), {river_name}").round(2)

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.lines(
    dict(by_length.items()),
    title="Both need weeks of the past. Only the LSTM copes with months of it",
    source=f"{river_name}, validation",
    alt="Both errors fall from one day to 30. At 150, the dense network's rises again.",
    x="days in the window (log scale)",
    y="MAE (mm)",
)
plot.baseline(errors["median for the date"], "median for the date")
plot.ax.set_xscale("log")
plot.ax.set_xticks(lengths, lengths)
plot.ax.minorticks_off()
plot.ax.set_ylim(0)
plot

# %%
leads = errors["median for the date"] - by_length["lstm"]
kept = leads[1] / leads[150]
one_day.reveal(a=kept < 0.25, b=0.25 <= kept <= 0.75, c=kept > 0.75)

# %% tags=["nbval-check-output"]
claim(by_length["lstm"][7] > 1.2 * by_length["lstm"][150], "a week is too short for the LSTM")
claim(by_length["lstm"][1] > 1.8 * by_length["lstm"][150], "one day about doubles its error")
claim(by_length["lstm"][150] < by_length["lstm"][30] + 0.03, "the longest window does it no harm")
river_claim(river, by_length[best_dense][150] > by_length[best_dense][30], "but it hurts dense")


# %% [markdown]
# This time the story survives. Each added day costs the dense network 160 new weights to overfit
# with. It costs the LSTM none, since the same weights read every day.

# %% [markdown]
# ## Has it learnt about snow?
#
# The LSTM was never told of snow. But its cell state has 16 numbers, or *cells*, and one might have
# become a snow bucket. We run its steps by hand to read the cells at the end of each window, and
# pick the one that goes best with the snow in the hydrologists' model. The measure is the
# **correlation**: 1 or -1 if one series is a straight-line function of the other, and 0 if they
# have no linear relation.


# %% tags=["slide"]
def cells_of(layer, inputs):
    """Lesson 11's loop, for all windows at once. `step` wants each array as (units, windows)."""
    kernel, recurrent_kernel, bias = layer.get_weights()
    state = cell = np.zeros((layer.units, len(inputs)))
    for day in range(inputs.shape[1]):
        sums = inputs[:, day] @ kernel + state.T @ recurrent_kernel + bias
        gates_and_candidate = sums.T.reshape(4, layer.units, -1)
        state, cell, _ = layer.step(gates_and_candidate, cell)
    return pd.DataFrame(cell.T, days.index)


snow, inputs = days["model_snow_mm"], river_windows(river, lstm_recipe[0]).validation.inputs[:]
cells = cells_of(lstm.models[0].layers[0], inputs)
snow_cell = cells[cells.corrwith(snow).abs().idxmax()]

# %% jupyter={"source_hidden": true}
# The plot. Run it, and read on.
plot = plots.lines(
    {
        "modelled snow": snow / snow.max(),
        "the LSTM's cell": snow_cell / snow_cell[snow.idxmax()],
    },
    title=f"One cell seems to track the snow: a correlation of {abs(snow_cell.corr(snow)):.2f}",
    source=f"{river_name}, validation",
    alt="Eight winters. The snow and the cell both rise in each, and fall back in spring.",
    x="",
    y="1 on the day of most snow",
)
plot

# %% [markdown]
# It is tempting to announce a discovery. But an explanation needs baselines, just as a forecast
# does. Ours are the best cell of an **untrained** LSTM, and the usual snow for the **date**. Then
# we take out of everything its mean for that week of the year. That asks whether a cell knows a
# snowy March from a bare one.

# %% [markdown]
# **Predict:** how well will the best cell of an untrained LSTM go with the snow?

# %%
by_chance = guess("?", a="under 0.2", b="0.2 to 0.5", c="over 0.5")

# %% jupyter={"source_hidden": true} tags=["slide"]
# The table. Predict first, then run this cell.
untrained = nn.LSTM(16)
untrained.build(inputs.shape[1:], seed=0)
candidates = {
    "trained LSTM": cells,
    "untrained LSTM": cells_of(untrained, inputs),
    "the date": median_for_the_date(river, "model_snow_mm")[days.index].to_frame(),
}


def without_season(values):
    return values - values.groupby(days.index.dayofyear // 7).transform("mean")


correlations = pd.DataFrame(columns=["as they are", "season taken out"], dtype=float)
for name, series in candidates.items():
    correlations.loc[name, "as they are"] = series.corrwith(snow).abs().max()
for name in ["trained LSTM", "untrained LSTM"]:  # the date has nothing but season
    unusual = without_season(candidates[name]).corrwith(without_season(snow))
    correlations.loc[name, "season taken out"] = unusual.abs().max()
correlations.round(2).fillna("").rename_axis(columns=f"correlation with snow, {river_name}")

# %%
untaught = correlations.loc["untrained LSTM", "as they are"]
by_chance.reveal(a=untaught < 0.2, b=0.2 <= untaught <= 0.5, c=untaught > 0.5)

# %% tags=["nbval-check-output"]
plain, adjusted = correlations["as they are"], correlations["season taken out"]
claim(plain["untrained LSTM"] > 0.6, "even an untrained LSTM seems to track the snow")
claim(plain["the date"] > plain["trained LSTM"] - 0.1, "the date alone does about as well as ours")
claim(
    adjusted["trained LSTM"] > adjusted["untrained LSTM"], "beyond the season, training adds some"
)


# %% [markdown] tags=["fragment"]
# Anything that follows the cold looks like snow. Much of that fine correlation was the season. What
# is left is more than an untrained cell has, and far less than the picture suggested.

# %% [markdown]
# ## Lab: be the memory
#
# If memory is what matters, you can supply it by hand. Sum up each day's past in **at most eight
# numbers**. `check` gives them, and nothing else, to the two-layer dense network. Get its
# validation MAE **under 0.70**, which is about what it managed on 30 days of raw weather. A day's
# numbers may use the weather up to and including that day.


# %%
def river_memory(weather):
    """weather: a DataFrame of the five columns in WEATHER, with a row for each day.

    Return a DataFrame or an array, with a row for each day and at most eight columns.
    """
    ...


check(river_memory)

# %% [markdown]
# ## The prior, built by hand
#
# The lab's idea can be taken further, since we know how snow behaves. Precipitation below 0 °C goes
# into a store, which melts by 3 mm a day for each degree above 0. We then take **exponential moving
# averages** of every column: means in which a day's weight halves after 1, 3, 10 or 30 days.

# %% tags=["slide", "show-code"]
stored_snow, rows = 0.0, []
for day in river.itertuples():
    temperature = (day.tmax_c + day.tmin_c) / 2
    snowfall = day.precipitation_mm if temperature < 0 else 0
    melt = min(stored_snow, 3 * max(temperature, 0))
    stored_snow += snowfall - melt
    rows.append((day.precipitation_mm - snowfall + melt, stored_snow))
table = pd.DataFrame(np.hstack([river[WEATHER], rows]))
features = np.hstack([table.ewm(halflife=half_life).mean() for half_life in (1, 3, 10, 30)])

# %% [markdown]
# **Predict:** the dense network gets only today's 28 features. How will it compare with the LSTM?

# %% tags=["slide"]
by_hand, estimates["dense, hand-built features"] = trained(
    "dense, two layers", days=1, decay=0, seeds=[1, 2, 3], features=features
)
with_features = replace(compared(estimates), baseline="lstm, tuned")
plots.scoreboard(with_features, "Hand-built memory and a snow store match or beat the LSTM")

# %% tags=["nbval-check-output"]
feature_gain = with_features.gain("dense, hand-built features").gain
claim(feature_gain > -0.02, "hand-built features do at least about as well as the LSTM")

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helpers behind the README's picture agree. Run it, and read on.
claim(np.allclose(features, compute_river_features(river)), "the helper gives the same features")
dense_in_picture = tuning.loc[evidence.RIVER_DENSE_SETTINGS, "dense, two layers"]
lstm_in_picture = tuning.loc[evidence.RIVER_LSTM_SETTINGS, "lstm"]
river_claim(
    river,
    dense_in_picture < tuning[best_dense].min() + 0.04
    and lstm_in_picture < tuning["lstm"].min() + 0.04,
    "the picture's settings are the best in the grid, or within 0.04 mm of it",
)

# %% [markdown]
# It is the prior that wins, and not the recurrent layer as such. The features took some knowledge
# of hydrology. On the real river, the LSTM comes close without being told anything about snow. (The
# simulated river is made of such stores, so there the features win by far.)

# %% [markdown]
# ## The test, once
#
# Everything is chosen, so we open the last eight years.

# %%
test_days = days_of(river, "test")
final = {
    "median for the date": median_for_the_date(river)[test_days.index],
    "ridge": weighted_sum(windows.test.inputs).clip(min=0),
    "hydrologists' model": test_days["model_flow_mm"],
    "dense, tuned": dense.predict(river_windows(river, dense_recipe[0]).test.inputs),
    "lstm, tuned": lstm.predict(river_windows(river, lstm_recipe[0]).test.inputs),
    "dense, hand-built features": by_hand.predict(river_windows(river, 1, features).test.inputs),
}
on_test = compared(final, windows.test.targets, "test")
on_test

# %% tags=["nbval-check-output"]
lead = on_test.gain("lstm, tuned", over="dense, tuned")
claim(lead.gain > 0.04, "here too, the LSTM is ahead of the tuned dense network")
claim(
    on_test.gain("dense, hand-built features", over="dense, tuned").verdict == "beats",
    "the hand-built features clearly beat the raw weather",
)
claim(
    on_test.score("lstm, tuned") < 0.55 * on_test.score("median for the date"),
    "it about halves the baseline's error",
)

# %% [markdown]
# ## Key points
#
# - A river has a state. With equal tuning, a network with that prior beats one without it. An LSTM
#   learns the state, and hand-built features can supply it just as well.
# - Give every rival the same tuning, and then train the winners again.
# - To test a story about memory, shorten the window.
# - An explanation of a network needs baselines too, such as an untrained network.

# %% [markdown]
# ## Check yourself
#
# <details><summary>The dense network could ignore the older days. Why does a longer window hurt
# it?</summary>
#
# It would have to learn that, for each of thousands of weights, from only 17 springs. It is easier
# to use them to memorise those springs.
#
# </details>

# %% [markdown]
# <details><summary>A paper finds a unit in a network that goes with the price of oil. What do you
# ask?</summary>
#
# How well the best unit of an untrained network does, and whether the two merely share a trend or
# a season.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Kratzert and others, [Rainfall–runoff modelling using Long Short-Term Memory (LSTM)
# networks](https://hess.copernicus.org/articles/22/6005/2018/) (2018), which compares LSTMs with
# the same hydrological model on 241 rivers.
#
# **Next:** the short path ends here. The long one goes on to
# [20 · Digits that move](20_digits_that_move.ipynb).
