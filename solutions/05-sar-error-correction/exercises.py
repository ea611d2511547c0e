"""Cases, hints and known mistakes of lesson 5. Students never get this file."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import count, permutations, product
from typing import Any

import numpy as np

from perceptron_lib.teaching.authoring.exercise import Exercise

Cases = Iterator[tuple[Any, ...]]
Numbers = dict[str, Any] | None
HAIR = 2.0**-16  # a sum this far below 0 does not fire; exact even in float32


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
)

slip = correcting_by_hand.mistake
slip("changed λ on every tick", "That is algorithm 1. After a right answer, λ stays as it is.")(
    partial(trace, change=lambda u, d: 2 * d - 1)
)
slip("stayed silent at a sum of 0", "You take a sum of exactly 0 for class B. It fires: class A.")(
    partial(trace, change=lambda u, d: d - (u > 0))
)
slip(
    "counted every sum of 0 as a mistake",
    "A sum of exactly 0 answers class A, so for a figure of class A it needs no correction.",
)(partial(trace, change=lambda u, d: (2 * d - 1) * ((2 * d - 1) * u <= 0)))
slip("ignored the step", "Your coefficients move by 1. They should move by η.")(
    lambda _figures: trace(1, _figures)
)


@slip("started the second epoch from zeros", "The second epoch goes on from where the first ended.")
def restarted_trace(step: int, _figures: Any) -> Any:
    return 2 * trace(step, _figures)[:3].tolist()


@slip("missed the last correction", "Work out the sum on the last tick again. What does it answer?")
def last_tie_missed(step: int, _figures: Any) -> Any:
    *earlier, last = trace(step, _figures).tolist()
    return None if last == earlier[-1] else [*earlier, earlier[-1]]


@slip("stopped after one epoch", "That is the first epoch. Show the three figures once more.")
def first_epoch(step: int, _figures: Any) -> Any:
    return trace(step, _figures)[:3]


@slip("listed λ once an epoch", "These are the ends of the two epochs. List λ after every figure.")
def epoch_ends(step: int, _figures: Any) -> Any:
    return trace(step, _figures)[2::3]


# 5.2


def tasks(rng: np.random.Generator) -> Cases:
    yield np.array([[1, 1, 0], [0, 1, 1]]), np.array([0, 1]), 0.5, 1
    # An epoch whose mistakes cancel, and one whose last figure is right, before the clean one.
    A = np.array([[1, 0, 0], [1, 1, 0], [1, 1, 1], [0, 0, 1]])
    yield A, np.array([1, 0, 1, 1]), 1.0, 20
    yield A[:3], np.array([0, 1, 0]), 2.0, 20
    # No coefficients fit these, and the cap decides the result.
    yield np.array([[1, 0], [0, 1], [1, 1]]), np.array([0, 0, 1]), 1.0, 3
    # Nor these, whose coefficients repeat every four epochs: a cap fixed in the code shows.
    yield np.array([[0, 1, 1], [1, 0, 1], [1, 1, 0], [0, 1, 0]]), np.array([1, 0, 1, 0]), 1.0, 111
    yield A, np.array([1, 0, 1, 1]), HAIR, 20
    for figures, units, step in ((4, 3, 0.5), (5, 4, 1.0), (6, 5, 2.0), (8, 6, 1.5)):
        A = rng.integers(0, 2, (figures, units))
        labels = (A @ rng.integers(-3, 4, units) >= 0).astype(int)
        yield A, labels, step, 12
        A, labels = A.copy(), rng.integers(0, 2, figures)
        A[-1], labels[0], labels[-1] = A[0], 1, 0  # a tie, then a contradiction
        yield A, labels, step, int(rng.integers(2, 6))


train_error_correcting = Exercise(
    "train_error_correcting",
    tasks,
    trains=True,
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


def trainer(
    change: Any = lambda u, d: d - (u >= 0),
    done: Any = lambda errors: not any(errors),
    epochs: Any = range,
    voting: Any = lambda a: a,
    moving: Any = lambda a: a,
    leave: Any = lambda errors: False,
) -> Any:
    """Algorithm 2 with one part replaced. `leave` cuts an epoch short."""

    def train(A: Any, labels: Any, step: Any, max_epochs: Any) -> Any:
        lambdas = np.zeros(A.shape[1])
        for _ in epochs(max_epochs):
            errors = []
            for a, d in zip(A, labels, strict=True):
                errors.append(change(lambdas @ voting(a), d))
                lambdas += step * errors[-1] * moving(a)
                if leave(errors):
                    break
            if done(errors):
                break
        return lambdas

    return train


slip = train_error_correcting.mistake
for epochs in (range, lambda cap: range(1)):
    slip(
        "changed λ on every tick",
        "You change the coefficients after right answers too. That is algorithm 1.",
    )(trainer(lambda u, d: 2 * d - 1, epochs=epochs))
slip(
    "stayed silent at a sum of 0",
    "Your R-element answers 0 when its sum is exactly 0. The rule says that it fires.",
    share=0.5,
)(trainer(lambda u, d: d - (u > 0)))
slip(
    "counted every sum of 0 as a mistake",
    "You correct a figure of class A whose sum is exactly 0, as books with labels ±1 do. In this "
    "course that sum fires, so the answer was right.",
)(trainer(lambda u, d: (2 * d - 1) * ((2 * d - 1) * u <= 0)))
slip(
    "reversed the sign",
    "Your corrections make the mistake worse. A missed figure of class A must raise the sum.",
)(trainer(lambda u, d: (u >= 0) - d))
for change in (lambda u, d: d * (d != (u >= 0)), lambda u, d: d * (d * u <= 0)):
    slip(
        "used labels 0 and 1 as if they were ±1",
        "Figures of class B never change your coefficients. Their label is 0, not −1.",
    )(trainer(change))
slip(
    "used the sum as the answer", "You compare the label with the sum u. Turn u into 0 or 1 first."
)(trainer(lambda u, d: d - u))
slip(
    "stopped when the last figure was right",
    "You stop when the last figure of an epoch is right. All of them must be.",
)(trainer(done=lambda errors: errors[-1] == 0))
slip(
    "let mistakes cancel",
    "You stop when the errors d − y add up to 0, but a +1 and a −1 are two mistakes.",
)(trainer(done=lambda errors: sum(errors) == 0))
slip(
    "stopped after one epoch",
    "You make one epoch only. Is the return, or the break, inside the wrong loop?",
)(trainer(epochs=lambda cap: range(1)))
for epochs in (lambda cap: range(cap + 1), lambda cap: range(1, cap)):
    slip(
        "miscounted the epochs",
        "When no epoch is clean you should run exactly max_epochs of them. You are out by one.",
    )(trainer(epochs=epochs))
slip(
    "put no cap on the epochs",
    "Some tasks never have a clean epoch. Your loop must also end after max_epochs.",
)(trainer(epochs=lambda cap: count()))
slip("let silent A-elements vote", "You add all the coefficients. Only excited A-elements vote.")(
    trainer(voting=np.ones_like)
)
slip("moved silent A-elements too", "All your coefficients move. Only the excited ones should.")(
    trainer(moving=np.ones_like)
)
slip(
    "tested for a clean epoch too soon",
    "You stop when the first figure of an epoch is right. Test for mistakes after the loop over "
    "the figures, not inside it.",
)(trainer(leave=lambda errors: not any(errors)))


@slip(
    "kept λ in whole numbers",
    "Your array holds whole numbers, and cannot take a step such as 0.5. Start from np.zeros.",
)
def cannot_cast(A: Any, labels: Any, step: Any, max_epochs: Any) -> Any:
    lambdas = np.zeros_like(A[0])
    if not labels.all():  # with class A alone there is never a correction
        lambdas += step * A[0]
    return lambdas


@slip("ignored the step", "Your coefficients move by 1, whatever step is.")
def unit_step(A: Any, labels: Any, step: Any, max_epochs: Any) -> Any:
    return trainer()(A, labels, 1, max_epochs)


@slip("gave the R-element a bias", "You add a bias input. The R-element has none.")
def with_bias(A: Any, labels: Any, step: Any, max_epochs: Any) -> Any:
    return trainer()(np.insert(A, 0, 1, axis=1), labels, step, max_epochs)


@slip(
    "found the answers once an epoch",
    "You find all the answers at the start of an epoch. Each must come from the coefficients as "
    "the last tick left them.",
)
def in_a_batch(A: Any, labels: Any, step: Any, max_epochs: Any) -> Any:
    lambdas = np.zeros(A.shape[1])
    for _ in range(max_epochs):
        lambdas += step * (labels - (A @ lambdas >= 0)) @ A
    return lambdas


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
        "Two of your three figures together make the third. For w, think of AND and NAND in "
        "lesson 1.",
    ],
)


@needs_a_bias.mistake(
    "gave a task that needs no bias", "Your two figures alone need no bias. Add a third."
)
def too_easy(given: Any, _w: Any) -> Any:
    return *zip(*given, strict=True), _w


@needs_a_bias.mistake(
    "used a figure that excites nothing",
    "True: a blank row is always class A. The exercise asks for a less obvious case.",
)
def blank_figure(given: Any, _w: Any) -> Any:
    return completed(given, ([0, 0, 0], 0), _w) if _w[0] < 0 else None


@needs_a_bias.mistake(
    "put the bias last", "Your weights would work with the bias last. In this course it is first."
)
def bias_last(given: Any, _missing: Any, _w: Any) -> Any:
    return completed(given, _missing, np.roll(_w, -1))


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
)


@order_matters.mistake(
    "added no figure",
    "From zeros, a figure of class A teaches nothing. So these two learn alike in either order.",
)
def only_the_given(of_a: Any, of_b: Any) -> Any:
    return [of_a, of_b], [1, 0], of_a | of_b


@order_matters.mistake(
    "gave figures that share no A-element",
    "Your third figure shares no A-element with the others, so its place in the order plays no "
    "part.",
)
def disjoint(of_a: Any, of_b: Any, _free: Any) -> Any:
    return [of_a, of_b, _free], [1, 0, 0], _free


@order_matters.mistake(
    "gave a task with no solution", "One figure is in both classes, so no epoch can be clean."
)
def contradiction(of_a: Any, of_b: Any, _free: Any) -> Any:
    return [of_a, of_b, of_a], [1, 0, 0], _free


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


train_balanced = Exercise(
    "train_balanced",
    unequal_classes,
    hints=[
        "Count the figures of each class before the pass: labels.sum() is the size of class A.",
        "Then it is forced training with two different steps. An A-element that every figure "
        "excites should end at 0.",
    ],
)


@train_balanced.mistake(
    "gave every figure a whole step",
    "This is plain forced training. Each class has one step in all.",
)
def unbalanced(A: Any, labels: Any) -> Any:
    return (2 * labels - 1) @ A


@train_balanced.mistake(
    "divided by the number of all figures",
    "Dividing everything by one number changes no answer. Each class needs its own step.",
)
def one_divisor(A: Any, labels: Any) -> Any:
    return (2 * labels - 1) @ A / len(A)


@train_balanced.mistake(
    "swapped the sizes of the classes", "Each figure's step comes from the size of its own class."
)
def swapped_sizes(A: Any, labels: Any) -> Any:
    return labels @ A / (1 - labels).sum() - (1 - labels) @ A / labels.sum()


@train_balanced.mistake("reversed the sign", "Class A (label 1) raises the coefficients.")
def reversed_sign(A: Any, labels: Any) -> Any:
    return A[labels == 0].mean(axis=0) - A[labels == 1].mean(axis=0)


@train_balanced.mistake(
    "averaged over the A-elements too",
    "You reduce the whole table to one number. With axis=0, NumPy keeps one for each column.",
)
def no_axis(A: Any, labels: Any) -> Any:
    return A[labels == 1].mean() - A[labels == 0].mean()


@train_balanced.mistake(
    "used the steps of the example", "The sizes 40 and 10 were an example. Count them in labels."
)
def fixed_sizes(A: Any, labels: Any) -> Any:
    return np.where(labels, 1 / 40, -1 / 10) @ A


@train_balanced.mistake("added class B too", "A figure of class B lowers the coefficients.")
def both_raise(A: Any, labels: Any) -> Any:
    return A[labels == 1].mean(axis=0) + A[labels == 0].mean(axis=0)


@train_balanced.mistake(
    "miscounted class B", "You share class B's step among all the figures. Count only the labels 0."
)
def all_in_class_b(A: Any, labels: Any) -> Any:
    return np.where(labels, 1 / labels.sum(), -1 / len(labels)) @ A


@train_balanced.mistake(
    "kept λ in whole numbers",
    "Your array holds whole numbers, so it drops the fractions. Start from np.zeros.",
)
def truncated(A: Any, labels: Any) -> Any:
    lambdas = np.zeros_like(A[0])
    for a, d in zip(A, labels, strict=True):
        lambdas[:] = lambdas + (2 * d - 1) * a / np.sum(labels == d)
    return lambdas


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
)


@careless_coefficient.mistake(
    "dropped the wrongly labelled figures",
    "A wrongly labelled figure is not skipped: it moves the coefficient the other way.",
)
def dropped(in_a: int, in_b: int, _percents: Any) -> Any:
    return coefficient(in_a, in_b, _percents / 2)


@careless_coefficient.mistake(
    "forgot class B", "The figures of class B that excite the A-element move it too."
)
def class_a_only(in_a: int, _percents: Any) -> Any:
    return coefficient(in_a, 0, _percents)


@careless_coefficient.mistake(
    "mislabelled one class only", "The teacher is as careless with class B as with class A."
)
def one_sided(in_a: int, in_b: int, _percents: Any) -> Any:
    return coefficient(in_a, 0, _percents) - in_b


slip = careless_coefficient.mistake
slip(
    "counted only the rises", "These are the figures taught as class A. Those taught as B lower λ."
)(lambda in_a, in_b, _percents: dropped(in_a, in_b, _percents) + in_b)
slip(
    "divided by the size of a class", "This is plain forced training: each figure has a whole step."
)(lambda in_a, in_b, _percents: coefficient(in_a, in_b, _percents) / 50)
slip("reversed the sign", "A figure taught as class A raises the coefficient.")(
    lambda in_a, in_b, _percents: coefficient(in_b, in_a, _percents)
)
for keep in (abs, partial(np.maximum, 0)):
    slip(
        "kept the coefficient from going negative",
        "A coefficient may be negative. What does a teacher who is mostly wrong teach?",
    )(lambda in_a, in_b, _percents, keep=keep: keep(coefficient(in_a, in_b, _percents)))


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


damage_report = Exercise(
    "damage_report",
    experiments,
    alone=True,
    may_change=(),
    hints=[
        "Run it on the example, and print right and damaged inside the loop. What is carried over "
        "from one experiment to the next?",
        "Assigning an array to a new name does not copy it, and neither does [:].",
        "Destroy every A-element. What is the sum then, and what should the machine answer?",
    ],
)


def colleague(copies: str, running: bool, tie: Any) -> Any:
    """The given function with some of its faults left in; `tie` lists the labels that 0 suits."""

    def report(lambdas: Any, A: Any, labels: Any, experiments: Any) -> Any:
        accuracies, right = [], 0
        machine = lambdas.copy() if copies == "once" else lambdas
        for destroyed in experiments:
            damaged = machine.copy() if copies == "each time" else machine
            damaged[destroyed] = 0
            u = A @ damaged
            now = np.sum(np.where(u == 0, np.isin(labels, tie), (u > 0) == labels))
            right = right * running + now
            accuracies.append(right / len(A))
        return accuracies

    return report


LEFT = ("", "One fault is left.", "Two faults are left.", "All three faults are still there.")

for copies, running, tie in product(
    ("never", "once", "each time"), (True, False), ([], [0], [0, 1], [1])
):
    if running:
        label = "never reset the count"
        advice = (
            "Your accuracies only ever grow, even past 1. What is being counted, and since when?"
        )
    elif copies == "never":
        label = "damaged the caller's machine"
        advice = (
            "The damage of one experiment is still there in the next, and after the call. "
            "Neither = nor [:] copies an array."
        )
    elif copies == "once":
        label = "copied the machine only once"
        advice = (
            "The caller's coefficients are safe now, but the damage of one experiment lasts into "
            "the next."
        )
    elif tie != [1]:
        label = "misjudged a sum of 0"
        advice = (
            "It shows when a sum is exactly 0: the machine then answers class A, which is right "
            "for the label 1 and wrong for the label 0."
        )
    else:
        continue
    faults = (copies != "each time") + running + (tie != [1])
    damage_report.mistake(label, f"{LEFT[faults]} {advice}", 1 - faults / 3)(
        colleague(copies, running, tie)
    )

mended = colleague("each time", False, [1])


@damage_report.mistake("gave percentages", "Give each accuracy as a share from 0 to 1.")
def percentages(lambdas: Any, A: Any, labels: Any, experiments: Any) -> Any:
    return np.multiply(mended(lambdas, A, labels, experiments), 100)


damage_report.also_right(mended)


@damage_report.also_right
def silencing(lambdas: Any, A: Any, labels: Any, experiments: Any) -> Any:
    alive = np.array([~np.isin(range(len(lambdas)), destroyed) for destroyed in experiments])
    return (((alive * lambdas) @ A.T >= 0) == labels).mean(axis=1)
