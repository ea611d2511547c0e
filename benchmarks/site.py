"""A first visit to the site, side by side with a stock JupyterLite that shows an `interact`.

    PERCEPTRON_PYODIDE=FOLDER python benchmarks/site.py [--rounds 5] [--keep DIR]

Both are served from this machine, on the same Pyodide. Each visit is a new Chromium with nothing
cached, which chooses Run All as soon as the notebook shows. The stock one has a single widget;
ours is lesson 1, whose first widget comes after ten other cells. pip fetches three wheels.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from nbformat.v4 import new_code_cell, new_notebook

ROOT = Path(__file__).resolve().parents[1]
sys.path[0] = str(ROOT / "tests")  # in place of this folder, whose site.py would hide Python's

import browser  # noqa: E402
from hosting import hosted  # noqa: E402

from perceptron_lib.teaching.delivery.site.build import write_site  # noqa: E402
from perceptron_lib.teaching.delivery.site.interpreter import PACKAGES  # noqa: E402
from perceptron_lib.teaching.delivery.site.lite import EXTENSIONS, KERNEL, extension  # noqa: E402
from perceptron_lib.teaching.pyodide import distribution  # noqa: E402

INTERACT = """import matplotlib.pyplot as plt
from ipywidgets import interact

@interact(w=(-2.0, 2.0))
def line(w=1.0):
    plt.plot([0, 1], [0, w])
    plt.show()"""
VISITS = {
    "ours": ("ours/lab/index.html?path=01-neuron/01-neuron.ipynb", ".perceptron-screen img"),
    "stock": ("stock/lab/index.html?path=interact.ipynb", ".widget-interact img"),
}


def write_stock(target):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(distribution([*PACKAGES, "jedi"]), folder / "static" / "pyodide")
        (folder / "files").mkdir()
        cells = [new_code_cell("%pip install -q ipywidgets"), new_code_cell(INTERACT)]
        kernel = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
        notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
        (folder / "files" / "interact.ipynb").write_text(json.dumps(notebook))
        wheels = ["ipywidgets", "jupyterlab_widgets", "comm"]
        pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", "pypi", *wheels]
        subprocess.run(pip, cwd=folder, check=True, capture_output=True)
        settings = {
            "exposeAppInBrowser": True,
            "litePluginSettings": {f"{KERNEL}:kernel": {"disablePyPIFallback": True}},
        }
        (folder / "jupyter-lite.json").write_text(json.dumps({"jupyter-config-data": settings}))
        extensions = [str(extension(name)) for name in EXTENSIONS if name != "anywidget"]
        options = {"ignore_sys_prefix": True, "federated_extensions": extensions}
        (folder / "jupyter_lite_config.json").write_text(json.dumps({"LiteBuildConfig": options}))
        build = [sys.executable, "-m", "jupyterlite_core", "build", "--output-dir", target]
        subprocess.run(build, cwd=folder, check=True, capture_output=True)


def processor_time():
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def visit(folder, name):
    path, widget = VISITS[name]
    with hosted(folder) as host, browser.page() as tab:
        tab.set_default_timeout(600_000)
        start, spent = time.perf_counter(), processor_time()
        tab.goto(host.url + path)
        tab.locator(".jp-Notebook .jp-Cell").nth(1).wait_for(state="attached")  # it opens with one
        found = {"to the text, s": time.perf_counter() - start}
        tab.evaluate(
            """async () => {
              await jupyterapp.restored;
              await jupyterapp.shell.currentWidget.sessionContext.ready;
              jupyterapp.commands.execute("notebook:run-all-cells");
            }"""
        )
        tab.locator(widget).first.wait_for(state="attached")
        found["to the first live widget, s"] = time.perf_counter() - start
        found["processor time until then, s"] = processor_time() - spent
        if name == "ours":  # which goes on to fetch the whole course
            tab.locator("#offline").wait_for()
        return found | {"moved in all, MB": host.moved / 1e6}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="build here, unless the sites are there already")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        os.chdir(ROOT)
        if not (folder / "ours").exists():
            write_site([], folder / "ours", None)
        if not (folder / "stock").exists():
            write_stock(folder / "stock")
        rounds = [{name: visit(folder, name) for name in VISITS} for _ in range(options.rounds)]
    print(f"| median of {options.rounds} | ours | stock | ratio |\n|---|---|---|---|")
    for measure in rounds[0]["ours"]:
        ours, stock = (statistics.median(r[name][measure] for r in rounds) for name in VISITS)
        print(f"| {measure} | {ours:.1f} | {stock:.1f} | {ours / stock:.2f} |")


if __name__ == "__main__":
    main()
