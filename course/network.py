"""A neural network as a forecaster."""

import copy
import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from course import nn
from course.forecaster import Forecaster
from course.forecaster.windowed import Features, Pairs, Windowed
from course.task.windows import Windows
from course.trained_network import TargetEncoder, TrainedNetwork

logger = logging.getLogger(__name__)


class Network(Windowed):
    """Trains `layers` by `recipe` on a task's scaled windows.

    standardise_target: train on a target of mean 0 and spread 1, not in its own units.
    initial_weights: start from these, not from random ones.
    `window`, `baseline` and `features` are as for `Windowed`.

    >>> from course.datasets import load_co2
    >>> from course.task import Task
    >>> task = Task(load_co2(), lookback=12, horizon=1)
    >>> network = Network([nn.LSTM(4), nn.Dense(1)], nn.Recipe(epochs=2)).fit(task)
    >>> network.predict(task, task.rows("validation")[:5]).shape
    (5,)
    """

    random = True

    def __init__(
        self,
        layers: Sequence[nn.Layer],
        recipe: nn.Recipe | None = None,
        standardise_target: bool = False,
        window: int | None = None,
        baseline: Forecaster | None = None,
        features: Features | None = None,
        initial_weights: Sequence[np.ndarray] | None = None,
    ) -> None:
        super().__init__(window, baseline, features)
        # A copy, so that two networks made from one list do not train each other's weights.
        self.model = copy.deepcopy(nn.Sequential(layers))
        self.recipe, self.standardise_target = recipe or nn.Recipe(), standardise_target
        self.initial_weights = initial_weights

    def learn(self, train: Pairs, validation: Pairs, seed: int) -> None:
        encoder = TargetEncoder()
        if self.standardise_target:
            encoder = TargetEncoder.fit_regression(train[1])
        if self.baseline:  # an output of 0 must leave the baseline's forecast unchanged
            encoder = replace(encoder, mean=0.0)
        self.model.build(train[0].shape[1:], seed)
        if self.initial_weights is not None:
            self.model.set_weights(self.initial_weights)
        self.network = TrainedNetwork.fit(self.model, encoder, train, validation, self.recipe, seed)
        self.history = self.network.history
        logger.debug("trained with seed %d", seed, extra={"network": self})

    def apply(self, windows: Windows | np.ndarray) -> np.ndarray:
        return self.network.predict(windows)
