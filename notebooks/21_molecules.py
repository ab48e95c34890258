# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -kernelspec,-jupytext.text_representation
# ---

# %% [markdown]
# # 21 · Molecules
#
# **Which is the first atom of a molecule?**

# %% [markdown] tags=["fragment"]
# None is. Hours come in a row and pixels in a grid, but atoms have only their bonds. To put them in
# an array we must number them, and that numbering means nothing.

# %% [markdown] tags=["notes"]
# **In this lesson** (about 40 minutes, and 25 for the lab) you will build networks that know this,
# and end with all four of our data sets in one picture. You need no chemistry.

# %% tags=["slide"]
import numpy as np
import pandas as pd

from course import evidence, nn, plots, progress
from course.claims import claim
from course.datasets import load_molecules
from course.datasets.molecules import ELEMENTS
from course.datasets.splits import Split
from course.exercises import check, guess, hint, solution
from course.metrics import mae
from course.scoreboard import Comparison
from course.supervised import ridge, train_networks

rng = np.random.default_rng(0)
molecules = load_molecules()
train, validation, test = molecules.split(seed=0)

plots.molecules(
    molecules.named("acetamide", "propan-1-ol", "propane"),
    title="The lower the number, the more readily a molecule dissolves in water",
)

# %% [markdown] tags=["fragment"]
# The number is the *hydration free energy*, in kcal/mol, and it has been measured for 642
# molecules. Each is a **graph**: its atoms are the **nodes**, and its bonds the **edges**.

# %% [markdown]
# Hydrogens are not nodes. Every other atom is a row of ten numbers: a 1 in the column of its
# element, and then how many hydrogens it carries. The bonds are an **adjacency matrix**, with a 1
# where two atoms are joined. A network gets the two side by side, padded with zeros to 24 atoms.
# Here is ethanol, CH₃–CH₂–OH.

# %%
ethanol = molecules.named("ethanol")
atoms, bonds = ethanol.atoms[0, :3], ethanol.bonds[0, :3, :3]
columns = ["to 0", "to 1", "to 2", *ELEMENTS, "hydrogens"]
pd.DataFrame(np.hstack([bonds, atoms]).astype(int), columns=columns).rename_axis("atom")


# %% [markdown]
# **Exercise.** Number the atoms in another order. Mind that an atom has both a row and a column in
# the adjacency matrix.


# %%
def renumbered_bonds(bonds, order):
    """Return the adjacency matrix that goes with atoms[order].

    renumbered_bonds(np.array([[0, 1, 1], [1, 0, 0], [1, 0, 0]]), np.array([1, 0, 2]))
    -> [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    """
    ...


check(renumbered_bonds)

# %% [markdown]
# ## Baselines, and a dense network
#
# The baselines are the median, and ridge regression on the flattened array. A serious rival is in
# the file: a physical simulation of each molecule among water molecules.

# %% [markdown]
# We score everything twice: as the file has the molecules, and with each one's atoms renumbered at
# random. They are the very same molecules.
#
# **Predict:** what will renumbering do to the dense network's error?

# %%
renumbering = guess("?", a="raise it by over 30%", b="raise it by 3 to 30%", c="next to nothing")

# %% tags=["slide"]
RECIPE = nn.Recipe(epochs=100, learning_rate=0.02, batch_size=32, loss="mae", one_cycle=True)
renumbered, networks = validation.renumbered(rng), {}
on_array = ridge(train.examples, validation.examples)
predictors = {
    "median": lambda some: np.full(len(some), np.median(train.measured)),
    "ridge": lambda some: on_array(some.graphs),
    "simulation": lambda some: some.simulated,
}


def compared(some, heading="validation"):
    estimates = {name: predict(some) for name, predict in predictors.items()}
    return Comparison.of_examples(f"FreeSolv, {heading}", some.measured, estimates, unit="kcal/mol")


def add(name, layers, encode=lambda some: some.graphs):
    """Train from three seeds, and return the table of validation MAEs so far."""
    splits = [Split(encode(some), some.measured) for some in (train, validation)]
    networks[name] = train_networks(layers, *splits, RECIPE, name=name)
    predictors[name] = lambda some: networks[name].predict(encode(some))
    both = {"as given": compared(validation), "renumbered": compared(renumbered)}
    names = list(both["as given"].errors)
    table = pd.DataFrame({key: map(one.score, names) for key, one in both.items()}, names)
    table["weights"] = [f"{networks[n].count_params():,}" if n in networks else "" for n in names]
    return table.rename_axis(columns="MAE (kcal/mol)")


dense_layers = [nn.Flatten(), nn.Dense(32, "relu"), nn.Dense(1)]
errors = add("dense", dense_layers)
errors.round(2)

# %%
rise = errors["renumbered"]["dense"] / errors["as given"]["dense"] - 1
renumbering.reveal(a=rise > 0.3, b=0.03 <= rise <= 0.3, c=rise < 0.03)

# %% tags=["nbval-check-output"]
claim(
    errors["as given"]["dense"] < errors["as given"]["ridge"], "as given, dense is ahead of ridge"
)
claim(
    errors["renumbered"]["dense"] > 0.8 * errors["renumbered"]["median"],
    "renumbered, it is about as bad as guessing the median",
)

# %% [markdown] tags=["fragment"]
# It had learnt the habits of whoever wrote the file, such as which atom tends to come last.

# %% [markdown]
# ## A sum has no order
#
# Renumbering is a symmetry, so we use lesson 20's recipe. The same dense layer on each atom is
# *equivariant*: reorder the atoms, and its outputs are reordered alike. A sum over the atoms is
# *invariant*. This network treats a molecule as a **set**: `DropEdges` cuts off the bonds' columns.
#
# **Predict:** with under 2% of the dense network's weights, how close will it come?

# %% tags=["slide", "show-code"]
set_layers = [nn.DropEdges(), nn.Dense(32, "relu"), nn.GlobalSumPooling1D(), nn.Dense(1)]
errors = add("set", set_layers)
errors.round(2)

# %% tags=["nbval-check-output"]
claim(np.isclose(*errors.loc["set", ["as given", "renumbered"]]), "the numbering changes nothing")
claim(
    errors["as given"]["set"] < 1.3 * errors["as given"]["dense"],
    "it about matches dense, or better",
)

# %% [markdown]
# Those 385 weights do as well as 26,177, or better, and come near the simulation. Yet a set has a
# blind spot. Among the training molecules with just the same atoms, we look for the two that differ
# most.

# %% tags=["slide"]
alike = pd.Series(train.measured).groupby([str(sorted(one.tolist())) for one in train.atoms])
widest = alike.get_group((alike.max() - alike.min()).idxmax())
pair = train[[widest.idxmin(), widest.idxmax()]]
print("the set network says:", networks["set"].predict(pair.graphs)[0].round(2))
plots.molecules(pair, title="The same atoms, joined in another way: a set cannot tell them apart")

# %% tags=["nbval-check-output"]
claim(np.isclose(*networks["set"].predict(pair.graphs)[0]), "it gives both the same answer")
claim(np.ptp(pair.measured) > 0.5, "yet their measured energies differ")


# %% [markdown]
# ## Messages along the bonds
#
# So let each atom hear from its neighbours first. With the adjacency matrix $A$ and the atoms' rows
# $H$, the product $AH$ adds up each atom's neighbours. One dense layer then reads that **message**
# beside the atom's own row:
#
# $$H' = \mathrm{ReLU}([\,H,\; AH\,]\,W + b)$$
#
# That is one round of **message passing**, and a network of such layers is a **graph neural
# network** (GNN).


# %% tags=["slide", "show-code"]
def one_round(bonds, atoms, kernel, bias):
    messages = bonds @ atoms
    return np.maximum(np.hstack([atoms, messages]) @ kernel + bias, 0)


print("the messages in ethanol:", (bonds @ atoms).astype(int), sep="\n")

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
layer = nn.MessagePassing(4, "relu")
by_layer = layer(ethanol.graphs)[0, :3, 24:]  # it hands the bonds on, in the first 24 columns
claim(np.allclose(one_round(bonds, atoms, *layer.get_weights()), by_layer), "the layer agrees")

# %% [markdown] tags=["notes"]
# The wiring is the molecule's own, and all atoms share the weights. Each round reaches one bond
# further.

# %% tags=["slide"]
plots.message_wiring(
    molecules.named("methyl acetate"), title="Each round lets an atom hear from one bond further"
)

# %% [markdown]
# **Predict:** how much of the set network's error will the bonds remove?

# %%
with_bonds = guess("?", a="under 15%", b="15 to 70%", c="over 70%")

# %% tags=["slide"]
graph_layers = [
    nn.MessagePassing(32, "relu"),
    nn.MessagePassing(32, "relu"),
    nn.DropEdges(),
    nn.GlobalSumPooling1D(),
    nn.Dense(1),
]
errors = add("graph", graph_layers)
print("on the pair, it says:", networks["graph"].predict(pair.graphs)[0].round(2))
errors.round(2)

# %%
removed = 1 - errors["as given"]["graph"] / errors["as given"]["set"]
with_bonds.reveal(a=removed < 0.15, b=0.15 <= removed <= 0.7, c=removed > 0.7)

# %% tags=["nbval-check-output"]
claim(np.isclose(*errors.loc["graph", ["as given", "renumbered"]]), "it too ignores the numbering")
claim(
    errors["as given"]["graph"] < 0.75 * errors["as given"]["set"],
    "messages improve on the set network",
)
claim(errors["as given"].idxmin() == "graph", "it is ahead of all so far, even of the simulation")


# %% [markdown]
# Other layers are message passing too. A convolution passes messages between neighbours in a grid.
# **Attention**, the heart of a Transformer, joins *every* item to every other, and works out the
# weight of each edge from what the two items hold. It suits data whose links you do not know.

# %% [markdown]
# **Exercise.** Build the network for any number of rounds.


# %%
def graph_network(units, rounds):
    """Return an nn.Sequential like graph_layers, with `rounds` ReLU rounds of `units` each.

    graph_network(16, 3).build((24, 34)) -> (1,)
    """
    ...


check(graph_network)

# %% [markdown]
# ## The prior, built by hand
#
# A count does not depend on the numbering either. Call an element with a given number of hydrogens
# an *atom type*, such as CH₃ or OH. We count the atoms of each type, and the bonds between each
# pair of types. Ridge gets both sets of counts, and the dense network only the first.
#
# **Predict:** how close will these come to the graph network?

# %% tags=["slide", "show-code"]
atom_types = np.unique(train.atoms[train.atoms.any(axis=-1)], axis=0)


def encode_types(some):  # (molecules, atoms, types), with a 1 for each atom's type
    return (some.atoms[:, :, None] == atom_types).all(axis=-1).astype(np.float32)


def count_atoms(some):
    return encode_types(some).sum(axis=1)


def count_atoms_and_bonds(some):
    bond_counts = encode_types(some).mT @ some.bonds @ encode_types(some)
    return np.hstack([count_atoms(some), bond_counts.reshape(len(some), -1)])


# %% tags=["slide"]
on_counts = ridge(*(Split(count_atoms_and_bonds(s), s.measured) for s in (train, validation)))
predictors["ridge on counts"] = lambda some: on_counts(count_atoms_and_bonds(some))
with_counts = add("dense on counts", dense_layers, encode=count_atoms)
with_counts.round(2)

# %% tags=["nbval-check-output"]
scores = with_counts["as given"]
claim(scores["ridge on counts"] < 0.85 * scores["dense"], "ridge on counts beats the dense network")
claim(scores["graph"] < 0.9 * scores["ridge on counts"], "the graph network is ahead of that ridge")
claim(scores["dense on counts"] < 1.3 * scores["graph"], "dense on counts comes close to it")

# %% jupyter={"source_hidden": true} tags=["nbval-check-output", "skip"]
# A check that the helper agrees. Run it, and read on.
claim(np.array_equal(count_atoms(validation), validation.count_atom_types(train)), "it agrees")

# %% [markdown] tags=["fragment"]
# On this random split, a few counts get most of the graph network's lead over the dense one. They
# are the baseline that a chemist would ask for.

# %% [markdown]
# ## Was the split too kind?
#
# Many molecules here are close relatives, such as alcohols that differ by one carbon. A random
# split puts relatives on both sides.
#
# Call molecules a *family* if they have the same atoms apart from carbon. We deal the training and
# validation molecules into three **folds**, and estimate each fold after training on the other
# two. That is **cross-validation**. We deal once at random, and once by whole families.

# %% [markdown]
# **Predict:** on families that it has never met, how will the graph network's error change?

# %%
strangers = guess(
    "?", a="it will fall", b="it will rise by up to a tenth", c="it will rise by more"
)

# %% tags=["slide"]
known = molecules.named(*train.names, *validation.names)
known_counts = count_atoms(known)
deals = {
    "at random": rng.permutation(len(known)) % 3,
    "by family": rng.permutation(known.families.max() + 1)[known.families] % 3,
}


def cross_validated(layers, inputs, folds):
    estimates = np.zeros(len(known))
    for fold in range(3):
        seen = Split(inputs[folds != fold], known.measured[folds != fold])
        trained = train_networks(layers, seen, seen, RECIPE, [fold])  # `seen` picks the epoch too
        estimates[folds == fold] = trained.predict(inputs[folds == fold])[0]
    return mae(estimates, known.measured)


by_deal = pd.DataFrame(mae(known.simulated, known.measured), ["simulation"], deals)
for deal, folds in progress.each(deals.items(), "cross-validation"):
    with progress.labelled(None):
        by_deal.loc["dense", deal] = cross_validated(dense_layers, known.graphs, folds)
        by_deal.loc["dense on counts", deal] = cross_validated(dense_layers, known_counts, folds)
        by_deal.loc["graph", deal] = cross_validated(graph_layers, known.graphs, folds)
by_deal.round(2).rename_axis(columns="MAE (kcal/mol)")

# %%
ratio = by_deal.loc["graph", "by family"] / by_deal.loc["graph", "at random"]
strangers.reveal(a=ratio < 1, b=1 <= ratio <= 1.1, c=ratio > 1.1)

# %% tags=["nbval-check-output"]
ours, physics = by_deal.loc["graph"], by_deal.loc["simulation"]
claim(ours["at random"] < 0.85 * physics["at random"], "among relatives, it beats the simulation")
claim(ours["by family"] > 1.2 * ours["at random"], "among strangers, its error is far higher")
claim(ours["by family"] < 0.75 * by_deal["by family"]["dense"], "it is still far ahead of dense")


# %% [markdown]
# Relatives helped every trained model, but not the simulation. The graph network still beats dense
# and the counts, but much or all of its lead over the simulation is gone.
# "It beats physics" holds for molecules like those that it has seen. Split your data in the way
# that the model will be used.

# %% [markdown]
# ## Lab: your own messages
#
# Here is a made-up property. For each atom that is not carbon, count the carbons that are **exactly
# three bonds away** by the shortest route, and add up the counts. The network may have only **one**
# round, so plain messages cannot reach that far. Write the layer that can.

# %% [markdown]
# ```python
# class Mine(nn.MessagePassing):
#     def messages(self, edges, nodes): ...  # what each atom hears
#     def messages_back(self, edges, nodes, d): ...  # the gradient at `nodes`
#
# layer = Mine(32, "relu")
# ```
#
# `edges` is (batch, atoms, atoms), and `nodes` is (batch, atoms, features). `d` is the loss's
# gradient at the messages, which training has to pass back. One rule is all that you need: if the
# messages are `M @ nodes`, the gradient at `nodes` is `M.mT @ d`. (`.mT` swaps the last two axes.)

# %% [markdown]
# `check` compares your gradient with **finite differences**: it nudges each number, and measures
# how far the output really moves. It also renumbers the atoms. Then it trains your layer, with a
# sum and one output after it. Get **under 0.14** of the median's error.


# %%
def far_messages():
    """Return one layer of your own class, with 32 ReLU units."""
    ...


check(far_messages)

# %% [markdown]
# ## The test, once
#
# This is a random fifth of the molecules, so it has relatives among the training ones.

# %%
on_test = compared(test, "test")
on_test

# %% tags=["nbval-check-output"]
claim(on_test.gain("graph", over="dense").verdict == "beats", "the graph network's lead holds")

# %% [markdown]
# ## Four data sets, one picture
#
# To end this part, we train the main models of all four data sets again, from one seed. It takes
# up to a minute. None is augmented, and the atoms are in the file's order.

# %% tags=["slide"]
four = evidence.compare_priors(seeds=1)
plot = plots.priors(four)
plot.figure.set_size_inches(9.2, 5.1)
plot

# %% tags=["nbval-check-output", "notes"]
error_table = np.array([[*map(result.error, result.errors)] for result in four.values()])
trivial, simple, dense, by_hand, architecture = error_table.T
claim((architecture < dense).all(), "on all four, the architecture prior is ahead of dense")
claim((by_hand[1:] < dense[1:]).all(), "on the last three, the hand-built prior is too")
claim(
    (by_hand - architecture < 0.5 * (dense - architecture))[1:].all(),
    "there it gets over half of the architecture's gain, or more than all of it",
)
claim(architecture[0] > 0.97 * simple[0], "on the weather, ridge regression does as well")

# %% [markdown]
# Those are the workbook's three ideas. Only a baseline tells you whether a score is good. A dense
# network can fail to beat one. And **a prior that fits beats having no prior, whether you build it
# by hand or into the architecture**. Neither way always wins, so try both.

# %% [markdown]
# ## Key points
#
# - For items with no order, use the same layer on each, and then a sum.
# - **Message passing** adds the links between them, and keeps the symmetry.
# - Counts of atoms and bonds are the same prior by hand, and a strong baseline.
# - A split that puts relatives on both sides flatters a trained model.

# %% [markdown]
# ## Check yourself
#
# <details><summary>Why a sum over the atoms, and not a mean?</summary>
#
# Both are invariant, but a mean hides how many atoms there are. Each part of a molecule adds its
# share to the energy, so the size matters.
#
# </details>

# %% [markdown]
# <details><summary>You will predict side effects of drugs that are unlike any in use. How do you
# split the known drugs?</summary>
#
# By family, so that the validation drugs are strangers too. A random split would promise too much.
#
# </details>

# %% [markdown] tags=["skip"]
# **Read next:** Gilmer and others, [Neural Message Passing for Quantum
# Chemistry](https://arxiv.org/abs/1704.01212) (2017), which puts several networks for molecules
# into this one form.
#
# **Next:** [22 · The project](22_the_project.ipynb)
