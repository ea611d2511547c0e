"""The site's Python: Pyodide, with every package in one file and compiled beforehand.

A stock JupyterLite installs and compiles its packages on every visit, which is most of its wait.
"""

import gzip
import json
import re
import tempfile
import zipfile
from importlib import metadata, resources
from pathlib import Path

from ...files import write_whole
from ...pyodide import CORE, LOCK, deno_program, locked
from ..packing import Files, students_part
from .lite import KERNEL, extension, read_folder, run

PACKAGES = ["numpy", "matplotlib", "ipython", "micropip", "typing-extensions"]
_INSTALLED = ["anywidget", "comm", "ipywidgets", "psygnal"]  # plain Python, taken from here
_KERNEL_WHEELS = ("ipykernel", "piplite", "pyodide_kernel")
_UNUSED = re.compile(
    r"^(fontTools|prompt_toolkit|wcwidth|pytz|numpy/f2py)/|^pygments/lexers/(?!__init__|_mapping|python|special)"
    r"|/(tests|sample_data|afm|pdfcorefonts|web_backend|images)/"
    r"|\.(pyi|pxd|h|a|c)$|/RECORD$|\.data/"
)
_SOURCE = Path(__file__).with_name("python")
_STANDARD, _PACKED = "python_stdlib.zip", "packages.bin"


def interpreter(pyodide: Path) -> Files:
    files = {name: (pyodide / name).read_bytes() for name in CORE}
    files[LOCK] = json.dumps(json.loads(files[LOCK]) | {"packages": {}}).encode()
    files |= {name: (_SOURCE / name).read_bytes() for name in ("start.mjs", "worker.mjs")}
    packages = _packages(pyodide)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, content in (files | {_PACKED: _pack(packages, level=0)}).items():
            write_whole(folder / path, content)
        for path in ("rehearse.mjs", "rehearse.py"):
            write_whole(folder / path, (_SOURCE / path).read_bytes())
        rights = ["--no-prompt", "--no-remote", "--no-config", "--allow-read=.", "--allow-write=."]
        run("Pyodide", [deno_program(), "run", *rights, "rehearse.mjs"], folder)
        files[_STANDARD] = (folder / _STANDARD).read_bytes()
        compiled = _unzip(folder / "compiled.zip")
    sources = {path: content for path, content in packages.items() if f"{path}c" not in compiled}
    files[_PACKED] = _pack(sources | compiled, level=6)
    return {f"python/{path}": content for path, content in files.items()}


def _packages(pyodide: Path) -> Files:
    wheels = [pyodide / entry["file_name"] for entry in locked(pyodide, PACKAGES).values()]
    for name in _KERNEL_WHEELS:
        wheels += extension(KERNEL).glob(f"static/pypi/{name}-*.whl")
    files = {path: content for wheel in wheels for path, content in _unzip(wheel).items()}
    for name in _INSTALLED:
        sources = read_folder(Path(str(resources.files(name))))
        files |= {f"{name}/{path}": code for path, code in sources.items() if path.endswith(".py")}
        version = metadata.version(name)
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        files[f"{name}-{version}.dist-info/METADATA"] = about.encode()
    files = {path: content for path, content in files.items() if not _UNUSED.search(path)}
    return files | students_part() | {"site_kernel.py": (_SOURCE / "site_kernel.py").read_bytes()}


def _unzip(path: Path) -> Files:
    with zipfile.ZipFile(path) as archive:
        return {m.filename: archive.read(m) for m in archive.infolist() if not m.is_dir()}


def _pack(files: Files, level: int) -> bytes:
    """A line that lists paths and sizes, then the contents: a browser unpacks that natively."""
    paths = sorted(files)
    listing = json.dumps([[path, len(files[path])] for path in paths]).encode()
    return gzip.compress(b"".join([listing, b"\n", *map(files.__getitem__, paths)]), level, mtime=0)
