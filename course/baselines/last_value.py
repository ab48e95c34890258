"""Persistence for padded batches, with the contract of pytorch-forecasting's `Baseline`.

The *encoder* part of a sample is its history, and the *decoder* part the steps to forecast. Each
sample has its own two lengths, and is padded on the right to the width of its batch.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course.errors import CourseError

#: An array (samples, steps) or, for several targets, a list of them.
type Targets = Any


class Output(dict[str, Targets]):
    """Read as `out["prediction"]` or `out.prediction`. Remembers which steps are padding."""

    def __init__(self, prediction: Targets, decoder_lengths: np.ndarray) -> None:
        super().__init__(prediction=prediction)
        self.decoder_lengths = decoder_lengths

    @property
    def prediction(self) -> Targets:
        return self["prediction"]


class Baseline:
    """Repeats each sample's last real value. There is nothing to train."""

    def parameters(self) -> list[np.ndarray]:
        return []

    def __call__(self, x: Mapping[str, Any]) -> Output:
        return self.forward(x)

    def forward(self, x: Mapping[str, Any]) -> Output:
        """Forecast from a dict of `encoder_target`, `encoder_lengths` and `decoder_lengths`."""
        for key in ("encoder_target", "encoder_lengths", "decoder_lengths"):
            if not isinstance(x, Mapping) or key not in x:
                raise CourseError(f"The batch should be a dict with the key {key!r}.")
        lengths = x["encoder_lengths"], x["decoder_lengths"]
        parts = [self.forward_one_target(*lengths, one) for one in each_target(x["encoder_target"])]
        return Output(packed_like(x["encoder_target"], parts), np.array(lengths[1], int))

    def forward_one_target(
        self, encoder_lengths: ArrayLike, decoder_lengths: ArrayLike, encoder_target: ArrayLike
    ) -> np.ndarray:
        """(samples, the longest decoder length), in the target's own dtype."""
        history = np.asarray(encoder_target)
        if history.ndim != 2 or not len(history):
            raise CourseError(
                f"encoder_target should have shape (samples, steps), not {history.shape}."
            )
        known = checked_lengths("encoder_lengths", encoder_lengths, *history.shape)
        ahead = checked_lengths("decoder_lengths", decoder_lengths, len(history))
        last = history[np.arange(len(history)), known - 1]
        return np.repeat(last[:, None], ahead.max(), axis=1)

    def to_prediction(self, out: Mapping[str, Targets], use_metric: bool = True) -> Targets:
        """The point forecast. `use_metric` changes nothing: the rule has no distribution."""
        return out["prediction"]

    def to_quantiles(self, out: Mapping[str, Targets], use_metric: bool = True) -> Targets:
        """The point forecast as its only quantile: (samples, steps, 1)."""
        parts = [np.asarray(one)[..., None] for one in each_target(out["prediction"])]
        return packed_like(out["prediction"], parts)

    def predict(self, batches: Iterable[tuple[Mapping[str, Any], Any]]) -> Targets:
        """All (x, y) batches as one array of floats, with NaN beyond each decoder length."""
        outputs = []
        for number, batch in enumerate(batches):
            if not isinstance(batch, tuple | list) or len(batch) != 2:
                raise CourseError(f"Batch {number} should be a pair (x, y).")
            try:
                outputs.append(self(batch[0]))
            except CourseError as error:
                raise CourseError(f"In batch {number}: {error}") from None
        if not outputs:
            raise CourseError("There are no batches. A generator can be read only once.")
        by_batch = [each_target(out.prediction) for out in outputs]
        if len({len(targets) for targets in by_batch}) > 1:
            raise CourseError("The batches differ in their number of targets.")

        real = real_steps(np.concatenate([out.decoder_lengths for out in outputs]))
        parts = []
        for by_target in zip(*by_batch, strict=True):
            last = np.concatenate([forecast[:, :1] for forecast in by_target])
            parts.append(np.where(real, last, np.nan))
        return packed_like(outputs[0].prediction, parts)


def depth(value: Any) -> int:
    """The number of axes, with lists and tuples counted as one each."""
    return 1 + depth(value[0]) if isinstance(value, list | tuple) and value else np.ndim(value)


def _several(value: Targets) -> bool:
    return isinstance(value, list | tuple) and depth(value) > 2


def each_target(value: Targets) -> list[Any]:
    return list(value) if _several(value) else [value]


def packed_like(value: Targets, parts: list[Any]) -> Targets:
    """Undoes `each_target`: a list if `value` held several targets, otherwise the only part."""
    return parts if _several(value) else parts[0]


def real_steps(lengths: np.ndarray, width: int | None = None) -> np.ndarray:
    """(samples, width): True at a sample's own steps, False at its padding."""
    return np.arange(lengths.max() if width is None else width) < lengths[:, None]


def checked_lengths(
    name: str, lengths: ArrayLike, samples: int, width: float = np.inf
) -> np.ndarray:
    lengths = np.asarray(lengths)
    if lengths.shape != (samples,) or lengths.dtype.kind not in "iuf":
        raise CourseError(
            f"{name} should be numbers of shape ({samples},), one for each sample. "
            f"It has shape {lengths.shape} and dtype {lengths.dtype}."
        )
    wrong = (lengths < 1) | (lengths > width)
    if lengths.dtype.kind == "f":
        wrong |= ~np.isfinite(lengths) | (lengths != np.round(lengths))
    if wrong.any():
        sample, limit = wrong.argmax(), f" to the array's {width}" if width < np.inf else ""
        raise CourseError(
            f"{name} is {lengths[sample]} for sample {sample}. "
            f"A length is a whole number from 1{limit}."
        )
    return lengths.astype(int, copy=False)
