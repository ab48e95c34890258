"""The handout and the answers, as NumPy's archives. Neither holds any code."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from course.datasets.splits import Split
from course.errors import CourseError
from course.teaching.contest.task import Answers, Handout


def packed_handout(data: Handout) -> bytes:
    return _packed(
        train_inputs=data.train.inputs,
        train_targets=data.train.targets,
        validation_inputs=data.validation.inputs,
        validation_targets=data.validation.targets,
        test_inputs=data.test_inputs,
        ids=data.ids,
    )


def load(path: str | Path) -> Handout:
    """A contest's `data.npz`."""
    with _opened(path, "a contest's data") as arrays:
        train = Split(arrays["train_inputs"], arrays["train_targets"])
        validation = Split(arrays["validation_inputs"], arrays["validation_targets"])
        return Handout(train, validation, arrays["test_inputs"], arrays["ids"])


def packed_answers(answers: Answers, rivals: dict[str, np.ndarray]) -> bytes:
    return _packed(**vars(answers), rivals=list(rivals), predictions=list(rivals.values()))


def load_answers(path: Path) -> tuple[Answers, dict[str, np.ndarray]]:
    """The answers, and each rival's predictions."""
    with _opened(path, "a contest's answers") as arrays:
        structure = str(arrays["structure"])
        answers = Answers(structure, arrays["ids"], arrays["targets"], arrays["is_public"])
        return answers, dict(zip(arrays["rivals"].tolist(), arrays["predictions"], strict=True))


def _packed(**arrays: Any) -> bytes:
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


@contextmanager
def _opened(path: str | Path, what: str) -> Iterator[Any]:
    try:
        with open(path, "rb") as file, np.load(file) as arrays:
            yield arrays
    except FileNotFoundError:
        raise CourseError(f"There is no file {Path(path).absolute()}, for {what}.") from None
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise CourseError(f"{path} is damaged, or is not {what}. Get it again.") from error
