import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def top(tmp_path):
    """All that make_release_0_1_0.py made."""
    with tarfile.open(Path(__file__).with_name("release_0_1_0.tar.xz")) as archive:
        undated = (member.replace(mtime=None) for member in archive)
        archive.extractall(tmp_path, undated, filter="data")
    return tmp_path
