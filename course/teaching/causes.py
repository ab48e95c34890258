"""Traces an answer back through the statements that it depends on, to those that failed."""

import ast
import re
import textwrap
from dataclasses import dataclass
from functools import cached_property

from course.teaching.kernel import Failure
from course.teaching.statements import WILDCARD, Statement


@dataclass
class FailureTrace:
    """`failures` is keyed by the index in `statements`. `cells` has the text of every cell."""

    statements: list[Statement]
    failures: dict[int, Failure]
    cells: list[str]

    def find_failures(self, names: set[str], position: int) -> list[int]:
        """Return the failed statements that the values of `names` at `position` depend on."""
        failed = set()
        pending = [(name, position) for name in names]
        visited = set(pending)
        while pending:
            name, use_index = pending.pop()
            for index in self._find_writers(name, use_index):
                statement = self.statements[index]
                if index in self.failures:
                    failed.add(index)
                # A function reads its globals when it is called, not when it is defined.
                is_deferred = isinstance(statement.node, ast.FunctionDef | ast.ClassDef)
                read_index = use_index if is_deferred else index
                uses = {(read_name, read_index) for read_name in statement.names.read} - visited
                visited |= uses
                pending += uses
        return sorted(failed)

    def find_external_cause(self, name: str, missing_name: str) -> str:
        """Return what, besides the student's own errors, may have spoilt the answer `name`.

        `missing_name` is a name that had no value when the answer was read, or is empty.
        """
        end = len(self.statements)
        failed = self.find_failures({name, missing_name}, end)
        # What caused a name to be missing comes first, since the NameError is only its symptom.
        uses = [(self.failures[index].missing_name, index) for index in failed]
        causes = [self._explain_missing_name(*use) for use in [*uses, (missing_name, end)]]
        causes += [self.describe(index) for index in failed if not self.failures[index].is_own]
        return next(filter(None, causes), "")

    def find_skipped_assignment(self, name: str) -> str:
        """Return the failure of an assignment that would have changed the answer `name`."""
        for index in self.find_failures({name}, len(self.statements)):
            statement = self.statements[index]
            is_assignment = statement.names.bound - self._imported_names
            if is_assignment and not self.failures[index].is_handled:
                return self.describe(index)
        return ""

    def describe_root_failures(self) -> list[str]:
        """Return a sentence for each cell's first failure that no other failure accounts for."""
        sentences: dict[int, str] = {}
        for index, statement in enumerate(self.statements):
            failure = self.failures.get(index)
            if not failure or failure.is_handled or statement.cell_index in sentences:
                continue
            is_symptom = self.find_failures(statement.names.read, index) or (
                failure.missing_name and self._find_wildcards(failure.missing_name, index)
            )
            if not is_symptom:
                sentences[statement.cell_index] = f"C{self.describe(index)[1:]}."
        return list(sentences.values())

    def describe(self, index: int) -> str:
        return (
            f"code cell {self.statements[index].cell_index + 1} {self.failures[index].describe()}"
        )

    def _find_writers(self, name: str, position: int) -> list[int]:
        """Return the statements before `position` that set `name`, back to the last that ran."""
        writers = []
        for index in reversed(range(position)):
            statement = self.statements[index]
            if name in statement.names.bound and not statement.is_blank:
                writers.append(index)
                if index not in self.failures:
                    break
            elif name in statement.names.mutated and name not in self._imported_names:
                writers.append(index)
        return writers

    def _find_wildcards(self, name: str, position: int) -> list[int]:
        """Return the failed statements, such as `%run`, that may have set `name` unseen."""
        wildcards: list[int] = []
        for index, statement in enumerate(self.statements[:position]):
            if name in statement.names.bound:
                wildcards.clear()
            elif index in self.failures and WILDCARD.search(statement.source):
                wildcards.append(index)
        return wildcards

    def _explain_missing_name(self, name: str, position: int) -> str:
        """Return where `name` is defined, if that code had not run by `position`."""
        if not name or any(index in self.failures for index in self._find_writers(name, position)):
            return ""
        if wildcards := self._find_wildcards(name, position):
            return self.describe(wildcards[0])
        for index, statement in enumerate(self.statements):
            if name in statement.names.bound and not statement.is_blank and index != position:
                cell_number = statement.cell_index + 1
                return (
                    f"the line of code cell {cell_number} that sets {name} ran too late, or never"
                )
        if any(_contains_definition(cell, name) for cell in self.cells):
            return f"the code for {name} is in a text cell or a comment, so it did not run"
        return ""

    @cached_property
    def _imported_names(self) -> set[str]:
        imports = [s for s in self.statements if isinstance(s.node, ast.Import | ast.ImportFrom)]
        return {name for statement in imports for name in statement.names.bound}


def _contains_definition(text: str, name: str) -> bool:
    """Return whether `text`, with its comments read as code, gives `name` more than a blank."""
    code = re.sub(r"(?m)^([ \t]*)# ?", r"\1", textwrap.dedent(text))
    value = r"(?!\.\.\.|None\b)[^\s=]"
    function = rf"def {name}\(.*(?:\n(?:[ \t].*)?)*?\breturn +{value}"
    imported = rf"(?:from \S+ )?import .*\b{name}\b"
    return bool(re.search(rf"^(?:{function}|{name} *= *{value}|{imported})", code, re.M))
