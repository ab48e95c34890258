import base64
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from course import models, nn, plots
from course.ensemble import Ensemble
from course.errors import CourseError
from course.forecaster import Forecaster, Rule
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task
from tests.conftest import record_of


@pytest.fixture
def ramp():
    """A series that rises by 1 a step, so that persistence misses by the horizon."""
    return Scoreboard(Task(record_of(np.arange(800)), lookback=2, horizon=4))


def test_worked_scores(ramp):
    ramp.add("nearly", lambda windows: windows[:, -1, 0] + 3)
    assert (ramp.mae("persistence"), ramp.mae("nearly")) == (4, 1)
    assert ramp.ranking() == ["nearly", "persistence"]
    row = ramp.table().loc["nearly"]
    assert list(row) == ["1.000", "+3.000", "+75.0%", "+3.000 to +3.000", "beats"]
    assert "made up, validation" in repr(ramp)


def test_verdicts_and_the_copy_flag(ramp):
    ramp.add("backwards", lambda windows: windows[:, -1, 0] - 3)
    ramp.add("copy", lambda windows: windows[:, -1, 0] + 0.1 * (-1) ** windows[:, -1, 0])
    assert ramp.table()["verdict"].to_dict() == {
        "persistence": "",
        "copy": "no clear difference; copies the last value",
        "backwards": "worse",
    }


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda windows: windows[:, -1, 0] * np.nan, "not finite"),
        (lambda windows: windows[-1], "one number"),
        (lambda windows: None, "None"),
        (models.MODELS["persistence"], "brackets"),
        (3, "int"),
        (models.dense, "brackets"),
        (nn.Sequential([nn.Flatten(), nn.Dense(1)]), "Network"),
        (Rule(nn.Sequential([nn.Flatten(), nn.Dense(1)])), "not been trained"),
    ],
)
def test_a_broken_forecaster_gets_no_score(ramp, model, message):
    with pytest.raises(CourseError, match=message):
        ramp.add("broken", model)
    assert ramp.ranking() == ["persistence"]


def test_seeds_in_parallel_give_what_they_give_alone(task):
    together = Scoreboard(task).add("dense", models.dense(), seeds=2).scores("dense")
    alone = [Scoreboard(task).add("dense", models.dense(), [s]).mae("dense") for s in (0, 1)]
    np.testing.assert_allclose(together, alone, rtol=1e-5)
    assert alone[0] != alone[1]


def test_the_test_split_is_not_touched_until_it_is_asked_for(ramp):
    seen = []

    class Spy(Forecaster):
        def predict(self, task, rows):
            seen.append(rows.max())
            return task.latest[rows]

    ramp.add("spy", Spy()).table()
    assert max(seen) < 600
    ramp.table("test")
    assert max(seen) > 600


def test_the_plot_has_alt_text_and_names_stay_text(ramp):
    ramp.add("<b>$x^$", lambda windows: windows[:, -1, 0] + 3)
    page = plots.scoreboard(ramp).html() + ramp._repr_mimebundle_()["text/html"]
    picture = plots.scoreboard(ramp)._repr_mimebundle_()["image/png"]  # which a PDF needs
    assert base64.b64decode(picture).startswith(b"\x89PNG")
    assert "&lt;b&gt;$x^$   1.000" in page and "<b>" not in page


def test_a_function_keeps_the_values_that_it_was_added_with(ramp):
    notebook = {"board": ramp}
    source = """
def shifted(values): return values + k
for k in (1, 2, 3):
    board.add(f"global {k}", lambda w: shifted(w[:, -1, 0]))
"""
    exec(source, notebook)
    for k in (1, 2, 3):
        ramp.add(f"closure {k}", lambda w: w[:, -1, 0] + k)  # noqa: B023
    for kind in ("global", "closure"):
        assert [ramp.mae(f"{kind} {k}", "test") for k in (1, 2, 3)] == [3, 2, 1]


def test_so_does_a_partial_and_a_name_inside_a_nested_function(ramp):
    notebook = {"k": 1}
    exec("def nested(w): return list(map(lambda now: now + k, w[:, -1, 0]))", notebook)
    rise = np.array([3.0])
    ramp.add("nested", notebook["nested"])
    ramp.add("partial", partial(lambda w, rise: w[:, -1, 0] + rise, rise=rise))
    notebook["k"] = rise[0] = 0
    assert [ramp.mae(name, "test") for name in ("nested", "partial")] == [3, 1]


def test_an_annotation_may_name_what_was_never_imported(ramp):
    def rule(windows: Unknown):  # noqa: F821
        return windows[:, -1, 0] + 3

    class Same(nn.Layer):
        def forward(self, x: Unknown, training):  # noqa: F821
            return x

    assert ramp.add("rule", rule).mae("rule") == 1
    assert nn.Sequential([Same()])(np.ones((1, 1))) == 1


@pytest.mark.parametrize("seeds", [np.int64(2), np.arange(2), (0, np.int32(1))])
def test_numpys_integers_serve_as_seeds(ramp, seeds, monkeypatch):
    class Seeded(Forecaster):
        random = True

        def fit(self, task, seed=0):
            self.seed = seed

        def predict(self, task, rows):
            return task.latest[rows] + self.seed

    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # starting workers would take longer than this
    assert list(ramp.add("mine", Seeded(), seeds).scores("mine")) == [4, 3]


@pytest.mark.parametrize("seeds", [0, -1, 2.5, "2", [], [-1], None])
def test_other_seeds_get_a_message(ramp, seeds):
    with pytest.raises(CourseError, match="seed"):
        ramp.add("mine", models.dense(), seeds)


def test_a_function_has_no_history_to_plot(ramp):
    ramp.add("mine", lambda windows: windows[:, -1, 0])
    with pytest.raises(CourseError, match="mine"):
        plots.history(ramp, "mine", "A title")


@pytest.mark.parametrize("array", ["latest", "observed", "filled", "scaled", "latest_row"])
def test_a_forecaster_cannot_write_into_the_task(ramp, array):
    class Scribbler(Forecaster):
        def fit(self, task, seed=0):
            getattr(task, array)[:] = 0

    with pytest.raises(CourseError, match="copy"):
        ramp.add("scribbler", Scribbler())
    assert ramp.mae("persistence", "test") == 4


def test_nor_does_anything_else_that_it_does_to_the_task_last(ramp):
    class Meddler(Forecaster):
        def predict(self, task, rows):
            task.record.table.iloc[:] = 0
            task.latest, task.horizon, task.splits["test"] = 0 * task.latest, 1, slice(5)
            return task.filled[rows, 0]

    ramp.add("meddler", Meddler())
    assert ramp.mae("persistence", "test") == ramp.mae("meddler") == 4
    assert ramp.task.record.series.iloc[-1] == 799


def test_a_notebooks_class_still_follows_its_globals_after_several_seeds():
    notebook = """
import numpy as np
from course.forecaster import Forecaster
from course.scoreboard import Scoreboard
from course.task import Task
from tests.conftest import record_of
class Mine(Forecaster):
    random = True
    def predict(self, task, rows): return task.latest[rows] + rise
board = Scoreboard(Task(record_of(np.arange(800)), lookback=2, horizon=4))
for rise in (1, 2, 3):
    print(board.add("mine", Mine(), seeds=2).mae("mine"), type(board.fitted("mine")) is Mine)
"""
    printed = subprocess.check_output([sys.executable, "-c", notebook], text=True)
    assert printed.split() == ["3.0", "True", "2.0", "True", "1.0", "True"]


def test_an_ensemble_works_out_its_features_once_and_averages_its_members(task, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # a worker would count in a copy of the list
    calls = []

    def features(task):
        calls.append(1)
        return task.filled

    member = Network([nn.Flatten(), nn.Dense(1)], nn.Recipe(1), window=2, features=features)
    ensemble, rows = Ensemble(member, size=3).fit(task), task.rows("validation")
    forecast = ensemble.predict(task, rows)
    assert len(calls) == 2
    alone = [member.fit(task, seed).predict(task, rows) for seed in range(3)]
    np.testing.assert_allclose(forecast, np.mean(alone, axis=0), atol=1e-5)


def test_float32_copy_of_persistence_has_no_clear_difference():
    # Here float32 rounds up to an integer, which reduces every error on this rising series.
    board = Scoreboard(Task(record_of(1e7 + 0.6 + np.arange(800)), lookback=2, horizon=4))
    board.add("float32", lambda windows: windows[:, -1, 0].astype(np.float32))
    assert board.gain("float32").gain == pytest.approx(0.4)
    assert board.verdict("float32") == "no clear difference"
