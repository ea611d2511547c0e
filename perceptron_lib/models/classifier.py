"""What the two models share: scikit-learn's conventions, without needing scikit-learn.

Where a message is worded as scikit-learn words it, its `check_estimator` looks for those words.
"""

import json
import sys
import warnings
from dataclasses import dataclass, fields
from io import BytesIO
from math import prod
from pathlib import Path
from typing import Any, ClassVar, Self
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
from numpy.typing import ArrayLike

from .. import _expect as expect
from .._expect import Array

FORMAT = 1  # of saved models


@dataclass(eq=False, repr=False)
class Classifier:
    """A subclass lists its options as fields, and supplies the methods that raise here."""

    _dimensions: ClassVar[tuple[int, ...]] = (2,)

    def _start(self, X: Array, n_outputs: int) -> None:
        """Set the weights from which training starts."""
        raise NotImplementedError

    def _check_options(self) -> None:
        raise NotImplementedError

    def _train(self, X: Array, labels: Array, whole_run: bool) -> None:
        """Go on training, for one epoch or to the end. Labels are places in `classes_`."""
        raise NotImplementedError

    def decision_function(self, X: ArrayLike) -> Array:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train from the start, samples in the order given. If interrupted, keeps its progress."""
        self._check_options()
        table, labels = self._table(X), _labels(y)
        expect.one_each(table, labels)
        self._begin(X, table, _classes(labels))
        self._train(table, self._places(labels), whole_run=True)
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """One more epoch, on these samples. If the first batch lacks a class, pass `classes`."""
        self._check_options()
        fitted = self.__sklearn_is_fitted__()
        table, labels = self._known(X) if fitted else self._table(X), _labels(y)
        expect.one_each(table, labels)
        named = None if classes is None else _classes(_labels(classes))
        known = self.classes_ if fitted else _classes(labels) if named is None else named
        if named is not None and not np.array_equal(named, known):
            raise ValueError(f"expected classes={known.tolist()} as before, got {named.tolist()}")
        if strangers := set(np.unique(labels).tolist()) - set(known.tolist()):
            raise ValueError(
                f"expected labels among {known.tolist()}, got {strangers.pop()!r}: "
                "name every class in the first call, with classes=[...]"
            )
        if not fitted:
            self._begin(X, table, known)
        self._train(table, self._places(labels), whole_run=False)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Of two classes, the second where the sum ≥ 0. Of more, that with the largest sum."""
        u = self.decision_function(X)
        return self.classes_.take((u >= 0).view(np.uint8) if u.ndim == 1 else u.argmax(axis=1))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: Any = None) -> float:
        """The share of right answers."""
        answers, labels = self.predict(X), _labels(y)
        expect.one_each(answers, labels)
        # A class that training never saw is just answered wrongly. One in another's place is not.
        given, known = set(labels.tolist()), set(self.classes_.tolist())
        if given - known and known - given:
            raise ValueError(
                f"expected the labels {self.classes_.tolist()} as in training, got {sorted(given)}"
            )
        return float(np.average(answers == labels, weights=sample_weight))

    @property
    def n_epochs_(self) -> int:
        """The epochs run, the clean one included."""
        return len(self.mistakes_)

    @property
    def converged_(self) -> bool:
        """Was the last epoch free of mistakes?"""
        return self.mistakes_[-1:] == [0]

    def _begin(self, X: Any, table: Array, classes: Array) -> None:
        self._start(table, len(classes) if len(classes) > 2 else 1)
        self.classes_, self.n_features_in_ = classes, prod(table.shape[1:])
        self.mistakes_: list[int] = []
        self.n_updates_ = 0
        vars(self).pop("feature_names_in_", None)
        if names := _column_names(X):
            self.feature_names_in_ = np.array(names, dtype=object)

    def _places(self, labels: Array) -> Array:
        if len(self.classes_) == 2:  # ten times as fast as a search
            return np.asarray(labels == self.classes_[1], dtype=np.intp)
        return self.classes_.searchsorted(labels)

    def _table(self, X: Any, finite: bool = True) -> Array:
        if (shape := getattr(X, "shape", ()))[1:] == (0,):
            raise ValueError(
                f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required."
            )
        table = expect.numbers("X", X, finite=finite)
        if table.ndim not in self._dimensions:
            raise ValueError(
                f"X must have a row for each sample, got shape {table.shape}. Reshape your data: "
                "[x] for one sample, or X.reshape(len(X), -1) for many."
            )
        return table

    def _known(self, X: Any, finite: bool = True) -> Array:
        """X as a table, if it is laid out as in training."""
        self._require_fitted()
        names, before = _column_names(X), list(getattr(self, "feature_names_in_", []))
        if names and before and names != before:
            raise ValueError(f"expected the columns {before} as in training, got {names}")
        table = self._table(X, finite)
        if (count := prod(table.shape[1:])) != self.n_features_in_:
            raise ValueError(
                f"X has {count} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input (X has shape {table.shape}; "
                "pass one sample as [x])"
            )
        return table

    def _coefficients(self, values: ArrayLike, length: int) -> Array:
        """Weights from a file or a user's hand, if they have the shape that the classes need."""
        array, classes = np.asarray(values, dtype=float), len(self.classes_)
        expect.shape("coefficients", array, (classes, length) if classes > 2 else (length,))
        return array

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            error = _scikit_learns("NotFittedError", ValueError)
            raise error(f"this {type(self).__name__} is not trained yet: call fit first")

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **options: Any) -> Self:
        for name in options:
            expect.option("an option's name", name, self.get_params())
        vars(self).update(options)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return "classes_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def __repr__(self) -> str:
        options = ((f.name, repr(getattr(self, f.name)), repr(f.default)) for f in fields(self))
        changed = (f"{name}={value}" for name, value, default in options if value != default)
        return f"{type(self).__name__}({', '.join(changed)})"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))
        if self.__sklearn_is_fitted__():
            printer.text(
                f"\nepochs: {self.n_epochs_}, updates: {self.n_updates_}, "
                f"{'converged' if self.converged_ else 'not converged'}"
            )

    def _state(self) -> dict[str, Any]:
        """What training has made, as arrays and numbers."""
        return {name: value for name, value in vars(self).items() if name.endswith("_")}

    def _restore(self, state: dict[str, Any]) -> None:
        """The reverse of `_state`, from arrays. Raises ValueError if they do not fit together."""
        self.classes_ = state["classes_"]
        self.mistakes_ = state["mistakes_"].tolist()
        self.n_updates_ = int(state["n_updates_"])
        self.n_features_in_ = int(state["n_features_in_"])
        if "feature_names_in_" in state:
            self.feature_names_in_ = state["feature_names_in_"].astype(object)

    def save(self, file: str | Path) -> None:
        """Write the trained model as NumPy's .npz: numbers and text only, never a pickle."""
        self._require_fitted()
        header = {"format": FORMAT, "model": type(self).__name__, "options": self.get_params()}
        arrays: dict[str, Any] = {"header": json.dumps(header, default=_as_json)}
        for name, value in self._state().items():
            array = np.asarray(value)
            arrays[name] = np.array(array.tolist()) if array.dtype == object else array
            if arrays[name].dtype == object:
                raise ValueError(f"only numbers and text can be saved, got {name} = {value}")
        packed = BytesIO()
        np.savez_compressed(packed, **arrays)
        Path(file).write_bytes(packed.getvalue())

    @classmethod
    def load(cls, file: str | Path) -> Self:
        """Read a model that `save` wrote. Nothing in the file is run."""
        packed = BytesIO(Path(file).read_bytes())
        try:
            state = dict(np.lib.npyio.NpzFile(packed, allow_pickle=False))
            header = json.loads(state["header"].item())
            if (header["model"], header["format"]) != (cls.__name__, FORMAT):
                raise ValueError(f"it holds a {header['model']} in format {header['format']}")
            model = cls(**header["options"])
            model._restore(state)
        except (BadZipFile, KeyError, TypeError, ValueError, ZlibError) as error:
            raise ValueError(f"{file} is not a saved {cls.__name__}: {error}") from None
        return model


def _scikit_learns(name: str, otherwise: type) -> Any:
    """One of scikit-learn's exceptions. Only a program that has loaded them can look for it."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)


def _as_json(option: Any) -> Any:
    # A random generator has done its work by now, and is saved as None.
    return option.tolist() if hasattr(option, "tolist") else None


def _column_names(X: Any) -> list[str]:
    names = list(getattr(X, "columns", []))
    return names if all(isinstance(name, str) for name in names) else []


def _labels(y: Any) -> Array:
    labels = np.asarray(y)
    if labels.shape[1:] == (1,):
        note = "A column-vector y was passed when a 1d array was expected: pass y.ravel()"
        warnings.warn(note, _scikit_learns("DataConversionWarning", UserWarning), stacklevel=3)
        labels = labels.ravel()
    if labels.ndim != 1:
        got = f"shape {labels.shape}" if labels.ndim else repr(y)
        raise ValueError(f"y should be a 1d array, a label for each sample, got {got}")
    if labels.dtype.kind in "fc" and (expect.numbers("y", labels) % 1).any():
        raise ValueError(
            f"y must hold class labels, got continuous values such as {labels[labels % 1 > 0][0]}"
        )
    # NumPy turns a list of words and NaN, or of words and numbers, into words alone.
    if labels.dtype.kind == "O" or (labels.dtype.kind == "U" and isinstance(y, list | tuple)):
        try:
            distinct = sorted(set(np.array(y, dtype=object).ravel()))
            if any(label is None or label != label for label in distinct):
                raise TypeError("a label is missing")
        except TypeError as error:
            raise ValueError(f"y must hold labels of one kind, none missing: {error}") from None
    return labels


def _classes(labels: Array) -> Array:
    if labels.dtype.kind in "biuf" and len(labels):  # spares most tasks a sort
        low, high = labels.min(), labels.max()
        if low < high and ((labels == low) | (labels == high)).all():
            return np.array([low, high])
    classes = np.unique(labels)
    if len(classes) > 1:
        return classes
    if labels.dtype.kind in "biuf" and classes.tolist() in ([0], [1]):  # a constant truth table
        return np.array([0, 1], dtype=labels.dtype)
    raise ValueError(f"expected two classes or more, got {len(classes)} class: {classes.tolist()}")
