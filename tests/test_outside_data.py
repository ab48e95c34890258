"""A forecaster that reads data other than through its task is unverified, and no other is."""

import json
import re
import sys
from argparse import Namespace
from textwrap import dedent

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from course import plots, report
from course.cli.scoring import _facts
from course.datasets.simulator import YEAR, Simulator
from course.forecaster import Forecaster
from course.own_data import study
from course.scoreboard import Backtest, Scoreboard
from course.task import Task
from course.task.windows import Windows
from tests.conftest import made_up_weather

FIRST_CELL = """
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
import functools
from dataclasses import dataclass
from types import SimpleNamespace
import numpy as np
import pandas as pd
from course import nn
from course.ensemble import Ensemble
from course.forecaster import Forecaster, Rule
from course.linear import Linear
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task
from tests.conftest import made_up_weather

record = made_up_weather(rows=400, gaps=0)
task = Task(record, lookback=24, horizon=2)
frame = record.table
temperature = np.append(task.observed, [0, 0])
hourly = record.series.groupby(task.times.hour).mean()
train = task.rows("train")
"""


def run_cell(source):
    """Run `source` after `FIRST_CELL`, and return the notebook's variables."""
    variables = {"__name__": "__main__"}
    exec(FIRST_CELL + dedent(source), variables)
    return variables


def make_cell(expression, setup="", members="pass", arguments=""):
    """A cell that defines `model`, whose `predict(self, t, rows)` returns `expression`."""
    return (
        f"{setup}\nclass Mine(Forecaster):\n    {members}\n"
        f"    def predict(self, t, rows): return {expression}\nmodel = Mine({arguments})"
    )


HOURS = "t.target_times(rows).hour"
STORE_ARGUMENT = "def __init__(self, source): self.source = source"
#: Each case has the variable that the message must name, and a cell that defines `model`.
LEAKY_CELLS = {
    "global": ("temperature", make_cell("temperature[rows + 2]")),
    "comprehension": ("temperature", make_cell("list(temperature[row + 2] for row in rows)")),
    "series": ("hourly", make_cell(f"hourly[{HOURS}]")),
    "array": ("means", make_cell("means[rows % 12]", "means = hourly.to_numpy()[:12]")),
    "list": ("means", make_cell("np.take(means, rows % 7)", "means = list(hourly[:7].round())")),
    "dict": ("means", make_cell(f"{HOURS}.map(means)", "means = hourly.to_dict()")),
    "integers": ("means", make_cell(f"means[{HOURS}]", "means = hourly.to_numpy(int)")),
    "booleans": ("rises", make_cell("rises[rows]", "rises = np.diff(temperature) > 0")),
    "nested dict": (
        "means",
        make_cell("rows * means[0][0]", "means = {h: {0: hourly[h]} for h in range(24)}"),
    ),
    "four means": ("means", make_cell("means[rows % 4]", "means = hourly.to_numpy()[:4]")),
    "records": (
        "table",
        make_cell(
            "[table[i]['0'] for i in rows]", "table = frame.reset_index().to_dict('records')"
        ),
    ),
    "closed archive": (
        "archive",
        "import io\nfile = io.BytesIO()\nnp.savez(file, y=temperature)\nfile.seek(0)\n"
        "with np.load(file) as archive: model = lambda w: w[:, -1, 0] + (archive is None)",
    ),
    "indexer": ("loc", make_cell("loc[t.times[rows]]", "loc = record.series.loc")),
    "kept by an earlier fit": (
        "self.y",
        make_cell(
            "self.y[rows]",
            members="def fit(self, t, seed=0):\n"
            "        if not hasattr(self, 'y'): self.y = t.latest",
        )
        + "\nmodel.fit(task)",
    ),
    "task": ("task.latest", make_cell("task.latest[rows]")),
    "task method": ("task", make_cell("task.paths(rows)[:, 0]")),
    "record": ("record.series", make_cell("record.series.iloc[rows]")),
    "data frame": ("frame", make_cell("frame.iloc[rows, 0]")),
    "settings": (
        "config['y']",
        make_cell("config['y'][rows]", "config = {'y': temperature, 'lag': 2}"),
    ),
    "namespace": ("data.y", make_cell("data.y[rows]", "data = SimpleNamespace(y=temperature)")),
    "helper": ("temperature", make_cell("get(rows)", "def get(rows): return temperature[rows]")),
    "cached helper": (
        "temperature",
        make_cell("get()[rows]", "@functools.cache\ndef get(): return temperature"),
    ),
    "closure": (
        "values",
        make_cell("get(rows)", "get = (lambda values: lambda rows: values[rows])(temperature)"),
    ),
    "default": ("y", make_cell("get(rows)", "get = lambda rows, y=temperature: y[rows]")),
    "partial": (
        "y",
        make_cell("get(rows)", "get = functools.partial(lambda y, r: y[r], temperature)"),
    ),
    "library partial": (
        "get",
        make_cell("get(rows)", "get = functools.partial(np.take, temperature)"),
    ),
    "bound method": ("get", make_cell("get(rows)", "get = temperature.take")),
    "class attribute": ("self.y", make_cell("self.y[rows]", members="y = temperature")),
    "init": ("self.source", make_cell("self.source[rows]", "", STORE_ARGUMENT, "temperature")),
    "function in init": (
        "self.source",
        make_cell("self.source(rows)", "", STORE_ARGUMENT, "temperature.take"),
    ),
    "slots": (
        "box.y",
        make_cell(
            "box.y[rows]", "@dataclass(slots=True)\nclass Box: y: object\nbox = Box(temperature)"
        ),
    ),
    "fit": (
        "temperature",
        make_cell("rows * self.y", members="def fit(self, t, seed=0): self.y = temperature.mean()"),
    ),
    "replaced in fit": (
        "self.y",
        make_cell(
            "rows * self.y",
            members="y = temperature\n    def fit(self, t, seed=0): self.y = self.y.mean()",
        ),
    ),
    "shared cache": (
        "self.cache",
        make_cell("self.cache.setdefault(0, t.paths(range(400)))[rows, 0]", members="cache = {}"),
    ),
    "loader": (
        "load_co2",
        make_cell("rows * load_co2().series.mean()", "from course.datasets import load_co2"),
    ),
    "features": ("frame", "model = Linear(2, features=lambda t: frame[: len(t.times)])"),
    "baseline": (
        "temperature",
        make_cell("temperature[rows + 1]") + "\nmodel = Linear(2, baseline=model)",
    ),
    "ensemble": ("hourly", make_cell(f"hourly[{HOURS}]") + "\nmodel = Ensemble(model, 1)"),
    "rule": ("hourly", "model = Rule(lambda w: w[:, -1, 0] + hourly.std())"),
    "transformer": (
        "frame",
        "model = make_pipeline(FunctionTransformer(lambda x: x - frame['0'].mean()), Ridge())",
    ),
    "transformer arguments": (
        "kw_args",
        "shift = FunctionTransformer(lambda x, y: x - y.mean(), kw_args={'y': temperature})\n"
        "model = make_pipeline(shift, Ridge())",
    ),
    "fitted regressor": (
        "ridge",
        "ridge = Ridge().fit(frame[:-2].to_numpy(), temperature[2:400])\n"
        "model = lambda w: ridge.predict(w[:, -1])",
    ),
    "layer": (
        "temperature",
        """
        class Shift(nn.Layer):
            def forward(self, x, training): return x[:, -1] + float(temperature.mean())
        model = Network([Shift(), nn.Dense(1)], nn.Recipe(1))
        """,
    ),
}
FIT_MEANS = "def fit(self, t, seed=0): self.y = t.record.series.groupby(t.times.hour).mean()"
HONEST_CELLS = {
    "target column": "model = lambda w: w[:, -1, task.target_column]",
    "horizon": make_cell("t.latest[rows + task.horizon - 24]"),
    "scaler": "model = lambda w: task.scaler(w)[:, -1, 0] * task.scaler.std[0]",
    "scaler alias": "scaler = task.scaler\nmodel = lambda w: scaler(w)[:, -1, 0]",
    "labels": "model = lambda w: w[:, -1, frame.columns.get_loc(record.target)] + frame.shape[1]",
    "length": "model = lambda w: w[:, -1, 0] + 1 / len(frame)",
    "fractions": "weights = np.array([1, 2, 3, 7]) / 13\nmodel = lambda w: w[:, -4:, 0] @ weights",
    "times": make_cell("task.times[rows].hour"),
    "task in init": make_cell("t.latest[rows] + self.source.horizon", "", STORE_ARGUMENT, "task"),
    "task in partial": "model = functools.partial(lambda w, t: w[:, -1, t.target_column], t=task)",
    "constants": "weights = np.array([0.2, 0.3, 0.5])\nmodel = lambda w: w[:, -3:, 0] @ weights",
    "decay": "weights = 0.5 ** np.arange(24, 0, -1)\nmodel = lambda w: w[:, :, 0] @ weights",
    "lags": "lags = [0, 1, 2, 3, 6, 12, 23]\nmodel = lambda w: w[:, lags, 0].mean(axis=1)",
    "permutation": "order = np.random.default_rng(0).permutation(24)\n"
    "model = lambda w: w[:, order, 0][:, 0]",
    "settings": "config = {'y': temperature, 'lag': 2}\nmodel = lambda w: w[:, -config['lag'], 0]",
    "shadowed global": make_cell("(lambda temperature: temperature[rows])(t.latest)"),
    "log": make_cell("log.append(t.latest) or t.latest[rows]", "log = []"),
    "fitted before": make_cell(f"self.y[{HOURS}]", members=FIT_MEANS) + "\nmodel.fit(task)",
    "built-in fitted before": "model = Linear(24).fit(task)",
    "regressor fitted before": "model = Ridge().fit(frame, frame['0'])",
    "hyperparameters": "model = RidgeCV([0.1, 0.5, 1, 3, 10, 20, 100])",
    "own regressor": make_cell(
        "self.ridge.predict(t.filled[rows])",
        members="ridge = Ridge()\n    def fit(self, t, seed=0): "
        "self.ridge.fit(t.filled[train], t.targets(train))",
    ),
    "trained network": """
        network = nn.Sequential([nn.Flatten(), nn.Dense(1)])
        examples = task.windows(train, scaled=True), task.targets(train)
        nn.fit(network, examples, examples, nn.Recipe(1))
        model = lambda w: network(task.scaler(w))
        """,
    "initial weights": """
        weights = [np.random.default_rng(0).normal(size=(48, 1)), np.zeros(1)]
        model = Network([nn.Flatten(), nn.Dense(1)], nn.Recipe(1), initial_weights=weights)
        """,
}


def add_model(variables):
    return Scoreboard(variables["task"]).add("mine", variables["model"])


@pytest.mark.parametrize(("variable", "cell"), LEAKY_CELLS.values(), ids=LEAKY_CELLS)
def test_outside_data_is_reported_by_variable_name(variable, cell, capsys):
    assert add_model(run_cell(cell)).verdict("mine") == "unverified"
    assert f"mine is unverified: it reads `{variable}` from outside" in capsys.readouterr().err


@pytest.mark.parametrize("cell", HONEST_CELLS.values(), ids=HONEST_CELLS)
def test_honest_forecaster_gets_a_verdict(cell):
    board = add_model(run_cell(cell))
    assert board.unverified == {} and board.verdict("mine") != "unverified"


@pytest.mark.parametrize(
    "cell",
    [
        make_cell("helpers.get(rows)", "import helpers"),
        make_cell("get(rows)", "from helpers import get"),
        make_cell(
            "self.get(rows)", members="def get(self, r): import helpers; return helpers.Y[r]"
        ),
        make_cell("self.get(rows)", members="def get(_, r): from helpers import Y; return Y[r]"),
    ],
)
def test_data_in_a_helper_module_is_reported(cell, tmp_path, monkeypatch):
    source = "import numpy as np\nY = np.sin(np.arange(400))\ndef get(rows): return Y[rows]"
    (tmp_path / "helpers.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    try:
        assert "Y`" in add_model(run_cell(cell)).unverified["mine"]
    finally:
        del sys.modules["helpers"]


class Lookup(Forecaster):
    def __init__(self, values, is_rule=False):
        self.values, self.is_rule = values, is_rule

    def predict(self, task, rows):
        return self.values.take(rows + task.horizon, mode="clip")


@pytest.mark.parametrize("make_board", [Scoreboard, Backtest])
def test_unverified_forecaster_never_wins(make_board):
    task = Task(made_up_weather(gaps=0), lookback=24, horizon=6)
    board = make_board(task).add("mine", Lookup(task.observed))
    assert board.mae("mine") == 0
    for split in (None, "test"):
        table = board.table(split)
        assert board.ranking(split) == list(table.index) == ["persistence", "mine"]
        assert table.verdict["mine"] == "unverified: reads `self.values` from outside the task"
        assert board.gain("mine", split=split).verdict != "beats"
        assert board.verdict("persistence", over="mine", split=split) == "unverified"
    plot = plots.scoreboard(board)
    assert "mine (unverified)" in plot.alt
    assert set(plot.ax.get_legend_handles_labels()[1]) == {"persistence", "unverified"}

    board.add("mine", lambda windows: windows[:, -19, 0])
    assert board.unverified == {} and board.ranking()[0] == "mine"


@pytest.mark.parametrize(("row_count", "is_rule"), [(400, False), (400, True), (20, True)])
def test_study_never_chooses_unverified_forecaster(row_count, is_rule, tmp_path):
    table = made_up_weather(rows=row_count, gaps=0).table
    centred = table["0"].rolling(3, center=True, min_periods=1).mean().to_numpy()
    result = study(table, "0", 2, {"mine": Lookup(centred, is_rule)})
    assert min(result.board.runs, key=result.board.mae) == "mine"
    assert "mine" not in {result.choice, result.test_choice, result.best_model}
    assert result.forecast().equals(study(table, "0", 2).forecast())
    report.save_report(result, tmp_path / "report.html")
    facts = json.dumps(_facts(result, Namespace(test=False)))
    for text in (result.text(), (tmp_path / "report.html").read_text("utf-8"), facts):
        assert "mine is unverified: it reads `self.values`" in text


def test_study_of_many_series_reports_once(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    table = made_up_weather(rows=60, gaps=0).table
    stacked = table.rename_axis("time").reset_index().melt("time")
    many = study(stacked, "value", 2, {"mine": Lookup(table["0"].to_numpy())}, by="variable")
    assert many.text().count("mine is unverified") == 1 and many["0"].choice != "mine"


@pytest.mark.parametrize(("extra_row_count", "is_verified"), [(0, True), (1, False)])
def test_simulated_data_is_verified_only_from_training_rows(extra_row_count, is_verified):
    task = Task(made_up_weather(rows=2 * YEAR), lookback=24, horizon=6)
    weather = Simulator(task.record.table.iloc[: YEAR + extra_row_count]).years(1)
    weather -= 1
    view, copy = Windows(weather[0], np.array([5, 3] * 9), 2), weather[0, np.arange(100)]
    mixed = weather[0, :, 0] + task.observed[YEAR:]
    board = Scoreboard(task).add("mine", lambda w: w[:, -1, 0] + view[:].std() + copy.std())
    board.add("mixed", lambda w: w[:, -1, 0] + np.nanmean(mixed))
    assert set(board.unverified) == ({"mixed"} if is_verified else {"mixed", "mine"})


def test_check_works_in_a_kernel_with_seeds_in_workers(monkeypatch, request):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    members = "random = True"
    cells = [
        re.sub("from sklearn.*", "", FIRST_CELL) + "board = Scoreboard(task)",
        make_cell("t.latest[rows + task.horizon - 24]", members=members),
        "board.add('honest', model, seeds=2);",
        make_cell("temperature[rows + 2]", members=members),
        "board.add('leaky', model, seeds=2);",
        "print(board.verdict('honest') == 'unverified', board.unverified)",
        "from course._plumbing.workers import dismiss; dismiss()",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, resources={"metadata": {"path": request.config.rootpath}}).execute()
    expected = "False {'leaky': 'reads `temperature` from outside the task'}\n"
    assert "".join(output.text for output in notebook.cells[-2].outputs) == expected
