import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from perceptron_lib.teaching.delivery.lecture import lecture, slides
from perceptron_lib.teaching.errors import CourseError


def pages(*cells):
    result = [[]]
    for cell in slides(cells):
        if cell.metadata.get("starts_slide"):
            result.append([])
        result[-1].append(cell.source)
    return result


def test_headings_and_widgets_start_slides_and_exercises_are_left_out():
    assert pages(
        new_markdown_cell("# Title\n\nGoals."),
        new_code_cell("from perceptron_lib import widgets"),
        new_markdown_cell("## One\n\n### First\n\nText.\n\n## Two\n\nMore."),
        new_markdown_cell("### Your turn", metadata={"tags": ["exercise"]}),
        new_code_cell("widgets.neuron()"),
        new_markdown_cell("Why?"),
    ) == [
        ["# Title", "Goals.", "from perceptron_lib import widgets"],
        ["## One", "### First", "Text."],
        ["## Two", "More."],
        ["widgets.neuron()"],
        ["Why?"],
    ]


def test_a_result_does_not_share_a_slide_with_its_prediction():
    cells = [new_code_cell("import this"), new_markdown_cell("**Predict:** how many?")]
    assert pages(*cells, new_code_cell("print(14)"))[-1] == ["print(14)"]


def test_long_text_is_split_between_paragraphs_only():
    blocks = ["```python\nx = 1\n\n# a comment\n```", "$$\na\n\nb\n$$", "- one\n\n  more\n- two"]
    blocks += ["word " * 50 + "end."] * 8
    split = pages(new_markdown_cell("\n\n".join(blocks)))
    assert len(split) > 1
    assert [block for page in split for block in page] == blocks


def test_a_damaged_lesson_is_named(tmp_path):
    (file := tmp_path / "lesson.ipynb").write_text("{")
    with pytest.raises(CourseError, match=r"Cannot read the lesson .*lesson\.ipynb"):
        lecture(file)
