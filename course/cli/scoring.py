"""Scoring: compare and inspect."""

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any

from course.errors import CourseError

if TYPE_CHECKING:
    from course.own_data import Studies, Study
    from course.scoreboard import Scoreboard


def compare(options: argparse.Namespace) -> None:
    if options.report or options.csv:
        from course import report

        # Now, and not after the work is done.
        if options.report:
            report.report_path(options.report)
        csv = options.csv and report.csv_path(options.csv).resolve()
        if options.file and csv == options.file.expanduser().resolve():
            raise CourseError("The forecast would replace the data. Choose another name.")
    (_compare_on_a_file if options.file else _compare_on_the_weather)(options)
    for what, path in [("report", options.report), ("forecast", options.csv)]:
        if path:
            print(f"The {what} is in {path}", file=sys.stderr)


def _compare_on_a_file(options: argparse.Namespace) -> None:
    from course.own_data import study

    if not options.target or not options.horizon:
        raise CourseError(
            "With a file, give --target COLUMN and --horizon, such as 24h or 7. For a table that "
            "is not a time series, see docs/own-examples.md in the manual."
        )
    what = options.file, options.target, options.horizon
    keywords = _how_to_read(options)
    if options.holidays is not None:
        keywords["holidays"] = options.holidays
    result = study(*what, options.models, options.seeds, **keywords)
    if options.json:
        print(json.dumps((_many_facts if options.by else _facts)(result, options), indent=2))
    else:
        print(result.text(options.test))
    if options.report or options.csv:
        from course import report

        if options.csv:
            report.save_csv(result.forecast(), options.csv)
        if options.report:
            report.save_report(result, options.report, options.test)


def _facts(result: Study, options: argparse.Namespace) -> dict[str, Any]:
    ahead = result.forecast()
    ahead.insert(0, "time", [time.isoformat() for time in ahead.index])
    return {
        "data": result.board.task.name,
        "models": _scores(result.board, options),
        "read": result.data.splitlines(),
        "summary": result.summary,
        "patterns": result.patterns,
        "accidents": [one | {"time": one["time"].isoformat()} for one in result.accidents],
        "effects": result.effects,
        "not_modelled": result.not_modelled,
        "notes": [*result.notes, *result.resizing],
        "verdict": result.verdict,
        "choice": result.choice,
        **({"test_choice": result.test_choice} if options.test else {}),
        "forecast": ahead.to_dict("records"),
        "total": result.total().to_dict(),
    }


def _many_facts(many: Studies, options: argparse.Namespace) -> dict[str, Any]:
    series = {labels: {"error": why} for labels, why in many.failures.items()}
    for labels, one in many.studies.items():
        try:
            series[labels] = _facts(one, options)
        except CourseError as error:  # too short for a test
            series[labels] = {"error": str(error)}
    listed = [{"by": dict(zip(many.by, key, strict=True)), **one} for key, one in series.items()]
    return {"data": many.name, "verdict": many.verdict, "series": listed}


def _compare_on_the_weather(options: argparse.Namespace) -> None:
    from course import models
    from course.datasets import load_weather
    from course.datasets.durations import horizon_steps
    from course.scoreboard import Scoreboard
    from course.task import Task

    if options.target or options.csv or options.holidays is not None or _how_to_read(options):
        raise CourseError("Those options are for a file. Give its name: course compare FILE ...")
    chosen, weather = models.named(*options.models or ["damped", "dense", "lstm"]), load_weather()
    task = Task(weather, horizon=horizon_steps(options.horizon or 24, weather.table.index.freq))
    board = Scoreboard(task).add_all(chosen, options.seeds)
    if options.json:
        print(json.dumps({"data": task.name.lower(), "models": _scores(board, options)}, indent=2))
    else:
        print("\n\n".join(board.table(split).to_string() for split in _splits(options)))
    if options.report:
        from course import report

        report.save_scoreboard(board, weather.summary(), options.report, _splits(options))


def _splits(options: argparse.Namespace) -> list[str]:
    return ["validation", "test"] if options.test else ["validation"]


def _scores(board: Scoreboard, options: argparse.Namespace) -> dict[str, dict[str, float]]:
    """Without a test, nothing is held back: `validation` is then a file's whole backtest."""
    if not options.test:
        return {name: {"validation": board.mae(name)} for name in board.runs}
    return {name: {one: board.mae(name, one) for one in _splits(options)} for name in board.runs}


def inspect(options: argparse.Namespace) -> None:
    from course.datasets.userfile import AbsentRows, open_table

    table = open_table(options.file, options.target, **_how_to_read(options))
    if not options.by:
        reading = table.read()
        print(json.dumps(reading.facts, indent=2) if options.json else reading)
        return
    from course.own_data.many import each_series

    facts, accounts = {}, []
    for labels, one in each_series(table).items():
        try:
            facts[" / ".join(labels)] = (reading := one.read()).facts
            accounts.append(repr(reading))
        except AbsentRows:  # one answer serves all the series
            raise
        except CourseError as error:
            facts[" / ".join(labels)] = {"error": str(error)}
            accounts.append(f"{one.name}: {error}")
    print(json.dumps(facts, indent=2) if options.json else "\n\n".join(accounts))


def _how_to_read(options: argparse.Namespace) -> dict[str, Any]:
    reading = "time", "missing", "dayfirst", "decimal", "encoding", "by"
    given = {name: getattr(options, name) for name in (*reading, "step", "aggregate", "absent")}
    return {name: value for name, value in given.items() if value is not None}
