"""Runs a student's statements in a kernel of their own, and then asks it questions."""

import json
import os
import queue
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from jupyter_client import KernelManager
from jupyter_core.utils import ensure_event_loop

from course.teaching.marking_scheme import Part
from course.teaching.statements import Statement

#: After so many cells have hung or crashed, the rest are not run.
MAX_UNFINISHED_CELLS = 6
SECONDS_TO_START, SECONDS_TO_STOP = 120, 10
#: The kernel only writes its answers down. They are judged outside, beyond the student's reach.
PROBE = "__import__('importlib').import_module('course.teaching.probe')"
#: The other cores have submissions of their own. One student's `!pip install` must not replace a
#: library under the others.
KERNEL_ENVIRONMENT = {"LOKY_MAX_CPU_COUNT": "1", "PIP_NO_INDEX": "1", "PIP_DRY_RUN": "1"}


class Stopped(Exception):
    """The instructor pressed Ctrl+C."""


class KernelDied(Exception):
    """The kernel has died, or cannot be interrupted."""


@dataclass
class Failure:
    """Why a statement, or a question, did not succeed.

    `error` is the exception, or how the code ended if it `is_unfinished`. `is_own` is true if the
    code would fail on any computer, and `is_handled` if the student's code caught the exception.
    `missing_name` is the name of a NameError.
    """

    error: str
    is_own: bool = False
    is_handled: bool = False
    is_unfinished: bool = False
    missing_name: str = ""

    def describe(self) -> str:
        """Return the predicate of a sentence whose subject is the code that failed."""
        if self.is_unfinished:
            return self.error
        if self.is_own:
            return f"raised {self.error}"
        return f"could not run on the marking computer ({self.error})"


@dataclass
class Attempt:
    """What a part's questions gave at one point of the notebook, or the `problem` that they met.

    `is_answer` is false for a blank, or a name that holds some other thing. `is_replaced` is true
    if the student went on to give another answer. `missing_name` is a name that had no value, and
    `external_error` an exception that was not the student's own.
    """

    is_answer: bool
    is_replaced: bool
    values: list[Any] = field(default_factory=list)
    problem: str = ""
    missing_name: str = ""
    external_error: str = ""


@dataclass
class Execution:
    """What came of running a notebook. A part's `attempts` go back from the notebook's end.

    The keys of `failures` count through the `statements`, and then on through the parts.
    """

    statements: list[Statement] = field(default_factory=list)
    attempts: list[list[Attempt]] = field(default_factory=list)
    failures: dict[int, Failure] = field(default_factory=dict)


def execute(
    prelude: str,
    statements: list[Statement],
    parts: list[Part],
    timeout: int,
    stop: threading.Event,
) -> Execution:
    """Run `statements`, going on after any that fails, and then ask the questions of `parts`.

    A cell is interrupted after `timeout` seconds. If a statement kills the kernel, the notebook
    runs again without the rest of that cell.
    """
    execution = Execution(statements)
    prelude += f"\n{PROBE}.watch({[part.name for part in parts]})"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        paths = [Path(directory, f".{part.name}.jsonl") for part in parts]
        probes = [
            f"{PROBE}.ask{(part.name, part.questions, part.is_a_function, str(path))}"
            for part, path in zip(parts, paths, strict=True)
        ]
        finished = False
        while not finished:
            # Jupyter leaves this thread's event loop open, which can print a traceback at exit.
            with closing(ensure_event_loop()), _kernel(directory, stop) as kernel:
                if kernel.run(prelude, SECONDS_TO_START):
                    raise KernelDied
                with suppress(KernelDied):
                    _run_notebook(kernel, probes, timeout, execution)
                    finished = True
        execution.attempts = [_read(path) for path in paths]
    return execution


def _run_notebook(kernel: Kernel, probes: list[str], timeout: int, execution: Execution) -> None:
    statements, unfinished_count = execution.statements, 0
    for _, group in groupby(enumerate(statements), lambda item: item[1].cell_index):
        sources = {index: statement.source for index, statement in group}
        if unfinished_count >= MAX_UNFINISHED_CELLS:
            execution.failures |= dict.fromkeys(sources, Failure("was not run", is_unfinished=True))
        unfinished_count += not _run_cell(kernel, sources, timeout, execution.failures)
    for index, probe in enumerate(probes, len(statements)):
        _run_cell(kernel, {index: probe}, timeout, execution.failures)


def _run_cell(
    kernel: Kernel, sources: dict[int, str], timeout: int, failures: dict[int, Failure]
) -> bool:
    """Run `sources` within one `timeout`, update `failures`, and return whether all finished."""
    deadline, indices = time.monotonic() + timeout, list(sources)
    for position, index in enumerate(indices):
        if (previous := failures.pop(index, None)) and previous.is_unfinished:
            failures[index] = previous
            return False
        remaining = indices[position:]
        try:
            # Only a cell's last value is displayed, and so kept under the name `_`.
            failure = kernel.run(sources[index], deadline - time.monotonic(), len(remaining) > 1)
        except KernelDied:
            failures |= dict.fromkeys(remaining, Failure("crashed the kernel", is_unfinished=True))
            raise
        if failure and failure.is_unfinished:
            failures |= dict.fromkeys(remaining, replace(failure, error=f"ran over {timeout} s"))
            kernel.interrupt()
            return False
        if failure:
            failures[index] = failure
    return True


def _read(path: Path) -> list[Attempt]:
    try:
        return [Attempt(**json.loads(line)) for line in path.read_text().splitlines()]
    except OSError, ValueError, TypeError:
        return []


@dataclass
class Kernel:
    manager: KernelManager
    client: Any
    stop: threading.Event

    def run(self, source: str, timeout: float, silent: bool = False) -> Failure | None:
        """Return the failure of `source`, or None if it succeeded within `timeout` seconds."""
        self.client.execute(source, silent=silent, allow_stdin=False, stop_on_error=False)
        reply = self._reply_within(timeout)
        if reply is None:
            return Failure("timed out", is_unfinished=True)
        for payload in reply.get("payload", []):
            if "failure" in payload:
                return Failure(**payload["failure"])
        return Failure(reply["ename"]) if "ename" in reply else None

    def interrupt(self) -> None:
        self.manager.interrupt_kernel()
        if self._reply_within(SECONDS_TO_STOP) is None:
            raise KernelDied

    def _reply_within(self, seconds: float) -> dict[str, Any] | None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with suppress(queue.Empty):
                return self.client.get_shell_msg(timeout=0.2)["content"]
            if self.stop.is_set():
                raise Stopped
            if not self.manager.is_alive():
                raise KernelDied
        return None


@contextmanager
def _kernel(directory: str, stop: threading.Event) -> Iterator[Kernel]:
    manager = KernelManager(kernel_name="python3")
    silent = subprocess.DEVNULL
    manager.start_kernel(
        cwd=directory, env=os.environ | KERNEL_ENVIRONMENT, stdout=silent, stderr=silent
    )
    client = manager.blocking_client()
    try:
        # Nobody listens to the output, so a cell that prints for ever cannot fill the memory.
        client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        yield Kernel(manager, client, stop)
    finally:
        client.shell_channel.stop()
        manager.shutdown_kernel(now=True)
