"""Splits a notebook's code cells into statements, and finds the names that each reads and sets."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from IPython.core.inputtransformer2 import TransformerManager

from course._plumbing.blanks import is_blank_definition

#: In a cell with a syntax error, a statement may span this many unindented lines.
MAX_UNINDENTED_LINES = 30
#: Magics that only wrap ordinary code. Without them, that code is split like any other.
WRAPPER_MAGIC = re.compile(r"\A\s*%%(?:time|capture)\b.*|^%time +", re.M)
#: Code that sets names which its source does not show.
WILDCARD = re.compile(r"\bimport \*|\bexec\(|_magic\('run'|\Arun ")
SCOPES = (ast.FunctionDef, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

# A student's "C:\data" is no reason to print a warning in the instructor's terminal.
warnings.filterwarnings("ignore", category=SyntaxWarning, module="<submission>")


@dataclass
class Names:
    """The global names that code reads, binds, and may change in place."""

    read: set[str] = field(default_factory=set)
    bound: set[str] = field(default_factory=set)
    mutated: set[str] = field(default_factory=set)


@dataclass
class Statement:
    """A top-level statement. `line_index` is within its cell, and `node` is None if invalid."""

    cell_index: int
    line_index: int
    source: str
    node: ast.stmt | None
    names: Names

    @property
    def is_blank(self) -> bool:
        """Whether this is a placeholder, as it was handed out."""
        match self.node:
            case ast.Assign(value=ast.Constant(value=value)):
                return value is ...
        return isinstance(self.node, ast.FunctionDef) and is_blank_definition(self.node)


def parse_source(source: str) -> ast.Module | None:
    """Return the syntax tree of `source`, or None if it is not valid Python."""
    try:
        return ast.parse(source, "<submission>")
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None


def split_cells(cells: list[str]) -> list[Statement]:
    """Return the statements of all `cells`, with IPython's syntax translated to Python."""
    statements = []
    side_effects: dict[str, set[str]] = {}
    for cell_index, cell in enumerate(cells):
        for line_index, source, nodes in _split_cell(cell):
            try:
                names = _find_names(ast.Module(nodes, []), side_effects)
            except RecursionError:
                names = Names()
            if not nodes and (target := re.match(r"def (\w+)|(\w+) *[-+*/]?=", source)):
                names.bound.add(target[1] or target[2])
            node = nodes[-1] if nodes else None
            statements.append(Statement(cell_index, line_index, source, node, names))
    return statements


def _split_cell(cell: str) -> Iterator[tuple[int, str, list[ast.stmt]]]:
    """Yield the first line's index, the source and the nodes of each statement in `cell`."""
    try:
        python = TransformerManager().transform_cell(WRAPPER_MAGIC.sub("", cell))
    except Exception:  # the kernel fails in the same way, and reports it
        python = cell
    lines = python.split("\n")
    if tree := parse_source(python):
        first_nodes = [[*getattr(node, "decorator_list", []), node][0] for node in tree.body]
        starts = [
            first.lineno - 1
            for first, node in zip(first_nodes, tree.body, strict=True)
            if node.col_offset == 0
        ]
    else:
        first_line = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
        starts = [index for index, line in enumerate(lines) if first_line.match(line)]
    boundaries, position = [*starts, len(lines)], 0
    for index, (start, next_start) in enumerate(pairwise(boundaries)):
        if start < position:
            continue
        ends = boundaries[index + 1 : index + 1 + MAX_UNINDENTED_LINES]
        trees = ((end, parse_source("\n".join(lines[start:end]))) for end in ends)
        position, tree = next(((end, tree) for end, tree in trees if tree), (next_start, None))
        yield start, "\n".join(lines[start:position]).rstrip(), tree.body if tree else []


def _find_names(node: ast.AST, side_effects: dict[str, set[str]]) -> Names:
    """Return the names of `node`, and record in `side_effects` what each function changes."""
    names = Names()
    # Values are evaluated before their targets are bound.
    evaluated_first = [*getattr(node, "generators", []), getattr(node, "value", None)]
    for child in sorted(ast.iter_child_nodes(node), key=lambda child: child not in evaluated_first):
        child_names = _find_names(child, side_effects)
        names.read |= child_names.read - names.bound
        names.bound |= child_names.bound
        names.mutated |= child_names.mutated
    match node:
        case ast.Name(name, ast.Load()) | ast.AugAssign(target=ast.Name(name)):
            names.read.add(name)
        case ast.Name(name, ast.Store()) | ast.arg(name):
            names.bound.add(name)
        case ast.alias(name, alias):
            names.bound.add(alias or name.partition(".")[0])
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            names.bound |= _find_root(node)
        case ast.Global(global_names):
            names.mutated.update(global_names)
        case ast.Expr(ast.Call(ast.Name(name))) if name in side_effects:
            names.mutated |= side_effects[name] | (names.read - {name})
        case ast.Expr(ast.Call(ast.Attribute() as method)):
            names.mutated |= _find_root(method)
    if isinstance(node, ast.FunctionDef):
        side_effects[node.name] = names.mutated | (names.bound & names.read)
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return Names(names.read, {node.name})
    return Names(names.read) if isinstance(node, SCOPES) else names


def _find_root(node: ast.AST) -> set[str]:
    """Return the name that a chain such as `board.add(x).runs[0]` starts from, if it has one."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return {node.id} if isinstance(node, ast.Name) else set()
