"""Cases, hints and known mistakes of lesson 5. Students never get this file."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import permutations, product
from typing import Any

import choices
import numpy as np
from choices import (
    HAIR,
    TIE,
    Cases,
    Numbers,
    counting,
    kept,
    moving,
    stepped,
    training,
    vote,
    with_r_bias,
    zeros,
)

from perceptron_lib.teaching.authoring.choices import Choice, slipped, with_slips
from perceptron_lib.teaching.authoring.exercise import Exercise

# 5.1

FIGURES = list(product((0, 1), repeat=3))[1:]  # of three A-elements, and not blank


def ticks(figures: Any, change: Any = lambda u, d: d - (u >= 0)) -> Iterator[tuple[int, int, Any]]:
    """The sum, the label and the new coefficients on each tick of two epochs, with the step 1."""
    lambdas = [0, 0, 0]
    for a, d in 2 * figures:
        u = sum(vote * excited for vote, excited in zip(lambdas, a, strict=True))
        lambdas = [vote + change(u, d) * excited for vote, excited in zip(lambdas, a, strict=True)]
        yield u, d, lambdas


@cache
def instructive(figures: Any) -> bool:
    """Each class is answered rightly and wrongly, and meets a tie.

    Tick 2 corrects, so that repeating tick 1 earns no more, and so does a tick of epoch 2.
    """
    run = [(u, d, (u >= 0) == d) for u, d, _ in ticks(figures)]
    cases, tied = {(d, right) for _, d, right in run}, {d for u, d, _ in run if u == 0}
    wrong = [not right for *_, right in run]
    return len(cases) == 4 and len(tied) == 2 and wrong[1] and any(wrong[3:])


def three_figures(rng: np.random.Generator) -> Numbers:
    """The first is of class B. One of class A would change nothing, and pay for a guess."""
    rows = [FIGURES[n] for n in rng.permutation(7)[:3]]
    figures = tuple(zip(rows, [(0, 0, 1), (0, 1, 0), (0, 1, 1)][rng.integers(3)], strict=True))
    if not instructive(figures):
        return None
    table = [[n, a, "BA"[d]] for n, (a, d) in enumerate(figures, 1)]
    return {"step": int(rng.integers(2, 6)), "table": table, "_figures": figures}


def trace(step: int, _figures: Any, change: Any = lambda u, d: d - (u >= 0)) -> Any:
    return step * np.array([lambdas for *_, lambdas in ticks(_figures, change)])


def last_tie_missed(step: int, _figures: Any) -> Any:
    *earlier, last = trace(step, _figures).tolist()
    return None if last == earlier[-1] else [*earlier, earlier[-1]]


correcting_by_hand = Exercise(
    "correcting_by_hand",
    numbers=three_figures,
    solve=trace,
    parts="steps",
    hints=[
        "Make a table with the columns a, u, y, d and λ. On each tick find u from the λ of the "
        "row above, and change λ only if y differs from d.",
        "A sum of exactly 0 gives y = 1. That is right for class A and wrong for class B, and it "
        "happens more than once here.",
    ],
    wrong={
        "always": partial(trace, change=lambda u, d: 2 * d - 1),
        "strict": partial(trace, change=lambda u, d: d - (u > 0)),
        "tie_is_wrong": partial(trace, change=lambda u, d: (2 * d - 1) * ((2 * d - 1) * u <= 0)),
        "step_ignored": lambda _figures: trace(1, _figures),
        "restarted_trace": lambda step, _figures: 2 * trace(step, _figures)[:3].tolist(),
        "last_tie_missed": last_tie_missed,
        "first_epoch": lambda step, _figures: trace(step, _figures)[:3],
        "epoch_ends": lambda step, _figures: trace(step, _figures)[2::3],
    },
)

# 5.2


def tasks(rng: np.random.Generator) -> Cases:
    yield np.array([[1, 1, 0], [0, 1, 1]]), np.array([0, 1]), 0.5, 1
    # An epoch whose mistakes cancel, and one whose last figure is right, before the clean one.
    A = np.array([[1, 0, 0], [1, 1, 0], [1, 1, 1], [0, 0, 1]])
    yield A, np.array([1, 0, 1, 1]), 1.0, 8
    yield A[:3], np.array([0, 1, 0]), 2.0, 8
    # No coefficients fit these, and the cap decides the result.
    yield np.array([[1, 0], [0, 1], [1, 1]]), np.array([0, 0, 1]), 1.0, 3
    # Nor these, whose coefficients repeat every four epochs: a cap fixed in the code shows.
    yield np.array([[0, 1, 1], [1, 0, 1], [1, 1, 0], [0, 1, 0]]), np.array([1, 0, 1, 0]), 1.0, 111
    yield A, np.array([1, 0, 1, 1]), HAIR, 8
    yield A, np.array([1, 0, 1, 1]), 0.25, 2
    for figures, units, step in ((4, 3, 0.5), (5, 4, 1.0), (6, 5, 2.0), (8, 6, 1.5)):
        A = rng.integers(0, 2, (figures, units))
        labels = (A @ rng.integers(-3, 4, units) >= 0).astype(int)
        yield A, labels, step, 6
        A, labels = A.copy(), rng.integers(0, 2, figures)
        A[-1], labels[0], labels[-1] = A[0], 1, 0  # a tie, then a contradiction
        yield A, labels, step, int(rng.integers(2, 6))


def correcting(A: Any, labels: Any, step: float, max_epochs: int) -> Any:
    def move(lambdas: Any, e: float, a: Any) -> Any:
        return kept(lambdas, stepped(step, A) * e * moving(a)) if e else lambdas

    def train(A: Any) -> Any:
        run, converged = training(vote, move, zeros(A.shape[1]), A, labels, max_epochs)
        return choices.at_the_end(run[-1][-1], converged)

    return with_r_bias(train, A)


train_error_correcting = Exercise(
    "train_error_correcting",
    tasks,
    trains=True,
    model=correcting,
    wrong={
        "stays_at_zero": lambda A, labels, step, max_epochs: np.zeros(A.shape[1]),
        "raised_for_b": with_slips(correcting, choices.direction["sign_reversed"]),
    },
    without=[
        "never_clean",
        "epochs_afresh",
        "exactly_zero",
        "not_zero",
        "inverted",
        "ticks_afresh",
        "votes_added",
        "first_vote_only",
        "votes_counted",
    ],
    shares=TIE,
    hints=[
        "You need two loops: over the epochs, and inside it over the figures. On each tick, first "
        "find the machine's answer from the coefficients as they are now.",
        "If the answer is wrong, make the change that algorithm 1 would make, and note that this "
        "epoch had a mistake.",
        "Clear that note at the start of each epoch, and test it after the inner loop has ended.",
    ],
    # After a clean epoch nothing changes, so running on to the cap gives the same coefficients.
    equivalent=["clean = True -> clean = False", "if clean: -> if False:"],
)


@train_error_correcting.also_right
def plain_lists(A: Any, labels: Any, step: Any, max_epochs: Any) -> Any:
    lambdas, epoch, mistakes = [0] * len(A[0]), 0, 1
    while mistakes and epoch < max_epochs:
        epoch, mistakes = epoch + 1, 0
        for i in range(len(A)):
            excited = [j for j in range(len(lambdas)) if A[i][j]]
            if (sum(lambdas[j] for j in excited) >= 0) != bool(labels[i]):
                mistakes += 1
                for j in excited:
                    lambdas[j] += step if labels[i] else -step
    return lambdas


@train_error_correcting.also_right
def scaled_at_the_end(A: Any, labels: Any, step: Any, max_epochs: Any) -> Any:
    counts = np.zeros(A.shape[1], int)
    for _ in range(max_epochs):
        for a, d in zip(A, labels, strict=True):
            counts = counts + (d - (np.dot(counts, a) >= 0)) * a
    return tuple(step * counts)


@train_error_correcting.also_right
def testing_afterwards(A: Any, labels: Any, step: Any, max_epochs: Any) -> Any:
    lambdas = np.zeros(len(A.T))
    for _ in range(max_epochs):
        for excited, d in zip(A.astype(bool), labels, strict=True):
            if d == 1 and lambdas[excited].sum() < 0:
                lambdas[excited] += step
            elif d == 0 and lambdas[excited].sum() >= 0:
                lambdas[excited] -= step
        if np.array_equal(A @ lambdas >= 0, labels):
            return lambdas
    return lambdas


# 5.3

APART = [(x, y) for x, y in permutations(FIGURES, 2) if not np.dot(x, y)]


def two_of_three(rng: np.random.Generator) -> Numbers:
    """Two figures that share nothing, and their union in the other class: AND or NAND, less one."""
    (x, y), d = np.array(APART[rng.integers(len(APART))]), rng.integers(2)
    task = [(x.tolist(), 1 - d), (y.tolist(), 1 - d), ((x + y).tolist(), d)]
    missing = task.pop(rng.integers(1, 3))
    w = (2 * d - 1) * np.array([-3, *(2 // sum(x) * x + 2 // sum(y) * y)])
    return {"given": sorted(task), "_missing": missing, "_w": w}


def completed(given: Any, _missing: Any, _w: Any) -> Any:
    return *zip(*given, _missing, strict=True), _w


needs_a_bias = Exercise(
    "needs_a_bias",
    numbers=two_of_three,
    solve=completed,
    variants=36,  # all that there are
    hints=[
        "One more figure is enough. Write down what each of your two says about the coefficients: "
        "which sum must be below 0, and which not?",
        "Add those two sums, or take one from the other. For which figure is the R-element's "
        "answer now fixed? Give that figure the other label.",
        "Two of your three figures together make the third. For w, think of AND in lesson 1, "
        "or of its opposite.",
    ],
    wrong={
        "too_easy": lambda given, _w: (*zip(*given, strict=True), _w),
        "blank_figure": lambda given, _w: (
            completed(given, ([0, 0, 0], 0), _w) if _w[0] < 0 else None
        ),
        "bias_last": lambda given, _missing, _w: completed(given, _missing, np.roll(_w, -1)),
    },
)


@needs_a_bias.also_right
def in_columns(given: Any, _missing: Any, _w: Any) -> Any:
    A, labels = zip(_missing, *given, _missing, strict=True)
    return np.array(A), np.array([labels], bool).T, _w[:, None] / 2


# 5.4


def two_figures(rng: np.random.Generator) -> Numbers:
    """They share one A-element, each has one of its own, and one is left free."""
    kinds = [(1, 1), (1, 0), (0, 1), (0, 0)]
    of_a, of_b = rng.permutation([*kinds, kinds[rng.integers(1, 4)]]).T
    return {"of_a": of_a, "of_b": of_b, "_free": 1 - (of_a | of_b)}


order_matters = Exercise(
    "order_matters",
    numbers=two_figures,
    # Whichever figure of class B comes first is corrected, and the other then needs no correction.
    solve=lambda of_a, of_b, _free: ([of_b, 1 - of_a, of_a], [0, 0, 1], _free),
    variants=48,
    hints=[
        "A figure that is already answered rightly leaves no mark on the coefficients. Can the "
        "order decide which figure that is?",
        "Add a second figure of class B. Let it share an A-element with the first, and none with "
        "the figure of class A, and give it one that neither excites.",
        "Let the new figure excite only an A-element whose coefficient is negative in one machine "
        "and still 0 in the other.",
    ],
    wrong={
        "only_the_given": lambda of_a, of_b: ([of_a, of_b], [1, 0], of_a | of_b),
        "disjoint": lambda of_a, of_b, _free: ([of_a, of_b, _free], [1, 0, 0], _free),
        "contradiction": lambda of_a, of_b, _free: ([of_a, of_b, of_a], [1, 0, 0], _free),
    },
)


@order_matters.also_right
def other_order(of_a: Any, of_b: Any, _free: Any) -> Any:
    return np.array([of_a, of_b, 1 - of_a]), [[True], [False], [False]], _free[:, None]


# 5.5


def unequal_classes(rng: np.random.Generator) -> Cases:
    yield np.array([[1, 0], [1, 1], [0, 1]]), np.array([0, 0, 1])
    for in_a, in_b, units in ((4, 1, 3), (2, 5, 4), (3, 3, 6), (8, 2, 5)):
        labels = rng.permutation([1] * in_a + [0] * in_b)
        A = rng.integers(0, 2, (len(labels), units))
        A[:, 0] = 1  # an A-element that every figure excites must end at 0
        yield A, labels


# The number of steps into which a figure's class divides its one.
sharers = Choice(
    lambda labels, d, A: np.sum(labels == d),
    unbalanced=1,
    one_divisor=[
        lambda labels, d, A: len(labels),
        lambda labels, d, A: len(labels) / 2,
        lambda labels, d, A: A.shape[1],
    ],
    swapped_sizes=lambda labels, d, A: np.sum(labels != d),
    fixed_sizes=lambda labels, d, A: 40 if d else 10,
    one_size=[lambda labels, d, A: sum(labels), lambda labels, d, A: sum(1 - labels)],
    all_in_class_b=lambda labels, d, A: sum(labels) if d else len(labels),
    size_multiplies=[
        lambda labels, d, A: 1 / np.sum(labels == d),
        lambda labels, d, A: 1 / np.mean(labels == d),
    ],
    by_share=[
        lambda labels, d, A: np.mean(labels == d),
        lambda labels, d, A: 2 * np.mean(labels == d),
    ],
    step_floored=lambda labels, d, A: 1 if np.sum(labels == d) == 1 else np.inf,
)
pooled = Choice(
    lambda lambdas, A, labels: lambdas,
    no_axis=[lambda lambdas, A, labels: np.mean(lambdas), lambda lambdas, A, labels: sum(lambdas)],
    labels_as_positions=lambda lambdas, A, labels: A[labels].mean(0) - A[1 - labels].mean(0),
)
asks = Choice(False, on_mistakes=True)


def balanced(A: Any, labels: Any) -> Any:
    def step_for(lambdas: Any, a: Any, d: int) -> Any:
        return (d - (lambdas @ a >= 0) if asks() else 2 * d - 1) / sharers(labels, d, A)

    return choices.digits(pooled(counting(A, labels, step_for), A, labels))


train_balanced = Exercise(
    "train_balanced",
    unequal_classes,
    model=balanced,
    without=[
        "shown_backwards",
        "shuffled",
        "one_tick_an_epoch",
        "first_shown_only",
        "silent_ones_move",
    ],
    wrong=slipped(balanced, choices.shown["last_shown_only"]),
    hints=[
        "Count the figures of each class before the pass: labels.sum() is the size of class A.",
        "Then it is forced training with two different steps. An A-element that every figure "
        "excites should end at 0.",
    ],
)


@train_balanced.also_right
def tick_by_tick(A: Any, labels: Any) -> Any:
    lambdas = np.zeros(A.shape[1])
    for a, d in zip(A, labels, strict=True):
        lambdas += (1 if d else -1) / list(labels).count(d) * a
    return list(lambdas)


@train_balanced.also_right
def one_product(A: Any, labels: Any) -> Any:
    return np.where(labels, 1 / labels.sum(), -1 / (1 - labels).sum()) @ A


# 5.6


def counts_and_carelessness(rng: np.random.Generator) -> Numbers:
    """Two values of q on each side of a half. At 0 and at a half, a guess would be right."""
    in_b, lead = int(rng.integers(5, 16)), 2 * int(rng.integers(6, 18))
    low = rng.choice([10, 15, 20, 25, 30, 40], 4, replace=False)
    percents = np.sort([*low[:2], *(100 - low[2:])])
    if {*coefficient(in_b + lead, in_b, percents)} & {in_b}:
        return None
    q = ", ".join(f"{percent / 100}" for percent in percents)
    return {"in_a": in_b + lead, "in_b": in_b, "q": q, "_percents": percents}


def coefficient(in_a: int, in_b: int, _percents: Any) -> Any:
    return (in_a - in_b) * (100 - 2 * _percents) / 100


careless_coefficient = Exercise(
    "careless_coefficient",
    numbers=counts_and_carelessness,
    solve=coefficient,
    parts="items",
    hints=[
        "Only the figures that excite this A-element matter. With a perfect teacher, what does "
        "each of them add?",
        "A figure of class A adds +1 with probability 1 − q, and −1 with probability q. What does "
        "it add on average? And a figure of class B?",
    ],
    wrong={
        "dropped": lambda in_a, in_b, _percents: coefficient(in_a, in_b, _percents / 2),
        "rises_only": lambda in_a, in_b, _percents: coefficient(in_a, in_b, _percents / 2) + in_b,
        "class_divides": lambda in_a, in_b, _percents: coefficient(in_a, in_b, _percents) / 50,
        "sign_reversed": lambda in_a, in_b, _percents: coefficient(in_b, in_a, _percents),
        "kept_positive": [
            lambda in_a, in_b, _percents: abs(coefficient(in_a, in_b, _percents)),
            lambda in_a, in_b, _percents: coefficient(in_a, in_b, _percents).clip(0),
        ],
        "class_a_only": lambda in_a, _percents: coefficient(in_a, 0, _percents),
        "one_sided": lambda in_a, in_b, _percents: coefficient(in_a, 0, _percents) - in_b,
    },
)


# 5.8


def experiments(rng: np.random.Generator) -> Cases:
    yield np.array([2.0, -1.0]), np.array([[1, 0], [0, 1]]), np.array([1, 0]), [[0], [1], []]
    for figures, units in ((4, 3), (5, 4), (8, 6)):
        lambdas = rng.choice([-5, -3, -2, -1, 1, 2, 4], units) / 2
        A = rng.integers(0, 2, (figures, units))
        A[0], A[1] = np.eye(units)[:2]
        lambdas[:2] = 1.5, -1
        labels = (A @ lambdas >= 0).astype(int)
        labels[-1] = 1 - labels[-1]
        some = sorted(rng.choice(units, 2, replace=False).tolist())
        yield lambdas, A, labels, [some, [], list(range(units)), [0]]


tallied = Choice(lambda right: right, count_kept=np.cumsum)
# Whether the machine is copied before all the experiments, and before each.
copies = Choice((True, True), callers_machine=(False, False), copied_once=(True, False))
tie_suits = Choice((1,), tie_misjudged=[(), (0,), (0, 1)])
destroys = Choice(
    lambda lambdas, places: places,
    survivors_destroyed=lambda lambdas, places: np.setdiff1d(range(len(lambdas)), places),
    nothing_destroyed=lambda lambdas, places: [],
)
accuracy = Choice(
    lambda right, A, runs: right / len(A),
    percentages=lambda right, A, runs: 100 * right / len(A),
    right_counted=lambda right, A, runs: right,
    errors_reported=lambda right, A, runs: 1 - right / len(A),
    other_divisor=[lambda right, A, runs: right / A.shape[1], lambda right, A, runs: right / runs],
)


def report(lambdas: Any, A: Any, labels: Any, experiments: Any) -> Any:
    at_first, each_time = copies()
    machine, right = lambdas.copy() if at_first else lambdas, []
    for destroyed in experiments:
        damaged = machine.copy() if each_time else machine
        damaged[destroys(lambdas, destroyed)] = 0
        u = A @ damaged
        right.append(np.sum(np.where(u == 0, np.isin(labels, tie_suits()), (u > 0) == labels)))
    return choices.collected([*accuracy(np.array(tallied(right)), A, len(right))])


GIVEN_FAULTS = ("count_kept", "callers_machine", "copied_once", "tie_misjudged")


damage_report = Exercise(
    "damage_report",
    experiments,
    alone=True,
    may_change=(),
    model=report,
    at_once=3,
    shares=dict.fromkeys(GIVEN_FAULTS, 2 / 3),
    hints=[
        "Run it on the example, and print right and damaged inside the loop. What is carried over "
        "from one experiment to the next?",
        "Assigning an array to a new name does not copy it, and neither does [:].",
        "Destroy every A-element. What is the sum then, and what should the machine answer?",
    ],
)


@damage_report.also_right
def silencing(lambdas: Any, A: Any, labels: Any, experiments: Any) -> Any:
    alive = np.array([~np.isin(range(len(lambdas)), destroyed) for destroyed in experiments])
    return (((alive * lambdas) @ A.T >= 0) == labels).mean(axis=1)
