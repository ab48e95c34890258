"""The bends that follow a layer's weighted sums."""

from collections.abc import Callable

import numpy as np

from course.errors import CourseError

HALF = np.array(0.5, np.float32)  # NumPy would convert a plain number again at every call


def sigmoid(z: np.ndarray) -> np.ndarray:
    """From 0 to 1. The same as 1 / (1 + exp(-z)), but it cannot overflow."""
    return HALF * np.tanh(HALF * z) + HALF


def softmax(z: np.ndarray) -> np.ndarray:
    """Convert logits to probabilities that sum to 1 along the last axis."""
    exponentials = np.exp(z - z.max(axis=-1, keepdims=True))  # the shift prevents overflow
    return exponentials / exponentials.sum(axis=-1, keepdims=True)


#: Each is a function, and its way back: from its output y and the gradient there, to its input's.
ACTIVATIONS: dict[str | None, tuple[Callable[..., np.ndarray], ...]] = {
    None: (lambda z: z, lambda y, d_y: d_y),
    "relu": (lambda z: z.clip(0, np.inf), lambda y, d_y: d_y * (y > 0)),
    "tanh": (np.tanh, lambda y, d_y: d_y * (1 - y**2)),
    "sigmoid": (sigmoid, lambda y, d_y: d_y * y * (1 - y)),
    "softmax": (softmax, lambda y, d_y: y * (d_y - (d_y * y).sum(axis=-1, keepdims=True))),
}


def activate(name: str | None, z: np.ndarray) -> np.ndarray:
    return ACTIVATIONS[name][0](z)


def back_through(name: str | None, y: np.ndarray, d_y: np.ndarray) -> np.ndarray:
    return ACTIVATIONS[name][1](y, d_y)


def checked_activation(name: str | None) -> str | None:
    if name == "linear":  # Keras' name for no activation
        return None
    if name not in list(ACTIVATIONS):
        raise CourseError(f"activation must be one of {['linear', *ACTIVATIONS]}, got {name!r}.")
    return name
