"""Lesson 22's lab is judged on new examples of the learner's own task."""

import numpy as np
import pytest

from course import nn
from course.exercises import EXERCISES, lab22
from course.metrics import mae
from course.supervised import train_networks
from course.teaching.contest import folder, task
from course.teaching.contest.rivals import PRIORS
from tests.labs.seeds import SEEDS

lab = EXERCISES["predict_project"]
DEFAULT_SEED_PATH = lab22.SEED_PATH
RECIPE = nn.Recipe(40, 0.03, batch_size=32, one_cycle=True)


def make_answer(layers, seed_count=1):
    def predict(data):
        network = [*layers, nn.Dense(1)]
        networks = train_networks(network, data.train, data.validation, RECIPE, seed_count)
        return networks.predict(data.test_inputs).mean(axis=0)

    return predict


def memorize(data):
    pairs = zip(data.train.inputs, data.train.targets, strict=True)
    known = {inputs.tobytes(): target for inputs, target in pairs}
    return [known.get(inputs.tobytes(), 0) for inputs in data.test_inputs]


def predict_from_features(data):
    """A hand-built prior for a set: least squares on the means of random ReLU features."""
    rng = np.random.default_rng(0)
    weights, biases = rng.normal(size=(3, 60)), rng.normal(size=60)
    train, test = (
        np.maximum(inputs[..., task.ITEMS :] @ weights + biases, 0).mean(axis=1)
        for inputs in (data.train.inputs, data.test_inputs)
    )
    return test @ np.linalg.lstsq(train, data.train.targets)[0]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (make_answer(PRIORS[task.PATTERN]), "is not met"),
        (memorize, "it overfits"),
        (lambda data: np.zeros(len(data.test_inputs)), "it underfits"),
        (lambda data: np.zeros(task.PUBLIC + task.PRIVATE), "not for mine.test_inputs"),
        (lambda data: np.zeros((3, len(data.test_inputs))), "got (3, 1400)"),
        (lambda data: np.full(len(data.test_inputs), np.nan), "NaN"),
        (lambda data: None, "return missing"),
    ],
)
def test_feedback_names_the_fault_but_not_the_structure(answer, expected):
    status, message = lab.assess(answer)
    assert status == "wrong" and expected in message
    assert not any(structure in message for structure in task.STRUCTURES)


@pytest.mark.parametrize("answer", [make_answer(PRIORS[task.SET], 3), predict_from_features])
@pytest.mark.parametrize("seed", SEEDS)
def test_sound_answers_meet_the_goal(answer, seed):
    status, message = lab.assess(answer, seed)
    assert status == "right" and message.endswith("is met."), message


def test_a_missing_task_is_reported(project_seed_path):
    project_seed_path.unlink()
    assert 'contest.new("my-project")' in lab.assess(memorize).message
    assert DEFAULT_SEED_PATH.relative_to("my-project") == folder.SEED


def test_new_examples_follow_the_same_rule_and_leave_the_test_sealed(project_seed_path):
    seed = project_seed_path.read_text().strip()
    data, answers = task.draw(seed)
    examples = task.draw_new_examples(seed, 500)
    assert answers.structure == task.SET
    assert not set(examples.inputs[:, 0, -1]) & set(data.test_inputs[:, 0, -1])
    predictions = predict_from_features(
        task.Handout(data.train, data.validation, examples.inputs, data.ids)
    )
    assert mae(predictions, examples.targets) < 1.2 * task.NOISE
