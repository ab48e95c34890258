"""A lesson's conclusions, computed rather than asserted. The tests compare these lines."""

import pandas as pd

from course.datasets.rivers import PISCATAQUIS
from course.task import Task


def claim(holds: bool, statement: str) -> None:
    """Print whether `statement` holds. Never raises, so that you can experiment freely."""
    print(f"{'holds' if holds else 'does not hold'}: {statement}")


def jena_claim(task: Task, holds: bool, statement: str) -> None:
    """A claim that is made for Jena alone."""
    _claim_if_applicable(task.name == "Jena", "Jena", holds, statement)


def river_claim(river: pd.DataFrame, holds: bool, statement: str) -> None:
    """A claim that is made for the real river alone. `river` comes from `load_river`."""
    _claim_if_applicable(river.attrs["name"] == PISCATAQUIS, PISCATAQUIS, holds, statement)


def _claim_if_applicable(is_applicable: bool, dataset: str, holds: bool, statement: str) -> None:
    if is_applicable:
        claim(holds, statement)
    else:
        print(f"not checked ({dataset} only): {statement}")
