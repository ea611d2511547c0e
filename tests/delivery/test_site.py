"""The site as a student meets it: from a plain file server, under a sub-path, in Chromium."""

import gzip
import json
import os
import re
import shutil
from contextlib import contextmanager
from functools import cache

import browser
import english
import pytest
from classes import LESSONS, ROOT, Work, cell, hand_in, lesson, marks, reference_answer, run
from hosting import hosted
from playwright.sync_api import expect

from perceptron_lib.checks.key import RECORD, load_keys
from perceptron_lib.teaching.delivery.site import build

FIRST, SAR, DIGITS = "01-neuron", "04-sar-forced", "06-digits"
TABLET = {"viewport": {"width": 820, "height": 1180}, "has_touch": True, "is_mobile": True}
NOTEBOOK = "jupyterapp.shell.currentWidget"
SLOW_STORAGE = """() => {
  const { contents } = jupyterapp.serviceManager;
  const save = contents.save.bind(contents);
  const pause = () => new Promise((resolve) => setTimeout(resolve, 700));
  let queue = pause();
  window.writes = 0;
  contents.save = (...what) => {
    window.writes += 1;
    queue = queue.then(pause).then(() => save(...what));
    return queue.then((saved) => queue.then(() => saved));
  };
}"""
LATE_SESSION = """{
  const go = new Promise((resolve) => (window.startSession = resolve));
  Object.defineProperty(window, "jupyterapp", {
    configurable: true,
    set(value) {
      Object.defineProperty(window, "jupyterapp", { value });
      const { sessions } = value.serviceManager;
      const start = sessions.startNew.bind(sessions);
      sessions.startNew = (...what) => go.then(() => start(...what));
    },
  });
}"""
expect.set_options(timeout=browser.PATIENCE * 1000)


@pytest.fixture(scope="module")
def classroom(copy_class):
    return copy_class()


@pytest.fixture(scope="module")
def site(pyodide, classroom, tmp_path_factory):
    folder = tmp_path_factory.mktemp("www") / "our course" / "2027"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "interpreter", cache(build.interpreter))  # for a second version
        options = "--to", folder, "--pyodide", pyodide, "--language=en", "--language=ru"
        assert "http.server" in run(classroom, "site", *options)
        yield folder


@pytest.fixture(scope="module")
def chromium():
    with browser.page() as page:
        yield page.context.browser


class Student:
    def __init__(self, context, host):
        self.host, self.home = host, f"{host.url}our%20course/2027/"
        self.tab = context.new_page()

    def open(self, name):
        self.tab.goto(f"{self.home}lab/index.html?path={name}/{name}.ipynb")
        self.told("ready")

    def told(self, sentence):
        self.tab.locator(f"[data-say={sentence}]").wait_for()

    def cells(self):
        return self.tab.evaluate(f"{NOTEBOOK}.model.toJSON().cells")

    def find(self, code, kind="code"):
        """The first cell that holds this, made the current one."""
        codes = [c["source"] * (c["cell_type"] == kind) for c in self.cells()]
        at = next(at for at, source in enumerate(codes) if code in source)
        self.tab.evaluate(f"{NOTEBOOK}.content.activeCellIndex = {at}")
        self.tab.evaluate(f"{NOTEBOOK}.content.scrollToItem({at}, 'start')")
        return self.tab.locator(f'.jp-Cell[data-windowed-list-index="{at}"]')

    def type(self, code, text):
        self.find(code).locator(".cm-content").click()
        self.tab.keyboard.press("ControlOrMeta+a")
        self.tab.keyboard.insert_text(text)

    def run(self, code):
        found = self.find(code)
        self.tab.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")
        return found.locator(".jp-OutputArea")

    def run_all(self):
        self.tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        return [output for cell in self.cells() for output in cell.get("outputs", [])]

    def saved(self):
        self.tab.wait_for_function(f"!{NOTEBOOK}.model.dirty")

    def bring(self, content, name="work (1).ipynb"):
        with self.tab.expect_file_chooser() as chooser:
            self.tab.locator("#open").click()
        chooser.value.set_files({"name": name, "mimeType": "", "buffer": content})

    def download(self):
        with self.tab.expect_download() as download:
            self.tab.locator("#download").click()
        return download.value.suggested_filename, download.value.path().read_bytes()

    def draw(self, exhibit):
        """With a finger, on the left of the picture. That must not scroll the page."""
        picture = exhibit.locator(".picture img")
        picture.scroll_into_view_if_needed()
        box, touch = picture.bounding_box(), self.tab.context.new_cdp_session(self.tab)
        for step in range(6):
            point = {
                "x": box["x"] + box["width"] / 6,
                "y": box["y"] + box["height"] * (3 + step) / 11,
            }
            kind = "touchMove" if step else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert picture.bounding_box()["y"] == box["y"]


@contextmanager
def visiting(chromium, site, **device):
    """A student on a new machine, who must ask nothing of any other host."""
    with hosted(site.parents[1]) as host, chromium.new_context(**device) as context:
        asked = []
        context.set_default_timeout(browser.PATIENCE * 1000)
        context.on("request", lambda request: asked.append(request.url))
        yield Student(context, host)
        assert [url for url in asked if url.endswith("python/packages.bin")]  # Python's are seen
        assert not [url for url in asked if not url.startswith((host.url, "blob:", "data:"))]


def solved(classroom, name):
    reference = {n: reference_answer(lesson(name), n) for n in lesson(name).answers}
    work = Work(classroom / "release" / name / f"{name}.ipynb").answer(**reference)
    return work.signed("anna", classroom / "source")


def records(outputs):
    found = [output["data"][RECORD] for output in outputs if RECORD in output.get("data", {})]
    return {record["exercise"]: record["status"] for record in found}


@pytest.mark.browser
def test_from_the_link_on_a_tablet_to_a_mark(site, classroom, chromium):
    with visiting(chromium, site, **TABLET) as anna:
        anna.tab.goto(f"{anna.home}lab/index.html?path={SAR}/{SAR}.ipynb")
        anna.told("loading")
        assert "image/png" in json.dumps(anna.cells())
        still = anna.find("widgets.sar_machine()").locator(".perceptron-still")
        expect(still).to_have_text(re.compile(r"^\s*This is a saved picture.*top\.\s*$"))
        anna.type('student("")', 'student("anna")')
        anna.run("import ")
        anna.run("student(")
        machine = anna.run("widgets.sar_machine()")
        machine.get_by_role("button", name="Clear").tap()
        expect(excited := machine.locator(".caption p").first).to_have_text(re.compile(": 0 of"))
        anna.draw(machine)
        expect(excited).to_have_text(re.compile(r": [1-9]\d* of"))
        anna.type("def a_layer(", reference_answer(lesson(SAR), "a_layer"))
        anna.type("def r_output(", "def r_output(lambdas, a):\n    while True:\n        pass")
        anna.tab.keyboard.press("Escape")  # or the next cell would open for editing by itself
        words = anna.find("YOUR ANSWER HERE", "markdown")
        words.locator(".jp-MarkdownOutput").tap()
        expect(words.locator(".cm-content")).to_be_focused()
        anna.tab.keyboard.insert_text("In my own words.")
        anna.saved()
        anna.tab.locator("#offline").wait_for()
        assert anna.host.moved < 35e6  # and that is the whole course

        anna.host.up = False
        anna.tab.reload()
        anna.told("ready")
        for code in ("import ", "student(", "def a_layer(", "def r_output("):
            anna.run(code)
        expect(anna.run('check("r_output")')).to_contain_text("Wrong")
        expect(progress := anna.run("progress()")).to_contain_text("automatic points")
        shown = float(re.search(r"([\d.]+) of the [\d.]+ automatic", progress.inner_text())[1])
        name, content = anna.download()

    assert name == f"{SAR}.ipynb" and b"In my own words." in content
    hand_in(classroom, "anna", {name: content}, SAR)
    run(classroom, "grade", SAR)
    parts = marks(classroom, SAR)["anna"].parts
    assert sum(part.points or 0 for part in parts) == shown > 0
    assert [part.name for part in parts if part.points] == ["a_layer"]


@pytest.mark.browser
def test_every_lesson_is_brought_from_another_machine_and_runs_whole(site, classroom, chromium):
    with visiting(chromium, site, **TABLET) as anna:
        for name in LESSONS:
            anna.tab.goto(anna.home)
            anna.tab.locator(f"a[href*='{name}']").tap()
            anna.told("ready")
            anna.bring(solved(classroom, name))
            anna.told("opened")
            outputs = anna.run_all()
            assert not [output for output in outputs if output["output_type"] == "error"], name
            assert records(outputs) == dict.fromkeys(lesson(name).exercises, "right")
            assert 'class=\\"failure\\"' not in json.dumps(outputs)  # of a widget
            if name == DIGITS:
                pad = anna.find("widgets.digit_reader()")
                before = pad.locator(".caption").inner_text()
                anna.draw(pad)
                expect(pad.locator(".caption")).not_to_have_text(before, use_inner_text=True)


@pytest.mark.browser
def test_a_slow_computer_drops_no_early_cell_and_no_brought_file(site, classroom, chromium):
    with visiting(chromium, site) as anna:
        anna.tab.add_init_script(LATE_SESSION)
        anna.tab.goto(f"{anna.home}lab/index.html?path={FIRST}/{FIRST}.ipynb")
        anna.told("loading")
        anna.run("import ")
        neuron = anna.run("widgets.neuron(")
        anna.tab.evaluate("startSession()")
        expect(neuron.locator(".perceptron-screen img")).to_be_visible()

        anna.saved()
        anna.tab.evaluate(SLOW_STORAGE)
        anna.bring(own := solved(classroom, FIRST))
        anna.tab.wait_for_function("writes > 0")
        anna.tab.wait_for_timeout(1300)  # the copy is aside by now
        anna.tab.evaluate(f"{NOTEBOOK}.model.setMetadata('changed', true)")  # as a kernel does
        anna.told("opened")
        wanted = ["".join(cell["source"]) for cell in json.loads(own)["cells"]]
        assert [cell["source"] for cell in anna.cells()] == wanted
        anna.saved()
        anna.tab.reload()
        anna.told("loading")
        assert [cell["source"] for cell in anna.cells()] == wanted


@pytest.mark.browser
def test_the_russian_lessons_run_whole(site, chromium):
    """Their code is the English lessons', so CI spares itself all but the first."""
    with visiting(chromium, site) as anna:
        anna.tab.goto(anna.home)
        anna.tab.get_by_role("link", name="Русский").click()
        expect(anna.tab.locator("h1")).to_have_text("Персептрон")
        for page in ("index.html", "lab/index.html"):
            assert not english.on_page((site / "ru" / page).read_text(encoding="utf-8"))
        anna.home += "ru/"
        for name in LESSONS if os.environ.get("PERCEPTRON_EVERY_LESSON") else [FIRST]:
            anna.open(name)
            expect(anna.tab.locator(".lm-MenuBar").first).to_contain_text("Ядро")
            outputs = anna.run_all()
            assert not [output for output in outputs if output["output_type"] == "error"], name
            assert records(outputs) == dict.fromkeys(lesson(name).exercises, "blank")
            assert "Нет ответа" in str(outputs) and 'class="failure"' not in str(outputs)


@pytest.mark.browser
def test_a_correction_arrives_and_the_work_stays(site, classroom, chromium, tmp_path, pyodide):
    site = shutil.copytree(site, tmp_path / "our course" / "2027")
    (site / ".nojekyll").touch()
    course = shutil.copytree(classroom / "release" / FIRST, tmp_path / "course" / FIRST)
    new = Work(course / f"{FIRST}.ipynb")
    new.cells[0]["source"] += "\n\nA corrected sentence."
    new.cells.insert(1, cell("A new paragraph.", "markdown") | {"id": "new"})
    dropped = new.cells.pop()
    (course / new.name).write_text(json.dumps(new.json))
    keys = course / "checks.json"
    hint = load_keys(keys)["neuron_output"].hints[0]
    keys.write_text(keys.read_text().replace(json.dumps(hint, ensure_ascii=False), '"New hint"'))
    own = Work(classroom / "release" / FIRST / new.name).answer(neuron_output="# my answer")
    own.below("neuron_output", 'hint("neuron_output")')

    with visiting(chromium, site) as anna:
        anna.open(FIRST)
        anna.type("def neuron_output(", "# a first try")
        for content, sentence in [(b"%PDF", "unreadable"), (solved(classroom, SAR), "other")]:
            anna.bring(content)
            anna.told(sentence)
        anna.bring(bytes(own))
        anna.told("opened")
        aside = anna.tab.locator("[data-say=opened] b").inner_text()
        read = "path => jupyterapp.serviceManager.contents.get(path, {content: true})"
        assert "# a first try" in json.dumps(anna.tab.evaluate(read, f"{FIRST}/{aside}"))
        anna.type('student("")', 'student("anna")')
        anna.saved()
        anna.tab.locator("#offline").wait_for()

        run(tmp_path, "site", "--to", site, "--pyodide", pyodide)
        assert (site / ".nojekyll").exists() and not list(site.glob(f"files/{SAR}/*.*"))
        before, old_tab = anna.host.moved, anna.tab
        anna.tab = old_tab.context.new_page()
        anna.open(FIRST)
        anna.told("corrected")
        old_tab.locator("[data-say=elsewhere]").wait_for()
        assert anna.host.moved - before < 2e6
        new.answer(neuron_output="# my answer", student='student("anna")')
        new.below("neuron_output", 'hint("neuron_output")')
        assert [c["source"] for c in anna.cells()] == [c["source"] for c in new.cells]
        assert dropped["id"] not in [c["id"] for c in anna.cells()]
        anna.run("import ")
        expect(anna.run('hint("neuron_output")')).to_contain_text("New hint")


@pytest.mark.browser
def test_an_endless_cell_is_stopped_even_with_no_service_worker(site, chromium):
    """Browsers allow none under plain http."""
    with visiting(chromium, site) as anna:
        anna.tab.add_init_script("delete Navigator.prototype.serviceWorker")
        anna.open(FIRST)
        anna.type('student("")', "while True:\n    print('again')")
        anna.type("def neuron_output(", reference_answer(lesson(FIRST), "neuron_output"))
        expect(anna.run("print('again')")).to_contain_text("press Stop")
        anna.tab.locator("#stop").click()
        anna.told("stopped")
        anna.run("import ")
        anna.run("def neuron_output(")
        expect(anna.run('check("neuron_output")')).to_contain_text("Right")


@pytest.mark.slow
def test_the_site_holds_the_released_lessons_and_no_answer(site, classroom):
    files = {p.relative_to(site).as_posix(): p.read_bytes() for p in site.rglob("*") if p.is_file()}
    packages = gzip.decompress(files["python/packages.bin"])
    listing = [path for path, _ in json.loads(packages.partition(b"\n")[0])]
    assert "perceptron_lib/rule.py" in listing
    assert not [path for path in listing if path.startswith("perceptron_lib/teaching")]
    assert (classroom / "keys" / "secret").read_bytes() not in b"".join([packages, *files.values()])
    for name in LESSONS:
        released = classroom / "release" / name
        assert files[f"files/{name}/checks.json"] == (released / "checks.json").read_bytes()
        given, own = (Work(at / f"{name}.ipynb").cells for at in (site / "files" / name, released))
        assert [c["source"] for c in given] == [c["source"] for c in own]
        shown = [output for cell in given for output in cell.get("outputs", [])]
        assert shown and not records(shown) and all("data" in output for output in shown)


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for target in (tmp_path, tmp_path / "notes.txt"):
        assert "new or empty folder" in run(ROOT, "site", "--to", target, status=1)
    assert "lacks" in run(ROOT, "site", "--to", tmp_path / "new", "--pyodide", tmp_path, status=1)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
