"""Ways into nbgrader's converters, and so into its commands and formgrader's buttons.

A converter builds the configured exporter just before it loops over the notebooks. These
exporters take that loop over. None may be named like a converter, or it would get its settings.
"""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import NbGraderException
from traitlets.config import Application

from ..errors import CourseError
from .folder import Classroom
from .names import matching
from .release import release_steps


def refuse_plus() -> None:
    """End a running nbgrader command that names an assignment with a +, as its exchange forbids."""
    app = Application.instance() if Application.initialized() else None
    if isinstance(app, NbGrader):
        for name in app.extra_args:
            if "+" in name and name in Classroom(app.coursedir, app.config).lessons():
                app.fail(
                    "nbgrader's own commands take no + in an assignment's name. Rename %s, or "
                    "use perceptron-course handout, grade and export.",
                    name,
                )


class Generate(NotebookExporter):
    """nbgrader's own loop, but a failure does not delete what was released before."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        self.converter, self.loop = parent, parent.convert_notebooks
        parent.convert_notebooks = self.convert
        parent.preprocessors = release_steps(parent.preprocessors)

    def convert(self) -> None:
        room = Classroom(self.converter.coursedir, self.converter.config)
        lessons = matching(room.coursedir.assignment_id, room.lessons())
        folders = filter(Path.is_dir, (room.folder("release", ".", name) for name in lessons))
        with tempfile.TemporaryDirectory() as scratch:
            kept = {f: shutil.copytree(f, Path(scratch, str(n))) for n, f in enumerate(folders)}
            try:
                self.loop()
            except BaseException:
                for folder, copy in kept.items():
                    shutil.rmtree(folder, ignore_errors=True)
                    shutil.copytree(copy, folder)
                    self.converter.log.warning("Put back %s as it was.", folder)
                raise


class ByLesson(NotebookExporter):
    """In place of the loop over submissions, which deletes earlier results, gives 0 to a renamed
    notebook, and stops at one that it cannot read, all before any preprocessor is asked."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        self.converter = parent
        parent.convert_notebooks = self.convert

    def convert(self) -> None:
        converter = self.converter
        room = Classroom(converter.coursedir, converter.config)
        try:
            room.upgrade()
            for lesson in matching(room.coursedir.assignment_id, room.lessons()):
                with room.lock():
                    converter.log.info("%s", self.run(room, lesson, converter.force))
        except (CourseError, OSError) as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def run(self, room: Classroom, lesson: str, force: bool) -> str:
        """Do the command's work, and return what to tell the instructor."""
        raise NotImplementedError
