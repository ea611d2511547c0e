"""A class's nbgrader_config.py: add the lines that it lacks, and keep the instructor's own."""

import re
import shutil
import sys
from pathlib import Path
from typing import Any

from ..errors import CourseError

_HOME = "perceptron_lib.teaching.cli.nbgrader_commands"
# Each goes beside a line of 0.1.0's. Whoever took that line out does not want this one either.
_ADDED = [
    ("routes.AutogradeRoute", "GenerateAssignment.exporter_class", "Generate"),
    ("term.exchange.Collect", "ExchangeFactory.release_feedback", "ReleaseFeedback"),
]
_GRADEBOOK = """
# nbgrader would read a ? or % in this folder's path as part of a URL.
from pathlib import Path
from sqlalchemy.engine import URL

gradebook = Path(__file__).resolve().with_name("gradebook.db").as_uri()
c.CourseDirectory.db_url = str(URL.create("sqlite", database=gradebook, query={"uri": "true"}))
"""


def add_new_lines(path: Path) -> bool:
    """Give a file of 0.1.0's the lines of this version. Returns whether it lacked any."""
    text = before = path.read_bytes() if path.is_file() else b""
    for old, setting, name in _ADDED:
        if setting.encode() not in text:
            line = f'c.{setting} = "{_HOME}.{name}"\n'
            text = re.sub(rf"(?m)^(?=c\..*{old})".encode(), line.encode(), text, count=1)
    if text != before:
        path.write_bytes(text)
    return text != before


def bring_gradebook_home(path: Path, coursedir: Any, in_use: bool) -> bool:
    """Correct nbgrader's address of the gradebook. Returns whether it led out of the class."""
    from sqlalchemy.engine import make_url

    home = path.with_name("gradebook.db")
    stray = Path(make_url(coursedir.db_url).database or "")
    if "db_url" in coursedir.config.CourseDirectory or stray == home:
        return False
    if in_use and stray.is_file():
        if home.exists():
            raise CourseError(
                f"This class has two gradebooks, {home} and {stray}. The second was in use last. "
                "Move away the one that you do not want."
            )
        shutil.copyfile(stray, home)  # not moved: a class with a similar path may share it
        print(f"Copied the gradebook in from {stray}. Restart formgrader.", file=sys.stderr)
    with path.open("a", encoding="utf-8") as file:
        file.write(_GRADEBOOK)
    return True
