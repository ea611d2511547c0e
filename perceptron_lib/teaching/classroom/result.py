"""What grading hands to the gradebook."""

from dataclasses import dataclass, field

from ...checks.judge import Verdict


@dataclass
class Result:
    """Scores by notebook and cell, None where a person must mark; the rest by question."""

    student: str
    fingerprint: str
    cause: str = ""  # why it needs attention
    scores: dict[tuple[str, str], float | None] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
