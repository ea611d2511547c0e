"""What reaches a student: `course/`, the wheel, the sdist, and the copy that `lab` makes."""

import json
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile

import pytest
from classes import LESSONS, ROOT, RULE, lesson, reference_answer, run

from perceptron_lib import launcher
from perceptron_lib.checks.key import load_keys
from perceptron_lib.teaching.authoring.keys import variants
from perceptron_lib.teaching.cli import cli


def squeezed(data):
    """Text without layout, whether it is plain or lies inside JSON."""
    return re.sub(r'\\n|[\s",\\]', "", data.decode(errors="replace"))


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("dist")
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", out, ROOT]
    subprocess.run(command, check=True, capture_output=True)
    return out


@pytest.fixture(scope="module")
def shipped(out):
    files = {str(p): p.read_bytes() for p in (ROOT / "course").rglob("*") if p.is_file()}
    with zipfile.ZipFile(next(out.glob("*.whl"))) as wheel:
        files |= {f"wheel/{name}": wheel.read(name) for name in wheel.namelist()}
    with tarfile.open(next(out.glob("*.tar.gz"))) as sdist:
        files |= {f"sdist/{m.name}": sdist.extractfile(m).read() for m in sdist if m.isfile()}
    return files


def test_no_reference_answer_is_shipped(shipped):
    assert f"wheel/perceptron_lib/project/course/{RULE}/checks.json" in shipped
    assert not [name for name in shipped if re.search("^(wheel|sdist)/.*(solutions|tests)/", name)]
    everything = "\0".join(map(squeezed, shipped.values()))
    for name in LESSONS:
        own = squeezed((ROOT / "solutions" / name / f"{name}.md").read_bytes())
        keys, sources = load_keys(ROOT / "course" / name / "checks.json"), lesson(name).answers
        for exercise, source in (sources | lesson(name).written).items():
            if exercise in lesson(name).statements:
                drawn = variants(lesson(name), exercise)
                for given, variant in zip(keys[exercise].variants, drawn, strict=True):
                    assert given.keys() == {"numbers", "sealed", "shapes", "mistakes"}
                    assert variant.answer not in given["numbers"].values(), exercise
                continue
            answer, _, rubric = source.partition("### BEGIN MARK SCHEME")
            assert not rubric or squeezed(rubric.encode())[:60] not in everything, exercise
            body = squeezed(answer.split("### BEGIN SOLUTION")[-1].split("### END")[0].encode())
            assert body in own and body in squeezed(
                reference_answer(lesson(name), exercise).encode()
            )
            assert body not in everything, exercise


def test_no_hidden_case_is_shipped(shipped, course_class):
    everything = b"\0".join(shipped.values()).decode(errors="replace")
    assert (course_class / "keys" / "secret").read_text() not in everything
    assert not [
        name for name, data in shipped.items() if ".ipynb" in name and b"hidden=True" in data
    ]
    for name in LESSONS:
        public = load_keys(ROOT / "course" / name / "checks.json")
        for exercise, key in load_keys(course_class / "keys" / f"{name}.json").items():
            cases = [json.dumps(case, separators=(",", ":")) for case in key.cases]
            assert not key.parameters or any(case not in everything for case in cases), exercise
            assert key.parameters or not public[exercise].expected


def test_the_wheel_makes_the_same_handout_as_a_clone(out, tmp_path):
    shutil.unpack_archive(next(out.glob("*.whl")), site := tmp_path / "site", "zip")
    script = (
        "from perceptron_lib.teaching import cli\n"
        f"assert cli.__file__.startswith({str(site)!r})\n"
        "cli.main()"
    )
    subprocess.run([sys.executable, "-c", script, "handout"], cwd=site, check=True)
    run(tmp_path, "handout")
    ours, its = (zipfile.ZipFile(folder / "perceptron-course.zip") for folder in (tmp_path, site))
    with ours, its:
        assert {m.filename: m.CRC for m in its.filelist} == {
            m.filename: m.CRC for m in ours.filelist
        }


def test_lab_never_replaces_work(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(launcher, "serve", lambda *args: opened.append(args))
    run(tmp_path, "lab")
    mine = tmp_path / "my-course" / RULE / f"{RULE}.ipynb"
    mine.write_text("my work")
    (tmp_path / "my-course" / "index.ipynb").unlink()
    assert "1 notebook" in run(tmp_path, "lab", "my-course", "--port=1")
    assert mine.read_text() == "my work"
    assert opened[1][1] == tmp_path / "my-course" and opened[1][2][-1] == "--port=1"
    assert "own copy" in run(ROOT, "lab", "course", status=1)


def test_the_conda_environment_lists_the_projects_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = set(re.findall(r"^  - (\S+)", (ROOT / "environment.yml").read_text(), re.M))
    renamed = {"tzdata": "python-tzdata", "matplotlib": "matplotlib-base"}
    left_to_pip = "deno|jupyterlite|language-pack|latex2mathml|landlock|seccomp|resvg|voila"
    wanted = {
        re.sub(r"^[\w-]+", lambda name: renamed.get(name[0], name[0]), dependency)
        for dependency in project["dependencies"]
        if not re.search(left_to_pip, dependency)
    }
    assert wanted <= listed


@pytest.mark.parametrize("command", cli.commands)
def test_every_command_has_an_example(command):
    assert f"perceptron-course {command}" in run(ROOT, command, "--help").split("\n\n", 1)[1]


def test_help_loads_nothing_heavy():
    heavy = "{'nbgrader', 'numpy', 'numba', 'matplotlib', 'sqlalchemy'}"
    code = f"import sys, perceptron_lib.teaching.cli; print({heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
