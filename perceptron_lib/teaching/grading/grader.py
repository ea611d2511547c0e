"""Grade one student's submission, from its files to its scores. Knows nothing of the gradebook."""

import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from ...checks.display import as_text
from ...checks.judge import Verdict
from ...checks.key import PUBLIC_FILE
from ...checks.values import digest
from ..classroom.catalogue import Catalogue
from ..classroom.master import Cell, Master
from ..classroom.result import Result
from ..classroom.submission import NeedsAttention, Submission, find_submissions, read_files
from ..errors import CourseError
from ..files import write_whole
from ..sandbox.process import Launcher, Sandbox, Stopped
from .alignment import answer_cells
from .exercises import Examiner
from .graded_notebook import GradedNotebook
from .plain_tests import CellRun, run_cells, running_order, score_test
from .program import Given, Program
from .stand_ins import AnswerKeys


@dataclass
class Plan:
    """What a worker needs to know about the lesson."""

    master: Master
    catalogue: Catalogue
    source: Path  # the folder of the files that go with it
    hidden: Path  # its hidden cases, if it is one of the course's lessons
    students_own: list[str]  # files that a student's version replaces
    confined: bool
    cell_seconds: float


@dataclass
class Job:
    student: str
    submitted: Path
    autograded: Path
    fingerprint: str


class Grader:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.master = plan, plan.master
        self.launchers: dict[bool, Launcher] = {}
        self.keys = AnswerKeys({}, {}, {}, [])
        if plan.hidden.is_file():
            self.keys = AnswerKeys.load(plan.source / PUBLIC_FILE, plan.hidden)
        self.given = {
            name: Given(cells, self.keys.public) for name, cells in self.master.notebooks.items()
        }

    def close(self) -> None:
        for launcher in self.launchers.values():
            launcher.close()

    @cached_property
    def files(self) -> dict[str, bytes]:
        paths = [p for p in self.plan.source.rglob("*") if p.is_file() and ".ipynb" not in p.name]
        named = {path.relative_to(self.plan.source).as_posix(): path for path in paths}
        return {name: path.read_bytes() for name, path in named.items() if name != PUBLIC_FILE}

    def grade(self, job: Job) -> Result:
        result = Result(job.student, job.fingerprint)
        try:
            files = read_files(job.submitted)
            found = find_submissions(files, self.master, self.files, self.plan.catalogue)
            pages = {
                name: self._grade_notebook(name, found.get(name, Submission([], {})), result)
                for name in self.master.notebooks
            }
        except CourseError:
            raise
        except Exception as error:  # one submission never stops the class
            cause = f"Grading failed: {error!r}."
            if isinstance(error, NeedsAttention):
                cause = str(error)
            elif isinstance(error, Stopped):
                cause = "Too many parts of the notebook hang or crash."
            result, pages = Result(job.student, job.fingerprint, cause), {}
        for name, cells in self.master.notebooks.items():
            page = pages.get(name) or GradedNotebook(cells, self.master.metadata[name])
            page.notice = result.cause and f"Needs attention. {result.cause}"
            write_whole(job.autograded / f"{name}.ipynb", page.dumps())
        return result

    def _start(self, shell: bool, scratch: Path) -> Sandbox:
        if shell not in self.launchers:
            self.launchers[shell] = Launcher(confined=self.plan.confined, shell=shell)
        return Sandbox(self.launchers[shell], scratch)

    def _grade_notebook(self, name: str, work: Submission, result: Result) -> GradedNotebook:
        originals = self.master.notebooks[name]
        page = GradedNotebook(originals, self.master.metadata[name])
        shown = answer_cells(self.master, name, work.cells)
        verdicts: dict[str, Verdict] = {}
        with tempfile.TemporaryDirectory(prefix="perceptron-", ignore_cleanup_errors=True) as temp:
            scratch = Path(temp).resolve()
            own = {n: data for n, data in work.files.items() if n in self.plan.students_own}
            for file, data in (work.files | self.files | own).items():
                if (path := (scratch / file).resolve()).is_relative_to(scratch):
                    with suppress(OSError):  # the entries of a zip, under the zip's own name
                        write_whole(path, data)
            if self.keys.public:
                verdicts = self._examine(name, work, shown, partial(self._start, False, scratch))
            if any(self._plain_code(cell) for cell in originals if cell.is_test) and work.cells:
                self._run_all(name, work, shown, page, partial(self._start, True, scratch))

        page.answers = {n: "\n\n".join(c.source for c in cells) for n, cells in shown.items()}
        page.pictures = {n: [p for c in cells for p in c.pictures] for n, cells in shown.items()}
        used = {id(cell) for cells in shown.values() for cell in cells}
        page.others = [c for c in work.cells if self.master.is_new(c) and id(c) not in used]
        questions = [question for question in self.master.questions if question.notebook == name]
        for question in questions:
            texts = [page.answers[cell.name] for cell in question.answers]
            texts = texts if question.answers else [cell.source for cell in page.others]
            pictures = [p for cell in question.answers for p in page.pictures[cell.name]]
            texts += [f"(picture {digest(picture)})" for picture in pictures]
            result.answers[question.name] = "\n\n".join(filter(None, texts))
            for cell in question.graded:
                score, verdict = self._score(cell, page, verdicts, result)
                result.scores[name, cell.name] = score if work.cells else 0.0
                known = result.verdicts.get(question.name)
                if verdict and (not known or known.status == "right"):
                    result.verdicts[question.name] = verdict
        states = [getattr(result.verdicts.get(q.name), "status", "") for q in questions]
        if work.unread and (set(states) == {"blank"} or not any(page.answers.values())):
            raise NeedsAttention(f"The notebook holds no answers, and {work.unread}")
        return page

    def _checked(self, cell: Cell) -> dict[str, bool]:
        return cell.checks[0] if self.keys.public else {}

    def _plain_code(self, cell: Cell) -> str:
        return cell.checks[1] if self._checked(cell) else cell.full

    def _examine(
        self,
        name: str,
        work: Submission,
        shown: dict[str, list[Cell]],
        start: Callable[[], Sandbox],
    ) -> dict[str, Verdict]:
        wanted: dict[str, bool] = {}
        for cell in self.master.notebooks[name]:
            for exercise, hidden in self._checked(cell).items():
                wanted[exercise] = wanted.get(exercise, False) or hidden
        program, verdicts = Program(self.given[name], work.cells), {}
        with closing(Examiner(program, self.keys, start)) as examiner:
            for exercise, hidden in wanted.items():
                verdicts[exercise], needed = examiner.examine(exercise, hidden)
                if needed:
                    shown[exercise] = list(
                        filter(self.master.is_new, program.own_cells(exercise, needed))
                    )
        return verdicts

    def _run_all(
        self,
        name: str,
        work: Submission,
        shown: dict[str, list[Cell]],
        page: GradedNotebook,
        start: Callable[[], Sandbox],
    ) -> None:
        order = running_order(self.master, name, work.cells)
        sources = [self._plain_code(cell) if cell.full else cell.source for cell in order]
        owners = {id(cell): answer for answer, cells in shown.items() for cell in cells}
        runs = run_cells(order, sources, start, self.plan.cell_seconds)
        for cell, run in zip(order, runs, strict=True):
            page.runs[cell.name if cell.meta else owners.get(id(cell), str(id(cell)))].append(run)

    def _score(
        self, cell: Cell, page: GradedNotebook, verdicts: dict[str, Verdict], result: Result
    ) -> tuple[float | None, Verdict | None]:
        if not cell.is_test:
            blank = cell.is_answer and not page.answers[cell.name]
            return (0.0, Verdict("blank")) if blank else (None, None)
        run = next(iter(page.runs[cell.name]), CellRun())
        for exercise in self._checked(cell):
            verdict = verdicts[exercise]
            text = as_text(exercise, verdict)
            right = verdict.status == "right"
            page.runs[cell.name].append(CellRun(printed=text) if right else CellRun(error=text))
            if not right:
                return 0.0, verdict
        try:
            return score_test(cell, run, page.master)
        except NeedsAttention as doubt:  # the other scores still stand
            result.cause = str(doubt)
            return None, None
