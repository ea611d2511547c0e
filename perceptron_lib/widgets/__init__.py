"""Pictures to play with. Call one on the last line of a cell: `widgets.neuron()`."""

from importlib import import_module
from typing import Any

_HOMES = {
    "activations": "neurons.Activations",
    "boolean_functions": "capacity.BooleanFunctions",
    "cover": "capacity.Cover",
    "damage": "contest.Damage",
    "digit_reader": "digits.DigitReader",
    "excitation": "machine.Excitation",
    "layer": "learning.Layer",
    "margin": "capacity.Margin",
    "neuron": "neurons.Neuron",
    "pocket": "learning.Pocket",
    "race": "contest.Race",
    "random_starts": "learning.RandomStarts",
    "sar_machine": "machine.SARMachine",
    "training": "learning.Training",
    "wiring": "digits.WiringWorkbench",
    "xor_network": "neurons.XORNetwork",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    # matplotlib and ipywidgets load with the first widget, not with the import.
    if name not in _HOMES:
        raise AttributeError(f"there is no widget {name!r}; there are {', '.join(__all__)}")
    module, _, exhibit = _HOMES[name].partition(".")
    return getattr(import_module(f".{module}", __name__), exhibit)


def __dir__() -> list[str]:
    return __all__
