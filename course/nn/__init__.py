"""Neural networks in NumPy, with Keras' names and arguments. Knows nothing of weather."""

# ruff: noqa: F401  (these are the package's public names)
from typing import TYPE_CHECKING, NoReturn

from course.nn.adam import Adam
from course.nn.attention import LayerNormalization, MultiHeadAttention, PositionEmbedding
from course.nn.base import Layer
from course.nn.checks import check_gradients, finite_differences
from course.nn.conv import Conv1D, Conv2D, ZeroPadding2D
from course.nn.dense import Dense, Dropout, Flatten
from course.nn.graph import DropEdges, MessagePassing
from course.nn.gru import GRU
from course.nn.lstm import LSTM
from course.nn.normalization import Normalization
from course.nn.pooling import (
    GlobalAveragePooling1D,
    GlobalAveragePooling2D,
    GlobalMaxPooling1D,
    GlobalMaxPooling2D,
    GlobalSumPooling1D,
    MaxPooling1D,
    MaxPooling2D,
)
from course.nn.recurrent import Recurrent
from course.nn.stacks import Bidirectional, Residual, Sequential
from course.nn.training import Diverged, History, Recipe, fit, predict

MaxPool1D, MaxPool2D = MaxPooling1D, MaxPooling2D  # Keras has both spellings

if not TYPE_CHECKING:  # or mypy would accept any name

    def __getattr__(name: str) -> NoReturn:
        """Raise an AttributeError that lists the layers, since Keras has many that we lack."""
        classes = {key: value for key, value in globals().items() if isinstance(value, type)}
        layer_names = sorted(key for key, value in classes.items() if issubclass(value, Layer))
        raise AttributeError(f"course.nn has no {name!r}. Its layers are {', '.join(layer_names)}.")
