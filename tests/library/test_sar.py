import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perceptron_lib import SARPerceptron, data, limits, rule, sar
from perceptron_lib.models import a_layer

quick = settings(max_examples=80, derandomize=True, deadline=None, database=None)


def naive(A, labels, forced, margin, max_epochs):
    classes, counts = max(labels) + 1, []
    lambdas = np.zeros((classes, A.shape[1]) if classes > 2 else A.shape[1])
    while len(counts) < (1 if forced else max_epochs) and counts[-1:] != [0]:
        counts.append(0)
        for a, label in zip(A, labels, strict=True):
            u, cut = lambdas @ a, 0 if forced else margin
            if classes == 2:
                sign = 2 * label - 1
                answer = u - cut * (lambdas * a)[lambdas * sign > 0].sum() >= 0
                lambdas += sign * a * (forced or answer != label)
            else:
                u[label] -= cut * abs(u[label])
                answer = u.argmax()
                if forced:
                    lambdas -= a
                    lambdas[label] += 2 * a
                else:
                    lambdas[label] += a
                    lambdas[answer] -= a
            counts[-1] += int(answer != label)
    return lambdas, counts


@pytest.mark.parametrize(
    ("x", "y", "theta", "pa"),
    [
        (7, 3, 1, 0.8281),
        (5, 5, 1, 0.377),
        (3, 7, 1, 0.0547),
        (10, 0, 5, 0.623),
        (50, 50, 1, 0.4602),
    ],
)
def test_excitation_probability(x, y, theta, pa):
    assert round(sar.excitation_probability(x, y, theta), 4) == pa
    images = np.random.default_rng(0).integers(2, size=(400, 20, 20))
    simulated = sar.random_wiring((20, 20), 500, x, y, theta).excite(images).mean()
    assert simulated == pytest.approx(pa, abs=0.015)


def test_connections_are_distinct_even_and_inside_their_window():
    wiring = sar.random_wiring((12, 9), 3000, 3, 5, 2, window=4)
    table = wiring.connections
    assert set((table == 1).sum(axis=1)) == {3} and set((table == -1).sum(axis=1)) == {5}
    rows, columns = np.divmod(np.hstack([wiring.excitatory, wiring.inhibitory]), 9)
    assert np.ptp(rows, axis=1).max() == np.ptp(columns, axis=1).max() == 3
    assert table.any(axis=0).all()
    assert np.abs(sar.random_wiring((3, 3), 9000, 4, 4).connections.mean(axis=0)).max() < 0.05
    assert np.array_equal(wiring.project(np.arange(3000)).ravel(), np.arange(3000) @ table)


@quick
@given(
    seed=st.integers(0, 10**6),
    n=st.sampled_from([20, 63, 64, 65, 130, 257]),
    units=st.sampled_from([1, 63, 64, 65, 700, 1100]),
    x=st.integers(0, 12),
    y=st.integers(1, 12),
    misses=st.sampled_from([0, 0, 0.5, 1, 2, 3, 4, 7, 8, 30]),
    classes=st.sampled_from([2, 2, 3, 16, 17]),
    algorithm=st.sampled_from(sar.ALGORITHMS),
    margin=st.sampled_from([0, 0.1, 0.5]),
)
def test_fit_equals_the_formulas_and_a_naive_loop(
    engine, seed, n, units, x, y, misses, classes, algorithm, margin
):
    rng = np.random.default_rng(seed)
    images, labels = rng.integers(2, size=(n, 30)), rng.permutation(n) % classes
    model = SARPerceptron(units, algorithm, x, y, x - misses, None, margin, 3, seed)
    model.fit(images, labels)
    A = (images @ model.wiring_.connections.T >= x - misses) * 1.0
    lambdas, counts = naive(A, labels, algorithm == "forced", margin, 3)
    assert np.array_equal(model.lambdas_, lambdas) and model.mistakes_ == counts
    assert np.array_equal(model.decision_function(images), A @ lambdas.T)
    assert np.array_equal(model.predict(images), sar.response(lambdas, A))
    if margin == 0 or algorithm == "forced":
        run = sar.train(A, labels, algorithm, max_epochs=3)
        assert np.array_equal(model.lambdas_, run.weights) and model.mistakes_ == run.mistakes


@pytest.mark.parametrize("algorithm", sar.ALGORITHMS)
@pytest.mark.parametrize("alphabet", ["EX", "ABC"])
def test_the_model_and_the_trace_agree(algorithm, alphabet):
    images, labels = data.letters(alphabet, 8)
    model = SARPerceptron(200, algorithm).fit(images, labels)
    run = sar.train(model.wiring_.excite(images), labels, algorithm, step=0.5)
    assert np.array_equal(2 * run.weights, model.lambdas_)
    assert (run.mistakes, run.n_updates) == (model.mistakes_, model.n_updates_)


@quick
@given(st.integers(0, 10**6))
def test_forced_ignores_order_and_correction_is_the_rule(seed):
    rng = np.random.default_rng(seed)
    A, labels, order = rng.integers(2, size=(9, 6)), rng.integers(2, size=9), rng.permutation(9)
    forced = sar.train(A[order], labels[order], "forced").weights
    assert np.array_equal(forced, (2 * labels - 1) @ A)
    for tick in sar.train(A, labels, max_epochs=2):
        assert np.array_equal(tick.after, rule.step(tick.before, tick.x, tick.d, bias=False))


def test_threads_and_memory_change_no_result(engine, monkeypatch):
    rng = np.random.default_rng(0)
    images, labels, results = rng.integers(2, size=(5500, 25)), rng.integers(3, size=5500), []
    for threads, room in [(1, 2**30), (2, 200_000), (5, 0)]:
        monkeypatch.setattr(a_layer, "KEPT_BYTES", room)
        model = SARPerceptron(100, max_epochs=2, n_jobs=threads).fit(images, labels)
        results.append(model.decision_function(images))
    A = model.wiring_.excite(images)
    assert all(np.array_equal(u, A @ naive(A, labels, False, 0, 2)[0].T) for u in results)


@pytest.mark.parametrize("start", [0.1, 2.0**15 - 1, -(2.0**15), 2.0**24])
def test_training_goes_on_exactly_from_edited_coefficients(engine, start):
    images, labels = data.letters("ABC", 1)
    model = SARPerceptron(algorithm="forced").fit(images, labels)
    once, model.lambdas_ = model.lambdas_, np.full((3, 512), start)
    assert model.partial_fit(images, labels).lambdas_ - start == pytest.approx(once, abs=1e-12)


def test_coefficients_and_sums_may_outgrow_any_narrow_type(engine):
    always_excited = {"algorithm": "forced", "excitatory": 1, "inhibitory": 0, "theta": 1}
    model = SARPerceptron(3, **always_excited).fit(np.ones((33_001, 1)), [0] + [1] * 33_000)
    assert model.lambdas_.tolist() == [32_999] * 3
    model = SARPerceptron(200_000, **always_excited).fit(np.ones((3, 1)), [0, 1, 2])
    model.lambdas_[1] = 15_000
    assert model.partial_fit([[1]], [1]).mistakes_[-1] == 0


@pytest.mark.parametrize("units", [2**16, 2**16 + 1])
def test_the_last_a_element_counts(engine, units):
    images = np.random.default_rng(0).integers(2, size=(9, 30))
    model = SARPerceptron(units, "forced", theta=0).fit(images, np.arange(9) % 2)
    A = model.wiring_.excite(images)
    assert A[:, -1].any() and np.array_equal(model.lambdas_, (np.arange(9) % 2 * 2 - 1) @ A)


def test_a_elements_separate_the_bars_and_pixels_do_not():
    images, labels = data.bars()
    assert not limits.separable(images.reshape(40, -1), labels)
    for algorithm in sar.ALGORITHMS:
        model = SARPerceptron(1000, algorithm, 3, 1, 2).fit(images, labels)
        assert model.score(images, labels) == 1


def test_flat_and_grey_images_give_the_same_machine():
    images, labels = data.letters("EX", 10)
    model = SARPerceptron(window=8).fit(images, labels)
    grey = (100 + images.reshape(20, -1)).astype(np.uint8)
    other = SARPerceptron(window=8, lit_above=100.5).fit(grey, labels)
    assert np.array_equal(model.lambdas_, other.lambdas_)


@pytest.mark.parametrize(
    ("paper", "ink", "noise"),
    [(255, 20, 0), (235, 0, 20), (0, 235, 20), (0, 0.4, 0), (0.9, 0.6, 0.05), (-9, -1, 0)],
)
def test_scans_of_any_shades_are_read_as_their_figures(paper, ink, noise, tmp_path):
    images, labels = data.letters("ABC", 10)
    grain = np.random.default_rng(0).integers(21, size=images.shape) / 20
    scans = np.where(images, ink, paper) + noise * grain
    SARPerceptron().fit(scans, labels).save(tmp_path / "model")
    model, clean = SARPerceptron.load(tmp_path / "model"), images if ink > paper else 1 - images
    expected = SARPerceptron().fit(clean, labels).decision_function(clean)
    assert np.array_equal(model.decision_function(scans), expected)
    assert model.score(scans, labels) == 1


def test_images_in_which_the_retina_sees_nothing_are_refused():
    images, labels = data.letters("ABC", 2)
    scans, model = 255 - 235 * images, SARPerceptron().fit(images, labels)
    for call in (
        lambda: model.predict(scans),
        lambda: SARPerceptron().fit(scans, labels).predict(images),
        lambda: model.set_params(lit_above=127).fit(images, labels),
    ):
        with pytest.raises(ValueError, match="sees no figure: the pixels run from"):
            call()
    assert model.set_params(lit_above=None).score(images, labels) == 1
    assert model.predict(0 * images).tolist() == [0] * 6  # a blank page is a figure


def test_mnist(public_data):
    images, labels, _, _ = data.mnist(public_data("mnist"))
    model = SARPerceptron(64_000, "error-correcting", 2, 4, 2, 7, 0.4, 10, progress=False)
    assert (
        model.fit(images[:50_000], labels[:50_000]).score(images[50_000:], labels[50_000:]) > 0.975
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "force"}, "'forced', 'error-correcting', got 'force'"),
        ({"n_units": 0}, "n_units .* got 0"),
        ({"n_units": 10**9}, "100,000,000 connections"),
        ({"excitatory": 2.5}, "whole number"),
        ({"theta": 6}, "no A-element can ever be excited"),
        ({"window": 21}, "does not fit a retina"),
        ({"window": 3}, "10 connections do not fit"),
        ({"margin": 2}, "from 0 to 1, got 2"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        SARPerceptron(**options).fit(*data.bars())


def test_bad_input():
    images, labels = data.bars()
    model = SARPerceptron().fit(images, labels)
    with pytest.raises(ValueError, match=r"\(20, 20\) as in training, got \(10, 40\)"):
        model.predict(images.reshape(-1, 10, 40))
    with pytest.raises(ValueError, match=r"one sample as \[x\]"):
        model.predict(images[0])
    with pytest.raises(ValueError, match="only 0 and 1, got 255"):
        model.wiring_.excite(255 * images)
    with pytest.raises(ValueError, match="label must be from 0 to 1, got -1"):
        sar.forced_step([0, 0], [1, 0], -1)
    model.lambdas_ = model.lambdas_[:100]
    with pytest.raises(ValueError, match=r"shape \(512,\), got \(100,\)"):
        model.predict(images)
