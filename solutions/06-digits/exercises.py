"""Cases, hints and known mistakes of lesson 6. Students never get this file."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from perceptron_lib.teaching.authoring.exercise import Exercise

Cases = Iterator[tuple[Any, ...]]


def last_largest(u: Any) -> Any:
    return len(u) - 1 - np.argmax(u[::-1])


# 6.1


def readings(rng: np.random.Generator) -> Cases:
    # Sums that are all negative, then a tie.
    yield np.array([[-3.0, 1], [-1, 2], [-2, 2]]), np.array([[1, 0], [0, 1]])
    for classes, units, figures in ((2, 3, 4), (4, 4, 4), (3, 5, 1), (10, 6, 5)):
        A = rng.integers(0, 2, (figures, units))
        yield rng.integers(-6, 7, (classes, units)) / 2, A
    yield rng.integers(-6, 7, (4, 3)) / 2, np.array([[0, 0, 0], [1, 1, 1], [1, 0, 1]])


read_digits = Exercise(
    "read_digits",
    readings,
    may_change=(),
    hints=[
        "For one figure's row a, lambdas @ a gives the sums of all the classes.",
        "You need the position of the largest sum, once for each row of A. A loop will do.",
    ],
)


@read_digits.mistake(
    "returned the largest sum", "You return the winning sum. The answer is the class that has it."
)
def largest_sum(lambdas: Any, A: Any) -> Any:
    return (A @ lambdas.T).max(axis=1)


@read_digits.mistake("returned all the sums", "These are the sums. Now pick each figure's winner.")
def all_sums(lambdas: Any, A: Any) -> Any:
    return A @ lambdas.T


@read_digits.mistake(
    "found the best figure for each class",
    "You compare along the wrong axis: that finds a figure for each class, not a class for each "
    "figure.",
)
def wrong_axis(lambdas: Any, A: Any) -> Any:
    return (A @ lambdas.T).argmax(axis=0)


@read_digits.mistake(
    "took one winner for the whole table",
    "Without an axis, argmax searches the whole table. Each figure needs its own winner.",
)
def no_axis(lambdas: Any, A: Any) -> Any:
    return (A @ lambdas.T).argmax()


@read_digits.mistake(
    "gave a tie to the last class",
    "Of equal sums, the class with the smallest number wins.",
    share=0.5,
)
def last_on_a_tie(lambdas: Any, A: Any) -> Any:
    return [last_largest(lambdas @ a) for a in A]


@read_digits.mistake(
    "overlooked negative sums",
    "When all the sums are negative, the least negative wins. Does your search start from 0?",
)
def from_zero(lambdas: Any, A: Any) -> Any:
    return np.maximum(A @ lambdas.T, 0).argmax(axis=1)


@read_digits.mistake(
    "took the first R-element that fires", "Do not compare the sums with 0, but with each other."
)
def first_to_fire(lambdas: Any, A: Any) -> Any:
    return (A @ lambdas.T >= 0).argmax(axis=1)


@read_digits.mistake(
    "returned after the first figure",
    "You give only the first figure's class. Is the return inside the loop?",
)
def first_only(lambdas: Any, A: Any) -> Any:
    return [np.argmax(lambdas @ A[0])]


@read_digits.mistake("numbered the classes from 1", "The classes are numbered from 0.")
def from_one(lambdas: Any, A: Any) -> Any:
    return (A @ lambdas.T).argmax(axis=1) + 1


for unturned in (
    lambda lambdas, A: (lambdas @ A).argmax(axis=0),
    lambda lambdas, A: (A @ lambdas).argmax(axis=1),
):
    read_digits.mistake(
        "multiplied the tables without turning one",
        "P @ Q pairs the rows of P with the columns of Q. You need rows with rows: turn the "
        "second table with .T, or take one figure at a time.",
    )(unturned)


@read_digits.also_right
def with_lists(lambdas: Any, A: Any) -> Any:
    sums = [[sum(row[a == 1]) for row in lambdas] for a in A]
    return [u.index(max(u)) for u in sums]


@read_digits.also_right
def by_columns(lambdas: Any, A: Any) -> Any:
    return tuple(np.dot(lambdas, A.T).argmax(axis=0).astype(float))


# 6.2


def four_figures(rng: np.random.Generator) -> dict[str, Any] | None:
    """Every class occurs, and only the second or the third tick is answered rightly."""
    A = rng.permutation([[1, 1, 0], [0, 1, 1], [1, 0, 1], rng.permutation([1, 0, 0])])
    lambdas, keep, samples = np.zeros((3, 3)), rng.integers(1, 3), []
    for n, a in enumerate(A):
        d = (np.argmax(lambdas @ a) + (n != keep) * rng.integers(1, 3)) % 3
        lambdas = ticker()(lambdas, a, d, 0)
        samples.append((a, d))
    if len({d for _, d in samples}) < 3:
        return None
    return {"table": [[n, a, d] for n, (a, d) in enumerate(samples, 1)]}


def by_hand(table: Any, tick: Any = None) -> Any:
    history = [np.zeros((3, 3))]
    for _, a, d in table:
        history.append((tick or ticker())(history[-1], a, d, 0))
    return np.array(history[1:], int)


three_classes_by_hand = Exercise(
    "three_classes_by_hand",
    numbers=four_figures,
    solve=by_hand,
    parts="steps",
    variants=40,
    hints=[
        "On each tick write down the three sums first. On tick 1 they are all 0: who wins a tie?",
        "A wrong answer changes exactly two rows, and a right one none. So each column of the "
        "table always adds up to 0.",
    ],
)


def ticker(
    cut: Any = lambda u, right, m: u - right * m * abs(u),
    pick: Any = np.argmax,
    signs: Any = lambda right, won: right - won,
    moving: Any = lambda a: a,
) -> Any:
    """One tick with one part replaced. `right` and `won` hold a 1 at that class, else 0."""

    def tick(lambdas: Any, a: Any, d: Any, margin: Any) -> Any:
        one_hot = np.eye(len(lambdas))
        winner = pick(cut(lambdas @ a, one_hot[d], margin))
        return lambdas + np.outer(signs(one_hot[d], one_hot[winner]), moving(a))

    return tick


SLIPS = [
    (
        "never lowered the wrong winner",
        "You raise the right class, but the class that wrongly won must also fall.",
        ticker(signs=lambda right, won: right * (1 - won)),
    ),
    (
        "lowered every other class",
        "Only the class that wrongly won falls. The bystanders stay as they are.",
        ticker(signs=lambda right, won: (2 * right - 1) * (right != won).any()),
    ),
    (
        "changed λ after a right answer",
        "You raise the right class even when it has won. Then nothing should change.",
        ticker(signs=lambda right, won: right - won * (1 - right)),
    ),
    (
        "gave a tie to the last class",
        "Of equal sums, the class with the smallest number wins.",
        ticker(pick=last_largest),
    ),
    (
        "moved silent A-elements too",
        "You move whole rows by 1. Only the coefficients of the excited A-elements change.",
        ticker(moving=np.ones_like),
    ),
]
for label, advice, tick in SLIPS:
    three_classes_by_hand.mistake(label, advice)(partial(by_hand, tick=tick))
three_classes_by_hand.mistake(
    "gave only the last table", "That is where the run ends. List the three tables before it too."
)(lambda table: by_hand(table)[-1])
three_classes_by_hand.mistake(
    "swapped classes and A-elements",
    "Each list in a table belongs to a class, not to an A-element.",
)(lambda table: by_hand(table).swapaxes(1, 2))
three_classes_by_hand.mistake(
    "missed the last correction", "Work out the three sums on tick 4 again. Which is the largest?"
)(lambda table: by_hand(table)[[0, 1, 2, 2]])


# 6.3


def ticks(rng: np.random.Generator) -> Cases:
    # The right class is 1. It wins clearly, wins narrowly, ties after the cut with an earlier
    # class and with a later one, has a negative sum that the cut must lower, and loses.
    for sums, margin in (
        ((1, 8, 0), 0.5),
        ((1, 4, 3), 0.0),
        ((1, 4, 3), 0.5),
        ((0, 4, 3.5), 0.75),
        ((3, 4, 0), 0.25),
        ((0, 4, 3), 0.25),
        ((-5, -4, -9), 0.5),
        ((2, -1, 5), 0.0),
    ):
        lambdas = rng.integers(-4, 5, (3, 3)).astype(float)
        lambdas[:, 0] = sums - lambdas[:, 2]
        yield lambdas, np.array([1, 0, 1]), 1, margin
    for classes, units, margin in ((2, 4, 0.25), (4, 4, 0.0), (5, 3, 0.5), (10, 4, 0.75)):
        a = rng.permutation([1, 1, *rng.integers(0, 2, units - 2)])
        yield rng.integers(-8, 9, (classes, units)) / 2, a, int(rng.integers(classes)), margin


digit_step = Exercise(
    "digit_step",
    ticks,
    hints=[
        "There are four stages: the sums of all the classes, the cut, the winner, the correction.",
        "The cut changes one entry of the sums, and never the coefficients. It must lower a "
        "negative sum too.",
        "lambdas[k] is the row of class k. A correction changes two rows, in opposite directions.",
    ],
)
for label, advice, tick in [
    *SLIPS,
    (
        "ignored the margin",
        "A narrow win changes nothing in your function. Cut the right class's sum before you "
        "choose the winner.",
        ticker(cut=lambda u, right, m: u),
    ),
    (
        "raised a negative sum with the margin",
        "Multiplying a negative sum by 1 − m raises it. The cut must always lower the sum.",
        ticker(cut=lambda u, right, m: u - right * m * u),
    ),
    (
        "subtracted the margin itself",
        "The margin is a share of the sum's size, not an amount to subtract.",
        ticker(cut=lambda u, right, m: u - right * m),
    ),
    (
        "kept the margin's share of the sum",
        "m is the share that is cut off, not the share that is left.",
        ticker(cut=lambda u, right, m: u - right * (1 - m) * u),
    ),
    (
        "reversed the sign",
        "Your correction lowers the right class and raises the wrong winner.",
        ticker(signs=lambda right, won: won - right),
    ),
    (
        "never raised the right class",
        "You lower the wrong winner, but the right class must also rise.",
        ticker(signs=lambda right, won: -won * (1 - right)),
    ),
]:
    digit_step.mistake(label, advice, share=0.5 * label.startswith("gave a tie"))(tick)
digit_step.also_right(ticker())


@digit_step.mistake(
    "gave a tie to the right class",
    "When the cut sum only equals that of a class with a smaller number, that class wins.",
    share=0.5,
)
def tie_kept(lambdas: Any, a: Any, d: Any, margin: Any) -> Any:
    return ticker(pick=lambda u: d if u[d] == max(u) else np.argmax(u))(lambdas, a, d, margin)


@digit_step.mistake(
    "cut the coefficients", "The margin cuts the sum of class d. Its coefficients are not cut."
)
def row_cut(lambdas: Any, a: Any, d: Any, margin: Any) -> Any:
    lambdas[d] -= margin * abs(lambdas[d])
    return ticker()(lambdas, a, d, 0)


@digit_step.mistake(
    "kept the sums in whole numbers",
    "Your array of sums holds whole numbers, so it drops the fractions. Start from np.zeros.",
)
def truncated(lambdas: Any, a: Any, d: Any, margin: Any) -> Any:
    tick = ticker(cut=lambda u, right, m: np.trunc(np.trunc(u) - right * m * abs(np.trunc(u))))
    return tick(lambdas, a, d, margin)


@digit_step.also_right
def with_loops(lambdas: Any, a: Any, d: Any, margin: Any) -> Any:
    table = [list(row) for row in lambdas]
    u = [sum(row[j] for j in range(len(a)) if a[j]) for row in table]
    u[d] *= 1 - margin if u[d] > 0 else 1 + margin
    y = u.index(max(u))
    for j in np.flatnonzero(a):
        table[d][j] += 1
        table[y][j] -= 1
    return table


# 6.4


def dice_task(rng: np.random.Generator) -> dict[str, Any]:
    kinds, each, by_chance = rng.integers(3, 9), rng.integers(20, 38), 2 * rng.integers(20, 45)
    return {"kinds": kinds, "each": each, "tested": kinds * by_chance}


dice_teacher = Exercise(
    "dice_teacher",
    numbers=dice_task,
    solve=lambda kinds, each, tested: [kinds * each, tested // kinds],
    parts="items",
    hints=[
        "Compare the number of figures with the number of A-elements. What did Cover's count say "
        "about random labels when the inputs far outnumber the points?",
        "Do the random labels hold any information about a digit that the machine has not seen?",
    ],
)

slip = dice_teacher.mistake
slip(
    "thought that nonsense cannot be learnt",
    "There is no pattern to find, but does so large a machine need one?",
)(lambda kinds, each, tested: [each, tested // kinds])
slip("took chance to be one half", "Guessing is right half of the time only with two classes.")(
    lambda kinds, each, tested: [kinds * each, tested // 2]
)
slip("expected no right answers at all", "Even a blind guess is sometimes right. How often?")(
    lambda kinds, each: [kinds * each, 0]
)
slip("gave shares", "Give numbers of figures, not shares.")(lambda kinds: [1, 1 / kinds])
slip(
    "expected some labels to stay unlearnt",
    "What would keep so large a machine from learning the rest?",
)(lambda kinds, each, tested: [round(0.9 * kinds * each), tested // kinds])
slip(
    "expected the test digits to be read well",
    "The second number is for the test set, and this machine was never told a true label.",
)(lambda kinds, each, tested: [kinds * each, tested])


# 6.5


def verdicts(rng: np.random.Generator) -> Cases:
    yield np.array([0, 1, 1]), np.array([0, 0, 1]), 2
    yield np.array([1, 1, 0, 2]), np.array([2, 2, 0, 2]), 4
    for figures, classes in ((6, 3), (12, 4), (25, 10)):
        labels = rng.integers(0, classes, figures)
        answers = np.where(rng.random(figures) < 0.5, labels, rng.integers(0, classes, figures))
        yield labels, answers, classes


precision_by_class = Exercise(
    "precision_by_class",
    verdicts,
    hints=[
        "For each class k, look only at the figures for which the machine answered k.",
        "Count them, and count those among them whose label is k too. Divide only if the first "
        "count is not 0.",
    ],
)


def confusion(labels: Any, answers: Any, n_classes: Any) -> Any:
    table = np.zeros((n_classes, n_classes))
    np.add.at(table, (labels, answers), 1)
    return table


@precision_by_class.mistake(
    "divided by the true class",
    "You find how many of the real 8s are read as 8, which is called recall. The office asks "
    "about the figures for which the machine said 8.",
)
def recall(labels: Any, answers: Any, n_classes: Any) -> Any:
    table = confusion(labels, answers, n_classes)
    return table.diagonal() / np.maximum(table.sum(axis=1), 1)


@precision_by_class.mistake(
    "divided by zero", "An answer that was never given makes you divide 0 by 0. Return 0 for it."
)
def undefined(labels: Any, answers: Any, n_classes: Any) -> Any:
    table = confusion(labels, answers, n_classes)
    return table.diagonal() / table.sum(axis=0)


@precision_by_class.mistake(
    "divided by the number of all figures", "Divide by the number of times that answer was given."
)
def of_all(labels: Any, answers: Any, n_classes: Any) -> Any:
    return confusion(labels, answers, n_classes).diagonal() / len(labels)


@precision_by_class.mistake("returned counts", "These are counts. A precision is a share.")
def counts(labels: Any, answers: Any, n_classes: Any) -> Any:
    return confusion(labels, answers, n_classes).diagonal()


@precision_by_class.mistake(
    "skipped the answers never given", "Every class needs an entry, even one that never occurs."
)
def skipping(labels: Any, answers: Any, n_classes: Any) -> Any:
    return [np.mean(labels[answers == k] == k) for k in np.unique(answers)]


@precision_by_class.mistake(
    "counted digits that got another answer",
    "Your numerator counts every figure of the class. Count only those that also got that answer.",
)
def whole_class(labels: Any, answers: Any, n_classes: Any) -> Any:
    table = confusion(labels, answers, n_classes)
    return np.where(table.any(axis=0), table.sum(axis=1) / table.sum(axis=0), 0)


@precision_by_class.mistake("never reset the counts", "Start both counts at 0 for each class.")
def running_counts(labels: Any, answers: Any, n_classes: Any) -> Any:
    table = confusion(labels, answers, n_classes)
    return table.diagonal().cumsum() / np.maximum(table.sum(axis=0).cumsum(), 1)


for label, advice, spoil in (
    ("gave percentages", "Give shares from 0 to 1.", lambda shares: 100 * shares),
    ("rounded the shares", "Do not round the shares.", lambda shares: shares.round(2)),
    (
        "left out the last class",
        "The last class is missing. range(n) already stops at n - 1.",
        lambda shares: shares[:-1],
    ),
):
    precision_by_class.mistake(label, advice)(
        lambda labels, answers, n_classes, spoil=spoil: spoil(
            from_the_matrix(labels, answers, n_classes)
        )
    )


@precision_by_class.also_right
def from_the_matrix(labels: Any, answers: Any, n_classes: Any) -> Any:
    table = confusion(labels, answers, n_classes)
    return np.nan_to_num(table.diagonal() / table.sum(axis=0))


@precision_by_class.also_right
def from_pairs(labels: Any, answers: Any, n_classes: Any) -> Any:
    pairs = list(zip(labels, answers, strict=True))
    return tuple(pairs.count((k, k)) / (list(answers).count(k) or 1) for k in range(n_classes))


# 6.6


def score_sheets(rng: np.random.Generator) -> Cases:
    yield np.array([[4.0, 0, 1], [-1, 5, 2], [3, -9, 3.5]]), np.array([0, 2, 0]), 3
    yield np.array([[1.0, 0], [-2, -1]]), np.array([0, 1]), 2
    for figures, classes, count in ((5, 3, 2), (7, 4, 10), (10, 5, 4)):
        labels = rng.integers(0, classes, figures)
        # Different shortfalls, and 0 for the two figures that are read rightly.
        shortfalls = rng.permutation([0, 0, *range(1, figures - 1)])
        sums = np.empty((figures, classes))
        for u, d, shortfall in zip(sums, labels, shortfalls, strict=True):
            # A fraction for each row, so that a half-repaired search meets no tie either.
            u[:] = -rng.choice(30, classes, replace=False) - (shortfall + 1) / 16
            u[(d + rng.integers(1, classes)) % classes if shortfall else d] = 0
            u[d] = -shortfall
            u += rng.integers(-5, 20)
        yield sums, labels, count


worst_mistakes = Exercise(
    "worst_mistakes",
    score_sheets,
    alone=True,
    hints=[
        "Run it on the example, and print shortfalls and order. Compare them with the statement.",
        "np.argsort starts with the smallest. And its results are positions in the list that it "
        "was given: is that list as long as sums?",
        "Keep each misread figure's row number beside its shortfall.",
    ],
)


def search(spread: bool, ascending: bool, renumbered: bool) -> Any:
    """The given function with some of its faults left in."""

    def worst(sums: Any, labels: Any, count: Any) -> Any:
        rows = [i for i, u in enumerate(sums) if u[labels[i]] < max(u)]
        gaps = [max(sums[i]) - (min(sums[i]) if spread else sums[i, labels[i]]) for i in rows]
        order = np.argsort(gaps, kind="stable")[:: 1 if ascending else -1][:count]
        return list(order) if renumbered else [rows[place] for place in order]

    return worst


for spread, ascending, renumbered in product((True, False), repeat=3):
    if renumbered:
        label = "returned places in the shortened list"
        advice = "Your numbers count only the misread figures. They should be row numbers in sums."
    elif spread:
        label = "measured from the lowest sum"
        advice = "Read the definition of the shortfall again: which two sums does it compare?"
    elif ascending:
        label = "put the mildest mistakes first"
        advice = "One fault is left: your list starts with the smallest shortfall."
    else:
        continue
    worst_mistakes.mistake(label, advice, 1 - (spread + ascending + renumbered) / 3)(
        search(spread, ascending, renumbered)
    )


for largest_first in (lambda gaps: np.argsort(-gaps), lambda gaps: np.argsort(gaps)[::-1]):
    worst_mistakes.mistake(
        "listed figures that were read rightly",
        "Your list includes figures that were read rightly. It may be shorter than count.",
        share=2 / 3,
    )(
        lambda sums, labels, count, order=largest_first: order(
            sums.max(axis=1) - sums[range(len(sums)), labels]
        )[:count]
    )


@worst_mistakes.mistake(
    "put the mildest mistakes first",
    "You pick the right figures, but the worst must come first.",
    share=2 / 3,
)
def worst_last(sums: Any, labels: Any, count: Any) -> Any:
    return search(False, False, False)(sums, labels, count)[::-1]


@worst_mistakes.mistake(
    "shortened the list before reversing it",
    "You keep the mildest mistakes, and then reverse them. Reverse first.",
    share=2 / 3,
)
def cut_first(sums: Any, labels: Any, count: Any) -> Any:
    return search(False, True, False)(sums, labels, count)[::-1]


@worst_mistakes.mistake(
    "returned the shortfalls", "These are the shortfalls. Return the row numbers of their figures."
)
def shortfalls(sums: Any, labels: Any, count: Any) -> Any:
    rows = search(False, False, False)(sums, labels, count)
    return [max(sums[i]) - sums[i, labels[i]] for i in rows]


worst_mistakes.also_right(search(False, False, False))


@worst_mistakes.also_right
def sorting_pairs(sums: Any, labels: Any, count: Any) -> Any:
    pairs = sorted((u[d] - max(u), i) for i, (u, d) in enumerate(zip(sums, labels, strict=True)))
    return np.array([i for gap, i in pairs if gap][:count])


# 6.7

# By the number of connections: excitatory, inhibitory, theta. A digit excites 30% to 50% of these.
# With 8 connections too few wirings clear the bar.
GOOD = {4: (1, 3, 0), 5: (3, 2, 1), 6: (3, 3, 1), 7: (1, 6, -1), 9: (2, 7, -1)}

digit_wiring = Exercise(
    "digit_wiring",
    numbers=lambda rng: {"connections": rng.choice(list(GOOD))},
    solve=lambda connections: wiring(60, *GOOD[connections], 7)(),
    variants=len(GOOD),
    hints=[
        "Use the whole budget. Then look at the share excited: an A-element that is nearly always "
        "silent, or nearly always excited, tells the R-elements very little.",
        "A yes-or-no question tells most when both answers are common. Lower theta or use less "
        "inhibition to raise the share.",
        "Aim for a share between 30% and 50%, with a window of about 7.",
    ],
)


def wiring(*numbers: Any) -> Any:
    names = ("n_units", "excitatory", "inhibitory", "theta", "window")
    return lambda: dict(zip(names, numbers, strict=True))


digit_wiring.mistake(
    "kept the wiring of lesson 4", "That one only shows the form. Design your own."
)(wiring(60, 5, 5, 2, 16))
digit_wiring.mistake(
    "kept the wiring of the lecture",
    "That wiring suits thousands of A-elements. With 60, too few are excited by each digit.",
)(wiring(60, 3, 3, 2, 7))
digit_wiring.mistake(
    "copied the wiring for MNIST",
    "Such selective A-elements pay only when there are very many of them.",
)(wiring(60, 2, 4, 2, 7))
