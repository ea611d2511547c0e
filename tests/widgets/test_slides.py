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


def test_headings_start_slides_and_exercises_are_left_out():
    assert pages(
        new_markdown_cell("# Title\n\nGoals."),
        new_code_cell("from perceptron_lib import widgets"),
        new_markdown_cell("## One\n\n### First\n\nText.\n\n## Two\n\nMore."),
        new_markdown_cell("### Your turn", metadata={"tags": ["exercise"]}),
        new_code_cell("widgets.neuron()"),
        new_markdown_cell("Why?"),
    ) == [
        ["from perceptron_lib import widgets", "# Title", "Goals."],
        ["## One", "### First", "Text."],
        ["## Two", "More.", "widgets.neuron()"],
        ["Why?"],
    ]


@pytest.mark.parametrize("picture", ["widgets.neuron()", "plots.activations()"])
def test_a_picture_takes_along_the_text_that_speaks_of_it(picture):
    theory, lead = "word " * 250 + "end.", ["Try the picture below.", "1. One?\n2. Two?"]
    text = new_markdown_cell("\n\n".join([theory, *lead]))
    split = pages(new_code_cell("import this"), text, new_code_cell(picture))
    assert split == [["import this", theory], [*lead, picture]]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (["reveal"], [["import this", "Сколько?"], ["Сколько?", "print(14)"]]),
        ([], [["import this", "Сколько?", "print(14)"]]),
    ],
)
def test_a_result_to_reveal_comes_a_slide_after_its_question(tags, expected):
    cells = [new_code_cell("import this"), new_markdown_cell("Сколько?")]
    assert pages(*cells, new_code_cell("print(14)", metadata={"tags": tags})) == expected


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
