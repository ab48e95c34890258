# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 08b · Backtesting
#
# **You must forecast the next 13 weeks. Which rule do you trust, and how far off might it be?**

# %% [markdown] tags=["fragment"]
# The obvious test is to hide the last 13 weeks, and see which rule comes closest. We start there.

# %% [markdown] tags=["notes"]
# **In this lesson** (a side trip, about 40 minutes) you will replay the past to test a forecast
# many times over, turn its misses into a range, and check whether the range keeps its word.

# %% tags=["skip"]
import numpy as np
import pandas as pd

from course import plots
from course.baselines import TrainingMean
from course.claims import claim
from course.datasets import Record, load_co2, load_exchange_rate
from course.exercises import check, guess, hint, solution
from course.forecaster import Stepwise
from course.scoreboard import Backtest
from course.task import Task

daily = load_exchange_rate()
weekly = daily.table.resample("W-FRI").last().iloc[:-1]  # the last week is not complete
euro = Record.on_grid(daily.name, weekly, daily.target, "W-FRI", daily.unit)
prices, horizon = euro.series.to_numpy(), 13
print(euro.summary())


# %% [markdown]
# Here are three opinions about the price of a euro: it stays where it is, it goes on as it has over
# the last year, or it goes back to that year's mean. Each rule takes a history, and returns a
# forecast for every step ahead.


# %% tags=["show-code"]
def persistence(history, steps):
    return np.full(steps, history[-1])


def trend(history, steps):
    return history[-1] + (history[-1] - history[-53]) / 52 * np.arange(1, steps + 1)


def year_mean(history, steps):
    return np.full(steps, history[-52:].mean())


rules = {"persistence": persistence, "trend": trend, "year's mean": year_mean}


# %% [markdown]
# ## One split
#
# The **origin** of a forecast is the last row that it may see. We put it 13 weeks before the end.
# Then we do what you would have done a quarter earlier, and a quarter before that. From
# origin $t$, the miss at step $h$ is
#
# $$e_{t,h} = y_{t+h} - \hat{y}_{t+h}$$


# %% tags=["slide"]
def misses_from(values, rule, origin, steps):
    """What happened less what was forecast, at each step after `origin`."""
    return values[origin + 1 : origin + 1 + steps] - rule(values[: origin + 1], steps)


last_origins = len(prices) - 1 - horizon * np.arange(1, 9)
single = pd.DataFrame(
    {
        name: [np.abs(misses_from(prices, rule, one, horizon)).mean() for one in last_origins]
        for name, rule in rules.items()
    },
    index=weekly.index[last_origins].rename("MAE (cents) from"),
)
single.round(2).assign(winner=single.idxmin(axis=1))

# %% tags=["nbval-check-output"]
claim(single.idxmin(axis=1).nunique() > 1, "the winner depends on where you split")

# %% [markdown] tags=["notes"]
# Each row is an honest test, and they disagree. Thirteen misses from one origin are little more
# than one piece of evidence: if the price jumps in the first week, all of them are large.

# %% [markdown]
# ## Roll the origin
#
# So use every origin that has enough history before it, and a whole horizon after it. That is a
# **backtest** with a **rolling origin**, also called **time series cross-validation**.
#
# **Predict:** one rule will be the best overall. What share of the single splits will it win?

# %%
splits_won = guess("?", a="under half", b="half to three quarters", c="over three quarters")


# %% tags=["slide"]
def backtest(values, rule, origins, steps):
    """The misses, as an array (origins, steps)."""
    return np.array([misses_from(values, rule, origin, steps) for origin in origins])


origins = np.arange(52, len(prices) - horizon)
sizes = {name: np.abs(backtest(prices, rule, origins, horizon)) for name, rule in rules.items()}
by_origin = pd.DataFrame({name: size.mean(axis=1) for name, size in sizes.items()})
wins = by_origin.idxmin(axis=1).value_counts(normalize=True)

print(f"{euro.name}, {len(origins):,} origins")
pd.DataFrame({"MAE (cents)": by_origin.mean(), "share of splits won": wins}).round(2)

# %%
won = wins[by_origin.mean().idxmin()]
splits_won.reveal(a=won < 0.5, b=0.5 <= won <= 0.75, c=won > 0.75)

# %% tags=["nbval-check-output"]
claim(by_origin.mean().idxmin() == "persistence", "over all origins, persistence is best")
claim(wins["persistence"] < 0.5, "yet most single splits would have picked another rule")
claim(
    by_origin["year's mean"].mean() > 1.8 * by_origin.persistence.mean() and wins.min() > 0.15,
    "a rule with about twice the error still wins over 15% of them",
)


# %% [markdown] tags=["notes"]
# Neighbouring origins share twelve of their thirteen weeks. As in lesson 08, there is far less
# evidence here than there are rows, but far more than in one split.

# %% [markdown]
# **Exercise.** A slow model cannot be run from every row. Choose fewer origins.


# %%
def spaced_origins(count, least, steps, stride):
    """Return every `stride`-th origin in `count` rows, from the first that sees `least` values.

    Rows count from 0, and each origin needs `steps` rows after it.

    spaced_origins(10, 3, 3, 2) -> [2, 4, 6]
    """
    ...


check(spaced_origins)

# %% [markdown]
# ## Step by step
#
# We averaged over the steps, to score each origin. Now average over the $n$ origins, to score each
# step:
#
# $$\mathrm{MAE}_h = \frac{1}{n} \sum_t \left| e_{t,h} \right|$$
#
# **Predict:** persistence misses by about a cent after one week. By how much after 13?

# %%
times_more = guess("?", a="under twice that", b="2 to 5 times", c="5 to 10 times", d="over 10")

# %%
steps_ahead = np.arange(1, horizon + 1)
by_step = pd.DataFrame({name: size.mean(axis=0) for name, size in sizes.items()}, steps_ahead)
growth = by_step.persistence[13] / by_step.persistence[1]

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.lines(
    dict(by_step.items()),
    title=f"Thirteen times as far ahead, persistence misses by {growth:.1f} times as much",
    source=f"{euro.name}, backtest",
    alt="Three errors that rise with each step. Persistence's is the lowest, and rises ever less.",
    x="weeks ahead",
    y="MAE (cents)",
)
plot.ax.set(ylim=(0, None), xticks=steps_ahead)
plot

# %%
times_more.reveal(a=growth < 2, b=2 <= growth < 5, c=5 <= growth <= 10, d=growth > 10)

# %% tags=["nbval-check-output"]
claim((by_step.diff().dropna() > 0).all(axis=None), "every rule's error grows with every step")
claim(abs(growth / np.sqrt(13) - 1) < 0.15, "persistence's grows about as the root of the step")

# %% [markdown]
# The weekly moves partly cancel, so four times as far ahead is only about twice as wrong. That is
# how a **random walk** behaves: a series whose every move is fresh chance. Its error grows
# as $\sqrt{h}$. One MAE for the whole horizon hides this.

# %% [markdown]
# ## A range from the misses
#
# An **80% range**, or **prediction interval**, should hold what happens 80 times in 100. Lesson
# 08's interval was about a *mean*, and shrinks with more data. This one is about a single outcome,
# and does not.

# %% [markdown]
# Find the size $q_h$ that 80% of past misses stayed within, their 0.8 **quantile**, and reach that
# far to each side of the forecast. This is the simplest form of **conformal prediction**:
#
# $$\hat{y}_{t+h} - q_h \leq y_{t+h} \leq \hat{y}_{t+h} + q_h$$

# %% [markdown]
# We can find a width for each step, or one for all steps. The share of outcomes that a range really
# holds is its **coverage**. We learn the ranges on the first half of the origins, and measure their
# coverage on the second.
#
# **Predict:** with a width for each step, what will the coverage be?

# %%
it_covers = guess("?", a="under 75%", b="75% to 85%", c="over 85%")

# %% tags=["slide"]
missed = sizes["persistence"]
half = len(missed) // 2
early = missed[: half - horizon + 1]  # the misses that were complete at origin number `half`
late = missed[half:]

reach = np.quantile(early, 0.8, axis=0)
fixed = pd.DataFrame(
    {
        "a width for each step": (late <= reach).mean(axis=0),
        "one width": (late <= np.quantile(early, 0.8)).mean(axis=0),
    },
    steps_ahead,
)
print(f"{euro.name}: MAE {early.mean():.2f} cents early, and {late.mean():.2f} late")
fixed.loc[[1, 4, 8, 13]].rename_axis("coverage at week").round(2)

# %%
covered = fixed["a width for each step"].mean()
it_covers.reveal(a=covered < 0.75, b=0.75 <= covered <= 0.85, c=covered > 0.85)

# %% tags=["nbval-check-output"]
claim(fixed["a width for each step"].min() > 0.88, "the early ranges are too wide for later years")
claim(late.mean() < 0.8 * early.mean(), "the euro became calmer")

# %% [markdown]
# Both kinds cover too much. The euro became calmer, so the old misses overstate the new ones. Had
# it become wilder, the ranges would have been too narrow, which is worse. A range assumes that the
# misses are stationary: that their pattern does not change with time. So always check it on
# origins that it was not made from.

# %% [markdown]
# The repair is to roll the range too. At each origin, use the latest three years of misses, but
# only those that were complete by then.
#
# **Predict:** both kinds now learn from recent misses. At which steps will one width go wrong?

# %% tags=["slide"]
held = {"a width for each step": [], "one width": []}
for now in range(half, len(missed)):
    known = missed[: now - horizon + 1][-156:]
    held["a width for each step"].append(missed[now] <= np.quantile(known, 0.8, axis=0))
    held["one width"].append(missed[now] <= np.quantile(known, 0.8))

rolled = pd.DataFrame({name: np.mean(hits, axis=0) for name, hits in held.items()}, steps_ahead)
rolled.mean().to_frame("coverage over all steps").round(2)

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.lines(
    dict((100 * rolled).items()),
    title="One width is too wide for next week, and too narrow for the last",
    source=f"{euro.name}, the later origins",
    alt="Coverage stays near 80% with a width for each step. With one, it falls from near 100%.",
    x="weeks ahead",
    y="coverage (%)",
)
plot.baseline(80, "the promise")
plot.ax.set_xticks(steps_ahead)
plot

# %% tags=["nbval-check-output"]
claim((abs(rolled.mean() - 0.8) < 0.05).all(), "over all steps, both kinds cover about 80%")
claim((abs(rolled["a width for each step"] - 0.8) < 0.05).all(), "one kind does so at every step")
claim(rolled["one width"][1] > 0.95 and rolled["one width"][13] < 0.7, "one width does not")


# %% [markdown] tags=["fragment"]
# The overall figure would have passed both. Check coverage step by step.

# %% [markdown]
# **Exercise.** Learn a range from some misses, and test it on others.


# %%
def step_coverage(earlier, later, share):
    """Return each step's coverage of `later`, by a range that holds `share` of `earlier`.

    Both are misses (origins, steps), with their signs. A miss on the range's edge is inside.

    step_coverage(np.array([[1], [-2], [3]]), np.array([[2], [-5]]), 0.5) -> [0.5]
    """
    ...


check(step_coverage)


# %% [markdown]
# ## Fit again, on all the rows
#
# Our three rules have nothing to fit. A model has, and it is tempting to deliver the very one that
# you validated. But that one never saw the latest rows, since you held them back.
#
# Take the yearly means of carbon dioxide in the air, and fit a straight line. A backtest can
# compare the two habits: fit on the first three quarters of each history, or on all of it.


# %% tags=["fragment"]
def line(history, steps, share=1.0):
    seen = history[: round(share * len(history))]
    fit = np.polyfit(np.arange(len(seen)), seen, 1)
    return np.polyval(fit, len(history) + np.arange(steps))


co2 = load_co2()
yearly = co2.series.resample("YS").mean().to_numpy()
years = np.arange(11, len(yearly) - 3)
stale = np.abs(backtest(yearly, lambda history, steps: line(history, steps, 0.75), years, 3))
fresh = np.abs(backtest(yearly, line, years, 3))
print(f"{co2.name}, MAE over the next three years")
print(f"as validated: {stale.mean():.2f} ppm\nfitted again: {fresh.mean():.2f} ppm")

# %% tags=["nbval-check-output"]
claim(fresh.mean() < 0.8 * stale.mean(), "fitting on all rows removes over a fifth of the error")


# %% [markdown]
# The rise has been speeding up, so the rows that were held back are the ones that matter most. A
# backtest scores a *method*, and not one fitted model. Once you have chosen the method, run it once
# more, with the last row as its origin.

# %% [markdown]
# ## The helper
#
# `Backtest` makes a scoreboard that does all this. It keeps the last quarter of the record for the
# test, as lesson 01 did. To save time it draws at most 150 origins, from the second half of the
# rest, and fits a model that learns only twice along the way. A small class hands it our rule.


# %% tags=["slide"]
class Trend(Stepwise):
    def predict_steps(self, task, rows):
        return np.array([trend(task.observed[: row + 1], task.horizon) for row in rows])


task = Task(euro, lookback=53, horizon=horizon)
board = Backtest(task).add_all({"trend": Trend(), "training mean": TrainingMean()})
board

# %% tags=["nbval-check-output"]
claim(board.verdict("trend") != "beats", "the trend does not beat persistence")

# %% [markdown] tags=["notes"]
# Its errors differ from ours, because its origins lie in other years. It also adds lesson 08's
# interval. From the same origins, our loop should give the same numbers.

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
ours = {
    name: np.abs(backtest(prices, rules[name], board.origins(), horizon))
    for name in ["persistence", "trend"]
}
claim(
    all(np.isclose(ours[name].mean(), board.mae(name)) for name in ours),
    "Backtest agrees with our loop",
)
claim(
    all(np.allclose(ours[name].mean(axis=0), board.by_step(name)) for name in ours),
    "it agrees at every step",
)
claim(np.allclose(board.beyond("training mean"), prices.mean()), "it delivers a fit on all rows")

# %% [markdown] tags=["notes"]
# `beyond` is the forecast from the last row. Here it is, with our range from the latest misses.

# %% tags=["slide"]
forecast, latest_reach = board.beyond("persistence"), np.quantile(missed[-156:], 0.8, axis=0)
ahead = pd.DataFrame(
    {"forecast": forecast, "low": forecast - latest_reach, "high": forecast + latest_reach},
    index=task.calendar[-horizon:],
)
plots.beyond(task, ahead, "persistence")

# %% tags=["nbval-check-output"]
claim(latest_reach[-1] > 2 * latest_reach[0], "the last week's range is over twice the first's")

# %% [markdown] tags=["notes"]
# The line is dull, and the range is the useful part. On a short series there are too few misses for
# a quantile at each step, so the helper `course.scoreboard.ranges.half_widths` fits one smooth
# curve to all of them.

# %% [markdown]
# ## Key points
#
# - One split is one draw. A **backtest** rolls the **origin** through the past, and never looks
#   beyond it.
# - Error usually grows with each step ahead, so report it by step, and give each step its own
#   range.
# - Check a range's **coverage** on later origins. It holds only while new misses are like old ones.
# - Choose by the backtest, then fit again on all the rows.

# %% [markdown]
# ## Check yourself
#
# <details><summary>A colleague's model beat persistence over the last 13 weeks. What do you ask
# for?</summary>
#
# The same comparison from many origins. Here, a rule with twice persistence's error won one single
# split in five.
#
# </details>

# %% [markdown]
# <details><summary>An 80% range covers 80% of the very misses that it was made from. What does that
# show?</summary>
#
# Nothing: a quantile does that by definition. Only later origins can test it.
#
# </details>

# %% [markdown]
# <details><summary>The model that you fitted on all the rows has never been scored. Why trust
# it?</summary>
#
# The backtest scored the method: fit on everything known, then forecast. This is one more run of
# it. If you picked it from many methods, though, expect its score to flatter it a little.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Hyndman and Athanasopoulos, *Forecasting: Principles and Practice*, third edition:
# [section 5.10](https://otexts.com/fpp3/tscv.html) on time series cross-validation, and
# [section 5.5](https://otexts.com/fpp3/prediction-intervals.html) on prediction intervals.
#
# **Next:** [09 · Why it fails](09_why_it_loses.ipynb)
