"""The README's picture has the lessons' models, and the hand-built priors compute what they say."""

import ast
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage

from course import evidence, models, nn
from course.datasets import load_molecules
from course.datasets.digits import add_stray_ink, centre_images, deskew_images, digits_on_canvas
from course.plots.priors import ARCHITECTURE, BASELINE, BY_HAND, NO_PRIOR
from course.river import WEATHER, compute_river_features
from course.scoreboard import Comparison
from tests.test_the_book import BOOK


def evaluate_assignment(lesson, variable):
    """Return the value that the lesson's only top-level assignment gives to `variable`."""
    code = "\n".join(cell.source for cell in BOOK[lesson] if cell.cell_type == "code")
    (value,) = [
        node.value
        for node in ast.parse(code).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == variable
    ]
    return eval(ast.unparse(value), {"nn": nn})


@pytest.mark.parametrize(
    ("lesson", "variable", "expected"),
    [
        ("11", "dense_layers", evidence.WEATHER_DENSE),
        ("11", "lstm_layers", evidence.LSTM),
        ("11", "quick", models.QUICK),
        ("19", "RECIPE", evidence.RIVER_RECIPE),
        ("20", "dense_layers", evidence.DIGITS_DENSE),
        ("20", "pooling_layers", evidence.DIGITS_CONVNET),
        ("21", "RECIPE", evidence.MOLECULES_RECIPE),
        ("21", "dense_layers", evidence.MOLECULES_DENSE),
        ("21", "graph_layers", evidence.MOLECULES_GRAPH),
    ],
)
def test_picture_definition_equals_lesson_definition(lesson, variable, expected):
    assert repr(evaluate_assignment(lesson, variable)) == repr(expected)


def test_picture_river_networks_equal_lesson_networks():
    networks = evaluate_assignment("19", "networks")
    assert repr(networks["dense, two layers"]) == repr(evidence.RIVER_DENSE)
    assert repr(networks["lstm"]) == repr(evidence.LSTM)


def test_all_four_returns_the_three_rows_that_released_lessons_unpack(monkeypatch):
    roles = [BASELINE, NO_PRIOR, NO_PRIOR, BY_HAND, ARCHITECTURE]
    predictions = {f"{role}: {index}": [index] * 8 for index, role in enumerate(roles)}
    comparison = Comparison.of_examples("example", [0] * 8, predictions)
    monkeypatch.setattr(evidence, "compare_priors", lambda *_: {"question": comparison})
    (result,) = evidence.all_four(seeds=2).values()
    assert [*map(result.error, result.errors)] == [1, 2, 4]
    assert len(result.table()) == 3


@pytest.fixture(scope="module")
def images():
    return digits_on_canvas().validation.inputs[::20]


@pytest.mark.parametrize(("normalise", "tolerance"), [(centre_images, 0.5), (deskew_images, 0.02)])
@pytest.mark.parametrize("shift", [(0, 0), (-4, 3), (4, 4)])
def test_normalised_image_has_its_centre_of_mass_in_the_middle(images, normalise, tolerance, shift):
    normalised = normalise(np.roll(images, shift, axis=(1, 2)))
    centres = [ndimage.center_of_mass(image[..., 0]) for image in normalised]
    np.testing.assert_allclose(centres, 18, atol=tolerance + 1e-4)


def test_deskew_images_makes_a_diagonal_stroke_vertical():
    image = np.zeros((1, 36, 36, 1), np.float32)
    image[0, range(5, 16), range(20, 31)] = 1
    expected = np.zeros_like(image)
    expected[0, 13:24, 18] = 1
    np.testing.assert_allclose(deskew_images(image), expected, atol=1e-6)


@pytest.mark.parametrize("normalise", [centre_images, deskew_images])
def test_normalisation_handles_blank_and_single_row_images(normalise):
    images = np.zeros((2, 36, 36, 1), np.float32)
    images[1, 3, 4:7] = 1
    expected = np.zeros_like(images)
    expected[1, 18, 17:20] = 1
    np.testing.assert_allclose(normalise(images), expected, atol=1e-6)


def test_add_stray_ink_fills_one_corner_of_a_copy(images):
    added = (add_stray_ink(images, np.random.default_rng(0)) - images)[..., 0]
    corners = added[:, [0, 0, -1, -1], [0, -1, 0, -1]]
    assert (added.sum(axis=(1, 2)) == 16).all() and (corners.sum(axis=1) == 1).all()
    assert corners.any(axis=0).all()


def test_count_atom_types_matches_a_counter():
    train, validation, _ = load_molecules().split()
    known_types = sorted({tuple(atom) for atom in train.atoms.reshape(-1, 10) if atom.any()})
    counters = [Counter(map(tuple, atoms)) for atoms in validation.atoms]
    expected = [[counter[atom_type] for atom_type in known_types] for counter in counters]
    assert validation.count_atom_types(train).tolist() == expected


def test_river_features_store_snow_and_ignore_later_days():
    weather = pd.DataFrame(0.0, range(4), WEATHER)
    weather["precipitation_mm"] = [10, 5, 1, 0]
    weather["tmax_c"] = weather["tmin_c"] = [-5, -5, 2, 9]
    features = compute_river_features(weather)
    water, snow = pd.Series([0, 0, 1 + 6, 9]), pd.Series([10, 15, 9, 0])
    np.testing.assert_allclose(features[:, 5], water.ewm(halflife=1).mean())
    np.testing.assert_allclose(features[:, 6], snow.ewm(halflife=1).mean())
    np.testing.assert_array_equal(compute_river_features(weather[:3]), features[:3])
