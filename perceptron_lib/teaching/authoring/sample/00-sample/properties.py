"""Judges for exercises with many right answers. Students can read this file."""

from itertools import product
from typing import Any

import numpy as np


def veto_weights(answer: Any) -> str | None:
    weights = np.array(answer, float).reshape(3)
    for votes in product((0, 1), repeat=3):
        passes, should = weights @ votes >= 10, bool(votes[0] and any(votes[1:]))
        if passes != should:
            return f"With the votes {votes} the proposal should {'pass' if should else 'fail'}."
    return None
