"""The neuron, its activation functions, and XOR from three neurons."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _expect as expect
from .. import data, neuron
from .._expect import Array
from ..activations import ACTIVATIONS
from ..language import later, tr
from ..plots import FAINT, FIRES
from . import drawing as dr
from .exhibit import Exhibit
from .student import StudentFunction

INPUTS = data.boolean_inputs(2)
TARGETS = data.GATES | {"IMPLIES": (1, 1, 0, 1)}
WEIGHTS = (later("w₀ (bias)"), "w₁", "w₂")
TITLES = later("threshold"), later("semilinear"), later("logistic"), later("tanh")  # of ACTIVATIONS


def three_weights(name: str, w: ArrayLike) -> Array:
    if len(w := expect.numbers(name, w, 1)) != 3:
        raise ValueError(f"{name}: expected 3 weights, the bias first, got {len(w)}")
    return w.astype(float)


def weight_sliders(exhibit: Exhibit, w: ArrayLike, names: Any = WEIGHTS) -> list[Any]:
    pairs = zip(names, three_weights("weights", w), strict=True)
    return [exhibit.slider(tr(name), weight, -3, 3, 0.5) for name, weight in pairs]


def values(sliders: list[Any]) -> Array:
    return np.array([slider.value for slider in sliders])


def _fire(output: StudentFunction, w: Array, x: Array) -> Array:
    where = tr("at w = {w} and x = {x}", w=dr.vector(w), x=dr.vector(x))
    return output(w, x, rule=neuron.output(w, x), where=where)


def _truth_table(gate: str, y: Array, d: Array, heads: list[str], *columns: Any) -> str:
    verdicts = np.where(y == d, tr("right"), "<b>" + tr("wrong") + "</b>")
    rows = zip(*INPUTS.T, *columns, y, d, verdicts, strict=True)
    total = dr.paragraphs(tr("{gate}: {right} of 4 right.", gate=gate, right=np.sum(y == d)))
    return dr.table(("x₁", "x₂", *heads, "y", "d", ""), rows) + total


class Neuron(Exhibit):
    """A neuron's line and truth table, with sliders for its weights."""

    width = 4.3

    def __init__(
        self, neuron_output: Any = None, *, gate: str = "AND", weights: ArrayLike = (-0.5, 1, 1)
    ) -> None:
        super().__init__()
        self.output = self.function("neuron_output", neuron_output)
        self.weights = weight_sliders(self, weights)
        self.gate = self.choice(tr("target"), gate, {name: name for name in TARGETS})
        self.open()

    def scene(self) -> None:
        self.ax = dr.plane(self.panels(1, top=0.96)[0], -1, 2)
        fires = {"ls": "", "marker": "s", "ms": 13, "color": FIRES}
        looks = {"u = 0": dr.SOLID, "u ≥ 0": fires, tr("wrong"): dr.RING}
        dr.legend(self.ax, dr.CLASSES | looks, beside=True)

    def draw(self) -> str:
        w, X, d = values(self.weights), INPUTS, np.array(TARGETS[self.gate.value])
        dr.boundary(self.ax, w, shade=True)
        dr.points(self.ax, X, d)
        y = np.array([_fire(self.output, w, x) for x in X])
        dr.rings(self.ax, X[y != d])
        sums = (f"{dr.formula(w, map(str, x))} = {dr.number(neuron.weighted_sum(w, x))}" for x in X)
        top = dr.paragraphs(
            f"<b>u = {dr.formula(w)}</b>", tr("y = 1 when u ≥ 0: the arrow's side.")
        )
        return top + _truth_table(self.gate.label, y, d, ["u"], sums)


class Activations(Exhibit):
    """The four activation functions, with sliders for gain and shift."""

    def __init__(self) -> None:
        super().__init__()
        self.gain = self.slider(tr("gain"), 1, 0.2, 10, 0.2)
        self.shift = self.slider(tr("shift"), 0, -3, 3, 0.25)
        self.u = self.slider("u", 0.5, -4, 4, 0.25)
        self.open()

    def scene(self) -> None:
        self.axes = self.panels(1, 1, 1, 1)
        for ax, name in zip(self.axes, map(tr, TITLES), strict=True):
            ax.set(xlim=(-4.2, 4.2), ylim=(-1.1, 1.1), yticks=(-1, 0, 1), xlabel="u", title=name)
            ax.set_xticks(range(-4, 5, 2))
            ax.grid(color=FAINT, linewidth=0.6)
        self.axes[0].set_ylabel("y")

    def draw(self) -> str:
        gain, shift, u = self.gain.value, self.shift.value, self.u.value
        line, outputs = np.linspace(-4, 4, 641), []
        for ax, name, f in zip(self.axes, map(tr, TITLES), ACTIVATIONS.values(), strict=True):
            y = f(u, gain, shift)
            dr.line(ax, line, f(line, gain, shift), dr.stroke(0))
            dr.line(ax, u, y, dr.DOT)
            outputs.append(f"{name} <b>{dr.in_prose(round(y, 3))}</b>")
        shifted = f"{dr.in_prose(u)} {'+' if shift < 0 else '−'} {dr.in_prose(abs(shift))}"
        return dr.paragraphs(
            tr(
                "Each function gets gain·(u − shift) = {gain}·({shifted}) = {v}.",
                gain=dr.in_prose(gain),
                shifted=shifted,
                v=dr.in_prose(gain * (u - shift)),
            ),
            tr("At the dot: {outputs}.", outputs=", ".join(outputs)),
        )


class XORNetwork(Exhibit):
    """Two hidden neurons and an output neuron, to be set by hand to compute XOR."""

    width = 5.7

    def __init__(self, neuron_output: Any = None) -> None:
        super().__init__()
        self.output = self.function("neuron_output", neuron_output)
        self.weights = [
            weight_sliders(self, (-0.5, 1, 1), [f"{name}: {w}" for w in ("w₀", "w₁", "w₂")])
            for name in ("h₁", "h₂", "y")
        ]
        self.open()

    def scene(self) -> None:
        left, right = self.panels(1, 1, wspace=0.3)
        self.inputs, self.hidden = dr.plane(left, -0.7, 1.7), dr.plane(right, -0.7, 1.7, "h")
        dr.legend(left, {"h₁": dr.SOLID, "h₂": dr.stroke(2)})
        dr.legend(right, {"y": dr.SOLID} | dr.CLASSES)

    def draw(self) -> str:
        (X, d), (w1, w2, v) = data.gate("XOR"), map(values, self.weights)
        dr.boundary(self.inputs, w1)
        dr.boundary(self.inputs, w2, dr.stroke(2))
        dr.points(self.inputs, X, d)
        H = np.array([[_fire(self.output, w, x) for w in (w1, w2)] for x in X])
        y = np.array([_fire(self.output, v, h) for h in H])
        dr.boundary(self.hidden, v, shade=True)
        # Both classes can land on one corner, so the circle is drawn larger than the triangle.
        for k, size in ((0, 15), (1, 10)):
            dr.line(self.hidden, H[d == k, 0], H[d == k, 1], dr.dot(k, size))
        for h in np.unique(H, axis=0):
            names = " ".join(f"{a}{b}" for a, b in X[(h == H).all(axis=1)])
            dr.write(self.hidden, h[0], h[1] + 0.18, names, (0.5, 0))
        top = dr.paragraphs(tr("An arrow points to the side that fires."))
        return top + _truth_table("XOR", y, d, ["h₁", "h₂"], *H.T)
