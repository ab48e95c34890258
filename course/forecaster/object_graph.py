"""The values that a function, a container or an object refers to. `outside_data` searches them."""

import gc
import inspect
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, ValuesView
from contextlib import suppress
from functools import partial
from numbers import Number
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from course.datasets.record import Record
from course.forecaster import value_kinds
from course.forecaster.references import (
    Key,
    Reference,
    find_assigned_attributes,
    find_method_references,
    find_references,
)
from course.forecaster.value_kinds import is_array, is_network, is_user_code, is_user_function
from course.task import Task
from course.task.windows import Windows

CONTAINERS = (Mapping, ValuesView, list, tuple, set, frozenset, deque)
#: How many nested third-party objects are searched. Deeper ones are the library's internals.
MAX_LIBRARY_DEPTH = 3
#: Attributes that give a shape, labels, times, row numbers or statistics of the training rows.
ARRAY_METADATA = {"shape", "size", "ndim", "dtype", "dtypes", "columns", "index", "name"}
TASK_METADATA = {"scaler", "rows", "scorable", "target_times", "timetable"}


class Node(NamedTuple):
    """A `value`, and the variable `name` that a message calls it by."""

    name: str
    value: Any
    #: Whether it is, or belongs to, a model whose learnt state the board replaces by a new fit.
    is_refitted: bool = False
    library_depth: int = 0


def get_children(node: Node) -> Iterator[Node]:
    """Yield the values that code with access to `node.value` can read next."""
    name, value = node.name, node.value
    if is_settings(value):
        yield from (_make_child(node, f"{name}[{key!r}]", part) for key, part in value.items())
    elif isinstance(value, CONTAINERS):
        leaves = (leaf for leaf in flatten_container(value) if not isinstance(leaf, Number | str))
        yield from (_make_child(node, name, leaf) for leaf in leaves)
    elif is_user_function(value):
        yield from _resolve_reads(find_references(value, {}))
    elif isinstance(value, partial):
        yield from _get_partial_children(name, value)
    elif isinstance(value, MethodType | BuiltinMethodType):
        yield from (Node(name, getattr(value, part, None)) for part in ("__self__", "__func__"))
    elif isinstance(value, ModuleType):
        variables = _drop_special_names(vars(value)) if is_user_code(value) else {}
        yield from (Node(f"{name}.{key}", part) for key, part in variables.items())
    elif is_user_code(value if isinstance(value, type) else type(value)):
        yield from _get_user_object_children(node)
    elif is_network(value):
        yield from _get_network_code(node)
    elif isinstance(value, Windows):  # its other attributes are row numbers
        yield node._replace(value=value._values)
    elif not (isinstance(value, type | Task | Record) or is_array(value)):
        yield from _get_library_object_children(node)


def flatten_container(container: Any) -> list[Any]:
    """Return the leaves of nested containers. An array of a few numbers counts as a container."""
    leaves, queue, visited = [], deque([container]), {}
    while queue:
        value = queue.popleft()
        if isinstance(value, np.ndarray) and value.size <= value_kinds.MAX_CONSTANT_COUNT:
            leaves += list(value.flat)
        elif not isinstance(value, CONTAINERS):
            leaves.append(value)
        elif id(value) not in visited:
            visited[id(value)] = value
            queue.extend(value.values() if isinstance(value, Mapping) else value)
    return leaves


def is_settings(value: Any) -> bool:
    """Whether `value` maps names to values of several types, and so is not one table."""
    if not (isinstance(value, Mapping) and all(isinstance(key, str) for key in value)):
        return False
    float_count = sum(isinstance(part, float) for part in value.values())
    return len(set(map(type, value.values()))) > 1 and float_count <= value_kinds.MAX_CONSTANT_COUNT


def _make_child(parent: Node, name: str, value: Any) -> Node:
    """A part of a refitted model is refitted too, unless it is a function that the model calls."""
    is_refitted = parent.is_refitted and (is_network(value) or not callable(value))
    return Node(name, value, is_refitted, parent.library_depth)


def _resolve_reads(references: Iterable[Reference]) -> Iterator[Node]:
    return (_resolve_path(reference) for reference in references if not reference.is_assignment)


def _resolve_path(reference: Reference) -> Node:
    """Follow `reference.path` as far as is possible without calling a method."""
    name, value = reference.variable, reference.value
    for step in reference.path:
        if isinstance(step, Key):
            if type(value) is not dict or not isinstance(step.value, str):
                break
            name, value = f"{name}[{step.value!r}]", value.get(step.value)
            continue
        is_task = isinstance(value, Task | Record)
        if step in (TASK_METADATA if is_task else ARRAY_METADATA if is_array(value) else ()):
            return Node(name, None)
        if is_array(value) or value_kinds.is_fitted_estimator(value):
            break
        part = (getattr if is_task else inspect.getattr_static)(value, step, value)
        if isinstance(value, ModuleType):
            if not (is_user_code(value) or callable(part) or isinstance(part, ModuleType)):
                return Node(name, None)  # a library's constant
        elif part is value or inspect.isroutine(part) or inspect.isdatadescriptor(part):
            break
        name, value = f"{name}.{step}", part
    return Node(name, value)


def _get_partial_children(name: str, function: partial[Any]) -> Iterator[Node]:
    """A bound argument is treated like a default one, if it has a named parameter."""
    parameters: tuple[str, ...] = ()
    if is_user_function(function.func):
        code = function.func.__code__
        parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        arguments = dict(zip(parameters[: code.co_argcount], function.args, strict=False))
        yield from _resolve_reads(find_references(function.func, arguments | function.keywords))
        yield from (Node(name, part) for part in function.args[code.co_argcount :])
    else:
        yield from (Node(name, part) for part in (function.func, *function.args))
    yield from (Node(key, part) for key, part in function.keywords.items() if key not in parameters)


def _get_user_object_children(node: Node) -> Iterator[Node]:
    """Yield what the methods of a user's class read, then the attributes that they do not name."""
    owner = node.value
    kind = owner if isinstance(owner, type) else type(owner)
    ignored = find_assigned_attributes(owner, ["fit"]) if node.is_refitted else set()
    if is_network(owner):
        ignored = find_assigned_attributes(owner, ["build", "forward", "backward", "call"])
        ignored |= {"weights", "gradients", "saved"}

    children, refitted_ids, named = [], set(), set()
    for method_name, reference in find_method_references(owner):
        attribute = reference.path[0] if reference.value is owner and reference.path else None
        if reference.is_assignment or attribute in ignored:
            continue
        child = _resolve_path(reference)
        if child.value is owner or child.value is kind:
            continue
        children.append(child)
        named.add(attribute)
        calls_fit = reference.path[-1:] in [("fit",), ("fit_transform",)]
        if node.is_refitted and method_name == "fit" and calls_fit:
            refitted_ids.add(id(child.value))
    yield from (child._replace(is_refitted=id(child.value) in refitted_ids) for child in children)

    if is_network(owner):
        yield from _get_network_code(node)
        return
    attributes: dict[str, Any] = {}
    for base in filter(is_user_code, reversed(kind.__mro__)):
        attributes |= {key: part for key, part in vars(base).items() if not inspect.isroutine(part)}
    if owner is not kind:
        attributes |= _get_attributes(owner)
    for key, part in _drop_special_names(attributes).items():
        if key not in ignored | named:
            yield Node(f"{node.name}.{key}", part)


def _get_library_object_children(node: Node) -> Iterator[Node]:
    value, package = node.value, value_kinds.get_package(type(node.value))
    attributes = _get_attributes(value)
    if isinstance(value, FunctionType):  # a decorator's wrapper holds the user's function
        for index, cell in enumerate(value.__closure__ or ()):
            with suppress(ValueError):
                attributes[str(index)] = cell.cell_contents
    elif not attributes:  # an extension type, such as that of `series.loc`
        attributes = {str(index): part for index, part in enumerate(gc.get_referents(value))}
    elif package in sys.stdlib_module_names and not isinstance(value, SimpleNamespace):
        attributes = {"__wrapped__": attributes.get("__wrapped__")}  # as of functools.cache
    # With these scikit-learn options, a new fit keeps what an earlier one learnt.
    if attributes.get("warm_start") or type(value).__name__ == "FrozenEstimator":
        yield Node(node.name, value)
    if package != "course" and not node.is_refitted:
        node = node._replace(library_depth=node.library_depth + 1)
    if node.library_depth <= MAX_LIBRARY_DEPTH:
        for key, part in attributes.items():
            name = f"{node.name}.{key}" if node.is_refitted else node.name
            # A FunctionTransformer passes `kw_args` to its function.
            yield Node(key, part) if key == "kw_args" else _make_child(node, name, part)


def _get_network_code(node: Node) -> Iterator[Node]:
    """Yield the layers and the user's functions inside a network, but not its weights."""
    for leaf in flatten_container(_get_attributes(node.value)):
        if is_network(leaf) or is_user_function(leaf):
            yield Node(node.name, leaf)


def _get_attributes(instance: Any) -> dict[str, Any]:
    """Return the attributes of `instance`, from its `__dict__` and its slots."""
    attributes = dict(getattr(instance, "__dict__", {}))
    for kind in type(instance).__mro__:
        for name, member in vars(kind).items() if "__slots__" in vars(kind) else ():
            if inspect.ismemberdescriptor(member):
                with suppress(AttributeError):
                    attributes[name] = member.__get__(instance)
    return attributes


def _drop_special_names(variables: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in variables.items() if not name.startswith("__")}
