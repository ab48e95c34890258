"""The third idea on four data sets, each scored on its validation split.

Every comparison has five rows, named "role: model": the trivial baseline, a simple model and a
dense network with no prior, the prior built by hand, and the prior built into the architecture.
tests/test_evidence.py holds the layers and recipes equal to those of lessons 11 and 19 to 21.
"""

from dataclasses import replace

import numpy as np

from course import classifiers, models, nn
from course.datasets import load_molecules, load_river, load_weather
from course.datasets.digits import deskew_images, digits_on_canvas, moved_at_random
from course.datasets.splits import Split
from course.network import Network
from course.plots.priors import ARCHITECTURE, BASELINE, BY_HAND, NO_PRIOR
from course.river import compute_river_features, days_of, median_for_the_date, river_windows
from course.scoreboard import PERSISTENCE, Comparison, Scoreboard
from course.supervised import nearest_neighbour, ridge, train_networks
from course.task import Task
from course.uncertainty import block_bootstrap

WEATHER_DENSE = [nn.Flatten(), nn.Dense(16, "relu"), nn.Dense(1)]
LSTM = [nn.LSTM(16), nn.Dense(1)]

RIVER_RECIPE = nn.Recipe(12, 0.03, batch_size=128, loss="mae", one_cycle=True)
RIVER_DENSE = [nn.Flatten(), nn.Dense(32, "relu"), nn.Dense(32, "relu"), nn.Dense(1)]
#: (days in the window, weight decay), as lesson 19's grid search selects them on the real river.
RIVER_DENSE_SETTINGS, RIVER_LSTM_SETTINGS = (30, 0.3), (150, 0)

DIGITS_DENSE = [nn.Flatten(), nn.Dense(32, "relu"), nn.Dense(10)]
DIGITS_CONVNET = [
    nn.ZeroPadding2D(2),
    nn.Conv2D(8, 5, "relu"),
    nn.MaxPooling2D(2),
    nn.Conv2D(80, 5, "relu"),
    nn.GlobalMaxPooling2D(),
    nn.Dense(10),
]

MOLECULES_RECIPE = nn.Recipe(100, 0.02, batch_size=32, loss="mae", one_cycle=True)
MOLECULES_DENSE = [nn.Flatten(), nn.Dense(32, "relu"), nn.Dense(1)]
MOLECULES_GRAPH = [
    nn.MessagePassing(32, "relu"),
    nn.MessagePassing(32, "relu"),
    nn.DropEdges(),
    nn.GlobalSumPooling1D(),
    nn.Dense(1),
]


def compare_priors(seeds: int = 3, station: str | None = None) -> dict[str, Comparison]:
    """Train each network from `seeds` seeds, and return the comparisons by their questions."""
    return {
        "Weather: how warm tomorrow?": compare_on_weather(seeds, station),
        "River: how much water today?": compare_on_river(seeds),
        "Digits, moved after training": compare_on_digits(seeds),
        "Molecules: how readily dissolved?": compare_on_molecules(seeds),
    }


def all_four(seeds: int = 3, station: str | None = None) -> dict[str, Comparison]:
    """As `compare_priors`, with three rows: the two models with no prior, and the architecture."""
    comparisons = compare_priors(seeds, station)
    for comparison in comparisons.values():
        _, simple, dense, _, architecture = comparison.errors
        comparison.errors = {row: comparison.errors[row] for row in (simple, dense, architecture)}
        comparison.baseline = simple
    return comparisons


def compare_on_weather(seeds: int, station: str | None = None) -> Comparison:
    """Lesson 11: one recipe for the three networks, and 120 hours unless the name says 24."""

    def build_network(layers: list[nn.Layer], window: int | None = None) -> Network:
        return Network(layers, models.QUICK, standardise_target=True, window=window)

    forecasters = {
        f"{NO_PRIOR}: ridge regression": models.MODELS["linear"](),
        f"{NO_PRIOR}: dense": build_network(WEATHER_DENSE),
        f"{BY_HAND}: dense on the last 24 hours": build_network(WEATHER_DENSE, window=24),
        f"{ARCHITECTURE}: LSTM": build_network(LSTM),
    }
    board = Scoreboard(Task(load_weather(station))).add_all(forecasters, seeds)
    baseline = f"{BASELINE}: {PERSISTENCE}"
    errors = {baseline: board.errors(PERSISTENCE)}
    errors |= {name: board.errors(name) for name in forecasters}
    return replace(board.comparison(), errors=errors, baseline=baseline, remarks={})


def compare_on_river(seeds: int) -> Comparison:
    """Lesson 19, whose final runs also start from seed 1, since seed 0 selected the settings."""
    river = load_river()

    def predict_flow(
        layers: list[nn.Layer], days: int, decay: float, features: np.ndarray | None = None
    ) -> np.ndarray:
        train, validation, _ = river_windows(river, days, features)
        recipe = replace(RIVER_RECIPE, weight_decay=decay)
        networks = train_networks(layers, train, validation, recipe, range(1, seeds + 1), "river")
        return networks.predict(validation.inputs)

    train, validation, _ = river_windows(river, 150)
    dates, features = days_of(river, "validation").index, compute_river_features(river)
    predictions = {
        f"{BASELINE}: median for the date": median_for_the_date(river)[dates],
        f"{NO_PRIOR}: ridge regression": ridge(train, validation)(validation.inputs).clip(min=0),
        f"{NO_PRIOR}: dense, tuned": predict_flow(RIVER_DENSE, *RIVER_DENSE_SETTINGS),
        f"{BY_HAND}: dense on snow and averages": predict_flow(RIVER_DENSE, 1, 0, features),
        f"{ARCHITECTURE}: LSTM": predict_flow(LSTM, *RIVER_LSTM_SETTINGS),
    }
    heading = f"{river.attrs['name']}, validation"
    return Comparison.of_examples(
        heading, validation.targets, predictions, unit="mm", interval=block_bootstrap
    )


def compare_on_digits(seeds: int) -> Comparison:
    """Lesson 20: trained on centred digits, and scored on moved ones."""
    train, validation, _ = digits_on_canvas()
    moved = moved_at_random(validation.inputs, np.random.default_rng(0))

    def predict_digits(layers: list[nn.Layer]) -> np.ndarray:
        networks = train_networks(layers, train, validation, classifiers.RECIPE, seeds, "digits")
        return networks.predict(moved)

    deskewed = Split(deskew_images(train.inputs), train.targets)
    predictions = {
        f"{BASELINE}: majority class": np.full(len(moved), np.bincount(train.targets).argmax()),
        f"{NO_PRIOR}: nearest neighbour": nearest_neighbour(train, moved),
        f"{NO_PRIOR}: dense": predict_digits(DIGITS_DENSE),
        f"{BY_HAND}: centred, upright neighbour": nearest_neighbour(deskewed, deskew_images(moved)),
        f"{ARCHITECTURE}: convnet": predict_digits(DIGITS_CONVNET),
    }
    return Comparison.of_examples("MNIST, validation", validation.targets, predictions, "accuracy")


def compare_on_molecules(seeds: int) -> Comparison:
    """Lesson 21, with the atoms in the file's order, which is the dense network's best case."""
    train, validation, _ = load_molecules().split()

    def predict_energies(layers: list[nn.Layer], known: Split, new: Split) -> np.ndarray:
        networks = train_networks(layers, known, new, MOLECULES_RECIPE, seeds, "molecules")
        return networks.predict(new.inputs)

    graphs = train.examples, validation.examples
    counts = [Split(part.count_atom_types(train), part.measured) for part in (train, validation)]
    predictions = {
        f"{BASELINE}: median": np.full(len(validation), np.median(train.measured)),
        f"{NO_PRIOR}: ridge regression": ridge(*graphs)(validation.graphs),
        f"{NO_PRIOR}: dense": predict_energies(MOLECULES_DENSE, *graphs),
        f"{BY_HAND}: dense on counts of atoms": predict_energies(MOLECULES_DENSE, *counts),
        f"{ARCHITECTURE}: graph network": predict_energies(MOLECULES_GRAPH, *graphs),
    }
    heading = "FreeSolv, validation"
    return Comparison.of_examples(heading, validation.measured, predictions, unit="kcal/mol")
