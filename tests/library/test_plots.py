import matplotlib.style
import nbformat
import numpy as np
import pytest
from matplotlib.figure import Figure
from nbclient import NotebookClient

from perceptron_lib import data, plots, rule, sar

SETUP = """
from perceptron_lib import data, plots, rule, sar
X, d = data.gate("AND")
run, wiring, (images, labels) = rule.train(X, d), sar.random_wiring(), data.bars()
a = wiring.excite(images[0])
"""
CELLS = [
    "plots.activations()",
    "plots.decision_line(run.weights, X, d)",
    "plots.weights(run)\nunrelated = 1",
    "plots.learning_curve({'trace': run, 'counts': [3, 1]})",
    "plots.retinas(images[:3], labels[:3])",
    "plots.confusion_matrix([0, 1], [1, 1], 'EX')",
    "p, q, r = plots.panels(3)\nplots.retina(images[0], wiring, ax=p)\n"
    "plots.excited(a, ax=q)\nplots.projection(a, wiring, ax=r)",
]


@pytest.fixture
def ax():
    with matplotlib.style.context("dark_background"):
        yield Figure().subplots()


def test_each_cell_shows_one_picture_and_nothing_else(monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, [SETUP, *CELLS])))
    NotebookClient(notebook, kernel_name="python3").execute()
    for cell in notebook.cells[1:]:
        assert ["image/png" in output.get("data", {}) for output in cell.outputs] == [True]


def test_the_line_lies_where_the_sum_is_zero_and_mistakes_are_ringed(ax):
    plots.decision_line([-0.5, 1, 1], *data.gate("AND"), ax=ax)
    assert ax.lines[0].get_xydata().sum(axis=1) == pytest.approx([0.5, 0.5])
    assert ax.collections[-1].get_offsets().tolist() == [[0, 1], [1, 0]]
    assert ax.figure.get_facecolor() == ax.get_facecolor() == (1, 1, 1, 1)


@pytest.mark.parametrize(
    ("w", "corners", "ends"), [([0, 0, 0], 4, 0), ([-1, 0, 0], 0, 0), ([0, 1, 0], 4, 2)]
)
def test_degenerate_and_vertical_lines(ax, w, corners, ends):
    region, line = plots.half_plane(w, (-1, 1), (-1, 1))
    assert (len(region), len(line)) == (corners, ends)
    assert len(plots.decision_line(w, ax=ax).patches) == bool(corners)


def test_curves_hold_the_trace_and_differ_by_more_than_colour(ax):
    run = rule.train(*data.gate("OR"))
    lines = plots.weights(run, ax=ax).lines
    assert np.array_equal([line.get_ydata() for line in lines], run.history.T)
    assert len({line.get_linestyle() for line in lines}) == 3


def test_connections_are_drawn_on_their_s_elements(ax):
    plots.retina(np.zeros((2, 3)), sar.Wiring((2, 3), [[5]], [[1]], 1), ax=ax)
    assert [dots.get_offsets().tolist() for dots in ax.collections[-2:]] == [[[2, 1]], [[1, 0]]]


def test_confusion_has_true_classes_in_rows(ax):
    texts = plots.confusion_matrix(["a", "a", "b"], ["b", "b", "b"], ax=ax).texts
    assert {text.get_position(): text.get_text() for text in texts} == {(1, 0): "2", (1, 1): "1"}


def test_bad_input(ax):
    with pytest.raises(ValueError, match="2 columns to be drawn, got 3"):
        plots.points(np.eye(3), [0, 1, 1], ax=ax)
    with pytest.raises(ValueError, match="at most 100 images"):
        plots.retinas(np.zeros((101, 4, 4)), ax=ax)
    with pytest.raises(ValueError, match="only 0 and 1, got -1"):
        plots.decision_line([0, 1, -1], np.eye(2), [1, -1], ax=ax)
