"""Markdown, formulas and pasted pictures as HTML that can neither run nor fetch anything.

HTML, links and pictures from elsewhere stay as they were typed.
"""

import json
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape, unescape
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ...checks.values import digest

LONGEST_TEXT, LONGEST_FORMULA = 50_000, 2000  # in characters; longer ones are shown as typed
_PICTURE = re.compile(r"!\[[^\[\]\n]*\]\((data:image/(?:png|jpeg);base64,[A-Za-z0-9+/=]+)\)")
_ATTACHED = re.compile(r"!\[[^\[\]\n]*\]\(attachment:[^()\n]*\)|\(picture [0-9a-f]{16}\)")
# A macro could take for ever to expand, and a phantom would hide words from the marker.
_UNSAFE = re.compile(r"\\(def|let|(re)?new|Declare|[hv]?phantom)")
_LAYOUT = {"display", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness"}


def _formula(source: str, options: dict[str, Any]) -> str:
    return _mathml(source, "block" if options["display_mode"] else "inline")


@lru_cache(4096)
def _mathml(source: str, display: str) -> str:
    from latex2mathml.converter import convert_to_element

    try:
        if len(source) > LONGEST_FORMULA or _UNSAFE.search(source):
            raise ValueError(source)
        math = convert_to_element(source, display=display)
    except Exception:  # it has an exception of its own for each kind of slip
        return f"<code>{escape(source)}</code>"
    for element in math.iter():
        element.text = unescape(element.text or "")
        element.attrib = {name: v for name, v in element.attrib.items() if name in _LAYOUT}
    return ElementTree.tostring(math, "unicode", method="html")


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
    return parser.use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_formula)


@lru_cache(4096)
def _html(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        return f"<pre>{escape(text)}</pre>"
    return str(_markdown().render(text))


def typeset(text: str, pictures: Sequence[str] = ()) -> Markup:
    """The pictures, as data URLs, follow the text."""
    shown = [*_PICTURE.findall(text), *pictures]
    html = _html(_ATTACHED.sub("", _PICTURE.sub("", text)))
    return Markup(html + "".join(f'<img alt="Pasted picture" src="{escape(u)}">' for u in shown))


def pasted(answer: str, autograded: Path) -> list[str]:
    """The pictures that an answer names by their digests. The graded notebook holds them."""
    files = sorted(autograded.glob("*.ipynb")) if "(picture " in answer else []
    cells = (cell for file in files for cell in json.loads(file.read_bytes())["cells"])
    found = (url for cell in cells for url in _PICTURE.findall("".join(cell["source"])))
    return [url for url in dict.fromkeys(found) if f"(picture {digest(url)})" in answer]
