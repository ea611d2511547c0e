"""The lessons run on the student's part of the library and its four packages, and nothing else."""

import json
import re
import shutil
import subprocess
import sys
from importlib.metadata import distribution

import nbformat
import pytest
from classes import LESSONS, ROOT, Work, lesson
from nbclient import NotebookClient
from packaging.requirements import Requirement

from perceptron_lib import data, widgets

PACKAGES = ["numpy", "matplotlib", "ipywidgets", "anywidget", "ipykernel"]  # the last is Jupyter's


def with_dependencies(names):
    found, names = {}, list(names)
    while names:
        package = distribution(names.pop())
        if found.setdefault(package.name, package) is package:
            needs = map(Requirement, package.requires or [])
            names += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return found.values()


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """The command of a Python that finds the standard library, PACKAGES and the student's part."""
    site = tmp_path_factory.mktemp("site")
    for package in with_dependencies(PACKAGES):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(package.locate_file(top))
    library = site / "perceptron_lib"
    shutil.copytree(ROOT / "perceptron_lib", library, ignore=shutil.ignore_patterns("teaching"))
    for path, content in data.files_to_pack().items():
        (library / path).parent.mkdir(exist_ok=True)
        (library / path).write_bytes(content)
    return ["env", f"PYTHONPATH={site}", sys.executable, "-S"]


@pytest.mark.parametrize(
    "module", ["scipy", "sklearn", "numba", "nbgrader", "tqdm", "perceptron_lib.teaching"]
)
def test_the_rest_is_out_of_reach(module, bare_python, tmp_path):
    command = [*bare_python, "-c", f"import {module}"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert f"No module named '{module}'" in said


@pytest.mark.parametrize("name", LESSONS)
@pytest.mark.slow
def test_every_check_of_the_solved_lesson_says_right(name, bare_python, tmp_path, monkeypatch):
    kernel = tmp_path / "kernels" / "bare" / "kernel.json"
    kernel.parent.mkdir(parents=True)
    argv = [*bare_python, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel.write_text(json.dumps({"argv": argv, "language": "python", "display_name": "bare"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    folder = shutil.copytree(ROOT / "course" / name, tmp_path / name)
    notebook = nbformat.reads(bytes(Work.solved(name)).decode(), 4)

    NotebookClient(notebook, kernel_name="bare", resources={"metadata": {"path": folder}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "\n".join(output.get("data", {}).get("text/plain", "") for output in outputs)
    assert re.findall(r"^(\w+): Right", shown, re.M) == list(lesson(name).exercises)
    # A slow machine may show a line of progress, which ends no line.
    assert not [o.text for o in outputs if o.get("name") == "stderr" and "\n" in o.text]
    assert 'class=\\"failure\\"' not in json.dumps(notebook)  # of a widget
    skipped = [o.text for o in outputs if "Skipped" in o.get("text", "")]
    assert len(skipped) == (2 if name == "06-digits" else 0)  # MNIST, and the trained A-layer


def test_the_lessons_open_every_widget():
    code = [c.source for name in LESSONS for c in lesson(name).notebook.cells]
    assert set(re.findall(r"^widgets\.(\w+)\(", "\n".join(code), re.M)) == set(widgets.__all__)
