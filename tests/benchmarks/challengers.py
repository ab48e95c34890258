"""Short methods from outside the workbook, against the lessons' winners. Validation splits only."""

from collections import Counter

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage
from scipy.optimize import least_squares
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, SVR

from course import features
from course.baselines import Climatology, DampedPersistence
from course.datasets import load_molecules, load_weather
from course.datasets.digits import add_stray_ink, deskew_images, digits_on_canvas, moved_at_random
from course.metrics import mae
from course.task import Task
from course.teaching.contest import task as contest
from tests.benchmarks.contest import SEEDS
from tests.benchmarks.measure import heading, row


def score_weather():
    task = Task(load_weather("jena"))
    train, validation = task.rows("train"), task.rows("validation")
    rule = DampedPersistence(Climatology(yearly_waves=1)).fit(task)

    def score_correction(model, inputs, predict_start, rows):
        model.fit(inputs[rows], task.targets(rows) - predict_start(rows))
        forecasts = predict_start(validation) + model.predict(inputs[validation])
        return mae(forecasts, task.targets(validation))

    table = pd.DataFrame(task.scaled)
    inputs = np.hstack([table, *(table.diff(hours).fillna(0) for hours in (1, 3, 6, 11))])
    trees = HistGradientBoostingRegressor(
        max_iter=300, learning_rate=0.05, early_stopping=False, random_state=0
    )
    yield "Jena: boosted trees", score_correction(trees, inputs, task.latest.take, train)
    inputs = features.engineered(task).fillna(0).to_numpy()
    svr = make_pipeline(StandardScaler(), SVR(C=3, gamma=0.01, epsilon=1))
    yield "Jena: SVR", score_correction(svr, inputs, lambda r: rule.predict(task, r), train[::3])


def keep_largest_component(image):
    labels, _ = ndimage.label(image[..., 0], np.ones((3, 3)))
    return image * (labels == 1 + np.bincount(labels.ravel())[1:].argmax())[..., None]


def compute_orientation_features(images):
    """Pool the gradient's magnitude in eight directions, on a coarse grid of the deskewed image."""
    dy, dx = np.gradient(deskew_images(images)[..., 0], axis=(1, 2))
    angle, magnitude = np.arctan2(dy, dx), np.hypot(dy, dx)
    maps = [magnitude * np.cos(angle - k * np.pi / 4).clip(0) ** 4 for k in range(8)]
    pooled = [ndimage.gaussian_filter(values, (0, 2, 2))[:, 6:31:4, 6:31:4] for values in maps]
    return np.sqrt(np.hstack(pooled).reshape(len(images), -1))


def score_digits():
    train, validation, _ = digits_on_canvas()
    rng = np.random.default_rng(0)
    moved = moved_at_random(validation.inputs, rng)
    cleaned = np.array([*map(keep_largest_component, add_stray_ink(moved, rng))])
    model = make_pipeline(FunctionTransformer(compute_orientation_features), SVC(C=10)).fit(*train)
    yield "Moved digits: SVC", model.score(moved, validation.targets)
    yield "Stray ink: largest component, SVC", model.score(cleaned, validation.targets)


def count_fragments(molecules):
    """For each molecule, count the elements, and the (element, hydrogens, degree) triples."""
    counters = []
    for atoms, degrees in zip(molecules.atoms, molecules.bonds.sum(axis=-1), strict=True):
        present = [pair for pair in zip(atoms, degrees, strict=True) if pair[0].any()]
        counters.append(Counter(key for a, d in present for key in (f"{a[:9]}", f"{a}{d}")))
    return counters


def score_molecules():
    train, validation, _ = load_molecules().split()
    steps = DictVectorizer(sparse=False), FunctionTransformer(np.sqrt), SVR(C=100, gamma=0.01)
    model = make_pipeline(*steps).fit(count_fragments(train), train.measured)
    yield "Molecules: SVR", mae(model.predict(count_fragments(validation)), validation.measured)


def predict_by_ridge(data):
    directions = np.random.default_rng(0).normal(size=(contest.READINGS, 60))

    def compute_features(inputs):
        links, values = inputs[..., : contest.ITEMS], inputs[..., contest.ITEMS :]
        ages, charges = np.arange(contest.ITEMS)[::-1], np.tanh(values)
        sums = [decay**ages @ np.abs(values @ directions) for decay in (0.85, 0.92, 1)]
        return np.hstack([*sums, (charges.mT @ links @ charges).reshape(len(inputs), -1)])

    model = make_pipeline(FunctionTransformer(compute_features), RidgeCV(np.logspace(0, 4, 9)))
    return model.fit(*data.train).predict(data.validation.inputs)


def predict_by_matched_filter(data):
    def apply_filter(parameters, inputs):
        windows = sliding_window_view(inputs[..., contest.ITEMS :], 5, axis=1)
        return parameters[0] + (windows.reshape(len(inputs), -1, 15) @ parameters[1:]).max(axis=1)

    inputs, targets = data.train
    fits = [
        least_squares(lambda p: apply_filter(p, inputs) - targets, start, max_nfev=20)
        for start in np.random.default_rng(0).normal(0, 0.1, (30, 16))
    ]
    return apply_filter(min(fits, key=lambda fit: fit.cost).x, data.validation.inputs)


def score_contest():
    for structure in contest.STRUCTURES:
        predict = predict_by_matched_filter if structure == contest.PATTERN else predict_by_ridge
        ratios = []
        for seed in range(SEEDS):
            data, _ = contest.draw(f"benchmark {structure} {seed}", structure)
            targets = data.validation.targets
            baseline = np.abs(np.median(data.train.targets) - targets).mean()
            ratios.append(mae(predict(data), targets) / baseline)
        yield f"Contest, {structure}: MAE over the median's", np.mean(ratios)


def main():
    heading("Challenger", "Validation score")
    for score in (score_weather, score_digits, score_molecules, score_contest):
        for name, value in score():
            row(name, f"{value:.3f}")
