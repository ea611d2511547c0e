"""What a student calls in a lesson: `student`, `my_numbers`, `check`, `hint` and `progress`."""

import difflib
import json
import os
import sys
from collections import Counter
from html import escape
from pathlib import Path
from types import CodeType
from typing import Any

from .display import COLOURS, as_html, as_text, earned, panel, progress_report
from .judge import Verdict, asking, judge, judge_both
from .key import HIDDEN_FOLDER, PUBLIC_FILE, RECORD, SIGNED, Key, load_keys, load_outline
from .messages import Message, message, say
from .signature import tidy, worded
from .values import shape

_hints_opened: Counter[str] = Counter()
_signature = ""
_statements: dict[str, Any] = {}  # where each exercise's numbers are shown


class CheckFailed(AssertionError):
    """How a check tells nbgrader that an answer earns no points."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def student(signature: object = "") -> None:
    """Sign the lesson with your student id. Some exercises then get numbers of your own."""
    global _signature
    _signature = str(signature).strip() if tidy(signature) else ""
    text = say(message("signed" if _signature else "sign", signature=_signature))
    salt = next((key.salt for key in _keys().values()), "")
    html = panel(COLOURS["right" if _signature else "blank"], escape(text))
    _show(text, {"text/html": html, SIGNED: {"signature": _signature, "salt": salt}})
    for name, place in _statements.items():
        place.update(_statement(_key(name)), raw=True)


def my_numbers(name: str) -> None:
    """Show the exercise `name` with your own numbers."""
    key = _key(name)
    bundle = _statement(key)
    if place := _show(bundle["text/plain"], bundle, display_id=True):
        _statements[key.name] = place


def _statement(key: Key) -> dict[str, str]:
    text = worded(key.statement, key.numbers) if key.numbers else say(message("unsigned"))
    return {"text/plain": text, "text/markdown": text}


def check(name: str, *, hidden: bool = False) -> float | None:
    """Try your answer to the exercise `name`, and say what, if anything, is wrong with it."""
    namespace, key = sys._getframe(1).f_globals, _key(name)
    unseen = _key(name, hidden=True) if hidden else None
    key = unseen if unseen and key.paper else key
    verdict, nbgrader = _verdict(key, namespace, unseen), os.environ.get("NBGRADER_EXECUTION")
    # To nbgrader's Autograde an exception is no points, and a number is that many. Its Validate
    # sees only exceptions. A student should see no traceback.
    if (hidden or nbgrader) and verdict.score < 1:
        if not verdict.score or nbgrader == "validate":
            raise CheckFailed(as_text(verdict, key))
        return earned(verdict, key.points)
    if key.paper and verdict.score:
        text = say(message("right_form" if key.shapes else "own_form", yours=_form(key, namespace)))
        _show(f"{key.name}: {text}", {"text/html": panel(COLOURS["blank"], escape(text))})
        return None
    record = {"exercise": key.name, "status": verdict.status, "score": verdict.score}
    record |= {"mistakes": verdict.mistakes, "value": verdict.value if verdict.score == 1 else None}
    more = _next_step(key, namespace) if verdict.status == "wrong" else ""
    html = as_html(verdict, key.advice, key.points, more)
    _show(as_text(verdict, key), {"text/html": html, RECORD: record})
    return None


def _form(key: Key, namespace: dict[str, Any]) -> Message:
    return shape(next(iter(asking(namespace[key.name], key)(key.cases))).value)


def _next_step(key: Key, namespace: dict[str, Any]) -> str:
    for other in _keys().keys() & _names(namespace[key.name]) - {key.name}:
        if _verdict(_key(other), namespace).status != "right":
            return say(message("calls_wrong", name=other))
    return say(message("try_hint", name=key.name)) if key.hints else ""


def hint(name: str) -> None:
    """Open one more hint for the exercise `name`. Hints cost no points."""
    key = _key(name)
    _hints_opened[key.name] += 1
    hints, opened = key.hints, key.hints[: _hints_opened[key.name]]
    lines = [f"Hint {n} of {len(hints)}. {text}" for n, text in enumerate(opened, 1)]
    lines.append("Run this again for the next." if opened != hints else "There are no more hints.")
    _show("\n".join(lines), {"text/html": panel(COLOURS["blank"], "<br>".join(map(escape, lines)))})


def progress() -> None:
    """Check every exercise of the lesson, and say whether it is ready to hand in."""
    namespace, keys = sys._getframe(1).f_globals, _keys()
    verdicts = {name: _verdict(_key(name), namespace) for name in keys}
    lesson, outline = load_outline(Path(PUBLIC_FILE))
    file, written = _saved(lesson)
    paper = any(key.paper for key in keys.values())
    text, html = progress_report(outline, verdicts, written, file, paper)
    _show(text, {"text/html": html})


def _saved(lesson: str) -> tuple[str, set[str]]:
    """This notebook's file, and the answers in words that it holds: a kernel sees no text cell.

    Jupyter keeps telling a kernel the name from before a renaming, and starting the course again
    puts a blank copy under that name. So the file is the one that was saved last.
    """
    for path in sorted(Path().glob("*.ipynb"), key=lambda path: -path.stat().st_mtime):
        try:
            cells = json.loads(path.read_bytes())["cells"]
            texts = {c["metadata"].get("nbgrader", {}).get("grade_id"): c["source"] for c in cells}
        except (OSError, ValueError, KeyError):
            continue
        own = {name: "".join(text).replace("YOUR ANSWER HERE", "") for name, text in texts.items()}
        if own.keys() & _keys().keys():
            return path.name, {name for name, text in own.items() if text.strip()}
    return f"{lesson}.ipynb", set()


def _keys(hidden: bool = False) -> dict[str, Key]:
    path = Path(PUBLIC_FILE)
    if not path.is_file():
        raise CheckFailed(
            f"There is no {PUBLIC_FILE} in {Path.cwd()}.\n"
            "Keep the notebook in its lesson's folder, beside that file, and restart the kernel."
        )
    if hidden:
        file = f"{load_outline(path)[0]}.json"
        places = (folder / HIDDEN_FOLDER / file for folder in Path.cwd().parents)
        if not (found := next(filter(Path.is_file, places), None)):
            raise CheckFailed("The hidden cases exist only in the instructor's class folder.")
        path = found
    return load_keys(path)


def _key(name: Any, hidden: bool = False) -> Key:
    name, keys = str(getattr(name, "__name__", name)), _keys(hidden)
    if name not in keys:
        close = difflib.get_close_matches(name, keys, 1) or list(keys)
        raise CheckFailed(f"This lesson has no check for {name!r}. Try: {', '.join(close)}.")
    return keys[name].signed(_signature)


def _verdict(key: Key, namespace: dict[str, Any], hidden: Key | None = None) -> Verdict:
    if key.variants:
        return Verdict(messages=[message("unsigned")], blank=True)
    if key.name not in namespace:
        return Verdict(messages=[message("undefined", name=key.name)], blank=True)
    ask = asking(namespace[key.name], key)
    return judge_both(key, hidden, ask) if hidden else judge(key, ask)


def _names(function: Any) -> set[str]:
    code = getattr(function, "__code__", function)
    if not isinstance(code, CodeType):
        return set()
    return set(code.co_names).union(*map(_names, code.co_consts))


def _show(text: str, more: dict[str, Any], display_id: bool | None = None) -> Any:
    if "ipykernel" not in sys.modules:
        return print(text)
    from IPython.display import display

    return display({"text/plain": text} | more, raw=True, display_id=display_id)
