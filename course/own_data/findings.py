"""What the stages found and what they left out, for someone who has not read the lessons."""

import numpy as np
import pandas as pd

from course._plumbing.formats import rounded, spelt_time
from course.datasets.durations import describe
from course.datasets.timetable import DAY
from course.errors import option
from course.own_data import episodes
from course.own_data.accidents import Accident
from course.own_data.events import ANY_HOLIDAY
from course.own_data.outlook import Outlook
from course.own_data.patterns import adds_up, span_in_words
from course.own_data.stages import HOLIDAYS, Stages
from course.task import Task
from course.task.cycles import cycle_lengths

#: So many of the latest accidents, and of a group's largest effects, get words of their own.
MOST = 5
TOTAL, MEAN, LAST_STEP = "in total", "on average", "at the end"
ACCIDENTS = {
    episodes.OUTLIER: "An outlier {when} is left out: {value}, where about {expected} was usual.",
    episodes.TEMPORARY_CHANGE: (
        "A temporary change {when}: it went to {value}, where about {expected} was usual, and "
        "then came back. Those values are left out."
    ),
    episodes.LEVEL_SHIFT: (
        "A level shift on {first}: it went to {value}, where about {expected} was usual, and "
        "stayed there. The forecast goes on from the new level."
    ),
    episodes.RESET: "A reset on {first}: the total started again at {value}. It counts on.",
    episodes.RAMP: (
        "A ramp {when}: it moved far faster than is usual. If it is still going on, the forecast "
        "lets it slow down, and the range allows for it to stop or to go on."
    ),
    episodes.INCOMPLETE: (
        "The last value, {value} on {first}, is far from those before it: about {expected} was "
        "usual. It may be an incomplete last period, or a new level. The forecast takes it for "
        "{taken}, and the range covers both. If it is incomplete, delete its row."
    ),
    episodes.UNDECIDED: (
        "The latest values, from {value} on {first}, are far from those before: about {expected} "
        "was usual. It is too early to tell whether that will last. The forecast takes it "
        "for {taken}, and the range covers both. If it is an error, remove it."
    ),
}


def headline(stages: Stages, ahead: Outlook) -> tuple[str, str, str, str]:
    """The one figure that says most: what it is, and then the forecast, low and high, as text."""
    task = stages.task
    if stages.is_meter or task.horizon == 1:
        return LAST_STEP, *_figures(task, ahead.steps[-1])
    if not adds_up(task) or ahead.steps[:, 0].min() < 0:
        return MEAN, *_figures(task, ahead.total / task.horizon)
    return TOTAL, *_figures(task, ahead.total)


def expectation(stages: Stages, ahead: Outlook) -> str:
    """What to expect over the whole horizon."""
    task, steps = stages.task, ahead.steps
    times, (what, *figures) = task.calendar[-task.horizon :], headline(stages, ahead)
    about = "about {} (probably {} to {})".format(*figures)
    if what == LAST_STEP:
        return f"For {_when(task, times[-1])}, expect {about}."
    words = f"Over the next {span_in_words(task, task.horizon)}, up to {_when(task, times[-1])}, "
    if what == TOTAL:
        mean, each = _figures(task, ahead.total / task.horizon)[0], describe(task.timetable.step)
        words += (
            f"expect a total of {about}, which averages {mean} every {each.removeprefix('1 ')}."
        )
    else:
        words += f"expect an average of {about}."
    peak, trough = steps[:, 0].argmax(), steps[:, 0].argmin()
    if steps[peak, 0] - steps[trough, 0] <= np.mean(steps[:, 2] - steps[:, 1]) / 3:
        return words
    high, low = (
        f"about {_figures(task, steps[at])[0]}, for {_when(task, times[at])}"
        for at in (peak, trough)
    )
    return f"{words} The highest forecast is {high}, and the lowest {low}."


def _figures(task: Task, figures: np.ndarray) -> tuple[str, str, str]:
    unit = "%" if task.unit == "%" else ""
    below, above = np.abs(figures[1:] - figures[0])
    doubt = max(2 * min(below, above), (below + above) / 20)
    forecast, low, high = (rounded(one, doubt) + unit for one in figures)
    return forecast, low, high


def _when(task: Task, time: pd.Timestamp) -> str:
    months = task.timetable.months
    if months == 3:
        return f"quarter {time.quarter} of {time.year}"
    if months:
        return f"{time.year}" if months >= 12 else f"{time.month_name()} {time.year}"
    clock = f" at {time:%H:%M:%S}".removesuffix(":00") if task.timetable.seconds < DAY else ""
    return f"{time.day_name()} {time.date()}{clock}"


def accidents(stages: Stages) -> list[str]:
    found = stages.repair.accidents
    sentences = [_accident(one, stages) for one in reversed(found[-MOST:])]
    earlier = [f"{one.kind} on {spelt_time(stages.task.times[one.row])}" for one in found[:-MOST]]
    if len(earlier) > 4 * MOST:
        earlier[: -4 * MOST] = [f"{len(earlier) - 4 * MOST:,} more"]
    return sentences + ([f"Earlier accidents: {'; '.join(earlier[::-1])}."] if earlier else [])


def _accident(one: Accident, stages: Stages) -> str:
    first, last = (spelt_time(stages.task.times[at]) for at in (one.row, one.last))
    value, expected = stages.task.observed[one.row], stages.expected(one)
    return ACCIDENTS[one.kind].format(
        first=first,
        when=f"on {first}" if first == last else f"from {first} to {last}",
        value=f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}",
        expected=rounded(expected, min(abs(expected) / 10, abs(value - expected))),
        taken="a one-off" if stages.repair.is_one_off[-1] else "a new level",
    )


def effects(stages: Stages) -> list[str]:
    sentences, multiplies = [], stages.effects.multiplies
    for group, sizes in stages.effects.sizes.items():
        changes = {name: size - 1 if multiplies else size for name, size in sizes.items()}
        if group == HOLIDAYS:  # whose own columns only say how each differs from the others
            sentences.append("Holidays have made a difference, so the forecast allows for them.")
            continue
        largest = sorted(changes, key=lambda name: -abs(changes[name]))[: 2 * MOST]
        listed = []
        for name in (name for name in changes if name in largest):
            size, sign = abs(changes[name]), "+" if changes[name] > 0 else "-"
            amount = f"{rounded(100 * size, 100 * size)}%" if multiplies else rounded(size, size)
            label = "for each 1 that it rises" if group in stages.known else f"on {name}"
            listed.append(f"{sign}{amount} {label}")
        more = f", and {len(changes) - len(listed)} more" if len(changes) > len(listed) else ""
        sentences.append(f"The forecast allows for {group}: {', '.join(listed)}{more}.")
    return sentences


def not_modelled(stages: Stages, reads_other_columns: bool) -> list[str]:
    task, used = stages.task, stages.effects.sizes
    cycles = task.timetable.cycles
    sentences = [_unused(group, stages) for group in stages.known if group not in used]
    if HOLIDAYS not in stages.known and cycles.get("week", 0) >= 1:
        sentences.append(f"Public holidays. Name the country, as in {option('holidays', 'DE')}.")
    shown = cycle_lengths(task, len(task.times))
    if missing := [name for name, steps in cycles.items() if steps >= 2 and name not in shown]:
        names = " or the ".join(missing)
        sentences.append(f"Any pattern over the {names}: it takes two whole ones to see that.")
    planned = {name for columns in stages.known.values() for name in columns}
    others = [name for name in task.columns if name not in (task.record.target, *planned)]
    if others and not reads_other_columns:
        sentences.append(
            f"The other columns ({', '.join(others)}). If you know one in advance, such as a "
            "price, add the future rows and fill it in."
        )
    return [*sentences, "Any new accident, or a kind of change that this series has never had."]


def _unused(group: str, stages: Stages) -> str:
    if group == HOLIDAYS:
        values = stages.task.observed
        on_holidays = values[stages.known[group][ANY_HOLIDAY][: len(values)] > 0]
        if len(on_holidays) and np.isnan(on_holidays).all():
            return (
                "Holidays have never had a value, so they are forecast like other days. If a day "
                f"without a row was closed, add {option('absent', 'zero')}."
            )
    return f"{group[0].upper()}{group[1:]} did not clearly help to forecast the past."
