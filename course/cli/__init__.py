"""The `course` command. A subcommand imports what it needs as it runs, so --help is instant."""

import gc
import io
import os
import sys

from course.cli.learner import lab
from course.cli.options import parser
from course.errors import CourseError, on_the_command_line


def main(arguments: list[str] | None = None) -> int:
    # Also for the kernels of `course lab`. See `cores.one_thread` for why.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe has no ₂, say
        sys.stdout.reconfigure(errors="backslashreplace")
    root = parser()
    options, unknown = root.parse_known_args(arguments)
    if unknown and options.run is not lab:
        root.error(f"unrecognized arguments: {' '.join(unknown)}")
    options.others = unknown
    try:
        with on_the_command_line.set(True):
            options.run(options)
    except (CourseError, OSError) as error:
        print(f"course: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    gc.freeze()  # spares the exit a last sweep through everything that pandas imported
    return 0
