"""Find a lesson by what a person would type."""

from collections.abc import Iterable
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import PurePath

from ..errors import CourseError


def matching(pattern: str, names: list[str]) -> list[str]:
    """nbgrader's commands take wildcards, but a name may itself hold brackets."""
    return [pattern] if pattern in names else [n for n in names if fnmatchcase(n, pattern)]


def nearest(typed: str, known: Iterable[str]) -> str:
    return "".join(get_close_matches(typed, list(known), 1, cutoff=0))


def resolve(typed: str, lessons: Iterable[str]) -> str:
    """The lesson called `typed`, or the only one whose number or title it is."""
    names = sorted(set(lessons))
    if typed in names:
        return typed
    short = PurePath(typed).name.removesuffix(".ipynb").casefold().zfill(2)
    found = [name for name in names if short in (name.casefold(), *name.casefold().split("-", 1))]
    if len(found) != 1:
        raise CourseError(f"There is no lesson called {typed!r}. Choose from: {', '.join(names)}.")
    return found[0]
