"""Signs of copying, for the class report. They are shown to a person, and change no mark."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...checks.key import Key
from ...checks.signature import worded
from ...checks.values import digest
from .mark import Mark, Part

TELLING_NUMBERS = 8  # fewer may be right for a classmate by chance
STRETCH = {"words": 20, "comments": 20, "scratch": 60}  # in words, or in tokens of code
QUOTATION = 8  # so many tokens in a row from the lesson are nobody's own
_TOKEN = {"words": r"\w+", "comments": r"\w+", "scratch": r"\w+|[^\w\s]"}


@dataclass
class Borrowed:
    """Answers that are wrong for a student's own numbers, and right for some classmates'."""

    student: str
    classmates: list[str]
    evidence: list[tuple[Part, str, str]]  # the answer, its own numbers, and the classmate's


@dataclass
class Stretch:
    """A long run of the same words or code, in two or more notebooks."""

    kind: str
    length: int
    texts: dict[str, str]  # by student, as each typed it


def borrowed(marks: list[Mark], keys: dict[str, Key], solved: dict[str, Any]) -> Iterator[Borrowed]:
    """`solved` has the reference answer of each variant."""
    holders, fits = defaultdict(list), defaultdict(set)
    for name, values in solved.items():
        for variant, value in enumerate(values):
            fits[name, digest(value)].add(variant)
    own = {mark.student: [p for p in mark.parts if p.variant is not None] for mark in marks}
    for student, parts in own.items():
        for part in parts:
            holders[part.name, part.variant].append(student)
            if part.verdict and part.verdict.score == 1:
                fits[part.name, digest(part.verdict.value)].add(part.variant or 0)
    for student, parts in own.items():
        matches = defaultdict(list)
        for part in parts:
            if (verdict := part.verdict) and verdict.score < 0.5 and not verdict.mistakes:
                for variant in fits.get((part.name, digest(verdict.value)), ()):
                    for other in holders[part.name, variant]:
                        matches[other].append((part, variant))
        matches.pop(student, None)
        best = max(matches.values(), key=_numbers, default=[])
        # Where many answers are right, one alone may be a textbook's.
        if _numbers(best) >= TELLING_NUMBERS and (best[1:] or not keys[best[0][0].name].properties):
            evidence = [
                (
                    part,
                    _statement(keys[part.name], part.variant),
                    _statement(keys[part.name], variant),
                )
                for part, variant in best
            ]
            yield Borrowed(
                student, [other for other in matches if matches[other] == best], evidence
            )


def _numbers(matches: list[tuple[Part, Any]]) -> int:
    values = [part.verdict.value for part, _ in matches if part.verdict]
    return len(re.findall(r"[\d.]+", repr(values)))


def _statement(key: Key, variant: Any) -> str:
    return worded(key.statement, key.variants[variant]["numbers"])


def stretches(marks: list[Mark], given: Iterable[str]) -> list[Stretch]:
    """`given` is what the lesson itself says."""
    found: dict[tuple[str, str], Stretch] = {}
    for kind, length in STRETCH.items():
        quoted = {run for text in given for run in _runs(_spelled(_tokens(kind, text)), QUOTATION)}
        first: dict[int, tuple[str, list[re.Match[str]], int]] = {}  # where a run was first seen
        for mark in marks:
            tokens = _own(_tokens(kind, _text(mark, kind)), quoted)
            runs = enumerate(map(hash, _runs(_spelled(tokens), length)))
            places = [(i, first.setdefault(run, (mark.student, tokens, i))) for i, run in runs]
            # Runs that continue one another lie on one diagonal.
            shared = [
                ((other, j - i), i, theirs)
                for i, (other, theirs, j) in places
                if other != mark.student
            ]
            for diagonal, count in Counter(each[0] for each in shared).most_common(1):
                _, start, theirs = next(each for each in shared if each[0] == diagonal)
                (other, shift), size = diagonal, count + length - 1
                texts = {other: _excerpt(theirs[start + shift :][:size])}
                stretch = found.setdefault((kind, other), Stretch(kind, size, texts))
                stretch.length = min(stretch.length, size)
                stretch.texts[mark.student] = _excerpt(tokens[start:][:size])
    return sorted(found.values(), key=lambda stretch: -stretch.length)


def _text(mark: Mark, kind: str) -> str:
    """The code of the answers is left out: there are only a few ways to write a rule."""
    if kind == "words":
        return "\n".join(part.answer for part in mark.parts if not part.verdict)
    code = "\n".join([*(part.answer for part in mark.parts if part.verdict), mark.scratch])
    return "\n".join(re.findall("#.*", code)) if kind == "comments" else mark.scratch


def _tokens(kind: str, text: str) -> list[re.Match[str]]:
    return list(re.finditer(_TOKEN[kind], text))


def _spelled(tokens: list[re.Match[str]]) -> list[str]:
    return [token[0].casefold() for token in tokens]


def _runs(words: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[i:] for i in range(length)), strict=False)


def _own(tokens: list[re.Match[str]], quoted: set[tuple[str, ...]]) -> list[re.Match[str]]:
    own = np.ones(len(tokens), bool)
    for i, run in enumerate(_runs(_spelled(tokens), QUOTATION)):
        if run in quoted:
            own[i : i + QUOTATION] = False
    return [token for token, is_own in zip(tokens, own, strict=True) if is_own]


def _excerpt(tokens: list[re.Match[str]]) -> str:
    return tokens[0].string[tokens[0].start() : tokens[-1].end()][:1500]
