# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 00 · Start here
#
# **Can a neural network forecast tomorrow's temperature better than someone who just says "the same
# as today"?**

# %% [markdown]
# It sounds like no contest. Finding out will teach you three things that hold far beyond the
# weather:
#
# 1. Set a **baseline**, a score from a simple rule, before you train anything.
# 2. A **dense network**, the most general kind, can fail to beat that rule.
# 3. What helps is an **architecture prior**, also called an **inductive bias**: a network whose
#    wiring suits the data.

# %% [markdown] tags=["notes"]
# The task comes from chapter 13 of *Deep Learning with Python* (third edition), by François Chollet
# and Matthew Watson, which we call "the book". You do not need it. You need Python and a little
# NumPy.
#
# **In this lesson** (about 20 minutes) you will check that your set-up works, meet the data, and
# learn how the exercises answer back.

# %% [markdown]
# ## Run a cell
#
# A notebook is a column of *cells*. Click the grey one below and press **Shift+Enter**: it runs,
# and the cursor moves on. A `[*]` beside a cell means that it is still running. Work from the top
# down, because each cell uses names from those above it.

# %% [markdown]
# The first run downloads eight years of weather from Jena, Germany (about 13 MB). If that fails,
# the cell says so and goes on with a record from Beijing that comes with the course. Every lesson
# works on both, and every table and plot names its station.

# %%
import numpy as np

from course import plots
from course.claims import claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution

weather = load_weather()
print(weather.summary())

# %% [markdown] tags=["notes"]
# Any indented lines list repairs to the record, such as faulty readings that count as missing. Here
# are the first rows. They are in a table of the pandas library, which only lesson 02's lab needs.
# Each row is an hour, and each column is a quantity. `T (degC)` is the temperature, `p (mbar)` the
# air pressure and `wv (m/s)` the wind speed.

# %% tags=["skip"]
weather.table.head(3)

# %% [markdown]
# ## Predict, run, look, explain
#
# You learn most when an output surprises you, and it can only do that if you expected something. So
# when you see **Predict**, commit to an answer before you read on. Where the code of a plot would
# give the answer away, it is folded to one line. Run it like any other cell, or click it to unfold
# it.

# %% [markdown]
# The predictions that matter most have a `guess` cell. Put your letter in place of the `?`, and run
# it. Once the result is in, a `reveal` cell tells you how you did. Only the letter that you had
# picked when that cell first ran counts, even if you restart the notebook later.

# %% [markdown]
# **Predict:** which moves the temperature more: the swing from January to July, or that from night
# to day?

# %%
swing = guess("?", a="the day", b="the year", c="they are about equal")

# %%
year = weather.series.iloc[: 24 * 365]

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plots.lines(
    {"each hour": year, "average of the day": year.resample("D").mean()},
    title="Temperature follows the year, the day, and spells of weather",
    source=weather.name,
    alt="A year of temperatures: a hump in summer, a band of daily swings, and irregular bumps.",
    x="",
    y="°C",
)

# %%
months, hours = year.groupby(year.index.month).mean(), year.groupby(year.index.hour).mean()
ratio = np.ptp(months) / np.ptp(hours)
swing.reveal(a=ratio < 0.8, b=ratio > 1.25, c=0.8 <= ratio <= 1.25)

# %% [markdown] tags=["fragment"]
# The big hump is the year. The width of the blue band is the swing between night and day. The bumps
# in the orange line, a few days long, follow no clock: they are the hard part of forecasting.

# %% [markdown]
# ## Claims
#
# Each conclusion in this workbook is computed in front of you, in a cell like the next one. If you
# change something and a conclusion stops being true, the line says `does not hold`. That is a
# finding, not a crash.

# %% tags=["nbval-check-output", "show-code"]
claim(hours[14] > hours[4], "on average, 14:00 is warmer than 04:00")


# %% [markdown]
# ## Exercises
#
# An exercise is a small function with `...` where its body should be. `check` tries it on several
# inputs and, when it can, names your mistake. Here is one that we got wrong on purpose. It should
# return the warmest reading of each day, from an array with one row for each day.


# %%
def daily_high(days):
    """days: (days, hours). Return each day's highest value: (days,).

    daily_high(np.array([[1, 5, 2], [7, 3, 4]])) -> [5, 7]
    """
    return days.max(axis=0)


check(daily_high)

# %% [markdown] tags=["notes"]
# In a docstring, `(days, hours)` is the *shape* of an array, and the line with `->` is an example.

# %% [markdown]
# **Exercise.** Repair `daily_high` above, and run its cell again until it says `Right`. Help is
# there when you ask. The next cell asks for a hint; in later lessons, add a cell with the **+**
# button and ask there. As a last resort, `solution(daily_high)` prints an answer.

# %%
hint(daily_high)


# %% [markdown]
# **Exercise.** Now one of your own. Forecasting is full of slices such as `values[-3:]`, so warm up
# with one. You can skip any exercise: nothing later depends on your answer.


# %%
def last_hours(values, count):
    """Return the last `count` values, oldest first. `count` is at least 1.

    last_hours(np.array([3, 1, 4, 1, 5]), 2) -> [1, 5]
    """
    ...


check(last_hours)

# %% [markdown]
# Small exercises like these two are **warm-ups**. Some lessons also end with a **lab**, which gives
# you a situation and a goal, but no recipe. There `check` judges how well your answer works, so any
# sound answer passes, and it tells you why one falls short.

# %% [markdown]
# ## Keep your work
#
# Save with **Ctrl+S** (**Cmd+S** on a Mac). Each lesson is one `.ipynb` file, which you can copy,
# rename and move like any other. To get one back as it was, choose *File → New → Terminal*, and
# type `course restore 00`. Its tab can stay open. Your own version is kept beside it, with `_mine_`
# in its name, and a version that only the tab had is kept with `_unsaved_`. In that terminal,
# `course progress` reads your saved lessons: it tells you what is done, what comes next, and
# whether your guesses beat guessing at random.

# %% [markdown]
# To stop a cell, press the square **■** button. If a notebook gets into a muddle, choose *Kernel →
# Restart Kernel and Run All Cells*. (The *kernel* is the Python process behind the notebook.)

# %% [markdown]
# > **On Binder, your work is forgotten** after about ten idle minutes, saved or not. Before a
# > break, save and choose *File → Download*. To carry on later, launch Binder again, close that
# > lesson's tab if it is open, and drag your `.ipynb` file into the file list on the left. Answer
# > *Overwrite*, then open it. Binder has memory for about five lessons at a time. Stop those
# > that you have finished with *Kernel → Shut Down All Kernels*.

# %% [markdown]
# ## The way through
#
# | Part | Lessons | The question |
# |---|---|---|
# | Baselines | 01 to 05 | What score is there to beat? |
# | The dense model | 06 to 09 | How does a network learn, and is it any good? |
# | Architecture priors | 10 to 14 | Which network suits which data? |
# | Practice | 15 and 16 | How far can we get, and what about your own data? |
# | Side trips | 17 and 18 | Does it carry over to Keras and PyTorch, and to a pretrained model? |
# | Priors in other data | 19 to 21 | Where does a prior win by much? |
# | The project | 22 | Can you do it alone, against a test that you cannot see? |

# %% [markdown]
# A lesson with a letter, such as 04b, is a **side trip**: no numbered lesson needs it. So are 17
# and 18. Short of time? The **short path** is 01, 02, 06, 07, 08, 09, 11 and 19.

# %% [markdown]
# ## Key points
#
# - Run cells from the top down, and predict before you run.
# - `check(f)` marks a warm-up or a lab, `hint(f)` nudges, and `solution(f)` tells.
# - A line that starts with `holds:` is a conclusion that was just computed.

# %% [markdown]
# ## Check yourself
#
# <details><summary>You edit an exercise, but check still gives the old message. Why?</summary>
#
# Python knows only what you have run. Run the cell that defines the function again.
#
# </details>

# %% [markdown]
# <details><summary>Your figures differ from a classmate's. What do you look at first?</summary>
#
# The station. It is named in the first cell's output, and on every table and plot.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** if slices and shapes are new to you, NumPy's [guide for absolute
# beginners](https://numpy.org/doc/stable/user/absolute_beginners.html).
#
# **Next:** [01 · Tomorrow is like today](01_tomorrow_is_like_today.ipynb)
