import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perceptron_lib import Perceptron, Trace, activations, data, neuron, rule, trace

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def naive(X, d, w, max_epochs, rate=1.0):
    w, counts = [float(value) for value in w], []
    while len(counts) < max_epochs and counts[-1:] != [0]:
        counts.append(0)
        for row, answer in zip(X.tolist(), d, strict=True):
            x, u = [1.0, *row], 0.0
            for weight, value in zip(w, x, strict=True):
                u += weight * value
            if (u >= 0) != answer:
                w = [a + rate * b if answer else a - rate * b for a, b in zip(w, x, strict=True)]
                counts[-1] += 1
    return w, counts


def test_activations():
    u = [-1e308, -1, 0, 0.25, 1e308]
    assert activations.threshold(u).tolist() == [0, 0, 1, 1, 1]
    assert activations.semilinear(u).tolist() == [0, 0, 0, 0.25, 1]
    assert activations.logistic(u) == pytest.approx([0, 0.268941, 0.5, 0.562177, 1], abs=1e-6)
    assert activations.tanh(u) == pytest.approx([-1, -0.761594, 0, 0.244919, 1], abs=1e-6)
    for f in activations.ACTIVATIONS.values():
        assert f(1.25, gain=2, shift=1) == f(0.5)


def test_a_neuron_fires_at_zero_and_a_layer_makes_xor():
    X, d = data.gate("XOR")
    assert neuron.weighted_sum([-3, 2, 1], [1, 1]) == 0
    assert neuron.output([-3, 2, 1], [1, 1]) == 1
    assert neuron.output([-3, 2, 1], [1, 1], activations.logistic) == 0.5
    hidden = neuron.layer([[-1, 1, 1], [1, -1, -1]], X)
    assert neuron.output([-2, 1, 1], hidden).tolist() == d.tolist()


@pytest.mark.parametrize(
    ("gate", "weights", "epochs", "updates"),
    [
        ("AND", [-3, 2, 1], 6, 11),
        ("OR", [-1, 1, 1], 4, 5),
        ("NAND", [2, -2, -1], 6, 10),
        ("XOR", None, 100, 398),
    ],
)
def test_gates(engine, gate, weights, epochs, updates):
    model, run = Perceptron().fit(*data.gate(gate)), rule.train(*data.gate(gate))
    known = epochs, updates, weights is not None
    assert (model.n_epochs_, model.n_updates_, model.converged_) == known
    assert (run.n_epochs, run.n_updates, run.converged) == known
    assert model.weights_.tolist() == run.weights.tolist() == (weights or run.weights.tolist())
    assert model.mistakes_ == run.mistakes


def test_iris(engine):
    model = Perceptron().fit(*data.iris())
    assert (model.n_epochs_, model.n_updates_) == (4, 5)


def test_sonar(public_data):
    X, d = data.sonar(public_data("sonar.csv"))
    model = Perceptron(max_epochs=5000, progress=False).fit(X, d)
    assert (model.n_epochs_, model.n_updates_, model.score(X, d)) == (2617, 37336, 1)


@quick
@given(st.integers(0, 10**6), st.integers(1, 140), st.sampled_from([1, 0.1]), st.booleans())
def test_fit_equals_the_formula_and_a_naive_loop_bit_for_bit(engine, seed, features, rate, single):
    # Tenths give many sums that are 0 on paper, and round by the order of adding.
    rng = np.random.default_rng(seed)
    X = (rng.integers(-2, 3, (60, features)) / 10).astype(np.float32 if single else float)
    d, w0 = rng.integers(2, size=60), rng.integers(-2, 3, features + 1) / 100
    w0[0] = 0
    model = Perceptron(w0, max_epochs=6, rate=rate).fit(X, d)
    assert (model.weights_.tolist(), model.mistakes_) == naive(X, d, w0, 6, rate)
    run = rule.train(X, d, w0, 6, rate)
    assert (model.weights_.tolist(), model.mistakes_) == (run.weights.tolist(), run.mistakes)


@quick
@given(st.integers(0, 10**6), st.integers(2, 40))
def test_training_and_predicting_round_a_tie_the_same_way(engine, seed, features):
    rng = np.random.default_rng(seed)
    X, w = rng.integers(-1, 2, (200, features)) / 10, rng.integers(-3, 4, features + 1) / 10
    w[0] = 0
    d = [naive(x[None], [1], w, 1)[1] == [0] for x in X]
    model = Perceptron(w).fit(X, d)
    assert model.mistakes_ == [0]
    assert model.predict(X).tolist() == d


@pytest.mark.parametrize("inputs", [9, 50])
def test_each_neuron_of_a_layer_learns_for_itself(engine, inputs):
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(50, inputs)), rng.integers(3, size=50)
    W0 = rule.random_weights(inputs, 3, seed=4)
    model = Perceptron("random", max_epochs=5, random_state=4).fit(X, labels)
    assert model.weights_.tolist() == [naive(X, labels == k, W0[k], 5)[0] for k in range(3)]
    run = rule.train(X, np.eye(3)[labels], W0, 5)
    assert (run.weights.tolist(), run.mistakes) == (model.weights_.tolist(), model.mistakes_)


def test_a_trace_of_a_function_that_works_in_place():
    def in_place(w, x, d):
        error = d - (w[0] + w[1:] @ x >= 0) * 1
        w += error * np.r_[1, x]
        x[:] = 9
        return w

    X, d = data.gate("AND")
    w0 = np.zeros(3)
    run = Trace.record(in_place, X, d, w0)
    assert np.array_equal(run.history, rule.train(X, d).history)
    assert not w0.any() and np.array_equal(X, data.gate("AND")[0])
    assert [tick.case for tick in run[:4]] == ["subtract", "keep", "keep", "add"]
    assert (run[4].epoch, run[4].sample, run[4].u, run[4].y) == (2, 0, 0, 1)


def test_a_long_trace_prints_its_two_ends():
    lines = repr(rule.train(*data.gate("XOR"))).splitlines()
    assert (
        lines[0] == "Trace (ticks: 400, epochs: 100, updates: 398, mistakes in the last epoch: 4)"
    )
    assert [line.split()[0] for line in lines[13:16]] == ["12", "…", "389"]


def test_a_trace_has_a_size_limit(monkeypatch):
    monkeypatch.setattr(trace, "MAX_TICKS", 40)
    with pytest.raises(ValueError, match="at most 40 ticks"):
        rule.train(*data.gate("XOR"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, d: neuron.output([1, 1], X), "expected 3 weights .* got 2"),
        (lambda X, d: neuron.output([1, 0, 0], [1, np.inf]), "NaN or infinity"),
        (lambda X, d: neuron.layer([1, 1, 1], X), "2 dimension"),
        (lambda X, d: activations.tanh("u"), "must hold numbers"),
        (lambda X, d: rule.step([0, 0], [1, 1], 1), r"shape \(3,\), got \(2,\)"),
        (lambda X, d: rule.train(X, 2 * d - 1), "only 0 and 1, got -1"),
        (lambda X, d: rule.train(X, d[:3]), "each of 4 samples, got 3"),
        (lambda X, d: rule.train(X[:0], d[:0]), "empty"),
        (lambda X, d: rule.train(X, d, np.zeros((2, 3))), "shape"),
        (lambda X, d: rule.train(X, d, max_epochs=0), "max_epochs .* got 0"),
        (lambda X, d: Trace.record(lambda w, x, d: None, X, d), "return the new weights"),
        (lambda X, d: Trace.record(lambda w, x, d: w[1:], X, d), r"\(3,\), got \(2,\)"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call(*data.gate("AND"))


@pytest.mark.parametrize("shape", [(30_000, 200), (3, 600_000)])
def test_a_table_of_bytes_is_predicted_without_a_copy_in_double_precision(shape):
    X = np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8)
    model = Perceptron(max_epochs=1).fit(X[:3], [0, 1, 0])
    tracemalloc.start()
    u = model.decision_function(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(u, model.weights_[0] + X @ model.weights_[1:])
    assert peak < 12e6
