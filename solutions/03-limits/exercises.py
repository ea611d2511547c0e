"""Cases, hints and known mistakes of lesson 3. Students never get this file."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations_with_replacement, product
from math import comb
from typing import Any

import numpy as np

from perceptron_lib import data, neuron, rule
from perceptron_lib.teaching.authoring.exercise import Exercise

Cases = Iterator[tuple[Any, ...]]
HAIR = 2.0**-16  # a sum this far below 0 does not fire; exact even in float32

NO_BIAS = "left out the bias"
BIAS_LAST = "put the bias last"


def halves(rng: np.random.Generator, *shape: int) -> Any:
    """Multiples of a half, never 0: their sums are exact in any order."""
    return rng.integers(1, 7, shape) * rng.choice([-0.5, 0.5], shape)


def sums(w: Any, X: Any) -> Any:
    return X @ w[1:] + w[0]


# Exercise 3.1. The judge in properties.py explains any other wrong choice.

SPACE = np.array(list(product(range(3), repeat=3)))
PAIRS = np.array(list(combinations_with_replacement(range(4), 2)))


def eight_samples(rng: np.random.Generator) -> dict[str, Any] | None:
    """Exactly one pair of each class has the same total."""
    classes = rng.choice(SPACE, (2, 4), replace=False)
    ones, zeros = classes[:, PAIRS]
    clashes = np.argwhere((ones.sum(axis=1)[:, None] == zeros.sum(axis=1)).all(axis=2))
    if len(clashes) != 1:
        return None
    four = np.vstack([ones[clashes[0, 0]], zeros[clashes[0, 1]]])
    if len(set(map(tuple, four))) < 4:
        return None
    return {"table": classes.swapaxes(0, 1), "_four": four}


clashing_pairs = Exercise(
    "clashing_pairs",
    numbers=eight_samples,
    solve=lambda _four: _four,
    variants=40,
    hints=[
        "Add inputs place by place: (0, 1, 2) + (1, 1, 1) = (1, 2, 3).",
        "Each class has only six pairs. Write down the six totals of one class, and look for one "
        "of them in the other.",
    ],
)


@clashing_pairs.mistake("put the silent pair first", "The pairs are good, but in the wrong order.")
def silent_pair_first(_four: Any) -> Any:
    return _four[[2, 3, 0, 1]]


@clashing_pairs.mistake(
    "copied the pairs of XOR", "Your samples are not those of XOR, and need other pairs."
)
def pairs_of_xor() -> Any:
    return [[0, 1, 0], [1, 0, 0], [0, 0, 0], [1, 1, 0]]


@clashing_pairs.also_right
def in_another_order(_four: Any) -> Any:
    return _four[[1, 0, 3, 2]]


# Exercise 3.2


def margin_cases(rng: np.random.Generator) -> Cases:
    w, X = np.array([-2.0, 2, 1]), np.array([[2, 1], [0, 0.5]])
    for d in ([1, 0], [0, 0]):
        yield w, X, np.array(d)
    yield w, np.array([[1.0, 0], [0, 0]]), np.array([1, 0])
    for size, n in ((3, 2), (4, 1), (5, 3), (6, 2)):
        w, X = halves(rng, n + 1), halves(rng, size, n)
        yield w, X, (sums(w, X) >= 0).astype(int)
        yield w, X, rng.integers(0, 2, size)


margin_of = Exercise(
    "margin_of",
    margin_cases,
    hints=[
        "Find the sum u of every sample, and reverse its sign where d = 0.",
        "Take the smallest of these numbers, and divide it by the length of the whole of w. "
        "np.sqrt takes a square root.",
    ],
)


def scores(w: Any, X: Any, d: Any) -> Any:
    return (2 * d - 1) * sums(w, X) / np.sqrt(w @ w)


@margin_of.mistake(
    "did not divide by the length", "Doubling w would double your margin, with the same line."
)
def undivided(w: Any, X: Any, d: Any) -> Any:
    return min((2 * d - 1) * sums(w, X))


@margin_of.mistake("divided by the squared length", "The length of w needs a square root.")
def squared_length(w: Any, X: Any, d: Any) -> Any:
    return undivided(w, X, d) / (w @ w)


@margin_of.mistake(
    "left the bias out of the length",
    "You measure the distance in the plane, as some books do. Here ‖w‖ includes the bias.",
)
def geometric(w: Any, X: Any, d: Any) -> Any:
    return undivided(w, X, d) / np.linalg.norm(w[1:])


@margin_of.mistake(NO_BIAS, "Your sums lack the bias w[0].")
def without_bias(w: Any, X: Any, d: Any) -> Any:
    return min((2 * d - 1) * (X @ w[1:])) / np.linalg.norm(w)


@margin_of.mistake(BIAS_LAST, "You take the last weight as the bias. Here it is the first.")
def bias_last(w: Any, X: Any, d: Any) -> Any:
    return min(scores(np.roll(w, 1), X, d))


@margin_of.mistake(
    "used a rule for labels −1 and +1",
    "You multiply by d, which is 0 or 1. The formula needs the sign s, which is −1 or +1.",
)
def times_d(w: Any, X: Any, d: Any) -> Any:
    return min(d * sums(w, X)) / np.linalg.norm(w)


@margin_of.mistake(
    "ignored the side of the line",
    "You use the size of u. A sample on the wrong side scores below 0.",
)
def unsigned(w: Any, X: Any, d: Any) -> Any:
    return min(abs(scores(w, X, d)))


@margin_of.mistake("took the best sample", "The margin is set by the worst sample, not the best.")
def largest(w: Any, X: Any, d: Any) -> Any:
    return max(scores(w, X, d))


@margin_of.mistake(
    "changed the training data", "You turn the labels into −1 and +1 in the teacher's own array."
)
def relabels(w: Any, X: Any, d: Any) -> Any:
    d[d == 0] = -1
    return min(d * sums(w, X)) / np.linalg.norm(w)


@margin_of.mistake(
    "took len(w) for the length",
    "len(w) counts the weights. The length ‖w‖ is the square root of the sum of their squares.",
)
def counted_length(w: Any, X: Any, d: Any) -> Any:
    return undivided(w, X, d) / len(w)


@margin_of.mistake(
    "began the minimum at zero",
    "Your margin is never above 0. Does your search for the smallest score start from 0?",
)
def from_zero(w: Any, X: Any, d: Any) -> Any:
    return min(0, *scores(w, X, d))


@margin_of.mistake(
    "returned every score",
    "These are the scores of all the samples. The margin is just one of them.",
)
def all_scores(w: Any, X: Any, d: Any) -> Any:
    return scores(w, X, d)


@margin_of.mistake(
    "left out the sign", "You never use d. For d = 0, a negative sum is a good score."
)
def without_signs(w: Any, X: Any, d: Any) -> Any:
    return min(sums(w, X)) / np.linalg.norm(w)


@margin_of.also_right
def sample_by_sample(w: Any, X: Any, d: Any) -> Any:
    worst = float("inf")
    for x, label in zip(X, d, strict=True):
        u = w[0] + sum(w[1:] * x)
        worst = min(worst, u if label else -u)
    return worst / sum(w**2) ** 0.5


@margin_of.also_right
def scaled_in_place(w: Any, X: Any, d: Any) -> Any:
    w /= np.linalg.norm(w)
    return ((2 * d - 1) * (np.insert(X, 0, 1, axis=1) @ w)).min()


# Exercise 3.3


def three_data_sets(rng: np.random.Generator) -> dict[str, Any]:
    return {
        "x": rng.integers(1, 7, 2) * rng.choice([-1, 1], 2),
        "margin": rng.choice([0.1, 0.2, 0.25, 0.5]),
        "times": rng.choice([10, 20, 50, 100]),
        "divisor": rng.integers(2, 6),
    }


def bounds(x: Any, margin: float, divisor: int, bias_input: int = 1) -> Any:
    return (bias_input + x @ x) * np.square([1, 1, divisor]) * round(1 / margin) ** 2


three_bounds = Exercise(
    "three_bounds",
    numbers=three_data_sets,
    solve=bounds,
    parts="items",
    variants=40,
    hints=[
        "R is the length of the longest input with its bias input 1 in front. The bound needs "
        "only R², so you can spare yourself the square root.",
        "Which quantities appear in the bound, and which do not? Do not forget the square.",
    ],
)


@three_bounds.mistake("left the bias input out of the length", "R includes the bias input.")
def short_radius(x: Any, margin: float, divisor: int) -> Any:
    return bounds(x, margin, divisor, bias_input=0)


@three_bounds.mistake("did not square the ratio", "The bound is the square of R/γ.")
def unsquared(x: Any, margin: float, divisor: int) -> Any:
    return np.sqrt(bounds(x, margin, divisor))


@three_bounds.mistake(
    "let the bound grow with the samples", "Look for the number of samples in the formula."
)
def grows_with_samples(x: Any, margin: float, times: int, divisor: int) -> Any:
    return bounds(x, margin, divisor) * [1, times, 1]


@three_bounds.mistake("did not square the change of the margin", "γ stands inside the square.")
def in_proportion(x: Any, margin: float, divisor: int) -> Any:
    return bounds(x, margin, 1) * [1, 1, divisor]


@three_bounds.mistake(
    "squared the length twice",
    "R is a square root. You took the sum of squares for R, and squared it again.",
)
def squared_twice(x: Any, margin: float, divisor: int) -> Any:
    return bounds(x, margin, divisor) * (1 + x @ x)


@three_bounds.mistake("left the bias input out of the length", "R includes the bias input.")
def short_radius_that_grows(x: Any, margin: float, times: int, divisor: int) -> Any:
    return bounds(x, margin, 1, bias_input=0) * [1, times, divisor]


# Exercise 3.4. The judge in properties.py explains any other wrong data.


def point_and_range(rng: np.random.Generator) -> dict[str, Any]:
    least = 20 * rng.integers(10, 16)
    point = rng.integers(4, 10, 2) * rng.choice([-1, 1], 2) / 10
    return {"point": point, "least": least, "most": least * 3 // 2}


def close_pair(point: Any, least: int) -> Any:
    """With a neighbour at x1 − gap, the rule makes about 2R² / (gap·x1) updates."""
    x1, x2 = point.tolist()
    gap = 2 * (1 + x1 * x1 + x2 * x2) / (1.25 * least * x1)
    return [[x1, x2], [round(x1 - gap, 4), x2]], [1, 0]


slow_data = Exercise(
    "slow_data",
    numbers=point_and_range,
    solve=close_pair,
    variants=32,
    hints=[
        "By the theorem, 200 updates need R/γ above 14. R is less than 2, so γ must be small: put "
        "a point with d = 0 close to the one that you are given.",
        "On some sides of your point a close neighbour is learnt at once, because the first "
        "updates already point the right way. Try the side that faces the origin.",
        "When two inputs are almost equal, adding one and subtracting the other barely changes "
        "the weights. With half the gap, they need twice as many such steps to go as far.",
    ],
)


@slow_data.mistake(
    "relied on a small margin alone", "Put the close neighbour on another side of your point."
)
def at_a_right_angle(point: Any) -> Any:
    x1, x2 = point.tolist()
    return [[x1, x2], [round(x1 - x2 / 100, 3), round(x2 + x1 / 100, 3)]], [1, 0]


@slow_data.mistake("gave data that are not separable", "One point cannot have both labels.")
def both_labels(point: Any) -> Any:
    return [point, point], [1, 0]


# Exercise 3.5


def counting_cases(rng: np.random.Generator) -> Cases:
    yield data.boolean_inputs(1), 1
    yield np.array([[1, 1], [2, 2], [-1, -1]]), 1
    yield data.boolean_inputs(2), 1
    yield data.boolean_inputs(3), 1
    for size, n, limit in ((5, 1, 3), (4, 2, 1), (6, 2, 2), (5, 3, 1)):
        yield rng.integers(-3, 4, (size, n)), limit


count_labellings = Exercise(
    "count_labellings",
    counting_cases,
    library=True,
    hints=[
        "There is one more weight than X has columns, and X.shape[1] is the number of columns.",
        "A Python set keeps one of each thing that you add to it. It takes tuples, but not lists "
        "or arrays: tuple(y) converts one.",
        "range(a, b) stops before b.",
    ],
)


def labellings(X: Any, values: Sequence[int], biases: Sequence[int] | None = None) -> int:
    W = np.array(list(product(biases or values, *[values] * X.shape[1])))
    return len({(sums(w, X) >= 0).tobytes() for w in W})


@count_labellings.mistake("stopped one short of the limit", "Your weights never reach +limit.")
def one_short(X: Any, limit: int) -> Any:
    return labellings(X, range(-limit, limit))


@count_labellings.mistake(
    "left out the negative weights", "Your weights start at 0, not at −limit."
)
def never_negative(X: Any, limit: int) -> Any:
    return labellings(X, range(limit + 1))


@count_labellings.mistake("tried only the two ends", "Try every whole number between the ends too.")
def ends_only(X: Any, limit: int) -> Any:
    return labellings(X, [-limit, limit])


@count_labellings.mistake(NO_BIAS, "Your neurons have no bias. It runs through the same values.")
def through_the_origin(X: Any, limit: int) -> Any:
    return labellings(X, range(-limit, limit + 1), [0])


@count_labellings.mistake(
    "counted weights, not labellings", "Many weights give the same labelling. Count it only once."
)
def counts_weights(X: Any, limit: int) -> Any:
    return (2 * limit + 1) ** (X.shape[1] + 1)


@count_labellings.mistake(
    "returned the sum as the class", "You count different lists of sums u. Compare the outputs y."
)
def counts_sums(X: Any, limit: int) -> Any:
    W = np.array(list(product(range(-limit, limit + 1), repeat=X.shape[1] + 1)))
    return len({tuple(sums(w, X)) for w in W})


@count_labellings.mistake(
    "misused a set or product",
    "Two common causes: a set needs tuple(y), not y; and product needs the word repeat=.",
)
def arrays_in_a_set(X: Any, limit: Any) -> Any:
    return len({sums(np.ones(X.shape[1] + 1), X) >= 0})


@count_labellings.mistake(
    "compared whole arrays, or mixed their lengths",
    "If you test y in seen, make y a tuple first. And check that w has one entry more than a "
    "row of X.",
)
def arrays_in_a_list(X: Any, limit: Any) -> Any:
    seen = []
    for w in product(range(-limit, limit + 1), repeat=X.shape[1] + 1):
        if (y := sums(np.array(w), X) >= 0) not in seen:
            seen.append(y)
    return len(seen)


@count_labellings.mistake(
    "assumed two inputs", "You always try three weights. There is one more than X has columns."
)
def three_weights(X: Any, limit: Any) -> Any:
    W = product(range(-limit, limit + 1), repeat=3)
    return len({tuple(neuron.output(w, X)) for w in W})


@count_labellings.mistake("tried only the two ends", "Try every whole number between the ends too.")
def ends_and_zero(X: Any, limit: Any) -> Any:
    return labellings(X, [-limit, 0, limit])


@count_labellings.also_right
def with_a_list(X: Any, limit: int) -> Any:
    seen, rows = [], X.tolist()
    for bias, *w in product(range(-limit, limit + 1), repeat=len(X[0]) + 1):
        y = [bias + sum(map(int.__mul__, w, x)) >= 0 for x in rows]
        if y not in seen:
            seen.append(y)
    return len(seen)


@count_labellings.also_right
def with_a_grid(X: Any, limit: int) -> Any:
    W = np.indices([2 * limit + 1] * (X.shape[1] + 1)).reshape(X.shape[1] + 1, -1) - limit
    return np.unique(neuron.with_bias(X) @ W >= 0, axis=1).shape[1]


# Exercise 3.6


def points_and_pixels(rng: np.random.Generator) -> dict[str, Any]:
    points = int(rng.integers(5, 13))
    return {"points": points, "labellings": 2**points, "pixels": rng.integers(20, 100)}


def cover(points: int, weights: int = 3) -> int:
    return 2 * sum(comb(points - 1, k) for k in range(weights))


def capacities(count: int, weights: int) -> list[int]:
    return [count, weights, 2 * weights]


capacity_by_hand = Exercise(
    "capacity_by_hand",
    numbers=points_and_pixels,
    solve=lambda points, pixels: capacities(cover(points), pixels + 1),
    parts="items",
    variants=40,
    hints=[
        "In Cover's formula N is the number of weights, so the bias counts.",
        "For the first number, follow the example of the square with your own P. The other two "
        "need no formula: see the text above the last picture.",
    ],
)


@capacity_by_hand.mistake(NO_BIAS, "The bias is a weight too, and adds one dimension.")
def without_the_bias(points: int, pixels: int) -> Any:
    return capacities(cover(points, 2), pixels)


@capacity_by_hand.mistake(NO_BIAS, "The neuron that looks at pictures has a bias too.")
def pictures_without_the_bias(points: int, pixels: int) -> Any:
    return capacities(cover(points), pixels)


@capacity_by_hand.mistake("lost the factor 2", "Cover's formula has a factor before the sum.")
def without_the_factor(points: int, pixels: int) -> Any:
    return capacities(cover(points) // 2, pixels + 1)


@capacity_by_hand.mistake("summed one term too many", "The sum ends at k = N − 1.")
def one_term_more(points: int, pixels: int) -> Any:
    return capacities(cover(points, 4), pixels + 1)


@capacity_by_hand.mistake("chose from P in place of P − 1", "Check the top of each binomial.")
def chose_from_p(points: int, pixels: int) -> Any:
    return capacities(cover(points + 1), pixels + 1)


@capacity_by_hand.mistake(
    "took the capacity for a guarantee",
    "At its capacity a neuron learns only half of the labellings.",
)
def all_at_capacity(points: int, pixels: int) -> Any:
    return [cover(points), 2 * (pixels + 1), 2 * (pixels + 1)]


# Exercise 3.7


def pocket_cases(rng: np.random.Generator) -> Cases:
    yield np.array([[1], [2], [3]]), np.array([0, 1, 0]), 1
    yield np.array([[1], [2], [3]]), np.array([1, 0, 1]), 1  # nothing beats the zero weights
    yield np.array([[1, 1], [1, 0], [-1, 2], [2, 1]]), np.array([0, 1, 1, 0]), 2
    for gate, max_epochs in (("AND", 2), ("AND", 4), ("AND", 5), ("XOR", 3)):
        yield *data.gate(gate), max_epochs
    for size, n in ((6, 2), (8, 2), (7, 3)):
        X = halves(rng, size, n)
        d = (X @ halves(rng, n) >= 1).astype(int)
        X[-1], d[-1] = X[0], 1 - d[0]  # a contradiction, so the run never converges
        yield X, d, 3
    yield np.array([[10, 0], [11, 0]]), np.array([0, 1]), 150  # it needs 123 epochs
    yield np.array([[1, 0, 0], [HAIR - 1, 0, 0], [2, 1, 0]]), np.array([0, 1, 0]), 1


train_pocket = Exercise(
    "train_pocket",
    pocket_cases,
    trains=True,
    library=True,
    hints=[
        "Start from the loop of lesson 2. Keep two more things: the pocket's weights, and the "
        "number of samples that they answer wrongly.",
        "np.sum(a != b) counts the places in which two arrays differ.",
        "Count the mistakes of the zero weights before the loop. The rule itself never looks into "
        "the pocket: it always goes on from its own last weights.",
    ],
)


def wrong(w: Any, X: Any, d: Any) -> int:
    return int(sum((sums(w, X) >= 0) != d))


def met(X: Any, d: Any, max_epochs: int, fires: Callable[..., Any] = np.greater_equal) -> Any:
    """The zero weights, and the weights after each tick."""
    history = [np.zeros(X.shape[1] + 1)]
    for x, wanted in list(zip(X, d, strict=True)) * max_epochs:
        error = wanted - int(fires(sums(history[-1], x), 0))
        history.append(history[-1] + error * np.append(1, x))
    return history


def best(candidates: Any, X: Any, d: Any) -> Any:
    return min(candidates, key=lambda w: wrong(w, X, d))


@train_pocket.mistake(
    "returned the last weights",
    "You return the rule's last weights. Return the pocket; and if you update w in place, the "
    "pocket must hold a copy of it.",
)
def last_weights(X: Any, d: Any, max_epochs: int) -> Any:
    return met(X, d, max_epochs)[-1]


@train_pocket.mistake(
    "let equal weights into the pocket",
    "Weights that are only as good replace your pocket. They must be strictly better.",
    share=0.5,
)
def latest_best(X: Any, d: Any, max_epochs: int) -> Any:
    return best(met(X, d, max_epochs)[::-1], X, d)


@train_pocket.mistake(
    "looked at the pocket once per epoch",
    "You judge the weights only when an epoch ends. The best may come and go within one.",
)
def once_an_epoch(X: Any, d: Any, max_epochs: int) -> Any:
    return best(met(X, d, max_epochs)[:: len(X)], X, d)


@train_pocket.mistake(
    "began with an empty pocket", "The zero weights start in the pocket, and may never be beaten."
)
def empty_at_first(X: Any, d: Any, max_epochs: int) -> Any:
    history = met(X, d, max_epochs)
    return best(history[[w.any() for w in history].index(True) :], X, d)


@train_pocket.mistake(
    "never lowered the pocket's count",
    "You compare with the mistakes of the zero weights throughout. A new pocket has a new count.",
)
def stale_count(X: Any, d: Any, max_epochs: int) -> Any:
    zeros, *later = met(X, d, max_epochs)
    return [zeros, *(w for w in later if wrong(w, X, d) < wrong(zeros, X, d))][-1]


@train_pocket.mistake(
    "trained from the pocket",
    "You undo an update that does not help. The rule goes on from its new weights, good or bad.",
)
def never_worse(X: Any, d: Any, max_epochs: int) -> Any:
    w = np.zeros(X.shape[1] + 1)
    for x, wanted in list(zip(X, d, strict=True)) * max_epochs:
        w = best([w, rule.step(w, x, wanted)], X, d)
    return w


@train_pocket.mistake("kept the worst weights", "Your pocket keeps the weights with most mistakes.")
def worst(X: Any, d: Any, max_epochs: int) -> Any:
    return best(met(X, d, max_epochs), X, 1 - d)


@train_pocket.mistake(
    "stopped after one epoch", "You run one epoch. Is the return inside the loop?"
)
def one_epoch(X: Any, d: Any, max_epochs: int) -> Any:
    return best(met(X, d, 1), X, d)


@train_pocket.mistake(
    "let a tie stay silent",
    "Your neuron stays silent when u is exactly 0. The rule says it fires.",
    share=0.5,
)
def strict(X: Any, d: Any, max_epochs: int) -> Any:
    return min(met(X, d, max_epochs, np.greater), key=lambda w: sum((sums(w, X) > 0) != d))


@train_pocket.mistake(
    "assumed two inputs",
    "You always start from three weights. There is one more than X has columns.",
)
def three_zeros(X: Any, d: Any, max_epochs: Any) -> Any:
    return best(rule.train(X, d, np.zeros(3), max_epochs).history, X, d)


@train_pocket.also_right
def with_the_library(X: Any, d: Any, max_epochs: int) -> Any:
    w = pocket = [0] * (len(X[0]) + 1)
    fewest = np.sum(neuron.output(w, X) != d)
    for _ in range(max_epochs):
        for x, wanted in zip(X, d, strict=True):
            w = rule.step(w, x, wanted)
            if (count := np.sum(neuron.output(w, X) != d)) < fewest:
                pocket, fewest = w, count
    return pocket


@train_pocket.also_right
def in_place(X: Any, d: Any, max_epochs: int) -> Any:
    X = np.insert(X, 0, 1, axis=1)
    w = np.zeros(X.shape[1])
    pocket, most = tuple(w), sum(d)
    for i in list(range(len(X))) * max_epochs:
        if (X[i] @ w >= 0) != d[i]:
            w += X[i] if d[i] else -X[i]
            if (right := sum((X @ w >= 0) == d)) > most:
                pocket, most = tuple(w), right
    return pocket


# Exercise 3.9. The judge in properties.py explains any other wrong helper.


def three_levels(rng: np.random.Generator) -> dict[str, Any]:
    """All inputs rise by the same step, so that their total tells how many are high."""
    low, step = rng.integers(-5, 10, 3), rng.integers(1, 3)
    return {"table": [["low", *low], ["high", *(low + step)]], "_low": low, "_step": step}


def counter(_low: Any, _step: int, high: float = 1.5, signs: Any = (1, 1, 1)) -> Any:
    """It fires when at least this many inputs are high, each counted with its sign."""
    return [-(_low @ signs) - high * _step, *signs]


parity_helper = Exercise(
    "parity_helper",
    numbers=three_levels,
    solve=counter,
    variants=40,
    hints=[
        "Parity depends only on how many inputs are high. For 0, 1, 2 and 3 of them, write down d "
        "and the total x1 + x2 + x3.",
        "For XOR, the helper fired where the plain count of high inputs had grown too large, and "
        "the other neuron gave it a negative weight.",
        "Let the other neuron form the count minus some multiple of h. For which counts should "
        "something be taken away? Let the helper fire on their totals.",
    ],
)

for high in (2.5, 3):
    parity_helper.mistake(
        "reused AND as the helper",
        "AND was enough for two inputs, but for three it fires too seldom.",
    )(partial(counter, high=high))
for high in (0.5, 1):
    parity_helper.mistake("used OR as the helper", "OR sets only one input apart from the rest.")(
        partial(counter, high=high)
    )
parity_helper.mistake(
    "let the helper ignore an input", "Your helper ignores x3, but parity does not."
)(partial(counter, signs=(1, 1, 0)))
parity_helper.also_right(partial(counter, high=0.5, signs=(1, 1, -1)))
