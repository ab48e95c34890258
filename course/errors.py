"""The error that is shown as a message, without a traceback, and how a message names an option."""

import json
import re
import shlex
from collections.abc import Iterable
from contextvars import ContextVar
from numbers import Integral
from typing import Any

#: Whether messages are for someone who typed a command, and not for someone who called a function.
on_the_command_line = ContextVar("on the command line", default=False)


class CourseError(ValueError):
    """Something the user can put right. The message says what, and how."""

    def _render_traceback_(self) -> list[str]:
        """What IPython, and so a notebook, shows in place of the traceback."""
        return [f"{type(self).__name__}: {self}", *getattr(self, "__notes__", [])]


def option(name: str, value: str | float) -> str:
    """An option as the user would type it: `by="Store"` in Python, and `--by "Store"` in a shell.

    >>> print(option("by", "Store"), option("missing", -200.0), option("dayfirst", False))
    by="Store" missing=-200 dayfirst=False
    """
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    if not on_the_command_line.get():
        return f"{name}={json.dumps(text, ensure_ascii=False) if isinstance(value, str) else text}"
    if isinstance(value, bool):
        return f"--{name}" if value else {"dayfirst": "--monthfirst"}.get(name, f"--no-{name}")
    if not re.fullmatch(r"[-+a-z0-9_.,]+", text):
        # Double quotes work in every shell, but do not protect these characters.
        text = shlex.quote(text) if re.search(r'["$`\\!]', text) else f'"{text}"'
    # After a space, a value that starts with a dash would be taken for another option.
    may_have_a_dash = name == "missing" or str(value).startswith("-")
    return f"--{name}={text}" if may_have_a_dash else f"--{name} {text}"


def whole_number(name: str, value: Any) -> int:
    """`value`, if it is a count of one or more."""
    if not isinstance(value, Integral) or value < 1:
        raise CourseError(f"{name} must be a whole number from 1, not {value!r}.")
    return int(value)


def listed_seeds(seeds: Any) -> list[int]:
    """The seeds themselves, from those or from how many to run."""
    if isinstance(seeds, Integral):
        seeds = range(int(seeds))
    listed = list(seeds) if isinstance(seeds, Iterable) else []
    if not listed or not all(isinstance(seed, Integral) and int(seed) >= 0 for seed in listed):
        raise CourseError("Ask for at least one seed: a count, or whole numbers from 0.")
    return [int(seed) for seed in listed]
