"""What only instructors need."""

import sys
from functools import partial
from pkgutil import resolve_name
from types import ModuleType

__version__ = "0.2.0"

# The nbgrader_config.py of a class in format 1 names three classes by the places they had then.
_STORED_NAMES = {
    "routes": {
        "AutogradeRoute": "cli.nbgrader_commands:Autograde",
        "FeedbackRoute": "cli.nbgrader_commands:GenerateFeedback",
    },
    "term": {},
    "term.exchange": {"Collect": "classroom.exchange:Collect"},
}


def _find(homes: dict[str, str], name: str) -> object:
    if name not in homes:
        raise AttributeError(name)
    return resolve_name(f"{__name__}.{homes[name]}")


for _place, _homes in _STORED_NAMES.items():
    _module = sys.modules[f"{__name__}.{_place}"] = ModuleType(f"{__name__}.{_place}")
    vars(_module)["__getattr__"] = partial(_find, _homes)
