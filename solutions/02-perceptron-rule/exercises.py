"""Cases, hints and known mistakes of lesson 2. Students never get this file."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count, product
from typing import Any

import numpy as np

from perceptron_lib import data, rule
from perceptron_lib.teaching.authoring.exercise import Exercise

Cases = Iterator[tuple[Any, ...]]
HAIR = 2.0**-16  # a sum this far below 0 does not fire; exact even in float32

TIE = "let a tie stay silent"
BIAS_FIXED = "never updated the bias"
REVERSED = "reversed the update's sign"
ALWAYS = "updated on every sample"
SPOILED = "changed the training data"


def halves(rng: np.random.Generator, *shape: int) -> Any:
    """Multiples of a half, never 0: their sums are exact in any order."""
    return rng.integers(1, 7, shape) * rng.choice([-0.5, 0.5], shape)


def with_sum(rng: np.random.Generator, x: Any, u: float) -> Any:
    """Random weights that give the input x the sum u."""
    w = halves(rng, len(x))
    return np.append(u - w @ x, w)


def full(x: Any) -> Any:
    return np.array([1, *x])


def fires(w: Any, x: Any) -> int:
    return int(w @ full(x) >= 0)


def step(w: Any, x: Any, d: int) -> Any:
    return w + (d - fires(w, x)) * full(x)


# Wrong ticks. Each is a known mistake of the exercises by hand, of the step, loop and layer.

WRONG_STEPS: list[tuple[str, str, Callable[..., Any]]] = []


def wrong_step(label: str, advice: str) -> Callable[..., Any]:
    return lambda answer: WRONG_STEPS.append((label, advice, answer))


@wrong_step(TIE, "Your neuron stays silent when u is exactly 0. The rule says it fires.")
def strict(w: Any, x: Any, d: int) -> Any:
    return w + (d - int(w @ full(x) > 0)) * full(x)


@wrong_step(BIAS_FIXED, "Your bias never moves. It is a weight like the others, with the input 1.")
def bias_fixed(w: Any, x: Any, d: int) -> Any:
    return w + (d - fires(w, x)) * np.array([0, *x])


@wrong_step(REVERSED, "You add where the rule subtracts. A sum that was too low has to rise.")
def sign_reversed(w: Any, x: Any, d: int) -> Any:
    return w - (d - fires(w, x)) * full(x)


@wrong_step(ALWAYS, "You change the weights even when y = d. The rule learns only from mistakes.")
def always(w: Any, x: Any, d: int) -> Any:
    return w + (2 * d - 1) * full(x)


@wrong_step(
    "left the bias out of the sum", "You update the bias, but your sum u does not include it."
)
def sum_without_bias(w: Any, x: Any, d: int) -> Any:
    return w + (d - int(w[1:] @ x >= 0)) * full(x)


@wrong_step(
    "put the bias last", "You take the last weight as the bias. Some books do; here it is first."
)
def bias_last(w: Any, x: Any, d: int) -> Any:
    return np.roll(step(np.roll(w, 1), x, d), -1)


@wrong_step(
    "updated the bias once per input",
    "Your bias moves once for each input. It should move by 1 in an update, however long x is.",
)
def bias_per_input(w: Any, x: Any, d: int) -> Any:
    return w + (d - fires(w, x)) * np.array([len(x), *x])


@wrong_step(
    "used the sum in place of the output",
    "Your update uses the sum u where the rule has the output y, which is 0 or 1.",
)
def raw_sum(w: Any, x: Any, d: int) -> Any:
    return w + (d - w @ full(x)) * full(x)


@wrong_step(
    "moved every weight by 1",
    "All your weights move by the same amount. Each should move by its own input.",
)
def without_input(w: Any, x: Any, d: int) -> Any:
    return w + (d - fires(w, x))


@wrong_step(
    "treated a tie as a mistake",
    "You update whenever u is exactly 0. But then the neuron fires, which is right if d = 1.",
)
def tie_is_wrong(w: Any, x: Any, d: int) -> Any:
    return w + ((2 * d - 1) * (w @ full(x)) <= 0) * (2 * d - 1) * full(x)


SIGNED = (
    "used a rule for labels −1 and +1",
    "Your rule is written for the labels −1 and +1, as in some books. Here d and y are 0 or 1.",
)


@wrong_step(*SIGNED)
def adds_d_times_x(w: Any, x: Any, d: int) -> Any:
    return w + (fires(w, x) != d) * d * full(x)


@wrong_step(*SIGNED)
def tests_d_times_u(w: Any, x: Any, d: int) -> Any:
    return w + (d * (w @ full(x)) <= 0) * d * full(x)


@wrong_step(*SIGNED)
def answers_minus_one(w: Any, x: Any, d: int) -> Any:
    return w + (d - (2 * fires(w, x) - 1)) * full(x)


# Exercise 2.1


def four_samples(rng: np.random.Generator) -> dict[str, Any] | None:
    """One tick keeps the weights, at least one adds and one subtracts, and one sum is exactly 0."""
    start = w = rng.integers(-2, 3, 3)
    keep, samples, sums = rng.integers(1, 4), [], []
    for tick, x in enumerate(rng.choice([-2, -1, 1, 2], (4, 2))):
        samples.append((x, fires(w, x) if tick == keep else 1 - fires(w, x)))
        sums.append(w @ full(x))
        w = step(w, *samples[-1])
    corrected = {d for tick, (_, d) in enumerate(samples) if tick != keep}
    if corrected != {0, 1} or sums.count(0) != 1 or sums[0] == 0:
        return None
    return {"w": start, "_samples": samples, "table": numbered(samples)}


def numbered(samples: Any) -> Any:
    return [[n, *x, d] for n, (x, d) in enumerate(samples, 1)]


def four_ticks(tick: Callable[..., Any], w: Any, _samples: Any, afresh: bool = False) -> Any:
    history = [w]
    for x, d in _samples:
        history.append(tick(history[0 if afresh else -1], x, d))
    return history[1:]


ticks_by_hand = Exercise(
    "ticks_by_hand",
    numbers=four_samples,
    solve=partial(four_ticks, step),
    parts="steps",
    hints=[
        "Make a table with the columns u, y, d, case and new weights. Fill it one tick at a time.",
        "Write each sample with its leading 1, as (1, x₁, x₂). That is what you add or subtract.",
        "A sum of exactly 0 fires. If y = d, copy the weights unchanged into the next row.",
    ],
)

for label, advice, tick in WRONG_STEPS[:4]:
    ticks_by_hand.mistake(label, advice)(partial(four_ticks, tick))

ticks_by_hand.mistake(
    "began each tick from the starting weights",
    "Each of your ticks begins at the first weights. It should begin where the one before ended.",
)(partial(four_ticks, step, afresh=True))
ticks_by_hand.mistake(
    "gave the weights before each tick", "These are the weights before each tick. Give those after."
)(lambda w, _samples: [w, *four_ticks(step, w, _samples)[:-1]])


# Exercise 2.2


def step_cases(rng: np.random.Generator) -> Cases:
    for d in (0, 1):
        yield np.array([-1.0, 1, -1]), np.array([1, 2]), d
        yield np.zeros(3), np.array([0, 1]), d
    for n, u, d in product((2, 3, 5), (-1.5, -0.5, 0, 0.5), (0, 1)):
        x = halves(rng, n)
        yield with_sum(rng, x, u), x, d
    yield with_sum(rng, x, -HAIR), x, 1


perceptron_step = Exercise(
    "perceptron_step",
    step_cases,
    hints=[
        "First find the neuron's output y, as in lesson 1. Then compare it with d.",
        "Put a 1 in front of x. It is then as long as w, and the bias needs no special care.",
        "Arrays of equal length can be added and subtracted whole. Return weights in all three "
        "cases.",
    ],
)

for label, advice, tick in WRONG_STEPS:
    perceptron_step.mistake(label, advice, share=0.5 * (label == TIE))(tick)


@perceptron_step.mistake(
    "returned nothing after a right answer", "When y = d, return the weights as they are."
)
def nothing_when_right(w: Any, x: Any, d: int) -> Any:
    return step(w, x, d) if fires(w, x) != d else None


@perceptron_step.mistake(SPOILED, "An operator such as *= on x alters the teacher's sample.")
def scales_x(w: Any, x: Any, d: int) -> Any:
    error = d - fires(w, x)
    x *= error
    return w + np.array([error, *x])


@perceptron_step.mistake(
    "gave the bias another input than 1", "The number in front of x is the bias input, which is 1."
)
def nine_in_front(w: Any, x: Any, d: Any) -> Any:
    x = np.append(9, x)
    return w + (d - int(w @ x >= 0)) * x


@perceptron_step.mistake(
    "mixed arrays of different lengths",
    "Look for a whole array where one number is needed, or for arrays of different lengths: w"
    " is one entry longer than x, and [1] + x does not lengthen an array.",
)
def unequal_lengths(w: Any, x: Any, d: Any) -> Any:
    return w + (d - fires(w, x)) * x


@perceptron_step.mistake(
    "found the output anew for each weight",
    "Your y changes while you update the weights. Find it once, before the loop.",
)
def output_in_the_loop(w: Any, x: Any, d: Any) -> Any:
    for j, value in enumerate(full(x)):
        w[j] += (d - fires(w, x)) * value
    return w


@perceptron_step.mistake(
    "lost a pair of brackets", "Python multiplies before it subtracts, so d − y needs its brackets."
)
def unbracketed(w: Any, x: Any, d: Any) -> Any:
    return w + d - fires(w, x) * full(x)


@perceptron_step.also_right
def with_branches(w: Any, x: Any, d: int) -> Any:
    w, x = list(w), [1, *x]
    u = sum(a * b for a, b in zip(w, x, strict=True))
    if u < 0 and d == 1:
        return [a + b for a, b in zip(w, x, strict=True)]
    if u >= 0 and d == 0:
        return tuple(a - b for a, b in zip(w, x, strict=True))
    return w


@perceptron_step.also_right
def in_place(w: Any, x: Any, d: int) -> Any:
    error = d - (w[0] + w[1:] @ x >= 0)
    w[0] += error
    w[1:] += error * x
    return w


@perceptron_step.also_right
def with_signs(w: Any, x: Any, d: int) -> Any:
    x = np.insert(x, 0, 1)
    return w if bool(w @ x >= 0) == bool(d) else w + (1.0 if d else -1.0) * x


# Exercise 2.3

WHOLE_LENGTHS = ((2, 2), (4, 8), (1, 1, 1))


def correction_cases(rng: np.random.Generator) -> Cases:
    yield np.array([-4.0, -2, -2]), np.array([1, 1]), 1
    for strides, d in product((-3, -1.5, -0.25, 0, 0.25, 1.5, 3), (0, 1)):
        # Where the sum lands on 0, ‖x‖ is whole, so that squaring np.linalg.norm is exact too.
        sizes = rng.integers(1, 4, 2) if strides % 1 else WHOLE_LENGTHS[rng.integers(3)]
        x = sizes * rng.choice([-1, 1], len(sizes))
        yield with_sum(rng, x, strides * (1 + x @ x)), x, d
    x = rng.integers(1, 4, 3)
    yield with_sum(rng, x, 1e11), x, 0
    yield with_sum(rng, x, -1e11), x, 1


corrections_needed = Exercise(
    "corrections_needed",
    correction_cases,
    hints=[
        "Every correction moves u by the same amount. How far has u to go?",
        "Treat d = 1 and d = 0 apart. For d = 1 it is enough to reach 0; for d = 0 the sum must "
        "get below 0.",
        "Try your formula with steps of 3: from u = −6 and u = −7 for d = 1, and from u = 6 and "
        "u = 0 for d = 0. Count on your fingers too.",
    ],
)


def strides(w: Any, x: Any) -> float:
    return w @ full(x) / (1 + x @ x)


def needed(strides: float, d: int) -> int:
    return max(0, math.ceil(-strides) if d else math.floor(strides) + 1)


@corrections_needed.mistake(
    TIE, "For d = 0 you stop when the sum reaches 0. But there the neuron still fires."
)
def stops_at_zero(w: Any, x: Any, d: int) -> Any:
    return max(0, math.ceil((1 - 2 * d) * strides(w, x)))


@corrections_needed.mistake(
    TIE, "For d = 0 you stop when the sum reaches 0. But there the neuron still fires."
)
def stops_at_zero_if_wrong(w: Any, x: Any, d: int) -> Any:
    return math.ceil(abs(strides(w, x))) * (fires(w, x) != d)


@corrections_needed.mistake(
    "went past a tie that was already right",
    "For d = 1 you count one update too many when the sum lands on 0. There the neuron fires.",
)
def passes_zero(w: Any, x: Any, d: int) -> Any:
    return (math.floor(abs(strides(w, x))) + 1) * (fires(w, x) != d)


@corrections_needed.mistake(
    "left the bias input out of the length", "Your ‖x‖² lacks the bias input. The bias moves too."
)
def short_stride(w: Any, x: Any, d: int) -> Any:
    return needed(w @ full(x) / (x @ x), d)


@corrections_needed.mistake(
    "used the length in place of its square", "A correction moves u by ‖x‖², not by ‖x‖."
)
def unsquared(w: Any, x: Any, d: int) -> Any:
    return needed(w @ full(x) / math.sqrt(1 + x @ x), d)


@corrections_needed.mistake(
    "counted updates for a right answer", "If the first answer is right, the rule makes no update."
)
def negative_count(w: Any, x: Any, d: int) -> Any:
    return math.ceil(-strides(w, x)) if d else math.floor(strides(w, x)) + 1


@corrections_needed.mistake(
    "ran the rule in place of a formula",
    "Your counts are right, but this case needs billions of updates. Use a division, not a loop.",
)
def simulated(w: Any, x: Any, d: int) -> Any:
    u, stride, updates = float(w @ full(x)), float(1 + x @ x), 0
    while (u >= 0) != d:
        u += stride if d else -stride
        updates += 1
    return updates


@corrections_needed.mistake(
    "handled only d = 1",
    "Your counts are right for d = 1. For d = 0 the sum has to move the other way.",
)
def only_upwards(w: Any, x: Any, d: Any) -> Any:
    return needed(strides(w, x), 1)


@corrections_needed.mistake(
    "handled only d = 1",
    "Your counts are right for d = 1. For d = 0 the sum has to move the other way.",
)
def only_upwards_if_wrong(w: Any, x: Any, d: Any) -> Any:
    return needed(strides(w, x), 1) * (fires(w, x) != d)


@corrections_needed.mistake(
    "did not round the count", "The rule makes whole updates. Round the result of your division."
)
def fractional(w: Any, x: Any, d: Any) -> Any:
    return abs(strides(w, x)) * (fires(w, x) != d)


@corrections_needed.also_right
def with_floor_division(w: Any, x: Any, d: int) -> Any:
    u, stride = w[0] + sum(w[1:] * x), 1 + sum(x**2)
    if (u >= 0) == d:
        return 0
    return int(-(u // stride)) if d else int(u // stride) + 1


@corrections_needed.also_right
def with_the_norm(w: Any, x: Any, d: int) -> Any:
    x = np.append(1, x)
    ratio = w @ x / np.linalg.norm(x) ** 2
    return max(0, np.ceil(-ratio) if d else np.floor(ratio) + 1)


# Exercise 2.4


def samples(rng: np.random.Generator) -> Iterator[tuple[Any, Any]]:
    """Data that a neuron can learn, and data with a contradiction, which it cannot."""
    for size, n in ((4, 2), (6, 3)):
        X = halves(rng, size, n)
        yield X, (X @ with_sum(rng, X[0], 0)[1:] >= 0.5).astype(int)
    X = halves(rng, 5, 2)
    X[3] = X[1]
    yield X, np.array([rng.integers(2), 1, rng.integers(2), 0, rng.integers(2)])


def training_cases(rng: np.random.Generator) -> Cases:
    yield np.array([[1, 2]]), np.array([1]), np.array([-1.0, 1, -1]), 1
    for gate, max_epochs in (("AND", 1), ("AND", 2), ("AND", 100), ("OR", 10), ("XOR", 7)):
        yield *data.gate(gate), np.zeros(3), max_epochs
    # It needs over 200 epochs, more than a cap fixed in the code is likely to allow.
    yield np.array([[1, 0]]), np.array([0]), np.array([213.0, 212, 0]), 300
    yield np.array([[1, 2, 1]]), np.array([1]), np.array([-HAIR, 1, -1, 1]), 1
    for X, d in samples(rng):
        yield X, d, with_sum(rng, X[0], 0), int(rng.integers(4, 9))


train_perceptron = Exercise(
    "train_perceptron",
    training_cases,
    trains=True,
    hints=[
        "Use two loops: the outer one over the epochs, the inner one over the samples.",
        "At the start of each epoch, note that it has had no mistake yet. A tick was a mistake "
        "exactly when it changed the weights.",
        "To see a change, keep a copy of the weights from before the tick. Test for a clean epoch "
        "after the inner loop, not inside it.",
    ],
    # A clean epoch changes nothing, so a loop that runs on to the cap returns the same weights.
    equivalent=["clean = True -> clean = False", "if clean: -> if False:"],
)


def trainer(
    tick: Callable[..., Any] = step,
    done: Callable[[list[int]], bool] = lambda errors: not any(errors),
) -> Callable[..., Any]:
    """A training loop with this tick, which stops when an epoch's errors d − y are `done`."""

    def train(X: Any, d: Any, w: Any, max_epochs: int) -> Any:
        for _ in range(max_epochs):
            errors, moved = [], []
            for x, wanted in zip(X, d, strict=True):
                errors.append(wanted - fires(w, x))
                w, before = tick(w, x, wanted), w
                moved.append(not np.array_equal(w, before))
            if done(errors if tick is step else moved):
                break
        return w

    return train


train = trainer()

for label, advice, tick in WRONG_STEPS:
    if label != "used the sum in place of the output":  # its weights outgrow exact arithmetic
        train_perceptron.mistake(label, advice, share=0.5 * (label == TIE))(trainer(tick))

train_perceptron.mistake(
    "stopped on the last sample alone",
    "You stop when an epoch's last sample is right. Every sample of the epoch must be right.",
)(trainer(done=lambda errors: errors[-1] == 0))
train_perceptron.mistake(
    "let errors cancel",
    "You add up d − y, so a +1 and a −1 cancel and the epoch looks clean. Count the mistakes.",
)(trainer(done=lambda errors: sum(errors) == 0))
train_perceptron.mistake(
    "stopped after one epoch",
    "You always stop after one epoch. Is the return inside the loop? Or do you compare the "
    "weights with themselves? After old = w, both names mean one array; w.copy() makes another.",
)(trainer(done=lambda errors: True))


@train_perceptron.mistake(
    "set no cap on the epochs",
    "Your loop ignores max_epochs. On data such as XOR no epoch is ever clean, so it never ends.",
)
def uncapped(X: Any, d: Any, w0: Any, max_epochs: int) -> Any:
    w, rows = w0.tolist(), [([1, *x], int(y)) for x, y in zip(X.tolist(), d, strict=True)]
    while True:
        clean = True
        for x, wanted in rows:
            if error := wanted - (sum(a * b for a, b in zip(w, x, strict=True)) >= 0):
                w, clean = [a + error * b for a, b in zip(w, x, strict=True)], False
        if clean:
            return w


@train_perceptron.mistake("ran one epoch too many", "You run one epoch more than max_epochs.")
def one_more(X: Any, d: Any, w0: Any, max_epochs: int) -> Any:
    return train(X, d, w0, max_epochs + 1)


@train_perceptron.mistake("ran one epoch too few", "You run one epoch fewer than max_epochs.")
def one_fewer(X: Any, d: Any, w0: Any, max_epochs: int) -> Any:
    return train(X, d, w0, max_epochs - 1)


@train_perceptron.mistake("ignored the starting weights", "You start from zeros. Start from w0.")
def from_zeros(X: Any, d: Any, w0: Any, max_epochs: int) -> Any:
    return train(X, d, 0 * w0, max_epochs)


@train_perceptron.mistake(
    "showed the same sample every time", "Only the first sample is ever shown. Check your index."
)
def first_sample_only(X: Any, d: Any, w0: Any, max_epochs: int) -> Any:
    return train(X[[0] * len(X)], d[[0] * len(X)], w0, max_epochs)


@train_perceptron.mistake(
    "showed the same sample every time",
    "Only the last sample of an epoch has any effect. Is your update outside the inner loop?",
)
def last_sample_only(X: Any, d: Any, w0: Any, max_epochs: int) -> Any:
    return train(X[-1:], d[-1:], w0, max_epochs)


@train_perceptron.mistake(
    "predicted once per epoch",
    "You find all the outputs at the start of an epoch. Each sample must meet the weights that "
    "the sample before it left.",
)
def in_a_batch(X: Any, d: Any, w0: Any, max_epochs: int) -> Any:
    X = np.insert(X, 0, 1, axis=1)
    for _ in range(max_epochs):
        w0 = w0 + (d - (X @ w0 >= 0)) @ X
    return w0


@train_perceptron.mistake(
    "stopped at the first right answer",
    "You stop as soon as one sample is right. Decide only after a whole epoch.",
)
def stops_early(X: Any, d: Any, w0: Any, max_epochs: int) -> Any:
    for _, (x, wanted) in product(range(max_epochs), zip(X, d, strict=True)):
        if fires(w0, x) == wanted:
            break
        w0 = step(w0, x, wanted)
    return w0


@train_perceptron.mistake(
    "returned nothing at the cap", "When the epochs run out, return the weights all the same."
)
def nothing_at_the_cap(X: Any, d: Any, w0: Any, max_epochs: int) -> Any:
    w = train(X, d, w0, max_epochs - 1)
    return w if all(fires(w, x) == wanted for x, wanted in zip(X, d, strict=True)) else None


@train_perceptron.mistake(SPOILED, "You turn the labels into −1 and +1 in the teacher's own array.")
def relabels(X: Any, d: Any, w0: Any, max_epochs: int) -> Any:
    d[d == 0] = -1
    return train(X, (d + 1) // 2, w0, max_epochs)


@train_perceptron.mistake(
    "threw the new weights away",
    "You return w0 as it came. If your step makes new weights, they have to be stored.",
)
def never_stored(X: Any, d: Any, w0: Any, max_epochs: Any) -> Any:
    return w0


@train_perceptron.mistake(
    "began each tick from the starting weights",
    "Each of your ticks begins at w0. It should begin where the one before ended.",
)
def always_from_the_start(X: Any, d: Any, w0: Any, max_epochs: Any) -> Any:
    return step(w0, X[-1], d[-1])


@train_perceptron.mistake(
    "gave a tick all the right answers",
    "A tick needs one row of X and its one right answer. Do you pass the whole of d?",
)
def whole_d(X: Any, d: Any, w0: Any, max_epochs: Any) -> Any:
    for _, x in product(range(max_epochs), X):
        if fires(w0, x) != d:
            w0 = step(w0, x, d)
    return w0


@train_perceptron.also_right
def counting_mistakes(X: Any, d: Any, w0: Any, max_epochs: int) -> Any:
    w = list(w0)
    for _ in range(max_epochs):
        mistakes = 0
        for i in range(len(X)):
            y = 1 if w[0] + sum(w[j + 1] * X[i][j] for j in range(len(X[i]))) >= 0 else 0
            if y != d[i]:
                mistakes += 1
                for j, value in enumerate([1, *X[i]]):
                    w[j] += value if d[i] == 1 else -value
        if mistakes == 0:
            break
    return tuple(w)


@train_perceptron.also_right
def training_in_place(X: Any, d: Any, w0: Any, max_epochs: int) -> Any:
    X, epoch, clean = np.hstack([np.ones((len(X), 1)), X]), 0, False
    while not clean and epoch < max_epochs:
        epoch, clean = epoch + 1, True
        for x, wanted in zip(X, d, strict=True):
            if (w0 @ x >= 0) != wanted:
                w0 += (2 * wanted - 1) * x
                clean = False
    return w0


@train_perceptron.also_right
def until_an_epoch_repeats(X: Any, d: Any, w0: Any, max_epochs: int) -> Any:
    w = w0.copy()
    for epoch in count(1):
        start = w
        for x, wanted in zip(X, d, strict=True):
            w = w + (wanted - float(w[0] + x @ w[1:] >= 0)) * np.r_[1, x]
        if epoch == max_epochs or (w == start).all():
            return w


# Exercise 2.5


def diary_cases(rng: np.random.Generator) -> Cases:
    yield np.array([[1, 2]]), np.array([0]), 3
    for gate, max_epochs in (("OR", 10), ("AND", 3), ("XOR", 4)):
        yield *data.gate(gate), max_epochs
    for X, d in samples(rng):
        yield X, d, int(rng.integers(4, 8))
    yield np.array([[9, 0], [10, 0]]), np.array([0, 1]), 150  # it needs 102 epochs
    yield np.array([[1, 0, 0], [HAIR - 1, 0, 0]]), np.array([0, 1]), 1


training_diary = Exercise(
    "training_diary",
    diary_cases,
    trains=True,
    hints=[
        "Run it on OR, and compare with the result in the text: how many entries are there, do "
        "they differ from each other, and is the first one right?",
        "Two lines stand in the wrong loop. For each line, ask how often it should run: once in "
        "all, once an epoch, once a sample, or once an input.",
        "Appending a list does not copy it. What becomes of the diary's old entries when the "
        "weights change?",
    ],
    alone=True,
)


def diary_with(shared: bool, per_input: bool, never_reset: bool) -> Callable[..., Any]:
    """The given trainer, with any of its three faults left in."""

    def keep(X: Any, d: Any, max_epochs: int) -> Any:
        w, diary, slips = np.zeros(X.shape[1] + 1), [], 0
        for _ in range(max_epochs):
            slips *= never_reset
            for x, wanted in zip(X, d, strict=True):
                error = wanted - fires(w, x)
                slips += abs(error)
                w += error * np.array([len(x) if per_input else 1, *x])
            diary.append(w if shared else w.copy())
            if not slips:
                break
        return diary

    return keep


FAULTS = (
    ("kept one list many times in the history", "All the entries of your diary are the same."),
    ("updated the bias once per input", "An update moves your bias further than it should."),
    ("never reset the count of mistakes", "Your training goes on after a clean epoch."),
)
LEFT = ("", "One fault is left.", "Two faults are left.", "All three faults are still there.")

for faults in product((False, True), repeat=3):
    if any(faults):
        label, symptom = FAULTS[faults.index(True)]
        training_diary.mistake(label, f"{LEFT[sum(faults)]} {symptom}", 1 - sum(faults) / 3)(
            diary_with(*faults)
        )
    else:
        training_diary.also_right(diary_with(*faults))


# Exercise 2.7. The judge in properties.py explains any other wrong start.

STARTS = np.array(list(product(range(-5, 6), repeat=3)))
POINTS = np.array(list(product(range(-2, 3), repeat=2)))


def updates_from(starts: Any, X: Any, d: Any) -> Any:
    """How many updates the rule makes in two epochs from each of these starts."""
    W, count = starts.copy(), 0
    for x, wanted in 2 * list(zip(X, d, strict=True)):
        errors = wanted - (W @ full(x) >= 0)
        W, count = W + np.outer(errors, full(x)), count + abs(errors)
    return count


def slow_task(rng: np.random.Generator) -> dict[str, Any] | None:
    """Four points, of which a line cuts off one. Few starts are lucky, and zeros are not."""
    X = rng.choice(POINTS, 4, replace=False)
    d = (np.arange(4) == rng.integers(4)) ^ rng.integers(2)
    counts = updates_from(STARTS, X, d)
    if not (10 <= np.sum(counts == 1) <= 100 and np.any(counts == 0)):
        return None
    if not 4 <= (updates := rule.train(X, d).n_updates) <= 15:
        return None
    table = numbered(zip(X, d, strict=True))
    return {"X": X, "d": d, "table": table, "updates": updates, "_counts": counts}


lucky_start = Exercise(
    "lucky_start",
    numbers=slow_task,
    solve=lambda _counts: min(STARTS[_counts == 1], key=lambda w: w @ w),
    hints=[
        "Work backwards. After its one update the neuron must answer all four samples rightly.",
        "Draw the points, and find weights that separate them. Then choose a sample, and undo the "
        "update that it would cause.",
        "Test the start that you get. It must be wrong on your chosen sample, and right on the "
        "samples before it.",
    ],
)


@lucky_start.mistake("started from finished weights", "This is where the run should end.")
def finished(_counts: Any) -> Any:
    return min(STARTS[_counts == 0], key=lambda w: w @ w)


@lucky_start.also_right
def far_from_zero(_counts: Any) -> Any:
    return tuple(STARTS[_counts == 1][-1] * 1.0)


# Exercise 2.8


@cache
def gate_run(d: tuple[int, ...]) -> Any:
    return rule.train(data.boolean_inputs(2), d, max_epochs=10)


def run_and_rate(rng: np.random.Generator) -> dict[str, Any] | None:
    run = gate_run(d := tuple(rng.integers(0, 2, 4).tolist()))
    if not run.converged or run.n_updates < 3:
        return None
    # Sums of these rates are exact, so that a student who measures sees the same ties.
    rate = rng.choice([0.125, 0.25, 0.5, 0.75, 1.25, 1.5, 2, 2.5, 3, 4, 5, 10])
    return {"d": d, "w": run.weights, "updates": run.n_updates, "rate": rate, "_run": run}


half_rate_run = Exercise(
    "half_rate_run",
    numbers=run_and_rate,
    solve=lambda w, rate, updates: [*(rate * w), updates],
    hints=[
        "Do the first four ticks on paper with both rates, and compare them.",
        "Recall from lesson 1 what happens to the answers when all the weights are multiplied by "
        "one positive number.",
    ],
)

SAME_PLACE = "expected another rate to reach the same weights"


@half_rate_run.mistake(SAME_PLACE, "The rule does not aim at given weights. It sees only signs.")
def same_way(w: Any, rate: float, updates: int) -> Any:
    return [*w, updates / rate]


@half_rate_run.mistake(
    SAME_PLACE, "Every update is η times as large, and the weights are their sum."
)
def unchanged(w: Any, updates: int) -> Any:
    return [*w, updates]


@half_rate_run.mistake(
    "expected the rate to change the count", "Do the two runs ever answer a sample differently?"
)
def other_count(w: Any, rate: float, updates: int) -> Any:
    return [*(rate * w), updates / rate]


@half_rate_run.mistake(
    "counted epochs in place of updates", "The last number counts updates, not epochs."
)
def counted_epochs(w: Any, rate: float, _run: Any) -> Any:
    return None if _run.n_epochs == _run.n_updates else [*(rate * w), _run.n_epochs]


# Exercise 2.9


def layer_cases(rng: np.random.Generator) -> Cases:
    yield np.array([[0.0, 1], [0, -1]]), np.array([2]), np.array([1, 1])
    for neurons in ([(0, 0), (-1, 1)], [(0, 1), (1, 0), (-0.5, 0)], [(2, 1), (-1, 1), (0.5, 0)]):
        for n in (2, 3):
            x, (sums, d) = halves(rng, n), rng.permutation(neurons).T
            yield np.array([with_sum(rng, x, u) for u in sums]), x, d.astype(int)
    yield np.array([with_sum(rng, x, u - HAIR) for u in (0, 0, 1)]), x, np.array([1, 0, 1])


layer_step = Exercise(
    "layer_step",
    layer_cases,
    hints=[
        "Row i of W and d[i] belong to neuron i. No neuron needs to know about the others.",
        "Make one tick for each row, collect the new rows in a list, and return the list.",
    ],
)


def row_by_row(tick: Callable[..., Any], W: Any, x: Any, d: Any) -> Any:
    return [tick(w, x, wanted) for w, wanted in zip(W, d, strict=True)]


for label, advice, tick in WRONG_STEPS[:4]:
    layer_step.mistake(label, advice, share=0.5 * (label == TIE))(partial(row_by_row, tick))


@layer_step.mistake(
    "gave every neuron the same right answer", "All your neurons use d[0]. Each has its own d[i]."
)
def one_answer(W: Any, x: Any, d: Any) -> Any:
    return [step(w, x, d[0]) for w in W]


@layer_step.mistake(
    "threw the new weights away",
    "You return W as it came. If your step makes new weights, they have to be stored.",
)
def discarded(W: Any, x: Any, d: Any) -> Any:
    return W


@layer_step.mistake(
    "gave a tick all the right answers",
    "Most likely a neuron gets the whole of d where it needs its own d[i], or a row meets an "
    "x that is one entry shorter.",
)
def all_answers(W: Any, x: Any, d: Any) -> Any:
    return [w if fires(w, x) == d else step(w, x, d) for w in W]


@layer_step.mistake(
    "looped over the inputs in place of the neurons",
    "Your loop runs once for each input. It should run once for each row of W.",
)
def once_per_input(W: Any, x: Any, d: Any) -> Any:
    return [step(W[i], x, d[i]) for i in range(len(x))]


@layer_step.also_right
def outer_product(W: Any, x: Any, d: Any) -> Any:
    x = np.append(1, x)
    W += np.outer(d - (W @ x >= 0), x)
    return W


layer_step.also_right(partial(row_by_row, with_branches))
