"""Runs jobs in several processes, under one progress bar."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from multiprocessing.shared_memory import SharedMemory

from course import progress

_inside_a_job = ContextVar("inside a job", default=False)


def side_by_side[Result](jobs: Sequence[Callable[[], Result]], label: str) -> list[Result]:
    """The result of each job, from as many processes as there are cores that we may use."""
    if len(jobs) < 2:
        with progress.named(label):
            return [job() for job in jobs]
    if _inside_a_job.get():  # the other cores are busy with the other jobs
        results = []
        for job in progress.each(jobs, label):
            with progress.labelled(None):
                results.append(job())
        return results
    import joblib  # a tenth of a second that a single job need not wait for

    workers = min(joblib.cpu_count(), len(jobs))  # unlike os.cpu_count, within a container's limit
    pool = joblib.Parallel(workers, max_nbytes=None, batch_size=1)
    with _shared_bar(f"{label} ({len(jobs)} runs)", len(jobs)) as memory_name, _classes_restored():
        return pool(joblib.delayed(_run)(job, memory_name, at) for at, job in enumerate(jobs))


def dismiss() -> None:
    """Free the workers' memory now. Otherwise they wait for more jobs for some minutes."""
    from joblib.externals.loky import get_reusable_executor

    get_reusable_executor(reuse=True).shutdown()


def _run[Result](job: Callable[[], Result], memory_name: str, number: int) -> Result:
    with closing(SharedMemory(memory_name, track=False)) as memory:
        percentages = memory.buf
        assert percentages is not None

        def report(done: float) -> None:
            percentages[number] = min(100, round(100 * done))

        token = _inside_a_job.set(True)
        try:
            with progress.labelled(report):
                result = job()
        finally:
            _inside_a_job.reset(token)
        report(1)
    return result


@contextmanager
def _shared_bar(description: str, count: int) -> Iterator[str]:
    """One bar for several processes. Each job writes its percentage in a byte of shared memory."""
    memory, finished = SharedMemory(create=True, size=count, track=False), threading.Event()
    with progress.bar(description, 100 * count) as bar:

        def watch() -> None:
            over = False
            while not over:
                over = finished.wait(0.5)
                bar.update(sum(memory.buf or []) - bar.n)

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield memory.name
        finally:
            finished.set()
            watcher.join()
            memory.close()
            memory.unlink()


@contextmanager
def _classes_restored() -> Iterator[None]:
    """Undoes what cloudpickle does to a notebook's class when an instance returns from a worker.

    It replaces the methods by the worker's copies, which no longer see the notebook's variables.
    """
    originals = [(kind, dict(vars(kind))) for kind in _unimportable_classes()]
    try:
        yield
    finally:
        for kind, attributes in originals:
            for name, value in attributes.items():
                if vars(kind).get(name) is not value:
                    setattr(kind, name, value)


def _unimportable_classes() -> list[type]:
    """Those from a notebook, a script or the inside of a function. They travel as copies."""
    classes: list[type] = [object]
    for kind in classes:  # the list grows on the way
        children: list[type] = type.__subclasses__(kind)
        classes += [child for child in children if child.__base__ is kind]
    return [
        kind
        for kind in classes
        if vars(kind).get("__module__") == "__main__" or "<locals>" in kind.__qualname__
    ]
