"""Layers that are made of other layers."""

import copy
from collections.abc import Sequence

import numpy as np

from course.errors import CourseError
from course.nn.base import Layer, Shape, shown
from course.nn.recurrent import Recurrent


class Sequential(Layer):
    """Layers in a row: each one's output is the next one's input."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        super().__init__()
        self.layers = list(layers) if isinstance(layers, list | tuple) else []
        if not self.layers or not all(isinstance(layer, Layer) for layer in self.layers):
            raise CourseError("Give a list of layers, each with its brackets: [Flatten(), ...].")
        for layer in self.layers:
            layer.require_sound()
        if len(set(self.walk())) < len(list(self.walk())):
            raise CourseError("The same layer is in the list twice. Make a new one for each place.")

    @property
    def name(self) -> str:
        return f"The network that starts with {self.layers[0].name}"

    def create(self, shape: Shape) -> None:
        for layer in self.layers:
            shape = layer.build(shape, self.rng)

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        for layer in self.layers:
            x = layer(x, training)
        return x

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        """Backpropagation: the gradient at each layer's input is that at the last one's output."""
        gradient = d_y
        for layer in reversed(self.layers):
            if not (layer.wants_d_x or layer.get_weights()):
                break
            gradient = layer.backward(gradient)
            if layer.wants_d_x and np.shape(gradient) != (len(d_y), *layer.input_shape):
                raise CourseError(
                    f"{layer.name}.backward has to return the gradient at its input, "
                    f"of shape {shown(layer.input_shape)}."
                )
        return gradient

    def summary(self) -> None:
        """Print each layer's output shape and number of weights."""
        if not self.built:
            raise CourseError("The network has no weights yet. Call it on a batch, or fit it.")
        rows = [(one.name, shown(one.output_shape), one.count_params()) for one in self.layers]
        print(f"{'layer':24}{'output':22}{'weights':>8}")
        for name, output, count in [*rows, ("total", "", self.count_params())]:
            print(f"{name:24}{output:22}{count:8,}")


class Residual(Sequential):
    """Adds its layers' output to their input, so that they only have to learn a correction."""

    name = "Residual"

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        correction = super().forward(x, training)
        if correction.shape != x.shape:
            shapes = shown(correction.shape[1:]), shown(x.shape[1:])
            raise CourseError("Residual cannot add {} to its input, {}.".format(*shapes))
        return x + correction

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        return d_y + super().backward(d_y)


class Bidirectional(Layer):
    """Two copies of a recurrent layer. One reads oldest first, and the other newest first."""

    def __init__(self, layer: Recurrent) -> None:
        super().__init__()
        if not isinstance(layer, Recurrent):
            raise CourseError("Bidirectional takes a recurrent layer, such as LSTM(16).")
        self.layers = [layer, copy.deepcopy(layer)]

    def __repr__(self) -> str:
        return f"Bidirectional({self.layers[0]!r})"

    def create(self, shape: Shape) -> None:
        for layer in self.layers:
            layer.build(shape, self.rng)

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        ahead, back = self.layers
        return np.concatenate([ahead(x, training), _reversed(back(_reversed(x), training))], -1)

    def backward(self, d_y: np.ndarray) -> np.ndarray:
        (ahead, back), (d_ahead, d_back) = self.layers, np.split(d_y, 2, axis=-1)
        return ahead.backward(d_ahead) + _reversed(back.backward(_reversed(d_back)))


def get_output_layer(model: Layer) -> Layer:
    """Return the last layer of `model`, looking inside nested Sequentials."""
    return get_output_layer(model.layers[-1]) if type(model) is Sequential else model


def _reversed(x: np.ndarray) -> np.ndarray:
    """Backwards in time, if `x` has a time axis."""
    return x[:, ::-1] if x.ndim == 3 else x
