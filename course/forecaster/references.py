"""The variables that a function uses, read from its bytecode without calling it.

Bytecode is used because a notebook's function may have no source file, as in a worker process.
"""

import dis
import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from course.forecaster.value_kinds import is_user_function

#: Python generates these, and they mention every field of a dataclass. No forecast calls them.
IGNORED_METHODS = {"__annotate_func__", "__eq__", "__hash__", "__repr__"}


class Key(NamedTuple):
    """A constant subscript, such as the "alpha" of `settings["alpha"]`."""

    value: Any


class Reference(NamedTuple):
    """One use of a variable. `task.scaler.mean` has the `path` ("scaler", "mean")."""

    variable: str
    value: Any
    path: tuple[str | Key, ...]
    #: Whether the last attribute of `path` is assigned to, and not read.
    is_assignment: bool = False


def find_references(function: FunctionType, arguments: Mapping[str, Any]) -> Iterator[Reference]:
    """Each use of a global, a closure variable, a default argument or one of `arguments`."""
    code = function.__code__
    positional = code.co_varnames[: code.co_argcount]
    known = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
    known |= {**(function.__kwdefaults__ or {}), **arguments}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the variable has not been assigned yet
            known[name] = cell.cell_contents
    return _scan_code(code, function.__globals__, known)


def find_method_references(owner: Any) -> Iterator[tuple[str, Reference]]:
    """The references of each user-defined method of `owner`, with that method's name."""
    for name, function, arguments in _get_methods(owner):
        if is_user_function(function) and name not in IGNORED_METHODS:
            yield from ((name, reference) for reference in find_references(function, arguments))


def find_assigned_attributes(owner: Any, method_names: Iterable[str]) -> set[str | Key]:
    """The attributes of `owner` that those methods, or methods they call, set before any read."""
    methods, is_first_assigned = list(_get_methods(owner)), {}

    def scan_method(method_name: str | Key) -> None:
        for name, function, arguments in methods:
            for reference in find_references(function, arguments) if name == method_name else ():
                path = reference.path
                if reference.value is owner and path and path[0] not in is_first_assigned:
                    is_assigned = reference.is_assignment and len(path) == 1
                    is_tested = path[0] in function.__code__.co_consts  # as by hasattr(self, "x")
                    is_first_assigned[path[0]] = is_assigned and not is_tested
                    scan_method(path[0])

    for method_name in method_names:
        scan_method(method_name)
    return {attribute for attribute, is_assigned in is_first_assigned.items() if is_assigned}


def _get_methods(owner: Any) -> Iterator[tuple[str, FunctionType, dict[str, Any]]]:
    """Each method of an instance or a class: its name, its function and its `self` argument."""
    for base in (owner if isinstance(owner, type) else type(owner)).__mro__:
        for name, member in vars(base).items():
            match member:
                case property(fget=function) | cached_property(func=function):
                    pass
                case _:  # also unwraps a staticmethod, a classmethod and a decorator
                    function = inspect.unwrap(member) if inspect.isroutine(member) else None
            if isinstance(function, FunctionType):
                code = function.__code__
                takes_self = code.co_argcount and not isinstance(member, staticmethod)
                yield name, function, {code.co_varnames[0]: owner} if takes_self else {}


def _scan_code(
    code: CodeType, global_variables: Mapping[str, Any], local_variables: dict[str, Any]
) -> Iterator[Reference]:
    instructions = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    local_variables = local_variables | _find_imports(instructions)
    # LOAD_FAST only passes a cell to an inner function. Its value is read by LOAD_DEREF.
    cells = {*code.co_cellvars, *code.co_freevars}
    fast_variables = {name: value for name, value in local_variables.items() if name not in cells}
    scopes = {
        "LOAD_GLOBAL": global_variables,
        "LOAD_NAME": global_variables,
        "LOAD_DEREF": local_variables,
    }
    for index, instruction in enumerate(instructions):
        operation = instruction.opname
        scope = fast_variables if "LOAD_FAST" in operation else scopes.get(operation)
        if scope:
            *earlier_names, name = _get_operands(instruction)
            yield from (Reference(key, scope[key], ()) for key in earlier_names if key in scope)
            is_length = instructions[index - 1].argval == "len"
            if name in scope and not is_length:
                yield from _parse_path(name, scope[name], instructions[index + 1 :])
        elif isinstance(inner := instruction.argval, CodeType):  # such as a lambda
            inherited = local_variables.keys() & inner.co_freevars
            inner_variables = {name: local_variables[name] for name in inherited}
            yield from _scan_code(inner, global_variables, inner_variables)


def _get_operands(instruction: dis.Instruction) -> tuple[str, ...]:
    """The variables that `instruction` loads or stores. One instruction may have two."""
    return instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)


def _find_imports(instructions: list[dis.Instruction]) -> dict[str, Any]:
    """The local variables that import statements bind, from modules that are already loaded."""
    imports, module = {}, None
    for instruction, following in pairwise(instructions):
        if instruction.opname == "IMPORT_NAME":
            module = value = sys.modules.get(instruction.argval)
        elif instruction.opname == "IMPORT_FROM":
            value = getattr(module, instruction.argval, None)
        else:
            continue
        if following.opname.startswith("STORE"):
            imports[_get_operands(following)[0]] = value
    return imports


def _parse_path(name: str, value: Any, instructions: list[dis.Instruction]) -> list[Reference]:
    """The reference that `instructions` complete. Empty if they only add an item, as to a log."""
    path: list[str | Key] = []
    while True:
        first, second = (*instructions[:2], instructions[0])[:2]
        if first.opname == "LOAD_ATTR":
            path.append(first.argval)
            instructions = instructions[1:]
        elif first.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and second.argrepr == "[]":
            path.append(Key(first.argval))
            instructions = instructions[2:]
        elif first.opname == "STORE_ATTR":
            return [Reference(name, value, (*path, first.argval), is_assignment=True)]
        else:
            stores_item = first.opname.startswith("LOAD") and second.opname == "STORE_SUBSCR"
            adds_item = stores_item or path[-1:] in (["append"], ["extend"])
            return [] if adds_item else [Reference(name, value, tuple(path))]
