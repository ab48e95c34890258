"""The lab of 21, Molecules: write a message-passing layer that reaches as far as a task needs."""

import copy

import numpy as np

from course import nn
from course.datasets import load_molecules
from course.datasets.molecules import Molecules
from course.datasets.splits import Split
from course.datasets.structures import linked_sum
from course.errors import CourseError
from course.exercises.checker import Feedback, Function
from course.exercises.lab import lab
from course.supervised import train_networks

GOAL, DISTANCE = 0.14, 3
RECIPE = nn.Recipe(100, 0.02, batch_size=32, loss="mae", one_cycle=True)


def _within(bonds: np.ndarray, distance: int) -> np.ndarray:
    return np.linalg.matrix_power(bonds + np.eye(bonds.shape[-1]), distance) > 0


def far_carbons(molecules: Molecules) -> np.ndarray:
    """The lab's property: pairs of a carbon and another element, exactly three bonds apart."""
    is_far = _within(molecules.bonds, DISTANCE) & ~_within(molecules.bonds, DISTANCE - 1)
    carbon, other = molecules.atoms[..., 0], molecules.atoms[..., 1:-1].sum(axis=-1)
    return linked_sum(other, is_far, carbon)


def _distances_heard(layer: nn.MessagePassing) -> list[int]:
    """From how many bonds away the end of a chain of seven atoms gets a message."""
    chain = np.eye(7, k=1) + np.eye(7, k=-1)
    nodes = np.random.default_rng(0).random((1, 7, 10))
    heard = []
    for distance in range(1, 7):
        louder = nodes.copy()
        louder[0, distance] += 5
        before, after = (layer.messages(chain[None], one)[0, 0] for one in (nodes, louder))
        if not np.allclose(before, after):
            heard.append(distance)
    return heard


def _advice(layer: nn.MessagePassing) -> str:
    heard = _distances_heard(layer)
    listed = ", ".join(map(str, heard)) or "none"
    if DISTANCE not in heard:
        return (
            f"An atom hears from these distances: {listed}. It has to hear from three bonds away."
        )
    if heard != [DISTANCE]:
        return (
            f"An atom hears from these distances: {listed}, and cannot tell them apart well. A "
            "walk of three bonds may double back. Leave out every atom that is within two bonds, "
            "the direct neighbours too."
        )
    if layer.activation != "relu":
        return "It hears from the right distance, but needs its ReLU to pick out who should count."
    return (
        "It hears from the right distance. Count each such atom once, with a plain sum, and keep "
        "the layer's 32 units."
    )


def _judge(attempt: Function, seed: int) -> Feedback:
    layer, rng = attempt(), np.random.default_rng([21, seed])
    if not isinstance(layer, nn.MessagePassing):
        return Feedback("wrong", 'return one layer of your class, such as Mine(32, "relu").')
    train, validation, _ = load_molecules().split()
    model = nn.Sequential([layer, nn.DropEdges(), nn.GlobalSumPooling1D(), nn.Dense(1)])
    try:
        _check_gradients_on(validation, layer)
    except CourseError as error:
        return Feedback(
            "wrong", f"{error} If messages is M @ nodes, messages_back needs that same M."
        )
    as_given = model(validation.graphs.astype(float))
    renumbered = model(validation.renumbered(rng).graphs.astype(float))
    if not np.allclose(as_given, renumbered, rtol=1e-4, atol=1e-4):
        return Feedback(
            "wrong",
            "renumbering the atoms changes its answer. Find the atoms to hear from in `edges`, "
            "and not by their place in the array.",
        )
    known, new = (Split(some.graphs, far_carbons(some)) for some in (train, validation))
    networks = train_networks([model], known, known, RECIPE, [2 * seed, 2 * seed + 1])
    guess = np.abs(np.median(known.targets) - new.targets).mean()
    share = np.abs(networks.predict(new.inputs) - new.targets).mean() / guess
    score = f"its gradient is right, and it has {share:.2f} of the median's error (goal {GOAL})."
    if share < GOAL:
        return Feedback("right", score)
    return Feedback("wrong", f"{score} {_advice(layer)}")


def _check_gradients_on(molecules: Molecules, layer: nn.MessagePassing) -> None:
    """On real molecules, since in a small random graph hardly any two nodes are far apart."""
    rng, layer = np.random.default_rng(0), copy.deepcopy(layer)
    layer.build(molecules.graphs.shape[1:])
    edges = molecules.bonds[np.argsort(molecules.bonds.sum(axis=(1, 2)))[-2:]].astype(float)
    nodes = rng.normal(size=(2, *molecules.atoms.shape[1:]))
    d = rng.normal(size=layer.messages(edges, nodes).shape)
    measured = nn.finite_differences(lambda: (layer.messages(edges, nodes) * d).sum(), nodes)
    try:
        claimed = layer.messages_back(edges, nodes, d)
    except ValueError as error:
        advice = (
            "shapes do not fit in messages_back. Mind that .T reverses all three axes: use .mT."
        )
        raise CourseError(advice) from error
    if np.shape(claimed) != nodes.shape:
        raise CourseError(f"the gradient has the shape {np.shape(claimed)}, not {nodes.shape}.")
    if not np.allclose(claimed, measured, rtol=1e-4, atol=1e-4):
        gap = np.abs(claimed - measured).max()
        raise CourseError(f"the gradient differs from finite differences by up to {gap:.3g}.")


@lab(
    _judge,
    hints=[
        "Work out a matrix M from `edges`, with a 1 where two atoms are exactly three bonds "
        "apart. Both methods need it, so give the class a third method that makes it.",
        "edges @ edges counts the walks of two bonds between two atoms. With step = edges + "
        "np.eye(edges.shape[1]), a walk may also stand still. So step @ step > 0 is True for "
        "atoms that are within two bonds.",
        "Exactly three is within three, and not within two: (a > 0) & ~(b > 0).",
    ],
)
def far_messages() -> nn.MessagePassing:
    class Mine(nn.MessagePassing):
        def three_apart(self, edges: np.ndarray) -> np.ndarray:
            step = edges + np.eye(edges.shape[1], dtype=edges.dtype)
            return ((step @ step @ step > 0) & ~(step @ step > 0)).astype(edges.dtype)

        def messages(self, edges: np.ndarray, nodes: np.ndarray) -> np.ndarray:
            return self.three_apart(edges) @ nodes

        def messages_back(self, edges: np.ndarray, nodes: np.ndarray, d: np.ndarray) -> np.ndarray:
            return self.three_apart(edges).mT @ d

    return Mine(32, "relu")
