"""Split a cell into top-level statements, and see which names each reads and writes."""

import ast
import re
import symtable
import warnings
from dataclasses import dataclass, field
from itertools import pairwise

_NAMED = re.compile(r"^(?:>>> )?(?:(?:def|class) +(\w+)|(\w+) *=)", re.M)
_CONTINUES = re.compile(r"$|[\s#)\]}]|\.\.\.|(else|elif|except|finally)\b")
_WILD = re.compile(r"%(run|load|pylab|store)\b|import +\*|\b(exec|globals)\(")
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_MAX_ERRORS = 100


@dataclass(eq=False)
class Statement:
    text: str
    line: int  # where it starts in its cell, from 0
    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    alters: set[str] = field(default_factory=set)  # what it, or its function, changes in place
    node: ast.stmt | None = None  # None for what only IPython can read, and for syntax errors

    @property
    def defines(self) -> bool:
        """Whether it only makes a function or a class, or imports."""
        return isinstance(self.node, _DEFINITIONS) and not self.text.startswith("@")

    @property
    def imports(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def changes(self) -> set[str]:
        return self.binds if self.defines else self.binds | self.alters

    @property
    def is_wild(self) -> bool:
        """Whether it may bind names that its text does not show."""
        return bool(_WILD.search(self.text))


def split(source: str) -> list[Statement]:
    """The statements of a cell. A syntax error spoils only the statement that holds it."""
    source = re.sub(r"\A(\s*)%%(time|capture|prun)\b.*", r"\1", source)
    if source.lstrip().startswith("%%"):
        return [Statement(source, 0, set(re.findall(r"\w+", source)))]
    lines = source.split("\n")
    if first := next((line for line in lines if line.strip()), ""):
        indent = first.removesuffix(first.lstrip())  # IPython forgives an indented cell
        lines = [line.removeprefix(indent) for line in lines]
    found: list[Statement] = []
    start = 0
    for _ in range(_MAX_ERRORS):
        tree = _parse(lines[start:])
        if isinstance(tree, ast.Module):
            return found + _statements(tree, lines, start)
        wrong = min(start + tree, len(lines) - 1)
        edges = [i for i in range(start + 1, len(lines)) if not _CONTINUES.match(lines[i])]
        for begin, end in reversed(list(pairwise([start, *edges, len(lines)]))):
            if begin <= wrong and isinstance(tree := _parse(lines[start:begin]), ast.Module):
                found += [*_statements(tree, lines, start), _unread(lines[begin:end], begin)]
                start = end
                break
    return [*found, _unread(lines[start:], start)]


def _unread(lines: list[str], start: int) -> Statement:
    text = "\n".join(lines)
    names = {a or b for a, b in _NAMED.findall(text)}
    return Statement(text, start, set(re.findall(r"\w+", text)), names)


def _parse(lines: list[str]) -> ast.Module | int:
    """The tree, or the index of the line at fault."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse("\n".join(lines))
    except SyntaxError as error:
        return (error.lineno or 1) - 1
    except (ValueError, RecursionError, MemoryError):
        return 0


def _statements(tree: ast.Module, lines: list[str], start: int) -> list[Statement]:
    found = []
    for node in tree.body:
        first = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])]) - 1
        own = [line.encode() for line in lines[start + first : start + (node.end_lineno or 0)]]
        own[-1] = own[-1][: node.end_col_offset]  # offsets count bytes
        own[0] = own[0][node.col_offset :]
        statement = Statement(b"\n".join(own).decode(), start + first, node=node)
        try:
            with warnings.catch_warnings(action="ignore"):
                _note_names(statement, symtable.symtable(statement.text, "cell", "exec"))
        except (SyntaxError, RecursionError):
            found.append(_unread([statement.text], statement.line))
            continue
        if isinstance(node, ast.AugAssign):
            statement.reads |= statement.binds
        uses = (n for n in ast.walk(node) if type(n) in (ast.Call, ast.Subscript, ast.Attribute))
        altered = (name for use in uses for name in _altered(use, statement.defines))
        statement.alters |= statement.reads.intersection(altered)
        found.append(statement)
    return found


def _note_names(statement: Statement, scope: symtable.SymbolTable, top: bool = True) -> None:
    for symbol in scope.get_symbols():
        name = symbol.get_name()
        if symbol.is_referenced() if top else symbol.is_global():
            statement.reads.add(name)
        if (top or symbol.is_global()) and (symbol.is_assigned() or symbol.is_imported()):
            (statement.binds if top else statement.alters).add(name)
    for inner in scope.get_children():
        _note_names(statement, inner, top=False)


def _altered(node: ast.AST, in_function: bool) -> set[str]:
    """The names that `a[i] = …`, `a.b = …`, `a.append(…)` or `shuffle(a)` may change."""
    if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
        return _root(node)
    if not isinstance(node, ast.Call) or _root(node.func) & {"print", "display", "plots", "plt"}:
        return set()
    owner = _root(node.func) if isinstance(node.func, ast.Attribute) else set()
    return owner if in_function else owner.union(*map(_root, node.args))


def _root(node: ast.AST) -> set[str]:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
