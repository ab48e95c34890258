"""The smallest Chronos, by name and from a folder. Needs the pretrained extra, and the hub."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
import torch
from huggingface_hub import constants

from course import pretrained
from course.errors import CourseError
from course.forecaster import sees_the_future
from course.pretrained import Chronos


def test_it_gives_the_librarys_median_and_sees_no_future(task):
    history = torch.tensor(task.observed[189:701], dtype=torch.float32)
    direct = pretrained.load(pretrained.SMALLEST).predict_quantiles(history, 6, [0.5])[0]
    np.testing.assert_allclose(Chronos().predict_steps(task, [700])[0], direct.ravel(), atol=1e-3)
    assert not sees_the_future(Chronos(), task)


def test_a_folder_serves_as_well(task, tmp_path, monkeypatch):
    pretrained.load(pretrained.SMALLEST).model.save_pretrained(tmp_path / "saved")
    monkeypatch.setenv("COURSE_MODELS", str(tmp_path))
    for source in (tmp_path / "saved", "someone/saved"):
        assert Chronos(source).predict(task, [700]) == Chronos().predict(task, [700])
    with pytest.raises(CourseError, match="Could not load"):
        Chronos(tmp_path).predict(task, [700])


def test_on_a_file_it_finds_a_cycle_that_no_calendar_has(course, tmp_path):
    wave = 1e9 + np.sin(np.arange(706) * 2 * np.pi / 12)
    pd.Series(wave[:700], pd.date_range("2020", periods=700), name="y").to_csv(tmp_path / "a.csv")
    options = ["--target", "y", "--horizon", "6", "--models", "chronos", "--json"]
    result = json.loads(course("compare", tmp_path / "a.csv", *options)[1])
    errors = {name: scores["validation"] for name, scores in result["models"].items()}
    assert errors["chronos"] < 0.2 < errors["persistence"] and "average" in errors
    assert abs([row["forecast"] for row in result["forecast"]] - wave[700:]).max() < 0.2
    assert "Resized" not in str(result["notes"])


class BrokenHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        if self.server.fault == "is busy":
            self.send_error(503)
        elif self.server.fault == "is silent":
            self.server.over.wait()


@pytest.fixture(params=["is busy", "is silent", "hangs up"])
def broken_hub(request, monkeypatch):
    pretrained.load(pretrained.SMALLEST)  # from the real one, so that it is on the disk
    with ThreadingHTTPServer(("127.0.0.1", 0), BrokenHub) as hub:
        hub.fault, hub.requests, hub.over = request.param, 0, threading.Event()
        address = f"http://127.0.0.1:{hub.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(pretrained, "SECONDS_FOR_THE_HUB", 1)
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.over.set()
        hub.shutdown()


def test_a_broken_hub_is_asked_once_and_only_for_what_is_not_on_the_disk(broken_hub):
    assert pretrained.load.__wrapped__(pretrained.SMALLEST).model and broken_hub.requests == 0
    with pytest.raises(CourseError, match="COURSE_MODELS"):
        pretrained.load("someone/not-on-the-disk")
    assert broken_hub.requests == 1
