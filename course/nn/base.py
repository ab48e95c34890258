"""What every layer has in common."""

import copy
import inspect
from annotationlib import Format
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from course.errors import CourseError

type Shape = tuple[int, ...]


class Layer:
    """One step of a network. Shapes leave out the first axis, which is always the batch.

    `forward` computes the output. A layer with weights makes them in `create`. A layer that a
    gradient has to pass has a `backward`. Names that start with `d_` are the loss's gradient with
    respect to the thing named.
    """

    #: The names of the input's axes, if the layer needs particular ones.
    axes: tuple[str, ...] | None = None
    built = False
    #: Training turns this off for the first layer: nobody needs a gradient for the data.
    wants_d_x = True

    def __init__(self) -> None:
        self.weights: dict[str, np.ndarray] = {}
        self.gradients: dict[str, np.ndarray] = {}
        self.layers: list[Layer] = []
        #: What `forward` keeps for `backward`.
        self.saved: dict[str, Any] = {}

    def create(self, shape: Shape) -> None:
        """Fill `weights`, for inputs of `shape`. `self.rng` has random numbers."""

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        raise CourseError(f"{self.name} needs a method forward(self, x, training).")

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        """From the gradient at the output, fill `gradients`, and return the one at the input."""
        raise CourseError(
            f"A gradient has to pass through {self.name}, so it needs a method backward(self, d_y) "
            "that returns the gradient at its input. Lesson 07b writes two."
        )

    def build(self, shape: Shape, seed: int | np.random.Generator = 0) -> Shape:
        """Start afresh with random weights, for inputs of `shape`. Returns the output's shape."""
        self.require_sound()
        if self.axes and len(shape) != len(self.axes):
            raise self.wrong_shape(self.axes, shape)
        self.saved.clear()
        self.rng, self.input_shape = np.random.default_rng(seed), tuple(shape)
        self.create(self.input_shape)
        self.weights = {name: np.array(w, "f", order="C") for name, w in self.weights.items()}
        self.built = True
        with np.errstate(all="ignore"):
            trial = self(np.ones((2, *shape), np.float32))
        if np.shape(trial)[:1] != (2,):
            raise CourseError(f"{self.name}.forward must return an array, a row for each input.")
        self.output_shape = trial.shape[1:]
        return self.output_shape

    def __call__(self, x: np.ndarray, training: bool = False) -> np.ndarray:
        x = np.asarray(x)
        if x.dtype.kind != "f":
            x = x.astype(np.float32)
        if not self.built:
            self.build(x.shape[1:])
        if x.shape[1:] != self.input_shape:
            raise self.wrong_shape(self.input_shape, x.shape[1:])
        if training:
            return self.forward(x, training)
        # A stand-in predicts, so that whatever it notes down cannot spoil the next `backward`.
        stand_in = copy.copy(self)
        stand_in.saved = dict(self.saved)
        return stand_in.forward(x, training)

    def require_sound(self) -> None:
        if "saved" not in vars(self):
            raise CourseError(f"{self.name}.__init__ has to begin with super().__init__().")
        if len(inspect.signature(self.forward, annotation_format=Format.STRING).parameters) < 2:
            raise CourseError(f"{self.name}.forward has to take (self, x, training).")

    def wrong_shape(self, expected: Sequence[object], got: Shape) -> CourseError:
        return CourseError(f"{self.name} expects inputs of {shown(expected)}, not {shown(got)}.")

    @property
    def name(self) -> str:
        return type(self).__name__

    def __repr__(self) -> str:
        """As it would be written, with the arguments that are not at their defaults."""
        given = [
            f"{name}={getattr(self, name)!r}"
            for name, default in _defaults(type(self).__init__).items()
            if hasattr(self, name) and repr(getattr(self, name)) != default
        ]
        return f"{type(self).__name__}({', '.join(given)})"

    def walk(self) -> Iterator[Layer]:
        """This layer and all those inside it."""
        yield self
        for layer in self.layers:
            yield from layer.walk()

    def get_weights(self) -> list[np.ndarray]:
        """The weight arrays themselves, in Keras' order."""
        return [weight for layer in self.walk() for weight in layer.weights.values()]

    def get_gradients(self) -> list[np.ndarray]:
        """The gradient at each array of `get_weights`, from the last `backward`."""
        gradients = []
        for name, weight in self.weights.items():
            gradients.append(np.asarray(self.gradients.get(name, ())))
            if gradients[-1].shape != weight.shape:
                raise CourseError(
                    f"{self.name}.backward must set self.gradients[{name!r}], "
                    f"of shape {weight.shape}."
                )
        for layer in self.layers:
            gradients += layer.get_gradients()
        return gradients

    def set_weights(self, values: Sequence[np.ndarray]) -> None:
        weights = self.get_weights()
        expected, got = [w.shape for w in weights], [np.shape(value) for value in values]
        if expected != got:
            raise CourseError(f"{self.name} has weights of shapes {expected}, but got {got}.")
        for weight, value in zip(weights, values, strict=True):
            weight[...] = value

    def count_params(self) -> int:
        return sum(weight.size for weight in self.get_weights())


@cache
def _defaults(constructor: Callable[..., None]) -> dict[str, str]:
    arguments = inspect.signature(constructor, annotation_format=Format.STRING).parameters
    return {name: repr(argument.default) for name, argument in arguments.items()}


def unwanted(x: np.ndarray) -> np.ndarray:
    """Zeros in the shape of `x`, at no cost: the d_x of a layer that does not want one."""
    return _make_zeros_view(x.shape, x.dtype)


@lru_cache
def _make_zeros_view(shape: Shape, dtype: np.dtype) -> np.ndarray:
    return np.broadcast_to(dtype.type(0), shape)


def shown(shape: Sequence[object]) -> str:
    return f"({', '.join(map(str, ['batch', *shape]))})"
