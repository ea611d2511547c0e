import os
import shutil
import subprocess
import sys
from pathlib import Path

import perceptron_lib

LARGE_JOB = """
import numpy as np
from perceptron_lib import Perceptron
Perceptron(max_epochs=9, progress=False).fit(np.ones((400_000, 2)), np.arange(400_000) % 2)
from perceptron_lib.models.compiled.rule import epochs
print(len(epochs.stats.cache_hits), len(epochs.stats.cache_misses))
"""


def python(code, **options):
    return subprocess.check_output([sys.executable, "-c", code], text=True, **options).split()


def test_small_jobs_load_nothing_heavy():
    loaded = python(
        "import sys; from perceptron_lib import Perceptron, SARPerceptron, data, limits, plots\n"
        "Perceptron().fit(*data.gate('XOR')).score(*data.gate('XOR'))\n"
        "SARPerceptron().fit(*data.letters()).score(*data.letters()); print(*sys.modules)"
    )
    assert not {"numba", "sklearn", "scipy", "matplotlib", "nbgrader", "tqdm"} & set(loaded)


def test_a_run_that_will_be_long_is_compiled_after_its_first_epoch():
    code = (
        "import numpy as np; from perceptron_lib.models import perceptron as p\n"
        "plain = p._plain_epochs; p._plain_epochs = lambda *a: print('plain') or plain(*a)\n"
        "p.Perceptron().fit(np.ones((20_000, 2)), np.arange(20_000) % 2)"
    )
    assert python(code) == ["plain"]


def test_large_jobs_give_the_same_results_without_numba_or_scikit_learn():
    code = """
import sys
from perceptron_lib import Perceptron, SARPerceptron, data
from perceptron_lib.models import compiled
compiled.PATIENCE = -1
images, labels = data.letters("ABC", 30, "heavy")
X = images.reshape(90, -1) / 10
for model in (Perceptron().fit(X, labels), SARPerceptron(margin=0.3).fit(X, labels)):
    print(model.mistakes_, model.decision_function(X).tolist())
try:
    Perceptron().predict(X)
except ValueError as error:
    print(error, bool(sys.modules["numba"]))
"""
    *plain, loaded = python("import sys; sys.modules.update(numba=None, sklearn=None)" + code)
    assert loaded == "False" and [*plain, "True"] == python(code)


def test_data_stands_apart_from_the_algorithms():
    loaded = python("import sys; from perceptron_lib import data; print(*sys.modules)")
    ours = {name for name in loaded if name.startswith("perceptron_lib.")}
    assert ours == {"perceptron_lib.data", "perceptron_lib._expect"}


def test_compiled_code_is_cached_under_a_read_only_install(tmp_path):
    package, home = tmp_path / "perceptron_lib", tmp_path / "home"
    skip = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(perceptron_lib.__file__).parent, package, ignore=skip)
    (
        package / "models/compiled" / "__pycache__"
    ).touch()  # a file in the folder's place stops root too
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    env |= {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    runs = [python(LARGE_JOB, cwd=tmp_path, env=env) for _ in range(2)]
    assert runs == [["0", "1"], ["1", "0"]]
    shutil.rmtree(home)
    home.touch()
    assert python(LARGE_JOB, cwd=tmp_path, env=env) == ["0", "1"]
