"""Do what a lesson does, then compile every module that this needed."""

import marshal
import site
import sys
import zipfile
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash
from pathlib import Path

import matplotlib
import pyodide_kernel

from perceptron_lib import widgets

sys.stderr = sys.__stderr__
pyodide_kernel.ipython_shell.send_comm = lambda *message: None  # no page is listening
widgets.neuron()
pyodide_kernel.ipython_shell.run_cell(
    "import matplotlib.pyplot as plt; plt.imshow([[0]]); plt.title('$x$'); plt.show(); 1 / 0"
)

PACKAGES = Path(site.getsitepackages()[0])
STANDARD = next(path for path in sys.path if path.endswith(".zip"))
used = {str(getattr(module, "__file__", "")) for module in list(sys.modules.values())}
used |= set(map(str, PACKAGES.glob("perceptron_lib/**/*.py")))


def compiled(source: bytes, file: str) -> bytes:
    """A .pyc whose flag says that it need not be held against its source."""
    code = compile(source, file, "exec", dont_inherit=True)
    return MAGIC_NUMBER + b"\1\0\0\0" + source_hash(source) + marshal.dumps(code)


with zipfile.ZipFile("/tmp/compiled.zip", "w") as kept:
    for file in PACKAGES.rglob("*.py"):
        if str(file) in used:
            name = str(file.relative_to(PACKAGES))
            # Beside its source for the library, which students read; in its place for the rest.
            name = cache_from_source(name) if name.startswith("perceptron_lib") else f"{name}c"
            kept.writestr(name, compiled(file.read_bytes(), str(file)))
    for fonts in Path(matplotlib.get_cachedir()).glob("fontlist*.json"):
        kept.write(fonts, fonts.relative_to(PACKAGES))

with zipfile.ZipFile(STANDARD) as given, zipfile.ZipFile("/tmp/python_stdlib.zip", "w") as kept:
    for name in given.namelist():
        content, path = given.read(name), f"{STANDARD}/{name}"
        if path in used and name.endswith(".py"):
            name, content = f"{name}c", compiled(content, path)
        kept.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
