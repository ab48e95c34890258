"""The training path that forecasters, scikit-learn estimators and the lessons' helpers share."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from course import nn
from course.errors import CourseError
from course.feature_scaling import fit_normalization, normalize_inputs
from course.nn.activations import sigmoid, softmax
from course.nn.base import Shape, shown
from course.nn.conv import Conv
from course.nn.pooling import MaxPooling
from course.nn.stacks import get_output_layer
from course.nn.training import Data

#: Training has diverged if its MAE exceeds this multiple of the target's standard deviation.
MAX_RELATIVE_ERROR = 100
#: Layers that pass their input values on to the next layer.
PASS_THROUGH_LAYERS = (nn.Sequential, nn.Bidirectional, nn.Flatten, nn.Dropout, MaxPooling)
#: Layers that take standardised values. Any other, such as a graph layer or one of the user's,
#: may depend on the raw values.
STANDARDISED_INPUT_LAYERS = (
    nn.Dense,
    Conv,
    nn.ZeroPadding2D,
    nn.Recurrent,
    nn.MultiHeadAttention,
    nn.PositionEmbedding,
    nn.LayerNormalization,
)


@dataclass(frozen=True)
class TargetEncoder:
    """Maps labels to their indices in the sorted `classes`. Without classes, it standardises."""

    classes: np.ndarray | None = None
    mean: float = 0.0
    std: float = 1.0

    @classmethod
    def fit_regression(cls, targets: np.ndarray) -> Self:
        """Return the encoder that gives `targets` a mean of 0 and a standard deviation of 1."""
        return cls(mean=float(targets.mean()), std=float(targets.std()) or 1.0)

    def encode(self, targets: np.ndarray) -> np.ndarray:
        if self.classes is not None:
            return np.searchsorted(self.classes, targets)
        return (targets - self.mean) / self.std


@dataclass
class TrainedNetwork:
    """A trained `model`, with the `encoder` of its targets and its learning curves."""

    model: nn.Sequential
    encoder: TargetEncoder
    history: nn.History

    @classmethod
    def fit(
        cls,
        model: nn.Sequential,
        encoder: TargetEncoder,
        train: Data,
        validation: Data | None,
        recipe: nn.Recipe,
        seed: int,
    ) -> Self:
        """Train `model` in place, on the inputs as they are and on the encoded targets."""
        train = train[0], encoder.encode(train[1])
        if validation is not None:
            validation = validation[0], encoder.encode(validation[1])
        return cls(model, encoder, nn.fit(model, train, validation, recipe, seed, encoder.std))

    def predict(self, inputs: Any, batch_size: int = 256) -> np.ndarray:
        """Return a label or a value for each input, or (examples, outputs) for several outputs."""
        if self.encoder.classes is not None:
            return self.encoder.classes[
                self.predict_probabilities(inputs, batch_size).argmax(axis=1)
            ]
        output = nn.predict(self.model, inputs, batch_size).astype(float)
        values = self.encoder.mean + self.encoder.std * output
        return values[:, 0] if values.shape[1] == 1 else values

    def predict_probabilities(self, inputs: Any, batch_size: int = 256) -> np.ndarray:
        """Return the probability of each class, with shape (examples, classes)."""
        output = nn.predict(self.model, inputs, batch_size).astype(float)
        activation = getattr(get_output_layer(self.model), "activation", None)
        if self.encoder.classes is not None and len(self.encoder.classes) > output.shape[1]:
            # One output for two classes belongs to class 1.
            positive = output if activation == "sigmoid" else sigmoid(output)
            return np.hstack([1 - positive, positive])
        if activation == "softmax":
            return output / output.sum(axis=1, keepdims=True)  # removes float32's rounding
        return softmax(output)


def make_label_encoder(
    labels: np.ndarray, layers: Sequence[nn.Layer], input_shape: Shape
) -> TargetEncoder:
    """Return the encoder of the sorted `labels`, or of every output if they are output indices.

    A network with ten outputs can thus be trained on only some of the ten digits.
    """
    output_count = math.prod(copy.deepcopy(nn.Sequential(layers)).build(input_shape))
    are_indices = labels.dtype.kind in "iu" and labels[0] >= 0 and labels[-1] < output_count
    return TargetEncoder(np.arange(output_count) if are_indices else labels)


def train_network(
    layers: Sequence[nn.Layer],
    encoder: TargetEncoder,
    train: Data,
    validation: Data | None,
    recipe: nn.Recipe,
    seed: int,
) -> TrainedNetwork:
    """Train a copy of `layers` on validated examples, standardising the inputs if they need it.

    The standardisation becomes the first layer of the result, which therefore takes raw inputs.
    Raises CourseError if the last layer's size does not suit the targets.
    """
    model, input_shape = copy.deepcopy(nn.Sequential(layers)), train[0].shape[1:]
    model.build(input_shape, seed)
    recipe = _match_loss_to_output(model, encoder, recipe)

    other_layers = (layer for layer in model.walk() if not isinstance(layer, PASS_THROUGH_LAYERS))
    may_standardise = isinstance(next(other_layers, None), STANDARDISED_INPUT_LAYERS)
    normalization = fit_normalization(train[0]) if may_standardise else None
    train = normalize_inputs(train[0], normalization), train[1]
    if validation is not None:
        validation = normalize_inputs(validation[0], normalization), validation[1]

    network = TrainedNetwork.fit(model, encoder, train, validation, recipe, seed)
    kept_error = network.history.train[network.history.best_epoch - 1]
    if kept_error > MAX_RELATIVE_ERROR * encoder.std:
        raise nn.Diverged(
            f"Training diverged: the MAE is {kept_error:.3g}, for a target with a standard "
            f"deviation of {encoder.std:.3g}. Lower learning_rate={recipe.learning_rate:g}."
        )
    splits = {"training": train} | ({"validation": validation} if validation else {})
    for split, (_, targets) in splits.items():
        network.history.baseline_errors[split] = _score_constant(train[1], targets, encoder)
    if normalization:
        normalization.build(input_shape)
        model.layers.insert(0, normalization)
    return network


def _score_constant(
    train_targets: np.ndarray, targets: np.ndarray, encoder: TargetEncoder
) -> float:
    """Return the error on `targets` of the median or the majority class of `train_targets`."""
    if encoder.classes is None:
        return float(np.abs(targets - np.median(train_targets.astype(float))).mean())
    classes, counts = np.unique(train_targets, return_counts=True)
    return float((targets != classes[counts.argmax()]).mean())


def _match_loss_to_output(
    model: nn.Sequential, encoder: TargetEncoder, recipe: nn.Recipe
) -> nn.Recipe:
    """Check the output shape, and return `recipe` with the cross-entropy that suits it."""
    activation = getattr(get_output_layer(model), "activation", None)
    if encoder.classes is None:
        if activation is not None:
            raise CourseError(
                "The last of layers must have no activation for a regression, because the target "
                f"is standardised to a mean of 0. Remove activation={activation!r}."
            )
        if not callable(recipe.loss):  # a quantile loss, for example, takes several outputs
            _require_output_size(model.output_shape, 1, "for a regression")
        return recipe
    class_count = len(encoder.classes)
    is_binary = activation == "sigmoid" or recipe.loss == "binary_crossentropy"
    if is_binary and class_count == 2 and model.output_shape == (1,):
        loss = "binary_crossentropy"
    else:
        _require_output_size(model.output_shape, class_count, f"for {class_count} classes")
        loss = (
            "cross_entropy" if recipe.loss == "cross_entropy" else "sparse_categorical_crossentropy"
        )
    return recipe if callable(recipe.loss) else replace(recipe, loss=loss)


def _require_output_size(output_shape: Shape, unit_count: int, reason: str) -> None:
    if output_shape != (unit_count,):
        advice = " Put a Flatten or a global pooling layer before it." * (len(output_shape) > 1)
        raise CourseError(
            f"layers must end with Dense({unit_count}) {reason}, but their output has shape "
            f"{shown(output_shape)}.{advice}"
        )
