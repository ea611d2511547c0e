"""What a student calls in a lesson: `check`, `hint` and `progress`."""

import difflib
import json
import os
import sys
from collections import Counter
from html import escape
from pathlib import Path
from types import CodeType
from typing import Any

from .attempt import Reply
from .display import COLOURS, as_html, as_text, panel
from .judge import Verdict, asking, judge
from .key import HIDDEN_FOLDER, PUBLIC_FILE, RECORD, Key, load_keys
from .messages import message, say

_hints_opened: Counter[str] = Counter()


class CheckFailed(AssertionError):
    """How a check tells nbgrader that an answer earns no points."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def check(name: str, *, hidden: bool = False) -> None:
    """Try your answer to the exercise `name`, and say what, if anything, is wrong with it."""
    namespace = sys._getframe(1).f_globals
    keys = _keys(hidden)
    key = _key(keys, name)
    name = key.name
    verdict, found = _verdict(key, namespace)
    more = ""
    if verdict.status == "wrong":
        used = [keys[n] for n in keys if n != name and n in _names(namespace[name])]
        if wrong := [k.name for k in used if _verdict(k, namespace)[0].status != "right"]:
            more = f"It calls your {wrong[0]}, which does not pass its own check: start there."
        elif key.hints:
            more = f'For a hint, run hint("{name}") in a new cell.'
    # nbgrader's Validate and Autograde see only exceptions; a student should see no traceback.
    if verdict.status != "right" and (hidden or "NBGRADER_EXECUTION" in os.environ):
        raise CheckFailed(as_text(verdict, key))
    record: dict[str, Any] = {"exercise": name, "status": verdict.status}
    record |= {"score": verdict.score, "mistakes": verdict.mistakes}
    if verdict.status == "right" and not key.parameters:  # spares grading a long search for it
        record["value"] = found[0].value
    _show(as_text(verdict, key), as_html(verdict, key.advice, more), record)


def hint(name: str) -> None:
    """Open one more hint for the exercise `name`. Hints cost no points."""
    key = _key(_keys(), name)
    _hints_opened[key.name] += 1
    hints, opened = key.hints, key.hints[: _hints_opened[key.name]]
    lines = [f"Hint {n} of {len(hints)}. {text}" for n, text in enumerate(opened, 1)]
    lines.append("Run this again for the next." if opened != hints else "There are no more hints.")
    _show("\n".join(lines), panel(COLOURS["blank"], "<br>".join(map(escape, lines))))


def progress() -> None:
    """Check every exercise of the lesson, and say whether it is ready to hand in."""
    namespace = sys._getframe(1).f_globals
    states = {name: _verdict(key, namespace)[0].status for name, key in _keys().items()}
    words = {name: say(message(status)) for name, status in states.items()}
    lesson = json.loads(Path(PUBLIC_FILE).read_text(encoding="utf-8"))
    left = [name for name, status in states.items() if status != "right"]
    for name in lesson["written"]:
        written = _written(lesson["lesson"], name)
        words[name] = "Written, to be marked by hand" if written else "Not written, or not saved"
        left += [name] * (not written)
    ending = (
        f"Not ready yet: go on with {left[0]}. You may still hand in; each exercise counts alone."
        if left
        else f"Ready to hand in. Save the notebook, and hand in {lesson['lesson']}.ipynb."
    )
    head = f"{len(words) - len(left)} of {len(words)} exercises done."
    rows = "".join(f"<li><code>{escape(name)}</code>: {word}</li>" for name, word in words.items())
    _show(
        "\n".join([head, *(f"  {name}: {word}" for name, word in words.items()), ending]),
        panel(COLOURS["blank" if left else "right"], f"<b>{head}</b><ul>{rows}</ul>{ending}"),
    )


def _written(lesson: str, name: str) -> bool:
    """Whether the saved notebook has an answer in words; the kernel cannot see text cells."""
    path = Path(Path(os.environ.get("JPY_SESSION_NAME", "")).name)
    path = path if path.is_file() else Path(f"{lesson}.ipynb")
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"] if path.is_file() else []
    own = [c for c in cells if c["metadata"].get("nbgrader", {}).get("grade_id") == name]
    return any("".join(c["source"]).replace("YOUR ANSWER HERE", "").strip() for c in own)


def _keys(hidden: bool = False) -> dict[str, Key]:
    path = Path(PUBLIC_FILE)
    if not path.is_file():
        raise CheckFailed(
            f"There is no {PUBLIC_FILE} in {Path.cwd()}.\n"
            "Keep the notebook in its lesson's folder, beside that file, and restart the kernel."
        )
    if hidden:
        file = json.loads(path.read_text(encoding="utf-8"))["lesson"] + ".json"
        places = (folder / HIDDEN_FOLDER / file for folder in Path.cwd().parents)
        if not (found := next(filter(Path.is_file, places), None)):
            raise CheckFailed("The hidden cases exist only in the instructor's class folder.")
        path = found
    return load_keys(path)


def _key(keys: dict[str, Key], name: Any) -> Key:
    name = str(getattr(name, "__name__", name))
    if name not in keys:
        close = difflib.get_close_matches(name, keys, 1) or list(keys)
        raise CheckFailed(f"This lesson has no check for {name!r}. Try: {', '.join(close)}.")
    return keys[name]


def _verdict(key: Key, namespace: dict[str, Any]) -> tuple[Verdict, list[Reply]]:
    """The verdict, and the replies that it was given for."""
    if key.name not in namespace:
        return Verdict(messages=[message("undefined", name=key.name)], blank=True), []
    ask = asking(namespace[key.name], key)
    found = list(ask(key.cases))
    return judge(key, ask, found), found


def _names(function: Any) -> set[str]:
    code = getattr(function, "__code__", function)
    if not isinstance(code, CodeType):
        return set()
    return set(code.co_names).union(*map(_names, code.co_consts))


def _show(text: str, html: str, record: dict[str, Any] | None = None) -> None:
    if "ipykernel" not in sys.modules:
        print(text)
        return
    from IPython.display import display

    display(
        {"text/plain": text, "text/html": html} | ({RECORD: record} if record else {}), raw=True
    )
