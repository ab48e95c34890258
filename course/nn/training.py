"""The training loop."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from course import progress
from course._plumbing.batches import batch_slices
from course._plumbing.threads import one_thread
from course.errors import CourseError, whole_number
from course.nn.adam import Adam, one_cycle
from course.nn.base import Layer
from course.nn.losses import (
    LOSSES,
    OUTPUT_ACTIVATIONS,
    Loss,
    binary_cross_entropy,
    cross_entropy,
    loss_function,
)
from course.nn.outputs import (
    compute_binary_error_rate,
    compute_error_rate,
    compute_output_mae,
    output_logits,
)
from course.nn.stacks import Bidirectional, Sequential

#: (inputs, targets). The inputs are an array, or anything that can be indexed like one.
type Data = tuple[Any, np.ndarray]


class Diverged(CourseError):
    """Training produced a number that is not finite."""


@dataclass(frozen=True)
class Recipe:
    """How to train. The defaults are the book's."""

    epochs: int = 10
    learning_rate: float = 0.001
    batch_size: int = 256
    #: A name, or a function (output, target) -> (value, gradient), like those in `losses`.
    loss: str | Loss = "mse"
    #: Raise the rate to `learning_rate`, then lower it to zero, instead of keeping it level.
    one_cycle: bool = False
    weight_decay: float = 0.0

    def __post_init__(self) -> None:
        whole_number("epochs", self.epochs)
        whole_number("batch_size", self.batch_size)
        if not self.learning_rate >= 0:
            raise CourseError(f"The learning rate cannot be {self.learning_rate}.")
        if not callable(self.loss) and self.loss not in LOSSES:
            raise CourseError(f"No loss {self.loss!r}. Give a function, or one of {[*LOSSES]}.")

    @property
    def is_classification(self) -> bool:
        """Whether `loss` is the name of a cross-entropy."""
        return loss_function(self.loss) in OUTPUT_ACTIVATIONS


@dataclass
class History:
    """The error in each epoch: the MAE or, for a classifier, the share it gets wrong.

    Several outputs for one target, such as quantiles, are scored by their median.
    `train` is averaged over the epoch's batches, while the weights were still moving.
    The validation lists are empty if there was no validation split.
    """

    train: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)
    #: The name of the error in `train` and `validation`: "MAE" or "error rate".
    metric: str = "MAE"
    #: A baseline's error on "training" and on "validation", if the caller of `fit` adds it.
    baseline_errors: dict[str, float] = field(default_factory=dict)

    @property
    def best_epoch(self) -> int:
        """The epoch with the lowest validation loss, or else the last one, counted from 1."""
        return int(np.argmin(self.validation_loss)) + 1 if self.validation else len(self.train)


def train_step(
    model: Layer, adam: Adam, loss: Loss, x: np.ndarray, y: np.ndarray, learning_rate: float
) -> tuple[float, np.ndarray]:
    """One step downhill on one batch. Returns the loss and the output from before the step."""
    output = model(x, training=True)
    value, gradient = loss(output, y)
    model.backward(gradient)
    adam.step(model.get_gradients(), learning_rate)
    return value, output


@contextmanager
def in_training(model: Layer) -> Iterator[None]:
    """Skips the gradient at the data, which nobody uses. Frees what was saved afterwards."""
    readers = list(_nearest_the_data(model))
    for layer in readers:
        layer.wants_d_x = False
    try:
        with one_thread():
            yield
    finally:
        for layer in model.walk():
            layer.wants_d_x = True
            layer.saved.clear()


def _nearest_the_data(layer: Layer) -> Iterator[Layer]:
    """The layers up to the first one with weights."""
    yield layer
    if type(layer) is Bidirectional:
        yield from layer.layers
    for inner in layer.layers if type(layer) is Sequential else []:
        yield from _nearest_the_data(inner)
        if inner.get_weights():
            break


def fit(
    model: Layer,
    train: Data,
    validation: Data | None,
    recipe: Recipe,
    seed: int = 0,
    error_scale: float = 1.0,
) -> History:
    """Train `model`, and leave it with the weights of its best validation epoch.

    A model that has weights goes on from them. With `validation=None`, the last epoch is kept.
    The history's errors are multiplied by `error_scale`, which returns a standardised target to
    its own units.
    """
    loss = loss_function(recipe.loss)
    inputs, targets = _to_arrays(train, loss)
    validation = None if validation is None else _to_arrays(validation, loss)
    if not model.built:
        model.build(inputs.shape[1:], seed)
    if not model.count_params():
        raise CourseError("This network has no weights to train. Add a Dense layer.")
    adam = Adam(model.get_weights(), recipe.weight_decay)
    shuffler = np.random.default_rng([seed, 1])  # a stream apart from the starting weights'
    batches = batch_slices(len(targets), recipe.batch_size)
    # `take` gathers the rows of an array faster than indexing does.
    is_array = isinstance(inputs, np.ndarray) and inputs.flags.c_contiguous
    gather_rows = partial(inputs.take, axis=0) if is_array else inputs.__getitem__
    steps = recipe.epochs * len(batches)
    is_classifier = _is_classifier(recipe, targets, model.output_shape)
    history = History(metric="error rate" if is_classifier else "MAE")
    compute_error = compute_error_rate if is_classifier else compute_output_mae
    if loss is binary_cross_entropy:
        compute_error = compute_binary_error_rate

    with (
        in_training(model),
        output_logits(model, recipe.loss),
        np.errstate(all="ignore"),
        progress.bar("training", steps) as bar,
    ):
        for epoch in range(1, recipe.epochs + 1):
            order, outputs = shuffler.permutation(len(targets)), []
            shuffled_targets = targets[order]
            for batch in batches:
                x, y = gather_rows(order[batch]), shuffled_targets[batch]
                share = one_cycle(adam.steps / steps) if recipe.one_cycle else 1
                value, output = train_step(model, adam, loss, x, y, share * recipe.learning_rate)
                _require_finite(value, "training", epoch, recipe)
                outputs.append(output.copy())  # a layer may reuse its buffer
                bar.update()
            train_error = compute_error(np.concatenate(outputs), shuffled_targets)
            history.train.append(error_scale * train_error)

            if validation is not None:
                output = predict(model, validation[0])
                history.validation_loss.append(loss(output, validation[1])[0])
                _require_finite(history.validation_loss[-1], "validation", epoch, recipe)
                history.validation.append(error_scale * compute_error(output, validation[1]))
            if history.best_epoch == epoch:
                best_weights = [weight.copy() for weight in model.get_weights()]
            bar.set_postfix_str(f"best epoch {history.best_epoch} of {epoch}", refresh=False)

    model.set_weights(best_weights)
    return history


def predict(model: Layer, inputs: Any, batch_size: int = 256) -> np.ndarray:
    """The model's output for every input, a batch at a time."""
    inputs = _to_indexable(inputs)
    with one_thread():
        outputs = [model(inputs[batch]) for batch in batch_slices(len(inputs), batch_size)]
    return np.concatenate(outputs)


def _to_indexable(inputs: Any) -> Any:
    """Return a list or a DataFrame as an array, so that it is indexed by row position."""
    return np.asarray(inputs) if isinstance(inputs, list) or hasattr(inputs, "iloc") else inputs


def _to_arrays(data: Data, loss: Loss) -> Data:
    inputs, targets = _to_indexable(data[0]), np.asarray(data[1])
    if len(inputs) != len(targets) or not len(inputs):
        raise CourseError(f"Give one target for each input. Got {len(targets)} for {len(inputs)}.")
    if loss is cross_entropy:
        if targets.dtype.kind not in "biuf" or (targets % 1).any():
            raise CourseError(
                "The targets of a cross-entropy must be class indices from 0, got values such as "
                f"{targets.flat[0]}. course.estimators.NetworkClassifier takes any labels."
            )
        targets = (targets[:, 0] if targets.shape[1:] == (1,) else targets).astype(int)
    return inputs, targets


def _is_classifier(recipe: Recipe, targets: np.ndarray, output_shape: tuple[int, ...]) -> bool:
    """With a loss of your own, it is if every target is the number of one of several outputs."""
    if not callable(recipe.loss):
        return recipe.is_classification
    classes = output_shape[-1] if output_shape else 1
    is_a_label = targets.ndim == 1 and targets.dtype.kind in "biu"
    return classes > 1 and is_a_label and 0 <= targets.min() <= targets.max() < classes


def _require_finite(loss: float, split: str, epoch: int, recipe: Recipe) -> None:
    if not math.isfinite(loss):
        raise Diverged(
            f"The {split} loss became {loss} in epoch {epoch}, so there is no score. Either the "
            f"learning rate ({recipe.learning_rate:g}) is so high that the weights blew up, or "
            "the data holds a NaN or a huge value."
        )
