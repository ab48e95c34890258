"""The lab of 22, The project: on the learner's own task, come close to a network that fits."""

import copy
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from course import nn
from course.datasets.splits import Split
from course.exercises.checker import Feedback, Function
from course.exercises.lab import lab
from course.metrics import mae
from course.supervised import train_networks

if TYPE_CHECKING:  # the contest imports Jupytext, which would slow every other lesson's start
    from course.teaching.contest.task import Handout

SEED_PATH = Path("my-project/sealed/seed.txt")
EXAMPLE_COUNT = 1000


@lru_cache(maxsize=1)
def _prepare_trial(task_seed: str, draw_index: int) -> tuple[Handout, Split, float]:
    """Return a handout, its new examples, and the MAE on those that meets the goal.

    The handout's test inputs are the new examples and then the training examples, whose error
    shows overfitting. The contest's own test stays sealed.
    """
    from course.teaching.contest import rivals, task

    data, answers = task.draw(task_seed)
    examples = task.draw_new_examples(task_seed, EXAMPLE_COUNT, draw_index)
    inputs = np.concatenate([examples.inputs, data.train.inputs])
    data = replace(data, test_inputs=inputs, ids=data.ids[: len(inputs)])
    reference = rivals.tuned(data, rivals.PRIORS[answers.structure])[:EXAMPLE_COUNT]
    return data, examples, rivals.GOAL_RATIO * mae(reference, examples.targets)


def _judge_predictions(attempt: Function, seed: int) -> Feedback:
    if not SEED_PATH.is_file():
        return Feedback("wrong", 'there is no task yet. Run contest.new("my-project") first.')
    data, examples, goal = _prepare_trial(SEED_PATH.read_text("utf-8-sig").strip(), seed)
    answer = attempt(copy.deepcopy(data))
    if answer is None:
        return Feedback("wrong", "it returns None. Is the word return missing?")
    predictions, count = np.asarray(answer, float), len(data.test_inputs)
    if predictions.shape not in [(count,), (count, 1)]:
        return Feedback(
            "wrong",
            f"the predictions must have shape ({count},), got {predictions.shape}. Predict for "
            "data.test_inputs, not for mine.test_inputs, and take one seed's row or their mean.",
        )
    if not np.isfinite(predictions).all():
        return Feedback("wrong", "some predictions are NaN or infinite. Lower the learning rate.")

    on_new, on_train = np.split(predictions.ravel(), [EXAMPLE_COUNT])
    error, train_error = mae(on_new, examples.targets), mae(on_train, data.train.targets)
    median_error = np.abs(examples.targets - np.median(data.train.targets)).mean()
    summary = (
        f"on {EXAMPLE_COUNT:,} new examples of your task its MAE is {error:.3f}, and the median's "
        f"is {median_error:.3f}. The goal of at most {goal:.3f} is"
    )
    if error <= goal:
        return Feedback("right", f"{summary} met.")
    if train_error < 0.7 * error:
        diagnosis = "it overfits. Does its prior fit the structure? If so, use fewer weights."
    else:
        diagnosis = (
            "it underfits. Compare all four priors on validation. If yours is the best, try wider "
            "filters, more units, the other pooling, and the best of several seeds."
        )
    return Feedback(
        "wrong",
        f"{summary} not met.\nOn the training examples it has {train_error:.3f}, so {diagnosis}",
    )


@lab(
    _judge_predictions,
    hints=[
        "A prior is an experiment too. Train one small network for each structure, with the "
        "rehearsal's recipe. Start with nn.DropEdges() wherever the links are not needed.",
        "If two networks do about as well, one may be able to imitate the other. Shuffle the "
        "items, or set the links to zero, and train again. The target does not depend on "
        "anything that you can destroy at no cost.",
        'Try nn.LSTM(8); nn.Conv1D(16, 6, "relu") and nn.GlobalMaxPooling1D(); '
        'nn.Dense(16, "relu") and nn.GlobalAveragePooling1D(); and nn.MessagePassing(32, "relu") '
        "before the edges are dropped, with that average after. End each in nn.Dense(1). A small "
        "network can start badly, so train several seeds, and let validation pick one.",
    ],
)
def predict_project(data: Handout) -> np.ndarray:
    priors = [
        [nn.DropEdges(), nn.LSTM(8)],
        [nn.DropEdges(), nn.Conv1D(16, 6, "relu"), nn.GlobalMaxPooling1D()],
        [nn.DropEdges(), nn.Dense(16, "relu"), nn.GlobalAveragePooling1D()],
        [nn.MessagePassing(32, "relu"), nn.DropEdges(), nn.GlobalAveragePooling1D()],
    ]
    candidates = []
    for layers in priors:
        for seed, decay in enumerate([0, 0.1, 1], start=1):
            recipe = nn.Recipe(40, 0.03, batch_size=32, one_cycle=True, weight_decay=decay)
            network = [*layers, nn.Dense(1)]
            candidates.append(train_networks(network, data.train, data.validation, recipe, [seed]))
    inputs, targets = data.validation
    best = min(candidates, key=lambda networks: mae(networks.predict(inputs)[0], targets))
    return best.predict(data.test_inputs)[0]
