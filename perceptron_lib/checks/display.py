"""A verdict as text and as HTML. Whatever came from a student is escaped."""

from base64 import b64encode
from html import escape

from .judge import Verdict
from .key import Advice, Entry, Key
from .messages import message, say
from .sketch import sketch
from .values import spelled

COLOURS = {"right": "#009e73", "wrong": "#d55e00", "blank": "#888"}
_CODE = "margin:0;padding:0;background:none;white-space:pre-wrap;overflow-wrap:anywhere"


def _rows(verdict: Verdict) -> dict[str, str]:
    rows = {name: spelled(value) for name, value in (verdict.given | verdict.results).items()}
    return rows | ({"you printed": verdict.printed.rstrip()} if verdict.printed else {})


def earned(verdict: Verdict, points: float) -> float:
    return points if verdict.score == 1 else round(verdict.score * points, 2)


def _heading(verdict: Verdict, points: float) -> str:
    if points and 0 < verdict.score < 1:
        return say(message("partly", earned=earned(verdict, points), points=points))
    return say(message(verdict.status))


def explanation(verdict: Verdict, advice: Advice) -> str:
    known = [advice[id][1] for id in verdict.mistakes if id in advice]
    return "\n".join([*known, *map(say, verdict.messages)])


def as_text(verdict: Verdict, key: Key) -> str:
    rows = [f"  {label}: {text}" for label, text in _rows(verdict).items()]
    head = f"{key.name}: {_heading(verdict, key.points)}. {explanation(verdict, key.advice)}"
    return "\n".join([head.rstrip(), *rows])


def panel(colour: str, html: str) -> str:
    style = f"border-left:5px solid {colour};padding:.4em .9em;margin:.3em 0;line-height:1.5"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{html}</div>'


def as_html(verdict: Verdict, advice: Advice, points: float = 0, more: str = "") -> str:
    words = escape(explanation(verdict, advice)).replace("\n", "<br>")
    html = f"<b>{_heading(verdict, points)}.</b> {words}"
    if verdict.given:
        html += '<div style="margin-top:.5em">The smallest input on which it fails:</div>'
    for label, text in _rows(verdict).items():
        html += (
            f'<div style="display:flex;gap:.8em"><b style="flex:0 0 7em;text-align:right">'
            f'{escape(label)}</b><pre style="{_CODE}">{escape(text)}</pre></div>'
        )
    if svg := sketch(verdict):
        # As an image the drawing survives Jupyter's sanitiser and reads alike in every theme.
        data = b64encode(svg.encode()).decode()
        html += f'<img alt="The failing input, drawn" src="data:image/svg+xml;base64,{data}">'
    return panel(COLOURS[verdict.status], html + (f"<div>{escape(more)}</div>" if more else ""))


def progress_report(
    outline: list[Entry], verdicts: dict[str, Verdict], written: set[str], file: str, paper: bool
) -> tuple[str, str]:
    """A lesson's exercises with their points, as text and as HTML."""
    rows, left, total, most = [], [], 0.0, 0.0
    for entry in outline:
        label = " ".join(filter(None, [entry.number, entry.title or entry.name]))
        points = "optional" if entry.points == 0 else f"{entry.points:g}" if entry.points else ""
        if verdict := verdicts.get(entry.name):
            done, state = verdict.status == "right", say(message(verdict.status))
            if paper:
                state = "Answered" if done else state if verdict.blank else "See its check"
            elif entry.points:
                state = "Partly right" if 0 < verdict.score < 1 else state
                points = f"{earned(verdict, entry.points):g} of {points}"
                total, most = total + earned(verdict, entry.points), most + entry.points
        else:
            done = entry.name in written
            state = "Written, to be marked by hand" if done else "Not written, or not saved"
            points = f"? of {points}" if entry.points else points
        rows.append((label, entry.name, state, points))
        if entry.points != 0 and not done:
            left.append(f"{label} ({entry.name})" if entry.title else label)
    required = sum(entry.points != 0 for entry in outline)
    head = f"{required - len(left)} of {required} exercises done."
    head += f" {total:g} of the {most:g} automatic points." if most else ""
    ending = (
        f"Not ready yet: go on with {left[0]}. You may still hand in; each exercise counts alone."
        if left
        else f"Ready to hand in. Save the notebook, and hand in {file}."
    )
    lines = [
        f"  {label}: {state}" + f" ({points})" * bool(points) for label, _, state, points in rows
    ]
    cell = '<td style="text-align:left">{}</td>'
    table = "".join(
        f"<tr>{''.join(cell.format(escape(text)) for text in row)}</tr>" for row in rows
    )
    html = f'<b>{head}</b><table style="margin:.5em 0">{table}</table>{escape(ending)}'
    return "\n".join([head, *lines, ending]), panel(COLOURS["blank" if left else "right"], html)
