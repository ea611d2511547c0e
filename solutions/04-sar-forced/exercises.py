"""Cases, hints and known mistakes of lesson 4. Students never get this file."""

from collections.abc import Iterator
from functools import cache, partial
from math import ceil, comb, floor, gcd
from typing import Any

import numpy as np

from perceptron_lib import sar
from perceptron_lib.teaching.authoring.exercise import Exercise

Cases = Iterator[tuple[Any, ...]]
Numbers = dict[str, Any] | None
HAIR = 2.0**-16  # a sum this far below 0 does not fire; exact even in float32


# 4.1


def retinas(rng: np.random.Generator) -> Cases:
    # Sums above, at and below theta, the last because of inhibition.
    yield np.array([[1, 1, 1, 0]]), np.array([[1, 1, 1, -1], [1, 1, 0, 0], [1, 1, -1, 0]]), 2
    for figures, units, sensors, theta in ((2, 3, 4, 1), (4, 4, 4, 0), (3, 5, 9, 2), (6, 4, 9, 3)):
        images = rng.integers(0, 2, (figures, sensors))
        connections = rng.choice([-1, 0, 1, 1], (units, sensors))
        images[0, :theta] = 1
        connections[0] = np.arange(sensors) < theta  # a tie
        yield images, connections, theta
    yield np.array([[1, 1, 0, 1], [0, 0, 0, 0]]), np.array([[-1, -1, 1, 0], [0, -1, 1, 0]]), 1


a_layer = Exercise(
    "a_layer",
    retinas,
    hints=[
        "Start with one figure and one A-element: multiply each sensor by its connection, add up, "
        "and compare with theta.",
        "Do that for every row of images (outer loop) and every row of connections (inner loop).",
        "Without loops: P @ Q holds the sums of products of each row of P with each column of Q, "
        "and Q.T turns rows into columns.",
    ],
)


@a_layer.mistake(
    "left an A-element silent at the threshold",
    "Your A-element stays silent when its sum is exactly theta. Reaching the threshold is enough.",
    share=0.5,
)
def above_theta(images: Any, connections: Any, theta: Any) -> Any:
    return images @ connections.T > theta


@a_layer.mistake(
    "returned the sums", "You return the sums e − i. Each must still become a 1 or a 0."
)
def raw_sums(images: Any, connections: Any, theta: Any) -> Any:
    return images @ connections.T


@a_layer.mistake(
    "ignored the threshold", "You compare each sum with 0. An A-element has the threshold theta."
)
def no_theta(images: Any, connections: Any, theta: Any) -> Any:
    return images @ connections.T >= 0


@a_layer.mistake(
    "added the threshold to the sum",
    "A higher theta makes your A-elements easier to excite. As a bias it has a minus sign.",
)
def theta_as_bias(images: Any, connections: Any, theta: Any) -> Any:
    return images @ connections.T + theta >= 0


@a_layer.mistake(
    "ignored inhibition", "You count only the excitatory connections. A lit inhibitory one is −1."
)
def no_inhibition(images: Any, connections: Any, theta: Any) -> Any:
    return images @ (connections == 1).T >= theta


@a_layer.mistake(
    "counted inhibition as excitation",
    "A lit inhibitory connection raises your sum, and should lower it. If you subtract the "
    "inhibitory part, see whether it is negative already.",
)
def all_excitatory(images: Any, connections: Any, theta: Any) -> Any:
    return images @ abs(connections).T >= theta


@a_layer.mistake(
    "swapped figures and A-elements",
    "Your table has a row for each A-element. It should have a row for each figure.",
)
def transposed(images: Any, connections: Any, theta: Any) -> Any:
    return connections @ images.T >= theta


@a_layer.mistake(
    "added connections and sensors",
    "You add each connection to its sensor. A dark sensor must contribute nothing: multiply.",
)
def added(images: Any, connections: Any, theta: Any) -> Any:
    return (images[:, None] + connections).sum(axis=2) >= theta


@a_layer.mistake(
    "asked for the threshold exactly",
    "Your A-element falls silent again when its sum passes theta.",
)
def exactly_theta(images: Any, connections: Any, theta: Any) -> Any:
    return images @ connections.T == theta


@a_layer.mistake(
    "used the same row for every figure",
    "All your rows are equal to the last. Make a new list for each figure: [row] * n, or appending "
    "one list again and again, gives the same list many times.",
)
def shared_row(images: Any, connections: Any, theta: Any) -> Any:
    return [connections @ images[-1] >= theta] * len(images)


@a_layer.mistake(
    "multiplied the tables without turning one",
    "P @ Q pairs the rows of P with the columns of Q, but each A-element is a row of connections.",
)
def not_turned(images: Any, connections: Any, theta: Any) -> Any:
    return images @ connections >= theta


@a_layer.mistake(
    "returned after the first figure",
    "Your table has only the first figure's row. Is the return inside the loop?",
)
def first_row(images: Any, connections: Any, theta: Any) -> Any:
    return images[:1] @ connections.T >= theta


@a_layer.mistake(
    "used the same row for every figure",
    "One list collects the outputs for all the figures. Start a new row for each figure.",
)
def growing_row(images: Any, connections: Any, theta: Any) -> Any:
    return [(images @ connections.T >= theta).ravel()] * len(images)


@a_layer.mistake(
    "never reset the sum", "Each A-element goes on from the sum of the one before. Start it at 0."
)
def running_sum(images: Any, connections: Any, theta: Any) -> Any:
    return (images @ connections.T).cumsum(axis=1) >= theta


@a_layer.also_right
def counting(images: Any, connections: Any, theta: Any) -> Any:
    table = []
    for image in images:
        table.append([])
        for row in connections:
            lit = [c for c, s in zip(row, image, strict=True) if s]
            table[-1].append(1 if lit.count(1) - lit.count(-1) >= theta else 0)
    return table


@a_layer.also_right
def booleans(images: Any, connections: Any, theta: Any) -> Any:
    return tuple(np.dot(connections, image) >= theta for image in images)


@a_layer.also_right
def floats(images: Any, connections: Any, theta: Any) -> Any:
    return np.heaviside(np.einsum("fs,us->fu", images, connections) - theta, 1)


# 4.2

# Fractions that the widget's slider does not offer.
LIT_SHARES = [(k, n) for n in (3, 6, 7, 8, 9) for k in range(1, n) if gcd(k, n) == 1]


def share_and_thresholds(rng: np.random.Generator) -> Numbers:
    k, n = LIT_SHARES[rng.integers(len(LIT_SHARES))]
    thetas = rng.permutation(3).tolist()
    shown = dict(zip(("first", "second", "third"), thetas, strict=True))
    return {"R": f"{k}/{n}", **shown, "_odds": (k, n - k), "_thetas": thetas}


def chances(
    _odds: Any,
    _thetas: Any,
    excited: Any = lambda e, i, theta: e - i >= theta,
    ways: Any = comb,
) -> Any:
    """The calculation, of which a part may be replaced. `_odds` are those of lit to dark."""
    lit, dark = _odds
    pairs = {
        (e, i): ways(2, e) * lit ** (e + i) * dark ** (3 - e - i) for e in (0, 1, 2) for i in (0, 1)
    }
    counts = [sum(n for pair, n in pairs.items() if excited(*pair, theta)) for theta in _thetas]
    return [count / (lit + dark) ** 3 for count in counts]


excitation_by_hand = Exercise(
    "excitation_by_hand",
    numbers=share_and_thresholds,
    solve=chances,
    parts="items",
    hints=[
        "e is 0, 1 or 2, and i is 0 or 1. List the pairs (e, i) for which e − i reaches theta.",
        "Pr(e = 1) is 2R(1 − R), because either connection may be the lit one. Multiply Pr(e) by "
        "Pr(i) for each pair on your list, and add.",
    ],
)

slip = excitation_by_hand.mistake
slip("left out the sums that equal the threshold", "A sum e − i that equals theta excites too.")(
    partial(chances, excited=lambda e, i, theta: e - i > theta)
)
slip("left out the sums above the threshold", "A sum e − i that is larger than theta excites too.")(
    partial(chances, excited=lambda e, i, theta: e - i == theta)
)
slip("ignored inhibition", "You found Pr(e ≥ θ). The inhibitory connection may be lit too.")(
    partial(chances, excited=lambda e, i, theta: e >= theta)
)
slip(
    "let inhibition veto",
    "A lit inhibitory connection only takes 1 from the sum. Enough excitation can outweigh it.",
)(partial(chances, excited=lambda e, i, theta: e >= theta and not i))
slip("left out the binomial coefficient", "There are two ways to have one of two connections lit.")(
    partial(chances, ways=lambda n, k: 1)
)
slip("swapped lit and dark", "R is the chance that a sensor is lit, and 1 − R that it is dark.")(
    lambda _odds, _thetas: chances(_odds[::-1], _thetas)
)
slip("counted the cases as equally likely", "With your R, lit and dark are not equally likely.")(
    lambda _thetas: chances((1, 1), _thetas)
)
slip("reversed the order", "Give the probabilities in the order of your three thresholds.")(
    lambda _odds, _thetas: chances(_odds, _thetas[::-1])
)
slip("gave percentages", "Give probabilities from 0 to 1.")(
    lambda _odds, _thetas: [100 * chance for chance in chances(_odds, _thetas)]
)


def rounded(places: int, _odds: Any, _thetas: Any) -> Any:
    return [round(chance, places) for chance in chances(_odds, _thetas)]


for places in (2, 3, 4, 5):
    slip("rounded the probabilities", "Do not round. Type each as a fraction, such as 2/5.")(
        partial(rounded, places)
    )


# 4.3

# Connections of each kind, and theta. The widget's sliders reach them all.
BALANCED = [(n, theta) for theta, fewest in ((2, 2), (3, 4), (4, 6)) for n in range(fewest, 11)]
MARK = 0.005  # the bounds are multiples of it


@cache
def level(n: int, theta: int, R: float) -> float:
    """Pa of a balanced wiring, in marks."""
    return round(sar.excitation_probability(n, n, theta, R) / MARK, 6)


def band(rng: np.random.Generator) -> Numbers:
    """Bounds close around one balanced wiring, so that few others meet them by luck."""
    n, theta = BALANCED[rng.integers(len(BALANCED))]
    low = floor(level(n, theta, 0.3) - 0.1) - rng.integers(2)
    high = ceil(level(n, theta, 0.5) + 0.1) + rng.integers(2)
    return {"low": round(low * MARK, 3), "high": round(high * MARK, 3), "_n": n, "_theta": theta}


steady_wiring = Exercise(
    "steady_wiring",
    numbers=band,
    solve=lambda _n, _theta: (_n, _n, _theta),
    variants=48,
    hints=[
        "One of the four curves is level at R = 0.5, neither rising nor falling. What is special "
        "about its wiring?",
        "Keep that proportion of connections. Theta moves the whole curve in large steps, and the "
        "number of connections in small ones.",
        "Such a curve is highest at R = 0.5, and equally low at 0.3 and 0.7. Read Pa at 0.5 and at "
        "0.3 in the picture's caption.",
    ],
)


@steady_wiring.mistake(
    "kept the wiring of the lecture", "This one is steady, but not at the level that you need."
)
def too_lively() -> Any:
    return 5, 5, 2


@steady_wiring.mistake(
    "used no inhibition", "Without inhibition Pa climbs steeply with the lit share."
)
def uninhibited() -> Any:
    return 10, 0, 8


@steady_wiring.mistake(
    "tuned for one lit share only", "With so much inhibition, Pa falls as the figure grows."
)
def overinhibited() -> Any:
    return 3, 7, 1


@steady_wiring.also_right
def as_a_column(_n: int, _theta: int) -> Any:
    return np.array([[_n], [_n], [_theta]], float)


# 4.4


def ballots(rng: np.random.Generator) -> Cases:
    for units in (3, 4, 7):
        for total in (-1.5, -0.5, 0, 0.5, 2):
            a, lambdas = rng.integers(0, 2, units), rng.integers(-8, 9, units) / 2
            a[:2] = 0, 1
            lambdas[1] += total - lambdas @ a
            yield lambdas, a
    yield np.array([-1.0, -2.0, -0.5]), np.zeros(3, int)
    yield np.array([2, 1 - HAIR, 0.5, -1]), np.array([0, 1, 0, 1])


r_output = Exercise(
    "r_output",
    ballots,
    hints=[
        "Multiplying each coefficient by its entry of a leaves those of the excited A-elements.",
        "Add the products and compare with 0. Which class does a sum of exactly 0 give?",
    ],
)


@r_output.mistake(
    "stayed silent at a sum of 0",
    "Your R-element answers 0 when its sum is exactly 0. The rule says that it fires.",
    share=0.5,
)
def above_zero(lambdas: Any, a: Any) -> Any:
    return lambdas @ a > 0


@r_output.mistake("returned the sum", "You return the sum u. The answer y is 1 or 0.")
def raw_sum(lambdas: Any, a: Any) -> Any:
    return lambdas @ a


@r_output.mistake(
    "let silent A-elements vote", "You add all the coefficients. Only excited A-elements vote."
)
def all_vote(lambdas: Any, a: Any) -> Any:
    return lambdas.sum() >= 0


@r_output.mistake(
    "added coefficients and inputs", "You add each a to its coefficient. They should be multiplied."
)
def added_votes(lambdas: Any, a: Any) -> Any:
    return (lambdas + a).sum() >= 0


@r_output.mistake(
    "answered −1 for class B", "You use the convention of labels ±1. In this course class B is 0."
)
def plus_minus(lambdas: Any, a: Any) -> Any:
    return 1 if lambdas @ a >= 0 else -1


@r_output.mistake(
    "gave the R-element a bias",
    "You treat the first coefficient as a bias. The R-element has none: each belongs to an "
    "A-element.",
)
def with_bias(lambdas: Any, a: Any) -> Any:
    return lambdas[0] + lambdas[1:] @ a[1:] >= 0


@r_output.mistake("swapped the classes", "Class A, with a sum of 0 or more, is the answer 1.")
def swapped(lambdas: Any, a: Any) -> Any:
    return lambdas @ a < 0


@r_output.mistake(
    "used a as positions",
    "lambdas[a] reads the zeros and ones of a as positions, so it picks only the first two "
    "coefficients. Multiply by a instead.",
)
def as_positions(lambdas: Any, a: Any) -> Any:
    return lambdas[a].sum() >= 0


@r_output.mistake(
    "kept only the last vote", "Only the last A-element counts. Add each vote to the sum so far."
)
def last_vote(lambdas: Any, a: Any) -> Any:
    return lambdas[-1] * a[-1] >= 0


@r_output.mistake("answered with a letter", "Return the number y: 1 for class A, 0 for class B.")
def letter(lambdas: Any, a: Any) -> Any:
    return "A" if lambdas @ a >= 0 else "B"


@r_output.also_right
def by_mask(lambdas: Any, a: Any) -> Any:
    return lambdas[a == 1].sum() >= 0


@r_output.also_right
def by_loop(lambdas: Any, a: Any) -> Any:
    u = sum(vote for vote, excited in zip(lambdas, a, strict=True) if excited)
    return 0.0 if u < 0 else 1.0


@r_output.also_right
def by_where(lambdas: Any, a: Any) -> Any:
    lambdas *= a
    return np.where(np.sum(lambdas) >= 0, 1, 0)


# 4.5


def tangled_retina(rng: np.random.Generator) -> Numbers:
    sensors = rng.permutation(16).reshape(4, 4)
    return {"sensors": sensors, "table": [[f"row {n}", *row] for n, row in enumerate(sensors, 1)]}


def watching(bars: Any, *signs: Any) -> Any:
    """Connections to the sensors of four bars. Each A-element has one sign for each bar."""
    return np.repeat(signs, 4, axis=1)[:, np.argsort(bars, axis=None)]


HALVES = (1, 1, 0, 0), (0, 0, 1, 1)

bar_machine = Exercise(
    "bar_machine",
    numbers=tangled_retina,
    # One A-element needs a whole column of the left half, the other of the right half.
    solve=lambda sensors: (watching(sensors.T, *HALVES), 4, [-1, -1]),
    hints=[
        "A figure that excites nothing has the sum 0, which is class A. So only one class needs "
        "detecting.",
        "Design an A-element that one column excites and no row does. Can it take on a second "
        "column, and still be deaf to every row?",
        "Connect an A-element to two whole columns. What sum does one of those columns give it, "
        "and what sum does a row?",
    ],
)


@bar_machine.mistake(
    "forgot that a sum of 0 is class A",
    "Your A-elements find the rows, but a column leaves the sum at 0, and 0 fires.",
)
def row_detectors(sensors: Any) -> Any:
    return watching(sensors, *HALVES), 4, [1, 1]


@bar_machine.mistake(
    "set the threshold too low", "A row crosses two of each A-element's columns, and excites it."
)
def low_threshold(sensors: Any) -> Any:
    return watching(sensors.T, *HALVES), 2, [-1, -1]


@bar_machine.mistake(
    "used an A-element for each column", "That machine works. Now let one A-element do two jobs."
)
def four_detectors(sensors: Any) -> Any:
    return watching(sensors.T, *np.eye(4)), 4, [-1] * 4


@bar_machine.mistake(
    "took the sensors to be in order",
    "Your machine would work if the sensors were numbered row by row. See your table.",
)
def untangled() -> Any:
    return [[1, 1, 0, 0] * 4, [0, 0, 1, 1] * 4], 4, [-1, -1]


@bar_machine.also_right
def with_inhibition(sensors: Any) -> Any:
    return watching(sensors.T, (1, -1, 1, -1), (-1, 1, -1, 1)), np.ones(1), [[-0.5], [-2]]


# 4.6

FIGURES = [a for a in np.ndindex(2, 2, 2, 2) if sum(a) in (2, 3)]


def four_figures(rng: np.random.Generator) -> Numbers:
    """Two of each class. The step is never 1, so that a copy of the table earns nothing."""
    A, labels = rng.choice(FIGURES, 4, replace=False), rng.permutation([0, 0, 1, 1])
    if not A.any(axis=0).all():
        return None
    table = [[n + 1, A[n], "BA"[d]] for n, d in enumerate(labels)]
    return {"step": rng.choice([0.5, 2, 3]), "table": table, "_A": A, "_labels": labels}


def changes(step: float, _A: Any, _labels: Any) -> Any:
    return step * ((2 * _labels[:, None] - 1) * _A)


def forced_trace(step: float, _A: Any, _labels: Any) -> Any:
    return changes(step, _A, _labels).cumsum(axis=0)


forced_by_hand = Exercise(
    "forced_by_hand",
    numbers=four_figures,
    solve=forced_trace,
    parts="steps",
    hints=[
        "You never need the machine's answer: look only at the row a and at the class.",
        "Each tick starts from the coefficients that the last one left. Where a is 0, copy the "
        "coefficient; where a is 1, move it by the step η.",
    ],
)


@forced_by_hand.mistake(
    "changed λ only after a wrong answer",
    "You skip the ticks on which the machine is right. Algorithm 1 changes λ on every tick.",
)
def corrected_only(step: float, _A: Any, _labels: Any) -> Any:
    trace = [np.zeros(4)]
    for a, d in zip(_A, _labels, strict=True):
        trace.append(trace[-1] + step * (d - (trace[-1] @ a >= 0)) * a)
    return trace[1:]


@forced_by_hand.mistake("reversed the sign", "Class A raises coefficients; class B lowers them.")
def reversed_trace(step: float, _A: Any, _labels: Any) -> Any:
    return forced_trace(step, _A, 1 - _labels)


forced_by_hand.mistake(
    "started each tick from zeros", "You list each tick's change. The changes add up."
)(changes)


@forced_by_hand.mistake(
    "never lowered a coefficient", "A figure of class B changes the coefficients too."
)
def rises_only(step: float, _A: Any, _labels: Any) -> Any:
    return forced_trace(step, _A * _labels[:, None], _labels)


@forced_by_hand.mistake("ignored the step", "Your coefficients move by 1. They should move by η.")
def by_ones(_A: Any, _labels: Any) -> Any:
    return forced_trace(1, _A, _labels)


@forced_by_hand.mistake(
    "gave only the last coefficients",
    "That is where the run ends. List the three ticks before it too.",
)
def end_only(step: float, _A: Any, _labels: Any) -> Any:
    return forced_trace(step, _A, _labels)[-1]


@forced_by_hand.mistake(
    "listed λ before each tick", "Leave out the starting zeros: list λ after each tick's change."
)
def before_each(step: float, _A: Any, _labels: Any) -> Any:
    return [np.zeros(4), *forced_trace(step, _A, _labels)[:-1]]


# 4.7


def classes(rng: np.random.Generator) -> Cases:
    yield np.array([[1, 1, 0], [0, 1, 1]]), np.array([1, 0]), 1.0
    # One figure in both classes: its sum ends at 0, and no coefficients can fit.
    yield np.array([[1, 0, 1], [1, 0, 1], [0, 1, 0]]), np.array([0, 1, 0]), 2.0
    for figures, units, step in ((3, 4, 0.5), (5, 3, 1.0), (6, 6, 2.0), (9, 5, 1.5)):
        A, labels = rng.integers(0, 2, (figures, units)), rng.integers(0, 2, figures)
        labels[:3], A[:3, 0] = (1, 1, 0), 1
        yield A, labels, step
    yield rng.integers(0, 2, (3, 4)), np.zeros(3, int), 0.5


train_forced = Exercise(
    "train_forced",
    classes,
    trains=True,
    hints=[
        "np.zeros(A.shape[1]) gives a coefficient for each A-element. zip(A, labels) gives each "
        "figure's row with its label.",
        "A row holds 1 for the excited A-elements and 0 for the others, so a multiple of the row "
        "is exactly the change that one tick needs. The label decides its sign.",
    ],
)


@train_forced.mistake(
    "changed λ only after a wrong answer",
    "You change the coefficients only when the machine is wrong. Algorithm 1 never asks for the "
    "answer.",
)
def on_mistakes(A: Any, labels: Any, step: Any) -> Any:
    lambdas = np.zeros(A.shape[1])
    for a, d in zip(A, labels, strict=True):
        lambdas += step * (d - (lambdas @ a >= 0)) * a
    return lambdas


@train_forced.mistake(
    "reversed the sign", "Your coefficients fall for class A (label 1) and rise for class B."
)
def reversed_sign(A: Any, labels: Any, step: Any) -> Any:
    return step * (1 - 2 * labels) @ A


@train_forced.mistake(
    "used labels 0 and 1 as if they were ±1",
    "Figures of class B change nothing in your function. Their label is 0, not −1, so multiplying "
    "by the label wipes them out.",
)
def label_as_sign(A: Any, labels: Any, step: Any) -> Any:
    return step * labels @ A


@train_forced.mistake("ignored the step", "Your coefficients move by 1, whatever step is.")
def unit_step(A: Any, labels: Any, step: Any) -> Any:
    return (2 * labels - 1) @ A


@train_forced.mistake(
    "moved silent A-elements too", "All your coefficients move. Only the excited ones should."
)
def all_move(A: Any, labels: Any, step: Any) -> Any:
    return step * (2 * labels - 1) @ np.ones_like(A)


@train_forced.mistake(
    "returned after the first figure",
    "Only the first figure counts in your result. Is the return inside the loop?",
)
def first_only(A: Any, labels: Any, step: Any) -> Any:
    return step * (2 * labels[0] - 1) * A[0]


@train_forced.mistake(
    "kept only the last tick",
    "Only the last figure counts in your result. Each tick must add to what the earlier ones left.",
)
def last_only(A: Any, labels: Any, step: Any) -> Any:
    return step * (2 * labels[-1] - 1) * A[-1]


@train_forced.mistake(
    "showed the same figure every time", "You use the first row of A on every tick."
)
def same_figure(A: Any, labels: Any, step: Any) -> Any:
    return step * (2 * labels - 1).sum() * A[0]


@train_forced.mistake(
    "changed the labels",
    "Your coefficients are right, but you rewrite the caller's labels. Work on a copy.",
)
def relabelled(A: Any, labels: Any, step: Any) -> Any:
    labels[labels == 0] = -1
    return step * labels @ A


@train_forced.mistake(
    "kept λ in whole numbers",
    "Your array holds whole numbers, so it drops the halves. Start from floating-point zeros.",
)
def truncated(A: Any, labels: Any, step: Any) -> Any:
    lambdas = np.zeros_like(A[0])
    for a, d in zip(A, labels, strict=True):
        lambdas[:] = lambdas + step * (2 * d - 1) * a
    return lambdas


@train_forced.mistake(
    "kept λ in whole numbers",
    "Your array holds whole numbers, and cannot take a step such as 0.5. Start from np.zeros.",
)
def cannot_cast(A: Any, labels: Any, step: Any) -> Any:
    lambdas = np.zeros_like(A[0])
    lambdas += step * A[0]
    return lambdas


@train_forced.mistake(
    "took every figure for class B",
    "Every figure lowers your coefficients. The labels are the numbers 1 and 0, not letters.",
)
def all_class_b(A: Any, labels: Any, step: Any) -> Any:
    return -step * A.sum(axis=0)


@train_forced.mistake(
    "made a coefficient for each figure",
    "len(A) counts the figures. You need a coefficient for each A-element, that is, each column.",
)
def one_for_each_figure(A: Any, labels: Any, step: Any) -> Any:
    return np.zeros(len(A)) + step * (2 * labels - 1) @ A


@train_forced.also_right
def by_counting(A: Any, labels: Any, step: Any) -> Any:
    return step * (A[labels == 1].sum(axis=0) - A[labels == 0].sum(axis=0))


@train_forced.also_right
def one_product(A: Any, labels: Any, step: Any) -> Any:
    return tuple(np.where(labels, step, -step) @ A)


@train_forced.also_right
def plain_lists(A: Any, labels: Any, step: Any) -> Any:
    lambdas = [0] * len(A[0])
    for i in range(len(A)):
        for j in range(len(lambdas)):
            if A[i][j]:
                lambdas[j] += step if labels[i] else -step
    return lambdas


# 4.8


def two_figures(rng: np.random.Generator) -> Numbers:
    """They share one A-element, each has one of its own, and one is left free."""
    kinds = [(1, 1), (1, 0), (0, 1), (0, 0)]
    victim, rival = rng.permutation([*kinds, kinds[rng.integers(1, 4)]]).T
    return {"victim": victim, "rival": rival}


def trap(victim: Any, rival: Any) -> Any:
    """A figure of class B cancels the victim's count, and the rival tips it below 0."""
    both = victim | rival
    return [victim, 1 - both, rival, both], [1, 1, 0, 0], victim - 4 * (both - victim)


forced_trap = Exercise(
    "forced_trap",
    numbers=two_figures,
    solve=trap,
    hints=[
        "Forced training counts. An A-element gets a negative coefficient when more figures of "
        "class B excite it than of class A.",
        "Two figures of each class are enough. Add one of class B that overlaps the figure to be "
        "trapped as much as it can, and one of class A that keeps out of the way.",
        "Your own lambdas need another way to recognise class B: give its figures an A-element "
        "that class A never excites.",
    ],
)


@forced_trap.mistake(
    "gave a task that forced training solves",
    "A figure overlaps itself at least as much as any other, so two figures make no trap.",
)
def no_trap(victim: Any, rival: Any) -> Any:
    return [victim, rival], [1, 0], victim - rival


@forced_trap.mistake(
    "trapped a figure of class B",
    "Forced training does fail here, but on class B, and only by a tie. Trap a figure of class A.",
)
def by_a_tie(victim: Any, rival: Any) -> Any:
    both = victim | rival
    return [victim, both, rival, victim & rival], [1, 1, 0, 0], 4 * (both - rival) - rival


@forced_trap.mistake(
    "let one class win by numbers",
    "Class B wins here by numbers: a real weakness, to which lesson 5 returns.",
)
def outnumbered(victim: Any, rival: Any) -> Any:
    return [victim, rival, victim | rival], [1, 0, 0], trap(victim, rival)[2]


@forced_trap.also_right
def six_figures_and_columns(victim: Any, rival: Any) -> Any:
    both, blank = victim | rival, 0 * victim
    labels = np.array([[False, False, False, True, True, True]]).T
    return np.array([both, rival, both, blank, victim, blank]), labels, (victim - both)[:, None]
