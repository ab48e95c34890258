"""Scores for classifiers, and a small network to put beside their baselines."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from course import nn
from course._plumbing.validation import require_same_row_order, validate_examples
from course.datasets.bundled import Examples
from course.errors import CourseError
from course.trained_network import make_label_encoder, train_network

RECIPE = nn.Recipe(
    epochs=6, learning_rate=0.01, batch_size=64, loss="cross_entropy", one_cycle=True
)


def confusion_matrix(predicted: ArrayLike, actual: ArrayLike) -> np.ndarray:
    """Counts: a row for each actual class, and a column for each predicted one, from class 0."""
    require_same_row_order({"predicted": predicted, "actual": actual})
    predicted, actual = np.asarray(predicted), np.asarray(actual)
    if predicted.shape != actual.shape or actual.ndim != 1 or not actual.size:
        raise CourseError(
            f"Give one prediction for each label. The shapes are {predicted.shape} "
            f"and {actual.shape}."
        )
    both = np.stack([actual, predicted])
    if both.dtype.kind not in "biuf" or not (both >= 0).all() or (both % 1).any():
        raise CourseError("Classes are whole numbers from 0, or False and True.")
    counts = np.zeros((max(int(both.max()) + 1, 2),) * 2, int)
    np.add.at(counts, tuple(both.astype(int)), 1)
    return counts


def accuracy(predicted: ArrayLike, actual: ArrayLike) -> float:
    """The share of answers that are right."""
    counts = confusion_matrix(predicted, actual)
    return float(counts.trace() / counts.sum())


def balanced_accuracy(predicted: ArrayLike, actual: ArrayLike) -> float:
    """The share found of each class that occurs, averaged over those classes."""
    counts = confusion_matrix(predicted, actual)
    sizes = counts.sum(axis=1)
    return float((counts.diagonal()[sizes > 0] / sizes[sizes > 0]).mean())


def train_and_predict(
    examples: Examples, layers: Sequence[nn.Layer] | None = None, seed: int = 0
) -> np.ndarray:
    """Train a network on the training examples, and return its classes for the validation ones.

    The last layer needs one unit for each class. By default the network is a small dense one.
    """
    names = [f"examples.{field}" for field in Examples._fields]
    inputs, labels, schema = validate_examples(examples[0], examples[1], names[:2])
    new_inputs, new_labels, _ = validate_examples(examples[2], examples[3], names[2:], schema)
    classes = np.union1d(labels, new_labels)
    layers = layers or [nn.Flatten(), nn.Dense(32, "relu"), nn.Dense(len(classes))]
    encoder = make_label_encoder(classes, layers, schema.shape)
    train, validation = (inputs, labels), (new_inputs, new_labels)
    network = train_network(layers, encoder, train, validation, RECIPE, seed)
    return network.predict(new_inputs, RECIPE.batch_size)
