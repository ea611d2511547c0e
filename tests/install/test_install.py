"""Install the course in each way that people do, outside the checkout, and do its main job.

These need the package registries, and take a minute or more each. CI runs `-k wheel`.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import browser
import pytest
from classes import NOBODY, ROOT, RULE, Work, copy_lesson, hand_in
from desk import tree
from playwright.sync_api import expect

pytestmark = pytest.mark.install

UV = [sys.executable, "-m", "uv"]
RELEASE_0_1_0 = "bd85efb"
NEWEST = os.environ.get("PERCEPTRON_NEWEST_PYTHON", "3.14")


def call(folder, *command, **options):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, what, *options, python=sys.executable):
    call(folder, *UV, "venv", "--no-python-downloads", "--python", python, "env")
    call(folder, *UV, "pip", "install", "--python", "env", *options, what)
    return [folder / "env" / "bin" / "perceptron-course"]


def built(folder, kind):
    call(folder, sys.executable, "-m", "build", "--no-isolation", f"--{kind}", "-o", "dist", ROOT)
    return next((folder / "dist").iterdir())


def wheel(folder):
    """As root, also read-only: an ordinary user runs what root installed."""
    program = install(folder, built(folder, "wheel"), "--compile-bytecode")
    if os.geteuid():
        return program
    (home := folder / "work").mkdir()
    os.chown(home, 65534, 65534)
    private = [f"{name}={home}" for name in ("HOME", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")]
    private += [f"JUPYTER{n}_DIR={home}/{n}" for n in ("_CONFIG", "_DATA", "LAB_WORKSPACES")]
    return [*NOBODY, "env", *private, *program]


def sdist(folder):
    return install(folder, built(folder, "sdist"))


def git_url(folder):
    call(folder, sys.executable, "-m", "venv", "env")
    call(folder, "env/bin/pip", "install", f"git+{ROOT.as_uri()}")
    return [folder / "env" / "bin" / "perceptron-course"]


def lowest_versions(folder):
    return install(folder, ROOT, "--resolution=lowest-direct", "--compile-bytecode")


def newest_python(folder):
    return install(folder, ROOT, "--compile-bytecode", python=NEWEST)


def conda_environment(folder, project):
    if not shutil.which("micromamba"):
        pytest.skip("there is no micromamba on PATH")
    prefix = folder.parent / "conda"  # conda itself cannot live in a path with spaces
    call(project, "micromamba", "create", "-y", "-p", prefix, "-f", "environment.yml")
    return [prefix / "bin" / "perceptron-course"]


def conda(folder):
    call(folder, "git", "clone", ROOT, "clone")
    return conda_environment(folder, folder / "clone")


def unpacked(folder, project=ROOT, *options):
    script = "from perceptron_lib.teaching.cli import main; main()"
    call(project, sys.executable, "-c", script, "handout", "--to", folder / "h.zip", *options)
    shutil.unpack_archive(folder / "h.zip", folder)
    return folder / "perceptron-course"


def handout(folder):
    start = [sys.executable, unpacked(folder) / "start.py"]
    call(folder, *start, "--help")
    return start


def handout_with_conda(folder):
    program = conda_environment(folder, unpacked(folder, ROOT, "--language=en", "--language=ru"))
    call(folder, program[0].with_name("python"), "-c", "import jupyterlab_language_pack_ru_RU")
    return program


def handout_over_0_1_0(folder):
    call(ROOT, "git", "archive", "-o", folder / "old.tar", RELEASE_0_1_0)
    shutil.unpack_archive(folder / "old.tar", folder / "old")
    old = unpacked(folder, folder / "old")
    call(old, sys.executable, "-m", "venv", ".venv")
    call(old, *UV, "pip", "install", "--python", ".venv", "--editable", ".")
    mine = shutil.copytree(old / "course/01-neuron", folder / "work/my-course/01-neuron")
    before = tree(mine)
    unpacked(folder)
    # The old command, as in a conda environment, where nothing installs the new one.
    assert "notebooks added" in call(
        folder / "work", old / ".venv/bin/perceptron-course", "lab", "--version"
    )
    assert tree(mine).items() >= before.items()
    return handout(folder)


@pytest.fixture
def folder():
    with tempfile.TemporaryDirectory() as temporary:
        Path(temporary).chmod(0o755)
        (path := Path(temporary, "мой курс")).mkdir()
        yield path


@pytest.mark.parametrize("way", [wheel, sdist, git_url, lowest_versions, newest_python, conda])
def test_the_main_job(way, folder):
    program, work = way(folder), folder / "work"
    work.mkdir(exist_ok=True)
    assert "amber-axon              8/10" in call(work, *program, "demo")

    solutions = copy_lesson(folder / "solutions").parent
    call(work, *program, "init", "class", "--solutions", solutions)
    hand_in(work / "class", "ada", Work.solved())
    assert RULE in call(work / "class", *program, "handout")
    assert "Mean: 18.0 of 20" in call(work / "class", *program, "grade", RULE)
    take_a_lesson(program, work)


@pytest.mark.parametrize("way", [handout, handout_with_conda, handout_over_0_1_0])
def test_a_students_job(way, folder):
    program, work = way(folder), folder / "work"
    work.mkdir(exist_ok=True)
    take_a_lesson(program, work)


def take_a_lesson(program, work):
    with browser.jupyter([*program, "lab"], cwd=work) as server, browser.page() as tab:
        answer = Work.solved()["perceptron_step"]["source"]
        notebook = work / "my-course" / RULE / f"{RULE}.ipynb"
        notebook.write_bytes(bytes(Work(notebook).answer(perceptron_step=answer)))
        browser.open_notebook(tab, server, f"{RULE}/{RULE}.ipynb")
        browser.menu(tab, "Run", "Run All Cells")
        done = re.compile(r"1 of \d+ exercises done")
        expect(tab.locator(".jp-Notebook")).to_contain_text(done, timeout=90_000)
        player = tab.locator(
            ".perceptron-exhibit", has=tab.get_by_role("button", name="Step")
        ).first
        before = player.locator("img").get_attribute("src")
        player.get_by_role("button", name="Step").click()
        expect(player.locator("img")).not_to_have_attribute("src", before, timeout=30_000)
