"""Try an exercise's slips, alone and together, and make the tables by which a check knows them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...checks.attempt import Reply
from ...checks.diagnosis import fingerprint, outcome, traces
from ...checks.judge import behaviour, fault, fit
from ...checks.key import EPOCHS, Key
from ...checks.messages import message
from ...checks.values import plain, restore
from ..errors import CourseError
from .choices import Answer, Endless, Unsure, together, with_slips
from .exercise import Exercise

MOST_EPOCHS = 20  # in a case on which thousands of pairs are tried
OWN_SHARE = 0.8  # of the answers that leave a trace must have a slip, for it to be that slip's


class Trial(NamedTuple):
    ids: list[str]  # of its slips
    answer: Answer
    found: dict[int, Reply]


def slip_tables(exercise: Exercise, model: Answer, key: Key, lesson: str) -> dict[str, Any]:
    given = (dict(zip(key.parameters, case, strict=True)) for case in key.cases)
    short = [n for n, case in enumerate(given) if case.get(EPOCHS, 0) <= MOST_EPOCHS]
    right, trials = _run(model, key, short), []
    for names, slips in together(exercise.slips, exercise.at_once):
        answer = with_slips(model, *slips)
        trials.append(Trial(names, answer, _run(answer, key, short)))
    alone = [trial for trial in trials if len(trial.ids) == 1]
    alike = _alike(key, short, [t for t in trials if len(t.ids) == 1 or _telling(key, t.found)])

    faults = ["the model is not right"] if _failing(key, right) else []
    shows: defaultdict[str, set[int]] = defaultdict(set)
    for (id,), _, found in alone:
        shows[id] |= (failing := _failing(key, found))
        if not failing or all(reply.kind == "error" for reply in found.values()):
            faults.append(f"no case shows a result of the slip {id}")
    for first, *others in alike.values():
        for twin in others if len(first.ids) == 1 else ():
            if twin.ids != first.ids and not _is_whole(twin.answer, key):
                faults.append(f"no case tells {twin.ids[0]} from {first.ids[0]}")
    if faults:
        raise CourseError("\n  ".join([f"{lesson}, {key.name}:", *dict.fromkeys(faults)]))

    ids = list(dict.fromkeys(slip.id for slip in exercise.slips if slip.id))
    tables: defaultdict[tuple[int, ...], dict[str, str]] = defaultdict(dict)
    for (cases, digested), twins in alike.items():
        common = set.intersection(*({*map(ids.index, twin.ids)} for twin in twins))
        tables[cases][digested] = " ".join(map(str, sorted(common)))
    return {
        "ids": ids,
        "traces": _own_traces(key, right, trials) if key.expected else [],
        "shows": {id: sorted(cases) for id, cases in shows.items()},
        "tables": [*map(list, tables.items())],
    }


def _alike(
    key: Key, short: list[int], trials: list[Trial]
) -> dict[tuple[tuple[int, ...], str], list[Trial]]:
    """By the cases run and their results' digest: the trials that give them with fewest slips."""
    alike = defaultdict[tuple[tuple[int, ...], str], list[Trial]](list)
    for trial in trials:
        found = trial.found
        ended = max(found) if any(r.kind == "endless" for r in found.values()) else len(key.cases)
        cases = [case for case in short if case in found or case > ended]
        digested = fingerprint({case: outcome(reply) for case, reply in found.items()}, cases)
        twins = alike[tuple(cases), digested]
        if not twins or len(trial.ids) == len(twins[0].ids):
            twins.append(trial)
    return alike


def _own_traces(key: Key, right: dict[int, Reply], trials: list[Trial]) -> list[list[Any]]:
    """For each way to slip: the cases that it spoils, and the traces that few others leave."""
    left = [_traces(key, trial.found) for trial in trials]
    makers = Counter(
        (trace, id)
        for t, some in zip(trials, left, strict=True)
        for trace in some
        for id in ["", *t.ids]
    )
    rows = []
    for ((id, *more), _, found), some in zip(trials, left, strict=True):
        wrong = set() if more else some - _traces(key, right)
        if own := sorted(t for t in wrong if makers[t, id] >= OWN_SHARE * makers[t, ""]):
            rows.append([id, sorted(_failing(key, found)), " ".join(own)])
    return rows


def _run(answer: Answer, key: Key, cases: Sequence[int]) -> dict[int, Reply]:
    """A model's replies, by case. It is the author's code, so it runs without limits."""
    found = {}
    for case in cases:
        try:
            with np.errstate(all="ignore"):
                value = plain(answer(*restore(key.cases[case])))
            found[case] = fit(key, case, Reply("value", value))
        except Unsure:
            continue
        except Endless:
            return found | {case: Reply("endless", why=message("quoted", text="Endless"))}
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            found[case] = Reply("error", why=message("quoted", text=repr(error)))
    return found


def _is_whole(answer: Answer, key: Key) -> bool:
    """Whether a whole wrong answer gives the same results, and so has the words for them."""
    return behaviour(key, [*_run(answer, key, range(len(key.cases))).values()]) in key.mistakes


def _traces(key: Key, found: dict[int, Reply]) -> set[str]:
    return set().union(*(traces(key, case, reply.value) for case, reply in found.items()))


def _failing(key: Key, found: dict[int, Reply]) -> set[int]:
    return {case for case, reply in found.items() if fault(key, case, reply)}


def _telling(key: Key, found: dict[int, Reply]) -> bool:
    """Whether results are wrong, and so particular that no other mistake is likely to give them."""
    values = {case: reply.value for case, reply in found.items() if reply.kind == "value"}
    if len(values) < 3 or len({outcome(found[case]) for case in values}) < 2:
        return False
    for place in range(len(key.parameters)):
        if all(value == plain(key.arguments(case)[place]) for case, value in values.items()):
            return False
    return bool(_failing(key, found))
