"""The lab of 12, Testing a prior: find a data set's structure, and build the network that fits."""

import copy
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from course import nn
from course.datasets import structures
from course.errors import CourseError
from course.exercises.checker import Feedback, Function
from course.exercises.lab import lab

STEPS, EXAMPLES, MOST_WEIGHTS = 64, 250, 100
RECIPE = nn.Recipe(epochs=30, learning_rate=0.05, batch_size=32, one_cycle=True)

MOTIF, FADING, NO_ORDER = "motif", "fading", "no order"
STRUCTURES = {"A": NO_ORDER, "B": MOTIF, "C": FADING}
#: The error to get under, as a share of the best constant guess's. Recurrent networks can learn
#: a rough sum over all the steps, so the goal with no order is one that takes the fitting prior.
GOALS = {NO_ORDER: 0.3, MOTIF: 0.45, FADING: 0.45}
#: Tall enough to show in an average over all the steps, as well as in their maximum.
PATTERN = 4 * np.array([[1, 1], [-1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]])

type Expert = Callable[[np.ndarray], np.ndarray]


class Mystery(NamedTuple):
    """inputs: (examples, steps, 2). targets: (examples,). expert(inputs) nearly gives them."""

    inputs: np.ndarray
    targets: np.ndarray
    expert: Expert


def mystery(name: str) -> Mystery:
    """Examples from data set "A", "B" or "C", and an expert that has mastered it."""
    return _draw(_structure(name), 1000, np.random.default_rng([0, ord(name)]))


def trial(name: str, layers: Sequence[nn.Layer], seed: int = 0) -> float:
    """Train `layers` on a few examples. Returns their error on new ones, where guessing gets 1."""
    return _train(_structure(name), layers, np.random.default_rng([1, seed]))[1]


def _structure(name: str) -> str:
    if name not in STRUCTURES:
        raise CourseError(f'The data sets are "A", "B" and "C". There is no {name!r}.')
    return STRUCTURES[name]


def _draw(structure: str, count: int, rng: np.random.Generator, fade: float = 0.8) -> Mystery:
    inputs = rng.normal(size=(count, STEPS, 2))
    if structure == MOTIF:
        structures.plant(inputs, PATTERN, rng)

    def rule(x: np.ndarray) -> np.ndarray:
        if structure == MOTIF:
            return structures.has_pattern(x, PATTERN)
        if structure == FADING:
            return structures.fading_sum(x, [0.8, -0.6], fade)
        return structures.orderless_sum(x, [1, 0], [0, 1])

    centre, spread = rule(inputs).mean(), rule(inputs).std()

    def expert(x: np.ndarray) -> np.ndarray:
        return (rule(np.asarray(x)) - centre) / spread

    return Mystery(inputs, expert(inputs) + 0.1 * rng.normal(size=count), expert)


def _train(
    structure: str, layers: Sequence[nn.Layer], rng: np.random.Generator
) -> tuple[float, float]:
    """The errors on the training examples and on new ones, as shares of the median's."""
    inputs, targets, _ = _draw(structure, 2 * EXAMPLES + 1000, rng)
    parts = slice(EXAMPLES), slice(EXAMPLES, 2 * EXAMPLES), slice(2 * EXAMPLES, None)
    train, validation, new = ((inputs[part].astype("f"), targets[part]) for part in parts)

    def error(model: nn.Layer, x: np.ndarray, y: np.ndarray) -> float:
        return float(
            np.abs(nn.predict(model, x)[:, 0] - y).mean() / np.abs(y - np.median(y)).mean()
        )

    # So small a network can start badly. It gets up to three starts, and validation picks one.
    models = []
    for seed in rng.integers(10**6, size=3):
        models.append(model := _built(layers, int(seed)))
        nn.fit(model, train, validation, RECIPE, int(seed))
        if error(model, *validation) < 0.7 * GOALS[structure]:
            break
    best = min(models, key=lambda model: error(model, *validation))
    return error(best, *train), error(best, *new)


def _built(layers: Sequence[nn.Layer], seed: int) -> nn.Sequential:
    model = copy.deepcopy(nn.Sequential(layers))
    if (shape := model.build((STEPS, 2), seed)) != (1,):
        raise CourseError(
            f"The network has to give one number for each example, and it gives the shape {shape}. "
            "Pool or flatten the steps, and end in nn.Dense(1)."
        )
    return model


#: What the expert does on each structure, for a learner who has named it wrongly.
SIGNS = {
    MOTIF: "A shuffle ruins that expert, but moving all the steps along together hardly hurts it.",
    FADING: "That expert is ruined by any change that takes the latest steps away from the end.",
    NO_ORDER: "No order of the steps changes that expert's answers, beyond rounding.",
}


def _judge_structure(attempt: Function, seed: int) -> Feedback:
    rng = np.random.default_rng([2, seed])
    cases = [str(one) for one in rng.permutation(5 * list(SIGNS))]
    answers = [attempt(*_draw(one, 400, rng, fade=rng.uniform(0.6, 0.85))) for one in cases]
    for answer in answers:
        if not isinstance(answer, str) or answer not in SIGNS:
            return Feedback("wrong", f'return "motif", "fading" or "no order", not {answer!r}.')
    missed = [(truth, said) for truth, said in zip(cases, answers, strict=True) if truth != said]
    if not missed:
        return Feedback("right", f"it names the structure of all {len(cases)} new data sets.")
    truth, said = max(missed, key=missed.count)
    score = f"it names {len(cases) - len(missed)} of {len(cases)} new data sets rightly."
    if len(set(answers)) == 1:
        return Feedback("wrong", f'{score} It says "{said}" whatever the data.')
    advice = "Nearly: is a threshold too tight?" if len(missed) <= 2 else SIGNS[truth]
    return Feedback("wrong", f'{score} It takes "{truth}" for "{said}". {advice}')


@lab(
    _judge_structure,
    hints=[
        "Measure the expert's error on the inputs as they are, and then on inputs[:, order].",
        "A full shuffle ruins two of the three. To part them, find a change that keeps neighbours "
        "together and moves the end, or one that keeps the end and jumbles the rest.",
        "np.roll(inputs, 10, axis=1) moves every step along by ten. It cuts a few motifs in two, "
        "so ask whether the error has become large, not whether it has changed.",
    ],
)
def hidden_structure(inputs: np.ndarray, targets: np.ndarray, expert: Expert) -> str:
    steps = np.arange(inputs.shape[1])
    orders = np.random.default_rng(0).permutation(steps), np.roll(steps, len(steps) // 2)
    shuffled, rolled = (np.abs(expert(inputs[:, order]) - targets).mean() for order in orders)
    if shuffled < 0.5 * targets.std():
        return "no order"
    return "motif" if rolled < 0.5 * targets.std() else "fading"


#: What to ask of a network that fell short on each structure.
QUESTIONS = {
    MOTIF: "Does it slide a few ReLU filters, about six steps wide, along the steps, and then pool "
    "over all the places?",
    FADING: "Can it tell the latest steps from the oldest, and does it read them last?",
    NO_ORDER: "Does it treat every step alike and alone, with a dozen or more ReLU units, before "
    "it averages them?",
}


def _judge_layers(attempt: Function, seed: int) -> Feedback:
    networks = {name: attempt(name) for name in STRUCTURES}
    for name, layers in networks.items():
        try:
            weights = _built(layers, 0).count_params()
        except CourseError as error:
            return Feedback("wrong", f"the layers for {name} do not make a network. {error}")
        if weights > MOST_WEIGHTS:
            return Feedback(
                "wrong",
                f"the network for {name} has {weights:,} weights, and {MOST_WEIGHTS} are allowed. "
                "A prior that fits lets the steps share a few weights.",
            )
    scores, faults = [], []
    for name, structure in STRUCTURES.items():
        seen, new = _train(structure, networks[name], np.random.default_rng([3, seed]))
        goal = GOALS[structure]
        scores.append(f"{name} {new:.2f} (goal {goal})")
        if new >= goal:
            fault = "overfits" if seen < 0.7 * new else "underfits"
            faults.append(
                f"On {name}'s training examples it has {seen:.2f}, so it {fault}. "
                + QUESTIONS[structure]
            )
    summary = f"on new examples the errors are {', '.join(scores)}."
    return Feedback("wrong" if faults else "right", "\n".join([summary, *faults]))


@lab(
    _judge_layers,
    hints=[
        'hidden_structure(*mystery("A")) says what A holds. Then see the table of architectures.',
        "nn.Dense before any Flatten works on each step alone, with the same weights for all. "
        "nn.GlobalAveragePooling1D() then forgets the order.",
        "To ask whether a pattern occurs, and not when, follow nn.Conv1D with a global pooling. "
        "Filters about as wide as the pattern see all of it at once.",
    ],
)
def fitting_layers(name: str) -> list[nn.Layer]:
    return {
        "A": [nn.Dense(16, "relu"), nn.GlobalAveragePooling1D(), nn.Dense(1)],
        "B": [nn.Conv1D(6, 6, "relu"), nn.GlobalAveragePooling1D(), nn.Dense(1)],
        "C": [nn.LSTM(3), nn.Dense(1)],
    }[name]
