"""Data to learn from. Functions return (inputs, labels); images are 0/1, (n, height, width).

The same seed gives the same data. Nothing here calls the algorithms.
"""

import csv
import gzip
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _expect as expect
from ._expect import Array

Labelled = tuple[Array, Array]

GATES = {
    "AND": (0, 0, 0, 1),
    "OR": (0, 1, 1, 1),
    "NAND": (1, 1, 1, 0),
    "NOR": (1, 0, 0, 0),
    "XOR": (0, 1, 1, 0),
    "XNOR": (1, 0, 0, 1),
}
SPECIES = ("setosa", "versicolor", "virginica")
JITTER = {"none": 0.0, "light": 1.0, "heavy": 2.0}


def boolean_inputs(n: int) -> Array:
    """All 2^n rows of n zeros and ones, in counting order: 00, 01, 10, 11."""
    _require(isinstance(n, Integral) and 0 <= n <= 20, "n", "a whole number from 0 to 20", n)
    return np.array(list(product((0, 1), repeat=n)), dtype=int)


def gate(name: str) -> Labelled:
    """The truth table of one of GATES, for inputs 00, 01, 10, 11."""
    _require(str(name).upper() in GATES, "the gate", f"one of {', '.join(GATES)}", name)
    return boolean_inputs(2), np.array(GATES[name.upper()])


def clouds(n: int = 40, margin: float = 0.2, seed: Any = 0, dimensions: int = 2) -> Labelled:
    """n points in the unit ball, half of each class, on the two sides of a plane through 0.

    The nearest point of each class lies exactly `margin` from that plane.
    With a negative margin the classes reach that far into each other's side.
    """
    expect.whole("n", n, 2)
    expect.whole("dimensions", dimensions, 2)
    _require(-1 < margin < 1, "margin", "between -1 and 1", margin)
    rng = np.random.default_rng(seed)
    d = np.arange(n) % 2
    depth = margin + (1 - margin) * rng.beta(1.2, 2, n)
    depth[:2] = margin
    along = rng.normal(size=(n, dimensions - 1))
    reach = np.sqrt(1 - depth**2) * rng.random(n) ** (1 / (dimensions - 1))
    along *= (reach / np.linalg.norm(along, axis=1))[:, None]
    along[1] = along[0]  # the nearest two face each other, so no other plane does better
    turn, _ = np.linalg.qr(rng.normal(size=(dimensions, dimensions)))
    order = rng.permutation(n)
    return (np.column_stack([depth * (2 * d - 1), along]) @ turn)[order], d[order]


def bars(size: int = 20, width: int = 4, seed: Any = None) -> Labelled:
    """Every horizontal bar (label 1) and vertical bar (label 0) on a retina that wraps around.

    They alternate, horizontal first; with a seed they are shuffled.
    """
    expect.whole("size", size, 2)
    _require(width in range(1, size), "width", f"a whole number from 1 to {size - 1}", width)
    rows = (np.arange(size) - np.arange(size)[:, None]) % size < width
    horizontal = np.repeat(rows[:, :, None], size, axis=2)
    images = np.stack([horizontal, horizontal.transpose(0, 2, 1)], axis=1).reshape(-1, size, size)
    order = np.arange(2 * size)
    if seed is not None:
        np.random.default_rng(seed).shuffle(order)
    return images[order].astype(int), 1 - order % 2


def letters(
    alphabet: str = "EX",
    per_class: int = 40,
    jitter: str | float = "light",
    seed: Any = 0,
    size: int = 20,
) -> Labelled:
    """Letters in the DejaVu fonts, shuffled. A label is the letter's place in `alphabet`.

    `jitter` shifts, turns and scales each: "none" (0), "light" (1), "heavy" (2) or a number.
    """
    from PIL import Image

    _require(0 < len(alphabet) == len(set(alphabet)), "alphabet", "different letters", alphabet)
    expect.whole("per_class", per_class, 1)
    expect.whole("size", size, 4)
    amount = JITTER.get(jitter, -1) if isinstance(jitter, str) else jitter
    _require(0 <= amount <= 5, "jitter", f"{', '.join(JITTER)} or a number from 0 to 5", jitter)
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(alphabet)), per_class))
    images = np.empty((len(labels), size, size), dtype=int)
    for image, label in zip(images, labels, strict=True):
        glyph = _glyph(alphabet[label], _FONTS[rng.integers(len(_FONTS))])
        angle, zoom, right, down = amount * rng.uniform(-1, 1, 4) * (6, 0.06, 3.5, 3.5)
        moved = glyph.rotate(angle, Image.Resampling.BILINEAR, translate=(right, down))
        low, high = 64 - 40 * (1 + zoom), 64 + 40 * (1 + zoom)
        small = moved.resize((size, size), Image.Resampling.BOX, (low, low, high, high))
        image[:] = np.asarray(small) >= 112
    return images, labels


_FONTS = ("Sans", "Sans-Bold", "SansMono-Bold", "Serif-Bold")


@cache
def _glyph(letter: str, font: str) -> Any:
    from PIL import Image, ImageDraw, ImageFont

    # Found without importing matplotlib, which takes longer than drawing all the letters.
    package: Any = find_spec("matplotlib")
    file = Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / f"DejaVu{font}.ttf"
    page = Image.new("L", (128, 128))
    ImageDraw.Draw(page).text((64, 64), letter, 255, ImageFont.truetype(str(file), 76), anchor="mm")
    box = page.getbbox()
    _require(box is not None, "each letter", "visible", letter)
    ink, centred = page.crop(box), Image.new("L", page.size)
    centred.paste(ink, (64 - ink.width // 2, 64 - ink.height // 2))
    return centred


def distort(images: ArrayLike, strength: float = 1.0, seed: Any = 0) -> Array:
    """A copy of each image, turned, slanted, stretched, shifted and gently warped at random.

    Pixels run from 0 to 1. Images of whole numbers stay 0 or 1; grey ones stay grey.
    """
    images = np.asarray(images)
    shaped = images.ndim == 3 and images.size > 0
    _require(shaped, "the shape of images", "(n, height, width)", images.shape)
    low, high = images.min().item(), images.max().item()
    _require(0 <= low <= high <= 1, "pixels", "from 0 to 1", (low, high))
    _require(0 <= strength <= 5, "strength", "from 0 to 5", strength)
    n, height, width = images.shape
    rng, flat = np.random.default_rng(seed), images.reshape(n, -1)
    copies = np.empty_like(flat)
    # In a large batch each of 1,000 warps serves several images, which is many times faster.
    for group in np.array_split(rng.permutation(n), min(n, 1000)):
        sensors, shares = _warp(height, width, strength, rng)
        grey = np.einsum("csi,cs->is", flat[group].T.astype(np.float32, "C")[sensors], shares)
        copies[group] = np.minimum(grey, 1) if images.dtype.kind == "f" else grey >= 0.5
    return copies.reshape(images.shape)


def _warp(height: int, width: int, strength: float, rng: np.random.Generator) -> Labelled:
    """For each pixel of a copy, the four pixels that it comes from, and their shares."""
    size = np.array([height, width])[:, None, None]
    turn, slant, tall, wide, down, right = strength * rng.uniform(-1, 1, 6)
    linear = [[1 + 0.12 * tall, 0.15 * turn], [0.15 * (slant - turn), 1 + 0.15 * wide]]
    source = np.tensordot(linear, np.indices((height, width)) - (size - 1) / 2, 1) + (size - 1) / 2
    rows, columns = (np.cos(np.outer(np.linspace(0, np.pi, n), range(5))) for n in (height, width))
    waves = rows @ rng.normal(0, 0.008 * strength, (2, 5, 5)) @ columns.T
    source += size * (waves + 0.04 * np.reshape([down, right], (2, 1, 1)))
    corners = np.floor(source) + boolean_inputs(2)[:, :, None, None]
    inside = (corners >= 0) & (corners < size)
    shares = ((1 - np.abs(source - corners)) * inside).prod(axis=1)
    row, column = (corners * inside).astype(int).transpose(1, 0, 2, 3)
    return (row * width + column).reshape(4, -1), shares.reshape(4, -1).astype(np.float32)


def mislabel(labels: ArrayLike, share: float, seed: Any = 0) -> Array:
    """A careless teacher: a copy of the labels with this share changed to another class."""
    classes, index = np.unique(labels, return_inverse=True)
    _require(len(classes) > 1, "labels", "of two classes or more", classes)
    _require(0 <= share <= 1, "share", "from 0 to 1", share)
    rng = np.random.default_rng(seed)
    wrong = rng.choice(len(index), round(share * len(index)), replace=False)
    index[wrong] += rng.integers(1, len(classes), len(wrong))
    return np.asarray(classes[index % len(classes)])


def split(
    X: ArrayLike, labels: ArrayLike, test_share: float = 0.3, seed: Any = 0
) -> tuple[Array, Array, Array, Array]:
    """Shuffle, and return (training inputs, training labels, test inputs, test labels)."""
    X, labels = np.asarray(X), np.asarray(labels)
    _require(len(labels) == len(X), "the number of labels", str(len(X)), len(labels))
    held = round(test_share * len(X))
    _require(0 < held < len(X), "test_share", "a share that leaves data on both sides", test_share)
    test, train = np.split(np.random.default_rng(seed).permutation(len(X)), [held])
    return X[train], labels[train], X[test], labels[test]


def iris(positive: str = "setosa", negative: str | None = None) -> Labelled:
    """Fisher's irises: species `positive` (label 1) against `negative`, or against the other two.

    The columns are sepal length, sepal width, petal length and petal width, in centimetres.
    """
    _require(positive in SPECIES, "positive", f"one of {', '.join(SPECIES)}", positive)
    others = [name for name in SPECIES if name != positive]
    _require(negative in (*others, None), "negative", f"{', '.join(others)} or None", negative)
    X, index = _table("iris")
    names = np.array(SPECIES)[index]
    keep = np.isin(names, [positive, negative] if negative else SPECIES)
    return X[keep], (names[keep] == positive).astype(int)


def digits(size: int = 16, grey: bool = False) -> Labelled:
    """scikit-learn's 1,797 handwritten digits, enlarged smoothly from 8×8 to size×size.

    With `grey`, pixels run from 0 to 1 instead of being 0 or 1.
    """
    from PIL import Image

    expect.whole("size", size, 4)
    X, labels = _table("digits")
    small = (Image.fromarray(image) for image in (X / 16).astype(np.float32).reshape(-1, 8, 8))
    images = np.array([image.resize((size, size), Image.Resampling.BILINEAR) for image in small])
    return (images if grey else (images >= 0.45).astype(int)), labels


_CREDITS = {
    "iris": "R. A. Fisher (1936), Iris. https://doi.org/10.24432/C56C76",
    "digits": "E. Alpaydin and C. Kaynak (1998), Optical Recognition of Handwritten Digits, "
    "the test set. https://doi.org/10.24432/C50P49",
}


def files_to_pack() -> dict[str, bytes]:
    """The irises and digits for students without scikit-learn, by path below perceptron_lib/."""
    files = {}
    for name, credit in _CREDITS.items():
        header = (
            f"{credit}\nFrom the UCI Machine Learning Repository (CC BY 4.0), as scikit-learn "
            "distributes it.\nA row is one sample; its last number is the class."
        )
        file = BytesIO()
        np.savetxt(file, np.column_stack(_table(name)), "%g", ",", header=header)
        files[f"datasets/{name}.csv"] = file.getvalue()
    return files


def _table(name: str) -> Labelled:
    file = Path(__file__).parent / "datasets" / f"{name}.csv"
    if file.is_file():
        rows = np.loadtxt(file, delimiter=",")
        return rows[:, :-1], rows[:, -1].astype(int)
    try:
        from sklearn import datasets
    except ImportError:
        raise FileNotFoundError(
            f"The {name} data is missing: there is no {file}. Unpack the course's handout again, "
            "or install scikit-learn, which has the same data."
        ) from None
    bunch = getattr(datasets, f"load_{name}")()
    return bunch.data, bunch.target


def mnist(
    folder: str | Path | None = None, grey: bool = False
) -> tuple[Array, Array, Array, Array]:
    """MNIST: (60,000 training images, their labels, 10,000 test images, their labels), 28×28.

    Reads the four IDX files in `folder`, gzipped or not. With no folder, fetches the data once
    from OpenML. Raises OSError, saying how to get the data, when it cannot be had.
    With `grey`, pixels run from 0 to 1 instead of being 0 or 1.
    """
    if folder is None:
        images, labels = _fetch_mnist()
        parts = [images[:60_000], labels[:60_000], images[60_000:], labels[60_000:]]
    else:
        parts = [_read_idx(Path(folder).expanduser(), name) for name in _MNIST_FILES]
    train, test = (p / np.float32(255) if grey else (p >= 128).view(np.uint8) for p in parts[::2])
    return train, parts[1].astype(int), test, parts[3].astype(int)


_MNIST_FILES = (
    "train-images-idx3-ubyte",
    "train-labels-idx1-ubyte",
    "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte",
)
_GET_MNIST = (
    f"Download MNIST's four files ({', '.join(_MNIST_FILES)}; gzipped or not) "
    'into one folder, and name it: data.mnist("that/folder").'
)


def _fetch_mnist() -> Labelled:
    try:
        from sklearn.datasets import fetch_openml

        X, y = fetch_openml("mnist_784", version=1, return_X_y=True, as_frame=False, n_retries=1)
    except (ImportError, OSError, ValueError) as error:
        raise OSError(f"MNIST could not be fetched from OpenML ({error}). {_GET_MNIST}") from None
    return X.astype(np.uint8).reshape(-1, 28, 28), y


def _read_idx(folder: Path, name: str) -> Array:
    # Some mirrors write train-images.idx3-ubyte.
    files = sorted(f for f in folder.glob(name.replace("-idx", "?idx") + "*") if f.is_file())
    if not files:
        raise FileNotFoundError(f"There is no {name} in {folder}. {_GET_MNIST}")
    raw, dimensions = files[0].read_bytes(), 3 if "idx3" in name else 1
    try:
        raw = gzip.decompress(raw) if raw[:2] == b"\x1f\x8b" else raw
        shape = np.frombuffer(raw, ">i4", dimensions, offset=4)
        return np.frombuffer(raw, np.uint8, offset=4 + 4 * dimensions).reshape(shape)
    except Exception as error:  # gzip, zlib and NumPy each have their own
        raise OSError(f"{files[0]} is not a whole IDX file ({error}). {_GET_MNIST}") from None


def sonar(file: str | Path, standardise: bool = True) -> Labelled:
    """Gorman and Sejnowski's sonar returns, mine = 1, from a CSV file: 60 numbers, then R or M."""
    try:
        lines = Path(file).read_text(encoding="utf-8-sig").splitlines()
        table = np.array([row for row in csv.reader(lines) if row], dtype=str, ndmin=2)
        X, kinds = table[:, :-1].astype(float), np.char.strip(table[:, -1:].ravel())
    except ValueError as error:
        raise ValueError(f"{file} must hold rows of 60 numbers, then R or M: {error}") from None
    found = (X.shape[1], np.unique(kinds)[:3].tolist())
    _require(found == (60, ["M", "R"]), str(file), "rows of 60 numbers, then R or M", found)
    return ((X - X.mean(axis=0)) / X.std(axis=0) if standardise else X), (kinds == "M").astype(int)


def _require(holds: bool, name: str, expected: str, got: object) -> None:
    if not holds:
        raise ValueError(f"{name} must be {expected}, got {got!r}")
