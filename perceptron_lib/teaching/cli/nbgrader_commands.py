"""nbgrader's commands and formgrader's buttons, as a class's nbgrader_config.py names them."""

from ..classroom import exchange
from ..classroom.converters import ByLesson, Generate, refuse_plus
from ..classroom.exchange import Collect
from ..classroom.folder import Classroom
from ..errors import CourseError
from .grading import grade_and_publish

__all__ = ["Collect", "Generate", "Grade", "ReleaseFeedback", "WriteFeedback"]

# nbgrader imports this module just before it would stumble over the name, and calls nothing sooner.
refuse_plus()


class Grade(ByLesson):
    def run(self, room: Classroom, lesson: str, force: bool) -> str:
        if room.config.Execute.get("enabled") is False:
            raise CourseError(
                "Nothing was graded: saved outputs prove nothing, so grading has to run the "
                "answers. Leave out --no-execute."
            )
        return grade_and_publish(room, lesson, students=room.chosen(lesson), force=force)


class WriteFeedback(ByLesson):
    def run(self, room: Classroom, lesson: str, force: bool) -> str:
        from ..marks.publish import publish
        from ..marks.summary import summary

        return summary(room, lesson, publish(room, lesson))


class ReleaseFeedback(exchange.ReleaseFeedback):
    def refresh(self, room: Classroom, lesson: str) -> None:
        from ..marks.publish import publish

        publish(room, lesson)
