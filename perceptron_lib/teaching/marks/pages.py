"""Offline HTML pages. Every value is escaped."""

from datetime import UTC, datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from .typeset import typeset

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["typeset"] = typeset
_TEMPLATES.filters["points"] = lambda number: "–" if number is None else f"{round(number, 2):g}"


def render(template: str, **values: Any) -> str:
    written = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
    return _TEMPLATES.get_template(template).render(written=written, **values)
