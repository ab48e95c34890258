"""The loop through time that every recurrent layer shares. Each kind supplies one step of it.

For speed, arrays in here are (time, feature, batch). A step's input, a constant 1 and the last
state are stacked, so that one matrix product gives all its weighted sums, biases included.
"""

from collections.abc import Sequence

import numpy as np

from course.errors import CourseError, whole_number
from course.nn.base import Layer, Shape, unwanted
from course.nn.random import checked_rate, dropout_mask, glorot_uniform, orthogonal

type Array = np.ndarray
type Arrays = Sequence[Array]


class Recurrent(Layer):
    """Reads (batch, time, features) oldest first, updating a state of `units` numbers.

    In training, `dropout` is the dropout rate of the input features, and `recurrent_dropout` that
    of the state. Each sequence keeps its masks for all steps.

    A kind of your own defines `step` and `step_back`, in which each array is (units, batch).
    """

    axes = ("time", "features")
    #: How many weighted sums each unit has.
    sums_per_unit = 1

    def __init__(
        self,
        units: int,
        return_sequences: bool = False,
        recurrent_dropout: float = 0.0,
        *,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        if isinstance(return_sequences, str):  # Keras' second argument is the activation
            raise CourseError(
                f"return_sequences must be True or False, got {return_sequences!r}. "
                f"{self.name} has no activation argument."
            )
        self.units, self.return_sequences = whole_number("units", units), return_sequences
        self.recurrent_dropout = checked_rate(recurrent_dropout, "recurrent_dropout")
        self.dropout = checked_rate(dropout, "dropout")

    def step(self, sums: Array, cell: Array) -> tuple[Array, Array, Arrays]:
        """From the weighted sums of the input and the last state: (state, cell, notes).

        The `cell` is a memory that only the next step sees. The `notes` are for `step_back`.
        """
        raise CourseError(f"{self.name} needs step(self, sums, cell) -> (state, cell, notes).")

    def step_back(self, notes: Arrays, d_state: Array, d_cell: Array) -> tuple[Arrays, Array]:
        """The gradients at what `step` was given, from those at what it returned."""
        raise CourseError(
            f"To be trained, {self.name} needs step_back(self, notes, d_state, d_cell) -> "
            "(d_sums, d_cell)."
        )

    def create(self, shape: Shape) -> None:
        width = self.sums_per_unit * self.units
        self.weights = {
            "kernel": glorot_uniform(self.rng, (shape[1], width)),
            "recurrent_kernel": orthogonal(self.rng, self.units, width),
            "bias": np.zeros(width),
        }

    def joined(self) -> Array:
        """All the weights as one matrix, (features + 1 + units, sums)."""
        return np.vstack([self.weights[name] for name in ("kernel", "bias", "recurrent_kernel")])

    def separated(self, matrix: Array) -> dict[str, Array]:
        """Undoes `joined`."""
        at = self.input_shape[1]
        return {"kernel": matrix[:at], "bias": matrix[at], "recurrent_kernel": matrix[at + 1 :]}

    def forward(self, x: Array, training: bool) -> Array:
        (batch, steps, features), units = x.shape, self.units
        if training and self.dropout:
            self.saved["input_mask"] = dropout_mask(self.rng, (batch, 1, features), self.dropout)
            x = x * self.saved["input_mask"]
        matrix = np.ascontiguousarray(self.joined().T, x.dtype)
        stack = np.empty((steps, features + 1 + units, batch), x.dtype)
        stack[:, :features], stack[:, features] = x.transpose(1, 2, 0), 1
        # One mask for all steps: a new one each step would wipe out the memory.
        rate = self.recurrent_dropout if training else 0
        mask = dropout_mask(self.rng, (units, batch), rate) if rate else None

        state = cell = np.zeros((units, batch), x.dtype)
        states, notebook = [], self.saved.get("notebook", np.empty(0))
        for t in range(steps):
            stack[t, -units:] = state if mask is None else state * mask
            sums = matrix.dot(stack[t]).reshape(-1, units, batch)
            state, cell, notes = self.step(sums, cell)
            if self.return_sequences:
                states.append(state)
            if training:
                if notebook.shape[-1] != batch or notebook.dtype != x.dtype:
                    # One array, reused by each batch, is far faster than many small ones.
                    notebook = np.empty((steps, len(notes), units, batch), x.dtype)
                np.concatenate(notes, out=notebook[t].reshape(-1, batch))
        self.saved.update(x=x, matrix=matrix, stack=stack, mask=mask, notebook=notebook)
        return np.array(states).transpose(2, 0, 1) if self.return_sequences else state.T

    def backward(self, d_y: Array) -> Array:
        x, matrix, stack, mask = (self.saved[name] for name in ("x", "matrix", "stack", "mask"))
        (batch, steps, features), units = x.shape, self.units
        from_input, from_state = matrix[:, :features].T.copy(), matrix[:, -units:].T.copy()
        d_output = np.ascontiguousarray(np.moveaxis(d_y, 0, -1))

        d_matrix, d_x = np.zeros_like(matrix), []
        d_state = d_cell = np.zeros((units, batch), x.dtype)
        for t in reversed(range(steps)):
            if self.return_sequences or t == steps - 1:
                d_state = d_state + (d_output[t] if self.return_sequences else d_output)
            d_each_sum, d_cell = self.step_back(self.saved["notebook"][t], d_state, d_cell)
            d_sums = np.concatenate(d_each_sum)
            d_matrix += d_sums.dot(stack[t].T)
            d_state = from_state.dot(d_sums) if mask is None else from_state.dot(d_sums) * mask
            if self.wants_d_x:
                d_x.append(from_input.dot(d_sums))
        self.gradients = self.separated(d_matrix.T)
        if not self.wants_d_x:
            return unwanted(x)
        d_input = np.array(d_x[::-1]).transpose(2, 0, 1)
        return d_input * self.saved["input_mask"] if self.dropout else d_input
