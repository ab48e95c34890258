"""The forecast that a user gets, beside the standard tools, each on one core.

STATSFORECAST names the Python of an environment that has statsforecast. Chronos-2 runs if the
pretrained extra is installed. With DEVELOP=1, the series are those that the rules were tuned on.
"""

import os
import pickle
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from course import progress
from course.own_data import study
from tests.benchmarks import made_up, series
from tests.benchmarks.measure import cores, heading, process, row


class Results(NamedTuple):
    """For each case, (forecast, low, high). Ours also have what `study` said of each."""

    forecasts: list
    seconds: float
    said: pd.DataFrame | None = None


def ours(cases):
    forecasts, said, start = [], [], time.process_time()
    with cores(1), progress.labelled(None):
        for case in cases:
            holidays = getattr(case, "holidays", None)
            result = study(
                getattr(case, "table", case.history), "y", len(case.future), holidays=holidays
            )
            forecasts.append(result.forecast().to_numpy().T)
            _, low, high = result.total()
            is_reported = bool(result.accidents or result.effects)
            said.append(
                (
                    not result.board.unfitted(result.choice).is_rule,
                    is_reported,
                    low <= case.future.sum() <= high,
                )
            )
    seconds = time.process_time() - start
    return Results(forecasts, seconds, pd.DataFrame(said, columns=["trained", "reported", "total"]))


def peers(names, cases):
    pythons = dict.fromkeys(names, os.environ.get("STATSFORECAST"))
    if find_spec("chronos") and pythons[names[0]]:
        pythons["Chronos-2"] = sys.executable
    plain = [(c.history.ffill().dropna().tolist(), c.cycles, len(c.future)) for c in cases]
    results = {}
    with tempfile.TemporaryDirectory() as folder, cores(1):
        source, out = Path(folder, "cases"), Path(folder, "results")
        source.write_bytes(pickle.dumps(plain))
        for name, python in pythons.items():
            if python:
                process(python, Path(__file__).with_name("forecast_peers.py"), name, source, out)
                results[name] = Results(*pickle.loads(out.read_bytes()))
    return results


def repeated(case, period):
    return np.resize(case.history.ffill().to_numpy()[-period:], len(case.future))


def errors(cases, forecasts):
    return np.array([abs(f - case.future).mean() for case, f in zip(cases, forecasts, strict=True)])


def scores(cases, scale, results):
    """For each case: the error and the interval score, both over `scale`, and the coverage."""
    rows = []
    for case, size, (forecast, low, high) in zip(cases, scale, results.forecasts, strict=True):
        outside = np.maximum(low - case.future, 0) + np.maximum(case.future - high, 0)
        # The range's width, plus 2 / (1 - 0.8) times how far the outcome fell outside it.
        interval_score = np.subtract(high, low) + 10 * outside
        error = abs(forecast - case.future)
        rows.append((error.mean() / size, interval_score.mean() / size, np.mean(outside == 0)))
    return pd.DataFrame(rows, columns=["error", "interval", "held"])


def table(title, cases, scale, results, whole):
    """A row for each group, and then the `whole` set's figures."""
    heading(title, *results)
    each = [scores(cases, scale, one) for one in results.values()]
    for group, part in each[0].groupby([case.group for case in cases], sort=False):
        means = [one.loc[part.index].mean() for one in each]
        row(f"{group}, {len(part)}", *(f"{one.error:.3f} ({one.held:.0%})" for one in means))
    row(f"**{whole}**", *(f"**{one.error.mean():.3f}** ({one.held.mean():.0%})" for one in each))
    row("Interval score", *(f"{one.interval.mean():.2f}" for one in each))
    row("Processor seconds", *(f"{one.seconds:.1f}" for one in results.values()))
    said = results["Ours"].said.mean()
    print(
        f"\nOurs: the total's range held {said.total:.0%}. An accident or effect was reported for "
        f"{said.reported:.1%}, and a trained model was chosen for {said.trained:.1%}.\n"
    )


def naive_scale(cases, periods_of):
    """For each case, the mean error of the naive rule that is best over its group and step."""
    keys, scale = [(case.group, case.history.index.freqstr) for case in cases], {}
    for key in set(keys):
        part = [case for case, own in zip(cases, keys, strict=True) if own == key]
        tried = [errors(part, [repeated(c, p) for c in part]).mean() for p in periods_of(part[0])]
        scale[key] = min(tried)
    return np.array([scale[key] for key in keys])


def competitions(develop):
    for name in ("M3", "Tourism"):
        cases = series.competition(name, develop)
        scale = [case.history.diff(case.cycles[0]).abs().mean() for case in cases]
        results = {"Ours": ours(cases), **peers(["AutoETS", "AutoTheta"], cases)}
        table(f"{name}: MASE", cases, scale, results, "All")


def real(develop):
    cases = series.real(develop)
    scale = naive_scale(cases, lambda case: [1, *case.cycles])
    results = {"Ours": ours(cases), **peers(["MSTL"], cases)}
    table("Error over the better naive rule's", cases, scale, results, "Mean")


def walks(develop):
    cases = series.random_walks(develop)
    results = {"Ours": ours(cases)}
    table("Error over persistence's", cases, naive_scale(cases, lambda _: [1]), results, "All")


def accidents(develop):
    """Each kind, planted in made-up series. Then such series with nothing planted."""
    for make, title in (made_up.planted, "Planted"), (made_up.clean, "Clean"):
        cases = make(seed=1 if develop else 0)
        scale = naive_scale(cases, lambda case: [1, *case.cycles])
        results = {"Ours": ours(cases)}
        table(f"{title}: error over the better naive rule's", cases, scale, results, "All")
        reported = results["Ours"].said.reported.groupby([case.group for case in cases], sort=False)
        print(
            "Reported:", *(f"{kind} {share:.0%};" for kind, share in reported.mean().items()), "\n"
        )


def main():
    for part in (competitions, real, walks, accidents):
        part(develop=bool(os.environ.get("DEVELOP")))
