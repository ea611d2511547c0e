"""Cases, hints and known mistakes of lesson 1. Students never get this file."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from perceptron_lib import data
from perceptron_lib.teaching.authoring.exercise import Exercise

Cases = Iterator[tuple[Any, ...]]
HAIR = 2.0**-16  # a sum this far below 0 does not fire; exact even in float32
CORNERS = data.boolean_inputs(2)

TIE = "let a tie stay silent"
NO_BIAS = "left out the bias"
BIAS_LAST = "put the bias last"
MISPAIRED = "paired weights with the wrong inputs"
EARLY = "returned inside the loop"


def halves(rng: np.random.Generator, *shape: int) -> Any:
    """Multiples of a half, never 0: their sums are exact in any order."""
    return rng.integers(1, 7, shape) * rng.choice([-0.5, 0.5], shape)


# Exercise 1.1

WALK = [[1, 2, 1], [-1, 0, 1], [-2, -1, 0]]  # the example in the text
INPUTS = np.indices((4, 4)).reshape(2, -1).T[1:] + np.array([1, 0])


def three_inputs(rng: np.random.Generator) -> dict[str, Any] | None:
    """One sum is above 0, one is below and one is exactly 0. One weight has a half in it."""
    weights = rng.permutation([rng.integers(2, 5), 0.5 - rng.integers(1, 4)]) * rng.choice([-1, 1])
    X = rng.choice(INPUTS, 3, replace=False)
    w = np.append(-np.median(X @ weights), weights)
    rows = worked(w, X)
    if not w[0] or len(set(rows[:, 1])) < 3 or (rows == WALK).all(axis=1).any():
        return None
    return {"w": w, "_X": X, "table": np.column_stack([[1, 2, 3], X])}


def worked(w: Any, _X: Any) -> Any:
    s = _X @ w[1:]
    return np.column_stack([s, w[0] + s, w[0] + s >= 0])


sums_by_hand = Exercise(
    "sums_by_hand",
    numbers=three_inputs,
    solve=worked,
    parts="items",
    variants=48,
    hints=[
        "The first weight is the bias. The second goes with x1, and the third with x2.",
        "For each input, multiply and add to get s. Add the bias as it stands to get u. Then ask "
        "whether u is at least 0.",
    ],
)


@sums_by_hand.mistake(TIE, "Your sums are right. Read again what the neuron does on the border.")
def by_hand_strict(w: Any, _X: Any) -> Any:
    return [[s, u, u > 0] for s, u, _ in worked(w, _X).tolist()]


@sums_by_hand.mistake(NO_BIAS, "Your sums u lack the bias. It is added for every input.")
def by_hand_without_bias(w: Any, _X: Any) -> Any:
    return worked(w * [0, 1, 1], _X)


@sums_by_hand.mistake(BIAS_LAST, "You took the last weight as the bias. Here it is the first.")
def by_hand_bias_last(w: Any, _X: Any) -> Any:
    return worked(w[[2, 0, 1]], _X)


@sums_by_hand.mistake("swapped u and y", "In each list the sums come first, and the output last.")
def by_hand_swapped(w: Any, _X: Any) -> Any:
    return worked(w, _X)[:, [0, 2, 1]]


@sums_by_hand.mistake(
    "used the bias as a threshold",
    "You subtract the bias, or change its sign. It is added as it stands.",
)
def by_hand_bias_subtracted(w: Any, _X: Any) -> Any:
    return worked(w * [-1, 1, 1], _X)


@sums_by_hand.mistake(
    "copied the example",
    "These are the three days of the walk. Your neuron has other weights and inputs.",
)
def by_hand_copied() -> Any:
    return WALK


# Exercise 1.2


def neuron_cases(rng: np.random.Generator) -> Cases:
    for x in ([0, 1], [1, 1], [1, 2]):
        yield np.array([1.0, 3, -2]), np.array(x)
    for n in (1, 2, 2, 3, 4, 6):
        for u in (-2, -0.5, 0, 0.5, 3):
            w, x = halves(rng, n), halves(rng, n)
            yield np.append(u - w @ x, w), x
    yield np.append(-HAIR - w @ x, w), x


neuron_output = Exercise(
    "neuron_output",
    neuron_cases,
    hints=[
        "There are two steps: form the sum u, then compare it with 0.",
        "w[0] has no partner in x. After it, w[1] goes with x[0], w[2] with x[1], and so on.",
        "w[1:] is as long as x, so the two can be multiplied and added up. Then add the bias.",
    ],
)


@neuron_output.mistake(
    TIE, "Your neuron stays silent when u is exactly 0. The rule says it fires.", share=0.5
)
def strict(w: Any, x: Any) -> Any:
    return int(w[0] + w[1:] @ x > 0)


@neuron_output.mistake(NO_BIAS, "Your sum lacks the bias w[0], whose input is always 1.")
def without_bias(w: Any, x: Any) -> Any:
    return int(w[1:] @ x >= 0)


@neuron_output.mistake(
    MISPAIRED,
    "You multiply w[0] by x[0]. But x has no leading 1, so its first entry belongs to w[1].",
)
def zipped(w: Any, x: Any) -> Any:
    return int(w[:-1] @ x >= 0)


@neuron_output.mistake(
    MISPAIRED,
    "You multiply the whole of w by x. But w is one entry longer: w[0] has no partner in x.",
)
def whole_arrays(w: Any, x: Any) -> Any:
    return int(np.sum(w * x) >= 0)


@neuron_output.mistake(
    BIAS_LAST, "You take the last weight as the bias. Some books do; in this course it is first."
)
def bias_last(w: Any, x: Any) -> Any:
    return int(w[:-1] @ x + w[-1] >= 0)


@neuron_output.mistake(
    "returned the sum as the class", "You return the sum u. The output y is 0 or 1, decided by u."
)
def raw_sum(w: Any, x: Any) -> Any:
    return w[0] + w[1:] @ x


@neuron_output.mistake(
    "added weights and inputs", "You add each weight to its input. A weight multiplies its input."
)
def added(w: Any, x: Any) -> Any:
    return int(w.sum() + x.sum() >= 0)


@neuron_output.mistake(
    "answered −1 and +1",
    "Your silent neuron answers −1. Some books use −1 and +1; this course uses 0 and 1.",
)
def signed(w: Any, x: Any) -> Any:
    return 1 if w[0] + w[1:] @ x >= 0 else -1


@neuron_output.mistake(
    "used the bias as a threshold",
    "You subtract w[0], or compare the rest of the sum with it. The bias is added to the sum.",
)
def bias_subtracted(w: Any, x: Any) -> Any:
    return int(w[1:] @ x >= w[0])


@neuron_output.mistake(
    "added the bias once per input", "Your sum holds the bias once for each input. Add it once."
)
def bias_per_input(w: Any, x: Any) -> Any:
    return int(np.sum(w[0] + w[1:] * x) >= 0)


@neuron_output.mistake(
    "returned the sign of the sum", "The sign of u has three values. The output has two, 0 and 1."
)
def sign_of_sum(w: Any, x: Any) -> Any:
    return np.sign(w[0] + w[1:] @ x)


@neuron_output.mistake(
    MISPAIRED, "You add the bias, then use w[0] again with x[0]. The first input belongs to w[1]."
)
def bias_used_twice(w: Any, x: Any) -> Any:
    return int(w[0] + w[:-1] @ x >= 0)


@neuron_output.mistake(
    "mixed arrays of different lengths",
    "Look for a whole array where one number is needed, or for arrays of different lengths: w"
    " is one entry longer than x, and [1] + x does not lengthen an array.",
)
def unequal_lengths(w: Any, x: Any) -> Any:
    return int(w @ x >= 0)


@neuron_output.mistake(
    "treated an array as a list",
    "If you tried x.insert or x.append: an array has neither. np.append makes a longer copy.",
)
def inserts(w: Any, x: Any) -> Any:
    x.insert(0, 1)
    return int(w @ x >= 0)


@neuron_output.mistake(
    "assumed two inputs", "Your sum has exactly two inputs. It must work for any number."
)
def two_inputs(w: Any, x: Any) -> Any:
    return int(w[0] + w[1] * x[0] + w[2] * x[1] >= 0)


@neuron_output.mistake(
    "left out the last input", "Your loop ends one input too soon. range(a, b) stops before b."
)
def last_left_out(w: Any, x: Any) -> Any:
    return int(w[0] + w[1:-1] @ x[:-1] >= 0)


@neuron_output.mistake(EARLY, "Only the first input counts. Is your return inside the loop?")
def first_input_only(w: Any, x: Any) -> Any:
    return int(w[0] + w[1] * x[0] >= 0)


@neuron_output.mistake(
    "overwrote the sum",
    "Only the last input counts. Each product must be added to u, not replace it.",
)
def last_input_only(w: Any, x: Any) -> Any:
    return int(w[0] + w[-1] * x[-1] >= 0)


@neuron_output.mistake(
    "gave the bias another input than 1", "The 9 was only an example. The bias input is 1."
)
def nine_in_front(w: Any, x: Any) -> Any:
    return int(w @ np.append(9, x) >= 0)


@neuron_output.mistake("returned the sum as well", "Return y alone, without u.")
def sum_and_output(w: Any, x: Any) -> Any:
    u = w[0] + w[1:] @ x
    return [u, int(u >= 0)]


@neuron_output.also_right
def with_a_loop(w: Any, x: Any) -> Any:
    u = w[0]
    for j in range(len(x)):
        u += w[j + 1] * x[j]
    return 1 if u >= 0 else 0


@neuron_output.also_right
def as_a_boolean(w: Any, x: Any) -> Any:
    return np.append(1, x) @ w >= 0


@neuron_output.also_right
def as_a_float(w: Any, x: Any) -> Any:
    return np.heaviside(sum(a * b for a, b in zip(w, [1, *x], strict=True)), 1)


@neuron_output.also_right
def with_where(w: Any, x: Any) -> Any:
    return np.where(np.sum(w[1:] * x) < -w[0], 0, 1)


# Exercise 1.3. The judge in properties.py explains any other wrong weights.


def two_gates(rng: np.random.Generator) -> dict[str, Any]:
    """Gate A fires in one corner, and B is silent in one. Neither is the lecture's AND or OR."""
    a, b = CORNERS[rng.integers(0, 3)], CORNERS[rng.integers(1, 4)]
    size_a, size_b = rng.integers(2, 13, 2)
    # The sum is 0 in the gate's own corner, and each step away from it changes the sum by w1.
    W = np.array([size_a * np.append(-sum(a), 2 * a - 1), size_b * np.append(sum(b), 1 - 2 * b)])
    table = np.column_stack([CORNERS, (a == CORNERS).all(axis=1), (b != CORNERS).any(axis=1)])
    return {"w1_a": W[0, 1], "w1_b": W[1, 1], "table": table, "_W": W}


def gates(_W: Any, steps: Any = (0.5, -0.5)) -> Any:
    """Each line lies this many steps from its corner."""
    return _W + np.outer(abs(_W[:, 1]) * steps, [1, 0, 0])


gate_weights = Exercise(
    "gate_weights",
    numbers=two_gates,
    solve=gates,
    parts="items",
    variants=48,
    hints=[
        "Start with the input (0, 0). Its sum is the bias alone, so it settles the bias's sign.",
        "The input (1, 0) has the sum w0 + w1, and you know w1. Choose a bias that suits both of "
        "these inputs. The other two then tell you how large w2 must be.",
        "In each gate one corner of the square differs from the rest. Cut it off with a line, and "
        "let the arrow (w1, w2) point to the side that fires. Then multiply all three weights by "
        "one positive number, so that w1 fits.",
    ],
)


@gate_weights.mistake(TIE, "Your gates count on a sum of 0 staying silent.")
def gates_strict(_W: Any) -> Any:
    return gates(_W, (1, 0))


@gate_weights.mistake(NO_BIAS, "Each gate needs three weights. The first is its bias.")
def gates_without_bias(_W: Any) -> Any:
    return _W[:, 1:]


@gate_weights.mistake(BIAS_LAST, "These weights have the bias last. Here it comes first.")
def gates_bias_last(_W: Any) -> Any:
    return gates(_W)[:, [1, 2, 0]]


@gate_weights.also_right
def gates_on_the_line(_W: Any) -> Any:
    return gates(_W, (0, -1))


# Exercise 1.4


def lock_cases(rng: np.random.Generator) -> Cases:
    for pattern in ([1], [0], [1, 0], [1, 1], [0, 0], [1, 0, 1]):
        yield (np.array(pattern),)
    # The same counts in every draw: a rounding fault such as 5 × 0.2 < 1 shows before marking.
    for on, off in ((1, 3), (2, 3), (3, 1), (4, 1), (5, 1)):
        yield (rng.permutation([1] * on + [0] * off),)


lock_weights = Exercise(
    "lock_weights",
    lock_cases,
    hints=[
        "Choose the weights so that the pattern has a larger sum than any other setting. Leave "
        "the bias for last.",
        "Flipping any one switch away from the pattern must lower the sum. What sign does that "
        "ask of a switch that should be on? And of one that should be off?",
        "Work out the pattern's sum without the bias; it depends on the pattern. Choose the bias "
        "so that this sum just fires.",
    ],
)


@lock_weights.mistake(
    "ignored the switches that must be off",
    "A switch that should be off has the weight 0, so turning it on leaves the lock open.",
)
def lock_without_inhibition(pattern: Any) -> Any:
    return [-sum(pattern), *pattern]


@lock_weights.mistake(
    "ignored the switches that must be off",
    "A switch that should be off has the weight 0, so turning it on leaves the lock open.",
)
def lock_without_inhibition_by_a_half(pattern: Any) -> Any:
    return [0.5 - sum(pattern), *pattern]


@lock_weights.mistake(
    "set the bias by the number of switches",
    "Your bias asks every switch to add to the sum. A switch that is off adds nothing.",
)
def lock_by_length(pattern: Any) -> Any:
    return [-len(pattern), *(2 * pattern - 1)]


@lock_weights.mistake(
    TIE, "A setting that is one switch away reaches a sum of 0, and opens it.", share=0.5
)
def lock_strict(pattern: Any) -> Any:
    return [1 - sum(pattern), *(2 * pattern - 1)]


@lock_weights.mistake(BIAS_LAST, "Your bias stands last. Here it comes first.")
def lock_bias_last(pattern: Any) -> Any:
    return [*(2 * pattern - 1), -sum(pattern)]


@lock_weights.mistake(
    "gave every lock the same bias",
    "Your bias is the same for every pattern. But the pattern's own sum is not.",
)
def lock_with_bias_zero(pattern: Any) -> Any:
    return [0, *(2 * pattern - 1)]


@lock_weights.mistake(
    "gave every lock the same bias",
    "Your bias is the same for every pattern. But the pattern's own sum is not.",
)
def lock_with_bias_minus_one(pattern: Any) -> Any:
    return [-1, *(2 * pattern - 1)]


@lock_weights.mistake(
    "gave every lock the same bias",
    "Your bias is the same for every pattern. But the pattern's own sum is not.",
)
def lock_with_bias_minus_a_half(pattern: Any) -> Any:
    return [-0.5, *(2 * pattern - 1)]


@lock_weights.mistake(
    "used the bias as a threshold",
    "Your bias is the sum that has to be reached. But a bias is added to the sum.",
)
def lock_with_a_threshold(pattern: Any) -> Any:
    return [sum(pattern), *(2 * pattern - 1)]


@lock_weights.mistake(
    NO_BIAS, "You have a weight for each switch. The bias must go in front of them."
)
def lock_without_bias(pattern: Any) -> Any:
    return 2 * pattern - 1


@lock_weights.mistake(
    "treated an array as a list", "With an array, + adds numbers and does not join. Use np.append."
)
def lock_added_to_a_list(pattern: Any) -> Any:
    return [-sum(pattern)] + (2 * pattern - 1)


@lock_weights.also_right
def lock_on_the_line(pattern: Any) -> Any:
    return [-sum(pattern)] + [1 if on else -1 for on in pattern]


@lock_weights.also_right
def lock_with_a_veto(pattern: Any) -> Any:
    return (1 - 2 * pattern.sum(), *np.where(pattern, 2, -100))


# Exercise 1.5


def activation_cases(rng: np.random.Generator) -> Cases:
    yield 2.0, 0.5, 1.0
    for v in (-3, -0.5, -HAIR, 0, 0.25, 0.75, 1, 1.5, 4):
        gain, shift = rng.choice([0.5, 2, 4]), float(halves(rng))
        yield shift + v / gain, gain, shift


four_outputs = Exercise(
    "four_outputs",
    activation_cases,
    parts="items",
    hints=[
        "Work out v first. All four functions act on v, not on u.",
        "The semilinear function has three cases. Use if and elif, or min and max.",
    ],
)


def four(v: float) -> list[float]:
    return [v >= 0, np.clip(v, 0, 1), 1 / (1 + math.exp(-v)), math.tanh(v)]


@four_outputs.mistake(TIE, "Your threshold gives 0 when v is exactly 0. It should give 1.")
def four_strict(u: float, gain: float, shift: float) -> Any:
    return [u > shift, *four(gain * (u - shift))[1:]]


@four_outputs.mistake("ignored gain and shift", "Your functions act on u. They should act on v.")
def four_of_u(u: float, gain: float, shift: float) -> Any:
    return four(u)


@four_outputs.mistake("did not shift the threshold", "The threshold acts on v too, not on u.")
def four_threshold_of_u(u: float, gain: float, shift: float) -> Any:
    return [u >= 0, *four(gain * (u - shift))[1:]]


@four_outputs.mistake(
    "applied the gain before the shift", "Check the brackets in v: the gain acts on the shift too."
)
def four_without_brackets(u: float, gain: float, shift: float) -> Any:
    return four(gain * u - shift)


@four_outputs.mistake("shifted the wrong way", "v must be 0 when u equals the shift. Yours is not.")
def four_shift_added(u: float, gain: float, shift: float) -> Any:
    return four(gain * (u + shift))


@four_outputs.mistake("left out the saturation", "Your semilinear output goes on rising past 1.")
def four_unsaturated(u: float, gain: float, shift: float) -> Any:
    step, _, *smooth = four(v := gain * (u - shift))
    return [step, max(v, 0), *smooth]


@four_outputs.mistake(
    "mirrored the logistic function", "Your logistic function falls as v grows. Check its exponent."
)
def four_mirrored(u: float, gain: float, shift: float) -> Any:
    step, ramp, logistic, tanh = four(gain * (u - shift))
    return [step, ramp, 1 - logistic, tanh]


@four_outputs.mistake("rounded the outputs", "Return the outputs with all their digits.")
def four_rounded(u: float, gain: float, shift: float) -> Any:
    return np.round(four(gain * (u - shift)), 3)


@four_outputs.mistake(
    "lost a pair of brackets",
    "Your logistic function exceeds 1. Its whole denominator needs brackets.",
)
def four_unbracketed(u: Any, gain: Any, shift: Any) -> Any:
    step, ramp, _, tanh = four(v := gain * (u - shift))
    return [step, ramp, 1 + math.exp(-v), tanh]


@four_outputs.mistake("rounded e", "2.718 is only the start of e. np.exp(v) has all its digits.")
def four_with_a_short_e(u: Any, gain: Any, shift: Any) -> Any:
    step, ramp, _, tanh = four(v := gain * (u - shift))
    return [step, ramp, 1 / (1 + 2.718**-v), tanh]


@four_outputs.mistake("took tan for tanh", "np.tan is the tangent of an angle. You need np.tanh.")
def four_with_tan(u: Any, gain: Any, shift: Any) -> Any:
    return [*four(v := gain * (u - shift))[:3], math.tan(v)]


@four_outputs.mistake(
    "misused an operator or function",
    "Two common causes: a power is ** in Python, not ^; and the larger of two numbers is "
    "max(a, b), not np.max(a, b).",
)
def four_with_a_caret(u: Any, gain: Any, shift: Any) -> Any:
    return math.e ^ u


@four_outputs.also_right
def four_from_the_table(u: float, gain: float, shift: float) -> Any:
    v = gain * (u - shift)
    up, down = math.e**v, math.e**-v
    ramp = 0 if v <= 0 else v if v < 1 else 1
    return u >= shift, ramp, up / (up + 1), (up - down) / (up + down)


# Exercise 1.6


def fan_cases(rng: np.random.Generator) -> Cases:
    yield 0.0, 1.0
    yield 2.0, 6.0
    for width in (0.5, 2, 5, 8):
        low = float(rng.integers(10, 30))
        yield low, low + width


fan_settings = Exercise(
    "fan_settings",
    fan_cases,
    hints=[
        "The semilinear function starts to rise at v = 0, and saturates at v = 1.",
        "So gain·(u − shift) must be 0 at u = low, and 1 at u = high. Solve the first equation "
        "first.",
    ],
)


@fan_settings.mistake(
    "took the width for the gain",
    "A wider range needs a gentler slope, so a smaller gain.",
    share=0.5,
)
def fan_width(low: float, high: float) -> Any:
    return [high - low, low]


@fan_settings.mistake(
    "centred the ramp on the shift",
    "The logistic function is centred on the shift, but the semilinear one is not.",
    share=0.5,
)
def fan_centred(low: float, high: float) -> Any:
    return [1 / (high - low), (low + high) / 2]


@fan_settings.mistake(
    "shifted the wrong way", "The formula for v already subtracts the shift.", share=0.5
)
def fan_negative(low: float, high: float) -> Any:
    return [1 / (high - low), -low]


@fan_settings.mistake(
    "measured the ramp from zero",
    "Your gain suits a ramp that starts at 0. This one starts at low.",
    share=0.5,
)
def fan_from_zero(low: float, high: float) -> Any:
    return [1 / high, low]


@fan_settings.mistake("swapped gain and shift", "The gain comes first, then the shift.")
def fan_swapped(low: float, high: float) -> Any:
    return [low, 1 / (high - low)]


@fan_settings.mistake(
    "lost a pair of brackets",
    "Python divides before it subtracts. Your gain needs brackets.",
    share=0.5,
)
def fan_unbracketed(low: Any, high: Any) -> Any:
    return [1 / high - low, low]


@fan_settings.mistake(
    "took the top of the ramp for the gain", "The gain is the slope of the ramp, not a temperature."
)
def fan_ends(low: Any, high: Any) -> Any:
    return [high, low]


@fan_settings.also_right
def fan_as_a_tuple(low: float, high: float) -> Any:
    return (high - low) ** -1, low


# Exercise 1.7


def layer_cases(rng: np.random.Generator) -> Cases:
    yield np.array([[1.0, 3, -2], [-1, 0, 2]]), np.array([0, 1])
    for neurons, n in ((2, 1), (3, 2), (2, 3), (4, 3), (5, 2), (6, 4)):
        W, x = halves(rng, neurons, n), halves(rng, n)
        u = rng.permutation([0, -0.5, *halves(rng, neurons - 2)])
        yield np.column_stack([u - W @ x, W]), x
    yield np.column_stack([u - HAIR - W @ x, W]), x


layer_output = Exercise(
    "layer_output",
    layer_cases,
    hints=[
        "Each row of W is the w of one neuron, and every neuron gets the same x.",
        "Start with an empty list, append one output for each row, and return it after the loop.",
    ],
)


def sums(W: Any, x: Any) -> Any:
    return W @ np.append(1, x)


@layer_output.mistake(
    TIE, "A neuron of your layer stays silent when its sum is exactly 0.", share=0.5
)
def layer_strict(W: Any, x: Any) -> Any:
    return sums(W, x) > 0


@layer_output.mistake(NO_BIAS, "Your sums lack the biases, which are the first column of W.")
def layer_without_bias(W: Any, x: Any) -> Any:
    return W[:, 1:] @ x >= 0


@layer_output.mistake(BIAS_LAST, "You take the last weight of a row as its bias. It is the first.")
def layer_bias_last(W: Any, x: Any) -> Any:
    return W @ np.append(x, 1) >= 0


@layer_output.mistake(
    "returned the sum as the class", "These are the sums. Return 0 or 1 for each."
)
def layer_sums(W: Any, x: Any) -> Any:
    return sums(W, x)


@layer_output.mistake(EARLY, "Only the first neuron answers. Is your return inside the loop?")
def layer_first_only(W: Any, x: Any) -> Any:
    return sums(W, x)[:1] >= 0


@layer_output.mistake(
    "carried the sum over", "Each neuron's sum starts where the last one ended. Start it afresh."
)
def layer_running_sum(W: Any, x: Any) -> Any:
    return np.cumsum(sums(W, x)) >= 0


@layer_output.mistake(
    "kept only the last neuron",
    "Only the last neuron answers. Do you start your list afresh inside the loop, or append "
    "after it?",
)
def layer_last_only(W: Any, x: Any) -> Any:
    return sums(W, x)[-1:] >= 0


@layer_output.mistake(
    "gave one neuron the whole layer",
    "Most likely a neuron gets the whole of W where it needs one row, or a row meets an x "
    "that is one entry shorter.",
)
def layer_as_one_neuron(W: Any, x: Any) -> Any:
    return [1 if (W[0] + sum(W[1:] * x[0])) >= 0 else 0 for _ in W]


@layer_output.mistake(
    "gave one neuron the whole layer", "A neuron gets the whole of W where it needs one row."
)
def layer_as_one_looping_neuron(W: Any, x: Any) -> Any:
    u = W[0] + sum(W[j + 1] * x[j] for j in range(len(x)))
    return [1 if u >= 0 else 0 for _ in W]


@layer_output.also_right
def layer_at_once(W: Any, x: Any) -> Any:
    return W[:, 0] + W[:, 1:] @ x >= 0


@layer_output.also_right
def layer_row_by_row(W: Any, x: Any) -> Any:
    return tuple(float(row[0] + sum(row[1:] * x) >= 0) for row in W)


# Exercise 1.8. The judge in properties.py explains any other wrong weights.


def two_levels(rng: np.random.Generator) -> dict[str, Any] | None:
    """Far enough from 0 and 1 that the sliders' answer does not fit."""
    low, step = rng.integers(-6, 10, 2), rng.integers(1, 3, 2)
    if abs(sum(low)) < 3:
        return None
    X = low + step * CORNERS
    return {"table": np.column_stack([X, data.GATES["XOR"]]), "_X": X}


def strip(_X: Any) -> Any:
    """h1 fires when at least one input is high, and h2 when both are."""
    lowest, *_, highest = _X.sum(axis=1)
    return np.array([[-lowest - 0.5, 1, 1], [0.5 - highest, 1, 1], [-0.5, 1, -1]])


xor_weights = Exercise(
    "xor_weights",
    numbers=two_levels,
    solve=strip,
    variants=48,
    hints=[
        "Sketch your four points. The two with d = 1 lie in a strip between two parallel lines. "
        "Give each hidden neuron one of those lines.",
        'Write x1 + x2 beside each input. Say "exactly one is high" with two simpler conditions on '
        "that number, each of which one neuron can test.",
        "Write down (h1, h2) for each of the four inputs, with d beside it. That is a small truth "
        "table: find the output neuron's weights as in exercise 1.3.",
    ],
)


@xor_weights.mistake(
    "used the same hidden neuron twice", "Equal hidden neurons draw only one line."
)
def xor_untouched() -> Any:
    return [[-0.5, 1, 1]] * 3


@xor_weights.mistake(
    "kept the weights for 0 and 1",
    "That is XOR of zeros and ones. Move the hidden neurons' lines to your own four points.",
)
def xor_unmoved() -> Any:
    return strip(CORNERS)


@xor_weights.mistake(
    "let no hidden neuron inhibit",
    "Both hidden neurons urge the output on, so nothing can switch it off when both inputs are "
    "high.",
)
def xor_all_positive(_X: Any) -> Any:
    return [*strip(_X)[:2], [-0.5, 1, 1]]


@xor_weights.mistake(TIE, "Your network counts on a sum of 0 staying silent.")
def xor_strict(_X: Any) -> Any:
    lowest, _, middle, _ = np.sort(_X.sum(axis=1))
    return [[-lowest, 1, 1], [-middle, 1, 1], [0, 1, -1]]


@xor_weights.mistake(
    "let the hidden layer copy the input", "Your h1 and h2 only say whether x1 and x2 are high."
)
def xor_copied(_X: Any) -> Any:
    x1, x2 = _X.mean(axis=0)
    return [[-x1, 1, 0], [-x2, 0, 1], [-0.5, 1, 1]]


@xor_weights.mistake(
    "swapped the hidden neurons", "Check which of your hidden neurons is h1, and which is h2."
)
def xor_swapped(_X: Any) -> Any:
    return strip(_X)[[1, 0, 2]]


@xor_weights.also_right
def xor_from_two_locks(_X: Any) -> Any:
    _, left, right, _ = _X @ [1, -1]
    return (-right, 1, -1), (left, -1, 1), (-1, 1, 1)
