"""Read the numbers that a lesson's text states, so that no test has to retype them."""

import re

WORDS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
NAMED = {word: n for n, word in enumerate(WORDS)} | {"first": 1, "second": 2, "third": 3}
NUMBER = r"[-+]?\d+(?:,\d{3})*(?:[./]\d+)?%?"
VALUE = rf"([\[(][-\d .,/…\[\]()]*[\])]|{NUMBER}|(?i:{'|'.join(NAMED)})\b)"


class Prose:
    """A lesson's Markdown without its $, ` and *, and with a plain minus sign."""

    def __init__(self, lesson):
        text = "\n\n".join(c.source for c in lesson.notebook.cells if c.cell_type == "markdown")
        self.text = re.sub(r"[$`*]", "", text).replace("−", "-")

    def __call__(self, sentence):
        """The value at each {} of the one place that reads so: a list, if there are several."""
        pattern = VALUE.join(map(re.escape, sentence.split("{}")))
        found = list(re.finditer(pattern, " ".join(self.text.split())))
        assert len(found) == 1, f"{len(found)} places in the lesson read: {sentence}"
        values = [_value(text) for text in found[0].groups()]
        return values if len(values) > 1 else values[0]

    def columns(self, header):
        """The first value in each cell of the table that starts so, or else its text, by column."""
        assert self.text.count(header) == 1, f"no one table in the lesson starts: {header}"
        lines = self.text.partition(header)[2].partition("\n\n")[0].splitlines()[2:]
        rows = ([_first(cell) for cell in line.strip("|").split("|")] for line in lines)
        return [list(column) for column in zip(*rows, strict=True)]


def _first(cell):
    found = re.search(VALUE, cell)
    return _value(found[0]) if found else cell.strip()


def _value(text):
    text = re.sub(r"…|,(?=\d{3})", "", text.lower()).replace("%", "/100")
    return eval(text.replace("(", "[").replace(")", "]"), dict(NAMED))
