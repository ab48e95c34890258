"""Exercises of 22, The project."""

import numpy as np

from course.exercises.checker import Case, exercise
from course.exercises.draw import Draw

ONE_LINK = np.array([[[0, 1, 0, 7], [1, 0, 0, 8], [0, 0, 0, 9]]])


def _inputs_and_order(draw: Draw) -> Case:
    items = draw.whole(2, 4)
    upper = np.triu(draw.wholes(0, 1, draw.whole(1, 4), items, items), 1)
    readings = draw.wholes(2, 9, len(upper), items, draw.whole(1, 2))
    return np.concatenate([upper + upper.mT, readings], axis=-1), draw.order(items)


def _columns(inputs: np.ndarray, order: np.ndarray) -> list[int]:
    return [*order, *range(len(order), inputs.shape[-1])]


@exercise(
    cases=[(ONE_LINK, np.array([2, 0, 1])), (ONE_LINK, np.array([0, 2, 1]))],
    generate=_inputs_and_order,
    hints=[
        "Cut the inputs in two at column len(order): the links, and the readings.",
        "links[:, order][:, :, order] moves both axes, and readings[:, order] the rows. "
        "np.concatenate([...], axis=-1) joins them again.",
    ],
    mistakes={
        "you moved the rows. The links' columns have to follow.": lambda x, o: x[:, o],
        "you moved the links' columns. The rows have to follow.": (
            lambda x, o: x[:, :, _columns(x, o)]
        ),
        "the readings are gone. Join them on again.": lambda x, o: x[:, o][:, :, o],
    },
)
def reordered(inputs: np.ndarray, order: np.ndarray) -> np.ndarray:
    links, readings = inputs[..., : len(order)], inputs[..., len(order) :]
    return np.concatenate([links[:, order][:, :, order], readings[:, order]], axis=-1)


def _two_scores_each(draw: Draw) -> Case:
    count = draw.whole(2, 6)
    return (draw.order(9)[:count] + 1) / 10, (draw.order(9)[:count] + 1) / 10


@exercise(
    cases=[
        (np.array([0.3, 0.1, 0.2, 0.4]), np.array([0.1, 0.4, 0.2, 0.3])),
        (np.array([0.5, 0.2]), np.array([0.7, 0.6])),
    ],
    generate=_two_scores_each,
    hints=["public.argmin() says who led. Count the private errors that are below that entry's."],
    mistakes={
        "argsort says who is in each place, and not which place each is in.": (
            lambda a, b: 1 + np.argsort(b)[a.argmin()]
        ),
        "places start at 1.": lambda a, b: (b < b[a.argmin()]).sum(),
        "the leader has the lowest error, not the highest.": (
            lambda a, b: 1 + (b < b[a.argmax()]).sum()
        ),
        "a lower error is a better place.": lambda a, b: 1 + (b > b[a.argmin()]).sum(),
    },
)
def leaders_final_place(public: np.ndarray, private: np.ndarray) -> int:
    return 1 + int((private < private[public.argmin()]).sum())
