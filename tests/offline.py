"""A pytest plugin: keeps every test and every notebook's kernel off the network.

Lessons run on the bundled Beijing record, unless COURSE_STATION=jena asks for the cached one.
They run on the simulated river, unless COURSE_RIVER=piscataquis does the same.
"""

import os
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

EXTRAS = {
    "17_": ("peers", ["keras", "jax", "pytorch_forecasting"]),
    "18_": ("pretrained", ["chronos"]),
}


def pytest_configure(config):
    os.environ["COURSE_MIRROR"] = "offline://tests"
    os.environ.pop("COURSE_JENA_URL", None)
    uses_fallback = [
        os.environ.setdefault("COURSE_STATION", "beijing") == "beijing",
        os.environ.setdefault("COURSE_RIVER", "simulated") == "simulated",
    ]
    if all(uses_fallback):
        cache = tempfile.TemporaryDirectory()
        config.add_cleanup(cache.cleanup)
        os.environ["COURSE_DATA"] = cache.name
    if any(uses_fallback):
        config.option.nbval_sanitize_with = str(Path(__file__).with_name("beijing.cfg"))


def pytest_collection_modifyitems(items):
    """Lesson 18 downloads a model, so it runs only where its extra was installed on purpose."""
    for lesson, (extra, modules) in EXTRAS.items():
        if not all(map(find_spec, modules)):
            for item in items:
                if item.path.name.startswith(lesson):
                    item.add_marker(pytest.mark.skip(f"needs the {extra} extra"))
