"""Judges for exercises with many right answers. Students can read this file."""

from typing import Any

import numpy as np

from perceptron_lib import rule


def lucky_start(answer: Any, X: Any, d: Any) -> str | None:
    if np.shape(answer) != (3,):
        return "Return one list of three starting weights: [w0, w1, w2]."
    run = rule.train(X, d, answer, max_epochs=3)
    mistakes = [(number, tick) for number, tick in enumerate(run, 1) if tick.wrong]
    if not mistakes:
        return "These weights are already right, so the rule makes no update. It must make one."
    if len(mistakes) == 1:
        return None
    (first, corrected), (second, wrong) = mistakes[:2]
    return (
        f"Tick {first} corrects the sample {_spelled(corrected.x)}, and leaves the weights "
        f"{_spelled(corrected.after)}. They are not yet right: on tick {second} the sample "
        f"{_spelled(wrong.x)} has the sum {wrong.u + 0:g}, and forces a second update."
    )


def _spelled(numbers: Any) -> str:
    return f"({', '.join(f'{number + 0:g}' for number in numbers)})"
