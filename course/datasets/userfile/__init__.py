"""Reads a series from a file as people really save it. Where it cannot be sure, it stops."""

from course.datasets.userfile.absent import AbsentRows
from course.datasets.userfile.reader import Reading, Source, Table, open_table, read_file, read_rows

__all__ = ["AbsentRows", "Reading", "Source", "Table", "open_table", "read_file", "read_rows"]
