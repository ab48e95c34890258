"""From a seed, a task whose structure is not told."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from course.datasets import structures
from course.datasets.splits import Split

MEMORY, PATTERN, SET, GRAPH = STRUCTURES = (
    "a sequence with memory",
    "a pattern anywhere",
    "a set",
    "a graph",
)
ITEMS, READINGS, PATTERN_WIDTH, NOISE = 32, 3, 5, 0.15
TRAIN, VALIDATION, PUBLIC, PRIVATE = 400, 200, 200, 1800


@dataclass(frozen=True, repr=False)
class Handout:
    """What students get. Inputs are graphs, (examples, 32, 35): the links, then the readings."""

    train: Split
    validation: Split
    test_inputs: np.ndarray
    ids: np.ndarray


@dataclass(frozen=True, repr=False)
class Answers:
    """What they do not get. `targets` and `is_public` have a value for each of the test's `ids`."""

    structure: str
    ids: np.ndarray
    targets: np.ndarray
    is_public: np.ndarray


def draw(seed: str, structure: str | None = None) -> tuple[Handout, Answers]:
    """The seed picks the structure too, unless one is named. The inputs do not depend on it."""
    stream = _make_streams(seed)
    structure = structure or STRUCTURES[stream("structure").integers(len(STRUCTURES))]
    links, readings = _inputs(stream("inputs"))
    signal = _rule(structure, links, readings, stream("rule"))
    inputs, targets = _make_examples(links, readings, signal, signal, stream("noise"))

    cuts = [TRAIN, TRAIN + VALIDATION]
    parts = np.split(inputs, cuts), np.split(targets, cuts)
    train, validation, test = map(Split, *parts, strict=True)
    # Each contest has its own ids. They start with a letter, so a spreadsheet leaves them alone.
    ids = np.array([f"x{one:08x}" for one in stream("ids").choice(16**8, PUBLIC + PRIVATE, False)])
    is_public = stream("parts").permutation(len(ids)) < PUBLIC
    return (
        Handout(train, validation, test.inputs, ids),
        Answers(structure, ids, test.targets, is_public),
    )


def draw_new_examples(seed: str, count: int, draw_index: int = 0) -> Split:
    """Return `count` more examples of the task `draw(seed)`, which are in none of its splits."""
    stream, structure = _make_streams(seed), draw(seed)[1].structure
    original_signal = _rule(structure, *_inputs(stream("inputs")), stream("rule"))
    rng = stream(f"new examples {draw_index}")
    links, readings = _inputs(rng, count)
    signal = _rule(structure, links, readings, stream("rule"))
    return _make_examples(links, readings, signal, original_signal, rng)


def _make_streams(seed: str) -> Callable[[str], np.random.Generator]:
    """Return a function that makes an independent random generator for each purpose.

    The numbers that students see then say nothing of the others.
    """
    # A slow hash, so that trying many seeds against the handout is slow too.
    key = hashlib.scrypt(seed.encode(), salt=b"contest", n=2**14, r=8, p=1)
    return lambda purpose: np.random.default_rng(
        int.from_bytes(hashlib.sha256(key + purpose.encode()).digest())
    )


def _make_examples(
    links: np.ndarray,
    readings: np.ndarray,
    signal: np.ndarray,
    reference_signal: np.ndarray,
    rng: np.random.Generator,
) -> Split:
    """Join the inputs. The targets are `signal`, standardised by `reference_signal`, plus noise."""
    targets = (signal - reference_signal.mean()) / reference_signal.std()
    inputs = np.concatenate([links, readings], axis=-1, dtype=np.float32)
    return Split(inputs, targets + rng.normal(0, NOISE, len(signal)))


def _inputs(
    rng: np.random.Generator, count: int = TRAIN + VALIDATION + PUBLIC + PRIVATE
) -> tuple[np.ndarray, np.ndarray]:
    """Every task has links, about two for each item, whether they matter or not."""
    one_way = np.triu(rng.random((count, ITEMS, ITEMS), np.float32) < 2 / ITEMS, 1)
    return one_way | one_way.mT, rng.normal(size=(count, ITEMS, READINGS))


def _rule(
    structure: str, links: np.ndarray, readings: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    first, second, _ = np.linalg.qr(rng.normal(size=(READINGS, READINGS))).Q  # at right angles
    if structure == MEMORY:
        return structures.fading_sum(readings, first, fade=rng.uniform(0.85, 0.92))
    if structure == PATTERN:
        return structures.best_match(readings, rng.choice([-1, 1], (PATTERN_WIDTH, READINGS)))
    if structure == SET:
        return structures.orderless_sum(readings, first, second)
    charges = np.tanh(readings @ first)
    return structures.linked_sum(charges, links, charges)
