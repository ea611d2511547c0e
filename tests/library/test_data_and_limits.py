import gzip
import sys
from urllib.error import URLError

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from perceptron_lib import Perceptron, data, limits


@pytest.mark.parametrize(("inputs", "count"), [(1, 4), (2, 14), (3, 104)])
def test_threshold_functions(inputs, count):
    X, tables = data.boolean_inputs(inputs), data.boolean_inputs(2**inputs)
    separable = [limits.separable(X, d) for d in tables]
    assert sum(separable) == count
    assert separable == [Perceptron(max_epochs=40).fit(X, d).converged_ for d in tables]


def test_covers_count():
    points = np.random.default_rng(0).normal(size=(6, 3))
    found = sum(limits.separable(points, d, bias=False) for d in data.boolean_inputs(6))
    assert found == limits.cover_count(6, 3) == 32
    assert limits.cover_fraction(2000, 1000) == 0.5


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.integers(2, 60), st.floats(0.01, 0.9), st.integers(0, 10**6), st.integers(2, 6))
def test_clouds_have_their_margin_and_obey_novikoff(n, gamma, seed, dimensions):
    X, d = data.clouds(n, gamma, seed, dimensions)
    assert limits.margin(X, d) == pytest.approx(gamma)
    model = Perceptron(max_epochs=10**5).fit(X, d)
    assert model.converged_ and model.n_updates_ <= limits.novikoff_bound(X, d) <= 2.001 / gamma**2


def test_margins():
    assert limits.novikoff_bound(*data.gate("AND")) == pytest.approx(51)
    assert limits.widest_weights(*data.gate("AND")) * 17**0.5 == pytest.approx([-3, 2, 2])
    assert limits.margin(*data.gate("AND"), [0, 3, 4]) == -0.8
    assert limits.novikoff_bound(*data.gate("XOR")) == np.inf
    assert not limits.separable(*data.iris("versicolor", "virginica"))


@pytest.mark.parametrize(
    ("X", "d", "answer"),
    [
        ([[1.7e9], [1.7e9 + 1]], [0, 1], True),
        ([[0], [1e15], [1e15 + 1]], [0, 0, 1], True),
        ([[0], [1e-30], [1]], [0, 1, 1], True),
        ([[1.7e9], [1.7e9 + 1], [1.7e9 + 2]], [0, 1, 0], False),
        ([[0.1, 0.2], [0.2, 0.3], [0.3, 0.4]], [0, 1, 0], False),  # on one line, as typed
        ([[0.1, 0.2], [0.2, 0.3 + 1e-15], [0.3, 0.4]], [0, 1, 0], True),
    ],
)
def test_separability_is_exact(X, d, answer):
    assert limits.separable(X, d) == answer


@pytest.mark.parametrize("seed", range(40))
def test_separability_agrees_with_linear_programming_at_any_origin_and_scale(seed):
    rng = np.random.default_rng(seed)
    X, d = rng.integers(4, size=(7, 3)), rng.integers(2, size=7)
    Z = np.insert(X, 0, 1, axis=1) * (2 * d - 1)[:, None]
    answer = linprog(np.zeros(4), -Z, -np.ones(7), bounds=(None, None)).success
    moved = X * 10 ** rng.integers(9, size=3) + rng.integers(10**12, size=3)
    assert limits.separable(X, d) == limits.separable(moved, d) == answer
    assert (limits.margin(X + 10**6, d) > 0) == answer


def test_a_margin_far_from_the_origin():
    assert limits.margin([[1.7e9], [1.7e9 + 1]], [0, 1]) == pytest.approx(0.5 / 1.7e9, 1e-5, 0)


def test_raw_sonar_has_a_thin_margin(public_data):
    assert 0 < limits.margin(*data.sonar(public_data("sonar.csv"), standardise=False)) < 0.002


def test_bars():
    images, labels = data.bars(seed=1)
    assert len(np.unique(images, axis=0)) == 40 and set(images.sum(axis=(1, 2))) == {80}
    assert images.all(axis=2).any(axis=1).tolist() == (labels == 1).tolist()


def test_letters_follow_their_seed():
    images, labels = data.letters("EЖ", 5, seed=1)
    assert images.shape == (10, 20, 20) and np.bincount(labels).tolist() == [5, 5]
    assert np.array_equal(images, data.letters("EЖ", 5, seed=1)[0])
    assert not np.array_equal(images, data.letters("EЖ", 5, seed=2)[0])


def test_mislabel_and_split():
    labels = np.arange(100) % 4
    assert (data.mislabel(labels, 0.3) != labels).sum() == 30
    train, train_labels, test, _ = data.split(np.arange(100), labels, 0.2)
    assert len(test) == 20 and sorted([*train, *test]) == list(range(100))
    assert np.array_equal(train % 4, train_labels)


def test_distorted_copies_differ_but_still_read_the_same():
    images, labels = data.digits()
    assert np.array_equal(data.distort(images[:30, :, 2:], 0), images[:30, :, 2:])
    copies = data.distort(images, 0.5)
    assert set(np.unique(copies)) == {0, 1} and (copies != images).any(axis=(1, 2)).mean() > 0.95
    means = np.array([images[labels == k].mean(axis=0) for k in range(10)])
    nearest = np.square(copies[:, None] - means).sum(axis=(2, 3)).argmin(axis=1)
    assert np.mean(nearest == labels) > 0.8


@pytest.mark.parametrize(("pack", "ending"), [(bytes, ""), (gzip.compress, ".gz"), (bytes, ".gz")])
def test_idx_files(tmp_path, pack, ending):
    pixels = b"\0\0\x08\x03" + np.array([1, 2, 2], ">i4").tobytes() + bytes([0, 127, 128, 255])
    for part in ("train", "t10k"):
        (tmp_path / f"{part}-images.idx3-ubyte{ending}").write_bytes(pack(pixels))
        (tmp_path / f"{part}-labels-idx1-ubyte{ending}").write_bytes(pack(b"\0\0\x08\1\0\0\0\1\7"))
    assert [part.tolist() for part in data.mnist(tmp_path)] == [[[[0, 0], [1, 1]]], [7]] * 2
    (tmp_path / f"t10k-images.idx3-ubyte{ending}").write_bytes(pack(pixels)[:-2])
    with pytest.raises(OSError, match="not a whole IDX file"):
        data.mnist(tmp_path)


def test_without_mnist_the_error_says_how_to_get_it(tmp_path, monkeypatch):
    def offline(*arguments, **options):
        raise URLError("no network")

    monkeypatch.setattr("sklearn.datasets.fetch_openml", offline)
    for folder in (None, tmp_path):
        with pytest.raises(OSError, match="Download MNIST's four files"):
            data.mnist(folder)


def test_sonar_as_a_spreadsheet_saves_it(tmp_path):
    file = tmp_path / "sonar.csv"
    file.write_bytes(("\ufeff" + "0.1," * 60 + '"R"\r\n' + "0.3," * 60 + "M\r\n\r\n").encode())
    X, d = data.sonar(file)
    assert X[:, 0] == pytest.approx([-1, 1]) and d.tolist() == [0, 1]
    file.write_text("a,b\n1,2\n")
    with pytest.raises(ValueError, match="60 numbers, then R or M"):
        data.sonar(file)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: data.gate("IMPLY"), "one of AND, .* got 'IMPLY'"),
        (lambda: data.clouds(margin=1), "between -1 and 1"),
        (lambda: data.letters("EE"), "different letters"),
        (lambda: data.letters("E X"), "visible"),
        (lambda: data.letters(jitter="wild"), "light, heavy"),
        (lambda: data.iris("rose"), "setosa"),
        (lambda: data.distort(np.full((1, 4, 4), 255)), "from 0 to 1"),
        (lambda: limits.widest_weights(*data.gate("XOR")), "no margin"),
        (lambda: limits.margin([[1e15], [1e15 + 1]], [0, 1]), "too thin"),
        (lambda: limits.separable([[2**60], [2**60 + 1]], [0, 1]), "more digits"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_packed_data_stands_in_for_scikit_learn(tmp_path, monkeypatch):
    expected, files = [*data.iris(), *data.digits(8, grey=True)], data.files_to_pack()
    monkeypatch.setattr(data, "__file__", tmp_path / "data.py")
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(FileNotFoundError, match="handout again, or install scikit-learn"):
        data.iris()
    (tmp_path / "datasets").mkdir()
    for name, content in files.items():
        assert b"CC BY 4.0" in content
        (tmp_path / name).write_bytes(content)
    assert all(map(np.array_equal, expected, [*data.iris(), *data.digits(8, grey=True)]))
    assert data.files_to_pack() == files
