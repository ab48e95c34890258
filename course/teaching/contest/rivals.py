"""What every board has beside the entries: two baselines, a dense network and one that fits."""

import numpy as np

from course import nn, progress
from course.metrics import mae
from course.supervised import ridge, train_networks
from course.teaching.contest.task import GRAPH, MEMORY, PATTERN, SET, Handout

MEDIAN, RIDGE, DENSE, FITTING = "the median", "ridge", "a dense network", "a network that fits"
#: The goal, as a multiple of the MAE of the network that fits.
GOAL_RATIO = 1.5
#: Each network is trained once with each of these, and validation picks the one that is kept.
RECIPES = [
    nn.Recipe(40, rate, batch_size=32, one_cycle=True, weight_decay=decay)
    for rate, decay in [(0.003, 0), (0.03, 0), (0.03, 0.1), (0.03, 1)]
]
#: Each is followed by nn.Dense(1).
PRIORS: dict[str, list[nn.Layer]] = {
    MEMORY: [nn.DropEdges(), nn.LSTM(8)],
    PATTERN: [nn.DropEdges(), nn.Conv1D(16, 6, "relu"), nn.GlobalMaxPooling1D()],
    SET: [nn.DropEdges(), nn.Dense(16, "relu"), nn.GlobalAveragePooling1D()],
    GRAPH: [nn.MessagePassing(32, "relu"), nn.DropEdges(), nn.GlobalAveragePooling1D()],
}


def rivals(data: Handout, structure: str) -> dict[str, np.ndarray]:
    """Predictions for the test, learnt from the handout alone. The first is the baseline's."""
    dense = [nn.Flatten(), nn.Dense(32, "relu")]
    return {
        MEDIAN: np.full(len(data.ids), np.median(data.train.targets)),
        RIDGE: ridge(data.train, data.validation)(data.test_inputs),
        DENSE: tuned(data, dense, [nn.DropEdges(), *dense]),  # with the links, and without
        FITTING: tuned(data, PRIORS[structure]),
    }


def tuned(data: Handout, *architectures: list[nn.Layer]) -> np.ndarray:
    """Predictions for the test, by the architecture and the recipe that do best on validation."""
    with progress.labelled(None):
        tries = [
            train_networks([*layers, nn.Dense(1)], data.train, data.validation, recipe, [seed])
            for layers in architectures
            for seed, recipe in enumerate(RECIPES)
        ]
    inputs, targets = data.validation
    best = min(tries, key=lambda networks: mae(networks.predict(inputs)[0], targets))
    return best.predict(data.test_inputs)[0]
