"""Why a submission needs attention: it has no mark until a person has looked at it."""

from ...checks.messages import Message, say

WORDS = {
    "quoted": "{text}",
    "failed": "Grading itself failed: {text}. The next run of grade tries again.",
    "crashes": "Too many parts of the notebook hang or crash.",
    "no_answers": "The notebook holds no answers, and {text}",
    "no_notebook": "{notebook}.ipynb was not handed in.",
    "absent": "This notebook may be older than the lesson: it lacks {exercise}.",
    "disagrees": "The saved check of {exercise} says Right, but the saved code does not pass here.",
    "lacks": "The grader lacks something for {exercise}: {text}.",
    "gave_up": "The grader stopped waiting for {exercise}.",
    "unfinished": "Code that may matter for {exercise} did not run to its end here: {code}",
    "odd_credit": "The test {test} gave {given:g} points out of {points:g}.",
}
# These may be put right on the instructor's side, so such work is graded again every time.
PASSING = ("failed", "lacks")


class NeedsAttention(Exception):
    """Work that cannot be given a mark that the instructor could trust."""

    def __init__(self, cause: Message | str) -> None:
        self.cause = {"id": "quoted", "text": cause} if isinstance(cause, str) else cause


def in_words(causes: list[Message]) -> str:
    """Causes that differ only in their exercise are said once."""
    groups: dict[str, Message] = {}
    for cause in causes:
        group = groups.setdefault(repr(cause | {"exercise": ""}), cause | {"exercise": []})
        group["exercise"] += [cause["exercise"]] if "exercise" in cause else []
    return " ".join(say(group, WORDS) for group in groups.values())
