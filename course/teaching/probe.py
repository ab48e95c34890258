"""Runs inside a student's kernel. It remembers each answer as it is given, and is asked for them.

Later code may overwrite an answer, as `precision = precision(...)` does, or a name that it uses.
So the end of the notebook is not the only place to look. Nothing is judged here.
"""

import ast
import builtins
import inspect
import io
import json
import os
import re
import sys
import textwrap
import traceback
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import count
from typing import Any
from unittest.mock import patch

import numpy as np
from IPython import get_ipython

from course._plumbing.blanks import is_blank_definition

#: Packages that only compute with their arguments, and the parts of them that do not.
COMPUTING_PACKAGE = re.compile(r"(?!course\.(?:datasets|pretrained))(?:course|numpy|pandas)\b")
type Names = dict[str, Any]
#: For each answer's name, the notebook's names just after each statement that set it.
_moments: dict[str, dict[int, Names]] = {}
#: The last function or class that was defined under each name.
_defined: Names = {}
_statements = count()


def watch(names: list[str]) -> None:
    _moments.update({name: {} for name in names})
    shell: Any = get_ipython()
    shell.ast_transformers += [_Remember(), _ReportHandled()]
    shell.ask_exit = lambda: None  # a notebook may end with exit(), before we have asked
    shell.showtraceback = shell.showsyntaxerror = shell.showindentationerror = report_exception
    # Nobody reads the output, so no time is spent on rendering figures or on sending text.
    shell.events.trigger = lambda *_: None
    shell.display_formatter.format = lambda *_, **__: ({}, {})
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115


def report_exception(*_: Any, is_handled: bool = False, **__: Any) -> None:
    """Put the current exception into the kernel's reply, as the fields of a `Failure`."""
    error = sys.exception()
    if error is None or ((is_own := _is_own_error(error)) and is_handled):
        return
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    message = f"{type(error).__name__}: {' '.join(str(message).split()):.200}".rstrip(":. ")
    if isinstance(error, SyntaxError):  # its own text names a file that the student has never seen
        message += f" (line {error.lineno})"
    failure = {
        "error": message,
        "is_own": is_own,
        "is_handled": is_handled,
        "missing_name": _get_missing_name(error),
    }
    shell: Any = get_ipython()
    shell.payload_manager.write_payload({"source": __name__, "failure": failure})


def _is_own_error(error: BaseException) -> bool:
    """Return whether `error` came of computing alone, so that any computer would raise it.

    It did not if the student's line called anything but their own code or a COMPUTING_PACKAGE,
    or if the system refused a resource: Python has one base class each for I/O, modules and memory.
    """
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    own_depths = [depth for depth, frame in enumerate(frames) if frame.f_globals is _live_names()]
    callees = frames[own_depths[-1] + 1 :] if own_depths else []
    if callees and not COMPUTING_PACKAGE.match(callees[0].f_globals.get("__name__", "")):
        return False
    causes = (error, error.__cause__, error.__context__)
    return not any(isinstance(cause, OSError | ImportError | MemoryError) for cause in causes)


def _get_missing_name(error: BaseException) -> str:
    return (error.name or "") if type(error) is NameError else ""


class _Remember(ast.NodeTransformer):
    """Puts a call to `remember` after each definition, and each statement that sets an answer."""

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names = {node.name}
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            found = [one for one in ast.walk(node) if isinstance(one, ast.Name)]
            names = {one.id for one in found if isinstance(one.ctx, ast.Store)} & set(_moments)
        else:
            return self.generic_visit(node)
        call = f"__import__('sys').modules[{__name__!r}].remember({{!r}}, {{}})"
        calls = [call.format(name, next(_statements)) for name in names]
        return [node, *ast.parse("\n".join(calls)).body]


class _ReportHandled(ast.NodeTransformer):
    """Starts each `except` block with a call to `report_exception`, since a fallback hides one."""

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        call = f"__import__('sys').modules[{__name__!r}].report_exception(is_handled=True)"
        node.body[:0] = ast.parse(call).body
        return self.generic_visit(node)


def remember(name: str, statement: int) -> None:
    names = dict(_live_names())
    if isinstance(names.get(name), np.ndarray):
        names[name] = names[name].copy()  # it may be shuffled in place
    if callable(names.get(name)):
        _defined[name] = names[name]
    if name in _moments:
        _moments[name][statement] = names


def ask(name: str, questions: list[str], is_a_function: bool, path: str) -> None:
    """Write a line for each attempt, as soon as it is known: an old draft may never return."""
    for names, is_replaced in _attempts(name, is_a_function):
        attempt = {
            "is_answer": _is_answer(names.get(name), is_a_function),
            "is_replaced": is_replaced,
            **_outcome(name, questions, is_a_function, names),
            "external_error": _pop_external_error(),
        }
        with open(path, "a", encoding="utf-8") as file:
            print(json.dumps(attempt, default=_plain, skipkeys=True), file=file)


def _pop_external_error() -> str:
    """Return the last reported exception if it was not the student's own, and clear it."""
    shell: Any = get_ipython()
    failures = [payload.get("failure") for payload in shell.payload_manager.read_payload()]
    shell.payload_manager.clear_payload()
    return next((failure["error"] for failure in failures if failure and not failure["is_own"]), "")


def _attempts(name: str, is_a_function: bool) -> Iterator[tuple[Names, bool]]:
    """The names at the end, then at each answer from the last back, and if another replaced it."""
    final = dict(_live_names())
    yield final, False
    # A helper may be defined after the function that calls it. But a later `sum = 3` is no help.
    helpers = {key: value for key, value in final.items() if not hasattr(builtins, key)}
    standing: Any = final.get(name)
    for names in reversed(list(_moments[name].values())):
        value: Any = names.get(name)
        if _is_answer(value, is_a_function):
            standing = standing if _is_answer(standing, is_a_function) else value
            yield (
                helpers | _defined | names,
                not (value is standing or np.array_equal(value, standing)),
            )


def _outcome(name: str, questions: list[str], is_a_function: bool, names: Names) -> Names:
    """The `values` of the questions, or the `problem` that kept them from having any."""
    if name not in names:
        return {"problem": f"{name} is not defined.", "missing_name": name}
    if _is_blank(names[name]):
        return {"problem": f"{name} is still blank.", "missing_name": name}
    if is_a_function and not callable(names[name]):
        return {"problem": f"{name} should be a function, not {type(names[name]).__name__}."}
    values = []
    with patch.dict(live := _live_names(), names, clear=True):
        for question in questions:
            try:
                with redirect_stdout(printed := io.StringIO()):
                    values.append(eval(question, live, {"np": np}))
            except (Exception, SystemExit) as error:
                asked = question if is_a_function else f"Reading {name}"
                report_exception(is_handled=True)
                problem = f"{asked} raised {_described(error)}"
                return {"problem": problem, "missing_name": _get_missing_name(error)}
            if is_a_function and values[-1] is None:
                did = "prints, but returns nothing" if printed.getvalue() else "returns nothing"
                return {"problem": f"{question} {did}. Hand the result back with `return`."}
    return {"values": values}


def _is_answer(value: Any, is_a_function: bool) -> bool:
    """Whether this can be meant as an answer: a function of the student's own, or numbers."""
    if is_a_function:
        is_own = callable(value) and getattr(value, "__module__", "") == "__main__"
        return is_own and not _is_blank(value)
    try:
        return np.asarray(value).dtype.kind in "fiu"
    except Exception:  # such as a ragged list
        return False


def _is_blank(value: Any) -> bool:
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]
    except TypeError, OSError, SyntaxError:
        return value is ...
    return isinstance(definition, ast.FunctionDef) and is_blank_definition(definition)


def _described(error: BaseException) -> str:
    """The error, and the last line of the student's own that led to it."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame, at) for frame, at in frames if frame.f_globals is _live_names()]
    line = traceback.StackSummary.extract(iter(own))[-1].line if own else ""
    return f"{type(error).__name__}: {error!s:.200}" + (f" (at `{line:.100}`)" if line else "")


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _live_names() -> Names:
    shell: Any = get_ipython()
    return shell.user_ns
