"""A study as one page, which needs no other file, and its forecast as a CSV."""

import codecs
import hashlib
from collections import Counter
from functools import partial
from pathlib import Path

import pandas as pd

from course import plots
from course._plumbing import files
from course._plumbing.pages import render
from course.errors import CourseError
from course.models import DESCRIPTIONS
from course.own_data import Studies, Study
from course.own_data.combination import AVERAGE
from course.own_data.many import PLAIN_COLUMNS, REASON
from course.scoreboard import Scoreboard
from course.uncertainty import BEATS, UNCLEAR

#: In inches. A phone can show a plot this narrow without shrinking its text to nothing.
PLOT_WIDTH = 5.2
MOST_PLOTS, MOST_PANELS = 24, 6
#: A page ends with its checksum, which shows whether someone has edited it since.
SEAL = b"<!-- SHA-256: "
MANY_DEFAULTS = "At each step, the middle one of the forecasts by three methods."


def forecast_plot(study: Study | Studies, width: float = plots.WIDTH) -> plots.Plot:
    """The end of the record, and the forecast beyond it. Of many series, the first few."""
    if isinstance(study, Study):
        return plots.beyond(study.board.task, study.forecast(), width=width)
    first = list(study.studies.items())[:MOST_PANELS]
    panels = {study.title(labels): (one.board.task, one.forecast()) for labels, one in first}
    title = f"What comes next, for {len(first)} of {len(study.studies):,} series"
    return plots.each_beyond(panels, title, study.name, width)


def save_report(study: Study | Studies, path: str | Path, test: bool = False) -> None:
    """Write what to expect, what was found, and then the details, to an HTML file."""
    page = _many_series(study, test) if isinstance(study, Studies) else _one_series(study, test)
    _save_sealed(page, path)


def _one_series(study: Study, test: bool) -> str:
    board, choice = study.board, study.choice
    compared = list(dict.fromkeys([choice, study.strongest_rule, "persistence"]))
    return render(
        "report_one.html",
        target=board.task.record.target,
        name=board.task.name,
        study=study,
        forecast_plot=forecast_plot(study, PLOT_WIDTH),
        found=[*study.patterns, *study.notes],
        backtest_plots=[
            plots.past_forecasts(board, choice, width=PLOT_WIDTH),
            plots.by_step(board, compared, width=PLOT_WIDTH),
        ],
        scores=brief(board, board.plan.default),
        test_scores=brief(board, "test") if test else None,
        methods={name: study.description(name) for name in board.ranking()},
        resizing=study.resizing,
        data=study.data,
    )


def _many_series(many: Studies, test: bool) -> str:
    studies = many.studies.values()
    rows = many.table(test).iloc[: len(studies)]
    plain_verdicts = {"verdict": {BEATS: "better", UNCLEAR: "much the same"}}
    methods = {"persistence": DESCRIPTIONS["persistence"]}
    for one in studies:
        is_default = one.choice == AVERAGE
        methods[one.choice] = MANY_DEFAULTS if is_default else one.description(one.choice)
    missing = Counter(sentence for one in studies for sentence in one.not_modelled)
    return render(
        "report_many.html",
        target=many.target,
        name=many.name,
        many=many,
        overview=rows[PLAIN_COLUMNS].replace(plain_verdicts),
        most_plots=MOST_PLOTS,
        plot_of=partial(forecast_plot, width=PLOT_WIDTH),
        not_modelled=[
            sentence if count == len(studies) else f"In {count:,} of the series: {sentence}"
            for sentence, count in missing.items()
        ],
        details=rows.drop(columns=[*PLAIN_COLUMNS, REASON], errors="ignore"),
        methods=methods,
        resizing=dict.fromkeys(sentence for one in studies for sentence in one.resizing),
        data=f"{many.name}, by {', '.join(many.by)}. Each series has its own account, above.",
    )


def save_scoreboard(board: Scoreboard, data: str, path: str | Path, splits: list[str]) -> None:
    """The same for a scoreboard of the weather, which has no forecast to deliver."""
    own = "A forecaster of your own."
    page = render(
        "report_scoreboard.html",
        target=board.task.record.target,
        name=board.task.name,
        plot=plots.scoreboard(board),
        scores=[brief(board, split) for split in splits],
        methods={name: DESCRIPTIONS.get(name, own) for name in board.ranking()},
        resizing=[],
        data=data,
    )
    _save_sealed(page, path)


def save_csv(forecast: pd.DataFrame, path: str | Path) -> None:
    """Write `study.forecast()`: any labels of the series, then time, forecast, low and high."""
    rows = forecast.reset_index(allow_duplicates=True)
    for at in range(forecast.index.nlevels - 1):
        rows.isetitem(at, rows.iloc[:, at].map(inert))
    text = rows.rename(columns=inert).to_csv(index=False, float_format="%.12g", lineterminator="\n")
    header = text.partition("\n")[0].encode()
    # The byte-order mark makes Excel read names such as Köln properly.
    data = text.encode("utf-8" if text.isascii() else "utf-8-sig")
    files.write(csv_path(path), data, lambda old: _header_of(old) == header)


def inert(text: str) -> str:
    """A spreadsheet would run a label such as =1+1. A leading apostrophe keeps it text."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _save_sealed(page: str, path: str | Path) -> None:
    content = page.encode()
    files.write(report_path(path), content + SEAL + _digest(content), _is_our_report)


def report_path(path: str | Path) -> Path:
    """`path`, if a report may go there. It may replace an earlier one, and nothing else."""
    return _checked(path, "report", (".html", ".htm"), _is_our_report)


def csv_path(path: str | Path) -> Path:
    return _checked(path, "forecast", (".csv",), _is_our_csv)


def _checked(name: str | Path, what: str, suffixes: tuple[str, ...], is_ours: files.IsOurs) -> Path:
    path = Path(name).expanduser()
    if path.suffix.lower() not in suffixes:
        raise CourseError(f"The name of the {what} ends in {suffixes[0]}, unlike {path}.")
    files.require_free(path, is_ours)
    return path


def _is_our_report(content: bytes) -> bool:
    page, _, digest = content.partition(SEAL)
    untouched = not digest or digest == _digest(page)
    return untouched and b"<title>Forecasting " in page and b"<h2>What was read</h2>" in page


def _is_our_csv(content: bytes) -> bool:
    return _header_of(content).endswith(b"time,forecast,low,high")


def _header_of(content: bytes) -> bytes:
    return content.removeprefix(codecs.BOM_UTF8).partition(b"\n")[0]


def _digest(page: bytes) -> bytes:
    return f"{hashlib.sha256(page).hexdigest()} -->\n".encode()


def brief(board: Scoreboard, split: str) -> pd.DataFrame:
    """The board without the columns that a phone has no room for."""
    short = board.table(split).drop(columns=["gain", "95% interval", "over seeds"], errors="ignore")
    short = short.rename(columns={"gain %": "gain", "chosen without these rows": "chosen"})
    return short.rename_axis(columns=board.heading(split).rpartition(", ")[2])
