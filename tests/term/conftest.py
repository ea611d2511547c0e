import shutil

import pytest
from term import lms
from term.desk import notebook, run
from term.lms import ANNA, BEN, CHEN, LESSON, TWIN

from perceptron_lib.teaching.authoring.build import SAMPLE
from perceptron_lib.teaching.classroom.folder import Classroom


def enter(template, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(template, tmp_path / "class"))
    return Classroom.open()


@pytest.fixture(scope="session")
def new_class(tmp_path_factory):
    folder = tmp_path_factory.mktemp("term") / "class"
    run("init", folder, "--solutions", SAMPLE)
    return folder


@pytest.fixture
def room(new_class, tmp_path, monkeypatch):
    """An empty class with the sample lesson, as the current folder."""
    return enter(new_class, tmp_path, monkeypatch)


@pytest.fixture(scope="session")
def graded_class(new_class, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        room = enter(new_class, tmp_path_factory.mktemp("graded"), patch)
        run("roster", lms.roster())
        work = {
            ANNA: notebook(),
            TWIN: notebook(tie=True),
            BEN: notebook(words="They vote against."),
            CHEN: b"%PDF-1.7",
        }
        run("grade", LESSON, "--from", lms.moodle_zip(work))
    return room.root


@pytest.fixture
def graded(graded_class, tmp_path, monkeypatch):
    """Moodle's download, graded: 8 and 6 for the namesakes, one to mark, one PDF, one missing."""
    return enter(graded_class, tmp_path, monkeypatch)
