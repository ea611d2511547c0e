"""JupyterLite, built with the lessons and set up to show one of them at a time."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from jupyter_core.paths import jupyter_path
from jupyterlab_server.translation_utils import get_language_pack, get_language_packs

from ....language import ENGLISH, spoken, tr, with_country
from ....launcher import menus
from ...errors import CourseError
from ...files import write_whole
from ..packing import Files

KERNEL = "@jupyterlite/pyodide-kernel-extension"
EXTENSIONS = [KERNEL, "@jupyter-widgets/jupyterlab-manager", "anywidget"]
_UNUSED = re.compile(r"build/fa-.*\.(svg|eot|ttf|woff)|rspack\..*")  # browsers take the .woff2
_SETTINGS = {
    "exposeAppInBrowser": True,
    "mode": "single-document",
    "showLoadingIndicator": False,
    # The address says which lesson is open. A remembered layout would start a Python for each.
    "enableMemoryStorage": True,
    "workspacesStorageDrivers": ["memoryStorageDriver"],
    "federated_extensions": [{"name": "course", "load": "entry.js", "extension": "./extension"}],
    "disabledExtensions": ["@jupyterlab/notebook-extension:cell-executor"],  # lesson.js has ours
    "settingsOverrides": {
        "@jupyterlab/docmanager-extension:plugin": {"autosave": False}
    },  # ours is at once
    "litePluginSettings": {
        f"{KERNEL}:kernel": {
            "pyodideUrl": "../python/start.mjs",
            "disablePyPIFallback": True,
            # The kernel installs whichever of these is not listed. start.mjs brings them all.
            "loadPyodideOptions": {
                "packages": [
                    *("micropip", "piplite", "ipykernel", "comm"),
                    *("pyodide-kernel", "jedi", "ipython"),
                ]
            },
        }
    },
}


def extension(name: str) -> Path:
    """Where an extension of JupyterLab is installed."""
    for folder in jupyter_path("labextensions"):
        if (found := Path(folder, name)).is_dir():
            return found
    raise CourseError(f"JupyterLab's extension {name} is missing. Install the course again.")


def application(lessons: Files) -> Files:
    options = {
        "apps": ["lab"],
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "ignore_sys_prefix": True,  # nbgrader's extensions and the like need a server
        "federated_extensions": [str(extension(name)) for name in EXTENSIONS],
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_whole(folder / "jupyter_lite_config.json", json.dumps({"LiteBuildConfig": options}))
        for path, content in lessons.items():
            if path.endswith(".svg"):  # JupyterLite fails on a picture with a letter past Latin-1
                content = content.decode("utf-8-sig", "replace").encode(
                    "ascii", "xmlcharrefreplace"
                )
            write_whole(folder / "files" / path, content)
        run("JupyterLite", [sys.executable, "-m", "jupyterlite_core", "build"], folder)
        files = read_folder(folder / "_output")
    files = {path: content for path, content in files.items() if not _UNUSED.fullmatch(path)}
    lab = json.loads(files["lab/jupyter-lite.json"])
    settings = lab["jupyter-config-data"]
    settings |= _SETTINGS | {"appName": tr("The perceptron")}
    if spoken() != ENGLISH:
        settings["settingsOverrides"] = settings["settingsOverrides"] | menus()
        files |= _language_pack(with_country(spoken()))
    return files | {
        "lab/jupyter-lite.json": json.dumps(lab).encode(),
        "lite-service-worker.js": files["service-worker.js"],  # ours takes its place, and runs it
    }


def _language_pack(locale: str) -> Files:
    """As a Jupyter server would send it. The build leaves it out with all that is installed."""
    names = {code: name for code, name in get_language_packs(locale)[0].items() if code == locale}
    answers = {"all": names, locale: get_language_pack(locale)[0]}
    return {
        f"api/translations/{name}.json": json.dumps({"data": data, "message": ""}).encode()
        for name, data in answers.items()
    }


def run(name: str, command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise CourseError(f"{name} failed while building the site:\n{done.stderr[-1500:]}")


def read_folder(folder: Path) -> Files:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
