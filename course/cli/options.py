"""The subcommands, and their options."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from course.cli.instructor import contest, editions, gradebook, homework, mark, pack
from course.cli.learner import fetch, lab, progress, restore, update
from course.cli.scoring import compare, inspect

MODEL_NAMES = (
    "persistence seasonal climatology damped drift smoothing theta fading growth average "
    "linear dense dense-short conv lstm lstm-dropout stacked-gru bidirectional transformer best "
    "chronos chronos-2"
)
CONTEST_STEPS = {
    "new": "make a task: a handout for the students, and the answers for you",
    "public": "score DIR/entries on the public part of the test, as often as you like",
    "final": "score them on the private part, once",
}


def names(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        "course", description="Beat the Baseline, the workbook.", suggest_on_error=True
    )
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace], None], text: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(run.__name__, help=text, description=text)
        sub.set_defaults(run=run)
        return sub

    own_copy = "default: my-lessons, or the lessons folder that you are in"
    sub = command(lab, "put your own copy of the lessons in a folder, and open JupyterLab there")
    sub.usage, sub.allow_abbrev = (
        "course lab [-h] [--no-launch] [DIR] [JUPYTERLAB'S OPTIONS]",
        False,
    )
    sub.epilog = f"DIR is the folder ({own_copy}). Options such as --port 8890 go to JupyterLab."
    sub.add_argument("--no-launch", action="store_true", help="only copy the lessons")

    sub = command(progress, "show what is done, what comes next, and how your guesses did")
    sub.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=own_copy)

    sub = command(update, "bring the lessons that you never edited up to date")
    sub.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=own_copy)

    sub = command(restore, "bring back a lesson's original, and keep your copy too")
    sub.add_argument("lesson", help="its number, such as 07")
    sub.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=own_copy)

    sub = command(fetch, "put every data set that is not bundled in the cache")
    sub.add_argument(
        "--from",
        dest="sources",
        type=Path,
        nargs="+",
        action="extend",
        metavar="PATH",
        help="use these files, or the files in these directories, and download nothing",
    )

    sub = command(compare, "print the scoreboard, for the weather or for your own file")
    sub.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: the weather")
    sub.add_argument("--horizon", help="how far ahead: 24h, 7d, 6mo, or a number of steps")
    sub.add_argument("--models", type=names, metavar="A,B", help=f"any of: {MODEL_NAMES}")
    sub.add_argument("--seeds", type=int, default=1, metavar="N", help="runs of each network")
    sub.add_argument("--test", action="store_true", help="score the test split too")
    sub.add_argument("--json", action="store_true", help="print JSON, unrounded")
    sub.add_argument("--report", type=Path, metavar="OUT.html", help="save it all as one page")
    sub.add_argument("--csv", type=Path, metavar="OUT.csv", help="save a file's forecast")
    sub.add_argument(
        "--holidays",
        metavar="CODE",
        help="a country's public holidays, such as DE, or a region's, such as DE-BY",
    )
    add_file_options(sub, required=False)

    sub = command(inspect, "show what is read from a file, and what is repaired")
    sub.add_argument("file", type=Path, metavar="FILE", help="CSV, TSV, text or xlsx")
    sub.add_argument("--json", action="store_true", help="print JSON")
    add_file_options(sub, required=True)

    sub = command(editions, "make the slides and the solutions edition")
    sub.add_argument("folder", type=Path, metavar="DIR")

    sub = command(pack, "make a folder that installs the workbook without internet")
    sub.add_argument("folder", type=Path, metavar="DIR")
    sub.add_argument(
        "--for",
        dest="systems",
        type=names,
        required=True,
        metavar="A,B",
        help="any of: windows macos macos-intel linux",
    )
    this_python = f"{sys.version_info.major}.{sys.version_info.minor}"
    sub.add_argument(
        "--python", type=names, default=this_python, metavar="3.X,3.Y", help="default: this one"
    )

    sub = command(homework, "write the three assignments, with a variant for each student")
    sub.add_argument("folder", type=Path, metavar="DIR")
    sub.add_argument("students", nargs="*", metavar="NAME")
    roster_help = "one name a line, or a gradebook that your learning platform exported"
    sub.add_argument("--roster", type=Path, metavar="FILE", help=roster_help)

    sub = command(mark, "mark submitted notebooks; this RUNS the students' code")
    sub.add_argument("folder", type=Path, metavar="DIR_OR_FILE")
    sub.add_argument("--out", type=Path, default="marks.csv", help="default: marks.csv")
    sub.add_argument("--timeout", type=int, default=60, metavar="S", help="for a cell; default: 60")

    sub = command(gradebook, "write the final marks as a file that Moodle or Canvas can import")
    sub.add_argument("sheet", type=Path, metavar="MARKS.csv", help="with your written marks")
    sub.add_argument("--roster", type=Path, metavar="FILE", required=True, help=roster_help)
    sub.add_argument("--assignment", type=int, metavar="N", help="only homework N; default: all")

    sub = command(contest, "set a final project against a sealed test, and score it")
    steps = sub.add_subparsers(required=True, metavar="STEP", dest="step")
    for name, text in CONTEST_STEPS.items():
        step = steps.add_parser(name, help=text, description=text)
        step.add_argument("folder", type=Path, metavar="DIR")
        if name == "new":
            step.add_argument("--seed", metavar="PHRASE", help="a long secret; default: random")
        if name == "final":
            step.add_argument(
                "--allow-unscored",
                action="store_true",
                help="open the test although some students' files have no score",
            )
    sub.set_defaults(allow_unscored=False)
    return root


def add_file_options(sub: argparse.ArgumentParser, required: bool) -> None:
    add = sub.add_argument_group("reading a file").add_argument
    add("--target", metavar="COL", required=required, help="the column to forecast")
    add("--time", metavar="COL", nargs="+", action="extend", help="the time's column or columns")
    add("--by", metavar="COL", nargs="+", action="extend", help="what tells several series apart")
    add("--encoding", metavar="NAME", help="of a text file, such as shift_jis or cp1251")
    add("--missing", metavar="VALUE", nargs="+", action="extend", help="marks for no reading")
    add("--dayfirst", action="store_const", const=True, help="01/02/2024 is 1 February")
    add(
        "--monthfirst",
        "--no-dayfirst",
        action="store_const",
        const=False,
        dest="dayfirst",
        help="it is 2 January",
    )
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--step", metavar="DURATION", help="make one value of the rows of each 1h, 1d, 1w, 1mo ...")
    add("--aggregate", choices=["sum", "mean", "last"], help="how --step makes that value")
    add("--absent", choices=["zero", "missing"], help="what a time without a row means")
