"""Lead nbgrader's own commands, and formgrader's buttons, to this course's engine.

nbgrader builds the configured exporter just before it loops over the submissions. These two
take that loop over, because it deletes earlier results, skips renamed notebooks and gives them
0, and stops at one that it cannot read, all before any preprocessor is asked.
"""

from fnmatch import fnmatchcase
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException

from ..classroom.folder import Classroom
from ..errors import CourseError
from ..grading.engine import grade
from ..marks.publish import publish
from ..marks.summary import summary


def _chosen(names: list[str], pattern: str) -> list[str]:
    return [pattern] if pattern in names else [n for n in names if fnmatchcase(n, pattern)]


class GenerateFeedback(NotebookExporter):
    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        self.converter = parent
        parent.convert_notebooks = self.convert

    def convert(self) -> None:
        converter = self.converter
        room = Classroom(converter.coursedir, converter.config)
        try:
            for lesson in _chosen(room.lessons(), room.coursedir.assignment_id):
                with room.lock():
                    self.prepare(room, lesson)
                    converter.log.info("%s", summary(room, lesson, publish(room, lesson)))
        except CourseError as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def prepare(self, room: Classroom, lesson: str) -> None:
        """Feedback needs only what is in the gradebook."""


class Autograde(GenerateFeedback):
    def prepare(self, room: Classroom, lesson: str) -> None:
        students = set(_chosen(room.submitters(lesson), room.coursedir.student_id))
        students -= set(room.coursedir.student_id_exclude.split(","))
        grade(room, lesson, students=students, force=self.converter.force)
