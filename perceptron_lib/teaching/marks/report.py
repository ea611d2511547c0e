"""One offline page that tells a lecturer what to explain again, and who needs attention."""

import os
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from ..classroom.folder import Classroom
from ..files import write_whole
from . import pages
from .mark import Mark
from .standing import Standing, feedback_page, standings

_BINS = 10


@dataclass
class Slip:
    """A named mistake, and who made it."""

    exercise: str
    phrase: str
    advice: str
    students: list[str]
    share: float


@dataclass
class Outcome:
    """How the class did on one exercise."""

    name: str
    maximum: float
    counts: Counter[str]  # full, partial, wrong, blank and unmarked
    slips: list[Slip]

    @property
    def passed(self) -> float | None:
        """Unknown while answers wait for a mark: until then, only the blank ones have one."""
        return None if self.counts["unmarked"] else self.counts["full"] / self.counts.total()


def _outcomes(graded: list[Mark]) -> list[Outcome]:
    outcomes: dict[str, Outcome] = {}
    made, advice = defaultdict(list), {}
    for mark in graded:
        for part in (part for part in mark.parts if part.maximum):
            if part.points is None:
                kind = "unmarked"
            elif part.points > 0:
                kind = "full" if part.points >= part.maximum else "partial"
            else:
                kind = "blank" if part.verdict and part.verdict.status == "blank" else "wrong"
            outcome = outcomes.setdefault(
                part.name, Outcome(part.name, part.maximum, Counter(), [])
            )
            outcome.counts[kind] += 1
            if part.verdict and part.verdict.mistake:
                made[part.name, part.verdict.mistake].append(mark.student)
                advice[part.name, part.verdict.mistake] = part.verdict.message
    for (name, phrase), students in sorted(made.items(), key=lambda item: -len(item[1])):
        share = len(students) / len(graded)
        outcomes[name].slips.append(Slip(name, phrase, advice[name, phrase], students, share))
    return list(outcomes.values())


def report_path(room: Classroom, lesson: str) -> Path:
    return room.root / "reports" / f"{lesson}.html"


def write_report(room: Classroom, lesson: str, marks: list[Mark]) -> Path:
    path = report_path(room, lesson)
    everyone = standings(room, lesson, marks)
    groups: dict[str, list[Standing]] = defaultdict(list)
    for standing in everyone.values():
        groups[standing.status].append(standing)
    graded = [mark for mark in marks if mark.status in ("final", "waiting")]
    outcomes = _outcomes(graded)
    slips = sorted((s for o in outcomes for s in o.slips), key=lambda slip: -slip.share)

    # What was learnt, so before penalties; answers that wait for a mark add nothing yet.
    earned = {mark.student: mark.raw for mark in graded}
    known = {m.student: sum(p.maximum for p in m.parts if p.points is not None) for m in graded}
    shares = {id: earned[id] / known[id] for id in earned if known[id]}
    spread = Counter(min(_BINS - 1, int(share * _BINS + 1e-9)) for share in shares.values())

    links = {}
    for student in everyone:
        if (page := feedback_page(room, lesson, student)).is_file():
            links[student] = quote(Path(os.path.relpath(page, path.parent)).as_posix())
    html = pages.render(
        "report.html",
        lesson=lesson,
        everyone=everyone,
        groups=groups,
        graded=len(graded),
        outcomes=outcomes,
        slips=slips[:5],
        hardest=sorted(
            (o for o in outcomes if o.passed is not None and o.passed < 0.75),
            key=lambda outcome: outcome.passed or 0,
        )[:3],
        spread=[spread[i] for i in range(_BINS)],
        median=statistics.median(shares.values()) if shares else None,
        struggling=sorted((id for id in shares if shares[id] < 0.5), key=shares.__getitem__),
        shares=shares,
        earned=earned,
        links=links,
        unmatched=sorted(file.name for file in (room.root / "unmatched" / lesson).glob("*")),
    )
    write_whole(path, html)
    return path
