"""A verdict as text and as HTML. Whatever came from a student is escaped."""

from base64 import b64encode
from html import escape

from .judge import Verdict
from .key import Advice, Key
from .messages import message, say
from .sketch import sketch
from .values import spelled

COLOURS = {"right": "#009e73", "wrong": "#d55e00", "blank": "#888"}
_CODE = "margin:0;padding:0;background:none;white-space:pre-wrap;overflow-wrap:anywhere"


def _rows(verdict: Verdict) -> dict[str, str]:
    rows = {name: spelled(value) for name, value in (verdict.given | verdict.results).items()}
    return rows | ({"you printed": verdict.printed.rstrip()} if verdict.printed else {})


def explanation(verdict: Verdict, advice: Advice) -> str:
    known = [advice[id][1] for id in verdict.mistakes if id in advice]
    return "\n".join([*known, *map(say, verdict.messages)])


def as_text(verdict: Verdict, key: Key) -> str:
    rows = [f"  {label}: {text}" for label, text in _rows(verdict).items()]
    head = f"{key.name}: {say(message(verdict.status))}. {explanation(verdict, key.advice)}"
    return "\n".join([head.rstrip(), *rows])


def panel(colour: str, html: str) -> str:
    style = f"border-left:5px solid {colour};padding:.4em .9em;margin:.3em 0;line-height:1.5"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{html}</div>'


def as_html(verdict: Verdict, advice: Advice, more: str = "") -> str:
    words = escape(explanation(verdict, advice)).replace("\n", "<br>")
    html = f"<b>{say(message(verdict.status))}.</b> {words}"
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
