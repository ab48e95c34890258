# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 11 · Recurrence
#
# **What do you know about the weather that the dense network does not?**

# %% [markdown] tags=["fragment"]
# You know that the hours come in order, and that each follows from the last in the same way all
# week. An assumption that is built into a network's wiring is an **architecture prior**. This
# lesson builds those in.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 40 minutes, and 20 for the lab) you will write a recurrent step by hand,
# grow it into an LSTM, see what it assumes, and put it on the board.

# %% tags=["skip"]
import numpy as np
import pandas as pd

from course import models, nn, plots
from course.baselines import Persistence
from course.claims import claim, jena_claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task

task = Task(load_weather())
windows = task.windows(task.rows("validation")[::50], scaled=True)
print("(examples, hours, quantities):", windows.shape)


# %% [markdown]
# ## Read one hour at a time
#
# A **recurrent neural network** (RNN) reads the hours in order, and carries a few numbers from each
# hour to the next, called its **hidden state**, $h$. In the smallest example it is one number. Each
# step keeps a share $k$ of it, and takes the rest from the new reading $x_t$:
#
# $$h_t = k \, h_{t-1} + (1 - k) \, x_t$$


# %% tags=["slide", "show-code"]
def fading_memory(readings, keep):
    state = 0.0
    for reading in readings:
        state = keep * state + (1 - keep) * reading
    return state


for keep in (0.0, 0.5, 0.9):
    print(f"keep {keep}: {fading_memory([10, 10, 10, 10, 20], keep):.1f}")


# %% [markdown] tags=["fragment"]
# With `keep = 0` the state is the last reading: **persistence is the simplest recurrent model.**
# With 0.9 it is below every reading. Before the first one, the state knows nothing, so it starts at
# zero, and five steps are too few for that zero to fade.

# %% [markdown]
# **Exercise.** The last reading enters the final state multiplied by `1 - keep`. Each earlier one
# has since been multiplied by `keep` once for every later step. Compute how much each reading
# counts.


# %%
def memory_weights(keep, steps):
    """Return how much each of `steps` readings counts in the final state, oldest first.

    memory_weights(0.8, 3) -> [0.128, 0.16, 0.2]
    """
    ...


check(memory_weights)

# %% [markdown]
# ## Let it learn what to keep
#
# A real recurrent layer has a state of several numbers, and learns how to update it, by a dense
# layer. Its activation is `tanh`, which squashes any number to between -1 and 1.
#
# $$h_t = \tanh(x_t W + h_{t-1} U + b)$$

# %% tags=["slide", "show-code"]
rng = np.random.default_rng(0)
units, quantities = 16, windows.shape[2]
kernel = rng.normal(0, 0.2, (quantities, units))
recurrent_kernel = rng.normal(0, 0.2, (units, units))

state = np.zeros((len(windows), units))
for hour in range(120):
    state = np.tanh(windows[:, hour] @ kernel + state @ recurrent_kernel)
print("The last state, (examples, units):", state.shape)

# %% [markdown] tags=["fragment"]
# The **same** two kernels serve all 120 hours. The dense network had separate weights for every
# hour.

# %% tags=["slide"]
plots.wiring(
    {"dense": nn.Dense(4), "recurrent": nn.LSTM(4)},
    "A recurrent layer uses the same weights at every hour",
)


# %% [markdown] tags=["fragment"]
# Only the last state is passed on. In training, the gradient goes back along every arrow, and is
# multiplied by a slope at each. After many small factors, next to nothing is left. That is the
# **vanishing gradient**, and it makes long memories hard to learn.

# %% [markdown]
# The **LSTM** (long short-term memory) adds a **cell state**, $c$, which is updated much like
# `fading_memory`. But its shares are **gates**: numbers between 0 and 1, computed afresh at each
# step by a **sigmoid**, an S-shaped activation. The **forget gate** $f$ says how much to keep, the
# **input gate** $i$ how much of a new candidate $g$ to write, and the **output gate** $o$ how much
# to show. ($\odot$ multiplies number by number.)
#
# $$c_t = f \odot c_{t-1} + i \odot g, \qquad h_t = o \odot \tanh(c_t)$$


# %% tags=["slide", "show-code"]
def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def lstm(windows, kernel, recurrent_kernel, bias):
    state = cell = np.zeros((len(windows), len(recurrent_kernel)))
    for hour in range(windows.shape[1]):
        sums = windows[:, hour] @ kernel + state @ recurrent_kernel + bias
        input_gate, forget_gate, candidate, output_gate = np.split(sums, 4, axis=1)
        cell = sigmoid(forget_gate) * cell + sigmoid(input_gate) * np.tanh(candidate)
        state = sigmoid(output_gate) * np.tanh(cell)
    return state


# %% [markdown] tags=["fragment"]
# While the forget gate is near 1, both the memory and its gradient last. To read the library's
# version, run `nn.LSTM.step??`.

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
layer = nn.LSTM(16)
from_the_layer, by_hand = layer(windows), lstm(windows, *layer.get_weights())
claim(np.allclose(from_the_layer, by_hand, atol=1e-4), "nn.LSTM computes what we did by hand")


# %% [markdown]
# **Exercise.** Count an LSTM's parameters from the code above. `sums` has four numbers for each
# unit. Note that the length of the window is not an argument.


# %%
def lstm_parameters(quantities, units):
    """Return how many numbers the kernel, the recurrent kernel and the bias hold together.

    lstm_parameters(3, 2) -> 48
    """
    ...


check(lstm_parameters)

# %% [markdown]
# ## The prior, before any training
#
# We can see a prior. Take a window of perfectly average weather (all zeros, once standardised), put
# six warm hours in it, and measure how far an **untrained** network's output moves. Beside the
# dense network and the LSTM we try a convnet, which slides a filter along the window and averages
# what it finds.
#
# **Predict:** where in the window will the warm spell move the untrained LSTM most?

# %%
listens = guess("?", a="on the first day", b="in the middle three days", c="on the last day")

# %%
dense_layers = [nn.Flatten(), nn.Dense(16, "relu"), nn.Dense(1)]
conv_layers = [nn.Conv1D(8, 5, "relu"), nn.GlobalAveragePooling1D(), nn.Dense(1)]
lstm_layers = [nn.LSTM(16), nn.Dense(1)]

ends = [-108, -84, -60, -36, -24, -18, -12, -9, -6, -3, 0]  # in hours from now
spells = np.zeros((len(ends), *windows.shape[1:]))
for spell, end in zip(spells, ends, strict=True):
    spell[114 + end : 120 + end, task.target_column] = 1


def response(layers):
    """How far each spell moves the output over 50 random starts, in per cent of the most."""
    model, moved = nn.Sequential(layers), 0
    for seed in range(50):
        model.build(spells.shape[1:], seed)
        moved += np.abs(model(spells) - model(0 * spells[:1]))[:, 0]
    return pd.Series(100 * moved / moved.max(), ends)


priors = {"dense": dense_layers, "convnet": conv_layers, "LSTM": lstm_layers}
shares = pd.DataFrame({name: response(layers) for name, layers in priors.items()})


# %% jupyter={"source_hidden": true} tags=["slide"]
# The slider. Predict first, then run this cell, and drag the spell into the past.
def warm_spell(end):
    alt = f"A warm spell that ends at hour {end}. Responses: {shares.loc[end].round().to_dict()}."
    title = "Before any training, only the LSTM cares how recent the warm spell is"
    plot = plots.Plot(title, "untrained networks", alt, grid=(1, 2), height=3)
    window, moved = plot.axes
    window.fill_between(
        range(-119, 1),
        spells[ends.index(end), :, task.target_column],
        step="mid",
        color=plots.ORANGE,
    )
    window.set(xlabel="hours from now", ylabel="temperature, standardised", ylim=(0, 1.5))
    bars = moved.barh(shares.columns, shares.loc[end])
    moved.bar_label(bars, fmt="%.0f", padding=3)
    moved.set(xlabel="response (% of that network's strongest)", xlim=(0, 112))
    return plot


plots.slider(warm_spell, "the spell ends at hour", ends, start=0)

# %%
loudest = shares["LSTM"].idxmax()
listens.reveal(a=loudest <= -96, b=-96 < loudest <= -24, c=loudest > -24)

# %% tags=["nbval-check-output"]
claim(shares["LSTM"].loc[:-24].max() < 20, "the untrained LSTM hardly hears what is a day old")
claim(shares[["dense", "convnet"]].min(axis=None) > 50, "the other two hear every day")

# %% [markdown] tags=["notes"]
# Drag the spell from the present into the past. The dense network has its own random weights for
# each hour, and the convnet gives the same answer wherever the spell is, except at the very edge.
# In the LSTM the past fades, so descent starts it already leaning on the latest hours.

# %% [markdown]
# ## Train it
#
# The model is the book's: 16 LSTM units, then one dense unit. We train on a standardised target,
# for four epochs of a one-cycle schedule (lesson 06). If only the LSTM got this new recipe, we
# could not tell what had mattered, so the dense network gets it too, as a **control**.

# %% [markdown]
# **Predict:** the LSTM has under a fifth of the dense network's weights. Where will it land?

# %%
landing = guess("?", a="ahead of dense and persistence", b="between the two", c="behind both")

# %% tags=["slide"]
quick = nn.Recipe(epochs=4, learning_rate=0.01, one_cycle=True)
networks = {
    "dense": Network(dense_layers, quick, standardise_target=True),
    "lstm": Network(lstm_layers, quick, standardise_target=True),
}
board = Scoreboard(task).add_all(networks, seeds=2)
sizes = {name: board.fitted(name).model.count_params() for name in networks}
print(f"Parameters: dense {sizes['dense']:,}, LSTM {sizes['lstm']:,}")
board

# %%
behind = sum(board.mae("lstm") > board.mae(name) for name in ("dense", "persistence"))
landing.reveal(a=behind == 0, b=behind == 1, c=behind == 2)

# %% tags=["nbval-check-output"]
claim(
    board.mae("lstm") < board.mae("persistence") - 0.04, "the LSTM's error is below persistence's"
)
jena_claim(task, board.verdict("lstm") == "beats", "that gain is statistically significant")
claim(board.verdict("dense") != "beats", "the new recipe alone does not beat persistence")
claim(sizes["lstm"] < sizes["dense"] / 5, "the LSTM has under a fifth of the parameters")

# %% [markdown]
# From the usual random start, and on the whole window, the LSTM is ahead of persistence. The gain
# is small, since one station's past cannot show what is blowing towards it.

# %% [markdown]
# ## The short window is built in
#
# Lesson 09 helped the dense network by hiding the four older days. Nobody hid them from the LSTM.
# Does it use them? We give each window the older days of another one, and measure how far each
# trained network's forecast changes.

# %% tags=["slide", "show-code"]
swapped = windows.copy()
swapped[:, :96] = np.roll(windows[:, :96], 1, axis=0)  # from the example 50 hours earlier
forecast_change = {}
for name in networks:
    trained = board.fitted(name)
    forecast_change[name] = np.abs(trained.apply(swapped) - trained.apply(windows)).mean()
    print(f"{task.name}, {name}: the forecast changes by {forecast_change[name]:.2f} °C")

# %% tags=["nbval-check-output"]
claim(forecast_change["lstm"] < forecast_change["dense"] / 3, "the LSTM uses those days far less")

# %% [markdown]
# ## Is recurrence the only way?
#
# Then the dense network on the last 24 hours has much the same prior, built by hand, and the LSTM
# has to face it. We also add damped persistence, and two more models from lesson 09: the linear
# one, and the dense network with its last layer started at zero.

# %% tags=["slide"]
from_zero = [nn.Flatten(), nn.Dense(16, "relu"), nn.Dense(1, kernel_initializer="zeros")]
rivals = models.named("damped", "linear")
rivals["dense, last 24 hours"] = Network(dense_layers, quick, standardise_target=True, window=24)
rivals["dense, zero start"] = Network(from_zero, quick, standardise_target=True)
board.add_all(rivals, seeds=2)
for name in rivals:
    gap = board.gain("lstm", over=name)
    print(f"{task.name}, LSTM over {name}: {gap.gain:+.3f} °C, {gap.verdict}")

# %% tags=["slide"]
plots.scoreboard(board, "The LSTM is ahead of persistence, and so are some far simpler models")

# %% tags=["nbval-check-output"]
claim(board.verdict("lstm", over="linear") != "beats", "the LSTM has no clear lead over linear")
claim(board.verdict("lstm", over="damped") != "beats", "nor over damped persistence")
short_gap = board.gain("lstm", over="dense, last 24 hours").gain
jena_claim(task, abs(short_gap) < 0.08, "the dense network on 24 hours is level with the LSTM")

# %% [markdown]
# This is sobering. On Jena, the short window closes all of the dense network's gap, and two models
# that are fitted in seconds draw with the LSTM too. On Beijing, those two are ahead, and the zero
# start helps more than the short window. Each has an assumption of its own: the linear model's is
# that effects add up, and the damped rule knows the date.
#
# So the finding is not that forecasts need an LSTM. **A prior that fits beats having no prior, and
# you can build it by hand or into the architecture.** The LSTM's advantage is that nobody had to
# find the right window for it.

# %% [markdown]
# ## Opening the test split
#
# Everything above was decided on validation, and the comparison is final. So we open the test
# split. On Jena, the book reports 2.55 for its LSTM.

# %%
board.table("test")

# %% tags=["nbval-check-output"]
on_test = {name: board.mae(name, "test") for name in ("lstm", "persistence", "dense")}
claim(on_test["lstm"] < on_test["persistence"], "on test too, the LSTM is ahead of persistence")
jena_claim(task, on_test["lstm"] < on_test["dense"], "and of the dense network")


# %% [markdown] tags=["notes"]
# Other years move the smaller gaps. We report that, and choose nothing by it.

# %% [markdown]
# ## Lab: three hundred parameters
#
# A weather sensor has room for a network of **at most 300 parameters**. Design one that beats
# persistence by 0.05 °C. Then show why it wins, with a control: a network that lacks the one thing
# that you give the credit to, and that does at least 0.05 °C worse.

# %% [markdown]
# A `Network` takes layers, a recipe, `standardise_target`, a `window` of the latest hours, and
# `baseline=Persistence()` if it should learn only the change. The control has to be a fair one: it
# has the same recipe and `standardise_target`, it differs in one of the other three, and it has at
# least as many parameters. The budget of 300 is for your design alone.

# %% [markdown]
# Try your ideas on a `Scoreboard(task)` of your own, and leave the test split shut. `check` trains
# both networks afresh, and scores them on the validation years, without picking an epoch there.


# %%
def small_network():
    """Return two untrained Networks: your design, and its control."""
    ...


check(small_network)

# %% [markdown]
# ## Key points
#
# - An **RNN** reads in order, carries a **hidden state**, and uses the same weights at every step.
#   The **LSTM**'s gates make its gradient vanish more slowly.
# - That wiring is an **architecture prior**: before any training, the past fades.
# - The LSTM beats the plain dense network with far fewer parameters. On Jena, a short window gives
#   the dense network the same prior by hand, and it does as well.

# %% [markdown]
# ## Check yourself
#
# <details><summary>You double the lookback to 240 hours. What happens to the number of parameters
# in each network?</summary>
#
# The dense network's nearly doubles. The LSTM's stays the same, since every hour uses the same
# weights. It only takes twice as long to run.
#
# </details>

# %% [markdown]
# <details><summary>For what kind of data would "the latest matters most" be a poor prior?</summary>
#
# Any in which the telling part can be anywhere. In a film review, the first sentence may settle the
# verdict as well as the last.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Christopher Olah, [*Understanding LSTM
# Networks*](https://colah.github.io/posts/2015-08-Understanding-LSTMs/). Battaglia and others,
# [*Relational inductive biases, deep learning, and graph
# networks*](https://arxiv.org/abs/1806.01261), on building assumptions about structure into
# networks.
#
# **Next:** [12 · Testing a prior](12_testing_a_prior.ipynb), or on the short path [19 · A
# river](19_a_river.ipynb). Or first take the side trip [11b · A fair
# comparison](11b_a_fair_comparison.ipynb).
