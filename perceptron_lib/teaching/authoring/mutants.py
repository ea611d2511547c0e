"""Test the tests: spoil a reference answer in small mechanical ways, and see what survives."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

from ...checks.judge import first_fault
from ...checks.key import Key
from .keys import replies
from .lesson import Lesson

_SWAPS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.USub: [ast.UAdd],
}


def _changes(node: ast.AST) -> Iterator[tuple[str, Any]]:
    """Each as the field of `node` to overwrite, and its new value."""
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp | ast.UnaryOp):
        yield from (("op", swap()) for swap in _SWAPS.get(type(node.op), []))
    elif isinstance(node, ast.Compare):
        yield from (("ops", [s(), *node.ops[1:]]) for s in _SWAPS.get(type(node.ops[0]), []))
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield "value", (not node.value) if isinstance(node.value, bool) else node.value + 1
    elif isinstance(node, ast.If):
        yield "test", ast.Constant(False)


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """Every mutant of `source`, as its changed line and its whole text."""
    tree = ast.parse(source)
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        # In a repair exercise, the broken code follows the reference's last line.
        ends = [i for i, node in enumerate(function.body) if isinstance(node, ast.Return)]
        del function.body[min(ends, default=len(function.body)) + 1 :]
    lines = ast.unparse(tree).splitlines()
    for position, node in enumerate(ast.walk(tree)):
        for field, value in _changes(node):
            mutant = copy.deepcopy(tree)
            setattr(list(ast.walk(mutant))[position], field, value)
            text = ast.unparse(mutant)
            pairs = zip(lines, text.splitlines(), strict=False)
            old, new = next((old.strip(), new.strip()) for old, new in pairs if old != new)
            yield f"{old} -> {new}", text


def survivors(lesson: Lesson, key: Key) -> tuple[int, list[str]]:
    """How many mutants there are, and those that `key` lets pass.

    Where properties judge, a mutant that has them is simply another right answer.
    """
    if key.properties:
        return 0, []
    tried, alive = 0, []
    for change, text in mutants(lesson.answers[key.name]):
        namespace = dict(lesson.reference)
        exec(text, namespace)
        tried += 1
        if not first_fault(key, replies(namespace[key.name], key)):
            alive.append(change)
    return tried, alive
