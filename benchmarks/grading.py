"""Grade one class with this course and with unmodified nbgrader, and compare times and scores.

python benchmarks/grading.py [--students 100] [--lesson 02-perceptron-rule]
python benchmarks/grading.py --scale
"""

import argparse
import shutil
import subprocess
import sysconfig
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil

from perceptron_lib.teaching.authoring import demo
from perceptron_lib.teaching.authoring.install import init
from perceptron_lib.teaching.authoring.lesson import Lesson
from perceptron_lib.teaching.classroom.folder import Classroom

SOLUTIONS = Path(__file__).resolve().parents[1] / "solutions"
SCRIPTS = Path(sysconfig.get_path("scripts"))


def timed(folder: Path, program: str, *args: str) -> float:
    start = time.perf_counter()
    subprocess.run([SCRIPTS / program, *args], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def make_class(folder: Path, name: str, size: int) -> list[str]:
    lesson, students = Lesson(SOLUTIONS / name), [f"s{n:04}" for n in range(size)]
    demo.hand_in(init(folder, [lesson])[0], lesson, students, seed=1)
    return students


def scores(folder: Path, lesson: str) -> dict[tuple[str, str], float | None]:
    with Classroom.open(folder).gradebook() as gradebook:
        pages = gradebook.notebook_submissions(lesson, lesson)
        return {(page.student.id, g.name): g.auto_score for page in pages for g in page.grades}


def unmodified(ours: Path, folder: Path) -> Path:
    shutil.copytree(ours, folder)
    (folder / "nbgrader_config.py").write_text("")
    return folder


def nbgrader(folder: Path, lesson: str, *options: str) -> float:
    steps = ("autograde", "generate_feedback")
    return sum(timed(folder, "nbgrader", step, lesson, *options) for step in steps)


def nbgrader_at_its_best(folder: Path, lesson: str, students: list[str]) -> float:
    """Two processes, each on half of the class, with the demonstration cells removed."""
    for path in folder.glob("submitted/*/*/*.ipynb"):
        notebook = nbformat.read(path, 4)
        notebook.cells = [
            cell
            for cell in notebook.cells
            if cell.cell_type != "code" or "nbgrader" in cell.metadata
        ]
        nbformat.write(notebook, path)
    others = [f"--CourseDirectory.student_id_exclude={','.join(students[n::2])}" for n in (0, 1)]
    start = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda option: nbgrader(folder, lesson, option), others))
    return time.perf_counter() - start


def compare(scratch: Path, lesson: str, size: int) -> None:
    ours = scratch / "ours"
    students = make_class(ours, lesson, size)
    plain, best = unmodified(ours, scratch / "plain"), unmodified(ours, scratch / "best")
    seconds = timed(ours, "perceptron-course", "grade", lesson)
    print(f"| {size} submissions of {lesson}, with feedback | seconds | ours is faster by |")
    print(f"|---|---:|---:|\n| `perceptron-course grade` | {seconds:.1f} | |", flush=True)
    for label, run in {
        "nbgrader at its best": lambda: nbgrader_at_its_best(best, lesson, students),
        "unmodified nbgrader": lambda: nbgrader(plain, lesson),
    }.items():
        theirs = run()
        print(f"| {label} | {theirs:.1f} | {theirs / seconds:.1f}× |", flush=True)
    expected = scores(ours, lesson)
    for folder in (plain, best):
        if differing := scores(folder, lesson).items() ^ expected.items():
            raise SystemExit(f"The scores differ in {folder.name}: {differing}")
    print(f"\nAll {len(expected)} scores agree in the three gradebooks.")


def scale(scratch: Path, lesson: str) -> None:
    print("| submissions | seconds | again, unchanged | peak MB, main process | with workers |")
    print("|---:|---:|---:|---:|---:|")
    for size in (100, 1000):
        make_class(folder := scratch / str(size), lesson, size)
        start, own, whole = time.perf_counter(), 0, 0
        command = [SCRIPTS / "perceptron-course", "grade", lesson]
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                sizes = [member.memory_info().rss for member in [process, *process.children()]]
                own, whole = max(own, sizes[0]), max(whole, sum(sizes))
            time.sleep(0.1)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise SystemExit("Grading failed.")
        again = timed(folder, "perceptron-course", "grade", lesson)
        print(f"| {size:,} | {seconds:.1f} | {again:.1f} | {own >> 20} | {whole >> 20} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--lesson", default="02-perceptron-rule")
    parser.add_argument("--scale", action="store_true", help="time 100 and 1,000 submissions")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.scale:
            scale(Path(folder), options.lesson)
        else:
            compare(Path(folder), options.lesson, options.students)
