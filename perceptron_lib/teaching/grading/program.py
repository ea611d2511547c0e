"""Pick out of a notebook the statements that one answer needs.

This is why demonstrations cost no time, and why scratch code cannot stop an answer.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ..classroom.master import Cell
from .statements import Statement, split


@dataclass
class Reading:
    """One way to run an answer. Statements are given by their positions in the program."""

    needed: list[int]
    stand_ins: list[str]  # the earlier answers that the reference replaces
    scratch: list[int]  # run too, though the answer names nothing that they make


class Given:
    """What the master notebook gives every student, split once for the whole class."""

    def __init__(self, master: list[Cell], exercises: Collection[str]) -> None:
        self.exercises = exercises
        self.split = {c.source: split(c.source) for c in master if c.type == "code"}
        self.texts = {s.text for statements in self.split.values() for s in statements}
        self.cells = [c for c in master if c.type == "code" and not (c.is_answer or c.is_test)]
        locked = [s for c in self.cells if c.name for s in self.split[c.source]]
        self.protected = set(dir(builtins)).union(*(s.binds for s in locked))
        answers = [self.split.get(cell.source, []) for cell in master if cell.is_answer]
        self.stubs = {tuple(s.text.split()) for statements in answers for s in statements}

    def is_students(self, statement: Statement) -> bool:
        """Whether the student wrote it, and for more than a picture or a check."""
        return not statement.shows and statement.text not in self.texts

    def is_stub(self, statement: Statement) -> bool:
        """Whether it is a function as it was handed out, or one that does nothing but raise."""
        if not isinstance(node := statement.node, ast.FunctionDef):
            return False
        body = node.body[ast.get_docstring(node) is not None :]
        raises = len(body) == 1 and isinstance(body[0], ast.Raise)
        return raises or tuple(statement.text.split()) in self.stubs


class Program:
    """The master's own code, in case the student deleted any, and then the student's."""

    def __init__(self, given: Given, cells: list[Cell]) -> None:
        self.given = given
        self.statements: list[Statement] = []
        self.cells: list[Cell] = []  # of each statement
        self.touching: defaultdict[str, list[int]] = defaultdict(list)
        for cell in given.cells:
            self._add(cell, given.split[cell.source])
        self.own = len(self.statements)
        for cell in cells:
            if cell.type == "code" or cell.name in given.exercises:
                self._add(cell, given.split.get(cell.source) or split(cell.source))
        for cell in cells:  # an answer that was turned into text, and lost its metadata too
            lacking = [name for name in given.exercises if f"def {name}(" in cell.source]
            if cell.type != "code" and not all(map(self.definitions, lacking)):
                kept = [s for s in split(cell.source) if not any(map(self._answered, s.binds))]
                self._add(cell, kept)

    def _answered(self, name: str) -> bool:
        return name in self.given.exercises and bool(self.definitions(name))

    def _add(self, cell: Cell, statements: list[Statement]) -> None:
        for statement in statements:
            if statement.binds & set(self.given.exercises) and self.given.is_stub(statement):
                continue
            for name in (
                statement.binds | statement.alters | ({"*"} if statement.imports_all else set())
            ):
                self.touching[name].append(len(self.statements))
            self.statements.append(statement)
            self.cells.append(cell)

    def definitions(self, name: str) -> list[int]:
        return [
            i for i in self.touching[name] if i >= self.own and name in self.statements[i].binds
        ]

    def own_cells(self, name: str, needed: list[int]) -> list[Cell]:
        """The cells that make up an answer: not those of the other answers that it calls."""
        others = self.needed([i for i in needed if self._answers(i) - {name}], len(self.statements))
        own = [i for i in needed if i >= self.own and (i not in others or name in self._answers(i))]
        return list({id(self.cells[i]): self.cells[i] for i in own}.values())

    def _answers(self, i: int) -> set[str]:
        return self.statements[i].binds & set(self.given.exercises)

    def cell_of(self, i: int) -> range:
        """The positions of all the statements in the cell of statement `i`."""
        first, last = i, i
        while first and self.cells[first - 1] is self.cells[i]:
            first -= 1
        while last + 1 < len(self.cells) and self.cells[last + 1] is self.cells[i]:
            last += 1
        return range(first, last + 1)

    def readings(self, name: str, roots: list[int], replaced: list[str]) -> Iterator[Reading]:
        """The ways in which the student may have meant the answer that `roots` define.

        First as its check saw it, with `np`, `sum` and the like left alone and then as the
        student rebound them; then as the whole notebook leaves it; last with all of the student's
        code above the check, which may act on the answer in ways that names do not show.
        Mostly these are one and the same.
        """
        last = len(self.statements)
        calls = (f'check("{name}")', f"check('{name}')", f"check({name})")
        check = next((i for i in range(roots[-1], last) if self.statements[i].text in calls), None)

        def reading(needed: list[int], scratch: list[int]) -> Reading:
            used = set().union(*(self.statements[i].reads for i in needed + scratch))
            return Reading(needed, [other for other in replaced if other in used], scratch)

        skip = {name, *replaced}
        first = self.needed(roots, check or self.cell_of(roots[-1]).stop, skip, tidy=True)
        yield reading(first, [])
        at_check = self.needed(roots, check or last, skip)
        for other in (at_check, self.needed(roots, last, skip)):
            if self._texts(other) != self._texts(first):
                yield reading(other, [])
        above = [
            i
            for i in range(self.own, check or last)
            if self.given.is_students(self.statements[i]) and not self.statements[i].binds & skip
        ]
        if any(i not in first and not self.statements[i].is_inert for i in above):
            whole = self.needed(sorted({*above, *roots}), check or last, skip)
            yield reading(at_check, [i for i in whole if i not in at_check])

    def _texts(self, positions: list[int]) -> list[str]:
        return [self.statements[i].text for i in positions]

    def needed(
        self, roots: list[int], end: int, skip: Collection[str] = (), tidy: bool = False
    ) -> list[int]:
        """`roots`, and the statements that give them their names, for a call made at `end`."""
        # Each entry is a statement, and the place where the functions that it defines are called.
        pending = [(i, end) for i in [*roots, *([] if tidy else self.touching["*"])]]
        seen = set(pending)
        while pending:
            i, called = pending.pop()
            statement = self.statements[i]
            later = statement.defines or "lambda" in statement.text or "def " in statement.text
            for name in statement.reads - set(skip):
                for place in {i, called} if later else {i}:
                    sources = self._sources(name, place, tidy)
                    if not sources and (place == called or not later):  # defined further down?
                        sources = self._sources(name, len(self.statements), tidy)
                    found = {(j, place) for j in sources} - seen
                    seen |= found
                    pending += found
        return sorted({i for i, _ in seen})

    def _sources(self, name: str, place: int, tidy: bool) -> list[int]:
        """The statements that make the value which `name` has at `place`."""
        if name in self.given.exercises:
            return self.definitions(name)
        touching = self.touching[name]
        if tidy and name in self.given.protected:
            touching = [i for i in touching if i < self.own]
        binding = [i for i in touching if name in self.statements[i].binds]
        if not binding:
            return [] if name in self.given.protected else self.touching["*"]
        starts = [i for i in binding if i < place and self.statements[i].replaces] or binding[:1]
        start = starts[-1]
        span = binding if self.statements[start].imports else touching  # not `plt.show()`
        return [i for i in span if start <= i < place]
