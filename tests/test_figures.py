"""The headline figures, as `course compare` gives them. They need Jena."""

import json
import os

import pytest

from course.datasets import jena

pytestmark = pytest.mark.skipif(os.environ["COURSE_STATION"] != "jena", reason="needs Jena")


def test_the_cache_passes_the_check_that_a_copy_of_it_would_get(course):
    assert course("fetch", "--from", jena.cache_path())[0] == 0


def scores(course, names, seeds):
    printed = course("compare", "--models", names, "--seeds", seeds, "--json")[1]
    return {name: score["validation"] for name, score in json.loads(printed)["models"].items()}


def test_the_central_story(course):
    mae = scores(course, "damped,linear,dense,dense-short,lstm,best", seeds=3)
    assert mae["persistence"] == pytest.approx(2.44, abs=0.01)
    assert mae["damped"] == pytest.approx(2.34, abs=0.01)
    assert mae["dense"] > mae["persistence"]
    assert max(mae["lstm"], mae["linear"], mae["dense-short"]) <= 2.35 and mae["best"] <= 2.13


def test_the_other_named_models(course):
    mae = scores(course, "dense,conv,lstm-dropout,stacked-gru,bidirectional,transformer", seeds=1)
    assert mae.pop("conv") > mae.pop("dense")
    assert max(mae, key=mae.get) == "persistence"
