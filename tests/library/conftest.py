import os
from pathlib import Path

import pytest

from perceptron_lib.models import compiled


@pytest.fixture
def public_data():
    """Finds a file of public data, or skips the test."""

    def find(name):
        folder = os.environ.get("PERCEPTRON_DATA", "data")
        if not (Path(folder) / name).exists():
            pytest.skip(f"no {name} in {folder}: set PERCEPTRON_DATA to the folder that holds it")
        return Path(folder) / name

    return find


@pytest.fixture(params=["plain", "compiled"], scope="module")
def engine(request):
    """Runs a test twice: as a small job runs, and as a large one does."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiled, "PATIENCE", float("inf") if request.param == "plain" else -1)
        yield request.param
