"""Clocks, a memory gauge and table rows."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from statistics import median
from types import SimpleNamespace

import psutil

COURSE = [sys.executable, "-m", "course"]


def heading(*names):
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def seconds(function, at_least=0.7):
    """The median time of a call, after a first one that may compile or warm up."""
    function()
    times = []
    while len(times) < 3 or sum(times) < at_least:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return median(times)


@contextmanager
def cores(count):
    """Processes that start inside this block may use only so many cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


@contextmanager
def watched():
    """Gives the `seconds` of the block, and the peak resident `megabytes` of its processes."""
    result, over = SimpleNamespace(megabytes=0), threading.Event()

    def watch():
        while not over.wait(0.03):
            with suppress(psutil.Error):
                children = psutil.Process().children(recursive=True)
                total = sum(child.memory_info().rss for child in children) / 1e6
                result.megabytes = max(result.megabytes, round(total))

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    try:
        yield result
    finally:
        result.seconds = time.perf_counter() - start
        over.set()


def process(*command, runs=1):
    """The `seconds`, `megabytes` and `output` of a whole process: the median run."""
    results = []
    for _ in range(runs):
        with watched() as result:
            done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        result.output = done.stdout
        results.append(result)
    return sorted(results, key=lambda result: result.seconds)[runs // 2]
