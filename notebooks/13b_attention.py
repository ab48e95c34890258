# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 13b · Attention
#
# **A convolution looks at its neighbours, and an LSTM at what it has just read. What if a network
# could choose where to look?**

# %% [markdown] tags=["fragment"]
# That is **attention**, the heart of the **Transformer** and of today's language models. It is a
# weak prior (a weak *inductive bias*): every hour may look at every other, near or far.

# %% [markdown] tags=["notes"]
# **In this lesson** (a side trip, about 40 minutes) you will write attention by hand, race it
# against the LSTM on three tasks, and watch where it looks.

# %%
import copy

import numpy as np

from course import models, nn, plots
from course.claims import claim, jena_claim
from course.datasets import load_weather
from course.exercises import check, guess, hint, solution
from course.scoreboard import Scoreboard
from course.task import Task

rng = np.random.default_rng(0)
task = Task(load_weather())


# %% [markdown]
# ## A soft look-up
#
# A Python dictionary compares a *query* with its *keys*, and hands back the *value* of the one that
# matches. Attention does that softly, so that descent has a slope to follow. It gives every key an
# **attention score** for how well it matches, and turns the scores into shares that add up to one:
# the **attention weights**. It returns the average of all the values, weighted by those. With the
# queries, keys and values as the rows of $Q$, $K$ and $V$, and keys of length $d$:
#
# $$\mathrm{Attention}(Q, K, V) = \mathrm{softmax}\left(\frac{Q K^T}{\sqrt{d}}\right) V$$


# %% tags=["slide", "show-code"]
def attend(queries, keys, values):  # each has a row for every step
    # Each query against each key. The root stops longer vectors from giving huge scores.
    scores = queries @ keys.T / np.sqrt(keys.shape[1])
    # The "softmax": exp makes every score positive, and the division turns them into shares.
    weights = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    return weights @ values


# %% [markdown]
# **Predict:** three keys hold the values 10, 20 and 60. A query of zeros matches them all equally.
# Does attention return 0, 10, 30 or 60?

# %% tags=["slide"]
keys, values = np.eye(3), np.array([10, 20, 60])
for query in ([0, 0, 0], [0, 2, 0], [0, 20, 0]):
    print(f"the query {query} gets the value {attend(np.array([query]), keys, values)[0]:.1f}")


# %% [markdown] tags=["fragment"]
# With no preference, it gets the plain mean. The more strongly it points at the second key, the
# nearer it comes to a dictionary.

# %% [markdown]
# **Exercise.** Our softmax fails on a score of 1,000, since `np.exp(1000)` is too large for the
# computer. Taking the same amount from every score of a row leaves its shares as they were. Use
# that.


# %%
def safe_softmax(scores):
    """scores: (queries, keys). Return each row's shares, however large or small its scores.

    safe_softmax(np.array([[1000.0, 1000.0], [0.0, -1000.0]])) -> [[0.5, 0.5], [1, 0]]
    """
    ...


check(safe_softmax)

# %% [markdown]
# ## Every hour looks at every other
#
# In **self-attention**, each hour makes its own query (what am I looking for?), key (what do I
# have?) and value, by three dense layers. A fourth mixes the result. Those are all the weights, and
# every hour uses the same ones. Here is an untrained layer, on a day of weather.

# %% tags=["show-code"]
day = task.scaled[1000:1024]
layer = nn.MultiHeadAttention(num_heads=1, key_dim=8)  # a key is 8 numbers
from_the_layer = layer(day[None])[0]

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
to_query, to_key, to_value, to_output = (dense.weights["kernel"] for dense in layer.layers)
by_hand = attend(day @ to_query, day @ to_key, day @ to_value) @ to_output  # biases start at zero
claim(np.allclose(from_the_layer, by_hand, atol=1e-4), "the layer computes what we did by hand")

# %% tags=["slide"]
plot = plots.wiring(
    {
        "dense": nn.Dense(6),
        "convolution": nn.Conv1D(1, 3),
        "recurrent": nn.LSTM(4),
        "attention": layer,
    },
    "Attention links all steps, and the input decides how strongly",
)
plot.figure.set_figheight(5)
plot

# %% [markdown]
# Attention has as many lines as the dense layer. But a dense line's strength is a weight, fixed
# once training ends, and tied to a *place*. Attention works out its strengths afresh for each
# input, from what the steps *hold*.
#
# **Predict:** we shuffle the hours of the day. Does each hour get a new result from attention, or
# the same as before?

# %% tags=["slide", "show-code"]
order = rng.permutation(24)
from_shuffled = layer(day[None, order])[0]

# %% tags=["nbval-check-output", "show-code"]
claim(np.allclose(from_shuffled, from_the_layer[order], atol=1e-4), "each hour gets the same")


# %% [markdown] tags=["fragment"]
# Nothing in `attend` says where a step is. To attention, a window is a *set*.

# %% [markdown]
# ## A look-up task
#
# Twelve towns report their temperatures, in a new random order each time. A thirteenth step names
# one town, and the answer is that town's temperature. This is look-up by content, or **associative
# recall**. A step has 12 columns with a 1 for its town, then the temperature, then a 1 if it is the
# question.


# %%
def reports(count):
    towns = rng.permuted(np.tile(np.arange(12), (count, 1)), axis=1)
    temperatures, asked = rng.normal(size=(count, 12)), rng.integers(12, size=count)
    steps, each = np.zeros((count, 13, 14), "float32"), np.arange(count)
    steps[:, :12, :12], steps[:, :12, 12] = np.eye(12)[towns], temperatures
    steps[:, 12, :12], steps[:, 12, 13] = np.eye(12)[towns[each, asked]], 1
    return steps, temperatures[each, asked]


train, validation = reports(4000), reports(1000)
example, answer = validation[0][0], validation[1][0]
towns = ["ABCDEFGHIJKL"[column] for column in example[:, :12].argmax(axis=1)]
print(*(f"{town} {value:+.1f}," for town, value in zip(towns[:12], example[:, 12], strict=False)))
print(f"What did {towns[12]} report? {answer:+.1f}")


# %% [markdown] tags=["notes"]
# Attention gives a result for every step, and we want the question's. So we write a layer that
# keeps the last step. Its `backward` sends the gradient to that step alone.


# %%
class LastStep(nn.Layer):
    def forward(self, steps, training):
        return steps[:, -1]

    def backward(self, d_y):
        d_steps = np.zeros((len(d_y), *self.input_shape), d_y.dtype)
        d_steps[:, -1] = d_y
        return d_steps


# %% [markdown]
# The contest has to be fair. Every network gets the same examples, the same epochs and the same
# three learning rates, of which validation picks one. The LSTM gets more weights. It also gets a
# second entry that reads backwards, and so hears the question first.


# %%
def tuned(layers, train, validation):
    """The lowest validation MAE over three learning rates, and the network that has it."""
    tried = []
    for rate in (0.003, 0.01, 0.03):
        network = nn.Sequential(copy.deepcopy(layers))
        past = nn.fit(network, train, validation, nn.Recipe(10, rate, 64, one_cycle=True))
        tried.append((past.validation[past.best_epoch - 1], network))
    return min(tried, key=lambda pair: pair[0])


attention = [nn.MultiHeadAttention(num_heads=1, key_dim=16), LastStep(), nn.Dense(1)]
lstm = [nn.LSTM(32), nn.Dense(1)]

# %% [markdown]
# **Predict:** which learns to look up a town's temperature?

# %%
looks_up = guess("?", a="neither", b="both", c="an LSTM", d="attention")

# %% tags=["notes"]
backwards = [(steps[:, ::-1], answers) for steps, answers in (train, validation)]
by_content = {
    "attention": tuned(attention, train, validation),
    "lstm": tuned(lstm, train, validation),
    "lstm, question first": tuned(lstm, *backwards),
}
look_up = {name: error for name, (error, _) in by_content.items()}
look_up["baseline: the towns' mean"] = np.abs(
    validation[0][:, :12, 12].mean(axis=1) - validation[1]
).mean()
for name, (_, network) in by_content.items():
    print(f"{name}: {network.count_params():,} weights")

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
steps = validation[0]
matched = np.einsum("est,et,es->e", steps[:, :12, :12], steps[:, 12, :12], steps[:, :12, 12])
plots.bars(
    look_up | {"by hand: match the town": np.abs(matched - validation[1]).mean()},
    title="On the same budget, attention learns to look up a town and the LSTM does not",
    source="made-up reports, validation",
    x="MAE (the temperatures have a spread of 1)",
)

# %%
one, other = look_up["attention"] < 0.2, min(look_up["lstm"], look_up["lstm, question first"]) < 0.2
looks_up.reveal(a=not (one or other), b=one and other, c=other and (not one), d=one and (not other))

# %% tags=["nbval-check-output"]
claim(look_up["attention"] < 0.1, "attention solves the look-up")
claim(min(look_up["lstm"], look_up["lstm, question first"]) > 0.3, "neither LSTM comes close")

# %% [markdown]
# The LSTM is not unable: with ten times the examples, and more epochs, it learns this too. But it
# has to invent a way to file twelve numbers in its state, or to compare each town with a remembered
# one. In attention, comparing is built in. If you know the rule, one line by hand is exact.

# %% [markdown]
# **Predict:** in the trained attention layer, where does the question look: at the latest report,
# at all of them evenly, or at one town?

# %% tags=["slide"]
trained = by_content["attention"][1].layers[0]
shares = trained.shares(validation[0])[:, 0, -1]  # every example, the one head, the question's row
same_town = (validation[0][:, :12, :12] * validation[0][:, 12:, :12]).sum(axis=2)
on_the_town = (shares[:, :12] * same_town).sum() / shares[:, :12].sum()
print(f"of the attention paid to the reports, the town that was asked for gets {on_the_town:.0%}")

# %% jupyter={"source_hidden": true}
# The plot. Predict first, then run this cell.
plot = plots.Plot(
    "The question looks at the town that it names, wherever that is",
    source="made-up reports, six validation examples",
    alt="Six rows of thirteen letters. Only the question and the town it names are shaded.",
    x="step (the last is the question)",
    y="example",
    height=3.2,
)
picture = plot.ax.imshow(shares[:6], cmap="Blues", vmin=0, vmax=1, aspect="auto")
for (row, step), town in np.ndenumerate(validation[0][:6, :, :12].argmax(axis=2)):
    letter = "ABCDEFGHIJKL"[town] + ("?" if step == 12 else "")
    colour = "white" if shares[row, step] > 0.5 else "black"
    plot.ax.text(step, row, letter, ha="center", va="center", color=colour)
plot.ax.grid(visible=False)
plot.figure.colorbar(picture, label="share of attention")
plot

# %% tags=["nbval-check-output"]
claim(on_the_town > 0.7, "among the reports, that town gets over 70%, where an even share is 8%")

# %% [markdown] tags=["notes"]
# Nobody told it where to look. Descent found queries and keys that match when the towns do. (The
# question matches itself too. That does no harm, since its own temperature column is always 0.)

# %% [markdown]
# ## The latest report
#
# Now the control. We keep the very same inputs, and ask for the **latest** report, whichever town
# it came from. That is persistence. We also enter attention with a **position embedding**, which
# adds a learnt label to each step, so that its key can say where it is.
#
# **Predict:** which will fail to return the latest report?

# %%
fails = guess(
    "?", a="none of the three", b="only the LSTM", c="only plain attention", d="two or more"
)

# %% tags=["slide"]
latest = [(steps, steps[:, 11, 12]) for steps, _ in (train, validation)]
by_place = {
    "lstm": tuned(lstm, *latest)[0],
    "attention": tuned(attention, *latest)[0],
    "attention with positions": tuned([nn.PositionEmbedding(), *attention], *latest)[0],
}
for name, error in by_place.items():
    print(f"{name}: MAE {error:.2f}")

# %%
failed = [name for name, error in by_place.items() if error > 0.3]
fails.reveal(a=not failed, b=failed == ["lstm"], c=failed == ["attention"], d=len(failed) > 1)

# %% tags=["nbval-check-output"]
claim(by_place["lstm"] < 0.1 and by_place["attention"] > 0.6, "the winner and the loser swap")
claim(by_place["attention with positions"] < 0.1, "told the order, attention solves this too")


# %% [markdown]
# Neither layer is the better one. Each wins where its prior fits. But attention could be *given*
# what it lacked, and then learn how to use it. That is the appeal of a weak prior.

# %% [markdown]
# **Exercise.** A language model is trained to forecast every word from those before it, so no step
# may look ahead. That would be a leak. A **causal mask** forbids it, before the softmax:
# a score of minus infinity gets a share of exactly 0.


# %%
def causal_mask(scores):
    """scores[i, j]: step i's query against step j's key. Return a copy with -np.inf where j > i.

    causal_mask(np.array([[1.0, 2.0], [3.0, 4.0]])) -> [[1, -np.inf], [3, 4]]
    """
    ...


check(causal_mask)


# %% [markdown]
# ## A Transformer on the weather
#
# Attention and a small dense network together make a Transformer *block*. The rest is plumbing.
# Several attentions, called *heads*, run side by side, `LayerNormalization` standardises each
# hour's numbers, and `Residual` adds a correction to its input, as we did in lesson 09. We average
# over the hours at the end, and train for ten epochs on the last 24 hours.


# %% tags=["slide", "show-code"]
def transformer(positions):
    block = [
        nn.Residual([nn.LayerNormalization(), nn.MultiHeadAttention(num_heads=2, key_dim=8)]),
        nn.Residual([nn.LayerNormalization(), nn.Dense(32, "relu"), nn.Dense(16)]),
    ]
    ending = [nn.GlobalAveragePooling1D(), nn.Dense(1)]
    return models.on_the_last_day([nn.Dense(16), *positions, *block, *ending])


# %% [markdown]
# **Predict:** which Transformer beats persistence on the weather: the one with positions, the one
# without, both or neither?

# %% tags=["slide"]
rivals = {
    "transformer": transformer([nn.PositionEmbedding()]),
    "no positions": transformer([]),
    "lstm 8": models.on_the_last_day([nn.LSTM(8), nn.Dense(1)]),
    "dense": models.on_the_last_day([nn.Flatten(), nn.Dense(16, "relu"), nn.Dense(1)]),
}
board = Scoreboard(task).add_all(rivals, seeds=2)
for name in rivals:
    print(f"{name}: {board.fitted(name).model.count_params():,} parameters")
board

# %% tags=["nbval-check-output"]
claim(board.verdict("no positions") == "worse", "without positions, it is worse than persistence")
claim(board.mae("transformer") < board.mae("no positions") - 0.4, "positions are worth over 0.4 °C")
jena_claim(task, board.mae("transformer") < board.mae("persistence") - 0.04, "with them, it wins")
claim(board.mae("transformer") > board.mae("lstm 8") - 0.05, "it gains little on a small LSTM")

# %% [markdown]
# Without positions it cannot tell one hour from another.
#
# **Predict:** with positions, which hours get the most attention: the oldest, the latest, or all
# alike?

# %%
windows = task.windows(task.rows("validation")[::25], scaled=True)[:, -24:]


def attention_received(network):
    """Each hour's share, averaged over windows, heads and the hours that look."""
    widen, positions, block = network.model.layers[:3]
    normalise, heads = block.layers
    return heads.shares(normalise(positions(widen(windows)))).mean(axis=(0, 1, 2))


received = np.array([attention_received(board.fitted("transformer", run)) for run in (0, 1)])

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
plot = plots.Plot(
    "Free to look anywhere, the Transformer looks most at the latest hours",
    source=f"{task.name}, validation",
    alt="Share of attention by hour, for two seeds. Both rise to a peak in the last hours.",
    x="hours from now",
    y="share of attention (%)",
)
for seed, hours in enumerate(received):
    plot.ax.plot(np.arange(-23, 1), 100 * hours, marker="os"[seed], label=f"seed {seed}")
plot.baseline(100 / 24, "an even share")
plot

# %% tags=["nbval-check-output"]
claim(received[:, -1].mean() > 2 / 24, "the latest hour gets over twice an even share")

# %% [markdown]
# It has learnt from the data what the LSTM assumes from the start: recency, which lesson 12 found
# to be what counts. With several times the weights, it does no better. Read such pictures with
# care, though. A share shows where a layer looks, not how much that changes the forecast. To know
# that, take the thing away and measure, as we did with the positions.

# %% [markdown]
# ## Key points
#
# - **Attention** is a soft look-up: an average of values, weighted by how well keys match a query.
# - It picks steps by what they hold, not by where they are. Order has to be given, by a **position
#   embedding**.
# - It wins where the step that matters moves about. On our weather that step is always the latest,
#   and a small LSTM does as well.

# %% [markdown]
# ## Check yourself
#
# <details><summary>You make the window ten times as long. How much more work has an LSTM, and how
# much more has attention?</summary>
#
# The LSTM takes ten times the steps. Attention compares every step with every other, so it has a
# hundred times the scores. Neither needs more weights, apart from the position embedding.
#
# </details>

# %% [markdown]
# <details><summary>Could more data teach plain attention to return the latest report?</summary>
#
# No. Any shuffle of the reports gives it the same answer, whatever its weights. More data can make
# up for a weak prior, but not for information that the network cannot see.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Alammar, [The Illustrated
# Transformer](https://jalammar.github.io/illustrated-transformer/). Vaswani and others, [Attention
# Is All You Need](https://arxiv.org/abs/1706.03762) (2017). Arora and others,
# [Zoology](https://arxiv.org/abs/2312.04927) (2023), on how much look-up matters to language
# models.
#
# **Next:** [14 · Is there a signal?](14_when_nothing_works.ipynb)
