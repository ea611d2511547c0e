"""Made-up work for the demo, the tests and the benchmarks, from what a lesson's author wrote."""

import ast
import builtins
import copy
import inspect
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from nbformat import NotebookNode

from ...checks.judge import signature
from ...checks.key import Key
from ...checks.values import plain
from ..grading.statements import split
from .keys import replies
from .lesson import Lesson
from .mutants import mutants


def reference_answer(lesson: Lesson, name: str) -> str:
    """The reference as a student would have typed it."""
    source = (lesson.answers | lesson.written)[name].partition("### END SOLUTION")[0]
    return "\n".join(line for line in source.rstrip().split("\n") if "### BEGIN" not in line)


def right_answers(lesson: Lesson, name: str) -> list[str]:
    styles = (_source(name, style) for style in lesson.exercises[name].styles)
    return [reference_answer(lesson, name), *filter(None, styles)]


def wrong_answers(lesson: Lesson, key: Key) -> dict[str, str]:
    """By label, each known mistake that can be written out as a cell of its own."""

    def candidates() -> Iterator[str]:
        yield from (text for _, text in mutants(lesson.answers[key.name]) if key.parameters)
        yield from (_source(key.name, m.answer) for m in lesson.exercises[key.name].mistakes)

    found: dict[str, str] = {}
    for source in filter(None, candidates()):
        namespace = dict(lesson.reference)
        exec(source, namespace)
        if known := key.mistakes.get(signature(key, replies(namespace[key.name], key))):
            found.setdefault(key.advice[known][0], source)
    return found


def _source(name: str, function: Any) -> str:
    """The function under the exercise's name, or nothing if it leans on its module."""
    if not inspect.signature(function).parameters:
        return f"def {name}():\n    return {plain(function())!r}"
    if not inspect.isfunction(function) or function.__closure__ or function.__name__ == "<lambda>":
        return ""
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    assert isinstance(node, ast.FunctionDef)
    node.name, node.decorator_list, node.returns = name, [], None
    for argument in node.args.args:
        argument.annotation = None
    source = ast.unparse(node)
    return source if split(source)[0].reads <= {"np", *dir(builtins)} else ""


def filled(released: NotebookNode, answers: Mapping[str, str]) -> NotebookNode:
    """The students' notebook with these answers typed into their cells."""
    notebook = copy.deepcopy(released)
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    return notebook
