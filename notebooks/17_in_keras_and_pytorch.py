# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 17 · In Keras and PyTorch
#
# **Do our results hold outside our little NumPy library?**

# %% [markdown] tags=["fragment"]
# Lesson 11's LSTM beat persistence, and lesson 07's dense network failed to. We repeat that
# comparison in the two frameworks that you would use at work.

# %% [markdown] tags=["notes"]
# **In this lesson** (a side trip, about 25 minutes) you will train both networks in Keras and in
# PyTorch, by one recipe, and put them on the board beside ours.
#
# The frameworks are not installed with the workbook, and without them the cells below do nothing.
# They need **Python 3.14**, since two of their parts have no build for 3.15 yet. They take about
# 2 GB of disk, and over 1 GB of memory. On Linux, pip's PyTorch brings libraries for graphics cards
# too, which makes it 6 GB or more. To avoid those, first install the latest CPU build of `torch`,
# as [pytorch.org](https://pytorch.org/get-started/locally/) describes. For **Intel Macs** there are
# no builds of these versions: there, read the lesson's stored outputs.

# %%
import copy
import os
import platform
import tempfile
import warnings
from importlib.util import find_spec

import numpy as np

from course import nn, plots, progress
from course.claims import claim
from course.datasets import load_weather
from course.exercises import guess
from course.forecaster import Rule
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task

installed = all(map(find_spec, ["keras", "jax", "torch", "pytorch_forecasting"]))
if not installed:
    print(
        f"This lesson needs Python 3.14 (you have {platform.python_version()}; to change it, see\n"
        "docs/troubleshooting.md) and the peers extra.\n"
        "In a terminal, in the project's folder, run\n"
        '    .venv/bin/pip install -c requirements.txt -e ".[peers]"\n'
        "(on Windows, .venv\\Scripts\\pip), and then restart the kernel."
    )

task = Task(load_weather())
board = Scoreboard(task)

# %% [markdown]
# ## One recipe
#
# Every network gets the same recipe: a standardised target, mini-batches of 256, and four epochs of
# Adam on the MSE, at a rate that rises to 0.01 and falls again. Each keeps its best epoch.

# %% tags=["slide", "show-code"]
epochs, batch_size, peak_rate = 4, 256, 0.01
targets = task.targets(task.rows("train"))
centre, spread = targets.mean(), targets.std()


def examples(rows):
    """Scaled windows (rows, hours, columns) and targets (rows, 1), in the frameworks' float32."""
    scaled_targets = (task.targets(rows)[:, None] - centre) / spread
    return task.windows(rows, scaled=True), scaled_targets.astype("float32")


def forecaster(predict):
    """To the board, a trained model is just a function of scaled windows."""
    return Rule(lambda windows: centre + spread * predict(windows), scaled=True)


# %%
if installed:
    recipe = nn.Recipe(epochs, peak_rate, batch_size, one_cycle=True)
    our_layers = {
        "our dense": [nn.Flatten(), nn.Dense(16, "relu"), nn.Dense(1)],
        "our lstm": [nn.LSTM(16), nn.Dense(1)],
    }
    for name, stack in our_layers.items():
        board.add(name, Network(stack, recipe, standardise_target=True))

# %% [markdown]
# ## In Keras
#
# Keras runs on top of a *backend* that does the arithmetic and works out the gradients by itself.
# We choose JAX. The layers have the names and arguments that you know.

# %%
if installed:
    print("Loading Keras ...")
    os.environ["KERAS_BACKEND"] = "jax"
    import keras
    from keras import layers


def dense_layers():
    return [layers.Flatten(), layers.Dense(16, activation="relu"), layers.Dense(1)]


def lstm_layers():
    return [layers.LSTM(16), layers.Dense(1)]


# %% [markdown]
# They do the same arithmetic, too. Copy an untrained Keras LSTM's weights into ours, and compare.

# %% tags=["nbval-check-output", "show-code"]
if installed:
    windows = task.windows(task.rows("validation")[:100], scaled=True)
    theirs = keras.Sequential([keras.Input(windows.shape[1:]), *lstm_layers()])
    ours = nn.Sequential([nn.LSTM(16), nn.Dense(1)])
    ours.build(windows.shape[1:])
    ours.set_weights(theirs.get_weights())
    claim(np.allclose(ours(windows), theirs(windows), atol=1e-4), "they agree to four decimals")


# %% [markdown]
# Keras can draw its batches from a Python generator. This one goes round a split for ever, in a new
# order each time.


# %% tags=["show-code"]
def batches(split, rng):
    while True:
        order = rng.permutation(task.rows(split))
        for start in range(0, steps(split) * batch_size, batch_size):
            yield examples(order[start : start + batch_size])


def steps(split):
    return len(task.rows(split)) // batch_size  # whole batches: JAX compiles anew for each size


# %% [markdown]
# `compile` sets the loss and the **optimiser**, which is the kind of descent. `fit` is the training
# loop. It does not go back to the best epoch by itself. As in the book, a **callback** (a function
# that runs during training) saves the model to a file, a **checkpoint**, whenever validation
# improves. Afterwards we load that file.


# %% tags=["slide", "show-code"]
def train_in_keras(stack, seed=0):
    keras.utils.set_random_seed(seed)
    rng, total = np.random.default_rng(seed), epochs * steps("train")
    one_cycle = keras.optimizers.schedules.CosineDecay(
        peak_rate / 20, int(0.8 * total), warmup_target=peak_rate, warmup_steps=int(0.2 * total)
    )
    model = keras.Sequential([keras.Input((task.lookback, len(task.columns))), *stack()])
    model.compile(optimizer=keras.optimizers.Adam(one_cycle), loss="mse")

    with tempfile.TemporaryDirectory() as folder, progress.bar("Keras", epochs) as bar:
        path = os.path.join(folder, "best.keras")
        model.fit(
            batches("train", rng),
            steps_per_epoch=steps("train"),
            validation_data=batches("validation", rng),
            validation_steps=steps("validation"),
            epochs=epochs,
            shuffle=False,  # the generator has done that
            verbose=0,
            callbacks=[
                keras.callbacks.ModelCheckpoint(path, save_best_only=True),
                keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: bar.update()),
            ],
        )
        return forecaster(keras.models.load_model(path).predict_on_batch)


if installed:
    board.add("Keras dense", train_in_keras(dense_layers))
    board.add("Keras lstm", train_in_keras(lstm_layers))

# %% [markdown]
# ## In PyTorch
#
# PyTorch's arrays are called **tensors**. A network is a **module**: a class that makes its layers
# in `__init__`, and applies them in `forward`. A dense layer is called `Linear`, and you tell each
# layer the size of its input.

# %% tags=["slide", "show-code"]
if installed:
    print("Loading PyTorch ...")
    import torch
    from torch.utils.data import DataLoader

    torch.set_num_threads(1)  # these networks are too small to gain from more

    class TorchDense(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.hidden = torch.nn.Linear(task.lookback * len(task.columns), 16)
            self.output = torch.nn.Linear(16, 1)

        def forward(self, windows):
            return self.output(torch.relu(self.hidden(windows.flatten(start_dim=1))))

    class TorchLSTM(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm = torch.nn.LSTM(len(task.columns), 16, batch_first=True)
            self.output = torch.nn.Linear(16, 1)

        def forward(self, windows):
            states, _ = self.lstm(windows)  # the hidden state after every hour
            return self.output(states[:, -1])


# %% [markdown]
# PyTorch has no `fit`: you write the loop. A `DataLoader` deals out the mini-batches. The tensors
# remember how they were computed, so `loss.backward()` can work out every gradient. You will meet
# these few lines in nearly all PyTorch code.


# %% tags=["slide", "show-code"]
def loader(split):
    def tensors(rows):
        return [torch.tensor(array) for array in examples(np.array(rows))]

    return DataLoader(task.rows(split), batch_size, shuffle=split == "train", collate_fn=tensors)


def train_one_epoch(model, training, optimiser, schedule):
    model.train()  # turns dropout on, if there is any
    for x, y in training:
        optimiser.zero_grad()  # or the new gradients would be added to the old
        loss = torch.nn.functional.mse_loss(model(x), y)
        loss.backward()
        optimiser.step()
        schedule.step()


def validation_loss(model):
    model.eval()
    with torch.no_grad():  # nothing need be remembered for a way back
        errors = torch.cat([model(x) - y for x, y in loader("validation")])
    return errors.square().mean().item()


# %% [markdown]
# Keeping the best epoch is your job here too. A module's weights are in its `state_dict`.


# %% tags=["slide", "show-code"]
def train_in_pytorch(module, seed=0):
    torch.manual_seed(seed)
    model, training = module(), loader("train")
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        peak_rate,
        total_steps=epochs * len(training),
        pct_start=0.2,
        div_factor=20,
        cycle_momentum=False,
    )
    lowest = np.inf
    for _ in progress.each(range(epochs), "PyTorch"):
        train_one_epoch(model, training, optimiser, schedule)
        loss = validation_loss(model)
        if loss < lowest:
            lowest, best_weights = loss, copy.deepcopy(model.state_dict())
    model.load_state_dict(best_weights)
    return forecaster(lambda windows: model(torch.tensor(windows)).detach().numpy())


if installed:
    board.add("PyTorch dense", train_in_pytorch(TorchDense))
    board.add("PyTorch lstm", train_in_pytorch(TorchLSTM))


# %% [markdown]
# ## The real `Baseline`
#
# The library pytorch-forecasting has the `Baseline` that lesson 05 rebuilt. It forecasts every step
# up to the horizon. We score the last.


# %% tags=["slide", "show-code"]
def library_baseline(windows):
    x = {
        "encoder_target": torch.tensor(windows[:, :, task.target_column]),
        "encoder_lengths": torch.full([len(windows)], task.lookback),
        "decoder_lengths": torch.full([len(windows)], task.horizon),
    }
    return real_baseline(x).prediction[:, -1].numpy()


if installed:
    print("Loading pytorch-forecasting ...")
    with warnings.catch_warnings(action="ignore"):  # its remarks on checkpoints do not concern us
        import pytorch_forecasting

        real_baseline = pytorch_forecasting.Baseline()
    board.add("PyTorch Baseline", library_baseline)

# %% [markdown]
# ## One scoreboard
#
# **Predict:** the three LSTMs share a recipe, but not their code or their random numbers. How far
# apart are the best and the worst of them?

# %%
lstms_apart = guess("?", a="over 0.3 °C", b="0.1 to 0.3 °C", c="under 0.1 °C")

# %% jupyter={"source_hidden": true} tags=["slide"]
# The plot. Predict first, then run this cell.
libraries = ["our", "Keras", "PyTorch"]
if installed:
    lstm_errors = [board.mae(f"{library} lstm") for library in libraries]
    apart = max(lstm_errors) - min(lstm_errors)
plots.scoreboard(board, "In every library, the LSTM is ahead of persistence" if installed else None)

# %%
if installed:
    lstms_apart.reveal(a=apart > 0.3, b=0.1 <= apart <= 0.3, c=apart < 0.1)

# %% tags=["nbval-check-output", "notes"]
if installed:
    claim(max(lstm_errors) < board.mae("persistence"), "every LSTM is ahead of persistence")
    claim(apart < 0.1, "the three LSTMs score much alike")
    verdicts = [board.verdict(f"{library} dense") for library in libraries]
    claim("beats" not in verdicts, "no dense network clearly beats persistence")
    claim(board.mae("PyTorch Baseline") == board.mae("persistence"), "Baseline is persistence")

# %% [markdown]
# So the result is no quirk of our library. But the same layers by the same recipe are not quite the
# same experiment: each library has its own defaults. PyTorch starts a dense layer with smaller
# weights than Keras does, and lesson 09 showed that the initialisation matters to this network.
# When we gave PyTorch's dense network Keras' start, its mean error over eight seeds rose from 2.44
# to 2.48 on Jena, and from 2.40 to 2.51 on Beijing.

# %% [markdown] tags=["notes"]
# **Try it.** Repeat that. In `TorchDense.__init__`, call `torch.nn.init.xavier_uniform_` on each
# layer's `weight`, and `torch.nn.init.zeros_` on its `bias`. Train it with a few values of `seed`.

# %% [markdown]
# ## Key points
#
# - Layers and results carry over. A framework adds automatic gradients, graphics cards, and many
#   more layers. Its defaults may differ.
# - Keras has `compile` and `fit`. In PyTorch you write the loop: `zero_grad`, the loss, `backward`,
#   `step`.
# - In both, keeping the best epoch is your job. So is running the baseline.

# %% [markdown]
# ## Check yourself
#
# <details><summary>You score <code>model</code> straight after <code>fit</code>, without loading
# the checkpoint. What have you scored?</summary>
#
# The last epoch. If the model had begun to overfit, that is worse than its best.
#
# </details>

# %% [markdown]
# <details><summary>You leave out <code>optimiser.zero_grad()</code>. What happens?</summary>
#
# No error. But `backward` adds to the gradients that are there, so each step follows the sum of all
# the gradients so far.
#
# </details>

# %% [markdown]
# <details><summary>What else must you keep, besides the checkpoint, to forecast next
# year?</summary>
#
# The training rows' means and standard deviations, for the inputs and for the target. The model
# knows only scaled numbers.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** François Chollet and Matthew Watson, *Deep Learning with Python*, third edition,
# chapter 13, whose experiment this is. Keras' guide to
# [training and evaluation](https://keras.io/guides/training_with_built_in_methods/), and PyTorch's
# to [the loop](https://docs.pytorch.org/tutorials/beginner/basics/optimization_tutorial.html).
#
# **Next:** another side trip, [18 · A pretrained forecaster](18_a_pretrained_forecaster.ipynb)
