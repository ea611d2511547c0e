"""Whether each submission's signature is its sender's own."""

from collections import Counter

from ...checks.messages import Message, message
from ...checks.signature import tidy
from ..lms.people import Index


def doubtful(signatures: dict[str, str], everyone: Index) -> dict[str, Message]:
    """By student: a signature that is a classmate's, or that stands on another submission too.

    Any other will do, such as a name or a mistyped id. Nobody is held up for their own.
    """
    times, found = Counter(map(tidy, signatures.values())), {}
    ids = {tidy(id): id for id in everyone.people}
    for student, signature in signatures.items():
        plain = tidy(signature)
        meant = {ids[plain]} if plain in ids and plain != tidy(student) else {student}
        if plain not in ids:
            meant = everyone.by_identifier(plain) or everyone.by_name(signature)
        if meant and student not in meant:
            found[student] = message("classmates", signature=signature)
        elif times[plain] > 1 and meant != {student}:
            found[student] = message("shared", signature=signature)
    return found
