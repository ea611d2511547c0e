"""Work from no LMS: files and folders that are named after students."""

import re

from ..classroom.archives import File
from .downloads import Attempt, Attempts, may_be_notebook
from .ledger import PLAIN, Receipt
from .people import Index, Register, safe_name
from .tables import squash


def attempts(download: list[File], lesson: str, register: Register) -> Attempts:
    everyone, members = Index(register.people.values()), register.members()
    words = r"[\W_]*".join(map(re.escape, re.split(r"[\W_]+", lesson)))

    def label(part: str) -> str:
        """What is left of a name without its ending, the lesson's name and a copy's number."""
        stem = re.sub(r"(?i)(\.ipynb)?\.(ipynb|json|zip|pdf|html?|py|txt|docx?)$", "", part)
        stem = re.sub(r"\s*\(\d\)$", "", stem)
        return re.sub(rf"(?i)(?<![^\W_]){words}(?![^\W_])", "", stem).strip(" _-.")

    def known(name: str) -> str:
        exact = everyone.find("id", name) or everyone.find("alias", name) or everyone.by_name(name)
        return min(exact) if len(exact) == 1 else members.by_label(name)

    def is_new(name: str) -> bool:
        """Without a roster, a surname in use may be that student's, or a newcomer's."""
        in_use = everyone.by_name(name) or everyone.find("surname", squash(name))
        return name.casefold() in working and not register.roster and not in_use

    files = [file for file in download if not file.stray]
    top = 0  # folders that wrap the whole class say nothing of a student
    while (
        len({file.parts[top] for file in files}) == 1
        and all(len(file.parts) > top + 1 for file in files)
        and not known(label(files[0].parts[top]))
        and any(label(file.parts[top + 1]) for file in files if may_be_notebook(file))
    ):
        top += 1
    working = {label(file.parts[top]).casefold() for file in files if may_be_notebook(file)}
    found: Attempts = {}
    for file in files:
        name = label(file.parts[top])
        if key := (known(name) or name * is_new(name)).casefold():
            (attempt,) = found.setdefault(key, [Attempt(Receipt(PLAIN, key, safe_name(name)))])
            path = file.parts[top + 1 :] or file.parts[top:]
            attempt.files.append((path[1:] if path[0] == lesson and path[1:] else path, file))
    return found
