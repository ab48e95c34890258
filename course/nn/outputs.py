"""Interpret a network's output during training: as logits, and as an error for the history."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from course.errors import CourseError
from course.nn.base import Layer
from course.nn.losses import OUTPUT_ACTIVATIONS, Loss, loss_function, mean_absolute_error
from course.nn.stacks import get_output_layer


@contextmanager
def output_logits(model: Layer, loss: str | Loss) -> Iterator[None]:
    """Inside this block, `model` omits the final softmax or sigmoid if `loss` is a cross-entropy.

    As in Keras, that loss is computed from logits, because a probability can underflow to 0.
    Raises CourseError if the activation does not belong to the loss, or is not the last operation.
    """
    layer: Any = [inner for inner in model.walk() if inner.weights][-1]
    activation = getattr(layer, "activation", None)
    expected = OUTPUT_ACTIVATIONS.get(loss_function(loss))
    # "cross_entropy" takes any output for logits, unless it comes from a softmax.
    probability_activations = ["softmax"] if loss == "cross_entropy" else ["softmax", "sigmoid"]
    if expected is None or activation not in probability_activations:
        yield
        return
    is_last = layer is get_output_layer(model)
    if activation != expected or not is_last:
        raise CourseError(
            f"With loss={loss!r}, the last layer's activation must be {expected!r} or None, and no "
            f"layer may follow it. Remove activation={activation!r} from {layer!r}."
        )
    layer.activation = None
    try:
        yield
    finally:
        layer.activation = activation


def compute_error_rate(logits: np.ndarray, target: np.ndarray) -> float:
    """Return the fraction of wrong classes. `target` holds class indices or one-hot labels."""
    classes = target.argmax(axis=1) if target.ndim == 2 else target
    return float((logits.argmax(axis=1) != classes).mean())


def compute_binary_error_rate(logits: np.ndarray, target: np.ndarray) -> float:
    """Return the fraction of `logits` whose sign disagrees with the 0 or 1 in `target`."""
    return float(((logits.ravel() > 0) != (target.ravel() > 0.5)).mean())


def compute_output_mae(output: np.ndarray, target: np.ndarray) -> float:
    """Return the MAE. Several outputs for each target, such as quantiles, count as their median."""
    if output.size > target.size:
        output = np.median(output.reshape(*target.shape, -1), axis=-1)
    return mean_absolute_error(output, target)[0]
