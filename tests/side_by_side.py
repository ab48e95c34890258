"""A pytest plugin: shares the cores between pytest-xdist's workers."""

import os

import joblib
import pytest
from nbval.plugin import IPyNbCell


def pytest_xdist_auto_num_workers():
    return joblib.cpu_count()  # unlike xdist's own count, within a container's limit


def pytest_configure():
    # As `course lab` does for its kernels. Idle BLAS threads would spin on the others' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """A lesson's kernel starts here, and gets its worker's share of the cores for its seeds."""
    with pytest.MonkeyPatch.context() as patch:
        if isinstance(item, IPyNbCell):
            workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))
            patch.setenv("LOKY_MAX_CPU_COUNT", str(max(1, joblib.cpu_count() // workers)))
        return (yield)
