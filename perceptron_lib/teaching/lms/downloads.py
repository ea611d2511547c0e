"""What the systems' downloads have in common: files whose names tell whose attempt they are."""

import re
from dataclasses import dataclass, field

from ..classroom.archives import File
from .ledger import Receipt


@dataclass
class Attempt:
    receipt: Receipt
    files: list[tuple[tuple[str, ...], File]] = field(default_factory=list)  # each with its path


Attempts = dict[str, list[Attempt]]  # by the system's key for the student, oldest first


@dataclass
class Named:
    """A file whose path fits a system's pattern."""

    match: re.Match[str]
    below: tuple[str, ...]
    file: File

    def placed(self, name: str | None) -> tuple[tuple[str, ...], File]:
        return (name, *self.below) if name else self.below or ("submission",), self.file


def named_by(pattern: str, files: list[File]) -> list[Named]:
    """Takes the first fit from the left: what follows is a name that the student chose."""
    found = []
    for file in files:
        for depth, part in enumerate(() if file.stray else file.parts):
            if len(part) < 1000 and (match := re.fullmatch(pattern, part)):
                found.append(Named(match, file.parts[depth + 1 :], file))
                break
    return found


def may_be_notebook(file: File) -> bool:
    return file.name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt", ".zip"))
