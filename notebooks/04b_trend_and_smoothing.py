# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 04b · Trend and smoothing
#
# **There is more carbon dioxide in the air every year. What is the rule to beat for a series that
# never comes back?**

# %% [markdown] tags=["fragment"]
# Sales, populations and prices can be like that too.

# %% [markdown] tags=["notes"]
# **In this lesson** (a side trip, about 35 minutes) you will try the old rules on such a series,
# write three rules that can grow, and find out when a slope can be trusted.

# %% tags=["slide"]
import numpy as np
import pandas as pd

from course import metrics, plots
from course.baselines import Climatology, Drift, SeasonalNaive, Smoothing, Theta, smoothing
from course.baselines.seasons import season
from course.claims import claim
from course.datasets import load_co2, load_exchange_rate
from course.exercises import check, guess, hint, solution
from course.scoreboard import Scoreboard
from course.task import Task

co2 = load_co2()
task = Task(co2, lookback=1, horizon=18)  # in months. The rules here need no window.
rows = task.rows("validation")
actual = task.targets(rows)
training = co2.series.iloc[task.splits["train"]]

plots.lines(
    {"CO₂": training},
    title="Carbon dioxide swings with the year, and climbs",
    source=f"{task.name}, training rows",
    alt="Eighteen years of monthly values: a yearly wave on a steady rise.",
    x="",
    y="parts per million (ppm)",
)

# %% [markdown]
# A lasting rise or fall is a **trend**.
#
# **Predict:** we forecast 18 months ahead with lesson 04's rules. What share of the seasonal
# rule's forecasts will be too low? For a sound rule it is about half.

# %%
low = guess("?", a="under 60%", b="60% to 90%", c="over 90%")

# %% tags=["slide"]
board = Scoreboard(task, intervals=False)
board.add_all({"seasonal naive": SeasonalNaive(period=12), "climatology": Climatology()})
too_low = {name: (board.forecasts(name)[0] < actual).mean() for name in board.runs}
pd.DataFrame({"MAE": {name: board.mae(name) for name in too_low}, "too low": too_low}).round(2)

# %%
short = too_low["seasonal naive"]
low.reveal(a=short < 0.6, b=0.6 <= short <= 0.9, c=short > 0.9)

# %% tags=["nbval-check-output"]
claim(min(too_low["seasonal naive"], too_low["climatology"]) > 0.95, "two rules always fall short")

# %% [markdown]
# Missing to one side again and again is called **bias**. It is good news, because a miss that you
# can foresee is one that you can remove. (Persistence is less one-sided only because, 18 months
# ahead, it has the wrong season too.)

# %% [markdown] tags=["notes"]
# To study the trend alone, we let a helper take the yearly wave out, and put it back into each
# forecast. It learns the wave from the training rows. Lesson 04c shows how.

# %%
shift, factor = season(training.to_numpy()[:, None], [12], len(task.times) - len(training))
shift, factor = shift[:, 0], factor[:, 0]
adjusted = (task.observed - shift) / factor


# %% [markdown]
# ## Drift
#
# The simplest rule that grows is **drift**. It is persistence, plus the average change for each
# step:
#
# $$\hat{y}_{t+h} = y_t + h \, \frac{y_t - y_1}{t - 1}$$


# %% tags=["slide", "show-code"]
def drift(history, steps):
    slope = (history[-1] - history[0]) / (len(history) - 1)
    return history[-1] + slope * np.arange(1, steps + 1)


def score(rule):
    """The validation MAE. From each row, the rule sees only the history up to that row."""
    carried_on = np.array([rule(adjusted[: row + 1], task.horizon)[-1] for row in rows])
    later = rows + task.horizon
    return metrics.mae(carried_on * factor[later] + shift[later], actual)


removed = metrics.skill(score(drift), board.mae("seasonal naive"))
print(f"MAE {score(drift):.2f} ppm, so {removed:.0%} of the seasonal rule's error is gone")

# %% tags=["nbval-check-output"]
claim(removed > 0.6, "drift removes most of the seasonal rule's error")


# %% [markdown]
# **Exercise.** Drift's slope reaches back to the very first value. Write one that forgets.


# %%
def recent_drift(history, span, steps):
    """Return the next `steps` values, at the average slope of the last `span` changes.

    recent_drift(np.array([0, 9, 10, 13]), 2, 3) -> [15, 17, 19]
    """
    ...


check(recent_drift)


# %% [markdown]
# ## Exponential smoothing
#
# Drift starts from the last value, noise and all. **Exponential smoothing** keeps a running
# estimate instead, called the **level**, $\ell$. Each new value is a *surprise*, and moves the
# level by a share $\alpha$ (`alpha`) of it:
#
# $$\ell_t = \ell_{t-1} + \alpha \, (y_t - \ell_{t-1})$$

# %% [markdown] tags=["notes"]
# An old value's weight shrinks by the same factor at every step, hence the name. With $\alpha = 1$
# this is persistence.

# %% [markdown]
# **Predict:** a small `alpha` irons out the noise. What does that cost, on a series that climbs?


# %% tags=["slide", "show-code"]
def levels(history, alpha):
    level, found = history[0], []
    for value in history:
        level += alpha * (value - level)
        found.append(level)
    return np.array(found)


history = adjusted[: len(training)]
smoothed = {alpha: levels(history, alpha) for alpha in (0.5, 0.1)}

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
shown = {"adjusted CO₂": history} | {f"alpha = {alpha}": one for alpha, one in smoothed.items()}
plots.lines(
    {name: pd.Series(one, training.index).iloc[-72:] for name, one in shown.items()},
    title="The smoother the level, the further it falls behind a trend",
    source=f"{task.name}, training rows",
    alt="A jagged rising line. One level follows it closely, and a smoother one runs below it.",
    x="",
    y="ppm",
)

# %% tags=["nbval-check-output"]
behind = {alpha: (history - level).mean() for alpha, level in smoothed.items()}
claim(behind[0.1] > 4 * behind[0.5] > 0, "both levels run too low, the smoother one by far more")


# %% [markdown]
# **Exercise.** To choose `alpha`, we will ask which one is least surprised. Find the surprises.


# %%
def surprises(history, alpha):
    """Return each value after the first, less the level before it. The level starts at the first.

    surprises(np.array([2, 6, 6, 1]), 0.5) -> [4, 2, -4]
    """
    ...


check(surprises)


# %% [markdown]
# ## Give the level a slope
#
# The cure for lagging is to smooth a slope $b$ as well: each surprise also moves it, by a share
# $\beta$ (`beta`). That is **Holt's method**. Few trends last for ever, so a **damped trend** keeps
# only a share $\phi$ (`phi`) of the slope at each step, and its forecast levels off:
#
# $$\hat{y}_{t+h} = \ell_t + (\phi + \phi^2 + \dots + \phi^h) \, b_t$$


# %% tags=["slide", "show-code"]
def holt(history, steps, alpha=0.5, beta=0.02, phi=1.0):
    level, trend = history[0], 0.0
    for value in history:
        trend *= phi
        surprise = value - (level + trend)
        level += trend + alpha * surprise
        trend += beta * surprise
    return level + trend * np.cumsum(phi ** np.arange(1, steps + 1))


# %% [markdown]
# The **Theta method** is cautious in another way. It smooths a level, and lets it rise at *half*
# the slope of the best straight line. That was enough to win the M3 forecasting competition. Ours
# picks its own `alpha`: the one that was least surprised by the past.


# %% tags=["slide", "show-code"]
def theta(history, steps):
    time = np.arange(len(history) + steps)
    line = np.polyfit(time[:-steps], history, 1)[0] / 2 * time
    rest = history - line[:-steps]
    tried = [levels(rest, alpha) for alpha in np.arange(1, 11) / 10]
    best = min(tried, key=lambda level: ((rest[1:] - level[:-1]) ** 2).sum())
    return best[-1] + line[-steps:]


# %% [markdown]
# **Predict:** which will do better on CO₂: the full slope (drift and Holt), or a cautious one (the
# damped trend and Theta)?

# %%
bolder = guess("?", a="both with the full slope", b="both cautious ones", c="it is mixed")

# %% tags=["slide"]
ours = {
    "drift": drift,
    "Holt": holt,
    "damped trend": lambda history, steps: holt(history, steps, phi=0.97),
    "Theta": theta,
    "level only": lambda history, steps: holt(history, steps, beta=0),
}
scores = pd.Series({name: score(rule) for name, rule in ours.items()}, name="validation MAE (ppm)")
scores.to_frame().round(2)

# %%
wins = [scores[a] < scores[b] for a in ("drift", "Holt") for b in ("damped trend", "Theta")]
bolder.reveal(a=all(wins), b=not any(wins), c=any(wins) and not all(wins))

# %% tags=["nbval-check-output"]
claim(
    scores[["drift", "Holt"]].max() < scores[["damped trend", "Theta"]].min(),
    "on CO₂, the full slope beats the cautious ones",
)
claim(scores.idxmax() == "level only", "a level without a slope is the worst of the five")

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.Plot(
    "CO₂ keeps climbing, so the cautious rules fall behind",
    source=f"{task.name}, five years from the end of the training rows",
    alt="Holt and drift follow the rise. Theta and the damped trend fall short. The level is flat.",
    y="ppm, seasonally adjusted",
)
around = slice(len(training) - 36, len(training) + 60)
plot.ax.plot(task.times[around], adjusted[around], color="black", label="what happened")
for (name, rule), dashes in zip(ours.items(), ["-", "-.", ":", (0, (6, 2)), "--"], strict=True):
    plot.ax.plot(task.times[around][36:], rule(history, 60), linestyle=dashes, label=name)
plot

# %% [markdown] tags=["notes"]
# `course.baselines` has these rules as `Drift`, `Smoothing` and `Theta`. They find the season
# afresh at every row. `Smoothing` also picks its own `alpha`, `beta` and `phi`, and does not damp a
# slope that has clearly lasted. Underneath, they do the same sums as ours.

# %% tags=["slide"]
rules = {"drift": Drift(), "smoothing": Smoothing(), "Theta": Theta()}
board.add_all(rules)

# %% tags=["nbval-check-output"]
claim(set(board.ranking()[:3]) == set(rules), "every rule that grows beats every one that does not")

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
column = history[:, None]  # the helpers take many series side by side
pairs = [
    (drift(history, 18), smoothing.drift(column, 18)),
    (holt(history, 18, 0.5, 0.02, 0.97), smoothing.smooth(column, 18, [(0.5, 0.02, 0.97)])),
    (theta(history, 18), smoothing.theta(column, 18)),
]
claim(all(np.allclose(one, helper[:, 0]) for one, helper in pairs), "the helpers agree with ours")

# %% [markdown]
# ## Another slope
#
# Here is the euro's exchange rate. It has no season to take out.

# %%
rate = load_exchange_rate()
euro = rate.series.iloc[: Task(rate).splits["test"].start].resample("MS").mean()
plots.lines(
    {"euro": euro},
    title="The euro rises and falls for years at a time",
    source=f"{rate.name}, monthly means before the test split",
    alt="A line that falls for two years, climbs for six, and then falls by fits and starts.",
    x="",
    y="US cents",
)

# %% [markdown]
# **Predict:** we forecast it 12 months ahead, with the same five rules. How will Holt's method do
# against persistence?

# %%
wander = guess("?", a="over 5% better", b="over 5% worse", c="within 5%")

# %% tags=["slide"]
values = euro.to_numpy()
origins = np.arange(36, len(values) - 12)  # each forecast has at least three years to go on


def euro_score(rule):
    carried_on = [rule(values[: row + 1], 12)[-1] for row in origins]
    return metrics.mae(carried_on, values[origins + 12])


on_euro = pd.Series({name: euro_score(rule) for name, rule in ours.items()})
against = on_euro / metrics.mae(values[origins], values[origins + 12])
against.to_frame("MAE, as a multiple of persistence's").round(2)

# %%
wander.reveal(a=against.Holt < 0.95, b=against.Holt > 1.05, c=0.95 <= against.Holt <= 1.05)

# %% tags=["nbval-check-output"]
claim(against.min() > 0.97, "on the euro, no rule is clearly ahead of persistence")
claim(against["damped trend"] < against.Holt, "there, damping the slope helps")

# %% [markdown]
# The euro rises or falls for years, but its slopes end without warning. CO₂ has a cause that goes
# on. Damping costs you where a trend lasts, and saves you where it does not.

# %% [markdown]
# ## Key points
#
# - A series with a **trend** needs a baseline with one. Any model looks good beside a biased rule.
# - **Drift** carries on the average change. **Exponential smoothing** follows a level, and perhaps
#   a slope. **Damping** and **Theta** bet that the slope will not last in full.
# - A slope helps only if it lasts. Keep persistence on the board, to find out.

# %% [markdown]
# ## Check yourself
#
# <details><summary>A network forecasts a growing firm's sales with half the error of seasonal
# naive. Are you impressed?</summary>
#
# Not yet. On CO₂, two lines of drift removed more than that. Compare it with a rule that grows.
#
# </details>

# %% [markdown]
# <details><summary>The slope is 2 a month, and phi is 0.5. How far will the forecast ever
# rise?</summary>
#
# By 1 + 0.5 + 0.25 + ..., which is 2. In general it is the slope times `phi / (1 - phi)`.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Hyndman and Athanasopoulos,
# [*Forecasting: Principles and Practice*](https://otexts.com/fpp3/), third edition: chapter 8 on
# exponential smoothing.
#
# **Next:** the side trip [04c · Seasons and combinations](04c_seasons_and_combinations.ipynb), or
# [05 · The last value, in batches](05_the_last_value_in_batches.ipynb)
