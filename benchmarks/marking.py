"""Marking by hand beside formgrader, as a Markdown table: python benchmarks/marking.py [100 [1000]]

The numbers are the answers to mark, and the size of the class. In both, each answer gets its points
and a comment. Waiting runs from the last action on one answer until the next can be marked.
"""

import random
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import browser
from classes import RULE, SCRIPTS, Work, hand_in, lesson, marks, run

from perceptron_lib.teaching.authoring.install import init

WORDS = "explain_one_epoch"
MARK = [SCRIPTS / "perceptron-course", "mark"]
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
LOADED = "window.formgrader?.grades?.loaded && formgrader.comments?.loaded"


def make_class(root: Path, size: int) -> None:
    init(root, [lesson(RULE)])
    rng, words = random.Random(0), lesson(RULE).written[WORDS].split()[:90]
    for n in range(size):
        answer = " ".join(word for word in words if rng.random() < 0.8)
        hand_in(root, f"s{n}", Work.blank().answer(**{WORDS: answer}))
    run(root, "grade", RULE)


def on_the_page(root: Path, count: int) -> tuple[list[float], float, str]:
    with browser.page(1280, 720) as tab:
        start = time.perf_counter()
        with browser.jupyter(MARK, cwd=root) as server:
            tab.goto(server.url())
            shown = time.perf_counter() - start
            tab.locator("#card").wait_for()
            opening = f"page {shown:.1f} s, first answer {time.perf_counter() - start:.1f} s"
            waits, hidden = [], 0.0
            for _ in range(count):
                hidden += tab.evaluate("work.scrollHeight / work.clientHeight - 1")
                tab.keyboard.press("1")
                start = time.perf_counter()
                tab.keyboard.press("Enter")
                tab.evaluate(PAINTED)
                waits.append(time.perf_counter() - start)
            tab.get_by_text("Saved", exact=True).wait_for()
    return waits, hidden, opening


def in_formgrader(root: Path, count: int) -> tuple[list[float], float, str]:
    with browser.page(1280, 720) as tab:
        start = time.perf_counter()
        with browser.jupyter([*MARK, "--formgrader"], cwd=root) as server:
            tab.goto(server.url(f"formgrader/gradebook/{RULE}/{RULE}"))
            tab.get_by_text("Submission #1", exact=True).click()
            tab.wait_for_function(LOADED)
            opening, waits, hidden = f"first answer {time.perf_counter() - start:.1f} s", [], 0.0
            for _ in range(count):
                top = "field => field.getBoundingClientRect().top / innerHeight"
                hidden += tab.locator(f"#{WORDS}").evaluate(top)
                for field, text in (("", "1"), ("-comment", "Why?")):
                    with tab.expect_response(lambda response: response.request.method == "PUT"):
                        tab.locator(f"#{WORDS}{field}").fill(text)
                        tab.locator(f"#{WORDS}{field}").blur()
                start = time.perf_counter()
                with tab.expect_navigation():
                    tab.locator("li.next a").first.click()
                tab.wait_for_function(LOADED)
                waits.append(time.perf_counter() - start)
    return waits, hidden, opening


def main(count: int = 100, size: int = 1000) -> None:
    print("| | Opening | Keys, clicks an answer | Screens scrolled | Waiting | Median | Longest |")
    print("|---|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        make_class(root := Path(folder), max(size, count + 1))
        for name, way, actions, given in [
            ("Marking page", on_the_page, "2, 0", 0.5),
            ("Formgrader", in_formgrader, "5, 3", 1),
        ]:
            waits, hidden, opening = way(root, count)
            parts = (p for mark in marks(root).values() for p in mark.parts if p.name == WORDS)
            assert sum(part.points == given for part in parts) == count
            times = f"{sum(waits):.1f} s | {1000 * statistics.median(waits):.0f} ms"
            longest = f"{1000 * max(waits):.0f} ms"
            print(f"| {name} | {opening} | {actions} | {hidden:.0f} | {times} | {longest} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
