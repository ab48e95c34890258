"""Adam: gradient descent in which each weight sets its own pace."""

import logging
import math

import numpy as np

logger = logging.getLogger(__name__)


class Adam:
    """Steps along the recent average gradient, divided by its recent typical size.

    The constants are Keras' defaults. `weight_decay` shrinks the weights a little at each step.
    """

    beta_1, beta_2, epsilon = 0.9, 0.999, 1e-7

    def __init__(self, weights: list[np.ndarray], weight_decay: float = 0.0) -> None:
        self.weights, self.weight_decay, self.steps = weights, weight_decay, 0
        # One vector for all the weights takes fewer NumPy calls than an array for each.
        self.mean = np.zeros_like(np.concatenate(weights, axis=None))
        self.square, self.update = np.zeros_like(self.mean), np.zeros_like(self.mean)
        parts = np.split(self.update, np.cumsum([weight.size for weight in weights[:-1]]))
        #: A view of `update` in the shape of each array of weights.
        self.updates = [
            part.reshape(weight.shape) for part, weight in zip(parts, weights, strict=True)
        ]
        logger.debug("Adam starts on %d arrays of weights", len(weights))

    def step(self, gradients: list[np.ndarray], learning_rate: float) -> None:
        """Update the weights in place."""
        self.steps += 1
        # Both averages start at zero, which makes them too small at first. This undoes that.
        correction = math.sqrt(1 - self.beta_2**self.steps) / (1 - self.beta_1**self.steps)
        gradient, mean, square = np.concatenate(gradients, axis=None), self.mean, self.square
        mean += (1 - self.beta_1) * (gradient - mean)
        square += (1 - self.beta_2) * (gradient * gradient - square)
        self.update[:] = learning_rate * correction * mean / (np.sqrt(square) + self.epsilon)
        for weight, update in zip(self.weights, self.updates, strict=True):
            if self.weight_decay:
                weight *= 1 - learning_rate * self.weight_decay
            weight -= update


def one_cycle(done: float) -> float:
    """The share of the peak learning rate when `done` of training is over: up, then down to 0."""
    warm_up = 0.2
    if done < warm_up:
        return 0.05 + 0.95 * done / warm_up
    return (1 + math.cos(math.pi * (done - warm_up) / (1 - warm_up))) / 2
