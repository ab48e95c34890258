"""A loss takes (output, target) and returns its mean value and its gradient at the output."""

from collections.abc import Callable

import numpy as np

from course.errors import CourseError
from course.nn.activations import sigmoid

type Loss = Callable[[np.ndarray, np.ndarray], tuple[float, np.ndarray]]


def mean_squared_error(output: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    error = output - _match_shape(target, output)
    return float(np.square(error).sum()) / error.size, error * (2 / error.size)


def mean_absolute_error(output: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    error = output - _match_shape(target, output)
    return float(np.abs(error).sum()) / error.size, np.sign(error) / error.size


def cross_entropy(output: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    """For classifiers: `output` (batch, classes) holds scores, `target` (batch,) the classes."""
    has_right_shape = output.ndim == 2 and target.shape == output.shape[:1]
    if not has_right_shape or not 0 <= target.min() <= target.max() < output.shape[1]:
        raise CourseError(
            f"The network's output has shape {output.shape}, but the labels have shape "
            f"{target.shape} and run from {target.min()} to {target.max()}."
        )
    log_probability = _log_softmax(output)
    flat_index = np.arange(0, output.size, output.shape[1]) + target  # of each actual class
    gradient = np.exp(log_probability).ravel()
    gradient[flat_index] -= 1
    loss = -float(log_probability.take(flat_index).sum()) / len(target)
    return loss, gradient.reshape(output.shape) / len(target)


def categorical_cross_entropy(output: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    """As `cross_entropy`, for a `target` (batch, classes) of one-hot labels or probabilities."""
    if output.ndim != 2 or output.shape != target.shape:
        raise CourseError(
            f"categorical_crossentropy needs one-hot targets of the output's shape {output.shape}, "
            f"got {target.shape}. For class indices, use sparse_categorical_crossentropy."
        )
    log_probability, target = _log_softmax(output), target.astype(output.dtype)
    gradient = np.exp(log_probability) * target.sum(axis=1, keepdims=True) - target
    return float(-(target * log_probability).sum() / len(target)), gradient / len(target)


def binary_cross_entropy(output: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    """For two classes: `output` (batch, 1) holds the logit of class 1, and `target` 0 or 1."""
    target = _match_shape(target, output)
    if not 0 <= target.min() <= target.max() <= 1:
        raise CourseError(
            f"binary_crossentropy needs targets from 0 to 1, got {target.min():g} to "
            f"{target.max():g}. For more classes, use sparse_categorical_crossentropy."
        )
    losses = np.logaddexp(0, output) - target * output
    return float(losses.mean()), (sigmoid(output) - target) / output.size


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    # The shift prevents overflow. NumPy finds the maxima of short rows faster in Fortran order.
    shifted = logits - np.asfortranarray(logits).max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def _match_shape(target: np.ndarray, output: np.ndarray) -> np.ndarray:
    if output.shape not in (target.shape, (*target.shape, 1)):
        raise CourseError(
            f"The network's output has shape {output.shape}, but the targets have shape "
            f"{target.shape}. Does it need a Flatten, or a last layer of Dense(1)?"
        )
    return target.reshape(output.shape).astype(output.dtype, copy=False)


LOSSES: dict[str, Loss] = {
    "mse": mean_squared_error,
    "mae": mean_absolute_error,
    "cross_entropy": cross_entropy,
    # Keras' names:
    "mean_squared_error": mean_squared_error,
    "mean_absolute_error": mean_absolute_error,
    "sparse_categorical_crossentropy": cross_entropy,
    "categorical_crossentropy": categorical_cross_entropy,
    "binary_crossentropy": binary_cross_entropy,
}
#: Each classification loss takes logits. This is the activation that makes them probabilities.
OUTPUT_ACTIVATIONS: dict[Loss, str] = {
    cross_entropy: "softmax",
    categorical_cross_entropy: "softmax",
    binary_cross_entropy: "sigmoid",
}


def loss_function(loss: str | Loss) -> Loss:
    """One of ours by name, or yours. Yours gets a target of the output's shape, where that fits."""
    if not callable(loss):
        return LOSSES[loss]

    def checked(output: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
        matching = target.reshape(output.shape) if target.size == output.size else target
        answer = loss(output, matching)
        shapes = [np.shape(part) for part in answer] if isinstance(answer, tuple) else None
        if shapes != [(), output.shape]:
            raise CourseError(
                "A loss returns two things: one number, and its gradient, in the output's shape "
                f"{output.shape}. Yours returned {f'shapes {shapes}' if shapes else 'one thing'}."
            )
        return float(answer[0]), np.asarray(answer[1], output.dtype)

    return checked
