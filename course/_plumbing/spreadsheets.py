"""Small CSV files of ours, which a spreadsheet may have opened and saved again."""

import csv
import io
import logging
import re
from contextlib import suppress
from typing import Any

from bs4 import UnicodeDammit

# It warns of a file that is no text, which callers refuse in their own words.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def rows_in(content: bytes, *headings: str) -> tuple[list[list[str]], str]:
    """The rows from the first with one of `headings`, and their separator. No rows if none has.

    What stands above that row, such as a title or Excel's `sep=;`, is passed over.

    >>> rows_in("sep=;\\r\\nid;score\\r\\nZoë;1,5\\r\\n".encode("cp1252"), "score")
    ([['id', 'score'], ['Zoë', '1,5']], ';')
    """
    text, _ = decode_text(content)
    tables = []
    for separator in [candidate for candidate in ",;\t" if candidate in text] or [","]:
        with suppress(csv.Error):
            lines = io.StringIO(text, newline="")
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
            for at, row in enumerate(rows):
                if any(cell.strip().lower() in headings for cell in row):
                    tables.append((at, rows, separator))
                    break
    at, rows, separator = min(tables, key=lambda table: table[0], default=(0, [], ","))
    return rows[at:], separator


def with_row(content: bytes, cells: list[Any], separator: str) -> bytes:
    """The file with one more row. Its bytes are kept, unless the row needs it to become UTF-8."""
    text, encoding = decode_text(content)
    ending = "\r\n" if "\r\n" in text else "\n"
    line = io.StringIO()
    line.write("" if text.endswith("\n") else ending)
    # In quotes, or a spreadsheet that splits at both , and ; would find a formula in "a;=1+1".
    writer = csv.writer(line, delimiter=separator, lineterminator=ending, quoting=csv.QUOTE_STRINGS)
    writer.writerow(None if cell == "" else as_text(cell) for cell in cells)
    if encoding != "utf-8":
        with suppress(UnicodeEncodeError):
            return content + line.getvalue().encode(encoding)
    # The byte-order mark makes Excel read accented names properly.
    return (text + line.getvalue()).encode("utf-8-sig", "replace")


def as_text(value: Any) -> Any:
    """Prefix an apostrophe to text that a spreadsheet would run or change, such as =1+1 or 007.

    A spreadsheet keeps an id of up to 11 digits as it is, and rounds a longer one to 1.23E+11.

    >>> [as_text(text) for text in ["Ada", "12345", "007", "=1+1"]]
    ['Ada', '12345', "'007", "'=1+1"]
    """
    if not isinstance(value, str) or not value or value[0].isalpha():
        return value
    return value if re.fullmatch(r"[1-9][0-9]{0,10}", value) else f"'{value}"


def parse_number(cell: str) -> float | None:
    """Return the number in `cell`, or None. A comma is a decimal mark, so no thousands are read."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None


def decode_text(content: bytes) -> tuple[str, str]:
    """The text, and its encoding."""
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
