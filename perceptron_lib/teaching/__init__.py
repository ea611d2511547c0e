"""What only instructors need."""

import sys
from pkgutil import resolve_name
from types import ModuleType

__version__ = "0.2.0"

# The nbgrader_config.py that 0.1.0 wrote names three classes by the modules they were in then.
_COMMANDS = {
    "AutogradeRoute": "Grade",
    "FeedbackRoute": "WriteFeedback",
    "Collect": "Collect",
}


class _FormerModule(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name not in _COMMANDS:
            raise AttributeError(name)
        return resolve_name(f"{__name__}.cli.nbgrader_commands:{_COMMANDS[name]}")


for _name in ("routes", "term", "term.exchange"):
    sys.modules[f"{__name__}.{_name}"] = _FormerModule(f"{__name__}.{_name}")
