import signal
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer
from sklearn.utils.estimator_checks import check_estimator

from perceptron_lib import Perceptron, SARPerceptron, data
from perceptron_lib.models import progress

pytestmark = pytest.mark.parametrize("Model", [Perceptron, SARPerceptron])

# scikit-learn gives a sum of exactly 0 to the first class. In this course it fires.
EXCEPTIONS = {
    Perceptron: set(),
    SARPerceptron: {"check_classifiers_classes", "check_classifiers_train"},
}


@pytest.fixture(scope="module")
def letters():
    images, labels = data.letters("ABC", 12, size=10)
    return images.reshape(len(images), -1), labels


def test_scikit_learns_checks(Model):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*does not inherit from")
        results = check_estimator(Model(max_epochs=20), on_fail=None, on_skip=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert len(results) > 45
    assert set(failed) == EXCEPTIONS[Model], failed


def test_the_tie_is_the_only_cause_of_those_exceptions(Model, monkeypatch):
    sums = Model.decision_function
    monkeypatch.setattr(Model, "decision_function", lambda self, X: sums(self, X) + 1e-9)
    with pytest.warns(UserWarning, match="does not inherit from"):
        results = check_estimator(Model(max_epochs=5), on_skip=None)
    assert EXCEPTIONS[Model] < {r["check_name"] for r in results if r["status"] == "passed"}


def test_pipelines_and_searches(Model, letters):
    X, labels = letters
    pipeline = make_pipeline(Binarizer(threshold=100), Model())
    assert cross_val_score(pipeline, 255 * X, labels, cv=3).mean() > 0.8
    search = GridSearchCV(Model(), {"max_epochs": [1, 30]}, cv=3).fit(X, labels)
    assert repr(search.best_estimator_) == f"{Model.__name__}(max_epochs=30)"


def test_any_container_gives_the_same_model(Model, engine, letters):
    X, labels = letters
    expected = Model().fit(X, labels).decision_function(X)
    tables = [X.astype(dtype) for dtype in (bool, "u1", "f2", "f4", ">f8", object)]
    frame = pd.DataFrame(X)
    tables += [
        X.tolist(),
        np.asfortranarray(X),
        X.repeat(2, 1)[:, ::2],
        frame,
        frame.astype("Int8"),
    ]
    for table in tables:
        assert np.array_equal(Model().fit(table, labels).decision_function(table), expected)


@pytest.mark.parametrize(
    "names", [["а", "б", "в"], [-1, 1], [False, True], [2.0, 7.0], [b"x", b"y"]]
)
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
def test_any_labels_survive_saving(Model, letters, names, container, tmp_path):
    X, labels = letters
    y = [names[label % len(names)] for label in labels]
    model = Model(max_epochs=np.int64(99)).fit(X, container(y))
    model.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    assert model.predict(X).tolist() == loaded.predict(X).tolist() == y
    assert (loaded.get_params(), loaded.mistakes_) == (model.get_params(), model.mistakes_)
    assert loaded.partial_fit(X, y).mistakes_ == [*model.mistakes_, 0]


def test_only_a_saved_model_loads(Model, letters, tmp_path):
    Other, file = ({Perceptron, SARPerceptron} - {Model}).pop(), tmp_path / "model.npz"
    Other().fit(*letters).save(file)
    with pytest.raises(ValueError, match=f"holds a {Other.__name__}"):
        Model.load(file)
    Model().fit(*letters).save(file)
    whole, state = file.read_bytes(), dict(np.load(file))
    changes = [{"classes_": np.array([{}])}, {"classes_": [0, 1]}]
    if Model is SARPerceptron:
        changes.append({"excitatory": state["excitatory"] + 100})
    for change in changes:
        np.savez(file, **state | change)
        with pytest.raises(ValueError, match="is not a saved"):
            Model.load(file)
    for content in (b"", b"text", whole[: len(whole) // 2]):
        file.write_bytes(content)
        with pytest.raises(ValueError, match="is not a saved"):
            Model.load(file)


def test_batches_equal_one_epoch(Model, engine, letters):
    X, labels = letters
    streamed, whole = Model(), Model(max_epochs=1).fit(X, labels)
    for batch in np.split(np.arange(len(X)), [1, 20]):
        streamed.partial_fit(X[batch], labels[batch], classes=[0, 1, 2])
    assert np.array_equal(streamed.decision_function(X), whole.decision_function(X))
    assert streamed.n_updates_ == whole.n_updates_
    with pytest.raises(ValueError, match=r"among \[0, 1, 2\], got 3"):
        streamed.partial_fit(X, labels + 1)


def test_columns_in_another_order_are_refused(Model, letters):
    frame = pd.DataFrame(letters[0]).add_prefix("s")
    with pytest.raises(ValueError, match="expected the columns"):
        Model().fit(frame, letters[1]).predict(frame.iloc[:, ::-1])


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0, 1], [1]], [0, 1], "rows of one length"),
        ([[0, 1], [1, np.nan]], [0, 1], r"NaN or infinity at \[1, 1\]"),
        (pd.DataFrame({"a": [0, None], "b": [1, 0]}, dtype="Int8"), [0, 1], "none missing"),
        ([], [], "empty"),
        ([0, 1], [0, 1], "a row for each sample"),
        ([[0], [1]], [0, 1, 1], "each of 2 samples, got 3"),
        ([[0], [1]], [0.5, 1], "continuous values such as 0.5"),
        ([[0], [1]], ["a", np.nan], "none missing"),
        ([[0], [1]], pd.Series(["a", None]), "none missing"),
        ([[0], [1]], ["a", "a"], "two classes or more"),
    ],
)
def test_bad_data_leaves_a_trained_model_whole(Model, letters, X, y, message):
    model = Model().fit(*letters)
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(X, y)
    assert model.score(*letters) == 1


def test_a_long_run_shows_progress_and_can_be_interrupted(Model, engine, monkeypatch):
    rng, lines = np.random.default_rng(0), []
    X, y = rng.integers(2, size=(300, 4)), rng.integers(2, size=300)

    def interrupt_the_second(line, **_):
        lines.append(line)
        if len(lines) == 2:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setattr(progress, "print", interrupt_the_second, raising=False)
    model = Model(max_epochs=10**9)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y)
    assert lines[0].startswith("Epoch") and lines[-1].isspace()
    assert model.n_updates_ == sum(model.mistakes_) > 0 and not model.converged_
    assert model.decision_function(X).any()


@pytest.mark.parametrize("coded", [[-1, 1], [1, 2], ["0", "1"], [-1, -1]])
def test_score_refuses_labels_coded_another_way(Model, coded):
    X, d = data.gate("OR")
    with pytest.raises(ValueError, match=r"labels \[0, 1\] as in training, got"):
        Model().fit(X, d).score(X, np.take(coded, d))


def test_score_counts_a_class_that_training_never_saw_as_wrong(Model, letters):
    X, labels = letters
    model = Model().fit(X[labels < 2], labels[labels < 2])
    assert model.score(X, labels) == pytest.approx(2 / 3)
    assert model.score(X[labels == 1], [True] * 12) == 1
