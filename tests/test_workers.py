import os
import signal
import subprocess
import sys
import time

import joblib
import pytest
from jupyter_client.manager import start_new_kernel
from threadpoolctl import ThreadpoolController, threadpool_info, threadpool_limits

from course import progress
from course._plumbing.workers import side_by_side
from course.forecaster import Forecaster
from course.scoreboard import Scoreboard


def test_with_one_cpu_there_are_no_workers():
    code = "import os; from course._plumbing.workers import side_by_side as run; "
    code += "assert run([os.getpid] * 3, 'jobs') == [os.getpid()] * 3"
    one_cpu = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}
    assert subprocess.call([sys.executable, "-c", code], env=one_cpu) == 0


def test_a_worker_starts_no_workers_of_its_own():
    def job():
        return set(side_by_side([os.getpid] * 3, "inner")) == {os.getpid()}

    assert side_by_side([job, job], "outer") == [True, True]


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")
def test_hiding_the_bars_does_not_stop_the_workers():
    with progress.labelled(None):
        assert os.getpid() not in side_by_side([os.getpid] * 2, "jobs")


@pytest.mark.skipif(not ThreadpoolController().select(user_api="blas").info(), reason="no BLAS")
def test_a_fit_gets_one_blas_thread(task):
    class Spy(Forecaster):
        def fit(self, task, seed=0):
            self.threads = {i["num_threads"] for i in threadpool_info() if i["user_api"] == "blas"}

        def predict(self, task, rows):
            return task.latest[rows]

    with threadpool_limits(2):
        assert Scoreboard(task).add("spy", Spy()).fitted("spy").threads == {1}


TRAINING = """
import os, pathlib, joblib
from course import nn
from course.datasets import load_weather
from course.network import Network
from course.scoreboard import Scoreboard
from course.task import Task

joblib.cpu_count = lambda: {cores}  # whatever this machine has

class SignsIn(nn.Layer):
    def forward(self, x, training):
        pathlib.Path({folder!r}, str(os.getpid())).touch()
        return x

board = Scoreboard(Task(load_weather("beijing").part(slice(3000))))

def train(epochs):
    layers = [SignsIn(), nn.LSTM(4), nn.Dense(1)]
    board.add("a", Network(layers, nn.Recipe(epochs), window=4), seeds=4)
"""


@pytest.mark.parametrize(("cores", "whole_group"), [(1, True), (3, True), (3, False)])
def test_training_can_be_interrupted_and_run_again(cores, whole_group, tmp_path):
    """Jupyter signals the kernel and its workers alike. On Windows only the kernel hears it."""
    kernel, client = start_new_kernel()
    printed = []

    def outcome(request):
        reply = client.get_shell_msg(timeout=120)
        while reply["parent_header"]["msg_id"] != request:  # a slow start is asked about twice
            reply = client.get_shell_msg(timeout=120)
        while client.iopub_channel.msg_ready():
            printed.append(client.get_iopub_msg()["content"].get("text", ""))
        return reply["content"].get("ename", "ok")

    try:
        cell = client.execute(TRAINING.format(cores=cores, folder=str(tmp_path)) + "train(10**6)")
        deadline = time.monotonic() + 60
        while len(os.listdir(tmp_path)) < cores and time.monotonic() < deadline:
            time.sleep(0.05)
        assert len(os.listdir(tmp_path)) == cores
        if whole_group or os.name == "nt":
            kernel.interrupt_kernel()
        else:
            os.kill(kernel.provisioner.pid, signal.SIGINT)
        assert outcome(cell) == "KeyboardInterrupt"

        for file in tmp_path.iterdir():
            file.unlink()
        time.sleep(0.5)
        assert not os.listdir(tmp_path), "a worker is still training"

        again = "assert board.ranking() == ['persistence']; train(1); board.scores('a')[3]"
        assert outcome(client.execute(again)) == "ok"
        assert "Traceback" not in "".join(printed)
    finally:
        client.stop_channels()
        kernel.shutdown_kernel()
